"""Splines as rows of Bézier curves: from control points and knots, or through given points."""

from itertools import pairwise

import numpy as np

from ...core.arrays import Complexes, Floats
from ...core.checks import LONGEST
from .curves import Bezier, Outline, polyline
from .limits import Unreadable, check_segments

# The highest degree that AutoCAD makes.
MAX_DEGREE = 25
# A closed spline is solved as an open one that runs on for this many points at each end. The pull of an end at least
# halves with each point, so none of it is left.
OVERLAP = 40


def from_controls(degree: int, controls: list[complex], knots: list[float], weights: list[float]) -> Outline:
    """A B-spline, which is rational if it has weights."""
    _check(degree, len(controls), knots, weights)
    knot_array = np.array(knots)
    spans = degree + np.flatnonzero(np.diff(knot_array[degree : len(controls) + 1]) > 1 / LONGEST)
    if not len(spans):
        raise Unreadable("the knots are all the same")
    # A rational spline is a plain one in the weighted points and the weights.
    weight_array = np.array(weights or [1.0] * len(controls))
    weighted = np.stack([np.array(controls) * weight_array, weight_array], axis=1)
    nearby = weighted[spans[:, None] + np.arange(-degree, 1)]
    nearby_knots = knot_array[spans[:, None] + np.arange(1 - degree, degree + 1)]
    pieces = np.stack([_blossom(nearby, nearby_knots, index) for index in range(degree + 1)], axis=1)
    piece_weights = pieces[:, :, 1].real
    piece_controls: list[list[complex]] = (pieces[:, :, 0] / piece_weights).tolist()
    outline = Outline([piece_controls[0][0]])
    for own, own_weights in zip(piece_controls, piece_weights.tolist()):
        outline.add(own[-1], Bezier(own, own_weights if weights else None))
    return outline


def _check(degree: int, count: int, knots: list[float], weights: list[float]) -> None:
    check_segments(count - 1)
    if not 1 <= degree <= MAX_DEGREE:
        raise Unreadable(f"the degree must be from 1 to {MAX_DEGREE}, not {degree}")
    if count <= degree or len(knots) != count + degree + 1:
        raise Unreadable(f"{count} control points and {len(knots)} knots do not make a spline of degree {degree}")
    if any(after < before for before, after in pairwise(knots)):
        raise Unreadable("the knots are out of order")
    if weights and (len(weights) != count or min(weights) < 1 / LONGEST):
        raise Unreadable("each control point must have a weight above 0")


def _blossom(points: Complexes, knots: Floats, index: int) -> Complexes:
    """(S, 2): one Bézier control point of each span, from its (S, degree + 1, 2) points and (S, 2 * degree) knots.

    This is de Boor's algorithm, taken at the span's end in `index` of its rounds and at its start in the rest.
    """
    degree = points.shape[1] - 1
    for level in range(degree):
        parameter = knots[:, degree if level < index else degree - 1, None]
        low = knots[:, level:degree]
        high = knots[:, degree : 2 * degree - level]
        share = ((parameter - low) / (high - low))[:, :, None]
        points = (1 - share) * points[:, :-1] + share * points[:, 1:]
    return points[:, 0]


def through(points: list[complex], start_tangent: complex, end_tangent: complex, closed: bool) -> Outline:
    """The smooth cubic through points, measured along its chords. An end whose tangent is 0 is left unbent."""
    points = polyline(points, closed).corners
    count = len(points)
    check_segments(count - 1)
    if count < 2:
        return Outline(points)
    if closed:
        ring = [points[index % (count - 1)] for index in range(-OVERLAP, count + OVERLAP)]
        tangents = _tangents(ring, 0j, 0j)[OVERLAP:-OVERLAP]
    else:
        tangents = _tangents(points, start_tangent, end_tangent)
    outline = Outline(points[:1])
    for (start, end), (leaving, arriving) in zip(pairwise(points), pairwise(tangents)):
        handle = abs(end - start) / 3
        outline.add(end, Bezier([start, start + handle * leaving, end - handle * arriving, end]))
    return outline


def _tangents(points: list[complex], first: complex, last: complex) -> list[complex]:
    """The derivative at each point that keeps the curvature continuous."""
    lengths = [abs(end - start) for start, end in pairwise(points)]
    slopes = [(end - start) / length for (start, end), length in zip(pairwise(points), lengths)]
    rows = [(0.0, 1.0, 0.0, first / abs(first)) if first else (0.0, 2.0, 1.0, 3 * slopes[0])]
    for (before, after), (slope_before, slope_after) in zip(pairwise(lengths), pairwise(slopes)):
        rows.append((after, 2 * (before + after), before, 3 * (after * slope_before + before * slope_after)))
    rows.append((0.0, 1.0, 0.0, last / abs(last)) if last else (1.0, 2.0, 0.0, 3 * slopes[-1]))
    return _solve_tridiagonal(rows)


def _solve_tridiagonal(rows: list[tuple[float, float, float, complex]]) -> list[complex]:
    """Each row has the factors of the unknown before, its own and the one after, and then their sum."""
    reduced = [(0.0, 0j)]
    for before, own, after, total in rows:
        last_factor, last_total = reduced[-1]
        pivot = own - before * last_factor
        reduced.append((after / pivot, (total - before * last_total) / pivot))
    backwards = [0j]
    for factor, total in reversed(reduced[1:]):
        backwards.append(total - factor * backwards[-1])
    return backwards[:0:-1]
