"""Lamps, cover, storeys, lenses, props and regions, against ray casts and GEOS on seeded scenes."""

import bpy
import numpy as np
import pytest
import shapely
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from pytest import approx

from flatwork import api
from flatwork.core.fog.sight import Sight
from flatwork.tools.fog.ui import monitor
from support.dungeon import collection, look_from, rectangle, scatter
from support.fog import at, key, lamp, line, plane, region
from support.levels import agrees, block, cast, centres, place
from support.scenes import box, mesh_object, pixels_of, tree_of

SIDE = 60
SPOTS = centres(SIDE)
EXACT = {"resolution": SIDE, "blur": 0, "reveal": 0, "weld": 0}
SIGHTS = ["LEVEL", "HEIGHT"]


def boxes(rng, count=9, z=0):
    """In cells of their own, clear of the lines x = 0 and y = 0."""
    cells = rng.permutation([(x, y) for x in (-9, -5, 1, 5) for y in (-9, -5, 1, 5)])[:count]
    low = cells + rng.uniform(0, 1, cells.shape)
    high = low + rng.uniform(1, 2.5, cells.shape)
    return place(*(block((*a, z), (*b, z + rng.uniform(0.4, 2.8))) for a, b in zip(low, high)))


def in_the_open(rng, low=0.6, high=2.2):
    return (*rng.permutation([rng.uniform(-8, 8), rng.uniform(-0.4, 0.4)]), rng.uniform(low, high))


def reached(obstacles, eye, reach, sight):
    """Surely, and maybe."""
    away = np.linalg.norm(SPOTS - eye[:2], axis=2)
    found = cast(obstacles, eye, SPOTS, 0.05 if sight == "HEIGHT" else None) if obstacles else (True, True)
    return np.array([found[0] & (away < reach - 1e-3), found[1] & (away < reach + 1e-3)])


def viewer_at(eye, reach):
    return api.add_viewer((*eye[:2], eye[2] - 0.5), sight_range=reach)


def seen(floor, obstacles, sight="LEVEL", **more):
    return api.bake_fog(floor, obstacles=obstacles, sight=sight, target_height=0.05, **EXACT | more).visible > 0


def shown_frames(obj, frames):
    return [frame for frame in frames if bpy.context.scene.frame_set(frame) or not obj.hide_render]


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("seed", range(4))
def test_in_darkness_a_viewer_sees_what_is_lit_or_near(seed, sight):
    rng = np.random.default_rng(seed)
    floor, walls = plane(), boxes(rng)
    floor.flatwork_fog.dark = True
    lit = np.zeros((2, SIDE, SIDE), bool)
    for spot, reach in [(in_the_open(rng), rng.uniform(3, 7)) for _ in range(3)]:
        lamp(spot, reach)
        lit |= reached(walls, spot, reach, sight)
    lamp((0, 0, 1), 30).flatwork_lamp.enabled = False
    expected = np.zeros_like(lit)
    for eye, dark_range in ((in_the_open(rng), 0), (in_the_open(rng), 3)):
        viewer_at(eye, 9).flatwork_viewer.dark_range = dark_range
        expected |= reached(walls, eye, 9, sight) & (lit | reached([], eye, dark_range, sight))
    assert 0.03 < expected.mean() < 0.6
    assert agrees(seen(floor, walls, sight), *expected)


def test_darkness_without_a_lamp_is_ordinary():
    floor, wall, viewer = plane(), box((5, 5, 0), (6, 6, 2)), viewer_at((0, 0, 1), 9)
    floor.flatwork_fog.dark = True
    fog = api.bake_fog(floor, obstacles=[wall], **EXACT)
    assert (fog.warning, fog.visible.any()) == ("", False)
    viewer.flatwork_viewer.dark_range = 4
    assert api.bake_fog(floor, obstacles=[wall], resolution=400).visible_area == approx(16 * np.pi, rel=0.01)


def test_a_lamp_is_not_blocked_by_itself_or_by_who_carries_it():
    floor, lantern, bearer = plane(), box((-5.5, -0.5, 0), (-4.5, 0.5, 1)), box((4, -1, 0), (6, 1, 2))
    floor.flatwork_fog.dark = lantern.flatwork_lamp.enabled = bearer.flatwork_viewer.enabled = True
    bearer.flatwork_viewer.sight_range = 30
    lamp((0, 0, 0), 3).parent = bearer
    visible = seen(floor, [lantern, bearer])
    assert [at(visible, *spot) for spot in ((-3, 2), (5, 2.5), (1, 0))] == [True, True, False]


