"""Changing the order of a sheet's stored steps. Nothing here builds the mesh."""

from collections.abc import Sequence

from ...core.fold.motion import slots
from .settings import FoldSettings


def rearrange(settings: FoldSettings, order: Sequence[int]) -> None:
    """Keep the steps with these numbers, in this order.

    Each Unfold step opens the same step as before, and steps that went together do so while they are neighbours.
    """
    steps = settings.steps
    slot = slots([step.together for step in steps])
    new_number = {old: new for new, old in enumerate(order)}
    standing = list(range(len(steps)))
    for old in reversed(range(len(steps))):
        if old not in new_number:
            steps.remove(old)
            del standing[old]
    for new, old in enumerate(order):
        if standing[new] != old:
            now = standing.index(old, new)
            steps.move(now, new)
            standing.insert(new, standing.pop(now))
    for new, step in enumerate(steps):
        step.together = new > 0 and bool(slot[order[new]] == slot[order[new - 1]])
        if step.kind == "UNFOLD":
            step.opens = new_number.get(step.opens, -1)
    settings.active_step = new_number.get(settings.active_step, max(0, min(settings.active_step, len(steps) - 1)))
