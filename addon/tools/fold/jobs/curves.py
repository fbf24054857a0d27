"""A sheet from a dieline's curves in the scene, mended as a file's lines are.

Curves have no stroke to tell cuts from creases. Their names may. Else a closed path is a cut, and an open one is a cut
where it is part of the outline, and a crease where it crosses the paper.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Curve, Mesh, Object

from ....core.arrays import Floats, components
from ....core.checks import finite_vertices
from ....core.dieline.blank import Blank, Unmendable, blank_of
from ....core.dieline.graph import ROUNDING, Lines
from ....core.dieline.groups import FOLDS, KINDS
from ....core.dieline.reading import MILLIMETRES, mended, unmended, usual_gap
from ....core.dieline.words import role_named
from ....core.errors import FlatworkError
from ....core.fold.diagram import BORDER
from ....core.geometry import cross2, extent, touching_boxes, transform, unit
from ....core.messages import joined
from ....host import mesh as meshes
from ....host import scene
from ....host.sheets.settings import fold_settings
from ....host.storage import put_message
from .diagrams import blank_mesh

BY_SHAPE = "Cuts were told from creases by their shape, so check the slits. Import Dieline goes by a file's styles."


@dataclass(frozen=True, eq=False)
class _Spline:
    points: Floats  # (N, 2), in millimetres, seen from above
    is_closed: bool
    named_role: str | None


def millimetre() -> float:
    """In the scene's units."""
    return 1 / MILLIMETRES / bpy.context.scene.unit_settings.scale_length


def sheet_from_curves(curves: list[Object]) -> Object:
    """The sheet lies where the curves do, with its creases selected. Blanks that lie side by side are all kept."""
    splines = [spline for curve in curves for spline in _splines(curve)]
    if not splines:
        raise FlatworkError("The dieline has no lines.")
    size = float(extent(np.concatenate([spline.points for spline in splines])).max())
    try:
        blank, is_guess = _blank(splines, size)
    except Unmendable:
        blank, is_guess = _blank(_opened(splines, size), size)
    else:
        with suppress(Unmendable):
            blank = _blank(_opened(splines, size), size)[0] if is_guess else blank
    obj = scene.add_object("Sheet", blank_mesh("Sheet", blank, None, np.zeros(2), millimetre()))
    put_message(
        fold_settings(obj),
        "import_report",
        joined(BY_SHAPE if is_guess else "", *mended(blank.mends), *unmended(blank.mends)),
    )
    return obj


def _blank(splines: list[_Spline], size: float) -> tuple[Blank, bool]:
    """Also whether any of its rim is drawn by a path that might have been a crease."""
    folds = [spline.named_role in FOLDS for spline in splines]
    kinds = np.array([KINDS[_role(spline, any(folds) and not all(folds))] for spline in splines])
    paths = [np.vstack([own.points, own.points[:1]]) if own.is_closed else own.points for own in splines]
    blank = blank_of(Lines.of(paths, kinds.tolist(), [0.0] * len(paths)), usual_gap(size), piece=None)
    rim = blank.graph.lines.path[blank.graph.lines.kind == BORDER]
    return blank, bool((kinds[rim[rim >= 0]] == KINDS["BOTH"]).any())


def _role(spline: _Spline, are_named: bool) -> str:
    if are_named and spline.named_role in KINDS:
        return spline.named_role
    return "CUT" if spline.is_closed else "BOTH"


def _splines(curve: Object) -> list[_Spline]:
    bare = bpy.data.objects.new("Outline", data := cast(Curve, curve.data).copy())
    try:
        data.dimensions = "3D"
        data.extrude = 0
        data.bevel_depth = 0  # so that it is not filled
        mesh = cast(Mesh, bare.to_mesh())
        vertices = finite_vertices(curve.name, meshes.positions(mesh))
        edges = meshes.edges(mesh)
    finally:
        scene.remove_object(bare)
    # Blender numbers a spline's vertices along it, and a closed one has as many edges as those.
    points = transform(scene.world_matrix(curve), vertices)[:, :2] / millimetre()
    spline = components(len(vertices), edges[:, 0], edges[:, 1])
    sizes = np.bincount(spline)
    is_closed = np.bincount(spline[edges[:, 0]], minlength=len(sizes)) >= sizes
    role = role_named((curve.name,))
    parts = np.split(points, np.cumsum(sizes)[:-1])
    return [_Spline(own, bool(closed), role) for own, closed in zip(parts, is_closed) if len(own) > 1]


def _opened(splines: list[_Spline], size: float) -> list[_Spline]:
    """Open again what Blender's SVG importer closed, as it does with every bent path that it takes to be filled.

    Such a path has a straight side that was never drawn, between two points at which other paths end.
    """
    drawn = [_without_closing_side(spline, ROUNDING * size) for spline in splines]
    near = usual_gap(size) / 10
    ends = np.array([points[[0, -1]] for points in drawn]).reshape(-1, 2)
    one, other = touching_boxes(ends, ends + near, ends, ends + near)
    is_met = np.isin(np.arange(len(ends)), one[one // 2 != other // 2]).reshape(-1, 2).all(axis=1)
    return [_Spline(points, False, own.named_role) if met else own for own, points, met in zip(splines, drawn, is_met)]


def _without_closing_side(spline: _Spline, near: float) -> Floats:
    """Its points up to where the last straight stretch back to its start begins."""
    if not spline.is_closed:
        return spline.points
    back = spline.points[::-1] - spline.points[0]
    way = unit(back[0])
    is_further = np.diff(back @ way, prepend=0) > 0
    on_side = np.cumprod((np.abs(cross2(way, back)) < near) & is_further).sum()
    return spline.points[: max(len(back) - max(on_side, 1) + 1, 2)]
