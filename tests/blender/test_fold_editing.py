"""Naming, reordering and inserting steps, changing several at once, and what the viewport marks on a sheet."""

from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.core.fold.diagram import FLAT, MOUNTAIN, UNASSIGNED, VALLEY
from flatwork.core.messages import Message
from flatwork.host.sheets.shown import shown_by
from flatwork.host.storage import message_in, put_message
from flatwork.tools.fold.data import creases
from flatwork.tools.fold.ui import marks
from flatwork.tools.fold.ui.guides import Guides
from support.cartons import TRAY, names, select_hinge, squares, tray
from support.fold import left_over, letters_at, right_over, sheet
from support.operators import chosen, state
from support.scenes import points, reopen


def middle(obj, panel):
    return obj.data.polygons[list(TRAY).index(panel)].center[:]


def tick(obj, *wanted):
    for step in obj.flatwork_fold.steps:
        step.select = step.name in wanted


def titles(obj):
    return [step.title for step in obj.flatwork_fold.steps]


def test_a_step_without_a_name_is_called_by_its_place_whatever_its_order():
    obj = tray()
    steps = obj.flatwork_fold.steps
    for step in steps:
        step.title = ""
    steps[0].angle = -1
    expected = ["Left, Mountain", "Right, Valley", "Lower, Valley", "Upper 1, Valley", "Upper 2, Valley"]
    assert titles(obj) == expected
    steps[3].mute = True
    bpy.ops.flatwork.move_fold_step(direction="UP")
    assert titles(obj) == [expected[number] for number in (0, 1, 2, 4, 3)]


def test_a_name_is_saved_with_its_template_until_it_is_typed_over(tmp_path):
    put_message(tray().flatwork_fold.steps[0], "name", Message("Dust Flap {}", 2))
    reopen(tmp_path / "a.blend")
    step = bpy.data.objects["Tray"].flatwork_fold.steps[0]
    step.title = step.title  # as leaving the field does
    assert (step.title, message_in(step, "name").template) == ("Dust Flap 2", "Dust Flap {}")
    step.title = "Ear"
    assert (step.name, step.title) == ("Ear", "Ear")


def test_the_order_of_the_steps_is_the_order_of_the_layers():
    obj = sheet(4, 1, 4, 1, thickness=0.01)
    right_over(obj, 3)
    left_over(obj, 1.5)
    assert letters_at(obj, 2.2) == "CDA"
    bpy.ops.flatwork.move_fold_step(direction="UP")
    assert (letters_at(obj, 2.2), obj.flatwork_fold.active_step) == ("CAD", 0)
    before = state()
    with pytest.raises(RuntimeError, match="No step comes before"):
        bpy.ops.flatwork.move_fold_step(direction="UP")
    assert state() == before


def test_an_unfold_follows_its_step_and_is_marked_while_it_comes_first():
    obj = tray(thickness=0)
    settings = obj.flatwork_fold
    api.unfold(obj, 4)
    settings.active_step = 4
    bpy.ops.flatwork.move_fold_step(direction="UP")
    assert (settings.steps[5].title, middle(obj, "lid")) == ("Unfold 4", approx((0, 0.5, 1.5), abs=1e-6))
    settings.active_step = 5
    for direction, is_marked in (("UP", False), ("UP", True), ("DOWN", False)):
        bpy.ops.flatwork.move_fold_step(direction=direction)
        assert bool(settings.steps[settings.active_step].problem) == is_marked


def test_steps_that_go_together_are_passed_as_one_and_stay_linked():
    obj = tray()
    steps = obj.flatwork_fold.steps
    steps[1].together = steps[2].together = True

    def linked():
        return [step.name for step in steps if step.together]

    tick(obj, "back", "lid")
    bpy.ops.flatwork.move_fold_step(direction="UP")
    assert (names(obj), linked()) == (["back", "lid", "left", "right", "front"], ["right", "front"])
    tick(obj, "left")
    bpy.ops.flatwork.move_fold_step(direction="DOWN")
    assert (names(obj)[2:], linked()) == (["right", "left", "front"], ["left", "front"])
    tick(obj, "back", "right")
    bpy.ops.flatwork.remove_fold_step()
    assert (names(obj), linked()) == (["lid", "left", "front"], ["front"])


def test_the_interface_changes_all_ticked_steps_and_a_script_one():
    obj = tray(thickness=0)
    left, right, front, *_ = steps = obj.flatwork_fold.steps
    tick(obj, "left", "right")
    right.ticked_angle, right.ticked_duration, front.ticked_angle = pi / 6, 2, 0
    assert [middle(obj, name)[2] for name in ("left", "right", "front")] == approx([0.25, 0.25, 0], abs=1e-6)
    assert [step.duration for step in steps] == [2, 2, 1, 1, 1]
    left.angle = 0
    assert [middle(obj, name)[2] for name in ("left", "right")] == approx([0, 0.25], abs=1e-6)
    obj.flatwork_fold.any_ticked = True
    left.ticked_mute = True
    assert np.ptp(points(obj)[:, 2]) == 0


