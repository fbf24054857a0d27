"""The faces of a disc, and where their corners lie at a given fill.

A disc is a strip of faces between *rungs*, each of which has a corner on every *contour*: the inner and the outer edge,
and those of a border. The faces between two contours are a *band*. A ring may have several
*parts* with gaps between them, and each part is a strip of its own. It has a rung at each end, and between them one at
every whole segment of the turn, so that rim vertices stay where they are as the fill changes. A round cap is a few more
rungs at an end, which grow shorter and bulge further along the sweep. In a circle all inner corners are the centre, and
the faces are triangles.

A polygon or a rectangle is the same strip with rungs at its bends, each corner moved along its ray onto its contour.

`bands` lays the strips out, and `sweep` clamps them to a fill.
"""

from dataclasses import dataclass, fields
from math import asin, cos, pi, sin, sqrt, tan, tau

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..errors import FlatworkError
from ..messages import Message
from .outline import Outline

MAX_SEGMENTS = 65_536
MAX_PARTS = 1_024
# Pairs of corners on a round cap after its base. The tip is an edge, so that a cap is all quads.
CAP_RUNGS = 7
# A rim vertex closer than this to the end of its arc (in radians) would leave a sliver. It covers a 32-bit fill.
SLIVER = 2e-6
# Gaps and borders must be this share narrower than those that would leave nothing of a part or of the picture.
GAP_CLEARANCE = 1e-4
# Bends of two contours that are closer than this (in radians) share a rung. Nodes would weld the face between them.
SAME_BEND = 2e-5
# Of an angle that is searched for: down to the last bit.
HALVINGS = 52


@dataclass(frozen=True)
class Shape:
    """A circle, or a ring if `inner` is above 0. Only a ring has parts and round caps.

    With an `outline`, each radius is that of one of its contours.
    """

    radius: float
    inner: float = 0.0
    segments: int = 64
    start_angle: float = 0.0
    clockwise: bool = False
    parts: int = 1
    gap: float = 0.0
    round_caps: bool = False
    outline: Outline | None = None
    border: float = 0.0  # inside the outer edge, and a ring's inner edge too
    dense: bool = False  # an outline has a rung at every whole segment as well, as a circle does

    def __post_init__(self) -> None:
        room = (self.radius - self.inner) / 2 if self.inner else self.radius
        if self.border >= room * (1 - GAP_CLEARANCE):
            raise FlatworkError(
                Message("A border of {:.4g} is too wide for the disc, and leaves nothing of the picture. ", self.border)
                + Message("Make it narrower than {:.4g}.", room)
            )
        # Each part must keep some of its inner edge.
        widest = 2 * self.inner * np.sin(pi / self.parts)
        if self.parts > 1 and self.gap >= widest * (1 - GAP_CLEARANCE):
            raise FlatworkError(
                Message("Gaps of {:.4g} leave nothing of {} parts. ", self.gap, self.parts)
                + Message("Make them narrower than {:.4g}.", widest)
            )

    @property
    def contours(self) -> tuple[float, ...]:
        """Their radii, from the inside out."""
        if not self.border:
            return self.inner, self.radius
        inner_border = (self.inner + self.border,) if self.inner else ()
        return self.inner, *inner_border, self.radius - self.border, self.radius

    def heading(self, angle: Floats) -> Floats:
        """From +X, for angles along the sweep."""
        return self.start_angle + (-angle if self.clockwise else angle)

    def reach(self, angle: Floats, radius: Floats) -> Floats:
        """How far from the centre a contour is, at an angle along the sweep."""
        return self.outline.reach(self.heading(angle), radius) if self.outline else radius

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
    stop: Floats  # its angle, unless it is at an end
    end: Ints  # -1 at the part's start, 1 at its end, and 0 between
    cap_step: Ints  # how many rungs further out it is than the base of its end


def bands(shape: Shape, fill: float = 1.0) -> list[Corners]:
    """The faces of the whole disc, counter-clockwise from +Z, less any rim vertex that `fill` would nearly meet.

    The first band is the picture's, and any others are the border's.
    """
    radii = np.array(shape.contours)
    first, last = arcs(shape, np.full(len(radii), shape.middle) if shape.round_caps else radii)
    # A gap takes the widest angle at the inner edge. A circle needs no rung within that, but a corner may lie there.
    decisive = -1 if shape.outline else 0
    rungs = _rungs(shape, first[:, decisive], last[:, decisive])
    at_rungs = _rung_corners(shape, rungs, first[rungs.part], last[rungs.part], fill)

    picture = len(radii) // 4
    found = [_band(shape, rungs, at_rungs, contour) for contour in range(len(radii) - 1)]
    tips = [_tips(shape, rungs, at_rungs)] if shape.round_caps and shape.border else []
    return [found.pop(picture), *found, *tips]


def arcs(shape: Shape, radii: Floats) -> tuple[Floats, Floats]:
    """(parts, contours) twice: the angles at which each part starts and ends on the contours of these radii."""
    bounds = np.arange(shape.parts + 1)[:, None] * tau / shape.parts
    return bounds[:-1] + _beside_gap(shape, bounds[:-1], radii, 1), bounds[1:] - _beside_gap(
        shape, bounds[1:], radii, -1
    )


