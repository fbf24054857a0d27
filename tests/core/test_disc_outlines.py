"""Polygons, rectangles, borders and thickness, against GEOS."""

from collections import Counter
from dataclasses import replace
from math import pi, tau

import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork.core.disc import mapping
from flatwork.core.disc.faces import BACKGROUND, BORDER, PICTURE, Picture
from flatwork.core.disc.morph import Morph
from flatwork.core.disc.outline import Outline
from flatwork.core.disc.plan import Plan
from flatwork.core.disc.shape import Shape
from flatwork.core.errors import FlatworkError
from support.discs import inset, regular, rounded, wedge

OUTLINES = {
    "triangle": (Outline.polygon(3, 2, 0.4, 0), regular(3, 2, 0.4)),
    "rounded hexagon": (Outline.polygon(6, 2, 0, 0.5), rounded(regular(6, 2, 0), 0.5)),
    "wide": (Outline.rectangle(3, 1, 0), shapely.box(-3, -1, 3, 1)),
    "rounded square": (Outline.rectangle(1, 1, 0.2), rounded(shapely.box(-1, -1, 1, 1), 0.2)),
    "tall capsule": (Outline.rectangle(1, 2.5, 9), shapely.LineString([(0, -1.5), (0, 1.5)]).buffer(1, 256)),
    "round": (None, shapely.Point(0, 0).buffer(1, 256)),
}
FILLS = [0, 0.01, 0.125, 0.3, 0.5, 0.75, 0.93, 1]
every_outline = pytest.mark.parametrize(("outline", "expected"), OUTLINES.values(), ids=OUTLINES)


def plan_of(outline, width=None, zoom=None, backed=False, thickness=0, **more):
    radius = outline.radius if outline else 1
    shape = Shape(radius, radius - width if width else 0, **{"segments": 256, "outline": outline} | more)
    to_sprite = mapping.to_sprite(mapping.Placement(zoom=zoom or 1), mapping.Sprite(0, 0, 8, 8), 1)
    return Plan(shape, Picture(to_sprite, np.eye(3), False, bool(zoom), backed), thickness=thickness)


def faces_of(made, vertices=None):
    polygons = made.polygons
    points = (polygons.vertices if vertices is None else vertices)[polygons.corners, :2]
    return shapely.polygons(shapely.linearrings(points, indices=polygons.face)) if len(points) else np.array([], object)


def assert_tiles(faces, expected, slack=2e-3):
    union = shapely.union_all(faces, grid_size=1e-9)
    assert (union ^ expected).area < slack
    assert shapely.area(faces).sum() == approx(union.area, abs=1e-6)


def assert_closed(made):
    edges = Counter(zip(made.polygons.corners.tolist(), made.polygons.ends.tolist()))
    assert edges == Counter((b, a) for a, b in edges)


@every_outline
@pytest.mark.parametrize("width", [None, 0.35])
@pytest.mark.parametrize(("start", "clockwise"), [(0, False), (pi / 2, True), (-2.2, False)])
def test_an_outline_is_what_geos_makes_it_at_every_fill(outline, expected, width, start, clockwise):
    plan = plan_of(outline, width, start_angle=start, clockwise=clockwise, segments=160)
    full = expected - inset(expected, width) if width else expected
    for fill in FILLS:
        made = plan.still(fill)
        assert_tiles(faces_of(made), full & wedge(fill, start, clockwise))
        assert (made.polygons.areas[:, 2] > 0).all()


def test_sharp_outlines_have_no_more_vertices_than_corners():
    assert len(plan_of(Outline.polygon(6, 1, 0, 0)).still(1).polygons.vertices) == 7
    assert len(plan_of(Outline.polygon(6, 1, 0, 0), 0.2).still(1).polygons.vertices) == 12


@every_outline
@pytest.mark.parametrize("width", [None, 0.5])
def test_a_border_lies_inside_every_edge_of_the_outline(outline, expected, width):
    made = plan_of(outline, width, border=0.1, clockwise=True).still(0.8)
    full = expected - inset(expected, width) if width else expected
    picture = inset(expected, 0.1) - inset(expected, width - 0.1) if width else inset(expected, 0.1)
    faces = faces_of(made)
    assert_tiles(faces[made.paint == PICTURE], picture & wedge(0.8, 0, True))
    assert_tiles(faces[made.paint == BORDER], (full - picture) & wedge(0.8, 0, True))


