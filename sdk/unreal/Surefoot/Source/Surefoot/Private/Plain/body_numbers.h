// The numbers under which the service knows what can move.
#pragma once

#include <cstdint>
#include <string_view>

namespace surefoot::unreal {

/// From 1 to 2^31 - 1, for a movable component of a map, by the objects' names in UTF-8. It must
/// equal the exporter's `level_body_number`.
[[nodiscard]] std::uint32_t LevelBodyNumber(std::string_view actor, std::string_view component);

/// Numbers for pawns and whatever else appears during play, apart from those of any level.
class RuntimeBodyNumbers {
public:
    /// A base that has this number is never placed, so the moves on it are unverified.
    static constexpr std::uint32_t kUnknown = 0x80000000U;

    [[nodiscard]] std::uint32_t Next() { return ++last_; }

private:
    std::uint32_t last_ = kUnknown;
};

}  // namespace surefoot::unreal
