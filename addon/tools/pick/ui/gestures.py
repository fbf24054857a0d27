"""What the Pick tool's clicks and drags do."""

from math import dist
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, Event, Menu, UILayout

from ....core.arrays import Floats
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....host import overlay, views
from ....host.language import translate
from ....host.operators import ModalOperator, Operator
from ....host.views import Pointer
from ..data.settings import PickEntry, pick_settings
from ..jobs import markers, viewport
from ..jobs.selection import How
from ..jobs.stack import title_of
from . import highlight

INNER: Any = {"HIDDEN", "SKIP_SAVE"}
# In pixels: a lasso takes a new point once the pointer has gone this far.
LASSO_STEP = 3
# A longer menu would not fit on the screen. The panel's list has them all.
MOST_IN_MENU = 40


class FLATWORK_OT_pick_gesture(ModalOperator):
    """Select or move what shows under the pointer, or select what shows within a box or a lasso"""

    bl_idname = "flatwork.pick_gesture"
    bl_label = "Pick"
    bl_options = {"UNDO", "INTERNAL"}

    gesture: EnumProperty(
        description="A drag moves what it starts on, and else selects an area",
        items=[(name, name, "") for name in ("CLICK", "MENU", "DRAG", "AREA", "LASSO")],
        options=INNER,
    )
    toggle: BoolProperty(description="Turn the selection over", options=INNER)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if views.in_viewport(context) else "Pick works in a 3D viewport"

    def run(self, context: Context) -> None:
        raise FlatworkError("This needs the pointer. A script can give Pick a pixel.")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not (now := views.pointer(context, event, context.region)):
            return {"CANCELLED"}
        views.redraw()
        if self.gesture in ("CLICK", "MENU"):
            return self.attempt(lambda: self._click(now))
        pressed = (event.mouse_prev_press_x - now.region.x + 0.5, event.mouse_prev_press_y - now.region.y + 0.5)
        self._start = Pointer(now.area, now.region, pressed)
        try:
            if self.gesture == "DRAG" and _grab(self._start):
                return {"FINISHED", "PASS_THROUGH"}  # the keymap has Blender's own Move next
        except FlatworkError as error:
            self.report({"ERROR"}, translate(error.message))
            return {"CANCELLED"}
        self._is_box = self.gesture != "LASSO" and pick_settings().drag == "BOX"
        self._path = [pressed, now.pixel]
        self.begin(context).drawing(self._draw, "POST_PIXEL")
        viewport.shared().move(None)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    @property
    def _how(self) -> How:
        return "TOGGLE" if self.toggle else "SET"

    def _click(self, pointer: Pointer) -> None:
        if markers.in_bone_mode():
            markers.click_bone(pointer, self._how, as_menu=self.gesture == "MENU")
        elif self.gesture == "CLICK":
            viewport.shared().click(pointer, self._how)
        elif viewport.shared().list_at(pointer):
            bpy.ops.wm.call_menu(name="FLATWORK_MT_pick_stack")
            viewport.shared().only_selection_changed()  # opening a menu counts as an update

    def modal(self, context: Context, event: Event) -> set[str]:
        if self.escapes(event):
            self.cancel(context)
            return {"CANCELLED"}
        now = views.pointer(context, event, self._start.region)
        if now and dist(now.pixel, self._path[-1]) >= (0 if self._is_box else LASSO_STEP):
            self._path.append(now.pixel)
            self._start.area.tag_redraw()
        if event.type not in ("LEFTMOUSE", "RIGHTMOUSE") or event.value != "RELEASE":
            return {"RUNNING_MODAL"}
        self.cancel(context)
        select = markers.select_area if markers.in_bone_mode() else viewport.shared().select_within
        return self.attempt(lambda: select(self._start, self._outline(), self._is_box, self._how))

    def _outline(self) -> Floats:
        if self._is_box:
            return overlay.box_corners(np.array([[*self._path[0], *self._path[-1]]]))[0]
        return np.array(self._path)

    def _draw(self) -> None:
        if bpy.context.region == self._start.region:
            sides = overlay.outlines(self._outline()[None])
            overlay.lines(sides, (0, 0, 0, 0.6), 3)
            overlay.lines(sides, (1, 1, 1, 1), 1)


def _grab(pointer: Pointer) -> bool:
    return markers.grab_bone(pointer) if markers.in_bone_mode() else viewport.shared().grab(pointer)


class FLATWORK_OT_pick_layer(Operator):
    bl_idname = "flatwork.pick_layer"
    bl_label = "Select from the Stack"
    bl_options = {"UNDO", "INTERNAL"}

    row: IntProperty(description="Of what lay under the last click, from 0 at the front", min=0, options=INNER)
    toggle: BoolProperty(description="Turn the selection over", options=INNER)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        """Being asked for a tooltip is the one way to hear that the pointer rests on a row."""
        highlight.point_at_row(properties.row)
        return translate("Select this. Shift toggles it.")

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.toggle = event.shift
        return self.execute(context)

    def run(self, context: Context) -> None:
        settings = pick_settings()
        if self.row >= len(settings.stack) or not viewport.is_there(settings.stack[self.row]):
            raise FlatworkError("That is no longer there. Click in the viewport again.")
        viewport.shared().choose_listed(self.row, "TOGGLE" if self.toggle else "SET")
        highlight.point_at_row(-1)


def draw_row(layout: UILayout, entry: PickEntry, row: int, **style: Any) -> None:
    obj = bpy.context.view_layer.objects.get(entry.name)
    icon: Any = f"OUTLINER_OB_{obj.type}" if obj and obj.type in ICON_TYPES else "OBJECT_DATA"
    title = translate(title_of(entry.name, entry.instance, entry.face))
    layout.operator("flatwork.pick_layer", text=title, translate=False, icon=icon, **style).row = row


ICON_TYPES = ("MESH", "CURVE", "FONT", "EMPTY", "ARMATURE", "LIGHT", "CAMERA")


class FLATWORK_MT_pick_stack(Menu):
    bl_label = Message("Under the Pointer")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for row, entry in enumerate(pick_settings().stack[:MOST_IN_MENU]):
            draw_row(layout, entry, row)


CLASSES = (FLATWORK_OT_pick_gesture, FLATWORK_OT_pick_layer, FLATWORK_MT_pick_stack)
