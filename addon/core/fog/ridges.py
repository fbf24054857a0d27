"""What a terrain hides of itself, told from its silhouette edges alone.

Suppose that, within range, the terrain is one sheet under the eye, and no line of sight comes onto it from outside. A
line to a hidden target must then pass under a *ridge*: an edge at which a triangle that faces the eye ends, either at
the rim or at a triangle that faces away. So only the ridges need cast shadows, and they are few.

Seen from above, a ridge's shadow is that of a wall. Within it, a target is hidden if it is below the plane through the
eye and the ridge.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, batches
from ..geometry import as_complex, cross, dot
from . import triangles
from .mesh import Mesh
from .scanlines import left_of
from .shadows import Canvas, Eye
from .texels import Spans
from .tolerances import EDGE_ON, ON_SURFACE

# In place of the triangle across a side: there is none, or the sheet folds over or branches there.
RIM = -1
TANGLE = -2
# In roundings. Over an edge or a vertex several triangles are under the eye, and their heights there differ by their
# slopes times the rounding. If they differ by more than this, one lies over another.
ONE_LAYER = 16
# Rows of shadows that are held at once.
ROWS_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class Ridges:
    """Edges counted from an eye, and counter-clockwise about it as seen from above."""

    start: Floats  # (N, 3)
    end: Floats


@dataclass(frozen=True, eq=False)
class _Patch:
    """The triangles in an eye's range, counted from the eye."""

    triangle: Ints  # (T,): their numbers in the terrain
    corners: Floats  # (T, 3, 3)
    clearance: Floats  # (T,): how far the eye is above each one's plane. Where it is positive, that faces the eye
    neighbour: Ints  # (3, T)
    # (3, T): how far the eye is to the inner side of each side, times the side's length. Lines of sight leave the
    # triangle by the sides where this is positive.
    inset: Floats
    inset_rounding: Floats  # (3, T): one rounding, on that scale


class RidgeFinder:
    def __init__(self, mesh: Mesh, winding: Floats, slopes: Floats) -> None:
        """Each triangle has a `winding` as seen from above (1, -1, or 0 if it is upright), and (2,) `slopes`."""
        self._mesh = mesh
        self._winding = winding
        self._slopes = slopes

    def seen_from(self, eye: Eye) -> Ridges | None:
        """The ridges in an eye's range, or None if they would not tell all that is hidden."""
        triangle = self._mesh.triangles_around(eye.x, eye.y, eye.sight_range)
        winding = self._winding[triangle]
        if not len(triangle) or not (winding * winding[0] > 0).all():  # a cliff or an overhang
            return None
        patch = self._patch(eye, triangle)
        if not _is_one_sheet_under_eye(patch, self._mesh.rounding):
            return None
        start, end = self._silhouette(patch)
        return Ridges(start, end) if winding[0] > 0 else Ridges(end, start)

    def _patch(self, eye: Eye, triangle: Ints) -> _Patch:
        corners = self._mesh.corners[triangle] - eye.place
        start = as_complex(corners).T
        end = start[[1, 2, 0]]
        return _Patch(
            triangle,
            corners,
            clearance=dot(self._slopes[triangle], corners[:, 0, :2]) - corners[:, 0, 2],
            neighbour=self._neighbours[:, triangle],
            inset=left_of(start, end)[2] * self._winding[triangle],
            inset_rounding=np.abs(end - start) * self._mesh.rounding,
        )

    def _silhouette(self, patch: _Patch) -> tuple[Floats, Floats]:
        """The ends of the sides by which sight leaves a triangle that faces the eye, for none that does."""
        facing = patch.clearance > 0
        faces_eye = np.zeros(len(self._winding) + 1, bool)  # the spare last item answers for RIM
        faces_eye[patch.triangle] = facing
        leaves = patch.inset > EDGE_ON * patch.inset_rounding
        side, own = np.nonzero(facing & ~faces_eye[patch.neighbour] & leaves)
        return patch.corners[own, side], patch.corners[own, (side + 1) % 3]

    @cached_property
    def _neighbours(self) -> Ints:
        """(3, T): the triangle across each side, or RIM or TANGLE."""
        mesh = self._mesh
        edge = mesh.edge_of_side
        triangle = np.arange(len(edge)) // 3
        # Of two triangles at an edge, each is their sum less the other.
        other = np.bincount(edge, triangle)[edge].astype(np.int64) - triangle
        unjoined = np.where(mesh.faces_at_side == 1, RIM, TANGLE)
        return np.where(mesh.is_side_joined, other, unjoined).reshape(-1, 3).T


def _is_one_sheet_under_eye(patch: _Patch, rounding: float) -> bool:
    """Whether the eye is above a single layer, which has no tangle and no rim that sight could come in over."""
    under_eye: Bools = (patch.inset >= -patch.inset_rounding).all(axis=0)
    clearance = patch.clearance[under_eye]
    if not len(clearance) or clearance.min() <= ON_SURFACE * rounding or np.ptp(clearance) > ONE_LAYER * rounding:
        return False
    enters_at_rim = (patch.neighbour == RIM) & (patch.inset <= patch.inset_rounding)
    return not ((patch.neighbour == TANGLE).any() or enters_at_rim.any())


def seen(canvas: Canvas, field: Spans, ridges: Ridges, heights: Floats, target_height: float, rounding: float) -> Spans:
    """The part of `field` where no ridge hides a target `target_height` above the terrain's (H W,) `heights`."""
    # The plane through the eye and each ridge, lowered so that it can be compared with the terrain's own heights.
    slopes = triangles.slopes(cross(ridges.start, ridges.end))
    at_eye = canvas.eyes[0].z - target_height - ON_SURFACE * rounding
    planes = np.array([*slopes.T, np.full(len(slopes), at_eye)])

    start = as_complex(ridges.start)
    end = as_complex(ridges.end)
    overlap = (end - start) * (rounding / np.abs(end - start))  # to leave no crack between ridges
    start = start - overlap
    end = end + overlap

    hidden = np.zeros(canvas.texels.count, bool)
    for part in batches(np.full(len(start), canvas.texels.rows), ROWS_AT_ONCE):
        rows, shadow = canvas.behind(start[part], end[part], canvas.reach)
        for texel, least_seen in canvas.raster(rows, shadow, planes[:, part]):
            hidden[texel[heights[texel] < least_seen]] = True
    texel = field.indices()
    return Spans.of(texel[~hidden[texel]])
