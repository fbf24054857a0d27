"""Reverse, squash and petal folds, and bends. The oracles are the geometry of the traditional bases, and rays."""

from math import cos, pi, radians, sin, sqrt, tan

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.examples.fold import crane
from flatwork.tools.fold.jobs.export_glb import export_glb
from support import layers
from support.fold import crossing_panels, faults, layers_at, panel_faces, right_over, sheet
from support.operators import chosen
from support.scenes import area, points, reopen

THICKNESS = 0.002
BACK = (0, 0, -1)


def where(obj, u, v):
    """The place of a corner of the paper, by its UVs."""
    vertices, faces, uvs = layers.of_object(obj)
    return vertices[np.concatenate(faces)[np.linalg.norm(np.vstack(uvs) - (u, v), axis=1).argmin()]]


def is_sound(obj, size):
    vertices, faces, _ = layers.of_object(obj)
    return not len(layers.crossings(vertices, faces, 1e-4)) and layers.stretches(obj, size) == approx(1, abs=1e-4)


def halves_at(obj, x, y):
    """From the bottom up: a for the strip's half that stayed, b for the other, and a prime for their far end."""
    uv = obj.data.uv_layers[0].data
    middles = [np.mean([uv[i].uv for i in face.loop_indices], axis=0) for _, face in layers_at(obj, x, y)]
    return " ".join("ab"[int(v > 0.5)] + "'" * int(u > 0.55) for u, v in middles)


@pytest.fixture
def strip():
    """4 long and 1 wide, with its folded edge along y = 1."""
    obj = sheet(4, 2, thickness=THICKNESS)
    api.fold(obj, (4, 1), (0, 1))
    return obj


@pytest.mark.parametrize(
    ("method", "start", "tip", "spot", "pile"),
    [
        ("INSIDE_REVERSE", (3, 0), (2, -1), (2.2, 0.3), "a a' b' b"),
        ("OUTSIDE_REVERSE", (1, 0), (2, 3), (1.5, 0.8), "a' a b b'"),
    ],
)
def test_a_reverse_fold_turns_the_tip_in_or_out(strip, method, start, tip, spot, pile):
    api.fold(strip, start, (2, 1), method=method)
    assert (where(strip, 1, 0.5)[:2], halves_at(strip, *spot)) == (approx(tip, abs=1e-5), pile)
    assert (is_sound(strip, (4, 2)), faults(strip)) == (True, [])


def test_a_line_square_to_the_edge_makes_either_kind_and_the_method_can_be_changed(strip):
    api.fold(strip, (3, 0), (3, 1), method="INSIDE_REVERSE")
    piles = []
    for strip.flatwork_fold.steps[1].method in ("INSIDE_REVERSE", "OUTSIDE_REVERSE", "SIMPLE"):
        piles.append(halves_at(strip, 2.5, 0.5))
    assert piles == ["a a' b' b", "a' a b b'", "a b b' a'"]


@pytest.mark.parametrize(
    ("line", "options", "cause"),
    [
        (((1, 0), (2, 1)), {"method": "INSIDE_REVERSE"}, "Choose Outside Reverse"),
        (((3, 0), (2, 1)), {"method": "OUTSIDE_REVERSE"}, "Choose Inside Reverse"),
        (((3.5, 0), (4, 0.5)), {"method": "INSIDE_REVERSE"}, "needs a flap with a folded edge"),
        (((3.5, 0), (4, 0.5)), {"method": "SQUASH"}, "needs a flap with a folded edge"),
        (((3, 0), (3, 1)), {"method": "PETAL"}, "a folded edge at each end"),
        (((5, 0), (5, 1)), {"method": "SQUASH"}, "Nothing lies on the moving side"),
        (((3, 0), (3, 1)), {"method": "SQUASH", "radius": 0.1}, "Only a simple fold"),
        (((3, 0), (3, 1)), {"method": "SINK"}, "method must be"),
        (((3, 0), (3, 1)), {"radius": -1}, "radius must be"),
        (((3, 0), (3, 1)), {"angle": 4}, "angle must be"),
        (((1, 0), (1, 1)), {"radius": 0.02, "angle": 200}, "no room"),
    ],
)
def test_what_cannot_be_made_is_refused_with_its_cause(strip, line, options, cause):
    before = points(strip)
    with pytest.raises(api.FlatworkError, match=cause):
        api.fold(strip, *line, **options)
    assert (points(strip), len(strip.flatwork_fold.steps)) == (approx(before), 1)


