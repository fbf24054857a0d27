"""The faces of a disc, and where their corners lie at a given fill.

A disc is a strip of faces between *rungs*, each of which is an inner and an outer corner. A ring may have several
*parts* with gaps between them, and each part is a strip of its own. It has a rung at each end, and between them one at
every whole segment of the turn, so that rim vertices stay where they are as the fill changes. A round cap is a few more
rungs at an end, which grow shorter and bulge further along the sweep. In a circle all inner corners are the centre, and
the faces are triangles.

`corners` lays the strips out, and `sweep` clamps them to a fill.
"""

from dataclasses import dataclass, fields
from math import asin, cos, pi, sin, sqrt, tan, tau

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..errors import FlatworkError
from ..messages import Message

MAX_SEGMENTS = 65_536
MAX_PARTS = 1_024
# Pairs of corners on a round cap after its base. The tip is an edge, so that a cap is all quads.
CAP_RUNGS = 7
# A rim vertex closer than this to the end of its arc (in radians) would leave a sliver. It covers a 32-bit fill.
SLIVER = 2e-6
# Gaps must be this share narrower than those that would leave nothing of a part's inner edge.
GAP_CLEARANCE = 1e-4
# The two columns of a rung.
INNER, OUTER = range(2)


@dataclass(frozen=True)
class Shape:
    """A circle, or a ring if `inner` is above 0. Only a ring has parts and round caps."""

    radius: float
    inner: float = 0.0
    segments: int = 64
    start_angle: float = 0.0
    clockwise: bool = False
    parts: int = 1
    gap: float = 0.0
    round_caps: bool = False

    def __post_init__(self) -> None:
        # Each part must keep some of its inner edge.
        widest = 2 * self.inner * np.sin(pi / self.parts)
        if self.parts > 1 and self.gap >= widest * (1 - GAP_CLEARANCE):
            raise FlatworkError(
                Message("Gaps of {:.4g} leave nothing of {} parts. ", self.gap, self.parts)
                + Message("Make them narrower than {:.4g}.", widest)
            )

    @property
    def middle(self) -> float:
        """The radius halfway across the ring."""
        return (self.radius + self.inner) / 2

    def inset(self, radius: float, extra: float = 0.0) -> float:
        """The angle that half a gap, and `extra` beside it, take at a radius. A gap's sides are parallel."""
        reach = extra + (self.gap / 2 if self.parts > 1 else 0)
        return asin(min(reach / radius, 1)) if reach else 0.0

    @property
    def cap_angle(self) -> float:
        """The angle from a round cap's tip to its base, which is at most halfway along its part."""
        if not self.round_caps:
            return 0.0
        base = min(self.inset(self.middle, self.radius - self.middle), pi / self.parts)
        return base - self.inset(self.middle)

    @property
    def cap_depth(self) -> float:
        """How far a cap stands out from its base: half the width, or less where its part is too short for that."""
        middle = self.middle
        half = (self.radius - self.inner) / 2
        base = pi / self.parts  # the furthest that the base can be from the middle of the gap
        if not self.round_caps or self.inset(middle, half) <= base:
            return half
        # It is half of an ellipse, which must clear the gap, and also stay within the angle of its tip.
        to_gap = sqrt((middle * sin(base) - self.gap / 2) ** 2 - (half * sin(base)) ** 2) / cos(base)
        to_tip = tan(self.cap_angle) * sqrt(middle**2 - half**2)
        return min(to_gap, to_tip)


@dataclass(frozen=True, eq=False)
class Corners:
    """(F, K) values for the K corners of each face of a whole disc. Angles run along the sweep from its start."""

    angle: Floats
    radius: Floats
    bulge: Floats  # how far a cap's corner stands out along the sweep
    first: Floats  # the least and greatest angle of the corner's arc
    last: Floats


@dataclass(frozen=True, eq=False)
class _Rungs:
    """For each rung of the disc, in the order of the sweep, where it stands in its part."""

    part: Ints
    segment: Ints  # at how many whole segments it lies, unless it is at an end
    end: Ints  # -1 at the part's start, 1 at its end, and 0 between
    cap_step: Ints  # how many rungs further out it is than the base of its end


def corners(shape: Shape, fill: float = 1.0) -> Corners:
    """The faces of the whole disc, counter-clockwise from +Z, less any rim vertex that `fill` would nearly meet."""
    first, last = _arcs(shape)
    rungs = _rungs(shape, first[:, INNER], last[:, INNER])  # a gap takes the widest angle at the inner edge
    at_rungs = _rung_corners(shape, rungs, first[rungs.part], last[rungs.part], fill)
    return _faces_between(shape, rungs, at_rungs)


