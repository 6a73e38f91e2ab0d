// What is left out never gets a later batch refused, nor an honest player accused.
#include <array>
#include <limits>

#include "dice.h"
#include "scene.h"

namespace surefoot::test {
namespace {

using Kinds = std::vector<EventKind>;
using Objection = std::optional<HttpResponse>;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::map<std::string, double> ParametersIn(const Scene& scene) {
    std::map<std::string, double> values;
    for (const EncodedEvent& change : scene.Received(EventKind::ParameterChange)) {
        detail::WireReader reader(change.fields);
        for (detail::WireField it; reader.Next(it);) {
            values[std::string(FindWireField(it.bytes, 1).bytes)] =
                FindWireField(it.bytes, 2).Double();
        }
    }
    return values;
}

bool IsSuspended(const Scene& scene) {
    const auto events = scene.Received(EventKind::Suspension);
    return !events.empty() && FindWireField(events.back().fields, 1).bits != 0;
}

void Set(Scene& scene, std::string_view name, double value) {
    const Parameter parameter{name, value};
    scene.match.Record(0, 0, ParameterChange{{&parameter, 1}});
}

Objection UnknownProfile(const EncodedEvent& event, const std::string& /*place*/) {
    if (event.kind != EventKind::Join || FindWireField(event.fields, 2).bytes != "typo") return {};
    return Refusal(5, "profile %22typo%22 is neither built in nor uploaded");
}

/// Changes one of slots 1 to 4 at random, and `expected` to match.
void JoinOrLeave(Scene& scene, Dice& dice, std::map<Slot, std::string>& expected) {
    const Slot slot = 1 + dice.Roll(4);
    const std::string player = std::to_string(dice.Roll(5));
    expected.erase(slot);
    if (dice.Roll(3) == 0) {
        scene.match.Record(slot, 0, Leave{});
    } else {
        scene.match.Record(slot, 0, Join{player, {}});
        for (Slot other = 1; other <= 4; ++other) {
            if (expected.count(other) == 1 && expected[other] == player) expected.erase(other);
        }
        expected[slot] = player;
    }
}

}  // namespace

TEST_CASE("a full buffer drops moves, says so, and records again once there is room") {
    Scene scene(kSmallBuffer);
    scene.Overflow();
    scene.Run(5000);
    CHECK(scene.match.Statistics().buffered_bytes < kSmallBuffer + 1024);
    scene.Recover();
    scene.Run(1);
    scene.Finish();
    const auto events = scene.service->Events();
    CHECK(events.at(events.size() - 2).kind == EventKind::DataDropped);
    CHECK(scene.Stored().back() == scene.EveryMove().back());
    CHECK(scene.Count(ProblemKind::EventsDropped) == 2);
}

TEST_CASE("the latest of what lasts outlives a gap, and what passes does not") {
    Scene scene(kSmallBuffer);
    scene.Overflow();
    scene.match.Record(0, 0, TimeDilation{2});
    scene.match.Record(0, 0, Grant{"of the old pawn", true});
    Set(scene, "jump_z_velocity", 900);
    scene.match.Record(0, 0, Spawn{});
    scene.match.Record(0, 0, Launch{});
    PlaceBody lift;
    lift.id.component = 4;
    for (int round = 1; round <= 300; ++round) {
        scene.match.Record(0, 0, Grant{"haste", round == 300});
        Set(scene, "max_walk_speed", round);
        scene.match.Record(0, lift);
    }
    Set(scene, "gravity_scale", 0);
    scene.match.Record(0, RemoveBody{lift.id});
    SUBCASE("when the service is back") { scene.Recover(); }
    SUBCASE("when the match ends first") { scene.service->away = false; }
    scene.Finish();

    CHECK(scene.KindsButMoves() ==
          Kinds{EventKind::Join, EventKind::RemoveBody, EventKind::TimeDilation, EventKind::Spawn,
                EventKind::Grant, EventKind::ParameterChange, EventKind::DataDropped});
    CHECK(FindWireField(scene.Received(EventKind::Grant).at(0).fields, 2).bits == 1);
    CHECK(ParametersIn(scene) ==
          std::map<std::string, double>{{"gravity_scale", 0}, {"max_walk_speed", 300}});
}

TEST_CASE("slots stay consistent through any joins and leaves, in gaps and out of them") {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        CAPTURE(seed);
        Dice dice(seed);
        Scene scene(kSmallBuffer);
        std::map<Slot, std::string> expected = {{0, "ann"}};
        for (int round = 0; round < 4; ++round) {
            scene.match.Record(0, 0, Join{"ann", {}});
            if (round % 2 == 1) scene.Overflow();
            for (std::uint32_t steps = dice.Roll(30); steps > 0; --steps) {
                JoinOrLeave(scene, dice, expected);
                scene.match.Record(1 + dice.Roll(4), 0, Gravity{});
            }
            scene.Recover();
            CHECK(scene.service->players == expected);
        }
        CHECK(scene.service->slot_refusals == 0);
    }
}

