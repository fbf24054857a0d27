"""Dropping a dieline, as a packaging designer would."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

import bpy
import numpy as np
import window as user
from pytest import approx
from window import active, without_cube

from flatwork.formats import png
from support.data import ROOT
from support.dielines import CREASE, CUT, svg


def drop(file):
    with user.viewport():
        bpy.ops.wm.drop_import_file("INVOKE_DEFAULT", True, directory=str(file.parent), files=[{"name": file.name}])
    yield from user.wait()
    yield from user.tap("D", user.place((0, 0, 0)))  # Blender offers its own SVG importer too
    yield from user.wait()


def count(shot, channel):
    """How many pixels of the viewport are of one strong colour."""
    region = user.region()
    shot = shot[region.y : region.y + region.height, region.x + 100 : region.x + region.width - 350].astype(int)
    return int((2 * shot[..., channel] - shot.sum(axis=2) > 90).sum())


def test_a_dropped_dieline_and_the_artwork_beside_it_become_a_printed_carton():
    without_cube()
    file = Path(shutil.copy(ROOT / "docs/carton.svg", mkdtemp()))
    file.with_name("carton-artwork.png").write_bytes(png.encode(np.full((16, 21, 3), (0, 0, 255), np.uint8)))
    yield from user.show_panel("fold")
    yield from user.move(middle := user.place((0, 0, 0)))
    yield from drop(file)
    yield from user.screenshot("dieline_dialog")
    yield from user.tap("RET", middle)
    yield from user.until(active)
    yield from user.wait(12)
    assert sorted(active().dimensions) == approx([0.04, 0.06, 0.08], abs=0.003)
    assert count((yield from user.screenshot("dieline_carton")), 2) > 20_000

    with user.viewport():
        last = bpy.context.window_manager.operators[-1]
        assert {group.name: group.role for group in last.groups} == {"cut": "CUT", "creases": "CREASE"}
        last.groups["creases"].role, last.assemble = "VALLEY", False
        assert bpy.ops.ed.undo_redo() == {"FINISHED"}
    yield from user.press("flatwork.assemble", across=0.7)
    assert {round(np.degrees(step.angle)) for step in active().flatwork_fold.steps} == {90}


def test_a_gap_that_is_too_wide_is_marked_until_the_scene_changes():
    without_cube()
    outline = [(50, 0), (60, 0), (60, 40), (0, 40), (0, 0), (40, 0)]
    file = svg(Path(mkdtemp(), "open.svg"), (CUT, [outline]), (CREASE, [[(30, 0), (30, 40)]]))
    user.area().spaces.active.overlay.show_axis_x = False
    yield from user.move(middle := user.place((0, 0, 0)))
    yield from drop(file)
    yield from user.tap("RET", middle)
    yield from user.tap("ESC")
    shot = yield from user.screenshot("dieline_refused")
    assert (count(shot, 0) > 200, len(bpy.data.meshes)) == (True, 1)
    bpy.data.objects["Light"].location.x += 1
    assert count((yield from user.screenshot("dieline_cleared")), 0) < count(shot, 0) / 2
