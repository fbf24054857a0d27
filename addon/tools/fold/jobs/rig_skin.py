"""A rig's skin: the flat sheet, with its creases' strips, weighted to the bones.

An update gives the same object a new mesh. So its modifiers stay, and so do the materials that the user chose for it.
"""

import json
import zlib
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Object

from ....core.fold.rig import Rig
from ....core.messages import Message
from ....host import mesh as meshes
from ....host import scene
from ....host.imprint import Imprint
from ....host.mesh import mesh_of
from ....host.sheets import transfer
from ....host.sheets.flat import take_name
from ....host.sheets.settings import fold_settings
from ..data.rigs import rig_record, skin_of


def keep_if_edited(armature: Object) -> str:
    """Keep a copy of the skin's mesh if it is no longer as it was made. The result says so."""
    if not (skin := skin_of(armature)):
        return ""
    scene.select_only([])  # which ends its Edit Mode
    if _checksum(armature, skin) == rig_record(armature).skin_checksum:
        return ""
    copy = mesh_of(skin).copy()
    copy.use_fake_user = True
    return Message("The rig's earlier skin is kept as the mesh '{}'.", copy.name)


def write(armature: Object, rig: Rig, names: list[str], sheet: Object) -> None:
    record = rig_record(armature)
    chosen: dict[int, Material | None] = {}
    if skin := skin_of(armature):
        chosen = _chosen_materials(skin, json.loads(record.materials or "[]"))
        replaced = skin.data
        skin.data = mesh_of(sheet).copy()
        take_name(skin, replaced)
    else:
        skin = scene.add_object(f"{sheet.name} Skin", mesh_of(sheet).copy(), parent=armature)
        cast(bpy.types.ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE")).object = armature
    transfer.write(skin, fold_settings(sheet), rig.paper, lambda points: points)
    given = [slot.material for slot in sheet.material_slots]
    _dress(skin, dict(enumerate(given)) | chosen)

    vertex, slot = np.nonzero(rig.weights)
    groups = [skin.vertex_groups.new(name=name) for name in names]
    transfer.add_weights(groups, rig.bones[vertex, slot], vertex, rig.weights[vertex, slot])
    record.materials = json.dumps([material and material.name for material in given])
    record.skin_checksum = _checksum(armature, skin)


def _chosen_materials(skin: Object, given: list[str | None]) -> dict[int, Material | None]:
    """By slot: those that are not what the skin was given."""
    return {
        index: material
        for index, material in enumerate(mesh_of(skin).materials)
        if (material and material.name) != (given[index] if index < len(given) else None)
    }


def _dress(skin: Object, materials: dict[int, Material | None]) -> None:
    slots = mesh_of(skin).materials
    for index, material in materials.items():
        while len(slots) <= index:
            slots.append(None)
        slots[index] = material


def _checksum(armature: Object, skin: Object) -> str:
    """An imprint would read a table of every vertex by every bone. The armature's has no weights, which come after."""
    mesh = mesh_of(skin)
    weights = np.array([(member.group, member.weight) for vertex in mesh.vertices for member in vertex.groups])
    return f"{Imprint(armature, mesh).fingerprint(meshes.positions(mesh))}:{zlib.crc32(weights.tobytes()):x}"
