"""Turning a sheet's source mesh and steps into its mesh."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import FlatworkError, number
from ...core.fold.motion import pose, shares
from ...core.fold.paper import Paper, Stock, paper
from ...core.fold.sheet import Sheet
from ...host import mesh as meshes
from ...host.storage import FORMAT, check_writable
from . import history, transfer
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

    def stock(self, settings: Any) -> Stock:
        return Stock.of(self.sheet, self.thickness, settings.solid, bool(settings.back_material))

    def paper(self, settings: Any) -> Paper:
        turned = shares(number("progress", settings.progress), [step.together for step in settings.steps])
        return paper(self.sheet, pose(self.sheet, turned), self.stock(settings))


def is_folded(obj: Any) -> bool:
    return bool(obj and obj.type == "MESH" and obj.is_property_set("flatwork_fold") and obj.flatwork_fold.source)


def edited(obj: Any) -> bool:
    return is_folded(obj) and (
        obj.flatwork_fold.editing_flat or obj.flatwork_fold.fingerprint != meshes.fingerprint(obj)
    )


def state_of(obj: Any) -> State:
    settings, frame = obj.flatwork_fold, Frame.of(obj)
    if settings.source:
        flat, key = history.flat_sheet(obj.name, settings.source, frame.stretch)
    else:
        with meshes.readable(obj) as mesh:
            flat, key = history.flat_sheet(obj.name, mesh, frame.stretch)
    thickness = float(np.float32(number("thickness", settings.thickness)))
    sheet, problems, key = history.replay(flat, key, settings.steps if settings.source else (), thickness)
    return State(frame, flat, sheet, problems, thickness, key)


def begin(obj: Any, state: State) -> None:
    """Keep the object's mesh as its flat sheet, unless it has one."""
    if not is_folded(obj):
        settings = obj.flatwork_fold
        settings.thickness, settings.version = state.thickness, FORMAT
        settings.stretch = state.frame.stretch[:3, :3].ravel()
        settings.steps.clear()
        keep_source(obj)


def keep_source(obj: Any) -> None:
    source = obj.flatwork_fold.source = obj.data.copy()
    source.name, source.use_fake_user = f"{obj.data.name} Flat", False


def rebuild(obj: Any) -> None:
    if is_folded(obj):
        check_writable(obj, obj.flatwork_fold)
        with meshes.object_mode(obj):
            if edited(obj):
                raise FlatworkError(EDITED)
            build(obj)


def build(obj: Any) -> tuple[State, Paper]:
    """Write the folded sheet, whatever its mesh now holds."""
    settings, state = obj.flatwork_fold, state_of(obj)
    result = state.paper(settings)
    transfer.write(obj, settings, state.sheet.pattern, result, np.linalg.inv(state.frame.stretch))
    for stored, problem, turn in zip(settings.steps, state.problems, state.sheet.turns):
        stored.problem, stored.warning = problem, turn.warning if turn else ""
    settings.fingerprint, settings.problem, settings.editing_flat = meshes.fingerprint(obj), "", False
    return state, result
