"""Turning a flap about one axis, and stacking it on what it lands on.

On ideal paper the flap turns about its crease. With thickness, layers that are joined or overlap turn as one rigid
*block*, about a *pivot* just clear of them. So they keep their spacing, arrive in reverse order, and their creases are
concentric arcs that nest. A block that lands in the plane of other panels is *shifted* to the side that it came from.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import pi

import numpy as np

from ...arrays import Bools, Floats, Ints, components, extremes
from ...geometry import TINY, dot, length, rotation, transform, transform_vectors
from .. import convex, layer_order, tolerances
from ..move import Move
from ..refusals import PASSES_THROUGH, FoldRefused
from ..sheet import Pose, Sheet
from .base import Cut

# An angle within this many degrees of a whole number is that number, rounded to 32 bits by its property.
WHOLE_DEGREE = 1e-4
# A turn opens a crease if it brings the two panels' rotations this near. It covers an angle in 32 bits.
OPENS_FLAT = 1e-6
# A rotation does not move along its axis. Singular values under this share of the largest are that direction.
ALONG_AXIS = 1e-9


@dataclass(frozen=True, eq=False)
class Crease:
    """A line in a plane. What lies to its right moves, seen from the side that the normal points to."""

    origin: Floats
    along: Floats
    normal: Floats

    @property
    def right(self) -> Floats:
        return np.cross(self.along, self.normal)


@dataclass(frozen=True, eq=False)
class Flap(Cut):
    """Moving panels that hang on one straight crease."""

    crease: Crease

    @cached_property
    def hinge(self) -> tuple[Ints, Ints]:
        """At each joint between the flap and the rest: the corner that moves, and the one that stays."""
        joints, a, b = self.sheet.creases
        on_hinge = self.moving[a] != self.moving[b]
        first, second = (corners[joints[on_hinge]] for corners in self.sheet.pattern.joints)
        first_moves = self.moving[a[on_hinge]]
        return np.where(first_moves, first, second), np.where(first_moves, second, first)


@dataclass(frozen=True, eq=False)
class Swing(Move):
    origin: Floats  # a point of the crease
    axis: Floats
    angle: float
    pivot: Floats  # (P, 3), in thicknesses: from the crease to the axis that the panel turns about
    shift: Floats  # (P, 3), in thicknesses: how far it moves on the way, to land beside another panel
    base: int  # a panel that stays, at the hinge
    spans: Floats  # the hinge, as `EdgesStep` has it

    @cached_property
    def hinge_line(self) -> Floats:
        """(2, 3): the middle of the hinge on the flat sheet, and the way that its longest span runs."""
        along = self.spans[:, 1] - self.spans[:, 0]
        middle = length(along) @ self.spans.mean(axis=1) / max(length(along).sum(), TINY)
        return np.array([middle, along[length(along).argmax()]])

    def advance(self, start: Pose, share: float) -> Pose:
        motion = np.eye(4)
        motion[:3, :3] = rotation(self.axis, self.angle * share)
        motion[:3, 3] = self.origin - transform_vectors(motion, self.origin)
        moving = self.moving
        pivot = self.pivot[moving]
        ideal, offset = start.ideal.copy(), start.offset.copy()
        ideal[moving] = motion @ ideal[moving]
        offset[moving] = transform_vectors(motion, offset[moving] - pivot) + pivot + share * self.shift[moving]
        return Pose(ideal, offset, start.flex)

    def carried(self, planned: Pose, actual: Pose) -> "Swing":
        """The hinge goes with its base."""
        to_actual = actual.ideal[self.base] @ np.linalg.inv(planned.ideal[self.base])
        return replace(
            self,
            origin=transform(to_actual, self.origin),
            axis=transform_vectors(to_actual, self.axis),
            pivot=transform_vectors(to_actual, self.pivot - planned.offset[self.base]) + actual.offset[self.base],
            shift=transform_vectors(to_actual, self.shift),
        )


@dataclass(frozen=True, eq=False)
class _Stack:
    """The panels in the plane of a crease."""

    up: Floats  # the way that the flap sets off
    movers: Ints
    stayers: Ints


def swing(flap: Flap, angle: float, thickness: float) -> Swing:
    """Turn a flap. A positive angle lifts it toward its crease's normal."""
    move = about_the_crease(flap, exact(angle))
    if move.angle == 0:
        return move
    sheet = flap.sheet
    stack = _stack_at(flap, move.angle)
    is_blocked = _is_blocked(sheet, stack, move.angle)
    block = _blocks(flap, stack)
    move = replace(move, pivot=_pivots(flap, move, stack, block))

    landed = sheet.moved(move.advance(sheet.pose, 1))
    shift, is_squeezed = _shifts(landed, move, block)
    stays_flat = abs(move.angle) == pi and len(stack.movers) + len(stack.stayers) == sheet.count
    is_crossed = not stays_flat and _crosses(landed, flap.moving, thickness * (landed.offset + shift))
    return replace(move, shift=shift, warning=PASSES_THROUGH if is_blocked or is_squeezed or is_crossed else "")


