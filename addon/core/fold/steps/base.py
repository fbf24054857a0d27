"""What every kind of step does: it cuts its creases, and then moves the panels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from ...arrays import Bools, Ints
from ..move import Move
from ..sheet import Sheet


@dataclass(frozen=True, eq=False)
class Cut:
    """A sheet with a step's creases in it, and not yet moved."""

    sheet: Sheet
    parent: Ints  # per panel: the one that it was part of
    moving: Bools  # per panel


OwnCut = TypeVar("OwnCut", bound=Cut)


@dataclass(frozen=True, eq=False)
class Step(ABC, Generic[OwnCut]):
    """What a user asked for, in the sheet's frame. Its fields are stored by their names, so those must stay.

    Both methods raise `FoldRefused` for what paper cannot do. The paper's `thickness` tells what is near, and what
    collides.
    """

    kind: ClassVar[str]
    # The fields that follow the sheet when a transform is applied to it: (..., 3) points, and lengths.
    points: ClassVar[tuple[str, ...]] = ()
    lengths: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def cut(self, sheet: Sheet, thickness: float) -> OwnCut:
        """Divide the panels along this step's creases."""

    @abstractmethod
    def move(self, cut: OwnCut, thickness: float) -> Move:
        """How those panels move: their pose at any share of the way, and their layer order at its end."""


def fold(sheet: Sheet, step: Step[Any], thickness: float) -> Sheet:
    """The sheet after one more step."""
    cut: Cut = step.cut(replace(sheet, slit_edges=0) if sheet.slit_edges else sheet, thickness)
    move = step.move(cut, thickness)
    after = cut.sheet.moved(move.advance(cut.sheet.pose, 1), move)
    return replace(after, tolerance=move.tolerance) if move.tolerance > after.tolerance else after


def skip(sheet: Sheet) -> Sheet:
    """The sheet after a step that is passed over."""
    return replace(sheet, moves=(*sheet.moves, None))