def test_a_lamp_shines_out_of_its_torch_and_one_inside_a_wall_is_named():
    floor, torch, light = plane(), box((2, -1, 0), (4, 1, 2)), lamp((0, 0, 0), 5)
    floor.flatwork_fog.dark, light.parent = True, torch
    viewer_at((0, 0, 1), 9)
    assert "The lamp 'Lamp' is inside an obstacle" in api.bake_fog(floor, obstacles=[torch], **EXACT).warning
    torch.flatwork_obstacle.kind = "PROP"
    fog = api.bake_fog(floor, obstacles=[torch], **EXACT)
    assert (fog.warning, at(fog.visible, -1, 0)) == ("", 1)


def test_a_lamp_is_worked_out_again_only_if_something_moves_in_its_range(tmp_path, monkeypatch):
    floor, door, viewer = plane(), box((6, -1, 0), (6.2, 1, 2)), viewer_at((0, 0, 1), 20)
    floor.flatwork_fog.dark = True
    lamp((-5, 0, 1), 3)
    key(lamp((5, 0, 1), 4), "flatwork_lamp.light_range", {3: 4, 4: 4.5}, "CONSTANT")
    key(viewer, "location", {1: (0, -2, 0.5), 6: (0, 2, 0.5)})
    key(door, "location", {1: (6.1, 0, 1), 6: (6.1, 2, 1)})
    looks, real = [], Sight._look_level
    monkeypatch.setattr(Sight, "_look_level", lambda self, eyes: looks.extend(eyes) or real(self, eyes))
    film = api.bake_fog(floor, obstacles=[door], frames=(1, 6), directory=tmp_path, **EXACT)
    assert ([eye.x for eye in looks].count(5), [eye.x for eye in looks].count(15) >= 6) == (1, True)
    bpy.context.scene.frame_set(6)
    assert np.array_equal(film.visible > 0, seen(floor, [door]))


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_cover_blocks_every_eye_but_one_within_it(seed, joined, sight):
    rng = np.random.default_rng(seed)
    floor, walls = plane(), boxes(rng, 4)
    shapes = [block((x - 0.9, -0.9, 0), (x + 0.9, 0.9, 2)) for x in (-6, -1, 4)]
    bushes = place(*shapes, joined=joined)
    oracles = place(*shapes)
    for bush in bushes:
        bush.flatwork_obstacle.kind = "COVER"
    for eye, blocking in (((-0.8, 0.3, 1.1), oracles[::2]), ((0.4, -5, 1.1), oracles)):
        viewer = viewer_at(eye, 12)
        assert agrees(seen(floor, walls + bushes, sight, viewers=[viewer]), *reached(walls + blocking, eye, 12, sight))


def test_reveal_does_not_enter_cover_and_a_unit_in_it_is_hidden():
    floor, bush, viewer, unit = plane(), box((2, -1, 0), (4, 1, 2)), viewer_at((0, 0, 1), 9), line((0, 0), (0, 0.1))
    bush.flatwork_obstacle.kind, unit.location = "COVER", (2.5, 0, 0)
    floor.flatwork_fog.obstacles = collection("Bushes", [bush])
    assert not at(seen(floor, [bush], reveal=2), 2.4, 0)
    key(viewer, "location", {1: (0, 0, 0), 2: (3.5, 0, 0)})
    api.hide_until_seen(floor, [unit], frames=(1, 2))
    assert shown_frames(unit, (1, 2)) == [2]


