"""Levels out to a virtual tabletop, and the first bake in a level."""

import base64
import json

import bpy
import numpy as np
import pytest
import shapely
from mathutils import Vector
from pytest import approx

from flatwork import api, cli
from flatwork.host.nodes import MaterialGraph
from support.data import shared
from support.dungeon import collection, hills, rectangle, scatter, two_storeys, wood
from support.fog import lamp, line, plane
from support.levels import block, kit_rooms, place
from support.operators import state
from support.scenes import box, census, pixels_of, points, tree_of


def paint(obj, colour):
    material = bpy.data.materials.new("Paint")
    graph = MaterialGraph(material)
    graph.finish(graph.out("ShaderNodeBsdfDiffuse", {"Color": (*colour, 1)}))
    obj.data.materials.append(material)
    return obj


def house(roofed=False):
    """9 x 6, with a green floor. A red wall at x = 4 has a door and a window, and a blue crate stands beyond it."""
    floor = paint(rectangle(0, 0, 9, 6, name="Floor"), (0, 1, 0))
    walls = [paint(box((4, y, 0), (4.4, y + 1, 3)), (1, 0, 0)) for y in (0, 2, 3, 5)]
    door, window = box((4.15, 1.02, 0), (4.25, 1.98, 2)), box((4.2, 4, 0), (4.22, 5, 2))
    crate = paint(box((7, 4, 0), (8, 5, 2.5)), (0, 0, 1))
    for obj, kind in ((door, "DOOR"), (window, "WINDOW"), (crate, "PROP")):
        obj.flatwork_obstacle.kind = kind
    roof = [box((0, 0, 3), (9, 6, 3.2))] if roofed else []
    floor.flatwork_fog.obstacles = collection("House", [*walls, door, window, crate, *roof])
    floor.flatwork_fog.surface, floor.flatwork_fog.resolution = "OBJECTS", 180
    bpy.ops.object.light_add(location=(2, 5, 1))
    torch = bpy.context.object
    torch.data.color, torch.flatwork_lamp.enabled, torch.flatwork_lamp.light_range = (1, 0, 0), True, 3
    api.add_viewer((2, 1, 0), eye_height=1.5, sight_range=3)
    bpy.context.scene.flatwork_fog.plane = floor
    return floor


def read(path):
    content = json.loads(path.read_text("utf-8"))
    path.with_suffix(".png").write_bytes(base64.b64decode(content["image"], validate=True))
    return content, pixels_of(path.with_suffix(".png"))


def lines(polylines):
    return shapely.MultiLineString([[(point["x"], point["y"]) for point in own] for own in polylines])


def colour(picture, x, y):
    return picture[int(y / 6 * len(picture)), int(x / 9 * picture.shape[1]), :3].round(1).tolist()


