"""Bones and weights that move a sheet as its steps do, by linear blend skinning.

Each panel has a bone. A strip is a cubic curve across, so it is exactly a blend of four bones: its two panels, and one
for each of its handles. A patch follows its rim and a bone at its centre, which is exact to within the stack's height.
Where a panel does not stay flat, each vertex that leaves it is a *knot*, with a bone of its own.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, group
from ..geometry import length, transform
from .collapsing import Collapse
from .motion import Motion
from .paper import Stock, paper_in
from .patches import RINGS
from .sheet import Pose, Sheet
from .surface import ACROSS, SEGMENTS, Surface

NO_PARENT = -1
_UNREACHED = -2
# Ribs leave their panel the same way if their directions agree to this many decimals.
SAME_WAY = 3
# A longer chain of bones, as a roll has, starts again from the root. Blender's glTF exporter fails on about 300.
DEEPEST = 150


class Rig:
    """The panels' bones come first. Each vertex has four `bones`, and their `weights`."""

    def __init__(self, sheet: Sheet, stock: Stock) -> None:
        self._motion = Motion(sheet)
        poses = [self._motion.after(count) for count in range(len(sheet.moves) + 1)]
        poses += _within_collapses(sheet, self._motion)
        self._stock = stock
        self.paper = paper_in(sheet, poses, stock)
        self._surface = surface = self.paper.surface
        self._rest = surface.placed(poses[0], stock.thickness, 0)
        self.panels = sheet.count
        self.parents, self.heads = _tree(sheet)

        self._knots = _flexing_vertices(surface, poses, stock.thickness)
        self._bone = surface.panel.copy()  # of each of the panels' vertices
        flat = sheet.rest_normal[surface.panel[self._knots]] * stock.skins[0]
        self._bone[self._knots] = self._add_bones(
            surface.panel[self._knots], self.paper.mesh.vertices[self._knots] - flat
        )

        # Ribs between the same two bones, on the same side of them, move alike. One stands for each kind.
        ways = np.round(surface.outward[:, 0], SAME_WAY)
        self._kind_of_rib, self._ribs = group(np.column_stack([self._bone[surface.ribs], ways]))
        self._centres: Ints = np.empty(0, np.int64)  # the vertex in the middle of each patch of a skin
        skins = [self._weigh(skin) for skin in self.paper.mesh.vertices.reshape(len(stock.skins), -1, 3)]
        self.bones = np.vstack([bones for bones, _ in skins])
        self.weights = np.vstack([weights for _, weights in skins])

    def turns(self, bone: int) -> bool:
        """Whether a bone needs keys of its rotation. A rig with knots has thousands that only slide on their panels."""
        return bone < self.panels or not len(self._knots)

    def matrices(self, done: Sequence[float]) -> Floats:
        """(B, 4, 4): how each bone has moved from the rest pose, with each step at its share of the way."""
        surface = self._surface
        now = self._motion.pose(done)
        panels = surface.placed(now, self._stock.thickness, 0) @ np.linalg.inv(self._rest)
        knots = transform(panels[surface.panel[self._knots]], self.heads[self._bone[self._knots]])
        targets = [knots + surface.flexed(now, self._stock.thickness)[self._knots] if len(knots) else knots]
        for skin in self._stock.skins:
            points, controls = surface.curves(now, self._stock.thickness, skin)
            targets += [controls[self._ribs, 1:3].reshape(-1, 3), points[self._centres]]
        # The other bones turn with their panels, and slide to their targets.
        helpers = panels[self.parents[self.panels :]]
        helpers[:, :3, 3] += np.vstack(targets) - transform(helpers, self.heads[self.panels :])
        return np.concatenate([panels, helpers])

    def _add_bones(self, parents: Ints, heads: Floats) -> Ints:
        numbers = len(self.parents) + np.arange(len(parents))
        self.parents = np.append(self.parents, parents)
        self.heads = np.vstack([self.heads, heads])
        return numbers

    def _weigh(self, skin: Floats) -> tuple[Ints, Floats]:
        """Add the bones for one skin's strips and patches. Returns the (V, 4) bones and weights of its vertices."""
        surface = self._surface
        ends = surface.ribs[self._ribs].ravel()
        handles = self._add_bones(surface.panel[ends], skin[ends]).reshape(-1, 2)[self._kind_of_rib]
        panels = self._bone[surface.ribs]
        across = np.column_stack([panels[:, 0], handles, panels[:, 1]]).repeat(SEGMENTS - 1, axis=0)
        bones = np.vstack([np.tile(self._bone[:, None], 4), across])
        weights = np.vstack([np.tile([1.0, 0, 0, 0], (len(surface.panel), 1)), np.tile(ACROSS, (len(panels), 1))])

        self._centres = np.empty(0, np.int64)
        for rims, blend in surface.patches:
            centres = len(bones) + len(blend) * np.arange(1, len(rims) + 1) - 1
            centre_bones = self._add_bones(surface.panel[rims[:, 0, 0]], skin[centres])
            more_bones, more_weights = _weigh_patches(rims, centre_bones, bones, weights)
            bones, weights = np.vstack([bones, more_bones]), np.vstack([weights, more_weights])
            self._centres = np.append(self._centres, centres)
        return bones, weights


