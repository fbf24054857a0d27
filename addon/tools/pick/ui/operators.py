"""The pick tool's operators. Pick itself takes a pixel, or puts the tool in the user's hand."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ....core.errors import FlatworkError
from ....core.jobs import Job
from ....core.messages import Message
from ....host.alphas import Alphas
from ....host.language import OWN_SENSE
from ....host.operators import FRESH, BrowsingJob, FileOperator, Operator, Writing
from ....host.scene import active_object, by_name, selected_objects
from ..data.settings import pick_settings
from ..jobs import viewport
from ..jobs.export_shapes import LEAST_TOLERANCE, exporting
from ..jobs.hit_map import bake_hit_map, preview_of
from ..jobs.query import passed_over, view_of
from ..jobs.selection import choose
from ..jobs.stack import stack_at
from ..jobs.tag_points import tag_points
from ..jobs.visibility import rendered
from . import toolbar


class FLATWORK_OT_pick(Operator):
    """Take the Pick tool, which selects and moves what shows under the pointer, through holes and transparent texels"""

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
    put_down: BoolProperty(description="Only end what the panel's button began", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.mode in toolbar.MODES else "Pick works in Object Mode, Pose Mode and Edit Mode"

    def run(self, context: Context) -> str:
        if context.mode not in ("OBJECT", "EDIT_MESH"):
            raise FlatworkError("A pixel can be picked in Object Mode and mesh Edit Mode.")
        now = viewport.shared()
        now.look(view_of(by_name(bpy.data.objects, self.camera, "camera"), **self.given("size")), None)
        now.picker.alphas = Alphas()  # a script can change pixels without any word from Blender
        layer = choose(
            stack_at(now.picker, self.pixel, self.alpha, self.backfaces), "EXTEND" if self.extend else "SET", step=False
        )
        now.only_selection_changed()
        return Message("Picked {}.", layer.title) if layer else "Nothing is there."

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.given("pixel") or bpy.app.background:
            return self.execute(context)
        if self.put_down and not pick_settings().put_aside:
            return {"PASS_THROUGH"}
        (toolbar.put_down if toolbar.in_hand(context) else toolbar.take)(context)
        return {"CANCELLED"}  # there is nothing to undo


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
        self.warn(passed_over())
        return Message("Wrote {}.", ", ".join(path.name for path in (*written, preview_of(written[0]))))


class FLATWORK_OT_export_shapes(Writing, BrowsingJob):
    """Write the outline of all that shows through the camera: a clickable SVG map, or JSON for an engine's colliders"""

    bl_idname = "flatwork.export_shapes"
    bl_label = "Export Click Shapes"

    filter_glob: StringProperty(default="*.svg;*.json", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="For a name without one of these endings",
        items=(
            ("SVG", "SVG", "A map that can be clicked in a browser"),
            ("JSON", "JSON", "Outlines and their convex parts"),
        ),
    )
    by: EnumProperty(
        name="Shapes",
        description="What gets a shape",
        items=(("OBJECT", "Objects", "One for each object"), ("FACE", "Faces", "One for each face")),
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="How many pixels an outline may be off. More gives fewer vertices",
        default=1,
        min=LEAST_TOLERANCE,
        soft_max=10,
    )
    only_selected: BoolProperty(name="Only Selected", description="As if the other objects were not there", **OWN_SENSE)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.scene.camera else "The scene needs a camera"

    def suffixes(self) -> tuple[str, ...]:
        return f".{self.format.lower()}", ".svg", ".json"

    def suggest(self, context: Context) -> None:
        self.filepath = f"shapes.{self.format.lower()}"

    def check(self, context: Context) -> bool:
        """In the browser, choosing a format changes the name's ending."""
        before = getattr(self, "_format", self.format)
        self._format = self.format
        if before != self.format and self.filepath.lower().endswith(f".{before.lower()}"):
            self.filepath = self.filepath[: -len(before)] + self.format.lower()
            return True
        return super().check(context)

    def job(self, context: Context) -> Job[str]:
        options = pick_settings()
        self.check(context)
        is_rendered = rendered()
        objects = [obj for obj in selected_objects(context) if is_rendered(obj, obj)] if self.only_selected else None
        path = yield from exporting(
            self.filepath, objects, None, None, options.alpha, self.tolerance, self.by, options.backfaces
        )
        self.warn("" if self.only_selected else passed_over())
        return Message("Wrote {}.", path.name)


def _point_objects(context: Context) -> list[Object]:
    return [obj for obj in selected_objects(context) if obj != context.object and obj.type in ("MESH", "POINTCLOUD")]


CLASSES = (FLATWORK_OT_pick, FLATWORK_OT_tag_points, FLATWORK_OT_bake_hit_map, FLATWORK_OT_export_shapes)
