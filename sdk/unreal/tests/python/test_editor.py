"""A whole export from a model of the editor."""

import json
import sys

import pytest

import model_editor as ue
from surefoot_export import export_level
from surefoot_export.body_numbers import level_body_number
from surefoot_export.geometry import Transform
from terrain import Terrain

CUBE = ",".join(f"(X={x},Y={y},Z={z})" for x in (0, 100) for y in (0, 100) for z in (0, 100))


def setup(**elements):
    return ue.BodySetup(agg_geom=ue.Aggregate(**elements))


def mesh_actor(name, body_setup, x, kind=ue.StaticMeshComponent, sections=(), **properties):
    mesh = ue.StaticMesh(f"/Game/{name}", body_setup=body_setup, sections=sections)
    return ue.Actor(name, kind("Mesh", static_mesh=mesh, world_transform=at(x), **properties))


def brush(x, **properties):
    component = ue.PrimitiveComponent("Brush", world_transform=at(x, (3, 3, 3)), **properties)
    body_setup = setup(convex_elems=[ue.Element(text=f"(VertexData=({CUBE}))")])
    body_setup.outer = component
    ue.state.body_setups.append(body_setup)
    return component


def square(z, collides):
    corners = [ue.vector(x, y, z) for x in (0, 300) for y in (0, 300)]
    return ue.Object(buffers=(corners, [0, 1, 2, 2, 1, 3]), collides=collides)


def at(x, scale=(1, 1, 1)):
    return ue.transform((x, 0, 0), scale)


@pytest.fixture
def level(tmp_path, monkeypatch):
    """Things stand 10 m apart along X."""
    monkeypatch.setitem(sys.modules, "unreal", ue)
    ue.state.saved, ue.state.body_setups = tmp_path, []
    crate = ue.Element(x=400, y=400, z=60, center=ue.vector(0, 0, 30))
    ghost = ue.Element(x=400, y=400, z=900, collision_enabled=ue.CollisionEnabled.PHYSICS_ONLY)
    crates = setup(box_elems=[crate, ghost])
    complex_as_simple = setup(box_elems=[crate])
    complex_as_simple.collision_trace_flag = ue.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE
    land = ue.LandscapeHeightfieldCollisionComponent(
        "Collision",
        world_transform=at(9000, (100, 100, 100)),
        terrain=Terrain(
            Transform((9000, 0, 0), scale=(100, 100, 100)), [[1.25] * 4] * 4, (), 7 / 3
        ),
        half_extent=ue.vector(350, 350, 1),
        render_component=ue.Object(collision_mip_level=0, simple_collision_mip_level=1),
    )
    water = {"water_volume": True, "priority": 2, "fluid_friction": 1, "terminal_velocity": 500}
    lift = ue.BoxComponent(
        "Platform",
        unscaled_box_extent=ue.vector(200, 200, 15),
        world_transform=at(6000),
        mobility=ue.ComponentMobility.MOVABLE,
        can_character_step_up_on=ue.CanBeCharacterBase.ECB_NO,
        blocks=[ue.CollisionChannel.ECC_PAWN],
    )
    ue.state.actors = [
        mesh_actor("Crate", crates, 0),
        mesh_actor("Post", setup(sphyl_elems=[ue.Element(radius=90, length=40)]), 1000),
        mesh_actor("Ball", setup(sphere_elems=[ue.Element(radius=150)]), 2000),
        mesh_actor(
            "Deck", complex_as_simple, 2900, sections=[square(80, True), square(500, False)]
        ),
        mesh_actor(
            "Pile", crates, 0, ue.InstancedStaticMeshComponent, instances=[at(4000, (1, 1, 3))]
        ),
        ue.Volume("Blocker", brush(4900)),
        ue.Actor("Lift_2", lift),
        ue.PhysicsVolume("Pool", brush(6900, blocks=()), **water),
        mesh_actor("Bush", crates, 8000, blocks=()),
        mesh_actor("Helper", crates, 8000, is_editor_only=True),
        ue.Character("Guard", ue.CapsuleComponent("Capsule")),
        ue.Brush("Builder"),
        ue.Brush("OldWall"),
        ue.Actor("Cloth", ue.PrimitiveComponent("Skin")),
        mesh_actor("Cone", setup(text="(TaperedCapsuleElems=((Radius0=1)))"), 8000),
    ]
    ue.state.unloaded = [ue.Actor("Land", land)]
    return tmp_path / "Surefoot" / "Arena.json"


