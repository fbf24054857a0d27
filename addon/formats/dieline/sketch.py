"""Collects the outlines of a file, and flattens them to a tolerance that follows the size of the whole drawing."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.checks import LONGEST
from ...core.dieline.drawing import Drawing, Path, Style
from ...core.messages import Message
from .curves import Outline, Transform
from .limits import Unreadable, check_segments

# How far a flattened curve may stray, as a share of the drawing's longer side: 0.02 mm on a blank of half a metre.
FLATNESS = 4e-5
# Steps to a curve while the drawing is measured. The size only sets the tolerance, so it may be rough.
ROUGH_STEPS = 4
# Ends nearer than this share of the drawing's size differ only by rounding, as after a row of relative moves.
ROUNDING = 1e-12
MILLIMETRE = 0.001
NO_UNIT_NOTE = Message("The file has no unit, so millimetres were assumed.")
HIDDEN_NOTE = Message("Hidden layers and lines were passed over.")


@dataclass(frozen=True)
class Pen:
    """All of a `Path` but its points."""

    style: Style
    name: str = ""
    opacity: float = 1.0
    filled: bool = False


class Sketch:
    def __init__(self) -> None:
        self._placed: list[tuple[Outline, Transform, Pen]] = []
        self._segments = 0
        self._notes: dict[str, None] = {}

    def add(self, outlines: Iterable[Outline], transform: Transform, pen: Pen) -> None:
        if not all(abs(part.real) + abs(part.imag) <= LONGEST for part in transform):
            raise Unreadable(f"its transforms scale or move a line by more than {LONGEST:g}")
        if transform.stretch < 1 / LONGEST:
            return
        for outline in outlines:
            if len(outline.corners) > 1:
                self._segments += len(outline.corners) - 1
                check_segments(self._segments)
                self._placed.append((outline, transform, pen))

    def note(self, sentence: str) -> None:
        """Tell, once, of something that was passed over."""
        self._notes[sentence] = None

    def drawing(self, unit: float, page: Floats | None = None, unit_note: str = "") -> Drawing:
        size = self._size()
        if size < 1 / LONGEST:
            raise Unreadable(" ".join(["it has no lines.", *self._notes]).removesuffix("."))
        paths: list[Path] = []
        for (outline, transform, pen), steps in zip(self._placed, self._steps(FLATNESS * size)):
            points = transform.apply(outline.flattened(steps))
            if len(points) > 3 and abs(points[-1] - points[0]) <= ROUNDING * size:
                points[-1] = points[0]
            rows = points.view(np.float64).reshape(-1, 2)
            paths.append(Path(rows, pen.style, pen.name, pen.opacity, pen.filled))
        return Drawing(paths, unit, page, tuple(self._notes), unit_note)

    def _size(self) -> float:
        """Roughly, the longer side of the box round all lines."""
        if not self._placed:
            return 0.0
        rough = [own.apply(outline.flattened([ROUGH_STEPS] * len(outline.curves))) for outline, own, _ in self._placed]
        points = np.concatenate(rough)
        if not np.abs(points).max() <= LONGEST:
            raise Unreadable(f"it has a point that is not within {LONGEST:g} of the origin")
        return float(max(np.ptp(points.real), np.ptp(points.imag)))

    def _steps(self, tolerance: float) -> list[list[int]]:
        """The steps of each outline's curves. They are counted against the limit before any point is made."""
        found: list[list[int]] = []
        segments = self._segments
        for outline, transform, _ in self._placed:
            own_tolerance = tolerance / transform.stretch
            found.append([])
            for curve in outline.curves.values():
                found[-1].append(curve.steps(own_tolerance))
                segments += found[-1][-1] - 1
                check_segments(segments)
        return found