def exact(angle: float) -> float:
    """Undo the rounding of a whole number of degrees, so that flat folds are exactly flat."""
    degrees = angle * 180 / pi
    return round(degrees) / 180 * pi if abs(degrees - round(degrees)) < WHOLE_DEGREE else angle


def about_the_crease(flap: Flap, angle: float) -> Swing:
    """The move on ideal paper, with no pivot or shift yet."""
    sheet = flap.sheet
    moving_corners, staying_corners = flap.hinge
    zero = np.zeros_like(sheet.offset)
    return Swing(
        flap.parent,
        flap.moving,
        origin=flap.crease.origin,
        axis=-flap.crease.along,
        angle=angle,
        pivot=zero,
        shift=zero,
        base=int(sheet.panel_at(staying_corners)[0] if len(staying_corners) else flap.moving.argmin()),
        spans=sheet.pattern.segments(moving_corners),
    )


def _stack_at(flap: Flap, angle: float) -> _Stack:
    up = flap.crease.normal * np.sign(angle)
    in_plane = flap.sheet.in_plane(flap.crease.origin, up)
    return _Stack(up, np.flatnonzero(in_plane & flap.moving), np.flatnonzero(in_plane & ~flap.moving))


def _is_blocked(sheet: Sheet, stack: _Stack, angle: float) -> bool:
    """Whether layers that stay lie in the flap's way. A flat fold through them has no order, and is refused."""
    in_the_way = layer_order.covers(sheet, stack.movers, stack.stayers, stack.up, tolerances.SAME_OFFSET).any(axis=0)
    if in_the_way.any() and abs(angle) == pi:
        where = sheet.quads[np.isin(sheet.panel_of_quad, stack.stayers[in_the_way])]
        raise FoldRefused(
            "The moving layers would pass through ones that stay. Fold the other way, or take those layers too.",
            np.stack([where, np.roll(where, -1, axis=1)], axis=2).reshape(-1, 2, 3),
        )
    return bool(in_the_way.any())


def _blocks(flap: Flap, stack: _Stack) -> Ints:
    """Number the sets of moving panels that are joined or overlap. Each panel that stays has a number to itself."""
    sheet = flap.sheet
    _, a, b = sheet.creases
    joined = flap.moving[a] & flap.moving[b]
    i, j = np.nonzero(np.triu(sheet.overlaps(stack.movers, stack.movers, stack.up), 1))
    return components(sheet.count, np.append(a[joined], stack.movers[i]), np.append(b[joined], stack.movers[j]))


def _pivots(flap: Flap, move: Swing, stack: _Stack, block: Ints) -> Floats:
    """(P, 3): each panel's pivot, which is that of its block."""
    sheet = flap.sheet
    mover, stayer = (sheet.panel_at(corners) for corners in flap.hinge)
    aside = np.zeros(int(block.max()) + 1)
    aside[block[mover]] = sheet.offset[mover] @ flap.crease.right
    pivot = np.outer(_pivot_heights(sheet, move, stack, block, mover), stack.up) + np.outer(aside, flap.crease.right)

    # A block that opens an earlier crease flat turns about the axis that closes that crease's strip.
    turned = rotation(move.axis, move.angle)
    opens = np.abs(turned @ sheet.ideal[mover, :3, :3] - sheet.ideal[stayer, :3, :3]).max(axis=(1, 2)) < OPENS_FLAT
    if opens.any():
        gap = sheet.offset[stayer[opens]] - sheet.offset[mover[opens]] @ turned.T
        pivot[block[mover[opens]]] = gap @ np.linalg.pinv(np.eye(3) - turned, ALONG_AXIS).T
    return pivot[block]


