"""From a dieline to a carton: importing, assembling, and choosing a board and artwork."""

import os
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, PropertyGroup

from ....core.dieline.reading import Reading as Lines
from ....core.errors import FlatworkError
from ....core.jobs import Job, finish
from ....core.messages import Message, joined
from ....host import mesh as meshes
from ....host import panels, views
from ....host.language import OWN_SENSE, translate
from ....host.mesh import mesh_of
from ....host.operators import FRESH, FileOperator, JobOperator, Operator, Reading, ViewportDrop, keep_in_undo
from ....host.scene import active_object, select_only, selected_objects
from ....host.sheets.settings import fold_settings
from ....host.storage import HIDDEN, RELATIVE_PATH, message_in, resolve
from ..data import creases
from ..jobs.assemble import assembling, stand_up
from ..jobs.boards import choose_board, print_on
from ..jobs.curves import sheet_from_curves
from ..jobs.import_dieline import UNITS, add_blank, read
from .refused_drawing import marking_faults, marking_sheet

# The last two are taken only to say how to save them as SVG.
DIELINES = (".svg", ".dxf", ".cp", ".pdf", ".ai")
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
# The artwork beside a dieline has its name, with one of these after it.
ARTWORK_NAMES = ("-artwork", "_artwork", " artwork", "-art", "_art", "-print", "_print", "")
ROLES = (
    ("CUT", "Cut", "The outline, a window or a slit"),
    ("CREASE", "Crease", "A fold, either way"),
    ("MOUNTAIN", "Mountain", "A fold away from the print"),
    ("VALLEY", "Valley", "A fold toward the print"),
    ("BOTH", "Cut and Crease", "Cuts round the paper, and creases across it"),
    ("IGNORE", "Ignore", "Not a part of the carton"),
    ("FLAT", "Facet", "Stays flat, unless the other creases cannot come to their angles without it"),
)
BOARDS = (
    ("WHITE", "White", "Folding boxboard, 0.4 mm thick", "NONE", 0),
    ("KRAFT", "Kraft", "Brown board, 0.5 mm thick", "NONE", 1),
    ("CORRUGATED", "Corrugated", "E flute, 1.5 mm thick", "NONE", 2),
    ("PAPER", "Origami Paper", "Thin, and red on the back", "NONE", 4),
)
UNIT_NAMES = (
    ("FILE", "As in the File", "The file's own unit, or what its program usually means"),
    ("MM", "Millimeters", ""),
    ("CM", "Centimeters", ""),
    ("INCH", "Inches", ""),
    ("POINT", "Points", "72 an inch"),
    ("PIXEL", "Pixels", "96 an inch"),
)
# The list of lines shows this many groups.
MOST_ROWS = 16


def is_dieline(obj: Object | None) -> bool:
    """Whether it is a sheet that knows its creases."""
    return bool(obj and obj.type == "MESH" and creases.ASSIGNMENT in mesh_of(obj).attributes)


class LineGroup(PropertyGroup):
    role: EnumProperty(name="Role", description="What these lines are", items=ROLES, **OWN_SENSE)


