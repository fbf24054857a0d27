"""Splitting faces along a line.

First a vertex is put wherever the line crosses an edge. A face that then meets the line at two corners falls into two
runs of corners. One that meets it more often is concave, and is divided by each chord that lies inside it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, gather, group, marked, offsets, ranges
from ..geometry import Polygons, lerp
from .pattern import Blend, Pattern, extend

# The columns of a vertex's place: its distance to the right of the line, how far it is along it, and its height.
ASIDE, ALONG, HEIGHT = range(3)
RIGHT, LEFT = 1, 2


@dataclass(frozen=True, eq=False)
class Split:
    pattern: Pattern
    parent: Ints  # per face: the face that it was part of
    places: Floats  # (V, 3)

    def reaches(self, side: int) -> Bools:
        """The faces with a corner to the RIGHT or to the LEFT of the line."""
        return self._sides & side > 0

    @cached_property
    def _sides(self) -> Array:
        mesh = self.pattern.mesh
        aside = self.places[:, ASIDE]
        bits = (RIGHT * (aside > 0) + LEFT * (aside < 0)).astype(np.uint8)
        return np.bitwise_or.reduceat(gather(bits, mesh.corners), mesh.starts[:-1])


class _Faces(NamedTuple):
    """New faces, made of old corners."""

    corners: Ints
    sizes: Ints
    parent: Ints


def split(pattern: Pattern, places: Floats, faces: Bools) -> Split:
    """Split those of the `faces` that lie on both sides of the line. A distance of exactly 0 is on it."""
    whole = Split(pattern, np.arange(len(faces)), places)
    crossed = faces & whole.reaches(RIGHT) & whole.reaches(LEFT)
    if not crossed.any():
        return whole
    pattern, places = add_vertices(pattern, places, crossed)
    mesh = pattern.mesh
    untouched = _Faces(np.flatnonzero(gather(~crossed, mesh.face)), mesh.sizes[~crossed], np.flatnonzero(~crossed))
    parts = untouched, *_parts(pattern, places, np.flatnonzero(crossed))
    corners, sizes, parent = (np.concatenate(column) for column in zip(*parts))
    result = pattern.rearranged(corners, sizes, parent, gather(pattern.edge_origin, corners))

    # An edge that now ends elsewhere is the new crease, which lies along no edge of the source.
    new = slice(len(untouched.corners), None)
    result.edge_origin[new][result.mesh.ends[new] != mesh.ends[corners[new]]] = -1
    return Split(result, parent, places)


def _parts(pattern: Pattern, places: Floats, faces: Ints) -> tuple[_Faces, _Faces]:
    """The parts of the faces that meet the line twice, and those of the others."""
    mesh = pattern.mesh
    owner, corner = pattern.corners_of(faces)
    on_line = places[mesh.corners[corner], ASIDE] == 0
    meets_twice = np.bincount(owner[on_line], minlength=len(faces)) == 2
    first, second = corner[on_line & meets_twice[owner]].reshape(-1, 2).T
    rings = [(face, ring) for face in faces[~meets_twice] for ring in _split_concave(mesh, face, places)]
    others = _Faces(
        np.array([corner for _, ring in rings for corner in ring], np.int64),
        np.array([len(ring) for _, ring in rings], np.int64),
        np.array([face for face, _ in rings], np.int64),
    )
    return _halves(mesh, faces[meets_twice], first, second), others


def _halves(mesh: Polygons, faces: Ints, first: Ints, second: Ints) -> _Faces:
    """The run of corners from each face's first meeting with the line to its second, and then the rest of each."""
    parent = np.tile(faces, 2)
    sizes = np.concatenate([second - first, mesh.sizes[faces] - (second - first)]) + 1
    half, corner = ranges(np.concatenate([first, second]), sizes)
    start = mesh.starts[parent][half]
    return _Faces(start + (corner - start) % mesh.sizes[parent][half], sizes, parent)


def add_vertices(pattern: Pattern, places: Floats, faces: Bools) -> tuple[Pattern, Floats]:
    """Put a vertex where the line crosses an edge of some faces, in every face at that edge."""
    mesh = pattern.mesh
    crossing, ends = _crossing_corners(mesh, places, faces)
    edge, first = group(ends)
    a, b = ends[first].T
    share = places[a, ASIDE] / (places[a, ASIDE] - places[b, ASIDE])
    vertex_blend = Blend(a, b, share)
    # A corner's edge may run from b to a.
    corner_share: Floats = np.abs((mesh.corners[crossing] != a[edge]) - share[edge])
    corner_blend = Blend(pattern.sample[crossing], pattern.sample[mesh.next[crossing]], corner_share)
    new_places = lerp(places[a], places[b], share)
    new_places[:, ASIDE] = 0

    sizes = mesh.sizes + np.bincount(mesh.face[crossing], minlength=mesh.face_count)
    corners = np.insert(mesh.corners, crossing + 1, len(mesh.vertices) + edge)
    grown = replace(
        pattern,
        mesh=Polygons(extend(mesh.vertices, (vertex_blend,)), corners, offsets(sizes)),
        sample=np.insert(pattern.sample, crossing + 1, pattern.samples + np.arange(len(crossing))),
        edge_origin=np.insert(pattern.edge_origin, crossing + 1, pattern.edge_origin[crossing]),
        vertex_blends=(*pattern.vertex_blends, vertex_blend),
        corner_blends=(*pattern.corner_blends, corner_blend),
        samples=pattern.samples + len(crossing),
    )
    return grown, np.concatenate([places, new_places])


def _crossing_corners(mesh: Polygons, places: Floats, faces: Bools) -> tuple[Ints, Ints]:
    """The corners whose edge crosses the line and belongs to one of the faces; and those edges' sorted vertices."""
    side = np.sign(places[:, ASIDE]).astype(np.int8)
    crossing = np.flatnonzero(gather(side, mesh.corners) * gather(side, mesh.ends) < 0)
    ends = np.sort(np.stack([mesh.corners[crossing], mesh.ends[crossing]], axis=1), axis=1)
    edge, _ = group(ends)
    needed = marked(len(ends), edge[faces[mesh.face[crossing]]])[edge]
    return crossing[needed], ends[needed]


def _split_concave(mesh: Polygons, face: int, places: Floats) -> list[list[int]]:
    """The rings of corners that a face falls into, where it meets the line more than twice."""
    corners = np.arange(int(mesh.starts[face]), int(mesh.starts[face + 1]))
    distance, along = places[mesh.corners[corners]].T[[ASIDE, ALONG]]
    on = np.flatnonzero(distance == 0)
    on = on[np.argsort(along[on])]
    # Walking just beside the line, one enters or leaves the face at each edge that sets off to that side.
    beside = np.stack([np.roll(distance, 1)[on], np.roll(distance, -1)[on]])
    inside = np.logical_and(*(np.cumsum((sign * beside > 0).sum(axis=0)) % 2 == 1 for sign in (1, -1)))
    rings: list[list[int]] = [corners.tolist()]
    for (a, b), chord in zip(pairwise(corners[on].tolist()), inside):
        if chord and (ring := next((ring for ring in rings if a in ring and b in ring), None)):
            i, j = sorted((ring.index(a), ring.index(b)))
            rings.remove(ring)
            rings += [ring[i : j + 1], ring[j:] + ring[: i + 1]]
    return rings
