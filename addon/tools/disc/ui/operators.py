"""The operators that add discs, and the one that settles a hand edit."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.object_utils import AddObjectHelper, add_object_align_init
from mathutils import Matrix, Vector

from ....core.errors import FlatworkError
from ....core.geometry import transform
from ....core.messages import Message, listed
from ....formats import atlas
from ....host import mesh as meshes
from ....host import panels, views
from ....host.language import CONTEXT
from ....host.operators import FRESH, FileOperator, Operator, ViewportDrop
from ....host.scene import active_object, by_name
from ....host.storage import check_writable, quietly
from ..data.settings import SHARED, disc_settings, is_disc, shared
from ..jobs import keyed_fill
from ..jobs.build import rebuild
from ..jobs.create import PICTURE_SUFFIXES, add_disc, add_discs
from .panel import outline_settings, traces_to_nothing

# A new token's, in radii; and its border in gold and its background in slate.
TOKEN_BORDER = 0.08
TOKEN_THICKNESS = 0.1
TOKEN_COLOURS = ((0.58, 0.36, 0.04, 1), (0.03, 0.04, 0.06, 1))


class DiscArguments(AddObjectHelper):
    shape: shared("shape")
    outline: shared("outline", options=FRESH)
    sides: shared("sides")
    corner_radius: shared("corner_radius", options=FRESH)
    tolerance: shared("tolerance")
    border: shared("border", options=FRESH)
    border_color: shared("border_color", options=FRESH)
    background_color: shared("background_color", options=FRESH)
    thickness: shared("thickness", options=FRESH)
    radius: shared("radius")
    width: shared("width", options=FRESH)
    fill: shared("fill", options=FRESH)
    segments: shared("segments")
    start_angle: shared("start_angle")
    clockwise: shared("clockwise")
    fit: shared("fit")
    mapping: shared("mapping")
    location: FloatVectorProperty(
        name="Location", description="By default the 3D cursor", subtype="TRANSLATION", options=FRESH
    )
    rotation: FloatVectorProperty(name="Rotation", description="Of the new object", subtype="EULER", options=FRESH)
    as_token: BoolProperty(
        description="Start with a border, a background and a thickness", options={"HIDDEN", "SKIP_SAVE"}
    )

    def arguments(self: Any) -> dict[str, Any]:
        """The arguments for `add_disc`. Defaults that depend on others are set, so that the redo panel shows them."""
        if self.as_token and not self.given("border"):
            self.border, self.thickness = TOKEN_BORDER * self.radius, TOKEN_THICKNESS * self.radius
            self.border_color, self.background_color = TOKEN_COLOURS
        if not self.properties.is_property_set("fill"):
            self.fill = 0.25 if self.shape == "FAN" else 1
        if not self.properties.is_property_set("width"):
            self.width = self.radius / 4
        elif self.options.is_repeat:
            self.width = min(self.width, self.radius)
        return {name: getattr(self, name) for name in SHARED}

    def placement(self: Any, context: Context) -> Matrix:
        """The new object's transform. Blender's helper overrules `align` unless `rotation` is set too."""
        if self.align == "VIEW" and not views.in_viewport(context):
            raise FlatworkError("Aligning to the view needs a 3D viewport.")
        if self.given("align"):
            self.rotation = tuple(self.rotation)
        return add_object_align_init(context, self)

    def draw_arguments(self: Any, *placing: str) -> None:
        layout = panels.split(self.layout)
        panels.props(layout, self, "outline", *outline_settings(self), "shape", "radius")
        panels.props(layout, self, "width" if self.shape == "RING" else None, "fill", "start_angle", "clockwise")
        panels.props(layout, self, "border", "thickness", "border_color", "background_color")
        panels.props(layout, self, "segments", *(() if self.outline == "ALPHA" else ("mapping", "fit")), *placing)

    def warn_of_empty(self: Any, discs: list[Object]) -> None:
        if empty := [disc.name for disc in discs if traces_to_nothing(disc)]:
            self.warn(Message("There are no opaque pixels to trace in {}.", listed(empty)))


class FLATWORK_OT_add_disc(Operator, DiscArguments):
    """Add a new disc that shows the active image"""

    bl_idname = "flatwork.add_disc"
    bl_label = "Add Disc"
    bl_translation_context = CONTEXT

    image: StringProperty(name="Image", description="An image's name. By default the active image", options=FRESH)
    atlas: StringProperty(name="Atlas", description="A sprite atlas", subtype="FILE_PATH", options=FRESH)
    sprite: StringProperty(name="Sprite", description="A frame of the atlas", options=FRESH)
    animation: StringProperty(name="Animation", description="A tag or a numbered run of the atlas", options=FRESH)
    name: StringProperty(name="Name", description="By default the image's", options=FRESH)
    collection: StringProperty(name="Collection", description="By default the active one", options=FRESH)

    uncovered: BoolProperty(
        description="Put it on top of a small object that would hide it", options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.properties.is_property_set("radius"):  # as Blender's own primitives do
            self.radius = 1 / context.scene.unit_settings.scale_length
        if self.uncovered and not self.given("location"):
            self.location = _uncovered(context, self.radius)
        return self.execute(context)

    def run(self, context: Context) -> str:
        matrix = self.placement(context)
        disc = add_disc(
            by_name(bpy.data.images, self.image, "image"),
            collection=by_name(bpy.data.collections, self.collection, "collection"),
            **self.given("atlas", "sprite", "animation", "name"),
            **self.arguments(),
        )
        disc.matrix_world = matrix
        self.warn_of_empty([disc])
        image = disc_settings(disc).image
        return Message("Added '{}'.", disc.name) + (
            views.show_textures(context) if image else " No image is active, so it is plain."
        )

    def draw(self, context: Context) -> None:
        panels.split(self.layout).prop_search(self, "image", bpy.data, "images")
        self.draw_arguments("align", "location", "rotation")


def _uncovered(context: Context, radius: float) -> Vector:
    """The 3D cursor, raised clear of an object of about the disc's size that it is in, such as the default cube."""
    place = context.scene.cursor.location.copy()
    for obj in context.visible_objects or ():
        corners = transform(np.array(obj.matrix_world), np.array(obj.bound_box))
        low, high = corners.min(axis=0), corners.max(axis=0)
        if obj.type == "MESH" and ((low < place) & (high > place) & (high - low < 4 * radius)).all():
            place.z = high[2] + radius / 10
    return place


