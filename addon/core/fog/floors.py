"""Obstacles that are floors. Sight in 3D looks at the ground, so a floor that lay on it would hide all of itself.

A floor raises the ground to its own top. These are floors, up to a step above what the viewer stands on:
- a *slab*, an object or a piece of one that is wide, thin and filled, such as a floor tile;
- where the viewer is on an obstacle, the gentle faces of that piece, and any others that are flush with it.
"""

from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, extremes
from ..geometry import cross2, length
from .ground import Ground
from .mesh import Mesh
from .shadows import Eye
from .texels import Texels
from .tolerances import SAME_HEIGHT
from .triangles import normals

# A step, and how far feet may be off what they stand on, as a share of the eye's height.
STEP = 0.25
# The floors of two objects are flush within this share of a step.
FLUSH = 0.125
# A slab is at most this thick for its width, and its upper faces fill this share of its box at any turn about Z.
THIN = 1 / 12
FILLED = 0.4
# The least upward part of a face's unit normal: for a gentle one, at 60 degrees, and for a level one, at about 2.5.
GENTLE = 0.5
LEVEL = 0.999
# As a share of a triangle. A point this far outside it is still over it, so that one on an edge falls through no crack.
ON_EDGE = 1e-9


def surfaces_at(mesh: Mesh, x: float, y: float) -> tuple[Ints, Floats]:
    """The triangles over or under a point of the plane, and their heights there, by barycentric weights."""
    nearby = mesh.triangles_around(x, y, mesh.rounding)
    if not len(nearby):
        return nearby, np.empty(0)
    corners = mesh.corners[nearby]
    from_point = corners[..., :2] - (x, y)
    areas = cross2(from_point[:, [1, 2, 0]], from_point[:, [2, 0, 1]])
    total = areas.sum(axis=1, keepdims=True)
    weights = areas / np.where(total == 0, np.inf, total)
    over = (weights >= -ON_EDGE).all(axis=1) & (total[:, 0] != 0)
    return nearby[over], (weights * corners[..., 2]).sum(axis=1)[over]


def ground_at(ground: Ground | None, x: float, y: float, otherwise: float = 0.0) -> float:
    """The height of the highest surface of a ground at a point, or `otherwise` where it has none."""
    if ground is None:
        return otherwise
    _, heights = surfaces_at(ground.mesh, x, y)
    return float(max(heights, default=otherwise))


