"""The viewport tool that reveals or hides by hand: drag a lasso, or click in a room."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatVectorProperty
from bpy.types import Context, Event, Object, PropertyGroup, UILayout

from ....core.arrays import Floats
from ....core.errors import FlatworkError
from ....core.fog.tolerances import SLAB
from ....core.geometry import length, transform
from ....core.jobs import finish
from ....core.messages import Message, joined
from ....host import animation, overlay, panels, views
from ....host import mesh as meshes
from ....host.language import OWN_SENSE
from ....host.operators import FRESH, NAVIGATION, ModalOperator
from ....host.storage import check_writable
from ..data.roles import EFFECTS
from ..data.settings import fog_scene_settings, fog_settings
from ..data.stored_bake import StoredBake
from ..jobs import marking
from ..jobs.bake import bake
from ..jobs.inputs import Inputs, arguments_of
from ..jobs.placement import plane_of, required_plane
from ..jobs.plane_frame import PlaneFrame
from ..jobs.surface import is_fog_surface

KEYS = (
    ("MOUSE_LMB", "Take a Room"),
    ("MOUSE_LMB_DRAG", "Lasso"),
    ("EVENT_CTRL", "Hide"),
    ("EVENT_ESC", "Cancel"),
)
# In pixels at UI scale 1: a press that moves less is a click, and a lasso gets a corner this often.
DRAG = 6
# A ray through the pointer passes this many surfaces at most on its way to the floor.
SURFACES = 16


class Corner(PropertyGroup):
    location: FloatVectorProperty(name="Location", description="In the world", subtype="TRANSLATION")


class FLATWORK_OT_draw_region(ModalOperator):
    """Reveal or hide part of the map: drag a lasso, or click in a room. Ctrl hides"""

    bl_idname = "flatwork.draw_region"
    bl_label = "Reveal or Hide"

    effect: EnumProperty(
        name="Region", description="What the new region does to the fog", items=EFFECTS[1:], default="SHOW", **OWN_SENSE
    )
    keyed: BoolProperty(name="From This Frame", description="Key the region to start at the current frame")
    points: CollectionProperty(name="Lasso", description="Its corners", type=Corner, options=FRESH)
    at: FloatVectorProperty(
        name="At", description="Without a lasso: a point in the room", subtype="TRANSLATION", options=FRESH, **OWN_SENSE
    )
    hide: BoolProperty(name="Hide", description="Hide, whatever the region would do", options=FRESH, **OWN_SENSE)
    pressed: BoolProperty(description="It starts at this very click", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        if not plane_of(context):
            return "Choose a plane for the fog first"
        return None if context.mode == "OBJECT" else "Regions are drawn in Object Mode"

    def draw(self, context: Context) -> None:
        panels.props(panels.split(self.layout), self, None if self.hide else "effect", "hide", "keyed")

    def run(self, context: Context) -> str:
        plane = required_plane(context)
        check_writable(plane, fog_settings(plane))
        stored = StoredBake.load(fog_settings(plane))
        inputs = Inputs(plane, **arguments_of(stored))
        with animation.enabled_in_viewports(inputs.concealed()):
            inputs.read()
        corners = np.array([own.location[:] for own in self.points]).reshape(-1, 3)
        outline = marking.lasso(inputs, corners) if len(corners) else marking.room(inputs, np.array(self.at[:]))
        region, replaced = marking.add_region(inputs, outline, "HIDE" if self.hide else self.effect, self.keyed)
        fog_scene_settings().plane = plane
        added = Message("Added '{}'.", region.name)
        if replaced:
            added = joined(
                added, Message("Switched off the regions within it: {}.", ", ".join(o.name for o in replaced))
            )
        return joined(added, self._show(plane, stored))

    def _show(self, plane: Object, stored: StoredBake | None) -> str:
        """A still is baked again at once. Returns what is left for the user to do."""
        if fog_settings(plane).live:
            return ""
        if stored is None or stored.frames:
            return "Bake to see it."
        try:
            finish(bake(plane, **arguments_of(stored)))
        except FlatworkError as error:
            return error.message
        return ""

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("at") or len(self.points) or bpy.app.background:
            return self.execute(context)
        self._stroke: Stroke | None = None
        if self.attempt(lambda: self._find_plane(context)) == {"CANCELLED"}:
            return {"CANCELLED"}
        session = self.begin(context)
        session.drawing(lambda: self._stroke.draw() if self._stroke else None, "POST_PIXEL")
        session.on_close(context.window.cursor_modal_restore)
        context.window.cursor_modal_set("CROSSHAIR")
        views.show_keys(context, KEYS)
        context.window_manager.modal_handler_add(self)
        if self.pressed and (pointer := views.pointer(context, event)):
            self._stroke = Stroke(pointer)
        return {"RUNNING_MODAL"}

    def _find_plane(self, context: Context) -> None:
        self._frame = PlaneFrame.of(meshes.require_mesh(required_plane(context), "fog plane"))

    def modal(self, context: Context, event: Event) -> set[str]:
        stroke = self._stroke
        if self.escapes(event):
            self.cancel(context)
            return {"CANCELLED"}
        if stroke is None:
            if event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt:
                self._stroke = Stroke(pointer) if (pointer := views.pointer(context, event)) else None
            turns_view = event.type.startswith(NAVIGATION) or (event.alt and event.type == "LEFTMOUSE")
            return {"PASS_THROUGH"} if turns_view else {"RUNNING_MODAL"}
        stroke.follow(views.pointer(context, event, stroke.pointers[0].region))
        if event.type != "LEFTMOUSE" or event.value != "RELEASE":
            return {"RUNNING_MODAL"}
        self.cancel(context)
        self.hide = event.ctrl
        storey = fog_settings(required_plane(context)).storey_height
        found = [place for own in stroke.pointers if (place := _on_floor(own, self._frame, storey)) is not None]
        if not found:
            self.warn("The pointer is not over the plane.")
            return {"CANCELLED"}
        if len(found) < 3:
            self.at = found[0].tolist()
        else:
            for place in found:
                self.points.add().location = place.tolist()
        return self.execute(context)


class Stroke:
    def __init__(self, pointer: views.Pointer) -> None:
        self.pointers = [pointer]

    def follow(self, pointer: views.Pointer | None) -> None:
        if pointer and length(np.subtract(pointer.pixel, self.pointers[-1].pixel)) >= DRAG * overlay.ui_scale():
            self.pointers.append(pointer)
            pointer.area.tag_redraw()

    def draw(self) -> None:
        if bpy.context.region == self.pointers[0].region:
            ring = np.array([pointer.pixel for pointer in self.pointers])
            overlay.lines(overlay.outlines(ring[None]), overlay.theme("object_active"), 2)


def _on_floor(pointer: views.Pointer, plane: PlaneFrame, storey: float) -> Floats | None:
    """The world point under the pointer: on a terrain or a floor that shows there, else on the plane."""
    origin, direction = pointer.ray()
    up = plane.from_world[2, :3]
    start = origin
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for _ in range(SURFACES):
        found: Any = bpy.context.scene.ray_cast(depsgraph, start.tolist(), direction.tolist())
        hit, place, normal, _, obj, _ = found
        if not hit:
            break
        height = transform(plane.from_world, np.array(place))[2]
        is_on_storey = not storey or -SLAB <= height / storey < 1 - SLAB
        if is_on_storey and not is_fog_surface(obj) and obj.display_type != "WIRE":
            # Just short of a wall's face is the room that it belongs to.
            return np.array(place) + np.array(normal) * np.sign(-direction @ normal) * max(plane.size) / 500
        start = np.array(place) + direction * max(plane.size) * 1e-4
    above = transform(plane.from_world, origin)[2]
    return origin - direction * above / (direction @ up) if above * (direction @ up) < 0 else None


class RegionTool(bpy.types.WorkSpaceTool):
    bl_idname = "flatwork.region_tool"
    bl_label = "Reveal or Hide"
    bl_description = "Reveal or hide part of the map: drag a lasso, or click in a room. Ctrl hides"
    bl_icon = "ops.generic.select_lasso"
    bl_cursor = "CROSSHAIR"
    bl_keymap = tuple(
        (
            "flatwork.draw_region",
            {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": ctrl},
            {"properties": [("pressed", True)]},
        )
        for ctrl in (False, True)
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: bpy.types.WorkSpaceTool) -> None:
        options = tool.operator_properties("flatwork.draw_region")
        layout.prop(options, "effect")
        layout.prop(options, "keyed")


CLASSES = (Corner, FLATWORK_OT_draw_region)
