"""A sheet's steps as an armature and an action."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.checks import whole
from ...core.errors import FlatworkError
from ...core.fold.motion import shares
from ...core.fold.rig import Rig
from ...core.geometry import transform
from ...host import animation, scene
from ...host import mesh as meshes
from ...host.sheets import is_folded
from ...host.storage import check_version
from . import transfer
from .state import EDITED, edited, state_of

MAX_KEYS = 20_000_000


def is_rig(obj: Any) -> bool:
    return (
        bool(obj)
        and obj.type == "ARMATURE"
        and any(transfer.STRIP in getattr(c.data, "attributes", ()) for c in obj.children)
    )


def rig_fold(obj: Object, *, frames_per_step: int = 24) -> Object:
    """An armature that plays a sheet's steps from frame 1. Its child is a skinned copy of the sheet."""
    sheet: Any = meshes.require_mesh(obj, "sheet")
    settings = sheet.flatwork_fold
    pace = whole("frames_per_step", frames_per_step, 1, 10_000)
    check_version(sheet.name, settings.version)
    if not is_folded(sheet) or not settings.steps:
        raise FlatworkError(f"'{sheet.name}' has no folds to animate. Fold it first.")
    with meshes.object_mode(sheet):
        if edited(sheet):
            raise FlatworkError(EDITED)
    state = state_of(sheet)
    rig = Rig(state.sheet, state.stock(settings))
    frames = np.arange(len(settings.steps) * pace + 1)
    if 7 * len(frames) * len(rig.heads) > MAX_KEYS:
        raise FlatworkError(f"The action would pass the limit of {MAX_KEYS:,} keys. Use fewer frames a step.")
    if not (homes := sheet.users_collection) or homes[0].library or not sheet.visible_get():
        homes = [bpy.context.scene.collection]
    together = [step.together for step in settings.steps]
    motion = np.array([rig.matrices(shares(frame / pace, together)) for frame in frames])

    armature: Any = scene.add_object(f"{sheet.name} Rig", bpy.data.armatures.new(f"{sheet.name} Rig"), homes[0])
    armature.matrix_world = Matrix(state.frame.to_world.tolist())
    names = [f"Panel {n + 1}" if n < rig.panels else f"Crease {n + 1 - rig.panels}" for n in range(len(rig.heads))]
    _add_bones(armature, rig, names)
    _add_keys(armature, rig, names, motion)

    skin: Any = scene.add_object(f"{sheet.name} Skin", sheet.data.copy(), parent=armature)
    transfer.write(skin, settings, state.sheet.pattern, rig.paper, lambda points: points)
    for index, shown in enumerate(sheet.material_slots):
        skin.data.materials[index] = shown.material
    vertex, slot = np.nonzero(rig.weights)
    groups = [skin.vertex_groups.new(name=name) for name in names]
    transfer.add_weights(groups, rig.bones[vertex, slot], vertex, rig.weights[vertex, slot])
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.scene.frame_end = max(bpy.context.scene.frame_end, len(frames))
    return armature


def _add_bones(armature: Any, rig: Rig, names: list[str]) -> None:
    """All bones point along +Y, so that a bone's own axes are the sheet's."""
    size = float(np.ptp(rig.paper.mesh.vertices, axis=0).max())
    armature.data.display_type = "STICK"
    scene.select_only([armature])
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [armature.data.edit_bones.new(name) for name in names]
    for number, (bone, head, parent) in enumerate(zip(bones, rig.heads, rig.parents)):
        bone.head = head
        bone.tail = head + np.array([0, size / (10 if number < rig.panels else 50), 0])
        bone.parent = bones[parent] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")


def _add_keys(armature: Any, rig: Rig, names: list[str], motion: Floats) -> None:
    curves = animation.own_curves(armature)
    frames = np.arange(1, len(motion) + 1)
    for name, own, head, parent in zip(names, motion.swapaxes(0, 1), rig.heads, rig.parents):
        local = own if parent < 0 else np.linalg.inv(motion[:, parent]) @ own
        turns = np.array([Matrix(matrix).to_quaternion() for matrix in local[:, :3, :3].tolist()])
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]  # the short way
        for path, values in (("location", transform(local, head) - head), ("rotation_quaternion", turns)):
            for index, column in enumerate(values.T):
                # A key between two equal ones says nothing.
                needed = np.concatenate(
                    [[True], np.abs(np.diff(column, 2)) + np.abs(np.diff(column))[1:] > 1e-10, [True]]
                )
                animation.add_curve(
                    curves, f'pose.bones["{name}"].{path}', index, frames[needed], column[needed], animation.LINEAR
                )
