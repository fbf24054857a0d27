"""Sight never leaks and is never lost, in scenes that are built as levels are."""

from math import pi

import bpy
import numpy as np
import pytest
from mathutils import Vector

from flatwork import api
from flatwork.tools.fog.ui import monitor
from support.fog import at, key, line, plane
from support.levels import BUILDS, agrees, block, cast, centres, kit, kit_rooms, place, screen
from support.operators import chosen
from support.scenes import box, grid, image_of, mesh_object, pixels_of

SHARP = {"blur": 0, "reveal": 0, "weld": 0}
SIGHTS = ("LEVEL", "HEIGHT")


def seen_from(eye, floor, obstacles, **options):
    viewer = api.add_viewer((*eye[:2], 0), eye_height=eye[2], sight_range=200)
    seen = api.bake_fog(floor, obstacles=obstacles, viewers=[viewer], **SHARP | options).visible > 0
    bpy.data.objects.remove(viewer)
    return seen


def snapped_level(rng):
    """Boxes and thin walls on whole numbers, which touch, overlap and repeat. Also the boxes' footprints."""
    lows = rng.integers(-5, 4, (12, 2))
    footprints = [(low, low + rng.integers(1, 4, 2)) for low in lows]
    pieces = [block((*low, 0), (*high, 2), rng.choice(list(BUILDS))) for low, high in footprints]
    for start in rng.integers(-6, 6, (8, 2)):
        pieces.append(screen(start, start + rng.choice([(3, 0), (0, 3), (2, 2)]), rng.random() < 0.5))
    return place(*pieces, *pieces[::7], joined=rng.random() < 0.5), footprints


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.thorough
def test_a_snapped_level_agrees_with_ray_casting(seed, sight):
    """A viewer on a wall must see as one that stands a hair off it does, on any one side."""
    rng = np.random.default_rng(seed)
    (obstacles, _), floor, spots = snapped_level(rng), plane(), centres(40)
    around = [(np.cos(turn), np.sin(turn), 0) for turn in np.arange(16) * pi / 8]
    for eye in np.insert(rng.integers(-10, 11, (4, 2)) / 2, 2, 1, axis=1):
        seen = seen_from(eye, floor, obstacles, resolution=40, sight=sight, target_height=0.25)
        places = eye + 1e-4 * np.array(around) if min(distances(obstacles, eye)) < 1e-6 else [eye]
        assert any(agrees(seen, *cast(obstacles, spot, spots, 0.25 if sight == "HEIGHT" else None)) for spot in places)


def distances(obstacles, point):
    return [(obj.closest_point_on_mesh(point)[1] - Vector(point)).length for obj in obstacles]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.thorough
def test_reveal_adds_only_texels_within_obstacles(seed):
    rng = np.random.default_rng(seed)
    (obstacles, footprints), floor, spots = snapped_level(rng), plane(), centres(160)
    inside = np.any([((spots > low) & (spots < high)).all(axis=2) for low, high in footprints], axis=0)
    added = 0
    for eye in np.insert(rng.integers(-14, 15, (6, 2)) / 2, 2, 1, axis=1):
        plain, revealed = (seen_from(eye, floor, obstacles, resolution=160, reveal=depth) for depth in (0, 0.4))
        assert (revealed >= plain).all()
        assert not (revealed & ~plain & ~inside).any()
        added += (revealed & ~plain).sum()
    assert added


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("other", ["closed", "inside out"])
@pytest.mark.parametrize("build", [build for build in BUILDS if build != "no back"])
def test_a_room_that_shares_a_wall_stays_dark(build, other, joined, sight):
    rooms = place(block((-4, -2, 0), (0, 2, 2), build), block((0, -2, 0), (4, 2, 2), other), joined=joined)
    seen = seen_from((-2, 0.3, 1), plane(), rooms, resolution=80, sight=sight, reveal=0.6, weld=0.01)
    assert np.array_equal(seen, (np.abs(centres(80) - (-2, 0)) < 2).all(axis=2))


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("turn", [0, pi / 2, pi / 4, pi])
@pytest.mark.parametrize("make", [lambda: line((0, -20), (0, 20)), lambda: place(screen((0, -20), (0, 20)))[0]])
def test_a_viewer_on_a_wall_sees_one_side_and_always_the_same(make, turn, sight):
    floor, wall = plane(), make()
    wall.rotation_euler.z = turn
    across, along = np.array([np.cos(turn), np.sin(turn)]), np.array([-np.sin(turn), np.cos(turn)])
    side = centres(20) @ across
    for step in (-3, 0, 0.5, 2):
        seen = seen_from((*(along * step), 1), floor, [wall], resolution=20, sight=sight)
        clear = np.abs(side) > 0.1
        assert np.array_equal(seen[clear], (side * np.sign(across @ (0.8, 0.6)) < 0)[clear])


