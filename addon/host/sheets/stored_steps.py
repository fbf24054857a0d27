"""Steps of `core.fold` as an object stores them.

A step's field is kept in the property of the same name, which the panel can show. Fields without such a property are
arrays, and are packed together. So a new kind of step needs no code here.
"""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from ...core.arrays import Floats
from ...core.checks import number, point
from ...core.fold.replay import Entry
from ...core.fold.steps import KINDS, Step
from .. import storage
from .settings import FoldStep

AnyStep = TypeVar("AnyStep", bound=Step[Any])
# The names of each kind's fields that have a property.
SHOWN = {
    name: [field.name for field in fields(kind) if field.name in FoldStep.__annotations__]
    for name, kind in KINDS.items()
}


def store(step: Step[Any], stored: FoldStep) -> None:
    values = {field.name: value for field in fields(step) if (value := getattr(step, field.name)) is not None}
    stored.kind = step.kind
    for name in values.keys() & SHOWN[step.kind]:
        setattr(stored, name, values[name])
    if "at" not in values:  # a start for the user who chooses Flap later
        stored.at = stored.b
    arrays = {name: value for name, value in values.items() if name not in SHOWN[step.kind]}
    stored.arrays = storage.pack(arrays) if arrays else ""


def load(stored: FoldStep) -> Step[Any]:
    shown = {name: _checked(name, value) for name, value in _shown(stored).items()}
    return KINDS[stored.kind](**shown, **storage.unpack(stored.arrays))


def entry(stored: FoldStep) -> Entry:
    """The step for a replay."""
    text = repr((stored.kind, stored.mute, _shown(stored), stored.arrays))
    return Entry(text, lambda: None if stored.mute else load(stored))


def as_stored(step: AnyStep) -> AnyStep:
    """The step with its numbers rounded to 32 bits, as its properties will round them."""
    return replace(step, **{name: _rounded(getattr(step, name)) for name in SHOWN[step.kind]})


def move_points(stored: FoldStep, growth: float, shift: Floats) -> None:
    """Scale a step's points about the origin, and then shift them."""
    arrays = storage.unpack(stored.arrays)
    for name in KINDS[stored.kind].points:
        if name in arrays:
            arrays[name] = growth * arrays[name] + shift
        elif name in SHOWN[stored.kind]:
            setattr(stored, name, growth * np.array(getattr(stored, name)) + shift)
    stored.arrays = storage.pack(arrays) if arrays else ""


def _shown(stored: FoldStep) -> dict[str, Any]:
    values = {name: getattr(stored, name) for name in SHOWN[stored.kind]}
    return {name: value if isinstance(value, str | int | float) else tuple(value) for name, value in values.items()}


def _checked(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        return point(name, value)
    return number(name, value) if isinstance(value, float) else value


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.astype(np.float32).astype(np.float64)
    return float(np.float32(value)) if isinstance(value, float) else value
