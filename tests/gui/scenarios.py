"""The tools, used through the window by simulated input. Each test starts in the factory scene."""

import os
import sys
import tempfile

import bmesh
import bpy
import numpy as np
import window as user
from bl_ui.space_toolsystem_common import ToolSelectPanelHelper
from bpy_extras.view3d_utils import location_3d_to_region_2d
from pytest import approx

from flatwork import api
from flatwork.tools.fog import watch
from flatwork.tools.pick import hover
from support.acceptance import check_baked_sight, check_folded_three_times, countries, cubes_and_suzanne, picture_sheet
from support.data import shared
from support.installed import MODULE
from support.scenes import pixels_of, points


def without_cube():
    bpy.data.objects.remove(bpy.data.objects["Cube"])


def active():
    return bpy.context.view_layer.objects.active


def test_a_ring_is_made_from_a_png_and_its_handles_drag():
    without_cube()
    image = bpy.context.scene.flatwork_disc.image = bpy.data.images.load(str(shared("atlas/multi-pack-1.png")))
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    yield from user.press("shape='RING'", 0.5)
    ring = active().flatwork_disc
    assert (ring.shape, ring.image, user.area().spaces.active.shading.color_type) == ("RING", image, "TEXTURE")
    yield from user.drag(user.place((-0.75, 0)), user.place((-0.3, 0)))
    yield from user.drag(user.place((0.65, 0)), user.place((0, -0.65)))
    assert (ring.width, ring.fill) == approx((0.7, 0.75), abs=0.01)
    yield from user.screenshot("disc")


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


def test_a_click_on_lesotho_hits_lesotho():
    without_cube()
    world, names = countries()
    yield from user.show_panel("pick")
    yield from user.look_down((28, -28), 36)
    yield from user.tap("TAB")
    yield from user.press("flatwork.pick")
    yield from user.tap("G")
    for spot, country in (((24, -30), "South Africa"), ((28.2, -29.5), "Lesotho")):
        yield from user.click(user.place(spot))
        assert [names[face.index] for face in bmesh.from_edit_mesh(world.data).faces if face.select] == [country]
    yield from user.screenshot("pick")
    yield from user.tap("ESC")


def test_clicks_step_down_a_stack_at_ui_scale_two():
    without_cube()
    discs = [api.add_disc(location=(0, 0, z)) for z in (2, 1, 0)]
    yield from user.show_panel("pick")
    yield from user.look_down((0, 0), 9)
    yield from user.press("flatwork.pick")
    bpy.context.preferences.view.ui_scale = 2
    try:
        yield from user.wait(6)
        yield from user.look_down((3, 0), 16)
        for disc in (*discs, discs[0]):
            yield from user.click(user.place((0.8, 0.3)))
            assert list(bpy.context.view_layer.objects.selected) == [disc]
        yield from user.screenshot("pick_stack")
        yield from user.click(user.place((1.05, 0.3)))
        assert not bpy.context.view_layer.objects.selected
    finally:
        bpy.context.preferences.view.ui_scale = 1
    yield from user.tap("ESC")


def test_fog_is_baked_for_two_viewers_among_cubes_and_suzanne():
    without_cube()
    things = cubes_and_suzanne()
    bpy.ops.mesh.primitive_plane_add()
    floor = active()
    floor.scale, floor.flatwork_fog.resolution, floor.flatwork_fog.reveal = (10, 10, 1), 160, 0
    for thing in things:
        thing.select_set(True)
    yield from user.show_panel("fog")
    yield from user.look_down((3, 0), 42)
    yield from user.press("add_obstacles")
    viewers = []
    for spot in ((-3, 1.5, 0), (2.5, -2, 0)):
        bpy.context.scene.cursor.location = spot
        yield from user.press("add_viewer")
        viewers.append(active())
        active().flatwork_viewer.sight_range, active().flatwork_viewer.eye_height = 9, 0.55
    yield from user.press("bake_fog")
    yield from user.wait(10)
    yield from user.screenshot("fog")
    check_baked_sight(floor, things, viewers)


