"""A disc's faces, against closed formulas and GEOS."""

from collections import Counter
from dataclasses import replace
from math import pi, sin, tau

import numpy as np
import pytest
import shapely
import shapely.affinity

from flatwork.core.disc import mapping
from flatwork.core.disc.faces import Picture
from flatwork.core.disc.plan import Plan
from flatwork.core.disc.shape import Shape, bands, sweep
from flatwork.core.errors import FlatworkError

SHAPES = {
    "circle": Shape(2, segments=12),
    "clockwise circle": Shape(2, segments=7, start_angle=1, clockwise=True),
    "ring": Shape(2, 1.2, 24, start_angle=-2),
    "capped ring": Shape(2, 1.2, 48, round_caps=True),
    "parts": Shape(2, 1.2, 48, 0.5, True, parts=5, gap=0.3),
    "capped parts": Shape(2, 1.5, 48, parts=3, gap=0.2, round_caps=True),
    "short capped parts": Shape(2, 1, 48, parts=12, gap=0.1, round_caps=True),
}
FILLS = [0.03, 0.25, 0.618, 0.99, 1]
every_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def picture_on(shape, bounded=False, **placement):
    placed = mapping.Placement(**placement)
    to_sprite = mapping.to_sprite(placed, mapping.Sprite(0, 0, 8, 8), shape.radius)
    return Picture(to_sprite, np.eye(3), placed.mapping == "POLAR", bounded)


def disc(shape, fill=1.0, **picture):
    return Plan(shape, picture_on(shape, **picture)).still(fill)


def corner_points(made):
    return made.polygons.vertices[made.polygons.corners, :2]


def faces_of(made):
    return [shapely.Polygon(ring) for ring in np.split(corner_points(made), made.polygons.starts[1:-1])]


def area(made):
    return shapely.area(faces_of(made)).sum()


def swept_angles(shape, points):
    """From the start, in the disc's direction. What is rounded to just before the start stays there."""
    angles = (np.arctan2(points[:, 1], points[:, 0]) - shape.start_angle) * (-1 if shape.clockwise else 1)
    return (angles + 1e-9) % tau - 1e-9


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("inner", [0, 1.2])
@pytest.mark.parametrize("segments", [3, 64])
def test_the_area_is_that_of_the_whole_segments_and_a_last_short_one(segments, inner, fill):
    whole, rest = divmod(fill * segments, 1)
    expected = (2**2 - inner**2) / 2 * (whole * sin(tau / segments) + sin(rest * tau / segments))
    assert area(disc(Shape(2, inner, segments), fill)) == pytest.approx(expected)


@every_shape
def test_an_empty_disc_has_no_faces(shape):
    assert disc(shape, 0).polygons.face_count == 0


@pytest.mark.parametrize("fill", [0.001, 0.3, 0.618, 0.999])
@pytest.mark.parametrize("name", ["circle", "clockwise circle", "ring"])
def test_the_sweep_ends_exactly_at_the_fill(name, fill):
    points = corner_points(disc(SHAPES[name], fill))
    angles = swept_angles(SHAPES[name], points[points.any(axis=1)])
    assert (angles.min(), angles.max()) == pytest.approx((0, fill * tau), abs=1e-12)


def test_a_fill_rounded_to_32_bits_leaves_no_sliver():
    fill = float(np.float32(0.3))
    assert fill > 0.3
    assert disc(Shape(1, segments=10), fill).polygons.face_count == 3


@every_shape
@pytest.mark.parametrize("fill", [0.03, 0.25, 0.7, 0.99, 1])
def test_caps_and_parts_stay_within_the_ring_and_the_sweep(shape, fill):
    points = corner_points(disc(shape, fill))
    radii = np.hypot(*points.T)
    assert shape.inner - 1e-9 <= radii.min() < radii.max() <= shape.radius + 1e-9
    assert swept_angles(shape, points[radii > 0]).max() <= fill * tau + 1e-9


@pytest.mark.xfail(strict=True, reason="a part shows its whole first edge once the sweep passes that edge's outer end")
def test_a_part_that_the_sweep_has_only_just_reached_stays_within_it():
    shape = SHAPES["parts"]
    assert swept_angles(shape, corner_points(disc(shape, 0.618))).max() <= 0.618 * tau + 1e-9


@every_shape
@pytest.mark.parametrize("fill", FILLS)
def test_faces_are_counter_clockwise_and_do_not_overlap(shape, fill):
    made = disc(shape, fill)
    assert all(face.is_valid and face.exterior.is_ccw for face in faces_of(made))
    assert shapely.union_all(faces_of(made)).area == pytest.approx(area(made))


