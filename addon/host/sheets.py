"""Where two tools build one mesh: a disc can be the flat sheet of a fold."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import bpy

from .storage import is_rebuilding

# On the node group that plays a disc's keyed fill, which places every vertex anew.
SWEEP_TAG = "flatwork_sweep"
# The fold tool puts here its way to lay a sheet flat for a while.
unfolders: list[Callable[[Any], AbstractContextManager[None]]] = []
# The disc tool puts here what it does once a folded sheet's flat mesh has been transformed.
flat_mesh_moved: list[Callable[[Any], None]] = []


def transformed(depsgraph: Any) -> list[Any]:
    """The objects whose transform and mesh have just changed together, as they do when a transform is applied."""
    if is_rebuilding():
        return []
    updates = (own for own in depsgraph.updates if own.is_updated_transform and own.is_updated_geometry)
    return [own.id.original for own in updates if isinstance(own.id, bpy.types.Object)]


def is_folded(obj: Any) -> bool:
    return bool(obj and obj.type == "MESH" and obj.is_property_set("flatwork_fold") and obj.flatwork_fold.source)


def laid_flat(obj: Any) -> AbstractContextManager[None]:
    """Within the block the object has its mesh as it was before any fold. After it, that is folded again."""
    return unfolders[0](obj) if is_folded(obj) else nullcontext()
