#include "player_reporter.h"

#include <algorithm>
#include <utility>

#include "differences.h"

namespace surefoot::unreal {
namespace {

// Unreal's packed byte: the mode, plus 8 if the ground mode is NavWalking, or 16 + a custom mode.
constexpr std::uint8_t kNone = 0;
constexpr std::uint8_t kFlying = 5;
constexpr std::uint8_t kModeBits = 7;
constexpr std::uint8_t kFirstCustom = 16;

// The service's ranges.
constexpr float kLeastDilation = 1e-9F;
constexpr float kMostDilation = 1e4F;
constexpr float kLongestRoundTrip = 60;

/// Whether a change of mode within a step was made by game code, as in a ladder's overlap event.
/// Movement never enters or leaves None or Flying. A custom mode is left to the profile.
bool IsGamesChange(std::uint8_t from, std::uint8_t to) {
    const auto is_set_by_game = [](std::uint8_t packed) {
        const int mode = packed & kModeBits;
        return packed < kFirstCustom && (mode == kNone || mode == kFlying);
    };
    return from != to && to < kFirstCustom && (is_set_by_game(from) || is_set_by_game(to));
}

}  // namespace

PlayerReporter::PlayerReporter(std::string player, KeySet unreported_keys, EventSink sink)
    : player_(std::move(player)), sink_(std::move(sink)), unreported_keys_(unreported_keys) {}

void PlayerReporter::SpawnPawn(const NewPawn& pawn) {
    DespawnPawn();
    sink_(Join{player_, pawn.profile});
    sink_(Spawn{pawn.location, pawn.yaw, pawn.body});

    Known fresh;
    fresh.has_joined = true;
    fresh.motion.location = pawn.location;
    // It outlasts a pawn, but not a player who has been left out.
    if (known_.time_dilation != 1.0F) {
        fresh.time_dilation.reset();
    }
    known_ = std::move(fresh);
    // With no profile, nothing explains what predicted code writes.
    parameters_.Reset(pawn.profile_settings, pawn.class_settings,
                      pawn.profile.empty() ? KeySet() : unreported_keys_);
    claim_frame_ = {};
    sources_.Reset();
    has_pawn_ = true;
}

void PlayerReporter::DespawnPawn() {
    if (std::exchange(has_pawn_, false)) {
        sink_(Despawn{});
    }
}

void PlayerReporter::LeaveMatch() {
    DespawnPawn();
    if (known_.has_joined) {
        sink_(Leave{});
    }
    known_ = {};
}

void PlayerReporter::BeginStep(const PawnMotion& motion, const PawnConditions& conditions) {
    ReportConditions(conditions);
    ReportMotion(motion);
    step_ = Step{};
}

void PlayerReporter::EndMove(Move move, const std::optional<PawnMotion>& after, bool corrected,
                             const BaseClues& bases) {
    if (!step_) {
        return;
    }
    if (step_->seconds) {
        move.delta_time = *step_->seconds;
        move.acceleration = step_->acceleration;
        if (after && !step_->has_teleported) {
            move.outcome = {after->location, after->velocity, after->packed_mode, corrected};
        }
    }
    if (move.kind != MoveKind::New) {
        // The engine leaves out the base of these, so their location has no known frame.
        move.location.reset();
        move.packed_mode.reset();
        move.base = {};
    } else if (claim_frame_.IsUnknown(move, after.value_or(known_.motion).location, bases)) {
        move.location.reset();
    }
    EndStep(move, after);
}

void PlayerReporter::EndForcedUpdate(float seconds, const std::optional<PawnMotion>& after) {
    if (step_ && seconds > 0) {
        EndStep(ForcedUpdate{seconds}, after);
    }
    step_.reset();
}

void PlayerReporter::EndStep(const Event& event, const std::optional<PawnMotion>& after) {
    const bool has_teleported = step_ && step_->has_teleported;
    step_.reset();
    if (after && IsGamesChange(known_.motion.packed_mode, after->packed_mode)) {
        sink_(ModeChange{after->packed_mode});
    }
    sink_(event);
    if (!after) {
        DespawnPawn();
        return;
    }
    known_.motion = *after;
    // The replay has run the whole step from the far end of the teleport, and so overshot.
    if (has_teleported) {
        sink_(Teleport{after->location});
        sink_(Push{PushKind::Velocity, after->velocity});
    }
}

void PlayerReporter::Carried(const PawnMotion& before, const PawnMotion& after) {
    if (has_pawn_ && !step_) {
        ReportMotion(before);
        known_.motion = after;
    }
}

void PlayerReporter::Simulated(float seconds, const Vector& acceleration) {
    if (step_) {
        step_->seconds = seconds;
        step_->acceleration = acceleration;
    }
}

void PlayerReporter::Pushed(const Vector& velocity_change) {
    if (step_ && Differ(velocity_change, {})) {
        sink_(Push{PushKind::VelocityChange, velocity_change});
    }
}

void PlayerReporter::Launched(const Vector& velocity) {
    if (step_ && Differ(velocity, {})) {
        sink_(Launch{velocity});
    }
}

void PlayerReporter::Teleported(const Vector& location) {
    // It goes before the move, since a client that predicted it claims the far end in that move.
    if (step_) {
        step_->has_teleported = true;
        sink_(Teleport{location});
    }
}

void PlayerReporter::Animated(const Animation& root_motion) {
    if (step_) {
        sink_(root_motion);
    }
}

void PlayerReporter::RunsSources(const std::vector<RunningSource>& running) {
    if (step_) {
        sources_.Report(running, sink_);
        ReportSuspension();
    }
}

void PlayerReporter::OfferRoundTrip(double now, float seconds) {
    const bool is_due = !round_trip_time_ || now - *round_trip_time_ >= 1;
    // The engine has 0 until it has measured one.
    if (known_.has_joined && is_due && seconds > 0) {
        round_trip_time_ = now;
        sink_(RoundTrip{std::min(seconds, kLongestRoundTrip)});
    }
}

void PlayerReporter::ReportMotion(const PawnMotion& motion) {
    const PawnMotion known = std::exchange(known_.motion, motion);
    if (Differ(motion.location, known.location)) {
        sink_(Teleport{motion.location});
    }
    const bool sets_mode = motion.packed_mode != known.packed_mode;
    if (sets_mode) {
        sink_(ModeChange{motion.packed_mode});
    }
    // Last, because a change of mode can itself change the velocity.
    if (Differ(motion.velocity, known.velocity) || (sets_mode && Differ(motion.velocity, {}))) {
        sink_(Push{PushKind::Velocity, motion.velocity});
    }
}

void PlayerReporter::ReportConditions(const PawnConditions& conditions) {
    parameters_.Report(conditions.settings, sink_);
    ReportGrants(conditions.grants);
    if (Differ(conditions.gravity_direction, known_.gravity_direction)) {
        known_.gravity_direction = conditions.gravity_direction;
        sink_(Gravity{known_.gravity_direction});
    }
    const float dilation = std::clamp(conditions.time_dilation, kLeastDilation, kMostDilation);
    if (dilation != known_.time_dilation) {
        known_.time_dilation = dilation;
        sink_(TimeDilation{dilation});
    }
    if (conditions.is_trusted != known_.is_trusted) {
        known_.is_trusted = conditions.is_trusted;
        sink_(ClientAuthority{known_.is_trusted});
    }
    is_suspended_by_game_ = conditions.is_suspended;
    ReportSuspension();
}

void PlayerReporter::ReportGrants(const std::set<std::string>& grants) {
    if (grants == known_.grants) {
        return;
    }
    // Those taken back go first, since a pawn can hold only so many.
    for (const std::string& name : known_.grants) {
        if (grants.count(name) == 0) {
            sink_(Grant{name, false});
        }
    }
    for (const std::string& name : grants) {
        if (known_.grants.count(name) == 0) {
            sink_(Grant{name, true});
        }
    }
    known_.grants = grants;
}

void PlayerReporter::ReportSuspension() {
    const bool is_suspended =
        is_suspended_by_game_ || parameters_.IsBeyondReplay() || sources_.IsBeyondReplay();
    if (is_suspended != known_.is_suspended) {
        known_.is_suspended = is_suspended;
        sink_(Suspension{is_suspended});
    }
}

}  // namespace surefoot::unreal
