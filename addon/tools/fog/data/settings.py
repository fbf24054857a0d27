"""The settings of a fog plane, and the scene's choice of one."""

from collections.abc import Callable, Sequence
from math import pi
from typing import Annotated, Any, Literal, cast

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
from bpy.types import Collection, Context, Image, Material, NodeTree, Object, PropertyGroup

from ....core.fog.texels import MAX_TEXELS
from ....host.language import OWN_SENSE
from ....host.mesh import longest_side
from ....host.storage import HIDDEN, NO_KEYS, RELATIVE_PATH, attempt_rebuild, owner_of, templates_property
from .roles import INPUT, NOTED

SIGHTS = (
    ("LEVEL", "Level", "Look horizontally: the walls are the obstacles' cross-section at eye height"),
    ("HEIGHT", "Height", "Look in 3D at the ground: over low walls, through windows, not past hills"),
)
SURFACES = (
    ("AUTO", "Automatic", "Above the plane if it has a material of its own, else on the plane"),
    ("PLANE", "The Plane", "The fog becomes the plane's material"),
    ("ABOVE", "Above", "The fog shows on a child plane"),
    ("OBJECTS", "The Level", "The fog shows on floors, walls and props themselves, right from any camera"),
)


def _show_again(self: "FogSettings", _: Context) -> None:
    from ..jobs.display import refresh  # which reads these settings

    attempt_rebuild(owner_of(self), self, refresh)


# A setting that only changes how the bake shows.
SHOWN: dict[str, Any] = {"options": NO_KEYS, "update": _show_again}


def _choose(_: PropertyGroup, __: Context) -> None:
    from ..jobs.covering import show_chosen  # which reads these settings

    show_chosen()


def _is_mesh(_: PropertyGroup, obj: Object) -> bool:
    return obj.type == "MESH"


def _length(key: str, name: str, description: str, share: Callable[["FogSettings"], float], **more: Any) -> Any:
    """A length that follows the plane's size, as a `share` of its longer side, until it is set."""

    def get(self: "FogSettings") -> float:
        return value if (value := getattr(self, key)) >= 0 else share(self) * longest_side(owner_of(self))

    def put(self: "FogSettings", value: float) -> None:
        setattr(self, key, value)

    return FloatProperty(
        name=name,
        description=description,
        min=0,
        step=1,
        precision=3,
        subtype="DISTANCE",
        get=get,
        set=put,
        **INPUT,
        **more,
    )


def _unset() -> Any:
    return FloatProperty(description="Below 0 while the default holds", default=-1, options=HIDDEN)


def _kept(description: str, kind: Any) -> Any:
    return PointerProperty(description=description, type=kind, options=HIDDEN)


def _colour(name: str, default: tuple[float, ...]) -> Any:
    description = f"The color and opacity of the fog where the map is {name.lower()}"
    return FloatVectorProperty(
        name=name, description=description, size=4, default=default, min=0, max=1, subtype="COLOR", **SHOWN
    )


