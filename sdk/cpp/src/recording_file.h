// The layout of a .sfrec file, which docs/recordings.md describes.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "surefoot/recording.h"

namespace surefoot::detail {

/// After its first failure it writes nothing, so the file stays readable up to there.
class RecordingFile {
public:
    /// Creates the file, and writes all that comes before the first batch.
    explicit RecordingFile(const RecordingOptions& options);

    /// Hands a `MoveBatch` to the operating system, so that it outlasts a crash of the game.
    void WriteBatch(std::string_view batch);

    /// Empty while all is well.
    [[nodiscard]] const std::string& Error() const { return error_; }

private:
    struct Closer {
        void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
    };

    void WriteRecord(std::string_view tag, std::string_view content, std::size_t most_bytes);
    void Write(std::string_view bytes);
    void NoteFailure(const std::string& cause);

    std::string path_;
    std::unique_ptr<std::FILE, Closer> file_;
    std::string error_;
};

}  // namespace surefoot::detail
