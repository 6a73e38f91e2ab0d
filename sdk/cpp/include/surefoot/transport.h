// The one thing that a game provides: an asynchronous HTTP POST.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "surefoot/types.h"

namespace surefoot {

struct HttpHeader {
    std::string name;
    std::string value;
};

struct HttpRequest {
    std::string url;
    std::vector<HttpHeader> headers;
    std::shared_ptr<const std::vector<std::uint8_t>> body;  ///< Never null, and never changed.
    double timeout = 0;  ///< In seconds. After it, the SDK no longer waits for the answer.
};

struct HttpResponse {
    int status = 0;                   ///< The HTTP status, or 0 if no whole answer came.
    std::vector<HttpHeader> headers;  ///< All of them, with names in any case.
    std::vector<std::uint8_t> body;
    std::string error;  ///< With status 0, the cause, for the log.
};

/// May be called on any thread, from inside `Post`, late, after the match has been destroyed, or
/// never. Only the first call counts. It does not block, and runs none of the game's callbacks.
using HttpCompletion = std::function<void(HttpResponse)>;

/// Several matches may share a transport. Each waits for one request at a time.
class SUREFOOT_SDK_EXPORT Transport {
public:
    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    virtual ~Transport() = default;

    /// Starts the request and returns at once. It is called from `Match::Tick`.
    virtual void Post(HttpRequest request, HttpCompletion done) = 0;
};

}  // namespace surefoot
