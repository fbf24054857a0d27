"""A folded sheet's source mesh, steps and settings. They live on its object, and changing one folds it again."""

from collections.abc import Sequence
from math import copysign, pi
from typing import Annotated, Any, TypeGuard, cast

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
from bpy.types import Context, Material, Mesh, Object, PropertyGroup

from ...core.fold.steps.bend import MAX_TURNS
from ...core.fold.steps.drawn import Method
from ...core.fold.steps.line import Layers
from ...core.messages import Message
from ..language import OWN_SENSE, translate
from ..mesh import longest_side
from ..storage import HIDDEN, NO_KEYS, Items, attempt_rebuild, owner_of, put_message, quietly, templates_property

LAYERS = (
    ("ALL", "All", "Fold every layer that the line crosses"),
    ("TOP", "Top", "Fold only the layers in front"),
    ("FLAP", "Flap", "Fold the piece under a point, with all that is joined to it on the moving side"),
    ("SELECTED", "Selected", "Fold the selected faces, cut free from the others"),
)
METHODS = (
    ("SIMPLE", "Simple", "Turn what lies to the right of the line. With a radius, bend it"),
    (
        "INSIDE_REVERSE",
        "Inside Reverse",
        "Push the tip of a flap in between its own layers. Draw across its folded edge",
    ),
    ("OUTSIDE_REVERSE", "Outside Reverse", "Wrap the tip of a flap round its own outside. Draw across its folded edge"),
    ("SQUASH", "Squash", "Stand a flap up, open it and press it flat. Draw the line that it hinges on"),
    ("PETAL", "Petal", "Lift the top layer, and fold its two sides in. Draw from one of its folded edges to the other"),
)
# One for each of `core.fold.steps.KINDS`. Blender stores the place in this list, so a new one goes last.
KINDS = (
    ("LINE", "Line", "A drawn line"),
    ("EDGES", "Edges", "Edges of the sheet"),
    ("UNFOLD", "Unfold", "An earlier step's"),
    ("SCORE", "Crease", "A crease of a carton, which knows its layer"),
    ("COLLAPSE", "Collapse", "Creases that move together"),
)
# Attributes: of a flat mesh's faces, their offset in their stack; and the folded mesh's faces that round its creases.
LAYER = "flatwork_layer"
STRIP = "flatwork_crease"
# Of a flat mesh's edges: those that Assemble made steps of.
SCORED = "flatwork_scored"
ANGLE: dict[str, Any] = {
    "name": "Angle",
    "description": "Positive lifts the flap toward the front (valley), negative away from it (mountain)",
    "default": pi,
    "min": -pi,
    "max": pi,
    "step": 100,
    "subtype": "ANGLE",
}
# That of a drawn step, which with a radius can go round many times. Any other fold stops at a half turn.
WIDE_ANGLE: dict[str, Any] = ANGLE | {
    "min": -2 * pi * MAX_TURNS,
    "max": 2 * pi * MAX_TURNS,
    "soft_min": -pi,
    "soft_max": pi,
}
METHOD: dict[str, Any] = {
    "name": "Method",
    "description": "How the paper is folded at the line",
    "items": METHODS,
    **OWN_SENSE,
}
RADIUS: dict[str, Any] = {
    "name": "Radius",
    "description": "Above 0, the paper bends round a cylinder. Type an angle of several turns to roll it up",
    "min": 0,
    "step": 0.1,
    "precision": 4,
    "subtype": "DISTANCE",
}
MUTE: dict[str, Any] = {"name": "Mute", "description": "Pass over this step"}
COUNT: dict[str, Any] = {"name": "Count", "description": "How many of the top layers fold", "default": 1, "min": 1}
# As a property rounds it.
HALF_TURN = pi + 1e-6
# A sheet's thickness until one is set, as a share of its longest side: enough that layers never z-fight.
THICKNESS = 1e-3
# The layer orders that can be stepped through. Each is found by passing those before it.
MAX_ORDER = 10_000
# A progress that is past the last step, however many there will be.
AT_THE_END = 1e6
# A coordinate of the spot of a step that has never been made.
NOWHERE = -9
DURATION: dict[str, Any] = {
    "name": "Duration",
    "description": "How long the step takes in a rig, where 1 is the Frames per Step",
    "default": 1,
    "min": 0,
    "soft_min": 0.1,
    "soft_max": 10,
    "max": 1000,
    "step": 10,
    **OWN_SENSE,
}


def _fold_again(self: PropertyGroup, _: Context) -> None:
    from .build import rebuild  # which reads these settings

    attempt_rebuild(owner_of(self), fold_settings(owner_of(self)), rebuild)