@pytest.mark.parametrize("progress", [0.6, 1, 1.4])
def test_a_line_is_inserted_on_the_sheet_as_it_shows(progress):
    obj = sheet(4, 1)
    settings = obj.flatwork_fold
    right_over(obj, 3, angle=pi / 2)
    left_over(obj, 1, angle=pi / 2)
    api.unfold(obj)
    settings.progress = progress
    api.fold(obj, (3, 0, 0.5), (3, 1, 0.5), normal=(-1, 0, 0), angle=pi / 2, insert=True)
    assert (settings.progress, settings.active_step, settings.steps[3].opens) == (2, 1, 2)
    assert points(obj)[points(obj)[:, 2] > 0.4, 0].min() == approx(2.5, abs=1e-6)
    assert not any(step.problem for step in settings.steps)

    settings.progress = 1
    left_over(obj, 0.5, angle=0.25)
    assert (settings.steps[4].angle, settings.progress) == (0.25, 5)


def test_selected_edges_are_inserted_though_a_later_line_divides_them():
    obj = squares(TRAY.values(), thickness=0)
    settings = obj.flatwork_fold
    select_hinge(obj, "left")
    api.fold_along_edges(obj)
    api.fold(obj, (0, 0, 0), (0, 1, 0), angle=0.25)
    settings.progress = 1

    def select(axis, value):
        at = points(obj)[:, axis]
        obj.data.edges.foreach_set("select", [np.allclose(at[list(e.vertices)], value) for e in obj.data.edges])

    select(0, 0)
    before = state()
    with pytest.raises(api.FlatworkError, match="A later step makes"):
        api.fold_along_edges(obj, insert=True)
    assert state() == before
    select(1, -0.5)
    bpy.ops.flatwork.fold_along_edges(angle=1, insert=True)
    assert [step.angle for step in settings.steps] == approx([pi / 2, 1, 0.25])
    assert (settings.progress, points(obj)[:, 1].min()) == (2, approx(-0.5 - np.cos(1)))


def test_selected_faces_are_inserted_unless_a_later_step_cuts_them_out():
    obj = sheet(4, 2, 1, 2)
    left_over(obj, 1, angle=1)
    obj.flatwork_fold.progress = 0
    obj.data.polygons.foreach_set("select", [face.center.y < 1 and face.center.x > 1 for face in obj.data.polygons])
    with pytest.raises(api.FlatworkError, match="a later step"):
        right_over(obj, 3, layers="SELECTED", insert=True)
    obj.data.polygons.foreach_set("select", [face.center.y < 1 for face in obj.data.polygons])
    right_over(obj, 3, angle=pi / 2, layers="SELECTED", insert=True)
    assert points(obj)[points(obj)[:, 2] > 0.5].max(axis=0) == approx((3, 1, 1))


def test_each_panel_leads_to_the_step_that_it_hangs_on():
    obj = tray()
    api.unfold(obj, 4)
    shown = shown_by(obj)
    found = [shown.flaps.steps_of(panel) for panel in shown.state.sheet.panel]
    assert found == [[], [0], [1], [2], [3], [4, 5]]


def test_marks_lie_on_the_mesh_at_its_progress(tmp_path):
    tray(thickness=0).flatwork_fold.steps[0].angle = -1
    reopen(tmp_path / "a.blend")
    obj = bpy.data.objects["Tray"]
    assert len(marks.folded_creases(obj.data, obj.flatwork_fold.source, shown_by(obj))[VALLEY]) == 4
    obj.flatwork_fold.progress = 4
    lines = marks.folded_creases(obj.data, obj.flatwork_fold.source, shown_by(obj))
    assert lines[MOUNTAIN].mean(axis=1) == approx(np.array([(-0.5, 0, 0)]))
    flap = marks.flap(obj.data, shown_by(obj), 3)
    middles = [part.reshape(-1, 3).mean(axis=0) for part in (flap.hinge, flap.hinged, flap.carried)]
    assert np.array(middles) == approx(np.array([(0, 0.5, 0), (0, 0.5, 0.5), (0, 0.5, 1.5)]), abs=1e-6)


def test_a_flat_sheet_shows_the_creases_that_it_was_assigned():
    mesh = sheet(4, 1, 4, 1).data
    across = [{1: MOUNTAIN, 2: FLAT}.get(sum(mesh.vertices[v].co.x for v in e.vertices) / 2, 0) for e in mesh.edges]
    creases.put_assignments(mesh, np.array(across))
    found = {sense: lines[:, 0, 0].tolist() for sense, lines in marks.flat_creases(mesh).items()}
    assert found == {MOUNTAIN: [1], UNASSIGNED: [3], VALLEY: []}


def test_handles_lie_on_the_paper_wherever_other_steps_and_the_object_have_taken_it():
    obj = sheet(4, 1)
    obj.scale = (2, 2, 2)
    right_over(obj, 4, angle=pi / 2)
    api.fold(obj, (4, 0, 3), (4, 2, 3), normal=(-1, 0, 0), angle=pi / 2)
    obj.flatwork_fold.steps[0].angle, obj.location.z = -pi / 2, 10
    chosen(obj)
    step = obj.flatwork_fold.steps[1]
    guides = Guides.of(obj, shown_by(obj), 1)
    assert guides.on_line(np.array([step.a, step.b])) == approx(np.array([(4, 0, 7), (4, 2, 7)]), abs=1e-5)
    assert guides.on_arc(np.array([0, step.angle])) == approx(np.array([(4, 1, 6), (5, 1, 7)]), abs=1e-5)
