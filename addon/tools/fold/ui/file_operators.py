"""The fold tool's import and export operators."""

from pathlib import Path

from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Menu

from ....core.geometry import extent
from ....core.messages import Message
from ....formats.files import safe_name
from ....host import views
from ....host.mesh import mesh_of, positions
from ....host.operators import FRESH, FileOperator, Reading, ViewportDrop, Writing
from ....host.scene import active_object
from ....host.sheets.settings import fold_settings
from ....host.storage import message_in
from ..jobs.fold_files import export_fold, import_fold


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
        obj = import_fold(self.filepath, frame=None if self.frame < 0 else self.frame)
        obj.show_wire = obj.show_all_edges = True
        if self.size and (longest := extent(positions(mesh_of(obj))).max()):
            obj.scale = [self.size / longest] * 3
        self.warn(message_in(fold_settings(obj), "problem"))
        if views.in_viewport(context):
            views.frame_selected(context.area)
        return Message("Imported '{}' as the file has it, with its creases selected.", obj.name)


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

    def run(self, context: Context) -> str:
        path = (
            self.filepath
            if Path(self.filepath).suffix or not self.filepath
            else f"{self.filepath}.{self.format.lower()}"
        )
        export_fold(active_object(context), path)
        return Message("Wrote {}.", Path(path).name)


def draw_import_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.import_dieline", text="Dieline (.svg, .dxf, .cp)")
    menu.layout.operator("flatwork.import_fold", text="Origami (.fold)")


def draw_export_menu(menu: Menu, _: Context) -> None:
    menu.layout.operator("flatwork.export_fold", text="Origami (.fold)").format = "FOLD"
    menu.layout.operator("flatwork.export_fold", text="Crease Pattern (.svg)").format = "SVG"
    menu.layout.operator("flatwork.export_fold_glb", text="Folding Animation (.glb)")


CLASSES = (FLATWORK_OT_import_fold, FLATWORK_FH_fold, FLATWORK_OT_export_fold)
