#include "profile_text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

namespace surefoot::unreal {
namespace {

/// The fewest digits, from 6, that read back as the same number, whatever the game's locale is.
template <typename Number>
std::string Decimal(Number value) {
    std::stringstream text;
    text.imbue(std::locale::classic());
    for (int digits = 6; digits <= std::numeric_limits<Number>::max_digits10; ++digits) {
        text.clear();
        text.str("");
        text.precision(digits);
        text << value;
        if (Number read_back{}; text >> read_back && read_back == value) {
            break;
        }
    }
    return text.str();
}

std::string Literal(const KeyInfo& info, float value) {
    if (info.kind == KeyInfo::Kind::Flag) {
        return value != 0.0F ? "true" : "false";
    }
    return Decimal(value);
}

/// Each key's own range, and then the service's rules between keys.
MovementSettings AcceptedSettings(const Profile& profile) {
    MovementSettings settings;
    for (const KeyInfo& info : kMovementKeys) {
        settings.Set(info.key, info.Accepted(profile.movement[info.key]));
    }
    const float half_height =
        std::max(settings[Key::capsule_half_height], settings[Key::capsule_radius]);
    settings.Set(Key::capsule_half_height, half_height);
    if (settings[Key::can_crouch] != 0.0F && settings[Key::crouched_half_height] > half_height) {
        settings.Set(Key::crouched_half_height, half_height);
    }
    if (profile.plane_constraint_normal == std::array<double, 3>{}) {
        settings.Set(Key::constrain_to_plane, false);
    }
    return settings;
}

std::string Line(std::string_view name, const std::string& value, const std::string& remark = {}) {
    return std::string(name) + " = " + value + (remark.empty() ? "" : "  # " + remark) + "\n";
}

std::string OutOfRange(const std::string& value) {
    return "The game's " + value + " is out of Surefoot's range.";
}

std::string MovementLine(const Profile& profile, const KeyInfo& info, float written) {
    const float live = profile.movement[info.key];
    const float of_class = profile.class_defaults[info.key];
    std::string remark;
    if (written != live) {
        remark = OutOfRange(Literal(info, live));
    } else if (live != of_class) {
        remark = "Changed during play. The class has " + Literal(info, of_class) + ".";
    }
    return Line(info.name, Literal(info, written), remark);
}

std::string VectorLine(std::string_view name, const std::array<double, 3>& parts) {
    return Line(
        name, "[" + Decimal(parts[0]) + ", " + Decimal(parts[1]) + ", " + Decimal(parts[2]) + "]");
}

std::string NetworkLine(std::string_view name, float value, float least, float most) {
    const float written = std::isnan(value) ? least : std::clamp(value, least, most);
    return Line(name, Decimal(written), written == value ? "" : OutOfRange(Decimal(value)));
}

}  // namespace

std::string ProfileText(const Profile& profile) {
    std::string text =
        "# Written from a live character. Add its abilities and switches below.\n"
        "# Where a value was changed during play, and not for every pawn, put the class's back.\n"
        "version = 1\n\n[movement]\n";
    const MovementSettings written = AcceptedSettings(profile);
    for (const KeyInfo& info : kMovementKeys) {
        text += MovementLine(profile, info, written[info.key]);
    }
    text += VectorLine("plane_constraint_normal", profile.plane_constraint_normal);
    text += VectorLine("plane_constraint_origin", profile.plane_constraint_origin);

    text += "\n[network]\n";
    text +=
        NetworkLine("max_position_error_squared", profile.max_position_error_squared, 0.01F, 1e6F);
    text += NetworkLine("max_move_delta_time", profile.max_move_delta_time, 0.001F, 10.0F);
    text += NetworkLine("min_time_between_time_stamp_resets",
                        profile.min_time_between_time_stamp_resets, 10.0F, 1e6F);

    return text + "\n[rules]\n" + Line("state", "\"shadow\"", "Make it \"on\" to go live.");
}

}  // namespace surefoot::unreal
