from math import radians

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from flatwork import api
from support.acceptance import cubes_and_suzanne, sight_errors
from support.fog import at, key, line, plane
from support.scenes import (
    box,
    census,
    evaluated,
    grid,
    mesh_object,
    pixels_of,
    render,
    render_without_addon,
    reopen,
    top_camera,
    tree_of,
)

SHARP = {"blur": 0, "reveal": 0, "weld": 0}


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
@pytest.mark.parametrize("seed", range(4))
def test_random_scenes_agree_with_ray_casting(seed, sight):
    rng, floor, things = np.random.default_rng(seed), plane(), cubes_and_suzanne(seed, 9 + 6 * seed)
    things[0].scale.x = -1
    things[1].modifiers.new("Array", "ARRAY")
    viewers = [
        api.add_viewer(
            (*rng.uniform(-3, 3, 2), 0), sight_range=rng.uniform(8, 14), cone=cone, eye_height=rng.uniform(0.3, 1.2)
        )
        for cone in (2 * np.pi, rng.uniform(1, 5))
    ]
    viewers[1].rotation_euler.z, floor.scale.y = rng.uniform(0, 6), 7
    world = Matrix.LocRotScale((30, -4, 2), Matrix.Rotation(seed, 3, (1, 2, 0.5)), None)
    for obj in (floor, *things, *viewers):
        obj.matrix_basis = world @ obj.matrix_basis
    lift = (0, 0.2, 1.5, viewers[0].flatwork_viewer.eye_height)[seed]
    fog = api.bake_fog(floor, obstacles=things, resolution=100, sight=sight, target_height=lift, **SHARP)
    target = (lambda spot: spot + world.col[2].xyz * lift) if sight == "HEIGHT" else None
    assert fog.visible.shape == (70, 100)
    assert 0.03 < fog.visible.mean() < 0.97
    assert sight_errors(fog.visible > 0, floor, things, viewers, target) == []


@pytest.mark.parametrize("lift", [0, 0.3])
def test_a_terrain_hides_what_is_behind_its_hills(lift):
    floor, terrain, things = plane(), grid(22, 22, 23, 19), cubes_and_suzanne()
    terrain.location = (-11, -11, 0)
    for vertex in terrain.data.vertices:
        vertex.co.z = np.sin(vertex.co.x * 0.7) * np.cos(vertex.co.y * 0.9)
    viewers = [api.add_viewer((x, 2.6, 0), sight_range=13, eye_height=1.7) for x in (-3.3, 2)]
    fog = api.bake_fog(
        floor, obstacles=things, ground=terrain, sight="HEIGHT", target_height=lift, resolution=80, **SHARP
    )
    ground = tree_of([terrain])[0]

    def target(spot):
        return ground.ray_cast(spot + Vector((0, 0, 5)), (0, 0, -1))[0] + Vector((0, 0, lift))

    assert 0.1 < fog.visible.mean() < 0.8
    assert sight_errors(fog.visible > 0, floor, [terrain, *things], viewers, target) == []


def test_a_low_wall_hides_only_its_shadow():
    floor, wall = plane(), mesh_object([(4, -9, 0), (4, 9, 0), (4, 9, 1), (4, -9, 1)], [range(4)])
    api.add_viewer((0, 0, 0), eye_height=2, sight_range=20)
    row = api.bake_fog(floor, obstacles=[wall], sight="HEIGHT", resolution=40, **SHARP).visible[20]
    assert np.flatnonzero(row == 0).tolist() == list(range(28, 36))


@pytest.mark.parametrize("reveal", [0, 0.4])
def test_boxes_that_touch_only_at_corners_block(reveal):
    floor, boxes = grid(16, 16), [box((x, 7 - x, 0), (x + 1, 8 - x, 1)) for x in range(8)]
    api.add_viewer((2.5, 2.5, 0), sight_range=30)
    seen = api.bake_fog(floor, obstacles=boxes, resolution=16, **SHARP | {"reveal": reveal}).visible
    assert np.array_equal(seen > 0, np.add(*np.indices((16, 16))) < 7)


def test_a_viewer_at_one_edge_shows_nothing_at_the_other():
    floor = plane()
    api.add_viewer((10, 0, 0), sight_range=3)
    seen = api.bake_fog(floor, resolution=64, blur=1).visible
    assert (seen[:, :50].any(), seen[32, 63]) == (False, 1)


