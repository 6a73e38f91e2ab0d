// Passes one response from any thread to the game's, with no lock.
#pragma once

#include <atomic>
#include <utility>

#include "surefoot/transport.h"

namespace surefoot::detail {

class Mailbox {
public:
    /// Only the first call counts.
    void Put(HttpResponse response) {
        if (claimed_.exchange(true, std::memory_order_relaxed)) return;
        response_ = std::move(response);
        filled_.store(true, std::memory_order_release);
    }

    /// Null until there is a response.
    [[nodiscard]] const HttpResponse* Peek() const {
        return filled_.load(std::memory_order_acquire) ? &response_ : nullptr;
    }

private:
    std::atomic<bool> claimed_{false};
    std::atomic<bool> filled_{false};
    HttpResponse response_;
};

}  // namespace surefoot::detail
