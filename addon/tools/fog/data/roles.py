"""The parts that an object can play in the fog: viewer, obstacle, lamp, region and unit."""

from math import tau
from typing import Annotated, Any, Literal, cast

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Object, PropertyGroup

from ....core.fog.bodies import Kind
from ....host import changes
from ....host.language import OWN_SENSE
from ....host.storage import HIDDEN, NO_KEYS, owner_of

Effect = Literal["NONE", "EXPLORE", "SHOW", "HIDE"]
AXES = tuple((f"{sign}{axis}", f"{sign}{axis}", f"The object's {sign}{axis} axis") for sign in "+-" for axis in "XYZ")
KINDS = (
    ("WALL", "Wall", "Blocks sight, and shows on the side that is seen"),
    ("PROP", "Prop", "Blocks sight, and shows whole once any of it is seen"),
    ("COVER", "Hiding Cover", "Hides what is in it and behind it, but does not block an eye within it"),
    ("DOOR", "Door", "A wall that a tabletop map gets as a door"),
    ("WINDOW", "Window", "Blocks nothing"),
)
EFFECTS = (
    ("NONE", "None", "The object does not change the fog"),
    ("EXPLORE", "Explore", "What lies under the object counts as explored"),
    ("SHOW", "Show", "What lies under the object is visible"),
    ("HIDE", "Hide", "What lies under the object is unexplored, whoever sees it"),
)
# A setting that a bake reads puts it out of date: a viewer's can be keyed (NOTED), and a plane's cannot (INPUT).
NOTED: dict[str, Any] = {"update": lambda self, context: changes.touch()}
INPUT: dict[str, Any] = {"options": NO_KEYS, **NOTED}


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
    dark_range: Annotated[
        float,
        FloatProperty(
            name="Dark Vision", description="How far it sees without light", min=0, subtype="DISTANCE", **NOTED
        ),
    ]
    use_lens: Annotated[
        bool,
        BoolProperty(
            name="Use Lens", description="The camera sees from its lens, and only what is in its frame", **NOTED
        ),
    ]
    set_forward: Annotated[int, IntProperty(description="Below 0 while the default holds", default=-1, options=HIDDEN)]


class ObstacleSettings(PropertyGroup):
    kind: Annotated[
        Kind,
        EnumProperty(
            name="Kind", description="How it blocks sight. Its children are the same", items=KINDS, **INPUT, **OWN_SENSE
        ),
    ]
    blocks_sight: Annotated[
        bool,
        BoolProperty(
            name="Blocks Sight",
            description="Off for an open door or a window, with its children",
            default=True,
            **NOTED,
        ),
    ]


class LampSettings(PropertyGroup):
    enabled: Annotated[
        bool, BoolProperty(name="Lamp", description="In darkness, this object lights the map", **NOTED, **OWN_SENSE)
    ]
    light_range: Annotated[
        float,
        FloatProperty(
            name="Light Range", description="How far it shines", default=5, min=0, subtype="DISTANCE", **NOTED
        ),
    ]


class RegionSettings(PropertyGroup):
    effect: Annotated[
        Effect,
        EnumProperty(
            name="Region",
            description="What the object's footprint does to the fog",
            items=EFFECTS,
            **NOTED,
            **OWN_SENSE,
        ),
    ]


class UnitSettings(PropertyGroup):
    stays_shown: Annotated[
        bool,
        BoolProperty(
            name="Stays Shown", description="Key it to stay once it has been seen, as a building does", options=NO_KEYS
        ),
    ]


def viewer_settings(obj: Object) -> ViewerSettings:
    return cast(Any, obj).flatwork_viewer


def obstacle_settings(obj: Object) -> ObstacleSettings:
    return cast(Any, obj).flatwork_obstacle


def lamp_settings(obj: Object) -> LampSettings:
    return cast(Any, obj).flatwork_lamp


def region_settings(obj: Object) -> RegionSettings:
    return cast(Any, obj).flatwork_region


def unit_settings(obj: Object) -> UnitSettings:
    return cast(Any, obj).flatwork_unit


GROUPS = {
    "flatwork_viewer": ViewerSettings,
    "flatwork_obstacle": ObstacleSettings,
    "flatwork_lamp": LampSettings,
    "flatwork_region": RegionSettings,
    "flatwork_unit": UnitSettings,
}
