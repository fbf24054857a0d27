"""Fog beyond the bake itself: maps in, files out, units, previews and cancelling."""

import base64
import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from flatwork import api
from flatwork.formats import png
from flatwork.host import caches
from flatwork.tools.fog.jobs.bake import bake
from flatwork.tools.fog.ui import monitor
from support.data import shared
from support.fog import at, key, line, plane
from support.scenes import EEVEE, box, census, pixels_of, points, render, render_without_addon, reopen, top_camera


def xy(x, y):
    return {"x": x, "y": y}


def small_map():
    """4 x 2 squares: red on top, blue below, and a wall down the middle with a door in its lower half."""
    picture = np.array([[(0, 0, 255)] * 40] * 10 + [[(255, 0, 0)] * 40] * 10, np.uint8)
    return {
        "resolution": {"map_origin": xy(10, 20), "map_size": xy(4, 2), "pixels_per_grid": 10},
        "line_of_sight": [[xy(12, 20), xy(12, 20), xy(12, 21 - 1 / 256)]],
        "portals": [{"bounds": [xy(12, 21), xy("12", 22.0)], "closed": True}],
        "lights": [{"position": xy(11, 20.5), "range": 3, "color": "80ff0000"}],
        "image": base64.b64encode(png.encode(picture)).decode(),
    }


def imported(tmp_path, content=None, encoding="utf-8"):
    path = tmp_path / "caf\u00e9 map.dd2vtt"
    path.write_text(json.dumps(content or small_map(), indent=1).replace("\n", "\r\n"), encoding)
    floor = api.import_uvtt(path)
    bpy.data.objects["Viewer"].location, bpy.data.objects["Viewer"].flatwork_viewer.sight_range = (1, 1 + 1 / 512, 0), 9
    return floor


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_map_has_its_walls_door_and_light(tmp_path, encoding):
    floor, objects = imported(tmp_path, encoding=encoding), bpy.data.objects
    assert (points(floor).max(axis=0), points(objects["Door"])[:, 1]) == (approx((4, 2, 0)), approx([0, 1]))
    assert (*objects["Light"].location.xy, *objects["Light"].data.color) == (1, 1.5, 1, 0, 0)
    assert not api.bake_fog(floor).visible[:, 512:].any()
    objects["Door"].flatwork_obstacle.blocks_sight = False
    seen = api.bake_fog(floor).visible
    assert (seen[128, 700], seen[400, 700]) == (1, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"resolution": {}}, "resolution.map_size.x is missing"),
        ({"line_of_sight": [[xy(1, "north")]]}, r"line_of_sight\[0\]\[0\].y must be a number"),
        ({"line_of_sight": [[xy(1, float("nan"))]]}, "finite"),
        ({"portals": [{"bounds": []}]}, "two points"),
        ({"image": "aGVsbG8="}, "not a PNG"),
        ({"image": base64.b64encode(png.SIGNATURE + b"broken").decode()}, "damaged"),
        ({"deep": json.loads("[" * 70 + "]" * 70)}, "64 levels"),
    ],
)
def test_a_damaged_map_is_named_and_adds_nothing(tmp_path, change, cause):
    with pytest.raises(api.FlatworkError, match=f"map.dd2vtt.*{cause}"):
        imported(tmp_path, small_map() | change)
    assert not any(census())


@pytest.mark.parametrize("name", ["sampleMap", "litch-tomb", "red-tower-base", "headmasters-quarters"])
def test_real_maps_bake_with_their_walls_on_the_pictures_walls(name):
    bpy.ops.flatwork.import_uvtt(filepath=str(shared(f"uvtt/{name}.dd2vtt")))
    floor = bpy.context.object
    fog = api.bake_fog(floor, resolution=256)
    assert (fog.warning, 0.01 < fog.visible.mean() < 0.9) == ("", True)

    # Averaged along the walls, the picture has a marked profile across them, and a flatter one anywhere near.
    grey, walls = pixels_of(bpy.data.images[name])[..., :3].mean(axis=2), bpy.data.objects["Walls"]
    a, b = points(walls)[np.array([edge.vertices for edge in walls.data.edges]), :2].swapaxes(0, 1)
    across = (b - a)[:, ::-1] * (1, -1) / np.linalg.norm(b - a, axis=1)[:, None]
    spots = (a + (b - a) * np.linspace(0.1, 0.9, 9)[:, None, None]) + across * np.linspace(-0.2, 0.2, 21)[
        :, None, None, None
    ]

    def contrast(shift):
        x, y = np.moveaxis((spots + shift) * grey.shape[1] / floor.dimensions.x, -1, 0).astype(int)
        inside = ((x >= 0) & (x < grey.shape[1]) & (y >= 0) & (y < grey.shape[0])).all(axis=0)
        return grey[y[:, inside], x[:, inside]].mean(axis=1).std()

    assert contrast((0, 0)) > max(contrast((x, y)) for x in (-1, -0.5, 0.5, 1) for y in (-1, -0.5, 0.5, 1))


