"""Sight in the plane.

The directions of the walls' ends divide the turn into gaps. The nearest wall of each gap makes a polygon that holds all
that the eye sees. Only a wall that reaches into that polygon, where two cross or sight enters a solid, casts a shadow.
"""

from math import pi

import numpy as np

from ..arrays import (
    Bools,
    Complexes,
    Floats,
    Ints,
    batches,
    following,
    items,
    marked,
    offsets,
    owners,
    ranges,
    run_starts,
)
from ..geometry import as_complex
from .obstacles import Walls, boxes_near
from .shadows import Canvas, near
from .texels import Spans

# Among more walls than this, those that are plainly hidden are first passed over, by fixed sectors of the turn.
MANY = 1500
SECTORS = 1024
# Pairs of a wall and a gap, or of a wall and a row, that are held at once.
PAIRS = 1 << 20
# The starts and the ends of four walls that overlap around the unit circle, so that every direction has one.
FENCE: Complexes = np.array([[1.1 - 1.2j], [1.1 + 1.2j]]) * np.array([1, 1j, -1, -1j])


def seen(canvas: Canvas, walls: Walls, rounding: float, reveal: float = 0, fine: bool = False) -> list[Spans]:
    """For each eye, the texels whose centres it sees. NumPy takes several eyes in little more time than one.

    Sight goes up to `reveal` into a solid, but never out of it. With `fine` the walls are taken as sight in 3D takes
    triangles: a centre on one is seen, and `rounding` is allowed for at the edge of the range instead of at the wall.
    """
    a, b, entered, who = _facing(canvas, walls, rounding, fine)
    entered &= reveal > 0
    if len(a) > MANY * len(canvas.eyes):
        keep = _unhidden(a, b, ~entered, who)
        a, b, entered, who = a[keep], b[keep], entered[keep], who[keep]
    corners, owner, depth = _polygons(a, b, ~entered, who, canvas.reach, rounding)
    visible = canvas.fill(corners, corners[following(offsets(np.bincount(owner)))], owner)
    casting = np.flatnonzero(depth)
    heights = np.minimum(2 * depth[casting] / canvas.texels.step[1] + 1, canvas.texels.rows)
    for part in batches(heights.astype(np.int64), PAIRS // 4):
        wall = casting[part]
        rows, shadow = canvas.behind(a[wall], b[wall], depth[wall], who[wall])
        if entered[wall].any():
            lit = canvas.spans(rows, *near(a[wall], b[wall], reveal, rows))
            cuts = rows.spread(entered[wall]) & (lit.start < lit.stop)
            shadow = Spans(
                np.concatenate([shadow.start, np.maximum(lit.stop, shadow.start)[cuts]]),
                np.concatenate([np.where(cuts, np.minimum(shadow.stop, lit.start), shadow.stop), shadow.stop[cuts]]),
            )
        visible = visible.without(shadow)
    return canvas.by_eye(visible)


def _facing(canvas: Canvas, walls: Walls, rounding: float, fine: bool) -> tuple[Complexes, Complexes, Bools, Ints]:
    """The walls in range of each eye, counter-clockwise about it: their ends, if a solid is behind them, the eye."""
    found = [boxes_near(walls.boxes, x, y, reach) for x, y, reach in zip(canvas.x, canvas.y, canvas.reach)]
    close = np.concatenate(found)
    who = owners(np.array([len(own) for own in found]))
    a, b = as_complex(walls.ends).take(close, axis=0).T - (canvas.x + 1j * canvas.y)[who]
    along = walls.directions[close]
    local = a.conj() * along
    distance = np.abs(local.imag)  # of the wall's line
    aside = np.maximum(np.maximum(local.real, -(b.conj() * along).real), 0)
    in_range = distance**2 + aside**2 <= (canvas.reach[who] + rounding) ** 2
    keep = np.flatnonzero(in_range & (distance > (1 if fine else 1e-6) * rounding))  # edge-on, a wall hides nothing
    backward = local.imag[keep] < 0
    extra = rounding * along[keep]
    if fine:
        extra *= np.minimum(np.hypot(distance, aside) / canvas.reach[who], 1)[keep]
    # Walls that meet only within rounding must leave no crack. Each is also moved a hair, to decide a centre on it.
    scale = np.maximum(1 + (4 if fine else -1e-3) * rounding / distance[keep], 0.5)
    ends: Complexes = np.array([a[keep] - extra, b[keep] + extra]) * scale
    ends = np.where(backward, ends[::-1], ends)
    return ends[0], ends[1], walls.solid[close[keep]] & backward, who[keep]


def _polygons(
    a: Complexes, b: Complexes, opaque: Bools, who: Ints, reach: Floats, rounding: float
) -> tuple[Complexes, Ints, Floats]:
    """The corners of the nearest `opaque` walls, and their eyes. For each wall, how far they go behind it, or 0."""
    fenced = 4 * len(reach)
    a, b = (np.concatenate([(reach[:, None] * fence).ravel(), ends]) for fence, ends in zip(FENCE, (a, b)))
    who = np.concatenate([np.arange(fenced) // 4, who])
    opaque = np.concatenate([np.ones(fenced, bool), opaque])
    rays, ring, wall, first, counts = _gaps(a, b, who)
    crowded = (counts.cumsum() > max(PAIRS, 8 * len(rays))) & (wall >= fenced)
    depth = marked(len(a), wall[crowded]) * reach[who]
    counts[crowded] = 0
    gap = items(first, counts)
    ahead = rays[following(ring)]

    # A wall's nearness in a direction is one over its distance there, which is linear in the direction.
    along = b - a
    normals = np.array([along.imag, -along.real]) / (a.real * along.imag - a.imag * along.real)
    x, y = normals[:, wall].repeat(counts, axis=1)
    wall = wall.repeat(counts)
    opening, closing = (x * side.real + y * side.imag for side in (rays[gap], ahead[gap]))
    middle = opening + closing
    if not opaque.all():
        middle *= opaque[wall]
    most = np.zeros(len(rays))
    np.maximum.at(most, gap, middle)
    wins = np.flatnonzero(middle == most[gap])
    winner = np.zeros(len(rays), np.int64)
    winner[gap[wins]] = wins
    nearest = wall[winner]
    least = (1 / np.maximum(np.abs(a), np.abs(b)))[nearest]
    at_opening, at_closing = np.maximum(opening[winner], least), np.maximum(closing[winner], least)
    start = run_starts(nearest)
    last = np.append(start[1:], len(rays)) - 1
    corners = np.stack([rays[start] / at_opening[start], ahead[last] / at_closing[last]], axis=1).ravel()

    inside = np.flatnonzero((opening > at_opening[gap]) | (closing > at_closing[gap]))
    wall, gap = wall[inside], gap[inside]
    furthest = 1 / np.minimum(at_opening[gap], at_closing[gap])
    # The two walls of a corner cross too, as they were lengthened, but only in a sliver of a gap.
    np.maximum.at(depth, wall, furthest * (np.abs(ahead[gap] - rays[gap]) * furthest >= 4 * rounding))
    return corners, who[nearest[start]].repeat(2), depth[fenced:]


def _gaps(a: Complexes, b: Complexes, who: Ints) -> tuple[Complexes, Ints, Ints, Ints, Ints]:
    """The directions at which gaps open, and where each eye's begin. Then runs of gaps: the wall, first and count."""
    ends = np.concatenate([a, b])
    key = np.arctan2(ends.imag, ends.real).reshape(2, -1) + 8 * who
    order = key.argsort(axis=None)
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    first, stop = place.reshape(2, -1)
    turn = key[1] - key[0]
    ring = 2 * offsets(np.bincount(who))
    # A wall across the start of the turn makes two runs. One that rounding has turned backward makes none.
    split = np.flatnonzero(turn < -1)
    wall = np.append(np.arange(len(a)), split)
    stop = np.append(stop, stop[split])
    first = np.append(first, ring[who[split]])
    stop[split] = ring[who[split] + 1]
    rays = ends[order]
    return rays * (1 / np.abs(rays)), ring, wall, first, np.maximum(stop - first, 0) * (turn[wall] < 4)


def _unhidden(a: Complexes, b: Complexes, opaque: Bools, who: Ints) -> Bools:
    """Which walls are not certainly behind `opaque` ones."""
    start, stop = ((np.arctan2(p.imag, p.real) + pi) * (SECTORS / (2 * pi)) for p in (a, b))
    stop = np.where(stop < start - SECTORS / 4, stop + SECTORS, np.maximum(stop, start))
    first = np.ceil(start + 1e-6).astype(np.int64)
    counts = np.maximum(np.floor(stop - 1e-6).astype(np.int64) - first, 0) * opaque
    limit = np.full(SECTORS * (int(who.max()) + 1), np.inf)
    np.minimum.at(
        limit,
        items(first, counts) % SECTORS + (SECTORS * who).repeat(counts),
        np.maximum(np.abs(a), np.abs(b)).repeat(counts),
    )
    first = np.floor(start - 1e-6).astype(np.int64)
    wall, sector = ranges(first, np.floor(stop + 1e-6).astype(np.int64) - first + 1)
    nearest = np.abs(a + (b - a) * np.clip((a / (a - b)).real, 0, 1))
    return np.bincount(wall[nearest[wall] <= limit[sector % SECTORS + SECTORS * who[wall]]], minlength=len(a)) > 0