def test_each_kind_of_collision_holds_a_character_at_its_height(surefoot, level):
    export_level()

    tops = {0: 60, 1000: 110, 2000: 150, 3000: 80, 4000: 180, 5000: 300, 6000: 15, 9300: 125}
    beside_the_axis = {3000, 5000, 9300}
    for x, top in tops.items():
        floor = surefoot.floor_under(level, x, 150 if x in beside_the_axis else 0)
        assert floor == pytest.approx(top, abs=0.26), f"at x = {x}"
    assert surefoot.floor_under(level, 8000, 0) is None
    assert surefoot.inspect(level)["warnings"] == []


def test_what_is_skipped_is_listed_with_its_reason(level):
    missing = export_level()

    assert [label.split()[0] for label in missing] == ["cloth", "cone", "oldwall"]
    report = level.with_suffix(".report.txt").read_text()
    assert "it does not block pawns (1)\n    bush (Bush).Mesh\n" in report
    assert "it exists only in the editor (1)\n    helper (Helper).Mesh\n" in report
    assert "during play (1)\n    guard (Guard).Capsule\n" in report
    assert "3 missing" in ue.state.log[-1]


def test_bodies_surfaces_and_volumes_keep_their_settings(level):
    export_level(grip_channel=ue.CollisionChannel.ECC_VISIBILITY)

    content = json.loads(level.read_text())
    [lift] = [it for it in content["instances"] if set(it) - {"shape", "location", "scale"}]
    assert lift["body"] == level_body_number("Lift_2", "Platform")
    assert (lift["can_step_up"], lift["can_grip"]) == (False, False)
    [pool] = content["volumes"]
    assert (pool["water"], pool["priority"], pool["terminal_velocity"]) == (True, 2, 500)


def test_a_component_is_solid_only_if_it_and_a_capsule_block_each_other(level):
    channel = ue.CollisionChannel

    def character(object_type, *blocks):
        capsule = ue.CapsuleComponent(collision_object_type=object_type, blocks=blocks)
        return type("Hero", (ue.Character,), {"capsule_component": capsule})

    def exported(**options):
        export_level(load_all=False, **options)
        return sorted(it["location"][0] for it in json.loads(level.read_text())["instances"])

    ball = setup(sphere_elems=[ue.Element(radius=150)])
    ue.state.actors = [
        mesh_actor("Wall", ball, 1000, blocks=list(channel)),
        mesh_actor("Rubble", ball, 2000, collision_object_type=channel.ECC_DEBRIS),
        mesh_actor("Net", ball, 3000, blocks=[channel.ECC_DEBRIS]),
    ]
    nimble = character(channel.ECC_PAWN, channel.ECC_WORLD_STATIC)
    golem = character(channel.ECC_DEBRIS, channel.ECC_WORLD_STATIC)

    assert exported() == [1000, 2000]
    assert exported(characters=[nimble]) == [1000]
    assert exported(characters=[nimble, golem]) == [1000, 3000]
    assert exported(pawn_channel=channel.ECC_DEBRIS) == [1000, 3000]
    with pytest.raises(TypeError, match="not a class of character"):
        exported(characters=[ue.Volume])


def test_the_editors_order_of_actors_changes_nothing(level):
    export_level(load_all=False)
    first = level.read_text()
    ue.state.actors.reverse()

    export_level(load_all=False)

    assert level.read_text() == first
    assert "heightfield" not in first
