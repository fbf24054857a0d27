"""The Fog panel."""

import bpy
from bpy.types import Context, Object, UILayout

from ....core.messages import Message
from ....host.language import CONTEXT, translate
from ....host.panels import Panel, example_button, locked, main_button, note, props, text
from ....host.scene import active_object
from ....host.storage import message_in
from ..data.roles import lamp_settings, obstacle_settings, region_settings, unit_settings, viewer_settings
from ..data.settings import fog_scene_settings, fog_settings
from ..data.stored_bake import StoredBake
from ..jobs import covering
from ..jobs.obstacles import kind_holder
from ..jobs.placement import plane_of, required_plane
from ..jobs.viewers import is_viewer
from . import monitor

# The heat map's colours, from one viewer up.
HEAT_NAMES = (
    Message("Violet, 1 viewer: {}"),
    Message("Blue, 2 viewers: {}"),
    Message("Green, 3 viewers: {}"),
    Message("Yellow, 4 viewers: {}"),
    Message("White, 5 or more: {}"),
)


class FLATWORK_PT_fog(Panel):
    bl_label = "Fog"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        plane = plane_of(context)
        row = main_button(layout)
        still, animation = (row.operator("flatwork.bake_fog", text=text) for text in ("Bake", "Bake Animation"))
        still.plane = animation.plane = plane.name if plane else ""
        still.set_up = True
        animation.set_up = plane is not None
        animation.frames = context.scene.frame_start, context.scene.frame_end
        props(layout, fog_scene_settings(), "plane")
        if plane is None:
            note(layout, "Choose a plane, or press Bake to get a plane and a viewer for this scene.")
            layout.operator("flatwork.import_uvtt", text="Import Universal VTT...", icon="IMPORT")
            if context.object and context.object.type == "CAMERA" and not is_viewer(context.object):
                layout.operator("flatwork.make_camera_viewer", icon="CAMERA_DATA")
        elif not locked(layout, plane, fog_settings(plane)):
            self.fill_plane(layout, context, plane)
        if covering.has_leftovers():
            note(layout, "Materials still show the fog of a deleted plane.", "ERROR").operator(
                "flatwork.remove_leftover_fog"
            )
        if not (plane and fog_settings(plane).image):
            example_button(layout, "FOG")

    def fill_plane(self, layout: UILayout, context: Context, plane: Object) -> None:
        settings = fog_settings(plane)
        if plane != fog_scene_settings().plane:
            text(layout, Message("Using '{}'", plane.name), "OBJECT_DATA")
        props(layout, settings, "obstacles")
        row = layout.row(align=True)
        row.operator("flatwork.add_obstacles")
        row.operator("flatwork.remove_obstacles", text="Remove")
        row = layout.row(align=True)
        row.operator("flatwork.add_viewer")
        row.operator("flatwork.draw_region")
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
        if areas := StoredBake.areas(settings):
            text(layout, Message("In sight: {}", _area(context, areas.visible)))
            if settings.dark and not areas.visible:
                note(layout, "It is dark. Make an object a Lamp, or give a viewer Dark Vision.")
        if known.out_of_date and settings.image:
            note(layout, "The bake is out of date.", "FILE_REFRESH")
        if problem := message_in(settings, "problem") or known.problem or message_in(settings, "warning"):
            note(layout, problem, "ERROR")


def _area(context: Context, area: float) -> str:
    units = context.scene.unit_settings
    if units.system == "NONE":
        return f"{area:,.4g}"
    return bpy.utils.units.to_string(units.system, "AREA", area * units.scale_length**2, precision=4)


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
        settings = fog_settings(required_plane(context))
        layout.use_property_decorate = True
        family = (obj, *obj.children_recursive)
        if settings.obstacles and any(member.name in settings.obstacles.all_objects for member in family):
            props(layout, obstacle_settings(obj), "kind", "blocks_sight")
            if (holder := kind_holder(obj)) and holder != obj:
                text(layout, Message("Its kind is that of '{}'", holder.name), "INFO")
        self.fill_viewer(layout, obj, settings.dark)
        props(layout, lamp_settings(obj), "enabled", "light_range" if lamp_settings(obj).enabled else None)
        if lamp_settings(obj).enabled and not settings.dark:
            note(layout, "Lamps count once Darkness is on, under Bake Settings.")
        if obj.type not in ("CAMERA", "LIGHT"):
            props(layout, region_settings(obj), "effect")
        if settings.units and obj.name in settings.units.all_objects:
            props(layout, unit_settings(obj), "stays_shown")

    def fill_viewer(self, layout: UILayout, obj: Object, dark: bool) -> None:
        viewer = viewer_settings(obj)
        is_camera = obj.type == "CAMERA"
        if is_camera and not is_viewer(obj):
            layout.operator("flatwork.make_camera_viewer", icon="CAMERA_DATA")
            return
        props(layout, viewer, "enabled")
        if viewer.enabled:
            by_hand = () if is_camera and viewer.use_lens else ("cone", "forward", "eye_height")
            ranges = "sight_range", "dark_range" if dark else None
            props(layout, viewer, "use_lens" if is_camera else None, *ranges, *by_hand, "team")


class FLATWORK_PT_fog_sight(PlanePanel):
    bl_label = "Bake Settings"

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fog_settings(required_plane(context))
        by_sight = ("reveal", "weld") if settings.sight == "LEVEL" else ("ground", "target_height")
        props(layout, settings, "sight", *by_sight, "use_scatter" if _scatters(context) else None)
        props(layout, settings, "team", "storey_height", "dark", "accumulate")
        props(layout, settings, "resolution", "blur")


def _scatters(context: Context) -> bool:
    plane = required_plane(context)
    return any(obj and (obj.modifiers or obj.is_instancer) for obj in (plane, fog_settings(plane).ground))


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
        layout.operator("flatwork.export_uvtt", text="Export Universal VTT...", icon="EXPORT")


class FLATWORK_PT_fog_look(PlanePanel):
    bl_label = "Look"
    bl_translation_context = CONTEXT

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fog_settings(required_plane(context))
        props(layout, settings, "unexplored_color", "explored_color", "visible_color")
        props(layout, settings, "surface", "covers" if settings.surface == "OBJECTS" else None)
        if settings.surface == "OBJECTS":
            note(layout, "On the level, the fog shows in Material Preview and in renders.")


class FLATWORK_PT_fog_coverage(PlanePanel):
    bl_label = "Coverage"
    bl_translation_context = CONTEXT

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fog_settings(required_plane(context))
        props(layout, settings, "heat_map")
        if not (areas := StoredBake.areas(settings)):
            note(layout, "Bake to measure what is seen.")
            return
        column = layout.column(align=True)
        text(column, Message("Explored: {}", _area(context, areas.explored)))
        for name, area in zip(HEAT_NAMES, areas.by_viewers):
            text(column, Message(name, _area(context, area)))


CLASSES = (
    FLATWORK_PT_fog,
    FLATWORK_PT_fog_object,
    FLATWORK_PT_fog_sight,
    FLATWORK_PT_fog_animation,
    FLATWORK_PT_fog_look,
    FLATWORK_PT_fog_coverage,
    FLATWORK_PT_fog_export,
)
