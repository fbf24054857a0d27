"""The mesh of a folded sheet: its panels, a rounded strip at each open crease, and a patch where creases cross."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, components, group, marked, offsets
from ..geometry import Grouped, dot, length, transform_vectors, unit
from .sheet import Sheet

# Faces across a strip.
SEGMENTS = 8
_S = np.linspace(0, 1, SEGMENTS + 1)[:, None]


# The weights of a cubic's four control points at the inner points of a rib.
ACROSS = np.hstack([(1 - _S) ** 3, 3 * _S * (1 - _S) ** 2, 3 * _S**2 * (1 - _S), _S**3])[1:-1]
RINGS = 3  # of points inside a patch


@dataclass(frozen=True, eq=False)
class Origins:
    """For each element of a mesh, the element of the pattern whose attributes it takes."""

    vertex: Ints
    corner: Ints
    face: Ints
    edge: Ints  # per corner: the pattern corner that its edge lies along, or -1


def bent_joints(sheet: Sheet, ideal: Floats, offset: Floats) -> Bools:
    """The joints whose two panels have parted."""
    crease, a, b = sheet.creases
    result = np.zeros(len(sheet.pattern.joints[0]), bool)
    turned = np.abs(ideal[a, :3, :3] - ideal[b, :3, :3]).max(axis=(1, 2)) > 1e-7
    result[crease] = turned | (length(offset[a] - offset[b]) > 1e-3)
    return result


class Surface:
    """The faces for one set of open joints. `curves` places their vertices for any pose.

    A *rib* is the curve across a strip at one vertex of the pattern. The vertices are those of the panels, then the
    inner points of the ribs, then those of the patches.
    """

    def __init__(self, sheet: Sheet, opened: Bools) -> None:
        self.sheet = sheet
        pattern = sheet.pattern
        mesh = sheet.pattern.mesh
        vertex, self._original = pattern.fans(opened)
        self.panel = np.zeros(len(self._original), np.int64)
        self.panel[vertex] = sheet.panel[mesh.face]
        self._rest = Grouped(mesh.vertices.take(self._original, axis=0), self.panel)
        a, b = pattern.joints[0][opened], pattern.joints[1][opened]

        # Each strip has two ribs, listed here from its face a to its face b.
        ends = np.stack([np.concatenate([a, mesh.next[a]]), np.concatenate([mesh.next[b], b])], axis=1)
        rib, first = group(np.sort(vertex[ends], axis=1))
        self.ribs = vertex[ends[first]]
        along = np.tile(np.diff(pattern.segments(a), axis=1)[:, 0], (2, 1))[first]
        sides = np.stack([along, -along], axis=1)
        self.outward = unit(np.cross(sides, sheet.rest_normal[self.panel[self.ribs]]))
        inner = len(self._original) + np.arange(len(first) * (SEGMENTS - 1)).reshape(-1, SEGMENTS - 1)
        rows = np.hstack([self.ribs[:, :1], inner, self.ribs[:, 1:]])[rib]
        backward = vertex[ends[:, 0]] != self.ribs[rib, 0]
        rows[backward] = rows[backward, ::-1]
        takes = np.where(np.arange(SEGMENTS + 1) <= SEGMENTS // 2, ends[:, :1], ends[:, 1:])
        count = len(a)
        strips = np.stack([rows[count:, :-1], rows[:count, :-1], rows[:count, 1:], rows[count:, 1:]], axis=-1)
        near = np.arange(SEGMENTS) < SEGMENTS // 2
        start, end = (np.where(near, ends[part, :1], ends[part, 1:]) for part in (slice(count), slice(count, None)))
        strip_takes = np.stack([end, start, start, end], axis=-1)

        faces = [(vertex, np.arange(len(vertex)), mesh.sizes), (strips, strip_takes, np.full(count * SEGMENTS, 4))]
        originals = [self._original, self._original[self.ribs[:, 0]].repeat(SEGMENTS - 1)]
        # Walked so that a patch faces the same way as its strips.
        rims = np.concatenate([rows[:count, ::-1], rows[count:]])
        self.patches: list[tuple[Ints, Floats]] = []
        for holes in _holes(rims, np.flatnonzero(np.bincount(rib)[rib] == 1), len(self._original)):
            weights, quads, fan = _patch(holes.shape[1])
            rim = rims[holes][:, :, :-1].reshape(len(holes), -1)
            new = sum(map(len, originals)) + np.arange(len(holes) * len(weights)).reshape(len(holes), -1)
            local = np.hstack([rim, new])
            corner = takes[holes[:, 0], 0]
            for ring in (quads, fan):
                sizes = np.full(len(holes) * len(ring), ring.shape[1])
                faces.append((local[:, ring], corner.repeat(ring.size), sizes))
            originals.append(mesh.corners[corner].repeat(len(weights)))
            self.patches.append((rims[holes], weights))

        self.corners, corner, sizes = (np.concatenate([part.ravel() for part in column]) for column in zip(*faces))
        self.starts = offsets(sizes)
        edge = np.concatenate([np.arange(len(vertex)), np.full(len(corner) - len(vertex), -1)])
        self.origins = Origins(np.concatenate(originals), corner, mesh.face[corner[self.starts[:-1]]], edge)
        self.is_strip = np.arange(len(sizes)) >= mesh.face_count

    def placed(self, ideal: Floats, offset: Floats, thickness: float, skin: float) -> Floats:
        """(P, 4, 4): the panels' transforms with thickness, for a skin that far in front of the mid-surface."""
        matrices = ideal.copy()
        matrices[:, :3, 3] += thickness * offset + skin * transform_vectors(ideal, self.sheet.rest_normal)
        return matrices

    def curves(self, ideal: Floats, offset: Floats, thickness: float, skin: float) -> tuple[Floats, Floats]:
        """The (V, 3) vertices of a skin, and the (N, 4, 3) control points of its ribs."""
        matrices = self.placed(ideal, offset, thickness, skin)
        points = np.empty((len(self.origins.vertex), 3))
        done = len(self._original)
        self._rest.transformed(matrices, points[:done])
        ends = points[self.ribs]
        outward = transform_vectors(ideal[self.panel[self.ribs]], self.outward)
        bend = np.arccos(np.clip(-dot(outward[:, 0], outward[:, 1]), -1, 1))
        # The handles that make a cubic follow a circle. Where a solid's inner faces touch, a little is left of them.
        reach = np.maximum(length(ends[:, 1] - ends[:, 0]) / (3 * np.cos(bend / 4) ** 2), thickness * bend / 30)
        handles = ends + outward * reach[:, None, None]
        controls = np.stack([ends[:, 0], handles[:, 0], handles[:, 1], ends[:, 1]], axis=1)
        inner = (ACROSS @ controls).reshape(-1, 3)
        points[done : done + len(inner)] = inner
        patches = [(weights @ points[rims].reshape(len(rims), -1, 3)).reshape(-1, 3) for rims, weights in self.patches]
        points[done:] = np.concatenate([inner, *patches])
        return points, controls


