"""Outlines, cut-outs, borders, backgrounds and thickness, in Blender."""

import json
import struct
import xml.etree.ElementTree as ElementTree
from math import pi

import bpy
import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork import api
from flatwork.core.colour import to_srgb
from flatwork.formats import png
from support.data import shared
from support.discs import badge, cmyk_jpeg, covered, inset, regular, rounded, set_all, wedge
from support.fog import key, plane
from support.scenes import (
    EEVEE,
    area,
    as_bmesh,
    census,
    corners,
    image_of,
    pixels_of,
    points,
    render,
    reopen,
    top_camera,
)

RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
KINDS = {
    "hexagon": {"outline": "POLYGON", "start_angle": 0.3},
    "gauge": {"outline": "POLYGON", "sides": 5, "corner_radius": 0.3, "shape": "RING", "border": 0.04},
    "card": {"outline": "RECTANGLE", "corner_radius": 0.2, "start_angle": pi / 2, "clockwise": True},
    "frame": {"outline": "RECTANGLE", "shape": "RING", "thickness": 0.1, "start_angle": 2},
    "coin": {"border": 0.1, "thickness": 0.2},
    "contained": {"outline": "POLYGON", "fit": "CONTAIN", "border": 0.05, "background_color": BLUE},
    "cut-out": {"outline": "ALPHA", "start_angle": 1, "clockwise": True},
    "sticker": {"outline": "ALPHA", "border": 0.06, "thickness": 0.1},
}
every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def at(picture, x, y, width=2):
    return picture[int((y / width + 0.5) * len(picture)), int((x / width + 0.5) * len(picture))]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hexagon", regular(6, 1, 0.3)),
        ("gauge", rounded(regular(5, 1), 0.3) - inset(rounded(regular(5, 1), 0.3), 0.25)),
        ("card", rounded(shapely.box(-1, -0.75, 1, 0.75), 0.2)),
        ("frame", shapely.box(-1, -0.75, 1, 0.75) - shapely.box(-0.75, -0.5, 0.75, 0.5)),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_outlines_are_what_geos_makes_them(name, expected):
    disc = api.add_disc(image_of(badge()), **KINDS[name])
    settings = disc.flatwork_disc
    for fill in (0.1, 0.5, 0.8, 1):
        settings.fill = fill
        assert (covered(disc) ^ (expected & wedge(fill, settings.start_angle, settings.clockwise))).area < 1e-3


@every_kind
def test_a_keyed_fill_gives_the_still_disc_with_its_picture_in_place(kind):
    image = image_of(badge())
    still, keyed = (api.add_disc(image, **kind) for _ in range(2))
    key(keyed, "flatwork_disc.fill", {1: 0, 9: 1})
    for frame in range(1, 10):
        bpy.context.scene.frame_set(frame)
        set_all(still, fill=keyed.flatwork_disc.fill)
        for slot in range(3):
            assert (covered(keyed, slot) ^ covered(still, slot)).area < 2e-4
        mesh = as_bmesh(keyed)
        assert all(face.calc_area() > 1e-9 for face in mesh.faces)
        if "thickness" in kind:
            assert all(edge.is_contiguous for edge in mesh.edges)
            assert mesh.calc_volume(signed=True) == approx(kind["thickness"] * covered(still).area, abs=1e-4)
            assert {face.material_index for face in mesh.faces if abs(face.normal.z) < 0.5} <= {1}
        if frame > 1 and kind.get("border", 0) != 0.06:  # a sticker's UVs stop at the picture's edge
            (places, uvs), (still_places, still_uvs) = corners(keyed), corners(still)
            to_uv = np.linalg.lstsq(np.c_[still_places[:, :2], np.ones(len(still_uvs))], still_uvs, rcond=None)[0]
            assert np.c_[places[:, :2], np.ones(len(uvs))] @ to_uv == approx(uvs, abs=1e-4)


