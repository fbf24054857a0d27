"""The arithmetic of shader nodes, under Blender's names for it.

Values are arrays that broadcast to (N, 3): a number has one column, and what is the same everywhere has one row. Where
a result is not defined, a shader gives 0, and so do these.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def over(a: Floats, b: Floats) -> Floats:
    return a / np.where(b == 0, np.inf, b)


def mixed(share: Floats, a: Floats, b: Floats) -> Floats:
    """What is not known, as NaN, does not spoil a result that does not depend on it."""
    return np.where((share == 0) | (a == b), a, np.where(share == 1, b, a + (b - a) * share))


def _dot(a: Floats, b: Floats) -> Floats:
    return (a * b * np.ones(3)).sum(axis=1, keepdims=True)


def _smooth_minimum(a: Floats, b: Floats, width: Floats) -> Floats:
    return np.minimum(a, b) - over(np.maximum(width - np.abs(a - b), 0), width) ** 3 * width / 6


# Of the Math and the Vector Math node, on their first three inputs.
MATH: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "ADD": lambda a, b, c: a + b,
    "SUBTRACT": lambda a, b, c: a - b,
    "MULTIPLY": lambda a, b, c: a * b,
    "SCALE": lambda a, b, c: a * b,
    "DIVIDE": lambda a, b, c: over(a, b),
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "POWER": lambda a, b, c: a**b,
    "LOGARITHM": lambda a, b, c: over(np.log(a), np.log(b)),
    "SQRT": lambda a, b, c: np.sqrt(a),
    "INVERSE_SQRT": lambda a, b, c: a**-0.5,
    "ABSOLUTE": lambda a, b, c: np.abs(a),
    "EXPONENT": lambda a, b, c: np.exp(a),
    "MINIMUM": lambda a, b, c: np.minimum(a, b),
    "MAXIMUM": lambda a, b, c: np.maximum(a, b),
    "LESS_THAN": lambda a, b, c: 1.0 * (a < b),
    "GREATER_THAN": lambda a, b, c: 1.0 * (a > b),
    "SIGN": lambda a, b, c: np.sign(a),
    "COMPARE": lambda a, b, c: 1.0 * (np.abs(a - b) <= np.maximum(c, 1e-7)),
    "SMOOTH_MIN": _smooth_minimum,
    "SMOOTH_MAX": lambda a, b, c: -_smooth_minimum(-a, -b, c),
    "ROUND": lambda a, b, c: np.floor(a + 0.5),
    "FLOOR": lambda a, b, c: np.floor(a),
    "CEIL": lambda a, b, c: np.ceil(a),
    "TRUNC": lambda a, b, c: np.trunc(a),
    "FRACT": lambda a, b, c: a % 1,
    "FRACTION": lambda a, b, c: a % 1,
    "MODULO": lambda a, b, c: np.fmod(a, b),
    "FLOORED_MODULO": lambda a, b, c: np.mod(a, b),
    "WRAP": lambda a, b, c: np.where(b == c, c, np.mod(a - c, b - c) + c),
    "SNAP": lambda a, b, c: np.floor(over(a, b)) * b,
    "PINGPONG": lambda a, b, c: np.abs(np.mod(a - b, 2 * b) - b),
    "SINE": lambda a, b, c: np.sin(a),
    "COSINE": lambda a, b, c: np.cos(a),
    "TANGENT": lambda a, b, c: np.tan(a),
    "ARCSINE": lambda a, b, c: np.arcsin(a.clip(-1, 1)),
    "ARCCOSINE": lambda a, b, c: np.arccos(a.clip(-1, 1)),
    "ARCTANGENT": lambda a, b, c: np.arctan(a),
    "ARCTAN2": lambda a, b, c: np.arctan2(a, b),
    "TANH": lambda a, b, c: np.tanh(a),
    "RADIANS": lambda a, b, c: np.radians(a),
    "DEGREES": lambda a, b, c: np.degrees(a),
    "DOT_PRODUCT": lambda a, b, c: _dot(a, b),
    "DISTANCE": lambda a, b, c: np.sqrt(_dot(a - b, a - b)),
    "LENGTH": lambda a, b, c: np.sqrt(_dot(a, a)),
    "NORMALIZE": lambda a, b, c: over(a, np.sqrt(_dot(a, a))),
}

# Of a colour mix at a factor of 1.
BLENDS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "MIX": lambda a, b: b,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "MULTIPLY": np.multiply,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "DIVIDE": lambda a, b: np.where(b == 0, a, over(a, b)),
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "SOFT_LIGHT": lambda a, b: (1 - a) * a * b + a * (1 - (1 - a) * (1 - b)),
    "LINEAR_LIGHT": lambda a, b: a + 2 * b - 1,
    "DIFFERENCE": lambda a, b: np.abs(a - b),
    "EXCLUSION": lambda a, b: np.maximum(a + b - 2 * a * b, 0),
}

# Of the Gradient Texture node, from (N, 3) points.
GRADIENTS: dict[str, Callable[[Floats], Floats]] = {
    "LINEAR": lambda p: p[:, :1],
    "QUADRATIC": lambda p: np.maximum(p[:, :1], 0) ** 2,
    "EASING": lambda p: _eased(p[:, :1].clip(0, 1)),
    "DIAGONAL": lambda p: (p[:, :1] + p[:, 1:2]) / 2,
    "SPHERICAL": lambda p: 1 - np.sqrt(_dot(p, p)),
    "QUADRATIC_SPHERE": lambda p: np.maximum(1 - np.sqrt(_dot(p, p)), 0) ** 2,
    "RADIAL": lambda p: np.arctan2(p[:, 1:2], p[:, :1]) / (2 * np.pi) + 0.5,
}


def math(operation: str, operands: list[Floats]) -> Floats:
    """NaN wherever an operand is."""
    a, b, c = [*operands, operands[0], operands[0]][:3]
    with np.errstate(all="ignore"):
        result = np.nan_to_num(MATH[operation](a, b, c), posinf=0, neginf=0)
    is_unknown = sum(np.isnan(own).any(axis=1, keepdims=True) for own in operands)
    if operation == "MULTIPLY":
        is_unknown = is_unknown * ((a != 0) & (b != 0))
    return np.where(is_unknown, np.nan, result)


def _eased(share: Floats) -> Floats:
    return share**2 * (3 - 2 * share)


def map_range(kind: str, is_clamped: bool, values: list[Floats]) -> Floats:
    value, from_low, from_high, low, high, *steps = values
    share = over(value - from_low, from_high - from_low)
    within = share.clip(0, 1)
    if kind == "STEPPED":
        share = over(np.floor(share * (steps[0] + 1)), steps[0])
    elif kind != "LINEAR":
        share = _eased(within) if kind == "SMOOTHSTEP" else within**3 * (within * (6 * within - 15) + 10)
    return low + (share.clip(0, 1) if is_clamped else share) * (high - low)


def hsv(colours: Floats) -> Floats:
    red, green, blue = colours.T
    value = colours.max(axis=1)
    spread = value - colours.min(axis=1)
    sixths = np.where(
        red == value,
        over(green - blue, spread),
        np.where(green == value, 2 + over(blue - red, spread), 4 + over(red - green, spread)),
    )
    return np.column_stack([sixths / 6 % 1, over(spread, value), value])
