"""The objects of a level, and the things that they make up.

A *body* is one object's geometry, or one instance's. A *thing* is what a player would take for one barrel, bush or
door. That is an instance, or the pieces of an object and its children that touch. So a forest that was joined into one
mesh is still many trees, and a chest is one thing with its lid.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints, components, extremes, group, marked, offsets
from ..cache import Cache
from ..geometry import touching_boxes
from .floors import surfaces_at
from .loops import is_within
from .obstacles import Obstacles
from .raster import crossings, filled
from .shadows import Eye
from .texels import Spans, Texels
from .tolerances import SAME_HEIGHT
from .walls import Walls

Kind = Literal["WALL", "PROP", "COVER", "DOOR", "WINDOW"]
# Pieces are of one thing if their boxes touch, once each has grown by this share of its size.
TOUCHING = 0.02
# The directions in which a prop's outermost points are taken: up, and level and half way up on each of four sides.
OUTWARD = np.array([(0, 0, 1), *((x, y, z) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)) for z in (0.01, 1))])


@dataclass(frozen=True, eq=False)
class Body:
    vertices: Floats
    triangles: Ints
    edges: Ints  # the loose ones
    kind: Kind = "WALL"
    blocks: bool = True  # false for a window or an open door
    owner: int = 0  # a number for the object that the user selects
    family: int = 0  # the same for an object and the children that have their kind from it
    instance: int = -1  # counted within the owner, if it is one
    is_token: bool = False  # part of a viewer, and so none of the level

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): its least and its greatest corner."""
        columns = self.vertices.T.copy()  # NumPy is slow along the short side of an array
        return np.array([columns.min(axis=1, initial=np.inf), columns.max(axis=1, initial=-np.inf)])


def joined(bodies: list[Body], rounding: float) -> Obstacles:
    meshes = [(body.vertices, body.triangles, body.edges) for body in bodies]
    return Obstacles(meshes, rounding, is_cover=np.array([body.kind == "COVER" for body in bodies], bool))


def closed_outlines(mesh: Obstacles) -> Walls:
    """The loose edges, with each open line closed by one from its end to its start."""
    ends = np.flatnonzero(np.bincount(mesh.loose_edges.ravel()) % 2)
    closing = ends[np.argsort(mesh.piece_of_vertex[ends], kind="stable")].reshape(-1, 2)
    edges = np.concatenate([mesh.loose_edges, closing])
    return Walls(mesh.vertices[edges, :2], np.zeros(len(edges), bool), mesh.piece_of_vertex[edges[:, 0]])


