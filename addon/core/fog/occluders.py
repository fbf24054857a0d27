"""Walls as eyes face them: those in range, counted from the eye, and turned to run counter-clockwise about it.

Two kinds of tie are settled here, so that the sweep need not know of them. Each wall is lengthened by a rounding, so
that walls which meet only within rounding leave no crack. And each is moved a hair toward the eye or away from it, so
that a texel centre exactly on a wall is plainly behind it or before it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Complexes, Floats, Ints, owners
from ..geometry import as_complex
from .boxes import boxes_around
from .shadows import Canvas
from .tolerances import EDGE_ON, ON_SURFACE
from .walls import Walls

# In roundings: how far level sight moves a wall toward the eye, so that a centre on it is hidden. It only has to
# outweigh the error of 64-bit arithmetic.
TOWARD_EYE = 1e-3
# A wall is moved by scaling it about the eye. One that all but touches the eye must not be scaled through it.
LEAST_SCALE = 0.5


@dataclass(frozen=True, eq=False)
class Occluders:
    """Segments, each counted from its own eye and counter-clockwise about it."""

    start: Complexes
    end: Complexes
    opaque: Bools  # false where sight goes on a little way, into the solid behind
    eye_id: Ints

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Array) -> "Occluders":
        return Occluders(self.start[rows], self.end[rows], self.opaque[rows], self.eye_id[rows])


@dataclass(frozen=True, eq=False)
class _Placed:
    """Walls counted from an eye, each still running its own way."""

    wall: Ints
    eye_id: Ints
    start: Complexes
    end: Complexes
    direction: Complexes
    offset: Floats  # from the eye to the wall's line: negative where the eye is on the wall's right
    aside: Floats  # along that line, from its nearest point to the wall's nearest point


def facing(canvas: Canvas, walls: Walls, rounding: float, enter_solids: bool, as_in_3d: bool) -> Occluders:
    """The walls that can hide something from each eye. For `as_in_3d`, see `level.seen`."""
    placed = _placed(canvas, walls)
    reach = canvas.reach[placed.eye_id]
    distance = np.abs(placed.offset)
    in_range = distance**2 + placed.aside**2 <= (reach + rounding) ** 2
    edge_on_within = rounding if as_in_3d else EDGE_ON * rounding
    keep = np.flatnonzero(in_range & (distance > edge_on_within))

    overlap = rounding * placed.direction[keep]
    if as_in_3d:
        # The shadow, not the wall, is to be a rounding wider at the edge of the range.
        overlap *= np.minimum(np.hypot(distance, placed.aside) / reach, 1)[keep]
    outward = (ON_SURFACE if as_in_3d else -TOWARD_EYE) * rounding
    scale = np.maximum(1 + outward / distance[keep], LEAST_SCALE)
    ends: Complexes = np.array([placed.start[keep] - overlap, placed.end[keep] + overlap]) * scale

    # A solid is on its wall's left, so an eye on the right looks into it.
    clockwise = placed.offset[keep] < 0
    ends = np.where(clockwise, ends[::-1], ends)
    entered = walls.solid[placed.wall[keep]] & clockwise & enter_solids
    return Occluders(ends[0], ends[1], ~entered, placed.eye_id[keep])


def _placed(canvas: Canvas, walls: Walls) -> _Placed:
    """For one eye after another, the walls whose boxes come into its range."""
    found = [boxes_around(walls.boxes, x, y, reach) for x, y, reach in zip(canvas.x, canvas.y, canvas.reach)]
    wall = np.concatenate(found)
    eye_id = owners(np.array([len(own) for own in found]))
    eye = canvas.x + 1j * canvas.y
    start, end = as_complex(walls.ends).take(wall, axis=0).T - eye[eye_id]
    direction = walls.directions[wall]
    # The real part of conj(p) q is the dot product of p and q, and the imaginary part is their cross product.
    at_start = start.conj() * direction
    at_end = end.conj() * direction
    aside = np.maximum(np.maximum(at_start.real, -at_end.real), 0)
    return _Placed(wall, eye_id, start, end, direction, at_start.imag, aside)
