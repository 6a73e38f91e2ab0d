// A C interface to Jolt's CharacterVirtual, in metres and with Z up. jolt.rs declares the same.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

namespace shim {

using namespace JPH;

struct Placement {
    Float3 centre;
    float rotation[4];
};

struct Walker {
    float radius, half_axis, step_height, steepest_radians, gravity;
};

struct World {
    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectVsBroadPhaseLayerFilter every_layer;
    ObjectLayerPairFilter every_pair;
    PhysicsSystem system;
    TempAllocatorImpl scratch{4 << 20};
    Ref<CharacterVirtual> character;
    CharacterVirtual::ExtendedUpdateSettings stairs;
    Vec3 gravity;
};

// Jolt's capsules lie along Y.
Quat upright() { return Quat::sRotation(Vec3::sAxisX(), JPH_PI / 2); }

Quat rotation_of(const Placement &at) {
    return Quat(at.rotation[0], at.rotation[1], at.rotation[2], at.rotation[3]).Normalized();
}

bool add(World *world, const ShapeSettings &settings, Vec3 centre = Vec3::sZero(),
         Quat rotation = Quat::sIdentity()) {
    const auto shape = settings.Create();
    if (shape.HasError()) return false;
    const BodyCreationSettings body(shape.Get(), centre, rotation, EMotionType::Static, 0);
    auto &bodies = world->system.GetBodyInterfaceNoLock();
    return !bodies.CreateAndAddBody(body, EActivation::DontActivate).IsInvalid();
}

extern "C" {

World *jolt_new(uint32 bodies) {
    if (Factory::sInstance == nullptr) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory();
        RegisterTypes();
    }
    auto *world = new World();
    world->layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
    world->system.Init(bodies, 0, 1024, 1024, world->layers, world->every_layer, world->every_pair);
    return world;
}

void jolt_free(World *world) { delete world; }

bool jolt_add_mesh(World *world, const Float3 *vertices, size_t vertex_count,
                   const uint32 (*corners)[3], size_t triangle_count) {
    IndexedTriangleList triangles;
    for (size_t at = 0; at < triangle_count; ++at) {
        triangles.emplace_back(corners[at][0], corners[at][1], corners[at][2], 0);
    }
    return add(world, MeshShapeSettings(VertexList(vertices, vertices + vertex_count), triangles));
}

bool jolt_add_hull(World *world, const Float3 *vertices, size_t count) {
    Array<Vec3> points;
    for (size_t at = 0; at < count; ++at) points.emplace_back(vertices[at]);
    return add(world, ConvexHullShapeSettings(points));
}

bool jolt_add_box(World *world, const Placement *at, const Float3 *half_extent) {
    const Vec3 half(*half_extent);
    const float rounding = min(cDefaultConvexRadius, half.ReduceMin() / 2);
    return add(world, BoxShapeSettings(half, rounding), Vec3(at->centre), rotation_of(*at));
}

bool jolt_add_capsule(World *world, const Placement *at, float radius, float half_axis) {
    // With no axis, these settings make a sphere.
    const CapsuleShapeSettings capsule(half_axis, radius);
    return add(world, capsule, Vec3(at->centre), rotation_of(*at) * upright());
}

void jolt_finish(World *world) { world->system.OptimizeBroadPhase(); }

void jolt_spawn(World *world, const Walker *walker, const Float3 *centre) {
    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(walker->half_axis, walker->radius);
    settings.mUp = Vec3::sAxisZ();
    settings.mMaxSlopeAngle = walker->steepest_radians;
    // Only the lower cap can stand on something. The plane is in the character's own frame.
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), walker->half_axis);
    world->character = new CharacterVirtual(&settings, Vec3(*centre), upright(), &world->system);
    world->stairs.mWalkStairsStepUp = Vec3(0, 0, walker->step_height);
    world->stairs.mStickToFloorStepDown = Vec3(0, 0, -walker->step_height);
    world->gravity = Vec3(0, 0, -walker->gravity);
}

// Runs at a level velocity, writes how far that led, and says whether it ended on the ground.
bool jolt_move(World *world, const Float3 *run, float seconds, Float3 *travel) {
    CharacterVirtual &character = *world->character;
    const auto is_grounded = [&] {
        return character.GetGroundState() == CharacterBase::EGroundState::OnGround;
    };
    const float rise = is_grounded() ? 0 : character.GetLinearVelocity().GetZ();
    character.SetLinearVelocity(Vec3(run->x, run->y, rise) + world->gravity * seconds);
    const Vec3 before = character.GetPosition();
    character.ExtendedUpdate(seconds, world->gravity, world->stairs, {}, {}, {}, {}, world->scratch);
    (character.GetPosition() - before).StoreFloat3(travel);
    return is_grounded();
}

}  // extern "C"

}  // namespace shim
