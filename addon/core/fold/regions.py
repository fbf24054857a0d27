"""A selection of faces as quads of the unfolded sheet, which outlast any change to its creases."""

import numpy as np

from ..arrays import Bools, Floats
from ..geometry import TINY, Polygons, basis, length, unit
from ..grid import Grid, Outlines
from . import convex, tolerances
from .sheet import Sheet

# How far in from an edge a face is sampled, as a share of its mean depth there: little, as it may be concave.
INSET = 1 / 50


def regions_of(sheet: Sheet, faces: Bools) -> Floats:
    """(N, 4, 3): the quads that tile some faces."""
    return convex.tile(sheet.pattern, np.where(faces, sheet.panel, -1), sheet.rest_normal, sheet.tolerance).quads


def faces_in(sheet: Sheet, regions: Floats) -> Bools:
    """The faces that lie in some regions. Those are taken one plane at a time."""
    points = _inner_points(sheet.pattern.mesh)
    slack = tolerances.SELECTION_IN_PLANE * sheet.tolerance
    result = np.zeros(len(points), bool)
    while len(regions):
        normal = unit(convex.normals(regions[0]))
        height = regions[0, 0] @ normal
        flatten = basis(normal)[:2].T
        here = (np.abs(regions @ normal - height) < slack).all(axis=1)
        here[0] = True
        near = np.flatnonzero(np.abs(points @ normal - height) < slack)
        result[near] |= Grid(Outlines.from_corners(regions[here] @ flatten)).highest(points[near] @ flatten) >= 0
        regions = regions[~here]
    return result


def _inner_points(mesh: Polygons) -> Floats:
    """A point inside each face: just in from the middle of its longest edge."""
    start = mesh.vertices[mesh.corners]
    along = mesh.vertices[mesh.ends] - start
    lengths = length(along)
    longest = np.zeros(mesh.face_count, np.int64)
    is_longest = np.flatnonzero(lengths == np.maximum.reduceat(lengths, mesh.starts[:-1])[mesh.face])
    longest[mesh.face[is_longest]] = is_longest
    inward = np.cross(mesh.areas, along[longest]) / np.maximum(lengths[longest] ** 2, TINY)[:, None]
    return start[longest] + along[longest] / 2 + INSET * inward
