"""The triangles and loose edges of several objects as one mesh, and what can be told of its connected pieces.

Vertices of one object at the very same place are merged, so a *piece* is what hangs together in space, however its
faces were stored. A triangle has three *sides*, and an *edge* is the sides that join the same two vertices.
"""

from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Bools, Floats, Ints, components, extremes, group, marked, offsets, owners
from ..geometry import dot, touching_boxes
from .boxes import boxes_around


class Mesh:
    def __init__(self, meshes: list[tuple[Floats, Ints, Ints]], rounding: float) -> None:
        """From each object's vertices, triangles and loose edges. `rounding` is the error of their coordinates."""
        self.rounding = rounding
        counts = np.array([len(vertices) for vertices, _, _ in meshes], np.int64)
        vertices = np.concatenate([np.empty((0, 3)), *(vertices for vertices, _, _ in meshes)])
        object_of_vertex = owners(counts)
        # Text, curves and imported models repeat their vertices at every hard edge.
        merged, first = group(np.column_stack([object_of_vertex, vertices]))
        self.vertices = vertices[first]
        self.object_of_vertex = object_of_vertex[first]
        self.loose_edges: Ints = merged[_numbered_on([edges for _, _, edges in meshes], counts, width=2)]
        triangles = merged[_numbered_on([triangles for _, triangles, _ in meshes], counts, width=3)]
        has_three_vertices = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        self.triangles: Ints = triangles[has_three_vertices]

    def only(self, pieces: Bools) -> Self:
        """Some pieces as a mesh, with the objects' numbers. What was slow to find is handed on."""
        has_vertex = pieces[self.piece_of_vertex]
        vertices = np.flatnonzero(has_vertex)
        triangles = np.flatnonzero(pieces[self.piece_of_triangle])
        number = np.cumsum(has_vertex) - 1
        part = object.__new__(type(self))
        part.rounding = self.rounding
        part.vertices = self.vertices.take(vertices, axis=0)
        part.object_of_vertex = self.object_of_vertex[vertices]
        part.loose_edges = number[self.loose_edges[has_vertex[self.loose_edges[:, 0]]]]
        part.triangles = number[self.triangles.take(triangles, axis=0)]
        part.edge_of_side = self.edge_of_side.reshape(-1, 3).take(triangles, axis=0).ravel()
        part.piece_of_vertex = (np.cumsum(pieces) - 1)[self.piece_of_vertex[vertices]]
        part.piece_bounds = self.piece_bounds[0][pieces], self.piece_bounds[1][pieces]
        part.orientation = self.orientation[pieces]
        return part

    @cached_property
    def corners(self) -> Floats:
        """(T, 3, 3)."""
        return self.vertices[self.triangles]

    @cached_property
    def boxes(self) -> Floats:
        """(4, T): the triangles' least x and y, and their greatest."""
        x, y = (column[self.triangles.T] for column in self.vertices.T[:2])
        return np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)])

    def triangles_around(self, x: float, y: float, radius: float) -> Ints:
        """The triangles that may come within `radius` of a point of the plane."""
        return boxes_around(self.boxes, x, y, radius)

    @cached_property
    def sides(self) -> Ints:
        """(3 T, 2): the vertices of each triangle's three sides."""
        return np.stack([self.triangles, np.roll(self.triangles, -1, axis=1)], axis=2).reshape(-1, 2)

    @cached_property
    def edge_of_side(self) -> Ints:
        return group(self.sides.min(axis=1) * len(self.vertices) + self.sides.max(axis=1))[0]

    @cached_property
    def faces_at_side(self) -> Ints:
        """Per side: how many triangles share its edge."""
        return np.bincount(self.edge_of_side)[self.edge_of_side]

    @property
    def is_side_joined(self) -> Bools:
        """Per side: whether just one other shares its edge, and runs the other way, as in a proper surface."""
        balance = np.bincount(self.edge_of_side, np.sign(self.sides[:, 1] - self.sides[:, 0]))
        return (self.faces_at_side == 2) & (balance[self.edge_of_side] == 0)

    @cached_property
    def piece_of_vertex(self) -> Ints:
        links = np.concatenate([self.sides, self.loose_edges])
        return components(len(self.vertices), links[:, 0], links[:, 1])

    @cached_property
    def piece_of_triangle(self) -> Ints:
        return self.piece_of_vertex[self.triangles[:, 0]]

    @property
    def piece_of_side(self) -> Ints:
        return self.piece_of_triangle.repeat(3)

    @cached_property
    def piece_count(self) -> int:
        return int(self.piece_of_vertex.max(initial=-1)) + 1

    @cached_property
    def object_of_piece(self) -> Ints:
        result = np.zeros(self.piece_count, np.int64)
        result[self.piece_of_vertex] = self.object_of_vertex
        return result

    @cached_property
    def piece_bounds(self) -> tuple[Floats, Floats]:
        """The (P, 3) least and greatest corners of the pieces."""
        return extremes(self.piece_of_vertex, self.vertices, self.piece_count)

    @cached_property
    def piece_boxes(self) -> Floats:
        """(4, P): the pieces' least x and y, and their greatest."""
        return np.concatenate([corner[:, :2].T for corner in self.piece_bounds])

    @cached_property
    def piece_sizes(self) -> Ints:
        """How many triangles each piece has."""
        return np.bincount(self.piece_of_triangle, minlength=self.piece_count)

    @property
    def piece_heights(self) -> Floats:
        """How tall each piece is."""
        low, high = self.piece_bounds
        return high[:, 2] - low[:, 2]

    @cached_property
    def orientation(self) -> Floats:
        """Per piece: 1 if it is watertight and its faces look out of the solid, -1 if they look in, else 0."""
        volume = self._signed_volumes()
        sign = np.sign(volume)
        sign[self._cavities(volume)] *= -1
        return sign

    def _signed_volumes(self) -> Floats:
        """Per piece: six times its volume, as a sum of tetrahedra. Negative if inside out, and 0 if open."""
        piece = self.piece_of_triangle
        watertight = ~marked(self.piece_count, self.piece_of_side[~self.is_side_joined])
        # From the piece's own corner, so that a small one far from the origin keeps its digits.
        corners = self.vertices[self.triangles] - self.piece_bounds[0][piece, None]
        tetrahedra = dot(corners[:, 0], np.cross(corners[:, 1], corners[:, 2]))
        return watertight * np.bincount(piece, tetrahedra, self.piece_count)

    def _cavities(self, volume: Floats) -> Ints:
        """The pieces that hold air, as in a hollow room: inside out for their object, and within another of it."""
        low, high = self.piece_bounds
        owner = self.object_of_piece
        object_sign = np.sign(np.bincount(owner, volume))[owner]
        is_inverted = np.sign(volume) * object_sign < 0
        inner = np.flatnonzero(is_inverted)
        outer = np.flatnonzero(~is_inverted & (volume != 0))
        which_inner, which_outer = touching_boxes(low[inner], high[inner], low[outer], high[outer])
        inner = inner[which_inner]
        outer = outer[which_outer]
        enclosed = ((low[inner] > low[outer]) & (high[inner] < high[outer])).all(axis=1)
        return np.unique(inner[enclosed & (owner[inner] == owner[outer])])


def _numbered_on(parts: list[Ints], vertex_counts: Ints, width: int) -> Ints:
    """Each object's (N, width) rows of vertices as one array, with the vertices numbered through all the objects."""
    shifted = [part + first for part, first in zip(parts, offsets(vertex_counts))]
    return np.concatenate([np.empty((0, width), np.int64), *shifted])