def test_a_centred_viewer_gives_a_mirror_image_with_a_soft_edge():
    floor = plane()
    api.add_viewer((0, 0, 0), sight_range=6)
    fog = api.bake_fog(floor, resolution=100, blur=1)
    assert all(np.array_equal(fog.visible, other) for other in (fog.visible[::-1], fog.visible[:, ::-1], fog.visible.T))
    assert (
        at(fog.visible, 4.5, 0) == 1 > at(fog.visible, 5.4, 0) > at(fog.visible, 5.9, 0) > at(fog.visible, 6.1, 0) == 0
    )
    assert "no obstacles" in fog.warning


@pytest.mark.parametrize(("thickness", "options"), [(0.02, SHARP), (0.05, {"blur": 1, "reveal": 1})])
def test_nothing_shows_beyond_a_thin_wall(thickness, options):
    floor, wall = plane(), box((2.01, -11, 0), (2.01 + thickness, 11, 1))
    api.add_viewer((0, 0, 0))
    seen = api.bake_fog(floor, obstacles=[wall], resolution=100, **options).visible
    assert (seen[:, 60:].any(), seen[50, 59] > 0) == (False, True)


@pytest.mark.parametrize("mirror", [1, -1])
def test_reveal_shows_the_skin_of_a_solid(mirror):
    floor, block = plane(), box((2, -8, 0), (6, 8, 1))
    block.scale.x *= mirror
    api.add_viewer((0, 0, 0), sight_range=20)
    seen = api.bake_fog(floor, obstacles=[block], resolution=100, blur=0, reveal=1).visible
    assert (seen[15:85, 60:65].all(), seen[15:85, 65:].any()) == (True, False)


def test_a_viewer_in_a_closed_mesh_sees_that_room_only():
    floor, room = plane(), box((-3, -3, 0), (3, 3, 1))
    api.add_viewer((1, 0, 0))
    assert api.bake_fog(floor, obstacles=[room], resolution=20, blur=0, reveal=2).visible.sum() == 36


@pytest.mark.parametrize("wall", [lambda a, b: line((2, a), (2, b)), lambda a, b: box((2, a, 0), (2.1, b, 1))])
def test_weld_closes_a_gap_between_two_walls(wall):
    floor, walls = plane(), [wall(-11, -0.0005), wall(0.0005, 11)]
    api.add_viewer((0, 0, 0))
    leaks = [
        api.bake_fog(floor, obstacles=walls, resolution=21, blur=0, reveal=0, weld=w).visible[:, 13:].any()
        for w in (0, 0.01)
    ]
    assert leaks == [True, False]


@pytest.mark.parametrize(("eye_height", "blocked"), [(0, True), (1, True), (1.01, False), (-0.01, False)])
def test_an_eye_level_with_a_top_is_blocked(eye_height, blocked):
    floor, wall = plane(), box((2, -1, 0), (3, 1, 1))
    api.add_viewer((0, 0, 0), eye_height=eye_height)
    fog = api.bake_fog(floor, obstacles=[wall], resolution=40)
    assert (at(fog.visible, 5, 0) == 0, "eye height" not in fog.warning) == (blocked, blocked)


def add_instance():
    group = bpy.data.collections.new("Group")
    group.objects.link(cube := box((-1, -1, 0), (1, 1, 1)))
    bpy.context.collection.objects.unlink(cube)
    bpy.ops.object.collection_instance_add(collection="Group")


@pytest.mark.parametrize(
    "add",
    [
        lambda: bpy.ops.curve.primitive_bezier_circle_add(),
        lambda: bpy.ops.object.text_add(rotation=(0, 0, 1.57)),
        lambda: bpy.ops.mesh.primitive_plane_add(),
        lambda: box((-1, -1, 0), (1, 1, 1)).hide_set(True),
        add_instance,
    ],
    ids=["curve", "text", "flat", "hidden", "instance"],
)
def test_whatever_blender_evaluates_blocks(add):
    floor = plane()
    add()
    thing = bpy.context.view_layer.objects.active
    thing.location.xy = (4, -0.4)
    api.add_viewer((0, 0, 0))
    seen = api.bake_fog(floor, obstacles=[thing], resolution=100).visible
    assert (at(seen, 8, 0), at(seen, -8, 0)) == (0, 1)


