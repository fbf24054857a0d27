"""Obstacles that are floors. Sight in 3D looks at the ground, so a floor that lay on it would hide all of itself.

A floor raises the ground to its own top. These are floors, up to a step above what the viewer stands on:
- a *slab*, an object or a piece of one that is wide, thin and filled, such as a floor tile;
- where the viewer is on an obstacle, the gentle faces of that piece, and any others that are flush with it.
"""

from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, extremes
from ..geometry import cross, cross2, length
from .ground import Ground
from .obstacles import Obstacles
from .shadows import Eye
from .texels import Texels

# A step, and how far feet may be off what they stand on, as a share of the eye's height.
STEP = 0.25
# The floors of two objects are flush within this share of a step.
FLUSH = 0.125
# A slab is at most this thick for its width, and its upper faces fill this share of its box at any turn about Z.
THIN = 1 / 12
FILLED = 0.4
# The least upward part of a gentle face's normal, and of a level one's.
GENTLE, LEVEL = 0.5, 0.999


def surfaces_at(mesh: Obstacles, x: float, y: float) -> tuple[Ints, Floats]:
    """The triangles over or under a point of the plane, and their heights there."""
    close = mesh.near(x, y, mesh.rounding)
    if not len(close):
        return close, np.empty(0)
    corners = mesh.corners[close]
    flat = corners[..., :2] - (x, y)
    areas = cross2(flat[:, [1, 2, 0]], flat[:, [2, 0, 1]])
    total = areas.sum(axis=1, keepdims=True)
    weights = areas / np.where(total == 0, np.inf, total)
    over = (weights >= -1e-9).all(axis=1) & (total[:, 0] != 0)
    return close[over], (weights * corners[..., 2]).sum(axis=1)[over]


def ground_at(ground: Ground | None, x: float, y: float, otherwise: float = 0.0) -> float:
    return float(max(surfaces_at(ground.mesh, x, y)[1], default=otherwise)) if ground else otherwise


class Floors:
    def __init__(self, obstacles: Obstacles, ground: Ground | None, texels: Texels) -> None:
        self._obstacles = obstacles
        self._ground = ground
        self._texels = texels
        self._last: tuple[Bools, Ground] | None = None

    def for_eye(self, eye: Eye) -> Ground | None:
        """The ground, raised by what this eye takes for floors, if there are any."""
        obstacles = self._obstacles
        triangles, heights = surfaces_at(obstacles, eye.x, eye.y)
        under = self._underfoot(eye, triangles, heights)
        if under is None and not self._slabs.any():
            return None
        base = ground_at(self._ground, eye.x, eye.y)
        level = base if under is None else max(float(heights[under]), base)
        step = STEP * (eye.z - level)
        chosen = self._slabs.copy()
        if under is not None and level > base + 4 * obstacles.rounding:
            flush = np.abs(self._tops - level) <= FLUSH * step
            chosen |= self._gentle & (flush | (self._piece == self._piece[triangles[under]]))
        chosen &= (self._tops <= level + step) & (self._tops > self._lowest + 4 * obstacles.rounding)
        if not chosen.any():
            return None
        if self._last is None or not np.array_equal(self._last[0], chosen):
            self._last = chosen, self._surface(chosen)
        return self._last[1]

    def _underfoot(self, eye: Eye, triangles: Ints, heights: Floats) -> int | None:
        """Which of the surfaces at an eye's place its viewer stands on, or hovers over within a level."""
        feet = eye.z - eye.height
        slack = STEP * eye.height + 4 * self._obstacles.rounding
        if not len(below := np.flatnonzero(heights <= feet + slack)):
            return None
        under = int(below[heights[below].argmax()])
        stands = heights[under] >= feet - slack
        return under if stands or self._is_room_floor(triangles[under], heights[under], eye) else None

    def _is_room_floor(self, triangle: int, height: float, eye: Eye) -> bool:
        """Level, clear of the ground, and with walls up to the eye. The underside of a rock in a terrain is none."""
        is_level = abs(self._normals[triangle, 2]) > LEVEL * length(self._normals[triangle])
        is_clear = self._ground is None or height >= self._ground.span[1]
        return bool(is_level and is_clear and self._obstacles.bounds[1][self._piece[triangle], 2] >= eye.z)

    def _surface(self, chosen: Bools) -> Ground:
        """A slab counts as level with its top, so that its own grooves cast no shadows."""
        corners = self._obstacles.corners[chosen]
        slab = self._slabs[chosen]
        corners[slab, :, 2] = self._tops[chosen][slab, None]
        triangles = np.arange(3 * len(corners)).reshape(-1, 3)
        mesh = corners.reshape(-1, 3), triangles, triangles[:0, :2]
        rounding = self._obstacles.rounding
        under = self._ground or Ground(self._texels, Obstacles([], rounding))
        return Ground(self._texels, Obstacles([mesh], rounding), under)

    @cached_property
    def _normals(self) -> Floats:
        corners = self._obstacles.corners
        return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2

    @cached_property
    def _gentle(self) -> Bools:
        return np.abs(self._normals[:, 2]) > GENTLE * length(self._normals)

    @cached_property
    def _piece(self) -> Ints:
        return self._obstacles.piece[self._obstacles.triangles[:, 0]]

    @cached_property
    def _slab_tops(self) -> Floats:
        """Per triangle: the top of the slab that it is part of, or NaN. An object is asked before its pieces."""
        whole, parts = (self._tops_of_slabs(own) for own in (self._obstacles.object_of_vertex, self._obstacles.piece))
        return np.where(np.isnan(whole), parts, whole)

    def _tops_of_slabs(self, label_of_vertex: Ints) -> Floats:
        obstacles = self._obstacles
        low, high = extremes(label_of_vertex, obstacles.vertices, int(label_of_vertex.max(initial=-1)) + 1)
        label = label_of_vertex[obstacles.triangles[:, 0]]
        size = high - low
        # What is under the ground does not count toward the thickness.
        thickness: Floats = high[:, 2] - np.maximum(low[:, 2], self._lowest)
        slab: Bools = thickness <= THIN * size[:, :2].min(axis=1)
        if slab.any():
            upper = obstacles.corners[..., 2].max(axis=1) >= (low[label, 2] + high[label, 2]) / 2
            filled = np.zeros(len(slab))
            np.add.at(filled, label[upper], np.abs(self._normals[upper, 2]))
            slab &= filled >= FILLED * size[:, 0] * size[:, 1]
        return np.where(slab, high[:, 2], np.nan)[label]

    @cached_property
    def _slabs(self) -> Bools:
        return ~np.isnan(self._slab_tops)

    @cached_property
    def _tops(self) -> Floats:
        """Per triangle: its highest point, or that of its slab."""
        return np.fmax(self._slab_tops, self._obstacles.corners[..., 2].max(axis=1))

    @property
    def _lowest(self) -> float:
        return self._ground.span[0] if self._ground else 0.0
