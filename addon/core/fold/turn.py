"""Turning a flap, and stacking it on what it lands on.

Layers that are joined or overlap turn as one rigid block, about an axis just clear of them. So they keep their spacing,
arrive in reverse order, and their creases are concentric arcs that nest.
"""

from dataclasses import replace
from math import pi

import numpy as np

from ..arrays import Floats, Ints, components, extremes
from ..geometry import dot, length, rotation, transform
from . import outline
from .flap import Flap, carried, find_flap, in_space
from .hinges import hinged_flap
from .motion import advance
from .sheet import PARALLEL, Sheet, Turn
from .steps import FoldRefused, Step, exact_angle

# Offsets, which count thicknesses, are equal within this.
LEVEL = 1e-4


def fold(sheet: Sheet, step: Step, thickness: float) -> Sheet:
    """The sheet after one more step. `thickness` tells how near a stack its line must be, and what collides."""
    sheet = replace(sheet, cut_edges=0)
    if step.opens is not None:
        if not 0 <= step.opens < len(sheet.turns) or not (earlier := sheet.turns[step.opens]):
            raise FoldRefused("The step to unfold is gone, muted, or cannot be made.")
        flap, bend = hinged_flap(sheet, earlier.spans)
        return _turned(flap, exact_angle(-bend), thickness)
    flap = (
        find_flap(sheet, in_space(sheet, step), thickness) if step.spans is None else hinged_flap(sheet, step.spans)[0]
    )
    return _turned(flap, exact_angle(step.angle), thickness)


def skip(sheet: Sheet) -> Sheet:
    """The sheet after a step that does nothing."""
    return replace(sheet, turns=(*sheet.turns, None))


def anchored(before: Sheet, after: Sheet, step: Step) -> Step:
    """The step that led from one sheet to the other, tied to the paper if that had been moved by earlier steps."""
    last = after.turns[-1]
    assert last is not None
    _, a, b = after.creases
    hinged = last.parent[np.where(last.moves[a], a, b)[last.moves[a] != last.moves[b]]]
    unmoved = np.abs(before.ideal[hinged] - np.eye(4)).max(axis=(1, 2)) < 1e-9
    if not len(hinged) or unmoved.any():
        return step
    back = np.linalg.inv(before.ideal[hinged[0]])
    return carried(step, back, transform(back, before.centre[hinged[0]]))


def _turned(flap: Flap, angle: float, thickness: float) -> Sheet:
    sheet, crease = flap.sheet, flap.crease
    zero = np.zeros_like(sheet.offset)
    pattern = sheet.pattern
    joints, a, b = sheet.creases
    sides = [corners[joints] for corners in pattern.joints]
    hinge, facing = (np.where(flap.moves[a], *two)[flap.moves[a] != flap.moves[b]] for two in (sides, sides[::-1]))
    base = int(sheet.panel[pattern.mesh.face[facing[0]]] if len(facing) else flap.moves.argmin())
    step = Turn(flap.parent, flap.moves, crease.origin, -crease.along, angle, zero, zero, base, pattern.segments(hinge))
    if angle == 0:
        return replace(sheet, turns=(*sheet.turns, step))
    up = crease.normal * np.sign(angle)
    stack = sheet.in_plane(crease.origin, up)
    movers = np.flatnonzero(stack & flap.moves)
    stayers = np.flatnonzero(stack & ~flap.moves)
    height = sheet.offset @ up
    blocked = sheet.overlaps(movers, stayers, up) & (height[stayers] > height[movers, None] + LEVEL)
    if blocked.any() and abs(angle) == pi:
        where = sheet.quads[np.isin(sheet.rest_quads[1], stayers[blocked.any(axis=0)])]
        raise FoldRefused(
            "The moving layers would pass through ones that stay. Fold the other way, or take those layers too.",
            np.stack([where, np.roll(where, -1, axis=1)], axis=2).reshape(-1, 2, 3),
        )

    block = _blocks(flap, movers, up)
    step = replace(step, pivot=_pivots(flap, step, block, movers, stayers, up))
    ideal, offset = advance(sheet.ideal, sheet.offset, step, 1)
    landed = sheet.moved(ideal, offset)
    lift, squeezed = _lifts(landed, step, block)
    moving_quads = flap.moves[sheet.rest_quads[1]]
    flat = stack.all() and abs(angle) == pi
    thick = landed.quads + thickness * (offset + lift)[sheet.rest_quads[1], None]
    crossed = not flat and len(outline.crossings(thick[moving_quads], thick, sheet.tolerance / 4))
    warning = "The paper passes through itself." if blocked.any() or squeezed or crossed else ""
    return replace(landed, offset=offset + lift, turns=(*sheet.turns, replace(step, lift=lift, warning=warning)))