@pytest.mark.thorough
def test_a_party_walks_through_an_imported_dungeon(tmp_path):
    floor, scout = imported(tmp_path), bpy.data.objects["Viewer"]
    key(scout, "location", {1: (0.5, 0.5, 0), 5: (1.5, 0.5, 0), 9: (3, 0.5, 0), 12: (3, 1.8, 0)})
    key(bpy.data.objects["Door"], "flatwork_obstacle.blocks_sight", {1: True, 5: False}, "CONSTANT")
    floor.flatwork_fog.fade = 0
    top_camera((2, 1), 4, (40, 20))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "party.blend"))
    api.bake_fog(floor, frames=(1, 12), resolution=80)
    bpy.ops.wm.save_mainfile()
    moved = tmp_path.rename(tmp_path.with_name(f"{tmp_path.name} moved"))
    frames = render_without_addon(moved / "party.blend", [12, 4, 5, 1])
    beyond_the_door = {frame: picture[5, 30, 2] > 0.9 for frame, picture in frames.items()}
    assert beyond_the_door == {1: False, 4: False, 5: True, 12: True}
    assert frames[1][16, 16, 0] > 0.9 > frames[12][16, 16, 0] > 0.3


def test_engine_files_hold_exact_values(tmp_path):
    floor = plane()
    floor.rotation_euler.z, floor.location.x, floor.scale.y = 0.5, 2, 6
    for x in (1, 3):
        key(api.add_viewer((0, 0, 0), sight_range=3), "location", {4000: (x - 4, 0, 0), 4001: (x, 0, 0)})
    bpy.context.scene.view_settings.exposure = 3
    fog = api.bake_fog(floor, frames=(4000, 4001), directory=tmp_path, resolution=50, blur=1)
    masks, first_seen, viewers, about = api.export_fog(floor, tmp_path / "out" / "level")
    assert pixels_of(masks)[..., :2] == approx(np.stack([fog.visible, fog.explored], axis=2), abs=1e-6)
    assert np.array_equal(pixels_of(first_seen)[..., 0], fog.first_seen)
    counts, to_uv = pixels_of(viewers)[..., 0] * 255, np.array(json.loads(about.read_text())["world_to_uv"])
    assert to_uv @ (*floor.matrix_world @ Vector((1, -1, 0)), 1) == approx((1, 0), abs=1e-6)
    texels = [(to_uv @ (x, 0, 0, 1) * (50, 30)).astype(int) for x in (2, 5, 8)]
    assert [counts[row, column] for column, row in texels] == approx([2, 1, 0])


def test_the_player_map_is_the_picture_under_the_fog(tmp_path):
    floor = imported(tmp_path)
    with pytest.raises(api.FlatworkError, match="Bake it first"):
        api.export_player_map(floor, tmp_path / "players.png")
    api.bake_fog(floor, resolution=8, blur=0)
    bpy.ops.flatwork.export_player_map(filepath=str(tmp_path / "players.png"))
    picture = pixels_of(tmp_path / "players.png")
    assert picture.shape[:2] == (20, 40)
    assert (*picture[2, 5], *picture[17, 5]) == (0, 0, 1, 1, 1, 0, 0, 1)
    assert len(np.unique(picture[:, 20:].reshape(-1, 4), axis=0)) == 1  # nothing of the picture beyond the wall


