// What the reporters say, and in what order. Its argument is the path of body_numbers.txt.

#include <cmath>
#include <fstream>
#include <limits>

#include "body_numbers.h"
#include "body_reporter.h"
#include "collision_filter.h"
#include "harness.h"
#include "player_reporter.h"
#include "transcript.h"

namespace surefoot::unreal {
namespace {

const char* body_numbers_path = nullptr;

/// A player whose pawn stands at the origin, and has made one move.
struct Scene {
    explicit Scene(KeySet unreported = {}) : player("ann", unreported, said.Sink()) {
        player.SpawnPawn({});
        Step();
    }

    /// Plays an accepted move, with `during` inside it, and returns all that was reported.
    std::string Step(const std::function<void()>& during = [] {}) {
        Move move;
        move.location = motion.location;
        player.BeginStep(motion, conditions);
        player.Simulated(0.01F, {});
        during();
        player.EndMove(move, motion, false);
        return said.Take();
    }

    /// Whether the claim of a move of 1/8 s is reported.
    bool PassesOn(const Vector& claim, const BaseClues& clues = {}, BodyId base = {}) {
        Move move;
        move.location = claim;
        move.base = base;
        player.BeginStep(motion, conditions);
        player.Simulated(0.125F, {});
        player.EndMove(move, motion, false, clues);
        return said.Take().find("unclaimed") == std::string::npos;
    }

    void Spawn(const NewPawn& pawn) {
        player.SpawnPawn(pawn);
        said.Take();
    }

    std::string Run(const std::vector<RunningSource>& sources) {
        return Step([&] { player.RunsSources(sources); });
    }

