"""A sheet's steps as an armature and an action."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Armature, Collection, Object
from mathutils import Matrix

from ....core.arrays import Floats, Ints
from ....core.checks import whole
from ....core.errors import FlatworkError
from ....core.fold.motion import shares
from ....core.fold.rig import Rig
from ....core.geometry import transform
from ....core.messages import Message
from ....host import animation, scene
from ....host import mesh as meshes
from ....host.mesh import mesh_of
from ....host.sheets import transfer
from ....host.sheets.settings import STRIP, fold_settings, is_folded
from ....host.sheets.state import EDITED, State, edited, state_of
from ....host.upgrades import check_version

MAX_KEYS = 20_000_000


# A bone's location and its rotation as a quaternion.
CURVES_PER_BONE = 7
# A value that changes by less than this from key to key stands still.
UNCHANGED = 1e-10


def is_rig(obj: Object | None) -> bool:
    if not obj or obj.type != "ARMATURE":
        return False
    return any(STRIP in getattr(child.data, "attributes", ()) for child in obj.children)


def rig_fold(obj: Object, *, frames_per_step: int = 24) -> Object:
    """An armature that plays a sheet's steps from frame 1. Its child is a skinned copy of the sheet."""
    settings = fold_settings(meshes.require_mesh(obj, "sheet"))
    pace = whole("frames_per_step", frames_per_step, 1, 10_000)
    state = _folded_state(obj)
    rig = Rig(state.sheet, state.stock(settings))
    frames = len(settings.steps) * pace + 1
    if CURVES_PER_BONE * frames * len(rig.heads) > MAX_KEYS:
        raise FlatworkError(Message("The action would pass the limit of {:,} keys. Use fewer frames a step.", MAX_KEYS))
    together = [step.together for step in settings.steps]
    motion = np.array([rig.matrices(shares(frame / pace, together)) for frame in range(frames)])

    armature = scene.add_object(f"{obj.name} Rig", bpy.data.armatures.new(f"{obj.name} Rig"), _home(obj))
    armature.matrix_world = Matrix(state.frame.to_world.tolist())
    names = [f"Panel {n + 1}" if n < rig.panels else f"Crease {n + 1 - rig.panels}" for n in range(len(rig.heads))]
    _add_bones(armature, rig, names)
    _add_keys(armature, rig, names, motion)
    _add_skin(armature, rig, names, obj)
    bpy.context.scene.frame_end = max(bpy.context.scene.frame_end, frames)
    return armature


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


def _add_skin(armature: Object, rig: Rig, names: list[str], sheet: Object) -> None:
    skin = scene.add_object(f"{sheet.name} Skin", mesh_of(sheet).copy(), parent=armature)
    transfer.write(skin, fold_settings(sheet), rig.paper, lambda points: points)
    for index, shown in enumerate(sheet.material_slots):
        mesh_of(skin).materials[index] = shown.material
    vertex, slot = np.nonzero(rig.weights)
    groups = [skin.vertex_groups.new(name=name) for name in names]
    transfer.add_weights(groups, rig.bones[vertex, slot], vertex, rig.weights[vertex, slot])
    cast(bpy.types.ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE")).object = armature


def _add_bones(armature: Object, rig: Rig, names: list[str]) -> None:
    """All bones point along +Y, so that a bone's own axes are the sheet's."""
    size = float(np.ptp(rig.paper.mesh.vertices, axis=0).max())
    data = cast(Armature, armature.data)
    data.display_type = "STICK"
    scene.select_only([armature])
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [data.edit_bones.new(name) for name in names]
    for number, (bone, head, parent) in enumerate(zip(bones, rig.heads, rig.parents)):
        bone.head = head
        bone.tail = head + np.array([0, size / (10 if number < rig.panels else 50), 0])
        bone.parent = bones[parent] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")


def _add_keys(armature: Object, rig: Rig, names: list[str], motion: Floats) -> None:
    """`motion` is (frames, bones, 4, 4), in the sheet's frame. A bone is keyed relative to its parent."""
    curves = animation.own_curves(armature)
    for name, own, head, parent in zip(names, motion.swapaxes(0, 1), rig.heads, rig.parents):
        local = own if parent < 0 else np.linalg.inv(motion[:, parent]) @ own
        for path, values in (("location", transform(local, head) - head), ("rotation_quaternion", _quaternions(local))):
            data_path = f'pose.bones["{name}"].{path}'
            for index, column in enumerate(values.T):
                keyed = _needing_keys(column)
                animation.add_curve(curves, data_path, index, keyed + 1, column[keyed], animation.LINEAR)


def _quaternions(matrices: Floats) -> Floats:
    """A quaternion and its negative are one rotation. Each is that nearer to the last, lest a bone spin."""
    quaternions = np.array([Matrix(matrix).to_quaternion() for matrix in matrices[:, :3, :3].tolist()])
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    return quaternions


def _needing_keys(values: Floats) -> Ints:
    """The first and the last of a curve's values, and those that are not between two equal ones."""
    changes = np.abs(np.diff(values, 2)) + np.abs(np.diff(values))[1:] > UNCHANGED
    return np.flatnonzero(np.concatenate([[True], changes, [True]]))