def _pivot_heights(sheet: Sheet, move: Swing, stack: _Stack, block: Ints, hinged: Ints) -> Floats:
    """Per block: just over its top layer at the hinge, and high enough for it to clear what it will land on."""
    height = sheet.offset @ stack.up + sheet.pose.reach

    def highest(panels: Ints, values: Floats) -> Floats:
        return extremes(block[panels], values, int(block.max()) + 1)[1]

    # A flat fold's radius is half a thickness. An open one gets more, so that a solid's inner face is still round.
    radius = 1 - abs(move.angle) / (2 * pi)
    at_hinge = highest(hinged, height[hinged])
    result = np.where(np.isfinite(at_hinge), at_hinge, highest(stack.movers, height[stack.movers])) + radius
    if abs(move.angle) > pi / 2:
        folded_flat = sheet.moved(replace(move, angle=pi).advance(sheet.pose, 1))
        lands_on = folded_flat.overlaps(stack.movers, stack.stayers, stack.up)
        under = np.where(lands_on, height[stack.stayers], -np.inf).max(axis=1, initial=-np.inf)
        result = np.maximum(result, highest(stack.movers, (height[stack.movers] + under + 1) / 2))
    return np.where(np.isfinite(result), result, 0)


def _shifts(landed: Sheet, move: Swing, block: Ints) -> tuple[Floats, bool]:
    """(P, 3): the least shifts that leave a thickness between moved panels and others; and whether one has no room."""
    shift = np.zeros_like(landed.offset)
    is_squeezed = False
    waiting = move.moving.copy()
    while waiting.any():
        first = int(waiting.argmax())
        in_plane = landed.in_plane(landed.centre[first], landed.normal[first])
        stack = _Stack(
            landed.normal[first], np.flatnonzero(in_plane & waiting), np.flatnonzero(in_plane & ~move.moving)
        )
        waiting[stack.movers] = waiting[first] = False
        if len(stack.stayers):
            least, most = _room(landed, move, stack, block, first)
            is_squeezed |= bool((least > most + tolerances.SAME_OFFSET).any())
            shift[stack.movers] = np.outer(np.maximum(least, np.minimum(most, 0))[block[stack.movers]], stack.up)
    shift[length(shift) < tolerances.SAME_OFFSET] = 0
    return shift, is_squeezed


def _room(landed: Sheet, move: Swing, stack: _Stack, block: Ints, first: int) -> tuple[Floats, Floats]:
    """Per block: the least and the most that it may be shifted up, to be on its proper side of each layer."""
    height = landed.offset @ stack.up
    gap = height[stack.movers, None] - height[stack.stayers]
    side = _sides(landed, move, stack, gap, first)
    meet = landed.overlaps(stack.movers, stack.stayers, stack.up)
    count = int(block.max()) + 1
    apart = 1 + landed.pose.reach[stack.movers, None] + landed.pose.reach[stack.stayers]
    least = extremes(block[stack.movers], np.where(meet & (side > 0), apart - gap, -np.inf).max(axis=1), count)[1]
    most = extremes(block[stack.movers], np.where(meet & (side < 0), -apart - gap, np.inf).min(axis=1), count)[0]
    return least, most


def _sides(landed: Sheet, move: Swing, stack: _Stack, gap: Floats, first: int) -> Floats:
    """The layer order of a landing: 1 where a mover belongs over a stayer, and -1 where it belongs under it."""
    if abs(move.axis @ stack.up) <= 1 - tolerances.PARALLEL:
        arrival = np.cross(move.axis, landed.centre[stack.movers] - move.origin) * np.sign(move.angle)
        return np.broadcast_to(-np.sign(arrival @ stack.up)[:, None], gap.shape)
    # Sliding in its own plane, a panel keeps its side. Of two at one height, the smaller goes inside the model.
    up_is_inward = dot(landed.centre.mean(axis=0) - landed.centre[first], stack.up) >= 0
    is_smaller = landed.area[stack.movers, None] <= landed.area[stack.stayers]
    return np.where(np.abs(gap) > tolerances.SAME_OFFSET, np.sign(gap), np.where(is_smaller == up_is_inward, 1, -1))


def _crosses(landed: Sheet, moving: Bools, displacement: Floats) -> bool:
    """Whether a moved panel passes through any other, once each is displaced for the paper's thickness."""
    thick = landed.quads + displacement[landed.panel_of_quad, None]
    return convex.pass_through(thick[moving[landed.panel_of_quad]], thick, tolerances.STRAIGHT * landed.tolerance)