@pytest.mark.parametrize(("width", "border", "room"), [(None, 1, "1"), (0.4, 0.25, "0.2")])
def test_a_border_that_leaves_no_picture_is_refused(width, border, room):
    with pytest.raises(FlatworkError, match=f"border of {border} is too wide.*narrower than {room}"):
        plan_of(None, width, border=border)


@every_outline
def test_gaps_keep_their_width_and_the_corners_beside_them(outline, expected):
    made = plan_of(outline, 0.3, parts=5, gap=0.25, start_angle=0.35, border=0.05).still(1)
    rays = [[(0, 0), (9 * np.cos(angle), 9 * np.sin(angle))] for angle in 0.35 + np.arange(5) * tau / 5]
    gaps = shapely.MultiLineString(rays).buffer(0.125, cap_style="flat")
    assert_tiles(faces_of(made), expected - inset(expected, 0.3) - gaps)


@every_outline
@pytest.mark.parametrize("clockwise", [False, True])
def test_a_border_goes_round_the_caps(outline, expected, clockwise):
    made = plan_of(outline, 0.3, round_caps=True, border=0.05, clockwise=clockwise).still(0.7)
    faces = faces_of(made)
    whole = shapely.coverage_union_all(faces)
    assert (made.polygons.areas[:, 2] > 0).all()
    assert (whole - (expected & wedge(0.7, 0, clockwise))).area < 1e-3
    assert shapely.distance(faces[made.paint == PICTURE], whole.boundary).min() > 0.02


@pytest.mark.parametrize("backed", [False, True])
def test_a_border_stays_whole_round_a_small_picture(backed):
    made = plan_of(None, zoom=0.8, backed=backed, border=0.1, thickness=0.2).still(1)
    circle, square = OUTLINES["round"][1], shapely.box(-0.8, -0.8, 0.8, 0.8)
    front = made.polygons.areas[:, 2] > 1e-12
    faces = faces_of(made)
    assert_tiles(faces[front & (made.paint == BORDER)], circle - inset(circle, 0.1))
    assert_tiles(faces[front & (made.paint == PICTURE)], inset(circle, 0.1) & square)
    assert_tiles(faces[front & (made.paint == BACKGROUND)], inset(circle, 0.1) - (square if backed else circle))
    assert_closed(made)


@every_outline
@pytest.mark.parametrize("more", [{}, {"width": 0.3, "parts": 3, "gap": 0.1, "border": 0.05}])
@pytest.mark.parametrize("fill", [0.3, 1])
def test_a_thick_disc_is_a_closed_solid_that_faces_outward(outline, expected, more, fill):
    plan = plan_of(outline, thickness=0.25, segments=32, **more)
    solid, flat = plan.still(fill).polygons, replace(plan, thickness=0).still(fill).polygons
    assert_closed(plan.still(fill))
    volume = (solid.areas * solid.vertices[solid.corners[solid.starts[:-1]]]).sum() / 3
    assert (volume, *np.unique(solid.vertices[:, 2])) == approx((0.25 * flat.areas[:, 2].sum(), -0.25, 0))


@every_outline
@pytest.mark.parametrize(
    "more", [{}, {"width": 0.3, "border": 0.05, "clockwise": True, "start_angle": 1}, {"zoom": 0.7}]
)
def test_a_morph_shows_each_steps_fill_with_the_picture_in_place(outline, expected, more):
    plan = plan_of(outline, segments=24, **more)
    morph = Morph(plan)
    for step in (0, 1, 7, 12, 23, 24):
        vertices = morph.vertices(step)
        faces = faces_of(morph.mesh, vertices)
        shows = shapely.area(faces) > 1e-5
        full = shapely.union_all(faces_of(plan.still(1)), grid_size=1e-9)
        assert_tiles(
            faces[shapely.area(faces) > 1e-9],
            full & wedge(step / 24, plan.shape.start_angle, plan.shape.clockwise),
            1e-4,
        )
        shown = morph.mesh.polygons.corners[shows[morph.mesh.polygons.face]]
        assert vertices[shown] == approx(morph.mesh.polygons.vertices[shown], abs=1e-5)


@pytest.mark.parametrize("parts", [1, 3])
def test_a_morph_has_round_caps(parts):
    plan = plan_of(None, 0.3, segments=48, round_caps=True, parts=parts, gap=0.1)
    morph = Morph(plan)
    for share in (0.25, 0.5, 1):
        faces = faces_of(morph.mesh, morph.vertices(int(share * morph.steps)))
        assert_tiles(faces[shapely.area(faces) > 1e-9], shapely.union_all(faces_of(plan.still(share))), 0.012 * parts)
