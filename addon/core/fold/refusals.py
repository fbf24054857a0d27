"""Folds that cannot be made."""

import numpy as np

from ..arrays import Floats
from ..errors import FlatworkError

MAX_STEPS = 1_000
MAX_FACES = 5_000_000
# A warning.
PASSES_THROUGH = "The paper passes through itself."


class FoldRefused(FlatworkError):
    """A fold that paper cannot make. `where` holds (N, 2, 3) segments that show the trouble."""

    def __init__(self, message: str, where: Floats | None = None) -> None:
        super().__init__(message)
        self.where = np.empty((0, 2, 3)) if where is None else where


class NoOrder(FoldRefused):
    """Creases that cannot all be shut as they are asked to be."""


class NotClosing(FoldRefused):
    """Creases whose angles would leave the paper torn."""


class FoldTears(FoldRefused):
    """A fold that would pull the sheet apart."""
