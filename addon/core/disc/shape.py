"""The faces of a disc, and where their corners lie at a given fill."""

from dataclasses import dataclass
from math import asin, cos, pi, sin, sqrt, tan, tau

import numpy as np

from ..arrays import Floats, owners, ranges
from ..errors import FlatworkError

MAX_SEGMENTS = 65_536
MAX_PARTS = 1_024
# Pairs of corners on a round cap after its base. The tip is an edge, so that a cap is all quads.
CAP_RIBS = 7
# A rim vertex closer than this to the end of its arc (in radians) would leave a sliver. It covers a 32-bit fill.
SLIVER = 2e-6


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
        if self.parts > 1 and self.gap >= widest * (1 - 1e-4):
            raise FlatworkError(
                f"Gaps of {self.gap:.4g} leave nothing of {self.parts} parts. Make them narrower than {widest:.4g}."
            )

    def inset(self, radius: float, extra: float = 0.0) -> float:
        """The angle that half a gap, and `extra` beside it, take at a radius. A gap's sides are parallel."""
        reach = extra + (self.gap / 2 if self.parts > 1 else 0)
        return asin(min(reach / radius, 1)) if reach else 0.0

    @property
    def cap_angle(self) -> float:
        """The angle from a round cap's tip to its base, which is at most halfway along its part."""
        middle = (self.radius + self.inner) / 2
        base = min(self.inset(middle, self.radius - middle), pi / self.parts)
        return base - self.inset(middle) if self.round_caps else 0.0

    @property
    def cap_depth(self) -> float:
        """How far a cap stands out from its base: half the width, or less where its part is too short for that."""
        middle = (self.radius + self.inner) / 2
        half = (self.radius - self.inner) / 2
        if not self.round_caps or self.inset(middle, half) <= (base := pi / self.parts):
            return half
        # It is half of an ellipse, which must clear the gap, and also stay within the angle of its tip.
        to_gap = sqrt((middle * sin(base) - self.gap / 2) ** 2 - (half * sin(base)) ** 2) / cos(base)
        return min(to_gap, tan(self.cap_angle) * sqrt(middle**2 - half**2))


@dataclass(frozen=True, eq=False)
class Corners:
    """(F, K) values for the K corners of each face of a whole disc. Angles run along the sweep from its start."""

    angle: Floats
    radius: Floats
    bulge: Floats  # how far a cap's corner stands out along the sweep
    first: Floats  # the least and greatest angle of the corner's arc
    last: Floats


def corners(shape: Shape, fill: float = 1.0) -> Corners:
    """The faces of the whole disc, counter-clockwise from +Z, less any rim vertex that `fill` would nearly meet."""
    middle = (shape.radius + shape.inner) / 2
    half = (shape.radius - shape.inner) / 2
    insets = np.array([shape.inset(middle if shape.round_caps else radius) for radius in (shape.inner, shape.radius)])
    bounds = np.arange(shape.parts + 1) * tau / shape.parts
    step = tau / shape.segments
    whole_from = np.floor((bounds[:-1] + insets[0] + SLIVER) / step).astype(np.int64) + 1
    whole_to = np.ceil((bounds[1:] - insets[0] - SLIVER) / step).astype(np.int64)
    counts = np.maximum(whole_to - whole_from, 0)

    # A rib is an inner and an outer corner. A part has the ribs of one end, those at whole segments, and the other end.
    around = np.arange(CAP_RIBS + 1 if shape.round_caps else 1) * pi / (2 * CAP_RIBS + 1)
    part, place = ranges(np.full(shape.parts, -len(around)), counts + 2 * len(around))
    past = place - counts[part]
    turn = around[np.maximum(np.maximum(-1 - place, past), 0)][:, None]
    first = bounds[part, None] + insets
    last = bounds[part + 1, None] - insets
    whole = ((whole_from[part] + place) * step)[:, None]
    whole = np.where(np.abs(whole - fill * tau) < SLIVER, fill * tau, whole)
    angle = np.where(place[:, None] < 0, first, np.where(past[:, None] >= 0, last, whole))
    radius = np.where(turn > 0, middle + half * np.cos(turn) * [-1, 1], [shape.inner, shape.radius])
    bulge = shape.cap_depth * np.sin(turn) * np.where(place < 0, -1, 1)[:, None] * [1, 1]

    rib = np.flatnonzero(np.diff(owners(counts + 2 * len(around))) == 0)[:, None]
    ahead, outer = np.array([[0, 0, 1, 1], [0, 1, 1, 0]])[:, 0 if shape.inner else 1 :]
    faces = [values[rib + ahead, outer] for values in (angle, radius, bulge, first, last)]
    if not shape.inner:
        faces[3][:, -1] = faces[0][:, 0]  # `sweep` puts the centre halfway between this and its angle
    return Corners(*(values[:, ::-1] if shape.clockwise else values for values in faces))


def sweep(shape: Shape, faces: Corners, fill: float) -> tuple[Floats, Floats]:
    """The corners' (F, K, 2) positions at a fill, and their (F, K, 2) places along the turn and across the width.

    Faces beyond the fill collapse. The node group that plays a keyed fill does the same sums.
    """
    end = np.maximum(np.minimum(faces.last, fill * tau), faces.first)
    cap = np.minimum((end - faces.first) / 2, shape.cap_angle)
    if shape.parts == 1:
        cap = np.minimum(cap, (1 - fill) * pi)  # the caps flatten as they meet, and a full ring is closed
    angle = np.minimum(np.maximum(faces.angle, faces.first + cap), end - cap)
    bulge = faces.bulge * np.tan(cap) / (tan(shape.cap_angle) or 1)  # so flattened, a cap stays within its angle
    angle = angle + np.arctan2(bulge, faces.radius)
    radius = np.hypot(bulge, faces.radius)
    heading = shape.start_angle + (-angle if shape.clockwise else angle)
    along = np.where(radius > 0, angle, (angle + faces.first) / 2) / tau
    across = (radius - shape.inner) / (shape.radius - shape.inner)
    return np.stack([np.cos(heading), np.sin(heading)], axis=-1) * radius[..., None], np.stack([along, across], axis=-1)
