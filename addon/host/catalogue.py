"""What the evaluated scene lists, and where each item's box is, without reading any mesh.

Going through Blender's list of objects and instances is slow, and so is each value that is asked of an item. So an item
is only told apart by its *kind*: an object and its data. All else is read once for each kind, and the matrices in one
go. Nothing evaluated is kept, as that goes with the next change to the scene.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Bools, Floats, Ints, offsets, run_starts
from .evaluated import CONVERTIBLE, is_own_geometry

Box = tuple[tuple[float, ...], tuple[float, ...]]  # the least and the greatest corner


@dataclass(eq=False, slots=True)
class Kind:
    source: Object
    first_item: int
    is_instance: bool
    shows: bool  # an instancer may show only its instances
    is_counted: bool  # among the instances of its owner
    faces: int  # 0 for what is no mesh, or does not show
    box: Box


class Catalogue:
    """`box_of` gives the box of an evaluated object in its own frame."""

    def __init__(self, box_of: Callable[[Any], Box]) -> None:
        self.kinds: list[Kind] = []
        self.owners: list[Object] = []  # what the user selects: the object, or its instancer
        kind_of: dict[tuple[Any, ...], int] = {}
        kinds: list[int] = []
        first_items: list[int] = []
        last_parent = None
        items: Any = bpy.context.evaluated_depsgraph_get().object_instances
        for item in items:
            obj = item.object
            parent = item.parent
            key = (obj.original, obj.data, parent is None)
            if parent is None or parent is not last_parent:
                last_parent = parent
                first_items.append(len(kinds))
                self.owners.append(key[0] if parent is None else parent.original)
            if (kind := kind_of.get(key)) is None:
                kind = kind_of[key] = len(self.kinds)
                self.kinds.append(_kind(item, len(kinds), self.owners[-1], box_of))
            kinds.append(kind)

        self.kind: Ints = np.array(kinds, np.int64)
        # An owner stands in `owners` for each run of its items.
        self.owner: Ints = np.arange(len(first_items)).repeat(np.diff([*first_items, len(kinds)]))
        columns = np.empty((len(kinds), 4, 4), np.float32)
        if kinds:
            items.foreach_get("matrix_world", columns.ravel())
        self.matrices: Floats = columns.swapaxes(1, 2).astype(np.float64)

    def per_item(self, value: Callable[[Kind], Any]) -> Any:
        return np.array([value(kind) for kind in self.kinds])[self.kind] if self.kinds else np.empty(0, np.int64)

    def owner_of(self, item: int) -> Object:
        return self.owners[self.owner[item]]

    @cached_property
    def _label_of(self) -> dict[Object, int]:
        return {owner: run for run, owner in enumerate(self.owners)}

    @cached_property
    def _owner_labels(self) -> Ints:
        return np.array([self._label_of[owner] for owner in self.owners], np.int64)[self.owner]

    def items_of(self, owner: Object) -> Bools:
        return self._owner_labels == self._label_of.get(owner, -1)

    @cached_property
    def numbers(self) -> Ints:
        """Each item's number among its owner's instances, which are listed together; -1 for its own geometry."""
        is_counted = self.per_item(lambda kind: kind.is_counted).astype(np.bool_)
        before = offsets(is_counted)[:-1]
        starts = run_starts(self._owner_labels)
        return np.where(is_counted, before - before[starts].repeat(np.diff(starts, append=len(before))), -1)

    def evaluated(self, kinds: Iterable[Kind]) -> Iterator[tuple[Kind, Any]]:
        """Each with its evaluated object, which lasts until the next. The scene must not have changed."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        items = None
        passed = 0
        for kind in sorted(kinds, key=lambda kind: kind.first_item):
            if not kind.is_instance:
                yield kind, kind.source.evaluated_get(depsgraph)
                continue
            items = items or iter(depsgraph.object_instances)
            yield kind, next(islice(items, kind.first_item - passed, None)).object
            passed = kind.first_item + 1


def _kind(item: Any, place: int, owner: Object, box_of: Callable[[Any], Box]) -> Kind:
    obj = item.object
    is_instance = item.is_instance
    faces = len(obj.data.polygons) if obj.type == "MESH" and item.show_self else 0
    is_counted = is_instance and item.show_self and not is_own_geometry(item, owner) and _has_own_mesh(obj)
    return Kind(obj.original, place, is_instance, item.show_self, is_counted, faces, box_of(obj))


def _has_own_mesh(obj: Any) -> bool:
    """Blender lists a curve's faces again, as an instance that is a mesh."""
    if obj.type == "MESH" or obj.type not in CONVERTIBLE:
        return obj.type == "MESH"
    try:
        mesh = obj.to_mesh()
        return not (mesh and len(mesh.polygons))
    finally:
        obj.to_mesh_clear()
