// What a game server reports. Each struct mirrors the message of its name in proto/surefoot/v1,
// which says more. Names are UTF-8 of up to 256 bytes. Views and spans are read only during
// `Match::Record`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "surefoot/types.h"

namespace surefoot {

// Moves

/// A move's place in its packet. Only a new move's claim is checked.
enum class MoveKind : std::uint8_t { New = 1, Pending = 2, Old = 3 };

/// Where a player looks, in degrees.
struct ControlRotation {
    float yaw = 0;
    float pitch = 0;
    float roll = 0;
};

/// One piece of the game's own move data, under the name that the profile knows.
struct CustomData {
    std::string_view name;
    std::variant<double, Vector> value;  ///< A boolean is 0 or 1.
};

/// The server's pawn once it has run and checked a move.
struct MoveOutcome {
    Vector location;  ///< In world space.
    Vector velocity;
    std::uint8_t packed_mode = 0;
    bool corrected = false;  ///< Whether the server queued a correction.
    /// Whether the server moved its pawn to the claim, or towards it. Absent if you cannot tell.
    std::optional<bool> adopted = std::nullopt;
};

/// A move as the client sent it, however impossible its numbers are.
struct Move {
    float timestamp = 0;  ///< The client's clock at the end of the move.
    MoveKind kind = MoveKind::New;
    Vector acceleration;     ///< In world space.
    std::uint8_t flags = 0;  ///< Unreal's compressed flags.
    std::optional<ControlRotation> control_rotation;
    std::optional<Vector> location;  ///< The claim, in the frame of `base` if there is one.
    std::optional<std::uint8_t> packed_mode;  ///< The claimed mode, as Unreal's packed byte.
    Span<CustomData> custom;                  ///< Up to 32.
    float delta_time = 0;                ///< What the server simulated. 0 follows from timestamps.
    BodyId base;                         ///< Component 0 means none.
    std::optional<MoveOutcome> outcome;  ///< Absent if the server rejected the move.
};

/// A step that the server made for a silent client.
struct ForcedUpdate {
    float delta_time = 0;
    std::optional<MoveOutcome> outcome = std::nullopt;  ///< The server's pawn after the step.
};

/// A correction that really went out to the client, which not every queued one does.
struct CorrectionSent {
    float timestamp = 0;  ///< Of the move that it answers.
    Vector location;      ///< In the frame of `base` if there is one.
    Vector velocity;      ///< In world space.
    std::uint8_t packed_mode = 0;
    BodyId base;  ///< Component 0 means none.
};

// Players and pawns

/// Binds a slot to a player. Sent again for the same two, it changes the profile. If either is
/// bound otherwise, as after a reconnection, the SDK records the missing `Leave` first.
struct Join {
    std::string_view player;   ///< A stable account id.
    std::string_view profile;  ///< Empty means the match's.
};

struct Leave {};

/// A new pawn, at rest.
struct Spawn {
    Vector location;
    float yaw = 0;
    std::uint32_t body = 0;  ///< The component number under which it blocks other pawns, or 0.
};

struct Despawn {};

struct TimeDilation {
    float factor = 1;  ///< The world's times the actor's own.
};

/// A vehicle, a ragdoll or the like began or ceased to move the pawn.
struct Suspension {
    bool suspended = false;
};

/// The server began or ceased to adopt whatever the client claims.
struct ClientAuthority {
    bool trusted = false;
};

/// The player's round-trip time. Record it about once a second.
struct RoundTrip {
    float seconds = 0;
};

/// The game lost events before they reached the SDK, which reports its own losses by itself.
struct DataDropped {};

// Effects

struct Teleport {
    Vector location;
};

struct Launch {
    Vector velocity;  ///< Replaces the pawn's own.
};

enum class PushKind : std::uint8_t {
    VelocityChange = 1,  ///< Added in the next move, in cm/s.
    Impulse = 2,         ///< The same, in kg cm/s.
    Force = 3,           ///< Acts throughout the next move, in kg cm/s^2.
    Velocity = 4,        ///< Replaces the velocity at once.
};

struct Push {
    PushKind kind = PushKind::VelocityChange;
    Vector vector;
};

/// The game's code set the pawn's mode.
struct ModeChange {
    std::uint8_t packed_mode = 0;
};

struct Gravity {
    Vector direction = {0, 0, -1};
};

/// The pawn gained or lost a right that its profile names.
struct Grant {
    std::string_view name;
    bool granted = false;
};

/// An animation's root motion for the next move, in world space.
struct Animation {
    Vector translation;
    Quaternion rotation;
};

struct Parameter {
    std::string_view name;  ///< Its key under [movement] in a profile.
    double value = 0;
};

/// The game's code changed movement settings. They hold until changed again, or the next pawn.
struct ParameterChange {
    Span<Parameter> parameters;
};

// Root motion sources. A curve has up to 64 keys.

struct CurveKey {
    float at = 0;
    double value = 0;
};

struct OffsetKey {
    float at = 0;
    Vector offset;
};

struct ConstantDrive {
    Vector velocity;
    Span<CurveKey> strength;
};

struct RadialDrive {
    Vector centre;
    double radius = 0;
    double strength = 0;  ///< Speed towards the centre. A negative one pushes away.
    std::optional<Vector> direction;
    bool horizontal = false;
    Span<CurveKey> over_distance;
    Span<CurveKey> over_time;
};

struct MoveToDrive {
    Vector start;
    Vector end;
    bool restrict_speed = false;
    Span<OffsetKey> offset;
    Span<CurveKey> time_mapping;
};

struct JumpDrive {
    float yaw = 0;
    double distance = 0;
    double height = 0;
    Span<OffsetKey> offset;
    Span<CurveKey> time_mapping;
    bool until_removed = false;
};

/// When a source ends, horizontal and upward speed are limited.
struct ClampSpeed {
    double speed = 0;
};

/// When a source ends, the velocity is replaced.
struct SetVelocity {
    Vector velocity;
};

struct RootMotionSource {
    std::string_view name;
    float duration = 0;  ///< A negative one never ends. A move-to and a jump need a positive one.
    float delay = 0;
    bool additive = false;
    std::uint16_t priority = 0;
    bool local_space = false;
    bool ignore_z = false;
    bool sensitive_lift_off = false;
    bool whole_last_move = false;  ///< Unreal's DisablePartialEndTick.
    std::variant<std::monostate, ClampSpeed, SetVelocity> finish;
    std::variant<ConstantDrive, RadialDrive, MoveToDrive, JumpDrive> drive;
};

struct RemoveRootMotion {
    std::string_view name;
};

struct RetargetRootMotion {
    std::string_view name;
    Vector target;
};

// Bodies

enum class BodyRole : std::uint8_t { Scenery = 1, Physics = 2, Pawn = 3 };

struct BoxShape {
    Vector half_extent;
};

struct CapsuleShape {
    double radius = 0;
    double half_height = 0;  ///< Caps included. Equal to the radius for a sphere.
};

/// Adds a body or moves one. Record a moving one in every frame, before that frame's moves.
struct PlaceBody {
    BodyId id;
    Vector location;
    Quaternion rotation;
    Vector velocity;
    Vector angular_velocity;  ///< In degrees a second.
    BodyRole role = BodyRole::Scenery;
    /// Empty means the shape of the level's body `id`, and a `BodyId` that of another.
    std::variant<std::monostate, BodyId, BoxShape, CapsuleShape> shape;
    bool no_step_up = false;
    bool unwalkable = false;
};

struct RemoveBody {
    BodyId id;
};

}  // namespace surefoot
