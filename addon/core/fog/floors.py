"""Obstacles that are floors. Sight in 3D looks at the ground, so a floor that lay on it would hide all of itself.

A floor raises the ground to its own top. These are floors, up to a step above what the viewer stands on:
- a *slab*, an object that is wide, thin and filled, such as a floor tile;
- where the viewer's feet are on an obstacle, the gentle faces of that piece, and any others that are flush with it.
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
THIN, FILLED = 1 / 12, 0.4
# The least upward part of a gentle face's normal.
GENTLE = 0.5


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
        self._obstacles, self._ground, self._texels = obstacles, ground, texels
        self._last: tuple[Bools, Ground] | None = None

    def for_eye(self, eye: Eye) -> Ground | None:
        """The ground, raised by what this eye takes for floors, if there are any."""
        obstacles = self._obstacles
        triangles, heights = surfaces_at(obstacles, eye.x, eye.y)
        miss = np.abs(heights - (eye.z - eye.height))
        stands = bool(len(miss)) and miss.min() <= STEP * eye.height + 4 * obstacles.rounding
        if not stands and not self._slabs.any():
            return None
        base = ground_at(self._ground, eye.x, eye.y)
        level = max(float(heights[miss.argmin()]), base) if stands else base
        step = STEP * (eye.z - level)
        chosen = self._slabs.copy()
        if stands and level > base + 4 * obstacles.rounding:
            piece = obstacles.piece[obstacles.triangles[:, 0]]
            flush = np.abs(self._tops - level) <= FLUSH * step
            chosen |= self._gentle & (flush | (piece == piece[triangles[miss.argmin()]]))
        lowest = self._ground.span[0] if self._ground else 0
        chosen &= (self._tops <= level + step) & (self._tops > lowest + 4 * obstacles.rounding)
        if not chosen.any():
            return None
        if self._last is None or not np.array_equal(self._last[0], chosen):
            self._last = chosen, self._surface(chosen)
        return self._last[1]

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
    def _owner(self) -> Ints:
        return self._obstacles.object_of_vertex[self._obstacles.triangles[:, 0]]

    @cached_property
    def _object_bounds(self) -> tuple[Floats, Floats]:
        owner = self._obstacles.object_of_vertex
        return extremes(owner, self._obstacles.vertices, int(owner.max(initial=-1)) + 1)

    @cached_property
    def _slabs(self) -> Bools:
        """Per triangle: whether it is part of a slab."""
        low, high = (bound[self._owner] for bound in self._object_bounds)
        size = high - low
        thin = size[:, 2] <= THIN * size[:, :2].min(axis=1)
        if not thin.any():
            return thin
        upper = self._obstacles.corners[..., 2].max(axis=1) >= (low[:, 2] + high[:, 2]) / 2
        covered = np.bincount(self._owner, np.abs(self._normals[:, 2]) * upper)[self._owner]
        return thin & (covered >= FILLED * size[:, 0] * size[:, 1])

    @cached_property
    def _tops(self) -> Floats:
        """Per triangle: its highest point, or that of its slab."""
        return np.where(
            self._slabs, self._object_bounds[1][self._owner, 2], self._obstacles.corners[..., 2].max(axis=1)
        )
