"""What the readers refuse.

A few lines of a file can ask for copies of copies without end. So the copies are counted first, visiting each part of
the file once, and only a drawing that is within the limits is expanded.
"""

from collections.abc import Callable, Generator, Hashable, Iterable
from contextlib import contextmanager
from typing import TypeVar

from ...core.checks import LONGEST
from ...core.dieline.drawing import MAX_SEGMENTS
from ..document import MAX_DEPTH, QUOTED

# Elements or entities, in the file and again with all copies made. It leaves room for a group round every segment.
MAX_PARTS = 2 * MAX_SEGMENTS

Part = TypeVar("Part", bound=Hashable)


class Unreadable(Exception):
    """Why a file is refused, as the end of a sentence that starts with its name."""


@contextmanager
def located(kind: str, line: int) -> Generator[None, None, None]:
    """Add to a refusal where in the file its cause is."""
    try:
        yield
    except Unreadable as cause:
        raise Unreadable(f"in the {kind} on line {line}, {cause}") from None


def quoted(text: str) -> str:
    return repr(text.strip()[:QUOTED])


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise Unreadable(f"{quoted(text)} is not a number") from None
    if not abs(value) <= LONGEST:
        raise Unreadable(f"{quoted(text)} is not a finite number within {LONGEST:g}")
    return value


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"it is nested deeper than the limit of {MAX_DEPTH} levels")


def check_segments(count: int) -> None:
    if count > MAX_SEGMENTS:
        raise Unreadable(f"it has more than the limit of {MAX_SEGMENTS:,} line segments. Save the dieline by itself")


def check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise Unreadable(f"it expands to more than the limit of {MAX_PARTS:,} parts. Save the dieline by itself")


def check_expansion(
    top: Part, contents: Callable[[Part], Iterable[tuple[Part, int]]], describe: Callable[[Part], str]
) -> None:
    """Refuse parts that contain themselves, or are too many or too deep. `contents` gives parts with their copies."""
    measured: dict[Part, tuple[int, int]] = {}
    enclosing: set[Part] = set()

    def measure(part: Part) -> tuple[int, int]:
        """How many parts it expands to, and in how many levels."""
        if part in enclosing:
            raise Unreadable(f"{describe(part)} contains a copy of itself")
        if part not in measured:
            enclosing.add(part)
            check_depth(len(enclosing))
            total = depth = 1
            for inner, copies in contents(part):
                count, levels = measure(inner)
                total += copies * count
                depth = max(depth, 1 + levels)
                check_parts(total)
            enclosing.remove(part)
            check_depth(depth)
            measured[part] = total, depth
        return measured[part]

    measure(top)
