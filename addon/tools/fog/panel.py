"""The Fog panel."""

from typing import Any

from bpy.types import UILayout

from ...host.language import CONTEXT, translate
from ...host.panels import Panel, example_button, locked, main_button, note, props, text
from . import watch
from .arrange import plane_of


class FLATWORK_PT_fog(Panel):
    bl_label = "Fog"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Any) -> None:
        plane = plane_of(context)
        row = main_button(layout)
        still, animation = (row.operator("flatwork.bake_fog", text=text) for text in ("Bake", "Bake Animation"))
        still.plane = animation.plane = plane.name if plane else ""
        still.set_up = True
        animation.frames = context.scene.frame_start, context.scene.frame_end
        props(layout, context.scene.flatwork_fog, "plane")
        if plane is None:
            note(layout, "Choose a plane, or press Bake to get a plane and a viewer for this scene.")
            layout.operator("flatwork.import_uvtt", text="Import Universal VTT...", icon="IMPORT")
        elif not locked(layout, plane, plane.flatwork_fog):
            self.fill_plane(layout, context, plane)
        example_button(layout, "FOG")

    def fill_plane(self, layout: UILayout, context: Any, plane: Any) -> None:
        settings = plane.flatwork_fog
        if plane != context.scene.flatwork_fog.plane:
            text(layout, f"Using '{plane.name}'", "OBJECT_DATA")
        props(layout, settings, "obstacles")
        row = layout.row(align=True)
        row.operator("flatwork.add_obstacles")
        row.operator("flatwork.remove_obstacles", text="Remove")
        layout.operator("flatwork.add_viewer", icon="HIDE_OFF")
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop(settings, "live", toggle=True)
        row.prop(settings, "show_overlay", toggle=True)
        status = watch.status(plane) if settings.image or settings.live or settings.show_overlay else watch.Status()
        if settings.image:
            row = layout.split(factor=0.6)
            row.progress(text=translate(f"{settings.explored_share:.0%} explored"), factor=settings.explored_share)
            row.operator("flatwork.reset_fog")
        if status.out_of_date and settings.image:
            note(layout, "The bake is out of date.", "FILE_REFRESH")
        if problem := settings.problem or status.problem or settings.warning:
            note(layout, problem, "ERROR")


class PlanePanel(Panel):
    bl_parent_id = "FLATWORK_PT_fog"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return plane_of(context) is not None


class FLATWORK_PT_fog_object(PlanePanel):
    bl_label = "Active Object"
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object) and plane_of(context) not in (None, context.object)

    def fill(self, layout: UILayout, context: Any) -> None:
        obj = context.object
        obstacles = plane_of(context).flatwork_fog.obstacles
        layout.use_property_decorate = True
        if obstacles and any(member.name in obstacles.all_objects for member in (obj, *obj.children_recursive)):
            props(layout, obj.flatwork_obstacle, "blocks_sight")
        props(layout, obj.flatwork_viewer, "enabled")
        if obj.flatwork_viewer.enabled:
            props(layout, obj.flatwork_viewer, "sight_range", "cone", "forward", "eye_height", "team")


class FLATWORK_PT_fog_sight(PlanePanel):
    bl_label = "Bake Settings"

    def fill(self, layout: UILayout, context: Any) -> None:
        settings = plane_of(context).flatwork_fog
        by_sight = ("reveal", "weld") if settings.sight == "LEVEL" else ("ground", "target_height")
        props(layout, settings, "sight", *by_sight, "team", "accumulate")
        props(layout, settings, "resolution", "blur")


class FLATWORK_PT_fog_animation(PlanePanel):
    bl_label = "Animation"

    def fill(self, layout: UILayout, context: Any) -> None:
        props(layout, plane_of(context).flatwork_fog, "directory", "fade", "travel_step", "turn_step")
        layout.label(text="Hidden Until Seen")
        layout.prop(plane_of(context).flatwork_fog, "units", text="Objects")
        layout.operator("flatwork.hide_until_seen", icon="KEY_HLT")


class FLATWORK_PT_fog_export(PlanePanel):
    bl_label = "Export"

    def fill(self, layout: UILayout, context: Any) -> None:
        layout.operator("flatwork.export_fog", text="Export for Engines...", icon="EXPORT")
        layout.operator("flatwork.export_player_map", text="Export Player Map...", icon="EXPORT")


class FLATWORK_PT_fog_look(PlanePanel):
    bl_label = "Look"
    bl_translation_context = CONTEXT

    def fill(self, layout: UILayout, context: Any) -> None:
        props(layout, plane_of(context).flatwork_fog, "unexplored_color", "explored_color", "visible_color", "surface")


CLASSES = (
    FLATWORK_PT_fog,
    FLATWORK_PT_fog_object,
    FLATWORK_PT_fog_sight,
    FLATWORK_PT_fog_animation,
    FLATWORK_PT_fog_look,
    FLATWORK_PT_fog_export,
)