@pytest.mark.parametrize("more", [{"parts": 3}, {"round_caps": True}, {"parts": 4, "round_caps": True}])
def test_parts_and_caps_follow_a_keyed_fill_round_a_polygon(more):
    still, keyed = (set_all(api.add_disc(fill=0.7, **KINDS["gauge"]), **more) for _ in range(2))
    keyed.keyframe_insert("flatwork_disc.fill")
    bpy.context.scene.frame_set(2)
    assert not keyed.data.validate()
    assert [(covered(keyed, slot) ^ covered(still, slot)).area for slot in (0, 1)] == approx([0, 0], abs=2e-4)


def test_kenneys_sprites_trace_tightly_in_few_vertices_and_lose_no_texel():
    path = shared("atlas-formats/kenney-space/sheet.xml")
    alpha = pixels_of(path.with_suffix(".png"))[::-1, :, 3]
    disc = api.add_disc(atlas=path, outline="ALPHA")
    ratios, counts, angles = [], [], []
    for element in ElementTree.parse(path).getroot():
        left, top, width, height = (int(element.get(name)) for name in ("x", "y", "width", "height"))
        if max(width, height) < 48:
            continue
        set_all(disc, sprite=element.get("name"))
        texel = 2 / max(width, height)
        row, column = np.nonzero(alpha[top : top + height, left : left + width] >= 0.5)
        traced = covered(disc).buffer(1e-5)
        shapely.prepare(traced)
        for right, down in ((0, 0), (0, 1), (1, 0), (1, 1)):
            assert shapely.contains_xy(
                traced, (column + right - width / 2) * texel, (height / 2 - row - down) * texel
            ).all()
        if len(row):
            ratios.append(traced.area / texel**2 / len(row))
            counts.append(len(disc.data.vertices))
            mesh = as_bmesh(disc)
            angles += [min(loop.calc_angle() for loop in face.loops) for face in mesh.faces]
            assert all(len(face.verts) == 3 for face in mesh.faces)
    assert (np.mean(ratios) < 1.2, np.mean(counts) < 32, np.degrees(np.median(angles)) > 10) == (True, True, True)


def test_a_cut_out_has_its_holes_and_islands_and_renders_as_its_picture():
    source = badge()
    disc = set_all(api.add_disc(image_of(source), outline="ALPHA"), filtering="NEAREST")
    assert len(covered(disc).geoms) == 2
    top_camera(size=(64, 48))
    picture = render()
    assert picture[source[..., 3] == 1] == approx(source[source[..., 3] == 1], abs=0.01)
    assert not picture[source[..., 3] == 0, 3].any()


@pytest.mark.parametrize(("alpha", "vertices"), [(0, 0), (0.4, 0), (1, 4)])
def test_an_empty_picture_traces_to_nothing_and_a_full_one_to_its_rectangle(alpha, vertices):
    disc = api.add_disc(image_of(np.full((10, 20, 4), alpha)), outline="ALPHA", thickness=0.1 * (alpha < 1))
    assert (len(disc.data.vertices), covered(disc).area) == (vertices, approx(vertices / 2))


def test_a_cut_out_is_traced_again_when_its_picture_is_reloaded(tmp_path):
    (file := tmp_path / "a.png").write_bytes(png.encode(np.full((4, 4, 4), 255, np.uint8)))
    disc = api.add_disc(file, outline="ALPHA")
    reopen(tmp_path / "a.blend")
    file.write_bytes(png.encode(np.uint8(255 * badge())))
    bpy.data.images["a.png"].reload()
    bpy.context.view_layer.update()
    disc = bpy.data.objects["a"]
    assert len(covered(disc).geoms) == 2


