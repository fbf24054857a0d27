"""The visibility polygon of each eye, by an angular sweep.

The textbook sweep sorts the walls' ends by direction, and keeps the walls that the ray meets in a tree. Here there is
no tree, so that NumPy can take all directions at once:

1. A fence is put around the range, so that every direction has a wall.
2. The sorted ends divide the turn into *wedges*, in which no wall starts or stops.
3. Each wall is paired with every wedge that it crosses, and the nearest opaque wall of a wedge is its *front*.
4. The fronts, in order, are a polygon that holds all that the eye sees.

If no walls cross and all are opaque, that is exactly the visibility polygon. Otherwise some walls reach into it. Those
are reported, and the caller takes their shadows away.

Walls are compared by *nearness*, which is one over the distance along a ray. It is linear in the ray's direction, so a
wall that is nearer at both sides of a wedge is nearer all through it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Complexes, Floats, Ints, following, items, marked, offsets, run_starts
from .occluders import Occluders

# Four walls that overlap around the unit circle.
QUARTER_TURNS: Complexes = np.array([1, 1j, -1, -1j])
FENCE_STARTS = (1.1 - 1.2j) * QUARTER_TURNS
FENCE_ENDS = (1.1 + 1.2j) * QUARTER_TURNS

# In radians, and more than a turn: this much for each eye is added to the angles, so that one sort serves all eyes.
EYE_STRIDE = 8
# In radians. From a wall's start to its end the angle grows by 0 to pi, or by 2 pi less if the wall lies across the
# start of the turn. If rounding has reversed the wall, it is just below 0 or just below 2 pi. These part the cases.
WRAPS_BELOW = -1
REVERSED_ABOVE = 4
# Whatever the budget, this many pairs a wedge are allowed: they take memory only in proportion to the walls.
PAIRS_A_WEDGE = 8
# In roundings. The two walls of a corner cross, as each was lengthened by one, but only in a wedge narrower than this.
SLIVER = 4


@dataclass(frozen=True, eq=False)
class Polygons:
    """One polygon for each eye, and the walls that reach into them."""

    corners: Complexes  # counter-clockwise, one polygon after another
    eye_id: Ints  # per corner
    shadow_reach: Floats  # per wall: how far from the eye the polygon goes on behind it, or 0

    @property
    def next_corners(self) -> Complexes:
        return self.corners[following(offsets(np.bincount(self.eye_id)))]


@dataclass(frozen=True, eq=False)
class _Wedges:
    """The unit directions of the two sides of each wedge: counter-clockwise, one eye after another."""

    opening: Complexes
    closing: Complexes

    def __len__(self) -> int:
        return len(self.opening)


@dataclass(frozen=True, eq=False)
class _Runs:
    """Runs of wedges that a wall crosses. A wall across the start of the turn has two."""

    wall: Ints
    first: Ints
    counts: Ints


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Walls in wedges, with their nearness at the wedge's two sides."""

    wall: Ints
    wedge: Ints
    at_opening: Floats
    at_closing: Floats


@dataclass(frozen=True, eq=False)
class _Fronts:
    """Per wedge: its nearest opaque wall, and that wall's nearness at the two sides."""

    wall: Ints
    at_opening: Floats
    at_closing: Floats


def polygons(occluders: Occluders, reach: Floats, rounding: float, budget: int) -> Polygons:
    """The polygons of eyes that each see as far as `reach`, from about `budget` pairs of a wall and a wedge at most."""
    walls = _fenced(occluders, reach)
    fence_size = len(walls) - len(occluders)
    wedges, runs = _divide(walls)

    # The pairs can number the square of the walls. Walls past the budget sit out, and cast whole shadows instead.
    left_out = (runs.counts.cumsum() > max(budget, PAIRS_A_WEDGE * len(wedges))) & (runs.wall >= fence_size)
    shadow_reach = marked(len(walls), runs.wall[left_out]) * reach[walls.eye_id]
    runs = replace(runs, counts=np.where(left_out, 0, runs.counts))

    pairs = _pairs(walls, wedges, runs)
    fronts = _fronts(walls, wedges, pairs)
    intruder, distance = _intrusions(wedges, pairs, fronts, rounding)
    np.maximum.at(shadow_reach, intruder, distance)
    corners, wall_of_corner = _corners(wedges, fronts)
    return Polygons(corners, walls.eye_id[wall_of_corner], shadow_reach[fence_size:])


def _fenced(walls: Occluders, reach: Floats) -> Occluders:
    """The fences of all the eyes, and then the walls."""
    eye_id = np.arange(len(reach)).repeat(len(FENCE_STARTS))
    return Occluders(
        np.concatenate([(reach[:, None] * FENCE_STARTS).ravel(), walls.start]),
        np.concatenate([(reach[:, None] * FENCE_ENDS).ravel(), walls.end]),
        np.concatenate([np.ones(len(eye_id), bool), walls.opaque]),
        np.concatenate([eye_id, walls.eye_id]),
    )


