// Writes a profile file.
#pragma once

#include <array>
#include <string>

#include "movement_settings.h"

namespace surefoot::unreal {

/// Everything that a profile says of a character and that can be read from the engine.
struct Profile {
    MovementSettings movement;
    /// The same from the character's class, against which changes are reported during play.
    MovementSettings class_defaults;
    std::array<double, 3> plane_constraint_normal{};
    /// In cm.
    std::array<double, 3> plane_constraint_origin{};

    // The keys of [network] that the judge uses.
    /// In cm^2.
    float max_position_error_squared = 3.0F;
    /// In seconds.
    float max_move_delta_time = 0.125F;
    /// In seconds.
    float min_time_between_time_stamp_resets = 240.0F;
};

/// TOML with every key of [movement], and the rules in shadow. A value that the service would
/// refuse is replaced by the nearest that it accepts, with a comment.
[[nodiscard]] std::string ProfileText(const Profile& profile);

}  // namespace surefoot::unreal
