// What is reported of a move and its claim, and in what order.

#include <doctest/doctest.h>

#include <limits>

#include "scene.h"

namespace surefoot::unreal {
namespace {

TEST_CASE("what a move does itself is no effect") {
    Scene scene;
    CHECK(scene.Step([&] { scene.motion = {{5, 0, 7}, {500, 0, 420}, 3}; }) == "move");
    CHECK(scene.Step([&] { scene.motion.packed_mode = 17; }) == "move");
    CHECK(scene.Step() == "move");
}

TEST_CASE("writes between moves are reported once and before the next move") {
    Scene scene;
    scene.motion = {{900, 0, 0}, {0, 50, 0}, 5};
    CHECK(scene.Step() == "teleport 900,0,0; mode 5; velocity 0,50,0; move");
    CHECK(scene.Step() == "move");
}

TEST_CASE("a claim that the server adopts is never excused as a teleport") {
    Scene scene;
    CHECK(scene.Step([&] { scene.motion.location.x = 5000; }) == "move");
    CHECK(scene.Step() == "move");
}

TEST_CASE("being carried is no teleport but hides none") {
    Scene scene;
    scene.player.Carried({}, {{0, 0, 10}, {}, 1});
    scene.motion.location.z = 10;
    CHECK(scene.Step() == "move");

    scene.player.Carried({{700, 0, 10}, {}, 1}, {{700, 0, 20}, {}, 1});
    scene.motion.location = {700, 0, 20};
    CHECK(scene.Step() == "teleport 700,0,10; move");
}

TEST_CASE("a teleport within a move is reported on both sides of it") {
    Scene scene;
    const auto portal = [&] {
        scene.motion.location.x = 900;
        scene.player.Teleported(scene.motion.location);
    };
    CHECK(scene.Step(portal) ==
          "teleport 900,0,0; move unanswered; teleport 900,0,0; velocity 0,0,0");
    CHECK(scene.Step() == "move");
}

TEST_CASE("flight that begins or ends within a move is the game's") {
    Scene scene;
    CHECK(scene.Step([&] { scene.motion.packed_mode = 5; }) == "mode 5; move");
    CHECK(scene.Step() == "move");
    CHECK(scene.Step([&] { scene.motion.packed_mode = 3; }) == "mode 3; move");
    // Custom mode 5 has the same low bits as Flying.
    CHECK(scene.Step([&] { scene.motion.packed_mode = 21; }) == "move");
    CHECK(scene.Step([&] { scene.motion.packed_mode = 3; }) == "move");
}

TEST_CASE("effects count only in the move that uses them") {
    Scene scene;
    const auto effects = [&] {
        scene.player.Pushed({});
        scene.player.Pushed({1, 0, 0});
        scene.player.Launched({});
        scene.player.Launched({0, 0, 900});
        scene.player.Animated({{2, 0, 0}, {}});
    };
    effects();
    scene.player.Teleported({9, 9, 9});
    CHECK(scene.said.Take().empty());
    CHECK(scene.Step(effects) == "push 1,0,0; launch 0,0,900; animation 2,0,0; move");
}

TEST_CASE("a move takes the server's time and acceleration") {
    Move sent;
    PlayerReporter player("ann", {}, [&](const Event& event) {
        if (const Move* move = std::get_if<Move>(&event)) {
            sent = *move;
        }
    });
    player.SpawnPawn({});
    player.BeginStep({}, {});
    player.Simulated(0.125F, {0, 2048, 0});
    player.EndMove({}, PawnMotion{{1, 0, 0}, {8, 0, 0}, 3}, true);

    CHECK(sent.delta_time == 0.125F);
    CHECK(sent.acceleration.y == 2048);
    CHECK(sent.outcome);
    CHECK(sent.outcome->location.x == 1);
    CHECK(sent.outcome->velocity.x == 8);
    CHECK(sent.outcome);
    CHECK(sent.outcome->packed_mode == 3);
    CHECK(sent.outcome->corrected);
}

TEST_CASE("a rejected old move has neither claim nor outcome") {
    Scene scene;
    Move old;
    old.kind = MoveKind::Old;
    old.location = Vector{1, 2, 3};
    scene.player.BeginStep({}, {});
    scene.player.EndMove(old, PawnMotion{}, false);
    CHECK(scene.said.Take() == "move unclaimed unanswered");
}

TEST_CASE("a move that kills the pawn despawns it once") {
    Scene scene;
    scene.player.BeginStep({}, {});
    scene.player.Simulated(0.01F, {});
    scene.player.EndMove({}, std::nullopt, false);
    scene.player.LeaveMatch();
    CHECK(scene.said.Take() == "move unclaimed unanswered; despawn; leave");
}

TEST_CASE("a forced update is reported only if it ran") {
    Scene scene;
    scene.motion.location.x = 150;
    for (const float seconds : {0.0F, 0.25F}) {
        scene.player.BeginStep({}, {});
        scene.player.EndForcedUpdate(seconds, seconds > 0 ? scene.motion : PawnMotion{});
    }
    CHECK(scene.Step() == "forced 0.25; move");
}

TEST_CASE("a claim has no location while the pawn is on a floor that it does not name") {
    Scene scene;
    scene.motion.location = {4000, 0, 90};
    scene.Step();
    BaseClues on_floor;
    on_floor.is_pawn_on_one = true;
    CHECK(!scene.PassesOn({0, 0, 90}, on_floor));
    CHECK(scene.PassesOn({4001, 0, 90}, on_floor));
    CHECK(scene.PassesOn({std::numeric_limits<double>::quiet_NaN(), 0, 90}, on_floor));
}

TEST_CASE("claims stay relative after the floor has gone until they leap back to the world") {
    Scene scene;
    scene.motion.location = {0, 0, 390};
    scene.Step();
    BaseClues off_centre;
    off_centre.body_centre = {0, 0, -400};
    CHECK(scene.PassesOn({0, 0, 490}, off_centre, {7, 0}));
    // The pawn falls right past the numbers that the client goes on sending.
    for (const double height : {380.0, 200.0, 100.0, -100.0}) {
        scene.motion.location.z = height;
        CHECK(!scene.PassesOn({5, 0, 90}));
    }
    CHECK(scene.PassesOn({5, 0, 385}));
    CHECK(scene.PassesOn({5, 0, 90}));
}

TEST_CASE("a cheat cannot pass for standing on a lost floor for long or on a new pawn") {
    Scene scene;
    scene.motion.location = {4000, 0, 90};
    CHECK(scene.PassesOn({0, 0, 90}, {}, {7, 0}));
    int withheld = 0;
    while (withheld < 100 && !scene.PassesOn({0, 0, 90})) {
        ++withheld;
    }
    CHECK(withheld == 3 * 8);

    CHECK(scene.PassesOn({0, 0, 90}, {}, {7, 0}));
    scene.player.SpawnPawn({});
    CHECK(scene.PassesOn({0, 0, 90}));
}

TEST_CASE("a client that lands on an unnamed floor first is told from a teleport") {
    for (const double distance : {40.0, 900.0}) {
        Scene scene;
        scene.motion.location = {4000, 0, 130};
        BaseClues floors;
        floors.least_distance = [&] { return distance; };
        CHECK(scene.PassesOn({3950, 0, 130}, floors));
        CHECK(scene.PassesOn({0, 0, 90}, floors) == (distance > 100));
    }
}

}  // namespace
}  // namespace surefoot::unreal
