"""Dividing the faces of woven panels along their weave's triangles, within each of which they stay flat.

A face is split from side to side by the line of an edge that crosses it, and its parts are then looked at again. Faces
that share no vertex are split in the same pass, each by its own line.
"""

import numpy as np

from ...arrays import Bools, Floats, Ints, extremes, marked, members
from ...geometry import cross2, dot, length, touching_boxes, unit
from ..pattern import Pattern
from ..split import ALONG, ASIDE, split
from .relief import Relief

# Multiplied by this, the faces' numbers come in no order: so many of them go before all their neighbours.
SCRAMBLE = 0.6180339887


def refined(pattern: Pattern, panel: Ints, relief: Relief) -> tuple[Pattern, Ints]:
    """`panel` has the relief's panel for each face. Also returns the face that each new one was part of."""
    tolerance = relief.sheet.tolerance
    parent = np.arange(len(panel))
    face, lines = _near_edges(pattern, panel, relief)
    while len(face):
        pair, corner = pattern.corners_of(face)
        aside, crosses = _crossing(pattern, panel[parent], relief, pair, corner, lines)
        if not crosses.any():
            break
        chosen = _apart(pattern, face, np.where(crosses, length(lines[:, 1] - lines[:, 0]), 0))
        places = np.zeros((len(pattern.mesh.vertices), 3))
        taken = marked(len(face), chosen)[pair]
        vertices = pattern.mesh.corners[corner[taken]]
        places[vertices, ASIDE] = np.where(np.abs(aside) > tolerance, aside, 0)[taken]
        flat = relief.flat(pattern.mesh.vertices[vertices], panel[parent[face[pair[taken]]]])
        places[vertices, ALONG] = dot(flat, unit(lines[:, 1] - lines[:, 0])[pair[taken]])
        parts = split(pattern, places, marked(len(parent), face[chosen]))

        crosses[chosen] = False
        pair, face = members(parts.parent, face[crosses])
        lines = lines[crosses][pair]
        pattern, parent = parts.pattern, parent[parts.parent]
    return pattern, parent


def _near_edges(pattern: Pattern, panel: Ints, relief: Relief) -> tuple[Ints, Floats]:
    """The pairs of a face and a (2, 2) edge of its weave whose boxes meet."""
    mesh = pattern.mesh
    flat = relief.flat(mesh.vertices[mesh.corners], panel[mesh.face])
    low, high = np.minimum.reduceat(flat, mesh.starts[:-1]), np.maximum.reduceat(flat, mesh.starts[:-1])
    faces: list[Ints] = []
    lines: list[Floats] = []
    for number, weave in enumerate(relief.weaves):
        own = np.flatnonzero(relief.weave[panel] == number)
        edges = weave.triangles.points[weave.triangles.edges]
        face, edge = touching_boxes(low[own], high[own], edges.min(axis=1), edges.max(axis=1))
        faces.append(own[face])
        lines.append(edges[edge])
    return np.concatenate(faces), np.concatenate(lines)


def _crossing(
    pattern: Pattern, panel: Ints, relief: Relief, pair: Ints, corner: Ints, lines: Floats
) -> tuple[Floats, Bools]:
    """How far the corners of each pair's face are from its line, and whether the edge itself goes through the face."""
    mesh, tolerance = pattern.mesh, relief.sheet.tolerance
    along = unit(lines[:, 1] - lines[:, 0])[pair]
    here, ahead = (
        relief.flat(mesh.vertices[vertex[corner]], panel[mesh.face[corner]]) - lines[pair, 0]
        for vertex in (mesh.corners, mesh.ends)
    )
    aside, aside_ahead = cross2(here, along), cross2(ahead, along)
    least, most = extremes(pair, aside, len(lines))
    over = (aside > 0) != (aside_ahead > 0)
    reach = dot(here + (ahead - here) * (aside / np.where(over, aside - aside_ahead, 1))[:, None], along)
    first, last = extremes(pair[over], reach[over], len(lines))
    within = (last > tolerance) & (first < length(lines[:, 1] - lines[:, 0]) - tolerance)
    return aside, (least < -tolerance) & (most > tolerance) & within


def _apart(pattern: Pattern, face: Ints, lengths: Floats) -> Ints:
    """Pairs whose faces share no vertex. Of a face's pairs, that with the longest edge."""
    longest_first = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    waiting = longest_first[np.unique(face[longest_first], return_index=True)[1]]
    is_taken = np.zeros(len(pattern.mesh.vertices), bool)
    chosen: list[Ints] = []
    while len(waiting):
        owner, corner = pattern.corners_of(face[waiting])
        vertex = pattern.mesh.corners[corner]
        rank = (face[waiting] * SCRAMBLE % 1)[owner]
        yields = marked(len(waiting), owner[rank > extremes(vertex, rank, len(is_taken))[0][vertex]])
        chosen.append(waiting[~yields])
        is_taken[vertex[~yields[owner]]] = True
        waiting = waiting[~marked(len(waiting), owner[is_taken[vertex]])]
    return np.concatenate(chosen)