def _beside_gap(shape: Shape, middles: Floats, radii: Floats, direction: int) -> Floats:
    """The angles from the middles of gaps to where contours are half a gap away. An outline needs a search."""
    if not shape.outline or shape.parts == 1:
        return np.array([shape.inset(radius) for radius in radii.tolist()])
    low = np.zeros((len(middles), len(radii)))
    width = pi / shape.parts
    for _ in range(HALVINGS):
        width /= 2
        is_in_gap = shape.reach(middles + direction * (low + width), radii) * np.sin(low + width) < shape.gap / 2
        low += width * is_in_gap
    return low


def _stops(shape: Shape) -> Floats:
    """The angles that have a rung, in order: every whole segment of a circle, and each bend of any other contour."""
    segments = np.arange(shape.segments + 1) * (tau / shape.segments)
    if not shape.outline:
        return segments
    headings = np.concatenate([shape.outline.bends(radius, shape.segments) for radius in shape.contours if radius])
    bends = np.sort((headings - shape.start_angle) * (-1 if shape.clockwise else 1) % tau)
    bends = bends[(np.diff(bends, prepend=0) > SAME_BEND) & (bends < tau - SAME_BEND)]
    if not shape.dense:
        return bends
    nearby = bends.searchsorted(segments + SAME_BEND) > bends.searchsorted(segments - SAME_BEND)
    return np.sort(np.concatenate([bends, segments[~nearby]]))


def _rungs(shape: Shape, first: Floats, last: Floats) -> _Rungs:
    """The rungs of parts between these angles: those of one end, those at the stops, and the other end."""
    stops = _stops(shape)
    first_stop = stops.searchsorted(first + SLIVER, "right")
    between = np.maximum(stops.searchsorted(last - SLIVER) - first_stop, 0)
    in_each_end = CAP_RUNGS + 1 if shape.round_caps else 1

    # Places count from a part's first stop, so those of its starting end are negative.
    part, place = ranges(np.full(shape.parts, -in_each_end), between + 2 * in_each_end)
    before_start = -1 - place
    past_end = place - between[part]
    return _Rungs(
        part=part,
        stop=stops.take(first_stop[part] + place, mode="clip"),
        end=np.where(before_start >= 0, -1, np.where(past_end >= 0, 1, 0)),
        cap_step=np.maximum(np.maximum(before_start, past_end), 0),
    )


def _rung_corners(shape: Shape, rungs: _Rungs, first: Floats, last: Floats, fill: float) -> Corners:
    """The (rungs, contours) corners, given the limits of their arcs."""
    end = rungs.end[:, None]
    stop = np.where(np.abs(rungs.stop - fill * tau) < SLIVER, fill * tau, rungs.stop)[:, None]
    angle = np.where(end < 0, first, np.where(end > 0, last, stop))

    # A cap is half of an ellipse, and each of its rungs joins two points at one angle round that from the base.
    radii = np.array(shape.contours)
    off_middle = radii - shape.middle
    round_cap = rungs.cap_step[:, None] * pi / (2 * CAP_RUNGS + 1)
    radius = np.where(round_cap > 0, shape.middle + off_middle * np.cos(round_cap), radii)
    bulge = shape.cap_depth * np.sin(round_cap) * np.where(end < 0, -1, 1) * np.abs(off_middle / off_middle[-1])
    return Corners(angle, radius, bulge, first, last)


def _band(shape: Shape, rungs: _Rungs, at_rungs: Corners, inner: int) -> Corners:
    """A face from each rung to the next of its part, between one contour and the next."""
    rung = np.flatnonzero(np.diff(rungs.part) == 0)[:, None]
    # Each corner of a face, as how many rungs ahead it is, and its contour.
    quad = [(0, inner), (0, inner + 1), (1, inner + 1), (1, inner)]
    is_fan = not shape.contours[inner]
    ahead, contour = np.array(quad[1:] if is_fan else quad).T
    faces = _picked(at_rungs, rung + ahead, contour)
    if is_fan:
        faces.first[:, -1] = faces.angle[:, 0]  # `sweep` puts the centre halfway between this and its angle
    return _picked(faces, slice(None), slice(None, None, -1)) if shape.clockwise else faces


def _tips(shape: Shape, rungs: _Rungs, at_rungs: Corners) -> Corners:
    """The faces that join the inner border to the outer one, round the tip of each cap."""
    rung = np.flatnonzero(rungs.cap_step == CAP_RUNGS)[:, None]
    outward = np.arange(4)
    return _picked(at_rungs, rung, np.where((rungs.end[rung] < 0) != shape.clockwise, outward[::-1], outward))


def _picked(corners: Corners, rows: Ints | slice, columns: Ints | slice) -> Corners:
    return Corners(*(getattr(corners, field.name)[rows, columns] for field in fields(Corners)))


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

    heading = shape.heading(angle)
    positions = np.stack([np.cos(heading), np.sin(heading)], axis=-1) * shape.reach(angle, radius)[..., None]
    along = np.where(radius > 0, angle, (angle + faces.first) / 2) / tau  # the centre has no angle of its own
    across = (radius - shape.inner) / (shape.radius - shape.inner)
    return positions, np.stack([along, across], axis=-1)