@pytest.mark.parametrize("eye", [(0, 1), (2, 1), (1, 0), (1, 2), (2, 2), (0, 0)])
def test_a_viewer_against_a_solid_looks_away_from_it(eye):
    seen = seen_from((*eye, 1), plane(), [box((0, 0, 0), (2, 2, 2))], resolution=20)
    assert (seen.mean() >= 0.39, at(seen, 1.5, 1.5)) == (True, False)


def test_a_viewer_at_the_end_of_a_wall_sees_both_its_sides():
    assert seen_from((0, 0, 1), plane(), [line((0, 0), (5, 0))], resolution=20).all()


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("made", ["as it is", "displaced", "scaled"])
def test_a_terrain_as_the_plane_is_not_tilted_by_its_hills(made, sight):
    scale, displaced = 50 if made == "scaled" else 1, made == "displaced"
    terrain = grid(100 / scale, 100 / scale, 20, 20)
    terrain.scale = (scale, scale, 1)
    if displaced:
        terrain.shape_key_add()
        (hill := terrain.shape_key_add()).value = 1
    for vertex in hill.data if displaced else terrain.data.vertices:
        vertex.co.z = max(0, vertex.co.x * scale - 85)
    wall = box((40, -5, 0), (41, 105, 2))
    seen = seen_from((20, 50, 1), terrain, [wall], resolution=50, sight=sight)
    assert (seen[:, :20].all(), seen[:, 21:43].any()) == (True, False)
    assert seen[25, 49] == (sight == "HEIGHT")  # the hill's top shows over the wall


def test_a_new_viewer_stands_on_a_terrain():
    terrain = grid(100, 100, 20, 20)
    for vertex in terrain.data.vertices:
        vertex.co.z = max(0, vertex.co.x - 85)
    bpy.context.scene.flatwork_fog.plane, bpy.context.scene.cursor.location = terrain, (20, 50, 0)
    bpy.ops.flatwork.add_viewer()
    assert tuple(bpy.context.object.location) == pytest.approx((20, 50, 0), abs=1e-4)


def test_blocks_sight_on_a_parent_opens_its_children(tmp_path):
    floor, door = plane(), box((2, -11, 0), (2.2, 11, 2))
    door.parent, hinge = (middle := bpy.data.objects.new("Frame", None)), bpy.data.objects.new("Hinge", None)
    middle.parent = hinge
    for obj in (middle, hinge):
        bpy.context.collection.objects.link(obj)
    api.add_viewer((0, 0, 0))
    key(hinge, "flatwork_obstacle.blocks_sight", {1: True, 3: False}, "CONSTANT")
    fog = api.bake_fog(floor, obstacles=[door], resolution=20, frames=(1, 4), directory=tmp_path)
    assert at(fog.first_seen, 5, 0) == 3


@pytest.mark.parametrize("eye", [(0.3, 0.2, 1.6), (0.3, 0.2, 0.5), (-7, 0.2, 1.6)])
@pytest.mark.parametrize("name", ["floor_tile_large", "floor_wood_large"])
def test_a_floor_tile_is_seen(name, eye):
    tiles = [*kit(name), *kit(name, (4, 0, 0))]
    seen = seen_from(eye, plane(), tiles, resolution=80, sight="HEIGHT")
    assert seen[(np.abs(centres(80) - (2, 0)) < (4, 2)).all(axis=2)].all()


@pytest.mark.parametrize("joined", [False, True])
def test_the_floor_that_a_viewer_stands_on_is_seen_and_its_walls_still_block(joined):
    floor = plane()
    level = place(block((-8, -8, 1), (8, 8, 3)), block((2, -8, 3), (3, 8, 6)), joined=joined)
    api.add_viewer((0, 0, 3), eye_height=1.6, sight_range=30)
    seen = api.bake_fog(floor, obstacles=level, sight="HEIGHT", resolution=20, blur=0).visible
    assert (seen[2:18, 2:12].all(), seen[2:18, 12:].any()) == (True, False)


@pytest.mark.parametrize("origin", [(-4, -2, 0), (-4, -2, 0.9), (-4, -2, 1.2)])
def test_the_floor_of_a_kit_that_is_joined_into_one_object_is_seen(origin):
    chosen(*kit_rooms())
    bpy.ops.object.join()
    level, floor = bpy.context.object, plane()
    api.add_viewer(origin, sight_range=30)
    fog = api.bake_fog(floor, obstacles=[level], sight="HEIGHT", resolution=40, blur=0)
    assert (fog.visible[14:20, 6:18].all(), fog.visible[:12].any(), fog.warning) == (True, False, "")


