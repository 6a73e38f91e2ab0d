#include "grpc_web.h"

#include <algorithm>
#include <charconv>

#include "wire_reader.h"

namespace surefoot::detail {
namespace {

/// A byte of flags, and the content's length in four big-endian bytes.
constexpr std::size_t kFrameHeaderBytes = 5;
constexpr std::uint8_t kTrailersFlag = 0x80;
/// A status's text goes to the game's log, so its length is limited.
constexpr std::size_t kMostTextBytes = 4096;

std::string_view TrimSpace(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

bool IsHeader(std::string_view name, std::string_view lower_case) {
    const auto same = [](char a, char b) {
        return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b;
    };
    return std::equal(name.begin(), name.end(), lower_case.begin(), lower_case.end(), same);
}

std::optional<std::uint64_t> ParseNumber(std::string_view text, int base) {
    std::uint64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value, base);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

/// A percent sign that starts no escape stands for itself, as gRPC requires.
std::string PercentDecode(std::string_view text) {
    std::string decoded;
    while (!text.empty() && decoded.size() < kMostTextBytes) {
        const bool may_escape = text.front() == '%' && text.size() >= 3;
        const auto byte = may_escape ? ParseNumber(text.substr(1, 2), 16) : std::nullopt;
        decoded += byte ? static_cast<char>(*byte) : text.front();
        text.remove_prefix(byte ? 3 : 1);
    }
    return decoded;
}

/// Gathers a reply from headers and frames.
struct ReplyParts {
    GrpcReply reply;
    std::optional<std::uint64_t> status;
    int messages = 0;

    void AddMetadata(std::string_view name, std::string_view value) {
        name = TrimSpace(name);
        value = TrimSpace(value);
        if (IsHeader(name, "grpc-status")) status = ParseDecimal(value);
        if (IsHeader(name, "grpc-message")) reply.text = PercentDecode(value);
        if (IsHeader(name, "grpc-retry-pushback-ms")) reply.pushback_ms = ParseDecimal(value);
        if (IsHeader(name, "surefoot-reason")) reply.reason = value.substr(0, kMostTextBytes);
        if (IsHeader(name, "surefoot-expected-sequence")) {
            reply.expected_sequence = ParseDecimal(value);
        }
    }

    void AddTrailers(std::string_view lines) {
        while (!lines.empty()) {
            const std::string_view line = lines.substr(0, lines.find('\n'));
            lines.remove_prefix(std::min(lines.size(), line.size() + 1));
            if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
                AddMetadata(line.substr(0, colon), line.substr(colon + 1));
            }
        }
    }

    /// Stops at a frame that is cut short or compressed, which leaves the reply incomplete.
    void AddFrames(std::string_view body) {
        for (std::string_view header; TakeBytes(body, kFrameHeaderBytes, header);) {
            std::uint64_t length = 0;
            for (const char byte : header.substr(1)) {
                length = length << 8U | static_cast<std::uint8_t>(byte);
            }
            std::string_view content;
            if (!TakeBytes(body, length, content)) return;
            const auto flags = static_cast<std::uint8_t>(header.front());
            if (flags == kTrailersFlag) AddTrailers(content);
            if (flags != 0) return;
            reply.message = content;
            messages = std::min(messages + 1, 2);
        }
    }
};

GrpcReply ReplyWithoutStatus(const HttpResponse& response) {
    GrpcReply reply;
    if (response.status == 0) {
        reply.text = "no answer: " + response.error.substr(0, kMostTextBytes);
        return reply;
    }
    reply.text = "HTTP " + std::to_string(response.status) + " with no whole gRPC-Web answer";
    if (response.status == 401) reply.code = GrpcCode::Unauthenticated;
    if (response.status == 403) reply.code = GrpcCode::PermissionDenied;
    if (response.status == 404) reply.code = GrpcCode::Unimplemented;
    return reply;
}

}  // namespace

std::vector<std::uint8_t> FrameMessage(std::string_view message) {
    std::vector<std::uint8_t> body(kFrameHeaderBytes + message.size());
    for (std::size_t index = 1; index < kFrameHeaderBytes; ++index) {
        body[index] = static_cast<std::uint8_t>(message.size() >> (32 - 8 * index));
    }
    if (!message.empty()) std::memcpy(&body[kFrameHeaderBytes], message.data(), message.size());
    return body;
}

std::string_view FramedMessage(const std::vector<std::uint8_t>& body) {
    return ViewOf(body).substr(std::min(body.size(), kFrameHeaderBytes));
}

HttpRequest SubmitMovesRequest(std::string_view url, std::string_view token) {
    url = TrimSpace(url);
    while (!url.empty() && url.back() == '/') url.remove_suffix(1);
    // A token that was read from a file ends in a line break, which would break the request.
    std::string bearer = "Bearer ";
    for (const char c : token) {
        if (c > ' ' && c <= '~') bearer += c;
    }
    HttpRequest request;
    request.url = std::string(url) + "/surefoot.v1.MoveService/SubmitMoves";
    request.headers = {{"content-type", "application/grpc-web+proto"},
                       {"accept", "application/grpc-web+proto"},
                       {"x-grpc-web", "1"},
                       {"authorization", bearer}};
    return request;
}

GrpcReply ParseReply(const HttpResponse& response) {
    ReplyParts parts;
    if (response.status != 0) {
        for (const HttpHeader& header : response.headers) {
            parts.AddMetadata(header.name, header.value);
        }
    }
    if (response.status == 200) parts.AddFrames(ViewOf(response.body));
    if (!parts.status || (*parts.status == 0 && parts.messages != 1)) {
        return ReplyWithoutStatus(response);
    }
    parts.reply.code = static_cast<GrpcCode>(*parts.status);
    return parts.reply;
}

std::optional<std::uint64_t> ParseDecimal(std::string_view text) { return ParseNumber(text, 10); }

}  // namespace surefoot::detail
