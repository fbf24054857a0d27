"""Sight against a test of every line of sight with every wall or triangle."""

import numpy as np
import pytest
import shapely

from flatwork.core.fog import level
from flatwork.core.fog.film import Film
from flatwork.core.fog.ground import Ground
from flatwork.core.fog.obstacles import Obstacles
from flatwork.core.fog.picture import soften
from flatwork.core.fog.shadows import Canvas, Eye
from flatwork.core.fog.sight import Rules, Sight
from flatwork.core.fog.texels import Spans, Texels

TEXELS, ROUNDING = Texels((20.0, 15.0), 48, 36), 4e-6
CENTRES = TEXELS.centres(np.arange(TEXELS.count))
NO_EDGES, NO_TRIANGLES = np.empty((0, 2), int), np.empty((0, 3), int)
SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def halved(quads):
    return np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def box(rng, height=3, taper=1):
    corners = np.array(list(np.ndindex(2, 2, 2)), float)
    spots = (corners[:, 0] * rng.uniform(0.2, 3) + 1j * corners[:, 1] * rng.uniform(0.2, 3)) * taper ** corners[:, 2]
    spots = spots * np.exp(1j * rng.uniform(0, 6)) + complex(*rng.uniform(0, 20, 2))
    return np.column_stack([spots.real, spots.imag, corners[:, 2] * height]), halved(SIDES), NO_EDGES


def terrain(rng, low=-1, high=21, keep=1.0):
    x, y = (values + rng.uniform(-0.2, 0.2, (12, 12)) for values in np.meshgrid(*[np.linspace(low, high, 12)] * 2))
    quads = (np.arange(11)[:, None] * 12 + np.arange(11)).reshape(-1, 1) + np.array([0, 1, 13, 12])
    quads = quads[rng.random(len(quads)) < keep][:, :: rng.choice([1, -1])]
    return np.stack([x, y, rng.uniform(-1, 1, x.shape)], axis=2).reshape(-1, 3), halved(quads), NO_EDGES


def eyes(rng, count, z):
    return [
        Eye(*rng.uniform(-2, 20, 2), z, rng.uniform(3, 25), rng.uniform(-3, 3), rng.choice([2 * np.pi, 1, 4]))
        for _ in range(count)
    ]


def in_view(eye, points):
    to = (points[:, 0] - eye.x + 1j * (points[:, 1] - eye.y)) * np.exp(-1j * eye.heading)
    return (np.abs(to) <= eye.sight_range) & (np.abs(np.angle(to)) <= eye.cone / 2)


def crossed(eye, points, triangles):
    """Solves eye + t (point - eye) = a + u (b - a) + v (c - a)."""
    a, b, c = (triangles - eye.place).swapaxes(0, 1)
    rays = points - eye.place
    across = rays @ np.cross(b - a, c - a).T
    across[across == 0] = 1e-30
    u, v = rays @ np.cross(c, a).T / across, rays @ np.cross(a, b).T / across
    t = (a * np.cross(b, c)).sum(axis=1) / across
    return ((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < 1 - 1e-9)).any(axis=1)


