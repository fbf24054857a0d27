import json
from math import pi, sin, tau

import bpy
import numpy as np
import pytest
from pytest import approx

import flatwork
from flatwork import api
from flatwork.examples import disc as hud
from flatwork.formats import png
from flatwork.host import animation
from support.data import shared
from support.discs import set_all
from support.fog import key
from support.scenes import (
    EEVEE,
    area,
    as_bmesh,
    census,
    corners,
    grid,
    image_of,
    pixels_of,
    points,
    render,
    render_without_addon,
    reopen,
    top_camera,
)


def noise(width, height):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 4)) / 255
    pixels[..., 3] = 1
    return pixels


@pytest.mark.parametrize(("segments", "fill", "faces"), [(30, 0.25, 8), (10, 0.3, 3), (3, 0.01, 1), (64, 0.999, 64)])
def test_the_sweep_is_exact(segments, fill, faces):
    disc = api.add_disc(shape="FAN", segments=segments, fill=fill)
    x, y, _ = points(disc).T
    assert (np.arctan2(y, x) % tau).max() == approx(fill * tau, abs=1e-6)
    assert len(disc.data.polygons) == faces


def test_start_angle_and_direction():
    x, y, _ = points(api.add_disc(shape="FAN", start_angle=pi, clockwise=True, radius=2)).T
    assert (x.min(), x.max(), y.min(), y.max()) == approx((-2, 0, 0, 2), abs=1e-6)


@pytest.mark.parametrize(("fit", "u", "v"), [("COVER", (0.25, 0.75), (0, 1)), ("STRETCH", (0, 1), (0, 1))])
def test_uvs_of_a_wide_image(fit, u, v):
    uvs = corners(api.add_disc(image_of(noise(200, 100)), fit=fit))[1]
    assert (*uvs.min(axis=0), *uvs.max(axis=0)) == approx((u[0], v[0], u[1], v[1]), abs=1e-6)


def test_a_polar_ring_runs_to_one_at_its_seam():
    places, uvs = corners(api.add_disc(shape="RING", segments=8, mapping="POLAR"))
    assert uvs[:, 1] == approx(1.0 * (np.linalg.norm(places, axis=1) > 0.9), abs=1e-6)
    assert sorted(set(uvs[-4:, 0])) == [0.875, 1]


def test_a_full_ring_is_closed():
    disc = api.add_disc(shape="RING", segments=16, width=0.5)
    assert (len(disc.data.vertices), area(disc)) == (32, approx(8 * sin(tau / 16) * 0.75))


@pytest.mark.parametrize("fill", [0, 0.004, 0.2, 0.5, 0.77, 0.995, 1])
@pytest.mark.parametrize(
    "more", [{}, {"parts": 5}, {"round_caps": True}, {"parts": 4, "round_caps": True, "clockwise": True}]
)
def test_rings_are_clean_and_a_keyed_fill_gives_the_same_shape(fill, more):
    still, keyed = (set_all(api.add_disc(shape="RING", fill=fill, segments=24), **more) for _ in range(2))
    keyed.keyframe_insert("flatwork_disc.fill")
    bpy.context.scene.frame_set(2)
    assert len(keyed.modifiers) == 1
    for disc in (still, keyed):
        mesh = as_bmesh(disc)
        assert all(face.normal.z > 0.99 and face.calc_area() > 1e-9 for face in mesh.faces)
        assert len(np.unique(points(disc).round(6), axis=0)) == len(mesh.verts)
    assert (len(points(keyed)), area(keyed)) == (len(points(still)), approx(area(still), abs=1e-5))


@pytest.mark.parametrize(("fit", "scale"), [("COVER", (4, 4)), ("CONTAIN", (2, 2)), ("STRETCH", (2, 4))])
def test_a_render_shows_the_images_own_pixels(fit, scale):
    source = noise(32, 16)
    set_all(api.add_disc(image_of(source), fit=fit), filtering="NEAREST")
    top_camera()
    y, x = np.mgrid[:64, :64] - 31.5
    column, row = np.floor(x / scale[0] + 16).astype(int), np.floor(y / scale[1] + 8).astype(int)
    pictured, picture = (row >= 0) & (row < 16), render()
    inside = (np.hypot(x, y) < 31) & pictured
    assert picture[inside] == approx(source[row[inside], column[inside]], abs=0.01)
    assert not picture[(np.hypot(x, y) > 33) | ~pictured, 3].any()


