"""Moving rigid panels so that they meet at their hinges, with turns as near as can be to some that are wanted.

It is a least-squares problem in each panel's small rotation and shift, and is solved by Gauss-Newton steps. The turns
count for a `pull` against the gaps. With little pull the panels stay joined, and move only as the linkage lets them.
Such steps need a fair start, which `blended` gives for any turns, however badly they agree.
"""

from functools import cached_property

import numpy as np

from ... import quaternions
from ...arrays import Bools, Floats, sums
from ...banded import Banded, Factors, row_sums, spread, springs
from ...geometry import cross, length, transform_vectors, unit
from .hinges import Hinges, Placing

# A step turns no panel by more radians, beyond which its straight-line model is poor.
LONGEST_STEP = 0.4
# The pulls by which `joined` goes from turns as wanted to panels that meet, with some steps at each.
PULLS = (0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3)
STEPS_A_PULL = 3
# With more work in a step, there is one at each.
COSTLY = 5e8
# A panel that stays is held this many times as stiffly as a hinge is joined.
HELD = 1e6


class Fitter:
    def __init__(self, hinges: Hinges) -> None:
        self.hinges = hinges
        self.start = hinges.placing(hinges.sheet.ideal)
        self.held = hinges.roots  # the panels that stay where they start
        # Gaps count in lengths of a usual hinge, so that a pull means the same on any pattern.
        self.scale = float(np.median(hinges.lengths))

    def holding(self, panels: Bools, turns: Floats) -> "Fitter":
        """One that keeps more panels still than the roots. The `turns` are those at the start."""
        result = Fitter(self.hinges)
        result.start = Placing(self.blended(turns).rotations, self.start.middles)  # with signs that agree
        result.held = np.union1d(np.flatnonzero(panels), self.held)
        return result

    def blended(self, turns: Floats) -> Placing:
        """The rotations that agree best with all turns, and then the places that leave the least gaps.

        Both are linear problems, the first in quaternions whose length is let go. Turns that close give their pose.
        """
        hinges, count = self.hinges, self.hinges.sheet.count
        weights = hinges.lengths / self.scale
        diagonal = sums(hinges.sides.ravel(), np.tile(weights, 2), count)
        diagonal[self.held] += HELD
        links = -weights[:, None, None] * quaternions.followed_by(hinges.relative(turns)).swapaxes(1, 2)
        held = np.zeros((count, 4))
        held[self.held] = self.start.rotations[self.held]
        return self.placed(unit(self._of_rotations.factor(diagonal[:, None, None] * np.eye(4), links).solve(held)))

    def placed(self, rotations: Floats) -> Placing:
        hinges = self.hinges
        arms = hinges.turned_arms(rotations).mean(axis=2)
        apart = arms[0] - arms[1] - (self.start.middles[hinges.b] - self.start.middles[hinges.a])
        return Placing(rotations, self.start.middles + spread(self.springs, hinges.a, hinges.b, apart))

    def joined(self, wanted: Floats, weights: Floats, least: Floats, most: Floats) -> tuple[Placing, Floats]:
        """A placing near to the `wanted` turns, and its own. One that leaves its bounds is then held at them."""
        placing, turns = self.blended(wanted), wanted
        for pull in np.repeat(PULLS, STEPS_A_PULL if self.work < COSTLY else 1).tolist():
            turns = self.hinges.turns(placing, turns)
            is_out = (turns < least) | (turns > most)
            wanted = np.where(is_out, np.clip(turns, least, most), wanted)
            weights = np.where(is_out, np.inf, weights)
            placing = self.moved(placing, self.step(placing, wanted - turns, np.minimum(pull * weights, 1)))
        return placing, self.hinges.turns(placing, turns)

    def step(self, placing: Placing, changes: Floats, pulls: Floats, closing: bool = True) -> Floats:
        """(P, 6): the small rotations and shifts that change the turns by so much, and if `closing` mend the gaps."""
        hinges, count = self.hinges, self.hinges.sheet.count
        arms = hinges.turned_arms(placing.rotations) / self.scale
        axes = pulls[:, None] * unit(arms[0, :, 0] - arms[0, :, 1])

        # Each hinge has seven errors, of b less a: the gaps at both ends, and its turn.
        slopes = np.zeros((2, hinges.count, 7, 6))
        slopes[:, :, :6, :3] = cross(arms[..., None, :], np.eye(3)).reshape(2, -1, 6, 3)
        slopes[:, :, :6, 3:] = np.tile(np.eye(3), (2, 1))
        slopes[:, :, 6, :3] = axes
        slopes[0] *= -1
        pins = arms + placing.middles[hinges.sides][:, :, None] / self.scale
        errors = np.column_stack([closing * (pins[0] - pins[1]).reshape(-1, 6), pulls * changes])

        across = slopes.swapaxes(2, 3)
        diagonal = row_sums(hinges.sides.ravel(), (across @ slopes).reshape(-1, 6, 6), count)
        diagonal[self.held] += HELD * np.eye(6)
        right = row_sums(hinges.sides.ravel(), (across @ errors[..., None]).reshape(-1, 6), count)
        return self._of_bodies.factor(diagonal, across[0] @ slopes[1]).solve(right)

    @property
    def work(self) -> float:
        """Of a step, as `Banded` counts it."""
        return self._of_bodies.work

    def moved(self, placing: Placing, step: Floats) -> Placing:
        step = step * (LONGEST_STEP / max(float(length(step[:, :3]).max()), LONGEST_STEP))
        rotations = quaternions.product(quaternions.of_turns(step[:, :3]), placing.rotations)
        return Placing(rotations, placing.middles + self.scale * step[:, 3:])

    def turning(self, placing: Placing, step: Floats) -> Floats:
        """How much a step changes each turn."""
        hinges = self.hinges
        axes = transform_vectors(quaternions.matrices(placing.rotations)[hinges.a], hinges.axes)
        return ((step[hinges.b, :3] - step[hinges.a, :3]) * axes).sum(axis=1)

    @cached_property
    def springs(self) -> Factors:
        hinges = self.hinges
        return springs(hinges.sheet.count, hinges.a, hinges.b, np.ones(hinges.count), self.held, HELD)

    @cached_property
    def _of_rotations(self) -> Banded:
        return Banded(self.hinges.sheet.count, self.hinges.a, self.hinges.b, 4)

    @cached_property
    def _of_bodies(self) -> Banded:
        return Banded(self.hinges.sheet.count, self.hinges.a, self.hinges.b, 6)
