"""The scene's pickable pieces, each read only once it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ....core.arrays import Bools, Ints, group
from ....core.pick.boxes import Boxes
from ....host.catalogue import Catalogue, Kind
from ....host.evaluated import Geometry, Piece, Reader, matrix_of
from . import empties
from .visibility import Shows


@dataclass(frozen=True)
class Rules:
    wanted: Callable[[Object], bool]
    shows: Shows
    # As a viewport draws: with image empties, and with some things in front of all others.
    in_viewport: bool = False
    with_pictures: bool = False


class Stock:
    """It lasts while the scene stays the same. Pieces are known by their items in the catalogue."""

    def __init__(self, reader: Reader, rules: Rules) -> None:
        reader.begin()
        self._reader = reader
        self.rules = rules
        self.catalogue = catalogue = Catalogue(empties.box_of)
        self._geometries: dict[Kind, tuple[Geometry, list[Material | None]]] = {}
        self._shared: dict[int, Geometry] = {}
        self._is_marker: dict[Object, bool] = {}
        self.pieces: dict[int, Piece] = {}

        self.faces: Ints = catalogue.per_item(self._faces)
        self.is_edited: Bools = catalogue.per_item(_is_edited).astype(np.bool_)
        # An object in Edit Mode is its edit mesh, whatever its modifiers make of that.
        for item in np.flatnonzero(self.is_edited).tolist():
            self.faces[catalogue.items_of(catalogue.owner_of(item))] = 0
            self.faces[item] = max(len(catalogue.owner_of(item).data.polygons), 1)  # pyright: ignore
        corners = catalogue.per_item(lambda kind: kind.box).reshape(-1, 2, 3)
        with np.errstate(invalid="ignore"):  # a matrix that is not finite is refused when its piece is read
            self.boxes = Boxes.of(corners[:, 0], corners[:, 1], catalogue.matrices)

    def _faces(self, kind: Kind) -> int:
        return kind.faces or int(self.rules.with_pictures and empties.is_picture(kind.source))

    def allowed(self, items: Ints) -> Ints:
        """Those of the items that the rules let be picked."""
        catalogue = self.catalogue
        label, first = group(np.column_stack([catalogue.owner[items], catalogue.kind[items]]))
        return items[np.array([self._is_allowed(item) for item in items[first].tolist()], np.bool_)[label]]

    def _is_allowed(self, item: int) -> bool:
        owner = self.catalogue.owner_of(item)
        source = self.catalogue.kinds[self.catalogue.kind[item]].source
        return self.rules.wanted(owner) and self.rules.shows(owner, source)

    def owners(self) -> list[Object]:
        """All that have something to be picked."""
        runs = np.unique(self.catalogue.owner[self.allowed(np.flatnonzero(self.faces))])
        return list(dict.fromkeys(self.catalogue.owners[run] for run in runs.tolist()))

    def is_marker(self, owner: Object) -> bool:
        """Whether an object can be selected, but has no faces to be picked by."""
        if owner not in self._is_marker:
            items = np.flatnonzero(self.catalogue.items_of(owner) & (self.faces > 0))
            self._is_marker[owner] = self.rules.wanted(owner) and not any(map(self._is_allowed, items.tolist()))
        return self._is_marker[owner]

    def read(self, items: Ints) -> None:
        """Have these items among the `pieces`."""
        catalogue = self.catalogue
        new = [(item, catalogue.kinds[catalogue.kind[item]]) for item in items.tolist() if item not in self.pieces]
        for kind, obj in catalogue.evaluated({kind for _, kind in new} - self._geometries.keys()):
            materials = [slot.material and slot.material.original for slot in obj.material_slots]
            self._geometries[kind] = self._geometry(kind, obj), materials
        for item, kind in new:
            owner = catalogue.owner_of(item)
            geometry, materials = self._geometries[kind]
            number = int(catalogue.numbers[item]) if kind.is_counted else -1
            matrix = matrix_of(owner, catalogue.matrices[item])
            self.pieces[item] = Piece(owner, kind.source, number, matrix, *geometry, materials)

    def _geometry(self, kind: Kind, obj: Any) -> Any:
        if obj.type == "EMPTY":
            return empties.geometry_of(kind.source)
        return self._reader.being_edited(kind.source) if _is_edited(kind) else self._reader.geometry(obj, self._shared)


def _is_edited(kind: Kind) -> bool:
    return not kind.is_instance and kind.source.mode == "EDIT" and kind.source.type == "MESH"
