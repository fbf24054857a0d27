"""Where in a sheet's list new steps go, and what a selection on its mesh means there.

The mesh has the creases of all steps at any progress. An inserted step is made on a sheet without the later ones.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object

from ....core.arrays import Bools, Ints, marked
from ....core.errors import FlatworkError
from ....core.fold import tolerances
from ....core.fold.motion import rests
from ....core.geometry import length, nearest_on_segments, touching_boxes
from ....host.sheets.settings import fold_settings
from ....host.sheets.state import State, state_of

CUT_LATER = "The selection ends at a crease that a later step makes. Move Progress past that step."


def present_place(obj: Object) -> int:
    """How many steps come before one that is inserted now: the nearest progress at which none is on its way."""
    settings = fold_settings(obj)
    places = rests([step.together for step in settings.steps])[::-1]
    return int(places[np.abs(places - settings.progress).argmin()])


@dataclass(frozen=True, eq=False)
class Insertion:
    whole: State  # after all steps
    before: State  # after those that come before the new ones

    @staticmethod
    def of(obj: Object, whole: State, at_progress: bool) -> "Insertion":
        place = present_place(obj) if at_progress else len(whole.sheet.moves)
        return Insertion(whole, whole if place == len(whole.sheet.moves) else state_of(obj, whole, place))

    def faces_before(self, chosen: Bools, exactly: bool = False) -> Bools:
        """The earlier faces that some of the whole sheet's are part of. `exactly` refuses a part of one."""
        if self.before is self.whole:
            return chosen
        later, earlier = self._pieces
        if exactly and np.isin(later[~chosen], later[chosen]).any():
            raise FlatworkError(CUT_LATER)
        return np.isin(earlier, later[chosen])

    def faces_after(self, chosen: Bools) -> Bools:
        """The whole sheet's faces that some earlier ones have become."""
        if self.before is self.whole:
            return chosen
        later, earlier = self._pieces
        return np.isin(later, earlier[chosen])

    def face_before(self, face: int | None) -> int | None:
        count = self.whole.sheet.pattern.mesh.face_count
        return None if face is None else int(self.faces_before(marked(count, np.array([face]))).argmax())

    def joints_before(self, chosen: Bools) -> Bools:
        """The earlier joints that some of the whole sheet's lie along. One that a later step cuts is refused."""
        if self.before is self.whole:
            return chosen
        later, earlier = self.whole.sheet.pattern, self.before.sheet.pattern
        middles = later.segments(later.joints[0][chosen]).mean(axis=1)
        edges = earlier.segments(earlier.joints[0])
        near = tolerances.ON * self.whole.sheet.tolerance
        own, joint = touching_boxes(middles, middles, edges.min(axis=1) - near, edges.max(axis=1) + near)
        is_on = length(nearest_on_segments(middles[own], edges[joint, 0], edges[joint, 1]) - middles[own]) <= near
        if not marked(len(middles), own[is_on]).all():
            raise FlatworkError("A later step makes these edges. Move Progress past that step.")
        return marked(len(edges), joint[is_on])

    @cached_property
    def _pieces(self) -> tuple[Ints, Ints]:
        """A number for each face of the whole sheet and of the earlier one, by its source face and earlier panel."""
        later, earlier = self.whole.sheet, self.before.sheet
        earlier_panel = self.whole.motion.ancestors[len(earlier.moves)][later.panel]
        return (
            later.pattern.face_origin.astype(np.int64) * earlier.count + earlier_panel,
            earlier.pattern.face_origin.astype(np.int64) * earlier.count + earlier.panel,
        )
