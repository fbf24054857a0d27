"""What a step has done to a sheet, kept so that it can be played back to any share of the way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from ..arrays import Bools, Ints
from .layer_order import LayerOrder, order_by_offsets
from .sheet import Pose, Sheet

# Of a crease's round, in thicknesses: a little more than half, so that a solid's inner face is still round.
RADIUS = 0.6


@dataclass(frozen=True, eq=False)
class Move(ABC):
    """Panels are numbered as they are after the step."""

    # Whether it may lift the two panels of a crease by different amounts, which makes the crease an ellipse.
    uneven: ClassVar[bool] = False

    parent: Ints  # the panel that each was part of
    moving: Bools
    warning: str = field(default="", kw_only=True)

    @abstractmethod
    def advance(self, start: Pose, share: float) -> Pose:
        """The pose after a share of the move, from 0 to 1."""

    @abstractmethod
    def carried(self, planned: Pose, actual: Pose) -> "Move":
        """The move for panels that are not yet where it was planned for, as when two steps are made together.

        Whatever it keeps of places in space must go with the panel that they lie on.
        """

    def layer_order(self, after: Sheet) -> LayerOrder:
        """The order that the move leaves, which an export asks of the last move."""
        return order_by_offsets(after)

    @property
    def facets(self) -> Bools | None:
        """The panels that it makes a curve of. They are shaded smoothly, and their creases get no strip."""
        return None

    @property
    def tolerance(self) -> float:
        """How far the ends of a crease's two panels may be apart afterwards."""
        return 0


def layer_order_of(sheet: Sheet) -> LayerOrder:
    """The order of a sheet's panels after all its steps."""
    made = [move for move in sheet.moves if move]
    return made[-1].layer_order(sheet) if made else order_by_offsets(sheet)
