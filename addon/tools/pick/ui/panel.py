"""The Pick panel."""

from typing import Any

import bpy
from bpy.types import Context, Menu, UILayout

from ....host.panels import Panel, example_button, main_button, note, props
from ..data.settings import PickEntry, pick_settings
from ..jobs import viewport
from . import gestures, toolbar
from .operators import FLATWORK_OT_tag_points

MOST_ROWS = 8


class FLATWORK_UL_pick_stack(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: PickEntry,
        icon: int,
        owner: Any,
        name: str,
        index: int,
    ) -> None:
        row = layout.row()
        row.alignment = "LEFT"
        gestures.draw_row(row, item, index, emboss=False)


class FLATWORK_PT_pick(Panel):
    bl_label = "Pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = pick_settings()
        main_button(layout).operator("flatwork.pick", icon="RESTRICT_SELECT_OFF", depress=toolbar.in_hand(context))
        if any(map(viewport.is_there, settings.stack)):
            layout.label(text="Under the Last Click")
            rows = min(len(settings.stack), MOST_ROWS)
            layout.template_list(
                "FLATWORK_UL_pick_stack", "", settings, "stack", settings, "chosen", rows=rows, maxrows=MOST_ROWS
            )
        elif toolbar.in_hand(context):
            note(
                layout,
                "Click selects, and a drag moves. Drag on nothing for a box. Alt-click lists all that is there.",
            )
        else:
            note(layout, "Press Pick, then click in the viewport. Esc ends it.")
            example_button(layout, "PICK")


class FLATWORK_PT_pick_options(Panel):
    bl_label = "Options"
    bl_parent_id = "FLATWORK_PT_pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = pick_settings()
        props(layout, settings, "drag", "alpha", "backfaces", "show_grid")
        props(layout, settings, "fixed_grid", "grid_size" if settings.fixed_grid else None).active = settings.show_grid


class FLATWORK_PT_pick_bulk(Panel):
    bl_label = "In Bulk"
    bl_parent_id = "FLATWORK_PT_pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("flatwork.tag_points", icon="GROUP_VERTEX")
        if not FLATWORK_OT_tag_points.poll(context):
            note(layout, "To tag points, select them and then the mesh of regions.")
        layout.operator("flatwork.export_shapes", text="Export Click Shapes...", icon="EXPORT")
        layout.operator("flatwork.bake_hit_map", text="Bake Hit Map...", icon="EXPORT")


def draw_export_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.export_shapes", text="Click Shapes (.svg, .json)")


CLASSES = (FLATWORK_UL_pick_stack, FLATWORK_PT_pick, FLATWORK_PT_pick_options, FLATWORK_PT_pick_bulk)