def test_a_squash_lays_the_folded_edge_along_its_hinge(strip):
    api.fold(strip, (3, 0), (3, 1), method="SQUASH")
    corners = [where(strip, 1, v)[:2] for v in (0, 0.5, 1)]
    assert np.array(corners) == approx(np.array([(4, 0), (3, 0), (2, 0)]), abs=1e-5)
    assert (halves_at(strip, 2.7, 0.2), halves_at(strip, 3.3, 0.2)) == ("a b b' b'", "a a'")
    assert (is_sound(strip, (4, 2)), faults(strip)) == (True, [])


def square_base(columns=1):
    """Its closed corner is at (1, 1), and the paper's four corners are at the origin."""
    obj = sheet(2, 2, columns, columns, thickness=THICKNESS)
    api.fold(obj, (2, 0), (0, 2))
    api.fold(obj, (1, 1), (0, 0))
    api.fold(obj, (0, 0), (1, 1), method="SQUASH")
    api.fold(obj, (1, 1), (0, 0), method="SQUASH", normal=BACK)
    return obj


@pytest.mark.parametrize(("columns", "miss"), [(1, 0), (1, 0.03), (5, -0.02)])
def test_two_squashes_and_a_petal_make_the_square_base_and_half_a_bird_base(columns, miss):
    obj = square_base(columns)
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    assert np.array([where(obj, *own)[:2] for own in corners]) == approx(0, abs=1e-5)
    waist = tan(pi / 8)
    api.fold(obj, (waist + miss, 1), (1, waist), method="PETAL")
    assert max(where(obj, *own)[0] for own in corners) == approx(sqrt(2), abs=1e-4)
    assert (is_sound(obj, 2), faults(obj)) == (True, [])
    for obj.flatwork_fold.progress in (2.5, 4.3, 4.8):
        assert layers.stretches(obj, 2) == approx(1, abs=1e-3)


@pytest.mark.parametrize("miss", [0, 0.01, -0.01])
@pytest.mark.thorough
def test_a_squash_and_a_petal_on_the_square_base_make_a_quarter_of_a_frog_base(miss):
    obj = square_base()
    api.fold(obj, (0, 0.001), (1, 1 - miss / 10), method="SQUASH")
    api.fold(obj, (0 + miss, 1 + miss), (1, 0), method="PETAL", at=(0.4, 0.41))
    # The middle of the paper's edge was 1 from the closed corner, and is now mirrored in the line half way along.
    tips = [where(obj, *own)[:2] for own in ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))]
    assert max(tips, key=sum) == approx([sqrt(0.5)] * 2, abs=1e-4)
    assert (is_sound(obj, 2), faults(obj)) == (True, [])


@pytest.mark.thorough
def test_a_flap_of_four_layers_opens_at_its_middle_and_is_rigid_on_the_way():
    obj = sheet(4, 4, thickness=THICKNESS)
    api.fold(obj, (4, 3.2), (0, 3.2))
    api.fold(obj, (0, 0.8), (4, 0.8))
    api.fold(obj, (4, 2), (0, 2))
    with pytest.raises(api.FlatworkError, match="Choose Inside Reverse"):
        api.fold(obj, (3, 1), (2, 2), method="OUTSIDE_REVERSE")
    api.fold(obj, (1, 1), (2, 2), method="OUTSIDE_REVERSE")
    assert (is_sound(obj, 4), faults(obj)) == (True, [])
    for obj.flatwork_fold.progress in np.linspace(3, 4, 14):
        assert layers.stretches(obj, 4) == approx(1, abs=1e-3)


@pytest.mark.thorough
def test_a_roll_of_many_turns_is_exported(tmp_path):
    right_over(obj := sheet(4, 1, thickness=THICKNESS), 0.5, radius=0.1, angle=20 * pi)
    assert export_glb(obj, tmp_path / "a.glb", frames_per_step=2).stat().st_size > 10_000


def test_a_step_by_hand_follows_its_line_a_scale_and_a_reopened_file(strip, tmp_path):
    strip.name = "Strip"
    chosen(strip)
    bpy.ops.flatwork.fold(a=(3, 0, 0), b=(2, 1, 0), method="INSIDE_REVERSE")
    reopen(tmp_path / "a.blend")
    chosen(obj := bpy.data.objects["Strip"])
    obj.scale *= 2
    bpy.ops.object.transform_apply()
    obj.flatwork_fold.thickness = THICKNESS
    assert (where(obj, 1, 0.5)[:2], faults(obj)) == (approx((4, -2), abs=1e-4), [])
    obj.flatwork_fold.steps[0].mute = True
    assert "needs a flap" in obj.flatwork_fold.steps[1].problem


