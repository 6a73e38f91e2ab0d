#include "claim_frame.h"

#include <algorithm>
#include <cmath>

namespace surefoot::unreal {
namespace {

/// A claim this near to the server's pawn is in world space, in cm. The engine allows 1.73.
constexpr double kAgreement = 2;
/// How far from the server's pawn a client can land on a floor before it, in cm.
constexpr double kLongestLead = 300;
/// How long a client can go on standing on a floor that its pawn has left, in seconds. It is also
/// the longest that a cheat can pass for doing so.
constexpr float kLongestLag = 3;

Vector Minus(const Vector& a, const Vector& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vector Plus(const Vector& a, const Vector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
double Distance(const Vector& a, const Vector& b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

bool FitsAFloor(const BaseClues& clues, double error) {
    return clues.least_distance && clues.least_distance() < std::min(error / 2, kLongestLead);
}

}  // namespace

bool ClaimFrame::IsUnknown(const Move& move, const Vector& pawn, const BaseClues& clues) {
    if (!move.location) {
        return false;
    }
    if (move.base.component != 0) {
        const Vector sent = Plus(*move.location, clues.body_centre);
        run_ = Run{sent, Minus(pawn, sent), kLongestLag};
        return false;
    }

    const Vector& claim = *move.location;
    const double error = Distance(claim, pawn);
    // A claim that is no number goes to the service too, which flags it.
    const bool is_off = std::isfinite(error) && error > kAgreement;
    if (is_off && (clues.is_pawn_on_one || FitsAFloor(clues, error))) {
        run_ = Run{claim, Minus(pawn, claim), kLongestLag};
    } else if (is_off && run_ && CarriesOn(claim)) {
        run_->last_claim = claim;
        run_->seconds_left -= move.delta_time;
    } else {
        run_.reset();
    }
    return run_.has_value();
}

/// Whether it is nearer to the last claim than to the place in the world that that one stood for.
bool ClaimFrame::CarriesOn(const Vector& claim) const {
    return run_ && run_->seconds_left > 0 &&
           Distance(claim, run_->last_claim) <
               Distance(claim, Plus(run_->last_claim, run_->offset));
}

}  // namespace surefoot::unreal