def _blocks(flap: Flap, movers: Ints, up: Floats) -> Ints:
    """Number the sets of moving panels that are joined or overlap. Each panel that stays has a number to itself."""
    sheet = flap.sheet
    _, a, b = sheet.creases
    joined = flap.moves[a] & flap.moves[b]
    i, j = np.nonzero(np.triu(sheet.overlaps(movers, movers, up), 1))
    return components(sheet.count, np.concatenate([a[joined], movers[i]]), np.concatenate([b[joined], movers[j]]))


def _pivots(flap: Flap, step: Turn, block: Ints, movers: Ints, stayers: Ints, up: Floats) -> Floats:
    sheet = flap.sheet
    count = int(block.max()) + 1
    height = flap.sheet.offset @ up
    _, a, b = sheet.creases
    hinge = flap.moves[a] != flap.moves[b]
    mover, stayer = np.where(flap.moves[a], a, b)[hinge], np.where(flap.moves[a], b, a)[hinge]
    # A flat fold's radius is half a thickness. An open one gets more, so that a solid's inner face is still round.
    radius = 1 - abs(step.angle) / (2 * pi)
    level = extremes(block[mover], height[mover], count)[1] + radius
    level = np.where(np.isfinite(level), level, extremes(block[movers], height[movers], count)[1] + radius)
    if abs(step.angle) > pi / 2:
        flat = sheet.moved(*advance(sheet.ideal, sheet.offset, replace(step, angle=pi), 1))
        under = np.where(flat.overlaps(movers, stayers, up), height[stayers], -np.inf).max(axis=1, initial=-np.inf)
        level = np.maximum(level, extremes(block[movers], (height[movers] + under + 1) / 2, count)[1])
    side = np.zeros(count)
    side[block[mover]] = sheet.offset[mover] @ flap.crease.right
    pivot = np.outer(np.where(np.isfinite(level), level, 0), up) + np.outer(side, flap.crease.right)

    # A block that opens an earlier crease flat turns about the axis that closes that crease's strip.
    turned = rotation(step.axis, step.angle)
    opens = np.abs(turned @ sheet.ideal[mover, :3, :3] - sheet.ideal[stayer, :3, :3]).max(axis=(1, 2)) < 1e-6
    if opens.any():
        shift = sheet.offset[stayer[opens]] - sheet.offset[mover[opens]] @ turned.T
        pivot[block[mover[opens]]] = shift @ np.linalg.pinv(np.eye(3) - turned, 1e-9).T
    return pivot[block]


def _lifts(sheet: Sheet, step: Turn, block: Ints) -> tuple[Floats, bool]:
    """Shift landed panels to the side that they came from of those they land on. Also tells if one has no room."""
    lift = np.zeros_like(sheet.offset)
    squeezed = False
    waiting = step.moves.copy()
    while waiting.any():
        first = int(waiting.argmax())
        normal = sheet.normal[first]
        stack = sheet.in_plane(sheet.centre[first], normal)
        movers = np.flatnonzero(stack & waiting)
        stayers = np.flatnonzero(stack & ~step.moves)
        waiting[movers] = waiting[first] = False
        if not len(stayers):
            continue
        meet = sheet.overlaps(movers, stayers, normal)
        height = sheet.offset @ normal
        gap = height[movers, None] - height[stayers]
        arrival = np.cross(step.axis, sheet.centre[movers] - step.origin) * np.sign(step.angle)
        side = np.broadcast_to(-np.sign(arrival @ normal)[:, None], gap.shape)
        if abs(step.axis @ normal) > 1 - PARALLEL:
            # Sliding in its own plane, a panel keeps its side; of two that are level, the smaller goes inside.
            inward = dot(sheet.centre.mean(axis=0) - sheet.centre[first], normal)
            smaller = sheet.area[movers, None] <= sheet.area[stayers]
            side = np.where(np.abs(gap) > LEVEL, np.sign(gap), np.where(smaller == (inward >= 0), 1, -1))
        count = int(block.max()) + 1
        least = extremes(block[movers], np.where(meet & (side > 0), 1 - gap, -np.inf).max(axis=1), count)[1]
        most = extremes(block[movers], np.where(meet & (side < 0), -1 - gap, np.inf).min(axis=1), count)[0]
        squeezed |= bool((least > most + LEVEL).any())
        lift[movers] = np.outer(np.maximum(least, np.minimum(most, 0))[block[movers]], normal)
    lift[length(lift) < LEVEL] = 0
    return lift, squeezed