def test_a_stickers_border_grows_outward_and_goes_on_under_the_picture():
    source = badge()
    disc = api.add_disc(image_of(source), outline="ALPHA")
    bare = covered(disc)
    set_all(disc, border=0.05, border_color=RED, filtering="NEAREST")
    assert (covered(disc) ^ bare.buffer(0.05)).area < 1e-3
    assert (covered(disc, 0) ^ bare).area < 1e-5
    top_camera(size=(64, 48))
    picture = render()
    margin = (picture[..., 3] > 0) & (source[..., 3] == 0)
    assert (margin.sum() > 300, picture[margin]) == (
        True,
        approx(np.broadcast_to(RED, picture[margin].shape), abs=0.01),
    )


def test_a_cut_out_folds_picks_and_blocks_sight():
    image = image_of(badge())
    disc = api.add_disc(image, outline="ALPHA")
    top_camera()
    assert api.pick([(29, 32), (38, 32), (12, 32)]).object_index.tolist() == [0, -1, 0]
    whole = covered(disc).area
    api.fold(disc, (0, -1, 0), (0, 1, 0))
    assert points(disc)[:, 0].max() < 0.05
    assert sum(face.area for face in disc.data.polygons) == approx(whole, rel=0.02)

    wall = api.add_disc(image, outline="ALPHA", location=(0, 0, 0.5))
    wall.rotation_euler.x = pi / 2
    fog = api.bake_fog(plane(), viewers=[api.add_viewer((-0.15, -3, 0.5))], obstacles=[wall], resolution=100)
    assert 0.5 < fog.visible.mean() < 0.99


@pytest.mark.parametrize("engine", ["CYCLES", EEVEE])
def test_a_token_is_one_object_with_a_border_and_a_background(engine):
    source = np.zeros((8, 8, 4))
    source[:, :3], source[:, 3:5] = GREEN, (0, 1, 0, 0.4)
    disc = api.add_disc(image_of(source), border=0.2, thickness=0.1, border_color=RED, background_color=BLUE)
    set_all(disc, zoom=0.8, filtering="NEAREST", tint=(1, 0.5, 1, 1))
    top_camera(engine=engine)
    picture = render()
    green = float(to_srgb(np.array(0.5)))
    spots = {(0.9, 0): RED, (-0.5, 0): (0, green, 0, 1), (0.4, 0): BLUE, (-0.72, 0): BLUE}
    spots[0, 0] = (*to_srgb(np.array([0, 0.2, 0.6])), 1)
    for spot, colour in spots.items():
        assert at(picture, *spot) == approx(colour, abs=0.02), spot
    assert (len(bpy.data.objects), at(picture, 0.9, 0.9)[3]) == (2, 0)


def test_a_masked_ring_has_its_background_too():
    disc = api.add_disc(image_of(np.ones((4, 16, 4))), shape="RING", fit="CONTAIN", fill=0.9, background_color=BLUE)
    set_all(disc, round_caps=True).keyframe_insert("flatwork_disc.fill")
    top_camera()
    picture = render()
    assert np.array([at(picture, 0, 0.9), at(picture, -0.9, 0)]) == approx(np.array([BLUE, (1, 1, 1, 1)]), abs=0.01)


def test_changing_and_removing_a_tokens_parts_leaves_nothing_behind():
    disc = api.add_disc(image_of(badge()), fit="CONTAIN")
    before = census()
    for shade in (0.2, 0.4):
        set_all(disc, border=0.1, thickness=0.1, background_color=(shade, 0, 0, 1), border_color=(0, shade, 0, 1))
    assert (len(disc.material_slots), len(bpy.data.materials), len(bpy.data.images)) == (3, 3, 2)
    assert api.add_disc().flatwork_disc.image == disc.flatwork_disc.image
    bpy.data.batch_remove([bpy.context.object.data, bpy.context.object.active_material])
    set_all(disc, border=0, thickness=0)
    assert {disc.material_slots[face.material_index].name[:5] for face in disc.data.polygons} == {"Pictu", "Backg"}
    set_all(disc, use_background=False)
    assert census() == before


