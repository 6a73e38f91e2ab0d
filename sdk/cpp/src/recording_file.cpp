#include "recording_file.h"

#include <cerrno>
#include <system_error>

#ifdef _WIN32
#include <filesystem>
#endif

#include "wire_reader.h"

namespace surefoot::detail {
namespace {

constexpr std::string_view kRecordingMagic = "\x89SFREC\r\n";
constexpr std::size_t kRecordingVersion = 1;
constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

std::string LittleEndian32(std::size_t number) {
    std::string bytes;
    for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
    return bytes;
}

std::string LastSystemError() { return std::generic_category().message(errno); }

std::FILE* OpenForWriting(const std::string& utf8_path) {
#ifdef _WIN32
#ifdef __cpp_lib_char8_t
    const std::filesystem::path path(std::u8string(utf8_path.begin(), utf8_path.end()));
#else
    const std::filesystem::path path = std::filesystem::u8path(utf8_path);
#endif
    std::FILE* file = nullptr;
    return _wfopen_s(&file, path.c_str(), L"wb") == 0 ? file : nullptr;
#else
    return std::fopen(utf8_path.c_str(), "wb");
#endif
}

}  // namespace

RecordingFile::RecordingFile(const RecordingOptions& options)
    : path_(options.path), file_(OpenForWriting(path_)) {
    if (!file_) NoteFailure(LastSystemError());
    Write(kRecordingMagic);
    Write(LittleEndian32(kRecordingVersion));
    if (!options.level.empty()) WriteRecord("LEVL", ViewOf(options.level), 768 * kMebibyte);
    for (const auto& [name, toml] : options.profiles) {
        WriteRecord("PROF", LittleEndian32(name.size()).append(name).append(toml), kMebibyte);
    }
}

void RecordingFile::WriteBatch(std::string_view batch) {
    WriteRecord("BTCH", batch, 4 * kMebibyte);
    if (error_.empty() && std::fflush(file_.get()) != 0) NoteFailure(LastSystemError());
}

void RecordingFile::WriteRecord(std::string_view tag, std::string_view content,
                                std::size_t most_bytes) {
    if (content.size() > most_bytes) NoteFailure("a " + std::string(tag) + " record is too large");
    Write(tag);
    Write(LittleEndian32(content.size()));
    Write(content);
}

void RecordingFile::Write(std::string_view bytes) {
    if (error_.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
        NoteFailure(LastSystemError());
    }
}

void RecordingFile::NoteFailure(const std::string& cause) {
    if (error_.empty()) error_ = "cannot write " + path_ + ": " + cause;
}

}  // namespace surefoot::detail