def test_a_floor_is_seen_by_a_viewer_that_hovers_within_a_level_and_else_the_bake_says_so():
    floor, (room,), (platform,) = plane(), place(block((-4, -4, 1), (4, 4, 5))), place(block((-2, -2, 0), (2, 2, 1)))
    api.add_viewer((0, 0, 2), sight_range=30)
    inside, above = (
        api.bake_fog(floor, obstacles=[o], sight="HEIGHT", resolution=20, blur=0) for o in (room, platform)
    )
    assert (inside.visible.sum(), inside.warning) == (64, "")
    assert "hides the ground under 'Viewer'" in above.warning


def test_gaps_within_a_unit_do_not_hide_it():
    floor = plane(250)
    (keep,) = place(*(block((x, -2, 0), (x + 0.3, 2, 2)) for x in np.arange(-2, 2, 0.4)), joined=True)
    floor.flatwork_fog.obstacles = bpy.data.collections.new("Walls")
    floor.flatwork_fog.obstacles.objects.link(keep)
    key(api.add_viewer((0, 0, 0)), "location", {1: (-6, 5, 0), 5: (6, 5, 0)})
    api.hide_until_seen(floor, [keep], frames=(1, 5))
    assert [bpy.context.scene.frame_set(frame) or keep.hide_render for frame in range(1, 6)] == [False] * 5