def _holes(rims: Ints, free: Ints, count: int) -> list[Ints]:
    """The closed loops among the `free` ribs, in order around each, as an (N, sides) array for each number of sides."""
    starts = rims[free, 0]
    ends = rims[free, -1]
    leaving = np.full(count, -1)
    leaving[starts] = np.arange(len(free))
    after = leaving[ends]
    loop = components(len(free), np.flatnonzero(after >= 0), after[after >= 0])
    sides = np.bincount(loop)
    first = np.unique(loop, return_index=True)[1]
    closed = ~marked(len(sides), loop[after < 0]) & (sides > 1)
    result: list[Ints] = []
    for size in np.unique(sides[closed]):
        walk = [first[closed & (sides == size)]]
        while len(walk) < size:
            walk.append(after[walk[-1]])
        result.append(free[np.stack(walk, axis=1)])
    return result


def _patch(sides: int) -> tuple[Floats, Ints, Ints]:
    """A cap for a loop of ribs: its points as weights of the ribs' points, its quads, and its triangles.

    It is a Coons patch, carried over to any number of sides by Wachspress coordinates. Where one crease is folded
    across another, that is the piece of a torus that real paper makes. Faces count the loop's points first.
    """
    around = sides * SEGMENTS
    rings = RINGS
    turns = 2 * np.pi * np.arange(sides + 1) / sides
    polygon = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    rim = (polygon[:-1, None] * (1 - _S[:-1]) + polygon[1:, None] * _S[:-1]).reshape(-1, 2)
    places = np.concatenate([*(rim * (1 - ring / (rings + 1)) for ring in range(1, rings + 1)), np.zeros((1, 2))])
    middles = (turns[:-1] + turns[1:]) / 2
    to_side = np.maximum(np.cos(np.pi / sides) - places @ np.stack([np.cos(middles), np.sin(middles)]), 1e-9)
    corner = 1 / (to_side * np.roll(to_side, 1, axis=1))
    corner /= corner.sum(axis=1, keepdims=True)
    pull = corner + np.roll(corner, -1, axis=1)
    share = np.roll(corner, -1, axis=1) / pull
    weights = pull[..., None] * np.maximum(1 - np.abs(share[..., None] * SEGMENTS - np.arange(SEGMENTS + 1)), 0)
    weights[..., 0] -= corner

    here = np.arange(around)
    ahead = np.roll(here, -1)
    quads = np.stack([here, ahead, ahead + around, here + around], axis=1)
    fan = np.stack([here, ahead, np.full(around, around)], axis=1) + rings * around
    return weights.reshape(len(places), -1), np.concatenate([quads + ring * around for ring in range(rings)]), fan
