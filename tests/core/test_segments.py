"""Joining segments that run straight on."""

import numpy as np
import pytest
import shapely

from flatwork.core.segments import straightened


def straighten(points, nodes, kind=None, tolerance=1e-9):
    nodes = np.array(nodes)
    kind = np.zeros(len(nodes), np.int64) if kind is None else np.array(kind)
    return straightened(np.array(points, float)[nodes], nodes, kind, tolerance)


def path(count):
    return np.column_stack([np.arange(count), np.arange(count) + 1])


def along_x(count):
    return [(x, 0) for x in range(count + 1)]


def test_the_border_of_a_dense_square_is_four_segments_in_any_order():
    square = shapely.box(0, 0, 1, 1).exterior
    points = np.array(square.segmentize(0.021).coords)[:-1]
    nodes = np.random.default_rng(0).permutation(path(len(points)) % len(points))
    joined, original = straighten(points, nodes)
    sides = [[list(a), list(b)] for a, b in zip(square.coords, square.coords[1:])]
    assert sorted(joined.tolist()) == sorted(sides)
    assert shapely.covers(shapely.linestrings(joined), shapely.linestrings(points[nodes[original]])).all()


def test_segments_of_two_kinds_stay_apart():
    kind = np.array([3, 3, 5, 5, 5])
    joined, original = straighten(along_x(5), path(5), kind)
    assert sorted(zip(joined[..., 0].tolist(), kind[original])) == [([0, 2], 3), ([2, 5], 5)]


def test_a_line_stops_where_a_third_segment_meets_it():
    joined, _ = straighten([*along_x(4), (2, 1)], [(5, 2), *path(4)])
    assert sorted(joined.tolist()) == [[[0, 0], [2, 0]], [[2, 0], [4, 0]], [[2, 1], [2, 0]]]


@pytest.mark.parametrize("nodes", [[(0, 1), (2, 1)], [(1, 0), (1, 2)], [(0, 2), (2, 1)]])
def test_segments_that_point_opposite_ways_stay_apart(nodes):
    assert len(straighten(along_x(2), nodes, tolerance=9)[0]) == 2


@pytest.mark.parametrize(("tolerance", "count"), [(0.024, 100), (0.026, 1)])
def test_slight_bends_are_joined_only_within_the_tolerance(tolerance, count):
    x = np.arange(-50, 51)
    points = np.column_stack([x, 1e-5 * x**2, 0 * x])  # it sags by 0.025
    assert len(straighten(points, path(100), tolerance=tolerance)[0]) == count


def test_a_finely_divided_circle_keeps_its_segments_at_any_tolerance():
    angles = np.linspace(0, 2 * np.pi, 10_000, endpoint=False)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    _, original = straighten(points, path(10_000) % 10_000, tolerance=9)
    assert sorted(original.tolist()) == list(range(10_000))
