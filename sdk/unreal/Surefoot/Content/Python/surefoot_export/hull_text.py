"""Reads a convex element from its `export_text()`, since Python is not shown its vertices."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .geometry import ONE, UNTURNED, ZERO, Transform, Vector
from .shapes import Hull, UnusableShapeError

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_INNERMOST = re.compile(r"\(([^()]*)\)")


def parse_hull(text: str) -> Hull:
    """The hull of a `KConvexElem`, with the element's own transform applied."""
    text = _QUOTED.sub("", text)  # An element's name may hold anything.
    points = _INNERMOST.findall(_member(text, "VertexData"))
    if not points:
        raise UnusableShapeError("a hull's vertices cannot be read")
    frame = _member(text, "Transform")
    x, y, z, w = _numbers(_member(frame, "Rotation"), UNTURNED)
    transform = Transform(
        _vector(_member(frame, "Translation"), ZERO),
        (x, y, z, w),
        _vector(_member(frame, "Scale3D"), ONE),
    )
    return Hull([transform.apply(_vector(point, ZERO)) for point in points])


def _member(text: str, name: str) -> str:
    """What is within the brackets after `name=`. The engine leaves out what has its default."""
    opening = re.search(rf"\b{name}=\(", text)
    if opening is None:
        return ""
    depth = 1
    for at in range(opening.end(), len(text)):
        depth += {"(": 1, ")": -1}.get(text[at], 0)
        if depth == 0:
            return text[opening.end() : at]
    raise UnusableShapeError("a hull's text is cut short")


def _numbers(text: str, defaults: Sequence[float]) -> list[float]:
    given = dict(re.findall(r"\b([XYZW])=([^,]*)", text))
    try:
        return [float(given.get(axis, default)) for axis, default in zip("XYZW", defaults)]
    except ValueError as error:
        raise UnusableShapeError("a hull's text has a number that cannot be read") from error


def _vector(text: str, default: Vector) -> Vector:
    x, y, z = _numbers(text, default)
    return (x, y, z)
