"""A sheet's panels as rigid bodies, and the straight creases between them as hinges. Points are on the flat sheet."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import quaternions
from ...arrays import Bools, Floats, Ints, components, group, marked
from ...banded import row_sums
from ...geometry import cross, dot, extent, length, transform, transform_vectors, unit
from ..sheet import Pose, Sheet

# Two joints continue each other if the sine between them is less. It covers short edges with 32-bit ends.
STRAIGHT_ON = 2e-3


class Placing(NamedTuple):
    """Where the panels are, in a form that can be blended."""

    rotations: Floats  # (P, 4) quaternions, whose signs follow the way that they came
    middles: Floats  # (P, 3)


@dataclass(frozen=True, eq=False)
class Hinges:
    """Seen from the front, a hinge has panel `a` on its left. *Turns* count from the source mesh, valleys upward."""

    sheet: Sheet
    a: Ints
    b: Ints
    nodes: Ints  # (H, 2): the pattern's vertices at its ends
    joint: Ints  # one of its joints
    of_joint: Ints  # for each of the sheet's `creases`: its hinge
    roots: Ints  # the panel that stays, in each piece of paper

    @staticmethod
    def of(sheet: Sheet, staying: int) -> "Hinges":
        pattern = sheet.pattern
        joints, one, other = sheet.creases
        a, b = np.minimum(one, other), np.maximum(one, other)
        corners = np.where(one < other, pattern.joints[0][joints], pattern.joints[1][joints])
        ends = np.column_stack([pattern.mesh.corners[corners], pattern.mesh.ends[corners]])
        along = unit(np.diff(pattern.segments(corners), axis=1)[:, 0])

        meeting = group(np.column_stack([a.repeat(2), b.repeat(2), ends.ravel()]))[0].reshape(-1, 2)
        leaving = np.full(2 * len(joints), -1)
        leaving[meeting[:, 0]] = np.arange(len(joints))
        after = leaving[meeting[:, 1]]
        goes_on = (after >= 0) & (length(cross(along, along[after])) < STRAIGHT_ON)
        hinge = components(len(joints), np.flatnonzero(goes_on), after[goes_on])
        first, last = np.zeros((2, hinge.max(initial=-1) + 1), np.int64)
        is_first = ~marked(len(joints), after[goes_on])
        first[hinge[is_first]] = np.flatnonzero(is_first)
        last[hinge[~goes_on]] = np.flatnonzero(~goes_on)

        piece = components(sheet.count, a, b)
        roots = np.unique(piece, return_index=True)[1]
        roots[piece[staying]] = staying
        nodes = np.column_stack([ends[first, 0], ends[last, 1]])
        return Hinges(sheet, a[first], b[first], nodes, joints[first], hinge, roots)

    @property
    def count(self) -> int:
        return len(self.a)

    @cached_property
    def ends(self) -> Floats:
        """(H, 2, 3)."""
        return self.sheet.pattern.mesh.vertices[self.nodes]

    @cached_property
    def axes(self) -> Floats:
        """About which panel b turns against a."""
        return unit(self.ends[:, 0] - self.ends[:, 1])

    @cached_property
    def lengths(self) -> Floats:
        return length(self.ends[:, 0] - self.ends[:, 1])

    @cached_property
    def size(self) -> float:
        return float(extent(self.sheet.pattern.mesh.vertices).max())

    @cached_property
    def sides(self) -> Ints:
        """(2, H): a and b."""
        return np.stack([self.a, self.b])

    @cached_property
    def middles(self) -> Floats:
        """(P, 3): the mean of the ends of each panel's hinges."""
        count = self.sheet.count
        total = row_sums(self.sides.ravel(), np.tile(self.ends.mean(axis=1), (2, 1)), count)
        return total / np.maximum(np.bincount(self.sides.ravel(), minlength=count), 1)[:, None]

    @cached_property
    def arms(self) -> Floats:
        """(2, H, 2, 3): from the middle of a, and of b, to both ends."""
        return self.ends - self.middles[self.sides][:, :, None]

    @cached_property
    def is_inner(self) -> Bools:
        """Per vertex of the pattern: it has paper all round it."""
        pattern = self.sheet.pattern
        return ~marked(len(pattern.mesh.vertices), pattern.mesh.corners[pattern.rim])

    @cached_property
    def rest_angles(self) -> Floats:
        """How far each is bent in the source mesh, which its angle has more than its turn."""
        return self.sheet.moved(Pose.at_rest(self.sheet.rest_offset)).dihedrals(self.joint)

    def relative(self, turns: Floats) -> Floats:
        """The quaternions of b against a."""
        return quaternions.of_turns(self.axes * turns[..., None])

    def turns(self, placing: Placing, near: Floats) -> Floats:
        """Of all turns that give a placing, those nearest to some."""
        q = quaternions.product(quaternions.inverse(placing.rotations[self.a]), placing.rotations[self.b])
        return near + (2 * np.arctan2(dot(q[:, 1:], self.axes), q[:, 0]) - near + np.pi) % (2 * np.pi) - np.pi

    def placing(self, ideal: Floats) -> Placing:
        return Placing(quaternions.of_matrices(ideal[:, :3, :3]), transform(ideal, self.middles))

    def ideal(self, placing: Placing) -> Floats:
        result = np.tile(np.eye(4), (len(self.middles), 1, 1))
        result[:, :3, :3] = quaternions.matrices(placing.rotations)
        result[:, :3, 3] = placing.middles - transform_vectors(result, self.middles)
        return result

    def turned_arms(self, rotations: Floats) -> Floats:
        return self.arms @ quaternions.matrices(rotations).swapaxes(1, 2)[self.sides]

    def pins(self, placing: Placing) -> Floats:
        """(2, H, 2, 3): where a, and b, have both ends."""
        return self.turned_arms(placing.rotations) + placing.middles[self.sides][:, :, None]

    def gaps(self, placing: Placing) -> Floats:
        """How far the two panels have parted at each hinge."""
        pins = self.pins(placing)
        return length(pins[0] - pins[1]).max(axis=1)

    def composed(self, turns: Floats, first: Bools) -> Placing:
        """The placing that turns give along a spanning tree from the roots, by the `first` hinges if it can."""
        rotations, middles = self.placing(self.sheet.ideal)
        relative = self.relative(turns)
        onward = np.stack([relative, quaternions.inverse(relative)])
        is_placed = marked(self.sheet.count, self.roots)
        while (leads_on := is_placed[self.sides] & ~is_placed[self.sides[::-1]]).any():
            side, hinge = np.nonzero(leads_on & first if (leads_on & first).any() else leads_on)
            longest = np.argsort(-self.lengths[hinge], kind="stable")
            new, chosen = np.unique(self.sides[1 - side, hinge][longest], return_index=True)
            side, hinge = side[longest[chosen]], hinge[longest[chosen]]
            old = self.sides[side, hinge]
            rotations[new] = quaternions.product(rotations[old], onward[side, hinge])
            at_hinge = middles[old] + transform_vectors(quaternions.matrices(rotations[old]), self.arms[side, hinge, 0])
            middles[new] = at_hinge - transform_vectors(
                quaternions.matrices(rotations[new]), self.arms[1 - side, hinge, 0]
            )
            is_placed[new] = True
        return Placing(rotations, middles)
