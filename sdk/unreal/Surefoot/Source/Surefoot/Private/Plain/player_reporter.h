// Turns what the engine shows of one player's pawn into events.
//
// Game code writes a pawn's location, velocity, mode and settings without any hook. So the engine's
// own work is bracketed as *steps*, and whatever differs between the end of one step and the start
// of the next is the game's doing.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "claim_frame.h"
#include "event_sink.h"
#include "movement_settings.h"
#include "parameter_reporter.h"
#include "source_reporter.h"

namespace surefoot::unreal {

/// What a step changes.
struct PawnMotion {
    Vector location;
    Vector velocity;
    std::uint8_t packed_mode = 1;
};

/// What holds until the game changes it.
struct PawnConditions {
    MovementSettings settings;
    std::set<std::string> grants;
    Vector gravity_direction = {0, 0, -1};
    float time_dilation = 1;
    /// Whether the server adopts whatever the client claims.
    bool is_trusted = false;
    /// Whether something other than its movement component moves it.
    bool is_suspended = false;
};

struct NewPawn {
    /// Empty if its class has none.
    std::string profile;
    /// What that profile is taken to say.
    MovementSettings profile_settings;
    Vector location;
    float yaw = 0;
    std::uint32_t body = 0;
    /// The defaults of its own class, which may be a subclass of the profile's.
    MovementSettings class_settings;
};

class PlayerReporter {
public:
    PlayerReporter(std::string player, KeySet unreported_keys, EventSink sink);

    /// The player joins with each pawn, since the core leaves out one whose join was refused.
    void SpawnPawn(const NewPawn& pawn);
    void DespawnPawn();
    void LeaveMatch();

    /// Starts a move or a forced update, and reports what the game has done since the last step.
    void BeginStep(const PawnMotion& motion, const PawnConditions& conditions);
    /// `move` is as the client sent it. `after` is absent if the move destroyed the pawn.
    void EndMove(Move move, const std::optional<PawnMotion>& after, bool corrected,
                 const BaseClues& bases = {});
    void EndForcedUpdate(float seconds, const std::optional<PawnMotion>& after);

    /// The pawn's base carried it between steps, which the service works out by itself.
    void Carried(const PawnMotion& before, const PawnMotion& after);

    // What happens within a step. Outside one these do nothing.
    /// The server accepted the move. The acceleration is in world space.
    void Simulated(float seconds, const Vector& acceleration);
    void Pushed(const Vector& velocity_change);
    void Launched(const Vector& velocity);
    void Teleported(const Vector& location);
    void Animated(const Animation& root_motion);
    void RunsSources(const std::vector<RunningSource>& running);

    /// Reports the round trip, in seconds, if a second has passed since it last did.
    void OfferRoundTrip(double now, float seconds);

private:
    struct Step {
        std::optional<float> seconds;
        Vector acceleration;
        bool has_teleported = false;
    };

    void ReportMotion(const PawnMotion& motion);
    void ReportConditions(const PawnConditions& conditions);
    void ReportGrants(const std::set<std::string>& grants);
    void ReportSuspension();
    void EndStep(const Event& event, const std::optional<PawnMotion>& after);

    std::string player_;
    EventSink sink_;
    KeySet unreported_keys_;
    ParameterReporter parameters_;
    ClaimFrame claim_frame_;
    SourceReporter sources_;
    std::optional<Step> step_;
    bool has_pawn_ = false;
    bool is_suspended_by_game_ = false;
    std::optional<double> round_trip_time_;

    /// What the service has been told.
    struct Known {
        bool has_joined = false;
        PawnMotion motion;
        std::set<std::string> grants;
        Vector gravity_direction = {0, 0, -1};
        /// Absent if that depends on whether a join was refused.
        std::optional<float> time_dilation = 1.0F;
        bool is_trusted = false;
        bool is_suspended = false;
    } known_;
};

}  // namespace surefoot::unreal
