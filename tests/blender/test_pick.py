import json
from math import pi

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from flatwork import api
from flatwork.core.pick import screen
from flatwork.tools.pick.jobs import picker
from support.acceptance import countries, cubes_and_suzanne
from support.fog import key
from support.scenes import evaluated, grid, image_of, mesh_object, pixels_of, top_camera, tree_of


def names(pixels, **options):
    hits = api.pick(pixels, **options)
    return [hits.objects[index].name if index >= 0 else None for index in hits.object_index]


def test_a_rings_hole_and_a_concave_faces_notch_miss():
    api.add_disc(shape="RING")
    mesh_object([(-0.5, -0.5), (0, 0), (0.5, -0.5), (0, 0.5)], [range(4)], name="Dart")
    top_camera()
    assert names([(60, 32), (32, 36), (32, 26), (12, 32), (1, 1), (np.nan, 3)]) == [
        "Ring",
        "Dart",
        None,
        None,
        None,
        None,
    ]


def test_a_hit_has_its_face_place_and_uv():
    grid(2, 1, 2, 1).location.z = 3
    top_camera((1, 1))
    hits = api.pick([(48, 8), (48, 60)])
    assert (hits.face.tolist(), hits.instance.tolist()) == ([1, -1], [-1, -1])
    assert (*hits.location[0], *hits.uv[0]) == approx((1.5, 0.25, 3, 0.75, 0.25))
    assert np.isnan(hits.location[1]).all()


def test_answers_are_never_stale():
    sheet, pixels = grid(), [(48, 48), (16, 48)]
    top_camera()
    assert names(pixels) == ["Sheet", None]
    sheet.location.x = -1
    assert names(pixels) == [None, "Sheet"]
    sheet.data.vertices[1].co.x = sheet.data.vertices[3].co.x = 2
    assert names(pixels) == ["Sheet", "Sheet"]
    bpy.data.objects.remove(sheet)
    assert names(pixels) == [None, None]


@pytest.mark.parametrize(
    "hide",
    [
        lambda o: o.hide_set(True),
        lambda o: setattr(o, "hide_select", True),
        lambda o: setattr(o, "hide_viewport", True),
    ],
)
def test_hidden_and_unselectable_objects_let_clicks_through(hide):
    api.add_disc(name="Behind")
    front = api.add_disc(name="Front", location=(0, 0, 1))
    top_camera()
    assert names([(30, 30)]) == ["Front"]
    hide(front)
    assert names([(30, 30)]) == ["Behind"]


def test_transparent_texels_and_back_faces_can_be_passed():
    api.add_disc(name="Behind")
    sprite = api.add_disc(image_of(np.array([[(1, 1, 1, 0), (1, 1, 1, 1)]] * 2)), name="Sprite", location=(0, 0, 1))
    top_camera()
    assert names([(20, 30), (44, 30)]) == ["Sprite", "Sprite"]
    assert names([(20, 30), (44, 30)], alpha=0.5) == ["Behind", "Sprite"]
    sprite.scale.x = -1
    assert names([(20, 30)], backfaces=False) == ["Sprite"]
    sprite.rotation_euler.x = pi
    assert names([(20, 30)], backfaces=False) == ["Behind"]


@pytest.mark.parametrize("seed", range(6))
def test_random_scenes_agree_with_ray_casting(seed):
    rng = np.random.default_rng(seed)
    things = cubes_and_suzanne(seed, 24)
    things[0].modifiers.new("Array", "ARRAY")
    bpy.ops.mesh.primitive_plane_add(size=500)  # from behind the camera to past the far plane
    things.append(bpy.context.object)
    bpy.ops.object.text_add(location=(-2, -3, 1))
    bpy.context.object.data.size = 3
    things.append(bpy.context.object)
    group = bpy.data.collections.new("Group")
    group.objects.link(things[1])
    bpy.ops.object.collection_instance_add(collection="Group", location=(1, 2, 1))
    things.append(bpy.context.object)

    camera = top_camera(width=14, size=(90, 60) if seed % 2 else (50, 80))
    camera.location, camera.rotation_euler = (0, -9, 4), (1.15, rng.uniform(-0.4, 0.4), 0)
    lens = camera.data
    lens.type, lens.sensor_fit = ("PERSP", "ORTHO")[seed >= 4], ("AUTO", "HORIZONTAL", "VERTICAL")[seed % 3]
    lens.lens, lens.shift_x, lens.shift_y, lens.clip_start, lens.clip_end = 20, 0.1, -0.07, 3.5, 60
    scene = bpy.context.scene
    shares = rng.random((1500, 2))
    hits = api.pick(shares * (scene.render.resolution_x, scene.render.resolution_y))

    (tree, owners), matrix = tree_of(things), evaluated(camera).matrix_world
    top_right, _, bottom_left, _ = lens.view_frame(scene=scene)
    for row, (u, v) in enumerate(shares):
        spot = bottom_left + (top_right - bottom_left) * Vector((u, v, 0))
        ends = (spot * (d / -spot.z) if lens.type == "PERSP" else Vector((*spot.xy, -d)) for d in (3.5, 60))
        near, far = (matrix @ end for end in ends)
        place, _, triangle, _ = tree.ray_cast(near, (far - near).normalized(), (far - near).length)
        if place is None:
            assert hits.face[row] == -1
        else:
            assert (hits.objects[hits.object_index[row]], hits.face[row]) == owners[triangle]
            assert hits.location[row] == approx(np.array(place), abs=2e-3)
    assert len(set(hits.object_index)) > 6


