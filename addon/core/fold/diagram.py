"""A sheet as origami software describes it: vertices, faces, assigned edges, and the order of faces."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, components, group
from ..geometry import Polygons, basis, dot, transform, unit
from . import outline
from .hinges import dihedrals
from .pattern import Pattern
from .sheet import Sheet

# Unassigned, border, mountain, valley, flat, cut, join. An edge attribute holds the place in this text.
ASSIGNMENTS = "UBMVFCJ"
UNASSIGNED, BORDER, MOUNTAIN, VALLEY, FLAT, CUT, JOIN = range(7)


@dataclass(frozen=True, eq=False)
class Diagram:
    mesh: Polygons
    edges: Ints  # (E, 2)
    assignments: Ints
    angles: Floats  # valley positive
    orders: Ints  # (N, 3): face f lies on the side s = +-1 of face g that g's normal gives


def describe(sheet: Sheet, assignments: Ints, angles: Floats) -> tuple[Diagram, Floats, Bools]:
    """The folded sheet on ideal paper, its vertices when unfolded, and which edges are more than the mesh's own.

    `assignments` and `angles`, for each edge of the source mesh, hold wherever no step has bent the paper.
    """
    pattern = sheet.pattern
    a, b = sheet.pattern.neighbours
    corners = np.concatenate([pattern.joints[0], pattern.border(np.zeros(len(sheet.panel), np.int64))])
    kinds, bends = (np.append(values, 0)[pattern.edge_origin[corners]] for values in (assignments, angles))
    bent = dihedrals(sheet, np.arange(len(a)))
    stepped = np.abs(sheet.ideal[sheet.panel[a]] - sheet.ideal[sheet.panel[b]]).max(axis=(1, 2)) > 1e-7
    creased = pattern.edge_origin[pattern.joints[0]] < 0  # by a step
    found = np.flatnonzero(
        stepped | ((kinds[: len(a)] == UNASSIGNED) & ((bent != 0) | creased | (not assignments.any())))
    )
    bends[found] = bent[found]
    kinds[found] = np.select([bent[found] > 0, bent[found] < 0], [VALLEY, MOUNTAIN], FLAT)
    kinds[len(a) :][np.isin(kinds[len(a) :], (UNASSIGNED, JOIN))] = BORDER
    edges = np.stack([pattern.mesh.corners[corners], pattern.mesh.ends[corners]], axis=1)
    drawn = np.append(assignments, 0)[pattern.edge_origin[corners]] != JOIN
    drawn[: len(a)] = (drawn[: len(a)] & assignments.any()) | (sheet.panel[a] != sheet.panel[b])
    folded = Diagram(replace(pattern.mesh, vertices=sheet.positions()), edges, kinds, bends, _orders(sheet))
    return folded, pattern.mesh.vertices, drawn | (kinds == BORDER)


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
    mesh = diagram.mesh
    f, g, side = diagram.orders[diagram.orders[:, 2] != 0].T
    normals = unit(mesh.areas)
    a, b = Pattern.of(mesh, mesh.corners).neighbours
    flat = dot(normals[a], normals[b]) > 1 - 1e-6
    # Each stack counts its layers along the normal of its first face.
    stack = components(mesh.face_count, np.concatenate([f, a[flat]]), np.concatenate([g, b[flat]]))
    up = normals[np.unique(stack, return_index=True)[1]][stack]
    over = side * dot(normals[g], up[g]) > 0
    # Faces that continue each other share a height if they can.
    for node in (components(mesh.face_count, a[flat], b[flat]), np.arange(mesh.face_count)):
        upper, lower = node[np.where(over, f, g)], node[np.where(over, g, f)]
        rank = np.zeros(mesh.face_count)
        height = 0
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


def matching_edges(wanted: Ints, known: Ints) -> Ints:
    """For each of (N, 2) edges, its place among the `known`, or -1."""
    kind, first = group(np.sort(np.concatenate([known, wanted]), axis=1))
    return np.where(first < len(known), first, -1)[kind[len(known) :]]
