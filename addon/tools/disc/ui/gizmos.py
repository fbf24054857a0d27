"""Handles in the viewport for a disc's radius, width and fill, and for the pan and zoom of its picture."""

from math import atan2, cos, sin, tau
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event, Object
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ....host import changes, views
from ....host.handles import Handle, add_handle
from ....host.language import translate
from ....host.scene import active_object
from ....host.sheets.settings import is_folded
from ....host.storage import quietly
from ..data.settings import LEAST_RADIUS, DiscSettings, disc_settings, is_disc
from ..jobs.planning import outline_of

COLOURS = {"radius": "axis_x", "width": "axis_y", "fill": "axis_z", "pan": "gizmo_primary", "zoom": "gizmo_secondary"}
# With these in hand, a drag may start anywhere on a disc.
OWN_DRAGS = ("flatwork.pick_tool", "flatwork.fold_tool")
# These have a handle of their own at its centre.
MOVING_TOOLS = ("builtin.move", "builtin.transform")
FILL_STEPS = 20  # with Ctrl
# The zoom's handle lies in this direction, clear of those that a full sweep from a side or the top has.
ZOOM_HEADING = tau / 8
# However far it is dragged, that handle stays this share of the way from the centre and from the edge.
ZOOM_MARGIN = 0.02


def _reach(settings: DiscSettings, heading: float, depth: float = 0) -> float:
    """How far from the centre the contour is that lies at a depth within the outline."""
    outline = outline_of(settings, settings.frame)
    radius = max((outline.radius if outline else settings.radius) - depth, 0)
    return float(outline.reach(np.array(heading), np.array(radius))) if outline else radius


def _heading(settings: DiscSettings, name: str) -> float:
    """Radius and width sit halfway along the sweep, and fill at its end."""
    turn = settings.fill * tau * (1 if name == "fill" else 0.5)
    return ZOOM_HEADING if name == "zoom" else settings.start_angle + (-turn if settings.clockwise else turn)


def _centre(settings: DiscSettings) -> Vector:
    return settings.radius * Vector((*settings.frame[2:], 0))


def handle_position(settings: DiscSettings, name: str) -> Vector:
    """Where a handle sits on the disc. That for the pan is the picture's centre."""
    if name == "pan":
        return _centre(settings) + 2 * settings.radius * Vector((*settings.pan, 0))
    heading = _heading(settings, name)
    outer = _reach(settings, heading)
    inner = _reach(settings, heading, settings.width) if settings.shape == "RING" else 0
    zoomed = outer * settings.zoom / (1 + settings.zoom)
    reach = {"radius": outer, "width": inner, "fill": (outer + inner) / 2, "zoom": zoomed}[name]
    return _centre(settings) + Vector((reach * cos(heading), reach * sin(heading), 0))


def dragged_values(settings: DiscSettings, name: str, point: Vector) -> dict[str, Any]:
    """The settings that put a handle at a point of the disc's plane."""
    place = point - _centre(settings)
    heading = _heading(settings, name)
    outer = _reach(settings, heading)
    if name == "pan":
        return {name: (place / (2 * settings.radius))[:2]}
    if name == "zoom":
        share = min(max(place.dot((cos(heading), sin(heading), 0)) / outer, ZOOM_MARGIN), 1 - ZOOM_MARGIN)
        zoom = share / (1 - share)
        # What is at the disc's centre stays there.
        return {name: zoom, "pan": [own * zoom / settings.zoom for own in settings.pan]}
    if name == "radius":
        return {name: settings.radius * point.length / max(handle_position(settings, name).length, LEAST_RADIUS)}
    if name == "width":
        outline = outline_of(settings, settings.frame)
        return {name: (outline.radius if outline else settings.radius) * (1 - place.length / outer)}
    turn = (atan2(place.y, place.x) - settings.start_angle) / tau * (-1 if settings.clockwise else 1)
    # The nearest of the angle's turns, so that the fill stops at empty and at full instead of jumping across.
    return {name: settings.fill + (turn - settings.fill + 0.5) % 1 - 0.5}


def is_shown(settings: DiscSettings, name: str) -> bool:
    if name in ("pan", "zoom"):
        is_placed = settings.mapping == "PLANAR" and settings.outline != "ALPHA"
        return bool(settings.image) and is_placed and settings.shape != "RING"
    return name != "width" or settings.shape == "RING"


def _set(obj: Object, values: dict[str, Any]) -> None:
    """With one rebuild, for the last of them."""
    *others, (last, value) = values.items()
    with quietly():
        for name, own in others:
            setattr(disc_settings(obj), name, own)
    setattr(disc_settings(obj), last, value)


class FLATWORK_GT_disc_handle(Handle):
    bl_idname = "FLATWORK_GT_disc_handle"

    def invoke(self, context: Context, event: Event) -> set[str]:
        settings = disc_settings(active_object(context))
        self.before = {self.setting: getattr(settings, self.setting)}
        if self.setting in ("pan", "zoom"):
            self.before["pan"] = settings.pan[:]
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: set[str]) -> set[str]:
        obj = active_object(context)
        pointer = views.pointer(context, event, context.region)
        if pointer:
            origin, direction = pointer.ray()
            ends = [obj.matrix_world.inverted_safe() @ Vector(end.tolist()) for end in (origin, origin + direction)]
            if (place := intersect_line_plane(ends[0], ends[1], (0, 0, 0), (0, 0, 1))) is not None:
                values = dragged_values(disc_settings(obj), self.setting, place)
                if "SNAP" in tweak and self.setting == "fill":
                    values["fill"] = round(values["fill"] * FILL_STEPS) / FILL_STEPS
                _set(obj, values)
                kept = np.ravel(getattr(disc_settings(obj), self.setting))  # within the setting's limits
                context.area.header_text_set(
                    f"{translate(self.setting.title())}: {', '.join(f'{n:.3f}' for n in kept)}"
                )
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool | None) -> None:
        context.area.header_text_set(None)
        if cancel:
            _set(active_object(context), self.before)
        else:
            bpy.ops.ed.undo_push(message=f"Disc {self.setting.title()}")


class FLATWORK_GGT_disc(bpy.types.GizmoGroup):
    bl_label = "Disc"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        shown = context.mode == "OBJECT" and context.space_data.show_gizmo_context
        shown = shown and views.tool_in_hand(context) not in OWN_DRAGS and not (changes.busy() or is_folded(obj))
        return shown and is_disc(obj) and not obj.library and obj.select_get() and obj.visible_get()

    def setup(self, context: Context) -> None:
        for name, colour in COLOURS.items():
            add_handle(self, FLATWORK_GT_disc_handle.bl_idname, name, colour)

    def draw_prepare(self, context: Context) -> None:
        obj = active_object(context)
        handles: Any = self.gizmos
        for handle in handles:
            place = obj.matrix_world @ handle_position(disc_settings(obj), handle.setting)
            handle.put_at(context, place[:])
            handle.hide = not is_shown(disc_settings(obj), handle.setting) or (
                handle.setting == "pan" and views.tool_in_hand(context) in MOVING_TOOLS
            )


CLASSES = (FLATWORK_GT_disc_handle, FLATWORK_GGT_disc)
