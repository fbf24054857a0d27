"""Which side of a line a point is on, without rounding.

This is a floating-point filter, with the error bound of Shewchuk's orientation test. The determinant is worked out in
floats, and again in fractions only where it is too near zero for its sign to be certain.
"""

from fractions import Fraction

import numpy as np

from ..arrays import Floats

# Three subtractions and two products can be off by at most (3 + 16 e) e of the products' size, with e = 2^-53.
ROUNDING = 3.4e-16
# Below this, products underflow and the bound above no longer holds.
UNDERFLOW = 1e-290


def side(ax: Floats, ay: Floats, bx: Floats, by: Floats, x: Floats, y: Floats) -> Floats:
    """Positive where (x, y) is left of a->b, negative where it is right, and 0 only where it is on the line."""
    left = (bx - ax) * (y - ay)
    right = (by - ay) * (x - ax)
    result = left - right
    unsure = np.flatnonzero(np.abs(result) <= ROUNDING * np.abs(left + right) + UNDERFLOW)
    if len(unsure):
        ax, ay, bx, by, x, y = values = np.array([value[unsure] for value in (ax, ay, bx, by, x, y)])
        plainly_on = (((bx == ax) | (y == ay)) & ((by == ay) | (x == ax))) | ((x == bx) & (y == by))
        result[unsure] = 0
        result[unsure[~plainly_on]] = [_exact_side(*map(Fraction, row)) for row in values.T[~plainly_on].tolist()]
    return result


def _exact_side(ax: Fraction, ay: Fraction, bx: Fraction, by: Fraction, x: Fraction, y: Fraction) -> int:
    left = (bx - ax) * (y - ay)
    right = (by - ay) * (x - ax)
    return (left > right) - (left < right)
