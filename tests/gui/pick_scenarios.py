"""The pick tool, used through the window by simulated input. Each test starts in the factory scene."""

import bmesh
import bpy
import numpy as np
import window as user
from bpy_extras.view3d_utils import location_3d_to_region_2d
from pytest import approx
from window import active, without_cube

from flatwork import api
from flatwork.formats import atlas
from flatwork.tools.pick.jobs import viewport
from flatwork.tools.pick.ui import toolbar
from support.acceptance import countries
from support.data import shared
from support.discs import badge
from support.scenes import grid, image_of, top_camera


def test_a_click_on_lesotho_hits_lesotho():
    without_cube()
    world, names = countries()
    yield from user.show_panel("pick")
    yield from user.look_down((28, -28), 36)
    yield from user.tap("TAB")
    yield from user.press("flatwork.pick")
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
    front = viewport.shared().front
    assert (front.name, front.details[0][:6]) == (sprite.name, "UV 0.4")
    yield from user.screenshot("pick_tool")
    yield from user.click(user.place((0.85, 0.3)))  # a transparent texel of the sprite
    assert list(bpy.context.view_layer.objects.selected) == [behind]
    yield from user.click(user.place((-0.1, -0.3)), shift=True)
    assert set(bpy.context.view_layer.objects.selected) == {behind, sprite}
    sprite.location.x = 5
    yield from user.move(user.place((-0.1, -0.3)))
    assert viewport.shared().front.name == "Behind"
    yield from user.take_tool("builtin.select_box")


def selected():
    return {obj.name for obj in bpy.context.view_layer.objects.selected}


def pile_of_sprites():
    """Thirty ships on a heap, the first at the bottom."""
    path = shared("atlas-formats/kenney-space/sheet.xml")
    names = [name for name in atlas.read(path).frames if name.startswith(("enemy", "playerShip", "ufo"))]
    names = [name for name in names if "damage" not in name][:30]
    rng = np.random.default_rng(0)
    user.area().spaces.active.shading.color_type = "TEXTURE"
    return [
        api.add_disc(atlas=path, sprite=name, outline="RECTANGLE", location=(*rng.uniform(-0.1, 0.1, 2), 0.02 * place))
        for place, name in enumerate(names)
    ]


def rig_at(x, y):
    bpy.ops.object.armature_add(location=(x, y, 1), rotation=(-np.pi / 2, 0, 0), radius=2, enter_editmode=True)
    bpy.ops.armature.extrude_move(TRANSFORM_OT_translate={"value": (0, 2, 0)})
    bpy.ops.object.mode_set(mode="OBJECT")
    return active()


