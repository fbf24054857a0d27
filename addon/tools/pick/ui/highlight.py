"""Lighting up what a click would take: in Object Mode the object's silhouette, and in Edit Mode the face."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from mathutils import Matrix

from ....core.errors import FlatworkError
from ....host import changes, overlay, views
from ....host.caches import Kept
from ..data.settings import pick_settings
from ..jobs import areas, viewport
from ..jobs.stack import Layer

# Seconds. A silhouette takes far longer than a hover, so it is worked out once the pointer has been somewhere this
# long.
DELAY = 0.02


@dataclass
class _State:
    row: int = -1  # of the list or the menu, where the pointer rests
    # By look, options, item, and whether others may cover it. None for a mesh that is too large.
    silhouettes: dict[tuple[Any, ...], areas.Silhouette | None] = field(default_factory=dict)
    large: tuple[Any, overlay.Shape] | None = None  # the last such mesh, on the graphics card


_state = Kept(_State)


def point_at_row(row: int) -> None:
    """Or with -1 at none. Either way, the pointer has left the viewport."""
    _state().row = row
    viewport.shared().move(None)
    views.redraw()


def leave_rows() -> None:
    _state().row = -1


def _lit() -> list[tuple[Layer, bool, str, float]]:
    """Each with whether others may cover it, its theme colour and its strength.

    In Object Mode, Blender's own outline shows what is selected, unless that is behind something.
    """
    now = viewport.shared()
    if not now.is_current:
        return []
    row = _state().row
    found = []
    if now.chosen and (bpy.context.mode == "EDIT_MESH" or now.chosen is not now.listed[0]):
        found.append((now.chosen, False, "object_active", 0.35))
    if 0 <= row < len(now.listed):
        found.append((now.listed[row], False, "object_selected", 0.3))
    elif now.front:
        found.append((now.front, True, "object_selected", 0.2))
    return [own for own in found if own[0].item >= 0]


def _key(layer: Layer, is_covered: bool) -> tuple[Any, ...]:
    settings = pick_settings()
    return viewport.shared().looks, settings.alpha, settings.backfaces, layer.item, is_covered


def work_out() -> None:
    """From Blender's main loop, as the scene may not be read while drawing."""
    bpy.context.evaluated_depsgraph_get()
    state = _state()
    wanted = {_key(layer, is_covered) for layer, is_covered, _, _ in _lit()}
    found = {key: own for key, own in state.silhouettes.items() if key in wanted}
    for key in wanted - found.keys():
        found[key] = None
        with suppress(FlatworkError):  # a click reports it
            _, alpha, backfaces, item, is_covered = key
            found[key] = areas.silhouette(viewport.shared().picker, item, alpha, backfaces, is_covered)
    state.silhouettes = found
    views.redraw()


def draw_world() -> None:
    for layer, is_covered, colour, strength in _lit():
        if bpy.context.mode == "EDIT_MESH":
            overlay.triangles(layer.triangles, overlay.theme(colour, strength))
            overlay.lines(layer.border, overlay.theme(colour), 2)
        elif _state().silhouettes.get(_key(layer, is_covered), True) is None:
            _draw_large(layer, overlay.theme(colour, strength))


def _draw_large(layer: Layer, colour: overlay.Colour) -> None:
    """All its triangles, where the viewport's own depth shows them."""
    state, shape = _state(), layer.shape
    if shape is None or layer.matrix is None:
        return
    if not state.large or state.large[0] is not shape:
        state.large = shape, overlay.Shape("UNIFORM_COLOR", "TRIS", shape.vertices, indices=shape.triangles)
    with overlay.in_frame(Matrix(layer.matrix.tolist()), shape.vertices[:1], 0):
        state.large[1].draw(colour)


def draw_pixels() -> None:
    """For the region whose view was last picked in."""
    for layer, is_covered, colour, strength in _lit() if bpy.context.mode == "OBJECT" else ():
        if (key := _key(layer, is_covered)) not in _state().silhouettes:
            changes.later(work_out, DELAY)
        elif own := _state().silhouettes[key]:
            overlay.triangles(own.triangles, overlay.theme(colour, strength))
            overlay.lines(own.border, overlay.theme(colour), 2)
