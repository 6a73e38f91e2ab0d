"""Collision shapes in a component's own frame, in cm, and their form in a level file."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Union

from .geometry import UNTURNED, ZERO, Quaternion, Transform, Vector, compose, cross, subtract

MOST_HULL_POINTS = 4096
"""The service refuses a larger hull."""

THINNEST = 0.01
"""The least half extent of a box, in cm. A plane's collision is a box with no height."""

Json = dict[str, object]


@dataclass(frozen=True)
class Box:
    half_extent: Vector
    centre: Vector = ZERO
    rotation: Quaternion = UNTURNED


@dataclass(frozen=True)
class Sphere:
    radius: float
    centre: Vector = ZERO
    rotation: Quaternion = UNTURNED


@dataclass(frozen=True)
class Capsule:
    radius: float
    half_height: float
    """Along its own Z, with the cap."""
    centre: Vector = ZERO
    rotation: Quaternion = UNTURNED


@dataclass(frozen=True)
class Hull:
    vertices: Sequence[Vector]


@dataclass(frozen=True)
class Mesh:
    vertices: Sequence[Vector]
    triangles: Sequence[tuple[int, int, int]]
    """The front is the side that (b − a) × (c − a) points to."""
    double_sided: bool


@dataclass(frozen=True)
class Heightfield:
    spacing: float
    heights: Sequence[Sequence[float]]
    """Rows along X."""
    holes: Sequence[tuple[int, int]]
    """Cells, as (column, row)."""


Shape = Union[Box, Sphere, Capsule, Hull, Mesh, Heightfield]


class UnusableShapeError(ValueError):
    """A shape that the service would refuse. The message says why."""


def mesh_from_sections(
    sections: Iterable[tuple[Sequence[Vector], Sequence[int]]], *, double_sided: bool
) -> Mesh:
    """Joins Unreal's vertex and index buffers, whose triangles wind the other way than ours.

    Vertices that were split only for their normals or texture coordinates are welded.
    """
    numbers: dict[Vector, int] = {}
    triangles = []
    for vertices, indices in sections:
        corners = [numbers.setdefault(vertices[index], len(numbers)) for index in indices]
        for a, b, c in zip(corners[0::3], corners[1::3], corners[2::3]):
            if len({a, b, c}) == 3:
                triangles.append((a, c, b))
    return Mesh(list(numbers), triangles, double_sided)


def placement(shape: Shape, component: Transform) -> Transform:
    """Where the level file puts the shape of a component.

    Hulls, meshes and terrain take the component's transform as it is. A primitive stays a
    primitive in the engine: its centre follows the transform, and its size is scaled along its own
    axes. The service applies the engine's rules for the radius of a sphere or a capsule.
    """
    if not isinstance(shape, (Box, Sphere, Capsule)):
        return component
    x, y, z = map(abs, component.scale)
    rotation = compose(component.rotation, shape.rotation)
    return Transform(component.apply(shape.centre), rotation, (x, y, z))


def is_skewed(shape: Shape, component: Transform) -> bool:
    """Whether a turned primitive is scaled unevenly or mirrored, and so parts from its mesh."""
    if not isinstance(shape, (Box, Capsule)) or math.isclose(abs(shape.rotation[3]), 1.0):
        return False
    return not math.isclose(min(component.scale), max(component.scale), rel_tol=1e-4)


def describe(shape: Shape) -> Json:
    """The shape's entry in a level file."""
    if isinstance(shape, Box):
        _require_finite([shape.half_extent])
        return {"box": {"half_extent": [max(abs(half), THINNEST) for half in shape.half_extent]}}
    if isinstance(shape, Sphere):
        return {"sphere": {"radius": _radius(shape.radius)}}
    if isinstance(shape, Capsule):
        _require_finite([[shape.half_height]])
        half_height = max(shape.half_height, shape.radius)
        return {"capsule": {"radius": _radius(shape.radius), "half_height": half_height}}
    if isinstance(shape, Hull):
        return {"convex": {"vertices": _hull_points(shape.vertices)}}
    if isinstance(shape, Mesh):
        if not shape.triangles:
            raise UnusableShapeError("a mesh has no triangles with collision")
        mesh = {"vertices": _rounded(shape.vertices), "triangles": shape.triangles}
        return {"mesh": {**mesh, "double_sided": shape.double_sided}}
    spacing = [shape.spacing, shape.spacing]
    return {"heightfield": {"spacing": spacing, "heights": shape.heights, "holes": shape.holes}}


def _require_finite(rows: Iterable[Iterable[float]]) -> None:
    if not all(math.isfinite(number) for row in rows for number in row):
        raise UnusableShapeError("a shape has a number that is not finite")


def _radius(radius: float) -> float:
    if not 0.0 < radius < math.inf:
        raise UnusableShapeError("a sphere or capsule has no radius")
    return radius


def _rounded(points: Sequence[Vector]) -> list[Vector]:
    """To 0.1 µm, which halves the file and survives a scale of 1,000."""
    _require_finite(points)
    return [(round(x, 5), round(y, 5), round(z, 5)) for x, y, z in points]


def _hull_points(vertices: Sequence[Vector]) -> list[Vector]:
    points = list(dict.fromkeys(_rounded(vertices)))
    if len(points) > MOST_HULL_POINTS:
        raise UnusableShapeError(f"a hull has more than {MOST_HULL_POINTS} points")
    edges = [subtract(point, points[0]) for point in points]
    longest = max(edges, key=lambda edge: math.hypot(*edge), default=ZERO)
    width = THINNEST * math.hypot(*longest)
    if not any(math.hypot(*cross(edge, longest)) > width for edge in edges):
        raise UnusableShapeError("a hull's points all lie on one line")
    return points
