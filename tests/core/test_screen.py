"""What lies under a pixel, against a ray cast at every triangle, and the steps on the way against GEOS."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from flatwork.core.pick import bins, patches, projection
from flatwork.core.pick.crossings import Crossings
from flatwork.core.pick.projection import View
from flatwork.core.pick.screen import MANY_PIXELS, Part, Screen

SIZE = (320, 240)
NEAR = 1
FAR = 6
# Both look down -Z from (0, 0, 3).
EYE = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -3], [0, 0, 0, 1]])
PERSPECTIVE = View(EYE, np.array([[0.75, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1.4, -2.4], [0, 0, -1, 0]]), SIZE)
PARALLEL = View(EYE, np.array([[0.25, 0, 0, 0], [0, 1 / 3, 0, 0], [0, 0, -0.4, -1.4], [0, 0, 0, 1]]), SIZE)
both_views = pytest.mark.parametrize("view", [PERSPECTIVE, PARALLEL], ids=["perspective", "parallel"])


def part_of(corners, matrix=None):
    vertices = np.array(corners, float).reshape(-1, 3)
    return Part(vertices, np.arange(len(vertices)).reshape(-1, 3), np.eye(4) if matrix is None else matrix)


def scattered(rng, count, size, matrix=None):
    """Triangles all round the eye, so that the near and far planes cut some."""
    return part_of(rng.uniform(-4, 4, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3)), matrix)


def showing(view, parts, shape=None):
    screen = Screen(view, shape)
    screen.show(parts)
    return screen


def rays(view, pixels):
    """Their origins and directions, with a unit of depth to each direction."""
    offset = pixels - np.divide(SIZE, 2)
    if view is PERSPECTIVE:
        return np.tile((0, 0, 3), (len(pixels), 1)), np.column_stack([offset / 120, np.full(len(pixels), -1)])
    return np.column_stack([offset / 40, np.full(len(pixels), 3)]), np.tile((0, 0, -1), (len(pixels), 1))


def cast(view, parts, pixels):
    """Sorted rows of pixel, part, triangle, front, depth, weights and location, by Moeller and Trumbore's method."""
    origin, direction = (values[:, None] for values in rays(view, pixels))
    framed = ((pixels >= 0) & (pixels <= SIZE)).all(axis=1)[:, None]
    rows = []
    for number, part in enumerate(parts.values()):
        a, b, c = (part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3])[part.triangles.T]
        p = np.cross(direction, c - a)
        q = np.cross(origin - a, b - a)
        det = ((b - a) * p).sum(axis=2)
        u, v, depth = (products.sum(axis=2) / det for products in ((origin - a) * p, direction * q, (c - a) * q))
        hit = framed & (u >= 0) & (v >= 0) & (u + v <= 1) & (depth >= NEAR) & (depth <= FAR)
        pixel, triangle = np.nonzero(hit)
        front = (det[hit] > 0) == (np.linalg.det(part.matrix) > 0)
        location = origin[pixel, 0] + direction[pixel, 0] * depth[hit, None]
        weights = (1 - u[hit] - v[hit], u[hit], v[hit])
        rows += np.column_stack([pixel, 0 * pixel + number, triangle, front, depth[hit], *weights, location]).tolist()
    return np.array(sorted(rows))


def assert_as_cast(screen, parts, pixels, one_by_one=False):
    rows = []
    for start, batch in enumerate(pixels[:, None] if one_by_one else [pixels]):
        found = screen.crossings(batch)
        numbers = (start + found.pixel, found.part, found.triangle, found.front, found.depth)
        rows += np.vstack([*numbers, found.weights, found.location]).T.tolist()
    expected = cast(screen.view, parts, pixels)
    assert len(rows) == len(expected) > 10
    assert np.allclose(sorted(rows), expected)


@both_views
@pytest.mark.parametrize(
    ("count", "shape", "indexed"),
    [(200, None, True), (200, (5, 4), True), (2 * MANY_PIXELS, None, False)],
    ids=["index", "fixed grid", "bins"],
)
def test_crossings_are_those_of_rays_between_the_near_and_far_planes(view, count, shape, indexed):
    rng = np.random.default_rng(0)
    mirror = np.array([[0, 1.2, 0, 0.3], [1, 0, 0, 0], [0, 0, 0.9, 0], [0, 0, 0, 1]])
    parts = {"small": scattered(rng, 60, 0.4), "mirrored": scattered(rng, 12, 2, mirror)}
    screen = showing(view, parts, shape)
    assert_as_cast(screen, parts, rng.uniform(-10, 330, (count, 2)))
    cells, _ = screen.cells(np.divide(SIZE, 2), 0)
    assert bool(len(cells)) == indexed


