import pytest

from surefoot_export.geometry import Transform, from_rotator
from surefoot_export.landscape import cells_across, quads_across, sample
from surefoot_export.shapes import UnusableShapeError
from terrain import Terrain

PLACED = Transform((5000, -300, 40), from_rotator(yaw=30), (100, 50, 200))


def rough(size):
    return [
        [(37 * x * x + 101 * y + 11 * x * y) % 200 / 128 for x in range(size)] for y in range(size)
    ]


@pytest.mark.parametrize("scale", [(100, 50, 200), (-100, 100, 25)])
def test_every_sample_is_recovered_exactly(scale):
    transform = Transform(PLACED.location, PLACED.rotation, scale)

    field, error = sample(transform, 7, 7, Terrain(transform, rough(8)).trace)

    assert (field.spacing, field.heights, field.holes) == (1, rough(8), [])
    assert error < 1e-6


def test_holes_are_found_and_their_rims_keep_their_heights():
    holes = [(0, 0), (4, 2), (6, 6)]

    field, _ = sample(PLACED, 7, 7, Terrain(PLACED, rough(8), holes).trace)

    assert field.holes == holes
    assert field.heights[1:7] == rough(8)[1:7]


def test_a_coarser_collision_mip_has_wider_cells():
    field, error = sample(PLACED, 7, 3, Terrain(PLACED, rough(4), spacing=7 / 3).trace)

    assert (field.spacing, field.heights) == (7 / 3, rough(4))
    assert error < 1e-6


def test_a_wrong_grid_shows_in_the_error():
    _, error = sample(PLACED, 7, 3, Terrain(PLACED, rough(8)).trace)

    assert error > 10


def test_a_component_that_no_trace_hits_is_refused():
    with pytest.raises(UnusableShapeError):
        sample(PLACED, 7, 7, lambda start, end: None)


@pytest.mark.parametrize("quads", [7, 14, 15, 62, 63, 126, 510])
def test_the_size_follows_from_the_bounds_of_a_turned_component(quads):
    across = [PLACED.apply((x, y, 0))[0] for x in (0, quads) for y in (0, quads)]

    assert quads_across(PLACED, ((max(across) - min(across)) / 2, 0, 0)) == quads


@pytest.mark.parametrize(
    ("transform", "half_width"),
    [(Transform(rotation=from_rotator(roll=5)), 31.5), (Transform(), 20)],
)
def test_a_tilted_or_odd_component_is_refused(transform, half_width):
    with pytest.raises(UnusableShapeError):
        quads_across(transform, (half_width, half_width, 1))


@pytest.mark.parametrize(
    ("quads", "mip_level", "cells"), [(63, 0, 63), (63, 1, 31), (126, 2, 30), (7, 5, 1)]
)
def test_each_mip_level_halves_a_sections_vertices(quads, mip_level, cells):
    assert cells_across(quads, mip_level) == cells
