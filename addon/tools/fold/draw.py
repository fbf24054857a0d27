"""The Fold operator: it takes a line as arguments, or lets the user draw one."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event

from ...core.errors import FlatworkError
from ...core.fold.steps import FoldTears
from ...core.geometry import length
from ...host import changes, overlay, panels, views
from ...host import mesh as meshes
from ...host.operators import FRESH, NAVIGATION, Operator, keep_in_undo
from .build import EDITED, edited, is_folded, state_of
from .folding import add_step, foldable, selected_faces
from .properties import ANGLE, COUNT, GESTURES, LAYERS
from .stroke import Preview, Stroke
from .typing_in import Typed

# A press and release closer than this, in pixels, is a click: the line then ends at the next click.
CLICK = 6


class FLATWORK_OT_fold(Operator):
    """Draw a line on the active mesh and fold it there, like paper"""

    bl_idname = "flatwork.fold"
    bl_label = "Fold"

    a: FloatVectorProperty(name="From", description="The start of the line", subtype="TRANSLATION", options=FRESH)
    b: FloatVectorProperty(name="To", description="The end of the line", subtype="TRANSLATION", options=FRESH)
    gesture: EnumProperty(name="Gesture", description="What the line means", items=GESTURES)
    angle: FloatProperty(**ANGLE, options=FRESH)
    layers: EnumProperty(name="Layers", description="What folds. In Edit Mode, Selected", items=LAYERS, options=FRESH)
    count: IntProperty(**COUNT, options=FRESH)
    at: FloatVectorProperty(name="At", description="A point on the flap", subtype="TRANSLATION", options=FRESH)
    normal: FloatVectorProperty(
        name="Front", description="By default the flat sheet's normal", subtype="XYZ", options=FRESH
    )

    pressed: BoolProperty(description="The line starts at this very click", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        if not context.object or context.object.type != "MESH":
            return "Select a mesh to fold"
        return None if context.mode in ("OBJECT", "EDIT_MESH") else "Fold works in Object Mode and Edit Mode"

    def run(self, context: Context) -> str | None:
        self._default_layers(context)
        obj: Any = context.object
        options = self.given("gesture", "angle", "layers", "count", "at", "normal")
        keep_in_undo()
        try:
            state = add_step(obj, self.a, self.b, **options)
        except FoldTears:
            if not self._select_drawn_face(obj):
                raise
            self.layers = "SELECTED"
            state = add_step(obj, self.a, self.b, **options | {"layers": "SELECTED"})
        if (last := state.sheet.turns[-1]) and last.warning:
            self.report({"WARNING"}, last.warning)
        return f"Folded, cutting {state.sheet.cut_edges} edges free." if state.sheet.cut_edges else None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        extra = {"TOP": ["count"], "FLAP": ["at"]}.get(self.layers, [])
        panels.props(layout, self, "angle", "layers", *extra, "gesture", "a", "b")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("a", "b") or bpy.app.background:
            return self.execute(context)
        if self.attempt(lambda: self._begin(context)) == {"CANCELLED"}:
            return {"CANCELLED"}
        self._session = session = changes.session()
        session.on_close(views.redraw)
        session.drawing(self._draw_world, "POST_VIEW")
        session.drawing(self._draw_pixels, "POST_PIXEL")
        session.on_close(context.workspace.status_text_set, None)
        session.on_close(context.window.cursor_modal_restore)
        context.window.cursor_modal_set("CROSSHAIR")
        self._show_keys(context)
        context.window_manager.modal_handler_add(self)
        if self.pressed:
            self.modal(context, event)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        pressed, stroke = event.value == "PRESS", self._stroke
        typed = self._typed.take(event, stroke.start is not None)
        confirms = pressed and event.type in ("RET", "NUMPAD_ENTER") and stroke.start is not None
        turns_view = event.alt and event.type == "LEFTMOUSE" and stroke.start is None
        if not (typed or confirms) and (event.type.startswith(NAVIGATION) or turns_view):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE") and pressed:
            self.cancel(context)
            return {"CANCELLED"}
        drawing_in = self._pointer.region if self._pointer and stroke.start is not None else None
        self._pointer = pointer = views.pointer(context, event, drawing_in)
        if pointer:
            stroke.move(pointer, snap=not event.shift, step_angle=event.ctrl)
        if typed and self._typed.angle is not None:
            self.angle = self._typed.angle
        elif pressed and not typed:
            self._key(context, event.type)
        if event.type == "LEFTMOUSE" and pointer:
            if stroke.start is None and pressed:
                stroke.start, self._pressed_at = stroke.end, np.array(pointer.pixel)
            elif stroke.start is not None:
                confirms = length(self._pressed_at - pointer.pixel) > CLICK * overlay.ui_scale()
        if confirms:
            self.cancel(context)
            for name, value in self._arguments().items():
                setattr(self, name, value)
            return self.execute(context)
        drawn = stroke.start is not None and length(stroke.end - stroke.start) > 0
        self._preview = stroke.preview(**self._arguments()) if drawn else None
        views.redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._session.close()

    def _default_layers(self, context: Context) -> None:
        if context.mode == "EDIT_MESH" and not self.given("layers"):
            self.layers = "SELECTED"

    def _begin(self, context: Context) -> None:
        obj = foldable(context.object)
        self._default_layers(context)
        with meshes.readable(obj) as mesh:
            if is_folded(obj) and obj.mode == "OBJECT" and edited(obj):
                raise FlatworkError(EDITED)
            shown = meshes.flags(mesh, ".select_poly", len(mesh.polygons))
        if obj.flatwork_fold.progress < len(obj.flatwork_fold.steps):
            raise FlatworkError("The sheet is only partly folded. Move Progress to the end to add a fold.")
        state = state_of(obj)
        self._stroke = Stroke(state, selected_faces(obj, state, shown))
        self._pointer: views.Pointer | None = None
        self._preview: Preview | None = None
        self._flipped, self._typed = False, Typed()

    def _arguments(self) -> dict[str, Any]:
        line = self._stroke.arguments()
        if self._flipped:
            line["a"], line["b"] = line["b"], line["a"]
        if (distance := self._typed.distance) is not None:
            line["a"], line["b"] = self._stroke.measured(line["a"], line["b"], distance, self.gesture)
        at = line["a"] if self.gesture == "DRAG" else self._stroke.point_on_flap(line["a"], line["b"])
        return line | {name: getattr(self, name) for name in ("gesture", "angle", "layers", "count")} | {"at": at}

    def _key(self, context: Context, key: str) -> None:
        if key == "F":
            self._flipped = not self._flipped
        elif key == "V":
            self.angle = -self.angle
        elif key in ("G", "L"):
            name, items = ("gesture", GESTURES) if key == "G" else ("layers", LAYERS)
            names = [item[0] for item in items]
            setattr(self, name, names[(names.index(getattr(self, name)) + 1) % len(names)])
        self._show_keys(context)

    def _select_drawn_face(self, obj: Any) -> bool:
        stroke = getattr(self, "_stroke", None)
        if stroke is None or (side := stroke.side_to_free(self.layers)) is None:
            return False
        with meshes.object_mode(obj):
            origin = stroke.state.paper(obj.flatwork_fold).origins.face if is_folded(obj) else slice(None)
            meshes.select_faces(obj.data, side[origin])
        return True

    def _show_keys(self, context: Context) -> None:
        keys = (
            ("MOUSE_LMB_DRAG", "Draw the Crease" if self.gesture == "CREASE" else "Drag a Point"),
            ("EVENT_ESC", "Cancel"),
            ("EVENT_G", f"Gesture: {self.gesture.title()}"),
            ("EVENT_F", "Flip Side"),
            ("EVENT_V", "Valley" if self.angle >= 0 else "Mountain"),
            ("EVENT_L", f"Layers: {self.layers.title()}"),
            ("EVENT_TAB", "Type an Angle or Distance"),
            ("EVENT_CTRL", "Angle Steps"),
            ("EVENT_SHIFT", "No Snapping"),
        )
        views.show_keys(context, keys)

    def _draw_world(self) -> None:
        stroke = self._stroke
        if self._preview:
            overlay.triangles(overlay.quad_triangles(self._preview.flap), overlay.theme("object_active", 0.35))
            overlay.lines(self._preview.edges, overlay.theme("axis_x" if self._preview.problem else "object_active"), 2)
        if stroke.start is not None:
            overlay.lines(stroke.shown(np.array([[stroke.start, stroke.end]])), (1, 1, 1, 1), 2)

    def _draw_pixels(self) -> None:
        pointer, stroke = self._pointer, self._stroke
        if pointer is None or pointer.region != bpy.context.region:
            return
        if stroke.snapped:
            x, y, w = pointer.view.project(stroke.shown(stroke.end[None]))[:3, 0]
            box = np.array([[x / w, y / w] * 2]) + 5 * overlay.ui_scale() * np.array([-1, -1, 1, 1])
            overlay.lines(overlay.outlines(overlay.box_corners(box)), (1, 1, 1, 1))
        problem = self._preview.problem if self._preview else ""
        if rows := self._typed.rows() + problem.replace(". ", ".\n").splitlines():
            overlay.label(pointer.pixel, rows)


class FoldTool(bpy.types.WorkSpaceTool):
    bl_idname = "flatwork.fold_tool"
    bl_label = "Fold"
    bl_description = "Draw lines on the active mesh, and fold it at each"
    bl_icon = "ops.mesh.bisect"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (("flatwork.fold", {"type": "LEFTMOUSE", "value": "PRESS"}, {"properties": [("pressed", True)]}),)

    @staticmethod
    def draw_settings(context: Context, layout: Any, tool: Any) -> None:
        options = tool.operator_properties("flatwork.fold")
        for name in ("gesture", "angle", "layers", *["count"] * (options.layers == "TOP")):
            layout.prop(options, name)