@pytest.mark.parametrize("roofed", [False, True])
def test_a_level_becomes_a_picture_with_walls_doors_and_lights_and_the_scene_is_left_alone(roofed, tmp_path):
    floor = house(roofed)
    api.bake_fog(floor)
    before = state(), census()[:3], len(bpy.data.scenes)
    content, picture = read(api.export_uvtt(floor, tmp_path / "house", square=2, pixels_per_square=40))
    assert (state(), census()[:3], len(bpy.data.scenes)) == before
    assert content["format"] == 0.3
    assert content["resolution"] == {
        "map_origin": {"x": 0, "y": 0},
        "map_size": {"x": 5, "y": 3},
        "pixels_per_grid": 40,
    }
    assert picture.shape[:2] == (120, 200)
    picture = picture[:, :180]
    assert [colour(picture, *spot) for spot in ((1, 1), (6, 1), (7.5, 4.5))] == [[0, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert colour(picture, 4.2, 3) == approx([0.3] * 3 if roofed else [1, 0, 0])

    def in_file(*boxes):
        return shapely.union_all([shapely.box(a / 2, 3 - d / 2, c / 2, 3 - b / 2) for a, b, c, d in boxes]).boundary

    walls = in_file((4, 0, 4.4, 1), (4, 2, 4.4, 4), (4, 5, 4.4, 6))
    assert lines(content["line_of_sight"]).hausdorff_distance(walls) < 1e-5
    (crate,) = content["objects_line_of_sight"]
    assert (crate[0], lines([crate]).hausdorff_distance(in_file((7, 4, 8, 5)))) == (crate[-1], approx(0, abs=1e-5))
    portals = [(own["closed"], own["position"]["y"], lines([own["bounds"]]).length) for own in content["portals"]]
    assert portals == [approx((True, 2.25, 0.5), abs=1e-5), approx((False, 0.75, 0.5), abs=1e-5)]
    (light,) = content["lights"]
    assert light.pop("intensity") > 0
    assert light == {"position": {"x": 1, "y": 0.5}, "range": 1.5, "color": "ffff0000", "shadows": True}


def test_a_map_without_walls_on_a_mirrored_plane_is_ordinary(tmp_path):
    floor = paint(plane(3), (0, 1, 0))
    paint(rectangle(1, 1, 3, 3, 0.1), (1, 0, 0))
    floor.scale.x = -3
    lamp((2, 2, 1), 2)
    content, picture = read(api.export_uvtt(floor, tmp_path / "field.uvtt", pixels_per_square=4))
    assert [content[key] for key in ("line_of_sight", "objects_line_of_sight", "portals")] == [[], [], []]
    x, y = content["lights"][0]["position"].values()
    assert picture[int(4 * (6 - y)), int(4 * x), :3] == approx((1, 0, 0), abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"square": 0.01}, "90,000 x 60,000 pixels, past the limit of 16,384"),
        ({"square": 0}, "square"),
        ({"pixels_per_square": 1.5}, "pixels_per_square"),
    ],
)
def test_an_export_past_the_limit_is_refused_and_writes_nothing(arguments, cause, tmp_path):
    with pytest.raises(api.FlatworkError, match=cause):
        api.export_uvtt(house(), tmp_path / "house", **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["sampleMap", "red-tower-base", "headmasters-quarters"])
def test_a_real_map_goes_out_and_comes_in_again_with_the_same_sight_in_the_dark(name, tmp_path):
    def baked(path, spot=None):
        bpy.ops.wm.read_homefile(use_empty=True)
        floor, viewer = api.import_uvtt(path, props=True), bpy.data.objects["Viewer"]
        viewer.location = spot or viewer.location
        floor.flatwork_fog.dark, viewer.flatwork_viewer.dark_range = True, 2
        lamps = [
            (*obj.location.xy, obj.flatwork_lamp.light_range, *obj.data.color)
            for obj in bpy.data.objects
            if obj.type == "LIGHT"
        ]
        return floor, viewer.location[:], api.bake_fog(floor, resolution=200).visible, np.ravel(lamps)

    floor, spot, visible, lamps = baked(shared(f"uvtt/{name}.dd2vtt"))
    own = pixels_of(bpy.data.images[name])
    path = api.export_uvtt(floor, tmp_path / "again", pixels_per_square=16)
    picture = read(path)[1]
    factor = len(own) // len(picture)
    shrunk = own.reshape(len(picture), factor, -1, factor, 4).mean(axis=(1, 3))
    assert np.abs(picture[..., :3] - shrunk[..., :3]).mean() < 0.04
    _, _, again, lamps_again = baked(path, spot)
    assert (np.mean(again != visible) < 0.001, lamps_again) == (True, approx(lamps, abs=0.01))