def _divide(walls: Occluders) -> tuple[_Wedges, _Runs]:
    """Sort the walls' ends by direction. A wedge opens at each, and closes at the next of the same eye."""
    ends = np.concatenate([walls.start, walls.end])
    angle = np.arctan2(ends.imag, ends.real).reshape(2, -1) + EYE_STRIDE * walls.eye_id
    order = angle.argsort(axis=None)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    first_of_eye = 2 * offsets(np.bincount(walls.eye_id))
    rays = ends[order]
    rays = rays * (1 / np.abs(rays))
    wedges = _Wedges(rays, rays[following(first_of_eye)])
    return wedges, _runs(rank.reshape(2, -1), angle[1] - angle[0], walls.eye_id, first_of_eye)


def _runs(rank: Ints, subtended: Floats, eye_id: Ints, first_of_eye: Ints) -> _Runs:
    """The wedges from each wall's start to its end, whose places in the sort are (2, N) `rank`."""
    # A wall that wraps runs to the last wedge of its eye, and again from the first.
    wraps = np.flatnonzero(subtended < WRAPS_BELOW)
    wall = np.append(np.arange(len(eye_id)), wraps)
    first = np.append(rank[0], first_of_eye[eye_id[wraps]])
    stop = np.append(rank[1], rank[1, wraps])
    stop[wraps] = first_of_eye[eye_id[wraps] + 1]
    # A reversed wall crosses no wedge.
    counts = np.maximum(stop - first, 0) * (subtended[wall] < REVERSED_ABOVE)
    return _Runs(wall, first, counts)


def _pairs(walls: Occluders, wedges: _Wedges, runs: _Runs) -> _Pairs:
    # A wall's line is the points p with normal . p = 1, so its nearness in a unit direction is normal . direction.
    along = walls.end - walls.start
    normals = np.array([along.imag, -along.real]) / (walls.start.real * along.imag - walls.start.imag * along.real)
    normal_x, normal_y = normals[:, runs.wall].repeat(runs.counts, axis=1)

    def nearness(direction: Complexes) -> Floats:
        return normal_x * direction.real + normal_y * direction.imag

    wedge = items(runs.first, runs.counts)
    at_opening = nearness(wedges.opening[wedge])
    at_closing = nearness(wedges.closing[wedge])
    return _Pairs(runs.wall.repeat(runs.counts), wedge, at_opening, at_closing)


def _fronts(walls: Occluders, wedges: _Wedges, pairs: _Pairs) -> _Fronts:
    """Choose the opaque wall that is nearest along the middle of each wedge."""
    at_middle = pairs.at_opening + pairs.at_closing
    if not walls.opaque.all():
        at_middle *= walls.opaque[pairs.wall]
    nearest = np.zeros(len(wedges))
    np.maximum.at(nearest, pairs.wedge, at_middle)
    winners = np.flatnonzero(at_middle == nearest[pairs.wedge])
    pair = np.zeros(len(wedges), np.int64)
    pair[pairs.wedge[winners]] = winners
    wall = pairs.wall[pair]
    # The nearness of a wall that is almost edge-on is mostly rounding. No point of it is beyond its further end.
    least = (1 / np.maximum(np.abs(walls.start), np.abs(walls.end)))[wall]
    return _Fronts(wall, np.maximum(pairs.at_opening[pair], least), np.maximum(pairs.at_closing[pair], least))


def _corners(wedges: _Wedges, fronts: _Fronts) -> tuple[Complexes, Ints]:
    """Two corners for each run of wedges with the same front, and the wall that each is on."""
    first = run_starts(fronts.wall)
    last = np.append(first[1:], len(wedges)) - 1
    opening = wedges.opening[first] / fronts.at_opening[first]
    closing = wedges.closing[last] / fronts.at_closing[last]
    return np.stack([opening, closing], axis=1).ravel(), fronts.wall[first].repeat(2)


def _intrusions(wedges: _Wedges, pairs: _Pairs, fronts: _Fronts, rounding: float) -> tuple[Ints, Floats]:
    """The walls that come before a front at either side of a wedge, and how far off that front is at most."""
    before_opening = pairs.at_opening > fronts.at_opening[pairs.wedge]
    before_closing = pairs.at_closing > fronts.at_closing[pairs.wedge]
    intruding = np.flatnonzero(before_opening | before_closing)
    wedge = pairs.wedge[intruding]
    distance = 1 / np.minimum(fronts.at_opening[wedge], fronts.at_closing[wedge])
    width = np.abs(wedges.closing[wedge] - wedges.opening[wedge]) * distance
    return pairs.wall[intruding], distance * (width >= SLIVER * rounding)
