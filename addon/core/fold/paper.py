"""The finished mesh of a sheet at some progress: one surface, or a closed solid."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, offsets
from ..geometry import Polygons
from .pattern import Pattern
from .sheet import Sheet
from .surface import Origins, Surface, bent_joints
from .turn import pose


@dataclass(frozen=True, eq=False)
class Paper:
    mesh: Polygons
    origins: Origins
    is_strip: Bools  # per face
    sharp: Bools  # per corner: its edge is one that smooth shading must not cross


def paper(sheet: Sheet, progress: float, thickness: float, solid: bool) -> Paper:
    ideal, offset = pose(sheet, progress)
    bent = bent_joints(sheet, ideal, offset)
    surface = Surface(sheet, bent & (thickness > 0))
    sharp = np.zeros(len(surface.corners), bool)
    sharp[np.concatenate([side[bent] for side in sheet.pattern.joints])] = True
    front = Paper(surface.mesh(ideal, offset, thickness), surface.origins, surface.is_strip, sharp)
    if not solid or thickness == 0:
        return front

    mesh, origins = front.mesh, front.origins
    count, back = len(mesh.vertices), mesh.reversed_corners()
    rim = Pattern.of(mesh, origins.edge).border(np.zeros(mesh.face_count, np.int64))
    sharp[rim] = True
    rim_corners = np.stack([mesh.next[rim], rim, rim, mesh.next[rim]], axis=1)
    corner = np.concatenate([np.arange(len(back)), back, rim_corners.ravel()])
    behind = np.concatenate(
        [np.zeros(len(back), np.int64), np.ones(len(back), np.int64), np.tile([0, 0, 1, 1], len(rim))]
    )
    face = np.concatenate([np.tile(np.arange(mesh.face_count), 2), mesh.face[rim]])
    vertices = np.concatenate([surface.points(ideal, offset, thickness, side) for side in (0.5, -0.5)])
    sizes = np.concatenate([mesh.sizes, mesh.sizes, np.full(len(rim), 4)])
    back_edge, none = back[mesh.next], np.full(4 * len(rim), -1)
    edge = np.concatenate([origins.edge, origins.edge[back_edge], none])
    return Paper(
        Polygons(vertices, mesh.corners[corner] + count * behind, offsets(sizes)),
        Origins(np.tile(origins.vertex, 2), origins.corner[corner], origins.face[face], edge),
        front.is_strip[face],
        np.concatenate([sharp, sharp[back_edge], none > 0]),
    )
