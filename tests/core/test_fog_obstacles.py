"""Walls, solids, floors and single rays, against GEOS and against scenes whose answers are plain."""

import numpy as np
import pytest
import shapely

from flatwork.core.fog import rays
from flatwork.core.fog.floors import Floors, surfaces_at
from flatwork.core.fog.ground import Ground
from flatwork.core.fog.loops import is_within
from flatwork.core.fog.obstacles import Obstacles
from flatwork.core.fog.shadows import Canvas, Eye
from flatwork.core.fog.sight import Rules, Sight
from flatwork.core.fog.solids import exposed_lids, section_at
from flatwork.core.fog.texels import Spans, Texels
from flatwork.core.fog.walls import Walls, simplified, without_seams
from flatwork.core.fog.welding import welded

ROUNDING = 4e-6
TEXELS = Texels((20.0, 20.0), 40, 40)
CENTRES = TEXELS.centres(np.arange(TEXELS.count))
NO_EDGES = np.empty((0, 2), int)
FACES = {
    "west": (0, 1, 3, 2),
    "east": (4, 6, 7, 5),
    "south": (0, 4, 5, 1),
    "north": (2, 3, 7, 6),
    "bottom": (0, 2, 6, 4),
    "top": (1, 5, 7, 3),
}


def box(low, high, without=(), reverse=(), twice=()):
    """A box as a mesh, less some faces, or with some facing inward or given twice."""
    names = [*(name for name in FACES if name not in without), *twice]
    quads = np.array([FACES[name][:: -1 if name in reverse else 1] for name in names])
    vertices = np.where(list(np.ndindex(2, 2, 2)), high, low).astype(float)
    return vertices, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]), NO_EDGES


def one_object(first, second):
    return np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1] + len(first[0])]), NO_EDGES


def lines(*segments):
    """Walls that are not solid, each its own piece."""
    return Walls(np.array(segments, float), np.zeros(len(segments), bool), np.arange(len(segments)))


def drawn(walls):
    return shapely.union_all(shapely.linestrings(walls.ends))


def assert_solid_on_the_left(walls, shape):
    middles = walls.ends.mean(axis=1)
    leftward = (walls.ends[:, 1] - walls.ends[:, 0])[:, ::-1] * (-1e-3, 1e-3)
    assert walls.solid.all()
    assert shapely.contains_xy(shape, middles + leftward).all()
    assert not shapely.contains_xy(shape, middles - leftward).any()


def test_boxes_that_touch_are_left_with_the_outline_of_their_union():
    cells = np.argwhere(np.random.default_rng(0).random((6, 6)) < 0.6)
    obstacles = Obstacles([box((x, y, 0), (x + 1, y + 1, 2)) for x, y in cells], ROUNDING)
    walls = without_seams(simplified(obstacles.cut_at(1), ROUNDING), ROUNDING)
    union = shapely.union_all(shapely.box(*cells.T, *(cells.T + 1)))
    assert drawn(walls).equals(union.boundary)
    assert len(walls.ends) < union.length
    assert_solid_on_the_left(walls, union)


def test_thin_walls_back_to_back_are_no_seam():
    walls = lines([(0, 0), (1, 0)], [(1, 0), (0, 0)])
    assert without_seams(walls, ROUNDING) is walls


