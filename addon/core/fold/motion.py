"""Where the panels are part of the way through their steps.

The moves are played again from the flat sheet, each to its own share. Two poses are kept on the way: the actual one,
and the one that the next move was planned for, in which every move that has begun is complete.
"""

from collections.abc import Sequence

import numpy as np

from .move import Move
from .sheet import Pose, Sheet


def shares(progress: float, together: Sequence[bool]) -> list[float]:
    """How far each step has gone. One that goes `together` with the one before it pools its time with that one's."""
    starts_slot = ~np.array(together, bool) | (np.arange(len(together)) == 0)
    slot = np.cumsum(starts_slot)
    first, stop = np.searchsorted(slot, slot), np.searchsorted(slot, slot, "right")
    return np.clip((progress - first) / (stop - first), 0, 1).tolist()


def pose(sheet: Sheet, done: Sequence[float]) -> Pose:
    """The pose with each step at its share of the way."""
    if all(share == 1 for share in done):
        return sheet.pose
    moves = [(move, share) for move, share in zip(sheet.moves, done) if move]
    actual = planned = _flat_pose(sheet, [move for move, _ in moves])
    for move, share in moves:
        actual, planned = actual.take(move.parent), planned.take(move.parent)
        if share > 0:
            actual = move.carried(planned, actual).advance(actual, share)
            planned = move.advance(planned, 1)
    return actual


def _flat_pose(sheet: Sheet, moves: list[Move]) -> Pose:
    """The pose of the panels that there were before any of the moves."""
    ancestor = np.arange(sheet.count)
    for move in reversed(moves):
        ancestor = move.parent[ancestor]
    offset = np.zeros((ancestor.max() + 1, 3))
    offset[ancestor] = sheet.rest_offset
    return Pose.at_rest(offset)
