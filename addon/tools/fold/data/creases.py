"""What a file said of a flat sheet's edges and layers, kept on its mesh."""

import numpy as np
from bpy.types import Mesh

from ....core.arrays import Bools, Floats, Ints
from ....core.fold.choosing import Choice
from ....core.fold.diagram import ASSIGNMENTS, FLAT, MOUNTAIN, UNASSIGNED, VALLEY, Diagram
from ....core.fold.pattern import Pattern
from ....host import mesh as meshes
from ....host.storage import pack, unpack

# Edge attributes: the place in `diagram.ASSIGNMENTS`, and the angle.
ASSIGNMENT = "flatwork_assignment"
ANGLE = "flatwork_fold_angle"
# The file's layer order, which holds while the faces do. Offsets cannot keep one with a cycle.
ORDERS = "flatwork_face_orders"
# The assignments of edges that are meant to fold.
FOLDING = (UNASSIGNED, MOUNTAIN, VALLEY)


def assignments(mesh: Mesh) -> Ints:
    return meshes.per_edge(mesh, ASSIGNMENT).astype(np.int64) % len(ASSIGNMENTS)


def angles(mesh: Mesh) -> Floats:
    return meshes.per_edge(mesh, ANGLE)


def choice(mesh: Mesh, pattern: Pattern, chosen: Bools) -> Choice:
    """What a flat sheet's mesh says of the joints of its pattern, of which some are chosen."""
    edge = pattern.edge_origin[pattern.joints[0]]
    kinds = np.append(assignments(mesh), FLAT)[edge]
    senses = (kinds == VALLEY).astype(np.int64) - (kinds == MOUNTAIN)
    unassigned = (kinds == UNASSIGNED) & (ASSIGNMENT in mesh.attributes)
    return Choice(
        chosen, np.append(angles(mesh), 0)[edge], senses, unassigned, (kinds == FLAT) & (edge >= 0), None, None
    )


def put_assignments(mesh: Mesh, values: Ints) -> None:
    meshes.put(mesh, ASSIGNMENT, meshes.Attribute("EDGE", "INT", values))


def put_angles(mesh: Mesh, values: Floats) -> None:
    meshes.put(mesh, ANGLE, meshes.Attribute("EDGE", "FLOAT", values))


def put_face_orders(mesh: Mesh, diagram: Diagram) -> None:
    if len(diagram.orders):
        mesh[ORDERS] = pack({"orders": diagram.orders, "corners": diagram.mesh.corners})


def face_orders(mesh: Mesh, corners: Ints) -> Ints | None:
    """The imported order, if there is one and its faces still have these corners."""
    stored = unpack(mesh.get(ORDERS, ""))
    return stored["orders"] if stored and np.array_equal(stored["corners"], corners) else None