@pytest.mark.thorough
def test_the_crane_is_made_of_drawn_steps_and_its_body_keeps_still_while_its_head_is_folded():
    obj = crane()
    settings = obj.flatwork_fold
    assert ({step.kind for step in settings.steps}, faults(obj), layers.crossings_in_space(obj)) == ({"LINE"}, [], [])
    assert layers.stretches(obj, 2 * sqrt(2)) == approx(1, abs=1e-4)
    left, right = sorted(
        (where(obj, *own) for own in ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))), key=lambda own: own[2]
    )[::3]
    assert (right[2] - left[2], left[:2]) == (
        approx(2 * 0.816 * sin(radians(68)), abs=0.04),
        approx(right[:2], abs=0.02),
    )

    settings.progress = 12
    before = np.array([where(obj, *own) for own in ((0.5, 0.5), (0.5, 0), (0.5, 1), (1, 0.5), (0, 0.5))])
    settings.progress = 12.5
    after = np.array([where(obj, *own) for own in ((0.5, 0.5), (0.5, 0), (0.5, 1), (1, 0.5), (0, 0.5))])
    assert (np.linalg.norm((after - before)[:, :2], axis=1) > 1e-4).sum() == 1


@pytest.mark.parametrize(("angle", "columns"), [(pi, 1), (1.0, 7), (-2.0, 1)])
def test_a_bend_wraps_a_cylinder_and_goes_on_straight_at_its_true_length(angle, columns):
    right_over(obj := sheet(4, 1, columns, 1, thickness=THICKNESS), 1, radius=0.3, angle=angle)
    turn, side = abs(angle), np.sign(angle)
    tail = 3 - 0.3 * turn
    tip = 1 + 0.3 * sin(turn) + tail * cos(turn), 0, side * (0.3 * (1 - cos(turn)) + tail * sin(turn))
    assert (where(obj, 1, 0), area(obj), faults(obj)) == (approx(tip, abs=5e-4), approx(4, rel=1e-5), [])
    vertices, faces, uvs = layers.of_object(obj)
    along = 4 * np.vstack(uvs)[:, 0] - 1
    on_curve = vertices[np.concatenate(faces)[(along > 0) & (along < 0.3 * turn - 1e-3)]]
    assert np.hypot(on_curve[:, 0] - 1, on_curve[:, 2] - 0.3 * side) == approx(0.3, abs=3e-4)
    assert len(panel_faces(obj)) == len(obj.data.polygons)
    is_curved = [1 < 4 * own[:, 0].mean() < 1 + 0.3 * turn for own in uvs]
    assert [face.use_smooth for face in obj.data.polygons if is_curved[face.index]] == [True] * sum(is_curved)
    assert not any(edge.use_edge_sharp for edge in obj.data.edges)


@pytest.mark.parametrize("doubled", [False, True])
@pytest.mark.thorough
def test_a_roll_has_its_turns_a_thickness_apart_and_rolls_without_crossing(doubled):
    obj = sheet(4, 1, thickness=0.01)
    if doubled:
        api.fold(obj, (4, 0.7), (0, 0.7))
    right_over(obj, 0.5, radius=0.2, angle=20 * pi)
    heights = [height for height, _ in layers_at(obj, 0.51, 0.5) if height < 0.2]
    assert np.diff(heights) == approx(np.full(len(heights) - 1, 0.01), abs=4e-4)
    assert (len(heights) >= 3 + 3 * doubled, faults(obj)) == (True, [])
    reach = []
    for left in (0, 0.3, 0.6, 0.9):
        obj.flatwork_fold.progress = 1 + doubled - left
        reach.append(points(obj)[:, 0].max())
        assert (crossing_panels(obj), points(obj)[:, 2].max() < 0.45) == ([], True)
    assert reach == sorted(reach)


def test_a_radius_can_be_given_later_and_a_rig_plays_the_bend():
    right_over(obj := sheet(4, 1, thickness=THICKNESS), 1)
    step = obj.flatwork_fold.steps[0]
    step.angle = 5
    assert step.angle == approx(pi)
    step.radius = 0.25
    assert (points(obj)[:, 2].max(), step.title) == (approx(0.5), "Bend")
    skin = api.rig_fold(obj, frames_per_step=4).children[0]
    bpy.context.scene.frame_set(3)
    obj.flatwork_fold.progress = 0.5
    assert points(skin) == approx(points(obj), abs=1e-5)


def test_a_tail_that_would_run_through_its_roll_has_a_warning():
    right_over(obj := sheet(4, 1, thickness=THICKNESS), 1, radius=0.1, angle=5.5)
    assert faults(obj) == ["The paper passes through itself."]