def footprint(mesh: Obstacles, label_of_piece: Ints, texels: Texels) -> tuple[Ints, Spans]:
    """What lies under the faces and within the outlines, as untidy spans, and each span's label.

    An outline within another of the same label is a hole.
    """
    sides = mesh.vertices[mesh.sides, :2]
    triangle, under_faces = filled(sides, np.arange(len(sides)) // 3, texels)
    outlines = closed_outlines(mesh)
    label, enclosed = filled(outlines.ends, label_of_piece[outlines.piece], texels)
    spans = Spans(np.append(under_faces.start, enclosed.start), np.append(under_faces.stop, enclosed.stop))
    return np.append(label_of_piece[mesh.piece_of_triangle[triangle]], label), spans


class Things:
    def __init__(self, bodies: list[Body], rounding: float) -> None:
        self.bodies = bodies
        self.mesh = joined(bodies, rounding)
        self.of_piece = self._cluster()
        self.count = int(self.of_piece.max(initial=-1)) + 1
        self.of_vertex = self.of_piece[self.mesh.piece_of_vertex]
        self.low, self.high = extremes(self.of_vertex, self.mesh.vertices, self.count)
        self._under = Cache[tuple[Ints, Ints]](1)

    @cached_property
    def outermost(self) -> Ints:
        """A few vertices of each thing."""
        last_of_thing = offsets(np.bincount(self.of_vertex))[1:] - 1
        return np.unique([np.lexsort((self.mesh.vertices @ way, self.of_vertex))[last_of_thing] for way in OUTWARD])

    def _cluster(self) -> Ints:
        """Per piece: its thing. An outline without faces is a thing by itself, as on a tabletop map."""
        mesh = self.mesh
        names = np.array([(body.family, body.instance) for body in self.bodies], np.int64).reshape(-1, 2)
        family, first = group(names[mesh.object_of_piece])
        is_instance = names[mesh.object_of_piece, 1] >= 0
        candidates = np.flatnonzero(~is_instance & marked(mesh.piece_count, mesh.piece_of_triangle))
        low, high = (corner[candidates, :2] for corner in mesh.piece_bounds)
        margin = TOUCHING * (high - low).max(axis=1, keepdims=True) + mesh.rounding
        pairs = candidates[np.array(touching_boxes(low - margin, high + margin, low - margin, high + margin))]
        one, other = pairs[:, family[pairs[0]] == family[pairs[1]]]
        instanced = np.flatnonzero(is_instance)
        return components(mesh.piece_count, np.append(one, instanced), np.append(other, first[family[instanced]]))

    def texels_under(self, texels: Texels) -> tuple[Ints, Ints]:
        """The sorted pairs of a thing and a texel under it. One that covers no centre has those along its edges."""
        return self._under.get(texels, lambda: self._find_texels_under(texels))

    def _find_texels_under(self, texels: Texels) -> tuple[Ints, Ints]:
        thing, spans = footprint(self.mesh, self.of_piece, texels)
        is_thin = ~marked(self.count, thing[spans.start < spans.stop])
        thin_thing, thin_texel = self._along_edges(is_thin, texels)
        # Each thing gets a map of its own, one after another, so that one union tidies them all.
        shift = thing.astype(np.int64) * texels.count
        thin = thin_thing.astype(np.int64) * texels.count + thin_texel
        keys = Spans.union([Spans(spans.start + shift, spans.stop + shift), Spans(thin, thin + 1)]).indices()
        return np.divmod(keys, texels.count)

    def _along_edges(self, chosen: Bools, texels: Texels) -> tuple[Ints, Ints]:
        edges = np.concatenate([self.mesh.sides, self.mesh.loose_edges])
        edges = edges[chosen[self.of_vertex[edges[:, 0]]]]
        segments = self.mesh.vertices[edges, :2]
        by_row, row, right = crossings(segments, texels, axis=1)
        by_column, column, above = crossings(segments, texels, axis=0)
        centres = np.column_stack([np.append(right, column), np.append(row, above)]) + 0.5
        texel = texels.at(np.concatenate([segments[:, 0], centres * texels.step]))
        edge = np.concatenate([np.arange(len(edges)), by_row, by_column])
        return self.of_vertex[edges[edge[texel >= 0], 0]], texel[texel >= 0]

    def around(self, eye: Eye) -> tuple[int, ...]:
        """The things that an eye is within."""
        in_box = ((self.low[:, :2] <= (eye.x, eye.y)) & (self.high[:, :2] >= (eye.x, eye.y))).all(axis=1)
        is_flat = self.high[:, 2] - self.low[:, 2] <= SAME_HEIGHT * self.mesh.rounding  # and so of any height
        in_box &= is_flat | ((self.low[:, 2] <= eye.z) & (eye.z <= self.high[:, 2]))
        return tuple(thing for thing in np.flatnonzero(in_box).tolist() if self._holds(thing, eye))

    def _holds(self, thing: int, eye: Eye) -> bool:
        mesh = self.mesh
        is_own = self.of_piece == thing
        if not is_own[mesh.piece_of_triangle].any():
            outlines = closed_outlines(mesh)
            return is_within(outlines.take(is_own[outlines.piece]), self.of_piece, eye.x, eye.y)
        triangles, heights = surfaces_at(mesh, eye.x, eye.y)
        heights = heights[is_own[mesh.piece_of_triangle[triangles]]]
        if mesh.orientation[is_own].all():
            return len(heights) > 0 and bool(heights.max() >= eye.z)
        # Leaves on cards enclose nothing. An eye is among them if no half turn around it is free of them.
        x, y = (mesh.vertices[self.of_vertex == thing, :2] - (eye.x, eye.y)).T
        angles = np.sort(np.arctan2(y, x))
        return bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi)

    def without(self, things: tuple[int, ...]) -> list[Body]:
        """The bodies, in their order, less some things."""
        mesh = self.mesh
        is_gone = np.isin(self.of_vertex, things)
        result = list(self.bodies)
        changed: list[int] = np.unique(mesh.object_of_vertex[is_gone]).tolist()
        for body in changed:
            stays = (mesh.object_of_vertex == body) & ~is_gone
            number = np.cumsum(stays) - 1
            triangles = number[mesh.triangles[stays[mesh.triangles[:, 0]]]]
            edges = number[mesh.loose_edges[stays[mesh.loose_edges[:, 0]]]]
            result[body] = replace(result[body], vertices=mesh.vertices[stays], triangles=triangles, edges=edges)
        return result