@pytest.mark.parametrize(
    "name", ["building1", "building1@2x", "multi-pack-0", "multi-pack-1", "spritesheet", "0123456789", "UI_Assets-2"]
)
def test_every_sprite_renders_upright_and_alone(name):
    path = shared(f"atlas/{name}.json")
    frames, sheet = json.loads(path.read_text())["frames"], pixels_of(path.with_suffix(".png"))[::-1]
    disc, camera = api.add_disc(atlas=path, fit="CONTAIN"), top_camera()
    for sprite, frame in frames.items() if isinstance(frames, dict) else ((f["filename"], f) for f in frames):
        (x, y, w, h), full, at = (frame["frame"][k] for k in "xywh"), frame["sourceSize"], frame["spriteSourceSize"]
        expected = np.zeros((full["h"], full["w"], 4))
        stored = np.rot90(sheet[y : y + w, x : x + h]) if frame["rotated"] else sheet[y : y + h, x : x + w]
        expected[at["y"] : at["y"] + h, at["x"] : at["x"] + w] = stored
        set_all(disc, sprite=sprite, filtering="NEAREST", zoom=0.7)
        camera.data.ortho_scale = 1.4
        bpy.context.scene.render.resolution_x, bpy.context.scene.render.resolution_y = full["w"], full["h"]
        picture, expected = render(), expected[::-1]
        assert np.abs(picture - expected)[expected[..., 3] == 1].max(initial=0) < 0.01, sprite
        assert not picture[expected[..., 3] == 0, 3].any(), sprite


def test_linear_filtering_shows_nothing_of_a_neighbouring_cell():
    sheet = np.ones((12, 12, 4)) * (1, 0, 0, 1)
    sheet[4:8, 4:8] = (0, 1, 0, 1)
    set_all(api.add_disc(image_of(sheet)), columns=3, rows=3, cell=4)
    top_camera()
    assert render()[..., :2].max(axis=(0, 1)) == approx((0, 1), abs=0.005)


def test_a_keyed_fill_renders_without_the_addon(tmp_path):
    source = noise(8, 8)
    disc = set_all(api.add_disc(image_of(source), fill=0), filtering="NEAREST")
    disc.keyframe_insert("flatwork_disc.fill", frame=0)
    disc.flatwork_disc.fill = 1
    disc.keyframe_insert("flatwork_disc.fill", frame=20)
    top_camera()
    fills = {}
    for frame in (13, 4):
        bpy.context.scene.frame_set(frame)
        fills[frame] = disc.flatwork_disc.fill
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dial.blend"))
    y, x = np.mgrid[:64, :64] - 31.5
    for frame, picture in render_without_addon(tmp_path / "dial.blend", fills).items():
        swept, within = np.arctan2(y, x) % tau < fills[frame] * tau, np.hypot(x, y) < 31
        assert np.array_equal(picture[within, 3] > 0.5, swept[within])
        assert picture[within & swept] == approx(source.repeat(8, 0).repeat(8, 1)[within & swept], abs=0.01)


def test_removing_the_keys_builds_the_fill_into_the_mesh_again():
    disc = api.add_disc(fill=0.5)
    disc.keyframe_insert("flatwork_disc.fill", frame=1)
    bpy.context.scene.frame_set(1)
    disc.keyframe_delete("flatwork_disc.fill", frame=1)
    bpy.context.scene.frame_set(2)
    assert (len(disc.modifiers), len(disc.data.polygons)) == (0, 32)


@pytest.mark.parametrize(("alpha", "mode"), [(1, "OPAQUE"), (0, "MASK"), (0.5, "BLEND")])
@pytest.mark.parametrize("shading", ["SHADELESS", "LIT"])
def test_gltf_gets_the_alpha_mode_and_the_sweep(tmp_path, alpha, mode, shading):
    source = noise(4, 4)
    source[0, 0, 3] = alpha
    set_all(api.add_disc(image_of(source)), shading=shading)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "disc.gltf"), export_format="GLTF_SEPARATE")
    written = json.loads((tmp_path / "disc.gltf").read_text())
    assert written["materials"][0].get("alphaMode", "OPAQUE") == mode
    assert "baseColorTexture" in written["materials"][0]["pbrMetallicRoughness"]
    assert "TEXCOORD_1" in written["meshes"][0]["primitives"][0]["attributes"]