def test_the_operator_selects_the_object_or_in_edit_mode_the_face():
    sheet = grid(1, 1, 2, 1)
    other = api.add_disc(location=(-1, -1, 0), radius=0.5)
    top_camera()
    bpy.ops.flatwork.pick(pixel=(60, 40))
    assert (sheet.select_get(), other.select_get(), bpy.context.object) == (True, False, sheet)
    sheet.modifiers.new("Subdivision", "SUBSURF")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.flatwork.pick(pixel=(63, 33))
    faces = list(bmesh.from_edit_mesh(sheet.data).faces)
    assert [face.select for face in faces] == [False, True]
    faces[1].hide_set(True)
    assert api.pick([(63, 33), (40, 40)]).face.tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pixels": [1, 2, 3]}, "N x 2"),
        ({"size": (0, 5)}, "size"),
        ({"view": (1, 2)}, "4 x 4"),
        ({"objects": ["Cube"]}, "objects"),
        ({"camera": "x"}, "camera"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    top_camera()
    with pytest.raises(api.FlatworkError, match=cause):
        api.pick(**{"pixels": [(1, 1)]} | arguments)


def test_a_frame_change_an_undo_and_a_loaded_file_are_followed(tmp_path):
    sheet, pixels = grid(), [(48, 48), (16, 48)]
    top_camera()
    key(sheet, "location", {1: (0, 0, 0), 2: (-1, 0, 0)})
    for frame, expected in ((1, ["Sheet", None]), (2, [None, "Sheet"])):
        bpy.context.scene.frame_set(frame)
        assert names(pixels) == expected
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.ed.undo_push()
    bpy.data.objects.remove(sheet)
    bpy.ops.ed.undo_push()
    assert names(pixels) == [None, None]
    bpy.ops.ed.undo()
    assert names(pixels) == [None, "Sheet"]
    bpy.data.objects["Sheet"].name = "Other"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert names(pixels) == [None, "Sheet"]


def test_only_what_changed_is_indexed_again():
    still, moving = grid(1, 1, 30, 30), api.add_disc(segments=8)
    top_camera()
    api.pick([(40, 40)] * 2)
    screen, indexed = picker.shared().screen, picker.shared().screen._index.grid.next_id
    moving.location.z = 1
    assert names([(40, 40), (62, 62)]) == [moving.name, still.name]
    assert (picker.shared().screen, screen._index.grid.next_id - indexed) == (screen, 8)


def test_a_folded_sheets_layers_are_listed_front_first():
    sheet = grid(4, 1)
    for x in (2, 1):
        api.fold(sheet, (x, 0), (x, 1))
    top_camera()
    bpy.ops.flatwork.pick(pixel=(48, 48))
    heights = [sheet.data.polygons[entry.face].center.z for entry in bpy.context.window_manager.flatwork_pick.stack]
    assert heights == approx([0.012, 0.008, 0.004, 0], abs=1e-6)


def test_points_are_tagged_with_their_country():
    world, country = countries()
    towns = mesh_object([(28.2, -29.5, 3), (24, -30, -1), (0, 0, 0), (2.3, 48.8, 0)], [])
    world.location.x, towns.location.x = 100, 100
    world.select_set(True)
    towns.select_set(True)
    bpy.context.view_layer.objects.active = world
    bpy.ops.flatwork.tag_points(name="country")
    faces = [item.value for item in evaluated(towns).data.attributes["country"].data]
    assert [country[face] if face >= 0 else None for face in faces] == ["Lesotho", "South Africa", None, "France"]
    with pytest.raises(api.FlatworkError, match="another kind"):
        api.tag_points(towns, world, name="position")


def test_a_point_cloud_is_tagged_on_upright_regions():
    regions, cloud = grid(2, 1, 2, 1), mesh_object([(0.5, 7, 0.5), (1, 0, 0.5), (0.5, 0, 2)], [])
    regions.rotation_euler.x = pi / 2
    cloud.select_set(True)
    if "POINTCLOUD" not in bpy.ops.object.convert.get_rna_type().properties["target"].enum_items:
        pytest.skip("this Blender cannot make a point cloud object")
    bpy.ops.object.convert(target="POINTCLOUD")
    api.tag_points(cloud, regions)
    assert (cloud.type, [item.value for item in cloud.data.attributes["region"].data]) == ("POINTCLOUD", [0, 1, -1])


@pytest.mark.parametrize("by", ["OBJECT", "FACE"])
def test_a_hit_map_holds_what_ray_casting_finds(tmp_path, by):
    things = [grid(0.93, 0.91, 20, 20), api.add_disc(shape="RING", location=(0.003, 0.001, 1), name='"Ring" <1>')]
    top_camera()
    bpy.ops.flatwork.bake_hit_map(filepath=str(tmp_path / "hits.png"), by=by)
    legend = {entry["id"]: entry for entry in json.loads((tmp_path / "hits.json").read_text())["ids"]}
    ids, (tree, owners) = np.rint(pixels_of(tmp_path / "hits.png")[..., :3] * 255) @ (65536, 256, 1), tree_of(things)
    assert len(legend) == 2 if by == "OBJECT" else len(legend) > 256
    for row, column in np.ndindex(64, 64):
        triangle = tree.ray_cast(((column - 31.5) / 32, (row - 31.5) / 32, 5), (0, 0, -1))[2]
        if triangle is None:
            assert ids[row, column] == 0
        else:
            entry, (obj, face) = legend[ids[row, column]], owners[triangle]
            assert (entry["object"], entry.get("face")) == (obj.name, face if by == "FACE" else None)


@pytest.mark.parametrize("spread", ["lattice", "random", "clusters", "row"])
def test_many_pixels_at_once_agree_with_the_index_and_with_one_at_a_time(spread, monkeypatch):
    rng = np.random.default_rng(0)
    cubes_and_suzanne()
    grid(60, 60, 30, 30).location = (-30, -30, -0.2)  # runs on behind the camera
    bpy.ops.object.camera_add(location=(0, -9, 2), rotation=(1.3, 0.1, 0))
    look = {"camera": bpy.context.object, "size": (240, 160)}
    pixels = {
        "lattice": np.indices((240, 160)).reshape(2, -1).T + 0.5,
        "random": rng.uniform(-20, 250, (40_000, 2)),
        "clusters": rng.uniform(0, 160, (8, 2)).repeat(1000, axis=0) + rng.normal(0, 0.3, (8000, 2)),
        "row": np.column_stack([np.linspace(0, 240, 5000), np.full(5000, 80)]),
    }[spread]
    pixels[7] = np.nan
    binned = api.pick(pixels, **look)
    assert not len(picker.shared().screen._index.grid)
    assert len(set(binned.object_index)) > 2
    for row in rng.integers(0, len(pixels), 40):
        alone = api.pick(pixels[row], **look)
        assert (alone.object_index[0], alone.face[0]) == (binned.object_index[row], binned.face[row])
    monkeypatch.setattr(screen, "TESTS", 0)
    indexed = api.pick(pixels, **look)
    assert len(picker.shared().screen._index.grid)
    for name in ("object_index", "face", "location", "uv"):
        assert np.allclose(getattr(binned, name), getattr(indexed, name), equal_nan=True)


def test_no_pixel_falls_between_faces_when_many_are_on_edges_and_corners():
    grid(2, 2, 16, 16).location = (-1, -1, 0)
    top_camera()
    pixels = np.indices((63, 63)).reshape(2, -1).T + 1
    assert api.pick(pixels).location[:, :2] == approx(pixels / 32 - 1, abs=1e-6)