def test_factory_scene_disc():
    yield from user.show_panel(None)
    before = yield from user.screenshot("factory")
    yield from user.press("add_disc")
    after = yield from user.screenshot("factory_disc")
    assert active().flatwork_disc.shape == "CIRCLE"
    spots = points(active()) * 0.9
    assert sum(np.abs(user.colour(after, s) - user.colour(before, s)).max() > 20 for s in spots) > len(spots) / 4


def test_factory_scene_fold():
    yield from user.show_panel("fold")
    yield from user.press("flatwork.fold")
    yield from user.drag(user.place((0.3, -0.7, 1)), user.place((0.5, 0.7, 1)), "factory_fold_preview")
    yield from user.screenshot("factory_fold")
    assert len(active().flatwork_fold.steps) == 1
    assert 1 < points(active())[:, 2].max() < 1.01


def test_factory_scene_pick():
    active().select_set(False)
    yield from user.show_panel("pick")
    yield from user.press("flatwork.pick")
    before = yield from user.screenshot("factory_pick")
    yield from user.click(user.place((0, 0, 1)))
    after = yield from user.screenshot("factory_pick")
    assert (active().select_get(), bpy.context.window_manager.flatwork_pick.stack[0].name) == (True, "Cube")
    assert np.abs(user.colour(after, (-0.5, 0.5, 1)) - user.colour(before, (-0.5, 0.5, 1))).max() > 20
    yield from user.tap("ESC")


def test_factory_scene_fog():
    yield from user.show_panel("fog")
    yield from user.press("bake_fog")
    yield from user.wait(10)
    yield from user.screenshot("factory_fog")
    settings = bpy.context.scene.flatwork_fog.plane.flatwork_fog
    assert (settings.warning, list(settings.obstacles.objects)) == ("", [bpy.data.objects["Cube"]])
    assert 0.05 < settings.explored_share < 0.3


def test_each_panel_adds_its_example():
    for tool in ("disc", "fold", "pick", "fog"):
        yield from user.show_panel(tool)
        yield from user.press(f"tool='{tool.upper()}'")
        assert len(bpy.data.collections[f"{tool.title()} Example"].all_objects) >= 3
        yield from user.screenshot(f"example_{tool}")


def dungeon():
    without_cube()
    floor = api.import_uvtt(shared("uvtt/red-tower-base.dd2vtt"))
    user.area().spaces.active.shading.color_type = "TEXTURE"
    yield from user.show_panel("fog")
    yield from user.look_down((6.5, 6), 23)
    return floor, bpy.data.objects["Viewer"]


def test_the_fog_follows_a_dragged_viewer_under_the_overlay():
    floor, viewer = yield from dungeon()
    yield from user.press("bake_fog")
    yield from user.until(lambda: floor.flatwork_fog.image)
    viewer.flatwork_viewer.sight_range = 2
    yield from user.until(lambda: watch.status(floor).out_of_date)
    floor.select_set(False)
    viewer.select_set(True)
    bpy.context.view_layer.objects.active = viewer
    floor.flatwork_fog.live = floor.flatwork_fog.show_overlay = True
    yield from user.until(lambda: floor.flatwork_fog.preview)
    start, before = viewer.location.copy(), pixels_of(floor.flatwork_fog.preview)
    yield from user.tap("G", user.place(start))
    yield from user.move(user.place((start.x + 1, start.y + 1)))
    yield from user.until(lambda: not np.array_equal(pixels_of(floor.flatwork_fog.preview), before))
    assert [operator.bl_idname for operator in user.window().modal_operators] == ["TRANSFORM_OT_translate"]
    yield from user.screenshot("fog_live")
    assert len(watch.status(floor).drawing.walls) > 100
    yield from user.tap("ESC")


def test_a_long_bake_shows_progress_and_cancels():
    floor, viewer = yield from dungeon()
    before = pixels_of(api.bake_fog(floor).image)
    viewer.location.x += 1
    floor.flatwork_fog.directory = folder = tempfile.mkdtemp()
    bpy.context.scene.frame_end = 50_000
    yield from user.press("frames=(1, 50000)", 0.7)
    yield from user.until(lambda: bpy.context.scene.frame_current > 5)
    yield from user.screenshot("fog_progress")
    yield from user.tap("ESC")
    assert (len(user.window().modal_operators), bpy.context.scene.frame_current, os.listdir(folder)) == (0, 1, [])
    assert np.array_equal(pixels_of(floor.flatwork_fog.image), before)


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


