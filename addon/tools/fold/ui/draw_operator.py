"""The Fold operator: it takes a line as arguments, or lets the user draw one."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event, Object, UILayout

from ....core.errors import FlatworkError
from ....core.fold.refusals import FoldTears
from ....core.fold.sheet import Sheet
from ....core.messages import Message
from ....host import mesh as meshes
from ....host import panels
from ....host.language import OWN_SENSE
from ....host.mesh import mesh_of
from ....host.operators import FRESH, NAVIGATION, ModalOperator, keep_in_undo
from ....host.scene import active_object
from ....host.sheets.settings import COUNT, LAYERS, METHOD, RADIUS, WIDE_ANGLE, fold_settings, is_folded
from ....host.sheets.state import EDITED, edited, state_of
from ..jobs.folding import GESTURES, fold, foldable, selected_faces
from ..jobs.inserting import Insertion, present_place
from .draw_session import DrawSession, turn_of
from .drawn_line import DrawnLine
from .operators import INSERT, failing_steps, newly_failing
from .refused_drawing import marking_sheet
from .steps_panel import method_settings


class FLATWORK_OT_fold(ModalOperator):
    """Draw a line on the active mesh and fold it there, like paper"""

    bl_idname = "flatwork.fold"
    bl_label = "Fold"

    a: FloatVectorProperty(
        name="From", description="The start of the line", subtype="TRANSLATION", options=FRESH, **OWN_SENSE
    )
    b: FloatVectorProperty(
        name="To", description="The end of the line", subtype="TRANSLATION", options=FRESH, **OWN_SENSE
    )
    gesture: EnumProperty(name="Gesture", description="What the line means", items=GESTURES)
    angle: FloatProperty(**WIDE_ANGLE, options=FRESH)
    method: EnumProperty(**METHOD, options=FRESH)
    radius: FloatProperty(**RADIUS, options=FRESH)
    layers: EnumProperty(
        name="Layers", description="What folds. In Edit Mode, Selected", items=LAYERS, options=FRESH, **OWN_SENSE
    )
    count: IntProperty(**COUNT, options=FRESH)
    at: FloatVectorProperty(
        name="At", description="A point on the flap", subtype="TRANSLATION", options=FRESH, **OWN_SENSE
    )
    normal: FloatVectorProperty(
        name="Front", description="By default the flat sheet's normal", subtype="XYZ", options=FRESH, **OWN_SENSE
    )
    flip: BoolProperty(name="Flip Side", description="Move the other side of the line", options=FRESH)
    pressed: BoolProperty(description="The line starts at this very click", options={"HIDDEN", "SKIP_SAVE"})
    insert: BoolProperty(**INSERT)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        if not context.object or context.object.type != "MESH":
            return "Select a mesh to fold"
        return None if context.mode in ("OBJECT", "EDIT_MESH") else "Fold works in Object Mode and Edit Mode"

    def run(self, context: Context) -> str | None:
        self._default_layers(context)
        obj = active_object(context)
        keep_in_undo()
        failing = failing_steps(obj)
        try:
            sheet = self._fold(obj)
        except FoldTears:
            if not self._select_drawn_face(obj):
                raise
            self.layers = "SELECTED"
            sheet = self._fold(obj)
        self.warn(sheet.last_move.warning)
        self.warn(newly_failing(obj, failing))
        return Message("Folded, cutting {} edges free.", sheet.slit_edges) if sheet.slit_edges else None

    def _fold(self, obj: Object) -> Sheet:
        a, b = (self.b, self.a) if self.flip else (self.a, self.b)
        self.angle = turn_of(self)["angle"]
        given = self.given("gesture", "layers", "count", "at", "normal", "insert")
        with marking_sheet(obj):
            fold(obj, a, b, **given, **turn_of(self))
        return state_of(obj, count=fold_settings(obj).active_step + 1).sheet

    def draw(self, context: Context) -> None:
        panels.props(panels.split(self.layout), self, *method_settings(self), "flip", "gesture", "a", "b")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("a", "b") or bpy.app.background:
            return self.execute(context)
        if self.attempt(lambda: self._start_drawing(context)) == {"CANCELLED"}:
            return {"CANCELLED"}
        session = self.begin(context)
        self._show_sheet_at_rest(context)
        session.drawing(self._drawing.draw_world, "POST_VIEW")
        session.drawing(self._drawing.draw_pixels, "POST_PIXEL")
        session.on_close(context.window.cursor_modal_restore)
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        if self.pressed:
            self._drawing.follow(context, event)
        self._drawing.update(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        pressed = event.value == "PRESS"
        drawing = self._drawing
        begun = self._drawing.line.start is not None
        typed = drawing.typed.take(event, begun)
        confirms = pressed and begun and event.type in ("RET", "NUMPAD_ENTER")
        turns_view = event.alt and event.type == "LEFTMOUSE" and not begun
        if not (typed or confirms) and (event.type.startswith(NAVIGATION) or turns_view):
            return {"PASS_THROUGH"}
        if self.escapes(event):
            self._stop_drawing(context)
            return {"CANCELLED"}
        if typed and drawing.typed.angle is not None:
            self.angle = drawing.typed.angle
        elif pressed and not typed:
            drawing.press(event.type)
        if drawing.follow(context, event) or confirms:
            self._stop_drawing(context)
            for name, value in (drawing.arguments() | {"flip": False}).items():
                if value is not None:
                    setattr(self, name, value)
            return self.execute(context)
        drawing.update(context)
        return {"RUNNING_MODAL"}

    def _default_layers(self, context: Context) -> None:
        if context.mode == "EDIT_MESH" and not self.given("layers"):
            self.layers = "SELECTED"

    def _start_drawing(self, context: Context) -> None:
        obj = foldable(active_object(context))
        self._default_layers(context)
        with meshes.readable(obj) as mesh:
            if obj.mode == "OBJECT" and edited(obj):
                raise FlatworkError(EDITED)
            shown = meshes.flags(mesh, ".select_poly", len(mesh.polygons))
        self.insert = True
        self._insertion = insertion = Insertion.of(obj, state_of(obj), at_progress=True)
        selection = insertion.faces_before(selected_faces(obj, insertion.whole, shown))
        self._drawing = DrawSession(DrawnLine(insertion.before, selection), self.properties)

    def _show_sheet_at_rest(self, context: Context) -> None:
        """A line cannot be drawn in the middle of a step, so the sheet shows where the new one will go in."""
        obj = active_object(context)
        self._progress = fold_settings(obj).progress
        _show_progress(obj, present_place(obj))

    def _stop_drawing(self, context: Context) -> None:
        self.cancel(context)
        _show_progress(active_object(context), self._progress)

    def _select_drawn_face(self, obj: Object) -> bool:
        drawing = getattr(self, "_drawing", None)
        if drawing is None or (side := drawing.line.side_to_free(self.layers)) is None:
            return False
        with meshes.object_mode(obj):
            origin = self._insertion.whole.paper(fold_settings(obj)).origins.face if is_folded(obj) else slice(None)
            meshes.select_faces(mesh_of(obj), self._insertion.faces_after(side)[origin])
        return True


def _show_progress(obj: Object, progress: float) -> None:
    """The selected faces stay selected."""
    settings = fold_settings(obj)
    if settings.progress == progress:
        return
    with meshes.object_mode(obj):
        if edited(obj):
            return
        state = state_of(obj)
        selection = selected_faces(obj, state, meshes.flags(mesh_of(obj), ".select_poly", len(mesh_of(obj).polygons)))
        settings.progress = progress
        meshes.select_faces(mesh_of(obj), selection[state.paper(settings).origins.face])


class FoldTool(bpy.types.WorkSpaceTool):
    bl_idname = "flatwork.fold_tool"
    bl_label = "Fold"
    bl_description = "Draw lines on the active mesh, and fold it at each"
    bl_icon = "ops.mesh.bisect"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (("flatwork.fold", {"type": "LEFTMOUSE", "value": "PRESS"}, {"properties": [("pressed", True)]}),)

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: bpy.types.WorkSpaceTool) -> None:
        options = tool.operator_properties("flatwork.fold")
        for name in ("gesture", *method_settings(options)):
            if name != "at":
                layout.prop(options, name)
