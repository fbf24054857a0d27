"""The fold tool, used through the window by simulated input. Each test starts in the factory scene."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
import window as user
from mathutils import Euler
from pytest import approx
from window import active, without_cube

from flatwork import api
from support.acceptance import check_folded_three_times, picture_sheet
from support.cartons import tray
from support.data import shared
from support.operators import chosen
from support.scenes import points


def test_a_sheet_is_folded_three_times_by_drawn_lines():
    without_cube()
    sheet = picture_sheet()
    bpy.ops.ed.undo_push()
    yield from user.show_panel("fold")
    yield from user.look_down((2.6, 2), 9)
    yield from user.tap("TAB")
    yield from user.tap("A")
    yield from user.press("gesture='CREASE'")
    yield from user.drag(user.place((2, 0)), user.place((2, 4)))
    yield from user.press("gesture='DRAG'", 0.7)
    yield from user.drag(user.place((0, 4)), user.place((0, 0)))
    yield from user.press("gesture='CREASE'")
    yield from user.drag(user.place((1, 0)), user.place((2, 1)), "fold_preview")
    yield from user.screenshot("fold")
    assert sheet.mode == "EDIT"

    yield from user.tap("Z", ctrl=True)
    assert len(active().flatwork_fold.steps) == 2
    yield from user.tap("Z", ctrl=True, shift=True)
    yield from user.tap("TAB")
    check_folded_three_times(active())
    active().flatwork_fold.progress = 2.5
    assert not active().flatwork_fold.problem


def test_a_cancelled_fold_changes_nothing():
    without_cube()
    sheet = picture_sheet()
    yield from user.show_panel("fold")
    yield from user.press("flatwork.fold")
    yield from user.click(user.place((2, 0)))
    yield from user.tap("ESC", user.place((2, 3)))
    assert (len(sheet.data.polygons), len(user.window().modal_operators)) == (1, 0)


def test_factory_scene_fold():
    yield from user.show_panel("fold")
    yield from user.press("flatwork.fold")
    yield from user.drag(user.place((0.3, -0.7, 1)), user.place((0.5, 0.7, 1)), "factory_fold_preview")
    yield from user.screenshot("factory_fold")
    assert len(active().flatwork_fold.steps) == 1
    assert 1 < points(active())[:, 2].max() < 1.01


def test_the_fold_tool_folds_again_and_again_with_typed_values():
    without_cube()
    sheet = picture_sheet()
    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    yield from user.show_panel("fold")
    user.region().data.view_location, user.region().data.view_distance = (2.5, 3, 0), 11
    yield from user.take_tool("flatwork.fold_tool")
    yield from user.drag(user.place((2, 0)), user.place((2, 4)))
    end = user.place((0, 2))
    yield from user.click(user.place((2, 2)))
    yield from user.move(end)
    yield from user.type_in("90", end)
    yield from user.tap("TAB", end)
    yield from user.type_in("75", end)
    yield from user.screenshot("fold_typed")
    yield from user.tap("RET", end)
    assert points(sheet).max(axis=0) == approx((2, 3.25, 0.75), abs=0.02)

    yield from user.press("flatwork.unfold", 0.45)
    assert points(sheet).max(axis=0) == approx((2, 4, 0), abs=0.02)
    yield from user.press("remove_fold_step", 0.7)
    assert [step.angle for step in sheet.flatwork_fold.steps] == approx([np.pi, np.pi / 2])
    yield from user.screenshot("fold_steps")
    yield from user.take_tool("builtin.select_box")


def test_adjust_last_operation_replaces_a_fold_in_edit_mode():
    without_cube()
    picture_sheet()
    bpy.ops.ed.undo_push()
    yield from user.show_panel("fold")
    yield from user.look_down((2.6, 2), 9)
    yield from user.tap("TAB")
    yield from user.press("gesture='CREASE'")
    yield from user.drag(user.place((2, 0)), user.place((2, 4)))
    bpy.context.window_manager.operators[-1].angle = np.pi / 2
    with user.viewport():
        bpy.ops.ed.undo_redo()
    yield from user.tap("TAB")
    assert (len(active().flatwork_fold.steps), points(active())[:, 2].max()) == (1, approx(2, abs=0.01))


def test_keys_flip_a_fold_and_a_refusal_is_drawn_where_it_tears():
    without_cube()
    sheet = picture_sheet()
    yield from user.show_panel("fold")
    yield from user.look_down((2.6, 2), 9)
    yield from user.press("gesture='CREASE'")
    yield from user.click(user.place((2, 0)))
    for key in "FV":
        yield from user.tap(key, user.place((2, 4)))
    yield from user.click(user.place((2, 4)))
    assert points(sheet).min(axis=0) == approx((2, 0, -0.004), abs=0.003)

    yield from user.press("gesture='CREASE'")
    yield from user.click(user.place((3, 4)))
    yield from user.tap("L", user.place((3, 0)))
    shot = yield from user.screenshot("fold_refused")
    red, green, _ = max(
        (user.colour(shot, (2 + step, 3)) for step in (-0.01, 0, 0.01)), key=lambda rgb: rgb[0] - rgb[1]
    )
    assert red > 2 * green + 40
    yield from user.tap("ESC")


def look_from_above(centre, distance):
    view = user.region().data
    view.view_perspective, view.view_rotation = "PERSP", Euler((0.9, 0, 0.5)).to_quaternion()
    view.view_location, view.view_distance = centre, distance
    yield from user.wait()


def test_creases_show_and_a_click_chooses_a_flaps_step():
    without_cube()
    settings = tray().flatwork_fold
    settings.solid, settings.progress, settings.steps[1].name = True, 1, ""
    bpy.ops.ed.undo_push()
    yield from user.show_panel("fold")
    yield from look_from_above((0.8, 0.8, 0), 7)
    yield from user.click(user.place((0.2, 1.2)))
    assert (settings.active_step, active().select_get()) == (3, True)
    shot = yield from user.screenshot("fold_flap")

    def warmth(point):
        red, _, blue = user.colour(shot, point)
        return red - blue

    assert warmth((0.25, 1.2)) > warmth((0.25, 2.2)) + 8 > warmth((0.25, -1.2)) + 16
    assert min(warmth((0.5 + aside, 0.2, 0.005)) for aside in (-0.01, 0, 0.01)) < -60
    yield from user.tap("Z", ctrl=True)
    assert active().flatwork_fold.active_step == 4
    for tool, point, step in (("select", (1.2, 0.2), 1), ("move", (-0.2, 2.2), 4), ("select_box", (0, -1.2), 2)):
        yield from user.take_tool(f"builtin.{tool}")
        yield from user.click(user.place(point))
        assert active().flatwork_fold.active_step == step, tool
        yield from user.click(user.place((-2, -1)))
        assert not active().select_get(), tool
        active().select_set(True)

    active().flatwork_fold.progress, active().flatwork_fold.active_step = 5, 3
    shot = yield from user.screenshot("fold_closed")
    assert abs(warmth((0.2, -0.5, 0.8))) < 5  # the flap is behind this wall
    assert warmth((0.2, -0.2, 1)) > 6
    user.area().spaces.active.overlay.show_overlays = False
    shot = yield from user.screenshot("fold_no_overlay")
    assert abs(warmth((0.2, -0.2, 1))) < 5


def test_handles_drag_an_angle_and_a_line_and_a_fold_is_drawn_part_way():
    without_cube()
    sheet = picture_sheet()
    api.fold(sheet, (3, 0, 0), (3, 4, 0), angle=np.pi / 2)
    chosen(sheet)
    bpy.ops.ed.undo_push()
    yield from look_from_above((2, 2, 0), 10)
    yield from user.drag(user.place((3, 2, 1)), user.place((3.866, 2, 0.5)), "fold_angle_handle")
    assert np.degrees(sheet.flatwork_fold.steps[0].angle) == approx(30, abs=2)
    yield from user.drag(user.place((3, 0)), user.place((2, 0)), "fold_line_handle")
    assert sheet.flatwork_fold.steps[0].a[:] == approx((2, 0, 0), abs=0.03)
    yield from user.tap("Z", ctrl=True)
    settings = active().flatwork_fold
    assert (*settings.steps[0].a, points(active())[:, 2].max()) == approx((3, 0, 0, 0.5), abs=0.04)

    start, end = user.place((3.866, 2, 0.5)), user.place((3, 2, 1))
    yield from user.move(start)
    yield from user.send("LEFTMOUSE", "PRESS", start)
    yield from user.move(end)
    assert points(active())[:, 2].max() > 0.9
    yield from user.tap("ESC", end)
    yield from user.send("LEFTMOUSE", "RELEASE", end)
    assert points(active())[:, 2].max() == approx(0.5, abs=0.04)

    settings.progress = 0.3
    with user.viewport():
        bpy.ops.flatwork.fold("INVOKE_DEFAULT")
    yield from user.drag(user.place((1, 3)), user.place((1, 1)))
    assert ([round(step.a[0]) for step in settings.steps], settings.progress) == ([1, 3], 1)


def test_the_animate_button_updates_its_rig():
    without_cube()
    sheet = tray()
    with user.viewport():
        bpy.ops.flatwork.rig_fold("INVOKE_DEFAULT", frames_per_step=2)
    rig = active()
    yield from user.show_panel("fold")
    sheet.flatwork_fold.steps[0].duration = 3
    yield from user.press("flatwork.rig_fold")
    assert (active(), len(bpy.data.armatures), rig.animation_data.action.frame_range[1]) == (rig, 1, 15)
    with TemporaryDirectory() as folder, user.viewport():
        bpy.ops.flatwork.export_fold_glb(filepath=f"{folder}/tray", frames_per_step=1)
        assert Path(folder, "tray.glb").read_bytes().count(b'"skin":') == 1
    yield from user.screenshot("fold_rig")
    assert (len(bpy.data.scenes), active()) == (1, rig)


def test_a_squash_is_drawn_with_its_preview_and_a_corner_is_curled():
    without_cube()
    sheet = picture_sheet()
    api.fold(sheet, (4, 2), (0, 2))
    yield from user.show_panel("fold")
    yield from user.look_down((2.6, 1.6), 9)
    yield from user.press("gesture='CREASE'")
    for _ in range(3):
        yield from user.tap("M", user.place((2, 0)))
    yield from user.drag(user.place((2, 0)), user.place((2, 2)), "squash_preview")
    yield from user.screenshot("squash")
    assert [(step.method, step.problem) for step in sheet.flatwork_fold.steps] == [("SIMPLE", ""), ("SQUASH", "")]

    with user.viewport():
        bpy.ops.flatwork.fold("INVOKE_DEFAULT", radius=0.2, angle=2.6, layers="FLAP")
    yield from user.drag(user.place((3, -0.2)), user.place((3, 0.9)), "curl_preview")
    yield from user.screenshot("curl")
    assert (sheet.flatwork_fold.steps[2].title, points(sheet)[:, 2].max() > 0.4) == ("Bend", True)


def test_a_large_pattern_shows_its_progress_and_esc_leaves_it_flat():
    without_cube()
    sheet = api.import_fold(shared("patterns/077_ku_Lobster_1-8b.fold"))
    yield from user.show_panel("fold")
    yield from user.look_down((0.6, 0.5), 2)
    with user.viewport():
        assert bpy.ops.flatwork.assemble("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from user.tap("ESC")
    assert (len(sheet.flatwork_fold.steps), len(user.window().modal_operators)) == (0, 0)

    yield from user.press("flatwork.assemble", 0.7)
    while user.window().modal_operators:
        yield
    yield from user.screenshot("pattern")
    assert [step.kind for step in sheet.flatwork_fold.steps] == ["COLLAPSE"]


def test_the_panels_of_an_impossible_pattern_are_marked_in_red():
    without_cube()
    api.import_fold(shared("patterns/impossible/001_ku_Bad_Twist.fold"))
    yield from user.show_panel("fold")
    yield from user.look_down((0.6, 0.5), 2)
    shots = []
    for _ in range(2):
        shot = yield from user.screenshot("impossible")
        shots.append(user.colour(shot, (0.5, 2 / 7)))
        with user.viewport(), suppress(RuntimeError):
            bpy.ops.flatwork.assemble()
    assert [red > 200 and blue < 100 for red, _, blue in (own[:3] for own in shots)] == [False, True]
