"""Turning a sheet's source mesh and steps into its mesh."""

from typing import Any

from ...core.errors import FlatworkError
from ...core.fold.paper import Paper
from ...host import mesh as meshes
from ...host.imprint import Imprint
from ...host.sheets import is_folded
from ...host.storage import FORMAT, check_writable
from . import history, scrub, transfer
from .state import EDITED, State, edited, state_of


def begin(obj: Any, state: State) -> None:
    """Keep the object's mesh as its flat sheet, unless it has one."""
    if not is_folded(obj):
        settings = obj.flatwork_fold
        settings.thickness = state.thickness
        settings.version = FORMAT
        settings.stretch = state.frame.stretch[:3, :3].ravel()
        settings.steps.clear()
        keep_source(obj)


def keep_source(obj: Any) -> None:
    source = obj.flatwork_fold.source = obj.data.copy()
    source.name = f"{obj.data.name} Flat"
    source.use_fake_user = False


def rebuild(obj: Any) -> None:
    if is_folded(obj):
        check_writable(obj, obj.flatwork_fold)
        with meshes.object_mode(obj):
            if scrub.attempt(obj):
                return
            if edited(obj):
                raise FlatworkError(EDITED)
            build(obj)


def build(obj: Any, earlier: State | None = None) -> tuple[State, Paper]:
    """Write the folded sheet, whatever its mesh now holds."""
    settings = obj.flatwork_fold
    state = state_of(obj, earlier)
    result = state.paper(settings)
    transfer.write(obj, settings, state.sheet.pattern, result, state.frame.to_object)
    for stored, problem, turn in zip(settings.steps, state.problems, state.sheet.turns):
        stored.problem = problem
        stored.warning = turn.warning if turn else ""
    imprint = Imprint(obj)
    positions = scrub.positions_of(obj)
    settings.fingerprint = imprint.fingerprint(positions[0])
    settings.problem = ""
    settings.editing_flat = False
    scrub.remember(obj, state, result, imprint, positions)
    return state, result


def forget() -> None:
    scrub.forget()
    history.forget()
