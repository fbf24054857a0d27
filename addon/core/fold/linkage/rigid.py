"""A way from one pose to another on which all panels stay rigid, where there is one.

At both ends, where the paper is open or shut, many ways branch off. So the search starts in the middle, at the joined
pose that is nearest to the mean of all angles. From there it walks toward either end: a short step along the linkage's
own freedom, and then back onto joined poses. It gives up if that stops leading nearer.
"""

from math import pi, radians

import numpy as np

from ...arrays import Bools, Floats, components
from ...geometry import cross, length, unit
from ...jobs import Job, within
from ..tolerances import HINGE_IN_LINE
from .fitting import Fitter
from .hinges import Hinges, Placing

# No crease turns by more in one step, and a walk has at most this many.
STRIDE = radians(6)
MOST_STEPS = 120
# With so little pull, a step follows the linkage's freedom and opens no gap.
PULL = 1e-4
# Panels are joined if their gaps are under this share of a usual hinge, beside those that the ends have.
JOINED = 2e-4
# The walk is stuck if the linkage can follow less than this share of the way that is left.
STUCK = 0.02
# A crease may go this far past shut, or past open to the wrong side.
OVERSHOOT = radians(1)
# A crease that has this many radians left to go is half as free to move as it would be.
NEARLY_THERE = 0.1


def rigid_legs(fitter: Fitter, start: Floats, end: Floats, gap: float) -> Job[list[Placing] | None]:
    """As `rigid_way`. A crease that is turned inside out is first opened from end to end, where the model allows it."""
    hinges = fitter.hinges
    if not (is_reversed := np.abs(end - start) > 1.5 * pi).any():
        return (yield from rigid_way(fitter, start, end, gap))
    lines = hinges.pins(fitter.start)[0]
    first, second = lines[(hinges.lengths * is_reversed).argmax()]
    in_line = length(cross(lines - first, unit(second - first))).max(axis=1) < HINGE_IN_LINE * hinges.sheet.tolerance
    # Of layers that lie within each other, all open. Of those that only meet on that line, none need to.
    for opens in (in_line & _continues(hinges, in_line, is_reversed), in_line):
        turns = np.where(opens, -hinges.rest_angles, start)
        opened = hinges.composed(turns, opens)
        if hinges.gaps(opened).max() < hinges.sheet.tolerance + 4 * gap:
            opening = yield from within(rigid_way(fitter, start, turns, gap), 0, 0.5)
            closing = opening and (yield from within(rigid_way(fitter, turns, end, gap), 0.5, 1))
            return [*opening, opened, *closing] if opening and closing else None
    return None


def _continues(hinges: Hinges, among: Bools, chosen: Bools) -> Bools:
    """The hinges that some lead on to, end to end, by those `among` some."""
    chain = components(len(hinges.is_inner), *hinges.nodes[among].T)[hinges.nodes[:, 0]]
    return np.isin(chain, chain[chosen])


def rigid_way(fitter: Fitter, start: Floats, end: Floats, gap: float) -> Job[list[Placing] | None]:
    """The placings between those with the `start` and the `end` turns, whose own hinges are open by up to `gap`."""
    rest = fitter.hinges.rest_angles
    least = np.where(np.minimum(start, end) + rest < 0, -pi, np.where(start == end, -pi, 0)) - rest
    most = np.where(np.maximum(start, end) + rest > 0, pi, np.where(start == end, pi, 0)) - rest
    widest = JOINED * fitter.scale + 4 * gap
    middle, turns = fitter.joined((start + end) / 2, np.where(start == end, 3.0, 1.0), least, most)
    yield 0.1
    halves: list[list[Placing]] = []
    for half, goal in enumerate((start, end)):
        walk = _walk(fitter, middle, turns, goal, (least - OVERSHOOT, most + OVERSHOOT), widest)
        if (found := (yield from within(walk, 0.1 + 0.45 * half, 0.55 + 0.45 * half))) is None:
            return None
        halves.append(found)
    return halves[0][:0:-1] + halves[1]


def _walk(
    fitter: Fitter, placing: Placing, turns: Floats, goal: Floats, bounds: tuple[Floats, Floats], widest: float
) -> Job[list[Placing] | None]:
    hinges = fitter.hinges
    way: list[Placing] = []
    whole = float(np.abs(goal - turns).max())
    for _ in range(MOST_STEPS):
        pulls = PULL * np.sqrt(1 + NEARLY_THERE / (np.abs(goal - turns) + NEARLY_THERE / 100))
        for _ in range(2):
            placing = fitter.moved(placing, fitter.step(placing, np.zeros(hinges.count), pulls))
        turns = hinges.turns(placing, turns)
        if hinges.gaps(placing).max() > widest or ((turns < bounds[0]) | (turns > bounds[1])).any():
            return None
        way.append(placing)
        if (left := float(np.abs(goal - turns).max())) < 1.5 * STRIDE:
            return way
        step = fitter.step(placing, goal - turns, pulls, closing=False)
        change = float(np.abs(fitter.turning(placing, step)).max())
        if change < STUCK * left:
            return None
        placing = fitter.moved(placing, step * min(STRIDE / change, 1))
        yield max(1 - left / whole, 0)
    return None