    Transcript said;
    PlayerReporter player;
    PawnMotion motion;
    PawnConditions conditions;
};

RunningSource Source(std::uint16_t id, Vector target = {}) {
    return {id, target, [](CurveSampler&) { return RootMotionSource{}; }};
}

PlaceBody BodyAt(double x, double speed = 0) {
    PlaceBody body;
    body.id.component = 7;
    body.location.x = x;
    body.velocity.x = speed;
    return body;
}

TEST(WhatAMoveDoesItselfIsNoEffect) {
    Scene scene;
    EXPECT(scene.Step([&] { scene.motion = {{5, 0, 7}, {500, 0, 420}, 3}; }) == "move");
    EXPECT(scene.Step([&] { scene.motion.packed_mode = 17; }) == "move");
    EXPECT(scene.Step() == "move");
}

TEST(WritesBetweenMovesAreReportedOnceAndBeforeTheNextMove) {
    Scene scene;
    scene.motion = {{900, 0, 0}, {0, 50, 0}, 5};
    EXPECT(scene.Step() == "teleport 900,0,0; mode 5; velocity 0,50,0; move");
    EXPECT(scene.Step() == "move");
}

TEST(AClaimThatTheServerAdoptsIsNeverExcusedAsATeleport) {
    Scene scene;
    EXPECT(scene.Step([&] { scene.motion.location.x = 5000; }) == "move");
    EXPECT(scene.Step() == "move");
}

TEST(BeingCarriedIsNoTeleportButHidesNone) {
    Scene scene;
    scene.player.Carried({}, {{0, 0, 10}, {}, 1});
    scene.motion.location.z = 10;
    EXPECT(scene.Step() == "move");

    scene.player.Carried({{700, 0, 10}, {}, 1}, {{700, 0, 20}, {}, 1});
    scene.motion.location = {700, 0, 20};
    EXPECT(scene.Step() == "teleport 700,0,10; move");
}

TEST(ATeleportWithinAMoveIsReportedOnBothSidesOfIt) {
    Scene scene;
    const auto portal = [&] {
        scene.motion.location.x = 900;
        scene.player.Teleported(scene.motion.location);
    };
    EXPECT(scene.Step(portal) ==
           "teleport 900,0,0; move unanswered; teleport 900,0,0; velocity 0,0,0");
    EXPECT(scene.Step() == "move");
}

TEST(FlightThatBeginsOrEndsWithinAMoveIsTheGames) {
    Scene scene;
    EXPECT(scene.Step([&] { scene.motion.packed_mode = 5; }) == "mode 5; move");
    EXPECT(scene.Step() == "move");
    EXPECT(scene.Step([&] { scene.motion.packed_mode = 3; }) == "mode 3; move");
    // Custom mode 5 has the same low bits as Flying.
    EXPECT(scene.Step([&] { scene.motion.packed_mode = 21; }) == "move");
    EXPECT(scene.Step([&] { scene.motion.packed_mode = 3; }) == "move");
}

TEST(EffectsCountOnlyInTheMoveThatUsesThem) {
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
    EXPECT(scene.said.Take().empty());
    EXPECT(scene.Step(effects) == "push 1,0,0; launch 0,0,900; animation 2,0,0; move");
}

TEST(AMoveTakesTheServersTimeAndAcceleration) {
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

    EXPECT(sent.delta_time == 0.125F && sent.acceleration.y == 2048);
    EXPECT(sent.outcome && sent.outcome->location.x == 1 && sent.outcome->velocity.x == 8);
    EXPECT(sent.outcome && sent.outcome->packed_mode == 3 && sent.outcome->corrected);
}

TEST(ARejectedOldMoveHasNeitherClaimNorOutcome) {
    Scene scene;
    Move old;
    old.kind = MoveKind::Old;
    old.location = Vector{1, 2, 3};
    scene.player.BeginStep({}, {});
    scene.player.EndMove(old, PawnMotion{}, false);
    EXPECT(scene.said.Take() == "move unclaimed unanswered");
}

TEST(AMoveThatKillsThePawnDespawnsItOnce) {
    Scene scene;
    scene.player.BeginStep({}, {});
    scene.player.Simulated(0.01F, {});
    scene.player.EndMove({}, std::nullopt, false);
    scene.player.LeaveMatch();
    EXPECT(scene.said.Take() == "move unclaimed unanswered; despawn; leave");
}

TEST(AForcedUpdateIsReportedOnlyIfItRan) {
    Scene scene;
    scene.motion.location.x = 150;
    for (const float seconds : {0.0F, 0.25F}) {
        scene.player.BeginStep({}, {});
        scene.player.EndForcedUpdate(seconds, seconds > 0 ? scene.motion : PawnMotion{});
    }
    EXPECT(scene.Step() == "forced 0.25; move");
}

TEST(AClaimHasNoLocationWhileThePawnIsOnAFloorThatItDoesNotName) {
    Scene scene;
    scene.motion.location = {4000, 0, 90};
    scene.Step();
    BaseClues on_floor;
    on_floor.is_pawn_on_one = true;
    EXPECT(!scene.PassesOn({0, 0, 90}, on_floor));
    EXPECT(scene.PassesOn({4001, 0, 90}, on_floor));
    EXPECT(scene.PassesOn({std::numeric_limits<double>::quiet_NaN(), 0, 90}, on_floor));
}

TEST(ClaimsStayRelativeAfterTheFloorHasGoneUntilTheyLeapBackToTheWorld) {
    Scene scene;
    scene.motion.location = {0, 0, 390};
    scene.Step();
    BaseClues off_centre;
    off_centre.body_centre = {0, 0, -400};
    EXPECT(scene.PassesOn({0, 0, 490}, off_centre, {7, 0}));
    // The pawn falls right past the numbers that the client goes on sending.
    for (const double height : {380.0, 200.0, 100.0, -100.0}) {
        scene.motion.location.z = height;
        EXPECT(!scene.PassesOn({5, 0, 90}));
    }
    EXPECT(scene.PassesOn({5, 0, 385}));
    EXPECT(scene.PassesOn({5, 0, 90}));
}

TEST(ACheatCannotPassForStandingOnALostFloorForLongOrOnANewPawn) {
    Scene scene;
    scene.motion.location = {4000, 0, 90};
    EXPECT(scene.PassesOn({0, 0, 90}, {}, {7, 0}));
    int withheld = 0;
    while (withheld < 100 && !scene.PassesOn({0, 0, 90})) {
        ++withheld;
    }
    EXPECT(withheld == 3 * 8);

    EXPECT(scene.PassesOn({0, 0, 90}, {}, {7, 0}));
    scene.player.SpawnPawn({});
    EXPECT(scene.PassesOn({0, 0, 90}));
}

TEST(AClientThatLandsOnAnUnnamedFloorFirstIsToldFromATeleport) {
    for (const double distance : {40.0, 900.0}) {
        Scene scene;
        scene.motion.location = {4000, 0, 130};
        BaseClues floors;
        floors.least_distance = [&] { return distance; };
        EXPECT(scene.PassesOn({3950, 0, 130}, floors));
        EXPECT(scene.PassesOn({0, 0, 90}, floors) == (distance > 100));
    }
}

TEST(APlayerJoinsWithEachPawn) {
    Transcript said;
    PlayerReporter player("ann", {}, said.Sink());
    NewPawn pawn;
    for (const char* profile : {"scout", "scout", "tank"}) {
        pawn.profile = profile;
        player.SpawnPawn(pawn);
    }
    EXPECT(said.Take() ==
           "join ann scout; spawn 0,0,0; despawn; join ann scout; spawn 0,0,0; "
           "despawn; join ann tank; spawn 0,0,0");
}

TEST(ANewPawnStartsAfresh) {
    Scene scene;
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    scene.conditions.grants = {"fuel"};
    scene.conditions.gravity_direction = {1, 0, 0};
    scene.conditions.time_dilation = 0.5F;
    scene.conditions.is_trusted = scene.conditions.is_suspended = true;
    EXPECT(scene.Step() ==
           "set max_walk_speed=900; +fuel; gravity 1,0,0; dilation 0.5; trust; suspend; move");
    EXPECT(scene.Step() == "move");

    scene.Spawn({});
    EXPECT(scene.Step() ==
           "set max_walk_speed=900; +fuel; gravity 1,0,0; dilation 0.5; trust; suspend; move");

    // The service keeps a dilation from one pawn to the next.
    scene.Spawn({});
    scene.conditions = {};
    EXPECT(scene.Step() == "dilation 1; move");
}

TEST(SettingsAreComparedWithTheProfileAndThenWithTheLastReport) {
    Scene scene;
    NewPawn scout;
    scout.profile_settings.Set(Key::max_walk_speed, 500);
    scene.Spawn(scout);
    scene.conditions.settings = scout.profile_settings;
    EXPECT(scene.Step() == "move");

    scene.conditions.settings.Set(Key::max_walk_speed, 600);
    scene.conditions.settings.Set(Key::can_crouch, true);
    EXPECT(scene.Step() == "set max_walk_speed=600 can_crouch=1; move");
    scene.conditions.settings.Set(Key::max_walk_speed, 500);
    EXPECT(scene.Step() == "set max_walk_speed=500; move");
}

TEST(AnUnreportedKeyIsLeftToTheProfileIfThereIsOne) {
    Scene scene(KeySet().set(static_cast<std::size_t>(Key::max_walk_speed)));
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    scene.conditions.settings.Set(Key::air_control, 1);
    EXPECT(scene.Step() == "set max_walk_speed=900 air_control=1; move");

    NewPawn scout;
    scout.profile = "scout";
    scene.Spawn(scout);
    EXPECT(scene.Step() == "set air_control=1; move");
}

TEST(ASubclassesOwnValueOfAnUnreportedKeyIsReportedOnce) {
    Scene scene(KeySet().set(static_cast<std::size_t>(Key::max_walk_speed)));
    NewPawn fast_scout;
    fast_scout.profile = "scout";
    fast_scout.class_settings.Set(Key::max_walk_speed, 700);
    scene.Spawn(fast_scout);
    scene.conditions.settings = fast_scout.class_settings;
    EXPECT(scene.Step() == "set max_walk_speed=700; move");
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    EXPECT(scene.Step() == "move");
}

TEST(ASettingOutOfRangeIsLimitedAndSuspendsIfThatChangesItsMeaning) {
    Scene scene;
    scene.conditions.settings.Set(Key::jump_max_count, 999);
    EXPECT(scene.Step() == "set jump_max_count=255; move");
    EXPECT(scene.Step() == "move");

    scene.conditions.settings.Set(Key::gravity_z, 980);
    EXPECT(scene.Step() == "set gravity_z=0; suspend; move");
    scene.conditions.settings.Set(Key::gravity_z, std::numeric_limits<float>::quiet_NaN());
    EXPECT(scene.Step() == "set gravity_z=-980; move");
    scene.conditions.settings.Set(Key::gravity_z, -980);
    EXPECT(scene.Step() == "resume; move");
}

TEST(GrantsAreTakenBackBeforeOthersAreGiven) {
    Scene scene;
    scene.conditions.grants = {"keep", "old"};
    scene.Step();
    scene.conditions.grants = {"fresh", "keep"};
    EXPECT(scene.Step() == "-old; +fresh; move");
}

TEST(SourcesBeginAreRetargetedAndEnd) {
    Scene scene;
    EXPECT(scene.Run({Source(1), Source(2)}) == "source 1; source 2; move");
    EXPECT(scene.Run({Source(2), Source(1)}) == "move");
    EXPECT(scene.Run({Source(2, {9, 0, 0})}) == "end source 1; retarget 9,0,0; move");
    EXPECT(scene.Run({Source(2, {9, 0, 0})}) == "move");
    EXPECT(scene.Run({}) == "end source 2; move");
}

TEST(ASourceOfTheGamesOwnKindSuspendsWhileItRuns) {
    Scene scene;
    const RunningSource own{3, {}, [](CurveSampler&) { return std::nullopt; }};
    EXPECT(scene.Run({own}) == "suspend; move");
    EXPECT(scene.Run({own}) == "move");
    EXPECT(scene.Run({}) == "resume; move");
}

TEST(CurvesFitTheServicesLimitAndOutliveLaterOnes) {
    CurveSampler curves;
    const Span<CurveKey> square = curves.Factors([](float at) { return double{at * at}; });
    for (int more = 0; more < 100; ++more) {
        curves.Factors([](float) { return 0.0; });
    }
    const Span<OffsetKey> offsets = curves.Offsets([](float at) { return Vector{0, 0, at}; });

    EXPECT(square.size() <= 64 && square.begin()->at == 0 && (square.end() - 1)->at == 1);
    EXPECT(square.begin()[square.size() / 2].value == 0.25);
    EXPECT((offsets.end() - 1)->offset.z == 1);
}

TEST(RoundTripsGoOnceASecondOnceMeasured) {
    Scene scene;
    scene.player.OfferRoundTrip(10.0, 0);
    scene.player.OfferRoundTrip(10.1, 0.25F);
    scene.player.OfferRoundTrip(11.0, 0.5F);
    scene.player.OfferRoundTrip(11.2, 99);
    EXPECT(scene.said.Take() == "ping 0.25; ping 60");
}

TEST(ABodyOfTheLevelIsPlacedOnlyWhileItMovesAndOnceMoreAtRest) {
    Transcript said;
    BodyReporter lift(BodyAt(0));
    for (const PlaceBody& now : {BodyAt(0), BodyAt(5, 300), BodyAt(5), BodyAt(5)}) {
        lift.Report(now, said.Sink());
    }
    EXPECT(said.Take() == "place 5,0,0; place 5,0,0");
}

TEST(ASlowDriftAddsUpUntilItIsReported) {
    Transcript said;
    BodyReporter glacier(BodyAt(0));
    glacier.Report(BodyAt(0.00006), said.Sink());
    glacier.Report(BodyAt(0.00012), said.Sink());
    EXPECT(said.Take() == "place 0.00012,0,0");
}

TEST(ABodyThatTurnsOrCrouchesIsPlacedAgain) {
    Transcript said;
    PlaceBody guard = BodyAt(0);
    guard.shape = SolidCapsule(34, 88);
    BodyReporter reporter(guard);
    guard.shape = SolidCapsule(34, 40);
    reporter.Report(guard, said.Sink());
    guard.rotation = {0, 0, 1, 0};
    reporter.Report(guard, said.Sink());
    EXPECT(said.Take() == "place 0,0,0; place 0,0,0");
}

TEST(ADoorIsRemovedWhileItDoesNotBlock) {
    Transcript said;
    BodyReporter door(BodyAt(0));
    door.Report(std::nullopt, said.Sink());
    door.Report(std::nullopt, said.Sink());
    EXPECT(said.Take() == "remove 7");
    door.Report(BodyAt(0), said.Sink());
    door.Report(BodyAt(0), said.Sink());
    EXPECT(said.Take() == "place 0,0,0");
}

TEST(AnObjectBlocksOnlyACapsuleThatBlocksItToo) {
    // The engine's WorldStatic is channel 0, Pawn 2, and a game's own begin at 14.
    const CollisionFilter wall{0, ~0ULL};
    const CollisionFilter debris{14, ~0ULL};
    const CollisionFilter net{0, 1U << 15U};
    const CollisionFilter nimble{2, 0b101};
    const CollisionFilter golem{15, ~0ULL};
    EXPECT(BlocksAny(wall, {nimble}) && !BlocksAny(debris, {nimble}) && !BlocksAny(net, {nimble}));
    EXPECT(BlocksAny(debris, {nimble, golem}) && BlocksAny(net, {golem}));
}

TEST(ShapesAreMadeSolid) {
    const Vector half = SolidBox({-50, 0, 1e9}).half_extent;
    EXPECT(half.x == 50 && half.y == 0.01 && half.z == 1e7);
    EXPECT(SolidCapsule(30, 0).half_height == 30);
}

TEST(LevelBodiesHaveTheExportersNumbersAndOthersNeverDo) {
    std::ifstream table(body_numbers_path);
    std::string actor;
    std::string component;
    int rows = 0;
    for (std::uint32_t number = 0; table >> actor >> component >> number; ++rows) {
        EXPECT(LevelBodyNumber(actor, component) == number &&
               number < RuntimeBodyNumbers::kUnknown);
    }
    EXPECT(rows > 3);

    RuntimeBodyNumbers numbers;
    const std::uint32_t first = numbers.Next();
    EXPECT(first > RuntimeBodyNumbers::kUnknown && numbers.Next() != first);
}

TEST(KeysAreFoundByUnrealsNames) {
    EXPECT(FindKey("MaxWalkSpeed") == Key::max_walk_speed);
    EXPECT(FindKey("max_walk_speed") == Key::max_walk_speed);
    EXPECT(FindKey("bCanWalkOffLedges") == Key::can_walk_off_ledges);
    EXPECT(FindKey("OutofWaterZ") == Key::out_of_water_z);
    EXPECT(FindKey("Buoyancy") == Key::buoyancy && FindKey("buoyancy") == Key::buoyancy);
    EXPECT(!FindKey("MaxWalk") && !FindKey("b") && !FindKey(""));
}

}  // namespace
}  // namespace surefoot::unreal

int main(int count, char** arguments) {
    if (count != 2) {
        return 2;
    }
    surefoot::unreal::body_numbers_path = arguments[1];
    return harness::RunAll();
}