class FogSettings(PropertyGroup):
    obstacles: Annotated[
        Collection | None,
        PointerProperty(
            name="Obstacles", description="The objects that block sight", type=bpy.types.Collection, **NOTED
        ),
    ]
    units: Annotated[
        Collection | None,
        PointerProperty(
            name="Hidden Until Seen",
            description="Objects to key so that they show only while seen",
            type=bpy.types.Collection,
        ),
    ]
    team: Annotated[int, IntProperty(name="Seen by Team", description="Whose viewers clear this fog", min=0, **INPUT)]
    resolution: Annotated[
        int,
        IntProperty(
            name="Resolution",
            description="Texels along the longer side",
            default=1024,
            min=1,
            max=MAX_TEXELS,
            **INPUT,
        ),
    ]
    sight: Annotated[
        Literal["LEVEL", "HEIGHT"],
        EnumProperty(name="Sight", description="How viewers look", items=SIGHTS, **INPUT, **OWN_SENSE),
    ]
    ground: Annotated[
        Object | None,
        PointerProperty(
            name="Ground",
            description="A terrain mesh. By default the plane",
            type=bpy.types.Object,
            poll=_is_mesh,
            **NOTED,
        ),
    ]
    target_height: Annotated[
        float,
        FloatProperty(
            name="Target Height", description="Of the points looked at, above the ground", subtype="DISTANCE", **INPUT
        ),
    ]
    use_scatter: Annotated[
        bool,
        BoolProperty(
            name="Scatter Blocks",
            description="What the plane or the ground scatters on itself, such as trees, is among the obstacles",
            **INPUT,
        ),
    ]
    storey_height: Annotated[
        float,
        FloatProperty(
            name="Storey Height",
            description="Only eyes, lamps and surfaces from the plane up to here belong to it. 0 takes in all heights",
            min=0,
            subtype="DISTANCE",
            **INPUT,
        ),
    ]
    dark: Annotated[
        bool,
        BoolProperty(name="Darkness", description="Viewers see only what a lamp lights, or by dark vision", **INPUT),
    ]
    blur: Annotated[
        float, _length("set_blur", "Blur", "How far the edge softens, inward", lambda self: 3 / self.resolution)
    ]
    reveal: Annotated[
        float,
        _length("set_reveal", "Reveal Walls", "How far sight enters an obstacle", lambda self: 6 / self.resolution),
    ]
    weld: Annotated[
        float, _length("set_weld", "Weld Gaps", "Close gaps between walls up to this wide", lambda _: 1 / 2000)
    ]
    accumulate: Annotated[
        bool, BoolProperty(name="Keep Explored", description="A still bake adds to what is explored already", **INPUT)
    ]

    directory: Annotated[
        str,
        StringProperty(
            name="Folder",
            description="For the frames. By default beside the .blend",
            subtype="DIR_PATH",
            options=RELATIVE_PATH,
        ),
    ]
    fade: Annotated[
        int,
        IntProperty(
            name="Fade Frames",
            description="Frames that the fog takes to clear or return",
            default=6,
            min=0,
            max=255,
            **INPUT,
        ),
    ]
    travel_step: Annotated[
        float,
        _length("set_travel_step", "Travel Step", "The most that a viewer moves between samples", lambda _: 1 / 256),
    ]
    turn_step: Annotated[
        float,
        FloatProperty(
            name="Turn Step",
            description="The most that a cone turns between samples",
            default=pi / 36,
            min=1e-3,
            max=pi,
            subtype="ANGLE",
            **INPUT,
        ),
    ]

    unexplored_color: Annotated[Sequence[float], _colour("Unexplored", (0.002, 0.003, 0.008, 1))]
    explored_color: Annotated[Sequence[float], _colour("Explored", (0.02, 0.026, 0.05, 180 / 255))]
    visible_color: Annotated[Sequence[float], _colour("Visible", (1, 1, 1, 0))]
    surface: Annotated[
        Literal["AUTO", "PLANE", "ABOVE", "OBJECTS"],
        EnumProperty(name="Show On", description="Which objects show the fog", items=SURFACES, **SHOWN),
    ]
    covers: Annotated[
        Collection | None,
        PointerProperty(
            name="Covers",
            description="The objects whose materials show the fog. By default the plane, its ground and its obstacles",
            type=bpy.types.Collection,
            update=_show_again,
            **OWN_SENSE,
        ),
    ]
    heat_map: Annotated[
        bool,
        BoolProperty(name="Heat Map", description="Show how many viewers see each spot, in the fog's place", **SHOWN),
    ]
    live: Annotated[
        bool,
        BoolProperty(
            name="Live Preview", description="Show coarse fog that follows every move, until the next bake", **SHOWN
        ),
    ]
    show_overlay: Annotated[
        bool,
        BoolProperty(
            name="Overlay",
            description="Draw ranges and cones in green, walls in blue, and their open ends in red",
            **INPUT,
        ),
    ]

    version: Annotated[int, IntProperty(description="The format of the bake; 0 before the first", options=HIDDEN)]
    problem: Annotated[str, StringProperty(description="Why the last change was not shown", options=HIDDEN)]
    warning: Annotated[str, StringProperty(description="What was odd about the last bake", options=HIDDEN)]
    templates: Annotated[str, templates_property()]
    bake: Annotated[str, StringProperty(description="The last bake, packed", options=HIDDEN)]
    digests: Annotated[str, StringProperty(description="Of what the last bake was made from", options=HIDDEN)]
    preview: Annotated[Image | None, PointerProperty(description="The live preview's picture", type=bpy.types.Image)]
    explored_share: Annotated[float, FloatProperty(description="Of the last bake's texels", options=HIDDEN)]
    image: Annotated[Image | None, PointerProperty(description="The fog of the last frame baked", type=bpy.types.Image)]
    first_seen: Annotated[
        Image | None, PointerProperty(description="An animated bake's map of frame numbers", type=bpy.types.Image)
    ]
    sequence: Annotated[Image | None, PointerProperty(description="An animated bake's frames", type=bpy.types.Image)]
    material: Annotated[
        Material | None, PointerProperty(description="The material that shows the fog", type=bpy.types.Material)
    ]
    areas: Annotated[str, StringProperty(description="Those that the last bake saw, as JSON", options=HIDDEN)]
    level_maps: Annotated[Image | None, _kept("A still bake as the level's surfaces show it", bpy.types.Image)]
    level_frames: Annotated[Image | None, _kept("The same for an animated bake", bpy.types.Image)]
    level_guide: Annotated[Image | None, _kept("Which surfaces are tops and props", bpy.types.Image)]
    level_nodes: Annotated[NodeTree | None, _kept("The group that looks the fog up by position", bpy.types.NodeTree)]
    set_blur: Annotated[float, _unset()]
    set_reveal: Annotated[float, _unset()]
    set_weld: Annotated[float, _unset()]
    set_travel_step: Annotated[float, _unset()]


class FogSceneSettings(PropertyGroup):
    plane: Annotated[
        Object | None,
        PointerProperty(
            name="Plane",
            description="The flat mesh that the fog covers",
            type=bpy.types.Object,
            poll=_is_mesh,
            update=_choose,
        ),
    ]


def fog_settings(plane: Object) -> FogSettings:
    return cast(Any, plane).flatwork_fog


def has_fog_settings(obj: Object) -> bool:
    """Asking for an object's settings would store an empty group on it."""
    return obj.is_property_set("flatwork_fog")


def fog_scene_settings() -> FogSceneSettings:
    return cast(Any, bpy.context.scene).flatwork_fog


CLASSES = (FogSettings, FogSceneSettings)
