"""Which geometry a pick may hit: what the viewport draws as faces, or what a render shows."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.types import Collection, LayerCollection, Object, Space, SpaceView3D

SEE_THROUGH = ("WIRE", "BOUNDS")
# Of an owner, and of the object that it shows: itself, or one that it instances.
Shows = Callable[[Object, Object], bool]


def pickable(viewport: Space | None = None) -> Callable[[Object], bool]:
    """Tells the objects that are visible and selectable, in a viewport if one is given."""
    unlocked = _reached(lambda collection: collection.hide_select)
    space = cast(SpaceView3D, viewport)

    def is_pickable(obj: Object) -> bool:
        kind = {"FONT": "font", "SURFACE": "surf"}.get(obj.type, obj.type.lower())
        is_selectable = not obj.hide_select and getattr(space, f"show_object_select_{kind}", True)
        return is_selectable and unlocked(obj) and obj.visible_get(viewport=space)

    return is_pickable


def has_faces_drawn(owner: Object, source: Object) -> bool:
    """One that is drawn as wires or bounds lets a click through, unless it is being edited."""
    # An instancer's own display does not reach what it makes at its vertices or faces.
    inherits = owner.instance_type not in ("VERTS", "FACES")
    displays = (source.display_type, owner.display_type if inherits else "")
    return owner.mode == "EDIT" or not any(display in SEE_THROUGH for display in displays)


def rendered() -> Shows:
    """Tells what the camera sees in a render."""
    enabled = _reached(lambda collection: collection.hide_render)

    def is_rendered(owner: Object, source: Object) -> bool:
        # Geometry Nodes instance an object that is itself hidden; a collection's instance leaves such a one out.
        deciding = (owner, source) if owner.instance_type == "COLLECTION" else (owner,)
        return enabled(owner) and all(not obj.hide_render and obj.visible_camera for obj in deciding)

    return is_rendered


def _reached(is_off: Callable[[Collection], bool]) -> Callable[[Object], bool]:
    """Tells the view layer's objects that some way through its collections reaches without meeting one that is off."""
    open_ones: list[Collection] = []
    closed: list[Collection] = []

    def walk(branch: LayerCollection) -> None:
        if is_off(branch.collection):
            closed.append(branch.collection)
            return
        if not branch.exclude:
            open_ones.append(branch.collection)
        for child in branch.children:
            walk(child)

    walk(bpy.context.view_layer.layer_collection)
    if not closed:
        return lambda _: True
    return {obj for collection in open_ones for obj in collection.objects}.__contains__