# Nothing here animates, so nothing offers a keyframe.
LIVE: dict[str, Any] = {"options": NO_KEYS, "update": _fold_again}


def _turn_again(self: "FoldStep", context: Context) -> None:
    """Only a bend goes past a half turn."""
    with quietly():
        for step in fold_settings(owner_of(self)).steps:
            if abs(step.angle) > HALF_TURN and not (step.kind == "LINE" and step.radius):
                step.angle = copysign(pi, step.angle)
    _fold_again(self, context)


def _title(self: "FoldStep") -> str:
    from .titles import title  # which reads these settings

    return translate(title(self))


def _set_title(self: "FoldStep", text: str) -> None:
    if text != _title(self):
        put_message(self, "name", text.strip())


def _for_ticked(name: str) -> dict[str, Any]:
    """Options for the interface's twin of a step's setting. Changed on a ticked step, it changes on all of them."""

    def change(self: "FoldStep", value: Any) -> None:
        steps = [step for step in fold_settings(owner_of(self)).steps if step.select] if self.select else [self]
        with quietly():
            for step in steps:
                setattr(step, name, value)

    return {"get": lambda self: getattr(self, name), "set": change, "options": HIDDEN}


class FoldStep(PropertyGroup):
    kind: Annotated[str, EnumProperty(description="How the step's crease is given", items=KINDS, options=HIDDEN)]
    opens: Annotated[
        int,
        IntProperty(description="The step that an Unfold step opens, from 0; -1 once that is deleted", options=HIDDEN),
    ]
    together: Annotated[
        bool, BoolProperty(name="With Previous", description="Turn at the same time as the step before", **LIVE)
    ]
    a: Annotated[
        Sequence[float],
        FloatVectorProperty(
            name="From",
            description="A point of the crease, on the flat sheet",
            subtype="TRANSLATION",
            **LIVE,
            **OWN_SENSE,
        ),
    ]
    b: Annotated[
        Sequence[float],
        FloatVectorProperty(
            name="To", description="Another point of the crease", subtype="TRANSLATION", **LIVE, **OWN_SENSE
        ),
    ]
    normal: Annotated[
        Sequence[float],
        FloatVectorProperty(name="Front", description="Points to the step's front", subtype="XYZ", **LIVE, **OWN_SENSE),
    ]
    angle: Annotated[float, FloatProperty(**WIDE_ANGLE, options=NO_KEYS, update=_turn_again)]
    method: Annotated[Method, EnumProperty(**METHOD, **LIVE)]
    radius: Annotated[float, FloatProperty(**RADIUS, options=NO_KEYS, update=_turn_again)]
    order: Annotated[
        int,
        IntProperty(
            name="Layer Order",
            description="Which of the ways in which the layers can lie. It stops at the last",
            default=1,
            min=1,
            max=MAX_ORDER,
            **LIVE,
        ),
    ]
    layers: Annotated[Layers, EnumProperty(name="Layers", description="What folds", items=LAYERS, **LIVE, **OWN_SENSE)]
    count: Annotated[int, IntProperty(**COUNT, **LIVE)]
    at: Annotated[
        Sequence[float],
        FloatVectorProperty(name="At", description="A point on the flap", subtype="TRANSLATION", **LIVE, **OWN_SENSE),
    ]
    mute: Annotated[bool, BoolProperty(**MUTE, **LIVE)]
    duration: Annotated[float, FloatProperty(**DURATION, options=NO_KEYS)]
    select: Annotated[
        bool,
        BoolProperty(
            name="Tick", description="Change, move or delete the ticked steps at once", options=NO_KEYS, **OWN_SENSE
        ),
    ]
    ticked_angle: Annotated[float, FloatProperty(**WIDE_ANGLE, **_for_ticked("angle"), update=_turn_again)]
    ticked_mute: Annotated[bool, BoolProperty(**MUTE, **_for_ticked("mute"), update=_fold_again)]
    ticked_duration: Annotated[float, FloatProperty(**DURATION, **_for_ticked("duration"))]
    spot: Annotated[
        Sequence[float],
        FloatVectorProperty(
            description="Where its flap is on the flat sheet", size=2, default=(NOWHERE, NOWHERE), options=HIDDEN
        ),
    ]
    title: Annotated[
        str,
        StringProperty(
            description=Message("Double-click to rename the step"), get=_title, set=_set_title, options=HIDDEN
        ),
    ]
    arrays: Annotated[str, StringProperty(description="The step's selection and anchor, packed", options=HIDDEN)]
    problem: Annotated[
        str, StringProperty(description="Why the step cannot be made, and is passed over", options=HIDDEN)
    ]
    warning: Annotated[str, StringProperty(description="What is wrong with the step's result", options=HIDDEN)]
    templates: Annotated[str, templates_property()]


