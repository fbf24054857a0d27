"""Bones and weights that move a sheet as its steps do.

Each panel has a bone. A strip is a cubic curve across, so it is exactly a blend of four bones: its two panels, and one
for each of its handles. A patch follows its rim and a bone at its centre, which is exact to within the stack's height.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, group
from ..geometry import length, transform
from .motion import Pose, pose
from .paper import Stock, paper_of
from .sheet import Sheet
from .surface import ACROSS, RINGS, SEGMENTS, Surface, bent_joints


class Rig:
    def __init__(self, sheet: Sheet, stock: Stock) -> None:
        self._stock = stock
        count = len(sheet.turns)
        poses = [pose(sheet, [1] * done + [0] * (count - done)) for done in range(count + 1)]
        bent = np.any([bent_joints(sheet, *each) for each in poses], axis=0)
        surface = self._surface = Surface(sheet, bent & (stock.thickness > 0))
        self.paper = paper_of(surface, poses[0], bent, stock)
        self._rest = surface.placed(*poses[0], stock.thickness, 0)

        # Ribs between the same two panels, on the same side of them, move alike.
        panels = surface.panel[surface.ribs]
        kind, self._ribs = group(np.column_stack([panels, np.round(surface.outward[:, 0], 3)]))
        parents, heads = _tree(sheet)
        bones: list[Ints] = []
        weights: list[Floats] = []
        skins = self.paper.mesh.vertices.reshape(len(stock.skins), -1, 3)
        centres: list[Ints] = []
        for skin in skins:
            handles = len(parents) + 2 * kind
            parents = np.append(parents, panels[self._ribs])
            heads = np.vstack([heads, skin[surface.ribs[self._ribs].ravel()]])
            across = np.stack([panels[:, 0], handles, handles + 1, panels[:, 1]], axis=1).repeat(SEGMENTS - 1, axis=0)
            bone = np.vstack([np.tile(surface.panel[:, None], 4), across])
            weight = np.vstack([np.tile([1.0, 0, 0, 0], (len(surface.panel), 1)), np.tile(ACROSS, (len(kind), 1))])
            centres = []
            for rims, _ in surface.patches:
                rim = np.hstack([np.tile(rims[:, :, :-1].reshape(len(rims), -1), RINGS), rims[:, :1, 0]])
                inward = np.append(np.arange(1, RINGS + 1).repeat(rim.shape[1] // RINGS), RINGS + 1) / (RINGS + 1)
                more = bone[rim.ravel()]
                share = weight[rim.ravel()] * (1 - np.tile(inward, len(rims)))[:, None]
                weakest = np.arange(len(more)), share.argmin(axis=1)
                more[weakest] = (len(parents) + np.arange(len(rims))).repeat(len(inward))
                share[weakest] = np.tile(inward, len(rims))
                centres.append(len(bone) + len(inward) * np.arange(1, len(rims) + 1) - 1)
                parents = np.append(parents, surface.panel[rims[:, 0, 0]])
                heads = np.vstack([heads, skin[centres[-1]]])
                bone = np.vstack([bone, more])
                weight = np.vstack([weight, share / share.sum(axis=1, keepdims=True)])
            bones.append(bone)
            weights.append(weight)
        self._centres = np.concatenate([np.empty(0, np.int64), *centres])
        self.panels = sheet.count
        self.parents: Ints = parents  # -1 for none
        self.heads: Floats = heads
        self.bones, self.weights = np.vstack(bones), np.vstack(weights)  # (V, 4) each

    def matrices(self, turned: Sequence[float]) -> Floats:
        """(B, 4, 4): how each bone has moved from the rest pose."""
        surface = self._surface
        thickness = self._stock.thickness
        now: Pose = pose(surface.sheet, turned)
        panels = surface.placed(*now, thickness, 0) @ np.linalg.inv(self._rest)
        targets: list[Floats] = []
        for skin in self._stock.skins:
            points, controls = surface.curves(*now, thickness, skin)
            targets += [controls[self._ribs, 1:3].reshape(-1, 3), points[self._centres]]
        helpers = panels[self.parents[self.panels :]]
        helpers[:, :3, 3] += np.vstack(targets) - transform(helpers, self.heads[self.panels :])
        return np.concatenate([panels, helpers])


def _tree(sheet: Sheet) -> tuple[Ints, Floats]:
    """Each panel's parent, nearer to one that stays still, and a point on the crease between them."""
    pattern, (crease, a, b) = sheet.pattern, sheet.creases
    middles = np.tile(pattern.segments(pattern.joints[0][crease]).mean(axis=1), (2, 1))
    a, b = np.concatenate([a, b]), np.concatenate([b, a])
    parents = np.full(sheet.count, -2)
    heads = transform(np.linalg.inv(sheet.ideal), sheet.centre)
    for root in np.argsort(length((sheet.ideal - np.eye(4)).reshape(-1, 16)), kind="stable"):
        if parents[root] == -2:
            parents[root] = -1
            while (new := (parents[a] != -2) & (parents[b] == -2)).any():
                parents[b[new]], heads[b[new]] = a[new], middles[new]
    return parents, heads
