"""Deleting and reordering a sheet's steps. Later ones are folded again, once."""

from collections.abc import Collection, Sequence

from bpy.types import Object

from ....core.errors import FlatworkError
from ....core.fold.motion import slots
from ....core.messages import Message
from ....host.sheets.build import build
from ....host.sheets.frame import Frame
from ....host.sheets.order import rearrange
from ....host.sheets.settings import FoldSettings, fold_settings
from ....host.sheets.state import EDITED, edited


def steps_in_hand(settings: FoldSettings) -> list[int]:
    """The numbers of the ticked steps, or else of the active one."""
    return [number for number, step in enumerate(settings.steps) if step.select] or [max(settings.active_step, 0)]


def remove_steps(obj: Object, numbers: Collection[int]) -> None:
    settings = _changeable(obj, numbers)
    rearrange(settings, sorted(set(range(len(settings.steps))) - set(numbers)))
    settings.active_step = max(0, min(*numbers, len(settings.steps) - 1))
    build(obj)


def move_steps(obj: Object, numbers: Collection[int], earlier: bool) -> None:
    """Move each by one place. It passes other steps that go together as one, and so does not part them."""
    settings = _changeable(obj, numbers)
    slot = slots([step.together for step in settings.steps]).tolist()
    way = 1 if earlier else -1
    before = list(range(len(slot)))
    order = _moved_to_front(before[::way], set(numbers), slot)[::way]
    if order == before:
        raise FlatworkError("No step comes before it." if earlier else "No step comes after it.")
    rearrange(settings, order)
    build(obj)


def _moved_to_front(order: Sequence[int], moving: set[int], slot: Sequence[int]) -> list[int]:
    result: list[int] = []
    for step in order:
        place = len(result)
        while step in moving and place and result[place - 1] not in moving:
            place -= 1
            passed = slot[result[place]]
            if passed == slot[step] or (place and slot[result[place - 1]] != passed):
                break
        result.insert(place, step)
    return result


def _changeable(obj: Object, numbers: Collection[int]) -> FoldSettings:
    """The sheet's settings, after all that would refuse the change."""
    settings = fold_settings(obj)
    if edited(obj):
        raise FlatworkError(EDITED)
    for number in numbers:
        if not 0 <= number < len(settings.steps):
            raise FlatworkError(Message("There is no step {}.", number + 1))
    Frame.of(obj)  # refuses a scale of 0
    return settings
