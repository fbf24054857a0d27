import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from flatwork.core.errors import FlatworkError
from flatwork.core.grid import Grid, Outlines
from flatwork.core.pick.index import PolygonIndex
from support.data import regions

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


def box(x, y, size):
    return [[(x, y), (x + size, y), (x + size, y + size), (x, y + size)]]


def geos_highest(polygons, points):
    """`polygons` maps ids to rings."""
    ids = np.array(list(polygons))
    shapes = [shapely.Polygon(rings[0], rings[1:]) for rings in polygons.values()]
    polygon, point = shapely.STRtree(shapely.points(points)).query(shapes, predicate="intersects")
    result = np.full(len(points), -1)
    np.maximum.at(result, point, ids[polygon])
    return result


def holds_exactly(rings, point):
    """Even-odd with the border, in fractions."""
    x, y = map(Fraction, point)
    odd = False
    for ring in rings:
        ring = [tuple(map(Fraction, p)) for p in ring]
        for (ax, ay), (bx, by) in zip(ring, ring[1:] + ring[:1]):
            if (bx - ax) * (y - ay) == (by - ay) * (x - ax) and (ax - x) * (bx - x) + (ay - y) * (by - y) <= 0:
                return True
            odd ^= (ay > y) != (by > y) and ax + (y - ay) * (bx - ax) / (by - ay) > x
    return odd


def hard_points(polygons, rng):
    """Every vertex, a point rounded onto every edge, and the floats next to both."""
    rings = [np.array(ring, float) for rings in polygons for ring in rings]
    a, b = np.concatenate(rings), np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    points = np.concatenate([a, a + (b - a) * rng.random((len(a), 1))])
    return np.concatenate([points, np.nextafter(points, rng.choice([-np.inf, np.inf], points.shape))])


@pytest.mark.parametrize("ring", [SQUARE, SQUARE[::-1], [*SQUARE, (0, 0)], [(0, 0), (0, 0), (1, 0), *SQUARE[1:]]])
def test_corners_and_edge_midpoints_are_inside(ring):
    index = PolygonIndex([[ring]])
    assert index.locate([(x, y) for x in range(3) for y in range(3)]).tolist() == [0] * 9
    assert index.locate([(-1e-300, 1), (1, np.nextafter(2, 3))]).tolist() == [-1, -1]


def test_a_point_level_with_a_vertex_is_outside():
    diamond, notch = [(2, 0), (3, 1), (2, 2), (1, 1)], [(1, 3), (3, 3), (3, 5), (1, 5), (2, 4)]
    index = PolygonIndex([[diamond], [notch], box(-1, -2, 1)])
    assert index.locate([(0, 1), (1.2, 0), (1.2, 2), (1.5, 4), (0, 3), (2.5, 4)]).tolist() == [-1] * 5 + [1]


def test_island_hole_and_ring_each_answer():
    index = PolygonIndex([box(4, 4, 2), box(0, 0, 10) + box(2, 2, 6)])
    assert index.locate([(5, 5), (3, 3), (1, 1), (2, 5)]).tolist() == [0, -1, 1, 1]


def test_a_shared_edge_has_one_owner_and_no_gap():
    a, b = np.array([0.1, 0.2]), np.array([0.7, 1.9])
    index = PolygonIndex([[[a, b, (-1, 1)]], [[b, a, (2, 1)]]])
    assert (index.locate(a + (b - a) * np.linspace(0.01, 0.99, 999)[:, None]) >= 0).all()
    assert index.all_at(a) == [1, 0]
    assert index.locate([a, b]).tolist() == [1, 1]


def test_points_that_are_not_finite_miss():
    assert PolygonIndex([[SQUARE]]).locate([(np.nan, 1), (1, np.inf), (1, 1)]).tolist() == [-1, -1, 0]
    assert PolygonIndex([]).locate([(1, 1)]).tolist() == [-1]
    assert PolygonIndex([[SQUARE]]).locate([]).shape == (0,)


lattice_rings = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=4, max_size=40)


@given(st.lists(st.lists(lattice_rings, min_size=1, max_size=2), min_size=1, max_size=4), st.sampled_from([1, 0.1]))
def test_self_crossing_polygons_follow_even_odd(polygons, scale):
    polygons = [[(np.array(ring) * scale).tolist() for ring in rings] for rings in polygons]
    points = np.random.default_rng(0).integers(-1, 18, (25, 2)) * (scale / 2)
    index = PolygonIndex(polygons)
    expected = [[i for i, rings in enumerate(polygons) if holds_exactly(rings, p)][::-1] for p in points]
    assert [index.all_at(p) for p in points] == expected
    assert index.locate(points).tolist() == [max(ids, default=-1) for ids in expected]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["ne_110m_admin_0_countries", "us-counties-10m"])
