"""Changing the selection: by what lies under a click, stepping on to what is behind it, and by many things at once."""

from collections.abc import Collection, Iterable
from typing import Literal

import bmesh
import bpy

from ....host.mesh import mesh_of
from ....host.scene import selected_objects
from ....host.storage import quietly
from ..data.settings import PickEntry, pick_settings
from .stack import Layer

How = Literal["SET", "EXTEND", "TOGGLE"]
Entry = tuple[str, int, int]  # an object's name, an instance and a face


def choose(layers: list[Layer], how: How, step: bool, same_spot: bool = False) -> Layer | None:
    """Select the front layer, or with `step` the one behind the last choice.

    That takes a click on the same faces as the last one, or at about the `same_spot`, where faces may be others.
    """
    settings = pick_settings()
    before, now = _entries(settings.stack), _entries(layers)
    again = step and (same_spot or before == now) and 0 <= settings.chosen < len(before)
    place = _behind(settings.chosen, before, now) if again else 0
    list_stack(layers, place)
    select([(layer.name, layer.face) for layer in layers[place : place + 1]], how, activate=True)
    return layers[place] if layers else None


def list_stack(layers: list[Layer], chosen: int) -> None:
    settings = pick_settings()
    settings.stack.clear()
    for values in _entries(layers):
        entry = settings.stack.add()
        entry.name, entry.instance, entry.face = values
    with quietly():
        settings.chosen = chosen


def _entries(layers: Iterable[Layer | PickEntry]) -> list[Entry]:
    return [(own.name, own.instance, own.face) for own in layers]


def _behind(chosen: int, before: list[Entry], now: list[Entry]) -> int:
    """The place in a new stack after that of an old one's choice, which is some layer of some object.

    In Object Mode it is that of the next object, as the far side of the same one would change nothing.
    """
    thing = before[chosen][:2]
    places = [place for place, entry in enumerate(now) if entry[:2] == thing]
    if not places:
        return 0
    names = [name for name, _, _ in now]
    if bpy.context.mode == "OBJECT" and len(set(names)) > 1:
        objects = list(dict.fromkeys(names))
        return names.index(objects[(objects.index(thing[0]) + 1) % len(objects)])
    depth = sum(entry[:2] == thing for entry in before[:chosen])
    return (places[min(depth, len(places) - 1)] + 1) % len(now)


def is_selected(name: str, face: int) -> bool:
    obj = bpy.context.view_layer.objects[name]
    return _faces(name)[face].select if bpy.context.mode == "EDIT_MESH" else obj.select_get()


def select(things: Collection[tuple[str, int]], how: How, activate: bool = False) -> None:
    """Objects by name, or in Edit Mode their faces. With `activate`, the last that ends up selected is active."""
    context = bpy.context
    editing = context.mode == "EDIT_MESH"
    things = dict.fromkeys(things if editing else ((name, -1) for name, _ in things))
    wanted = {thing: how != "TOGGLE" or not is_selected(*thing) for thing in things}
    if editing:
        _select_faces(wanted, how, activate)
    else:
        for other in selected_objects(context) if how == "SET" else ():
            other.select_set(False)
        for (name, _), is_on in wanted.items():
            context.view_layer.objects[name].select_set(is_on)

    chosen = [name for (name, _), is_on in wanted.items() if is_on]
    active = context.view_layer.objects.active
    if chosen and (activate or not (active and active.select_get())):
        context.view_layer.objects.active = context.view_layer.objects[chosen[-1]]


def _faces(name: str) -> bmesh.types.BMFaceSeq:
    faces = bmesh.from_edit_mesh(mesh_of(bpy.context.view_layer.objects[name])).faces
    faces.ensure_lookup_table()
    return faces


def _select_faces(wanted: dict[tuple[str, int], bool], how: How, activate: bool) -> None:
    if how == "SET":
        bpy.ops.mesh.select_all(action="DESELECT")
    meshes = {name: mesh_of(bpy.context.view_layer.objects[name]) for name in {name for name, _ in wanted}}
    edited = {name: bmesh.from_edit_mesh(mesh) for name, mesh in meshes.items()}
    for own in edited.values():
        own.faces.ensure_lookup_table()
        own.faces.index_update()
    # A face that goes takes along the vertices that it shares, so those that stay are selected again afterwards.
    staying = (
        {}
        if all(wanted.values())
        else {(name, face.index): True for name, own in edited.items() for face in own.faces if face.select}
    )
    for (name, face), is_on in sorted((staying | wanted).items(), key=lambda item: item[1]):
        edited[name].faces[face].select_set(is_on)
        if is_on and activate and (name, face) in wanted:
            edited[name].faces.active = edited[name].faces[face]
    for name, mesh in meshes.items():
        if not all(wanted.values()):
            edited[name].select_flush_mode()
        bmesh.update_edit_mesh(mesh, loop_triangles=False, destructive=False)