def _arcs(shape: Shape) -> tuple[Floats, Floats]:
    """(parts, 2) twice: the angles at which each part starts and ends, for inner and for outer corners."""
    radii = (shape.middle, shape.middle) if shape.round_caps else (shape.inner, shape.radius)
    insets = np.array([shape.inset(radius) for radius in radii])
    bounds = np.arange(shape.parts + 1) * tau / shape.parts
    return bounds[:-1, None] + insets, bounds[1:, None] - insets


def _rungs(shape: Shape, first: Floats, last: Floats) -> _Rungs:
    """The rungs of parts between these angles: those of one end, those at whole segments, and the other end."""
    step = tau / shape.segments
    first_segment = np.floor((first + SLIVER) / step).astype(np.int64) + 1
    stop_segment = np.ceil((last - SLIVER) / step).astype(np.int64)
    between = np.maximum(stop_segment - first_segment, 0)
    in_each_end = CAP_RUNGS + 1 if shape.round_caps else 1

    # Places count from a part's first whole segment, so those of its starting end are negative.
    part, place = ranges(np.full(shape.parts, -in_each_end), between + 2 * in_each_end)
    before_start = -1 - place
    past_end = place - between[part]
    return _Rungs(
        part=part,
        segment=first_segment[part] + place,
        end=np.where(before_start >= 0, -1, np.where(past_end >= 0, 1, 0)),
        cap_step=np.maximum(np.maximum(before_start, past_end), 0),
    )


def _rung_corners(shape: Shape, rungs: _Rungs, first: Floats, last: Floats, fill: float) -> Corners:
    """The (R, 2) corners of the rungs, given the limits of their arcs."""
    end = rungs.end[:, None]
    at_segment = rungs.segment[:, None] * (tau / shape.segments)
    at_segment = np.where(np.abs(at_segment - fill * tau) < SLIVER, fill * tau, at_segment)
    angle = np.where(end < 0, first, np.where(end > 0, last, at_segment))

    # A cap is half of an ellipse, and each of its rungs joins two points at one angle round that from the base.
    round_cap = rungs.cap_step[:, None] * pi / (2 * CAP_RUNGS + 1)
    half_rung = (shape.radius - shape.inner) / 2 * np.cos(round_cap)
    radius = np.where(round_cap > 0, shape.middle + half_rung * [-1, 1], [shape.inner, shape.radius])
    bulge = shape.cap_depth * np.sin(round_cap) * np.where(end < 0, -1, 1)
    return Corners(angle, radius, bulge.repeat(2, axis=1), first, last)


def _faces_between(shape: Shape, rungs: _Rungs, at_rungs: Corners) -> Corners:
    """A face from each rung to the next of its part."""
    rung = np.flatnonzero(np.diff(rungs.part) == 0)[:, None]
    # Each corner of a face, as how many rungs ahead it is, and which of that rung's two.
    quad = [(0, INNER), (0, OUTER), (1, OUTER), (1, INNER)]
    ahead, side = np.array(quad if shape.inner else quad[1:]).T
    faces = {field.name: getattr(at_rungs, field.name)[rung + ahead, side] for field in fields(Corners)}
    if not shape.inner:
        faces["first"][:, -1] = faces["angle"][:, 0]  # `sweep` puts the centre halfway between this and its angle
    return Corners(**{name: values[:, ::-1] if shape.clockwise else values for name, values in faces.items()})


def sweep(shape: Shape, faces: Corners, fill: float) -> tuple[Floats, Floats]:
    """The corners' (F, K, 2) positions at a fill, and their (F, K, 2) places along the turn and across the width.

    Faces beyond the fill collapse. The node group that plays a keyed fill does the same sums.
    """
    # Clamp each angle to what is filled of its arc, less the angle of a cap at each end.
    end = np.maximum(np.minimum(faces.last, fill * tau), faces.first)
    cap = np.minimum((end - faces.first) / 2, shape.cap_angle)
    if shape.parts == 1:
        cap = np.minimum(cap, (1 - fill) * pi)  # the caps flatten as they meet, and a full ring is closed
    angle = np.minimum(np.maximum(faces.angle, faces.first + cap), end - cap)

    # A cap's corners then stand out from its base, at right angles to the radius.
    bulge = faces.bulge * np.tan(cap) / (tan(shape.cap_angle) or 1)  # so flattened, a cap stays within its angle
    angle = angle + np.arctan2(bulge, faces.radius)
    radius = np.hypot(bulge, faces.radius)

    heading = shape.start_angle + (-angle if shape.clockwise else angle)
    positions = np.stack([np.cos(heading), np.sin(heading)], axis=-1) * radius[..., None]
    along = np.where(radius > 0, angle, (angle + faces.first) / 2) / tau  # the centre has no angle of its own
    across = (radius - shape.inner) / (shape.radius - shape.inner)
    return positions, np.stack([along, across], axis=-1)
