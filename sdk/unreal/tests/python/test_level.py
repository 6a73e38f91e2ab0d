"""Levels are written, and then read by the real command."""

import json
import math

import pytest

from surefoot_export.geometry import Transform, from_rotator
from surefoot_export.landscape import sample
from surefoot_export.level import Body, Collision, Level, Solid, Surface, Volume
from surefoot_export.report import Finding, Report
from surefoot_export.shapes import Box, Capsule, Hull, Mesh, Sphere, mesh_from_sections
from terrain import Terrain

HOVER_BAND = 0.26
"""A character rests between 1.9 and 2.4 cm above its floor."""

FLOOR = Solid("floor", Collision("floor", [Box((2000, 2000, 50))]), [Transform((0, 0, -50))])
CUBE = [(x, y, z) for x in (0, 100) for y in (0, 100) for z in (0, 100)]
# Clockwise from above with X forward and Y right, which in Unreal faces up.
UPWARD_SQUARE = ([(0, 0, 0), (0, 100, 0), (100, 0, 0), (100, 100, 0)], [0, 1, 2, 2, 1, 3])


def solid(shape, *transforms, **rest):
    return Solid("it", Collision("it", [shape]), transforms or [Transform()], **rest)


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def write(tmp_path, report):
    def write(*parts):
        level = Level(report)
        for part in parts:
            (level.add_volume if isinstance(part, Volume) else level.add_solid)(part)
        level.write(tmp_path / "map.json")
        return tmp_path / "map.json"

    return write


@pytest.mark.parametrize(
    ("shape", "transform", "low", "high"),
    [
        pytest.param(
            Box((10, 20, 30), centre=(100, 0, 0)),
            Transform((0, 0, 5), from_rotator(yaw=90), (-2, 3, 1)),
            (-60, -220, -25),
            (60, -180, 35),
            id="a mirrored box's centre is mirrored and then turned",
        ),
        pytest.param(
            Box((10, 20, 30), rotation=from_rotator(pitch=90)),
            Transform(rotation=from_rotator(yaw=90), scale=(2, 2, 2)),
            (-40, -60, -20),
            (40, 60, 20),
            id="a box is turned by its own rotation first",
        ),
        pytest.param(
            Sphere(50, centre=(0, 0, 10)),
            Transform(scale=(-4, 2, 3)),
            (-100, -100, -70),
            (100, 100, 130),
            id="a sphere takes the smallest scale",
        ),
        pytest.param(
            Capsule(10, 100),
            Transform(scale=(2, -3, -0.5)),
            (-30, -30, -50),
            (30, 30, 50),
            id="a capsule's radius takes the larger scale across it",
        ),
        pytest.param(
            Hull(CUBE),
            Transform((0, 0, 0), from_rotator(yaw=90), (2, -3, 0.5)),
            (0, 0, 0),
            (300, 200, 50),
            id="a hull is mirrored and stretched",
        ),
    ],
)
def test_bounds(surefoot, write, report, shape, transform, low, high):
    bounds = surefoot.inspect(write(solid(shape, transform)))["bounds"]

    assert bounds["min"] == pytest.approx(low, abs=1e-4)
    assert bounds["max"] == pytest.approx(high, abs=1e-4)
    assert report.text() == "Components: 0 missing, 0 doubtful, 0 left out.\n"


@pytest.mark.parametrize(
    ("scale", "x", "floor"),
    [((5, 5, 1), 250, 200), ((-5, 5, 1), -250, 200), ((5, 5, -1), 250, None)],
    ids=["as built", "mirrored sideways", "upside down"],
)
def test_a_one_sided_mesh_is_a_floor_only_from_its_front(surefoot, write, scale, x, floor):
    square = mesh_from_sections([UPWARD_SQUARE], double_sided=False)
    level = write(FLOOR, solid(square, Transform((0, 0, 200), scale=scale)))

    # The back holds a character up too, but it never lands there.
    expected = None if floor is None else pytest.approx(floor, abs=HOVER_BAND)
    assert surefoot.floor_under(level, x, 250) == expected


def test_sections_are_welded_and_collapsed_triangles_dropped():
    sliver = ([(0, 0, 0), (0, 0, 0), (0, 100, 0)], [0, 1, 2])

    mesh = mesh_from_sections([UPWARD_SQUARE, sliver, UPWARD_SQUARE], double_sided=True)

    assert (len(mesh.vertices), len(mesh.triangles)) == (4, 4)


def test_instances_share_a_shape_and_each_holds_at_its_own_height(surefoot, write):
    steps = [Transform((500 * step, 0, 0), scale=(2, 2, step)) for step in (1, 2, 3)]
    level = write(solid(Hull(CUBE), *steps[:2]), solid(Hull(CUBE), steps[2]))

    assert len(json.loads(level.read_text())["shapes"]) == 1
    floors = [surefoot.floor_under(level, 500 * step + 100, 100) for step in (1, 2, 3)]
    assert floors == pytest.approx([100, 200, 300], abs=HOVER_BAND)


