"""The viewport tool's settings, and what its last click found. None of it is saved."""

from typing import Annotated, Any, Literal, cast

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ....host.language import OWN_SENSE
from ....host.storage import HIDDEN, NO_KEYS, Items, is_rebuilding


class PickEntry(PropertyGroup):
    """Its `name` is the object's."""

    face: Annotated[int, IntProperty(name="Face", description="In the evaluated mesh, or -1 for what has none")]
    instance: Annotated[
        int, IntProperty(name="Instance", description="Counted within the object; -1 for its own geometry")
    ]


def _follow_chosen(_: "PickSettings", __: Context) -> None:
    from ..jobs.viewport import follow_chosen  # which reads these settings

    if not is_rebuilding():
        follow_chosen()


class PickSettings(PropertyGroup):
    drag: Annotated[
        Literal["BOX", "LASSO"],
        EnumProperty(
            name="Drag",
            description="What a drag on nothing selects with. Ctrl always gives the lasso",
            items=(
                ("BOX", "Box", "Select what shows within a rectangle"),
                ("LASSO", "Lasso", "Select what shows within a drawn outline"),
            ),
            options=NO_KEYS,
            **OWN_SENSE,
        ),
    ]
    put_aside: Annotated[str, StringProperty(description="The tools that the panel's button replaced", options=HIDDEN)]
    alpha: Annotated[
        float,
        FloatProperty(
            name="Alpha Threshold",
            description="Click through what is drawn less opaque than this. 0 hits every face",
            default=0.5,
            min=0,
            max=1,
            subtype="FACTOR",
            options=NO_KEYS,
        ),
    ]
    backfaces: Annotated[
        bool, BoolProperty(name="Back Faces", description="Hit faces that look away", default=True, options=NO_KEYS)
    ]
    show_grid: Annotated[
        bool,
        BoolProperty(
            name="Show Index Grid",
            description="While picking, draw the index and each stage of a query",
            options=NO_KEYS,
        ),
    ]
    fixed_grid: Annotated[
        bool,
        BoolProperty(
            name="Fixed Size",
            description="While the grid is shown, pick through one of a size that you choose",
            options=NO_KEYS,
        ),
    ]
    grid_size: Annotated[
        int,
        IntProperty(
            name="Cells", description="Columns and rows of the grid", default=16, min=4, max=256, options=NO_KEYS
        ),
    ]
    stack: Annotated[
        Items[PickEntry], CollectionProperty(description="What lay under the last click, front first", type=PickEntry)
    ]
    chosen: Annotated[int, IntProperty(description="The entry that was selected", default=-1, update=_follow_chosen)]


def pick_settings() -> PickSettings:
    return cast(Any, bpy.context.window_manager).flatwork_pick


CLASSES = (PickEntry, PickSettings)
