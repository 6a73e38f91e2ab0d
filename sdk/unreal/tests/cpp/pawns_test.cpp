// What is reported of a pawn's life, settings, grants and root motion.

#include <doctest/doctest.h>

#include <limits>

#include "scene.h"

namespace surefoot::unreal {
namespace {

RunningSource Source(std::uint16_t id, Vector target = {}) {
    return {id, target, [](CurveSampler&) { return RootMotionSource{}; }};
}

TEST_CASE("a player joins with each pawn") {
    Transcript said;
    PlayerReporter player("ann", {}, said.Sink());
    NewPawn pawn;
    for (const char* profile : {"scout", "scout", "tank"}) {
        pawn.profile = profile;
        player.SpawnPawn(pawn);
    }
    CHECK(said.Take() ==
          "join ann scout; spawn 0,0,0; despawn; join ann scout; spawn 0,0,0; "
          "despawn; join ann tank; spawn 0,0,0");
}

TEST_CASE("a new pawn starts afresh") {
    Scene scene;
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    scene.conditions.grants = {"fuel"};
    scene.conditions.gravity_direction = {1, 0, 0};
    scene.conditions.time_dilation = 0.5F;
    scene.conditions.is_trusted = scene.conditions.is_suspended = true;
    CHECK(scene.Step() ==
          "set max_walk_speed=900; +fuel; gravity 1,0,0; dilation 0.5; trust; suspend; move");
    CHECK(scene.Step() == "move");

    scene.Spawn({});
    CHECK(scene.Step() ==
          "set max_walk_speed=900; +fuel; gravity 1,0,0; dilation 0.5; trust; suspend; move");

    // The service keeps a dilation from one pawn to the next.
    scene.Spawn({});
    scene.conditions = {};
    CHECK(scene.Step() == "dilation 1; move");
}

TEST_CASE("settings are compared with the profile and then with the last report") {
    Scene scene;
    NewPawn scout;
    scout.profile_settings.Set(Key::max_walk_speed, 500);
    scene.Spawn(scout);
    scene.conditions.settings = scout.profile_settings;
    CHECK(scene.Step() == "move");

    scene.conditions.settings.Set(Key::max_walk_speed, 600);
    scene.conditions.settings.Set(Key::can_crouch, true);
    CHECK(scene.Step() == "set max_walk_speed=600 can_crouch=1; move");
    scene.conditions.settings.Set(Key::max_walk_speed, 500);
    CHECK(scene.Step() == "set max_walk_speed=500; move");
}

TEST_CASE("an unreported key is left to the profile if there is one") {
    Scene scene(KeySet().set(static_cast<std::size_t>(Key::max_walk_speed)));
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    scene.conditions.settings.Set(Key::air_control, 1);
    CHECK(scene.Step() == "set max_walk_speed=900 air_control=1; move");

    NewPawn scout;
    scout.profile = "scout";
    scene.Spawn(scout);
    CHECK(scene.Step() == "set air_control=1; move");
}

TEST_CASE("a subclass's own value of an unreported key is reported once") {
    Scene scene(KeySet().set(static_cast<std::size_t>(Key::max_walk_speed)));
    NewPawn fast_scout;
    fast_scout.profile = "scout";
    fast_scout.class_settings.Set(Key::max_walk_speed, 700);
    scene.Spawn(fast_scout);
    scene.conditions.settings = fast_scout.class_settings;
    CHECK(scene.Step() == "set max_walk_speed=700; move");
    scene.conditions.settings.Set(Key::max_walk_speed, 900);
    CHECK(scene.Step() == "move");
}

TEST_CASE("a setting out of range is limited and suspends if that changes its meaning") {
    Scene scene;
    scene.conditions.settings.Set(Key::jump_max_count, 999);
    CHECK(scene.Step() == "set jump_max_count=255; move");
    CHECK(scene.Step() == "move");

    scene.conditions.settings.Set(Key::gravity_z, 980);
    CHECK(scene.Step() == "set gravity_z=0; suspend; move");
    scene.conditions.settings.Set(Key::gravity_z, std::numeric_limits<float>::quiet_NaN());
    CHECK(scene.Step() == "set gravity_z=-980; move");
    scene.conditions.settings.Set(Key::gravity_z, -980);
    CHECK(scene.Step() == "resume; move");
}

TEST_CASE("grants are taken back before others are given") {
    Scene scene;
    scene.conditions.grants = {"keep", "old"};
    scene.Step();
    scene.conditions.grants = {"fresh", "keep"};
    CHECK(scene.Step() == "-old; +fresh; move");
}

TEST_CASE("sources begin are retargeted and end") {
    Scene scene;
    CHECK(scene.Run({Source(1), Source(2)}) == "source 1; source 2; move");
    CHECK(scene.Run({Source(2), Source(1)}) == "move");
    CHECK(scene.Run({Source(2, {9, 0, 0})}) == "end source 1; retarget 9,0,0; move");
    CHECK(scene.Run({Source(2, {9, 0, 0})}) == "move");
    CHECK(scene.Run({}) == "end source 2; move");
}

TEST_CASE("a source of the game's own kind suspends while it runs") {
    Scene scene;
    const RunningSource own{3, {}, [](CurveSampler&) { return std::nullopt; }};
    CHECK(scene.Run({own}) == "suspend; move");
    CHECK(scene.Run({own}) == "move");
    CHECK(scene.Run({}) == "resume; move");
}

TEST_CASE("curves fit the service's limit and outlive later ones") {
    CurveSampler curves;
    const Span<CurveKey> square = curves.Factors([](float at) { return double{at * at}; });
    for (int more = 0; more < 100; ++more) {
        curves.Factors([](float) { return 0.0; });
    }
    const Span<OffsetKey> offsets = curves.Offsets([](float at) { return Vector{0, 0, at}; });

    CHECK(square.size() <= 64);
    CHECK(square.begin()->at == 0);
    CHECK((square.end() - 1)->at == 1);
    CHECK(square.begin()[square.size() / 2].value == 0.25);
    CHECK((offsets.end() - 1)->offset.z == 1);
}

TEST_CASE("round trips go once a second once measured") {
    Scene scene;
    scene.player.OfferRoundTrip(10.0, 0);
    scene.player.OfferRoundTrip(10.1, 0.25F);
    scene.player.OfferRoundTrip(11.0, 0.5F);
    scene.player.OfferRoundTrip(11.2, 99);
    CHECK(scene.said.Take() == "ping 0.25; ping 60");
}

TEST_CASE("keys are found by Unreal's names") {
    CHECK(FindKey("MaxWalkSpeed") == Key::max_walk_speed);
    CHECK(FindKey("max_walk_speed") == Key::max_walk_speed);
    CHECK(FindKey("bCanWalkOffLedges") == Key::can_walk_off_ledges);
    CHECK(FindKey("OutofWaterZ") == Key::out_of_water_z);
    CHECK(FindKey("Buoyancy") == Key::buoyancy);
    CHECK(FindKey("buoyancy") == Key::buoyancy);
    CHECK(!FindKey("MaxWalk"));
    CHECK(!FindKey("b"));
    CHECK(!FindKey(""));
}

}  // namespace
}  // namespace surefoot::unreal
