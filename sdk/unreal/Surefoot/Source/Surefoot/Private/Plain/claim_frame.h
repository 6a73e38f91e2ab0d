// Tells whether a claim that names no base is in world space.
//
// A client on a movable floor sends its location relative to that floor. If the floor has no
// network id, or the server has destroyed it, the base arrives as none and the location stays
// relative. Taken for a world location, it would be a teleport.
#pragma once

#include <functional>
#include <optional>

#include "surefoot/events.h"

namespace surefoot::unreal {

/// What the server knows of movable floors, once it has run a move.
struct BaseClues {
    bool is_pawn_on_one = false;
    /// What was taken off a claim on a named base, to bring it into the body's frame.
    Vector body_centre;
    /// How near to the server's pawn the claim comes if it is relative to one of them, in cm. It is
    /// asked only about a claim that the server disagrees with.
    std::function<double()> least_distance;
};

class ClaimFrame {
public:
    /// Call it for each new move. `pawn` is where the server has the pawn after it.
    [[nodiscard]] bool IsUnknown(const Move& move, const Vector& pawn, const BaseClues& clues);

private:
    [[nodiscard]] bool CarriesOn(const Vector& claim) const;

    /// The claims so far, while they are relative.
    struct Run {
        Vector last_claim;
        /// From those to world space.
        Vector offset;
        /// How much longer they are believed to be so with no other sign of it, in seconds.
        float seconds_left = 0;
    };
    std::optional<Run> run_;
};

}  // namespace surefoot::unreal
