"""Which materials a level draws with, and a plain one for the objects that have none."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Material, Object

from ....host import materials, scene
from ....host.evaluated import CONVERTIBLE
from ....host.nodes import MaterialGraph
from .material import TAG

# On the plain material; and on a mesh that had no slot before it got that.
PLAIN = f"{TAG}_plain"


@dataclass
class Worn:
    materials: set[Material] = field(default_factory=set)
    bare: set[Object] = field(default_factory=set)  # those with a face that has none
    unreachable: set[Object] = field(default_factory=set)  # those that make such faces with nodes

    def __bool__(self) -> bool:
        return bool(self.materials or self.bare or self.unreachable)


def worn_by(objects: list[Object]) -> Worn:
    """Both what the objects have in their slots, which holds while they are hidden, and what they evaluate to."""
    worn = Worn()
    for obj in filter(_has_surface, _with_instanced(objects)):
        _note(worn, obj, [slot.material for slot in obj.material_slots])
    makers = {obj for obj in objects if obj.modifiers or obj.is_instancer}
    met: set[int] = set()
    instances: Any = bpy.context.evaluated_depsgraph_get().object_instances if makers else ()
    for item in instances:
        obj = item.object
        if obj.type != "MESH" or (item.parent if item.is_instance else obj).original not in makers:
            continue
        if (mesh := obj.data.as_pointer()) not in met and len(obj.data.polygons):
            met.add(mesh)
            _note_evaluated(worn, obj, item.is_instance)
    return worn


def _with_instanced(objects: Any) -> Iterator[Object]:
    for obj in objects:
        yield obj
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            yield from _with_instanced(obj.instance_collection.all_objects)


def _has_surface(obj: Object) -> bool:
    data: Any = obj.data
    return len(data.polygons) > 0 or obj.mode == "EDIT" if obj.type == "MESH" else obj.type in CONVERTIBLE


def _note(worn: Worn, obj: Object, slots: list[Any]) -> None:
    worn.materials.update(filter(None, slots))
    # The fog's own material is about to leave the plane's slot, which may then be empty.
    if not slots or not all(own and TAG not in own for own in slots):
        worn.bare.add(obj)


def _note_evaluated(worn: Worn, obj: Any, is_instance: bool) -> None:
    slots = [slot.material.original for slot in obj.material_slots if slot.material]
    worn.materials.update(slots)
    if slots or (not is_instance and _has_surface(obj.original)):
        return
    # An instance of another object's geometry tells only the name of its mesh.
    sources = [own for own in bpy.data.objects if own.type == "MESH" and own.data.name == obj.data.name]
    sources = list(filter(_has_surface, sources))
    worn.bare.update(sources)
    if not sources:
        worn.unreachable.add(obj.original)


def dress(bare: set[Object]) -> tuple[Material | None, list[Object]]:
    """Fill the empty slots with a material that looks like none. Returns it, and the objects that are linked."""
    plain = None
    linked: list[Object] = []
    for obj in bare:
        data: Any = obj.data
        empty = [slot for slot in obj.material_slots if not slot.material]
        if obj.material_slots and not empty:
            continue
        if not _is_local(data) or (not _is_local(obj) and any(slot.link == "OBJECT" for slot in empty)):
            linked.append(obj)
            continue
        plain = plain or _plain()
        if not obj.material_slots:
            data.materials.append(plain)
            data[PLAIN] = True
        for slot in empty:
            slot.material = plain
    return plain, linked


def undress(plain: Material) -> None:
    """Take the plain material off again. One that the user has worked on is theirs now, and stays."""
    with materials.scratch(_fill_plain) as fresh:
        is_edited = materials.summary(plain) != materials.summary(fresh)
    del plain[PLAIN]
    for obj in bpy.data.objects:
        data: Any = obj.data
        if not (slots := [slot for slot in obj.material_slots if slot.material == plain]):
            continue
        had_no_slot = data.pop(PLAIN, None) and len(obj.material_slots) == 1
        if had_no_slot and not is_edited:
            data.materials.clear()  # `pop` would leave the object its slot
        for slot in () if had_no_slot or is_edited else slots:
            slot.material = None
    scene.release(plain)


def _is_local(block: Any) -> bool:
    return not block.library and not block.override_library


def _plain() -> Material:
    found = next((own for own in bpy.data.materials if PLAIN in own and _is_local(own)), None)
    if found is None:
        found = bpy.data.materials.new("Plain Under Fog")
        _fill_plain(found)
        found[PLAIN] = True
    return found


def _fill_plain(material: Material) -> None:
    graph = MaterialGraph(material)
    graph.finish(graph.out("ShaderNodeBsdfPrincipled"))
