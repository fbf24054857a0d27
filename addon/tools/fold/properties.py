"""A folded sheet's source mesh, steps and settings. They live on its object, and changing one folds it again."""

from math import pi
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...host.language import OWN_SENSE
from ...host.mesh import longest_side
from ...host.storage import HIDDEN, STILL, on_change
from .build import rebuild

LAYERS = (
    ("ALL", "All", "Fold every layer that the line crosses"),
    ("TOP", "Top", "Fold only the layers in front"),
    ("FLAP", "Flap", "Fold the piece under a point, with all that is joined to it on the moving side"),
    ("SELECTED", "Selected", "Fold the selected faces, cut free from the others"),
)
KINDS = (
    ("LINE", "Line", "A drawn line"),
    ("EDGES", "Edges", "Edges of the sheet"),
    ("UNFOLD", "Unfold", "An earlier step's"),
)
GESTURES = (
    ("CREASE", "Crease", "Draw the crease. What lies to the right of the stroke moves"),
    ("DRAG", "Drag", "Carry one point of the sheet onto another"),
)
ANGLE: dict[str, Any] = {
    "name": "Angle",
    "description": "Positive lifts the flap toward the front (valley), negative away from it (mountain)",
    "default": pi,
    "min": -pi,
    "max": pi,
    "step": 100,
    "subtype": "ANGLE",
}
COUNT: dict[str, Any] = {"name": "Count", "description": "How many of the top layers fold", "default": 1, "min": 1}
# Nothing here animates, so nothing offers a keyframe.
LIVE: dict[str, Any] = {"options": STILL, "update": on_change(rebuild, "flatwork_fold")}
# A sheet's thickness until one is set, as a share of its longest side: enough that layers never z-fight.
THICKNESS = 1e-3


class FoldStep(PropertyGroup):
    kind: EnumProperty(description="How the step's crease is given", items=KINDS, options=HIDDEN)
    opens: IntProperty(
        description="The step that an Unfold step opens, from 0; -1 once that is deleted", options=HIDDEN
    )
    together: BoolProperty(name="With Previous", description="Turn at the same time as the step before", **LIVE)
    a: FloatVectorProperty(
        name="From", description="A point of the crease, on the flat sheet", subtype="TRANSLATION", **LIVE, **OWN_SENSE
    )
    b: FloatVectorProperty(
        name="To", description="Another point of the crease", subtype="TRANSLATION", **LIVE, **OWN_SENSE
    )
    normal: FloatVectorProperty(
        name="Front", description="Points to the step's front", subtype="XYZ", **LIVE, **OWN_SENSE
    )
    angle: FloatProperty(**ANGLE, **LIVE)
    layers: EnumProperty(name="Layers", description="What folds", items=LAYERS, **LIVE, **OWN_SENSE)
    count: IntProperty(**COUNT, **LIVE)
    at: FloatVectorProperty(name="At", description="A point on the flap", subtype="TRANSLATION", **LIVE, **OWN_SENSE)
    mute: BoolProperty(name="Mute", description="Pass over this step", **LIVE)
    arrays: StringProperty(description="The step's selection and anchor, packed", options=HIDDEN)
    problem: StringProperty(description="Why the step cannot be made, and is passed over", options=HIDDEN)
    warning: StringProperty(description="What is wrong with the step's result", options=HIDDEN)


def _thickness(self: Any) -> float:
    return self.set_thickness if self.set_thickness >= 0 else THICKNESS * longest_side(self.id_data)


def _set_thickness(self: Any, value: float) -> None:
    self.set_thickness = value


def _progress(self: Any) -> float:
    return min(self.set_progress, len(self.steps))


def _set_progress(self: Any, value: float) -> None:
    # At the end it stays at the end, whatever the number of steps becomes.
    self.set_progress = value if value < len(self.steps) else 1e6


class FoldSettings(PropertyGroup):
    version: IntProperty(description="The format of this sheet's data; 0 before its first fold", options=HIDDEN)
    fingerprint: StringProperty(description="Of the mesh as last built, to notice hand edits", options=HIDDEN)
    problem: StringProperty(description="Why the last change did not fold the sheet again", options=HIDDEN)
    source: PointerProperty(name="Flat Sheet", description="The mesh before any fold", type=bpy.types.Mesh)
    stretch: FloatVectorProperty(description="The object's scale at its first fold, 3 x 3", size=9, options=HIDDEN)
    steps: CollectionProperty(name="Steps", description="The folds, in order", type=FoldStep, **OWN_SENSE)
    active_step: IntProperty(name="Step", description="The step whose settings are shown", options=STILL, **OWN_SENSE)
    set_thickness: FloatProperty(description="Below 0 while the default holds", default=-1, options=HIDDEN)
    set_progress: FloatProperty(description="May be past the last step", default=1e6, options=HIDDEN)

    thickness: FloatProperty(
        name="Thickness",
        description="The distance between layers that touch. 0 gives ideal paper",
        min=0,
        step=0.01,
        precision=4,
        subtype="DISTANCE",
        get=_thickness,
        set=_set_thickness,
        **OWN_SENSE,
        **LIVE,
    )
    editing_flat: BoolProperty(description="The object shows its flat sheet, to be edited", options=HIDDEN)
    back_material: PointerProperty(
        name="Back",
        description="A material for the back, with its UVs mirrored to read the right way round",
        type=bpy.types.Material,
        update=LIVE["update"],
        **OWN_SENSE,
    )
    solid: BoolProperty(name="Solid", description="Give the paper two faces and a rim", **LIVE)
    progress: FloatProperty(
        name="Progress",
        description="How many of the steps are folded. 0 is flat",
        min=0,
        step=2,
        get=_progress,
        set=_set_progress,
        **LIVE,
    )


CLASSES = (FoldStep, FoldSettings)
