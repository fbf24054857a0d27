"""A new kind of step needs only its own classes: it is stored, replayed, scaled, rigged and opened again.

The kind here is a crude bend, of several slight folds side by side. It takes over the stored name of Edges.
"""

from dataclasses import dataclass, replace

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.core.fold import steps
from flatwork.core.fold.move import Move
from flatwork.core.fold.steps import Cut, LineStep, Step
from flatwork.tools.fold.jobs.folding import add_step, adding
from support.fold import right_over, sheet
from support.operators import chosen
from support.scenes import area, points, reopen


@dataclass(frozen=True, eq=False)
class Roll(Move):
    swings: tuple  # each for the final panels, the furthest out first

    def advance(self, start, share):
        for swing in self.swings:
            start = swing.advance(start, share)
        return start

    def carried(self, planned, actual):
        return replace(self, swings=tuple(swing.carried(planned, actual) for swing in self.swings))


@dataclass(frozen=True, eq=False)
class RollCut(Cut):
    swings: tuple


@dataclass(frozen=True, eq=False)
class RollStep(Step):
    kind = "EDGES"
    points = ("a", "b")
    lengths = ("spacing",)

    a: np.ndarray
    b: np.ndarray
    normal: np.ndarray
    angle: float  # these four have a property, and the next two are packed
    spacing: float
    places: np.ndarray

    def cut(self, sheet, thickness):
        right = np.cross(self.b - self.a, self.normal) / np.linalg.norm(self.b - self.a)
        parent, swings = np.arange(sheet.count), []
        for place in self.places[::-1].tolist():
            line = LineStep(*(end + right * place * self.spacing for end in (self.a, self.b)), self.normal, self.angle)
            flap = line.cut(sheet, thickness)
            swings = [for_parts(swing, flap.parent) for swing in swings] + [line.move(flap, thickness)]
            sheet, parent = flap.sheet, parent[flap.parent]
        return RollCut(sheet, parent, flap.moving, tuple(swings))

    def move(self, cut, thickness):
        return Roll(cut.parent, cut.moving, cut.swings)


def for_parts(swing, parent):
    base = int(np.flatnonzero(parent == swing.base)[0])
    return replace(swing, moving=swing.moving[parent], pivot=swing.pivot[parent], shift=swing.shift[parent], base=base)


@pytest.fixture
def rolled(monkeypatch):
    """A sheet whose end is rolled up through three slight folds, after a first step that lifts its other end."""
    monkeypatch.setitem(steps.KINDS, "EDGES", RollStep)
    obj = sheet(4, 1)
    obj.name = "Sheet"
    api.fold(obj, (1, 1, 0), (1, 0, 0), angle=1)
    with adding(obj) as before:
        add_step(obj, before, RollStep(*np.array([(2.0, 0, 0), (2, 1, 0), (0, 0, 1)]), 0.3, 0.5, np.arange(3)))
    return obj


def tip(obj):
    return points(obj)[points(obj)[:, 0].argmax()][[0, 2]]


def expected_tip(angle, scale=1):
    angles, lengths = angle * np.arange(1, 4), np.array([0.5, 0.5, 1])
    return approx(scale * np.array([2 + lengths @ np.cos(angles), lengths @ np.sin(angles)]), abs=1e-4)


def test_it_is_saved_and_follows_its_settings_and_the_slider(rolled, tmp_path):
    assert tip(rolled) == expected_tip(0.3)
    reopen(tmp_path / "a.blend")
    obj = bpy.data.objects["Sheet"]
    obj.flatwork_fold.steps[1].angle = 0.2
    assert tip(obj) == expected_tip(0.2)
    obj.flatwork_fold.steps[1].together, obj.flatwork_fold.progress = True, 1
    assert (tip(obj), area(obj)) == (expected_tip(0.1), approx(4))


def test_its_points_and_lengths_follow_an_applied_scale(rolled):
    rolled.scale *= 2
    chosen(rolled)
    bpy.ops.object.transform_apply()
    rolled.flatwork_fold.steps[1].angle = 0.2
    assert tip(rolled) == expected_tip(0.2, scale=2)


def test_a_rig_plays_it(rolled):
    rig = api.rig_fold(rolled, frames_per_step=2)
    bpy.context.scene.frame_set(4)
    assert tip(rig.children[0]) == expected_tip(0.15)


def test_it_cannot_be_unfolded_and_says_why(rolled):
    with pytest.raises(api.FlatworkError, match="one straight crease"):
        api.unfold(rolled)


def test_a_kind_that_is_not_known_is_passed_over_with_its_cause(monkeypatch):
    right_over(obj := sheet(4, 1), 2)
    monkeypatch.delitem(steps.KINDS, "LINE")
    obj.flatwork_fold.thickness = 0.01
    assert "newer Flatwork" in obj.flatwork_fold.steps[0].problem
