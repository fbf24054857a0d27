"""Panels as convex polygons, each in the plane of its stack."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, following, offsets, owners, ranges, sums
from ...banded import row_sums
from ...clipping import clip
from ...geometry import basis, cross, cross2, dot, length, touching_boxes, transform, unit
from .. import convex, tolerances
from ..sheet import Sheet

# Panels lie in one plane if the sine between them is less. Patterns that were drawn by hand close no better.
ONE_PLANE = 1e-3
# A corner within this share of the slack of an edge is on it, so that cutting leaves no edge without a direction.
ON_EDGE = 0.1


@dataclass(frozen=True, eq=False)
class Stacks:
    """The planes that a sheet's panels lie in."""

    stack: Ints  # per panel
    axes: Floats  # (S, 3, 3): each plane's x, y, and the way that is up

    @staticmethod
    def of(sheet: Sheet, slack: float) -> "Stacks":
        stack = np.full(sheet.count, -1)
        axes: list[Floats] = []
        while len(waiting := np.flatnonzero(stack < 0)):
            first = waiting[sheet.area[waiting].argmax()]
            up = sheet.normal[first]
            is_parallel = length(cross(sheet.normal[waiting], up)) < ONE_PLANE
            is_level = np.abs((sheet.centre[waiting] - sheet.centre[first]) @ up) <= slack
            stack[waiting[is_parallel & is_level]] = stack[first] = len(axes)
            axes.append(basis(up))
        return Stacks(stack, np.array(axes))

    @cached_property
    def up(self) -> Floats:
        """Per panel."""
        return self.axes[self.stack, 2]

    def flat(self, points: Floats, panel: Ints) -> Floats:
        """(N, ..., 3) points, each in the plane of a panel, as (N, ..., 2)."""
        return np.einsum("n...j,nij->n...i", points, self.axes[self.stack[panel], :2])


@dataclass(frozen=True, eq=False)
class Pieces:
    """Convex polygons, anticlockwise and laid end to end."""

    corners: Floats  # (C, 2)
    sizes: Ints
    panel: Ints

    @cached_property
    def starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def edges(self) -> Floats:
        """(C, 2, 2)."""
        return np.stack([self.corners, self.corners[following(self.starts)]], axis=1)

    @cached_property
    def inward(self) -> Floats:
        """Per corner: the normal of its edge."""
        return left_of(self.edges)

    @cached_property
    def areas(self) -> Floats:
        return sums(owners(self.sizes), cross2(self.edges[:, 0], self.edges[:, 1]), len(self.sizes)) / 2

    @cached_property
    def outlines(self) -> Floats:
        """Their lengths."""
        return sums(owners(self.sizes), length(self.edges[:, 1] - self.edges[:, 0]), len(self.sizes))

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        return np.minimum.reduceat(self.corners, self.starts[:-1]), np.maximum.reduceat(self.corners, self.starts[:-1])

    def take(self, chosen: Ints) -> "Pieces":
        return Pieces(self.corners[self.corners_of(chosen)[1]], self.sizes[chosen], self.panel[chosen])

    def corners_of(self, chosen: Ints) -> tuple[Ints, Ints]:
        """For all corners of these pieces: the piece's place among them, and the corner."""
        return ranges(self.starts[chosen], self.sizes[chosen])

    def near(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """The pairs of a box and a piece whose own box meets it."""
        return touching_boxes(low, high, *self.boxes)

    def shared_with(self, others: "Pieces", slack: float) -> tuple["Pieces", Ints, Ints]:
        own, other = others.near(*self.boxes)
        return self.shared(own, others, other, slack)

    def shared(self, own: Ints, others: "Pieces", other: Ints, slack: float) -> tuple["Pieces", Ints, Ints]:
        """What pairs of pieces have in common, where that is wider than `slack`; and those pairs."""
        result = self.take(own)
        for side in range(int(others.sizes[other].max(initial=0))):
            edge = (others.starts[other] + side % others.sizes[other]).repeat(result.sizes)
            inside = dot(result.corners - others.corners[edge], others.inward[edge])
            corners, sizes = clip(result.corners, result.sizes, np.where(np.abs(inside) < ON_EDGE * slack, 0, inside))
            own, other = own[sizes > 0], other[sizes > 0]
            result = Pieces(corners, sizes[sizes > 0], self.panel[own])
        wide = np.flatnonzero(2 * result.areas > slack * result.outlines)
        return result.take(wide), own[wide], other[wide]


def left_of(segments: Floats) -> Floats:
    """The unit normals to the left of (N, 2, 2) segments."""
    return unit((segments[:, 1] - segments[:, 0])[:, ::-1] * np.array([-1, 1]))


def pieces_of(sheet: Sheet, stacks: Stacks) -> Pieces:
    """A convex panel is one piece, as nearly all of a crease pattern are. Any other is its quads."""
    segments, panel = convex.borders(sheet.pattern, sheet.panel, sheet.tolerance)
    whole = _in_turn(sheet, stacks, segments[:, 0], panel, np.arange(sheet.count))
    owner = owners(whole.sizes)
    beyond = whole.edges[following(whole.starts), 1] - whole.corners
    is_dented = dot(beyond, whole.inward) < -tolerances.ON * sheet.tolerance
    is_convex = np.zeros(sheet.count, bool)
    is_convex[whole.panel] = np.abs(whole.areas - sheet.area[whole.panel]) < sheet.tolerance * whole.outlines
    is_convex[whole.panel[owner[is_dented]]] = False
    if is_convex.all():
        return whole

    kept = whole.take(np.flatnonzero(is_convex[whole.panel]))
    is_needed = ~is_convex[sheet.panel_of_quad]
    quads, panel = sheet.tiling.quads[is_needed], sheet.panel_of_quad[is_needed]
    is_corner = length(quads - np.roll(quads, 1, axis=1)) > tolerances.STRAIGHT * sheet.tolerance
    parts = _in_turn(sheet, stacks, quads[is_corner], np.nonzero(is_corner)[0], panel)
    return Pieces(
        np.vstack([kept.corners, parts.corners]), np.append(kept.sizes, parts.sizes), np.append(kept.panel, parts.panel)
    )


def _in_turn(sheet: Sheet, stacks: Stacks, points: Floats, piece: Ints, panel: Ints) -> Pieces:
    """Points of the flat sheet, sorted round the middle of their pieces. Those with fewer than three are left out."""
    sizes = np.bincount(piece, minlength=len(panel))
    flat = stacks.flat(transform(sheet.ideal[panel[piece]], points), panel[piece])
    outward = flat - (row_sums(piece, flat, len(panel)) / np.maximum(sizes, 1)[:, None])[piece]
    order = np.lexsort((np.arctan2(outward[:, 1], outward[:, 0]), piece))
    return Pieces(flat[order], sizes, panel).take(np.flatnonzero(sizes > 2))
