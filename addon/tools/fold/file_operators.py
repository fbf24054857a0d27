"""The fold tool's import and export operators."""

from pathlib import Path
from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context

from ...core.geometry import extent
from ...formats.files import safe_name
from ...host import views
from ...host.mesh import positions
from ...host.operators import FRESH, FileOperator, Reading, ViewportDrop, Writing
from .exchange import export_fold, import_fold


class FLATWORK_OT_import_fold(Reading, FileOperator):
    """Import an origami crease pattern or folded state"""

    bl_idname = "flatwork.import_fold"
    bl_label = "Import FOLD"

    filter_glob: StringProperty(default="*.fold", options={"HIDDEN"})
    frame: IntProperty(
        name="Frame in File",
        description="A FOLD file can hold several states. 0 is its top level; -1 the first with coordinates",
        default=-1,
        min=-1,
    )
    size: FloatProperty(
        name="Size", description="Of the longest side. 0 keeps the file's own", min=0, subtype="DISTANCE", options=FRESH
    )

    def run(self, context: Context) -> str:
        obj: Any = import_fold(self.filepath, frame=None if self.frame < 0 else self.frame)
        obj.show_wire = obj.show_all_edges = True
        if self.size and (longest := extent(positions(obj.data)).max()):
            obj.scale = [self.size / longest] * 3
        self.warn(obj.flatwork_fold.problem)
        if views.in_viewport(context):
            views.frame_selected(context.area)
        return f"Imported '{obj.name}' as the file has it, with its creases selected."


class FLATWORK_FH_fold(ViewportDrop):
    bl_label = "FOLD"
    bl_import_operator = "flatwork.import_fold"
    bl_file_extensions = ".fold"


class FLATWORK_OT_export_fold(Writing, FileOperator):
    """Export the active sheet's creases and folded state as FOLD, or its crease pattern as SVG at true size"""

    bl_idname = "flatwork.export_fold"
    bl_label = "Export Folds"

    filter_glob: StringProperty(default="*.fold;*.svg", options={"HIDDEN"})
    format: EnumProperty(
        description="For a name without an ending", items=(("FOLD", "FOLD", ""), ("SVG", "SVG", "")), options={"HIDDEN"}
    )

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.object and context.object.type == "MESH" else "Select a sheet to export"

    def suffixes(self) -> tuple[str, ...]:
        return f".{self.format.lower()}", ".fold", ".svg"

    def suggest(self, context: Context) -> None:
        self.filepath = f"{safe_name(context.object.name)}.{self.format.lower()}"

    def run(self, context: Any) -> str:
        path = (
            self.filepath
            if Path(self.filepath).suffix or not self.filepath
            else f"{self.filepath}.{self.format.lower()}"
        )
        export_fold(context.object, path)
        return f"Wrote {Path(path).name}."


def draw_import_menu(menu: Any, _: Context) -> None:
    menu.layout.operator("flatwork.import_fold", text="Origami (.fold)")


def draw_export_menu(menu: Any, _: Context) -> None:
    menu.layout.operator("flatwork.export_fold", text="Origami (.fold)").format = "FOLD"
    menu.layout.operator("flatwork.export_fold", text="Crease Pattern (.svg)").format = "SVG"


CLASSES = (FLATWORK_OT_import_fold, FLATWORK_FH_fold, FLATWORK_OT_export_fold)
