"""FOLD files in and out, and SVG out."""

from dataclasses import replace
from os import PathLike
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.checks import whole
from ...core.errors import FlatworkError
from ...core.fold import diagram as diagrams
from ...core.geometry import basis
from ...formats import files, svg
from ...formats import fold as fold_format
from ...host import mesh as meshes
from ...host import scene
from ...host.mesh import Attribute
from ...host.storage import check_version, pack, quietly, resolve, unpack
from .build import begin, build
from .history import ANGLE, ASSIGNMENT, LAYER
from .state import EDITED, edited, state_of

# On an imported mesh: the file's layer order, which holds while the faces do. Heights cannot keep one with a cycle.
ORDERS = "flatwork_face_orders"


def import_fold(path: str | PathLike[str], *, frame: int | None = None) -> Object:
    """Add a FOLD file's mesh as it is stored: its first frame with coordinates, or `frame`, where 0 is the top level.

    Mountain and valley edges come selected. Layers are set apart if the file orders them without a cycle.
    """
    file = resolve(path)
    metre = 1 / bpy.context.scene.unit_settings.scale_length
    diagram = fold_format.read(file, None if frame is None else whole("frame", frame), metre)
    mesh = bpy.data.meshes.new(file.stem)
    size = np.maximum(np.ptp(diagram.mesh.vertices, axis=0), 1e-30)
    meshes.write(mesh, diagram.mesh)
    mesh.shade_flat()
    edge = diagrams.matching_edges(meshes.edges(mesh), diagram.edges)
    assignments = np.append(diagram.assignments, 0)[edge]
    meshes.put(mesh, ASSIGNMENT, Attribute("EDGE", "INT", assignments))
    meshes.put(mesh, ANGLE, Attribute("EDGE", "FLOAT", np.append(diagram.angles, 0)[edge]))
    uv = ((diagram.mesh.vertices - diagram.mesh.vertices.min(axis=0)) / size)[:, np.sort(np.argsort(size)[1:])]
    meshes.put(mesh, "UVMap", Attribute("CORNER", "FLOAT2", uv[diagram.mesh.corners]))
    meshes.select_edges(mesh, np.isin(assignments, (diagrams.MOUNTAIN, diagrams.VALLEY)))
    obj: Any = scene.add_object(file.stem, mesh)
    scene.select_only([obj])

    offsets = diagrams.layer_offsets(diagram)
    if len(diagram.orders):
        mesh[ORDERS] = pack({"orders": diagram.orders, "corners": diagram.mesh.corners})
    if offsets is None:
        meshes.put(mesh, LAYER, Attribute("FACE", "FLOAT_VECTOR", np.zeros((diagram.mesh.face_count, 3))))
        obj.flatwork_fold.problem = "The file's layer order has a cycle, so its layers are not set apart."
    elif offsets.any():
        meshes.put(mesh, LAYER, Attribute("FACE", "FLOAT_VECTOR", offsets))
        try:
            with quietly():
                begin(obj, state_of(obj))
                build(obj)
        except FlatworkError as error:
            obj.flatwork_fold.problem = f"The layers are not set apart. {error}"
    return obj


def export_fold(obj: Object, path: str | PathLike[str]) -> None:
    """Write a sheet as .fold, with its crease pattern and its folded state, or its crease pattern as .svg."""
    sheet: Any = meshes.require_mesh(obj, "sheet")
    file = resolve(path)
    if file.suffix.lower() not in (".fold", ".svg"):
        raise FlatworkError(f"'{file.name}' must end in .fold or .svg.")
    check_version(sheet.name, sheet.flatwork_fold.version)
    with meshes.object_mode(sheet):
        if edited(sheet):
            raise FlatworkError(EDITED)
        state = state_of(sheet)
        source = sheet.flatwork_fold.source or sheet.data
        known = [meshes.per_edge(source, name) for name in (ASSIGNMENT, ANGLE)]
    assignments = known[0].astype(np.int64) % len(diagrams.ASSIGNMENTS)
    folded, rest, drawn = diagrams.describe(state.sheet, assignments, known[1])
    imported = unpack(source.get(ORDERS, ""))
    if imported and not any(state.sheet.turns) and np.array_equal(imported["corners"], folded.mesh.corners):
        folded = replace(folded, orders=imported["orders"])
    metres = bpy.context.scene.unit_settings.scale_length
    normals = state.flat.rest_normal
    _, scales, axes = np.linalg.svd(state.frame.to_world[:3, :3])
    # What it was scaled by since its first fold. Rounding keeps a scale of 1 exact.
    to_metres = (axes.T * scales @ axes).round(7) * metres
    folded.mesh.vertices[:] = folded.mesh.vertices @ to_metres
    is_flat = state.flat.in_plane(state.flat.centre[0], normals[0]).all() and (normals @ normals[0] > 0).all()
    pattern = rest @ to_metres @ basis(normals[0])[:2].T if is_flat else None
    if file.suffix.lower() == ".fold":
        data = fold_format.write(folded, pattern, sheet.name)
    elif pattern is None:
        raise FlatworkError(f"'{sheet.name}' was not flat before its folds, so it has no crease pattern. Export .fold.")
    else:
        data = svg.write(pattern[folded.edges[drawn]], folded.assignments[drawn], folded.angles[drawn], sheet.name)
    files.write({file: data})
