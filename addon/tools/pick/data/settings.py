"""The viewport tool's settings, and what its last click found. None of it is saved."""

from typing import Annotated, Any, cast

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty
from bpy.types import PropertyGroup

from ....host.storage import NO_KEYS, Items


class PickEntry(PropertyGroup):
    """Its `name` is the object's."""

    face: Annotated[int, IntProperty(name="Face", description="In the evaluated mesh")]
    instance: Annotated[
        int, IntProperty(name="Instance", description="Counted within the object; -1 for its own geometry")
    ]


class PickSettings(PropertyGroup):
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
    chosen: Annotated[int, IntProperty(description="The entry that was selected", default=-1)]


def pick_settings() -> PickSettings:
    return cast(Any, bpy.context.window_manager).flatwork_pick


CLASSES = (PickEntry, PickSettings)
