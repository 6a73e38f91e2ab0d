"""Rebuilds a landscape component's heightfield from line traces, since Python is not shown it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Optional

from .geometry import Transform, Vector, rotate
from .shapes import Heightfield, UnusableShapeError

Trace = Callable[[Vector, Vector], Optional[Vector]]
"""The first hit on the component between two points, all in world space."""

SECTION_QUADS = (7, 15, 31, 63, 127, 255)
"""A component is 1 by 1 or 2 by 2 sections, of one of these sizes."""

STEPS_PER_UNIT = 128
"""Heights are 16-bit samples: (h − 32768) / 128, before the actor's scale."""

BEYOND_ANY_HEIGHT = 257.0

INSET = 1e-4
"""How far inside a cell its corner is traced, in cells. A ray along an edge can miss both sides."""


def quads_across(transform: Transform, bounds_half_extent: Vector) -> int:
    """A component's size in quads, from the half extent of its bounds in the world."""
    if abs(rotate(transform.rotation, (0.0, 0.0, 1.0))[2]) < 1.0 - 1e-9:
        raise UnusableShapeError("the landscape is tilted")
    along_x, along_y, _ = rotate(transform.rotation, (1.0, 0.0, 0.0))
    quad_width = abs(along_x * transform.scale[0]) + abs(along_y * transform.scale[1])
    width = 2.0 * bounds_half_extent[0]
    for quads in (*SECTION_QUADS, *(2 * quads for quads in SECTION_QUADS)):
        if abs(width - quads * quad_width) < 0.5 * quad_width:
            return quads
    raise UnusableShapeError("the landscape component's bounds fit no known size")


def cells_across(quads: int, mip_level: int) -> int:
    """How many collision cells span a component. Each mip level halves a section's vertices."""
    sections = 1 if quads in SECTION_QUADS else 2
    return sections * max(((quads // sections + 1) >> mip_level) - 1, 1)


def sample(transform: Transform, quads: int, cells: int, trace: Trace) -> tuple[Heightfield, float]:
    """The heightfield, and how far it is from the traces at the middles of its cells, in cm.

    The middles give the holes, and the corners the heights. The distance is a check: it is near 0
    only if the grid and its diagonals are the engine's.
    """
    spacing = quads / cells
    up = rotate(transform.rotation, (0.0, 0.0, 1.0))[2] * transform.scale[2]

    def height_at(column: float, row: float) -> float | None:
        x, y = column * spacing, row * spacing
        above, below = (x, y, BEYOND_ANY_HEIGHT), (x, y, -BEYOND_ANY_HEIGHT)
        hit = trace(transform.apply(above), transform.apply(below))
        return None if hit is None else (hit[2] - transform.location[2]) / up

    grid = [(column, row) for row in range(cells) for column in range(cells)]
    traced = ((cell, height_at(cell[0] + 0.5, cell[1] + 0.5)) for cell in grid)
    middles = {cell: height for cell, height in traced if height is not None}
    if not middles:
        raise UnusableShapeError("no trace hit the landscape component: it may be one whole hole")
    # A corner with only holes around it needs some height, and this one keeps the bounds tight.
    filler = next(iter(middles.values()))

    def corner(column: int, row: int) -> float:
        for back_x, back_y in ((0, 0), (1, 0), (0, 1), (1, 1)):
            if (column - back_x, row - back_y) in middles:
                x, y = column + INSET * (1 - 2 * back_x), row + INSET * (1 - 2 * back_y)
                if (height := height_at(x, y)) is not None:
                    return height
        return filler

    heights = [
        [round(corner(x, y) * STEPS_PER_UNIT) / STEPS_PER_UNIT for x in range(cells + 1)]
        for y in range(cells + 1)
    ]
    error = max(
        abs((heights[y][x] + heights[y + 1][x + 1]) / 2.0 - height)
        for (x, y), height in middles.items()
    )
    holes = [cell for cell in grid if cell not in middles]
    return Heightfield(spacing, heights, holes), error * abs(up)
