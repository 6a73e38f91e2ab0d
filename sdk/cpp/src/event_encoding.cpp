#include "event_encoding.h"

namespace surefoot::detail {
namespace {

template <typename Value>
void WriteMessage(WireWriter& out, std::uint32_t field, const Value& value);

template <typename Value>
void WriteMessage(WireWriter& out, std::uint32_t field, const std::optional<Value>& value) {
    if (value) WriteMessage(out, field, *value);
}

template <typename Value>
void WriteMessage(WireWriter& out, std::uint32_t field, const Span<Value>& values) {
    for (const Value& value : values) WriteMessage(out, field, value);
}

/// Writes a oneof's member, if that is what it holds.
template <typename Member, typename Variant>
void WriteMember(WireWriter& out, std::uint32_t field, const Variant& oneof) {
    if (const auto* member = std::get_if<Member>(&oneof)) WriteMessage(out, field, *member);
}

void WritePart(WireWriter& out, const Vector& vector) {
    out.Double(1, vector.x);
    out.Double(2, vector.y);
    out.Double(3, vector.z);
}

void WritePart(WireWriter& out, const Quaternion& rotation) {
    WritePart(out, Vector{rotation.x, rotation.y, rotation.z});
    out.Double(4, rotation.w);
}

void WritePart(WireWriter& out, const BodyId& id) {
    out.Uint(1, id.component);
    out.Uint(2, id.bone);
}

void WritePart(WireWriter& out, const ControlRotation& rotation) {
    out.Float(1, rotation.yaw);
    out.Float(2, rotation.pitch);
    out.Float(3, rotation.roll);
}

void WritePart(WireWriter& out, const CustomData& data) {
    out.String(1, data.name);
    if (const auto* number = std::get_if<double>(&data.value)) out.PresentDouble(2, *number);
    WriteMember<Vector>(out, 3, data.value);
}

void WritePart(WireWriter& out, const MoveOutcome& outcome) {
    WriteMessage(out, 1, outcome.location);
    WriteMessage(out, 2, outcome.velocity);
    out.Uint(3, outcome.packed_mode);
    out.Bool(4, outcome.corrected);
    if (outcome.adopted) out.PresentUint(5, *outcome.adopted ? 1 : 0);
}

void WritePart(WireWriter& out, const Parameter& parameter) {
    out.String(1, parameter.name);
    out.Double(2, parameter.value);
}

void WritePart(WireWriter& out, const CurveKey& key) {
    out.Float(1, key.at);
    out.Double(2, key.value);
}

void WritePart(WireWriter& out, const OffsetKey& key) {
    out.Float(1, key.at);
    WriteMessage(out, 2, key.offset);
}

void WritePart(WireWriter& out, const ConstantDrive& drive) {
    WriteMessage(out, 1, drive.velocity);
    WriteMessage(out, 2, drive.strength);
}

void WritePart(WireWriter& out, const RadialDrive& drive) {
    WriteMessage(out, 1, drive.centre);
    out.Double(2, drive.radius);
    out.Double(3, drive.strength);
    WriteMessage(out, 4, drive.direction);
    out.Bool(5, drive.horizontal);
    WriteMessage(out, 6, drive.over_distance);
    WriteMessage(out, 7, drive.over_time);
}

void WritePart(WireWriter& out, const MoveToDrive& drive) {
    WriteMessage(out, 1, drive.start);
    WriteMessage(out, 2, drive.end);
    out.Bool(3, drive.restrict_speed);
    WriteMessage(out, 4, drive.offset);
    WriteMessage(out, 5, drive.time_mapping);
}

void WritePart(WireWriter& out, const JumpDrive& drive) {
    out.Float(1, drive.yaw);
    out.Double(2, drive.distance);
    out.Double(3, drive.height);
    WriteMessage(out, 4, drive.offset);
    WriteMessage(out, 5, drive.time_mapping);
    out.Bool(6, drive.until_removed);
}

void WritePart(WireWriter& out, const SetVelocity& finish) { WritePart(out, finish.velocity); }

void WritePart(WireWriter& out, const BoxShape& box) { WritePart(out, box.half_extent); }

void WritePart(WireWriter& out, const CapsuleShape& capsule) {
    out.Double(1, capsule.radius);
    out.Double(2, capsule.half_height);
}

template <typename Value>
void WriteMessage(WireWriter& out, std::uint32_t field, const Value& value) {
    const std::size_t start = out.Begin(field);
    WritePart(out, value);
    out.End(start);
}

}  // namespace

void WriteFields(WireWriter& out, const Move& event) {
    out.Float(1, event.timestamp);
    out.Uint(2, static_cast<std::uint8_t>(event.kind));
    WriteMessage(out, 3, event.acceleration);
    out.Uint(4, event.flags);
    WriteMessage(out, 5, event.control_rotation);
    WriteMessage(out, 6, event.location);
    if (event.packed_mode) out.PresentUint(7, *event.packed_mode);
    WriteMessage(out, 8, event.custom);
    out.Float(9, event.delta_time);
    if (event.base.component != 0) WriteMessage(out, 10, event.base);
    WriteMessage(out, 11, event.outcome);
}

void WriteFields(WireWriter& out, const Join& event) {
    out.String(1, event.player);
    out.String(2, event.profile);
}

void WriteFields(WireWriter& /*out*/, const Leave& /*event*/) {}

void WriteFields(WireWriter& out, const Spawn& event) {
    WriteMessage(out, 1, event.location);
    out.Float(2, event.yaw);
    out.Uint(3, event.body);
}

void WriteFields(WireWriter& /*out*/, const Despawn& /*event*/) {}

void WriteFields(WireWriter& out, const Teleport& event) { WriteMessage(out, 1, event.location); }

void WriteFields(WireWriter& out, const Launch& event) { WriteMessage(out, 1, event.velocity); }

void WriteFields(WireWriter& out, const TimeDilation& event) { out.Float(1, event.factor); }

void WriteFields(WireWriter& out, const Suspension& event) { out.Bool(1, event.suspended); }

void WriteFields(WireWriter& /*out*/, const DataDropped& /*event*/) {}

void WriteFields(WireWriter& out, const Push& event) {
    WriteMessage(out, static_cast<std::uint8_t>(event.kind), event.vector);
}

void WriteFields(WireWriter& out, const ModeChange& event) { out.Uint(1, event.packed_mode); }

void WriteFields(WireWriter& out, const Gravity& event) { WriteMessage(out, 1, event.direction); }

void WriteFields(WireWriter& out, const Grant& event) {
    out.String(1, event.name);
    out.Bool(2, event.granted);
}

void WriteFields(WireWriter& out, const Animation& event) {
    WriteMessage(out, 1, event.translation);
    WriteMessage(out, 2, event.rotation);
}

void WriteFields(WireWriter& out, const RootMotionSource& event) {
    out.String(1, event.name);
    out.Float(2, event.duration);
    out.Float(3, event.delay);
    out.Bool(4, event.additive);
    out.Uint(5, event.priority);
    out.Bool(6, event.local_space);
    out.Bool(7, event.ignore_z);
    out.Bool(8, event.sensitive_lift_off);
    out.Bool(9, event.whole_last_move);
    if (const auto* limit = std::get_if<ClampSpeed>(&event.finish)) {
        out.PresentDouble(10, limit->speed);
    }
    WriteMember<SetVelocity>(out, 11, event.finish);
    WriteMember<ConstantDrive>(out, 12, event.drive);
    WriteMember<RadialDrive>(out, 13, event.drive);
    WriteMember<MoveToDrive>(out, 14, event.drive);
    WriteMember<JumpDrive>(out, 15, event.drive);
}

void WriteFields(WireWriter& out, const RemoveRootMotion& event) { out.String(1, event.name); }

void WriteFields(WireWriter& out, const RetargetRootMotion& event) {
    out.String(1, event.name);
    WriteMessage(out, 2, event.target);
}

void WriteFields(WireWriter& out, const ForcedUpdate& event) {
    out.Float(1, event.delta_time);
    WriteMessage(out, 2, event.outcome);
}

void WriteFields(WireWriter& out, const CorrectionSent& event) {
    out.Float(1, event.timestamp);
    WriteMessage(out, 2, event.location);
    WriteMessage(out, 3, event.velocity);
    out.Uint(4, event.packed_mode);
    if (event.base.component != 0) WriteMessage(out, 5, event.base);
}

void WriteFields(WireWriter& out, const ClientAuthority& event) { out.Bool(1, event.trusted); }

void WriteFields(WireWriter& out, const PlaceBody& event) {
    WriteMessage(out, 1, event.id);
    WriteMessage(out, 2, event.location);
    WriteMessage(out, 3, event.rotation);
    WriteMessage(out, 4, event.velocity);
    WriteMessage(out, 5, event.angular_velocity);
    out.Uint(6, static_cast<std::uint8_t>(event.role));
    WriteMember<BodyId>(out, 7, event.shape);
    WriteMember<BoxShape>(out, 8, event.shape);
    WriteMember<CapsuleShape>(out, 9, event.shape);
    out.Bool(10, event.no_step_up);
    out.Bool(11, event.unwalkable);
}

void WriteFields(WireWriter& out, const RemoveBody& event) { WriteMessage(out, 1, event.id); }

void WriteFields(WireWriter& out, const ParameterChange& event) {
    WriteMessage(out, 1, event.parameters);
}

void WriteFields(WireWriter& out, const RoundTrip& event) { out.Float(1, event.seconds); }

bool NextEvent(WireReader& batch, EncodedEvent& event) {
    for (WireField element; batch.Next(element);) {
        if (element.number != kEventsField) continue;
        event = {};
        event.whole = element.whole;
        WireReader envelope(element.bytes);
        for (WireField field; envelope.Next(field);) {
            if (field.number == 1) {
                event.slot = field.Uint32();
            } else if (field.number == 2) {
                event.server_time = field.Double();
            } else {
                event.kind = static_cast<EventKind>(field.number);
                event.fields = field.bytes;
            }
        }
        return true;
    }
    return false;
}

}  // namespace surefoot::detail