def test_a_viewers_own_body_blocks_others_but_not_itself():
    floor, body, hat = plane(), box((-1, -1, 0), (1, 1, 1)), box((2, -1, 0), (3, 1, 1))
    hat.parent, body.flatwork_viewer.enabled, body.flatwork_viewer.eye_height = body, True, 0
    hat.matrix_parent_inverse = evaluated(body).matrix_world.inverted()
    api.add_viewer((-3, 0, 0), team=1)
    seen = [at(api.bake_fog(floor, obstacles=[body, hat], team=team, resolution=40).visible, 5, 0) for team in (0, 1)]
    assert seen == [1, 0]


def test_a_fast_mover_explores_its_whole_way(tmp_path):
    floor, viewer = plane(25), api.add_viewer((0, 0, 0), sight_range=2)
    key(viewer, "location", {1: (0, 0, 0), 2: (20, 0, 0)})
    bpy.context.scene.frame_set(7)
    fog = api.bake_fog(floor, frames=(1, 2), directory=tmp_path, resolution=500, blur=0)
    assert (at(fog.explored, 10, 1.91, 25), at(fog.explored, 10, 2.01, 25), at(fog.visible, 10, 0, 25)) == (1, 0, 0)
    assert [at(fog.first_seen, x, 0, 25) for x in (0, 10, 24)] == [1, 2, np.inf]
    assert bpy.context.scene.frame_current == 7


def test_a_constant_key_is_a_teleport(tmp_path):
    floor, viewer = plane(), api.add_viewer((0, 0, 0), sight_range=2)
    key(viewer, "location", {1: (-6, 0, 0), 2: (6, 0, 0)}, "CONSTANT")
    fog = api.bake_fog(floor, frames=(1, 2), directory=tmp_path, resolution=40, blur=0)
    assert [at(fog.explored, x, 0) for x in (-6, 0, 6)] == [1, 0, 1]


def test_a_cone_that_turns_sweeps_all_between(tmp_path):
    floor, viewer = plane(), api.add_viewer((0, 0, 0), cone=radians(20))
    key(viewer, "rotation_euler", {1: (0, 0, 0), 2: (0, 0, radians(170))})
    fog = api.bake_fog(floor, frames=(1, 2), directory=tmp_path, resolution=40, blur=0)
    assert (fog.explored[10:30, 10:20].all(), fog.explored[15:25, 24:].any()) == (True, False)


def test_a_walk_and_a_door_render_at_shuffled_frames_without_the_addon(tmp_path):
    floor, door, viewer = plane(), line((2, -11), (2, 11)), api.add_viewer((0, 0, 0), sight_range=5)
    key(viewer, "location", {3: (-8, 0, 0), 8: (0, 0, 0)})
    key(door, "flatwork_obstacle.blocks_sight", {1: True, 10: False}, "CONSTANT")
    floor.flatwork_fog.fade = 2
    top_camera(width=20, size=(40, 40))
    bpy.context.scene.cycles.samples = 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walk.blend"))
    fog = api.bake_fog(floor, obstacles=[door], frames=(3, 12), resolution=40, blur=0)
    assert at(fog.first_seen, 3, 0) == 10
    bpy.ops.wm.save_mainfile()
    frames = render_without_addon(tmp_path / "walk.blend", [12, 3, 10, 1, 9, 30])
    alphas = {frame: [at(picture[..., 3], x, 0) * 255 for x in (-8, 0, 3)] for frame, picture in frames.items()}
    start, end = [0, 255, 255], [180, 0, 0]
    expected = {1: start, 3: start, 9: [180, 0, 255], 10: [180, 0, 108], 12: end, 30: end}
    assert alphas == {frame: approx(values, abs=2) for frame, values in expected.items()}


def test_turns_add_up_until_reset_and_survive_saving(tmp_path):
    floor, viewer = plane(), api.add_viewer((-5, 0, 0), sight_range=2)
    floor.flatwork_fog.accumulate, floor.flatwork_fog.resolution, floor.flatwork_fog.blur = True, 40, 0
    api.bake_fog(floor)
    viewer.location.x = 5
    before = pixels_of(api.bake_fog(floor).image)
    assert [round(255 * at(before[..., 3], x, 0)) for x in (-5, 0, 5)] == [180, 255, 0]
    reopen(tmp_path / "turns.blend")
    floor = bpy.context.view_layer.objects.active = bpy.data.objects["Plane"]
    assert np.array_equal(pixels_of(floor.flatwork_fog.image), before)
    floor.flatwork_fog.explored_color[3] = 0.2
    assert at(pixels_of(floor.flatwork_fog.image)[..., 3], -5, 0) == approx(0.2)
    bpy.ops.flatwork.reset_fog()
    assert at(api.bake_fog(floor).explored, -5, 0) == 0


