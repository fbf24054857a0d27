"""Timing one piece of work beside its peer."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Work = Callable[[], Any]


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: float  # seconds
    theirs: float
    goal: float  # how many times as fast as the peer
    peak: int  # bytes that Python and NumPy held at most; Blender's own are not seen

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        times = (
            f"{self.ours * 1e3:.3g} | {self.theirs * 1e3:.3g}"
            if self.theirs < 0.1
            else f"{self.ours * 1e3:,.1f} | {self.theirs * 1e3:,.0f}"
        )
        met = "yes" if ratio >= self.goal else "no"
        cells = (self.work, self.peer, times, f"{ratio:.3g}", f"{self.goal:.3g}", met, f"{self.peak / 2**20:.0f}")
        return f"| {' | '.join(cells)} |"


HEADER = "| work | peer | ms | peer's ms | times as fast | goal | met | peak MB |\n" + "| --- " * 8 + "|"


def best(work: Work, runs: int = 3, before: Work = lambda: None) -> tuple[float, Any]:
    """The least time of a few runs, and the last answer. `before` sets each run up, and is not timed."""
    times, answer = [], None
    for _ in range(runs):
        before()
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def peak_memory(work: Work) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def ours(work: Work, runs: int = 3, before: Work = lambda: None) -> tuple[float, Any, int]:
    """As `best`, with the peak memory of one more run: tracing it would slow the timed ones."""
    before()
    peak = peak_memory(work)
    return *best(work, runs, before), peak


def race(work: Work, peer: Work, runs: int = 5, before: Work = lambda: None) -> tuple[float, float, int, Any, Any]:
    """Both least times, our peak memory, and both answers. The runs alternate, so that a busy spell slows both."""
    seconds, answer, peak = ours(work, 1, before)
    theirs, expected = best(peer, 1, before)
    for _ in range(runs - 1):
        theirs, seconds = min(theirs, best(peer, 1, before)[0]), min(seconds, best(work, 1, before)[0])
    return seconds, theirs, peak, answer, expected


def agree(share: float, least: float = 1.0) -> None:
    if share < least:
        raise AssertionError(f"Only {share:.4%} of the answers agree with the peer's.")