def _within_collapses(sheet: Sheet, motion: Motion) -> list[Pose]:
    """Some poses on the way, in which creases may be bent that are open at both ends."""
    numbers = np.arange(len(sheet.moves))
    collapses = [made for made, move in enumerate(sheet.moves) if isinstance(move, Collapse)]
    return [motion.pose(np.clip(made + share - numbers, 0, 1).tolist()) for made in collapses for share in (0.3, 0.7)]


def _flexing_vertices(surface: Surface, poses: list[Pose], thickness: float) -> Ints:
    """Those of the panels' vertices that leave their panel in some pose."""
    flexing = [length(surface.flexed(pose, thickness)) for pose in poses if pose.flex]
    return np.flatnonzero(np.max(flexing, axis=0) > surface.sheet.tolerance) if flexing else np.empty(0, np.int64)


def _weigh_patches(rims: Ints, centre_bones: Ints, bones: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """A patch's point has the bones of the rim point that it is in from, with the centre's for the weakest of them."""
    rim = rims[:, :, :-1].reshape(len(rims), -1)
    source = np.hstack([np.tile(rim, RINGS), rim[:, :1]]).ravel()
    ring = np.append(np.arange(1, RINGS + 1).repeat(rim.shape[1]), RINGS + 1)
    inward = np.tile(ring / (RINGS + 1), len(rims))
    own_bones = bones[source]
    own_weights = weights[source] * (1 - inward)[:, None]
    weakest = np.arange(len(source)), own_weights.argmin(axis=1)
    own_bones[weakest] = centre_bones.repeat(len(ring))
    own_weights[weakest] = inward
    return own_bones, own_weights / own_weights.sum(axis=1, keepdims=True)


def _tree(sheet: Sheet) -> tuple[Ints, Floats]:
    """Each panel's parent, and a point on the crease between them: a breadth-first search from what moved least."""
    pattern = sheet.pattern
    crease, a, b = sheet.creases
    middles = np.tile(pattern.segments(pattern.joints[0][crease]).mean(axis=1), (2, 1))
    a, b = np.concatenate([a, b]), np.concatenate([b, a])
    parents = np.full(sheet.count, _UNREACHED)
    heads = transform(np.linalg.inv(sheet.ideal), sheet.centre)
    for root in np.argsort(length((sheet.ideal - np.eye(4)).reshape(-1, 16)), kind="stable"):
        if parents[root] == _UNREACHED:
            parents[root] = NO_PARENT
            depth = 0
            while (new := (parents[a] != _UNREACHED) & (parents[b] == _UNREACHED)).any():
                depth += 1
                parents[b[new]] = a[new] if depth % DEEPEST else root
                heads[b[new]] = middles[new]
    return parents, heads
