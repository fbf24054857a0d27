"""Well-shaped triangles within outlines, by Blender's constrained Delaunay triangulation."""

from typing import Any

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ..core.arrays import Complexes, Floats, Ints, group
from ..core.geometry import as_complex
from ..core.segments import straightened
from ..core.tracing.winding import encloses

# As a share of the largest coordinate: points nearer than this are one. Blender takes and gives them in 32 bits.
WELD = 4e-7
CONVEX_HULL = 0  # the kind of output that has every triangle


def boundary(edges: Complexes) -> Complexes:
    """The (N, 2) edges round what others enclose, without those that cross or lie inside."""
    points, triangles = _delaunay(edges)
    inside = triangles[encloses(edges, as_complex(points)[triangles].mean(axis=1))]
    sides = np.stack([inside, np.roll(inside, -1, axis=1)], axis=2).reshape(-1, 2)
    if not len(sides):
        return edges[:0]
    label, _ = group(np.sort(sides, axis=1))
    open_sides = sides[np.bincount(label)[label] == 1]
    one_kind = np.zeros(len(open_sides), np.int64)
    return as_complex(straightened(points[open_sides], open_sides, one_kind, WELD * np.abs(points).max())[0])


def triangles_between(edges: Complexes) -> Complexes:
    """(F, 3) counter-clockwise triangles that fill the hull of (N, 2) edges and cross none of them."""
    points, triangles = _delaunay(edges)
    return as_complex(points)[triangles]


def _delaunay(edges: Complexes) -> tuple[Floats, Ints]:
    if not len(edges):
        return np.empty((0, 2)), np.empty((0, 3), np.int64)
    points, ends = np.unique(edges.astype(np.complex64).ravel(), return_inverse=True)
    weld = WELD * float(np.abs(points).max())
    given = np.column_stack([points.real, points.imag]).tolist()
    pairs: Any = ends.reshape(-1, 2).tolist()
    vertices, _, faces, *_ = delaunay_2d_cdt(given, pairs, [], CONVEX_HULL, weld, False)
    return np.array([vertex[:] for vertex in vertices]), np.array(faces, np.int64).reshape(-1, 3)
