"""Where the panels are part of the way through their steps, and how long the steps take.

The moves are played again from the flat sheet, each to its own share. Two poses are kept on the way: the actual one,
and the one that the next move was planned for, in which every move that has begun is complete.

A *slot* is the steps that are made at the same time: one step, and all after it that go `together` with it.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from .sheet import Pose, Sheet


def slots(together: Sequence[bool]) -> Ints:
    """Each step's slot, from 0."""
    return np.cumsum(~np.array(together, bool) | (np.arange(len(together)) == 0)) - 1


def rests(together: Sequence[bool]) -> Ints:
    """The values of the progress at which no step is on its way: the start of each slot, and the end of the last."""
    return np.append(np.flatnonzero(np.diff(slots(together), prepend=-1)), len(together))


def shares(progress: float, together: Sequence[bool]) -> list[float]:
    """How far each step has gone. One that goes `together` with the one before it pools its time with that one's."""
    slot = slots(together)
    first, stop = np.searchsorted(slot, slot), np.searchsorted(slot, slot, "right")
    return np.clip((progress - first) / (stop - first), 0, 1).tolist()


def frames_at_rests(lengths: Floats, together: Sequence[bool]) -> Floats:
    """The frame of each of the `rests`, from 0, for steps that are some frames long.

    A slot takes a whole number of frames, and at least one, so that a key holds the pose in which it ends.
    """
    return np.append(0, np.cumsum(np.maximum(np.round(np.bincount(slots(together), lengths)), 1)))


class Motion:
    """Plays a sheet's moves. It goes on from the last pose that it gave, so playing forward makes each move once."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        # For each number of steps made: the panel that each of the sheet's was part of then.
        self.ancestors: list[Ints] = [np.arange(sheet.count)]
        for move in reversed(sheet.moves):
            self.ancestors.append(move.parent[self.ancestors[-1]] if move else self.ancestors[-1])
        self.ancestors.reverse()
        offset = np.zeros((self.ancestors[0].max() + 1, 3))
        offset[self.ancestors[0]] = sheet.rest_offset
        self._flat = self._reached = Pose.at_rest(offset)
        self._made = 0  # the steps that lead to `_reached`

    def after(self, count: int) -> Pose:
        """The pose with the first steps made, and no other begun."""
        if count == len(self._sheet.moves):
            return self._sheet.pose
        return self._reach(count).take(self.ancestors[count])

    def pose(self, done: Sequence[float]) -> Pose:
        """The pose with each step at its share of the way."""
        way = np.array(done)
        if (way == 1).all():
            return self._sheet.pose
        made = int((way == 1).argmin())
        begun = int(np.flatnonzero(way).max(initial=-1)) + 1
        actual = planned = self._reach(made)
        for move, share in zip(self._sheet.moves[made:begun], done[made:begun]):
            if move is None:
                continue
            actual, planned = actual.take(move.parent), planned.take(move.parent)
            if share > 0:
                actual = move.carried(planned, actual).advance(actual, share)
                planned = move.advance(planned, 1)
        return actual.take(self.ancestors[begun])

    def _reach(self, count: int) -> Pose:
        """The pose after some steps, of the panels that there were then."""
        if count < self._made:
            self._reached = self._flat
            self._made = 0
        for move in filter(None, self._sheet.moves[self._made : count]):
            self._reached = move.advance(self._reached.take(move.parent), 1)
        self._made = count
        return self._reached


def pose(sheet: Sheet, done: Sequence[float]) -> Pose:
    """One pose of a sheet. For several, keep its `Motion`."""
    return Motion(sheet).pose(done)