def assert_same(spans, sees):
    """`sees` answers for points. It may differ only at a centre within rounding of a shadow's edge."""
    wrong = np.flatnonzero(spans.mask(TEXELS).ravel() != sees(np.arange(TEXELS.count), 0))
    around = [sees(wrong, 2e-3 * np.array(shift)) for shift in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    assert len(wrong) < 4
    assert (np.any(around, axis=0) & ~np.all(around, axis=0)).all()


@pytest.mark.parametrize("limits", [{}, {"MANY": 0}, {"PAIRS": 64}], ids=["plain", "sectors", "crowded"])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.thorough
def test_level_sight_among_walls_that_cross(seed, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(level, name, value)
    rng, reveal = np.random.default_rng(seed), seed % 2 * 0.5
    boxes, ends = (
        [box(rng) for _ in range(25)],
        rng.uniform(0, 20, (8 * seed, 1, 3)) + rng.normal(0, 3, (8 * seed, 2, 3)),
    )
    lines = (ends.reshape(-1, 3), NO_TRIANGLES, np.arange(2 * len(ends)).reshape(-1, 2))
    sight = Sight(Rules(TEXELS, "LEVEL", reveal, 0, 0), Obstacles([*boxes, lines], ROUNDING), None)
    outlines = np.array([vertices[[0, 4, 6, 2], :2] for vertices, _, _ in boxes])
    walls = np.concatenate(
        [np.stack([outlines, np.roll(outlines, -1, axis=1)], axis=2).reshape(-1, 2, 2), ends[..., :2]]
    )
    viewers = eyes(rng, 10, 1)
    for eye, spans in zip(viewers, sight.seen(viewers), strict=True):
        a, b = (walls - (eye.x, eye.y)).swapaxes(0, 1)
        enters = (a[:, 0] * b[:, 1] < a[:, 1] * b[:, 0]) & (np.arange(len(walls)) < 100)

        def sees(texels, shift, eye=eye, enters=enters):
            points, shapes = CENTRES[texels] + shift, shapely.linestrings(walls)
            rays = shapely.linestrings(np.stack([0 * points + (eye.x, eye.y), points], axis=1))
            ray, wall = shapely.STRtree(shapes).query(rays, "intersects")
            lit = enters[wall] & (shapely.distance(shapely.points(points)[ray], shapes[wall]) < reveal)
            return in_view(eye, points) & ~np.isin(np.arange(len(points)), ray[~lit])

        assert_same(spans, sees)


@pytest.mark.parametrize("seed", range(6))
def test_height_sight_among_upright_low_and_slanted_things(seed):
    rng, lift = np.random.default_rng(seed), (0.3, 2.5)[seed % 2]
    sail = np.array([(5, 5, -1), (9, 7, -1), (5, 5, 4)], float) + rng.uniform(0, 5) * np.array([1, 1, 0])
    meshes = [box(rng, *kind) for kind in [(3, 1), (0.8, 1), (3, 0.3)] * 6]
    meshes += [
        (sail, np.array([(0, 1, 2)]), NO_EDGES),
        (sail[:, [1, 0, 2]], np.array([(0, 1, 2), (2, 1, 0)]), NO_EDGES),
    ]
    obstacles = Obstacles(meshes, ROUNDING)
    assert len(np.unique(obstacles.upright(0.3, 2.5)[0].piece)) == 6
    viewers = eyes(rng, 6, 1.3)
    for eye, spans in zip(viewers, Sight(Rules(TEXELS, "HEIGHT", 0, 0, lift), obstacles, None).seen(viewers)):

        def sees(texels, shift, eye=eye):
            points = np.column_stack([CENTRES[texels] + shift, np.full(len(texels), lift)])
            return in_view(eye, points) & ~crossed(eye, points, obstacles.corners)

        assert_same(spans, sees)


@pytest.mark.parametrize("shape", [{}, {"low": 3, "high": 14}, {"keep": 0.9}], ids=["whole", "island", "holes"])
@pytest.mark.parametrize(("seed", "lift", "z"), [(0, 0, 1.5), (1, 0.2, 1.1), (2, 0.5, 0.1), (3, -0.1, 3)])
def test_height_sight_over_a_terrain(seed, lift, z, shape):
    rng = np.random.default_rng(seed)
    ground = Ground(TEXELS, Obstacles([terrain(rng, **shape)], ROUNDING))
    things = Obstacles([box(rng, 2) for _ in range(3)], ROUNDING)
    viewers = [*eyes(rng, 8, z), Eye(9, 8, z, 4)]
    for eye, spans in zip(viewers, Sight(Rules(TEXELS, "HEIGHT", 0, 0, lift), things, ground).seen(viewers)):

        def sees(texels, shift, eye=eye):
            points = np.column_stack([CENTRES[texels], ground.heights[texels] + lift + np.sum(shift)])
            return in_view(eye, points) & ~crossed(eye, points, np.concatenate([things.corners, ground.mesh.corners]))

        assert_same(spans, sees)


def test_ridges_answer_for_an_eye_above_a_plain_terrain_only():
    ground, field = Ground(TEXELS, Obstacles([terrain(np.random.default_rng(0))], ROUNDING)), Spans.none()
    places = [(9, 8, 2), (9, 8, -2), (-5, 8, 2)]
    answered = [ground.unhidden(Canvas(TEXELS, [Eye(*place, 7)]), field, 0) is not None for place in places]
    assert answered == [True, False, False]


@pytest.mark.parametrize("blur", [0, 0.35])
def test_each_frame_of_a_film_is_what_the_whole_map_gives(blur):
    rng, texels = np.random.default_rng(0), Texels((20.0, 15.0), 200, 150)
    sight = Sight(Rules(texels, "LEVEL", 0, 0, 0), Obstacles([box(rng) for _ in range(15)], ROUNDING), None)
    viewers, film = [Eye(*rng.uniform(0, 15, 2), 1, reach) for reach in (1, 2, 2, 3, 12)], Film(texels, blur, 3)
    first_seen, shown = np.full(texels.shape, np.inf), None
    for frame in range(40):
        for moved in rng.choice(5, frame % 3, p=[0.3, 0.3, 0.2, 0.15, 0.05]):
            viewers[moved] = Eye(*rng.uniform(-2, 20, 2), 1, viewers[moved].sight_range)
        seen, passed = list(sight.seen(viewers)), list(sight.seen([Eye(frame / 2, 7, 1, 1)] * (frame % 4 == 1)))
        film.advance(frame, seen, passed)
        count = sum(spans.mask(texels).astype(int) for spans in seen)
        first_seen[np.isinf(first_seen) & (count + sum(spans.mask(texels) for spans in passed) > 0)] = frame
        visible = soften(count > 0, blur * 10).astype(int)
        shown = visible if shown is None else np.clip(visible, shown - 85, shown + 85)
        assert np.array_equal(film.knowledge.viewers, count)
        assert np.array_equal(film.knowledge.first_seen, first_seen)
        assert np.array_equal(film.shown, shown)
        assert np.array_equal(film.explored, soften(first_seen < np.inf, blur * 10))


def test_many_eyes_on_the_largest_map_all_see():
    """Their texels are numbered past 32 bits, which is all that NumPy's default integer has on Windows."""
    sight = Sight(Rules(Texels((20.0, 20.0), 16_384, 16_384), "LEVEL", 0, 0, 0), Obstacles([], ROUNDING), None)
    viewers = [Eye(2 + 2 * number, 19, 1, 0.1, 0, (2 * np.pi, 3)[number % 2]) for number in range(9)]
    areas = [(spans.stop - spans.start).sum() * (20 / 16_384) ** 2 for spans in sight.seen(viewers)]
    assert areas == pytest.approx([eye.cone / 2 * 0.1**2 for eye in viewers], rel=0.01)
