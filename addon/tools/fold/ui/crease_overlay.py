"""Drawing the active sheet's creases and its active step's flap in Object Mode."""

from typing import NamedTuple, cast

import bpy
from bpy.types import Object, SpaceView3D

from ....core.arrays import Floats
from ....core.cache import Cache
from ....core.fold.diagram import MOUNTAIN, UNASSIGNED, VALLEY
from ....host import changes, overlay
from ....host.caches import Kept
from ....host.mesh import mesh_of
from ....host.sheets.settings import fold_settings, is_folded, source_mesh
from ....host.sheets.shown import Shown
from ..data import creases
from . import marks
from .active_sheet import active_mesh, active_step, as_built

# Red and blue, as in an exported pattern; green for a crease that is not folded.
COLOURS = {MOUNTAIN: "axis_x", VALLEY: "axis_z", UNASSIGNED: "axis_y"}
HINGED_ALPHA = 0.28
CARRIED_ALPHA = 0.08
HINGE_WIDTH = 3
# Marks are drawn this many thicknesses nearer to the eye: clear of their own paper, and still behind the next layer.
LIFT = 0.4


class Mark(NamedTuple):
    shape: overlay.Shape
    colour: str  # of the theme
    alpha: float = 1


# The creases, and a flap. A redraw only looks them up.
_marks = Kept(lambda: Cache[list[Mark]](2))


def draw() -> None:
    context = bpy.context
    if not cast(SpaceView3D, context.space_data).overlay.show_overlays or not (obj := active_mesh(context)):
        return
    if found := _marks_on(obj):
        with overlay.on_surface(obj, LIFT * fold_settings(obj).thickness):
            for mark in found:
                mark.shape.draw(overlay.theme(mark.colour, mark.alpha))


def _marks_on(obj: Object) -> list[Mark]:
    mesh = mesh_of(obj)
    if shown := as_built(obj):
        found = _marks().get(shown, lambda: _creases(marks.folded_creases(mesh, source_mesh(obj), shown)))
        if (step := active_step(obj)) is None or not obj.select_get():
            return found
        return found + _marks().get((shown, step), lambda: _flap(obj, shown, step))
    is_flat = not is_folded(obj) or fold_settings(obj).editing_flat
    if is_flat and creases.ASSIGNMENT in mesh.attributes:
        return _marks().get((obj.session_uid, changes.revision()), lambda: _creases(marks.flat_creases(mesh)))
    return []


def _creases(by_sense: dict[int, Floats]) -> list[Mark]:
    return [Mark(overlay.Shape.of_lines(edges), COLOURS[sense]) for sense, edges in by_sense.items()]


def _flap(obj: Object, shown: Shown, step: int) -> list[Mark]:
    flap = marks.flap(mesh_of(obj), shown, step)
    return [
        Mark(overlay.Shape.of_triangles(flap.carried), "object_active", CARRIED_ALPHA),
        Mark(overlay.Shape.of_triangles(flap.hinged), "object_active", HINGED_ALPHA),
        Mark(overlay.Shape.of_lines(flap.hinge, HINGE_WIDTH), "object_active"),
    ]
