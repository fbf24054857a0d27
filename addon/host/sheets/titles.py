"""What a step is called: its own name, or else where its flap is on the flat sheet and which way it folds."""

import numpy as np
from bpy.types import UILayout

from ...core.fold.places import place_among
from ...core.messages import Message
from .. import mesh as meshes
from ..storage import message_in, owner_of
from .settings import METHODS, NOWHERE, FoldStep, fold_settings
from .stored_steps import has_angle, is_by_hand

# From the bottom row up.
PLACES = (
    (Message("Lower Left"), Message("Lower"), Message("Lower Right")),
    (Message("Left"), Message("Middle"), Message("Right")),
    (Message("Upper Left"), Message("Upper"), Message("Upper Right")),
)


def title(step: FoldStep) -> str:
    if step.name:
        return message_in(step, "name")
    if step.kind == "UNFOLD":
        return Message("Unfold {}", step.opens + 1)
    if is_by_hand(step):
        return Message(next(name for method, name, _ in METHODS if method == step.method))
    if step.kind == "COLLAPSE":
        return Message("Collapse")
    if step.kind == "LINE" and step.radius:
        return Message("Bend")
    if not has_angle(step):
        return UILayout.enum_item_name(step, "kind", step.kind)
    sense = Message("Valley" if step.angle >= 0 else "Mountain")
    return sense if step.spot[0] == NOWHERE else Message("{}, {}", _place(step), sense)


def _place(step: FoldStep) -> str:
    spots = meshes.fetch(fold_settings(owner_of(step)).steps, "spot", np.float32, 2).astype(np.float64)
    row, column, number = place_among(np.array(step.spot), spots[spots[:, 0] != NOWHERE])
    return Message("{} {}", PLACES[row][column], number) if number else PLACES[row][column]