TEST_CASE("a pawn is not judged while root motion that was lost still moves it") {
    Scene scene(kSmallBuffer);
    scene.Overflow();
    RootMotionSource pull;
    pull.name = "pull";
    pull.duration = 20;
    scene.match.Record(0, 0, pull);
    scene.Recover();
    scene.match.Record(0, 0, Suspension{false});
    scene.Wait(1);
    CHECK(IsSuspended(scene));

    bool expected = false;
    SUBCASE("until it runs out") { scene.Wait(15); }
    SUBCASE("until it is removed") { scene.match.Record(0, 0, RemoveRootMotion{"pull"}); }
    SUBCASE("for longer in slow motion") {
        scene.match.Record(0, 0, TimeDilation{0.5F});
        scene.Wait(15);
        expected = true;
    }
    SUBCASE("and beyond, if the game suspends it") {
        scene.match.Record(0, 0, Suspension{true});
        scene.Wait(15);
        expected = true;
    }
    scene.Finish();
    CHECK(IsSuspended(scene) == expected);
}

TEST_CASE("a pawn with more changes than a gap holds is not judged") {
    Scene scene(kSmallBuffer);
    scene.Overflow();
    for (int name = 0; name < 500; ++name)
        scene.match.Record(0, 0, Grant{std::to_string(name), true});
    scene.Recover();
    CHECK(scene.Received(EventKind::Grant).size() == 128);
    CHECK(IsSuspended(scene));
}

TEST_CASE("an impossible effect is replaced by a note of its loss, and reported once") {
    Scene scene;
    for (int round = 0; round < 2; ++round) scene.match.Record(0, 0, Launch{{kNan, 0, 0}});
    scene.match.Record(0, 0, RoundTrip{61});
    scene.Finish();
    CHECK(scene.KindsButMoves() ==
          Kinds{EventKind::Join, EventKind::DataDropped, EventKind::DataDropped});
    CHECK(scene.Count(ProblemKind::InvalidEvent) == 2);
    CHECK(scene.match.Statistics().events_dropped == 3);
}

TEST_CASE("an impossible outcome or correction costs only itself") {
    Scene scene;
    scene.match.Record(0, 0, ForcedUpdate{0.25F, MoveOutcome{{kNan, 0, 0}, {}, 1}});
    scene.match.Record(0, 0, CorrectionSent{1, {kNan, 0, 0}, {}, 1, {}});
    scene.match.Record(0, 0, CorrectionSent{static_cast<float>(kNan), {}, {}, 1, {}});
    scene.Finish();
    CHECK(scene.KindsButMoves() ==
          Kinds{EventKind::Join, EventKind::ForcedUpdate, EventKind::CorrectionSent});
    const EncodedEvent forced = scene.Received(EventKind::ForcedUpdate).at(0);
    CHECK(detail::FindWireField(forced.fields, 2).bytes.empty());
    CHECK(scene.Count(ProblemKind::InvalidEvent) == 2);
}

TEST_CASE("nothing in a move can get it dropped") {
    Scene scene;
    std::array<CustomData, 40> custom;
    custom.fill({"stamina", kNan});
    custom[0].name = "\xC0\x80";
    Move move;
    move.location = {kNan, 0, 0};
    move.delta_time = -1;
    move.outcome = MoveOutcome{{kNan, 0, 0}, {}, 1, false};
    move.custom = {custom.data(), custom.size()};
    scene.match.Record(0, kNan, move);
    scene.Finish();

    CHECK(scene.KindsButMoves() == Kinds{EventKind::Join});
    const EncodedEvent sent = scene.Received(EventKind::Move).at(0);
    std::map<std::uint64_t, int> fields;
    detail::WireReader reader(sent.fields);
    for (detail::WireField field; reader.Next(field);) ++fields[field.number];
    CHECK(fields == std::map<std::uint64_t, int>{{2, 1}, {3, 1}, {6, 1}, {8, 32}});
    CHECK(sent.server_time == 0);
}

