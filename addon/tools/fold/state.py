"""A mesh object read as a sheet."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.checks import number
from ...core.fold.motion import Pose, pose, shares
from ...core.fold.paper import Paper, Stock, paper
from ...core.fold.sheet import Sheet
from ...host import mesh as meshes
from ...host.imprint import fingerprint, has_more_than
from ...host.sheets import is_folded
from . import history
from .history import Frame

EDITED = "The mesh was edited by hand since its last fold. In the Fold panel, Apply it or Discard Edits."


@dataclass(frozen=True, eq=False)
class State:
    """A mesh object as a sheet, whether or not it has been folded yet."""

    frame: Frame
    flat: Sheet
    sheet: Sheet
    problems: list[str]
    thickness: float
    key: Hashable  # of `sheet`, in `history`
    flat_key: Hashable

    def stock(self, settings: Any) -> Stock:
        return Stock.of(self.sheet, self.thickness, settings.solid, bool(settings.back_material))

    def pose(self, settings: Any) -> Pose:
        return pose(self.sheet, shares(number("progress", settings.progress), [s.together for s in settings.steps]))

    def paper(self, settings: Any) -> Paper:
        return paper(self.sheet, self.pose(settings), self.stock(settings))


def edited(obj: Any) -> bool:
    if not is_folded(obj):
        return False
    return obj.flatwork_fold.editing_flat or obj.flatwork_fold.fingerprint != fingerprint(obj) or has_additions(obj)


def has_additions(obj: Any) -> bool:
    return has_more_than(obj.data, {history.STRIP, *obj.flatwork_fold.source.attributes.keys()})


def state_of(obj: Any, earlier: State | None = None) -> State:
    """`earlier` saves reading a flat sheet that has not changed since."""
    settings = obj.flatwork_fold
    frame = Frame.of(obj)
    if earlier:
        flat, flat_key = earlier.flat, earlier.flat_key
    elif settings.source:
        flat, flat_key = history.flat_sheet(obj.name, settings.source, frame.stretch)
    else:
        with meshes.readable(obj) as mesh:
            flat, flat_key = history.flat_sheet(obj.name, mesh, frame.stretch)
    thickness = float(np.float32(number("thickness", settings.thickness)))
    sheet, problems, key = history.replay(flat, flat_key, settings.steps if settings.source else (), thickness)
    return State(frame, flat, sheet, problems, thickness, key, flat_key)