def test_a_wandering_pointer_misses_nothing_between_patches(monkeypatch):
    monkeypatch.setattr(patches, "FEW_TRIANGLES", 50)
    rng = np.random.default_rng(1)
    parts = {0: scattered(rng, 1500, 0.2)}
    assert_as_cast(showing(PERSPECTIVE, parts), parts, rng.random((100, 2)) * SIZE, one_by_one=True)


def test_a_changing_scene_projects_only_what_changed_and_answers_as_it_now_is():
    rng = np.random.default_rng(2)
    pixels = rng.random((60, 2)) * SIZE
    parts = {key: scattered(rng, 400, 0.4) for key in "abc"}
    screen = Screen(PERSPECTIVE)
    assert screen.show(parts) == 1200
    projected = []
    for _ in range(20):
        moved = rng.choice(list(parts))
        matrix = np.eye(4)
        matrix[:3, 3] = rng.normal(size=3)
        parts[moved] = replace(parts[moved], matrix=matrix)
        shown = {key: parts[key] for key in rng.permutation(list(parts))}
        projected.append(screen.show(shown))
        assert_as_cast(screen, shown, pixels)
    assert sorted(projected) == [400] * 19 + [1200]  # once it starts afresh, to be rid of hidden triangles
    assert screen.show({"b": parts["b"]}) == 0
    assert_as_cast(screen, {"b": parts["b"]}, pixels)


def test_nothing_lies_under_a_pixel_outside_the_frame_or_not_finite():
    screen = showing(PARALLEL, {0: part_of([(-99, -99, 0), (99, -99, 0), (0, 99, 0)])})
    pixels = np.array([(0, 0), SIZE, (-1e-9, 5), (5, 240.001), (np.nan, 5), (5, np.inf)])
    assert sorted(screen.crossings(pixels).pixel) == [0, 1]


def test_a_triangle_seen_edge_on_is_not_crossed():
    screen = showing(PARALLEL, {0: part_of([(-1, 0, 0), (1, 0, 0), (0, 0, 1)])})
    assert not len(screen.crossings(np.array([(160.0, 120)])).pixel)


def test_a_trace_narrows_from_the_cell_to_the_boxes_to_the_hits():
    triangles = [
        [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
        [(1, 1, 0), (0, 1, 0), (1, 0, 0)],
        [(2, 0, 0), (3, 0, 0), (2, 1, 0)],
    ]
    screen = showing(PARALLEL, {0: part_of(triangles)}, shape=(2, 1))
    pixel = np.array([170.0, 130])
    screen.crossings(pixel[None])
    trace, corners = screen.trace(pixel)
    assert np.allclose(trace.cell, (160, 0, 320, 240))
    assert [stage.tolist() for stage in (trace.in_cell, trace.in_box, trace.hits)] == [[2, 1, 0], [1, 0], [0]]
    assert np.allclose(corners[0], [(240, 120), (280, 120), (240, 160)])


def test_strips_hold_every_pixel_once_from_the_bottom_up():
    pixels = np.random.default_rng(3).random((2 * bins.BATCH + 9, 2)) * SIZE
    pixels[0] = np.nan
    strips = Screen(PARALLEL).strips(pixels)
    assert np.array_equal(np.sort(np.concatenate(strips)), np.arange(len(pixels)))
    assert max(map(len, strips)) <= bins.BATCH
    assert np.allclose([np.nanmax(pixels[strip, 1]) for strip in strips], [80, 160, 240], atol=2)


@both_views
def test_a_point_is_projected_to_the_pixel_whose_ray_it_is_on(view):
    rng = np.random.default_rng(4)
    pixels = rng.random((50, 2)) * SIZE
    depth = rng.uniform(0.1, 8, 50)
    origin, direction = rays(view, pixels)
    xw, yw, w, near, far, found_depth = view.project(origin + direction * depth[:, None])
    assert np.allclose([xw / w, yw / w, found_depth], [*pixels.T, depth])
    assert np.array_equal([near > 0, far > 0], [depth > NEAR, depth < FAR])


@pytest.mark.parametrize(
    ("floor", "outline"),
    [
        ([(0, -1, -1), (-2, -1, 5), (2, -1, 5)], [(160, 90), (40, 0), (280, 0)]),
        ([(0, -1, 5), (2, -1, -1), (-2, -1, -1)], [(220, 90), (100, 90), (40, 0), (280, 0)]),
    ],
)
def test_a_floor_that_runs_behind_the_eye_is_cut_at_the_near_plane(floor, outline):
    projected = PERSPECTIVE.project(np.array(floor, float))
    triangle = np.array([[0], [1], [2]])
    points, sizes = projection.pixel_outlines(projected, triangle)
    assert sizes.tolist() == [len(outline)]
    assert shapely.hausdorff_distance(shapely.Polygon(points), shapely.Polygon(outline)) < 1e-9
    pieces, owner = projection.pixel_triangles(projected, triangle)
    assert owner.tolist() == [0] * (len(outline) - 2)
    assert (shapely.union_all(shapely.polygons(pieces.T)) ^ shapely.Polygon(outline)).area < 1e-6


def binned(pixels, triangles, most=10**9):
    box = np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])
    return bins.pairs(*pixels.T.copy(), box, triangles.T.astype(float), most)


