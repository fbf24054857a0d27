"""Pick in the toolbar. Its gizmo has no shape, and is there to hear of every move of the pointer."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, UILayout

from ....core.errors import FlatworkError
from ....host import changes, overlay, views
from ....host.views import Pointer
from ..data.settings import pick_settings
from ..jobs import viewport
from ..jobs.markers import BONE_MODES
from . import grid_overlay, highlight

TOOL = "flatwork.pick_tool"
MODES = ("OBJECT", "EDIT_MESH", *BONE_MODES)
USUAL_TOOL = "builtin.select_box"
# Seconds for which the pointer must be still, before Blender is asked about bones and lights.
REST = 0.12


class FLATWORK_GT_pick(bpy.types.Gizmo):
    bl_idname = "FLATWORK_GT_pick"

    def draw(self, context: Context) -> None:
        pass

    def test_select(self, context: Context, location: Sequence[int]) -> int:
        highlight.leave_rows()
        with suppress(FlatworkError):  # a click reports it
            viewport.shared().move(Pointer(context.area, context.region, (location[0] + 0.5, location[1] + 0.5)))
        changes.cancel(pointer_rests)
        changes.later(pointer_rests, REST)
        context.area.tag_redraw()
        return -1


def pointer_rests() -> None:
    pointer = viewport.shared().pointer
    for window in bpy.context.window_manager.windows:
        # The area may have been closed since, and a running tool must not have the selection changed under it.
        is_there = any(pointer and pointer.region == own for area in window.screen.areas for own in area.regions)
        if is_there and not window.modal_operators and not window.screen.is_animation_playing:
            with bpy.context.temp_override(window=window), suppress(FlatworkError):  # pyright: ignore
                viewport.shared().rest()
                views.redraw()


class FLATWORK_GGT_pick(bpy.types.GizmoGroup):
    bl_idname = "FLATWORK_GGT_pick"
    bl_label = "Pick"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_hand(context)

    def setup(self, context: Context) -> None:
        self.gizmos.new(FLATWORK_GT_pick.bl_idname)


def _gesture(name: str, value: str, button: str = "LEFTMOUSE", **keys: bool) -> tuple[Any, ...]:
    properties = [("gesture", name), ("toggle", keys.get("shift", False))]
    return "flatwork.pick_gesture", {"type": button, "value": value, **keys}, {"properties": properties}


class PickTool(bpy.types.WorkSpaceTool):
    bl_idname = TOOL
    bl_label = "Pick"
    bl_description = "Select and move what shows under the pointer. Click again for what is behind it"
    bl_icon = "ops.paint.weight_sample"
    bl_widget = FLATWORK_GGT_pick.bl_idname
    bl_keymap = (
        _gesture("CLICK", "CLICK"),
        _gesture("CLICK", "CLICK", shift=True),
        _gesture("MENU", "CLICK", alt=True),
        _gesture("DRAG", "CLICK_DRAG"),
        (
            "transform.translate",
            {"type": "LEFTMOUSE", "value": "CLICK_DRAG"},
            {"properties": [("release_confirm", True)]},
        ),
        _gesture("DRAG", "CLICK_DRAG"),  # it must come before Move, and Blender turns an add-on's items round
        _gesture("AREA", "CLICK_DRAG", shift=True),
        *(
            _gesture("LASSO", "CLICK_DRAG", button, ctrl=True, shift=shift)
            for button in ("LEFTMOUSE", "RIGHTMOUSE")
            for shift in (False, True)
        ),
        ("flatwork.pick", {"type": "ESC", "value": "PRESS"}, {"properties": [("put_down", True)]}),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: bpy.types.WorkSpaceTool) -> None:
        for name in ("drag", "alpha", "backfaces", "show_grid"):
            layout.prop(pick_settings(), name)


def in_hand(context: Context) -> bool:
    return views.tool_in_hand(context) == TOOL


def take(context: Context) -> None:
    """For every mode, so that it stays in hand after Tab."""
    before = {mode: context.workspace.tools.from_space_view3d_mode(mode, create=True).idname for mode in MODES}
    pick_settings().put_aside = json.dumps({mode: name for mode, name in before.items() if name != TOOL})
    _set_tools(context, dict.fromkeys(MODES, TOOL))


def put_down(context: Context) -> None:
    """Take the tools that were in hand before."""
    before = json.loads(pick_settings().put_aside or "{}")
    tools = context.workspace.tools
    in_use = [mode for mode in MODES if getattr(tools.from_space_view3d_mode(mode), "idname", "") == TOOL]
    pick_settings().put_aside = ""
    _set_tools(context, {mode: before.get(mode) or USUAL_TOOL for mode in in_use})


def _set_tools(context: Context, names: dict[Any, str]) -> None:
    """Blender sets another mode's tool up by its name, on entering that mode."""
    for mode, name in names.items():
        context.workspace.tools.from_space_view3d_mode(mode, create=True).idname = name
    for area in views.viewports(context)[:1] if context.mode in names else ():
        with context.temp_override(area=area):  # pyright: ignore
            bpy.ops.wm.tool_set_by_id(name=names[context.mode])
    views.redraw()


def draw_world() -> None:
    if in_hand(bpy.context):
        highlight.draw_world()


def draw_pixels() -> None:
    now = viewport.shared()
    if not (
        in_hand(bpy.context)
        and now.is_current
        and now.picker.screen.view.same_as(views.region_view(bpy.context.region))
    ):
        return
    highlight.draw_pixels()
    if now.pointer and now.pointer.region == bpy.context.region:
        rows = [now.front.title, *now.front.details] if now.front else []
        if pick_settings().show_grid:
            grid_overlay.draw(now.picker.screen, np.array(now.pointer.pixel), overlay.label_height(rows))
        if rows:
            overlay.label(now.pointer.pixel, rows)


CLASSES = (FLATWORK_GT_pick, FLATWORK_GGT_pick)
