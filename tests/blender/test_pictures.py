"""Photos, atlases and deep pictures show as their files mean them to."""

import base64
import json
import os
import struct

import bpy
import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork import api
from flatwork.formats import png
from support.data import shared
from support.fog import key, plane
from support.pictures import BLUE, GREEN, RED, STORED, YELLOW, quarters, write_photo, write_png
from support.scenes import area, census, pixels_of, render, reopen, top_camera


def rendered(size=32):
    """Bytes, with the first row at the top."""
    top_camera(size=(size, size))
    return np.rint(255 * render()[::-1])


def check_upright():
    """A picture twice as high as it is wide, contained in a disc."""
    shown = rendered()
    assert shown[[[8], [23]], [11, 20], :3] == approx(np.array([[RED, GREEN], [BLUE, YELLOW]]), abs=12)
    assert np.flatnonzero(shown[16, :, 3]).tolist() == list(range(8, 24))


def picture_in(glb):
    data = glb.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    about = json.loads(data[20 : 20 + length])
    view = about["bufferViews"][about["images"][0]["bufferView"]]
    return data[28 + length + view.get("byteOffset", 0) :][: view["byteLength"]]


@pytest.mark.parametrize("orientation", STORED)
def test_a_photo_is_upright_in_blender_and_in_gltf(orientation, tmp_path):
    photo = write_photo(tmp_path / "photo.jpg", quarters(), orientation, "<>"[orientation % 2])
    original = photo.read_bytes()
    api.add_disc(photo, fit="CONTAIN")
    check_upright()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    # A browser obeys the tag, so it must now say 1. All else is the camera's own bytes.
    untagged = write_photo(tmp_path / "b.jpg", STORED[orientation](quarters()), 1, "<>"[orientation % 2]).read_bytes()
    assert (picture_in(tmp_path / "a.glb"), photo.read_bytes()) == (untagged, original)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    check_upright()


@pytest.mark.parametrize("way", ["packed", "keyed", "reopened", "from another disc", "chosen later"])
def test_a_photo_stays_upright(way, tmp_path):
    image = bpy.data.images.load(str(write_photo(tmp_path / "photo.jpg", quarters(), 6)))
    if way == "packed":
        image.pack()
        (tmp_path / "photo.jpg").unlink()
    disc = api.add_disc(None if way == "chosen later" else image, fit="CONTAIN", name="Disc")
    if way == "keyed":
        key(disc, "flatwork_disc.fill", {1: 1})
    elif way == "reopened":
        reopen(tmp_path / "a.blend")
        bpy.data.objects["Disc"].flatwork_disc.segments = 32
    elif way == "from another disc":
        api.add_disc(fit="CONTAIN")
        bpy.data.objects.remove(disc)
    elif way == "chosen later":
        disc.flatwork_disc.image = image
    check_upright()
    assert len([own for own in bpy.data.images if own.source == "FILE"]) == 2


def test_a_photos_copy_goes_with_its_last_disc(tmp_path):
    disc = api.add_disc(write_photo(tmp_path / "photo.jpg", quarters(), 6))
    disc.flatwork_disc.image = None
    assert [image.name for image in bpy.data.images] == ["photo.jpg"]


@pytest.mark.parametrize("way", ["reloaded", "reopened"])
def test_a_photos_copy_follows_its_file(way, tmp_path):
    disc = api.add_disc(write_photo(tmp_path / "photo.jpg", quarters()[::-1], 6), fit="CONTAIN")
    bpy.context.view_layer.update()
    os.utime(write_photo(tmp_path / "photo.jpg", quarters(), 8), (1, 1))
    if way == "reloaded":
        with bpy.context.temp_override(edit_image=disc.flatwork_disc.image):
            bpy.ops.image.reload()
    else:
        reopen(tmp_path / "a.blend")
    check_upright()
    reopen(tmp_path / "b.blend")
    reopen(tmp_path / "b.blend")
    assert len([own for own in bpy.data.images if own.source == "FILE"]) == 2


def test_a_photos_copy_follows_its_colour_space(tmp_path):
    disc = api.add_disc(write_photo(tmp_path / "photo.jpg", quarters(), 6))
    bpy.context.view_layer.update()
    disc.flatwork_disc.image.colorspace_settings.name = "Non-Color"
    bpy.context.view_layer.update()
    assert {image.colorspace_settings.name for image in bpy.data.images} == {"Non-Color"}


@pytest.mark.parametrize("packed", [False, True])
def test_paint_on_a_photos_copy_is_kept(packed, tmp_path):
    disc = api.add_disc(write_photo(tmp_path / "photo.jpg", quarters(), 6))
    copy = bpy.data.images["photo.jpg Untagged"]
    copy.pixels[:4] = (1, 1, 1, 1)
    if packed:
        copy.pack()
    disc.flatwork_disc.image = None
    assert (copy.use_fake_user, copy.pixels[:4]) == (True, (1, 1, 1, 1))


