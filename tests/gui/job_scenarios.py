"""The four main jobs, done through the window on files that other programs wrote."""

import bmesh
import bpy
import numpy as np
import window as user
from disc_scenarios import add_from_the_menu
from pytest import approx
from window import active, without_cube

from flatwork import api
from flatwork.core.grid import Grid
from support.data import shared
from support.fog import plane
from support.levels import agrees, cast, centres, kit_rooms
from support.scenes import corners, pixels_of, points


def test_a_ring_from_a_rotated_photo_is_upright_and_its_selected_faces_fold():
    without_cube()
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    shown = []
    for name in ("Portrait_1.jpg", "Portrait_6.jpg"):
        bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
        bpy.context.scene.flatwork_disc.image = bpy.data.images.load(str(shared(f"photos/{name}")))
        yield from add_from_the_menu(2)
        active().flatwork_disc.width = 0.7
        shot = yield from user.screenshot("job_ring")
        shown.append([user.colour(shot, (0.7 * np.cos(turn), 0.7 * np.sin(turn))) for turn in np.arange(60) / 9.5])
    assert (np.median(np.abs(np.subtract(*shown))), np.std(shown[1]) > 20) == (approx(0, abs=6), True)

    ring = active()
    yield from user.show_panel("fold")
    yield from user.tap("TAB")
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    with user.viewport():
        bpy.ops.mesh.select_all(action="DESELECT")
    for face in bmesh.from_edit_mesh(ring.data).faces:
        face.select_set(face.calc_center_median().y > 0)
    bmesh.update_edit_mesh(ring.data)
    yield from user.press("gesture='CREASE'")
    yield from user.drag(user.place((0.55, -1.3)), user.place((0.55, 1.3)))
    yield from user.screenshot("job_fold")
    yield from user.tap("TAB")
    (step,), (places, _) = ring.flatwork_fold.steps, corners(ring)
    assert (step.layers, step.problem) == ("SELECTED", "")
    assert (places[places[:, 1] > 0.01, 0].max(), points(ring)[:, 0].max()) == approx((0.55, 1), abs=0.02)


def test_clicks_on_stacked_sprites_are_answered_by_the_index_with_the_overlay_off():
    without_cube()
    sprites = api.add_discs([shared("atlas/building1.json")], fit="CONTAIN")
    bpy.data.batch_remove(sprites[4:])
    for depth, sprite in enumerate(sprites := sprites[:4]):
        sprite.location, sprite.rotation_euler.z = (0.05 * depth, 0, -depth), depth
    user.area().spaces.active.shading.color_type = "TEXTURE"
    yield from user.show_panel("pick")
    yield from user.look_down((0.3, 0), 5)
    yield from user.press("flatwork.pick")
    asked, pairs = [], Grid.pairs
    Grid.pairs = lambda grid, pixels: asked.append(pixels.tolist()) or pairs(grid, pixels)
    try:
        x, y = user.place((0, 0))
        for sprite, spot in zip(sprites, ((x + 2, y), (x, y + 1), (x - 2, y), (x - 1, y - 2))):
            yield from user.click(spot)
            assert list(bpy.context.view_layer.objects.selected) == [sprite]
            assert asked[-1] == [[spot[0] - user.region().x + 0.5, spot[1] - user.region().y + 0.5]]
    finally:
        Grid.pairs = pairs
    assert not bpy.context.window_manager.flatwork_pick.show_grid
    yield from user.screenshot("job_pick")
    bpy.context.window_manager.flatwork_pick.show_grid = True
    yield from user.move(user.place((0.3, 0.2)))
    yield from user.screenshot("job_pick_grid")
    yield from user.tap("ESC")


def test_fog_in_rooms_from_a_kit_agrees_with_ray_casts():
    without_cube()
    with user.viewport():
        obstacles = kit_rooms()
    floor, spots = plane(), centres(128)
    floor.flatwork_fog.resolution, floor.flatwork_fog.reveal, floor.flatwork_fog.surface = 128, 0, "ABOVE"
    for obstacle in obstacles:
        obstacle.select_set(True)
    yield from user.show_panel("fog")
    yield from user.look_down((2, 0), 26)
    yield from user.press("add_obstacles")
    bpy.context.scene.cursor.location = (-4, -2, 0)
    yield from user.press("add_viewer")
    viewer = active()
    viewer.location, viewer.flatwork_viewer.sight_range = (-4, -2, 0), 30
    eye = (-4, -2, viewer.flatwork_viewer.eye_height)
    yield from user.press("bake_fog")
    yield from user.until(lambda: floor.flatwork_fog.image)
    seen = pixels_of(floor.flatwork_fog.image)[..., 3] < 1
    assert (agrees(seen, *cast(obstacles, eye, spots)), seen[spots[..., 0] > 1].any()) == (True, True)
    floor.flatwork_fog.resolution, floor.flatwork_fog.reveal = 1024, 0.4
    yield from user.press("bake_fog")
    yield from user.until(lambda: floor.flatwork_fog.image.size[0] == 1024)
    yield from user.screenshot("job_fog")
