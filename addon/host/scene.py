"""Objects and collections."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, Collection, Context, Object

from ..core.arrays import Floats
from ..core.errors import FlatworkError
from ..core.messages import Message

_sparing = 0


def active_collection() -> Collection:
    """Where new objects go."""
    active = bpy.context.collection
    return cast(Collection, bpy.context.scene.collection if active.library or active.override_library else active)


def active_object(context: Context) -> Object:
    """For an operator or a panel whose poll has seen that there is one."""
    assert context.object is not None
    return context.object


def selected_objects(context: Context) -> list[Object]:
    return list(context.selected_objects or ())


def ancestry(obj: Object | None) -> list[Object]:
    """The object, its parent, and so on."""
    return [obj, *ancestry(obj.parent)] if obj else []


def add_object(
    name: str, data: ID | None, collection: Collection | None = None, parent: Object | None = None
) -> Object:
    """A new object in `collection`, else beside its parent, else in the active collection."""
    home = collection or (parent and next(iter(parent.users_collection), None)) or active_collection()
    obj = bpy.data.objects.new(name, data)
    home.objects.link(obj)
    obj.parent = parent
    return obj


def add_collection(name: str, parent: Collection | None = None) -> Collection:
    collection = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(collection)
    return collection


def remove_object(obj: Object) -> None:
    data = obj.data
    bpy.data.objects.remove(obj)
    release(data)


def release(block: ID | None) -> None:
    """Delete a data-block that Flatwork made, if nothing uses it any more."""
    if block is not None and block.users == 0 and not _sparing:
        bpy.data.batch_remove([block])


@contextmanager
def sparing_unused() -> Iterator[None]:
    """For handlers of a scene update. Blender crashes when the next handler reads of a block that was deleted.

    What is spared has no user, and so is not saved.
    """
    global _sparing
    _sparing += 1
    try:
        yield
    finally:
        _sparing -= 1


def select_only(objects: list[Object]) -> None:
    """Select the objects and make the last one active, in Object Mode."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in list(layer.objects.selected):
        if other:
            other.select_set(False)
    for obj in objects:
        try:
            obj.select_set(True)
        except RuntimeError:  # its collection is not in the view layer
            continue
        layer.objects.active = obj


def existing(name: str, block: Any) -> Any:
    """An argument, unless it is a data-block that has been deleted."""
    try:
        getattr(block, "name", None)
    except ReferenceError:
        raise FlatworkError(Message("The {} has been deleted.", name)) from None
    return block


def objects_in(name: str, group: Any) -> list[Object]:
    """The objects of a collection or a list, each once."""
    if isinstance(existing(f"collection of {name}", group), Collection):
        return list(group.all_objects)
    items: list[Any] = list(group) if isinstance(group, Iterable) and not isinstance(group, str) else [group]
    if not all(isinstance(item, Object) for item in items):
        raise FlatworkError(Message("{} must be a collection or a list of objects.", name))
    try:
        return list({item.name_full: item for item in items}.values())
    except ReferenceError:
        raise FlatworkError(Message("One of the {} has been deleted.", name)) from None


def world_matrix(obj: Object) -> Floats:
    """The object's transform as the scene now is."""
    now = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(now.matrix_world, np.float64)
    if obj.hide_viewport or not now.is_evaluated:  # Blender leaves such an object's matrix as it last was
        above = world_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse) if obj.parent else np.eye(4)
        matrix = above @ np.array(obj.matrix_basis)
    if not np.isfinite(matrix).all():
        raise FlatworkError(Message("The transform of '{}' is NaN or infinite.", obj.name))
    return matrix


def named(names: Iterable[str]) -> list[Object]:
    """Those of the objects that are still there."""
    wanted = set(names)
    return [obj for obj in bpy.data.objects if obj.name in wanted] if wanted else []


def by_name(collection: Any, name: str | None, kind: str) -> Any:
    """The data-block that an argument names, or None for an empty name."""
    if name and name not in collection:
        raise FlatworkError(Message("There is no {} named '{}'.", kind, name))
    return collection[name] if name else None