class Floors:
    def __init__(self, obstacles: Mesh, ground: Ground | None, texels: Texels) -> None:
        self._obstacles = obstacles
        self._ground = ground
        self._texels = texels
        self._same_height = SAME_HEIGHT * obstacles.rounding
        # Most eyes choose the same floors as the one before, and need not have their heights found again.
        self._last: tuple[Bools, Ground] | None = None

    def for_eye(self, eye: Eye, absent: Bools | None = None) -> Ground | None:
        """The ground, raised by what this eye takes for floors, if there are any. Some objects may be `absent`."""
        obstacles = self._obstacles
        triangles, heights = surfaces_at(obstacles, eye.x, eye.y)
        if absent is not None:
            counts = ~absent[obstacles.object_of_vertex[obstacles.triangles[triangles, 0]]]
            triangles, heights = triangles[counts], heights[counts]
        underfoot = self._underfoot(eye, triangles, heights)
        if underfoot is None and not self._is_slab.any():
            return None
        ground_z = ground_at(self._ground, eye.x, eye.y)
        floor_z = ground_z if underfoot is None else max(float(heights[underfoot]), ground_z)
        step = STEP * (eye.z - floor_z)
        is_floor = self._is_slab.copy()
        if underfoot is not None and floor_z > ground_z + self._same_height:
            is_floor |= self._continuing(triangles[underfoot], floor_z, step)
        is_floor &= (self._tops <= floor_z + step) & (self._tops > self._lowest_ground + self._same_height)
        if absent is not None:
            is_floor[is_floor] = ~absent[obstacles.object_of_vertex[obstacles.triangles[is_floor, 0]]]
        if not is_floor.any():
            return None
        if self._last is None or not np.array_equal(self._last[0], is_floor):
            self._last = is_floor, self._raised_ground(is_floor)
        return self._last[1]

    def _underfoot(self, eye: Eye, triangles: Ints, heights: Floats) -> int | None:
        """Which of the surfaces at an eye's place its viewer stands on, or hovers over within a room."""
        feet = eye.z - eye.height
        slack = STEP * eye.height + self._same_height
        below = np.flatnonzero(heights <= feet + slack)
        if not len(below):
            return None
        highest = int(below[heights[below].argmax()])
        stands = heights[highest] >= feet - slack
        return highest if stands or self._is_room_floor(triangles[highest], heights[highest], eye) else None

    def _is_room_floor(self, triangle: int, height: float, eye: Eye) -> bool:
        """Level, clear of the ground, and with walls up to the eye. The underside of a rock in a terrain is none."""
        normal = self._area_normals[triangle]
        is_level = abs(normal[2]) > LEVEL * length(normal)
        is_clear = self._ground is None or height >= self._ground.height_range[1]
        piece = self._obstacles.piece_of_triangle[triangle]
        return bool(is_level and is_clear and self._obstacles.piece_bounds[1][piece, 2] >= eye.z)

    def _continuing(self, triangle: int, floor_z: float, step: float) -> Bools:
        """The gentle faces that are of the same piece as the triangle underfoot, or flush with it."""
        piece = self._obstacles.piece_of_triangle
        is_flush = np.abs(self._tops - floor_z) <= FLUSH * step
        return self._is_gentle & (is_flush | (piece == piece[triangle]))

    def _raised_ground(self, is_floor: Bools) -> Ground:
        """A slab counts as level with its top, so that its own grooves cast no shadows."""
        corners = self._obstacles.corners[is_floor]
        is_slab = self._is_slab[is_floor]
        corners[is_slab, :, 2] = self._tops[is_floor][is_slab, None]
        triangles = np.arange(3 * len(corners)).reshape(-1, 3)
        no_edges = np.empty((0, 2), np.int64)
        rounding = self._obstacles.rounding
        floors = Mesh([(corners.reshape(-1, 3), triangles, no_edges)], rounding)
        beneath = self._ground or Ground(self._texels, Mesh([], rounding))
        return Ground(self._texels, floors, over=beneath)

    @cached_property
    def _area_normals(self) -> Floats:
        """Per triangle: its normal times its area."""
        return normals(self._obstacles.corners) / 2

    @cached_property
    def _is_gentle(self) -> Bools:
        return np.abs(self._area_normals[:, 2]) > GENTLE * length(self._area_normals)

    @cached_property
    def _slab_tops(self) -> Floats:
        """Per triangle: the top of the slab that it is part of, or NaN. An object is asked before its pieces."""
        by_object = self._slab_tops_by(self._obstacles.object_of_vertex)
        by_piece = self._slab_tops_by(self._obstacles.piece_of_vertex)
        return np.where(np.isnan(by_object), by_piece, by_object)

    def _slab_tops_by(self, label_of_vertex: Ints) -> Floats:
        """Per triangle: the top of all that has its label, if that is a slab, or NaN."""
        obstacles = self._obstacles
        label_count = int(label_of_vertex.max(initial=-1)) + 1
        low, high = extremes(label_of_vertex, obstacles.vertices, label_count)
        label = label_of_vertex[obstacles.triangles[:, 0]]
        size = high - low
        # What is under the ground does not count toward the thickness.
        thickness: Floats = high[:, 2] - np.maximum(low[:, 2], self._lowest_ground)
        is_slab: Bools = thickness <= THIN * size[:, :2].min(axis=1)
        if is_slab.any():
            is_upper = obstacles.corners[..., 2].max(axis=1) >= (low[label, 2] + high[label, 2]) / 2
            covered = np.zeros(label_count)
            np.add.at(covered, label[is_upper], np.abs(self._area_normals[is_upper, 2]))
            is_slab &= covered >= FILLED * size[:, 0] * size[:, 1]
        return np.where(is_slab, high[:, 2], np.nan)[label]

    @cached_property
    def _is_slab(self) -> Bools:
        return ~np.isnan(self._slab_tops)

    @cached_property
    def _tops(self) -> Floats:
        """Per triangle: its highest point, or that of its slab."""
        return np.fmax(self._slab_tops, self._obstacles.corners[..., 2].max(axis=1))

    @property
    def _lowest_ground(self) -> float:
        return self._ground.height_range[0] if self._ground else 0.0