def test_the_users_own_slots_and_border_material_stay():
    disc = api.add_disc()
    disc.data.materials.append(spare := bpy.data.materials.new("Spare"))
    set_all(disc, border=0.1)
    disc.data.materials[2] = gold = bpy.data.materials.new("Gold")
    set_all(disc, border=0, border_color=RED, thickness=0.2)
    assert (disc.data.materials[1:], {face.material_index for face in disc.data.polygons}) == ([spare, gold], {0, 2})


def test_apply_scale_goes_into_every_length():
    disc = api.add_disc(outline="POLYGON", corner_radius=0.2, border=0.1, thickness=0.3)
    disc.scale = (2, 2, 2)
    bpy.ops.object.transform_apply()
    bpy.context.view_layer.update()
    own = disc.flatwork_disc
    assert (own.radius, own.corner_radius, own.border, own.thickness) == approx((2, 0.4, 0.2, 0.6))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"border": 1}, "border of 1 is too wide"),
        ({"border": 0.8, "outline": "RECTANGLE"}, "narrower than 0.75"),
        ({"outline": "ALPHA", "shape": "RING"}, "cannot be a ring"),
        ({"outline": "ALPHA", "mapping": "POLAR"}, "Planar"),
        ({"outline": "STAR"}, "ROUND, POLYGON, RECTANGLE, ALPHA"),
        ({"sides": 2}, "sides must be from 3"),
        ({"thickness": -1}, "thickness must be"),
        ({"border_color": (2, 0, 0)}, "border_color must be"),
        ({"animation": "walk"}, "no animation 'walk'"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(arguments, cause, tmp_path):
    (tmp_path / "a.png").write_bytes(png.encode(np.uint8(255 * badge())))
    with pytest.raises(api.FlatworkError, match=cause):
        api.add_disc(tmp_path / "a.png", **arguments)
    assert not any(census())


def test_noise_is_refused_and_the_disc_stays_as_it_was():
    disc = api.add_disc(image_of(np.random.default_rng(0).random((1000, 1000, 4))))
    disc.flatwork_disc.outline = "ALPHA"
    assert ("65,536 vertices" in disc.flatwork_disc.problem, len(disc.data.polygons)) == (True, 64)


def glb_parts(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def test_a_background_reaches_gltf(tmp_path):
    api.add_disc(image_of(badge()), border=0.1, border_color=RED, background_color=BLUE, fit="CONTAIN")
    top_camera()
    expected = render()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "token.glb"))
    assert [own.get("alphaMode") for own in glb_parts(tmp_path / "token.glb")[0]["materials"]] == [None] * 3
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "token.glb"))
    top_camera()
    assert render() == approx(expected, abs=0.02)


def test_a_cmyk_photo_reaches_gltf_as_rgb(tmp_path):
    (tmp_path / "print.jpg").write_bytes(cmyk_jpeg())
    disc = api.add_disc(tmp_path / "print.jpg")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "token.glb"))
    written, buffer = glb_parts(tmp_path / "token.glb")
    (image,) = written["images"]
    view = written["bufferViews"][image["bufferView"]]
    (tmp_path / "out.png").write_bytes(buffer[view["byteOffset"] :][: view["byteLength"]])
    assert image["mimeType"] == "image/png"
    assert pixels_of(tmp_path / "out.png") == approx(pixels_of(disc.flatwork_disc.image), abs=0.005)


