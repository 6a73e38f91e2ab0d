// Where the reporters send their events: a match in the game, and a list in tests.
#pragma once

#include <functional>
#include <type_traits>
#include <variant>

#include "surefoot/events.h"
#include "surefoot/match.h"

namespace surefoot::unreal {

using Event = std::variant<Move, ForcedUpdate, Join, Leave, Spawn, Despawn, TimeDilation,
                           Suspension, ClientAuthority, RoundTrip, Teleport, Launch, Push,
                           ModeChange, Gravity, Grant, Animation, ParameterChange, RootMotionSource,
                           RemoveRootMotion, RetargetRootMotion, PlaceBody, RemoveBody>;

/// What an event borrows is valid only during the call.
using EventSink = std::function<void(const Event&)>;

/// `slot` is ignored for a body's events.
inline void Record(Match& match, Slot slot, double server_time, const Event& event) {
    std::visit(
        [&](const auto& content) {
            using Kind = std::decay_t<decltype(content)>;
            if constexpr (std::is_same_v<Kind, PlaceBody> || std::is_same_v<Kind, RemoveBody>) {
                match.Record(server_time, content);
            } else {
                match.Record(slot, server_time, content);
            }
        },
        event);
}

}  // namespace surefoot::unreal