@pytest.mark.parametrize("seed", range(4))
def test_each_loose_end_is_bridged_to_the_walls_within_the_gap_or_is_left_open(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 8, (30, 2))
    given = lines(*np.stack([starts, starts + rng.normal(0, 1.5, (30, 2))], axis=1))
    ends = shapely.points(given.ends.reshape(-1, 2))
    shapes = shapely.linestrings(given.ends)
    distances = shapely.distance(ends[:, None], shapes)
    distances[np.arange(60), np.arange(60) // 2] = np.inf
    end, wall = np.nonzero(distances <= 0.3)
    expected = shapely.get_coordinates(shapely.shortest_line(ends[end], shapes[wall])).reshape(-1, 4)

    result = welded(given, 0.3, ROUNDING)
    bridges = np.column_stack([result.walls.ends.reshape(-1, 4), result.walls.piece, result.far_piece])[30:]
    assert np.array_equal(result.walls.ends[:30], given.ends)
    assert len(bridges) == len(expected) > 0
    assert np.allclose(sorted(bridges.tolist()), sorted(np.column_stack([expected, end // 2, wall]).tolist()))
    assert np.array_equal(result.open_ends, given.ends.reshape(-1, 2)[distances.min(axis=1) > 0.3])


@pytest.mark.parametrize("is_solid", [True, False])
def test_a_thin_outline_is_bridged_within_only_if_it_holds_air(is_solid):
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.column_stack([5 * np.cos(angles), 0.1 * np.sin(angles)])
    walls = Walls(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1), np.full(12, is_solid), np.zeros(12, int))
    assert (len(welded(walls, 0.5, ROUNDING).walls.ends) == 12) == is_solid


@pytest.mark.parametrize(("weld", "passes"), [(0, True), (0.19, True), (0.21, False)])
def test_sight_passes_a_gap_only_if_it_is_wider_than_the_weld(weld, passes):
    obstacles = Obstacles([box((9, -1, 0), (10, 10.15, 2)), box((9, 10.35, 0), (10, 21, 2))], ROUNDING)
    (seen,) = Sight(Rules(TEXELS, "LEVEL", 0, weld, 0), obstacles, None).seen([Eye(5, 10.25, 1, 30)])
    assert (CENTRES[seen.indices(), 0] > 10).any() == passes


@pytest.mark.parametrize(
    "flaws",
    [{}, {"reverse": FACES}, {"reverse": ["west"]}, {"without": ["bottom"]}, {"twice": ["east"]}],
    ids=["watertight", "inside out", "one face reversed", "no bottom", "one face twice"],
)
def test_a_box_with_a_top_is_solid_however_it_was_modelled(flaws):
    section = section_at(Obstacles([box((1, 2, 0), (7, 6, 2), **flaws)], ROUNDING), 1)
    outline = shapely.box(1, 2, 7, 6)
    assert drawn(section.sealed).equals(outline.boundary)
    assert_solid_on_the_left(section.sealed, outline)


@pytest.mark.parametrize(("width", "is_solid"), [(0.9, True), (1.1, False)], ids=["post", "room"])
def test_a_loop_without_a_top_is_solid_only_if_it_is_slender(width, is_solid):
    tube = box((0, 0, 0), (width, width, 2), without=["top", "bottom"])
    assert section_at(Obstacles([tube], ROUNDING), 1).sealed.solid.tolist() == [is_solid] * 4


def test_a_hollow_object_has_air_in_it():
    hollow = one_object(box((0, 0, 0), (6, 6, 4)), box((1, 1, 1), (5, 5, 3), reverse=FACES))
    obstacles = Obstacles([hollow], ROUNDING)
    section = section_at(obstacles, 2)
    ring = shapely.box(0, 0, 6, 6) - shapely.box(1, 1, 5, 5)
    assert_solid_on_the_left(section.sealed, ring)
    points = np.random.default_rng(0).uniform(-1, 7, (100, 2))
    within = [is_within(section.loops, obstacles.object_of_piece, x, y) for x, y in points]
    assert np.array_equal(within, shapely.contains_xy(ring, points))


def test_a_brick_without_a_back_gets_a_lid_which_its_wall_buries():
    brick = box((1, 1, 0), (2, 2, 2), without=["north"])
    alone = Obstacles([brick], ROUNDING)
    section = section_at(alone, 1)
    assert len(section.lidded.ends) == 3
    assert_solid_on_the_left(section.lidded, shapely.box(1, 1, 2, 2))
    assert drawn(exposed_lids(alone, section)).equals(shapely.LineString([(1, 2), (2, 2)]))
    in_wall = Obstacles([brick, box((0, 1.5, 0), (5, 3, 2))], ROUNDING)
    assert len(exposed_lids(in_wall, section_at(in_wall, 1)).ends) == 0


@pytest.mark.parametrize(("height", "count"), [(-0.01, 0), (0, 4), (2, 4), (2.01, 0)])
def test_a_box_blocks_an_eye_from_its_very_bottom_to_its_very_top(height, count):
    assert len(section_at(Obstacles([box((0, 0, 0), (1, 1, 2))], ROUNDING), height).sealed.ends) == count


def test_a_sloping_surface_has_the_heights_of_its_plane_at_points_and_at_texels():
    vertices, triangles, _ = box((2, 2, 0), (12, 12, 0), without=set(FACES) - {"top"})
    vertices[:, 2] = 1 + vertices[:, :2] @ (0.3, -0.2)
    mesh = Obstacles([(vertices, triangles, NO_EDGES)], ROUNDING)
    covered = ((CENTRES > 2) & (CENTRES < 12)).all(axis=1)
    assert Ground(TEXELS, mesh).heights == pytest.approx(np.where(covered, 1 + CENTRES @ (0.3, -0.2), 0))
    assert surfaces_at(mesh, 9, 4)[1] == pytest.approx([2.9])
    assert surfaces_at(mesh, 5, 5)[1] == pytest.approx([1.5, 1.5])  # on the diagonal
    assert len(surfaces_at(mesh, 13, 5)[0]) == 0


def test_ridges_do_not_answer_for_a_terrain_with_a_cliff_in_range():
    ground = Ground(TEXELS, Obstacles([box((2, 2, 0), (18, 18, 1), without=["bottom"])], ROUNDING))
    answers = [ground.unhidden(Canvas(TEXELS, [Eye(10, 9, 2, reach)]), Spans.none(), 0) for reach in (3, 9)]
    assert [answer is None for answer in answers] == [False, True]


def floor_heights(meshes, eye):
    floors = Floors(Obstacles(meshes, ROUNDING), None, TEXELS).for_eye(eye)
    return np.zeros(TEXELS.count) if floors is None else floors.heights


def under(*corners):
    return shapely.contains_xy(shapely.box(*corners), CENTRES)


@pytest.mark.parametrize(
    ("low", "high", "floor"),
    [((2, 2, 0), (8, 8, 0.2), 0.2), ((2, 2, 0), (3, 3, 0.2), 0), ((2, 2, 0), (12, 12, 0.6), 0)],
    ids=["tile", "too small for its height", "higher than a step"],
)
def test_only_a_wide_slab_within_a_step_is_a_floor_for_a_viewer_beside_it(low, high, floor):
    heights = floor_heights([box(low, high)], Eye(15, 15, 2, 30, height=2))
    assert heights == pytest.approx(floor * under(*low[:2], *high[:2]))


def test_the_block_that_a_viewer_stands_on_is_a_floor_with_those_that_are_flush():
    blocks = [box((2, 2, 0), (5, 5, 3)), box((7, 2, 0), (9, 5, 3)), box((12, 2, 0), (14, 5, 2))]
    expected = 3 * (under(2, 2, 5, 5) | under(7, 2, 9, 5))
    assert floor_heights(blocks, Eye(3, 4, 4, 30, height=1)) == pytest.approx(expected)
    assert not floor_heights(blocks, Eye(3, 4, 6, 30, height=1)).any()  # in the air above it


def test_a_ray_crosses_the_walls_that_geos_finds():
    rng = np.random.default_rng(0)
    scenes = rng.uniform(0, 10, (300, 4, 2, 2))  # a ray and three walls
    expected = [shapely.LineString(ray).intersects(shapely.MultiLineString(walls)) for ray, *walls in scenes.tolist()]
    assert [rays.crosses_wall(*scene[0], scene[1:], ROUNDING) for scene in scenes] == expected


def test_a_ray_crosses_a_triangle_where_the_linear_system_says_so():
    scenes = np.random.default_rng(0).uniform(0, 10, (500, 5, 3))
    start, end, a, b, c = scenes.swapaxes(0, 1)
    t, u, v = np.linalg.solve(np.stack([end - start, a - b, a - c], axis=2), (a - start)[..., None])[..., 0].T
    expected = (t > 0) & (t < 1) & (u > 0) & (v > 0) & (u + v < 1)
    assert expected.sum() > 20
    assert [rays.crosses_triangle(*scene[:2], scene[None, 2:], ROUNDING) for scene in scenes] == expected.tolist()


@pytest.mark.parametrize(("x", "is_hidden"), [(1, False), (1 + 2 * ROUNDING, False), (1.001, True)])
def test_a_point_on_a_surface_is_seen_but_none_through_a_crack_of_rounding(x, is_hidden):
    crack = ROUNDING / 2
    walls = np.array([[(1, -1), (1, -crack)], [(1, crack), (1, 1)]])
    triangles = np.array([[(1, side * crack, -1), (1, side * crack, 1), (1, side, 0)] for side in (-1, 1)])
    assert rays.crosses_wall(np.zeros(2), np.array([x, 0.0]), walls, ROUNDING) == is_hidden
    assert rays.crosses_triangle(np.zeros(3), np.array([x, 0.0, 0.0]), triangles, ROUNDING) == is_hidden


def test_the_field_of_view_wraps_round_behind_the_x_axis():
    points = np.array([(-2, 0.5), (-2, -0.5), (-2, 2), (2, 0), (-3.1, 0)])
    assert rays.in_field(Eye(0, 0, 0, 3, np.pi, 1), points).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("kind", ["LEVEL", "HEIGHT"])
def test_an_object_hides_every_point_but_its_own(kind):
    sight = Sight(Rules(TEXELS, kind, 0, 0, 0), Obstacles([box((4, 4, 0), (6, 6, 3))], ROUNDING), None)
    points = np.array([(5, 5, 1), (5.5, 5, 1), (9, 5, 1), (5, 9, 1)], float)
    assert sight.sees(Eye(1, 5, 1, 30), points, np.array([0])).tolist() == [True, False, False, True]
