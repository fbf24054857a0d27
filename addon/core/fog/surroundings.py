"""Which of a level an eye must look among. Work grows with what is in range, and not with the size of the level.

There are two steps, and neither changes what is seen:

1. *Gathering.* Joining bodies into one mesh is slow, so only those near some eye are joined. A gathered sight is kept,
   and serves any later eye that needs none of the others.
2. *Narrowing.* Cutting that mesh at a height pays when many eyes share the cut. An eye at a height of its own, or with
   a body of its own to ignore, gets just the pieces in its range.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, marked
from ..geometry import length, nearest_on_segments
from . import lens
from .bodies import Body, joined
from .boxes import boxes_within
from .ground import Ground
from .plan import STEP_OFF
from .shadows import Eye
from .sight import Rules, Sight

# Bodies are gathered to this many times an eye's range, so that it can walk a little before others are needed.
AHEAD = 1.15
# Making any sight at all takes about as long as this many triangles more.
OVERHEAD = 2000


@dataclass(frozen=True)
class Look:
    eye: Eye
    own: frozenset[int] = frozenset()  # the owners of the bodies that are part of it


@dataclass(frozen=True, eq=False)
class _Gathered:
    holds: Bools  # per body
    sight: Sight
    owners: Ints  # per object of the sight
    spent: Counter[Hashable] = field(default_factory=Counter[Hashable])  # triangles narrowed to, by the cut


def reach_of(eye: Eye, rules: Rules, rounding: float) -> float:
    """Nothing further off changes what an eye sees. Parallel rays start anywhere, and a weld joins what is outside."""
    return np.inf if lens.is_parallel(eye) else eye.sight_range + 2 * rules.weld + 2 * STEP_OFF * rounding


def boxes_of(bodies: Sequence[Body]) -> Floats:
    """(4, N): their least x and y, and their greatest."""
    return np.array([body.bounds for body in bodies]).reshape(-1, 2, 3)[..., :2].reshape(-1, 4).T


class Surroundings:
    def __init__(self, rules: Rules, bodies: list[Body], ground: Ground | None, rounding: float) -> None:
        self._rules = rules
        self._bodies = bodies
        self._ground = ground
        self._rounding = rounding
        self._boxes = boxes_of(bodies)
        self._sizes: Ints = np.array([len(body.triangles) + len(body.edges) for body in bodies], np.int64)
        self._kept: list[_Gathered] = []  # the last used first

    def whole(self, own: frozenset[int]) -> Sight:
        """Among all bodies, less those of some owners."""
        gathered = self._gather(np.ones(len(self._bodies), bool))
        return self._narrowed(gathered, own, None) if own else gathered.sight

    def sights(self, looks: Sequence[Look]) -> list[Sight]:
        """For each look a sight that is right within its range. Those that can share one do."""
        gathered = self._gather(self._in_reach(looks, 1), self._in_reach(looks, AHEAD))
        cuts = [None if look.own else gathered.sight.cut_for(look.eye) for look in looks]
        mesh = gathered.sight.obstacles
        # A cut through all is made once the narrow ones would have cost as much.
        for look, cut in zip(looks, cuts):
            if cut is not None and gathered.spent[cut] < len(mesh.triangles):
                gathered.spent[cut] += OVERHEAD + int(mesh.piece_sizes[self._pieces_near(gathered, look.eye)].sum())
        return [
            gathered.sight
            if cut is not None and gathered.spent[cut] >= len(mesh.triangles)
            else self._narrowed(gathered, look.own, look.eye)
            for look, cut in zip(looks, cuts)
        ]

    def toward(self, look: Look, points: Floats) -> tuple[Sight, Ints]:
        """A sight that is right on the way to some (N, 2) points, and the owner of each of its objects."""
        near = np.flatnonzero(self._in_reach([look], 1))
        if not lens.is_parallel(look.eye):
            centres, radii = self._circles
            offsets = centres[near, None] - nearest_on_segments(centres[near, None], look.eye.place[:2], points)
            margin = self._reach(look.eye) - look.eye.sight_range
            near = near[(length(offsets) <= radii[near, None] + margin).any(axis=1)]
        gathered = self._gather(marked(len(self._bodies), near))
        return self._narrowed(gathered, look.own, look.eye) if look.own else gathered.sight, gathered.owners

    @cached_property
    def _circles(self) -> tuple[Floats, Floats]:
        """The centre and the radius of one around each body. A body without vertices is in no one's reach."""
        low, high = np.nan_to_num(self._boxes, posinf=0, neginf=0).reshape(2, 2, -1).swapaxes(1, 2)
        return (low + high) / 2, length(high - low) / 2

    def _reach(self, eye: Eye) -> float:
        return reach_of(eye, self._rules, self._rounding)

    def _in_reach(self, looks: Sequence[Look], times: float) -> Bools:
        found = np.zeros(len(self._bodies), bool)
        for eye in (look.eye for look in looks):
            found[boxes_within(self._boxes, eye.x, eye.y, times * self._reach(eye))] = True
        return found

    def _gather(self, needed: Bools, wanted: Bools | None = None) -> _Gathered:
        """A sight with all `needed` bodies. A new one has the `wanted` ones, or all if that is hardly more."""
        found = next((own for own in self._kept if not (needed & ~own.holds).any()), None)
        if found is None:
            holds = needed if wanted is None else wanted
            if self._sizes[~holds].sum() <= OVERHEAD + self._sizes[holds].sum() / 4:
                holds = np.ones_like(holds)
            bodies = [self._bodies[number] for number in np.flatnonzero(holds).tolist()]
            sight = Sight(self._rules, joined(bodies, self._rounding), self._ground)
            found = _Gathered(holds, sight, np.array([body.owner for body in bodies], np.int64))
        if self._kept[:1] != [found]:
            self._keep(found)
        return found

    def _keep(self, gathered: _Gathered) -> None:
        """Those before it stay too, while together they are no larger than the level."""
        others = [own for own in self._kept if own is not gathered]
        sizes = np.cumsum([OVERHEAD + self._sizes[own.holds].sum() for own in others])
        self._kept = [gathered, *others[: int(np.searchsorted(sizes, OVERHEAD + self._sizes.sum(), "right"))]]

    def _pieces_near(self, gathered: _Gathered, eye: Eye) -> Ints:
        mesh = gathered.sight.obstacles
        near = boxes_within(mesh.piece_boxes, eye.x, eye.y, self._reach(eye))
        return near[mesh.may_cross(near, eye.z)] if self._rules.sight == "LEVEL" else near

    def _narrowed(self, gathered: _Gathered, own: frozenset[int], eye: Eye | None) -> Sight:
        count = gathered.sight.obstacles.piece_count
        pieces = np.ones(count, bool) if eye is None else marked(count, self._pieces_near(gathered, eye))
        return gathered.sight.among(pieces, absent=np.isin(gathered.owners, list(own)))
