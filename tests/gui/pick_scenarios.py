"""The pick tool, used through the window by simulated input. Each test starts in the factory scene."""

import bmesh
import bpy
import numpy as np
import window as user
from bpy_extras.view3d_utils import location_3d_to_region_2d
from window import active, without_cube

from flatwork import api
from flatwork.tools.pick.ui import hover
from support.acceptance import countries
from support.data import shared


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
