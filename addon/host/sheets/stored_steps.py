"""Steps of `core.fold` as an object stores them.

A step's field is kept in the property of `FoldStep` that has its name, if there is one, and the panel can then show it.
Those are texts, numbers and vectors of floats. Any other field is a number or an array, and all are packed together.
"""

from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from ...core.arrays import Floats
from ...core.checks import number, point
from ...core.errors import FlatworkError
from ...core.fold.collapsing import Outcome
from ...core.fold.replay import ListedStep
from ...core.fold.steps import KINDS, Step
from .. import storage
from ..mesh import fetch
from .settings import FoldStep

AnyStep = TypeVar("AnyStep", bound=Step[Any])
NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "ENUM": np.int32, "BOOLEAN": np.bool_}


def store(step: Step[Any], stored: FoldStep) -> None:
    values = {field.name: value for field in fields(step) if (value := getattr(step, field.name)) is not None}
    stored.kind = step.kind
    if "layering" not in values:
        values.pop("layering_order", None)
    for name in _shown_fields(step.kind):
        if name in values:
            setattr(stored, name, values.pop(name))
    if getattr(step, "at", None) is None:  # a start for the user who chooses Flap later
        stored.at = stored.b
    stored.arrays = storage.pack(values) if values else ""


def load(stored: FoldStep) -> Step[Any]:
    if stored.kind not in KINDS:
        raise FlatworkError("This kind of step is from a newer Flatwork. Update the add-on.")
    shown = {name: _checked(name, value) for name, value in _shown(stored).items()}
    packed = {name: values if values.ndim else values.item() for name, values in storage.unpack(stored.arrays).items()}
    return KINDS[stored.kind](**shown, **packed)


def listed(steps: Any) -> list[ListedStep]:
    """All of a sheet's steps for a replay."""
    return [ListedStep(text, partial(_load_unless_muted, steps, number)) for number, text in enumerate(texts(steps))]


def texts(steps: Any) -> tuple[str, ...]:
    """For each step a text that differs whenever it does. This is asked at every change, so it is read by column."""
    properties: Any = cast(Any, FoldStep).bl_rna.properties
    deciding = sorted({"kind", "mute"}.union(*map(_shown_fields, KINDS)))
    columns = [
        fetch(steps, name, NUMBERS[properties[name].type], getattr(properties[name], "array_length", 0) or 1)
        for name in deciding
    ]
    return tuple(row.tobytes().hex() + stored.arrays for row, stored in zip(np.column_stack(columns), steps))


def _load_unless_muted(steps: Any, number: int) -> Step[Any] | None:
    return None if steps[number].mute else load(steps[number])


def as_stored(step: AnyStep) -> AnyStep:
    """The step with its numbers rounded to 32 bits, as its properties will round them."""
    return replace(
        step, **{name: _rounded(getattr(step, name)) for name in _shown_fields(step.kind) if hasattr(step, name)}
    )


def scale_and_shift(stored: FoldStep, growth: float, shift: Floats) -> None:
    """Scale a step's lengths and points about the origin, and then shift the points."""
    kind = KINDS.get(stored.kind, Step)
    packed = storage.unpack(stored.arrays)
    for name in (*kind.points, *kind.lengths):
        offset = shift if name in kind.points else 0
        if name in packed:
            packed[name] = growth * packed[name] + offset
        elif name in _shown_fields(stored.kind):
            setattr(stored, name, (growth * np.array(getattr(stored, name)) + offset).tolist())
    stored.arrays = storage.pack(packed) if packed else ""


def keep_layering(stored: FoldStep, outcome: Outcome) -> None:
    """Store the order that a search has found, so that it is not searched for again."""
    found = {"layering": outcome.layering.astype(np.uint16), "layering_order": outcome.order}
    stored.order = outcome.order
    stored.arrays = storage.pack(storage.unpack(stored.arrays) | found)


def is_by_hand(stored: FoldStep) -> bool:
    return stored.kind == "LINE" and stored.method != "SIMPLE"


def has_angle(stored: FoldStep) -> bool:
    return "angle" in _shown_fields(stored.kind) and not is_by_hand(stored)


def _shown_fields(kind: str) -> list[str]:
    """The names of a kind's fields that have a property."""
    return [field.name for field in fields(KINDS.get(kind, Step)) if field.name in FoldStep.__annotations__]


def _shown(stored: FoldStep) -> dict[str, Any]:
    values = {name: getattr(stored, name) for name in _shown_fields(stored.kind)}
    return {name: value if isinstance(value, str | int | float) else tuple(value) for name, value in values.items()}


def _checked(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        return point(name, value)
    return number(name, value) if isinstance(value, float) else value


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.astype(np.float32).astype(np.float64)
    return float(np.float32(value)) if isinstance(value, float) else value
