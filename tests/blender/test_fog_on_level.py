"""Fog on the level's own materials, by rendered pixels. Surfaces glow white, so a pixel is how clear the fog is."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from pytest import approx

from flatwork import api
from flatwork.host import materials
from flatwork.host.nodes import Graph, MaterialGraph
from flatwork.tools.fog.ui import monitor
from support.dungeon import collection, hills, look_from, rectangle, scatter, two_storeys, wood
from support.fog import at, key, plane
from support.levels import kit, kit_rooms
from support.scenes import EEVEE, box, census, image_of, mesh_object, render, render_without_addon, reopen, top_camera

BOTH = pytest.mark.parametrize("engine", ["CYCLES", EEVEE], ids=["CYCLES", "EEVEE"])


def glowing(name="White"):
    material = bpy.data.materials.new(name)
    graph = MaterialGraph(material)
    graph.finish(graph.out("ShaderNodeEmission", {"Color": (1, 1, 1, 1)}))
    return material


def whiten(*objects):
    white = bpy.data.materials.get("White") or glowing()
    for obj in objects or [own for own in bpy.data.objects if own.type == "MESH"]:
        obj.data.materials.clear()
        obj.data.materials.append(white)


def on_level(floor, obstacles=(), **more):
    settings = floor.flatwork_fog
    settings.obstacles = collection("Level", obstacles) if obstacles else settings.obstacles
    values = {"surface": "OBJECTS", "resolution": 256, "fade": 0, "unexplored_color": (0, 0, 0, 1)}
    for name, value in (values | {"explored_color": (0, 0, 0, 0.75)} | more).items():
        setattr(settings, name, value)
    return settings


def clearness(place, *points, engine="CYCLES"):
    """Of some points, seen from a place: 1 for visible, 0.5 for explored and 0 for neither."""
    top_camera(engine=engine)
    camera = look_from(place, np.mean(points, axis=0), (200, 200), lens=20)
    picture = render()
    pixels = [world_to_camera_view(bpy.context.scene, camera, Vector(point)) for point in points]
    assert all(picture[int(200 * v), int(200 * u), 3] == 1 for u, v, _ in pixels)
    return [round(float(picture[int(200 * v), int(200 * u), 0]), 1) for u, v, _ in pixels]


def face(place, direction, size):
    """What a camera that looks straight at a surface sees of a square of it."""
    camera = top_camera(width=size, size=(48, 48))
    camera.location, camera.rotation_euler = place, Vector(direction).to_track_quat("-Z", "Y").to_euler()
    picture = render()
    return picture[picture[..., 3] == 1, 0]


def described(material):
    return materials.summary(material), list(material.keys()), material.node_tree.nodes.active, material.users


@BOTH
def test_a_walls_near_face_and_top_show_and_its_far_face_and_what_is_behind_do_not(engine):
    floor, wall, chest = plane(), box((2, -10, 0), (3, 10, 3)), box((6, -1, 0), (7, 1, 1))
    whiten()
    on_level(floor, [wall, chest])
    api.add_viewer((0, 0, 0), sight_range=7, eye_height=1.6)
    api.bake_fog(floor)
    assert not floor.children
    near = clearness((-6, -6, 9), (0, 0, 0), (2, 0, 1), (2.1, 0, 3), (2.9, 0, 3), (-3, 8, 0), engine=engine)
    far = clearness((12, -6, 9), (3, 0, 1), (3, 0, 2.8), (3.3, 0, 0), (6.5, 0, 1), (2.5, 0, 3), engine=engine)
    assert (near, far) == ([1, 1, 1, 1, 0], [0, 0, 0, 0, 1])


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
@pytest.mark.parametrize("thickness", [0, 0.05, 0.3, 1])
@pytest.mark.parametrize(("turn", "blur"), [(0, 0), (0.6, 0.23), (np.pi / 4, 0.8)])
def test_no_light_reaches_the_far_side_of_any_wall_and_no_blotch_the_near_one(turn, blur, thickness, sight):
    floor = plane()
    wall = box((0, -20, 0), (thickness or 1, 20, 3)) if thickness else rectangle(-3, -20, 0, 20)
    bpy.ops.object.transform_apply()
    wall.rotation_euler = 0, 0 if thickness else np.pi / 2, turn
    whiten()
    on_level(floor, [wall], blur=blur, sight=sight)
    across = np.array([np.cos(turn), np.sin(turn), 0])
    api.add_viewer(-2 * across, sight_range=9, eye_height=1.6)
    api.bake_fog(floor)
    assert face(np.add(-across, (0, 0, 1.5)), across, 2.9).min() > 0.95
    assert face(np.add(2 * across, (0, 0, 1.5)), -across, 2.9).max() < 0.02
    assert face(np.add((thickness + 0.58) * across, (0, 0, 2)), (0, 0, -1), 0.7).max() < 0.02
    if thickness >= 0.3:
        assert face(np.add(thickness / 2 * across, (0, 0, 5)), (0, 0, -1), thickness * 0.6).min() > 0.95


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
def test_a_kits_wall_has_no_blotch_from_its_bricks_and_no_light_on_its_back(sight):
    floor = plane()
    walls = [obj for x in (-8, -4, 0, 4, 8) for obj in kit("wall", (x, 0, 0))]
    whiten()
    on_level(floor, walls, resolution=768, sight=sight)
    api.add_viewer((-3, -2.5, 0), sight_range=14, eye_height=1.6)
    api.bake_fog(floor)
    for x in (-3, 2):
        assert face((x, -2, 2), (0, 1, 0), 3.8).min() > 0.9
        assert face((x, 2, 1.8), (0, -1, 0), 3.4).max() < 0.02
        assert face((x, 0, 6), (0, 0, -1), 0.7).min() > 0.9


def test_a_prop_shows_all_round_cover_from_outside_and_the_floor_behind_both_stays_dark():
    floor, crate, bush = plane(), box((3, -1, 0), (5, 1, 2)), box((-5, -1, 0), (-3, 1, 2))
    crate.flatwork_obstacle.kind, bush.flatwork_obstacle.kind = "PROP", "COVER"
    whiten()
    on_level(floor, [crate, bush])
    api.add_viewer((0, 0, 0), sight_range=9, eye_height=1)
    api.bake_fog(floor)
    for side in (1, -1):
        assert face((7 * side, 0, 1), (-side, 0, 0), 1.9).min() > 0.95
        assert face((4 * side, 0, 5), (0, 0, -1), 1.9).min() > 0.95
        assert face((5.6 * side, 0, 5), (0, 0, -1), 1).max() < 0.02


def test_an_animation_plays_on_instances_without_the_addon_at_any_frame(tmp_path):
    floor, post = plane(), box((-0.5, -0.5, 0), (0.5, 0.5, 2))
    bpy.ops.object.transform_apply()
    whiten()
    post.hide_render = True
    on_level(floor, [scatter(mesh_object([(-6, 2), (6, 2)], []), post)])
    key(api.add_viewer((0, 0, 0), sight_range=4), "location", {1: (-6, 0, 0), 3: (6, 0, 0)}, "CONSTANT")
    top_camera(width=20)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    api.bake_fog(floor, frames=(1, 3))
    bpy.ops.wm.save_mainfile()
    frames = render_without_addon(tmp_path / "level.blend", [3, 1])
    assert [at(frames[frame], x, 2)[0] for frame in (1, 3) for x in (-6, 6)] == approx([1, 0, 0.54, 1], abs=0.02)


def test_an_animation_plays_in_any_order_in_EEVEE(tmp_path):
    floor = plane()
    whiten()
    on_level(floor)
    key(api.add_viewer((0, 0, 0), sight_range=3), "location", {1: (-6, 0, 0), 2: (6, 0, 0)}, "CONSTANT")
    api.bake_fog(floor, frames=(1, 2), directory=tmp_path, resolution=32)
    top_camera(width=20, size=(16, 16), engine=EEVEE)
    assert [bpy.context.scene.frame_set(frame) or at(render(), 6, 0)[0] for frame in (2, 1)] == [1, 0]


def cut_out(kind, graph, alpha):
    def emission(own):
        return own.out("ShaderNodeEmission", {"Color": (1, 1, 1, 1)})

    def mixed(own, factor, flipped=False):
        shaders = [own.out("ShaderNodeBsdfTransparent"), emission(own)][:: -1 if flipped else 1]
        return own.out("ShaderNodeMixShader", dict(enumerate([factor, *shaders])))

    if kind == "principled":
        return graph.out("ShaderNodeBsdfPrincipled", {"Alpha": alpha})
    if kind in ("mix", "flipped"):
        return mixed(graph, alpha, kind == "flipped")
    if kind == "nested":
        return graph.out(
            "ShaderNodeMixShader", {0: alpha, 1: graph.out("ShaderNodeBsdfTransparent"), 2: mixed(graph, alpha)}
        )
    group = bpy.data.node_groups.new("Leaf", "ShaderNodeTree")
    group.interface.new_socket("Alpha", in_out="INPUT", socket_type="NodeSocketFloat")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    inner = Graph(group)
    inner.node("NodeGroupOutput", {0: mixed(inner, inner.math("LESS_THAN", inner.out("NodeGroupInput"), 0.5))})
    return graph.out("ShaderNodeGroup", {0: alpha}, node_tree=group)


@pytest.mark.parametrize("kind", ["principled", "mix", "flipped", "nested", "group"])
def test_a_cut_out_stays_cut_out_to_the_eye_and_to_a_click_and_reset_leaves_no_trace(kind):
    floor, material = plane(), bpy.data.materials.new("Leaves")
    graph = MaterialGraph(material)
    picture = image_of(np.array([[(1, 1, 1, 0), (1, 1, 1, 1)]]))
    texture = graph.node("ShaderNodeTexImage", image=picture, interpolation="Closest")
    graph.finish(cut_out(kind, graph, texture.outputs["Alpha"]))
    floor.data.materials.append(material)
    api.add_viewer((0, 8, 0), sight_range=1)
    top_camera(width=20, size=(8, 8))
    before = render()[..., 3], described(material), census(), len(bpy.data.node_groups)
    hits = api.pick([(1, 1), (6, 1)]).face.tolist()
    on_level(floor)
    for _ in range(2):
        api.bake_fog(floor)
    fogged = render()
    assert (np.array_equal(fogged[..., 3], before[0]), fogged[:4, :, :3].max()) == (True, 0)
    assert api.pick([(1, 1), (6, 1)]).face.tolist() == hits
    assert [node.label for node in material.node_tree.nodes].count("Flatwork Fog") == 1
    assert len(material.node_tree.nodes) == len(before[1][0][1]) + 1 or kind in ("nested", "group")
    bpy.ops.flatwork.reset_fog()
    assert (described(material), census(), len(bpy.data.node_groups)) == before[1:]


@pytest.mark.parametrize("leave", ["AUTO", "PLANE", "ABOVE", "reset", "delete"])
def test_any_other_surface_leaves_the_materials_and_the_empty_slots_as_they_were(leave, tmp_path):
    floor, walls = plane(), [box((x, 3, 0), (x + 1, 4, 2)) for x in range(-6, 6, 3)]
    floor.name = "Floor"
    whiten(floor, walls[0])
    walls[1].data.materials.append(None)
    walls[2].data.materials.append(bpy.data.materials.new("Without Nodes"))
    walls[2].active_material.diffuse_color = (1, 0, 0, 1)
    bpy.ops.object.light_add(type="SUN")
    api.add_viewer((0, 0, 0), sight_range=30, eye_height=5)
    top_camera(width=20)

    def state():
        slots = [[slot.name for slot in obj.material_slots] for obj in bpy.data.objects if "Cube" in obj.name]
        return slots, described(bpy.data.materials["White"])[0], len(bpy.data.node_groups)

    before, picture = state(), render()
    on_level(floor, walls)
    api.bake_fog(floor)
    assert render() == approx(picture, abs=0.05)  # all is in sight, and so looks as it did
    reopen(tmp_path / "level.blend")
    floor = bpy.context.view_layer.objects.active = bpy.data.objects["Floor"]
    if leave == "reset":
        bpy.ops.flatwork.reset_fog()
    elif leave == "delete":
        bpy.data.objects.remove(floor)
        bpy.ops.flatwork.remove_leftover_fog()
    else:
        floor.flatwork_fog.surface = leave
    assert (state(), "Plain Under Fog" in bpy.data.materials) == (before, False)
    assert at(render(), 0.5, 3.5) == approx(at(picture, 0.5, 3.5), abs=0.02)


def test_objects_without_a_material_and_their_instances_take_the_fog():
    floor, post = plane(), box((-0.5, -0.5, 0), (0.5, 0.5, 2))
    bpy.ops.object.transform_apply()
    on_level(floor, [scatter(mesh_object([(6, 6)], []), post)], unexplored_color=(0, 1, 0, 1))
    api.add_viewer((-5, 0, 0), sight_range=2)
    assert api.bake_fog(floor).warning == ""
    top_camera(width=20)
    assert [*at(render(), 6, 6), *at(render(), 0, -6)] == approx([0, 1, 0, 1] * 2, abs=0.01)


def test_solid_shading_with_textures_shows_the_level_as_it_did_before_EEVEE_is_chosen():
    floor, sign = plane(), rectangle(2, 2, 6, 6, 1)
    whiten(floor)
    sign.data.uv_layers.new()
    sign.data.materials.append(glowing("Sign"))
    sign.active_material.node_tree.nodes.new("ShaderNodeTexImage").image = image_of(np.array([[(0, 0, 1, 1)]]))
    api.add_viewer((0, 0, 0), sight_range=3)
    top_camera(width=20, engine="BLENDER_WORKBENCH")
    bpy.context.scene.display.shading.color_type = "TEXTURE"
    before = render()
    on_level(floor, [sign])
    api.bake_fog(floor)
    assert (at(before, 4, 4)[2] > at(before, 4, 4)[0] + 0.2, np.array_equal(render(), before)) == (True, True)


def test_linked_materials_are_named_and_the_rest_take_the_fog(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {glowing("Kit Stone")})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, target):
        target.materials = ["Kit Stone"]
    floor, wall = plane(), box((2, -1, 0), (3, 1, 2))
    whiten(floor)
    wall.data.materials.append(target.materials[0])
    on_level(floor, [wall])
    api.add_viewer((0, 0, 0))
    assert "linked, and cannot take the fog: 'Kit Stone'" in api.bake_fog(floor).warning
    assert [len(obj.active_material.node_tree.nodes) for obj in (floor, wall)] == [3, 2]


def test_a_refusal_leaves_the_materials_and_the_last_bake():
    floor, viewer = plane(), api.add_viewer((0, 0, 0), sight_range=3)
    whiten()
    settings = on_level(floor)
    api.bake_fog(floor)
    top_camera(width=20)
    before = render(), settings.bake
    viewer.location.x = 5
    settings.covers = collection("Empties", [viewer])
    assert "nothing to cover in 'Empties'" in settings.problem
    with pytest.raises(api.FlatworkError, match="nothing to cover"):
        api.bake_fog(floor)
    settings.covers, viewer.flatwork_viewer.team = None, 3
    with pytest.raises(api.FlatworkError, match="no viewer"):
        api.bake_fog(floor)
    assert (np.array_equal(render(), before[0]), settings.bake) == (True, before[1])


def test_a_bake_for_another_surface_can_be_switched_to_the_level(tmp_path):
    floor, wall = plane(), box((2, -1, 0), (3, 1, 2))
    whiten()
    settings = on_level(floor, surface="AUTO")
    api.add_viewer((0, 0, 0), sight_range=6, eye_height=1)
    api.bake_fog(floor, obstacles=[wall])
    settings.surface = "OBJECTS"
    assert clearness((9, -3, 9), (0, -3, 0), (2.9, 0, 2), (3, 0, 1), (5, 0, 0)) == [1, 1, 0, 0]
    settings.surface = "AUTO"
    api.bake_fog(floor, obstacles=[wall], frames=(1, 2), directory=tmp_path)
    settings.surface = "OBJECTS"
    assert (clearness((9, -3, 9), (0, -3, 0), (5, 0, 0)), "Bake the animation again" in settings.warning) == (
        [1, 0],
        True,
    )
    api.bake_fog(floor, obstacles=[wall], frames=(1, 2), directory=tmp_path)
    assert (settings.warning, len(list(tmp_path.glob("*/level_*.png")))) == ("", 3)
    settings.surface = "AUTO"
    api.bake_fog(floor, obstacles=[wall], frames=(1, 2), directory=tmp_path)
    assert [file.parent for file in tmp_path.glob("*/*_0001.png")] == list(tmp_path.iterdir())


def test_the_live_preview_and_the_heat_map_show_on_the_level_and_give_the_bake_back():
    floor, viewer = plane(), api.add_viewer((-5, 0, 0), sight_range=3)
    whiten()
    settings = on_level(floor)
    api.bake_fog(floor)
    top_camera(width=20)
    baked, blocks = render(), census()
    viewer.location.x, settings.live = 5, True
    monitor.update(floor)
    assert [at(render(), x, 0)[0] for x in (-5, 5)] == [0, 1]
    settings.live, settings.heat_map = False, True
    red, _, blue, _ = at(render(), -5, 0)
    assert blue > red + 0.1
    settings.heat_map = False
    assert (np.array_equal(render(), baked), census()) == (True, blocks)


@pytest.mark.parametrize("surface", ["OBJECTS", "ABOVE"])
def test_undo_and_redo_show_the_fog_that_they_bring_back(surface):
    floor = plane()
    whiten()
    on_level(floor, surface=surface)
    api.add_viewer((-5, 0, 0), sight_range=2)
    top_camera(width=20)
    bpy.ops.flatwork.bake_fog("EXEC_DEFAULT", True, plane=floor.name)
    bpy.ops.ed.undo_push()
    bpy.ops.flatwork.draw_region("EXEC_DEFAULT", True, at=(5, 0, 0))
    for step, expected in ((render, 1), (bpy.ops.ed.undo, 0), (bpy.ops.ed.redo, 1)):
        step()
        assert at(render(), 5, 0)[0] == expected


def test_the_fog_moves_with_its_plane_and_a_duplicate_for_another_team_shows_when_it_is_chosen():
    red = plane()
    whiten()
    on_level(red)
    for team, x in enumerate((-5, 5)):
        api.add_viewer((x, 0, 0), sight_range=2, team=team)
    api.bake_fog(red)
    blue = red.copy()
    bpy.context.collection.objects.link(blue)
    blue.flatwork_fog.team, blue.hide_render = 1, True
    api.bake_fog(blue)
    top_camera(width=20)
    for bpy.context.scene.flatwork_fog.plane, expected in ((red, [1, 0]), (blue, [0, 1]), (red, [1, 0])):
        assert [at(render(), x, 0)[0] for x in (-5, 5)] == expected
    assert len(red.active_material.node_tree.nodes) == 3
    red.location.y = 4
    assert [at(render(), -5, y)[0] for y in (0, 4)] == [0, 1]
    red.location.y, red.flatwork_fog.surface = 0, "ABOVE"
    red.children[0].hide_render = True
    assert [at(render(), x, 0)[0] for x in (-5, 5)] == [0, 1]


def test_what_the_user_changes_in_the_fogs_nodes_or_after_them_is_kept():
    floor = plane()
    whiten()
    settings = on_level(floor)
    api.add_viewer((0, 0, 0), sight_range=3)
    api.bake_fog(floor)
    tree = floor.active_material.node_tree
    tint = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(tint.outputs[0], tree.get_output_node("ALL").inputs[0])
    settings.level_nodes.nodes.new("ShaderNodeValue").name = "Mine"
    assert "Mine" in (api.bake_fog(floor) and settings.level_nodes.nodes)
    assert "is kept in the group 'Plane Fog Edited'" in api.bake_fog(floor, resolution=64).warning
    assert "Mine" in bpy.data.node_groups["Plane Fog Edited"].nodes
    bpy.ops.flatwork.reset_fog()
    assert (tree.get_output_node("ALL").inputs[0].links[0].from_node, len(tree.nodes)) == (tint, 3)


def test_a_floor_of_no_thickness_belongs_to_its_own_storey_and_an_open_wall_top_to_the_one_below():
    lower, upper = rectangle(-10, -10, 10, 10), rectangle(-10, -10, 10, 10, 3)
    loft, wall, mast = rectangle(4, -10, 10, 10, 3), box((-3, -9, 0), (-2, 9, 3)), box((-9, 8, 7), (-8, 9, 8))
    upper.hide_render, loft.flatwork_obstacle.blocks_sight = True, False
    whiten()
    viewer = api.add_viewer((0, 0, 0), sight_range=8, eye_height=1.6)
    for floor in (lower, upper):
        on_level(floor, [loft, wall, mast], storey_height=3)
    for viewer.location.z, expected in ((0, [1, 1, 0, 1]), (3, [0, 0, 1, 1])):
        for floor in (upper, lower):
            api.bake_fog(floor)
        assert clearness((0, -3, 22), (1, 0, 0), (-2.5, 0, 3), (5, 0, 3), (-8.5, 8.5, 8)) == expected


def test_a_ceiling_has_the_fog_of_the_room_under_it():
    floors, slab = [rectangle(-10, -10, 10, 10, z) for z in (0, 3)], box((-10, -10, 2.9), (10, 10, 3.02))
    whiten()
    viewer = api.add_viewer((0, 0, 0), sight_range=8, eye_height=1.6)
    for viewer.location.z, expected in ((0, [1, 0]), (3, [0, 1])):
        for floor in floors:
            floor.hide_render = True
            on_level(floor, [slab], storey_height=3)
            api.bake_fog(floor)
        assert [face((0, 0, z), (0, 0, 3 - z), 2).mean() for z in (1, 5)] == expected


def test_a_hidden_room_of_a_kit_goes_dark_with_its_walls_and_a_shown_one_lights_no_wall_from_behind():
    floor = plane()
    level = [obj for obj in kit_rooms() if "floor" not in obj.name]
    whiten()
    on_level(floor, level, resolution=512)
    api.add_viewer((-3, 2, 0), sight_range=5, eye_height=1.6).flatwork_viewer.cone = 2
    bpy.data.objects["Viewer"].rotation_euler.z = 0.6
    api.bake_fog(floor)
    bpy.context.scene.flatwork_fog.plane = floor
    for hide, expected in ((True, 0), (False, 1)):
        bpy.ops.flatwork.draw_region(at=(-3, -2, 0), hide=hide)
        assert face((-3.2, 2.6, 2), (0, 1, 0), 3.6) == approx(expected, abs=0.05)
        assert face((-3, 6, 1.8), (0, -1, 0), 3.4).max() < 0.02


def test_a_camera_leaves_no_stripes_beside_a_walls_bricks():
    floor = plane()
    walls = [obj for x in (-4, 0, 4) for obj in kit("wall", (x, 0, 0))]
    whiten()
    on_level(floor, walls, resolution=768)
    watcher = look_from((-3, -7, 3.5), (0, 0, 1), lens=18)
    watcher.flatwork_viewer.enabled = watcher.flatwork_viewer.use_lens = True
    watcher.flatwork_viewer.sight_range = 30
    api.bake_fog(floor)
    assert min(face((x, -2, 2), (0, 1, 0), 3.8).min() for x in (-2, 2)) > 0.9


@pytest.mark.thorough
def test_a_party_walks_through_a_door_and_up_the_stairs(tmp_path):
    *floors, _, _ = two_storeys()
    whiten()
    for floor in floors:
        on_level(floor)
        assert api.bake_fog(floor, frames=(1, 40), directory=tmp_path).warning == ""
    hall, cellar, loft, wall_top, outside = (-3, -2, 0), (2, -1, 0), (5, 6, 4), (-5, -4, 4), (-5, -4.4, 2)
    for frame, expected in ((1, [1, 0, 0, 1, 0]), (40, [0.5, 0.5, 1, 0.5, 0]), (20, [1, 1, 0, 1, 0])):
        bpy.context.scene.frame_set(frame)
        found = clearness((0, -1, 22), hall, cellar, loft, wall_top) + clearness((-5, -12, 2), outside)
        assert found[:3] + found[4:] == expected[:3] + expected[4:]
        assert found[3] == expected[3] or frame == 20


@pytest.mark.thorough
def test_two_teams_in_a_wood_each_see_their_own_hills_and_whole_trees():
    *teams, _ = wood()
    whiten()
    for floor in teams:
        on_level(floor, resolution=512)
        api.bake_fog(floor)
    for bpy.context.scene.flatwork_fog.plane, expected in zip(teams, ([1, 0, 1], [0, 1, 0])):
        found = [
            face((x, y, hills(x, y) + 9), (0, 0, -1), size) for x, y, size in ((-3, -8, 0.2), (10, 9, 0.2), (-7, -2, 2))
        ]
        assert [round(float(own.mean()), 2) for own in found] == expected


@pytest.mark.thorough
def test_the_example_keeps_its_frames_when_its_new_file_is_saved(tmp_path):
    bpy.ops.flatwork.add_example(tool="FOG")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert bpy.data.objects["Keep"].flatwork_fog.sequence.filepath.startswith(bpy.app.tempdir[:-1])
    reopen(tmp_path / "keep.blend")
    floor = bpy.data.objects["Keep"]
    assert floor.flatwork_fog.level_frames.filepath.replace("\\", "/") == "//keep_Keep_fog/level_0001.png"
    assert (len(list(tmp_path.glob("*_Keep_fog/level_0072.png"))), monitor.update(floor).out_of_date) == (2, False)
    assert [bpy.context.scene.frame_set(frame) or bpy.data.objects["Guard"].hide_render for frame in (1, 56)] == [1, 0]


def test_a_camera_is_made_a_viewer_before_there_is_a_plane():
    box((-1, -1, 0), (1, 1, 2))
    bpy.ops.object.camera_add(location=(0, -4, 3), rotation=(1, 0, 0))
    bpy.ops.flatwork.make_camera_viewer()
    bpy.ops.flatwork.bake_fog(set_up=True, resolution=64)
    assert [obj.name for obj in bpy.data.objects if obj.flatwork_viewer.enabled] == ["Camera"]
    assert 0 < api.bake_fog(bpy.context.scene.flatwork_fog.plane, resolution=64).visible.mean() < 0.6
