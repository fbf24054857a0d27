"""Selecting from what lies under a click, and stepping on to what is behind it."""

import bmesh
import bpy

from ....host.mesh import mesh_of
from ....host.scene import selected_objects
from ..data.settings import pick_settings
from .stack import Layer


def choose(layers: list[Layer], extend: bool, step: bool, same_spot: bool = False) -> Layer | None:
    """Select the front layer, or with `step` the one behind the last choice.

    That takes a click on the same faces as the last one, or at about the `same_spot`, where faces may be others.
    """
    settings = pick_settings()
    before, now = ([(e.name, e.instance, e.face) for e in entries] for entries in (settings.stack, layers))
    again = step and (same_spot or before == now) and 0 <= settings.chosen < len(before)
    settings.chosen = _behind(settings.chosen, before, now) if again else 0
    settings.stack.clear()
    for values in now:
        entry = settings.stack.add()
        entry.name, entry.instance, entry.face = values
    layer = layers[settings.chosen] if layers else None
    _select(layer, extend)
    return layer


def _behind(chosen: int, before: list[tuple[str, int, int]], now: list[tuple[str, int, int]]) -> int:
    """The place in a new stack after that of an old one's choice, which is some layer of some object."""
    thing = before[chosen][:2]
    depth = sum(entry[:2] == thing for entry in before[:chosen])
    places = [place for place, entry in enumerate(now) if entry[:2] == thing]
    return (places[min(depth, len(places) - 1)] + 1) % len(now) if places else 0


def _select(layer: Layer | None, extend: bool) -> None:
    context = bpy.context
    obj = layer and context.view_layer.objects[layer.name]
    if context.mode == "EDIT_MESH":
        if not extend:
            bpy.ops.mesh.select_all(action="DESELECT")
        if layer and obj:
            mesh = bmesh.from_edit_mesh(mesh_of(obj))
            mesh.faces.ensure_lookup_table()
            mesh.faces[layer.face].select_set(True)
            mesh.faces.active = mesh.faces[layer.face]
            bmesh.update_edit_mesh(mesh_of(obj), loop_triangles=False, destructive=False)
    else:
        for other in () if extend else selected_objects(context):
            other.select_set(False)
        if obj:
            obj.select_set(True)
    if obj:
        context.view_layer.objects.active = obj
