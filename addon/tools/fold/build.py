"""Turning a sheet's source mesh and steps into its mesh."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import FlatworkError, number
from ...core.fold.motion import Pose, pose, shares
from ...core.fold.paper import Paper, Stock, paper
from ...core.fold.sheet import Sheet
from ...host import mesh as meshes
from ...host.imprint import Imprint, fingerprint, holds
from ...host.sheets import is_folded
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

    def pose(self, settings: Any) -> Pose:
        return pose(self.sheet, shares(number("progress", settings.progress), [s.together for s in settings.steps]))

    def paper(self, settings: Any) -> Paper:
        return paper(self.sheet, self.pose(settings), self.stock(settings))


@dataclass(eq=False)
class _Built:
    """The last mesh that was built, and what decided it."""

    state: State
    paper: Paper
    imprint: Imprint
    settings: Hashable
    progress: float
    positions: list[Array]  # of the mesh, and of its source
    source_attributes: dict[str, meshes.Attribute]


_last: list[_Built] = []


def forget() -> None:
    _last.clear()
    history.forget()


def edited(obj: Any) -> bool:
    return is_folded(obj) and (obj.flatwork_fold.editing_flat or obj.flatwork_fold.fingerprint != fingerprint(obj))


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
            if _scrubbed(obj):
                return
            if edited(obj):
                raise FlatworkError(EDITED)
            build(obj)


def _scrubbed(obj: Any) -> bool:
    """Within a step a new progress moves vertices and changes no face. If that is all there is to do, do it."""
    settings, mesh = obj.flatwork_fold, obj.data
    if not _last or (last := _last[0]).settings != _deciding(settings) or last.progress == settings.progress:
        return False
    if (
        meshes.is_shared(mesh)
        or not last.imprint.matches(obj)
        or not all(map(np.array_equal, _positions(obj), last.positions))
    ):
        return False
    if not holds(settings.source, last.source_attributes):
        return False
    if (vertices := last.paper.vertices_in(last.state.pose(settings))) is None:
        return False
    last.positions[0] = last.state.frame.to_object(vertices).astype(np.float32)
    meshes.move(mesh, last.positions[0])
    settings.fingerprint = last.imprint.again(last.positions[0])
    last.settings, last.progress = _deciding(settings), settings.progress
    return True


def _positions(obj: Any) -> list[Any]:
    return [meshes.values(mesh, "position") for mesh in (obj.data, obj.flatwork_fold.source)]


def _deciding(settings: Any) -> Hashable:
    obj = settings.id_data
    blocks = tuple(b and b.session_uid for b in (obj, settings.source, settings.back_material, *obj.data.materials))
    steps = tuple(history.key_after(None, step, 0) for step in settings.steps)
    return blocks, steps, settings.thickness, settings.solid, settings.editing_flat, settings.fingerprint


def build(obj: Any) -> tuple[State, Paper]:
    """Write the folded sheet, whatever its mesh now holds."""
    settings, state = obj.flatwork_fold, state_of(obj)
    result = state.paper(settings)
    transfer.write(obj, settings, state.sheet.pattern, result, state.frame.to_object)
    for stored, problem, turn in zip(settings.steps, state.problems, state.sheet.turns):
        stored.problem, stored.warning = problem, turn.warning if turn else ""
    imprint, positions = Imprint(obj), _positions(obj)
    settings.fingerprint, settings.problem, settings.editing_flat = imprint.fingerprint(positions[0]), "", False
    _last[:] = [
        _Built(
            state,
            result,
            imprint,
            _deciding(settings),
            settings.progress,
            positions,
            meshes.attributes(settings.source),
        )
    ]
    return state, result
