// How long to wait before trying again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace surefoot::detail {

class Backoff {
public:
    /// Matches differ in their jitter, so that a fleet does not come back all at once.
    explicit Backoff(std::string_view match_id)
        : random_(std::hash<std::string_view>{}(match_id)) {}

    /// In seconds. It is no less than the service asked for, unless that is absurd.
    double Next(std::optional<std::uint64_t> pushback_ms) {
        const double asked =
            std::min(static_cast<double>(pushback_ms.value_or(0)) / 1e3, kMostAsked);
        const double wait = std::max(step_, asked) * (1 + NextFraction());
        step_ = std::min(2 * step_, kLongestStep);
        return wait;
    }

    void Reset() { step_ = kFirstStep; }

private:
    // In seconds. A wait is between one step and two.
    static constexpr double kFirstStep = 0.1;
    static constexpr double kLongestStep = 2.5;
    static constexpr double kMostAsked = 30;

    /// From 0 to 1, out of the high bits of a linear congruential generator.
    double NextFraction() {
        random_ = random_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<double>(random_ >> 11U) * 0x1p-53;
    }

    std::uint64_t random_;
    double step_ = kFirstStep;
};

}  // namespace surefoot::detail