def test_a_player_map_follows_the_pictures_mapping(tmp_path):
    floor = plane()
    floor.data.materials.append(material := api.add_disc(image_of(np.ones((2, 2, 4)))).active_material)
    texture = next(node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")
    texture.texture_mapping.scale.x, texture.texture_mapping.translation.x = -1, 1
    api.add_viewer((-5, 0, 0), sight_range=6)
    api.bake_fog(floor, resolution=2, blur=0)
    assert (pixels_of(api.export_player_map(floor, tmp_path / "a.png"))[0, :, 0] > 0.5).tolist() == [False, True]


def test_a_bake_that_sees_nothing_says_so():
    floor = plane()
    api.add_viewer((0, 0, 9), sight_range=3)
    fog = api.bake_fog(floor, obstacles=[box((-5, -5, 0), (5, 5, 3))], sight="HEIGHT", resolution=20)
    assert (fog.visible.any(), fog.warning[:14]) == (False, "No viewer sees")


@pytest.mark.parametrize("build", BUILDS)
def test_reveal_shows_a_post_however_it_is_built(build):
    floor = plane(2)
    found, expected = (
        seen_from((-1.5, 0.1, 1), floor, place(block((0, -0.5, 0), (1, 0.5, 3), own)), resolution=64, reveal=0.3)
        for own in (build, "closed")
    )
    assert at(found, 0.2, 0, 2)
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("build", ["no top", "sides only"])
def test_reveal_does_not_enter_a_room_without_a_roof(build):
    room = place(block((0, -2, 0), (4, 2, 2), build))
    assert not at(seen_from((-3, 0, 1), plane(), room, resolution=80, reveal=1), 0.3, 0)


@pytest.mark.parametrize("eye_height", [0.5, 1, 1.6, 2.4, 3.2])
@pytest.mark.parametrize(("name", "half_depth"), [("wall", 0.25), ("pillar", 0.55)])
def test_reveal_shows_an_open_piece_of_a_kit_and_nothing_behind_it(name, half_depth, eye_height):
    floor, piece, (x, y) = plane(4), kit(name), np.moveaxis(centres(256, 4), 2, 0)
    plain, shallow, deep = (
        seen_from((0.1, -3.5, eye_height), floor, piece, resolution=256, reveal=depth) for depth in (0, 0.3, 3)
    )
    width = 1.7 if name == "wall" else 0.2
    assert shallow[(np.abs(x) < width) & (np.abs(y + half_depth - 0.03) < 0.03)].mean() > 0.98
    assert not (deep & ~plain)[y > half_depth + 0.25].any()


@pytest.mark.parametrize("sight", SIGHTS)
def test_rooms_built_from_a_kit_agree_with_ray_casting(sight):
    obstacles, floor, spots = kit_rooms(), plane(), centres(64)
    on_tiles = (np.abs(spots) < (7.9, 3.9)).all(axis=2)
    for eye in ((-4, -2, 2.1), (4, 0, 1.6), (-2, 2, 1)):
        seen = seen_from(eye, floor, obstacles, resolution=64, sight=sight)
        surely, maybe = cast(obstacles, eye, spots, 0.0502 if sight == "HEIGHT" else None)
        assert 0.2 < seen[on_tiles].mean() < 0.7
        assert agrees(*(values[on_tiles] for values in (seen, surely, maybe)))


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize(("weld", "leaks"), [(0.01, False), (0.003, True)])
def test_weld_closes_a_gap_between_a_corner_and_a_side(weld, leaks, joined):
    pieces = [block((0, 0.002, 0), (0.2, 11, 2)), block((-3, -11, 0), (3, -0.002, 2))]
    # A lintel over the gap makes the two one piece.
    lintel = [pieces[0][0][1], pieces[0][0][5], pieces[1][0][7], pieces[1][0][3]], [(0, 1, 2, 3)]
    obstacles = place(*pieces, *[lintel] * joined, joined=joined)
    seen = seen_from((-5, 0, 1), plane(), obstacles, resolution=21, weld=weld)
    assert seen[:, 11:].any() == leaks


@pytest.mark.parametrize("sight", SIGHTS)
def test_a_unit_behind_another_that_is_an_obstacle_is_hidden(sight):
    floor, keep = plane(), box((2, -1, 0), (4, 1, 3))
    # The shadow's edge passes y = 3 at x = 6. All of them are within one texel, and the last is within `reveal`.
    soldiers = [box((x - 0.1, y - 0.1, 0), (x + 0.1, y + 0.1, 1)) for x, y in ((6, 2.99), (6, 3.01), (2.2, 0))]
    settings = floor.flatwork_fog
    settings.obstacles, settings.resolution, settings.sight = bpy.data.collections.new("Walls"), 4, sight
    for obstacle in (keep, soldiers[0]):
        settings.obstacles.objects.link(obstacle)
    api.add_viewer((0, 0, 0))
    api.hide_until_seen(floor, [keep, soldiers[0], soldiers[2]], frames=(1, 1))
    assert [obj.hide_render for obj in (keep, soldiers[0], soldiers[2])] == [False, True, True]
    soldiers[0].location.y = 0
    api.hide_until_seen(floor, soldiers[1:2], frames=(1, 1))
    assert not soldiers[1].hide_render


def test_an_obstacle_that_is_hidden_until_seen_still_casts_its_shadow(tmp_path):
    floor, wall = plane(), box((2, -1, 0), (3, 30, 2))
    floor.flatwork_fog.obstacles, floor.flatwork_fog.resolution = bpy.data.collections.new("Walls"), 20
    floor.flatwork_fog.obstacles.objects.link(wall)
    api.add_viewer((0, 0, 0), sight_range=8)
    api.hide_until_seen(floor, [wall], frames=(1, 2))
    for frames in (None, (1, 2)):
        fog = api.bake_fog(floor, frames=frames, directory=tmp_path)
        assert (wall.hide_viewport, at(fog.visible, 6, 1), fog.warning) == (True, 0, "")
        assert (monitor.update(floor).out_of_date, wall.hide_viewport) == (False, True)


@pytest.mark.parametrize("seed", range(8))
def test_a_fine_player_map_shows_nothing_behind_a_wall(seed, tmp_path):
    """Half of the walls are straight, and half are the corner of a room."""
    rng = np.random.default_rng(seed)
    picture = bpy.data.images.new("Map", 320, 320)
    picture.generated_color = (1, 1, 1, 1)
    floor = plane()
    floor.data.materials.append(api.add_disc(picture).active_material)
    turn, tip = rng.uniform(0, 2 * pi), rng.uniform(-2, 2, 2)
    spread = pi / 4 if seed % 2 else pi / 2
    ends = [tip + 40 * np.array([np.cos(turn + side), np.sin(turn + side)]) for side in (-spread, spread)]
    wall, inward = mesh_object([ends[0], tip, ends[1]], [], [(0, 1), (1, 2)]), np.array([np.cos(turn), np.sin(turn)])
    api.add_viewer((*(tip - 5 * inward), 0), sight_range=50)
    api.bake_fog(floor, obstacles=[wall], resolution=20, blur=0)
    shows = pixels_of(api.export_player_map(floor, tmp_path / "players.png"))[..., 0] > 0.05
    offsets = centres(320) - tip
    depth = offsets @ inward * np.sin(spread) - np.abs(offsets @ (inward[::-1] * (1, -1))) * np.cos(spread)
    within_centres = (np.abs(centres(320)) < 9.5).all(axis=2)
    assert not shows[depth > 0].any()
    assert shows[(depth < -1.5) & (np.hypot(*np.moveaxis(offsets, 2, 0)) > 5) & within_centres].mean() > 0.99
