"""Cutting convex polygons by a line, against GEOS."""

import numpy as np
import pytest
import shapely

from flatwork.core.clipping import clip

SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


def convex_polygons(rng, count):
    """Their corners end to end, counter-clockwise, and their sizes."""
    sizes = rng.integers(3, 9, count)
    angles = np.concatenate([np.sort(rng.uniform(0, 2 * np.pi, size)) for size in sizes])
    return np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(size=(count, 2)).repeat(sizes, 0), sizes


def shapes(corners, sizes):
    return [shapely.Polygon(ring if len(ring) else None) for ring in np.split(corners, np.cumsum(sizes)[:-1])]


@pytest.mark.parametrize("seed", range(3))
def test_what_is_left_is_the_intersection_with_the_half_plane(seed):
    rng = np.random.default_rng(seed)
    corners, sizes = convex_polygons(rng, 100)
    slope = rng.normal()
    below_line = shapely.Polygon([(-50, -50 * slope), (-50, -999), (50, -999), (50, 50 * slope)])
    left = shapes(*clip(corners, sizes, slope * corners[:, 0] - corners[:, 1]))
    expected = shapely.intersection(shapes(corners, sizes), below_line)
    assert shapely.is_empty(left).tolist() == shapely.is_empty(expected).tolist()
    assert np.allclose(shapely.area(left), shapely.area(expected), atol=1e-12)
    assert np.allclose(shapely.area(shapely.intersection(left, expected)), shapely.area(expected), atol=1e-12)
    assert all(shape.exterior.is_ccw for shape in left if not shape.is_empty)


def test_a_column_that_is_linear_stays_so():
    corners, sizes = convex_polygons(np.random.default_rng(0), 30)
    left, _ = clip(np.column_stack([corners, corners @ (2, -3) + 1]), sizes, corners[:, 0])
    assert np.isclose(left[:, 0], 0).any()
    assert np.allclose(left[:, 2], left[:, :2] @ (2, -3) + 1)


def test_neighbours_cut_their_shared_edge_at_the_very_same_point():
    for a, b in np.random.default_rng(0).uniform(0.1, 1, (50, 2, 2)) * [(1, 1), (-1, 1)]:
        corners = np.array([a, b, (1, -5), b, a, (1, 5)])
        left, sizes = clip(corners, np.array([3, 3]), corners[:, 0])
        one, other = ({*map(tuple, ring.tolist())} for ring in np.split(left, sizes[:1]))
        assert len(one & other) == 2  # a, and the cut


def test_a_cut_through_corners_adds_none():
    left, sizes = clip(SQUARE, np.array([4]), SQUARE[:, 0] - SQUARE[:, 1])
    assert left.tolist() == [[0, 0], [1, 0], [1, 1]]
    assert sizes.tolist() == [3]


@pytest.mark.parametrize(("keep_touching", "expected"), [(False, []), (True, [[0, 0], [0, 1]])])
def test_a_polygon_that_only_touches_is_kept_on_request(keep_touching, expected):
    left, sizes = clip(SQUARE, np.array([4]), -SQUARE[:, 0], keep_touching)
    assert left.tolist() == expected
    assert sizes.tolist() == [len(expected)]