def test_discs_of_one_image_share_a_material_until_one_differs():
    image = image_of(noise(4, 4))
    discs = [api.add_disc(image) for _ in range(100)]
    assert len(bpy.data.materials) == 1
    for red in (0.1, 0.2):
        discs[0].flatwork_disc.tint = (red, 0, 0, 1)
    assert len(bpy.data.materials) == 2


def test_the_active_image_is_the_panels_then_the_active_objects():
    first, second = image_of(noise(2, 2)), image_of(noise(2, 2))
    assert api.add_disc().flatwork_disc.image is None
    api.add_disc(first)
    assert api.add_disc().flatwork_disc.image == first
    bpy.context.scene.flatwork_disc.image = second
    assert api.add_disc().flatwork_disc.image == second


def test_settings_rebuild_in_place_and_keep_what_the_user_added(tmp_path):
    disc = api.add_disc(name="Dial")
    disc.parent, disc.data.materials[0] = grid(), bpy.data.materials.new("Mine")
    twin = disc.copy()
    bpy.context.collection.objects.link(twin)
    reopen(tmp_path / "dial.blend")
    disc, twin = bpy.data.objects["Dial"], bpy.data.objects["Dial.001"]
    disc.flatwork_disc.radius = 3
    assert (points(disc).max(), points(twin).max(), disc.data.materials[0].name, disc.parent.name) == (
        3,
        1,
        "Mine",
        "Sheet",
    )