@pytest.mark.parametrize("mapping", ["PLANAR", "POLAR"])
def test_a_real_sideways_photo_shows_as_its_upright_twin(mapping):
    shown = []
    for name in ("Portrait_1.jpg", "Portrait_6.jpg"):
        disc = api.add_disc(shared(f"photos/{name}"), mapping=mapping)
        shown.append(rendered(48))
        bpy.data.objects.remove(disc)
    assert np.median(np.abs(shown[0] - shown[1])[shown[0][..., 3] > 0][:, :3]) < 3


def test_a_photo_with_damaged_exif_data_shows_as_it_is_stored(tmp_path):
    data = write_photo(tmp_path / "photo.jpg", quarters(), 1).read_bytes()
    (tmp_path / "photo.jpg").write_bytes(data[:16] + b"\x7f\xff\xff\xff" + data[20:])
    api.add_disc(tmp_path / "photo.jpg", fit="CONTAIN")
    check_upright()


STRIP = np.uint8([[RED, GREEN, BLUE]]).repeat(8, axis=0).repeat(8, axis=1)
CELLS = [{"frame": {"x": 8 * place, "y": 0, "w": 8, "h": 8}} for place in range(3)]


def colours_of(discs):
    found = []
    for disc in discs:
        for other in discs:
            other.hide_render, other.location = other != disc, (0, 0, 0)
        found.append(tuple(rendered(4)[2, 2, :3]))
    return found


@pytest.mark.parametrize("name", ["walk", ""])
@pytest.mark.parametrize("form", ["list", "hash", "pages"])
def test_frames_of_one_name_are_as_many_sprites(form, name, tmp_path):
    write_png(tmp_path / "a.png", STRIP)
    named = [cell | {"filename": name} for cell in CELLS]
    text = {
        "list": json.dumps({"frames": named}),
        "hash": '{"frames": {' + ", ".join(f'"{name}": {json.dumps(cell)}' for cell in CELLS) + "}}",
        "pages": json.dumps({"textures": [{"image": "a.png", "frames": [own]} for own in named]}),
    }[form]
    (tmp_path / "a.json").write_text(text)
    discs = api.add_discs([tmp_path / "a.json"])
    for disc in discs:
        disc.flatwork_disc.segments = 16
    assert colours_of(discs) == [RED, GREEN, BLUE]


def test_a_made_up_name_never_takes_a_real_one(tmp_path):
    write_png(tmp_path / "a.png", STRIP)
    frames = [cell | {"filename": name} for cell, name in zip(CELLS, ("a", "a #1", "a"))]
    (tmp_path / "a.json").write_text(json.dumps({"frames": frames}))
    discs = api.add_discs([tmp_path / "a.json"])
    assert (colours_of(discs), discs[1].flatwork_disc.sprite) == ([RED, GREEN, BLUE], "a #1")


def test_an_atlas_may_hold_its_image(tmp_path):
    uri = "data:image/png;base64," + base64.b64encode(png.encode(STRIP)).decode()
    (tmp_path / "a.json").write_text(json.dumps({"frames": CELLS, "meta": {"image": uri}}))
    api.add_discs([tmp_path / "a.json"])
    reopen(tmp_path / "a.blend")
    for disc in (discs := list(bpy.data.objects)):
        disc.flatwork_disc.segments = 16
    assert (len(bpy.data.images), colours_of(discs)) == (1, [RED, GREEN, BLUE])
    (tmp_path / "b.json").write_text(json.dumps({"frames": CELLS, "meta": {"image": uri[:60]}}))
    before = census()
    with pytest.raises(api.FlatworkError, match="cannot be read"):
        api.add_disc(atlas=tmp_path / "b.json")
    assert census() == before


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize(("scale", "rotated"), [(1, False), (2, False), (1, True)])
def test_a_sprite_that_was_packed_as_a_polygon_shows_only_itself(scale, rotated, keyed, tmp_path):
    """Two triangles share most of a square."""
    y, x = np.indices((16 * scale, 18 * scale)) / scale + 0.5 / scale
    write_png(tmp_path / "a.png", np.where((x + y < 17)[..., None], RED, BLUE).astype(np.uint8))
    corners = {"red": (0, [[0, 0], [16, 0], [0, 16]]), "blue": (2, [[18, 0], [18, 16], [2, 16]])}
    frames = {
        name: {
            "frame": {"x": left, "y": 0, "w": 16, "h": 16},
            "rotated": rotated,
            "verticesUV": own,
            "triangles": [[0, 1, 2]],
        }
        for name, (left, own) in corners.items()
    }
    (tmp_path / "a.json").write_text(json.dumps({"frames": frames, "meta": {"size": {"w": 18, "h": 16}}}))
    for name, colour, top_left in (("red", RED, True), ("blue", BLUE, False)):
        disc = api.add_disc(atlas=tmp_path / "a.json", sprite=name)
        disc.flatwork_disc.filtering = "NEAREST"
        if keyed:
            key(disc, "flatwork_disc.fill", {1: 1})
        shown = rendered()
        opaque = shown[..., 3] > 0
        assert np.unique(shown[opaque][:, :3], axis=0).tolist() == [list(colour)]
        assert (opaque.mean(), opaque[23 if rotated else 8, 8]) == (approx(np.pi / 8, abs=0.04), top_left)
        bpy.data.objects.remove(disc)