def test_units_show_only_while_seen_and_keys_of_ones_own_stay():
    floor, enemy, actor = plane(), box((0, 0, 0), (1, 1, 1)), box((0, 0, 0), (1, 1, 1))
    api.add_viewer((0, 0, 0), sight_range=2.5)
    sword = line((0, 0), (0, 1))
    sword.parent, sword.location.y = enemy, 5
    key(enemy, "location", {1: (-5, 0, 0), 11: (5, 0, 0)})
    key(actor, "hide_render", {1: False, 2: True}, "CONSTANT")

    def shown(obj):
        return [frame for frame in range(1, 12) if bpy.context.scene.frame_set(frame) or not obj.hide_render]

    for reach, frames in ((2.5, [4, 5, 6, 7, 8]), (1.5, [5, 6, 7])):
        bpy.data.objects["Viewer"].flatwork_viewer.sight_range = reach
        assert api.hide_until_seen(floor, [enemy, actor], frames=(1, 11)) == [actor]
        assert (shown(enemy), shown(sword), shown(actor)) == (frames, frames, [1])
    key(enemy, "hide_render", {10: False}, "CONSTANT")
    assert api.hide_until_seen(floor, [enemy], frames=(1, 11)) == [enemy]


def test_a_cancelled_bake_leaves_the_last_one_whole(tmp_path):
    floor, viewer = plane(), api.add_viewer((0, 0, 0), sight_range=3)
    before = pixels_of(api.bake_fog(floor, frames=(1, 3), directory=tmp_path, resolution=16).image)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    viewer.location.x = 5
    job = bake(floor, (5, 9), tmp_path, resolution=16)
    while next(job) < 0.5:
        pass
    job.close()
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == files
    assert np.array_equal(pixels_of(floor.flatwork_fog.image), before)
    assert bpy.context.scene.frame_current == 1


def test_a_bake_knows_when_it_is_out_of_date(tmp_path):
    floor, wall = plane(), box((2, -1, 0), (3, 1, 1))
    api.add_viewer((0, 0, 0))
    floor.flatwork_fog.obstacles, floor.flatwork_fog.resolution = bpy.data.collections.new("Walls"), 32
    floor.flatwork_fog.obstacles.objects.link(wall)
    api.bake_fog(floor)
    reopen(tmp_path / "level.blend")
    floor, wall, viewer = (bpy.data.objects[name] for name in ("Plane", "Cube", "Viewer"))
    for owner, name in (
        (wall.location, "x"),
        (viewer.flatwork_viewer, "sight_range"),
        (floor.flatwork_fog, "resolution"),
    ):
        assert not monitor.update(floor).out_of_date
        setattr(owner, name, getattr(owner, name) + 1)
        assert monitor.update(floor).out_of_date
        setattr(owner, name, getattr(owner, name) - 1)
    key(viewer, "location", {1: (0, 0, 0), 4: (-3, 0, 0)})
    api.bake_fog(floor, frames=(1, 4))
    bpy.context.scene.frame_set(3)
    assert not monitor.update(floor).out_of_date
    key(viewer, "location", {9: (-3, 5, 0)})
    assert monitor.update(floor).out_of_date


def test_the_live_preview_follows_a_viewer_and_gives_the_bake_back():
    floor, viewer = plane(), api.add_viewer((-5, 0, 0), sight_range=2)
    api.bake_fog(floor, resolution=64)
    top_camera(width=20)
    baked, blocks = render(), census()
    floor.flatwork_fog.live = True
    for x in (5, 0):
        viewer.location.x = x
        monitor.update(floor)
        assert [at(render()[..., 3], spot, 0) for spot in (x, -5)] == [0, 1]
    floor.flatwork_fog.live = False
    assert np.array_equal(render(), baked)
    assert census() == blocks


@pytest.mark.parametrize("engine", ["CYCLES", EEVEE])
@pytest.mark.thorough
def test_the_fog_casts_no_shadow_on_a_lit_map(engine):
    floor, pillar = plane(), box((8, 8, 0), (9, 9, 5))
    floor.data.materials.append(bpy.data.materials.new("Map"))
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, 0))
    api.add_viewer((0, 0, 0), sight_range=2)
    top_camera(width=20, size=(32, 32), engine=engine)
    clear = at(render(), 0, 0)
    floor.flatwork_fog.unexplored_color = (0, 1, 0, 1)
    api.bake_fog(floor, obstacles=[pillar], resolution=64)
    picture = render()
    assert clear[0] > 0.2
    assert (at(picture, 0, 0), at(picture, -6, 0)) == (approx(clear, abs=0.02), approx((0, 1, 0, 1), abs=0.02))


