// What is reported of bodies. The build defines BODY_NUMBERS as the path of body_numbers.txt.

#include <doctest/doctest.h>

#include <fstream>

#include "body_numbers.h"
#include "body_reporter.h"
#include "collision_filter.h"
#include "transcript.h"

namespace surefoot::unreal {
namespace {

PlaceBody BodyAt(double x, double speed = 0) {
    PlaceBody body;
    body.id.component = 7;
    body.location.x = x;
    body.velocity.x = speed;
    return body;
}

TEST_CASE("a body of the level is placed only while it moves and once more at rest") {
    Transcript said;
    BodyReporter lift(BodyAt(0));
    for (const PlaceBody& now : {BodyAt(0), BodyAt(5, 300), BodyAt(5), BodyAt(5)}) {
        lift.Report(now, said.Sink());
    }
    CHECK(said.Take() == "place 5,0,0; place 5,0,0");
}

TEST_CASE("a slow drift adds up until it is reported") {
    Transcript said;
    BodyReporter glacier(BodyAt(0));
    glacier.Report(BodyAt(0.00006), said.Sink());
    glacier.Report(BodyAt(0.00012), said.Sink());
    CHECK(said.Take() == "place 0.00012,0,0");
}

TEST_CASE("a body that turns or crouches is placed again") {
    Transcript said;
    PlaceBody guard = BodyAt(0);
    guard.shape = SolidCapsule(34, 88);
    BodyReporter reporter(guard);
    guard.shape = SolidCapsule(34, 40);
    reporter.Report(guard, said.Sink());
    guard.rotation = {0, 0, 1, 0};
    reporter.Report(guard, said.Sink());
    CHECK(said.Take() == "place 0,0,0; place 0,0,0");
}

TEST_CASE("a door is removed while it does not block") {
    Transcript said;
    BodyReporter door(BodyAt(0));
    door.Report(std::nullopt, said.Sink());
    door.Report(std::nullopt, said.Sink());
    CHECK(said.Take() == "remove 7");
    door.Report(BodyAt(0), said.Sink());
    door.Report(BodyAt(0), said.Sink());
    CHECK(said.Take() == "place 0,0,0");
}

TEST_CASE("an object blocks only a capsule that blocks it too") {
    // The engine's WorldStatic is channel 0, Pawn 2, and a game's own begin at 14.
    const CollisionFilter wall{0, ~0ULL};
    const CollisionFilter debris{14, ~0ULL};
    const CollisionFilter net{0, 1U << 15U};
    const CollisionFilter nimble{2, 0b101};
    const CollisionFilter golem{15, ~0ULL};
    CHECK(BlocksAny(wall, {nimble}));
    CHECK(!BlocksAny(debris, {nimble}));
    CHECK(!BlocksAny(net, {nimble}));
    CHECK(BlocksAny(debris, {nimble, golem}));
    CHECK(BlocksAny(net, {golem}));
}

TEST_CASE("shapes are made solid") {
    const Vector half = SolidBox({-50, 0, 1e9}).half_extent;
    CHECK(half.x == 50);
    CHECK(half.y == 0.01);
    CHECK(half.z == 1e7);
    CHECK(SolidCapsule(30, 0).half_height == 30);
}

TEST_CASE("level bodies have the exporter's numbers and others never do") {
    std::ifstream table(BODY_NUMBERS);
    std::string actor;
    std::string component;
    int rows = 0;
    for (std::uint32_t number = 0; table >> actor >> component >> number; ++rows) {
        CHECK(LevelBodyNumber(actor, component) == number);
        CHECK(number < RuntimeBodyNumbers::kUnknown);
    }
    CHECK(rows > 3);

    RuntimeBodyNumbers numbers;
    const std::uint32_t first = numbers.Next();
    CHECK(first > RuntimeBodyNumbers::kUnknown);
    CHECK(numbers.Next() != first);
}

}  // namespace
}  // namespace surefoot::unreal
