"""What a fold is asked to do."""

from dataclasses import dataclass
from math import pi
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..errors import FlatworkError

MAX_STEPS = 1_000
MAX_FACES = 5_000_000

Layers = Literal["ALL", "TOP", "FLAP", "SELECTED"]


class FoldRefused(FlatworkError):
    """A fold that paper cannot make. `where` holds (N, 2, 3) segments that show the trouble."""

    def __init__(self, message: str, where: Floats | None = None) -> None:
        super().__init__(message)
        self.where = np.empty((0, 2, 3)) if where is None else where


class FoldTears(FoldRefused):
    """A fold that would pull the sheet apart."""


@dataclass(frozen=True, eq=False)
class Step:
    """Turn what lies to the right of a->b, seen from the side that `normal` points to."""

    a: Floats
    b: Floats
    normal: Floats
    angle: float = pi
    layers: Layers = "ALL"
    count: int = 1
    at: Floats | None = None
    regions: Floats | None = None  # (N, 4, 3) convex quads of the unfolded sheet, for SELECTED
    # A point of the unfolded sheet. The step is given as if that spot had never moved, and follows it when it has.
    anchor: Floats | None = None
    # In place of the line: (N, 2, 3) edges of the unfolded sheet that the flap hangs on, with the flap to their left.
    spans: Floats | None = None
    opens: int | None = None  # in place of both: the number of an earlier step to unfold


def exact_angle(angle: float) -> float:
    """Undo the rounding of a whole number of degrees to 32 bits, so that flat folds are exactly flat."""
    degrees = angle * 180 / pi
    return round(degrees) / 180 * pi if abs(degrees - round(degrees)) < 1e-4 else angle
