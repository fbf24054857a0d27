"""A sheet as origami software describes it: vertices, faces, assigned edges, and the order of faces."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, group
from ..geometry import Polygons, basis, dot, transform, unit
from . import convex, tolerances
from .layer_order import LayerOrder, stacks
from .move import layer_order_of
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
    joints = slice(len(pattern.joints[0]))  # the edges between two faces come first, and then the rim
    rim = slice(joints.stop, None)
    corners = np.concatenate([pattern.joints[0], pattern.rim])
    given = np.append(assignments, UNASSIGNED)[pattern.edge_origin[corners]]
    kinds = given.copy()
    bends = np.append(angles, 0)[pattern.edge_origin[corners]]

    dihedrals = sheet.dihedrals(np.arange(joints.stop))
    measured = np.flatnonzero(_is_measured(sheet, given[joints], dihedrals, assignments.any()))
    bends[measured] = dihedrals[measured]
    kinds[measured] = np.select([bends[measured] > 0, bends[measured] < 0], [VALLEY, MOUNTAIN], FLAT)
    kinds[rim][np.isin(kinds[rim], (UNASSIGNED, JOIN))] = BORDER

    drawn = given != JOIN
    drawn[joints] &= assignments.any()
    drawn[sheet.creases[0]] = True
    edges = np.stack([pattern.mesh.corners[corners], pattern.mesh.ends[corners]], axis=1)
    folded = Diagram(replace(pattern.mesh, vertices=sheet.positions()), edges, kinds, bends, _face_orders(sheet))
    return folded, pattern.mesh.vertices, drawn | (kinds == BORDER)


def _is_measured(sheet: Sheet, given: Ints, dihedrals: Floats, any_given: np.bool_) -> Bools:
    """The joints whose assignment is read from the sheet: those that a step has bent, and most that were given none."""
    pattern = sheet.pattern
    a, b = (sheet.ideal[sheet.panel[side]] for side in pattern.neighbours)
    bent_by_step = np.abs(a - b).max(axis=(1, 2)) > tolerances.SAME_TRANSFORM
    cut_by_step = pattern.edge_origin[pattern.joints[0]] < 0
    return bent_by_step | ((given == UNASSIGNED) & ((dihedrals != 0) | cut_by_step | ~any_given))


def _face_orders(sheet: Sheet) -> Ints:
    """The panels' layer order, for each two of their faces that overlap."""
    order = layer_order_of(sheet)
    found: list[Ints] = [np.empty((0, 3), np.int64)]
    for stack, normal in stacks(sheet):
        label = np.where(np.isin(sheet.panel, stack), np.arange(len(sheet.panel)), -1)
        tiles, face = convex.tile(sheet.pattern, label, sheet.rest_normal[sheet.panel], sheet.tolerance)
        flat = transform(sheet.ideal[sheet.panel[face], None], tiles) @ basis(normal)[:2].T
        f, g = (face[side] for side in convex.overlapping(flat, flat, tolerances.OVERLAP * sheet.tolerance))
        side = order.sides(sheet.panel[f], sheet.panel[g], sheet.normal)
        found.append(np.stack([f, g, side], axis=1)[(f < g) & (side != 0)])
    return np.unique(np.concatenate(found), axis=0)


def layer_offsets(diagram: Diagram) -> Floats | None:
    """(F, 3): how many thicknesses to shift each face by for its order to show. None if the order has a cycle."""
    mesh = diagram.mesh
    normals = unit(mesh.areas)
    a, b = Pattern.of(mesh, mesh.corners).neighbours
    flat = dot(normals[a], normals[b]) > 1 - tolerances.PARALLEL_FACES
    return LayerOrder(*diagram.orders[diagram.orders[:, 2] != 0].T).offsets(normals, (a[flat], b[flat]))


def matching_edges(wanted: Ints, known: Ints) -> Ints:
    """For each of (N, 2) edges, its place among the `known`, or -1."""
    kind, first = group(np.sort(np.concatenate([known, wanted]), axis=1))
    return np.where(first < len(known), first, -1)[kind[len(known) :]]
