"""The evaluated geometry of chosen objects, with all instances of one mesh read in one go."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats, Ints, run_starts
from .catalogue import Catalogue
from .evaluated import CONVERTIBLE, Geometry, Piece, Reader, Shape, matrix_of

NO_BOX = ((0.0,) * 3, (0.0,) * 3)


@dataclass(frozen=True, eq=False)
class Batch:
    owner: Object  # what the user selects: the object, or its instancer
    source: Object
    shape: Shape
    instances: Ints  # counted within the owner; -1 for the owner's own geometry
    matrices: Floats


def read_pieces(wanted: Collection[Object], reader: Reader | None = None, also_hidden: bool = True) -> list[Piece]:
    """As `read_batches`, with each instance apart."""
    return [
        Piece(batch.owner, batch.source, instance, matrix, batch.shape, None, [])
        for batch in read_batches(reader or Reader(), wanted, also_hidden)
        for instance, matrix in zip(batch.instances.tolist(), batch.matrices)
    ]


def read_batches(reader: Reader, wanted: Collection[Object], also_hidden: bool = True) -> list[Batch]:
    """Those of the `wanted` objects that show, and perhaps of the hidden ones that Blender still evaluates."""
    catalogue = Catalogue(lambda _: NO_BOX)
    items = np.flatnonzero(np.array([owner in wanted for owner in catalogue.owners], bool)[catalogue.owner])
    kinds = [catalogue.kinds[kind] for kind in np.unique(catalogue.kind[items]).tolist()]
    reader.begin()
    shared: dict[int, Geometry] = {}
    geometry = {
        kind: reader.geometry(obj, shared)
        for kind, obj in catalogue.evaluated(kind for kind in kinds if kind.shows)
        if obj.type in CONVERTIBLE
    }
    label = catalogue.owner[items] * len(catalogue.kinds) + catalogue.kind[items]
    order = np.argsort(label, kind="stable")
    batches: list[Batch] = []
    for alike in np.split(items[order], run_starts(label[order]))[1:]:
        kind, owner = catalogue.kinds[catalogue.kind[alike[0]]], catalogue.owner_of(alike[0])
        if found := geometry.get(kind):
            matrices = matrix_of(owner, catalogue.matrices[alike])
            batches.append(Batch(owner, kind.source, found[0], catalogue.numbers[alike], matrices))

    depsgraph = bpy.context.evaluated_depsgraph_get()
    listed = set(catalogue.owners)
    for owner in wanted if also_hidden else ():
        if owner not in listed and (obj := owner.evaluated_get(depsgraph)).is_evaluated and obj.type in CONVERTIBLE:
            matrices = matrix_of(owner, obj.matrix_world)[None]
            batches.append(Batch(owner, owner, reader.converted(obj)[0], np.array([-1]), matrices))
    return batches
