"""Where a person can stand in a level, and how tall they are, found by casting rays.

Rays are dropped through the level on a grid. Each surface that they meet with room above it is a spot. A *floor* is a
height that many spots share, which the top of a wall or a crate is not. Rays all round at eye height then tell how
roomy a spot is, and whether it is indoors.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ....core.arrays import Bools, Floats, Ints, offsets
from ....core.fog.bodies import Body
from ....core.fog.floors import THIN
from ....core.geometry import length

# In metres: a person's eye height, the lowest room that is built for one, and the highest that still is.
PERSON = 1.6
LOWEST_ROOM = 2.2
HIGHEST_ROOM = 50
# Rays to each side of the wished place, how many surfaces each goes through at most, and rays around a spot.
COLUMNS = 16
LAYERS = 32
AROUND = 12
# A surface can be stood on if its unit normal rises by this much.
WALKABLE = 0.9
# A spot has a footing if this share of the rays that slant down end near it. Those that slant up rise by this much.
FOOTED = 0.8
SLANT_UP = 0.3
# In eye heights. A spot closer than this to a wall may as well be within it.
ELBOW_ROOM = 0.1
# A floor has this share of the spots of the widest one, within a quarter of an eye height.
WIDE = 0.2
# A spot is indoors if this share of the rays around it meet something, and about as many as anywhere.
INDOORS = 0.75
# A viewer keeps this share of the level's size, and its own height, from walls and viewers, where there is room.
CLEARANCE = 1 / 25
# As a share of the level's size: how far beyond a surface a ray goes on from.
PAST = 1e-5
# Of two spots that are about as near, the one on the side that Blender first looks from is taken.
TOWARD_VIEW = np.array([0.45, -0.45, 0])


@dataclass(frozen=True, eq=False)
class Spot:
    place: Floats
    eye_height: float
    is_in_level: bool  # whether the bodies have a floor with walls on it, and are no mere things


def eye_height_for(room: float) -> float:
    """A person's, in a room or among walls of a height that people build. In a model it goes by that height."""
    metre = 1 / bpy.context.scene.unit_settings.scale_length
    if LOWEST_ROOM * metre <= room <= HIGHEST_ROOM * metre:
        return min(PERSON * metre, room / 1.5)
    return room / 2