def test_a_map_keeps_its_picture_under_the_fog():
    floor = api.add_disc(radius=10)
    floor.flatwork_disc.tint, wall = (1, 0, 0, 1), box((2, -1, 0), (3, 1, 2))
    api.add_viewer((0, 0, 0), sight_range=6)
    api.bake_fog(floor, obstacles=[wall], resolution=80)
    (child,) = floor.children
    assert child.hide_select
    assert 2 < child.data.vertices[0].co.z < 2.1
    top_camera(width=20)
    picture = render()
    assert (at(picture, -2, 0), at(picture, 5, 0)) == (approx((1, 0, 0, 1), abs=0.01), approx((0, 0, 0, 1), abs=0.1))
    floor.flatwork_fog.surface = "PLANE"
    assert not floor.children
    floor.flatwork_fog.surface = "AUTO"
    assert np.array_equal(render(), picture)


def test_a_duplicates_bake_leaves_the_first_alone():
    first = plane()
    api.add_viewer((0, 0, 0), sight_range=4)
    before = pixels_of(api.bake_fog(first, resolution=32).image)
    second = first.copy()
    bpy.context.collection.objects.link(second)
    second.location.x = 6
    assert not np.array_equal(pixels_of(api.bake_fog(second, resolution=32).image), before)
    shown = next(node.image for node in first.active_material.node_tree.nodes if node.type == "TEX_IMAGE")
    assert np.array_equal(pixels_of(shown), before)


def nan_wall():
    wall = line((1, 1), (2, 2))
    wall.data.vertices[1].co.x = np.nan
    return {"obstacles": [wall]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (lambda: {"team": 3}, "no viewer"),
        (lambda: {"resolution": 20_000}, "16,384"),
        (lambda: {"blur": np.nan}, "blur"),
        (lambda: {"frames": (1, 200_000)}, "100,000"),
        (lambda: {"frames": (1, 2)}, "Save the .blend"),
        (lambda: {"frames": (1, 2), "directory": f"{__file__}/frames"}, "Cannot write"),
        (lambda: {"plane": line((0, 0), (1, 0))}, "no area"),
        (nan_wall, "Vertex 1 of 'Mesh'"),
    ],
)
def test_bad_input_is_named_and_leaves_the_last_bake_whole(arguments, cause):
    floor = plane()
    api.add_viewer((0, 0, 0), sight_range=4)
    before, arguments = pixels_of(api.bake_fog(floor, resolution=32).image), {"plane": floor} | arguments()
    blocks = census()
    with pytest.raises(api.FlatworkError, match=cause):
        api.bake_fog(**arguments)
    assert census() == blocks
    assert np.array_equal(pixels_of(floor.flatwork_fog.image), before)


def test_in_3d_the_wall_between_two_rooms_that_touch_blocks():
    floor, rooms = plane(), [box((x, -1, -1), (x + 2, 1, 2)) for x in (-2, 0)]
    api.add_viewer((-1, 0.1, 0))
    seen = api.bake_fog(floor, obstacles=rooms, sight="HEIGHT", resolution=100, blur=0).visible
    assert (seen.sum(), seen[:, 50:].any()) == (100, False)


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
def test_an_eye_a_hair_from_a_line_does_not_see_through_it(sight):
    floor, wall = plane(), line((0, -11), (0, 11))
    api.add_viewer((-1e-7, 0.1, 0))
    seen = api.bake_fog(floor, obstacles=[wall], sight=sight, resolution=20, blur=0).visible
    assert (seen[:, :10].any(), seen[:, 10:].any()) == (True, False)


def test_in_3d_a_near_pillars_shadow_is_the_same_far_from_the_origin():
    floor, pillar = plane(5), box((-3.125, -0.125, -1), (-2.875, 0.125, 2))
    viewer, seen = api.add_viewer((-3.5, 0.03125, 0), sight_range=20), []
    for shift in (0, 1000):
        for obj in (floor, pillar, viewer):
            obj.location.x += shift
        seen.append(api.bake_fog(floor, obstacles=[pillar], sight="HEIGHT", resolution=512, blur=0).visible)
    assert np.array_equal(*seen)
