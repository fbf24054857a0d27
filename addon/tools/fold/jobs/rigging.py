"""A sheet's steps as an armature, an action and a skin: new ones, or those that it has, brought up to date."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....core.arrays import Floats
from ....core.checks import number, whole
from ....core.errors import FlatworkError
from ....core.fold.motion import frames_at_rests, rests, shares
from ....core.fold.rig import Rig
from ....core.messages import Message, joined
from ....host import mesh as meshes
from ....host import scene
from ....host.sheets.settings import fold_settings, is_folded
from ....host.sheets.state import EDITED, State, edited, state_of
from ....host.storage import check_writable, put_message
from ....host.upgrades import FORMAT, check_version
from ..data.rigs import ENDING, is_rig, rig_record, skin_of
from . import rig_bones, rig_keys, rig_skin

MAX_KEYS = 20_000_000
# A bone's location and its rotation as a quaternion.
CURVES_PER_BONE = 7


@dataclass(frozen=True, eq=False)
class Plan:
    """All that is worked out before a rig is written."""

    sheet: Object
    state: State
    rig: Rig
    frames_per_step: int
    motion: Floats  # (frames, bones, 4, 4), in the sheet's frame


def rig_fold(obj: Object, *, frames_per_step: int = 24, rig: Object | None = None) -> Object:
    """An armature that plays a sheet's steps from frame 1. Its child is a skinned copy of the sheet.

    It is a new one, unless an earlier `rig` is given. That is updated in place, and keeps what was added to it.
    """
    if rig is not None:
        _check_rig(rig)
    plan = plan_rig(obj, frames_per_step)
    rig = rig or add_armature(plan, f"{obj.name}{ENDING}", _home(obj))
    write_rig(plan, rig)
    bpy.context.scene.frame_end = max(bpy.context.scene.frame_end, len(plan.motion))
    return rig


def plan_rig(obj: Object, frames_per_step: int) -> Plan:
    """Whatever is refused of a sheet is refused here."""
    settings = fold_settings(meshes.require_mesh(obj, "sheet"))
    pace = whole("frames_per_step", frames_per_step, 1, 10_000)
    state = _folded_state(obj)
    rig = Rig(state.sheet, state.stock(settings))
    together = [step.together for step in settings.steps]
    durations = np.array([number("duration", step.duration, 0) for step in settings.steps])
    frames = frames_at_rests(pace * durations, together)
    if CURVES_PER_BONE * (frames[-1] + 1) * len(rig.heads) > MAX_KEYS:
        raise FlatworkError(Message("The action would pass the limit of {:,} keys. Use fewer frames a step.", MAX_KEYS))
    progress = np.interp(np.arange(frames[-1] + 1), frames, rests(together))
    return Plan(obj, state, rig, pace, np.array([rig.matrices(shares(now, together)) for now in progress]))


def add_armature(plan: Plan, name: str, collection: Collection | None) -> Object:
    """An armature without bones, where the sheet is."""
    data = bpy.data.armatures.new(name)
    data.display_type = "STICK"
    armature = scene.add_object(name, data, collection)
    armature.matrix_world = Matrix(plan.state.frame.to_world.tolist())
    return armature


def write_rig(plan: Plan, armature: Object) -> None:
    """Give an armature its bones, keys and skin. It ends up selected and active."""
    set_aside = [rig_keys.clear(armature), rig_skin.keep_if_edited(armature)]
    names = rig_bones.write(armature, plan.rig, plan.state.sheet)
    rig_keys.write(armature, plan.rig, names, plan.motion)
    rig_skin.write(armature, plan.rig, names, plan.sheet)
    record = rig_record(armature)
    record.version = FORMAT
    record.sheet = plan.sheet
    record.frames_per_step = plan.frames_per_step
    put_message(record, "warning", joined(*set_aside))


def _check_rig(rig: Object) -> None:
    if not isinstance(scene.existing("rig", rig), Object) or not is_rig(rig):
        raise FlatworkError(Message("{} is not the rig of a folded sheet.", repr(getattr(rig, "name", rig))))
    check_writable(rig, rig_record(rig))
    if skin := skin_of(rig):
        check_writable(skin)


def _folded_state(obj: Object) -> State:
    check_version(obj.name, fold_settings(obj).version)
    if not is_folded(obj) or not fold_settings(obj).steps:
        raise FlatworkError(Message("'{}' has no folds to animate. Fold it first.", obj.name))
    with meshes.object_mode(obj):
        if edited(obj):
            raise FlatworkError(EDITED)
    return state_of(obj)


def _home(sheet: Object) -> Collection | None:
    """The sheet's collection, if bones can be edited there."""
    own = next(iter(sheet.users_collection), None)
    return own if own and not own.library and sheet.visible_get() else bpy.context.scene.collection