class Survey:
    """Of `bodies` that stand on a `ground`, which is a floor wherever nothing lies on it."""

    def __init__(self, bodies: list[Body], ground: list[Body], low: Floats, high: Floats, wish: Floats) -> None:
        """It looks between the (3,) corners `low` and `high`, on a grid that starts from a wished place."""
        everything = [*ground, *bodies]
        starts = offsets(np.array([len(body.vertices) for body in everything], np.int64))
        vertices = np.concatenate([np.empty((0, 3)), *(body.vertices for body in everything)])
        triangles = [own for body, start in zip(everything, starts) for own in (body.triangles + start).tolist()]
        self._tree = BVHTree.FromPolygons(vertices.tolist(), triangles)
        self._ground_triangles = sum(len(body.triangles) for body in ground)
        self._size = float(max((high - low)[:2]))
        self._wish = np.clip(wish, low, high)
        columns = _grid(self._wish[:2], low[:2], high[:2])
        self._column_count = len(columns)
        sky = float(vertices[:, 2].max(initial=0)) + self._size * 0.01
        found = np.array([own for x, y in columns.tolist() for own in self._drop(x, y, sky)]).reshape(-1, 7)
        found = found[(found[:, 2] >= low[2]) & (found[:, 2] <= high[2])]
        self._places, self._headroom = found[:, :3], found[:, 3]
        self._is_ground, self._faces_up, self._has_ceiling = found[:, 4:].T > 0
        self._room = self._room_height(bodies)
        self.eye_height = eye_height_for(min(self._room, high[2] - low[2])) or self._size / 40

    def _drop(self, x: float, y: float, z: float) -> list[tuple[float, ...]]:
        """The gentle surfaces down one line: place, headroom, and whether it is ground, faces up and has a ceiling."""
        found: list[tuple[float, ...]] = []
        above, is_ceiling = inf, False
        for _ in range(LAYERS):
            hit, normal, triangle, _ = self._tree.ray_cast((x, y, z), (0, 0, -1))
            if hit is None or normal is None or triangle is None:
                break
            is_ground = triangle < self._ground_triangles
            if abs(normal.z) > WALKABLE or is_ground:
                found.append((x, y, hit.z, above - hit.z, is_ground, normal.z > 0, is_ceiling))
            above, is_ceiling = hit.z, normal.z < 0
            z = hit.z - PAST * self._size
        return found

    def _room_height(self, bodies: list[Body]) -> float:
        """That of most of the walls, or of most of the ceilings if those are lower."""
        walls = wall_height(bodies)
        rooms = self._headroom[self._faces_up & self._has_ceiling & (self._headroom > THIN * walls)]
        return min(walls, float(np.median(rooms))) if len(rooms) > WIDE * self._column_count else walls

    def spot(self, others: Floats, indoors: bool) -> Spot | None:
        """The nearest to the wished place that is clear of walls and (N, 3) other viewers, `indoors` if it can be."""
        has_room = self._headroom > 1.1 * self.eye_height
        # The back of a face is the underside of something, unless the whole level faces the wrong way.
        for is_right_way_up in (self._faces_up | self._is_ground, ~self._faces_up):
            around = self._surroundings(np.flatnonzero(has_room & is_right_way_up))
            if (is_floor := self._is_floor(around)).any():
                break
        else:
            return None
        places = self._places[around.spots]
        from_others = length(places[:, None] - others).min(axis=1, initial=inf)
        clearance = np.minimum(around.reaches.min(axis=1), from_others)
        is_indoors = around.indoors(is_floor)
        chosen = is_indoors if indoors and is_indoors.any() else is_floor
        chosen = chosen & (clearance >= min(max(CLEARANCE * self._size, self.eye_height), clearance[chosen].max() / 2))
        away = places[chosen] - self._wish
        place = places[chosen][(length(away) - away @ TOWARD_VIEW).argmin()]
        share = np.count_nonzero(is_floor & (around.walls > 0)) / self._column_count
        return Spot(place, self.eye_height, is_in_level=bool(share >= WIDE or is_indoors.any()))

    def _surroundings(self, spots: Ints) -> "_Surroundings":
        reaches, is_back = self._rays(spots, rise=0)
        # Rays that slant down meet the floor soon, unless the spot is on a ledge or a wall.
        down, _ = self._rays(spots, rise=-1)
        up, _ = self._rays(spots, rise=SLANT_UP)
        is_footed = (down <= 2 * self.eye_height).mean(axis=1) >= FOOTED
        return _Surroundings(spots, reaches, is_back.mean(axis=1) > 0.5, is_footed, np.isfinite(up).sum(axis=1))

    def _rays(self, spots: Ints, rise: float) -> tuple[Floats, Bools]:
        """(N, AROUND) from the eye at each spot: how far a ray goes, and whether it ends on the back of a face."""
        turns = (np.arange(AROUND) + 0.25) * 2 * np.pi / AROUND
        ways = [Vector((np.cos(turn), np.sin(turn), rise)) for turn in turns]
        eyes = np.add(self._places[spots], (0, 0, self.eye_height)).tolist()
        hits: list[Any] = [(self._tree.ray_cast(eye, way), way) for eye in eyes for way in ways]
        found = [(inf, 0) if hit[1] is None else (hit[3], hit[1].dot(way)) for hit, way in hits]
        distance, facing = np.array(found).reshape(-1, AROUND, 2).transpose(2, 0, 1)
        return distance, facing > 0

    def _is_floor(self, around: "_Surroundings") -> Bools:
        # Among the backs of faces, a spot is within a solid, unless that is open above or wide enough to be a room.
        headroom = self._headroom[around.spots]
        is_free = ~around.sees_backs | np.isinf(headroom) | (np.median(around.reaches, axis=1) > headroom)
        is_free &= around.reaches.min(axis=1) > ELBOW_ROOM * self.eye_height
        # Nothing stands on a roof.
        is_ground = self._is_ground[around.spots]
        counts = is_free & (is_ground | (around.is_footed & (around.walls > 0)))
        # Indoors and out are measured apart, or the land around a castle would outweigh its floors.
        is_indoors = around.indoors(counts)
        heights = self._places[around.spots, 2]
        is_wide = np.zeros(len(heights), bool)
        for own in (is_indoors, counts & ~is_indoors):
            ranked = np.sort(heights[own])
            step = self.eye_height / 4
            alike = ranked.searchsorted(heights[own] + step) - ranked.searchsorted(heights[own] - step)
            is_wide[own] = alike >= WIDE * max(alike.max(initial=0), np.count_nonzero(is_ground & own))
        return counts & (is_wide | is_ground)


@dataclass(frozen=True, eq=False)
class _Surroundings:
    spots: Ints
    reaches: Floats  # (N, AROUND): of level rays
    sees_backs: Bools
    is_footed: Bools
    high_walls: Ints  # how many rays that slant up meet something

    @property
    def walls(self) -> Ints:
        """How many level rays do."""
        return np.isfinite(self.reaches).sum(axis=1)

    def indoors(self, among: Bools) -> Bools:
        """Those of some spots that are about as shut in as any. Between roofs one is not: there the walls are low."""
        is_walled = among & (self.walls >= max(INDOORS * AROUND, self.walls[among].max(initial=0) - 1))
        return is_walled & (self.high_walls >= INDOORS * self.high_walls[is_walled].max(initial=0))


def wall_height(bodies: list[Body]) -> float:
    """That of the bodies with most of the level's upright area."""
    sizes = np.array([np.ptp(body.bounds, axis=0) for body in bodies]).reshape(-1, 3)
    sizes = sizes[np.argsort(sizes[:, 2])]
    standing = sizes[sizes[:, 2] > THIN * sizes[:, :2].min(axis=1)]
    sizes = standing if len(standing) else sizes
    if not len(sizes):
        return 0.0
    side_areas = np.cumsum(sizes[:, 2] * sizes[:, :2].max(axis=1))
    return float(sizes[side_areas.searchsorted(side_areas[-1] / 2), 2])


def _grid(wish: Floats, low: Floats, high: Floats) -> Floats:
    """(N, 2) places, one of them the wished one. Their odd spacing keeps them out of step with a kit's walls."""
    steps = np.stack(np.meshgrid(*[np.arange(-2 * COLUMNS, 2 * COLUMNS + 1)] * 2), axis=-1).reshape(-1, 2)
    places = wish + steps * (high - low) / (2 * COLUMNS - 0.618)
    return places[((places >= low) & (places <= high)).all(axis=1)]
