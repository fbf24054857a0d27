"""Obstacles in the plane's frame, and the walls that they make."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Complexes, Floats, Ints, components, extremes, group, marked, offsets, owners
from ..geometry import as_complex, cross2, dot, length, lerp, touching_boxes, unit


@dataclass(frozen=True, eq=False)
class Walls:
    """Segments in the plane. A `solid` one has a closed obstacle on its left."""

    ends: Floats  # (N, 2, 2)
    solid: Bools
    piece: Ints  # the connected piece that each comes from

    @staticmethod
    def none() -> "Walls":
        return Walls(np.empty((0, 2, 2)), np.empty(0, bool), np.empty(0, np.int64))

    @staticmethod
    def join(parts: list["Walls"]) -> "Walls":
        ends, solid, piece = ([getattr(part, name) for part in parts] for name in ("ends", "solid", "piece"))
        return Walls(np.concatenate(ends), np.concatenate(solid), np.concatenate(piece))

    def take(self, rows: Array) -> "Walls":
        return Walls(self.ends[rows], self.solid[rows], self.piece[rows])

    @cached_property
    def directions(self) -> Complexes:
        return as_complex(unit(self.ends[:, 1] - self.ends[:, 0]))

    @cached_property
    def boxes(self) -> Floats:
        return np.concatenate([self.ends.min(axis=1), self.ends.max(axis=1)], axis=1).T.copy()


def boxes_near(boxes: Floats, x: float, y: float, reach: float) -> Ints:
    left, bottom, right, top = boxes
    return np.flatnonzero((left <= x + reach) & (right >= x - reach) & (bottom <= y + reach) & (top >= y - reach))


class Obstacles:
    """Triangles and loose edges, in connected pieces."""

    def __init__(self, meshes: list[tuple[Floats, Ints, Ints]], rounding: float) -> None:
        """From each object's vertices, triangles and loose edges. `rounding` is the error of their coordinates."""
        self.rounding = rounding
        counts = np.array([len(vertices) for vertices, _, _ in meshes], np.int64)
        vertices = np.concatenate([np.empty((0, 3)), *(mesh[0] for mesh in meshes)])
        # Text, curves and imported models repeat their vertices at every hard edge.
        vertex, first = group(np.column_stack([owners(counts), vertices]))
        self.vertices = vertices[first]
        self.object_of_vertex = owners(counts)[first]
        triangles, self.edges = (
            vertex[
                np.concatenate([np.empty((0, width), np.int64), *(m[at] + n for m, n in zip(meshes, offsets(counts)))])
            ]
            for at, width in ((1, 3), (2, 2))
        )
        self.triangles: Ints = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]

    @cached_property
    def corners(self) -> Floats:
        """(T, 3, 3)."""
        return self.vertices[self.triangles]

    @cached_property
    def boxes(self) -> Floats:
        """(4, T): the triangles' least x and y, and their greatest."""
        x, y = (column[self.triangles.T] for column in self.vertices.T[:2])
        return np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)])

    def near(self, x: float, y: float, reach: float) -> Ints:
        """The triangles that may come within `reach` of a point of the plane."""
        return boxes_near(self.boxes, x, y, reach)

    @cached_property
    def sides(self) -> Ints:
        """(3 T, 2): the vertices of each triangle's three sides."""
        return np.stack([self.triangles, np.roll(self.triangles, -1, axis=1)], axis=2).reshape(-1, 2)

    @cached_property
    def edge_of_side(self) -> Ints:
        return group(self.sides.min(axis=1) * len(self.vertices) + self.sides.max(axis=1))[0]

    @cached_property
    def piece(self) -> Ints:
        """Each vertex's connected piece."""
        links = np.concatenate([self.sides, self.edges])
        return components(len(self.vertices), links[:, 0], links[:, 1])

    @cached_property
    def count(self) -> int:
        """How many pieces there are."""
        return int(self.piece.max(initial=-1)) + 1

    @cached_property
    def owner(self) -> Ints:
        """Each piece's object."""
        result = np.zeros(self.count, np.int64)
        result[self.piece] = self.object_of_vertex
        return result

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The (P, 3) least and greatest corners of the pieces."""
        return extremes(self.piece, self.vertices, self.count)

    @property
    def heights(self) -> Floats:
        """How tall each piece is."""
        return self.bounds[1][:, 2] - self.bounds[0][:, 2]

    @cached_property
    def _faces_at_side(self) -> Ints:
        return np.bincount(self.edge_of_side)[self.edge_of_side]

    @cached_property
    def _outward(self) -> Floats:
        """Per piece: 1 if it is watertight and its faces look out of the solid, -1 if they look in, else 0."""
        low, high = self.bounds
        piece = self.piece[self.triangles[:, 0]]
        balance = np.bincount(self.edge_of_side, np.sign(self.sides[:, 1] - self.sides[:, 0]))
        closed = ~marked(len(low), piece.repeat(3)[(balance[self.edge_of_side] != 0) | (self._faces_at_side != 2)])
        corners = self.vertices[self.triangles] - low[piece, None]
        volume = closed * np.bincount(piece, dot(corners[:, 0], np.cross(corners[:, 1], corners[:, 2])), len(low))
        owner = self.owner
        # A piece that is inside out and lies within another of its object is a cavity, such as a hollow room.
        sign = np.sign(volume)
        odd = sign * np.sign(np.bincount(owner, volume))[owner] < 0
        inner = np.flatnonzero(odd)
        outer = np.flatnonzero(~odd & (sign != 0))
        i, j = touching_boxes(low[inner], high[inner], low[outer], high[outer])
        i = inner[i]
        j = outer[j]
        sign[np.unique(i[(owner[i] == owner[j]) & ((low[i] > low[j]) & (high[i] < high[j])).all(axis=1)])] *= -1
        return sign

    @property
    def top(self) -> float:
        return float(self.vertices[:, 2].max(initial=0))

    def lines(self) -> Walls:
        """The loose edges, which stand as walls of any height."""
        return self._standing(self.edges)

    def standing(self) -> Walls:
        """The walls of any height: the outlines of flat pieces, and the loose edges."""
        outlines = self.sides[(self._faces_at_side != 2) & self._flat[self.piece[self.sides[:, 0]]]]
        return Walls.join([self._standing(outlines), self.lines()])

    def cut_at(self, height: float) -> Walls:
        """The cross-section at a height. Only the walls of watertight pieces are marked as solid."""
        return self._section(self._levels(height), height)

    def rim_above(self, height: float, pieces: Ints) -> Walls:
        """The open edges of some pieces from a height up, seen from above. With the cross-section they form loops."""
        rim = (self._faces_at_side % 2 == 1) & marked(self.count, pieces)[self.piece[self.sides[:, 0]]]
        edges = self.sides[rim][np.unique(self.edge_of_side[rim], return_index=True)[1]]
        above = self.vertices[edges, 2] >= self._levels(height)[self.piece[edges]]
        edges = np.where(above[:, :1], edges, edges[:, ::-1])[above.any(axis=1)]
        walls = self._standing(edges)
        cut = ~above.all(axis=1)[above.any(axis=1)]
        walls.ends[cut, 1] = self._crossing(edges[cut, 0], edges[cut, 1], height)
        return walls.take((walls.ends[:, 0] != walls.ends[:, 1]).any(axis=1))

    def cover_above(self, height: float) -> Floats:
        """Per piece: the area of its triangles that reach above a height, seen from above."""
        corners = self.corners
        piece = self.piece[self.triangles[:, 0]]
        areas = np.abs(cross2(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
        above = corners[..., 2].max(axis=1) >= self._levels(height)[piece]
        return np.bincount(piece, areas * above, self.count).astype(np.float64)

    @cached_property
    def _flat(self) -> Bools:
        return self.heights <= 4 * self.rounding

    def _levels(self, height: float) -> Floats:
        """Per piece: from where on a vertex is above a cut. An eye level with a top, or with a bottom, is blocked."""
        low = self.bounds[0][:, 2]
        slack = 2 * self.rounding
        return np.where(self._flat | (height < low - slack), np.inf, np.maximum(height - slack, low + slack))

    def upright(self, low: float, high: float) -> tuple[Walls, Bools]:
        """The walls of the pieces whose cross-section is the same from one height to another.

        Also returns which triangles of the other pieces reach between those heights.
        """
        slack = 4 * self.rounding
        piece = self.piece[self.triangles[:, 0]]
        z = self.vertices[:, 2]
        level = (np.sign(z - low + slack) + np.sign(z - high - slack))[self.triangles]  # -2 below, 2 above
        between = np.abs(level.sum(axis=1)) < 6
        here = self.corners[between]
        along, third = (np.roll(here, shift, axis=1) - here for shift in (-1, 1))
        run = length(along[..., :2])
        leans = np.abs(cross2(along[:, 0], third[:, 0])) > self.rounding * run.max(axis=1, initial=0)
        # A slanted side, such as a quad's diagonal, needs as many triangles above it as below it.
        crosses = (level != np.roll(level, -1, axis=1))[between] & (run > self.rounding)
        above = np.sign(third[..., 2] * run**2 - along[..., 2] * dot(third[..., :2], along[..., :2]))
        edge: Ints = self.edge_of_side.reshape(-1, 3)[between]
        weights: Floats = above * crosses
        balance = np.bincount(edge.ravel(), weights.ravel())
        changes: Bools = leans | balance[edge].any(axis=1) | (np.abs(level[between]) < 2).any(axis=1)
        uneven = marked(len(self.bounds[0]), piece[between][changes])
        return self._section(np.where(uneven, np.inf, (low + high) / 2), (low + high) / 2), between & uneven[piece]

    def _section(self, level: Floats, height: float) -> Walls:
        """The cut at `height` of the triangles that cross their piece's `level`, which is within rounding of it."""
        above = (self.vertices[:, 2] >= level[self.piece])[self.triangles]
        cut = np.flatnonzero(above.any(axis=1) & ~above.all(axis=1))
        above = above[cut]
        triangles = self.triangles[cut]
        row = np.arange(len(cut))
        ahead = np.roll(above, -1, axis=1)
        down = (above & ~ahead).argmax(axis=1)
        up = (~above & ahead).argmax(axis=1)
        ends = [
            self._crossing(triangles[row, upper], triangles[row, lower], height)
            for upper, lower in ((down, (down + 1) % 3), ((up + 1) % 3, up))
        ]
        piece = self.piece[triangles[:, 0]]
        section = np.stack(ends, axis=1)
        outward = self._outward[piece]
        section[outward < 0] = section[outward < 0, ::-1]
        return Walls(section, outward != 0, piece)

    def _crossing(self, upper: Ints, lower: Ints, height: float) -> Floats:
        """(N, 2): where edges pass a height. Always from the upper vertex, so that an edge has just one such point."""
        a, b = self.vertices[upper], self.vertices[lower]
        share = np.clip((a[:, 2] - height) / (a[:, 2] - b[:, 2]), 0, 1)
        return np.where(share[:, None] == 1, b[:, :2], lerp(a[:, :2], b[:, :2], share))

    def _standing(self, edges: Ints) -> Walls:
        return Walls(self.vertices[edges, :2], np.zeros(len(edges), bool), self.piece[edges[:, 0]])
