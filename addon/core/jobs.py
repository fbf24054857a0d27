"""Long work as a generator that yields its progress, from 0 to 1, and returns its result."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Job = Generator[float, None, T]


def finish(job: Job[T]) -> T:
    """Run a job to its end."""
    try:
        while True:
            next(job)
    except StopIteration as stop:
        return stop.value


def within(job: Job[T], start: float, stop: float) -> Job[T]:
    """Run a job as the part of a larger one that lies between two progress values."""
    try:
        while True:
            yield start + (stop - start) * next(job)
    except StopIteration as end:
        return end.value
    finally:
        job.close()
