"""A terrain, and its height at each texel.

The heights are a depth buffer seen from above: each triangle is filled by scanlines, and a texel keeps the highest.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, batches
from ..geometry import as_complex, dot, length
from . import ridges, triangles
from .mesh import Mesh
from .scanlines import inside, left_of
from .shadows import Canvas, Eye
from .texels import Spans, Texels
from .tolerances import TEXEL_SLACK

# A triangle whose unit normal rises by no more than this is upright. It covers no area, and its slopes are noise.
UPRIGHT = 1e-9
# Rows of triangles that are held at once.
ROWS_AT_ONCE = 1 << 15


class Ground:
    def __init__(self, texels: Texels, mesh: Mesh, over: "Ground | None" = None) -> None:
        """One that lies `over` another ground, as floors do, is nowhere lower than that."""
        self._texels = texels
        self.mesh = mesh
        self._over = over
        normal = triangles.normals(mesh.corners)
        # 1 for a triangle that runs counter-clockwise seen from above, -1 for the other way, 0 for an upright one.
        self._winding = np.sign(normal[:, 2]) * (np.abs(normal[:, 2]) > UPRIGHT * length(normal))
        self._slopes = triangles.slopes(normal)
        self._ridges = ridges.RidgeFinder(mesh, self._winding, self._slopes)

    @cached_property
    def heights(self) -> Floats:
        """Flat (H W,): the highest triangle over each texel's centre, or 0 where there is none."""
        heights = np.full(self._texels.count, -np.inf)
        covering = np.flatnonzero(self._winding)
        bottom, top = self.mesh.boxes[1::2, covering]
        for part in batches(self._texels.rows_within(top - bottom), ROWS_AT_ONCE):
            for texel, z in self._raster(covering[part]):
                np.maximum.at(heights, texel, z)
        if self._over is None:
            heights[heights == -np.inf] = 0
            return heights
        return np.maximum(heights, self._over.heights, out=heights)

    def _raster(self, triangle: Ints) -> Iterator[tuple[Ints, Floats]]:
        """In batches, the texels under some triangles, and the triangles' heights there."""
        corners = self.mesh.corners[triangle]
        start = as_complex(corners).T
        end = start[[1, 2, 0]]
        slack = self._texels.step.min() * TEXEL_SLACK  # a centre on an edge belongs to both triangles
        half_planes = left_of(start, end) * self._winding[triangle]
        half_planes[2] += np.abs(end - start) * slack

        slopes = self._slopes[triangle]
        at_origin = corners[:, 0, 2] - dot(slopes, corners[:, 0, :2])
        # A canvas counts from its eye. This one is at the origin, and has all the map in range.
        canvas = Canvas(self._texels, [Eye(0, 0, 0, np.inf)])
        bottom, top = self.mesh.boxes[1::2, triangle]
        rows = canvas.rows(bottom - slack, top + slack)
        spans = canvas.spans(rows, *inside(half_planes, rows))
        return canvas.raster(rows, spans, np.array([*slopes.T, at_origin]))

    @cached_property
    def height_range(self) -> tuple[float, float]:
        """The least and the greatest of the heights."""
        return float(self.heights.min()), float(self.heights.max())

    def unhidden(self, canvas: Canvas, field: Spans, target_height: float) -> Spans | None:
        """The part of `field` where the terrain does not hide a target above it from the canvas's one eye.

        None if its ridges cannot tell (`ridges.py`). The caller must then take its triangles as any others.
        """
        if target_height < 0:  # a buried target is hidden without any ridge
            return None
        found = self._ridges.seen_from(canvas.eyes[0])
        if found is None:
            return None
        return ridges.seen(canvas, field, found, self.heights, target_height, self.mesh.rounding)
