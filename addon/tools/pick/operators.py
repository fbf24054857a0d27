"""The Pick operator: it takes a pixel, or lets the user click."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event

from ...host import changes, views
from ...host.operators import NAVIGATION, Operator, by_name
from . import hover
from .picker import shared
from .query import view_of
from .stack import Layer, choose, stack_at

FRESH: Any = {"SKIP_SAVE"}
KEYS = (
    ("MOUSE_LMB", "Select; Again for the One Behind"),
    ("EVENT_SHIFT", "Extend"),
    ("EVENT_G", "Grid"),
    ("EVENT_ESC", "Done"),
)


class FLATWORK_OT_pick(Operator):
    """Click in the viewport to select the face that shows there, through holes and transparent texels"""

    bl_idname = "flatwork.pick"
    bl_label = "Pick"
    bl_options = {"UNDO"}

    pixel: FloatVectorProperty(
        name="Pixel", description="From the bottom left of the camera's frame", size=2, options=FRESH
    )
    camera: StringProperty(name="Camera", description="An object's name. By default the scene's camera", options=FRESH)
    size: FloatVectorProperty(
        name="Size", description="Of the frame. By default the render size", size=2, options=FRESH
    )
    alpha: FloatProperty(name="Alpha", description="Texels with less alpha are a miss", min=0, max=1, options=FRESH)
    backfaces: BoolProperty(name="Back Faces", description="Hit faces that look away", default=True, options=FRESH)
    extend: BoolProperty(name="Extend", description="Add to the selection", options=FRESH)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.mode in ("OBJECT", "EDIT_MESH") else "Pick works in Object Mode and mesh Edit Mode"

    def run(self, context: Context) -> str:
        hover.refresh(shared(), view_of(by_name(bpy.data.objects, self.camera, "camera"), **self.given("size")))
        return _describe(choose(stack_at(shared(), self.pixel, self.alpha, self.backfaces), self.extend, step=False))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("pixel") or bpy.app.background:
            return self.execute(context)
        self._hover, self._session, self._clicked = hover.Hover(), changes.session(), None
        self._session.on_close(views.redraw)
        self._session.drawing(self._hover.draw_world, "POST_VIEW")
        self._session.drawing(self._hover.draw_pixels, "POST_PIXEL")
        self._session.on_close(context.workspace.status_text_set, None)
        views.show_keys(context, KEYS)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        pressed = event.value == "PRESS"
        if (event.type in ("ESC", "RIGHTMOUSE", "RET") and pressed) or self.unavailable(context):
            self.cancel(context)
            return {"CANCELLED" if self._clicked is None else "FINISHED"}
        if event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        pointer = views.pointer(context, event)
        if event.type == "G" and pressed and pointer:
            hover.settings().show_grid ^= True
        if self.attempt(lambda: self._hover.move(pointer)) == {"CANCELLED"}:
            self.cancel(context)
            return {"CANCELLED"}
        views.redraw()
        if pointer is None or event.alt:  # the panels stay in use, and Alt with a click may turn the view
            if pressed and event.type == "LEFTMOUSE":
                self._hover.chosen = None
            return {"PASS_THROUGH"}
        if event.type == "LEFTMOUSE" and pressed:
            again = self._clicked is not None and not event.shift
            self._hover.chosen, self._clicked = choose(self._hover.stack(), event.shift, again), pointer.pixel
            self.report({"INFO"}, _describe(self._hover.chosen))
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._session.close()


def _describe(layer: Layer | None) -> str:
    return f"Picked {layer.title}." if layer else "Nothing is there."


CLASSES = (FLATWORK_OT_pick,)
