"""Obstacles in the plane's frame, and the walls that they make.

Walls come from slicing, as for a 3D printer. Each vertex is above the cut or below it, never on it, and a triangle with
vertices of both kinds gives one wall. Two triangles cut their shared edge at the very same point, so the walls of a
watertight piece close into loops. A loose edge or a flat piece has no cross-section, and stands as walls of any height.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Bools, Floats, Ints, marked
from ..geometry import cross2, dot, length, lerp
from .mesh import Mesh
from .tolerances import SAME_HEIGHT
from .walls import Walls

# In roundings. An eye this close to the height of a piece's top or bottom is blocked by it. It is half of the height
# that a piece must have not to be flat, so that a cut always fits between the two.
GRAZING = SAME_HEIGHT // 2
# Where a vertex is, for a band of heights. Within the band, or at its very edge, it has a value between these.
BELOW = -2
ABOVE = 2


class Obstacles(Mesh):
    """A mesh that can be cut into walls."""

    def __init__(self, meshes: list[tuple[Floats, Ints, Ints]], rounding: float, is_cover: Bools | None = None) -> None:
        """Sight never enters an object that `is_cover`."""
        super().__init__(meshes, rounding)
        self._is_cover = np.zeros(len(meshes), bool) if is_cover is None else is_cover
        # By layer, which is the room between two vertices' heights.
        self._first_in_layer: dict[int, float] = {}
        self._is_prism: dict[int, bool] = {}

    def only(self, pieces: Bools) -> Self:
        part = super().only(pieces)
        part._is_cover, part._first_in_layer, part._is_prism = self._is_cover, {}, {}
        return part

    def shut_at_cover(self, walls: Walls) -> Walls:
        """Some of its walls, of which those of cover now only block."""
        if not self._is_cover.any():
            return walls
        return replace(walls, solid=walls.solid & ~self._is_cover[self.object_of_piece[walls.piece]])

    def lines(self) -> Walls:
        """The loose edges, which stand as walls of any height."""
        return self._from_above(self.loose_edges)

    def standing(self) -> Walls:
        """The walls of any height: the outlines of flat pieces, and the loose edges."""
        if not self._is_flat.any():
            return self.lines()
        outlines = self.sides[(self.faces_at_side != 2) & self._is_flat[self.piece_of_side]]
        return Walls.join([self._from_above(outlines), self.lines()])

    def may_cross(self, pieces: Ints, height: float) -> Bools:
        """Which of some pieces may give walls at a height."""
        low, high = (corner[pieces, 2] for corner in self.piece_bounds)
        slack = SAME_HEIGHT * self.rounding
        return self._stands[pieces] | ((low - slack <= height) & (height <= high + slack))

    def cut_at(self, height: float) -> Walls:
        """The cross-section at a height. Only the walls of watertight pieces are marked as solid."""
        return self._section(self._thresholds(height), height)

    def rim_above(self, height: float, pieces: Ints) -> Walls:
        """The open edges of some pieces from a height up, seen from above. With the cross-section they form loops."""
        edges = self._open_edges(pieces)
        above = self.vertices[edges, 2] >= self._thresholds(height)[self.piece_of_vertex[edges]]
        reaches_above = above.any(axis=1)
        upper_first = np.where(above[:, :1], edges, edges[:, ::-1])[reaches_above]
        walls = self._from_above(upper_first)
        is_cut = ~above.all(axis=1)[reaches_above]
        walls.ends[is_cut, 1] = self._crossing(upper_first[is_cut, 0], upper_first[is_cut, 1], height)
        return walls.with_length()

    def cover_above(self, height: float) -> Floats:
        """Per piece: the area of its triangles that reach above a height, seen from above."""
        corners = self.corners
        piece = self.piece_of_triangle
        areas = np.abs(cross2(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
        above = corners[..., 2].max(axis=1) >= self._thresholds(height)[piece]
        return np.bincount(piece, areas * above, self.piece_count).astype(np.float64)

    def upright(self, low: float, high: float) -> tuple[Walls, Bools]:
        """The walls of the pieces whose cross-section is the same from one height to another.

        Also returns which triangles of the other pieces reach between those heights.
        """
        in_band, changing = self._in_band(low, high)
        is_uneven = marked(self.piece_count, self.piece_of_triangle[in_band][changing])
        middle = (low + high) / 2
        walls = self._section(np.where(is_uneven, np.inf, middle), middle)
        return walls, in_band & is_uneven[self.piece_of_triangle]

    def alike_height(self, height: float) -> float:
        """The first height that was asked for with the same cross-section, as all between a box's ends have."""
        slack = 2 * SAME_HEIGHT * self.rounding
        layer, beyond = self._vertex_heights.searchsorted([height - slack, height + slack]).tolist()
        if layer != beyond or (first := self._first_in_layer.setdefault(layer, height)) == height:
            return height
        if layer not in self._is_prism:
            self._is_prism[layer] = not self._in_band(first, first)[1].any()
        return first if self._is_prism[layer] else height

    @cached_property
    def _vertex_heights(self) -> Floats:
        return np.sort(self.vertices[:, 2])

    def _in_band(self, low: float, high: float) -> tuple[Bools, Bools]:
        """Which triangles reach between two heights, and which of those make the cross-section change there."""
        slack = SAME_HEIGHT * self.rounding
        z = self.vertices[:, 2]
        zone = (np.sign(z - low + slack) + np.sign(z - high - slack))[self.triangles]
        zone_sum = zone.sum(axis=1)
        in_band = (zone_sum > 3 * BELOW) & (zone_sum < 3 * ABOVE)
        return in_band, self._changes_section(in_band, zone[in_band])

    def _changes_section(self, in_band: Bools, zone: Floats) -> Bools:
        """Which of the triangles in a band of heights make the cross-section change within it.

        Such a one leans, or has a corner in the band, or has a slanted side at which the surface ends.
        """
        corners = self.corners[in_band]
        along = np.roll(corners, -1, axis=1) - corners
        to_opposite = np.roll(corners, 1, axis=1) - corners
        run = length(along[..., :2])
        leans = np.abs(cross2(along[:, 0], to_opposite[:, 0])) > self.rounding * run.max(axis=1, initial=0)
        has_corner_in_band = ((zone > BELOW) & (zone < ABOVE)).any(axis=1)

        # A slanted side, such as a quad's diagonal, needs as many triangles above it as below it.
        is_slanted = (zone != np.roll(zone, -1, axis=1)) & (run > self.rounding)
        opposite_rise = to_opposite[..., 2] * run**2 - along[..., 2] * dot(to_opposite[..., :2], along[..., :2])
        votes: Floats = np.sign(opposite_rise) * is_slanted
        edge: Ints = self.edge_of_side.reshape(-1, 3)[in_band]
        ends_at_slant = np.bincount(edge.ravel(), votes.ravel())[edge].any(axis=1)
        return leans | ends_at_slant | has_corner_in_band

    @cached_property
    def _is_flat(self) -> Bools:
        return self.piece_heights <= SAME_HEIGHT * self.rounding

    @cached_property
    def _stands(self) -> Bools:
        """Which pieces have walls of any height."""
        return self._is_flat | marked(self.piece_count, self.piece_of_vertex[self.loose_edges[:, 0]])

    def _open_edges(self, pieces: Ints) -> Ints:
        """(N, 2): the vertices of those edges of some pieces that have an odd number of faces."""
        if not len(pieces):
            return np.empty((0, 2), np.int64)
        is_open = (self.faces_at_side % 2 == 1) & marked(self.piece_count, pieces)[self.piece_of_side]
        one_side_each = np.unique(self.edge_of_side[is_open], return_index=True)[1]
        return self.sides[is_open][one_side_each]

    def _thresholds(self, height: float) -> Floats:
        """Per piece: the z from which a vertex is above a cut at `height`. Infinite for a piece that is not cut."""
        bottom = self.piece_bounds[0][:, 2]
        slack = GRAZING * self.rounding
        uncut = self._is_flat | (height < bottom - slack)
        return np.where(uncut, np.inf, np.maximum(height - slack, bottom + slack))

    def _section(self, thresholds: Floats, height: float) -> Walls:
        """The cut at `height` of the triangles that cross their piece's threshold, which is within rounding of it."""
        above = (self.vertices[:, 2] >= thresholds[self.piece_of_vertex])[self.triangles]
        cut = np.flatnonzero((above[:, 0] != above[:, 1]) | (above[:, 1] != above[:, 2]))
        above = above[cut]
        next_above = np.roll(above, -1, axis=1)
        triangles = self.triangles[cut]
        row = np.arange(len(cut))
        # From the side that goes down to the side that comes up, a wall has the back of its face on its left.
        down = (above & ~next_above).argmax(axis=1)
        up = (~above & next_above).argmax(axis=1)
        start = self._crossing(triangles[row, down], triangles[row, (down + 1) % 3], height)
        end = self._crossing(triangles[row, (up + 1) % 3], triangles[row, up], height)
        ends = np.stack([start, end], axis=1)
        piece = self.piece_of_triangle[cut]
        orientation = self.orientation[piece]
        ends[orientation < 0] = ends[orientation < 0, ::-1]
        return Walls(ends, orientation != 0, piece)

    def _crossing(self, upper: Ints, lower: Ints, height: float) -> Floats:
        """(N, 2): where edges pass a height. Always from the upper vertex, so that an edge has just one such point."""
        top = self.vertices.take(upper, axis=0)
        bottom = self.vertices.take(lower, axis=0)
        share = np.clip((top[:, 2] - height) / (top[:, 2] - bottom[:, 2]), 0, 1)
        # Edges that are cut at a shared lower vertex must all give that very point, which `lerp` may miss by a bit.
        return np.where(share[:, None] == 1, bottom[:, :2], lerp(top[:, :2], bottom[:, :2], share))

    def _from_above(self, edges: Ints) -> Walls:
        """(N, 2) edges as walls that are not solid."""
        return Walls(self.vertices[edges, :2], np.zeros(len(edges), bool), self.piece_of_vertex[edges[:, 0]])
