"""The fog tool's import and export operators."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu

from ....core.messages import Message
from ....formats.files import safe_name
from ....formats.uvtt import SUFFIXES
from ....host import views
from ....host.operators import FileOperator, Reading, ViewportDrop, Writing
from ....host.panels import note
from ..data.settings import fog_settings
from ..jobs.export_for_engines import export_fog
from ..jobs.export_player_map import export_player_map
from ..jobs.export_uvtt import export_uvtt
from ..jobs.import_uvtt import import_uvtt
from ..jobs.placement import plane_of, required_plane
from ..jobs.top_view import FEWEST_PIXELS


class FLATWORK_OT_import_uvtt(Reading, FileOperator):
    """Import a tabletop map with its walls, doors and lights, ready to bake fog"""

    bl_idname = "flatwork.import_uvtt"
    bl_label = "Import Universal VTT"

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    props: BoolProperty(name="Objects as Props", description="An object shows whole once any of its outline is seen")

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.props = self.props or not self.given("props")
        return super().invoke(context, event)

    def run(self, context: Context) -> str:
        plane = import_uvtt(self.filepath, props=self.props)
        if views.in_viewport(context):
            views.frame_selected(context.area)
            # Every door and light is the map's child, and their lines would cover it.
            context.space_data.overlay.show_relationship_lines = False
        return Message("Imported '{}'. Press Bake in the Fog panel.", plane.name) + views.show_textures(context)


class FLATWORK_FH_uvtt(ViewportDrop):
    bl_label = "Universal VTT"
    bl_import_operator = "flatwork.import_uvtt"
    bl_file_extensions = ";".join(SUFFIXES)


class Export(Writing):
    ending = ""

    filter_glob: StringProperty(default="*.png", options={"HIDDEN"})

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if (plane := plane_of(context)) and fog_settings(plane).image else "Bake the fog first"

    def draw(self: Any, context: Context) -> None:
        note(self.layout, self.__doc__)

    def suggest(self, context: Context) -> None:
        self.filepath = f"{safe_name(required_plane(context).name)}_{self.ending}.png"


class FLATWORK_OT_export_fog(Export, FileOperator):
    """Write the fog's masks, first-seen map, viewer counts and transform for a game engine"""

    bl_idname = "flatwork.export_fog"
    bl_label = "Export for Engines"
    ending = "fog"

    def run(self, context: Context) -> str:
        return Message("Wrote {}.", ", ".join(path.name for path in export_fog(required_plane(context), self.filepath)))


class FLATWORK_OT_export_player_map(Export, FileOperator):
    """Write the map's picture, or the level from above, with the fog applied"""

    bl_idname = "flatwork.export_player_map"
    bl_label = "Export Player Map"
    ending = "players"

    def run(self, context: Context) -> str:
        return Message("Wrote {}.", export_player_map(required_plane(context), self.filepath).name)


class FLATWORK_OT_export_uvtt(Writing, FileOperator):
    """Write the level from above, with its walls, doors and lamps, for Foundry, MapTool and other tabletops"""

    bl_idname = "flatwork.export_uvtt"
    bl_label = "Export Universal VTT"

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    square: FloatProperty(
        name="Grid Square", description="The side of one square of the grid", default=1, min=1e-4, subtype="DISTANCE"
    )
    pixels_per_square: IntProperty(
        name="Pixels per Square", description="How fine the picture is", default=100, min=FEWEST_PIXELS
    )

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if plane_of(context) else "Choose a plane for the fog first"

    def suffixes(self) -> tuple[str, ...]:
        return SUFFIXES

    def suggest(self, context: Context) -> None:
        self.filepath = f"{safe_name(required_plane(context).name)}{SUFFIXES[0]}"

    def run(self, context: Context) -> str:
        sizes = {"square": self.square, "pixels_per_square": self.pixels_per_square}
        return Message("Wrote {}.", export_uvtt(required_plane(context), self.filepath, **sizes).name)


def draw_import_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.import_uvtt", text="Universal VTT (.dd2vtt, .uvtt)")


def draw_export_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.export_fog", text="Fog for Engines (.png, .exr, .json)")
    menu.layout.operator("flatwork.export_player_map", text="Fog Player Map (.png)")
    menu.layout.operator("flatwork.export_uvtt", text="Universal VTT (.dd2vtt, .uvtt)")


CLASSES = (
    FLATWORK_OT_import_uvtt,
    FLATWORK_FH_uvtt,
    FLATWORK_OT_export_fog,
    FLATWORK_OT_export_player_map,
    FLATWORK_OT_export_uvtt,
)
