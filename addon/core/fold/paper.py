"""The finished mesh of a sheet in some pose: one surface, two faces, or a closed solid."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, marked, offsets
from ..geometry import Polygons
from .facets import curved_panels
from .finer import Finer, finer
from .pattern import Pattern
from .sheet import Pose, Sheet
from .surface import Origins, Surface, bent_joints

# The front and the back of two-sided paper are this share of its thickness from the middle: clear of the next layer.
TWO_SIDED = 1 / 4
# Without a thickness they are this many of the sheet's tolerances from it, so that they do not z-fight.
LEAST_APART = 10


@dataclass(frozen=True)
class Stock:
    """The kind of paper."""

    thickness: float
    skins: tuple[float, ...]  # how far in front of the mid-surface each is: one, or a front and a back
    rim: bool

    @staticmethod
    def of(sheet: Sheet, thickness: float, solid: bool, two_sided: bool) -> "Stock":
        if solid and thickness > 0:
            return Stock(thickness, (thickness / 2, -thickness / 2), True)
        apart = TWO_SIDED * thickness or LEAST_APART * sheet.tolerance
        return Stock(thickness, (apart, -apart) if two_sided else (0,), False)


@dataclass(frozen=True, eq=False)
class Paper:
    mesh: Polygons
    sheet: Sheet
    origins: Origins  # its faces and edges are the sheet's. Its vertices and corners are the surface's own sheet's
    is_strip: Bools  # per face
    is_back: Bools  # per face
    sharp: Bools  # per corner: its edge is one that smooth shading must not cross
    surface: Surface
    stock: Stock
    bent: Bools  # per joint
    warps: bool  # see `Pose`

    @property
    def is_rim(self) -> Bools:
        """Per face. Those of a solid's rim come last."""
        return np.arange(self.mesh.face_count) >= len(self.stock.skins) * len(self.surface.is_strip)

    @property
    def is_round(self) -> Bools:
        """Per face: it is part of a crease's strip, of a bend, or of a woven panel."""
        is_curved = curved_panels(self.sheet) | (self.sheet.pose.reach > 0)
        return self.is_strip | is_curved[self.sheet.panel][self.origins.face]

    def vertices_in(self, pose: Pose) -> Floats | None:
        """The vertices in another pose, or None if that one has other faces."""
        if pose.warps != self.warps or not np.array_equal(bent_joints(self.surface.sheet, pose), self.bent):
            return None
        skins = [self.surface.curves(pose, self.stock.thickness, skin)[0] for skin in self.stock.skins]
        return skins[0] if len(skins) == 1 else np.concatenate(skins)


def paper(sheet: Sheet, pose: Pose, stock: Stock) -> Paper:
    return paper_in(sheet, [pose], stock)


def paper_in(sheet: Sheet, poses: list[Pose], stock: Stock) -> Paper:
    """In the first of some poses, with a strip at each crease that is bent in any."""
    fine = finer(sheet, poses, stock.thickness)
    own = fine.sheet if fine else sheet
    bent = np.any([bent_joints(own, pose) for pose in poses], axis=0)
    result = _paper_of(Surface(own, bent & (stock.thickness > 0)), poses[0], bent, stock)
    return _coarser(replace(result, sheet=sheet), fine) if fine else result


def _coarser(paper: Paper, fine: Finer) -> Paper:
    origins = paper.origins
    return replace(
        paper, origins=replace(origins, face=fine.face[origins.face], edge=np.append(fine.corner, -1)[origins.edge])
    )


def _paper_of(surface: Surface, pose: Pose, bent: Bools, stock: Stock) -> Paper:
    front, *back = (surface.curves(pose, stock.thickness, skin)[0] for skin in stock.skins)
    mesh = Polygons(front, surface.corners, surface.starts)
    sharp = np.zeros(len(surface.corners), bool)
    sharp[np.concatenate([side[bent] for side in surface.sheet.pattern.joints])] = True
    is_back = np.zeros(mesh.face_count, bool)
    one_sided = Paper(
        mesh, surface.sheet, surface.origins, surface.is_strip, is_back, sharp, surface, stock, bent, pose.warps
    )
    return _with_back(one_sided, back[0]) if back else one_sided


def _with_back(front: Paper, back_vertices: Floats) -> Paper:
    """The front's faces, then the same turned over, then for a solid a quad at each edge of the rim."""
    mesh, origins = front.mesh, front.origins
    rim = Pattern.of(mesh, origins.edge).rim if front.stock.rim else np.empty(0, np.int64)
    turned = mesh.reversed_corners()

    # For each new corner and face, the front's that it takes after.
    rim_quads = np.stack([mesh.next[rim], rim, rim, mesh.next[rim]], axis=1).ravel()
    corner = np.concatenate([np.arange(len(turned)), turned, rim_quads])
    face = np.concatenate([np.tile(np.arange(mesh.face_count), 2), mesh.face[rim]])
    on_back = np.concatenate([np.repeat([0, 1], len(turned)), np.tile([0, 0, 1, 1], len(rim))])
    sizes = np.concatenate([mesh.sizes, mesh.sizes, np.full(len(rim), 4)])

    # A turned corner's edge is that of the corner after it.
    turned_edge = turned[mesh.next]
    edge = np.concatenate([origins.edge, origins.edge[turned_edge], np.full(len(rim_quads), -1)])
    sharp = front.sharp | marked(len(turned), rim)
    vertices = np.concatenate([mesh.vertices, back_vertices])
    return replace(
        front,
        mesh=Polygons(vertices, mesh.corners[corner] + len(mesh.vertices) * on_back, offsets(sizes)),
        origins=Origins(np.tile(origins.vertex, 2), origins.corner[corner], origins.face[face], edge),
        is_strip=front.is_strip[face],
        is_back=np.repeat([False, True, False], [mesh.face_count, mesh.face_count, len(rim)]),
        sharp=np.concatenate([sharp, sharp[turned_edge], np.zeros(len(rim_quads), bool)]),
    )
