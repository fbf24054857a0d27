"""From the elements that an origami file lists to a mesh: each of them once, simple faces, and cuts cut open."""

from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats, Ints, group, marked, offsets
from ..geometry import Polygons, extent, length
from . import planar
from .diagram import BORDER, CUT, FLAT, JOIN, MOUNTAIN, UNASSIGNED, VALLEY, Diagram, matching_edges
from .noding import noded
from .pattern import Pattern

# Where an edge is listed twice, the first of these that it has counts.
PRECEDENCE = (MOUNTAIN, VALLEY, CUT, BORDER, FLAT, JOIN, UNASSIGNED)
# Vertices nearer than this share of the pattern's size are one vertex listed twice.
SAME_VERTEX = 1e-9


def diagram_of(
    vertices: Floats, faces: list[Ints], edges: Ints, assignments: Ints, angles: Floats, orders: Ints
) -> Diagram:
    """Without `faces`, they are found from the edges. Clean elements keep their numbers."""
    mesh = _polygons(vertices, faces)
    is_pattern = not faces or (not len(orders) and _lies_flat(mesh))
    if not faces:
        vertices, edges, drawn = noded(vertices, edges)
        assignments, angles = assignments[drawn], angles[drawn]
    elif is_pattern:
        same = _repeated_vertices(mesh, edges, assignments)
        faces = [same[face] for face in faces]
        edges = same[edges]
    edges, assignments, angles = _distinct_edges(edges, assignments, angles)
    if faces:
        faces, orders = _distinct_faces(faces, orders)
        given = _polygons(vertices, faces)
        faces, orders = _simple_faces(vertices, faces, orders)
        listed = np.concatenate([edges, np.column_stack([given.corners, given.ends])])
    else:
        flat = planar.flattened(vertices)
        matters = np.isin(assignments, (MOUNTAIN, VALLEY, CUT, BORDER))
        faces = planar.paper_of_graph(flat, edges, assignments == BORDER, matters)
        listed = edges
    mesh = _polygons(vertices, faces)
    if is_pattern and faces and not length(mesh.areas[:, :2]).any():
        mesh = Pattern.of(mesh, mesh.corners).turned_over(mesh.areas[:, 2] < 0).mesh
    diagram = Diagram(mesh, edges, assignments, angles, orders)
    return _cut_open(_with_joins(diagram, listed)) if faces else diagram


def _polygons(vertices: Floats, faces: list[Ints]) -> Polygons:
    sizes = np.array([len(face) for face in faces], np.int64)
    return Polygons(vertices, np.concatenate([np.empty(0, np.int64), *faces]), offsets(sizes))


def _lies_flat(mesh: Polygons) -> bool:
    """Whether it is a crease pattern in the XY plane. In a folded state some neighbours face opposite ways."""
    a, b = Pattern.of(mesh, mesh.corners).neighbours
    down = mesh.areas[:, 2] < 0
    distinct = np.abs(mesh.areas[a] + mesh.areas[b]).any(axis=1) | ~_same_corners(mesh, a, b)
    return not length(mesh.areas[:, :2]).any() and not ((down[a] != down[b]) & distinct).any()


def _same_corners(mesh: Polygons, a: Ints, b: Ints) -> Bools:
    """Which pairs of faces have the same vertices, as a face does that is listed again the other way round."""
    faces = np.split(mesh.corners, mesh.starts[1:-1])
    kinds: dict[frozenset[int], int] = {}
    kind = np.array([kinds.setdefault(frozenset(face.tolist()), len(kinds)) for face in faces])
    return kind[a] == kind[b]