def test_a_storey_of_a_kit_goes_out_with_closed_rooms_and_its_own_door(tmp_path):
    lower, upper, _, _ = two_storeys()
    content, _ = read(api.export_uvtt(lower, tmp_path / "lower", pixels_per_square=4))
    blocking = lines([*content["line_of_sight"], *(own["bounds"] for own in content["portals"])])
    rooms = shapely.box(0, 0, 18, 14).difference(blocking.buffer(1e-4)).geoms
    found = [
        next(n for n, room in enumerate(rooms) if room.contains(shapely.Point(spot)))
        for spot in ((3, 11), (11, 11), (1, 1))
    ]
    assert (len(set(found)), len(content["portals"])) == (3, 1)
    assert [end["x"] for end in content["portals"][0]["bounds"]] == approx([9, 9], abs=0.01)
    assert read(api.export_uvtt(upper, tmp_path / "upper", pixels_per_square=4))[0]["portals"] == []


@pytest.mark.parametrize("roofed", [False, True])
@pytest.mark.parametrize("surface", ["OBJECTS", "PLANE"])
@pytest.mark.thorough
def test_the_player_map_of_a_level_shows_what_was_seen_and_nothing_else(surface, roofed, tmp_path):
    floor = house(roofed)
    floor.flatwork_fog.surface = surface
    api.bake_fog(floor)
    picture = pixels_of(api.export_player_map(floor, tmp_path / "players"))
    assert colour(picture, 2, 1) == [0, 1, 0]
    assert roofed or colour(picture, 4.2, 2.3) == [1, 0, 0]
    assert len(np.unique(picture[:, int(4.6 / 9 * picture.shape[1]) :].reshape(-1, 4), axis=0)) == 1


