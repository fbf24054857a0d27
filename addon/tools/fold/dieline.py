"""A sheet from the curves of a dieline."""

from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object
from mathutils.geometry import delaunay_2d_cdt

from ...core.arrays import Floats, components, marked
from ...core.errors import FlatworkError, finite_vertices
from ...core.geometry import transform
from ...core.grid import Grid, Outlines
from ...host import mesh as meshes
from ...host import scene

# Lines that come this near, as a share of the dieline's size, meet.
SNAP = 2e-4


def sheet_from_curves(curves: list[Any]) -> Object:
    """Closed curves are cuts and open ones creases, seen from above. The creases come selected."""
    cuts, creases = (np.concatenate(parts) for parts in zip(*map(_segments, curves)))
    if not len(cuts):
        raise FlatworkError("The dieline has no closed curve. Its outline must be one.")
    low, size = cuts.min(axis=(0, 1)), np.ptp(cuts, axis=(0, 1))
    points = (np.concatenate([cuts, creases]).reshape(-1, 2) - low) / max(size.max(), 1e-30)
    lines = [(start, start + 1) for start in range(0, len(points), 2)]
    vertices, edges, faces, _, drawn, _ = delaunay_2d_cdt(points.tolist(), lines, [], 0, SNAP)
    vertices, faces = np.array(vertices) * size.max() + low, np.array(faces, np.int64).reshape(-1, 3)
    paper = (
        Grid(Outlines(cuts.reshape(-1, 4).T.copy(), np.array([0, len(cuts)]))).highest(vertices[faces].mean(axis=1))
        == 0
    )
    if not paper.any():
        raise FlatworkError("The dieline's outline encloses nothing, seen from above.")

    work, creased = bmesh.new(), {frozenset(edge) for edge, origins in zip(edges, drawn) if origins}
    made = {index: work.verts.new((*vertices[index], 0)) for index in np.unique(faces[paper]).tolist()}
    for face in faces[paper].tolist():
        for loop, a, b in zip(work.faces.new([made[index] for index in face]).loops, face, face[1:] + face[:1]):
            loop.edge.seam = frozenset((a, b)) in creased
    work.normal_update()
    bmesh.ops.dissolve_limit(work, angle_limit=2e-3, verts=list(work.verts), edges=list(work.edges), delimit={"SEAM"})
    chosen = np.array([edge.seam and not edge.is_boundary for edge in work.edges])
    for edge in work.edges:
        edge.seam = False
    mesh = bpy.data.meshes.new("Sheet")
    work.to_mesh(mesh)
    work.free()
    uv = (meshes.positions(mesh)[meshes.per_corner(mesh, ".corner_vert"), :2] - low) / size
    meshes.put(mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", uv))
    meshes.select_edges(mesh, chosen)
    return scene.add_object("Sheet", mesh)


def _segments(curve: Any) -> tuple[Floats, Floats]:
    """A curve's closed and its open parts, as (N, 2, 2) segments in the world."""
    bare = bpy.data.objects.new("Outline", data := curve.data.copy())
    try:
        data.dimensions, data.extrude, data.bevel_depth = "3D", 0, 0  # so that it is not filled
        mesh: Any = bare.to_mesh()
        vertices, edges = finite_vertices(curve.name, meshes.positions(mesh)), meshes.edges(mesh)
    finally:
        scene.remove_object(bare)
    part = components(len(vertices), edges[:, 0], edges[:, 1])
    is_open = marked(len(vertices), part[np.bincount(edges.ravel(), minlength=len(vertices)) != 2])[part[edges[:, 0]]]
    segments = transform(scene.world_matrix(curve), vertices)[edges, :2]
    return segments[~is_open], segments[is_open]
