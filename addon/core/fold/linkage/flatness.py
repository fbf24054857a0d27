"""What each vertex inside the paper needs, for its creases to be shut. That is not enough for the whole pattern.

Every other corner round it adds up to a half turn (Kawasaki's theorem). Its mountains and valleys differ by two
(Maekawa's). And a corner that is narrower than both its neighbours lies between a mountain and a valley.
"""

from dataclasses import dataclass
from math import pi, radians

import numpy as np

from ...arrays import Bools, Floats, Ints, following, offsets, sums
from ...geometry import cross, dot, unit
from ...messages import Message
from ..refusals import FoldRefused, NoOrder
from .hinges import Hinges

# At a vertex of a flat pattern, every other corner may add up to this much more or less than a half turn.
NEARLY_FLAT = radians(1.5)


def folds_flat(hinges: Hinges, is_shut: Bools) -> bool:
    """Whether the shape of some hinges lets them all be shut."""
    return not len(_uneven_vertices(hinges, is_shut))


def check_flat(hinges: Hinges, angles: Floats, has_sense: Bools) -> None:
    is_shut = angles != 0
    if len(vertices := _uneven_vertices(hinges, is_shut)):
        raise NoOrder(
            Message(
                "The pattern cannot fold flat, because of its angles. Round a vertex, every other corner must add "
                "up to 180°. Vertices where they do not: {}.",
                len(vertices),
            ),
            _marks_at(hinges, vertices),
        )
    # Creases without a sense can make up what is missing.
    count = len(hinges.sheet.pattern.mesh.vertices)
    nodes = hinges.nodes[is_shut].ravel()
    excess = sums(nodes, (np.sign(angles) * has_sense)[is_shut].repeat(2), count)
    spare = sums(nodes, (~has_sense)[is_shut].repeat(2), count)
    is_corner = np.bincount(nodes, minlength=count) > 0
    is_wrong = is_corner & (np.abs(np.abs(excess) - 2) > spare)

    # A panel that is narrower than both its neighbours cannot have them both on one side.
    corners = _Corners.of(hinges, is_shut)
    sense = (np.sign(angles) * has_sense)[corners.hinge]
    is_narrower = corners.angles + NEARLY_FLAT < np.minimum(
        corners.angles[corners.after], corners.angles[corners.before]
    )
    is_wrong[corners.vertex[is_narrower & (sense * sense[corners.after] > 0)]] = True
    if len(vertices := np.flatnonzero(hinges.is_inner & is_wrong)):
        raise wrong_senses(hinges, vertices)


def wrong_senses(hinges: Hinges, vertices: Ints) -> FoldRefused:
    return NoOrder(
        Message(
            "The pattern cannot fold flat, because of its senses. Round a vertex, mountains and valleys must differ "
            "by two, and the narrowest panel must lie between one of each. Vertices where they do not: {}.",
            len(vertices),
        ),
        _marks_at(hinges, vertices),
    )


def _marks_at(hinges: Hinges, vertices: Ints) -> Floats:
    """Segments of no length."""
    return hinges.sheet.positions()[vertices, None].repeat(2, axis=1)


@dataclass(frozen=True, eq=False)
class _Corners:
    """Those between shut hinges, in turn round each vertex. Each starts at a `hinge`."""

    vertex: Ints
    hinge: Ints
    angles: Floats
    after: Ints
    before: Ints

    @staticmethod
    def of(hinges: Hinges, is_shut: Bools) -> "_Corners":
        nodes, hinge = hinges.nodes[is_shut].ravel(), np.flatnonzero(is_shut).repeat(2)
        leaving = unit(hinges.ends[is_shut][:, ::-1] - hinges.ends[is_shut]).reshape(-1, 3)
        _, first, vertex = np.unique(nodes, return_index=True, return_inverse=True)
        zero = leaving[first][vertex]
        headings = np.arctan2(dot(cross(zero, leaving), hinges.sheet.rest_normal[hinges.a[hinge]]), dot(zero, leaving))
        order = np.lexsort((headings, vertex))
        after = following(offsets(np.bincount(vertex)))
        angles = (headings[order][after] - headings[order]) % (2 * pi)
        return _Corners(nodes[order], hinge[order], angles, after, np.argsort(after))


def _uneven_vertices(hinges: Hinges, is_shut: Bools) -> Ints:
    """Those inside the paper with an odd number of shut hinges, or at which every other corner makes no half turn."""
    corners = _Corners.of(hinges, is_shut)
    counts = np.bincount(corners.vertex, minlength=len(hinges.is_inner))
    halves = sums(corners.vertex[::2], corners.angles[::2], len(counts))
    return np.flatnonzero(hinges.is_inner & (counts > 0) & ((counts % 2 == 1) | (np.abs(halves - pi) > NEARLY_FLAT)))
