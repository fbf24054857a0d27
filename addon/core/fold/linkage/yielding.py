"""A way from one pose to another where no rigid one exists. The panels part a little, and are stretched to meet.

Each moment starts from the rotations that agree best with angles that far on their way, which is exact at both ends and
never gets stuck. Steps that close the gaps would by themselves let neighbouring moments settle in different places. So
they are short, and take turns with smoothing over time.
"""

import numpy as np

from ...arrays import Floats
from ...geometry import unit
from ...jobs import Job
from .fitting import Fitter
from .hinges import Placing

MOMENTS = 24
# The pull of the angles against the gaps, round by round.
PULLS = (0.3, 0.2, 0.12, 0.08, 0.06, 0.05)
# A large pattern gets only the rounds that this much work allows, and at least one. Its paper stretches more.
MOST_WORK = 8e9
# A crease that is not meant to turn has this many times the pull.
KEEPS = 10


def yielding_way(fitter: Fitter, start: Floats, end: Floats, first: Placing, last: Placing) -> Job[list[Placing]]:
    """The placings between the `first` and the `last`, which have the `start` and the `end` turns."""
    hinges = fitter.hinges
    wanted = start + np.linspace(0, 1, MOMENTS + 1)[:, None] * (end - start)
    weights = np.where(start == end, KEEPS, 1)
    pulls = PULLS[: int(MOST_WORK / (MOMENTS * fitter.work)) + 1]
    way = [first]
    for turns in wanted[1:-1]:
        way.append(fitter.blended(turns))
        yield len(way) / MOMENTS / (len(pulls) + 1)
    way.append(last)
    for done, pull in enumerate(pulls, 1):
        for moment in range(1, MOMENTS):
            changes = wanted[moment] - hinges.turns(way[moment], wanted[moment])
            way[moment] = fitter.moved(way[moment], fitter.step(way[moment], changes, pull * weights))
            yield (done + moment / MOMENTS) / (len(pulls) + 1)
        rotations = in_step(np.array([own.rotations for own in way]))
        smooth = unit(rotations[:-2] + 2 * rotations[1:-1] + rotations[2:])
        way[1:-1] = [fitter.placed(own) for own in smooth]
    return way[1:-1]


def in_step(rotations: Floats) -> Floats:
    """(moments, P, 4) quaternions, each with the sign that is nearer to the one before."""
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=2) < 0, -1, 1)
    return np.concatenate([rotations[:1], rotations[1:] * np.cumprod(flips, axis=0)[..., None]])
