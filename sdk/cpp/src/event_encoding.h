// Turns events into the messages of proto/surefoot/v1, and finds them again in a batch.
#pragma once

#include <cstdint>
#include <string_view>

#include "surefoot/events.h"
#include "wire_writer.h"

namespace surefoot::detail {

/// The field numbers of `Event.kind`.
enum class EventKind : std::uint8_t {
    Move = 3,
    Join = 4,
    Leave = 5,
    Spawn = 6,
    Despawn = 7,
    Teleport = 8,
    Launch = 9,
    TimeDilation = 10,
    Suspension = 11,
    DataDropped = 12,
    Push = 13,
    ModeChange = 14,
    Gravity = 15,
    Grant = 16,
    Animation = 17,
    RootMotionSource = 18,
    RemoveRootMotion = 19,
    RetargetRootMotion = 20,
    ForcedUpdate = 21,
    ClientAuthority = 22,
    PlaceBody = 23,
    RemoveBody = 24,
    ParameterChange = 25,
    RoundTrip = 26,
    CorrectionSent = 27,
};

/// The field number of `MoveBatch.events`.
inline constexpr std::uint32_t kEventsField = 4;

// Each writes the fields of one event's own message.
void WriteFields(WireWriter& out, const Move& event);
void WriteFields(WireWriter& out, const Join& event);
void WriteFields(WireWriter& out, const Leave& event);
void WriteFields(WireWriter& out, const Spawn& event);
void WriteFields(WireWriter& out, const Despawn& event);
void WriteFields(WireWriter& out, const Teleport& event);
void WriteFields(WireWriter& out, const Launch& event);
void WriteFields(WireWriter& out, const TimeDilation& event);
void WriteFields(WireWriter& out, const Suspension& event);
void WriteFields(WireWriter& out, const DataDropped& event);
void WriteFields(WireWriter& out, const Push& event);
void WriteFields(WireWriter& out, const ModeChange& event);
void WriteFields(WireWriter& out, const Gravity& event);
void WriteFields(WireWriter& out, const Grant& event);
void WriteFields(WireWriter& out, const Animation& event);
void WriteFields(WireWriter& out, const RootMotionSource& event);
void WriteFields(WireWriter& out, const RemoveRootMotion& event);
void WriteFields(WireWriter& out, const RetargetRootMotion& event);
void WriteFields(WireWriter& out, const ForcedUpdate& event);
void WriteFields(WireWriter& out, const CorrectionSent& event);
void WriteFields(WireWriter& out, const ClientAuthority& event);
void WriteFields(WireWriter& out, const PlaceBody& event);
void WriteFields(WireWriter& out, const RemoveBody& event);
void WriteFields(WireWriter& out, const ParameterChange& event);
void WriteFields(WireWriter& out, const RoundTrip& event);

constexpr EventKind KindOf(const Move& /*event*/) { return EventKind::Move; }
constexpr EventKind KindOf(const Join& /*event*/) { return EventKind::Join; }
constexpr EventKind KindOf(const Leave& /*event*/) { return EventKind::Leave; }
constexpr EventKind KindOf(const Spawn& /*event*/) { return EventKind::Spawn; }
constexpr EventKind KindOf(const Despawn& /*event*/) { return EventKind::Despawn; }
constexpr EventKind KindOf(const Teleport& /*event*/) { return EventKind::Teleport; }
constexpr EventKind KindOf(const Launch& /*event*/) { return EventKind::Launch; }
constexpr EventKind KindOf(const TimeDilation& /*event*/) { return EventKind::TimeDilation; }
constexpr EventKind KindOf(const Suspension& /*event*/) { return EventKind::Suspension; }
constexpr EventKind KindOf(const DataDropped& /*event*/) { return EventKind::DataDropped; }
constexpr EventKind KindOf(const Push& /*event*/) { return EventKind::Push; }
constexpr EventKind KindOf(const ModeChange& /*event*/) { return EventKind::ModeChange; }
constexpr EventKind KindOf(const Gravity& /*event*/) { return EventKind::Gravity; }
constexpr EventKind KindOf(const Grant& /*event*/) { return EventKind::Grant; }
constexpr EventKind KindOf(const Animation& /*event*/) { return EventKind::Animation; }
constexpr EventKind KindOf(const RootMotionSource& /*event*/) {
    return EventKind::RootMotionSource;
}
constexpr EventKind KindOf(const RemoveRootMotion& /*event*/) {
    return EventKind::RemoveRootMotion;
}
constexpr EventKind KindOf(const RetargetRootMotion& /*event*/) {
    return EventKind::RetargetRootMotion;
}
constexpr EventKind KindOf(const ForcedUpdate& /*event*/) { return EventKind::ForcedUpdate; }
constexpr EventKind KindOf(const CorrectionSent& /*event*/) { return EventKind::CorrectionSent; }
constexpr EventKind KindOf(const ClientAuthority& /*event*/) { return EventKind::ClientAuthority; }
constexpr EventKind KindOf(const PlaceBody& /*event*/) { return EventKind::PlaceBody; }
constexpr EventKind KindOf(const RemoveBody& /*event*/) { return EventKind::RemoveBody; }
constexpr EventKind KindOf(const ParameterChange& /*event*/) { return EventKind::ParameterChange; }
constexpr EventKind KindOf(const RoundTrip& /*event*/) { return EventKind::RoundTrip; }

/// Appends one element of `MoveBatch.events`, whose content `write_fields` provides.
template <typename Write>
void WriteEnvelope(WireWriter& out, Slot slot, double server_time, EventKind kind,
                   Write write_fields) {
    const std::size_t envelope = out.Begin(kEventsField);
    out.Uint(1, slot);
    out.Double(2, server_time);
    const std::size_t content = out.Begin(static_cast<std::uint32_t>(kind));
    write_fields();
    out.End(content);
    out.End(envelope);
}

template <typename Event>
void WriteEvent(WireWriter& out, Slot slot, double server_time, const Event& event) {
    WriteEnvelope(out, slot, server_time, KindOf(event), [&] { WriteFields(out, event); });
}

/// A view of what `WriteEvent` wrote.
struct EncodedEvent {
    Slot slot = 0;
    double server_time = 0;
    EventKind kind = EventKind::DataDropped;
    std::string_view fields;  ///< Its own message.
    std::string_view whole;

    [[nodiscard]] bool Concerns(Slot player) const {
        return slot == player && kind != EventKind::DataDropped && kind != EventKind::PlaceBody &&
               kind != EventKind::RemoveBody;
    }
};

/// Steps to the next event of a `MoveBatch`.
bool NextEvent(WireReader& batch, EncodedEvent& event);

}  // namespace surefoot::detail