def test_a_hand_edit_pauses_rebuilding():
    disc = api.add_disc()
    bpy.ops.object.editmode_toggle()
    bpy.ops.object.editmode_toggle()
    set_all(disc, radius=2)
    disc.data.vertices[0].co.z = 5
    disc.flatwork_disc.radius = 3
    assert "edited by hand" in disc.flatwork_disc.problem
    assert points(disc).max() == 5
    bpy.ops.flatwork.settle_disc(action="DISCARD")
    assert points(disc).max() == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"shape": "RING", "width": 2}, "width"),
        ({"segments": 70_000}, "65,536"),
        ({"radius": float("nan")}, "radius"),
        ({"shape": "STAR"}, "CIRCLE, RING, FAN"),
        ({"image": "no such.png"}, "no such.png"),
        ({"image": __file__}, "not an image"),
        ({"atlas": __file__}, "not valid JSON"),
        ({"sprite": "star"}, "needs an atlas"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(arguments, cause):
    before = census()
    with pytest.raises(api.FlatworkError, match=cause):
        api.add_disc(**arguments)
    assert census() == before


def test_an_unknown_sprite_gets_the_nearest_names():
    with pytest.raises(api.FlatworkError, match=r"nearest are: star1\.png"):
        api.add_disc(atlas=shared("atlas/building1.json"), sprite="star1")
    assert not any(census())


def test_many_files_make_a_grid_or_nothing():
    folder = shared("atlas")
    with pytest.raises(api.FlatworkError, match="missing"):
        api.add_discs([folder / "building1.json", folder / "missing.png"])
    assert not any(census())
    bpy.ops.flatwork.add_discs(directory=str(folder), files=[{"name": "building1.json"}, {"name": "spritesheet.png"}])
    places = {tuple(obj.location) for obj in bpy.context.selected_objects}
    assert places == {(x, y, 0) for x in (-2.25, 0, 2.25) for y in (-1.125, 1.125)}


def ramp():
    """Red is u and green is v."""
    v, u = (np.mgrid[:256, :256] + 0.5) / 256
    return image_of(np.stack([u, v, 0 * u, 1 + 0 * u], axis=2))


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("repeat", [1, 3])
def test_a_polar_image_wraps_around_the_turn(repeat, keyed):
    disc = set_all(
        api.add_disc(ramp(), shape="RING", width=0.5, mapping="POLAR", segments=256, fill=0.9), repeat=repeat
    )
    if keyed:
        disc.keyframe_insert("flatwork_disc.fill")
    top_camera()
    y, x = (np.mgrid[:64, :64] - 31.5) / 32
    turn, v = np.arctan2(y, x) % tau / tau, 2 * np.hypot(x, y) - 1
    inside = (np.abs(v - 0.5) < 0.48) & (np.abs(turn * repeat % 1 - 0.5) < 0.48) & (turn < 0.89)
    assert render()[inside, :2] == approx(np.stack([turn * repeat % 1, v], axis=2)[inside], abs=0.015)


@pytest.mark.parametrize("keyed", [False, True])
def test_pan_zoom_and_rotation_move_the_image_and_show_nothing_beyond_it(keyed):
    disc = set_all(api.add_disc(ramp()), pan=(0.1, 0), zoom=0.5, rotation=pi / 2)
    if keyed:
        disc.keyframe_insert("flatwork_disc.fill")
    top_camera()
    y, x = (np.mgrid[:64, :64] - 31.5) / 32
    uv, picture = np.stack([0.5 + y, 0.5 - (x - 0.2)], axis=2), render()
    inside = (np.abs(uv - 0.5) < 0.5).all(axis=2)
    assert np.array_equal(picture[..., 3] > 0, inside)
    assert picture[inside, :2] == approx(uv[inside], abs=0.01)


def test_gaps_have_parallel_sides_and_caps_are_round():
    x, y, _ = points(set_all(api.add_disc(shape="RING", width=0.4), parts=4, gap=0.2)).T
    assert sorted(np.abs(y))[:8] == approx([0.1] * 8)
    x, y, _ = points(set_all(api.add_disc(shape="RING", width=0.4, fill=0.5), round_caps=True)).T
    cap = (x > 0) & (np.arctan2(y, x) < np.arcsin(0.25) + 1e-6)
    assert (cap.sum(), np.hypot(x[cap] - 0.6**0.5, y[cap] - 0.2)) == (16, approx(0.2, abs=1e-6))


@pytest.mark.parametrize("kind", ["SEQUENCE", "MOVIE"])
def test_movies_and_sequences_play(tmp_path, kind):
    disc, scene = api.add_disc(), bpy.context.scene
    top_camera()
    if kind == "MOVIE":
        if bpy.app.version >= (5, 0):
            scene.render.image_settings.media_type = "VIDEO"
        scene.render.image_settings.file_format = "FFMPEG"
    key(disc, "location", {5: (0, 0, 0), 6: (9, 0, 0), 7: (0, 0, 0)})
    scene.frame_start, scene.frame_end, scene.render.filepath = 5, 7, str(tmp_path / "blink_")
    bpy.ops.render.render(animation=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    image = bpy.data.images.load(str(min(tmp_path.iterdir())))
    image.source = kind
    api.add_disc(image)
    top_camera()
    blue = [bpy.context.scene.frame_set(frame) or render()[32, 32, 2] > 0.5 for frame in (1, 2, 3, 5)]
    assert blue == [True, False, True, False]


def test_only_the_fill_offers_a_keyframe():
    shown = [p for p in api.add_disc().flatwork_disc.bl_rna.properties if not p.is_hidden]
    assert [p.identifier for p in shown if p.is_animatable and p.type not in ("STRING", "POINTER")] == ["fill"]


def test_the_hud_looks_the_same_in_both_engines_and_after_gltf_and_fbx(tmp_path):
    def premultiplied(**options):
        # Not 12.4: Mesa's software renderer speckles a picture that is shown at just a quarter of its size.
        top_camera(width=12.3, size=(496, 320), **options)
        pixels = render()
        pixels[..., :3] *= pixels[..., 3:]
        return pixels

    hud.build()
    cycles, eevee = premultiplied(), premultiplied(engine=EEVEE)
    shown = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in bpy.data.objects if obj.type == "MESH"]
    faces = sum(len(obj.data.polygons) for obj in shown)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "hud.fbx"))
    api.rig_fill(bpy.data.objects["Cooldown"])
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "hud.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "hud.glb"))
    for picture, differing in ((eevee, 0.015), (premultiplied(), 0.001)):  # EEVEE's mipmaps soften the pictures' edges
        assert (np.abs(picture - cycles).max(axis=2) > 0.1).mean() < differing < 0.3 < picture[..., 3].mean()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "hud.fbx"))
    assert sum(len(mesh.polygons) for mesh in bpy.data.meshes) == faces
    plain = [own.name for own in bpy.data.materials if all(node.type != "TEX_IMAGE" for node in own.node_tree.nodes)]
    assert plain == ["Border", "Border.001"]


