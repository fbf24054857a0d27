"""Handles in the viewport for a disc's radius, width and fill."""

from math import atan2, cos, sin, tau
from typing import Any

import bpy
from bpy.types import Context, Event
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ....host import views
from ....host.handles import Handle, add_handle
from ....host.language import translate
from ....host.scene import active_object
from ..data.settings import DiscSettings, disc_settings, is_disc

COLOURS = {"radius": "axis_x", "width": "axis_y", "fill": "axis_z"}
FILL_STEPS = 20  # with Ctrl


def handle_position(settings: DiscSettings, name: str) -> Vector:
    """Where a handle sits on the disc: radius and width halfway along the sweep, fill at its end."""
    inner = max(settings.radius - settings.width, 0) if settings.shape == "RING" else 0
    reach = {"radius": settings.radius, "width": inner, "fill": (settings.radius + inner) / 2}[name]
    turn = settings.fill * tau * (1 if name == "fill" else 0.5)
    heading = settings.start_angle + (-turn if settings.clockwise else turn)
    return Vector((reach * cos(heading), reach * sin(heading), 0))


def dragged_value(settings: DiscSettings, name: str, place: Vector) -> float:
    """The setting that puts its handle at a point of the disc's plane."""
    if name != "fill":
        return place.length if name == "radius" else min(settings.radius - place.length, settings.radius)
    turn = (atan2(place.y, place.x) - settings.start_angle) / tau * (-1 if settings.clockwise else 1)
    # The nearest of the angle's turns, so that the fill stops at empty and at full instead of jumping across.
    return settings.fill + (turn - settings.fill + 0.5) % 1 - 0.5


class FLATWORK_GT_disc_handle(Handle):
    bl_idname = "FLATWORK_GT_disc_handle"

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.before = getattr(disc_settings(active_object(context)), self.setting)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: set[str]) -> set[str]:
        obj = active_object(context)
        pointer = views.pointer(context, event, context.region)
        if pointer:
            origin, direction = pointer.ray()
            ends = [obj.matrix_world.inverted_safe() @ Vector(end.tolist()) for end in (origin, origin + direction)]
            if (place := intersect_line_plane(ends[0], ends[1], (0, 0, 0), (0, 0, 1))) is not None:
                value = dragged_value(disc_settings(obj), self.setting, place)
                if "SNAP" in tweak and self.setting == "fill":
                    value = round(value * FILL_STEPS) / FILL_STEPS
                setattr(disc_settings(obj), self.setting, value)
                kept = getattr(disc_settings(obj), self.setting)  # within the setting's limits
                context.area.header_text_set(f"{translate(self.setting.title())}: {kept:.3f}")
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool | None) -> None:
        context.area.header_text_set(None)
        if cancel:
            setattr(disc_settings(active_object(context)), self.setting, self.before)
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
            handle.hide = handle.setting == "width" and disc_settings(obj).shape != "RING"


CLASSES = (FLATWORK_GT_disc_handle, FLATWORK_GGT_disc)
