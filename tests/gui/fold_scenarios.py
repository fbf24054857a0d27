"""The fold tool, used through the window by simulated input. Each test starts in the factory scene."""

import bpy
import numpy as np
import window as user
from pytest import approx
from window import active, without_cube

from support.acceptance import check_folded_three_times, picture_sheet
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

    yield from user.press("flatwork.unfold")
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
