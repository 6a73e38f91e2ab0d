"""A landscape component that can be traced."""

import math

from surefoot_export.geometry import rotate, subtract


class Terrain:
    """Cells are split from their lowest corner to their highest. A ray along an edge misses."""

    def __init__(self, transform, heights, holes=(), spacing=1.0):
        self.transform, self.heights, self.holes, self.spacing = transform, heights, holes, spacing

    def trace(self, start, _end):
        x, y, z, w = self.transform.rotation
        local = rotate((-x, -y, -z, w), subtract(start, self.transform.location))
        x, y = (local[axis] / self.transform.scale[axis] for axis in (0, 1))
        (u, column), (v, row) = (math.modf(it / self.spacing) for it in (x, y))
        column, row, cells = int(column), int(row), len(self.heights) - 1
        on_edge = min(u, v, 1 - u, 1 - v) < 1e-6
        if on_edge or max(column, row) >= cells or (column, row) in self.holes:
            return None
        near, far = self.heights[row][column], self.heights[row + 1][column + 1]
        side = self.heights[row][column + 1] if u > v else self.heights[row + 1][column]
        height = near + (side - near) * max(u, v) + (far - side) * min(u, v)
        return self.transform.apply((x, y, height))