class FLATWORK_OT_import_dieline(Reading, FileOperator):
    """Import a carton's dieline from SVG or DXF, with its artwork, and fold it up"""

    bl_idname = "flatwork.import_dieline"
    bl_label = "Import Dieline"

    filter_glob: StringProperty(default=";".join(f"*{own}" for own in DIELINES + PICTURES), options=HIDDEN)
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN | FRESH)  # a drop gives `files` only with it
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=HIDDEN | FRESH)
    artwork: StringProperty(
        name="Artwork",
        description="A picture of the dieline's whole page. In the file browser, select it along with the dieline",
        options=FRESH | RELATIVE_PATH,
        subtype="FILE_PATH",
    )
    board: EnumProperty(
        name="Board",
        description="Sets the thickness, the inside and the edge",
        items=(*BOARDS, ("NONE", "Plain Sheet", "One surface, with no inside or edge", "NONE", 3)),
        **OWN_SENSE,
    )
    assemble: BoolProperty(name="Assemble", description="Fold the carton up, and stand it on its bottom", default=True)
    unit: EnumProperty(name="Unit", description="Of the drawing", items=UNIT_NAMES, options=FRESH, **OWN_SENSE)
    gap: FloatProperty(
        name="Gap",
        description="The widest gap between lines that is closed. At 0 it is about 3 mm",
        min=0,
        step=0.1,
        precision=4,
        subtype="DISTANCE",
        options=FRESH,
        **OWN_SENSE,
    )
    piece: IntProperty(
        name="Piece", description="Which of several blanks, from the largest", default=1, min=1, options=FRESH
    )
    groups: CollectionProperty(
        name="Lines", description="The drawing's styles", type=LineGroup, options=FRESH, **OWN_SENSE
    )
    guessed: StringProperty(description="The roles that they had at first", options=HIDDEN | FRESH)
    listed: StringProperty(description="The file that the groups are of", options=HIDDEN | FRESH)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.properties.is_property_set("filepath", ghost=False) or bpy.app.background:
            return super().invoke(context, event)
        # A dropped file. What cannot even be read is refused at once.
        if self.attempt(self._list_groups) == {"CANCELLED"}:
            return {"CANCELLED"}
        self.artwork = self.artwork or _artwork_beside(self._dieline())
        return context.window_manager.invoke_props_dialog(self, width=380)  # pyright: ignore[reportReturnType]

    def check(self, context: Context) -> bool:
        """List the lines of a file as soon as it is chosen in the browser."""
        if not self.filepath or self.listed == str(self._dieline()):
            return False
        try:
            self._list_groups()
        except FlatworkError:  # importing it will say why
            self.groups.clear()
            self.guessed = ""
            self.listed = str(self._dieline())
        return True

    def draw(self, context: Context) -> None:
        layout = panels.split(self.layout)
        in_browser = context.area and context.area.type == "FILE_BROWSER"
        panels.props(layout, self, None if in_browser else "artwork", "board", "assemble")
        if in_browser:
            panels.note(layout, "Ctrl-click a picture too, to use it as the artwork.")
        panels.props(layout, self, "unit", "gap", "piece")
        if self.groups:
            column = layout.box().column(align=True)
            column.use_property_split = False
            for group in self.groups[:MOST_ROWS]:
                row = column.split(factor=0.6)
                row.label(text=group.name, translate=False)
                row.prop(group, "role", text="")

    def _chosen(self) -> list[Path]:
        file = resolve(self.filepath)
        return [file, *(file.parent / own.name for own in self.files if own.name)]

    def _dieline(self) -> Path:
        chosen = self._chosen()
        return next((file for file in chosen if file.suffix.lower() not in PICTURES), chosen[0])

    def _roles(self) -> str:
        return " ".join(group.role for group in self.groups)

    def _list_groups(self) -> None:
        """For the interface, which also offers paper for origami, and board for a carton."""
        self._read()
        is_origami = {"MOUNTAIN", "VALLEY"} <= {group.role for group in self.groups}
        if is_origami != (self.board == "PAPER"):
            self.board = "PAPER" if is_origami else "WHITE"

    def _read(self) -> Lines:
        """The dieline with the roles that the user has changed. Its groups are listed, the longest first."""
        file = self._dieline()
        is_changed = self.listed in ("", str(file)) and self._roles() != self.guessed
        roles = {group.name: group.role for group in self.groups} if is_changed else None
        lines = read(file, roles, self.gap or None, UNITS.get(self.unit))
        if not is_changed:
            self.groups.clear()
            for place in sorted(lines.roles, key=lambda place: -lines.groups[place].length):
                group = self.groups.add()
                group.name = lines.groups[place].name
                group.role = lines.roles[place]
            self.guessed = self._roles()
        self.listed = str(file)
        return lines

    def run(self, context: Context) -> None:
        pictures = [str(file) for file in self._chosen() if file.suffix.lower() in PICTURES]
        if pictures and not self.properties.is_property_set("artwork"):
            self.artwork = pictures[0]
        board = None if self.board == "NONE" else self.board
        with marking_faults(is_in_scene=False):
            obj, warning = add_blank(self._dieline(), self._read(), self.piece - 1, self.artwork or None, board)
        try:
            warning = joined(warning, finish(_assembling(obj, upright=True)) if self.assemble else "")
        except FlatworkError as error:
            warning = joined(warning, "The sheet stays flat.", error.message)
        self.report({"INFO"}, translate(_show(context, obj, Message("Imported '{}'.", obj.name))))
        self.warn(warning)  # last, so that the status bar shows it


