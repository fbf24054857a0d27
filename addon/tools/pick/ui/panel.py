"""The Pick panel."""

from bpy.types import Context, UILayout

from ....core.messages import Message
from ....host.panels import Panel, example_button, main_button, note, props, text
from ..data.settings import pick_settings
from . import hover
from .operators import FLATWORK_OT_tag_points

MOST_ROWS = 8


class FLATWORK_PT_pick(Panel):
    bl_label = "Pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = pick_settings()
        main_button(layout).operator("flatwork.pick", depress=hover.has_pointer())
        if settings.stack and all(entry.name in context.scene.objects for entry in settings.stack):
            column = layout.box().column(align=True)
            column.label(text="Under the Last Click")
            first = max(0, settings.chosen - MOST_ROWS + 1)
            for number, entry in enumerate(settings.stack[first : first + MOST_ROWS], first):
                icon = "RESTRICT_SELECT_OFF" if number == settings.chosen else "BLANK1"
                text(column, Message("'{}', face {}", entry.name, entry.face), icon)
            if len(settings.stack) > MOST_ROWS:
                column.label(text=f"{settings.chosen + 1} / {len(settings.stack)}", icon="BLANK1", translate=False)
        else:
            note(layout, "Press Pick, then click in the viewport. Esc ends it.")
        example_button(layout, "PICK")


class FLATWORK_PT_pick_options(Panel):
    bl_label = "Options"
    bl_parent_id = "FLATWORK_PT_pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = pick_settings()
        props(layout, settings, "alpha", "backfaces", "show_grid")
        props(layout, settings, "fixed_grid", "grid_size" if settings.fixed_grid else None).active = settings.show_grid


class FLATWORK_PT_pick_bulk(Panel):
    bl_label = "In Bulk"
    bl_parent_id = "FLATWORK_PT_pick"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("flatwork.tag_points", icon="GROUP_VERTEX")
        if not FLATWORK_OT_tag_points.poll(context):
            note(layout, "To tag points, select them and then the mesh of regions.")
        layout.operator("flatwork.bake_hit_map", text="Bake Hit Map...", icon="EXPORT")


CLASSES = (FLATWORK_PT_pick, FLATWORK_PT_pick_options, FLATWORK_PT_pick_bulk)
