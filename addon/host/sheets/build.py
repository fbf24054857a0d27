"""Turning a sheet's source mesh and steps into its mesh."""

import numpy as np
from bpy.types import Object

from ...core.errors import FlatworkError
from ...core.fold.collapsing import Collapse
from ...core.fold.paper import Paper
from ...core.fold.places import spots
from .. import mesh as meshes
from ..imprint import Imprint
from ..mesh import mesh_of
from ..storage import check_writable, put_message, quietly
from ..upgrades import FORMAT
from . import scrub, shown, stored_steps, transfer
from .settings import FoldSettings, fold_settings, is_folded
from .state import EDITED, State, edited, state_of


def begin(obj: Object, state: State) -> None:
    """Keep the object's mesh as its flat sheet, unless it has one."""
    if not is_folded(obj):
        settings = fold_settings(obj)
        settings.thickness = state.thickness
        settings.version = FORMAT
        settings.stretch = state.frame.stretch[:3, :3].ravel().tolist()
        settings.steps.clear()
        keep_source(obj)


def keep_source(obj: Object) -> None:
    source = fold_settings(obj).source = mesh_of(obj).copy()
    source.name = f"{mesh_of(obj).name} Flat"
    source.use_fake_user = False


def rebuild(obj: Object) -> None:
    if is_folded(obj):
        check_writable(obj, fold_settings(obj))
        with meshes.object_mode(obj):
            if scrub.attempt(obj):
                return
            if edited(obj):
                raise FlatworkError(EDITED)
            build(obj)


def build(obj: Object, earlier: State | None = None) -> tuple[State, Paper]:
    """Write the folded sheet, whatever its mesh now holds."""
    settings = fold_settings(obj)
    state = state_of(obj, earlier)
    result = state.paper(settings)
    transfer.write(obj, settings, result, state.frame.to_object)
    _annotate_steps(settings, state)
    imprint = Imprint(obj)
    positions = meshes.stored_positions(mesh_of(obj))
    settings.fingerprint = imprint.fingerprint(positions)
    settings.version = FORMAT
    settings.problem = ""
    settings.editing_flat = False
    scrub.remember(obj, state, result, imprint, positions)
    shown.note(obj, state, result)
    return state, result


def _annotate_steps(settings: FoldSettings, state: State) -> None:
    """Put on each stored step what making it has shown."""
    for stored, problem, move in zip(settings.steps, state.end.problems, state.sheet.moves):
        put_message(stored, "problem", problem)
        put_message(stored, "warning", move.warning if move else "")
        if isinstance(move, Collapse) and move.outcome.was_searched:
            with quietly():
                stored_steps.keep_layering(stored, move.outcome)
    numbers, places = spots(state.flat, state.sheet)
    has_moved = (meshes.fetch(settings.steps, "spot", np.float32, 2)[numbers] != places.astype(np.float32)).any(axis=1)
    for number, place in zip(numbers[has_moved].tolist(), places[has_moved].tolist()):
        settings.steps[number].spot = place
