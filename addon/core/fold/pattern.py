"""The unfolded sheet with its creases cut in, and where each of its parts came from.

It is a half-edge mesh in arrays: a *corner* stands for the edge that leaves it, and a *joint* pairs the two corners of
an edge that two faces share. Cutting never looks at UVs or other attributes. It only notes, as a `Blend`, which two
rows each new row lies between, so that any attribute can be carried over at the end.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, components, gather, marked, offsets, ranges
from ..geometry import Polygons, lerp


@dataclass(frozen=True, eq=False)
class Blend:
    """New rows of an attribute, each `share` of the way from its row a to its row b."""

    a: Ints
    b: Ints
    share: Floats


def extend(values: Array, blends: tuple[Blend, ...]) -> Array:
    """A source attribute's (N, K) rows and those that cutting added. Only floats blend; others take the nearer row."""
    for blend in blends:
        if values.dtype.kind == "f":
            more = lerp(values[blend.a], values[blend.b], blend.share).astype(values.dtype)
        else:
            more = values[np.where(blend.share <= 0.5, blend.a, blend.b)]
        values = np.concatenate([values, more])
    return values


@dataclass(frozen=True, eq=False)
class Pattern:
    mesh: Polygons
    face_origin: Ints  # per face: the source face
    sample: Ints  # per corner: its row of a corner attribute, extended by `corner_blends`
    edge_origin: Ints  # per corner: the source edge that its edge lies along, or -1
    vertex_blends: tuple[Blend, ...] = ()
    corner_blends: tuple[Blend, ...] = ()
    samples: int = 0  # the rows of an extended corner attribute

    @staticmethod
    def of(mesh: Polygons, corner_edges: Ints) -> "Pattern":
        count = len(mesh.corners)
        return Pattern(mesh, np.arange(mesh.face_count), np.arange(count), corner_edges, samples=count)

    @cached_property
    def joints(self) -> tuple[Ints, Ints]:
        """The two corners at each edge where faces meet. They run along it in opposite directions."""
        start, end = self.mesh.corners, self.mesh.ends
        key = np.minimum(start, end) * (len(self.mesh.vertices) - 1) + start + end  # lesser x count + greater
        order = np.argsort(key, kind="stable")
        key = gather(key, order)
        pair = np.flatnonzero(key[1:] == key[:-1])
        a = gather(order, pair)
        b = gather(order[1:], pair)
        opposite = gather(start, a) == gather(end, b)
        return (a, b) if opposite.all() else (a[opposite], b[opposite])

    @cached_property
    def neighbours(self) -> tuple[Ints, Ints]:
        """The two faces at each joint."""
        return gather(self.mesh.face, self.joints[0]), gather(self.mesh.face, self.joints[1])

    @cached_property
    def joint_middles(self) -> Floats:
        return self.segments(self.joints[0]).mean(axis=1)

    @property
    def rim(self) -> Ints:
        """The corners whose edge no other face shares."""
        return self.border(np.zeros(self.mesh.face_count, np.int64))

    def segments(self, corners: Ints) -> Floats:
        """(N, 2, 3): the corners' edges."""
        return self.mesh.vertices[np.stack([self.mesh.corners[corners], self.mesh.ends[corners]], axis=1)]

    def parts(self, joined: Bools) -> Ints:
        """Number the sets of faces that hang together through the `joined` joints."""
        return components(self.mesh.face_count, self.neighbours[0][joined], self.neighbours[1][joined])

    def border(self, label: Ints) -> Ints:
        """The corners whose edge is not shared with a face of the same label."""
        inner = gather(label, self.neighbours[0]) == gather(label, self.neighbours[1])
        return np.flatnonzero(~marked(len(self.sample), np.concatenate([side[inner] for side in self.joints])))

    def fans(self, parted: Bools) -> tuple[Ints, Ints]:
        """Give a vertex a copy for each run of faces around it between `parted` joints.

        Returns each corner's vertex, and each vertex's original. The originals keep their numbers.
        """
        mesh = self.mesh
        corners, fan = self._fans_at(parted)
        original = mesh.corners[corners[np.unique(fan, return_index=True)[1]]]
        is_copy = ~marked(len(original), np.unique(original, return_index=True)[1])
        vertex = mesh.corners.copy()
        vertex[corners] = np.where(is_copy, len(mesh.vertices) + np.cumsum(is_copy) - 1, original)[fan]
        return vertex, np.concatenate([np.arange(len(mesh.vertices)), original[is_copy]])

    def _fans_at(self, parted: Bools) -> tuple[Ints, Ints]:
        """The corners at the ends of `parted` joints, and the run of faces round its vertex that each is in."""
        mesh = self.mesh
        a, b = self.joints
        ends = marked(len(mesh.vertices), mesh.corners[np.concatenate([a[parted], b[parted]])])
        at_end = gather(ends, mesh.corners)
        corners = np.flatnonzero(at_end)
        whole = ~parted & (gather(at_end, a) | gather(at_end, b))
        # Across a whole joint, the corner at the same vertex is the one after the joint's other corner.
        here = np.concatenate([a[whole], b[whole]])
        there = mesh.next[np.concatenate([b[whole], a[whole]])]
        linked = at_end[here]
        return corners, components(
            len(corners), corners.searchsorted(here[linked]), corners.searchsorted(there[linked])
        )

    def slit(self, parted: Bools) -> tuple["Pattern", Ints]:
        """Cut the sheet open along joints. Also returns each vertex's original."""
        vertex, original = self.fans(parted)
        copies = original[len(self.mesh.vertices) :]
        mesh = Polygons(self.mesh.vertices[original], vertex, self.mesh.starts)
        blends = (*self.vertex_blends, Blend(copies, copies, np.zeros(len(copies))))
        return replace(self, mesh=mesh, vertex_blends=blends), original

    def rearranged(self, corners: Ints, sizes: Ints, faces: Ints, edge_origin: Ints) -> "Pattern":
        """New faces of the given sizes, made of old `corners` and descended from old `faces`."""
        mesh = Polygons(self.mesh.vertices, gather(self.mesh.corners, corners), offsets(sizes))
        sample = gather(self.sample, corners)
        return replace(self, mesh=mesh, face_origin=self.face_origin[faces], sample=sample, edge_origin=edge_origin)

    def turned_over(self, faces: Bools) -> "Pattern":
        mesh = self.mesh
        flipped = faces[mesh.face]
        order = np.where(flipped, mesh.reversed_corners(), np.arange(len(flipped)))
        edges = self.edge_origin[np.where(flipped, order[mesh.next], order)]
        return self.rearranged(order, mesh.sizes, np.arange(mesh.face_count), edges)

    def corners_of(self, faces: Ints) -> tuple[Ints, Ints]:
        """For all corners of these faces: the face's place among them, and the corner."""
        return ranges(self.mesh.starts[faces], self.mesh.sizes[faces])
