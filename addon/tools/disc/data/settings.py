"""A disc's settings. They live on its object, and changing one rebuilds it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeGuard, cast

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
from bpy.types import Context, Image, Object, PropertyGroup

from ....core.disc.mapping import Fit, Mapping
from ....core.disc.outline import MAX_SIDES
from ....core.disc.shape import MAX_PARTS, MAX_SEGMENTS
from ....core.errors import FlatworkError
from ....host.language import OWN_SENSE
from ....host.storage import HIDDEN, NO_KEYS, RELATIVE_PATH, attempt_rebuild, owner_of, templates_property

# Above 0, so that a disc always has faces.
LEAST_RADIUS = 1e-6
LEAST_WIDTH = 1e-7
# The names are from when all discs were round.
SHAPES = (
    ("CIRCLE", "Filled", "All that is inside the outline", "MESH_CIRCLE", 0),
    ("RING", "Ring", "A band with a hole in the middle", "MESH_TORUS", 1),
    ("FAN", "Fan", "A slice from the center", "MESH_CONE", 2),
)
OUTLINES = (
    ("ROUND", "Round", "A circle", "MESH_CIRCLE", 0),
    ("POLYGON", "Polygon", "A regular polygon with its corners at the radius", "SEQ_CHROMA_SCOPE", 1),
    (
        "RECTANGLE",
        "Rectangle",
        "The picture's own proportions, with a longer side of twice the radius",
        "MESH_PLANE",
        2,
    ),
    ("ALPHA", "Traced", "Follow the picture's opaque pixels, with their holes and islands", "IMAGE_ALPHA", 3),
)
TOLERANCE = 1.5  # texels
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
_SMALL_LENGTH = {"min": 0, "step": 1, "precision": 3, **_LENGTH}
_COLOUR = {"size": 4, "min": 0, "max": 1, "subtype": "COLOR"}
SHARED: dict[str, tuple[Any, dict[str, Any]]] = {
    "shape": (EnumProperty, {"name": "Shape", "description": "The kind of disc", "items": SHAPES, **OWN_SENSE}),
    "outline": (
        EnumProperty,
        {"name": "Outline", "description": "The disc's outer edge", "items": OUTLINES, **OWN_SENSE},
    ),
    "sides": (
        IntProperty,
        {"name": "Sides", "description": "Of the polygon", "default": 6, "min": 3, "max": MAX_SIDES, "soft_max": 16}
        | OWN_SENSE,
    ),
    "corner_radius": (
        FloatProperty,
        {"name": "Corner Radius", "description": "Round the corners off, as far as the sides allow", **_SMALL_LENGTH},
    ),
    "tolerance": (
        FloatProperty,
        {
            "name": "Tolerance",
            "description": "How many pixels the outline may stand off the picture. More gives fewer vertices",
            "default": TOLERANCE,
            "min": 0,
            "soft_max": 20,
            "step": 10,
        },
    ),
    "border": (
        FloatProperty,
        {
            "name": "Border",
            "description": "The width of a band round the picture: inside the outline, or outside a traced one",
            **_SMALL_LENGTH,
            **OWN_SENSE,
        },
    ),
    "thickness": (
        FloatProperty,
        {"name": "Thickness", "description": "Toward the back, with a rim in the border's color", **_SMALL_LENGTH}
        | OWN_SENSE,
    ),
    "border_color": (
        FloatVectorProperty,
        {"name": "Border Color", "description": "Of the border and the rim", "default": (1, 1, 1, 1), **_COLOUR},
    ),
    "background_color": (
        FloatVectorProperty,
        {
            "name": "Background",
            "description": "Shows where the picture is transparent or ends. With an alpha of 0 there is none",
            "default": (1, 1, 1, 0),
            **_COLOUR,
        },
    ),
    "radius": (
        FloatProperty,
        {"name": "Radius", "description": "Outer radius", "default": 1, "min": LEAST_RADIUS, **_LENGTH},
    ),
    "width": (
        FloatProperty,
        {
            "name": "Width",
            "description": "From a ring's inner edge to its outer",
            "default": 0.25,
            "min": LEAST_WIDTH,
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


# The jobs read these settings, so they are imported only once a setting changes.


def _rebuild(self: "DiscSettings", _: Context) -> None:
    from ..jobs.build import rebuild

    attempt_rebuild(owner_of(self), self, rebuild)


def _refill(self: "DiscSettings", _: Context) -> None:
    from ..jobs.build import refill

    attempt_rebuild(owner_of(self), self, refill)


def _take_image(self: "DiscSettings", _: Context) -> None:
    from ..jobs.build import take_image

    attempt_rebuild(owner_of(self), self, take_image)


def _sprite_names(self: "DiscSettings", _: Context, __: str) -> list[str]:
    from ..jobs import source

    try:
        return list(source.atlas_of(self).frames) if self.atlas else []
    except FlatworkError:
        return []


def _animation_names(self: "DiscSettings", _: Context, __: str) -> list[str]:
    from ..jobs import source

    try:
        return source.animation_names(self)
    except FlatworkError:
        return []


def _switch_background(self: "DiscSettings", is_on: bool) -> None:
    self.background_color = (*self.background_color[:3], float(is_on))


# Only the fill animates, so nothing else offers a keyframe.
LIVE: dict[str, Any] = {"options": NO_KEYS, "update": _rebuild}


class DiscSettings(PropertyGroup):
    version: Annotated[
        int, IntProperty(description="The format of this disc's data; 0 on any other object", options=HIDDEN)
    ]
    fingerprint: Annotated[
        str, StringProperty(description="Of the mesh as last built, to notice hand edits", options=HIDDEN)
    ]
    problem: Annotated[str, StringProperty(description="Why the last change did not rebuild the disc", options=HIDDEN)]
    templates: Annotated[str, templates_property()]
    look: Annotated[str, StringProperty(description="What the material was last made from", options=HIDDEN)]
    overruled: Annotated[
        str, StringProperty(description="The change that a hand edit to the material kept out", options=HIDDEN)
    ]
    upright: Annotated[
        bool, BoolProperty(description="A photo is turned as its EXIF data says; not so in format 1", options=HIDDEN)
    ]

    border_look: Annotated[str, StringProperty(description="As the look, for the border", options=HIDDEN)]
    background_look: Annotated[str, StringProperty(description="As the look, for the background", options=HIDDEN)]
    border_slot: Annotated[int, IntProperty(description="Of the border's material, or 0", options=HIDDEN)]
    background_slot: Annotated[int, IntProperty(description="Of the background's material, or 0", options=HIDDEN)]
    traced_from: Annotated[str, StringProperty(description="The checksum of the opaque pixels", options=HIDDEN)]
    frame: Annotated[
        Sequence[float],
        FloatVectorProperty(
            description="Half the width and height of the outline's box, and the x and y of its center, in radii",
            size=4,
            default=(1, 1, 0, 0),
            options=HIDDEN,
        ),
    ]
    rig_of: Annotated[
        Object | None,
        PointerProperty(description="On a copy that plays a fill: its disc", type=bpy.types.Object, options=HIDDEN),
    ]

    outline: Annotated[Literal["ROUND", "POLYGON", "RECTANGLE", "ALPHA"], shared("outline", **LIVE)]
    sides: Annotated[int, shared("sides", **LIVE)]
    corner_angle: Annotated[
        float,
        FloatProperty(
            name="First Corner", description="Turn the polygon, from the sweep's start", subtype="ANGLE", **LIVE
        ),
    ]
    corner_radius: Annotated[float, shared("corner_radius", **LIVE)]
    tolerance: Annotated[float, shared("tolerance", **LIVE)]
    border: Annotated[float, shared("border", **LIVE)]
    thickness: Annotated[float, shared("thickness", **LIVE)]
    shape: Annotated[Literal["CIRCLE", "RING", "FAN"], shared("shape", **LIVE)]
    radius: Annotated[float, shared("radius", **LIVE)]
    width: Annotated[float, shared("width", **LIVE)]
    fill: Annotated[float, shared("fill", update=_refill)]
    segments: Annotated[int, shared("segments", **LIVE)]
    start_angle: Annotated[float, shared("start_angle", **LIVE)]
    clockwise: Annotated[bool, shared("clockwise", **LIVE)]
    parts: Annotated[
        int,
        IntProperty(
            name="Parts", description="Split the ring into equal parts", default=1, min=1, max=MAX_PARTS, **LIVE
        ),
    ]
    gap: Annotated[
        float,
        FloatProperty(name="Gap", description="The space between two parts", default=0.05, min=0, **_LENGTH, **LIVE),
    ]
    round_caps: Annotated[
        bool, BoolProperty(name="Round Caps", description="Round both ends of each part, within its sweep", **LIVE)
    ]

    image: Annotated[
        Image | None,
        PointerProperty(name="Image", description="The picture", type=bpy.types.Image, update=_take_image),
    ]
    atlas: Annotated[
        str,
        StringProperty(
            name="Atlas",
            description="A sprite atlas, which names the image: JSON, Starling .xml, Cocos .plist or libGDX .atlas",
            subtype="FILE_PATH",
            options=RELATIVE_PATH,
            update=LIVE["update"],
        ),
    ]
    sprite: Annotated[
        str,
        StringProperty(
            name="Sprite", description="A frame of the atlas", search=_sprite_names, search_options=set(), **LIVE
        ),
    ]
    use_pivot: Annotated[
        bool,
        BoolProperty(
            name="Origin at Pivot",
            description="Put the origin of a rectangle or a traced sprite where the atlas has its pivot",
            default=True,
            **LIVE,
        ),
    ]
    animation: Annotated[
        str,
        StringProperty(
            name="Animation",
            description="A tag or a numbered run of sprites to play, or a row of a plain sheet",
            search=_animation_names,
            search_options=set(),
            **LIVE,
        ),
    ]
    sprite_rate: Annotated[
        float,
        FloatProperty(
            name="Rate",
            **OWN_SENSE,
            description="Sprites a second, where the atlas gives no timing",
            default=12,
            min=0.01,
            max=1000,
            step=100,
            **LIVE,
        ),
    ]
    first_frame: Annotated[
        int, IntProperty(name="Start Frame", description="The frame at which the first sprite shows", default=1, **LIVE)
    ]
    loop: Annotated[
        bool, BoolProperty(name="Loop", description="Play again and again, or else hold the last", default=True, **LIVE)
    ]
    columns: Annotated[
        int, IntProperty(name="Columns", description="Of a plain sprite sheet", default=1, min=1, max=4096, **LIVE)
    ]
    rows: Annotated[
        int, IntProperty(name="Rows", description="Of a plain sprite sheet", default=1, min=1, max=4096, **LIVE)
    ]
    cell: Annotated[
        int, IntProperty(name="Cell", description="Counted from 0 at the top left, row by row", min=0, **LIVE)
    ]

    fit: Annotated[Fit, shared("fit", **LIVE)]
    mapping: Annotated[Mapping, shared("mapping", **LIVE)]
    pan: Annotated[
        Sequence[float],
        FloatVectorProperty(
            name="Pan", description="Move the image, in diameters", size=2, step=1, subtype="XYZ", **LIVE
        ),
    ]
    zoom: Annotated[
        float, FloatProperty(name="Zoom", description="Enlarge the image", default=1, min=0.001, max=1000, **LIVE)
    ]
    rotation: Annotated[
        float, FloatProperty(name="Rotation", description="Turn the image counter-clockwise", subtype="ANGLE", **LIVE)
    ]
    repeat: Annotated[
        int, IntProperty(name="Repeat", description="Copies of a whole image around the turn", default=1, min=1, **LIVE)
    ]

    tint: Annotated[
        Sequence[float],
        FloatVectorProperty(name="Tint", description="Multiplies the image", default=(1, 1, 1, 1), **_COLOUR, **LIVE),
    ]
    border_color: Annotated[Sequence[float], shared("border_color", **LIVE)]
    background_color: Annotated[Sequence[float], shared("background_color", **LIVE)]
    use_background: Annotated[
        bool,
        BoolProperty(
            name="Background",
            description="Show a color where the picture is transparent or ends",
            get=lambda self: self.background_color[3] > 0,
            set=_switch_background,
            options=NO_KEYS,
        ),
    ]
    shading: Annotated[
        Literal["SHADELESS", "LIT"],
        EnumProperty(name="Shading", description="Whether light changes the colors", items=SHADINGS, **LIVE),
    ]
    alpha_mode: Annotated[
        Literal["AUTO", "OPAQUE", "CUTOUT", "BLEND"],
        EnumProperty(name="Alpha", description="How transparency shows", items=ALPHA_MODES, **LIVE),
    ]
    filtering: Annotated[
        Literal["LINEAR", "NEAREST"],
        EnumProperty(name="Filtering", description="How pixels are enlarged", items=FILTERS, **LIVE),
    ]


class DiscSceneSettings(PropertyGroup):
    image: Annotated[
        Image | None, PointerProperty(name="Image", description="The image for new discs", type=bpy.types.Image)
    ]


def disc_settings(obj: Object) -> DiscSettings:
    return cast(Any, obj).flatwork_disc


def disc_scene_settings() -> DiscSceneSettings:
    return cast(Any, bpy.context.scene).flatwork_disc


def is_disc(obj: Object | None) -> TypeGuard[Object]:
    return bool(obj and obj.type == "MESH" and obj.is_property_set("flatwork_disc") and disc_settings(obj).version)


CLASSES = (DiscSettings, DiscSceneSettings)
