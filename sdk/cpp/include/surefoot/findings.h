// What the service, and the SDK itself, tell the game.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "surefoot/types.h"

namespace surefoot {

/// A verdict that this version does not know counts as unverified.
enum class Verdict : std::uint8_t { Clean = 1, Desync = 2, Violation = 3, Unverified = 4 };

struct MoveVerdict {
    Slot slot = 0;        ///< As recorded. Another player may have the slot by now.
    float timestamp = 0;  ///< As recorded.
    Verdict verdict = Verdict::Unverified;
    /// The cause, rule or reason of a move that was not clean. Valid during the callback only.
    std::string_view label;
    float error = 0;  ///< From the claim to the replay, in cm.
};

/// What a cheat asked for, and how much of that the game server let it keep.
struct Advantage {
    double attempted = 0;
    double gained = 0;
    std::string unit;
};

/// One cause of violations. It comes again as it grows, under the same player and number.
struct Incident {
    std::string match_id;
    std::string player;
    std::uint32_t number = 0;
    std::string rule;  ///< Such as "speed". Later versions add rules.
    float from_timestamp = 0;
    float to_timestamp = 0;
    std::uint32_t moves = 0;
    std::optional<Vector> location;  ///< The last believable one before it began.
    double measured = 0;
    double limit = 0;
    std::string unit;  ///< Of `measured` and `limit`.
    std::string summary;
    double unix_time = 0;  ///< The match's time when it began, in seconds.
    bool shadow = false;   ///< If so, its rule is on trial and it counts against nobody.
    std::optional<Advantage> advantage;
    /// The level was made from render meshes, so the geometry may be at fault and not the player.
    bool approximate_level = false;
};

/// A pattern that is legal move by move, and accuses nobody. It too comes again as it grows.
struct Note {
    std::string match_id;
    std::string player;
    std::uint32_t number = 0;
    std::string pattern;
    float from_timestamp = 0;
    float to_timestamp = 0;
    std::uint32_t count = 0;
    std::string summary;
    double unix_time = 0;
};

/// Later versions may add kinds.
enum class ProblemKind : std::uint8_t {
    Warning,        ///< Advice from the service, such as that the level was never uploaded.
    Unavailable,    ///< The service is away or busy. The SDK keeps trying.
    Refused,        ///< Somebody must act, as by uploading a profile. The SDK keeps trying.
    InvalidEvent,   ///< An event, or a part of one, could not be right and was left out.
    EventsDropped,  ///< The buffer was full.
    MatchFailed,    ///< Nothing more of this match can be delivered.
};

/// Something for the game's log. It says nothing about any player's honesty.
struct Problem {
    ProblemKind kind = ProblemKind::Warning;
    std::string message;
    std::string reason;  ///< The service's fixed label for a refusal. Otherwise empty.
};

}  // namespace surefoot