class FLATWORK_OT_add_discs(FileOperator, DiscArguments):
    """Add a grid of discs: one for each chosen image, and one for each sprite of a chosen atlas"""

    bl_idname = "flatwork.add_discs"
    bl_label = "Discs from Files"

    directory: StringProperty(description="The files' folder", subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(
        default=";".join(f"*{own}" for own in (*PICTURE_SUFFIXES, ".mp4", ".mov", ".webm", *atlas.SUFFIXES)),
        options={"HIDDEN"},
    )

    def run(self, context: Context) -> str:
        paths = [Path(self.directory, file.name) for file in self.files if file.name]
        if not paths:
            raise FlatworkError("Choose at least one image or atlas file.")
        if self.options.is_invoke and not (self.given("outline") or self.as_token) and all(map(atlas.is_atlas, paths)):
            self.outline = "RECTANGLE"  # a circle would crop each sprite
        matrix = self.placement(context)
        discs = add_discs(paths, location=(0, 0, 0), **self.arguments())
        for disc in discs:
            disc.matrix_world = matrix @ disc.matrix_basis
        self.warn_of_empty(discs)
        return Message("Discs added: {}.", len(discs)) + views.show_textures(context)

    def draw(self, context: Context) -> None:
        self.draw_arguments("align")


class FLATWORK_FH_discs(ViewportDrop):
    bl_label = "Discs"
    bl_import_operator = "flatwork.add_discs"
    bl_file_extensions = ";".join((*PICTURE_SUFFIXES, ".json", ".xml", ".plist", ".atlas"))


class FLATWORK_OT_settle_disc(Operator):
    bl_idname = "flatwork.settle_disc"
    bl_label = "Settle Disc"

    action: EnumProperty(
        name="Action",
        description="What to keep: the mesh or the settings",
        items=(
            ("APPLY", "Apply", "Keep the mesh as it is, as a plain mesh without disc settings"),
            ("DISCARD", "Discard Edits", "Build the mesh again from the disc's settings"),
        ),
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return bpy.types.UILayout.enum_item_description(properties, "action", properties.action)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if is_disc(context.object) else "The active object is not a disc"

    def run(self, context: Context) -> None:
        obj = active_object(context)
        check_writable(obj, disc_settings(obj))
        with meshes.object_mode(obj), quietly():
            if self.action == "DISCARD":
                rebuild(obj, discard_edits=True)
                return
            if modifier := keyed_fill.modifier_of(obj):
                keyed_fill.freeze(obj, modifier)
            disc_settings(obj).version = 0


CLASSES = (FLATWORK_OT_add_disc, FLATWORK_OT_add_discs, FLATWORK_FH_discs, FLATWORK_OT_settle_disc)
