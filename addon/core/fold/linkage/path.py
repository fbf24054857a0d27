"""A collapse at any share of its way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import quaternions
from ...arrays import Bools, Floats, Ints, members, sums
from ...banded import Factors, row_sums, spread
from ...geometry import dot, length, transform_vectors, unit
from ...jobs import Job, within
from ..flex import Flex, Sample, Web
from ..sheet import Pose
from .fitting import HELD, Fitter
from .hinges import Hinges, Placing
from .rigid import PULL, rigid_legs
from .yielding import in_step, yielding_way

# So that time passes also where nothing happens.
LEAST_STRIDE = 1e-9


@dataclass(frozen=True, eq=False)
class Seams(Web):
    """It has a value for each side and each end of a hinge. A point follows its panel's hinges, the nearest most."""

    hinges: Hinges

    def sample(self, points: Floats, panel: Ints) -> Sample:
        hinges = self.hinges
        point, side = members(hinges.sides.ravel(), panel)
        start, end = hinges.ends[side % hinges.count].swapaxes(0, 1)
        share = np.clip(dot(points[point] - start, end - start) / dot(end - start, end - start), 0, 1)
        apart = length(points[point] - start - share[:, None] * (end - start))
        weight = (hinges.sheet.tolerance / (apart + hinges.sheet.tolerance)) ** 2
        weight /= sums(point, weight)[point]
        return Sample(
            np.tile(point, 2), np.append(2 * side, 2 * side + 1), np.append((1 - share) * weight, share * weight)
        )


@dataclass(frozen=True, eq=False)
class Path:
    fitter: Fitter
    ends: tuple[Pose, Pose]
    shares: Floats  # rising from 0 to 1
    rotations: Floats  # (shares, P, 4)
    is_rigid: bool
    still: Bools  # per panel: it neither moves nor gives

    def at(self, share: float) -> Pose:
        """With only the flex that keeps the paper in one piece."""
        fitter, hinges = self.fitter, self.fitter.hinges
        placing = fitter.placed(self._rotations_at(share))
        if self.is_rigid:
            placing = fitter.moved(
                placing, fitter.step(placing, np.zeros(hinges.count), np.full(hinges.count, 30 * PULL))
            )
        ideal = hinges.ideal(placing)
        if self.is_rigid:
            return Pose(ideal, self._offset(ideal, share))
        first, last = self._end_stretches
        stretch = _stretch(hinges, placing, self.still) - first - share * (last - first)
        return Pose(ideal, self._offset(ideal, share), (Flex(self._seams, stretch, np.arange(len(ideal))),))

    def _rotations_at(self, share: float) -> Floats:
        """On a cubic curve through those that are known."""
        after = int(np.clip(np.searchsorted(self.shares, share), 1, len(self.shares) - 1))
        span = self.shares[after] - self.shares[after - 1]
        t = (share - self.shares[after - 1]) / span
        (p, q), (u, v) = self.rotations[after - 1 : after + 1], span * self._speeds[after - 1 : after + 1]
        return unit(p + t * (q - p) + t * (1 - t) * ((1 - t) * (u - q + p) - t * (v - q + p)))

    def _offset(self, ideal: Floats, share: float) -> Floats:
        """Across each hinge the offsets' difference is blended as its own two panels see it, so stacks stay stacks."""
        hinges = self.fitter.hinges
        first, last = self._end_steps
        steps = transform_vectors(ideal[hinges.sides], first + share * (last - first)).mean(axis=0)
        start = self.ends[0].offset
        return start + spread(self._springs, hinges.a, hinges.b, steps - start[hinges.b] + start[hinges.a])

    @cached_property
    def _springs(self) -> Factors:
        return Fitter(self.fitter.hinges).springs

    @cached_property
    def _speeds(self) -> Floats:
        return np.gradient(self.rotations, self.shares, axis=0)

    @cached_property
    def _seams(self) -> Seams:
        return Seams(self.fitter.hinges)

    @cached_property
    def _end_stretches(self) -> list[Floats]:
        return [_stretch(self.fitter.hinges, self.fitter.hinges.placing(pose.ideal), self.still) for pose in self.ends]

    @cached_property
    def _end_steps(self) -> list[Floats]:
        a, b = sides = self.fitter.hinges.sides
        return [
            transform_vectors(pose.ideal[sides].swapaxes(2, 3), pose.offset[b] - pose.offset[a]) for pose in self.ends
        ]


def path_of(fitter: Fitter, ends: tuple[Pose, Pose], start: Floats, end: Floats, still: Bools) -> Job[Path]:
    """Between two poses, which have the `start` and the `end` turns.

    Where panels must give, those that should keep `still` leave that to the others. Layers that lie flat on each other
    would show through at the slightest bend.
    """
    hinges = fitter.hinges
    first, last = (hinges.placing(pose.ideal) for pose in ends)
    gap = float(max(hinges.gaps(first).max(), hinges.gaps(last).max()))
    way = yield from within(rigid_legs(fitter, start, end, gap), 0, 0.4)
    is_rigid = way is not None
    if way is None:
        fitter = fitter.holding(still, start)
        way = yield from within(yielding_way(fitter, start, end, first, last), 0.4, 1)
    rotations = in_step(np.array([own.rotations for own in (first, *way, last)]))
    return Path(fitter, ends, _shares(hinges, [first, *way, last], rotations), rotations, is_rigid, still)


def _shares(hinges: Hinges, way: list[Placing], rotations: Floats) -> Floats:
    """Time passes both as the creases turn and as the furthest of them moves, so that nothing is hurried."""
    relative = quaternions.product(quaternions.inverse(rotations[:, hinges.a]), rotations[:, hinges.b])
    turned = np.sqrt((np.diff(relative, axis=0) ** 2).sum(axis=(1, 2))) + LEAST_STRIDE
    moved = length(np.diff([hinges.pins(own) for own in way], axis=0)).max(axis=(1, 2, 3)) + LEAST_STRIDE
    return np.append(0, np.cumsum(turned / turned.sum() + 2 * moved / moved.sum())) / 3


def _stretch(hinges: Hinges, placing: Placing, still: Bools) -> Floats:
    """For `Seams`: from each panel's own end of a hinge to where all panels at that vertex meet.

    A small panel has more say in that, as it would be stretched by a greater share.
    """
    pins = hinges.pins(placing)
    of_panel = np.where(still, HELD, 1) / np.sqrt(hinges.sheet.area + hinges.sheet.tolerance**2)
    say = np.broadcast_to(of_panel[hinges.sides, None], pins.shape[:3])
    nodes = np.tile(hinges.nodes.ravel(), 2)
    count = int(nodes.max()) + 1
    meeting = (
        row_sums(nodes, (pins * say[..., None]).reshape(-1, 3), count)[nodes] / sums(nodes, say.ravel())[nodes, None]
    )
    return ((meeting.reshape(pins.shape) - pins) @ quaternions.matrices(placing.rotations)[hinges.sides]).reshape(-1, 3)
