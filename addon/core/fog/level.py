"""Sight in the plane.

The directions of the walls' ends divide the turn into gaps. The nearest wall of each gap makes a polygon that holds all
that the eye sees. Only a wall that reaches into that polygon, where two cross or sight enters a solid, casts a shadow.
"""

from math import hypot, pi

import numpy as np

from ..arrays import Bools, Complexes, Floats, batches, items, ranges
from ..geometry import as_complex
from .obstacles import Walls, boxes_near
from .shadows import Canvas, Eye, near
from .texels import Spans, Texels

# Among more walls than this, those that are plainly hidden are first passed over, by fixed sectors of the turn.
MANY, SECTORS = 1500, 1024
# Pairs of a wall and a gap, or of a wall and a row, that are held at once.
PAIRS = 1 << 20
# Four walls around the unit circle, so that every direction has one.
FENCE: Complexes = 1.5 * np.array([1, 1j, -1, -1j, 1])


def seen(texels: Texels, eye: Eye, walls: Walls, rounding: float, reveal: float = 0, skin: float = 0) -> Spans:
    """The texels whose centres the eye sees.

    Sight goes up to `reveal` into a solid, but never out of it. It goes `skin` past every wall.
    """
    reach = min(eye.sight_range, hypot(abs(eye.x) + texels.size[0], abs(eye.y) + texels.size[1]))
    close = boxes_near(walls.boxes, eye.x, eye.y, reach)
    a, b = (as_complex(walls.ends).take(close, axis=0) - complex(eye.x, eye.y)).T
    along = walls.directions[close]
    local = a.conj() * along
    distance = local.imag  # of the wall's line; positive if it runs counter-clockwise
    beyond = np.maximum(
        np.maximum(local.real, -(b.conj() * along).real), 0
    )  # from the line's nearest point to the wall
    in_range = distance**2 + beyond**2 <= (reach + rounding) ** 2
    entered = walls.solid[close] & (distance < 0) & (reveal > 0)
    # Walls that meet only within rounding must leave no crack.
    ends = np.array([a - rounding * along, b + rounding * along])
    ends, distance = np.where(distance > 0, ends, ends[::-1]), np.abs(distance)
    keep = np.flatnonzero(in_range & (distance > max(1e-6 * rounding, skin / 4)))  # a wall seen edge-on hides nothing
    # Without a skin, a centre that lies on a wall is hidden.
    a, b = ends.take(keep, axis=1) * np.maximum(1 + (skin or -1e-3 * rounding) / distance[keep], 0.5)
    entered = entered[keep]
    if len(a) > MANY:
        keep = _unhidden(a, b, ~entered)
        a, b, entered = a[keep], b[keep], entered[keep]

    canvas = Canvas(texels, eye, reach)
    corners, depth = _polygon(a, b, ~entered, reach, rounding)
    visible, casting = canvas.fill(corners), np.flatnonzero(depth)
    for part in batches(np.full(len(casting), texels.rows), PAIRS):
        wall = casting[part]
        rows, shadow = canvas.behind(a[wall], b[wall], depth[wall])
        if entered[wall].any():
            lit = canvas.spans(rows.row, *near(a[wall], b[wall], reveal, rows))
            cuts = rows.spread(entered[wall]) & (lit.start < lit.stop)
            shadow = Spans(
                np.concatenate([shadow.start, np.maximum(lit.stop, shadow.start)[cuts]]),
                np.concatenate([np.where(cuts, np.minimum(shadow.stop, lit.start), shadow.stop), shadow.stop[cuts]]),
            )
        visible = visible.without(shadow)
    return visible


def _polygon(a: Complexes, b: Complexes, opaque: Bools, reach: float, rounding: float) -> tuple[Complexes, Floats]:
    """The corners of the nearest `opaque` walls; and for each wall, how far they go behind it, or 0."""
    a, b = np.concatenate([reach * FENCE[:-1], a]), np.concatenate([reach * FENCE[1:], b])
    ends = np.concatenate([a, b])
    angle = np.arctan2(ends.imag, ends.real)
    order = angle.argsort()
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    first, stop = place.reshape(2, -1)
    turn = (angle[len(a) :] - angle[: len(a)]) % (2 * pi)
    counts = (stop - first) % len(order) * ((turn > 0) & (turn < 4))
    crowded = counts.cumsum() > max(PAIRS, 8 * len(order))
    counts[crowded] = 0
    gap = items(first, counts)
    gap[gap >= len(order)] -= len(order)

    # A wall's nearness in a direction is one over its distance there, which is linear in the direction.
    rays = ends[np.concatenate([order, order[:1]])]
    rays *= 1 / np.abs(rays)
    along = b - a
    normals = np.array([along.imag, -along.real]) / (a.real * along.imag - a.imag * along.real)
    x, y = normals.repeat(counts, axis=1)
    cos, sin = np.array([rays.real, rays.imag])
    opening, closing = x * cos[gap] + y * sin[gap], x * cos[1:][gap] + y * sin[1:][gap]
    middle = opening + closing
    if not opaque.all():
        middle[np.concatenate([[False] * 4, ~opaque]).repeat(counts)] = 0
    most = np.zeros(len(order))
    np.maximum.at(most, gap, middle)
    wins = np.flatnonzero(middle == most[gap])
    winner, wall = np.zeros_like(order), np.arange(len(a)).repeat(counts)
    winner[gap[wins]] = wins
    nearest = wall[winner]
    least = 1 / np.abs(ends).reshape(2, -1).max(axis=0)[nearest]
    at_opening, at_closing = np.maximum(opening[winner], least), np.maximum(closing[winner], least)

    change = np.flatnonzero(nearest != np.concatenate([nearest[-1:], nearest[:-1]]))
    change = np.concatenate([change, change[:1]])
    corners = (rays[change] / np.array([at_closing[change - 1], at_opening[change]])).T.ravel()[:-1]
    furthest = 1 / np.minimum(at_opening, at_closing)
    # Two walls of one corner cross in a sliver of a gap, as they were lengthened.
    ahead = np.flatnonzero((opening > at_opening[gap]) | (closing > at_closing[gap]))
    ahead = ahead[(np.abs(rays[1:] - rays[:-1]) * furthest >= 4 * rounding)[gap[ahead]]]
    depth = crowded * reach
    np.maximum.at(depth, wall[ahead], furthest[gap[ahead]])
    return corners, depth[4:]


def _unhidden(a: Complexes, b: Complexes, opaque: Bools) -> Bools:
    """Which walls are not certainly behind `opaque` ones."""
    start, stop = ((np.arctan2(p.imag, p.real) + pi) * (SECTORS / (2 * pi)) for p in (a, b))
    stop = np.where(stop < start - SECTORS / 4, stop + SECTORS, np.maximum(stop, start))
    first = np.ceil(start + 1e-6).astype(np.int64)
    counts = np.maximum(np.floor(stop - 1e-6).astype(np.int64) - first, 0) * opaque
    limit = np.full(SECTORS, np.inf)
    np.minimum.at(limit, items(first, counts) % SECTORS, np.maximum(np.abs(a), np.abs(b)).repeat(counts))
    first = np.floor(start - 1e-6).astype(np.int64)
    wall, sector = ranges(first, np.floor(stop + 1e-6).astype(np.int64) - first + 1)
    nearest = np.abs(a + (b - a) * np.clip((a / (a - b)).real, 0, 1))
    return np.bincount(wall[nearest[wall] <= limit[sector % SECTORS]], minlength=len(a)) > 0