def test_a_planes_flat_box_is_a_floor(surefoot, write):
    level = write(solid(Box((50, 50, 0)), Transform((0, 0, 70), scale=(10, 10, 1))))

    assert surefoot.floor_under(level, 0, 0) == pytest.approx(70, abs=HOVER_BAND)


def test_a_landscape_rises_along_its_own_x_and_has_its_hole(surefoot, write):
    transform = Transform((0, 0, 30), from_rotator(yaw=90), (200, 200, 100))
    ramp = Terrain(transform, [[x / 4 for x in range(8)]] * 8, holes=[(1, 5)])
    level = write(solid(sample(transform, 7, 7, ramp.trace)[0], transform))

    # On a slope of 1 in 8, the capsule's round end touches uphill of its axis.
    lift = 34 * (math.hypot(1, 1 / 8) - 1)
    assert surefoot.floor_under(level, -300, 1100) == pytest.approx(167.5 + lift, abs=HOVER_BAND)
    assert surefoot.floor_under(level, -1100, 300) is None


@pytest.mark.parametrize(("can_step_up", "height"), [(True, 40), (False, 0)])
def test_a_step_can_be_forbidden(surefoot, write, can_step_up, height):
    rules = Surface(can_step_up=can_step_up, can_grip=False)
    level = write(FLOOR, solid(Box((900, 900, 40)), Transform((1000, 0, 0)), surface=rules))

    last = surefoot.play(level, (0, 0, 90.15), mode="walking", input_x=2048)

    assert last["z"] == pytest.approx(height + 90.15, abs=HOVER_BAND)


@pytest.mark.parametrize(
    ("pitch", "slope", "holds"),
    [
        (20, None, True),
        (20, "unwalkable", False),
        (20, {"decrease": 10}, False),
        (50, None, False),
        (50, {"increase": 60}, True),
    ],
)
def test_slope_overrides_decide_what_can_be_stood_on(surefoot, write, pitch, slope, holds):
    tilted = Transform(rotation=from_rotator(pitch=pitch))
    level = write(solid(Box((900, 900, 10)), tilted, surface=Surface(slope)))

    assert (surefoot.floor_under(level, 0, 0) is not None) == holds


def test_a_water_volume_is_swum_in(surefoot, write):
    pool = Volume(
        "pool", Collision("pool", [Hull(CUBE)]), Transform(scale=(9, 9, 5)), True, 1, 2, 900
    )

    assert surefoot.play(write(FLOOR, pool), (400, 400, 600))["mode"] == "swimming"


def test_a_bodys_frame_is_its_components_and_not_its_first_shapes(surefoot, write):
    frame = Transform((600, 0, 0))
    level = write(solid(Box((500, 500, 9), centre=(0, 0, 80)), frame, body=Body(7, frame)))

    content = json.loads(level.read_text())
    assert content["bodies"] == [{"body": 7, "location": [600, 0, 0]}]
    assert content["instances"] == [{"shape": "it#0", "location": [600, 0, 80], "body": 7}]
    assert surefoot.inspect(level)["warnings"] == []


@pytest.mark.parametrize(
    ("shape", "transform", "finding", "reason"),
    [
        (Hull([(0, 0, 0), (1, 1, 1), (9, 9, 9)]), Transform(), Finding.MISSING, "one line"),
        (Hull([(i, i * i, 0) for i in range(4097)]), Transform(), Finding.MISSING, "4096"),
        (Hull([*CUBE, (math.nan, 0, 0)]), Transform(), Finding.MISSING, "not finite"),
        (Mesh([], [], True), Transform(), Finding.MISSING, "no triangles"),
        (Sphere(0), Transform(), Finding.MISSING, "no radius"),
        (Sphere(9), Transform((math.inf, 0, 0)), Finding.MISSING, "not finite"),
        (Hull(CUBE), Transform(scale=(1, 1, 0)), Finding.MISSING, "on one axis"),
        (Hull(CUBE), Transform(scale=(0, 0, 0)), Finding.LEFT_OUT, "a scale of 0"),
    ],
)
def test_what_the_service_would_refuse_is_listed_instead(
    surefoot, write, report, shape, transform, finding, reason
):
    level = write(FLOOR, solid(shape, transform, body=Body(7, transform)))

    assert surefoot.inspect(level)["instances"] == 1
    assert report.labels(finding) == ["it"]
    assert reason in level.with_suffix(".report.txt").read_text()


def test_a_turned_box_under_uneven_scale_is_exported_with_a_doubt(surefoot, write, report):
    box = Box((9, 9, 9), rotation=from_rotator(yaw=45))

    assert surefoot.inspect(write(solid(box, Transform(scale=(1, 3, 1)))))["instances"] == 1
    assert report.labels(Finding.DOUBTFUL) == ["it"]


def test_two_components_never_become_one_body(surefoot, write, report):
    twin = solid(Hull(CUBE), body=Body(7, Transform()))

    assert surefoot.inspect(write(twin, twin))["instances"] == 1
    assert report.labels(Finding.MISSING) == ["it"]


def test_an_empty_export_leaves_the_last_level_alone(write):
    level = write(FLOOR)
    before = level.read_text()

    with pytest.raises(ValueError, match="nothing that could be exported"):
        write(solid(Sphere(0)))

    assert level.read_text() == before
