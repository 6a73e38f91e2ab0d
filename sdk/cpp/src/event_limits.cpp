#include "event_limits.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace surefoot::detail {
namespace {

constexpr std::size_t kMostNameBytes = 256;
constexpr std::size_t kMostCurveKeys = 64;
/// Of any coordinate, length or speed.
constexpr double kWorldLimit = 1e10;
/// In degrees.
constexpr float kAngleLimit = 1e9F;
/// In seconds.
constexpr float kLongestStep = 3600;
/// Of a root motion source, in seconds.
constexpr float kLongestSource = 1e6F;
/// Of a box or capsule, in cm.
constexpr double kSmallestBody = 0.01;
constexpr double kLargestBody = 1e7;

/// NaN is in no range.
template <typename Number>
bool InRange(Number value, Number least, Number most) {
    return value >= least && value <= most;
}

const char* FaultUnless(bool legal, const char* fault) { return legal ? nullptr : fault; }

/// The length of the character that `text` starts with, or 0 if that is not UTF-8.
std::size_t Utf8Length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text.front());
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    std::uint32_t code = lead & (0x7FU >> length);
    for (std::size_t index = 1; index < length; ++index) {
        const auto byte = static_cast<std::uint8_t>(text[index]);
        if ((byte & 0xC0U) != 0x80) return 0;
        code = code << 6U | (byte & 0x3FU);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

bool IsGivenName(std::string_view name) { return !name.empty() && IsLegalName(name); }

/// From 16 a mode is custom. Below, the low three bits name one of the engine's six.
bool IsLegalMode(std::uint8_t packed) { return packed >= 16 || (packed & 7U) < 6; }

bool IsLegalStep(float seconds) { return InRange(seconds, 0.0F, kLongestStep); }

bool IsLegalSize(double size) { return InRange(size, kSmallestBody, kLargestBody); }

bool IsLegal(double number) { return InRange(number, -kWorldLimit, kWorldLimit); }

bool IsLegal(const Vector& vector) {
    return IsLegal(vector.x) && IsLegal(vector.y) && IsLegal(vector.z);
}

bool IsLegal(const Quaternion& q) {
    return std::abs(std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w) - 1) <= 0.01;
}

bool IsLegal(MoveKind kind) { return kind <= MoveKind::Old; }

bool IsLegal(const MoveOutcome& outcome) {
    return IsLegal(outcome.location) && IsLegal(outcome.velocity) &&
           IsLegalMode(outcome.packed_mode);
}

bool IsLegal(const CustomData& data) { return IsGivenName(data.name); }

bool IsLegal(const Parameter& parameter) {
    return IsGivenName(parameter.name) && std::isfinite(parameter.value);
}

bool IsLegal(const CurveKey& key) { return InRange(key.at, -1e6F, 1e6F) && IsLegal(key.value); }

bool IsLegal(const OffsetKey& key) { return InRange(key.at, -1e6F, 1e6F) && IsLegal(key.offset); }

template <typename Item>
bool IsLegal(Span<Item> items, std::size_t most = kMostCurveKeys) {
    return items.size() <= most &&
           std::all_of(items.begin(), items.end(), [](const Item& item) { return IsLegal(item); });
}

bool IsLegal(const ConstantDrive& drive) {
    return IsLegal(drive.velocity) && IsLegal(drive.strength);
}

bool IsLegal(const RadialDrive& drive) {
    return IsLegal(drive.centre) && InRange(drive.radius, 0.0, kWorldLimit) &&
           IsLegal(drive.strength) && IsLegal(drive.direction.value_or(Vector{})) &&
           IsLegal(drive.over_distance) && IsLegal(drive.over_time);
}

bool IsLegal(const MoveToDrive& drive) {
    return IsLegal(drive.start) && IsLegal(drive.end) && IsLegal(drive.offset) &&
           IsLegal(drive.time_mapping);
}

bool IsLegal(const JumpDrive& drive) {
    return InRange(drive.yaw, -kAngleLimit, kAngleLimit) && IsLegal(drive.distance) &&
           IsLegal(drive.height) && IsLegal(drive.offset) && IsLegal(drive.time_mapping);
}

bool IsLegal(std::monostate /*nothing*/) { return true; }

bool IsLegal(const ClampSpeed& finish) { return InRange(finish.speed, 0.0, kWorldLimit); }

bool IsLegal(const SetVelocity& finish) { return IsLegal(finish.velocity); }

bool IsLegal(const BodyId& id) { return id.component != 0; }

bool IsLegal(const BoxShape& box) {
    const Vector& half = box.half_extent;
    return IsLegalSize(half.x) && IsLegalSize(half.y) && IsLegalSize(half.z);
}

bool IsLegal(const CapsuleShape& capsule) {
    return IsLegalSize(capsule.radius) &&
           InRange(capsule.half_height, capsule.radius, kLargestBody);
}

template <typename... Members>
bool IsLegal(const std::variant<Members...>& oneof) {
    const auto holds_legal = [](const auto* member) { return member && IsLegal(*member); };
    return (holds_legal(std::get_if<Members>(&oneof)) || ...);
}

}  // namespace

bool IsLegalName(std::string_view name) {
    if (name.size() > kMostNameBytes) return false;
    while (!name.empty()) {
        const std::size_t length = Utf8Length(name);
        if (length == 0 || name.front() == '\0') return false;
        name.remove_prefix(length);
    }
    return true;
}

bool IsLegalServerTime(double seconds) { return InRange(seconds, -1e11, 1e11); }

