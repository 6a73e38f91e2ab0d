"""Collects components into a level in Surefoot's native JSON format."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .geometry import ONE, UNTURNED, Transform
from .report import Finding, Report
from .shapes import Box, Hull, Json, Mesh, Shape, UnusableShapeError, describe, is_skewed, placement

LEAST_SCALE = 1e-6
"""Below this a solid shape has no inside, and the service refuses it."""


@dataclass(frozen=True)
class Collision:
    """The shapes of an asset or of one component. Those with the same name are written once."""

    name: str
    shapes: Sequence[Shape]


@dataclass(frozen=True)
class Surface:
    """A component's rules for those who walk on it."""

    walkable_slope: str | dict[str, float] | None = None
    """As in the file: "unwalkable", or {"increase": degrees} or {"decrease": degrees}."""
    can_step_up: bool = True
    can_grip: bool = True


@dataclass(frozen=True)
class Body:
    """What makes a component movable in a match."""

    number: int
    frame: Transform
    """The component's own transform, whose location and rotation the plugin reports."""


@dataclass(frozen=True)
class Solid:
    """A component that blocks pawns."""

    label: str
    collision: Collision
    transforms: Sequence[Transform]
    """In world space: one, or one for each instance."""
    surface: Surface = field(default_factory=Surface)
    body: Body | None = None


@dataclass(frozen=True)
class Volume:
    """A physics volume."""

    label: str
    collision: Collision
    transform: Transform
    water: bool
    priority: int
    fluid_friction: float
    """In 1/s."""
    terminal_velocity: float
    """In cm/s."""


class Level:
    """The order of instances is part of a level's hash, so add components in a stable order."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._shapes: dict[str, Json] = {}
        self._instances: list[Json] = []
        self._volumes: list[Json] = []
        self._bodies: dict[int, Json] = {}

    def add_solid(self, solid: Solid) -> None:
        surface, body = solid.surface, solid.body
        if body and body.number in self._bodies:
            reason = "another movable component has the same body number: rename this one"
            self._report.add(Finding.MISSING, solid.label, reason)
            return
        rules: Json = {}
        if surface.walkable_slope is not None:
            rules["walkable_slope"] = surface.walkable_slope
        if not surface.can_step_up:
            rules["can_step_up"] = False
        if not surface.can_grip:
            rules["can_grip"] = False
        if body:
            rules["body"] = body.number
        placed = list(self._place(solid.label, solid.collision, solid.transforms))
        self._instances += [{**instance, **rules} for instance in placed]
        if body and placed:
            self._bodies[body.number] = {"body": body.number, **_pose(body.frame)}

    def add_volume(self, volume: Volume) -> None:
        if not all(isinstance(shape, (Box, Hull)) for shape in volume.collision.shapes):
            self._report.add(Finding.MISSING, volume.label, "a volume is not of boxes and hulls")
            return
        medium = {
            "water": volume.water,
            "priority": volume.priority,
            "fluid_friction": volume.fluid_friction,
            "terminal_velocity": volume.terminal_velocity,
        }
        placed = self._place(volume.label, volume.collision, [volume.transform])
        self._volumes += [{**part, **medium} for part in placed]

    def write(self, path: Path) -> Path:
        """Writes the report and the level, and returns the report's path."""
        path.parent.mkdir(parents=True, exist_ok=True)
        report_path = path.with_suffix(".report.txt")
        report_path.write_text(self._report.text(), encoding="utf-8")
        if not self._instances:
            raise ValueError(f"nothing that could be exported blocks pawns; see {report_path}")
        # A failure half way must not leave a broken level where a good one was.
        partial = path.with_suffix(".partial")
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(self._text())
        partial.replace(path)
        return report_path

    def _place(
        self, label: str, collision: Collision, transforms: Sequence[Transform]
    ) -> Iterator[Json]:
        if not collision.shapes:
            self._report.add(Finding.LEFT_OUT, label, "it has no simple collision")
        for index, shape in enumerate(collision.shapes):
            name = f"{collision.name}#{index}"
            try:
                if name not in self._shapes:
                    self._shapes[name] = describe(shape)
            except UnusableShapeError as error:
                self._report.add(Finding.MISSING, label, str(error))
                continue
            for transform in transforms:
                if self._can_place(label, shape, transform):
                    placed = placement(shape, transform)
                    scale = {} if placed.scale == ONE else {"scale": placed.scale}
                    yield {"shape": name, **_pose(placed), **scale}

    def _can_place(self, label: str, shape: Shape, transform: Transform) -> bool:
        if not transform.is_finite():
            self._report.add(Finding.MISSING, label, "its transform is not finite")
            return False
        flat_axes = sum(abs(factor) < LEAST_SCALE for factor in transform.scale)
        if flat_axes == 3:
            self._report.add(Finding.LEFT_OUT, label, "it, or an instance of it, has a scale of 0")
            return False
        if flat_axes and not isinstance(shape, Mesh):
            self._report.add(Finding.MISSING, label, "a solid shape has a scale of 0 on one axis")
            return False
        if is_skewed(shape, transform):
            reason = "a turned box or capsule is mirrored or scaled unevenly: use a hull"
            self._report.add(Finding.DOUBTFUL, label, reason)
        return True

    def _text(self) -> Iterator[str]:
        """An entry a line, so that the service's errors and a diff both point at one."""
        yield '{"version":1,\n"shapes":{'
        for index, (name, shape) in enumerate(self._shapes.items()):
            yield f"{',' if index else ''}\n{_compact(name)}:{_compact(shape)}"
        yield "\n}"
        bodies = list(self._bodies.values())
        lists = {"instances": self._instances, "bodies": bodies, "volumes": self._volumes}
        for key, entries in lists.items():
            yield f',\n"{key}":['
            for index, entry in enumerate(entries):
                yield f"{',' if index else ''}\n{_compact(entry)}"
            yield "\n]"
        yield "}\n"


def _pose(transform: Transform) -> Json:
    pose: Json = {"location": [round(part, 5) for part in transform.location]}
    if transform.rotation != UNTURNED:
        pose["rotation"] = [round(part, 12) for part in transform.rotation]
    return pose


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
