"""A terrain: its height at each texel, and what its own ridges hide."""

from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, batches
from ..geometry import as_complex, cross, dot, length
from .obstacles import Obstacles
from .shadows import BATCH, Canvas, Eye, inside, left_of
from .texels import Spans, Texels


class Ground:
    def __init__(self, texels: Texels, mesh: Obstacles, over: "Ground | None" = None) -> None:
        """One that lies `over` another ground, as floors do, is nowhere lower than that."""
        self._texels = texels
        self.mesh = mesh
        self._over = over
        corners = mesh.corners
        normal = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        # 1 for a triangle that runs counter-clockwise seen from above, -1 for the other way, 0 for an upright one.
        self._winding = np.sign(normal[:, 2]) * (np.abs(normal[:, 2]) > 1e-9 * length(normal))
        self._slopes = _slopes(normal)

    @cached_property
    def heights(self) -> Floats:
        """Flat (H W,): the highest triangle over each texel's centre, or 0 where there is none."""
        texels = self._texels
        heights = np.full(texels.count, -np.inf)
        level = np.flatnonzero(self._winding)
        canvas = Canvas(texels, [Eye(0, 0, 0, np.inf)])
        slack = texels.step.min() * 1e-6
        low, high = self.mesh.boxes[1::2, level]
        for part in batches(np.minimum((high - low) / texels.step[1] + 1, texels.rows).astype(np.int64), BATCH):
            corners = self.mesh.corners[level[part]]
            winding = self._winding[level[part]]
            a = as_complex(corners).T
            lines = left_of(a, a[[1, 2, 0]]) * winding
            lines[2] += np.abs(a[[1, 2, 0]] - a) * slack  # a centre on an edge belongs to both triangles
            rows = canvas.rows(low[part] - slack, high[part] + slack)
            slopes = self._slopes[level[part]]
            planes = np.array([*slopes.T, corners[:, 0, 2] - dot(slopes, corners[:, 0, :2])])
            for texel, z in canvas.raster(rows, canvas.spans(rows, *inside(lines, rows)), planes):
                np.maximum.at(heights, texel, z)
        if self._over is None:
            heights[heights == -np.inf] = 0
            return heights
        return np.maximum(heights, self._over.heights, out=heights)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest of the heights."""
        return float(self.heights.min()), float(self.heights.max())

    def unhidden(self, canvas: Canvas, field: Spans, lift: float) -> Spans | None:
        """The part of `field` where the terrain does not hide a target `lift` above it.

        It takes a terrain that, within reach, is one sheet under the eye, which no line of sight comes onto from
        outside. Then a target is hidden just where a ridge or the rim passes above the line to it. Else it gives None.
        """
        eye = canvas.eyes[0]
        rounding = self.mesh.rounding
        close = self.mesh.near(eye.x, eye.y, eye.sight_range)
        corners = self.mesh.corners[close] - eye.place
        winding = self._winding[close]
        if lift < 0 or not len(close) or not (winding * winding[0] > 0).all():
            return None
        a = as_complex(corners).T
        b = a[[1, 2, 0]]
        outward = left_of(a, b)[2] * winding
        slack = np.abs(b - a) * rounding
        under = dot(self._slopes[close], corners[:, 0, :2]) - corners[:, 0, 2]  # how far its plane is under the eye
        neighbour = self._neighbours[:, close]
        below = under[(outward >= -slack).all(axis=0)]
        if not len(below) or below.min() <= 4 * rounding or np.ptp(below) > 16 * rounding:
            return None
        if (neighbour == -2).any() or ((neighbour == -1) & (outward <= slack)).any():
            return None

        faces_eye = np.zeros(len(self._winding) + 1, bool)
        faces_eye[close] = under > 0
        side, triangle = np.nonzero((under > 0) & ~faces_eye[neighbour] & (outward > 1e-6 * slack))
        start = corners[triangle, side]
        end = corners[triangle, (side + 1) % 3]
        start, end = (start, end) if winding[0] > 0 else (end, start)
        # A target on a surface is not behind it.
        planes = np.array([*_slopes(cross(start, end)).T, np.full(len(side), eye.z - lift - 4 * rounding)])
        start, end = as_complex(start), as_complex(end)
        extra = (end - start) * (rounding / np.abs(end - start))  # no crack between ridges
        start = start - extra
        end = end + extra
        hidden = np.zeros(self._texels.count, bool)
        for part in batches(np.full(len(side), self._texels.rows), 64 * BATCH):
            rows, shadow = canvas.behind(start[part], end[part], canvas.reach)
            for texel, z in canvas.raster(rows, shadow, planes[:, part]):
                hidden[texel[self.heights[texel] < z]] = True
        texel = field.indices()
        return Spans.of(texel[~hidden[texel]])

    @cached_property
    def _neighbours(self) -> Ints:
        """(3, T): the triangle across each side; -1 at the rim, and -2 where the sheet folds over or branches."""
        edge, sides = self.mesh.edge_of_side, self.mesh.sides
        triangle = np.arange(len(edge)) // 3
        count = np.bincount(edge)[edge]
        other = np.bincount(edge, triangle)[edge].astype(np.int64) - triangle
        joined: Bools = (count == 2) & (np.bincount(edge, np.sign(sides[:, 1] - sides[:, 0]))[edge] == 0)
        return np.where(joined, other, np.where(count == 1, -1, -2)).reshape(-1, 3).T


def _slopes(normals: Floats) -> Floats:
    """(N, 2): how planes rise along x and y."""
    return -normals[:, :2] / np.where(normals[:, 2:] == 0, 1, normals[:, 2:])
