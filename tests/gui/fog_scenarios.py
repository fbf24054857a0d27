"""The fog tool, used through the window by simulated input. Each test starts in the factory scene."""

import os
import tempfile
from pathlib import Path

import bpy
import numpy as np
import window as user
from mathutils import Euler, Vector
from window import active, without_cube

from flatwork import api
from flatwork.tools.fog.ui import monitor
from support.acceptance import check_baked_sight, cubes_and_suzanne
from support.data import shared
from support.levels import kit_rooms
from support.scenes import pixels_of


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


def test_factory_scene_fog():
    yield from user.show_panel("fog")
    yield from user.press("bake_fog")
    yield from user.wait(10)
    yield from user.screenshot("factory_fog")
    settings = bpy.context.scene.flatwork_fog.plane.flatwork_fog
    assert (settings.warning, list(settings.obstacles.objects)) == ("", [bpy.data.objects["Cube"]])
    assert 0.05 < settings.explored_share < 0.3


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
    yield from user.until(lambda: monitor.status(floor).out_of_date)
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
    assert len(monitor.status(floor).drawing.walls) > 100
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


def test_an_unsaved_files_animation_asks_for_a_folder():
    floor, _ = yield from dungeon()
    floor.flatwork_fog.resolution, bpy.context.scene.frame_end, folder = 32, 3, tempfile.mkdtemp()
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from user.press("frames=(1, 3)", 0.7)
    yield from user.wait(8)
    browser = next(area for area in user.window().screen.areas if area.type == "FILE_BROWSER")
    browser.spaces.active.params.directory = folder.encode()
    yield from user.screenshot("fog_folder")
    with bpy.context.temp_override(window=user.window(), area=browser):
        bpy.ops.file.execute()
    yield from user.wait(8)
    yield from user.until(lambda: floor.flatwork_fog.sequence)
    assert (len(list(Path(folder).glob("*/fog_*.png"))), Path(floor.flatwork_fog.directory)) == (4, Path(folder))


def test_the_first_bake_in_a_real_level_shows_on_it_and_the_tool_reveals_and_hides():
    without_cube()
    kit_rooms()
    bpy.context.view_layer.objects.active = None
    bpy.context.scene.cursor.location = (-5, -2, 0)
    user.area().spaces.active.overlay.show_floor = False
    view = user.region().data
    view.view_location, view.view_distance, view.view_rotation = (3, 0, 0), 30, Euler((0.35, 0, 0)).to_quaternion()
    yield from user.show_panel("fog")
    yield from user.press("bake_fog")
    yield from user.until(lambda: bpy.context.scene.flatwork_fog.plane)
    assert user.area().spaces.active.shading.type == "MATERIAL"
    settings = bpy.context.scene.flatwork_fog.plane.flatwork_fog

    def is_clear(spot):
        floor = settings.id_data
        x, y = (Vector(spot) - floor.location.xy + floor.dimensions.xy / 2) / floor.dimensions.x * settings.resolution
        return pixels_of(settings.image)[int(y), int(x), 3] == 0

    yield from user.wait(30)
    shot = yield from user.screenshot("fog_level")
    assert user.colour(shot, (-4, -1, 0)).sum() > 200 > 60 > user.colour(shot, (6, 2, 0)).sum()

    yield from user.take_tool("flatwork.region_tool")
    yield from user.click(user.place((6, 2, 0)))
    assert (is_clear((6, 2)), is_clear((2, 2))) == (True, True)
    yield from user.wait(20)
    shot = yield from user.screenshot("fog_room")
    assert user.colour(shot, (6, 2, 0)).sum() > 200

    corners = [user.place((x, y, 0)) for x, y in ((4.5, 0.5), (7, 0.5), (7, 3), (4.5, 3))]
    yield from user.move(corners[0])
    yield from user.send("LEFTMOUSE", "PRESS", corners[0], ctrl=True)
    for corner in corners[1:]:
        yield from user.move(corner)
    yield from user.screenshot("fog_lasso")
    yield from user.send("LEFTMOUSE", "RELEASE", corners[-1], ctrl=True)
    yield from user.wait()
    assert (is_clear((6, 2)), is_clear((2, 2))) == (False, True)
    yield from user.tap("Z", ctrl=True)
    settings = bpy.context.scene.flatwork_fog.plane.flatwork_fog
    assert ("Hidden" in bpy.data.objects, is_clear((6, 2))) == (False, True)
    yield from user.take_tool("builtin.select_box")


def test_a_camera_made_a_viewer_shows_its_coverage():
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, -1))
    bpy.context.scene.flatwork_fog.plane = floor = active()
    camera = bpy.context.view_layer.objects.active = bpy.data.objects["Camera"]
    yield from user.show_panel("fog")
    yield from user.press("make_camera_viewer")
    assert camera.flatwork_viewer.use_lens
    yield from user.press("add_viewer")
    floor.flatwork_fog.heat_map = True
    yield from user.press("bake_fog")
    yield from user.until(lambda: floor.flatwork_fog.preview)
    user.region().data.view_distance = 30
    yield from user.wait(30)
    yield from user.screenshot("fog_heat")
    assert len(np.unique(pixels_of(floor.flatwork_fog.preview).reshape(-1, 4), axis=0)) == 3
