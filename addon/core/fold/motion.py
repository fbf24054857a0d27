"""Where the panels are part of the way through their steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry import rotation, transform, transform_vectors
from .sheet import Sheet, Turn

Pose = tuple[Floats, Floats]  # each panel's transform on ideal paper, and its offset in thicknesses


def advance(ideal: Floats, offset: Floats, step: Turn, share: float) -> Pose:
    """The pose after `share` of a step, from that before it."""
    ideal = ideal.copy()
    offset = offset.copy()
    moves = step.moves
    motion = np.eye(4)
    motion[:3, :3] = rotation(step.axis, step.angle * share)
    motion[:3, 3] = step.origin - transform_vectors(motion, step.origin)
    ideal[moves] = motion @ ideal[moves]
    offset[moves] = (
        transform_vectors(motion, offset[moves] - step.pivot[moves]) + step.pivot[moves] + share * step.lift[moves]
    )
    return ideal, offset


def shares(progress: float, together: Sequence[bool]) -> list[float]:
    """How far each step has turned. One that goes `together` with the one before it pools its time with that one's."""
    slot = np.cumsum(~np.array(together, bool) | (np.arange(len(together)) == 0))
    first = np.searchsorted(slot, slot)
    stop = np.searchsorted(slot, slot, "right")
    return np.clip((progress - first) / (stop - first), 0, 1).tolist()


def pose(sheet: Sheet, turned: Sequence[float]) -> Pose:
    """The pose with each step turned by its share."""
    if all(share == 1 for share in turned):
        return sheet.ideal, sheet.offset
    steps = [(step, share) for step, share in zip(sheet.turns, turned) if step]
    origin = np.arange(sheet.count)
    for step, _ in reversed(steps):
        origin = step.parent[origin]
    offset = np.zeros((origin.max() + 1, 3))
    offset[origin] = sheet.rest_offset
    now = whole = np.tile(np.eye(4), (len(offset), 1, 1)), offset
    for step, share in steps:
        now, whole = ((ideal[step.parent], offset[step.parent]) for ideal, offset in (now, whole))
        if share > 0:
            now = advance(*now, _carried(step, whole, now), share)
            whole = advance(*whole, step, 1)
    return now


def _carried(step: Turn, planned: Pose, actual: Pose) -> Turn:
    """A step whose hinge is on a panel that has not yet arrived where the step expects it."""
    base = step.base
    back = actual[0][base] @ np.linalg.inv(planned[0][base])
    pivot = transform_vectors(back, step.pivot - planned[1][base]) + actual[1][base]
    return replace(
        step,
        origin=transform(back, step.origin),
        axis=transform_vectors(back, step.axis),
        pivot=pivot,
        lift=transform_vectors(back, step.lift),
    )