@every_shape
@pytest.mark.parametrize("fill", FILLS)
def test_faces_are_welded_so_that_only_the_outline_is_open(shape, fill):
    made = disc(shape, fill)
    vertices = made.polygons.vertices
    edges = Counter(zip(made.polygons.corners.tolist(), made.polygons.ends.tolist()))
    open_length = sum(np.linalg.norm(vertices[a] - vertices[b]) for a, b in edges if (b, a) not in edges)
    assert max(edges.values()) == 1
    assert len(np.unique(vertices.round(8) + 0.0, axis=0)) == len(vertices)
    assert open_length == pytest.approx(shapely.union_all(faces_of(made)).length)


def test_gaps_have_parallel_sides_of_the_given_width():
    vertices = disc(Shape(2, 1, 64, parts=4, gap=0.3)).polygons.vertices[:, :2]
    to_axis = np.abs(vertices).min(axis=1)
    beside_gaps = vertices[to_axis < 0.15 + 1e-9]
    assert to_axis.min() == pytest.approx(0.15)
    assert sorted(np.hypot(*beside_gaps.T)) == pytest.approx([1] * 8 + [2] * 8)


@pytest.mark.parametrize("name", ["parts", "capped parts", "short capped parts"])
def test_parts_are_at_least_a_gap_apart(name):
    shape = SHAPES[name]
    first, *others = shapely.union_all(faces_of(disc(shape))).geoms
    assert 1 + len(others) == shape.parts
    assert shapely.distance(first, others).min() >= shape.gap - 1e-9


def test_round_caps_are_half_circles_that_end_at_the_sweep():
    tip = np.arcsin(0.25 / 1.75)
    angles = np.linspace(tip, pi - tip, 400)
    stroke = shapely.LineString(1.75 * np.column_stack([np.cos(angles), np.sin(angles)])).buffer(0.25, 64)
    made = disc(Shape(2, 1.5, 512, round_caps=True), 0.5)
    assert shapely.hausdorff_distance(shapely.union_all(faces_of(made)), stroke) < 0.002


def test_a_full_ring_closes_over_its_caps():
    shape = SHAPES["capped ring"]
    assert area(disc(shape)) == pytest.approx(area(disc(replace(shape, round_caps=False))))


def test_gaps_that_leave_nothing_are_refused():
    assert area(disc(Shape(2, 1, parts=6, gap=0.99))) > 0
    with pytest.raises(FlatworkError, match="leave nothing of 6 parts"):
        Shape(2, 1, parts=6, gap=1)


@every_shape
def test_the_mesh_for_a_keyed_fill_has_every_corner_and_sweeps_to_the_still_disc(shape):
    (faces,) = bands(shape)
    assert len(Plan(shape, picture_on(shape)).whole().polygons.corners) == faces.angle.size
    positions, _ = sweep(shape, faces, 0.618)
    assert shapely.area(shapely.polygons(positions)).sum() == pytest.approx(area(disc(shape, 0.618)))


@every_shape
def test_a_planar_picture_spans_the_diameter(shape):
    made = disc(shape, 0.618)
    assert np.allclose(made.uv, corner_points(made) / (2 * shape.radius) + 0.5)


@pytest.mark.parametrize("name", ["ring", "parts", "capped ring"])
def test_a_polar_picture_runs_along_the_sweep_and_outwards(name):
    shape = SHAPES[name]
    made = disc(shape, 0.9, mapping="POLAR", repeat=3)
    points = corner_points(made)
    expected = np.column_stack([swept_angles(shape, points) / tau, (np.hypot(*points.T) - 1.2) / 0.8])
    assert np.allclose(made.sweep, expected)
    assert np.allclose(made.uv, expected * (3, 1))


def test_the_centre_of_a_fan_lies_halfway_along_each_face():
    made = disc(Shape(1, segments=4))
    assert made.sweep[made.sweep[:, 1] == 0, 0] == pytest.approx([1 / 8, 3 / 8, 5 / 8, 7 / 8])


@every_shape
def test_a_bounded_disc_is_cut_off_at_the_edge_of_its_picture(shape):
    made = disc(shape, 0.9, bounded=True, zoom=0.8, pan=(0.1, -0.05), rotation=0.4)
    square = shapely.affinity.rotate(shapely.box(-1.6, -1.6, 1.6, 1.6), 0.4, use_radians=True)
    uncut = shapely.union_all(faces_of(disc(shape, 0.9)))
    expected = uncut & shapely.affinity.translate(square, 0.4, -0.2)
    assert area(made) == pytest.approx(expected.area)
    assert area(made) < 0.95 * uncut.area
    assert np.abs(made.uv - 0.5).max() == pytest.approx(0.5)


def test_a_disc_that_just_touches_the_edge_of_its_picture_is_not_cut():
    made = disc(Shape(1, segments=8), bounded=True, zoom=1 - 1e-7)
    assert made.polygons.sizes.tolist() == [3] * 8
