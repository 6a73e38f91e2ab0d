// Records every kind of event, with every field set. sdk/python/tests has what must arrive.
#pragma once

#include <array>

#include "surefoot/match.h"

namespace surefoot::test {

/// `n` may replace each number. It is given the usual one.
template <typename Number>
void RecordRootMotion(Match& match, Number n) {
    const auto f = [&](double usual) { return static_cast<float>(n(usual)); };
    const std::array<CurveKey, 2> keys = {{{f(0.25), n(2)}, {f(1), n(3)}}};
    const CurveKey other_key{f(0.5), n(4)};
    const OffsetKey offset{f(0.75), {n(5), 6, 7}};
    const Span<CurveKey> curve(keys.data(), keys.size());

    RootMotionSource source;
    source.name = "dash";
    source.duration = f(1.5);
    source.delay = f(0.125);
    source.priority = 65535;
    source.additive = true;
    source.finish = ClampSpeed{n(0)};
    source.drive = ConstantDrive{{n(8), 9, 10}, curve};
    match.Record(3, 0, source);

    source = {};
    source.duration = f(-1);
    source.local_space = true;
    source.finish = SetVelocity{{n(11), 12, 13}};
    source.drive = RadialDrive{{n(14), 15, 16}, n(17),          n(-18), Vector{n(19), 20, 21}, true,
                               curve,           {&other_key, 1}};
    match.Record(3, 0, source);

    source = {};
    source.duration = f(2);
    source.ignore_z = true;
    source.whole_last_move = true;
    source.drive =
        MoveToDrive{{n(22), 23, 24}, {n(25), 26, 27}, true, {&offset, 1}, {&other_key, 1}};
    match.Record(3, 0, source);

    source.ignore_z = false;
    source.sensitive_lift_off = true;
    source.drive = JumpDrive{f(28), n(29), n(30), {&offset, 1}, {&other_key, 1}, true};
    match.Record(3, 0, source);

    match.Record(3, 0, RetargetRootMotion{"dash", {n(31), 32, 33}});
    match.Record(3, 0, RemoveRootMotion{"dash"});
}

template <typename Number>
void RecordBodies(Match& match, Number n) {
    PlaceBody body;
    body.id = {40, 41};
    body.location = {n(42), 43, 44};
    body.rotation = {0.1, 0.5, 0.7, n(-0.5)};
    body.velocity = {n(45), 46, 47};
    body.angular_velocity = {n(48), 49, 50};
    body.shape = BoxShape{{n(51), 52, 53}};
    body.no_step_up = true;
    match.Record(n(102), body);

    body = {};
    body.id.component = 54;
    body.role = BodyRole::Pawn;
    body.shape = CapsuleShape{n(55), n(56)};
    body.unwalkable = true;
    match.Record(0, body);

    body.role = BodyRole::Physics;
    body.shape = BodyId{57, 58};
    match.Record(0, body);
    match.Record(0, RemoveBody{{40, 41}});
}

template <typename Number>
void RecordMoves(Match& match, Number n) {
    const auto f = [&](double usual) { return static_cast<float>(n(usual)); };
    const std::array<CustomData, 2> custom = {{{"stamina", n(0)}, {"wall", Vector{n(60), 61, 62}}}};
    Move move;
    move.timestamp = f(0.5);
    move.acceleration = {n(63), 64, 65};
    move.flags = 0x81;
    move.control_rotation = {f(66), 67, 68};
    move.location = {n(69), 70, 71};
    move.packed_mode = 0;
    move.custom = {custom.data(), custom.size()};
    move.delta_time = f(0.0625);
    move.base = {40, 41};
    move.outcome = {{n(72), 73, 74}, {n(75), 76, 77}, 17, true, false};
    match.Record(3, n(101), move);

    move = {};
    for (const MoveKind kind : {MoveKind::Pending, MoveKind::Old}) {
        move.kind = kind;
        match.Record(3, 0, move);
    }
}

template <typename Number>
void RecordEveryEvent(Match& match, Number n) {
    const auto f = [&](double usual) { return static_cast<float>(n(usual)); };
    match.Record(3, n(100), Join{"zo\xC3\xAB", "parkour"});
    match.Record(3, 0, Spawn{{n(1), 2, 3}, f(90), 300});
    RecordMoves(match, n);
    match.Record(3, 0, Teleport{{n(80), 81, 82}});
    match.Record(3, 0, Launch{{n(83), 84, 85}});
    for (const PushKind kind :
         {PushKind::VelocityChange, PushKind::Impulse, PushKind::Force, PushKind::Velocity}) {
        match.Record(3, 0, Push{kind, {n(static_cast<int>(kind)), 0, 0}});
    }
    match.Record(3, 0, TimeDilation{f(0.5)});
    match.Record(3, 0, Suspension{true});
    match.Record(3, 0, ModeChange{5});
    match.Record(3, 0, Gravity{{0, n(-1), 0}});
    match.Record(3, 0, Grant{"haste", true});
    match.Record(3, 0, Animation{{n(86), 87, 88}, {0, 0, n(1), 0}});
    RecordRootMotion(match, n);
    match.Record(3, 0, ForcedUpdate{f(0.25)});
    match.Record(3, 0, ForcedUpdate{f(0.5), MoveOutcome{{n(90), 91, 92}, {n(93), 94, 95}, 3}});
    match.Record(3, 0, CorrectionSent{f(0.5), {n(96), 97, 98}, {n(99), 100, 101}, 1, {40, 41}});
    match.Record(3, 0, ClientAuthority{true});
    const Parameter parameter{"max_walk_speed", 900};
    match.Record(3, 0, ParameterChange{{&parameter, 1}});
    match.Record(3, 0, RoundTrip{f(0.125)});
    RecordBodies(match, n);
    match.Record(0, DataDropped{});
    match.Record(3, 0, Despawn{});
    match.Record(3, 0, Leave{});
}

}  // namespace surefoot::test