def settings_of(owner):
    own = (p for p in owner.bl_rna.properties if p.type in ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING"))
    return {p.identifier: str(getattr(owner, p.identifier)) for p in own if not getattr(p, "is_array", False)}


def test_tokens_render_in_true_colours_and_the_scene_stays_as_it_is(tmp_path):
    colour = (0.8, 0.4, 0.2, 1)
    image = image_of(np.ones((8, 16, 4)) * colour)
    token = set_all(api.add_disc(image, name="Hero/1", border=0.6, border_color=BLUE, radius=3), shading="LIT")
    token.location, token.rotation_euler, token.hide_render, token.hide_viewport = (9, 9, 9), (1, 2, 3), True, True
    fan = api.add_disc(image, name="hero_1", outline="RECTANGLE")
    key(fan, "flatwork_disc.fill", {1: 0, 3: 0.25})
    scene = bpy.context.scene
    scene.frame_set(3)
    scene.view_settings.exposure = 2

    def state():
        owners = (scene.render, scene.render.image_settings, scene.view_settings, scene.cycles)
        return [*map(settings_of, owners), census()[:3], len(bpy.data.scenes), len(bpy.data.worlds), scene.camera]

    before = state()
    paths = api.render_discs([token, fan], tmp_path / "new", size=40)
    assert (state(), [path.name for path in paths]) == (before, ["Hero_1.png", "hero_1-2.png"])
    first, second = map(pixels_of, paths)
    assert np.array([at(first, 0, 0), at(first, 0.92, 0)]) == approx(np.array([colour, BLUE]), abs=0.006)
    assert first[..., 3].mean() == approx(pi / 4, abs=0.01)
    assert second[..., 3] == approx(np.pad(np.ones((10, 20)), ((20, 10), (20, 0))), abs=0.07)


@pytest.mark.parametrize("change", ["apply", "origin"])
def test_a_token_renders_the_same_after_its_transform_is_applied(change, tmp_path):
    token = api.add_disc(image_of(badge()), border=0.1, thickness=0.2, fill=0.6, location=(5, 0, 1))
    token.rotation_euler = (pi / 2, 0.3, 1)
    before = pixels_of(api.render_discs([token], tmp_path, size=24)[0])
    bpy.ops.object.transform_apply() if change == "apply" else bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    assert np.abs(pixels_of(api.render_discs([token], tmp_path, size=24)[0]) - before).mean() < 0.005


def test_a_token_is_rendered_with_the_picture_that_a_script_reloaded(tmp_path):
    (file := tmp_path / "a.png").write_bytes(png.encode(np.zeros((4, 4, 4), np.uint8)))
    token = api.add_disc(file, background_color=BLUE)
    file.write_bytes(png.encode(np.uint8(np.ones((8, 8, 4)) * (255, 0, 0, 254))))
    token.flatwork_disc.image.reload()
    assert at(pixels_of(api.render_discs([token], tmp_path / "out", size=8)[0]), 0, 0) == approx(RED, abs=0.06)


def test_files_that_cannot_be_used_are_named_with_their_cause(tmp_path):
    (tmp_path / "a.gif").write_bytes(b"GIF89a")
    (tmp_path / "thin.png").write_bytes(png.encode(np.zeros((1, 20, 3), np.uint8)))
    for pictures, cause in (
        ("a.gif", "cannot read the format of 'a.gif'"),
        ("thin.png", "'thin.png' is refused. A border"),
    ):
        with pytest.raises(api.FlatworkError, match=cause):
            api.add_discs([image_of(badge()), tmp_path / pictures], outline="RECTANGLE", border=0.1)
    with pytest.raises(api.FlatworkError, match="is an atlas, not an image"):
        api.add_disc(tmp_path / "a.json")


def test_a_thick_stickers_rig_has_no_wall_outside_it():
    disc = api.add_disc(image_of(badge()), **KINDS["sticker"])
    key(disc, "flatwork_disc.fill", {1: 0.25, 9: 1})
    bpy.context.scene.frame_set(1)
    assert area(api.rig_fill(disc)) == approx(area(disc), rel=0.02)


def test_a_half_transparent_token_keeps_its_colour_and_its_alpha(tmp_path):
    disc = api.add_disc(image_of(np.ones((4, 4, 4)) * (0.8, 0.4, 0.2, 0.6)))
    assert at(pixels_of(api.render_discs([disc], tmp_path, size=8)[0]), 0, 0) == approx((0.8, 0.4, 0.2, 0.6), abs=0.01)


def test_a_token_is_never_written_over_its_own_picture(tmp_path):
    (file := tmp_path / "hero.png").write_bytes(data := png.encode(np.uint8(255 * badge())))
    assert api.render_discs([api.add_disc(file)], tmp_path, size=8) == [tmp_path / "hero-2.png"]
    assert file.read_bytes() == data


def test_rendering_refuses_bad_input_and_writes_nothing(tmp_path):
    disc = api.add_disc()
    (tmp_path / "file").touch()
    for objects, folder, size, cause in (
        ([], "a", 8, "no disc"),
        ([disc, top_camera()], "a", 8, "'Camera' is not a disc"),
        ([disc], "a", 0, "size must be"),
        ([disc], "file", 8, "not a folder"),
    ):
        with pytest.raises(api.FlatworkError, match=cause):
            api.render_discs(objects, tmp_path / folder, size=size)
    assert ([path.name for path in tmp_path.iterdir()], len(bpy.data.scenes)) == (["file"], 1)


@every_kind
def test_a_rigged_fill_plays_after_a_gltf_round_trip(kind, tmp_path):
    disc = api.add_disc(image_of(badge()), segments=32, **kind)
    full = covered(disc)
    key(disc, "flatwork_disc.fill", {1: 0, 13: 1})
    fills = {frame: bpy.context.scene.frame_set(frame) or disc.flatwork_disc.fill for frame in (1, 4, 7, 9, 13)}
    copy = api.rig_fill(disc)
    assert (len(copy.modifiers), copy.flatwork_disc.version, len(disc.modifiers)) == (0, 0, 1)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "dial.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "dial.glb"))
    (back,) = bpy.data.objects
    for frame, fill in fills.items():
        bpy.context.scene.frame_set(frame)
        sweep = (kind.get("start_angle", 0), kind.get("clockwise", False))
        assert (covered(back) ^ (full & wedge(fill, *sweep))).area < full.area / 32 / 4, frame
        # What lies before the last segment has not moved.
        rest = np.array([vertex.co for vertex in back.data.vertices])
        settled = shapely.contains_xy(wedge(max(fill - 1 / 32, 0), *sweep).buffer(-1e-3), *rest[:, :2].T)
        assert points(back)[settled] == approx(rest[settled], abs=1e-4)


def test_a_rig_follows_a_driver_and_keeps_the_discs_other_keys():
    disc = api.add_disc()
    key(disc, "location", {1: (0, 0, 0), 11: (5, 0, 0)})
    disc.driver_add("flatwork_disc.fill").driver.expression = "frame / 20"
    bpy.context.scene.frame_end = 20
    copy = api.rig_fill(disc)
    bpy.context.scene.frame_set(15)
    assert (copy.location.x, covered(copy).area) == approx((5, 0.75 * pi), rel=0.01)
    assert not copy.animation_data.drivers


def test_a_rig_needs_keys():
    disc = api.add_disc(name="Dial")
    before = census()
    with pytest.raises(api.FlatworkError, match="fill of 'Dial' has no keys"):
        api.rig_fill(disc)
    assert census() == before


def test_rigging_again_from_the_panel_replaces_the_hidden_copy():
    disc = api.add_disc(name="Dial")
    key(disc, "flatwork_disc.fill", {1: 0, 5: 1})
    child = bpy.data.objects.new("Label", None)
    child.parent = disc
    for radius in (1, 2):
        set_all(disc, radius=radius)
        bpy.ops.flatwork.rig_fill()
        assert ([obj.name for obj in bpy.context.visible_objects], len(bpy.data.objects)) == (["Dial Rig"], 3)
        assert bpy.context.object.data.vertices[0].co.length in (0, approx(radius))
        bpy.context.object.location.x += 1
        assert child.parent == bpy.context.object
        bpy.ops.flatwork.edit_rigged_disc()
        assert (disc.location.x, child.parent) == (radius, disc)
        assert (bpy.context.visible_objects, bpy.context.object) == ([disc], disc)
