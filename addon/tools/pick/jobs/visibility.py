"""Which geometry a pick may hit: what the viewport draws as faces, or what a render shows."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.types import Collection, LayerCollection, Object, Space, SpaceView3D

from ....host.evaluated import Piece

SEE_THROUGH = ("WIRE", "BOUNDS")


def pickable(viewport: Space | None = None) -> Callable[[Object], bool]:
    """Tells the objects that are visible and selectable, in a viewport if one is given."""
    bpy.context.evaluated_depsgraph_get()
    unlocked = _reached(lambda collection: collection.hide_select)
    return {
        obj for obj in unlocked if not obj.hide_select and obj.visible_get(viewport=cast(SpaceView3D, viewport))
    }.__contains__


def has_faces_drawn(piece: Piece) -> bool:
    """One that is drawn as wires or bounds lets a click through, unless it is being edited."""
    # An instancer's own display does not reach what it makes at its vertices or faces.
    inherits = piece.owner.instance_type not in ("VERTS", "FACES")
    displays = (piece.source.display_type, piece.owner.display_type if inherits else "")
    return piece.owner.mode == "EDIT" or not any(display in SEE_THROUGH for display in displays)


def rendered() -> Callable[[Piece], bool]:
    """Tells the pieces that the camera sees in a render."""
    enabled = _reached(lambda collection: collection.hide_render)
    return lambda piece: (
        piece.owner in enabled and all(not obj.hide_render and obj.visible_camera for obj in _deciding(piece))
    )


def _deciding(piece: Piece) -> tuple[Object, ...]:
    """Geometry Nodes instance an object that is itself hidden; a collection's instance leaves such a one out."""
    return (piece.owner, piece.source) if piece.owner.instance_type == "COLLECTION" else (piece.owner,)


def _reached(is_off: Callable[[Collection], bool]) -> set[Object]:
    """The objects of the view layer that some way through its collections reaches without meeting one that is off."""
    found: set[Object] = set()

    def walk(branch: LayerCollection) -> None:
        if not (branch.exclude or is_off(branch.collection)):
            found.update(branch.collection.objects)
            for child in branch.children:
                walk(child)

    walk(bpy.context.view_layer.layer_collection)
    return found
