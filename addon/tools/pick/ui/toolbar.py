"""Pick in the toolbar. Its gizmo has no shape, and is there to hear of every move of the pointer."""

from collections.abc import Sequence
from contextlib import suppress

import bpy
from bpy.types import Context, UILayout

from ....core.errors import FlatworkError
from ....host.views import Pointer
from ..data.settings import pick_settings
from . import hover

TOOL = "flatwork.pick_tool"


class FLATWORK_GT_pick(bpy.types.Gizmo):
    bl_idname = "FLATWORK_GT_pick"

    def draw(self, context: Context) -> None:
        pass

    def test_select(self, context: Context, location: Sequence[int]) -> int:
        with suppress(FlatworkError):  # a click reports it
            hover.shared().move(Pointer(context.area, context.region, (location[0] + 0.5, location[1] + 0.5)))
        context.area.tag_redraw()
        return -1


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


class PickTool(bpy.types.WorkSpaceTool):
    bl_idname = TOOL
    bl_label = "Pick"
    bl_description = "Select what shows under the pointer. Click again for what is behind it"
    bl_icon = "ops.paint.weight_sample"
    bl_widget = FLATWORK_GGT_pick.bl_idname
    bl_keymap = tuple(
        ("flatwork.pick", {"type": "LEFTMOUSE", "value": "PRESS", "shift": shift}, {"properties": [("pressed", True)]})
        for shift in (False, True)
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: bpy.types.WorkSpaceTool) -> None:
        for name in ("alpha", "backfaces", "show_grid"):
            layout.prop(pick_settings(), name)


def in_hand(context: Context) -> bool:
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode(context.mode)
    return bool(tool) and tool.idname == TOOL


def draw_world() -> None:
    if hover.has_pointer() or in_hand(bpy.context):
        hover.shared().draw_world()


def draw_pixels() -> None:
    if hover.has_pointer() or in_hand(bpy.context):
        hover.shared().draw_pixels()


CLASSES = (FLATWORK_GT_pick, FLATWORK_GGT_pick)