def _thickness(self: "FoldSettings") -> float:
    return self.set_thickness if self.set_thickness >= 0 else THICKNESS * longest_side(owner_of(self))


def _set_thickness(self: "FoldSettings", value: float) -> None:
    self.set_thickness = value


def _progress(self: "FoldSettings") -> float:
    return min(self.set_progress, len(self.steps))


def _set_progress(self: "FoldSettings", value: float) -> None:
    # At the end it stays at the end, whatever the number of steps becomes.
    self.set_progress = value if value < len(self.steps) else AT_THE_END


def _any_ticked(self: "FoldSettings") -> bool:
    return any(step.select for step in self.steps)


def _tick_all(self: "FoldSettings", value: bool) -> None:
    for step in self.steps:
        step.select = value


class FoldSettings(PropertyGroup):
    version: Annotated[
        int, IntProperty(description="The format of this sheet's data; 0 before its first fold", options=HIDDEN)
    ]
    fingerprint: Annotated[
        str, StringProperty(description="Of the mesh as last built, to notice hand edits", options=HIDDEN)
    ]
    problem: Annotated[
        str, StringProperty(description="Why the last change did not fold the sheet again", options=HIDDEN)
    ]
    templates: Annotated[str, templates_property()]
    source: Annotated[
        Mesh | None, PointerProperty(name="Flat Sheet", description="The mesh before any fold", type=bpy.types.Mesh)
    ]
    stretch: Annotated[
        Sequence[float],
        FloatVectorProperty(description="The object's scale at its first fold, 3 x 3", size=9, options=HIDDEN),
    ]
    steps: Annotated[
        Items[FoldStep], CollectionProperty(name="Steps", description="The folds, in order", type=FoldStep, **OWN_SENSE)
    ]
    active_step: Annotated[
        int, IntProperty(name="Step", description="The step whose settings are shown", options=NO_KEYS, **OWN_SENSE)
    ]
    any_ticked: Annotated[
        bool,
        BoolProperty(description=Message("Tick all steps, or none"), get=_any_ticked, set=_tick_all, options=HIDDEN),
    ]
    # What the user has set of `thickness` and `progress`, which work their values out from these.
    set_thickness: Annotated[
        float, FloatProperty(description="Below 0 while the default holds", default=-1, options=HIDDEN)
    ]
    set_progress: Annotated[
        float, FloatProperty(description="May be past the last step", default=AT_THE_END, options=HIDDEN)
    ]

    thickness: Annotated[
        float,
        FloatProperty(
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
        ),
    ]
    editing_flat: Annotated[
        bool, BoolProperty(description="The object shows its flat sheet, to be edited", options=HIDDEN)
    ]
    back_material: Annotated[
        Material | None,
        PointerProperty(
            name="Back",
            description="A material for the back, with its UVs mirrored to read the right way round",
            type=bpy.types.Material,
            update=LIVE["update"],
            **OWN_SENSE,
        ),
    ]
    edge_material: Annotated[
        Material | None,
        PointerProperty(
            name="Edge",
            description="A material for the rim of solid paper. Its UVs run along the rim, and from back to front",
            type=bpy.types.Material,
            update=LIVE["update"],
            **OWN_SENSE,
        ),
    ]
    import_report: Annotated[str, StringProperty(description="What was assumed and mended", options=HIDDEN)]
    assembly_report: Annotated[str, StringProperty(description="What Assemble had to guess", options=HIDDEN)]
    solid: Annotated[bool, BoolProperty(name="Solid", description="Give the paper two faces and a rim", **LIVE)]
    progress: Annotated[
        float,
        FloatProperty(
            name="Progress",
            description="How many of the steps are folded. 0 is flat",
            min=0,
            step=2,
            get=_progress,
            set=_set_progress,
            **LIVE,
        ),
    ]


def fold_settings(obj: Object) -> FoldSettings:
    return cast(Any, obj).flatwork_fold


def is_folded(obj: Object | None) -> TypeGuard[Object]:
    return bool(obj and obj.type == "MESH" and obj.is_property_set("flatwork_fold") and fold_settings(obj).source)


def source_mesh(obj: Object) -> Mesh:
    """A folded object's flat mesh."""
    source = fold_settings(obj).source
    assert source is not None
    return source


CLASSES = (FoldStep, FoldSettings)