def test_an_eye_among_leaf_cards_is_within_the_bush():
    cards = [(-1, 0.2, 0), (1, 0.2, 0), (1, 0.2, 2), (-1, 0.2, 2), (0.2, -1, 0), (0.2, 1, 0), (0.2, 1, 2), (0.2, -1, 2)]
    floor, bush = plane(), mesh_object(cards, [range(4), range(4, 8)])
    bush.flatwork_obstacle.kind = "COVER"
    viewer = viewer_at((-0.1, -0.1, 1), 9)
    assert at(seen(floor, [bush]), 4, 4)
    viewer.location.xy = -4, -4
    assert not at(seen(floor, [bush]), 2, 2)


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("seed", range(3))
def test_each_storey_has_its_own_eyes_lamps_and_walls(seed, sight):
    rng = np.random.default_rng(seed)
    levels = [(z, rectangle(-10, -10, 10, 10, z), boxes(rng, 6, z), in_the_open(rng), in_the_open(rng)) for z in (0, 3)]
    # A flat floor's outline, and a line, would be walls of any height.
    upstairs_only = rectangle(11, -2, 12, 2, 3), line((0.7, 11, 3), (0.7, -11, 3))
    everything = [obj for level in levels for obj in level[2]] + list(upstairs_only)
    for z, _, _, eye, light in levels:
        viewer_at(np.add(eye, (0, 0, z)), 12)
        lamp(np.add(light, (0, 0, z)), 9)
    for z, floor, walls, eye, light in levels:
        floor.flatwork_fog.storey_height, floor.flatwork_fog.dark = 3, True
        visible = seen(floor, everything, sight)
        for wall in walls:
            wall.location.z = -z
        blocking = walls + (place(block((0.7, -11, 0), (0.70001, 11, 3))) if z else [])
        assert agrees(visible, *reached(blocking, eye, 12, sight) & reached(blocking, light, 9, sight))


def test_a_storey_that_nobody_has_reached_is_dark_and_only_no_viewer_at_all_is_refused(tmp_path):
    upper, wall = rectangle(-10, -10, 10, 10, 3), box((5, 5, 3), (6, 6, 5))
    upper.flatwork_fog.storey_height = 3
    viewer = viewer_at((0, 0, 1), 9)
    for frames in (None, (1, 2)):
        fog = api.bake_fog(upper, obstacles=[wall], frames=frames, directory=tmp_path, **EXACT)
        assert (fog.warning, fog.explored.any()) == ("", False)
    viewer.flatwork_viewer.team = 1
    for frames in (None, (1, 2)):
        with pytest.raises(api.FlatworkError, match="no viewer on team 0"):
            api.bake_fog(upper, frames=frames, directory=tmp_path)


def test_an_eye_that_passes_through_a_floor_sees_neither_over_the_walls_below_nor_under_those_above(tmp_path):
    walls = [box((2, -11, low), (3, 11, high)) for low, high in ((0, 2.9), (3.05, 5.9))]
    key(viewer_at((0, 0, 1), 9), "location", {1: (0, 0, 2), 21: (0, 0, 3)})
    for z in (0, 3):
        floor = rectangle(-10, -10, 10, 10, z)
        floor.flatwork_fog.storey_height = 3
        explored = api.bake_fog(floor, obstacles=walls, frames=(1, 21), directory=tmp_path, **EXACT).explored
        assert (at(explored, 1, 0), at(explored, 5, 0)) == (1, 0)


def in_picture(camera, obstacles):
    """Surely and maybe, by Blender's own projection and by rays from its lens."""
    scene = bpy.context.scene
    tree = tree_of(obstacles)[0]
    back = camera.matrix_world.col[2].xyz.normalized()
    found = []
    for shift in 3e-3 * np.array([(1, 0.3), (-0.3, 1), (-1, -0.3), (0.3, -1)]):
        for x, y in SPOTS.reshape(-1, 2) + shift:
            u, v, depth = world_to_camera_view(scene, camera, target := Vector((x, y, 0.05)))
            ray = back * depth if camera.data.type == "ORTHO" else camera.location - target
            is_framed = 0 <= u <= 1 and 0 <= v <= 1 and camera.data.clip_start <= depth <= camera.data.clip_end
            found.append(is_framed and tree.ray_cast(target, ray, ray.length)[0] is None)
    found = np.reshape(found, (4, SIDE, SIDE))
    return found.all(axis=0), found.any(axis=0)


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("seed", range(3))
def test_a_camera_made_a_viewer_sees_what_its_lens_does(seed, kind, sight):
    rng = np.random.default_rng(seed)
    floor, walls = plane(), boxes(rng)
    camera = look_from((*rng.uniform(-9, 9, 2), 7), (*rng.uniform(-2, 2, 2), 0), rng.integers(40, 90, 2), lens=30)
    camera.data.type, camera.data.ortho_scale, camera.data.shift_x, camera.data.clip_end = kind, 11, 0.1, 16
    camera.rotation_euler.rotate_axis("Z", rng.uniform(0, 3))
    bpy.context.scene.flatwork_fog.plane, bpy.context.view_layer.objects.active = floor, camera
    bpy.ops.flatwork.make_camera_viewer()
    visible = seen(floor, walls, sight)
    assert visible.mean() > 0.05
    assert agrees(visible, *in_picture(camera, walls))