def test_the_pick_tool_hovers_extends_and_shows_a_fixed_grid():
    without_cube()
    behind = api.add_disc(name="Behind", radius=1.5)
    sprite = api.add_disc(shared("atlas/multi-pack-1.png"), location=(0, 0, 0.2), segments=12)
    options = bpy.context.window_manager.flatwork_pick
    options.show_grid, options.fixed_grid, options.grid_size = True, True, 4
    user.area().spaces.active.shading.color_type = "TEXTURE"
    yield from user.show_panel("pick")
    yield from user.look_down((0.6, 0), 6)
    yield from user.take_tool("flatwork.pick_tool")
    yield from user.move(user.place((-0.1, -0.3)))
    front = hover.shared().front
    assert (front.name, front.details[0][:6]) == (sprite.name, "UV 0.4")
    yield from user.screenshot("pick_tool")
    yield from user.click(user.place((0.85, 0.3)))  # a transparent texel of the sprite
    assert list(bpy.context.view_layer.objects.selected) == [behind]
    yield from user.click(user.place((-0.1, -0.3)), shift=True)
    assert set(bpy.context.view_layer.objects.selected) == {behind, sprite}
    sprite.location.x = 5
    yield from user.move(user.place((-0.1, -0.3)))
    assert hover.shared().front.name == "Behind"
    yield from user.take_tool("builtin.select_box")


def test_pick_works_in_local_view_camera_view_and_quad_view():
    cube = active()
    bpy.ops.mesh.primitive_cube_add(size=3)
    cover = active()
    cover.select_set(False)
    cube.select_set(True)
    bpy.context.scene.camera.data.shift_x = 0.2
    yield from user.take_tool("flatwork.pick_tool")
    for switch, expected in (
        (bpy.ops.view3d.localview, cube),
        (bpy.ops.view3d.localview, cover),
        (bpy.ops.view3d.view_camera, cover),
    ):
        with user.viewport():
            switch()
        yield from user.wait()
        yield from user.move(user.place((0.2, -0.3, expected.dimensions.z / 2)))
        front = hover.shared().front
        assert (front.name, expected.data.polygons[front.face].normal.z) == (expected.name, 1)
    with user.viewport():
        bpy.ops.screen.region_quadview()
    yield from user.wait()
    faces = set()
    for region in [region for region in user.area().regions if region.type == "WINDOW"][:3]:
        x, y = location_3d_to_region_2d(region, region.data, (0.1, 0.1, 0.1))
        yield from user.move((int(region.x + x), int(region.y + y)))
        faces.add(hover.shared().front.face)
    assert faces == {2, 3, 5}  # right, front and top
    yield from user.take_tool("builtin.select_box")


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
    yield from user.take_tool("flatwork.pick_tool")
    yield from user.press("flatwork.pick")
    yield from user.move(user.place((0, 0, 1)))
    for switch, count in ((bpy.ops.preferences.addon_disable, 0), (bpy.ops.preferences.addon_enable, 4)):
        with user.viewport():
            switch(module=MODULE)
        yield from user.move(user.place((0, 0.5, 1)))
        assert (len(tools()), hover.running) == (count, [])
    yield from user.take_tool("builtin.select_box")


def test_playback_runs_next_to_no_code_of_an_idle_addon():
    for tool in ("DISC", "FOLD", "PICK", "FOG"):
        bpy.ops.flatwork.add_example(tool=tool)
    for number in range(300):
        crowd = bpy.data.objects.new("Crowd", None)
        bpy.context.scene.collection.objects.link(crowd)
        crowd.keyframe_insert("location", frame=number)
    yield from user.tap("SPACE")
    lines, first = [], bpy.context.scene.frame_current

    def count(frame, event, _):
        if "user_default/flatwork" in frame.f_code.co_filename:
            lines.append(frame.f_code.co_name)
            return count
        return None

    sys.settrace(count)
    try:
        yield from user.until(lambda: bpy.context.scene.frame_current >= first + 5)
    finally:
        sys.settrace(None)
    frames = bpy.context.scene.frame_current - first
    yield from user.tap("SPACE")
    assert 0 < len(lines) / frames < 100  # far fewer than there are objects
