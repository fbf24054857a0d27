"""Making a list of steps on a flat sheet, from the last one that has not changed.

Each stage on the way has a key, which stands for the flat sheet and all the steps up to it. Stages are remembered under
their keys, so a replay looks for the latest one that it still has and goes on from there.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..cache import Cache
from ..errors import FlatworkError
from .sheet import Sheet
from .steps import Step, fold, skip

# The most stages that are remembered, and the most corners that they have in all, which bounds their memory.
MAX_STAGES = 2_000
MAX_CORNERS = 4_000_000


@dataclass(frozen=True, eq=False)
class Stage:
    """A sheet after some steps."""

    key: Hashable
    sheet: Sheet
    problems: tuple[str, ...] = ()  # for each step: why it could not be made, or an empty text


class ListedStep(NamedTuple):
    """A step in a list. It is loaded only if it has to be made."""

    text: str  # differs whenever the step does
    load: Callable[[], Step[Any] | None]  # None for one that is muted


class Replayer:
    def __init__(self) -> None:
        self._stages: Cache[Stage] = Cache(MAX_STAGES, lambda stage: len(stage.sheet.pattern.sample), MAX_CORNERS)

    def start(self, key: Hashable, unfolded: Callable[[], Sheet]) -> Stage:
        """The stage before any step."""
        return self._stages.get(key, lambda: Stage(key, unfolded()))

    def replay(self, start: Stage, steps: Sequence[ListedStep], thickness: float) -> Stage:
        """The stage after all the steps. One that cannot be made is passed over."""
        keys = [start.key]
        for listed in steps:
            keys.append(_key_after(keys[-1], listed, thickness))
        done = len(steps)
        while done and self._stages.find(keys[done]) is None:
            done -= 1
        stage = self._stages.find(keys[done]) or start
        for listed in steps[done:]:
            stage = self.remember(stage, listed, thickness, *_attempt(stage.sheet, listed, thickness))
        return stage

    def remember(self, before: Stage, listed: ListedStep, thickness: float, sheet: Sheet, problem: str = "") -> Stage:
        """Note the result of one more step, which saves `replay` from making it."""
        stage = Stage(_key_after(before.key, listed, thickness), sheet, (*before.problems, problem))
        self._stages.put(stage.key, stage)
        return stage


def _key_after(key: Hashable, listed: ListedStep, thickness: float) -> Hashable:
    # Python gives some different numbers one hash, so it is their text that is hashed.
    return hash((key, listed.text, repr(thickness)))


def _attempt(sheet: Sheet, listed: ListedStep, thickness: float) -> tuple[Sheet, str]:
    try:
        step = listed.load()
        return skip(sheet) if step is None else fold(sheet, step, thickness), ""
    except FlatworkError as error:
        return skip(sheet), error.message
