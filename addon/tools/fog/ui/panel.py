"""The Fog panel."""

from bpy.types import Context, Object, UILayout

from ....core.messages import Message
from ....host.language import CONTEXT, translate
from ....host.panels import Panel, example_button, locked, main_button, note, props, text
from ....host.scene import active_object
from ....host.storage import message_in
from ..data.settings import fog_scene_settings, fog_settings, obstacle_settings, viewer_settings
from ..jobs.placement import plane_of, required_plane
from . import monitor


class FLATWORK_PT_fog(Panel):
    bl_label = "Fog"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        plane = plane_of(context)
        row = main_button(layout)
        still, animation = (row.operator("flatwork.bake_fog", text=text) for text in ("Bake", "Bake Animation"))
        still.plane = animation.plane = plane.name if plane else ""
        still.set_up = True
        animation.frames = context.scene.frame_start, context.scene.frame_end
        props(layout, fog_scene_settings(), "plane")
        if plane is None:
            note(layout, "Choose a plane, or press Bake to get a plane and a viewer for this scene.")
            layout.operator("flatwork.import_uvtt", text="Import Universal VTT...", icon="IMPORT")
        elif not locked(layout, plane, fog_settings(plane)):
            self.fill_plane(layout, context, plane)
        example_button(layout, "FOG")

    def fill_plane(self, layout: UILayout, context: Context, plane: Object) -> None:
        settings = fog_settings(plane)
        if plane != fog_scene_settings().plane:
            text(layout, Message("Using '{}'", plane.name), "OBJECT_DATA")
        props(layout, settings, "obstacles")
        row = layout.row(align=True)
        row.operator("flatwork.add_obstacles")
        row.operator("flatwork.remove_obstacles", text="Remove")
        layout.operator("flatwork.add_viewer", icon="HIDE_OFF")
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop(settings, "live", toggle=True)
        row.prop(settings, "show_overlay", toggle=True)
        known = monitor.status(plane) if settings.image or settings.live or settings.show_overlay else monitor.Status()
        if settings.image:
            row = layout.split(factor=0.6)
            row.progress(
                text=translate(Message("{:.0%} explored", settings.explored_share)), factor=settings.explored_share
            )
            row.operator("flatwork.reset_fog")
        if known.out_of_date and settings.image:
            note(layout, "The bake is out of date.", "FILE_REFRESH")
        if problem := message_in(settings, "problem") or known.problem or message_in(settings, "warning"):
            note(layout, problem, "ERROR")


class PlanePanel(Panel):
    bl_parent_id = "FLATWORK_PT_fog"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return plane_of(context) is not None


class FLATWORK_PT_fog_object(PlanePanel):
    bl_label = "Active Object"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object) and plane_of(context) not in (None, context.object)

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = active_object(context)
        obstacles = fog_settings(required_plane(context)).obstacles
        layout.use_property_decorate = True
        if obstacles and any(member.name in obstacles.all_objects for member in (obj, *obj.children_recursive)):
            props(layout, obstacle_settings(obj), "blocks_sight")
        props(layout, viewer_settings(obj), "enabled")
        if viewer_settings(obj).enabled:
            props(layout, viewer_settings(obj), "sight_range", "cone", "forward", "eye_height", "team")


class FLATWORK_PT_fog_sight(PlanePanel):
    bl_label = "Bake Settings"

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fog_settings(required_plane(context))
        by_sight = ("reveal", "weld") if settings.sight == "LEVEL" else ("ground", "target_height")
        props(layout, settings, "sight", *by_sight, "team", "accumulate")
        props(layout, settings, "resolution", "blur")


class FLATWORK_PT_fog_animation(PlanePanel):
    bl_label = "Animation"

    def fill(self, layout: UILayout, context: Context) -> None:
        props(layout, fog_settings(required_plane(context)), "directory", "fade", "travel_step", "turn_step")
        layout.label(text="Hidden Until Seen")
        layout.prop(fog_settings(required_plane(context)), "units", text="Objects")
        layout.operator("flatwork.hide_until_seen", icon="KEY_HLT")


class FLATWORK_PT_fog_export(PlanePanel):
    bl_label = "Export"

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("flatwork.export_fog", text="Export for Engines...", icon="EXPORT")
        layout.operator("flatwork.export_player_map", text="Export Player Map...", icon="EXPORT")


class FLATWORK_PT_fog_look(PlanePanel):
    bl_label = "Look"
    bl_translation_context = CONTEXT

    def fill(self, layout: UILayout, context: Context) -> None:
        props(
            layout,
            fog_settings(required_plane(context)),
            "unexplored_color",
            "explored_color",
            "visible_color",
            "surface",
        )


CLASSES = (
    FLATWORK_PT_fog,
    FLATWORK_PT_fog_object,
    FLATWORK_PT_fog_sight,
    FLATWORK_PT_fog_animation,
    FLATWORK_PT_fog_look,
    FLATWORK_PT_fog_export,
)
