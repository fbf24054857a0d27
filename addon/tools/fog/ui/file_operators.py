"""The fog tool's import and export operators."""

from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, Menu

from ....core.messages import Message
from ....formats.files import safe_name
from ....formats.uvtt import SUFFIXES
from ....host import views
from ....host.operators import FileOperator, Reading, ViewportDrop, Writing
from ....host.panels import note
from ..data.settings import fog_settings
from ..jobs.export_for_engines import export_fog
from ..jobs.export_player_map import export_player_map
from ..jobs.import_uvtt import import_uvtt
from ..jobs.placement import plane_of, required_plane


class FLATWORK_OT_import_uvtt(Reading, FileOperator):
    """Import a tabletop map with its walls, doors and lights, ready to bake fog"""

    bl_idname = "flatwork.import_uvtt"
    bl_label = "Import Universal VTT"

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})

    def run(self, context: Context) -> str:
        plane = import_uvtt(self.filepath)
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
    """Write the map's picture with the fog applied, at its own size"""

    bl_idname = "flatwork.export_player_map"
    bl_label = "Export Player Map"
    ending = "players"

    def run(self, context: Context) -> str:
        return Message("Wrote {}.", export_player_map(required_plane(context), self.filepath).name)


def draw_import_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.import_uvtt", text="Universal VTT (.dd2vtt, .uvtt)")


def draw_export_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.export_fog", text="Fog for Engines (.png, .exr, .json)")
    menu.layout.operator("flatwork.export_player_map", text="Fog Player Map (.png)")


CLASSES = (FLATWORK_OT_import_uvtt, FLATWORK_FH_uvtt, FLATWORK_OT_export_fog, FLATWORK_OT_export_player_map)