const char* FaultOf(const Move& event) {
    if (!IsLegal(event.kind)) return "Move.kind";
    if (!IsLegalStep(event.delta_time)) return "Move.delta_time";
    if (event.outcome && !IsLegal(*event.outcome)) return "Move.outcome";
    return FaultUnless(IsLegal(event.custom, kMostCustomData), "Move.custom");
}

const char* FaultOf(const Join& event) {
    if (!IsGivenName(event.player)) return "Join.player";
    return FaultUnless(IsLegalName(event.profile), "Join.profile");
}

const char* FaultOf(const Spawn& event) {
    if (!IsLegal(event.location)) return "Spawn.location";
    return FaultUnless(InRange(event.yaw, -kAngleLimit, kAngleLimit), "Spawn.yaw");
}

const char* FaultOf(const Teleport& event) {
    return FaultUnless(IsLegal(event.location), "Teleport.location");
}

const char* FaultOf(const Launch& event) {
    return FaultUnless(IsLegal(event.velocity), "Launch.velocity");
}

const char* FaultOf(const TimeDilation& event) {
    return FaultUnless(InRange(event.factor, 1e-9F, 1e4F), "TimeDilation.factor");
}

const char* FaultOf(const Push& event) {
    if (!InRange(event.kind, PushKind::VelocityChange, PushKind::Velocity)) return "Push.kind";
    return FaultUnless(IsLegal(event.vector), "Push.vector");
}

const char* FaultOf(const ModeChange& event) {
    return FaultUnless(IsLegalMode(event.packed_mode), "ModeChange.packed_mode");
}

const char* FaultOf(const Gravity& event) {
    const Vector& way = event.direction;
    const bool has_length = way.x * way.x + way.y * way.y + way.z * way.z > 0;
    return FaultUnless(IsLegal(way) && has_length, "Gravity.direction");
}

const char* FaultOf(const Grant& event) {
    return FaultUnless(IsGivenName(event.name), "Grant.name");
}

const char* FaultOf(const Animation& event) {
    if (!IsLegal(event.translation)) return "Animation.translation";
    return FaultUnless(IsLegal(event.rotation), "Animation.rotation");
}

const char* FaultOf(const RootMotionSource& event) {
    const bool has_path = std::holds_alternative<MoveToDrive>(event.drive) ||
                          std::holds_alternative<JumpDrive>(event.drive);
    const float shortest = has_path ? 1e-4F : -kLongestSource;
    if (!IsLegalName(event.name)) return "RootMotionSource.name";
    if (!InRange(event.duration, shortest, kLongestSource)) return "RootMotionSource.duration";
    if (!InRange(event.delay, 0.0F, kLongestSource)) return "RootMotionSource.delay";
    if (!IsLegal(event.finish)) return "RootMotionSource.finish";
    return FaultUnless(IsLegal(event.drive), "RootMotionSource.drive");
}

const char* FaultOf(const RemoveRootMotion& event) {
    return FaultUnless(IsLegalName(event.name), "RemoveRootMotion.name");
}

const char* FaultOf(const RetargetRootMotion& event) {
    if (!IsLegalName(event.name)) return "RetargetRootMotion.name";
    return FaultUnless(IsLegal(event.target), "RetargetRootMotion.target");
}

const char* FaultOf(const ForcedUpdate& event) {
    if (!IsLegalStep(event.delta_time)) return "ForcedUpdate.delta_time";
    return FaultUnless(!event.outcome || IsLegal(*event.outcome), "ForcedUpdate.outcome");
}

const char* FaultOf(const CorrectionSent& event) {
    if (!IsLegal(event.location)) return "CorrectionSent.location";
    if (!IsLegal(event.velocity)) return "CorrectionSent.velocity";
    return FaultUnless(IsLegalMode(event.packed_mode), "CorrectionSent.packed_mode");
}

const char* FaultOf(const PlaceBody& event) {
    if (!IsLegal(event.id)) return "PlaceBody.id";
    if (!IsLegal(event.location)) return "PlaceBody.location";
    if (!IsLegal(event.rotation)) return "PlaceBody.rotation";
    if (!IsLegal(event.velocity)) return "PlaceBody.velocity";
    if (!IsLegal(event.angular_velocity)) return "PlaceBody.angular_velocity";
    if (event.role > BodyRole::Pawn) return "PlaceBody.role";
    return FaultUnless(IsLegal(event.shape), "PlaceBody.shape");
}

const char* FaultOf(const RemoveBody& event) {
    return FaultUnless(IsLegal(event.id), "RemoveBody.id");
}

const char* FaultOf(const ParameterChange& event) {
    return FaultUnless(IsLegal(event.parameters, kMostParameters), "ParameterChange.parameters");
}

const char* FaultOf(const RoundTrip& event) {
    return FaultUnless(InRange(event.seconds, 0.0F, 60.0F), "RoundTrip.seconds");
}

Move WithoutFaults(Move move, std::array<CustomData, kMostCustomData>& custom) {
    if (!IsLegal(move.kind)) move.kind = MoveKind::New;
    if (!IsLegalStep(move.delta_time)) move.delta_time = 0;
    if (move.outcome && !IsLegal(*move.outcome)) move.outcome.reset();
    std::size_t count = 0;
    for (const CustomData& data : move.custom) {
        if (count < custom.size() && IsLegal(data)) custom[count++] = data;
    }
    move.custom = {custom.data(), count};
    return move;
}

}  // namespace surefoot::detail