def test_geometry_nodes_instances_block_and_a_camera_looks_along_minus_z():
    floor, seeds, post = plane(), line((4, 0), (3, 3)), box((-0.5, -0.5, 0), (0.5, 0.5, 1))
    post.location.y = 50
    tree = bpy.data.node_groups.new("Posts", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, source, scatter, end = map(tree.nodes.new, kinds)
    source.inputs["Object"].default_value = post
    for a, b in (
        (start.outputs[0], scatter.inputs["Points"]),
        (source.outputs["Geometry"], scatter.inputs["Instance"]),
        (scatter.outputs[0], end.inputs[0]),
    ):
        tree.links.new(a, b)
    seeds.modifiers.new("Posts", "NODES").node_group = tree
    bpy.ops.object.camera_add(location=(0, 0, 0.2), rotation=(np.pi / 2, 0, -np.pi / 2))
    viewer = bpy.context.object.flatwork_viewer
    viewer.enabled, viewer.cone, viewer.eye_height = True, 2, 0
    seen = api.bake_fog(floor, obstacles=[seeds], resolution=80, blur=0).visible
    assert [at(seen, x, y) for x, y in ((8, 0), (6, 6), (7, -4), (-5, 0))] == [0, 0, 1, 0]


def test_the_overlay_marks_the_ends_that_weld_leaves_open():
    floor, walls = plane(), bpy.data.collections.new("Walls")
    for wall in (line((2, -5), (2, 0)), line((2, 0.001), (2, 5))):
        walls.objects.link(wall)
    api.add_viewer((0, 0, 0), sight_range=3, cone=1)
    floor.flatwork_fog.obstacles, floor.flatwork_fog.show_overlay = walls, True
    drawing = monitor.update(floor).drawing
    assert drawing.gaps.reshape(2, -1, 3).mean(axis=1) == approx(np.array([(2, -5, 0.5), (2, 5, 0.5)]), abs=1e-6)
    assert drawing.fields[..., :2].max(axis=(0, 1)) == approx((3 * np.sin(0.5), 3))


def test_a_plane_that_is_upright_in_its_own_mesh_is_a_2d_scene():
    bpy.ops.mesh.primitive_plane_add(size=20, rotation=(np.pi / 2, 0, 0))
    bpy.ops.object.transform_apply()
    floor, ledge = bpy.context.object, box((-2, -1, 2), (2, 1, 3))
    api.add_viewer((0, 0, 0), eye_height=0)
    seen = api.bake_fog(floor, obstacles=[ledge], resolution=40).visible
    assert (at(seen, 0, 6), at(seen, 0, -6)) == (0, 1)


@pytest.mark.parametrize("sight", ["LEVEL", "HEIGHT"])
def test_a_live_preview_that_builds_on_the_last_is_what_a_fresh_one_would_be(sight):
    floor = plane()
    settings = floor.flatwork_fog
    settings.obstacles = bpy.data.collections.new("Walls")
    settings.resolution, settings.sight, settings.live = 64, sight, True
    walls = [box((x, -1, 0), (x + 0.5, 1, 3)) for x in (-6, -3, 3, 6)]
    for wall in walls[:3]:
        settings.obstacles.objects.link(wall)
    for y, kind in ((-2.5, "PROP"), (3, "COVER")):
        for x in (-5, 1.8):
            settings.obstacles.objects.link(thing := box((x, y, 0), (x + 0.8, y + 0.8, 2)))
            thing.flatwork_obstacle.kind = kind
    scout, _ = (api.add_viewer((x, 0.2, 0), sight_range=4, eye_height=1) for x in (-4.4, 4.6))
    changes = (
        lambda: setattr(scout.location, "y", 2),
        lambda: setattr(walls[2].location, "y", 1.5),
        lambda: settings.obstacles.objects.link(walls[3]),
        lambda: setattr(thing.location, "y", 0),
        lambda: setattr(thing.flatwork_obstacle, "kind", "PROP") or setattr(thing.location, "y", -1),
        lambda: setattr(walls[0].flatwork_obstacle, "blocks_sight", False),
        lambda: walls[1].data.transform(Matrix.Scale(2, 4, (0, 1, 0))),
        lambda: setattr(walls[3], "hide_viewport", True),
        lambda: (
            setattr(walls[1], "parent", scout)
            or setattr(walls[1], "matrix_parent_inverse", scout.matrix_world.inverted())
        ),
        lambda: bpy.data.objects.remove(walls[2]),
    )

    def previewed():
        bpy.context.view_layer.update()
        monitor.update(floor)
        return bytes(settings.preview.packed_file.data)

    before = previewed()
    for number, change in enumerate(changes):
        change()
        continued = previewed()
        caches.clear()
        assert (continued != before, continued == previewed()) == (True, True), number
        before = continued
