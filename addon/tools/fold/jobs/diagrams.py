"""A mesh from a sheet as a file describes it, with what the file says of its edges."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh

from ....core.arrays import Floats
from ....core.dieline.blank import Blank
from ....core.fold.diagram import UNASSIGNED, Diagram, matching_edges
from ....host import mesh as meshes
from ..data import creases


def diagram_mesh(name: str, diagram: Diagram, uv: Floats, selected: tuple[int, ...]) -> Mesh:
    """`uv` has a row for each vertex. The edges with the `selected` assignments come selected."""
    mesh = bpy.data.meshes.new(name)
    meshes.write(mesh, diagram.mesh)
    mesh.shade_flat()
    edge = matching_edges(meshes.edges(mesh), diagram.edges)
    assignments = np.append(diagram.assignments, UNASSIGNED)[edge]
    creases.put_assignments(mesh, assignments)
    creases.put_angles(mesh, np.append(diagram.angles, 0)[edge])
    creases.put_face_orders(mesh, diagram)
    meshes.put(mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", uv[diagram.mesh.corners]))
    meshes.select_edges(mesh, np.isin(assignments, selected))
    return mesh


def blank_mesh(name: str, blank: Blank, page: Floats | None, origin: Floats, scale: float) -> Mesh:
    """Its UVs span the `page`, or without one the blank. The mesh is measured from `origin`, and then scaled."""
    diagram = blank.diagram()
    points = diagram.mesh.vertices[:, :2]
    low, high = blank.bounds if page is None else page
    placed = replace(diagram.mesh, vertices=np.pad((points - origin) * scale, ((0, 0), (0, 1))))
    return diagram_mesh(name, replace(diagram, mesh=placed), (points - low) / (high - low), creases.FOLDING)
