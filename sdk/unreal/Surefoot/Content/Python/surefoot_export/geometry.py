"""Vectors, rotations and transforms, with Unreal's conventions."""

from __future__ import annotations

import math
from dataclasses import dataclass

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""As (x, y, z, w)."""

ZERO: Vector = (0.0, 0.0, 0.0)
ONE: Vector = (1.0, 1.0, 1.0)
UNTURNED: Quaternion = (0.0, 0.0, 0.0, 1.0)


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def subtract(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def multiply(a: Vector, b: Vector) -> Vector:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


def times(a: Vector, factor: float) -> Vector:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def rotate(rotation: Quaternion, point: Vector) -> Vector:
    axis = rotation[:3]
    twist = times(cross(axis, point), 2.0)
    return add(add(point, times(twist, rotation[3])), cross(axis, twist))


def compose(outer: Quaternion, inner: Quaternion) -> Quaternion:
    """The rotation that is `inner` and then `outer`."""
    a, b = outer[:3], inner[:3]
    axis = add(add(times(b, outer[3]), times(a, inner[3])), cross(a, b))
    return (*axis, outer[3] * inner[3] - sum(multiply(a, b)))


def from_rotator(*, pitch: float = 0.0, yaw: float = 0.0, roll: float = 0.0) -> Quaternion:
    """From degrees. Roll takes +Z towards +Y, then pitch +X towards +Z, then yaw +X towards +Y."""
    p, y, r = (math.radians(angle) / 2.0 for angle in (pitch, yaw, roll))
    rolled = (-math.sin(r), 0.0, 0.0, math.cos(r))
    pitched = (0.0, -math.sin(p), 0.0, math.cos(p))
    return compose((0.0, 0.0, math.sin(y), math.cos(y)), compose(pitched, rolled))


@dataclass(frozen=True)
class Transform:
    """Scales, then turns, then moves. The scale may be uneven or negative."""

    location: Vector = ZERO
    rotation: Quaternion = UNTURNED
    scale: Vector = ONE

    def apply(self, point: Vector) -> Vector:
        return add(self.location, rotate(self.rotation, multiply(self.scale, point)))

    def is_finite(self) -> bool:
        return all(map(math.isfinite, (*self.location, *self.rotation, *self.scale)))
