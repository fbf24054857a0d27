"""The shortcuts of a large level, each against the long way round."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from flatwork.core.fog.bodies import Body, joined
from flatwork.core.fog.scenery import Scenery
from flatwork.core.fog.shadows import Eye
from flatwork.core.fog.sight import Rules, Sight
from flatwork.core.fog.surroundings import Look
from flatwork.core.fog.texels import Texels
from flatwork.core.fog.walls import Walls
from flatwork.core.fog.welding import welded

TEXELS = Texels((100.0, 100.0), 300, 300)
ROUNDING = 2e-5
QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
NONE = np.empty((0, 3), int)


def block(low, size, owner, faces=QUADS, lean=0.0):
    corners = np.array(list(np.ndindex(2, 2, 2))) * size
    corners[:, 0] += lean * corners[:, 2]
    return Body(corners + low, faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), NONE[:, :2], owner=owner, family=owner)


def level(rng, count=700):
    """Boxes that lean, float, overlap or lack faces, and some lines high over them."""
    lows = rng.uniform(0, 100, (count, 3)) * (1, 1, 0)
    lows[::7, 2] = 2.5
    sizes = rng.uniform(0.3, 3, (count, 3))
    builds = (QUADS, QUADS, QUADS[1:], QUADS[:4])
    boxes = [block(lows[n], sizes[n], n, builds[n % 4], 0.2 * (n % 3)) for n in range(count)]
    ends = lows[:40, None] + rng.uniform(-3, 3, (40, 2, 3)) + (0, 0, 9)
    return boxes + [Body(own, NONE, np.array([[0, 1]]), owner=count + n) for n, own in enumerate(ends)]


def the_long_way(rules, bodies, look):
    return Sight(rules, joined([body for body in bodies if body.owner not in look.own], ROUNDING), None)


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
@pytest.mark.parametrize("seed", range(3))
def test_an_eye_sees_the_same_among_what_is_in_its_range_as_among_all(sight, seed):
    rng = np.random.default_rng(seed)
    rules = Rules(TEXELS, sight, reveal=0.3, weld=0.25, target_height=0.2)
    bodies = level(rng)
    looks = [Look(Eye(x, y, z, 9, height=z)) for x, y, z in rng.uniform((10, 10, 1), (50, 50, 2), (5, 3))]
    for body in bodies[1:40:8]:
        x, y, _ = body.vertices.mean(axis=0)
        looks.append(Look(Eye(x, y, 1.5, 9, height=1.5), frozenset([body.owner])))
    scenery = Scenery(rules, bodies, None, ROUNDING)
    points = rng.uniform(0, 1, (1500, 3)) * (100, 100, 2)
    for look, seen in zip(looks, scenery.in_sight(looks)):
        whole = the_long_way(rules, bodies, look)
        (expected,) = whole.seen([look.eye])
        assert np.array_equal(np.sort(seen.indices()), np.sort(expected.indices()))
        hides_all = np.full(len(bodies), -1)
        assert np.array_equal(scenery.sees(look, points, {}), whole.sees(look.eye, points, hides_all))


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
def test_when_a_door_moves_only_the_eyes_in_its_range_look_again(sight):
    rules = Rules(TEXELS, sight, reveal=0.3, weld=0.05, target_height=0)
    walls = level(np.random.default_rng(0), 100)
    door = block((50, 49, 0), np.array([0.1, 2, 2.5]), 1000)
    looks = [Look(Eye(x, 50, 1.7, 8)) for x in (30, 41, 47, 53, 70)]
    before = Scenery(rules, [*walls, door], None, ROUNDING)
    earlier = list(before.in_sight(looks))
    bodies = [*walls, replace(door, vertices=door.vertices + np.array([0, 1, 0]))]
    later = list(Scenery(rules, bodies, None, ROUNDING, before).in_sight(looks))
    assert [new is old for new, old in zip(later, earlier)] == [True, True, False, False, True]
    for look, seen in zip(looks, later):
        (expected,) = the_long_way(rules, bodies, look).seen([look.eye])
        assert np.array_equal(np.sort(seen.indices()), np.sort(expected.indices()))


@pytest.mark.parametrize("side", [3, 8, 16])
def test_a_few_bridges_for_each_blade_close_all_that_every_bridge_would(side):
    rng = np.random.default_rng(side)
    weld, count = 0.5, 1200
    middles = rng.uniform(0, side, (count, 2))
    half = rng.normal(0, 0.02, (count, 2))
    blades = np.stack([middles - half, middles + half], axis=1)
    walls = welded(Walls(blades, np.zeros(count, bool), np.arange(count)), weld, ROUNDING).walls
    assert len(walls.ends) < 8 * count

    lines, ends = shapely.linestrings(blades), shapely.points(blades.reshape(-1, 2))
    end, line = shapely.STRtree(lines).query(ends, "dwithin", distance=weld)
    gaps = shapely.shortest_line(ends[end], lines[line])
    gaps = rng.permutation(gaps[shapely.length(gaps) > 1e-3])[: 4 * side * side // 3]
    # Both sides of each gap hang together, through walls that stay close to it.
    thick = shapely.buffer(shapely.linestrings(walls.ends), 1e-4, cap_style="square")
    tree = shapely.STRtree(thick)
    for gap in gaps:
        close_by = shapely.get_parts(shapely.union_all(thick[tree.query(gap, "dwithin", distance=1.5 * weld)]))
        assert shapely.contains(close_by, shapely.multipoints(shapely.get_coordinates(gap))).any()