def test_a_panning_lens_explores_all_that_it_passes_and_a_still_one_stays_up_to_date(tmp_path):
    floor, camera = plane(), look_from((0, 0, 5), (0, 5, 0), lens=80)
    camera.flatwork_viewer.enabled = camera.flatwork_viewer.use_lens = True
    floor.flatwork_fog.resolution = SIDE
    api.bake_fog(floor)
    assert not monitor.update(floor).out_of_date
    camera.data.lens = 70
    assert monitor.update(floor).out_of_date
    key(camera, "rotation_euler", {1: (np.pi / 4, 0, 0), 2: (np.pi / 4, 0, np.pi)})
    explored = api.bake_fog(floor, frames=(1, 2), directory=tmp_path, blur=0).explored
    assert all(at(explored, -5 * np.sin(turn), 5 * np.cos(turn)) for turn in np.linspace(0, np.pi, 20))


@pytest.mark.parametrize("sight", SIGHTS)
def test_a_prop_blocks_and_shows_whole_once_any_of_it_is_seen(sight):
    floor, wall = plane(), box((-4, -10, 0), (-3.98, 10, 3))
    peeping, behind_prop = box((3, -1, 0), (5, 1, 2)), box((7, -0.5, 0), (8, 0.5, 1))
    against_wall, through_wall = box((-6, 0, 0), (-4, 2, 2)), box((-6, -6, 0), (-2.6, -4, 2))
    props = [peeping, behind_prop, against_wall, through_wall]
    viewer_at((0, 0, 1), 12)
    plain = seen(floor, [wall, *props], sight)
    for prop in props:
        prop.flatwork_obstacle.kind = "PROP"
    added = shapely.box(3, -1, 5, 1) | shapely.box(-4, -6, -2.6, -4)
    assert np.array_equal(seen(floor, [wall, *props], sight), plain | shapely.contains_xy(added, *SPOTS.T).T)


def test_a_tower_shows_by_its_top_over_a_wall():
    floor, wall, tower, hut = (
        plane(),
        box((2, -9, 0), (3, 9, 2)),
        box((6, 0, 0), (8, 2, 9)),
        box((6, -4, 0), (8, -2, 2)),
    )
    tower.flatwork_obstacle.kind = hut.flatwork_obstacle.kind = "PROP"
    viewer_at((0, 0, 1), 12)
    visible = seen(floor, [wall, tower, hut], "HEIGHT")
    assert [at(visible, *spot) for spot in ((7.5, 1.5), (7, -3), (5, 1))] == [True, False, False]