SPREADS = {
    "even": lambda rng: rng.random((3000, 2)) * 40,
    "clusters": lambda rng: (rng.random((6, 2)) * 40).repeat(500, axis=0) + rng.normal(0, 0.01, (3000, 2)),
    "row": lambda rng: rng.random((3000, 2)) * (40, 0) + (0, 20),
    "column": lambda rng: rng.random((3000, 2)) * (0, 40) + (20, 0),
    "one place": lambda rng: np.full((100, 2), 20.0),
    "on edges and corners": lambda rng: np.indices((40, 40), float).reshape(2, -1).T,
    "a full batch": lambda rng: rng.random((bins.BATCH, 2)) * 200,
}


@pytest.mark.parametrize("spread", SPREADS)
def test_bins_find_the_pixels_that_geos_finds_in_triangles(spread):
    rng = np.random.default_rng(5)
    pixels = SPREADS[spread](rng)
    triangles = rng.integers(-5, 45, (400, 1, 2)) + rng.integers(-8, 9, (400, 3, 2))
    triangles = triangles[shapely.area(shapely.polygons(triangles)) > 0]
    triangle, pixel = shapely.STRtree(shapely.points(pixels)).query(shapely.polygons(triangles), "intersects")
    assert len(pixel)
    assert sorted(np.transpose(binned(pixels, triangles)).tolist()) == sorted(np.transpose([pixel, triangle]).tolist())


def test_bins_give_up_beyond_the_tests_allowed():
    pixels = SPREADS["even"](np.random.default_rng(6))
    over_all = np.array([[(-1, -1), (99, -1), (-1, 99)]])
    assert len(binned(pixels, over_all, most=3000)[0]) == 3000
    assert binned(pixels, over_all, most=2999) is None


def crossings_at(pixel, part, triangle, depth):
    unused = np.zeros((3, len(pixel)))
    return Crossings(*map(np.array, (pixel, part, triangle)), unused, np.array(depth), unused, unused[0] == 0)


def test_the_nearest_crossing_wins_and_a_tie_goes_to_the_last_part_and_triangle():
    rng = np.random.default_rng(7)
    pixel = rng.integers(0, 100, 400)
    part = rng.integers(0, 3, 400)
    triangle = rng.permutation(400)
    plane = rng.choice([-2, 1, 5], 400)
    found = crossings_at(pixel, part, triangle, plane * (1 + rng.normal(0, 1e-13, 400)))
    winners = []
    for own in (np.flatnonzero(pixel == number) for number in set(pixel.tolist())):
        order = sorted(own, key=lambda row: (plane[row], -part[row], -triangle[row]))
        assert found.take(own).front_to_back().triangle.tolist() == triangle[order].tolist()
        winners.append(order[0])
    assert found.nearest().tolist() == sorted(winners)


def test_a_millionth_of_the_depth_is_no_tie():
    assert crossings_at([0, 0], [0, 1], [0, 0], [1000, 1000.001]).nearest().tolist() == [0]
