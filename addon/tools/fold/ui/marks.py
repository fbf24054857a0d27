"""What the overlay shows on a sheet, in the object's own space: its creases, and one step's flap."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Mesh

from ....core.arrays import Bools, Floats, Ints, marked
from ....core.fold.diagram import MOUNTAIN, UNASSIGNED, VALLEY
from ....core.fold.facets import curve_joints
from ....core.fold.sheet import Sheet
from ....host import mesh as meshes
from ....host.sheets.shown import Shown
from ..data import creases

NO_CREASE = -1


@dataclass(frozen=True, eq=False)
class FlapMarks:
    hinge: Floats  # (N, 2, 3)
    hinged: Floats  # (N, 3, 3): the triangles of the panels at the hinge
    carried: Floats  # and of those that go along with them


def flat_creases(mesh: Mesh) -> dict[int, Floats]:
    """By their sense: the (N, 2, 3) creases that a mesh without steps has been assigned."""
    between_faces = np.bincount(meshes.per_corner(mesh, ".corner_edge"), minlength=len(mesh.edges)) == 2
    assigned = creases.assignments(mesh)
    edges = meshes.positions(mesh)[meshes.edges(mesh)]
    return {sense: edges[between_faces & (assigned == sense)] for sense in creases.FOLDING}


def folded_creases(mesh: Mesh, source: Mesh, shown: Shown) -> dict[int, Floats]:
    """The same on a folded sheet. A crease has the sense that it ends with, whatever the progress."""
    senses = _senses(source, shown.state.sheet)
    return {sense: _edges_along(mesh, shown, senses == sense) for sense in creases.FOLDING}


def flap(mesh: Mesh, shown: Shown, step: int) -> FlapMarks:
    sheet = shown.state.sheet
    hinge = shown.flaps.hinge(step)
    corners, panel = triangles(mesh, shown)
    hinged = marked(sheet.count, hinge.movers)[panel]
    on_hinge = _edges_along(mesh, shown, marked(len(sheet.pattern.joints[0]), hinge.joints))
    return FlapMarks(on_hinge, corners[hinged], corners[shown.flaps.moving(step)[panel] & ~hinged])


def triangles(mesh: Mesh, shown: Shown) -> tuple[Floats, Ints]:
    """The mesh's (N, 3, 3) triangles, and the panel of each."""
    vertices = meshes.fetch(mesh.loop_triangles, "vertices", np.uint32, 3)
    face = meshes.fetch(mesh.loop_triangle_polygons, "value", np.int32)
    return meshes.positions(mesh)[vertices], shown.state.sheet.panel[shown.paper.origins.face[face]]


def _senses(source: Mesh, sheet: Sheet) -> Ints:
    """Per joint: how the steps have bent it, else what the flat sheet says of it."""
    pattern = sheet.pattern
    senses = np.full(len(pattern.joints[0]), NO_CREASE)
    if creases.ASSIGNMENT in source.attributes:
        senses = np.append(creases.assignments(source), NO_CREASE)[pattern.edge_origin[pattern.joints[0]]]
    made = sheet.creases[0]
    bends = sheet.dihedrals(made)
    senses[made] = np.select([bends > 0, bends < 0], [VALLEY, MOUNTAIN], UNASSIGNED)
    senses[curve_joints(sheet)] = NO_CREASE
    return senses


def _edges_along(mesh: Mesh, shown: Shown, joints: Bools) -> Floats:
    """(N, 2, 3): the mesh's edges at some of the pattern's joints. A rounded crease has one on either side."""
    pattern = shown.state.sheet.pattern
    corners = marked(len(pattern.sample), np.concatenate([side[joints] for side in pattern.joints]))
    along = np.append(corners, False)[shown.paper.origins.edge]
    edges = np.unique(meshes.per_corner(mesh, ".corner_edge")[along])
    return meshes.positions(mesh)[meshes.edges(mesh)[edges]]
