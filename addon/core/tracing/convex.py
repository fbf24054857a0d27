"""Triangles joined into convex parts, as Hertel and Mehlhorn do: an inner edge goes unless a part needs it."""

from ..arrays import Complexes

# What Box2D, and so Unity's colliders, take in one part.
MOST_CORNERS = 8

Edge = tuple[complex, complex]


def convex_parts(triangles: Complexes) -> list[list[complex]]:
    """From (F, 3) counter-clockwise triangles. The longest edges are tried first."""
    part_at: dict[Edge, list[complex]] = {}
    for corners in triangles.tolist():
        for edge in _edges(corners):
            part_at[edge] = corners
    inner = [(a, b) for a, b in part_at if (b, a) in part_at and (a.real, a.imag) < (b.real, b.imag)]
    for a, b in sorted(inner, key=lambda edge: -abs(edge[1] - edge[0])):
        # One part runs from b round to a, and the other on from a to b.
        one, other = _starting_at(part_at[a, b], b), _starting_at(part_at[b, a], a)
        is_convex = _turns_left(one[-2], a, other[1]) and _turns_left(other[-2], b, one[1])
        if is_convex and len(both := one[:-1] + other[:-1]) <= MOST_CORNERS:
            del part_at[a, b], part_at[b, a]
            part_at.update(dict.fromkeys(_edges(both), both))
    return list({id(part): part for part in part_at.values()}.values())


def _edges(corners: list[complex]) -> list[Edge]:
    return list(zip(corners, corners[1:] + corners[:1]))


def _starting_at(corners: list[complex], first: complex) -> list[complex]:
    place = corners.index(first)
    return corners[place:] + corners[:place]


def _turns_left(a: complex, b: complex, c: complex) -> bool:
    return ((b - a).conjugate() * (c - b)).imag > 0
