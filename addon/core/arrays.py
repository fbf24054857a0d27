"""Array types, and vector code for rows of uneven length and for graphs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complex128]  # points of a plane
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def offsets(counts: Ints | Bools) -> Ints:
    """Where each of N runs starts, and at [N] where the last one ends."""
    result = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=result[1:])
    return result


def owners(counts: Ints) -> Ints:
    """For each item of runs laid end to end, the number of its run."""
    return np.arange(len(counts), dtype=np.int64).repeat(counts)


def items(starts: Ints, counts: Ints) -> Ints:
    """All of range(start, start + count), laid end to end."""
    result = (starts - offsets(counts)[:-1]).repeat(counts)
    result += np.arange(len(result))
    return result


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The run that each of the `items` is in, and the items."""
    return owners(counts), items(starts, counts)


def members(labels: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """All items under each wanted label: the place of that label in `wanted`, and the item."""
    counts = np.bincount(labels, minlength=int(wanted.max(initial=-1)) + 1)
    place, member = ranges(offsets(counts)[wanted], counts[wanted])
    return place, np.argsort(labels, kind="stable")[member]


def following(starts: Ints) -> Ints:
    """For each item of rings that begin at (N + 1,) `starts`, the next item round its ring."""
    result = np.arange(1, int(starts[-1]) + 1)
    result[starts[1:] - 1] = starts[:-1]
    return result


def in_ring_order(successor: Ints) -> tuple[Ints, Ints]:
    """Items that each have a successor, ring by ring, and the rings' sizes. Each ring ends with its lowest.

    Each item looks twice as far ahead in each round, and keeps the lowest item that it has seen, and how far ahead.
    """
    lowest = np.arange(len(successor))
    steps = np.zeros_like(lowest)
    ahead = successor
    reach = 1
    while (is_lower := lowest[ahead] < lowest).any():
        steps = np.where(is_lower, steps[ahead] + reach, steps)
        lowest = np.minimum(lowest, lowest[ahead])
        ahead = ahead[ahead]
        reach *= 2
    sizes = np.bincount(lowest)
    return np.lexsort((-steps, lowest)), sizes[sizes > 0]


def batches(costs: Ints, budget: int) -> Iterator[slice]:
    """Slices that cost about `budget` each, to keep temporary arrays small."""
    if len(costs) and costs.sum() <= budget:
        yield slice(0, len(costs))
        return
    total = offsets(costs)
    start = 0
    while start < len(costs):
        stop = max(start + 1, int(total.searchsorted(total[start] + budget, "right")) - 1)
        yield slice(start, stop)
        start = stop


def run_starts(keys: Array) -> Ints:
    """Where each run of equal (N,) keys starts."""
    fresh = np.ones(len(keys), np.bool_)
    fresh[1:] = keys[1:] != keys[:-1]
    return np.flatnonzero(fresh)


def group(rows: Array) -> tuple[Ints, Ints]:
    """Number the distinct rows of an (N,) or (N, K) array: each row's number, and each number's first row."""
    columns = np.atleast_2d(rows.T)
    order = np.lexsort(columns[::-1])
    ordered = columns[:, order]
    fresh = np.ones(len(order), np.bool_)
    fresh[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    label = np.empty(len(order), np.int64)
    label[order] = np.cumsum(fresh) - 1
    return label, order[fresh]


def components(count: int, a: Ints, b: Ints) -> Ints:
    """Number the connected parts of a graph with edges a-b, from 0, in the order of their lowest nodes."""
    root = np.arange(count)
    before = 2 * len(a)
    while len(a):
        if len(a) < 0.9 * before:
            root[np.maximum(a, b)] = np.minimum(a, b)
        else:  # a node with many lower neighbours takes only one of them a round, unless that is the lowest
            np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        before = len(a)
        while not np.array_equal(higher := gather(root, root), root):
            root = higher
        a, b = gather(root, a), gather(root, b)
        apart = np.flatnonzero(a != b)
        a, b = a[apart], b[apart]
    roots = np.flatnonzero(root == np.arange(count))
    number = np.empty(count, np.int64)
    number[roots] = np.arange(len(roots))
    return gather(number, root)


def extremes(labels: Ints, values: Array, count: int) -> tuple[Floats, Floats]:
    """The least and the greatest of (N, ...) values under each of `count` labels; infinite for an unused label."""
    order = np.argsort(labels, kind="stable")
    starts = run_starts(labels[order])
    low = np.full((count, *values.shape[1:]), np.inf)
    high = np.full((count, *values.shape[1:]), -np.inf)
    if len(order):
        used = labels[order[starts]]
        ordered = values[order]
        low[used], high[used] = np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
    return low, high


def marked(count: int, indices: Ints) -> Bools:
    """A mask of `count` items that is true at `indices`."""
    result = np.zeros(count, np.bool_)
    result[indices] = True
    return result


def gather(table: Array, indices: Ints) -> Array:
    """`table[..., indices]`. Where it need not check them, NumPy 1.26 is twice as quick."""
    return table.take(indices, axis=-1, mode="wrap")


def sums(labels: Ints, values: Array, count: int = 0) -> Floats:
    """The sum of the values under each label."""
    return np.bincount(labels, values.astype(np.float64), count).astype(np.float64)
