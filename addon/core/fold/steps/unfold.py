"""Opening an earlier fold, which leaves its crease."""

from dataclasses import dataclass

from ..refusals import FoldRefused
from ..sheet import Sheet
from .base import Step
from .edges import HingedFlap, hinged_flap
from .swing import Swing, swing


@dataclass(frozen=True, eq=False)
class UnfoldStep(Step[HingedFlap]):
    kind = "UNFOLD"

    opens: int  # the number of the earlier step, from 0

    def cut(self, sheet: Sheet, thickness: float) -> HingedFlap:
        earlier = sheet.moves[self.opens] if 0 <= self.opens < len(sheet.moves) else None
        if earlier is None:
            raise FoldRefused("The step to unfold is gone, muted, or cannot be made.")
        if not isinstance(earlier, Swing):
            raise FoldRefused("Only a fold about one straight crease can be unfolded.")
        return hinged_flap(sheet, earlier.spans)

    def move(self, cut: HingedFlap, thickness: float) -> Swing:
        return swing(cut, -cut.dihedral, thickness)