TEST_CASE("events of a slot that nobody holds are dropped, and blind nobody") {
    Scene scene;
    scene.match.Record(1, 0, Join{"", {}});
    scene.Run(3, 1);
    scene.Finish();
    CHECK(scene.service->Events().size() == 1);
    CHECK(scene.match.Statistics().moves_dropped == 3);
}

TEST_CASE("an event that the service refuses is replaced, and the rest goes on") {
    Scene scene;
    scene.service->objection = [](const EncodedEvent& event, const std::string& place) {
        return event.kind == EventKind::Gravity ? Refusal(3, place + ".kind: is missing")
                                                : Objection();
    };
    scene.Run(2);
    scene.match.Record(0, 0, Gravity{});
    scene.Run(2);
    scene.Finish();
    CHECK(scene.service->Events().at(3).kind == EventKind::DataDropped);
    CHECK(scene.answered == scene.EveryMove());
    CHECK(scene.Count(ProblemKind::InvalidEvent) == 1);
}

TEST_CASE("a refused parameter costs few requests, and not the others of its change") {
    Scene scene;
    scene.service->objection = [](const EncodedEvent& event, const std::string& place) {
        const bool unknown = event.fields.find("mana") != std::string_view::npos;
        return unknown ? Refusal(3, place + ".parameters: \"mana\" is no key") : Objection();
    };
    const std::array<Parameter, 2> change = {{{"mana", 1}, {"max_walk_speed", 900}}};
    for (int frame = 0; frame < 100; ++frame) {
        scene.match.Record(0, 0, ParameterChange{{change.data(), change.size()}});
    }
    scene.Finish();
    CHECK(ParametersIn(scene) == std::map<std::string, double>{{"max_walk_speed", 900}});
    CHECK(scene.service->requests.size() == 6);
}

TEST_CASE("a profile that is uploaded a little late loses nothing") {
    Scene scene;
    scene.service->objection = UnknownProfile;
    scene.match.Record(1, 0, Join{"bob", "typo"});
    scene.Run(3, 1);
    scene.Wait(5);
    scene.service->objection = nullptr;
    scene.Finish();
    CHECK(scene.Count(ProblemKind::Refused) == 1);
    CHECK(scene.Stored() == scene.EveryMove());
}

TEST_CASE("a match waits for a missing profile only once") {
    Scene scene;
    scene.service->objection = UnknownProfile;
    scene.match.Record(1, 0, Join{"bob", "typo"});
    scene.Wait(30);

    scene.match.Record(1, 0, Join{"bob", "typo"});
    scene.Run(3, 0);
    scene.Wait(2);
    CHECK(scene.Received(EventKind::Move).size() == 3);
}

TEST_CASE("a player whose join is refused is left out until they join again") {
    Scene scene;
    scene.service->objection = UnknownProfile;
    SUBCASE("for an unknown profile") {}
    SUBCASE("for a change to one") { scene.match.Record(1, 0, Join{"bob", {}}); }
    SUBCASE("for a limit") {
        scene.service->objection = [](const EncodedEvent& event, const std::string& place) {
            return UnknownProfile(event, place) ? Refusal(8, "too many players, at " + place)
                                                : Objection();
        };
    }
    SUBCASE("for too many profiles") {
        scene.service->objection = [](const EncodedEvent& event, const std::string& place) {
            return UnknownProfile(event, place) ? Refusal(8, "too many profiles in one match")
                                                : Objection();
        };
    }
    scene.match.Record(1, 0, Join{"bob", "typo"});
    for (int second = 0; second < 20; ++second) {
        scene.Run(1, 0);
        scene.Run(1, 1);
        scene.Wait(1);
    }
    CHECK(scene.service->players.size() == 1);
    scene.match.Record(1, 0, Join{"bob", {}});
    scene.Run(1, 1);
    scene.Finish();
    CHECK(scene.Stored().size() == 21);
    CHECK(scene.Received(EventKind::DataDropped).empty());
}

}  // namespace surefoot::test
