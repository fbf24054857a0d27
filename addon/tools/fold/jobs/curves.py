"""A sheet from a dieline's curves in the scene, mended as a file's lines are.

Curves have no stroke to tell cuts from creases. Their names may. Else a closed path is a cut, and an open one is a cut
where it is part of the outline, and a crease where it crosses the paper.
"""

from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Curve, Mesh, Object

from ....core.arrays import Floats, components
from ....core.checks import finite_vertices
from ....core.dieline.blank import blank_of
from ....core.dieline.graph import ROUNDING, Lines
from ....core.dieline.reading import MILLIMETRES, mended, usual_gap
from ....core.dieline.roles import FOLDS, KINDS
from ....core.dieline.words import role_named
from ....core.errors import FlatworkError
from ....core.geometry import cross2, extent, touching_boxes, transform
from ....core.messages import joined
from ....host import mesh as meshes
from ....host import scene
from ....host.sheets.settings import fold_settings
from ....host.storage import put_message
from .diagrams import blank_mesh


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
    splines = _opened(splines, ROUNDING * size)
    folds = [spline.named_role in FOLDS for spline in splines]
    are_named = any(folds) and not all(folds)
    kinds = [KINDS[_role(spline, are_named)] for spline in splines]
    paths = [np.vstack([own.points, own.points[:1]]) if own.is_closed else own.points for own in splines]
    blank = blank_of(Lines.of(paths, kinds, [0.0] * len(paths)), usual_gap(size), piece=None)
    obj = scene.add_object("Sheet", blank_mesh("Sheet", blank, None, np.zeros(2), millimetre()))
    put_message(fold_settings(obj), "import_report", joined(*mended(blank.mends)))
    return obj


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


def _opened(splines: list[_Spline], near: float) -> list[_Spline]:
    """Open again what Blender's SVG importer closed, as it does with every path that a style sheet leaves unfilled.

    That shows in a closed path with no area. The others then have a straight side that was never drawn, between two
    points at which other paths end.
    """
    drawn = [_without_closing_side(spline, near) for spline in splines]
    is_line = [spline.is_closed and _width(spline.points) < near for spline in splines]
    if not any(is_line):
        return splines
    ends = np.array([points[[0, -1]] for points in drawn]).reshape(-1, 2)
    one, other = touching_boxes(ends, ends + near, ends, ends + near)
    is_met = np.isin(np.arange(len(ends)), one[one // 2 != other // 2]).reshape(-1, 2).any(axis=1)
    return [
        _Spline(points, False, spline.named_role) if line or met else spline
        for spline, points, line, met in zip(splines, drawn, is_line, is_met)
    ]


def _without_closing_side(spline: _Spline, near: float) -> Floats:
    """Its points up to where the last straight stretch back to its start begins."""
    if not spline.is_closed:
        return spline.points
    back = spline.points[::-1] - spline.points[0]
    way = back[0] / max(float(np.hypot(*back[0])), near)
    is_further = np.diff(back @ way, prepend=0) > 0
    on_side = np.cumprod((np.abs(cross2(way, back)) < near) & is_further).sum()
    return spline.points[: max(len(back) - max(on_side, 1) + 1, 2)]


def _width(points: Floats) -> float:
    """Of a closed path: its area over its length."""
    around = points - points[0]
    area = abs(float(cross2(around, np.roll(around, -1, axis=0)).sum())) / 2
    return area / max(float(extent(points).max()), np.finfo(float).tiny)
