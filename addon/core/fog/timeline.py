"""Following viewers between two frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import dist, pi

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
        return any(self._far(a, b) for a, b in zip(before, after) if a != b)

    def _far(self, a: Eye | None, b: Eye | None) -> bool:
        if a is None or b is None:
            return True
        turn = abs((a.heading - b.heading + pi) % (2 * pi) - pi) + abs(a.cone - b.cone) / 2
        return turn > self.turn or dist((a.x, a.y, a.z, a.sight_range), (b.x, b.y, b.z, b.sight_range)) > self.travel


def between(eyes_at: Callable[[float], Eyes], before: Eyes, after: Eyes, pace: Pace) -> Iterator[Eyes]:
    """Real poses between shares 0 and 1 of a frame, halving time until each is near the last.

    Nothing is interpolated, so a jump shows nothing on its way. Each pose is yielded right after it is asked for.
    """

    def halve(start: float, stop: float, a: Eyes, b: Eyes, depth: int) -> Iterator[Eyes]:
        # The middle is always looked at: a viewer can go out and back, or spin round, within one frame.
        if depth == 0 or (depth < MAX_HALVINGS and pace.exceeded(a, b)):
            middle = eyes_at((start + stop) / 2)
            if depth or pace.exceeded(a, b) or pace.exceeded(a, middle):
                yield middle
                yield from halve(start, (start + stop) / 2, a, middle, depth + 1)
                yield from halve((start + stop) / 2, stop, middle, b, depth + 1)

    return halve(0, 1, before, after, 0)