def test_the_operator_aligns_like_blenders_primitives():
    bpy.context.scene.cursor.location, bpy.context.scene.cursor.rotation_euler = (1, 2, 3), (0.3, 0.2, 1)
    bpy.ops.mesh.primitive_circle_add(align="CURSOR")
    circle = bpy.context.object
    bpy.ops.flatwork.add_disc(align="CURSOR")
    assert np.array(bpy.context.object.matrix_basis) == approx(np.array(circle.matrix_basis), abs=1e-6)


def test_phaser_atlases_and_an_image_path_from_another_machine(tmp_path):
    (tmp_path / "sheet.png").write_bytes(png.encode(np.zeros((8, 16, 3), np.uint8)))
    frames = [{"filename": "b", "frame": {"x": "4", "y": 0, "w": 4.0, "h": 2}}]
    page = {"image": "C:\\art\\sheet.png", "size": {"w": 8, "h": 4}, "frames": frames}
    (tmp_path / "pack.json").write_text(json.dumps({"textures": [page]}), "utf-8-sig")
    uvs = corners(set_all(api.add_disc(atlas=tmp_path / "pack.json", fit="STRETCH"), filtering="NEAREST"))[1]
    assert (*uvs.min(axis=0), *uvs.max(axis=0)) == approx((0.5, 0.5, 1, 1))


def test_the_alpha_mode_follows_an_image_that_is_painted_on():
    image = image_of(noise(4, 4))
    disc = api.add_disc(image)
    assert disc.active_material.surface_render_method == "DITHERED"
    image.pixels[3] = 0.5
    image.pack()
    disc.flatwork_disc.radius = 2
    assert disc.active_material.surface_render_method == "BLENDED"


def test_a_key_that_was_moved_plays_on_when_the_add_on_is_switched_off():
    disc = api.add_disc(segments=64)
    disc.keyframe_insert("flatwork_disc.fill", frame=1)
    bpy.context.view_layer.update()
    (curve,) = animation.curves_on(disc, "flatwork_disc.fill")
    curve.keyframe_points[0].co.y = 0.25
    bpy.context.view_layer.update()
    flatwork.unregister()
    try:
        bpy.context.scene.frame_set(2)
        disc.update_tag()
        mesh = disc.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        assert sum(face.area for face in mesh.polygons) == pytest.approx(np.pi / 4, rel=0.01)
    finally:
        flatwork.register()


def test_a_fill_whose_keys_are_muted_is_the_same_without_the_add_on(tmp_path):
    disc = api.add_disc(segments=64)
    key(disc, "flatwork_disc.fill", {1: 0, 9: 1})
    bpy.context.scene.frame_set(1)
    animation.curves_on(disc, "flatwork_disc.fill")[0].mute = True
    disc.flatwork_disc.fill = 0.6
    top_camera()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "muted.blend"))
    assert render_without_addon(tmp_path / "muted.blend", [5])[5][..., 3].mean() == approx(0.6 * pi / 4, abs=0.02)


def test_the_keys_that_play_without_the_add_on_are_smoothed_alike():
    disc = api.add_disc()
    key(disc, "flatwork_disc.fill", {1: 0, 9: 1})
    (curve,) = animation.curves_on(disc, "flatwork_disc.fill")
    for frame, smoothing in ((2, "NONE"), (3, "CONT_ACCEL")):
        curve.auto_smoothing = smoothing
        curve.keyframe_points[0].co.y += 0.1
        bpy.context.scene.frame_set(frame)
        assert animation.curves_on(disc, '["flatwork_fill"]')[0].auto_smoothing == smoothing
