"""A Delaunay triangulation that grows point by point (Bowyer and Watson, 1981)."""

import numpy as np

from ...arrays import Floats, Ints
from ...geometry import cross2, dot, length
from .pieces import Pieces

# Each point is moved by up to this share of the whole, so that no four lie on a circle, as those of a pattern do.
JITTER = 1e-8
GOLDEN_ANGLE = 2.399963


class Triangles:
    def __init__(self, low: Floats, high: Floats) -> None:
        """They cover a box, within which all later points must lie."""
        self.points: Floats = np.array([low, (high[0], low[1]), high, (low[0], high[1])])
        self.corners: Ints = np.array([[0, 1, 2], [0, 2, 3]])
        self._jitter = JITTER * float(length(high - low))

    @property
    def edges(self) -> Ints:
        """(E, 2): each once."""
        return np.unique(np.sort(_sides(self.corners), axis=1), axis=0)

    @property
    def pieces(self) -> Pieces:
        """Each has its own number for a panel."""
        count = len(self.corners)
        return Pieces(self.points[self.corners.ravel()], np.full(count, 3), np.arange(count))

    def insert(self, point: Floats, apart: float) -> bool:
        """Add a point, unless there is one that near. The triangles whose circles hold it make way for a fan."""
        if length(self.points - point).min() < apart:
            return False
        angle = GOLDEN_ANGLE * len(self.points)
        point = point + self._jitter * np.array([np.cos(angle), np.sin(angle)])
        to = self.points[self.corners] - point
        holds = (dot(to, to) * cross2(np.roll(to, -1, axis=1), np.roll(to, -2, axis=1))).sum(axis=1) > 0
        sides = _sides(self.corners[holds])
        is_outer = ~(sides[:, None] == sides[:, ::-1]).all(axis=2).any(axis=1)
        fan = np.pad(sides[is_outer], ((0, 0), (0, 1)), constant_values=len(self.points))
        self.corners = np.vstack([self.corners[~holds], fan])
        self.points = np.vstack([self.points, point])
        return True

    def located(self, points: Floats) -> tuple[Ints, Floats]:
        """The (N, 3) corners of each point's triangle, and its weights on those."""
        point, triangle = self.pieces.near(points - self._jitter, points + self._jitter)
        to = self.points[self.corners[triangle]] - points[point, None]
        weights = cross2(np.roll(to, -1, axis=1), np.roll(to, -2, axis=1))
        weights /= weights.sum(axis=1, keepdims=True)
        deepest_first = np.argsort(-weights.min(axis=1))
        best = deepest_first[np.unique(point[deepest_first], return_index=True)[1]]
        return self.corners[triangle[best]], weights[best]


def _sides(corners: Ints) -> Ints:
    return np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2)
