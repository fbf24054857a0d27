"""The settings of a fog plane, a viewer and an obstacle."""

from collections.abc import Callable, Sequence
from math import pi, tau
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
from bpy.types import Collection, Context, Image, Material, Object, PropertyGroup

from ....core.fog.texels import MAX_TEXELS
from ....host import changes
from ....host.language import OWN_SENSE
from ....host.mesh import longest_side
from ....host.storage import HIDDEN, NO_KEYS, RELATIVE_PATH, attempt_rebuild, owner_of, templates_property

SIGHTS = (
    ("LEVEL", "Level", "Look horizontally: the walls are the obstacles' cross-section at eye height"),
    ("HEIGHT", "Height", "Look in 3D at the ground: over low walls, through windows, not past hills"),
)
SURFACES = (
    ("AUTO", "Automatic", "Above the plane if it has a material of its own, else on the plane"),
    ("PLANE", "The Plane", "The fog becomes the plane's material"),
    ("ABOVE", "Above", "The fog shows on a child plane"),
)
AXES = tuple((f"{sign}{axis}", f"{sign}{axis}", f"The object's {sign}{axis} axis") for sign in "+-" for axis in "XYZ")
# A setting that a bake reads puts it out of date: a viewer's can be keyed (NOTED), and a plane's cannot (INPUT).
NOTED: dict[str, Any] = {"update": lambda self, context: changes.touch()}
INPUT: dict[str, Any] = {"options": NO_KEYS, **NOTED}


def _show_again(self: "FogSettings", _: Context) -> None:
    from ..jobs.display import refresh  # which reads these settings

    attempt_rebuild(owner_of(self), self, refresh)


# A setting that only changes how the bake shows.
SHOWN: dict[str, Any] = {"options": NO_KEYS, "update": _show_again}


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
        Literal["AUTO", "PLANE", "ABOVE"],
        EnumProperty(name="Show On", description="Which object shows the fog", items=SURFACES, **SHOWN),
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
    set_blur: Annotated[float, _unset()]
    set_reveal: Annotated[float, _unset()]
    set_weld: Annotated[float, _unset()]
    set_travel_step: Annotated[float, _unset()]


def _forward(self: "ViewerSettings") -> int:
    default = "-Z" if owner_of(self).type == "CAMERA" else "+Y"
    return self.set_forward if self.set_forward >= 0 else [axis[0] for axis in AXES].index(default)


def _set_forward(self: "ViewerSettings", value: int) -> None:
    self.set_forward = value


class ViewerSettings(PropertyGroup):
    enabled: Annotated[
        bool, BoolProperty(name="Viewer", description="This object clears the fog", **NOTED, **OWN_SENSE)
    ]
    sight_range: Annotated[
        float,
        FloatProperty(
            name="Range", description="How far it sees, in the plane", default=10, min=0, subtype="DISTANCE", **NOTED
        ),
    ]
    cone: Annotated[
        float,
        FloatProperty(
            name="Cone",
            description="The whole angle that it sees",
            default=tau,
            min=0,
            max=tau,
            step=100,
            subtype="ANGLE",
            **NOTED,
            **OWN_SENSE,
        ),
    ]
    eye_height: Annotated[
        float,
        FloatProperty(
            name="Eye Height", description="Above the object's origin", default=0.5, subtype="DISTANCE", **NOTED
        ),
    ]
    team: Annotated[int, IntProperty(name="Team", description="It clears the fog of this team", min=0, **NOTED)]
    forward: Annotated[
        str,
        EnumProperty(
            name="Forward", description="Where the cone points", items=AXES, get=_forward, set=_set_forward, **INPUT
        ),
    ]
    set_forward: Annotated[int, IntProperty(description="Below 0 while the default holds", default=-1, options=HIDDEN)]


class ObstacleSettings(PropertyGroup):
    blocks_sight: Annotated[
        bool,
        BoolProperty(
            name="Blocks Sight",
            description="Off for an open door or a window, with its children",
            default=True,
            **NOTED,
        ),
    ]


class FogSceneSettings(PropertyGroup):
    plane: Annotated[
        Object | None,
        PointerProperty(
            name="Plane", description="The flat mesh that the fog covers", type=bpy.types.Object, poll=_is_mesh
        ),
    ]


def fog_settings(plane: Object) -> FogSettings:
    return cast(Any, plane).flatwork_fog


def has_fog_settings(obj: Object) -> bool:
    """Asking for an object's settings would store an empty group on it."""
    return obj.is_property_set("flatwork_fog")


def viewer_settings(obj: Object) -> ViewerSettings:
    return cast(Any, obj).flatwork_viewer


def obstacle_settings(obj: Object) -> ObstacleSettings:
    return cast(Any, obj).flatwork_obstacle


def fog_scene_settings() -> FogSceneSettings:
    return cast(Any, bpy.context.scene).flatwork_fog


CLASSES = (FogSettings, ViewerSettings, ObstacleSettings, FogSceneSettings)
