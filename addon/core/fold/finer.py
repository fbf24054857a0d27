"""The pattern that a sheet's mesh is made from. Panels that bend need more faces than the steps gave them."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Ints, following, offsets, ranges
from ..geometry import cross, dot, unit
from .collapsing import Collapse
from .motion import Motion
from .pattern import Pattern
from .sheet import Pose, Sheet
from .stacking.refining import refined

# A corner that turns the wrong way by a greater sine makes its face concave.
DENT = 1e-3


@dataclass(frozen=True, eq=False)
class Finer:
    """A sheet with the same panels in more faces."""

    sheet: Sheet
    face: Ints  # per face: the one that it was part of
    corner: Ints  # per corner: the one along whose edge its own lies, or -1


_known = WeakKeyDictionary[Sheet, Finer]()


def finer(sheet: Sheet, poses: list[Pose], thickness: float) -> Finer | None:
    """For a mesh that is to show some poses. None if the sheet's own faces will do."""
    woven = _woven(sheet) if thickness > 0 else None
    if not any(pose.warps for pose in poses):
        return woven
    base = woven or Finer(sheet, np.arange(len(sheet.panel)), np.arange(len(sheet.pattern.sample)))
    pattern, parent, corner = _in_triangles(base.sheet.pattern)
    divided = replace(sheet, pattern=pattern, panel=base.sheet.panel[parent])
    return Finer(divided, base.face[parent], np.append(base.corner, -1)[corner])


def _in_triangles(pattern: Pattern) -> tuple[Pattern, Ints, Ints]:
    """Else Blender would divide the front and the back of a warped face differently, and each would show through.

    A convex face becomes a fan, and any other stays. Also returns the `face` and the `corner` of a `Finer`.
    """
    mesh = pattern.mesh
    along = unit(mesh.vertices[mesh.ends] - mesh.vertices[mesh.corners])
    turns = dot(cross(along, along[mesh.next]), unit(mesh.areas)[mesh.face])
    is_convex = np.minimum.reduceat(turns, mesh.starts[:-1]) > -DENT
    face, second = ranges(mesh.starts[:-1][is_convex] + 1, mesh.sizes[is_convex] - 2)
    face = np.flatnonzero(is_convex)[face]
    fans = np.column_stack([mesh.starts[face], second, second + 1]).ravel()
    corners = np.append(fans, np.flatnonzero(~is_convex[mesh.face]))
    sizes = np.append(np.full(len(face), 3), mesh.sizes[~is_convex])
    corner = np.where(mesh.next[corners] == corners[following(offsets(sizes))], corners, -1)
    parent = np.append(face, np.flatnonzero(~is_convex))
    return pattern.rearranged(corners, sizes, parent, np.append(pattern.edge_origin, -1)[corner]), parent, corner


def _woven(sheet: Sheet) -> Finer | None:
    woven = [(made, move.outcome.relief) for made, move in enumerate(sheet.moves, 1) if isinstance(move, Collapse)]
    woven = [(made, relief) for made, relief in woven if relief]
    if not woven:
        return None
    if sheet not in _known:
        ancestors = Motion(sheet).ancestors
        pattern = replace(sheet.pattern, edge_origin=np.arange(len(sheet.pattern.sample)))
        face = np.arange(len(sheet.panel))
        for made, relief in woven:
            pattern, parent = refined(pattern, ancestors[made][sheet.panel[face]], relief)
            face = face[parent]
        corner = pattern.edge_origin
        pattern = replace(pattern, edge_origin=np.append(sheet.pattern.edge_origin, -1)[corner])
        _known[sheet] = Finer(replace(sheet, pattern=pattern, panel=sheet.panel[face]), face, corner)
    return _known[sheet]
