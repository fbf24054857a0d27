"""Following viewers between two frames, so that a fast one explores all that it passes.

The method is adaptive bisection: the scene is asked for its poses half way, and each half is divided again for as long
as some viewer moves too far in it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import dist, pi

from .lens import turn_between
from .shadows import Eye

# A viewer that is still far apart after this many halvings of a frame has jumped.
MAX_HALVINGS = 11

Eyes = tuple[Eye | None, ...]  # one for each viewer; None while it is off


@dataclass(frozen=True)
class Pace:
    """The most that a viewer may travel, or its cone turn, between two samples."""

    travel: float
    turn: float

    def exceeded(self, before: Eyes, after: Eyes) -> bool:
        return any(self._too_far(old, new) for old, new in zip(before, after) if old != new)

    def _too_far(self, old: Eye | None, new: Eye | None) -> bool:
        if old is None or new is None:
            return True
        # An edge of the cone swings with the heading, and by half of any change in the cone.
        swing = abs((old.heading - new.heading + pi) % (2 * pi) - pi) + abs(old.cone - new.cone) / 2
        swing += turn_between(old, new)
        travel = dist(*((eye.x, eye.y, eye.z, eye.sight_range, eye.dark_range) for eye in (old, new)))
        return swing > self.turn or travel > self.travel


def between(eyes_at: Callable[[float], Eyes], before: Eyes, after: Eyes, pace: Pace) -> Iterator[Eyes]:
    """Real poses between shares 0 and 1 of a frame, halving time until each is close to the last.

    Nothing is interpolated, so a jump shows nothing on its way. Each pose is yielded right after it is asked for.
    """

    def halve(start: float, stop: float, at_start: Eyes, at_stop: Eyes, depth: int) -> Iterator[Eyes]:
        too_far = pace.exceeded(at_start, at_stop)
        # The middle of the whole frame is always looked at: a viewer can go out and back, or spin round, within it.
        if depth > 0 and (not too_far or depth >= MAX_HALVINGS):
            return
        middle = (start + stop) / 2
        at_middle = eyes_at(middle)
        if too_far or pace.exceeded(at_start, at_middle):
            yield at_middle
            yield from halve(start, middle, at_start, at_middle, depth + 1)
            yield from halve(middle, stop, at_middle, at_stop, depth + 1)

    return halve(0, 1, before, after, 0)