def test_real_maps_agree_with_geos_also_after_changes(name):
    rng = np.random.default_rng(1)
    valid = [p for p in regions(name)[0] if shapely.Polygon(p[0], p[1:]).is_valid]
    hard = hard_points(valid, rng)
    points = np.concatenate([hard, hard[rng.integers(len(hard), size=10**6)] + rng.normal(0, 0.5, (10**6, 2))])
    index, polygons = PolygonIndex(valid), dict(enumerate(valid))
    assert np.array_equal(index.locate(points), geos_highest(polygons, points))
    for _ in range(300):
        gone = rng.choice(list(polygons))
        index.remove(gone)
        rings = polygons.pop(gone)
        if rng.random() < 0.7:
            polygons[index.add(rings)] = rings
    assert len(index) == len(polygons)
    assert np.array_equal(index.locate(points), geos_highest(polygons, points))


def stars(rng, centres, size):
    turn = np.sort(rng.random((len(centres), 7)) + np.arange(7), axis=1) * 2 * np.pi / 7
    spokes = np.stack([np.cos(turn), np.sin(turn)], axis=-1) * rng.uniform(0.3, 1, (len(centres), 7, 1))
    return list((centres[:, None] + size * spokes)[:, None])


HARD_LAYOUTS = {
    "millions": lambda rng: stars(rng, rng.random((2000, 2)) * 30 + (4e6, -7e6), 1),
    "clusters": lambda rng: stars(rng, rng.random((20, 2)).repeat(200, 0) * 1e6 + rng.random((4000, 2)) * 20, 1),
    "huge among tiny": lambda rng: stars(rng, np.zeros((1, 2)), 1e7) + stars(rng, rng.random((4000, 2)) * 60, 1),
    "thin diagonals": lambda rng: [[[(x, 0), (x + 1e-4, 0), (x + 1, 1)]] for x in rng.random(3000)],
    "one pile": lambda rng: [box(0, 0, 1)] * 300,
}


@pytest.mark.parametrize("layout", HARD_LAYOUTS)
@pytest.mark.thorough
def test_hard_layouts_stay_exact_and_small(layout):
    rng = np.random.default_rng(2)
    polygons = HARD_LAYOUTS[layout](rng)
    tracemalloc.start()
    index = PolygonIndex(polygons)
    index.locate([(0, 0)])
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 600 * sum(len(rings[0]) for rings in polygons) + 200_000
    points = rng.permutation(hard_points(polygons, rng))[:6000]
    assert np.array_equal(index.locate(points), geos_highest(dict(enumerate(polygons)), points))


def test_clusters_get_finer_cells():
    polygons = np.array(HARD_LAYOUTS["clusters"](np.random.default_rng(3)))[:, 0]
    grid = Grid(Outlines.from_corners(polygons))
    assert np.mean([len(grid.trace(point).in_cell) for point in polygons[::40, 0]]) < 10


def test_adding_outside_the_first_bounds_keeps_other_ids():
    index = PolygonIndex([box(0, 0, 2), box(1, 1, 2)])
    assert index.add(box(100, -50, 1)) == 2
    index.remove(1)
    assert index.add(box(0, 0, 1)) == 3
    assert index.locate([(1.5, 1.5), (2.5, 2.5), (100.5, -49.5), (0.5, 0.5)]).tolist() == [0, -1, 2, 3]
    for missing in (1, 4, -1, 10**30):
        with pytest.raises(FlatworkError, match="no polygon"):
            index.remove(missing)


@pytest.mark.parametrize(
    "bad",
    [
        [[(0, 0), (1, 1)]],
        [[(0, 0), (1, 1), (0, 0)]],
        [[(0, 0), (1, np.nan), (0, 1)]],
        [[(0, 0), (1, 1e200), (0, 1)]],
        [[(0, 0, 0), (1, 0, 0), (0, 1, 0)]],
        [[(0, 0), (1,), (0, 1)]],
        [np.empty((0, 2))],
        SQUARE,
        [],
        None,
        "text",
    ],
)
def test_a_bad_polygon_is_refused_by_number_and_changes_nothing(bad):
    with pytest.raises(FlatworkError, match=r"[Pp]olygon 1\b"):
        PolygonIndex([[SQUARE], bad, [SQUARE]])
    index = PolygonIndex([[SQUARE]])
    with pytest.raises(FlatworkError, match=r"[Pp]olygon 1\b"):
        index.add(bad)
    assert index.add([SQUARE]) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_generator_may_fill_one_array_again_and_again(dtype):
    def polygons(ring=np.empty((3, 2), dtype)):  # noqa: B008
        for x in (0, 2):
            ring[:] = [(x, 0), (x + 1, 0), (x, 1)]
            yield [ring]

    assert PolygonIndex(polygons()).locate([(0.2, 0.2), (2.2, 0.2)]).tolist() == [0, 1]
