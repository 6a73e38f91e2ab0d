// A character's movement settings, under the names that a profile has for them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace surefoot::unreal {

enum class Key : std::uint8_t {
#define SUREFOOT_NUMBER(name, stock, least, most) name,
#define SUREFOOT_COUNT(name, stock, least, most) name,
#define SUREFOOT_FLAG(name, stock) name,
#include "movement_keys.inl"
#undef SUREFOOT_NUMBER
#undef SUREFOOT_COUNT
#undef SUREFOOT_FLAG
};

struct KeyInfo {
    enum class Kind : std::uint8_t { Number, Count, Flag };

    Key key;
    std::string_view name;
    Kind kind;
    float stock;
    float least;
    float most;

    /// The nearest value that the service accepts. Any other would have a whole batch refused.
    [[nodiscard]] float Accepted(float value) const;

    /// Whether that nearest value would move a character in another way altogether, as 0 would for
    /// an upward gravity. An enormous acceleration is as good as the largest accepted one.
    [[nodiscard]] bool IsBeyondReplay(float value) const;
};

inline constexpr std::array kMovementKeys{
#define SUREFOOT_NUMBER(name, stock, least, most) \
    KeyInfo{Key::name, #name, KeyInfo::Kind::Number, stock, least, most},
#define SUREFOOT_COUNT(name, stock, least, most) \
    KeyInfo{Key::name, #name, KeyInfo::Kind::Count, stock, least, most},
#define SUREFOOT_FLAG(name, stock) \
    KeyInfo{Key::name, #name, KeyInfo::Kind::Flag, (stock) ? 1.0F : 0.0F, 0.0F, 1.0F},
#include "movement_keys.inl"
#undef SUREFOOT_NUMBER
#undef SUREFOOT_COUNT
#undef SUREFOOT_FLAG
};

/// By its name in a profile, or by that of Unreal's property, such as `bCanWalkOffLedges`.
[[nodiscard]] std::optional<Key> FindKey(std::string_view name);

/// A value for each key. A new one has the `stock` profile's.
class MovementSettings {
public:
    MovementSettings();

    [[nodiscard]] float operator[](Key key) const { return values_[static_cast<std::size_t>(key)]; }

    /// Takes the engine's floats, integers and bit fields alike.
    template <typename Value>
    void Set(Key key, Value value) {
        values_[static_cast<std::size_t>(key)] = static_cast<float>(value);
    }

    [[nodiscard]] bool operator==(const MovementSettings& other) const {
        return values_ == other.values_;
    }

private:
    std::array<float, kMovementKeys.size()> values_{};
};

}  // namespace surefoot::unreal
