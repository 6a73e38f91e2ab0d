// gRPC-Web: one message and a status, carried by plain HTTP.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "surefoot/transport.h"

namespace surefoot::detail {

/// The status codes that the SDK tells apart. A status may hold any other.
enum class GrpcCode : std::uint64_t {
    Ok = 0,
    InvalidArgument = 3,
    NotFound = 5,
    PermissionDenied = 7,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    OutOfRange = 11,
    Unimplemented = 12,
    Unavailable = 14,
    Unauthenticated = 16,
};

struct GrpcReply {
    GrpcCode code = GrpcCode::Unavailable;
    std::string text;    ///< The status's message.
    std::string reason;  ///< From surefoot-reason.
    std::optional<std::uint64_t> pushback_ms;
    std::optional<std::uint64_t> expected_sequence;
    std::string_view message;  ///< With `Ok`, the answer. It borrows from the response.
};

/// The body of a request, or the start of that of a response.
std::vector<std::uint8_t> FrameMessage(std::string_view message);
/// Undoes `FrameMessage`.
std::string_view FramedMessage(const std::vector<std::uint8_t>& body);

/// A call of SubmitMoves, but for its body and timeout.
HttpRequest SubmitMovesRequest(std::string_view url, std::string_view token);

/// Whatever is no gRPC-Web answer, such as a proxy's error page, is given a status to retry on.
GrpcReply ParseReply(const HttpResponse& response);

/// The whole of `text` as a decimal number.
std::optional<std::uint64_t> ParseDecimal(std::string_view text);

}  // namespace surefoot::detail
