// A transport on libcurl, for a game server that has no HTTP client of its own.
#pragma once

#include <memory>

#include "surefoot/transport.h"

namespace example {

/// Runs requests side by side on one thread, and keeps connections open between them. Destroying it
/// abandons those under way. Null if libcurl cannot start. Call it before starting other threads.
std::shared_ptr<surefoot::Transport> MakeCurlTransport();

}  // namespace example
