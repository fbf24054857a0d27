"""FOLD files in and out, and SVG out."""

from dataclasses import replace
from os import PathLike

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ....core.arrays import Bools, Floats
from ....core.checks import whole
from ....core.errors import FlatworkError
from ....core.fold import diagram as diagrams
from ....core.fold.diagram import Diagram
from ....core.geometry import basis
from ....core.messages import Message, joined
from ....formats import files, svg
from ....formats import fold as fold_format
from ....host import mesh as meshes
from ....host import scene
from ....host.mesh import Attribute, mesh_of
from ....host.sheets.build import begin, build
from ....host.sheets.settings import LAYER, fold_settings
from ....host.sheets.state import EDITED, State, edited, state_of
from ....host.storage import put_message, quietly, resolve
from ....host.upgrades import check_version
from ..data import creases
from .diagrams import diagram_mesh

# A side of no length, as across a flat pattern, counts as this long.
NO_LENGTH = 1e-30
# An object's scale has this many decimals that are not rounding. Cutting the rest off keeps a scale of 1 exact.
SCALE_DECIMALS = 7


def import_fold(path: str | PathLike[str], *, frame: int | None = None) -> Object:
    """Add a FOLD file's mesh as it is stored: its first frame with coordinates, or `frame`, where 0 is the top level.

    Mountain and valley edges come selected, or unassigned ones if it has none of those.
    Layers are set apart if the file orders them without a cycle.
    """
    file = resolve(path)
    metre = 1 / bpy.context.scene.unit_settings.scale_length
    diagram = fold_format.read(file, None if frame is None else whole("frame", frame), metre)
    obj = scene.add_object(file.stem, _mesh(file.stem, diagram))
    scene.select_only([obj])
    put_message(fold_settings(obj), "problem", _set_layers_apart(obj, diagram))
    return obj


def _mesh(name: str, diagram: Diagram) -> Mesh:
    vertices = diagram.mesh.vertices
    size = np.maximum(np.ptp(vertices, axis=0), NO_LENGTH)
    longest_axes = np.sort(np.argsort(size)[1:])
    uv = ((vertices - vertices.min(axis=0)) / size)[:, longest_axes]
    sensed = (diagrams.MOUNTAIN, diagrams.VALLEY)
    has_only_border = diagrams.BORDER in diagram.assignments and not np.isin(diagram.assignments, sensed).any()
    return diagram_mesh(name, diagram, uv, (diagrams.UNASSIGNED,) if has_only_border else sensed)


def _set_layers_apart(obj: Object, diagram: Diagram) -> str:
    """Returns why that could not be done, if so."""
    offsets = diagrams.layer_offsets(diagram)
    if offsets is None:
        meshes.put(mesh_of(obj), LAYER, Attribute("FACE", "FLOAT_VECTOR", np.zeros((diagram.mesh.face_count, 3))))
        return "The file's layer order has a cycle, so its layers are not set apart."
    if offsets.any():
        meshes.put(mesh_of(obj), LAYER, Attribute("FACE", "FLOAT_VECTOR", offsets))
        try:
            with quietly():
                begin(obj, state_of(obj))
                build(obj)
        except FlatworkError as error:
            return joined("The layers are not set apart.", error.message)
    return ""


def export_fold(obj: Object, path: str | PathLike[str]) -> None:
    """Write a sheet as .fold, with its crease pattern and its folded state, or its crease pattern as .svg."""
    meshes.require_mesh(obj, "sheet")
    file = resolve(path)
    if file.suffix.lower() not in (".fold", ".svg"):
        raise FlatworkError(Message("'{}' must end in .fold or .svg.", file.name))
    check_version(obj.name, fold_settings(obj).version)
    with meshes.object_mode(obj):
        if edited(obj):
            raise FlatworkError(EDITED)
        folded, pattern, drawn = _in_metres(obj, state_of(obj))
    if file.suffix.lower() == ".fold":
        data = fold_format.write(folded, pattern, obj.name)
    elif pattern is None:
        raise FlatworkError(
            Message("'{}' was not flat before its folds, so it has no crease pattern. Export .fold.", obj.name)
        )
    else:
        data = svg.write(pattern[folded.edges[drawn]], folded.assignments[drawn], folded.angles[drawn], obj.name)
    files.write({file: data})


def _in_metres(obj: Object, state: State) -> tuple[Diagram, Floats | None, Bools]:
    """The folded sheet; its vertices as a (V, 2) crease pattern, if it was ever flat; and the edges to draw."""
    source = fold_settings(obj).source or mesh_of(obj)
    folded, rest, drawn = diagrams.describe(state.sheet, creases.assignments(source), creases.angles(source))
    imported = creases.face_orders(source, folded.mesh.corners)
    if imported is not None and not any(state.sheet.moves):
        folded = replace(folded, orders=imported)

    # What it was scaled by since its first fold, without its rotation.
    _, scales, axes = np.linalg.svd(state.frame.to_world[:3, :3])
    to_metres = (axes.T * scales @ axes).round(SCALE_DECIMALS) * bpy.context.scene.unit_settings.scale_length
    folded.mesh.vertices[:] = folded.mesh.vertices @ to_metres
    normals = state.flat.rest_normal
    was_flat = state.flat.in_plane(state.flat.centre[0], normals[0]).all() and (normals @ normals[0] > 0).all()
    return folded, rest @ to_metres @ basis(normals[0])[:2].T if was_flat else None, drawn
