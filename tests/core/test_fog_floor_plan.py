"""Outlines, fences, rooms and reliefs on the texels, against GEOS and plain loops."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from flatwork.core.fog import tabletop
from flatwork.core.fog.bodies import Body, Things
from flatwork.core.fog.marks import outline_of, room_at
from flatwork.core.fog.obstacles import Obstacles
from flatwork.core.fog.raster import Fences, filled, grown
from flatwork.core.fog.scenery import Scenery
from flatwork.core.fog.sight import Rules
from flatwork.core.fog.texels import Spans, Texels

TEXELS = Texels((10.0, 8.0), 40, 32)
CENTRES = TEXELS.centres(np.arange(TEXELS.count))
MASKS = arrays(bool, (6, 7))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
NONE = np.empty((0, 3), int)


def block(low, high, **more):
    corners = np.array([[(low, high)[bit][axis] for axis, bit in enumerate(bits)] for bits in np.ndindex(2, 2, 2)])
    return Body(corners * 1.0, np.array(SIDES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), NONE[:, :2], **more)


def lines(segments):
    points = np.pad(np.reshape(segments, (-1, 2)), ((0, 0), (0, 1))) * 1.0
    return Body(points, NONE, np.arange(len(points)).reshape(-1, 2))


def layout_of(*bodies):
    return Scenery(Rules(TEXELS, "LEVEL", 0, 0, 0), list(bodies), None, 1e-6).laid_out(None)[0]


@given(MASKS, st.integers(0, 9))
def test_a_mask_grows_by_a_square(mask, radius):
    expected = [
        [mask[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1].any() for x in range(7)]
        for y in range(6)
    ]
    assert grown(mask, radius).tolist() == expected


@given(MASKS)
def test_a_masks_outline_encloses_just_that_mask(mask):
    texels = Texels((3.0, 5.0), 7, 6)
    outline = outline_of(mask, texels)
    assert np.array_equal(Spans.union([filled(outline, np.zeros(len(outline), int), texels)[1]]).mask(texels), mask)
    assert np.array_equal(Spans.of_mask(mask).mask(texels), mask)


@pytest.mark.parametrize("seed", range(5))
def test_a_step_is_free_just_where_it_crosses_no_wall(seed):
    walls = np.random.default_rng(seed).uniform(-1, 11, (8, 2, 2))
    origin, goal = Fences.of(walls, TEXELS).steps(np.arange(TEXELS.count))
    apart = np.abs(CENTRES[:, None] - CENTRES).sum(axis=2)
    pairs = np.argwhere(np.isclose(apart, 0.25))
    free = pairs[~shapely.intersects(shapely.linestrings(CENTRES[pairs]), shapely.multilinestrings(walls))]
    assert sorted(zip(origin, goal)) == sorted(map(tuple, free))


def test_a_room_does_not_leak_through_a_wall_that_runs_through_centres():
    ring = np.array([(5.125, 0.125), (9.125, 4.125), (5.125, 8.125), (1.125, 4.125)])
    room = room_at(layout_of(lines(np.stack([ring, np.roll(ring, 1, axis=0)], axis=1))), np.array([5.0, 4])).ravel()
    inner, outer = (shapely.contains_xy(shapely.Polygon(ring).buffer(by), *CENTRES.T) for by in (-1e-3, 1e-3))
    assert ((inner <= room) & (room <= outer)).all()


def test_pieces_are_one_thing_if_they_touch_and_are_of_one_family_or_one_instance():
    chest, lid = block((0, 0, 0), (1, 1, 1), family=1), block((0, 0, 1), (1, 1, 2), family=1)
    stranger, far = block((1, 0, 0), (2, 1, 1), family=2), block((5, 0, 0), (6, 1, 1), family=1)
    parts = [block((x, 5, 0), (x + 1, 6, 1), family=3, instance=number) for x, number in ((0, 0), (4, 0), (5, 1))]
    assert Things([chest, lid, stranger, far, *parts], 1e-6).of_piece.tolist() == [0, 0, 1, 2, 3, 3, 4]


def test_heights_share_a_cross_section_only_where_it_is_the_same():
    box, cone = block((0, 0, 0), (1, 1, 2)), block((3, 0, 3), (5, 2, 5))
    cone.vertices[1::2, :2] = cone.vertices[1::2, :2] / 2 + (2, 0.5)
    obstacles = Obstacles([(body.vertices, body.triangles, body.edges) for body in (box, cone)], 1e-6)
    heights = [0.5, 1.9, 2, 2.2, 2.8, 3.5, 4]
    assert list(map(obstacles.alike_height, heights)) == [0.5, 0.5, 2, 2.2, 2.2, 3.5, 4]


@pytest.mark.parametrize("seed", range(5))
def test_walls_are_cropped_to_the_map(seed):
    walls = np.random.default_rng(seed).integers(-3, 9, (30, 2, 2)) * 1.0
    inside = shapely.intersection(shapely.linestrings(walls), shapely.box(0, 0, 5, 4))
    cropped = shapely.linestrings(tabletop.cropped(walls, np.array([5.0, 4])))
    expected = inside[shapely.length(inside) > 1e-9]
    assert shapely.hausdorff_distance(cropped[shapely.length(cropped) > 1e-9], expected).max() < 1e-9


def test_a_wall_that_is_buried_in_another_is_not_exported():
    found = tabletop.outlines(layout_of(block((1, 1, 0), (6, 4, 2)), block((2, 2, 0), (3, 3, 2))), "WALL")
    assert shapely.multilinestrings(found).equals(shapely.box(1, 1, 6, 4).boundary)
