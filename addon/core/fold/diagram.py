"""A sheet as origami software describes it: vertices, faces, assigned edges, and the order of faces."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, components, group, offsets
from ..geometry import Polygons, basis, cross2, dot, length, transform, unit
from . import outline
from .hinges import dihedrals
from .pattern import Pattern
from .sheet import Sheet

# Unassigned, border, mountain, valley, flat, cut, join. An edge attribute holds the place in this text.
ASSIGNMENTS = "UBMVFCJ"
UNASSIGNED, BORDER, MOUNTAIN, VALLEY, FLAT = range(5)


@dataclass(frozen=True, eq=False)
class Diagram:
    mesh: Polygons
    edges: Ints  # (E, 2)
    assignments: Ints
    angles: Floats  # valley positive
    orders: Ints  # (N, 3): face f lies on the side s = +-1 of face g that g's normal gives


def describe(sheet: Sheet, assignments: Ints, angles: Floats) -> tuple[Diagram, Floats]:
    """The folded sheet on ideal paper, and its vertices when unfolded.

    `assignments` and `angles`, for each edge of the source mesh, hold wherever no step has bent the paper.
    """
    pattern, (a, b) = sheet.pattern, sheet.pattern.neighbours
    corners = np.concatenate([pattern.joints[0], pattern.border(np.zeros(len(sheet.panel), np.int64))])
    kinds, bends = (np.append(values, 0)[pattern.edge_origin[corners]] for values in (assignments, angles))
    bent = dihedrals(sheet, np.arange(len(a)))
    stepped = np.abs(sheet.ideal[sheet.panel[a]] - sheet.ideal[sheet.panel[b]]).max(axis=(1, 2)) > 1e-7
    found = np.flatnonzero(stepped | ((kinds[: len(a)] == UNASSIGNED) & ((bent != 0) | (not assignments.any()))))
    bends[found], kinds[found] = bent[found], np.select([bent[found] > 0, bent[found] < 0], [VALLEY, MOUNTAIN], FLAT)
    kinds[len(a) :][kinds[len(a) :] == UNASSIGNED] = BORDER
    edges = np.stack([pattern.mesh.corners[corners], pattern.mesh.ends[corners]], axis=1)
    return Diagram(
        replace(pattern.mesh, vertices=sheet.positions()), edges, kinds, bends, _orders(sheet)
    ), pattern.mesh.vertices


def _orders(sheet: Sheet) -> Ints:
    found: list[Ints] = [np.empty((0, 3), np.int64)]
    waiting = np.ones(sheet.count, bool)
    while waiting.any():
        first = int(waiting.argmax())
        stack = sheet.in_plane(sheet.centre[first], sheet.normal[first]) & waiting
        waiting[stack] = waiting[first] = False
        if stack.sum() > 1:
            label = np.where(stack[sheet.panel], np.arange(len(sheet.panel)), -1)
            quads, face = outline.quads_of(sheet.pattern, label, sheet.rest_normal[sheet.panel], sheet.tolerance)
            flat = transform(sheet.ideal[sheet.panel[face], None], quads) @ basis(sheet.normal[first])[:2].T
            f, g = (face[side] for side in outline.overlapping(flat, flat, 3 * sheet.tolerance))
            side = np.sign(
                np.round(
                    dot(sheet.offset[sheet.panel[f]] - sheet.offset[sheet.panel[g]], sheet.normal[sheet.panel[g]]), 3
                )
            )
            found.append(np.stack([f, g, side.astype(np.int64)], axis=1)[(f < g) & (side != 0)])
    return np.unique(np.concatenate(found), axis=0)


def layer_offsets(diagram: Diagram) -> Floats | None:
    """(F, 3): how many thicknesses to shift each face by for its order to show. None if the order has a cycle."""
    mesh, (f, g, side) = diagram.mesh, diagram.orders[diagram.orders[:, 2] != 0].T
    normals, (a, b) = unit(mesh.areas), Pattern.of(mesh, mesh.corners).neighbours
    flat = dot(normals[a], normals[b]) > 1 - 1e-6
    # Each stack counts its layers along the normal of its first face.
    stack = components(mesh.face_count, np.concatenate([f, a[flat]]), np.concatenate([g, b[flat]]))
    up = normals[np.unique(stack, return_index=True)[1]][stack]
    over = side * dot(normals[g], up[g]) > 0
    # Faces that continue each other share a height if they can.
    for node in (components(mesh.face_count, a[flat], b[flat]), np.arange(mesh.face_count)):
        upper, lower = node[np.where(over, f, g)], node[np.where(over, g, f)]
        rank, height = np.zeros(mesh.face_count), 0
        while len(upper):
            height += 1
            rank[upper] = height
            keep = rank[lower] == height
            if keep.all():
                break
            upper, lower = upper[keep], lower[keep]
        else:
            return up * rank[node, None]
    return None


def faces_of_graph(vertices: Floats, edges: Ints) -> Polygons:
    """The bounded faces of a planar graph, counter-clockwise. Edges that bound no face are passed over."""
    axes = np.linalg.eigh(np.cov(vertices.T))[1] if len(vertices) > 2 else np.eye(3)[::-1]
    points = vertices @ basis(axes[:, 0] * np.sign(axes[np.abs(axes[:, 0]).argmax(), 0]))[:2].T
    while True:
        start, end = np.concatenate([edges, edges[:, ::-1]]).T
        along = points[end] - points[start]
        order = np.lexsort((np.arctan2(along[:, 1], along[:, 0]), start))
        place, degree = np.argsort(order), np.bincount(start, minlength=len(points))
        first, back = offsets(degree)[end], np.roll(place, len(edges))
        after = order[first + (back - first - 1) % degree[end]]  # the next edge clockwise from the way back
        loop = components(len(start), np.arange(len(start)), after)
        bounding = loop[: len(edges)] != loop[len(edges) :]
        if bounding.all():
            break
        edges = edges[bounding]
    inner = np.bincount(loop, cross2(points[start], points[end])) > 0
    sizes = np.bincount(loop)[inner]
    starts, corners = offsets(sizes), np.zeros(sizes.sum(), np.int64)
    walker, face = np.unique(loop, return_index=True)[1][inner], np.arange(len(sizes))
    for step in range(sizes.max(initial=0)):
        walker, face = walker[sizes[face] > step], face[sizes[face] > step]
        corners[starts[face] + step], walker = start[walker], after[walker]
    return Polygons(vertices, corners, starts)


def facing_up(mesh: Polygons) -> Polygons:
    """A crease pattern in the XY plane with all its faces counter-clockwise. A folded state stays as it is."""
    pattern, down = Pattern.of(mesh, mesh.corners), mesh.areas[:, 2] < 0
    folded = (down[pattern.neighbours[0]] != down[pattern.neighbours[1]]).any()
    return mesh if folded or length(mesh.areas[:, :2]).any() else pattern.turned_over(down).mesh


def matching_edges(wanted: Ints, known: Ints) -> Ints:
    """For each of (N, 2) edges, its place among the `known`, or -1."""
    kind, first = group(np.sort(np.concatenate([known, wanted]), axis=1))
    return np.where(first < len(known), first, -1)[kind[len(known) :]]
