"""A rig's bones. All point along +Y, so that a bone's own axes are the sheet's.

When a rig is updated, a panel's bone keeps its name for as long as its piece of paper is a panel, so that whatever
hangs on it stays with that paper. Bones that the user added are left as they are.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Armature, Object
from mathutils import Matrix

from ....core.fold import convex
from ....core.fold.rig import Rig
from ....core.fold.sheet import Sheet
from ....core.geometry import transform
from ....host import mesh as meshes
from ....host import scene

# On a panel's bone: a point of that panel on the flat sheet.
SPOT = "flatwork_spot"
OWN_NAME = re.compile(r"(Panel|Crease) \d+")
# How long bones are drawn, as shares of the sheet's size.
PANEL_LENGTH = 1 / 10
CREASE_LENGTH = 1 / 50


def is_own(bone: Any) -> bool:
    return SPOT in bone or bool(OWN_NAME.fullmatch(bone.name))


def write(armature: Object, rig: Rig, sheet: Sheet) -> list[str]:
    """Make the armature's bones those of `rig`, and return their names."""
    scene.select_only([])
    if meshes.is_shared(armature.data):
        armature.data = armature.data.copy()
    data = cast(Armature, armature.data)
    in_use = _in_use(armature)
    names = _names(data, rig, sheet, in_use)
    with _keeping_children_in_place(armature), _editing(armature):
        kept = in_use | set(names)
        for bone in [bone for bone in data.edit_bones if is_own(bone) and bone.name not in kept]:
            data.edit_bones.remove(bone)
        _place(data, rig, sheet, names)
    for name in in_use - set(names):  # no longer keyed, it goes with its parent
        if is_own(data.bones[name]):
            armature.pose.bones[name].matrix_basis = Matrix()
    return names


def _in_use(armature: Object) -> set[str]:
    """The bones that the user has hung something on."""
    bones = cast(Armature, armature.data).bones
    names = {child.parent_bone for child in armature.children if child.parent_type == "BONE"}
    names |= {bone.parent.name for bone in bones if bone.parent and not is_own(bone)}
    names |= {bone.name for bone in (armature.pose.bones if armature.pose else ()) if bone.constraints}
    return names & set(bones.keys())


def _names(data: Armature, rig: Rig, sheet: Sheet, in_use: set[str]) -> list[str]:
    """Where panels have become one, that takes the bone nearest to the root."""
    known: dict[int, str] = {}
    for bone in data.bones:  # parents come first
        if SPOT in bone:
            quad = convex.distances(sheet.tiling.quads, np.array(bone[SPOT])).argmin()
            known.setdefault(int(sheet.panel_of_quad[quad]), bone.name)
    taken = {*known.values(), *(name for name in in_use if SPOT in data.bones[name])}
    free = (name for number in count(1) if (name := f"Panel {number}") not in taken)
    panels = [known.get(panel) or next(free) for panel in range(rig.panels)]
    return panels + [f"Crease {number + 1}" for number in range(len(rig.heads) - rig.panels)]


def _place(data: Armature, rig: Rig, sheet: Sheet, names: list[str]) -> None:
    size = float(np.ptp(rig.paper.mesh.vertices, axis=0).max())
    there = dict(data.edit_bones.items())
    bones = [there.get(name) or data.edit_bones.new(name) for name in names]
    for bone in bones:
        if bone.parent and is_own(bone.parent):  # the tree may now run the other way
            bone.parent = None
    for number, (bone, head, parent) in enumerate(zip(bones, rig.heads, rig.parents)):
        bone.use_connect = False
        bone.head = head
        bone.tail = head + np.array([0, size * (PANEL_LENGTH if number < rig.panels else CREASE_LENGTH), 0])
        bone.roll = 0
        if parent >= 0:
            bone.parent = bones[parent]
    for bone, spot in zip(bones, transform(np.linalg.inv(sheet.ideal), sheet.centre)):
        bone[SPOT] = spot.tolist()


@contextmanager
def _keeping_children_in_place(armature: Object) -> Iterator[None]:
    """An object hangs on its bone's tail, which may move to another crease of the panel."""
    data = cast(Armature, armature.data)
    children = [child for child in armature.children if child.parent_type == "BONE" and child.parent_bone in data.bones]
    tails = [data.bones[child.parent_bone].tail_local.copy() for child in children]
    yield
    for child, tail in zip(children, tails):
        back = Matrix.Translation((tail - data.bones[child.parent_bone].tail_local)[:])
        child.matrix_parent_inverse = back @ child.matrix_parent_inverse


@contextmanager
def _editing(armature: Object) -> Iterator[None]:
    """Edit Mode, which Blender gives only to an armature that shows."""
    with ExitStack() as restore:
        root = bpy.context.scene.collection.objects
        if not armature.visible_get() and armature not in root.values():
            root.link(armature)
            restore.callback(root.unlink, armature)
        restore.callback(setattr, armature, "hide_viewport", armature.hide_viewport)
        armature.hide_viewport = False
        bpy.context.view_layer.update()
        restore.callback(armature.hide_set, armature.hide_get())
        armature.hide_set(False)
        scene.select_only([armature])
        bpy.ops.object.mode_set(mode="EDIT")
        restore.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield
