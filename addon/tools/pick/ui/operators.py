"""The pick tool's operators. Pick itself takes a pixel, or lets the user click."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ....core.messages import Message
from ....host import views
from ....host.operators import FRESH, NAVIGATION, FileOperator, ModalOperator, Operator, Writing
from ....host.scene import active_object, by_name, selected_objects
from ..data.settings import pick_settings
from ..jobs.hit_map import bake_hit_map
from ..jobs.picker import shared
from ..jobs.query import view_of
from ..jobs.selection import choose
from ..jobs.stack import Layer, stack_at
from ..jobs.tag_points import tag_points
from . import hover

KEYS = (
    ("MOUSE_LMB", "Select; Again for the One Behind"),
    ("EVENT_SHIFT", "Extend"),
    ("EVENT_G", "Grid"),
    ("EVENT_ESC", "Done"),
)


class FLATWORK_OT_pick(ModalOperator):
    """Click in the viewport to select the face that shows there, through holes and transparent texels"""

    bl_idname = "flatwork.pick"
    bl_label = "Pick"
    bl_options = {"UNDO"}

    pixel: FloatVectorProperty(
        name="Pixel", description="From the bottom left of the camera's frame", size=2, options=FRESH
    )
    camera: StringProperty(name="Camera", description="An object's name. By default the scene's camera", options=FRESH)
    size: FloatVectorProperty(
        name="Size", description="Of the frame. By default the render size", size=2, options=FRESH
    )
    alpha: FloatProperty(
        name="Alpha Threshold", description="Texels with less alpha are a miss", min=0, max=1, options=FRESH
    )
    backfaces: BoolProperty(name="Back Faces", description="Hit faces that look away", default=True, options=FRESH)
    extend: BoolProperty(name="Extend", description="Add to the selection", options=FRESH)
    pressed: BoolProperty(description="Pick once, at this very click", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.mode in ("OBJECT", "EDIT_MESH") else "Pick works in Object Mode and mesh Edit Mode"

    def run(self, context: Context) -> str:
        hover.refresh(shared(), view_of(by_name(bpy.data.objects, self.camera, "camera"), **self.given("size")))
        return _describe(choose(stack_at(shared(), self.pixel, self.alpha, self.backfaces), self.extend, step=False))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("pixel") or bpy.app.background:
            return self.execute(context)
        if self.pressed:
            pointer = views.pointer(context, event, context.region)
            return self._click(pointer, event) if pointer else {"CANCELLED"}
        self.begin(context)
        self._clicked = False
        hover.shared().chosen = None
        views.show_keys(context, KEYS)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        pressed = event.value == "PRESS"
        if self.escapes(event) or (event.type == "RET" and pressed) or self.unavailable(context):
            self.cancel(context)
            return {"FINISHED" if self._clicked else "CANCELLED"}
        if event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        pointer = views.pointer(context, event)
        if event.type == "G" and pressed and pointer:
            pick_settings().show_grid ^= True
        if self.attempt(lambda: hover.shared().move(pointer)) == {"CANCELLED"}:
            self.cancel(context)
            return {"CANCELLED"}
        views.redraw()
        if pointer is None or event.alt:  # the panels stay in use, and Alt with a click may turn the view
            return {"PASS_THROUGH"}
        if event.type == "LEFTMOUSE" and pressed:
            self._clicked |= self._click(pointer, event) == {"FINISHED"}
        return {"RUNNING_MODAL"}

    def _click(self, pointer: views.Pointer, event: Event) -> set[str]:
        views.redraw()
        return self.attempt(lambda: _describe(hover.shared().click(pointer, event.shift)))


def _describe(layer: Layer | None) -> str:
    return Message("Picked {}.", layer.title) if layer else "Nothing is there."


class FLATWORK_OT_tag_points(Operator):
    """Write on each point of the other selected object which face of the active mesh it lies over"""

    bl_idname = "flatwork.tag_points"
    bl_label = "Tag Points by Region"

    name: StringProperty(name="Attribute", description="The integer attribute to write", default="region")

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        ready = context.object and context.object.type == "MESH" and len(_point_objects(context)) == 1
        return None if ready else "Select one mesh or point cloud, and then the mesh of regions"

    def run(self, context: Context) -> str:
        faces = tag_points(_point_objects(context)[0], active_object(context), name=self.name)
        return Message("{:,} of {:,} points lie in a region.", (faces >= 0).sum(), len(faces))


class FLATWORK_OT_bake_hit_map(Writing, FileOperator):
    """Write an image through the camera in which each pixel holds the id of what is there, with a JSON legend"""

    bl_idname = "flatwork.bake_hit_map"
    bl_label = "Bake Hit Map"

    filter_glob: StringProperty(default="*.png", options={"HIDDEN"})
    by: EnumProperty(
        name="Identify",
        description="What gets an id",
        items=(("OBJECT", "Objects", "One for each object and instance"), ("FACE", "Faces", "One for each face")),
    )

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.scene.camera else "The scene needs a camera"

    def suggest(self, context: Context) -> None:
        self.filepath = "hit_map.png"

    def run(self, context: Context) -> str:
        options = pick_settings()
        written = bake_hit_map(self.filepath, by=self.by, alpha=options.alpha, backfaces=options.backfaces)
        return Message("Wrote {}.", ", ".join(path.name for path in written))


def _point_objects(context: Context) -> list[Object]:
    return [obj for obj in selected_objects(context) if obj != context.object and obj.type in ("MESH", "POINTCLOUD")]


CLASSES = (FLATWORK_OT_pick, FLATWORK_OT_tag_points, FLATWORK_OT_bake_hit_map)
