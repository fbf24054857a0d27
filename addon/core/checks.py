"""Checking arguments. Each check returns the value in its proper type, or raises an error that names it."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import FlatworkError
from .messages import Message

# Blender's properties are 32-bit, so its pi is a little more than pi. A value may be past a bound by this share of it.
BOUND_SLACK = 1e-7
# The longest length that is taken. Blender's coordinates are 32-bit, and their squares must fit too.
LONGEST = 1e15


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise FlatworkError(Message("{} must be a number, not {}.", name, repr(value))) from None
    if not math.isfinite(result):
        raise FlatworkError(Message("{} must be a finite number, not {}.", name, result))
    if not low - abs(low) * BOUND_SLACK <= result <= high + abs(high) * BOUND_SLACK:
        span = f"at least {low:,.10g}" if high == math.inf else f"from {low:,.10g} to {high:,.10g}"
        raise FlatworkError(Message("{} must be {}, not {:,.10g}.", name, span, result))
    return min(max(result, low), high)


def whole(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """`value` as an integer from `low` to `high`."""
    result = number(name, value, low, high)
    if not result.is_integer():
        raise FlatworkError(Message("{} must be a whole number, not {:g}.", name, result))
    return int(result)


def choice(name: str, value: Any, options: Collection[str]) -> Any:
    """`value`, if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise FlatworkError(Message("{} must be one of {}, not {}.", name, ", ".join(options), repr(value)))
    return value


def floats(name: str, value: Any) -> Floats:
    """`value` as an array of floats of any shape."""
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise FlatworkError(Message("{} must be numbers in rows of equal length.", name)) from None


def point(name: str, value: Any) -> Floats:
    """`value` as a finite (3,) point. Two numbers mean z = 0."""
    result = floats(name, value)
    if result.shape not in ((2,), (3,)) or not np.isfinite(result).all():
        raise FlatworkError(Message("{} must be 2 or 3 finite numbers, not {}.", name, repr(value)))
    return result.copy() if len(result) == 3 else np.append(result, 0.0)


def colour(name: str, value: Any) -> tuple[float, ...]:
    """`value` as red, green, blue and alpha, each from 0 to 1. Three numbers are an opaque colour."""
    result = floats(name, value)
    if result.shape not in ((3,), (4,)) or not ((result >= 0) & (result <= 1)).all():
        raise FlatworkError(Message("{} must be 3 or 4 numbers from 0 to 1, not {}.", name, repr(value)))
    return tuple(np.append(result, 1.0)[:4].tolist())


def query_points(name: str, value: Any) -> Floats:
    """`value` as (N, 2) points, which need not be finite. One bare point counts as a row."""
    result = floats(name, value)
    if result.shape not in ((0,), (2,)) and (result.ndim != 2 or result.shape[1] != 2):
        raise FlatworkError(Message("{} must have the shape N x 2, not {}.", name, result.shape))
    return result.reshape(-1, 2)


def finite_vertices(name: str, vertices: Floats) -> Floats:
    """(N, 3) `vertices` of the object called `name`, if all are finite."""
    if not np.isfinite(vertices).all():
        index = int(np.isfinite(vertices).all(axis=1).argmin())
        raise FlatworkError(Message("Vertex {} of '{}' is NaN or infinite. Move or delete it.", index, name))
    return vertices