def _repeated_vertices(mesh: Polygons, edges: Ints, assignments: Ints) -> Ints:
    """For each vertex of a flat pattern, the one that stands for it.

    The two sides of a slit also have vertices at one place. So vertices are merged only to mend a crease that would
    otherwise not join two faces.
    """
    vertices = mesh.vertices
    own = np.arange(len(mesh.vertices))
    place, first = group(np.rint(vertices / (SAME_VERTEX * extent(vertices).max() or 1)))
    joints = Pattern.of(mesh, mesh.corners).joints[0]
    creases = edges[np.isin(assignments, (MOUNTAIN, VALLEY, FLAT))]
    parted = creases[matching_edges(creases, np.column_stack([mesh.corners[joints], mesh.ends[joints]])) < 0]
    return np.where(marked(len(first), place[parted.ravel()])[place], first[place], own)


def _distinct_edges(edges: Ints, assignments: Ints, angles: Floats) -> tuple[Ints, Ints, Floats]:
    order = np.lexsort((angles == 0, np.argsort(PRECEDENCE)[assignments]))
    kept = np.sort(order[group(np.sort(edges[order], axis=1))[1]])
    kept = kept[edges[kept, 0] != edges[kept, 1]]
    return edges[kept], assignments[kept], angles[kept]


def _distinct_faces(faces: list[Ints], orders: Ints) -> tuple[list[Ints], Ints]:
    """A face is the same from any corner and either way round. Its orders follow it."""
    kept: list[Ints] = []
    known: dict[frozenset[tuple[int, int]], tuple[int, int]] = {}
    number, way = np.zeros((2, len(faces)), np.int64)
    for place, face in enumerate(faces):
        ring: list[int] = face.tolist()
        sides = frozenset(zip(ring, ring[1:] + ring[:1]))
        if sides not in known:
            known[frozenset((b, a) for a, b in sides)] = (len(kept), -1)
            known[sides] = (len(kept), 1)
            kept.append(face)
        number[place], way[place] = known[sides]
    f, g, side = orders.T
    orders = np.column_stack([number[f], number[g], side * way[g]])
    orders = orders[np.sort(group(orders)[1])]
    return kept, orders[orders[:, 0] != orders[:, 1]]


def _simple_faces(vertices: Floats, faces: list[Ints], orders: Ints) -> tuple[list[Ints], Ints]:
    """Each part of a face that had to be divided takes that face's orders."""
    parts = [[face] if len(set(face.tolist())) == len(face) else planar.simple_faces(vertices, face) for face in faces]
    if any(len(own) != 1 for own in parts):
        starts = offsets(np.array([len(own) for own in parts])).tolist()
        spread = [
            (i, j, side)
            for f, g, side in orders.tolist()
            for i in range(starts[f], starts[f + 1])
            for j in range(starts[g], starts[g + 1])
        ]
        orders = np.array(spread, np.int64).reshape(-1, 3)
    return [part for own in parts for part in own], orders


def _with_joins(diagram: Diagram, listed: Ints) -> Diagram:
    """The edges that only divide a face are joins: the paper runs on across them."""
    sides = np.column_stack([diagram.mesh.corners, diagram.mesh.ends])
    added = sides[(matching_edges(sides, listed) < 0) & (sides[:, 0] < sides[:, 1])]
    return replace(
        diagram,
        edges=np.concatenate([diagram.edges, added]),
        assignments=np.append(diagram.assignments, np.full(len(added), JOIN)),
        angles=np.append(diagram.angles, np.zeros(len(added))),
    )


def _cut_open(diagram: Diagram) -> Diagram:
    """Part the faces on the two sides of each cut, and of each border that has paper on both sides."""
    mesh = diagram.mesh
    edge = matching_edges(np.column_stack([mesh.corners, mesh.ends]), diagram.edges)
    pattern = Pattern.of(mesh, edge)
    parted = np.isin(np.append(diagram.assignments, UNASSIGNED)[edge[pattern.joints[0]]], (CUT, BORDER))
    if not parted.any():
        return diagram
    mesh = pattern.slit(parted)[0].mesh
    known = edge >= 0
    sides = np.column_stack([mesh.corners, mesh.ends])[known]
    return Diagram(
        mesh, *_distinct_edges(sides, diagram.assignments[edge[known]], diagram.angles[edge[known]]), diagram.orders
    )
