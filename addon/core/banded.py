"""Symmetric, positive definite systems of equations on a sparse graph, in NumPy alone.

A breadth-first search sorts the nodes into levels, and an edge joins only nodes of one level or of two that follow each
other. So the matrix is tridiagonal in blocks, and is eliminated level by level. On a flat graph of N nodes, a level has
about the root of N.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, components, offsets, sums

# Levels are merged until they have about this many unknowns: a smaller matrix costs NumPy as much time.
LEAST_BLOCK = 48


@dataclass(frozen=True, eq=False)
class Factors:
    """A matrix that is ready to solve for any right-hand side."""

    order: Ints  # the nodes, level by level
    inverses: list[Floats]  # per level: of its own block, with the levels before it eliminated
    couplings: list[Floats]  # per level: its block against the level before, times that one's inverse

    def solve(self, right: Floats) -> Floats:
        """For (N, K) or (N, K, M) values, where each node has K unknowns."""
        sizes = [len(inverse) for inverse in self.inverses]
        parts = np.split(right[self.order].reshape(sum(sizes), -1), np.cumsum(sizes)[:-1])
        for level in range(1, len(parts)):
            parts[level] = parts[level] - self.couplings[level] @ parts[level - 1]
        parts[-1] = self.inverses[-1] @ parts[-1]
        for level in reversed(range(len(parts) - 1)):
            parts[level] = self.inverses[level] @ parts[level] - self.couplings[level + 1].T @ parts[level + 1]
        result = np.empty(right.shape)
        result[self.order] = np.concatenate(parts).reshape(right.shape)
        return result


class Banded:
    """The layout for a graph with edges a-b, and `width` unknowns at each node."""

    def __init__(self, count: int, a: Ints, b: Ints, width: int) -> None:
        level = _levels(count, a, b)
        level = np.unique(offsets(np.bincount(level))[level] * width // LEAST_BLOCK, return_inverse=True)[1]
        self._order = np.argsort(level, kind="stable")
        place = np.empty(count, np.int64)
        place[self._order] = np.arange(count)

        # Each level keeps its rows from the first column of the level before it to its own last.
        self._rows = np.bincount(level) * width
        self._columns = self._rows + np.append(0, self._rows[:-1])
        self._starts = offsets(self._rows * self._columns)
        stop = np.cumsum(self._rows)
        row, column = np.concatenate([np.arange(count), a, b]), np.concatenate([np.arange(count), b, a])
        self._kept = level[row] >= level[column]
        own, within = level[row[self._kept], None, None], np.arange(width)
        rows = place[row[self._kept], None, None] * width + within[:, None] - (stop - self._rows)[own]
        columns = place[column[self._kept], None, None] * width + within - (stop - self._columns)[own]
        self._entries = (self._starts[own] + rows * self._columns[own] + columns).ravel()

    @property
    def work(self) -> float:
        """To which the time of `factor` is in proportion. A thousand million take about a second."""
        return float((self._rows.astype(np.float64) ** 3).sum())

    def factor(self, diagonal: Floats, links: Floats) -> Factors:
        """From (N, K, K) blocks of the nodes, and (E, K, K) blocks in the rows of a and the columns of b."""
        blocks = np.concatenate([diagonal, links, links.swapaxes(1, 2)])[self._kept]
        values = sums(self._entries, blocks.ravel(), int(self._starts[-1]))
        inverses: list[Floats] = []
        couplings: list[Floats] = []
        for rows, own in zip(self._rows.tolist(), np.split(values, self._starts[1:-1])):
            before, block = np.hsplit(own.reshape(rows, -1), [-rows])
            couplings.append(before @ inverses[-1] if inverses else before)
            inverses.append(np.linalg.inv(block - couplings[-1] @ before.T))
        return Factors(self._order, inverses, couplings)


def springs(count: int, a: Ints, b: Ints, stiffness: Floats, held: Ints, hold: float = 1) -> Factors:
    """The graph's Laplacian, with a spring from each `held` node to the origin. Each part needs one of those."""
    diagonal = sums(a, stiffness, count) + sums(b, stiffness, count) + hold * np.bincount(held, minlength=count)
    return Banded(count, a, b, 1).factor(diagonal[:, None, None], -stiffness[:, None, None])


def spread(system: Factors, a: Ints, b: Ints, differences: Floats) -> Floats:
    """(N, 3) values that are 0 where `springs` holds them, and whose b less a are nearest to some differences.

    Each of the (E, 3) differences comes multiplied by its spring's stiffness.
    """
    count = len(system.order)
    return system.solve(row_sums(b, differences, count) - row_sums(a, differences, count))


def row_sums(labels: Ints, rows: Floats, count: int) -> Floats:
    """The sum of the (N, ...) rows under each label."""
    width = int(np.prod(rows.shape[1:]))
    entries = (labels[:, None] * width + np.arange(width)).ravel()
    return sums(entries, rows.ravel(), count * width).reshape(count, *rows.shape[1:])


def _levels(count: int, a: Ints, b: Ints) -> Ints:
    """Levels are narrowest from a far corner of the graph, which a first search finds. Its parts follow each other."""
    part = components(count, a, b)
    level = _distances(count, a, b, np.unique(part, return_index=True)[1])
    by_level = np.lexsort((-level, part))
    level = _distances(count, a, b, by_level[np.unique(part[by_level], return_index=True)[1]])
    return np.unique(part * count + level, return_inverse=True)[1]


def _distances(count: int, a: Ints, b: Ints, starts: Ints) -> Ints:
    a, b = np.concatenate([a, b]), np.concatenate([b, a])
    level = np.full(count, -1)
    reached, distance = starts, 0
    while len(reached):
        level[reached] = distance
        reached = b[(level[a] == distance) & (level[b] < 0)]
        distance += 1
    return level
