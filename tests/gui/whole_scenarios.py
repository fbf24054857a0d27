"""The add-on as a whole, used through the window by simulated input. Each test starts in the factory scene."""

import itertools
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
import window as user
from bl_ui.space_toolsystem_common import ToolSelectPanelHelper
from pytest import approx
from window import without_cube

from flatwork import api
from flatwork.host import changes
from flatwork.host.scene import select_only
from flatwork.tools.fog.ui import monitor
from support.data import shared
from support.fog import plane
from support.installed import MODULE
from support.operators import cases, state


@contextmanager
def calls_into_flatwork():
    """The file of each line of the add-on that runs meanwhile."""
    files = []

    def note(frame, event, _):
        if "user_default/flatwork" in frame.f_code.co_filename:
            files.append(frame.f_code.co_filename)
            return note
        return None

    sys.settrace(note)
    try:
        yield files
    finally:
        sys.settrace(None)


def test_each_panel_adds_its_example():
    for tool in ("disc", "fold", "pick", "fog"):
        yield from user.show_panel(tool)
        yield from user.press(f"tool='{tool.upper()}'")
        assert len(bpy.data.collections[f"{tool.title()} Example"].all_objects) >= 3
        yield from user.screenshot(f"example_{tool}")


def test_every_subpanel_draws():
    user.open_subpanels()
    without_cube()
    disc = api.add_disc(atlas=shared("atlas/building1.json"), sprite="star1.png", shape="RING", width=0.9)
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 5)
    yield from user.drag(user.place((-1, 0)), user.place((-1.3, 0)))
    assert disc.flatwork_disc.radius == approx(1.3, abs=0.02)
    yield from user.screenshot("panels_disc")
    yield from user.show_panel("pick")
    yield from user.screenshot("panels_pick")
    bpy.ops.flatwork.add_example(tool="FOG")
    yield from user.show_panel("fog")
    yield from user.screenshot("panels_fog")
    for menu in ("VIEW3D_MT_mesh_add", "TOPBAR_MT_file_import", "TOPBAR_MT_file_export"):
        with user.viewport():
            bpy.ops.wm.call_menu(name=menu)
        yield from user.screenshot(menu)
        yield from user.tap("ESC")


def test_disabling_with_a_tool_in_hand_leaves_nothing_in_the_window():
    def tools():
        toolbar = ToolSelectPanelHelper._tool_class_from_space_type("VIEW_3D")
        found = (ToolSelectPanelHelper._tools_flatten(toolbar._tools[mode]) for mode in ("OBJECT", "EDIT_MESH"))
        return [tool.idname for group in found for tool in group if "flatwork" in getattr(tool, "idname", "")]

    yield from user.show_panel("pick")
    yield from user.press("flatwork.pick")
    yield from user.move(user.place((0, 0, 1)))
    for switch, count in ((bpy.ops.preferences.addon_disable, 0), (bpy.ops.preferences.addon_enable, 5)):
        with user.viewport():
            switch(module=MODULE)
        yield from user.move(user.place((0, 0.5, 1)))
        assert len(tools()) == count
    yield from user.take_tool("builtin.select_box")


def test_playback_runs_next_to_no_code_of_an_idle_addon():
    for tool in ("DISC", "FOLD", "PICK", "FOG"):
        bpy.ops.flatwork.add_example(tool=tool)
    for number in range(300):
        crowd = bpy.data.objects.new("Crowd", None)
        bpy.context.scene.collection.objects.link(crowd)
        crowd.keyframe_insert("location", frame=number)
    yield from user.tap("SPACE")
    first = bpy.context.scene.frame_current
    with calls_into_flatwork() as lines:
        yield from user.until(lambda: bpy.context.scene.frame_current >= first + 5)
    frames = bpy.context.scene.frame_current - first
    yield from user.tap("SPACE")
    assert 0 < len(lines) / frames < 100  # far fewer than there are objects


def test_every_operator_can_be_adjusted_afterwards():
    """The result is that of calling it with the new values in the first place."""
    for name, (scene, arguments, adjusted) in cases(Path(tempfile.mkdtemp())).items():
        operator = getattr(bpy.ops.flatwork, name)
        # A click is no more adjusted than Blender's own.
        if "UNDO" not in operator.bl_options or name in ("pick", "pick_layer", "choose_fold_step"):
            continue
        with user.viewport():
            bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
            scene()
            bpy.ops.ed.undo_push()
            operator("EXEC_DEFAULT", True, **arguments | adjusted)
            expected = state()
            bpy.ops.ed.undo()
            operator("EXEC_DEFAULT", True, **arguments)
            assert not adjusted or state() != expected, name
            last = bpy.context.window_manager.operators[-1]
            assert last.bl_idname == f"FLATWORK_OT_{name}"
            for key, value in adjusted.items():
                setattr(last, key, value)
            if adjusted or operator.poll():  # Apply leaves nothing to apply, and has no setting either
                assert bpy.ops.ed.undo_redo.poll(), name
                assert bpy.ops.ed.undo_redo() == {"FINISHED"}, name
            assert state() == expected, name
            select_only([])
        yield


def test_loading_a_file_or_disabling_ends_each_modal_tool_cleanly():
    folder = tempfile.mkdtemp()
    starts = (
        lambda: bpy.ops.flatwork.fold("INVOKE_DEFAULT"),
        lambda: bpy.ops.flatwork.bake_fog("INVOKE_DEFAULT", frames=(1, 50_000), directory=folder),
    )
    endings = (
        lambda: bpy.ops.wm.read_homefile(use_factory_startup=True),
        lambda: bpy.ops.preferences.addon_disable(module=MODULE),
    )
    for start, end in itertools.product(starts, endings):
        with user.viewport():
            api.add_viewer((0, 0, 0))
            floor = plane()
            floor.flatwork_fog.resolution, floor.flatwork_fog.live = 16, True
            assert start() == {"RUNNING_MODAL"}
        yield from user.click(user.place((1, 0)))
        yield from user.move(user.place((1, 2)))
        changes.later(monitor._catch_up, 1000)
        assert (len(user.window().modal_operators), changes.busy()) == (1, True)
        end()
        yield from user.wait()
        with calls_into_flatwork() as calls:
            yield from user.click(user.place((0, 1)))
            yield from user.wait()
        assert (len(user.window().modal_operators), changes.busy(), os.listdir(folder)) == (0, False, [])
        assert not bpy.app.timers.is_registered(monitor._catch_up)
        assert not [file for file in calls if MODULE not in bpy.context.preferences.addons or "sketch" in file]
        bpy.ops.preferences.addon_enable(module=MODULE)
        yield from user.wait()


def test_the_panels_speak_chinese():
    view = bpy.context.preferences.view
    yield from user.show_panel("disc")
    english = yield from user.screenshot("english")
    view.language, view.use_translate_interface = "zh_HANS", True
    try:
        side = user.region("UI")
        body = np.s_[side.y + side.height - 200 : side.y + side.height - 60, side.x + 30 : side.x + side.width - 40]
        assert not np.array_equal((yield from user.screenshot("chinese"))[body], english[body])
        for tool in ("disc", "fold", "pick", "fog"):
            with user.viewport():
                bpy.ops.flatwork.add_example(tool=tool.upper())
            yield from user.show_panel(tool)
            yield from user.screenshot(f"chinese_{tool}")
    finally:
        view.language = "en_US"