def _artwork_beside(file: Path) -> str:
    names = (file.with_name(f"{file.stem}{name}{suffix}") for name in ARTWORK_NAMES for suffix in PICTURES)
    return str(next(filter(os.path.isfile, names), ""))


def _assembling(obj: Object, upright: bool) -> Job[str]:
    """Returns what the user should check."""
    with marking_sheet(obj):
        rotation, doubts = yield from assembling(obj)
    if upright and rotation is not None:
        with meshes.object_mode(obj):
            stand_up(obj, rotation)
    return doubts


def _show(context: Context, obj: Object, done: str) -> str:
    context.view_layer.update()
    for area in views.viewports(context)[:1]:
        views.frame_selected(area)
    return joined(done, message_in(fold_settings(obj), "import_report")) + views.show_textures(context)


class FLATWORK_FH_dieline(ViewportDrop):
    bl_label = "Dieline"
    bl_import_operator = "flatwork.import_dieline"
    bl_file_extensions = ";".join(DIELINES)


class SheetOperator(Operator):
    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.object and context.object.type == "MESH" else "Select a mesh to fold"


class FLATWORK_OT_assemble(SheetOperator, JobOperator):
    """Find the angles, the layers and the order that make a carton or a model of this sheet, and add them as steps"""

    bl_idname = "flatwork.assemble"
    bl_label = "Assemble"

    upright: BoolProperty(name="Stand Upright", description="Turn the carton onto its bottom", default=True)

    def job(self, context: Context) -> Job[str]:
        obj = active_object(context)
        self.warn(doubts := (yield from _assembling(obj, self.upright)))
        return "" if doubts else Message("Added {} steps. Drag Progress to see them.", len(fold_settings(obj).steps))


class FLATWORK_OT_choose_board(SheetOperator):
    """Give the sheet the thickness, the inside and the edge of a board"""

    bl_idname = "flatwork.choose_board"
    bl_label = "Board"

    board: EnumProperty(
        name="Board", description="Sets the thickness, the inside and the edge", items=BOARDS, **OWN_SENSE
    )

    def run(self, context: Context) -> None:
        keep_in_undo()
        choose_board(active_object(context), self.board)


class FLATWORK_OT_choose_artwork(Reading, SheetOperator, FileOperator):
    """Print a picture of the dieline's whole page on the sheet's outside"""

    bl_idname = "flatwork.choose_artwork"
    bl_label = "Choose Artwork"

    filter_image: BoolProperty(default=True, options=HIDDEN)
    filter_folder: BoolProperty(default=True, options=HIDDEN)

    def run(self, context: Context) -> str:
        obj = active_object(context)
        print_on(obj, self.filepath)
        return Message("Printed it on '{}'.", obj.name) + views.show_textures(context)


class FLATWORK_FH_artwork(ViewportDrop):
    bl_label = "Artwork"
    bl_import_operator = "flatwork.choose_artwork"
    bl_file_extensions = ";".join(PICTURES)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return super().poll_drop(context) and is_dieline(context.object)


class FLATWORK_OT_sheet_from_dieline(Operator):
    """Make a sheet from the selected curves, with its creases selected. Lines that do not quite meet are mended"""

    bl_idname = "flatwork.sheet_from_dieline"
    bl_label = "Sheet from Dieline"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if any(obj.type == "CURVE" for obj in selected_objects(context)) else "Select the dieline's curves"

    def run(self, context: Context) -> str:
        curves = [obj for obj in selected_objects(context) if obj.type == "CURVE"]
        with meshes.object_mode(), marking_faults(is_in_scene=True):
            select_only([sheet := sheet_from_curves(curves)])
        context.tool_settings.mesh_select_mode = (False, True, False)  # vertices would select the edges between creases
        for curve in curves:
            curve.hide_set(True)
            curve.hide_render = True
        done = "Made a sheet with its creases selected, and hid the curves."
        return joined(done, message_in(fold_settings(sheet), "import_report"))


CLASSES = (
    LineGroup,
    FLATWORK_OT_import_dieline,
    FLATWORK_FH_dieline,
    FLATWORK_OT_assemble,
    FLATWORK_OT_choose_board,
    FLATWORK_OT_choose_artwork,
    FLATWORK_FH_artwork,
    FLATWORK_OT_sheet_from_dieline,
)