def test_thirty_stacked_sprites_and_a_rig_are_arranged_with_pick_alone():
    bpy.data.batch_remove(list(bpy.data.objects))
    sprites, rig = pile_of_sprites(), rig_at(9, -4)
    yield from user.show_panel("pick")
    yield from user.look_down((3, 0), 24)
    yield from user.press("flatwork.pick")

    spots = [(2.4 * (place % 6) - 6, 2.4 * (place // 6) - 5.5) for place in range(30)]
    spots = [(x - 1.2 * (x <= 0) + 1.2 * (x > 0) - 1.2, y) for x, y in spots]
    heap = (-9.5, 5)
    yield from user.drag(user.place((-2, 2)), user.place((2, -2)), "pick_box")
    assert len(selected()) < 30  # some are wholly covered
    yield from user.tap("A")
    yield from user.click(user.place((9, -3.5)), shift=True)
    assert selected() == {sprite.name for sprite in sprites}
    yield from user.drag(user.place((0, 0)), user.place(heap))
    yield from user.click(user.place((0, 0)))
    assert selected() == set()
    for sprite, spot in zip(sprites[::-1], spots):
        start = sprite.location.xy
        yield from user.drag(user.place(start), user.place(spot))
        assert (selected(), sprite.location.xy[:]) == ({sprite.name}, approx(spot, abs=0.2))

    corner = [user.place(spot) for spot in ((-8.6, -7), (-4.9, -7), (-8.6, -1.9))]
    yield from user.lasso(corner, "pick_lasso", ctrl=True)
    assert {sprites[29].name, sprites[23].name} <= selected() <= {sprites[n].name for n in (29, 28, 23, 22)}
    yield from user.tap("X")
    yield from user.tap("RET")
    assert len(bpy.data.objects) <= 29

    yield from user.drag(user.place((9, -3.5)), user.place((8, -3.5)))
    assert (selected(), rig.location.x) == ({rig.name}, approx(8, abs=0.2))
    yield from user.tap("TAB", ctrl=True)
    assert (bpy.context.mode, toolbar.in_hand(bpy.context)) == ("POSE", True)
    yield from user.click(user.place((8, -1.6)))
    assert rig.data.bones.active.name == "Bone.001"
    yield from user.drag(user.place((8, -3.5)), user.place((8.5, -2.5)))
    assert (rig.matrix_world @ rig.pose.bones["Bone"].head).xy[:] == approx((8.5, -3), abs=0.2)
    yield from user.drag(user.place((7.6, 2)), user.place((10, -4)))
    assert all(bone.select for bone in rig.data.bones)
    yield from user.screenshot("pick_arranged")
    yield from user.tap("TAB", ctrl=True)
    yield from user.tap("ESC")
    assert not toolbar.in_hand(bpy.context)


def test_blenders_keys_keep_their_meaning_from_the_button_and_from_the_toolbar():
    cube = active()
    yield from user.show_panel("pick")
    yield from user.look_down((0, 0), 12)
    for take in (lambda: user.press("flatwork.pick"), lambda: user.take_tool("flatwork.pick_tool")):
        yield from take()
        yield from user.click(at := user.place((0.3, 0.2)))
        before = cube.matrix_world.copy()
        for keys in ("gz1", "rz9", "s1"):
            yield from user.type_in(keys, at)
            yield from user.tap("RET", at)
        assert (cube.location.z - before.translation.z, cube.rotation_euler.z != before.to_euler().z) == (
            approx(1),
            True,
        )
        yield from user.tap("TAB", at)
        assert bpy.context.mode == "EDIT_MESH"
        yield from user.tap("TAB", at)
        yield from user.tap("ESC", at)
    assert toolbar.in_hand(bpy.context)  # Esc ends only what the button began
    yield from user.take_tool("builtin.select_box")


def test_the_stack_is_a_list_and_a_menu_and_the_grid_stays_readable():
    without_cube()
    sprites = pile_of_sprites()
    yield from user.show_panel("pick")
    yield from user.look_down((0.5, 0), 5)
    yield from user.press("flatwork.pick")
    sprites[-1].select_set(False)
    before = yield from user.screenshot("pick_silhouette")
    yield from user.move(at := user.place((0.02, 0.05)))
    after = yield from user.screenshot("pick_silhouette")
    lit = [
        np.abs(user.colour(after, spot) - user.colour(before, spot)).max() > 10 for spot in ((-0.3, -0.4), (-0.6, 0.5))
    ]
    assert lit == [True, False]

    yield from user.click(at, alt=True)
    yield from user.screenshot("pick_menu")
    yield from user.type_in("3", at)
    yield from user.wait()
    assert selected() == {sprites[-3].name}
    yield from user.drag(at, user.place((0.52, 0.05)))
    assert selected() == {sprites[-3].name}
    assert sprites[-3].location.x > 0.35

    yield from user.click(at)
    row = yield from user.find("row=4")
    yield from user.click(row)
    assert selected() == {bpy.context.window_manager.flatwork_pick.stack[4].name}
    yield from user.screenshot("pick_list")

    for sprite in sprites[-8:]:
        sprite.flatwork_disc.outline = "ROUND"
    bpy.context.window_manager.flatwork_pick.show_grid = True
    yield from user.move(user.place((-0.4, 0.3)))
    yield from user.screenshot("pick_grid")
    bpy.context.window_manager.flatwork_pick.show_grid = False
    yield from user.tap("ESC")


def test_image_empties_lights_and_strokes_are_selected_as_they_show():
    bpy.data.batch_remove(list(bpy.data.objects))
    api.add_disc(name="Board", radius=4, location=(0, 0, -1))
    picture = bpy.data.objects.new("Reference", None)
    picture.empty_display_type, picture.empty_display_size, picture.data = "IMAGE", 4, image_of(badge())
    bpy.context.collection.objects.link(picture)
    bpy.ops.object.light_add(location=(0.95, 0.05, -0.5))
    bpy.ops.object.empty_add(location=(-2.5, 2, 0), radius=0.5)
    bpy.ops.object.grease_pencil_add(type="STROKE", location=(0, -2.8, 0), rotation=(np.pi / 2, 0, 0))
    stroke = active()
    points = stroke.data.layers.active.frames[0].drawing.strokes[0].points
    on_stroke = (stroke.matrix_world @ points[len(points) // 2].position)[:2]
    yield from user.look_down((0, 0), 12)
    yield from user.take_tool("flatwork.pick_tool")
    clicks = {
        (-1.2, 0): "Reference",
        (-1.7, 1.2): "Board",
        (0.95, 0.05): "Point",
        (-2.5, 2.3): "Empty",
        on_stroke: stroke.name,
    }
    for spot, name in clicks.items():
        yield from user.click(user.place(spot))
        assert selected() == {name}
    yield from user.move(user.place((-1.2, 0)))
    yield from user.screenshot("pick_empties")
    yield from user.drag(user.place((-4.2, 3.2)), user.place((-1.7, 1.2)))
    assert selected() == {"Empty", "Board"}
    yield from user.drag(user.place((-4.2, 3.2)), user.place((-3.1, 1.2)), shift=True)
    assert selected() == {"Empty"}
    top_camera()
    hits = api.pick([(1, 32)])
    assert hits.objects[hits.object_index[0]].name == "Board"
    yield from user.take_tool("builtin.select_box")


def test_in_edit_mode_faces_are_toggled_boxed_and_dragged():
    without_cube()
    sheet = grid(4, 1, 4, 1)
    sheet.select_set(True)
    yield from user.show_panel("pick")
    yield from user.look_down((2.5, 0), 9)
    yield from user.press("flatwork.pick")
    yield from user.tap("TAB")
    yield from user.tap("THREE")

    def faces():
        return [face.index for face in bmesh.from_edit_mesh(sheet.data).faces if face.select]

    yield from user.drag(user.place((0.5, -1)), user.place((2.5, 0.5)))
    assert faces() == [0, 1, 2]
    yield from user.click(user.place((1.5, 0.5)), shift=True)
    assert faces() == [0, 2]
    yield from user.drag(user.place((3.5, 0.5)), user.place((3.5, 1.5)))
    assert (faces(), bmesh.from_edit_mesh(sheet.data).faces[:][3].calc_center_median().y) == (
        [3],
        approx(1.5, abs=0.1),
    )
    yield from user.tap("TAB")
    yield from user.tap("ESC")


def test_in_vertex_mode_the_menu_selects_and_a_toggle_spares_the_neighbours():
    cube = active()
    yield from user.show_panel("pick")
    yield from user.press("flatwork.pick")
    yield from user.tap("TAB")

    def normals():
        return {tuple(np.rint(face.normal)) for face in bmesh.from_edit_mesh(cube.data).faces if face.select}

    yield from user.click(top := user.place((0.5, 0.5, 1)), alt=True)
    yield from user.type_in("1", top)
    yield from user.wait()
    assert normals() == {(0, 0, 1)}
    yield from user.click(user.place((1, 0, 0)), shift=True)
    yield from user.click(top, shift=True)
    assert normals() == {(1, 0, 0)}
    yield from user.tap("TAB")
    yield from user.tap("ESC")


def test_a_bone_in_front_is_hovered_and_what_is_behind_is_still_dragged_after_a_shift_click():
    bpy.data.batch_remove(list(bpy.data.objects))
    rear, front = (api.add_disc(radius=3, location=(0, 0, z), name=name) for z, name in enumerate(("Rear", "Front")))
    rig = rig_at(1.5, -2)
    rig.show_in_front = True
    yield from user.look_down((0, 0), 12)
    yield from user.take_tool("flatwork.pick_tool")
    for _ in range(2):
        yield from user.click(user.place((-1.5, 0)))
    yield from user.move(on_bone := user.place((1.5, -1.6)))
    yield from user.until(lambda: viewport.shared().front.name == rig.name)
    assert selected() == {rear.name}
    yield from user.click(on_bone, shift=True)
    yield from user.drag(user.place((-1.5, 0)), user.place((-2.5, 0)))
    assert (selected(), rear.location.x, front.location.x) == ({rear.name, rig.name}, approx(-1, abs=0.15), 0)
    yield from user.take_tool("builtin.select_box")


def test_a_large_mesh_lights_up_whole():
    without_cube()
    grid(4, 4, 300, 300).location = (-2, -2, 0)
    yield from user.look_down((0, 0), 9)
    yield from user.take_tool("flatwork.pick_tool")
    before = yield from user.screenshot("pick_large")
    yield from user.move(user.place((1, -1)))
    yield from user.wait(6)
    after = yield from user.screenshot("pick_large")
    assert np.abs(user.colour(after, (-1.5, 1.5)) - user.colour(before, (-1.5, 1.5))).max() > 10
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
        front = viewport.shared().front
        assert (front.name, expected.data.polygons[front.face].normal.z) == (expected.name, 1)
    with user.viewport():
        bpy.ops.screen.region_quadview()
    yield from user.wait()
    faces = set()
    for region in [region for region in user.area().regions if region.type == "WINDOW"][:3]:
        x, y = location_3d_to_region_2d(region, region.data, (0.1, 0.1, 0.1))
        yield from user.move((int(region.x + x), int(region.y + y)))
        faces.add(viewport.shared().front.face)
    assert faces == {2, 3, 5}  # right, front and top
    yield from user.take_tool("builtin.select_box")