def test_the_command_line_writes_both(tmp_path, capsys):
    house()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "house.blend"))
    words = [
        "fog",
        str(tmp_path / "house.blend"),
        "--output",
        str(tmp_path / "out"),
        "--json",
        "--uvtt",
        "--player-map",
    ]
    assert (cli.main([*words, "--square", "0.001"]), (tmp_path / "out").exists()) == (1, False)
    assert "past the limit" in capsys.readouterr().err
    assert cli.main([*words, "--pixels-per-square", "10"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["visible_area"] > 10
    assert read(tmp_path / "out/house.dd2vtt")[1].shape[:2] == (60, 90)
    assert colour(pixels_of(tmp_path / "out/house_players.png"), 2, 1) == [0, 1, 0]


def first_bake():
    """The plane's settings, the viewer, its height over what is under it, and the share of level rays that hit."""
    level = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    bpy.context.view_layer.update()
    bpy.ops.flatwork.bake_fog(set_up=True)
    settings, viewer = bpy.context.scene.flatwork_fog.plane.flatwork_fog, bpy.data.objects["Viewer"]
    tree = tree_of([*level, *[settings.id_data] * (not settings.id_data.hide_render)])[0]
    eye = viewer.location + Vector((0, 0, viewer.flatwork_viewer.eye_height))
    around = [tree.ray_cast(eye, (np.cos(turn), np.sin(turn), 0))[0] is not None for turn in np.arange(0, 6.28, 0.1)]
    _, normal, _, drop = tree.ray_cast(eye, (0, 0, -1))
    assert (drop, normal.z > 0.9) == (approx(viewer.flatwork_viewer.eye_height, rel=1e-3), True)
    assert (settings.surface, settings.warning, settings.explored_share > 0.02) == ("OBJECTS", "", True)
    assert settings.obstacles in list(bpy.context.scene.collection.children)
    return settings, viewer, np.mean(around)


@pytest.mark.parametrize(("shift", "cursor"), [((0, 0, 0), (0, 0, 0)), ((300, -200, 50), (-15, 5, -3))])
@pytest.mark.parametrize("level", ["kit", "zdm2"])
@pytest.mark.thorough
def test_the_first_bake_stands_its_viewer_on_a_floor_inside_a_real_level(level, shift, cursor):
    if level == "kit":
        kit_rooms()
    else:
        bpy.ops.import_scene.gltf(filepath=str(shared("levels/zdm2.glb")))
    for obj in bpy.data.objects:
        obj.location += Vector(shift) * (not obj.parent)
    bpy.context.scene.cursor.location = np.add(shift, cursor)
    settings, viewer, enclosed = first_bake()
    assert (viewer.flatwork_viewer.eye_height, enclosed > 0.85) == (approx(1.6), True)
    if level == "zdm2":  # its floors lie between the underside of its rock, at -12, and its roofs, from 9 up
        assert -5 < viewer.location.z - shift[2] < 5
    else:
        kinds = {obj.name: obj.flatwork_obstacle.kind for obj in settings.obstacles.objects}
        assert [name for name, kind in kinds.items() if kind == "PROP"] == ["barrel_large"]
        assert np.remainder(points(settings.id_data)[:, :2] + 1, 2) == approx(1, abs=1e-4)  # on the kit's grid


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize("floor", ["none", "slab", "flat tiles"])
@pytest.mark.thorough
def test_the_first_bake_finds_the_room_at_any_scale_and_not_its_roof(floor, scale):
    sides = [((0, 0), (9, 1)), ((0, 7), (9, 8)), ((0, 1), (1, 7)), ((8, 1), (9, 7))]
    place(*(block((*low, 0), (*high, 3)) for low, high in sides), block((0, 0, 3), (9, 8, 3.3)))
    if floor == "slab":
        place(block((0, 0, -0.3), (9, 8, 0)))
    for x in (0, 3, 6) if floor == "flat tiles" else ():
        rectangle(x, 0, x + 3, 8)
    for obj in bpy.data.objects:
        obj.scale *= scale
    bpy.context.view_layer.objects.active = None
    settings, viewer, enclosed = first_bake()
    viewer.flatwork_viewer.sight_range = 20 * scale
    assert (enclosed, viewer.location.z / scale) == (1, approx(0, abs=1e-3))
    assert 1 < viewer.flatwork_viewer.eye_height / scale < 2
    assert api.bake_fog(settings.id_data, reveal=0).visible_area == approx(42 * scale**2, rel=0.02)


def test_the_first_bake_on_a_terrain_takes_it_for_the_plane_and_its_trees_for_props():
    *planes, terrain = wood()
    bpy.data.batch_remove([*planes, *(obj for obj in bpy.data.objects if obj.type == "EMPTY")])
    bpy.data.objects["Forest"].flatwork_obstacle.property_unset("kind")
    settings, viewer, _ = first_bake()
    assert (settings.id_data, settings.sight, bpy.data.objects["Forest"].flatwork_obstacle.kind) == (
        terrain,
        "HEIGHT",
        "PROP",
    )
    assert viewer.location.z == approx(hills(*viewer.location.xy), abs=0.05)


def test_the_first_bake_makes_props_of_what_a_lone_terrain_scatters_and_a_second_adds_nothing():
    tree = box((-0.3, -0.3, 0), (0.3, 0.3, 3))
    bpy.ops.object.transform_apply()
    tree.hide_render = True
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=6, y_subdivisions=6, size=30)
    terrain = scatter(bpy.context.object, tree)
    for vertex in terrain.data.vertices:
        vertex.co.z = hills(*vertex.co.xy)
    bpy.ops.flatwork.bake_fog(set_up=True)
    assert (terrain.flatwork_fog.use_scatter, terrain.flatwork_obstacle.kind) == (True, "PROP")
    assert 1 < bpy.data.objects["Viewer"].flatwork_viewer.eye_height < 2
    before = census()
    bpy.ops.flatwork.bake_fog(set_up=True)
    assert census() == before


def test_a_flat_map_and_a_surface_that_was_chosen_stay_as_they_are():
    for obstacle, surface in ((line((2, -1), (2, 1)), None), (box((2, -1, 0), (3, 1, 2)), "AUTO")):
        floor = plane()
        floor.flatwork_fog.obstacles = collection("Walls", [obstacle])
        if surface:
            floor.flatwork_fog.surface = surface
        bpy.ops.flatwork.bake_fog(plane=floor.name, set_up=True)
        assert floor.flatwork_fog.surface == "AUTO"