def map_of(image):
    floor = plane()
    floor.data.materials.append((disc := api.add_disc(image)).active_material)
    bpy.data.objects.remove(disc)
    floor.flatwork_fog.resolution, floor.flatwork_fog.blur = 8, 0
    return floor


def use_acescg():
    if not hasattr(bpy.data, "colorspace"):
        pytest.skip("a file chooses its working colour space from Blender 5.0 on")
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")


@pytest.mark.parametrize("space", ["default", "ACEScg"])
@pytest.mark.parametrize(("depth", "alpha"), [(8, 128), (16, 128), (16, 255)])
def test_the_player_map_has_the_pictures_own_colours(depth, alpha, space, tmp_path):
    if space == "ACEScg":
        use_acescg()
    colour = np.full((4, 4, 4), (220, 40, 30, alpha))
    floor = map_of(
        write_png(tmp_path / "a.png", colour.astype(np.uint8) if depth == 8 else (colour * 257).astype(np.uint16))
    )
    api.add_viewer((0, 0, 0), sight_range=30)
    api.bake_fog(floor)
    before = census(), len(bpy.data.scenes)
    assert 255 * pixels_of(api.export_player_map(floor, tmp_path / "b.png")) == approx(colour, abs=1.01)
    assert (census(), len(bpy.data.scenes)) == before


@pytest.mark.parametrize("space", ["default", "ACEScg"])
def test_a_still_bake_an_animated_one_and_the_player_map_have_the_same_fog(space, tmp_path):
    if space == "ACEScg":
        use_acescg()
    floor = map_of(write_png(tmp_path / "a.png", STRIP))
    floor.flatwork_fog.unexplored_color = (0.4, 0.2, 0.1, 1)
    api.add_viewer((9, 9, 0), sight_range=2)
    found = []
    for frames in (None, (1, 2)):
        api.bake_fog(floor, frames=frames, directory=tmp_path)
        found.append(rendered(4)[2, 2])
    found.append(255 * pixels_of(api.export_player_map(floor, tmp_path / "b.png"))[2, 2])
    assert np.ptp(found, axis=0).max() <= 2


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize(("parts", "gap"), [(1, 0), (3, 0.01), (12, 0), (12, 0.01)])
@pytest.mark.parametrize("width", [0.3, 0.7, 0.95])
def test_round_caps_stay_within_the_sweep_and_clear_of_each_other(width, parts, gap, keyed):
    ring = api.add_disc(shape="RING", width=width)
    settings = ring.flatwork_disc
    settings.gap, settings.parts, settings.round_caps = gap, parts, True
    for fill in (0.02, 0.25, 0.6, 0.97, 1):
        settings.fill = fill
        if keyed:
            ring.keyframe_insert("flatwork_disc.fill")
            bpy.context.scene.frame_set(1)
        mesh = ring.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        faces = [
            shapely.make_valid(shapely.Polygon([mesh.vertices[v].co.xy for v in f.vertices])) for f in mesh.polygons
        ]
        turns = (np.arctan2(*np.array([v.co.yx for v in mesh.vertices]).T) + 1e-5) % (2 * np.pi)
        assert (settings.problem, turns.max() <= 2 * np.pi * fill + 1e-4) == ("", True)
        assert shapely.union_all(faces, grid_size=1e-7).area == approx(area(ring), rel=1e-3)
        if gap and fill == 1:
            separate = shapely.get_parts(shapely.union_all(shapely.buffer(faces, 0.499 * gap)))
            assert len(separate) == parts


@pytest.mark.parametrize("apply", [False, True])
def test_a_ring_that_is_keyed_from_nothing_is_exported_whole(apply, tmp_path):
    ring = api.add_disc(shape="RING", width=0.5)
    whole = area(ring)
    key(ring, "flatwork_disc.fill", {1: 0, 5: 1})
    bpy.context.scene.frame_set(3)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"), export_apply=apply)
    assert area(ring) == approx(whole / 2)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert area(bpy.context.object) == approx(whole)
