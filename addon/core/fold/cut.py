"""Splitting faces along a line."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, gather, group, marked, offsets, ranges
from ..geometry import Polygons, lerp
from .pattern import Blend, Pattern, extend


@dataclass(frozen=True, eq=False)
class Cut:
    pattern: Pattern
    parent: Ints  # per face: the face that it was part of
    values: Floats  # per vertex: its distance from the line, its place along it, and any further columns given

    def reaches(self, sign: int) -> Bools:
        """The faces with a corner on one side of the line."""
        return self._sides & (1 if sign > 0 else 2) > 0

    @cached_property
    def _sides(self) -> Array:
        mesh = self.pattern.mesh
        distance = self.values[:, 0]
        bits = ((distance > 0) + 2 * (distance < 0)).astype(np.uint8)
        return np.bitwise_or.reduceat(gather(bits, mesh.corners), mesh.starts[:-1])


def cut(pattern: Pattern, values: Floats, faces: Bools) -> Cut:
    """Split those of the `faces` that lie on both sides of the line. A distance of exactly 0 is on it."""
    uncut = Cut(pattern, np.arange(len(faces)), values)
    split = faces & uncut.reaches(1) & uncut.reaches(-1)
    if not split.any():
        return uncut
    pattern, values = add_vertices(pattern, values, split)
    mesh = pattern.mesh
    split_faces = np.flatnonzero(split)
    run, corner = pattern.corners_of(split_faces)
    on_line = values[mesh.corners[corner], 0] == 0
    simple = np.bincount(run[on_line], minlength=len(split_faces)) == 2

    # A face that meets the line twice falls into the run of corners from one meeting to the other, and the rest.
    first, second = corner[on_line & simple[run]].reshape(-1, 2).T
    halved = np.tile(split_faces[simple], 2)
    sizes = np.concatenate([second - first, mesh.sizes[split_faces[simple]] - (second - first)]) + 1
    half, place = ranges(np.concatenate([first, second]), sizes)
    start = mesh.starts[halved][half]
    halves = start + (place - start) % mesh.sizes[halved][half]
    others = [(face, ring) for face in split_faces[~simple] for ring in _split_concave(mesh, face, values)]

    other_corners = np.array([corner for _, ring in others for corner in ring], np.int64)
    corners = np.concatenate([np.flatnonzero(gather(~split, mesh.face)), halves, other_corners])
    parent = np.concatenate([np.flatnonzero(~split), halved, np.array([face for face, _ in others], np.int64)])
    sizes = np.concatenate([mesh.sizes[~split], sizes, np.array([len(ring) for _, ring in others], np.int64)])
    result = pattern.rearranged(corners, sizes, parent, gather(pattern.edge_origin, corners))
    new = len(corners) - len(halves) - len(other_corners)  # where the split faces' corners start
    result.edge_origin[new:][result.mesh.ends[new:] != mesh.ends[corners[new:]]] = -1
    return Cut(result, parent, values)


def add_vertices(pattern: Pattern, values: Floats, split: Bools) -> tuple[Pattern, Floats]:
    """Put a vertex where the line crosses an edge of a face to be split, in every face at that edge."""
    mesh = pattern.mesh
    side = np.sign(values[:, 0]).astype(np.int8)
    crossing = np.flatnonzero(gather(side, mesh.corners) * gather(side, mesh.ends) < 0)
    ends = np.sort(np.stack([mesh.corners[crossing], mesh.ends[crossing]], axis=1), axis=1)
    edge, _ = group(ends)
    needed = marked(len(ends), edge[split[mesh.face[crossing]]])[edge]
    crossing, ends = crossing[needed], ends[needed]
    edge, first = group(ends)
    a, b = ends[first].T
    share = values[a, 0] / (values[a, 0] - values[b, 0])
    vertex_blend = Blend(a, b, share)
    along: Floats = np.abs((mesh.corners[crossing] != a[edge]) - share[edge])
    corner_blend = Blend(pattern.sample[crossing], pattern.sample[mesh.next[crossing]], along)
    new_values = lerp(values[a], values[b], share)
    new_values[:, 0] = 0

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
    return grown, np.concatenate([values, new_values])


def _split_concave(mesh: Polygons, face: int, values: Floats) -> list[list[int]]:
    """The rings of corners that a face falls into, where it meets the line more than twice."""
    corners = np.arange(int(mesh.starts[face]), int(mesh.starts[face + 1]))
    distance, along = values[mesh.corners[corners], :2].T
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