def test_each_instance_and_each_outline_is_a_prop_of_its_own():
    floor, post = plane(), box((-0.5, -0.5, 0), (0.5, 0.5, 2))
    bpy.ops.object.transform_apply()
    rings = [(x + dx, dy) for x in (-3, -7) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    outlines = mesh_object(rings, [], [(n, n + 1) for n in (0, 1, 2, 4, 5, 6)] + [(3, 0), (7, 4)])
    forest = scatter(mesh_object([(3, 0), (7, 0)], []), post)
    forest.flatwork_obstacle.kind = outlines.flatwork_obstacle.kind = "PROP"
    viewer_at((0, 0, 1), 12)
    visible = seen(floor, [forest, outlines])
    assert [at(visible, x, 0) for x in (3.2, 7, -3.8, -7)] == [True, False, True, False]


def test_a_door_is_a_wall_a_window_is_none_and_children_take_their_parents_kind():
    floor, frame, pane = plane(), line((9, 9), (9, 8)), box((2, -9, 0), (3, 9, 2))
    pane.parent = frame
    viewer_at((0, 0, 1), 9)
    for kind, passes in (("DOOR", False), ("WINDOW", True)):
        frame.flatwork_obstacle.kind = kind
        assert at(seen(floor, [pane]), 5, 0) == passes
    pane.flatwork_obstacle.kind = "WALL"
    assert not at(seen(floor, [pane]), 5, 0)


def test_what_a_terrain_scatters_on_itself_blocks_if_asked():
    post = box((-0.5, -0.5, 0), (0.5, 0.5, 2))
    bpy.ops.object.transform_apply()
    corners = [(-10, -10), (10, -10), (10, 10), (-10, 10), (3, 0)]
    floor = scatter(mesh_object(corners, [(n, (n + 1) % 4, 4) for n in range(4)]), post)
    viewer_at((0, 0, 1), 9)
    for floor.flatwork_fog.use_scatter in (False, True):
        assert at(seen(floor, []), 6, 0) != floor.flatwork_fog.use_scatter


@pytest.mark.parametrize("seed", range(3))
def test_regions_explore_show_and_hide_their_footprints_and_hiding_wins(seed):
    rng = np.random.default_rng(seed)
    floor, masks = plane(), {}
    viewer_at((0, 0, 1), 6)
    plain = seen(floor, [])
    for effect in ("EXPLORE", "SHOW", "HIDE"):
        turns = np.sort(rng.uniform(0, 2 * np.pi, 14))
        ring = rng.uniform(-3, 3, 2) + rng.uniform(2, 7, (14, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
        region(ring, effect, filled=seed == 0)
        masks[effect] = shapely.contains_xy(shapely.Polygon(ring), *SPOTS.T).T
    fog = api.bake_fog(floor, **EXACT)
    assert np.array_equal(fog.visible > 0, (plain | masks["SHOW"]) & ~masks["HIDE"])
    assert np.array_equal(fog.explored > 0, (plain | masks["SHOW"] | masks["EXPLORE"]) & ~masks["HIDE"])
    assert np.array_equal(fog.viewers, plain & ~masks["HIDE"])


def test_a_keyed_region_plays_and_hiding_forgets(tmp_path):
    floor, viewer = plane(), viewer_at((-5, 0, 1), 3)
    floor.flatwork_fog.fade = 0
    key(viewer, "location", {1: (-5, 0, 0), 2: (-5, 30, 0)}, "CONSTANT")
    key(
        region([(-9, -9), (-1, -9), (-1, 9), (-9, 9)]),
        "flatwork_region.effect",
        {1: "NONE", 3: "HIDE", 4: "NONE"},
        "CONSTANT",
    )
    key(
        region([(1, -9), (9, -9), (9, 9), (1, 9)]),
        "flatwork_region.effect",
        {1: "NONE", 2: "SHOW", 4: "NONE"},
        "CONSTANT",
    )
    fog = api.bake_fog(floor, frames=(1, 4), directory=tmp_path, **EXACT)
    frames = [pixels_of(file) for file in sorted(tmp_path.glob("*/fog_*.png"))[1:]]
    assert [[*at(own, -5, 0)[:2], *at(own, 5, 0)[:2]] for own in frames] == [
        [1, 1, 0, 0],
        [0, 1, 1, 1],
        [0, 0, 1, 1],
        [0, 0, 0, 1],
    ]
    assert (at(fog.first_seen, -5, 0), at(fog.first_seen, 5, 0)) == (np.inf, 2)
    assert at(pixels_of(floor.flatwork_fog.first_seen), -5, 0)[0] == 1  # or frame 2 would not play


def test_the_tool_takes_a_room_up_to_its_doors_and_a_later_region_overrules_an_earlier():
    floor, door = plane(), line((0, -1), (0, 1))
    door.flatwork_obstacle.kind, door.flatwork_obstacle.blocks_sight = "DOOR", False
    ring = [(0, 1), (0, 5), (4, 8), (8, 5), (8, -5), (0, -5), (0, -1)]
    cell = [(3, 1), (5, 1), (5, 3), (3, 3), (3, 1)]
    settings = floor.flatwork_fog
    settings.obstacles = collection("Walls", [line(*ring), door, line(*cell)])
    settings.resolution, settings.blur = SIDE, 0
    viewer_at((-8, -8, 1), 1)
    before = api.bake_fog(floor).visible > 0
    bpy.context.scene.flatwork_fog.plane = floor
    room = shapely.contains_xy(shapely.Polygon(ring, [cell]).buffer(1e-4), *SPOTS.T).T
    for arguments, expected in (({}, before | room), ({"hide": True}, before), ({}, before | room)):
        bpy.ops.flatwork.draw_region(at=(6, -2, 0), **arguments)
        visible = pixels_of(settings.image)[..., 3] == 0
        assert np.count_nonzero(visible != expected) <= 12  # centres that lie exactly on the slanted walls
        assert not visible[~room & ~before].any()
    bpy.ops.flatwork.draw_region(points=[{"name": "", "location": (x, y, 0)} for x, y in ((-9, 0), (-3, 0), (-6, 6))])
    assert at(pixels_of(settings.image), -6, 2)[3] == 0
    with pytest.raises(RuntimeError, match="no room here"):
        bpy.ops.flatwork.draw_region(at=(30, 0, 0))


def test_a_room_ends_under_a_lintel_and_a_keyed_one_starts_at_its_frame(tmp_path):
    floor = plane()
    walls = place(block((0, -10, 0), (1, -1, 3)), block((0, 1, 0), (1, 10, 3)), block((0, -1, 2), (1, 1, 3)))
    floor.flatwork_fog.obstacles = collection("Walls", walls)
    viewer_at((-8, -8, 1), 1)
    bpy.context.scene.flatwork_fog.plane = floor
    bpy.context.scene.frame_set(3)
    bpy.ops.flatwork.draw_region(at=(6, 0, 0), keyed=True)
    first_seen = api.bake_fog(floor, frames=(1, 4), directory=tmp_path, **EXACT).first_seen
    assert (at(first_seen, 6, 6), at(first_seen, -3, 0)) == (3, np.inf)


def test_a_building_stays_shown_once_seen_and_a_soldier_does_not():
    floor, house, soldier = plane(), box((0, 0, 0), (1, 1, 1)), box((0, 0, 0), (1, 1, 1))
    house.flatwork_unit.stays_shown = True
    key(viewer_at((0, 0, 1), 2), "location", {1: (-6, 0, 0), 2: (0, 0, 0), 3: (6, 0, 0)})
    for stay, expected in ((None, [[2, 3], [2]]), (True, [[2, 3], [2, 3]]), (False, [[2], [2]])):
        api.hide_until_seen(floor, [house, soldier], frames=(1, 3), stay=stay)
        assert [shown_frames(obj, (1, 2, 3)) for obj in (house, soldier)] == expected


def test_a_unit_shows_only_where_it_is_lit_and_on_a_storey_that_the_team_is_on():
    floors = [rectangle(-10, -10, 10, 10, z) for z in (0, 3)]
    units = [box((x, 0, z), (x + 1, 1, z + 1)) for z in (0, 3) for x in (3, -4)]
    key(viewer_at((0, 0, 1), 9), "location", {1: (0, 0, 0), 2: (0, 0, 3)})
    for floor, x in zip(floors, (3, -4)):
        floor.flatwork_fog.storey_height, floor.flatwork_fog.dark = 3, True
        lamp((x, 0, floor.location.z + 1), 2)
        api.bake_fog(floor, resolution=8)
    api.hide_until_seen(floors[0], units, frames=(1, 2))
    assert [shown_frames(obj, (1, 2)) for obj in units] == [[1], [], [], [2]]


def test_the_area_is_of_the_plane_itself_and_the_heat_map_counts_viewers():
    bpy.ops.mesh.primitive_circle_add(vertices=256, radius=10, fill_type="NGON")
    floor = bpy.context.object
    viewer_at((0, 0, 1), 30)
    viewer_at((5, 0, 1), 2)
    fog = api.bake_fog(floor, resolution=300)
    assert (fog.visible_area, fog.explored_area) == approx([100 * np.pi] * 2, rel=0.005)
    fogged = pixels_of(fog.image)
    floor.flatwork_fog.heat_map = True
    heat = pixels_of(floor.active_material.node_tree.nodes.active.image)
    assert np.array_equal((heat == at(heat, 5, 0)).all(axis=2), fog.viewers == 2)
    floor.flatwork_fog.heat_map = False
    assert np.array_equal(pixels_of(floor.active_material.node_tree.nodes.active.image), fogged)


def test_lamps_kinds_and_regions_put_a_bake_out_of_date():
    floor, wall, light, mark = plane(), box((2, -1, 0), (3, 1, 2)), lamp((0, 0, 1), 5), region([(0, 0), (3, 0), (0, 3)])
    settings, viewer = floor.flatwork_fog, viewer_at((0, 0, 1), 9)
    settings.obstacles, settings.resolution, settings.dark = collection("Walls", [wall]), 16, True
    for owner, name, value in (
        (light.flatwork_lamp, "light_range", 6),
        (wall.flatwork_obstacle, "kind", "PROP"),
        (mark.flatwork_region, "effect", "HIDE"),
        (mark.location, "x", 1),
        (viewer.flatwork_viewer, "dark_range", 2),
        (settings, "storey_height", 5),
        (settings, "dark", False),
    ):
        api.bake_fog(floor)
        assert not monitor.update(floor).out_of_date
        setattr(owner, name, value)
        assert monitor.update(floor).out_of_date, name
