"""A disc's settings. They live on its object, and changing one rebuilds it."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ...core.disc.shape import MAX_PARTS, MAX_SEGMENTS
from ...core.errors import FlatworkError
from ...host.language import OWN_SENSE
from ...host.storage import HIDDEN, RELATIVE_PATH, STILL, on_change
from . import source
from .build import rebuild, refill, take_image

SHAPES = (
    ("CIRCLE", "Circle", "A filled circle", "MESH_CIRCLE", 0),
    ("RING", "Ring", "A band with a hole in the middle", "MESH_TORUS", 1),
    ("FAN", "Fan", "A slice of a circle", "MESH_CONE", 2),
)
FITS = (
    ("COVER", "Cover", "Fill the disc, cropping the image's longer side"),
    ("CONTAIN", "Contain", "Fit the image's longer side to the diameter. The disc ends where the image does"),
    ("STRETCH", "Stretch", "Fit both sides of the image to the diameter"),
)
MAPPINGS = (
    ("PLANAR", "Planar", "Lay the image flat across the disc"),
    ("POLAR", "Polar", "Wrap the image around the turn, its bottom at the inner edge"),
)
SHADINGS = (
    ("SHADELESS", "Shadeless", "Show the image's own colors, whatever the light"),
    ("LIT", "Lit", "Take light and shadow from the scene"),
)
ALPHA_MODES = (
    ("AUTO", "Automatic", "Choose by the image's alpha"),
    ("OPAQUE", "Opaque", "Ignore alpha"),
    ("CUTOUT", "Cut-out", "Show the pixels that are at least half opaque, and hide the others"),
    ("BLEND", "Blended", "Show partial transparency"),
)
FILTERS = (("LINEAR", "Linear", "Blend between pixels"), ("NEAREST", "Nearest", "Keep pixels sharp, for pixel art"))

# What the add operator and the disc itself both offer: the kind of property, and its definition.
_LENGTH = {"subtype": "DISTANCE", "unit": "LENGTH"}
SHARED: dict[str, tuple[Any, dict[str, Any]]] = {
    "shape": (EnumProperty, {"name": "Shape", "description": "The kind of disc", "items": SHAPES, **OWN_SENSE}),
    "radius": (FloatProperty, {"name": "Radius", "description": "Outer radius", "default": 1, "min": 1e-6, **_LENGTH}),
    "width": (
        FloatProperty,
        {
            "name": "Width",
            "description": "From a ring's inner edge to its outer",
            "default": 0.25,
            "min": 1e-7,
            **_LENGTH,
        },
    ),
    "fill": (
        FloatProperty,
        {"name": "Fill", "description": "The share of a turn", "default": 1, "min": 0, "max": 1, "subtype": "FACTOR"},
    ),
    "segments": (
        IntProperty,
        {
            "name": "Segments",
            "description": "In a whole turn",
            "default": 64,
            "min": 3,
            "max": MAX_SEGMENTS,
            "soft_max": 512,
        },
    ),
    "start_angle": (
        FloatProperty,
        {"name": "Start", "description": "Where the sweep starts, from +X", "subtype": "ANGLE"},
    ),
    "clockwise": (BoolProperty, {"name": "Clockwise", "description": "Sweep clockwise, seen from the front"}),
    "fit": (EnumProperty, {"name": "Fit", "description": "How the image is sized to the disc", "items": FITS}),
    "mapping": (EnumProperty, {"name": "Mapping", "description": "How the image lies on the disc", "items": MAPPINGS}),
}


def shared(name: str, **more: Any) -> Any:
    kind, definition = SHARED[name]
    return kind(**definition, **more)


def _sprite_names(self: Any, _: Context, __: str) -> list[str]:
    try:
        return list(source.atlas_of(self).frames) if self.atlas else []
    except FlatworkError:
        return []


# Only the fill animates, so nothing else offers a keyframe.
LIVE: dict[str, Any] = {"options": STILL, "update": on_change(rebuild, "flatwork_disc")}


class DiscSettings(PropertyGroup):
    version: IntProperty(description="The format of this disc's data; 0 on any other object", options=HIDDEN)
    fingerprint: StringProperty(description="Of the mesh as last built, to notice hand edits", options=HIDDEN)
    problem: StringProperty(description="Why the last change did not rebuild the disc", options=HIDDEN)
    look: StringProperty(description="What the material was last made from", options=HIDDEN)
    overruled: StringProperty(description="The change that a hand edit to the material kept out", options=HIDDEN)
    upright: BoolProperty(description="A photo is turned as its EXIF data says; not so in format 1", options=HIDDEN)

    shape: shared("shape", **LIVE)
    radius: shared("radius", **LIVE)
    width: shared("width", **LIVE)
    fill: shared("fill", update=on_change(refill, "flatwork_disc"))
    segments: shared("segments", **LIVE)
    start_angle: shared("start_angle", **LIVE)
    clockwise: shared("clockwise", **LIVE)
    parts: IntProperty(
        name="Parts", description="Split the ring into equal parts", default=1, min=1, max=MAX_PARTS, **LIVE
    )
    gap: FloatProperty(name="Gap", description="The space between two parts", default=0.05, min=0, **_LENGTH, **LIVE)
    round_caps: BoolProperty(name="Round Caps", description="Round both ends of each part, within its sweep", **LIVE)

    image: PointerProperty(
        name="Image", description="The picture", type=bpy.types.Image, update=on_change(take_image, "flatwork_disc")
    )
    atlas: StringProperty(
        name="Atlas",
        description="A sprite atlas JSON file, which then names the image",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
        update=LIVE["update"],
    )
    sprite: StringProperty(
        name="Sprite", description="A frame of the atlas", search=_sprite_names, search_options=set(), **LIVE
    )
    columns: IntProperty(name="Columns", description="Of a plain sprite sheet", default=1, min=1, max=4096, **LIVE)
    rows: IntProperty(name="Rows", description="Of a plain sprite sheet", default=1, min=1, max=4096, **LIVE)
    cell: IntProperty(name="Cell", description="Counted from 0 at the top left, row by row", min=0, **LIVE)

    fit: shared("fit", **LIVE)
    mapping: shared("mapping", **LIVE)
    pan: FloatVectorProperty(
        name="Pan", description="Move the image, in diameters", size=2, step=1, subtype="XYZ", **LIVE
    )
    zoom: FloatProperty(name="Zoom", description="Enlarge the image", default=1, min=0.001, max=1000, **LIVE)
    rotation: FloatProperty(name="Rotation", description="Turn the image counter-clockwise", subtype="ANGLE", **LIVE)
    repeat: IntProperty(name="Repeat", description="Copies of a whole image around the turn", default=1, min=1, **LIVE)

    tint: FloatVectorProperty(
        name="Tint",
        description="Multiplies the image",
        size=4,
        default=(1, 1, 1, 1),
        min=0,
        max=1,
        subtype="COLOR",
        **LIVE,
    )
    shading: EnumProperty(name="Shading", description="Whether light changes the colors", items=SHADINGS, **LIVE)
    alpha_mode: EnumProperty(name="Alpha", description="How transparency shows", items=ALPHA_MODES, **LIVE)
    filtering: EnumProperty(name="Filtering", description="How pixels are enlarged", items=FILTERS, **LIVE)


class DiscSceneSettings(PropertyGroup):
    image: PointerProperty(name="Image", description="The image for new discs", type=bpy.types.Image)


CLASSES = (DiscSettings, DiscSceneSettings)
