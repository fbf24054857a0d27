"""The finished mesh of a sheet in some pose: one surface, two faces, or a closed solid."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, offsets
from ..geometry import Polygons
from .motion import Pose
from .pattern import Pattern
from .sheet import Sheet
from .surface import Origins, Surface, bent_joints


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
        apart = thickness / 4 or 10 * sheet.tolerance
        return Stock(thickness, (apart, -apart) if two_sided else (0,), False)


@dataclass(frozen=True, eq=False)
class Paper:
    mesh: Polygons
    origins: Origins
    is_strip: Bools  # per face
    is_back: Bools  # per face
    sharp: Bools  # per corner: its edge is one that smooth shading must not cross
    surface: Surface
    stock: Stock
    bent: Bools  # per joint

    def vertices_in(self, pose: Pose) -> Floats | None:
        """The vertices in another pose, or None if that one has other faces."""
        if not np.array_equal(bent_joints(self.surface.sheet, *pose), self.bent):
            return None
        skins = [self.surface.curves(*pose, self.stock.thickness, skin)[0] for skin in self.stock.skins]
        return skins[0] if len(skins) == 1 else np.concatenate(skins)


def paper(sheet: Sheet, pose: Pose, stock: Stock) -> Paper:
    bent = bent_joints(sheet, *pose)
    return paper_of(Surface(sheet, bent & (stock.thickness > 0)), pose, bent, stock)


def paper_of(surface: Surface, pose: Pose, bent: Bools, stock: Stock) -> Paper:
    skins = [surface.curves(*pose, stock.thickness, skin)[0] for skin in stock.skins]
    mesh = Polygons(skins[0], surface.corners, surface.starts)
    origins = surface.origins
    sharp = np.zeros(len(surface.corners), bool)
    sharp[np.concatenate([side[bent] for side in surface.sheet.pattern.joints])] = True
    if len(skins) == 1:
        return Paper(mesh, origins, surface.is_strip, np.zeros(mesh.face_count, bool), sharp, surface, stock, bent)

    back = mesh.reversed_corners()
    rim = Pattern.of(mesh, origins.edge).border(np.zeros(mesh.face_count, np.int64)) if stock.rim else back[:0]
    sharp[rim] = True
    corner = np.concatenate(
        [np.arange(len(back)), back, np.stack([mesh.next[rim], rim, rim, mesh.next[rim]], axis=1).ravel()]
    )
    behind = np.concatenate([np.repeat([0, 1], len(back)), np.tile([0, 0, 1, 1], len(rim))])
    face = np.concatenate([np.tile(np.arange(mesh.face_count), 2), mesh.face[rim]])
    sizes = np.concatenate([mesh.sizes, mesh.sizes, np.full(len(rim), 4)])
    back_edge = back[mesh.next]
    none = np.full(4 * len(rim), -1)
    edge = np.concatenate([origins.edge, origins.edge[back_edge], none])
    return Paper(
        Polygons(np.concatenate(skins), mesh.corners[corner] + len(mesh.vertices) * behind, offsets(sizes)),
        Origins(np.tile(origins.vertex, 2), origins.corner[corner], origins.face[face], edge),
        surface.is_strip[face],
        np.repeat([False, True, False], [mesh.face_count, mesh.face_count, len(rim)]),
        np.concatenate([sharp, sharp[back_edge], none > 0]),
        surface,
        stock,
        bent,
    )
