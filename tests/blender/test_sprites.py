"""Atlases of every format, their pivots, and animations."""

import json
import plistlib
import re
import xml.etree.ElementTree as ElementTree

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.formats import atlas, png
from flatwork.tools.disc.ui import thumbnails
from support.data import shared
from support.discs import covered, set_all
from support.fog import key
from support.scenes import census, corners, image_of, pixels_of, points, render, render_without_addon, top_camera

SAMPLES = {
    "starling-demo/atlas.xml": ("flight_03", "flight_03.png"),
    "cocos2-player/player.plist": ("jump_1.png", "jump_1.png"),
    "gdx-old-pages/MultipleTrimmedPageAtlasMap.atlas": ("robot_jump", "robot_jump.png"),
    "gdx-new-robot/SingleTrimmedPageAtlasMap.atlas": ("robot_jump", "robot_jump.png"),
    "ase-player/player.json": ("jump:1", "jump_1.png"),
    "ase-deliveryman/16x16Deliveryman.json": ("16x16Deliveryman 3.aseprite", "16x16Deliveryman_3.png"),
}


def placed(page, x, y, width, height, turns, full, left, top):
    """A sprite's untrimmed picture, with row 0 at the bottom."""
    stored = page[y : y + width, x : x + height] if turns else page[y : y + height, x : x + width]
    result = np.zeros((full[1], full[0], 4))
    result[top : top + height, left : left + width] = np.rot90(stored, turns)
    return result[::-1]


def unpacked(path):
    """Each sprite of a sample, by other means than Flatwork's."""
    page = pixels_of(path.with_suffix(".png"))[::-1]
    if path.suffix == ".xml":
        for element in ElementTree.parse(path).getroot():
            own = {name: int(value) for name, value in element.items() if name not in ("name", "rotated")}
            turns = element.get("rotated") == "true"
            size = (own["width"], own["height"])[:: -1 if turns else 1]
            full = own.get("frameWidth", size[0]), own.get("frameHeight", size[1])
            yield placed(page, own["x"], own["y"], *size, turns, full, -own.get("frameX", 0), -own.get("frameY", 0))
    elif path.suffix == ".plist":
        for own in plistlib.loads(path.read_bytes())["frames"].values():
            box, full, kept = (
                [*map(int, re.findall(r"\d+", own[k]))] for k in ("frame", "sourceSize", "sourceColorRect")
            )
            yield placed(page, *box, own["rotated"], full, *kept[:2])
    elif path.suffix == ".json":
        frames = json.loads(path.read_text())["frames"]
        for own in frames.values() if isinstance(frames, dict) else frames:
            x, y, width, height = own["frame"].values()
            yield placed(page, x, y, width, height, 0, (width, height), 0, 0)
    else:
        for text in path.read_text().strip().split("\n\n"):
            page = pixels_of(path.with_name(text.split()[0]))[::-1]
            for own in re.split(r"\nrobot_\w+", text)[1:]:
                numbers = [*map(int, re.findall(r"\d+", re.sub("index.*", "", own)))]
                left, bottom, *full = numbers[4:] if "bounds" in own else numbers[6:] + numbers[4:6]
                yield placed(page, *numbers[:4], -("true" in own), full, left, full[1] - numbers[3] - bottom)


def assert_shows(picture, expected):
    assert np.abs(picture - expected)[expected[..., 3] == 1].max(initial=0) < 0.01
    assert not picture[expected[..., 3] == 0, 3].any()


@pytest.mark.parametrize("name", [*SAMPLES, pytest.param("kenney-space/sheet.xml", marks=pytest.mark.thorough)])
def test_every_sprite_renders_as_its_own_picture_upright(name):
    """They are laid side by side, a texel to a pixel, for one render."""
    path = shared(f"atlas-formats/{name}")
    discs, pictures = api.add_discs([path], outline="RECTANGLE"), list(unpacked(path))
    side, columns = max(max(own.shape) for own in pictures) + 2, int(len(pictures) ** 0.5) + 1
    expected = np.zeros((columns * side, columns * side, 4))
    for place, (disc, picture) in enumerate(zip(discs, pictures, strict=True)):
        (height, width), (y, x) = picture.shape[:2], np.multiply(divmod(place, columns), side)
        expected[y : y + height, x : x + width] = picture
        disc.location, disc.scale = (x + width / 2, y + height / 2, 0), [max(width, height) / 2] * 3
        set_all(disc, filtering="NEAREST")
    top_camera((len(expected) / 2,) * 2, len(expected), expected.shape[:2])
    assert_shows(render(), expected)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("outline", ["RECTANGLE", "ALPHA"])
def test_a_sample_sprite_is_the_one_that_was_unpacked_elsewhere(name, outline):
    path = shared(f"atlas-formats/{name}")
    expected = pixels_of(path.parent / "expected" / SAMPLES[name][1])
    set_all(api.add_disc(atlas=path, sprite=SAMPLES[name][0], outline=outline), filtering="NEAREST")
    top_camera(size=expected.shape[1::-1])
    assert_shows(render(), expected)


@pytest.fixture
def ramp(tmp_path):
    """An atlas of five sprites of 4 x 4, whose red tells which each is."""

    def write(tags=(), durations=(100, 50, 200, 50, 100), **more):
        pixels = np.full((4, 20, 4), 255, np.uint8)
        pixels[..., 0] = np.arange(20) // 4 * 51
        (tmp_path / "ramp.png").write_bytes(png.encode(pixels))
        frames = [
            {"filename": f"step_{n + 8}.png", "frame": {"x": 4 * n, "y": 0, "w": 4, "h": 4}, "duration": time, **more}
            for n, time in enumerate(durations)
        ]
        (tmp_path / "ramp.json").write_text(json.dumps({"frames": frames, "meta": {"frameTags": list(tags)}}))
        return tmp_path / "ramp.json"

    return write


def shown(disc, frame):
    bpy.context.scene.frame_set(frame)
    image = disc.active_material.node_tree.nodes.active.image
    u, v = corners(disc)[1].mean(axis=0) * image.size
    return round(pixels_of(image)[int(v), int(u), 0] * 5)


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("forward", [1, 2, 2, 2, 2, 3, 1, 2]),
        ("reverse", [3, 2, 2, 2, 2, 1, 3, 2]),
        ("pingpong", [1, 2, 2, 2, 2, 3, 2, 2, 2, 2, 1]),
        ("pingpong_reverse", [3, 2, 2, 2, 2, 1, 2, 2, 2, 2, 3]),
    ],
)
def test_a_tag_plays_with_its_own_timing_and_direction(ramp, direction, expected):
    disc = api.add_disc(atlas=ramp([{"name": "go", "from": 1, "to": 3, "direction": direction}]), animation="go")
    for fps in (20, 40):
        bpy.context.scene.render.fps = fps
        assert [shown(disc, 1 + step * fps // 20) for step in range(len(expected))] == expected


def test_a_numbered_run_plays_in_the_order_of_its_numbers(ramp):
    disc = api.add_disc(atlas=ramp(durations=[None] * 5), animation="step")
    assert [shown(disc, frame) for frame in (-1, 1, 2, 3, 5, 7, 9, 11)] == [4, 0, 0, 1, 2, 3, 4, 0]
    set_all(disc, loop=False, first_frame=10, sprite_rate=24)
    assert [shown(disc, frame) for frame in (1, 10, 11, 14, 99)] == [0, 0, 1, 4, 4]


def test_a_row_of_a_plain_sheet_plays():
    pixels = np.ones((8, 12, 4))
    pixels[..., 0] = (np.arange(12) // 4 + 3 * (np.arange(8) < 4)[:, None]) / 5
    disc = set_all(api.add_disc(image_of(pixels)), columns=3, rows=2, animation="Row 2")
    assert [shown(disc, frame) for frame in (1, 3, 5, 7)] == [3, 4, 5, 3]


@pytest.mark.thorough
def test_a_run_over_three_pages_plays_without_the_addon(tmp_path):
    path = shared("atlas-formats/gdx-old-pages/MultipleTrimmedPageAtlasMap.atlas")
    pictures = dict(zip(atlas.read(path).frames, unpacked(path)))
    set_all(api.add_disc(atlas=path, animation="robot_walk", outline="ALPHA"), filtering="NEAREST")
    top_camera(size=(192, 256))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walk.blend"))
    for frame, picture in render_without_addon(tmp_path / "walk.blend", [15, 1, 8, 22]).items():
        assert_shows(picture, pictures[f"robot_walk_{(frame - 1) // 2 % 8}"])


def test_an_animation_goes_with_a_keyed_fill_a_copy_and_its_removal(ramp):
    disc = api.add_disc(atlas=ramp(), outline="RECTANGLE")
    set_all(disc, animation="step", zoom=0.5, background_color=(0, 0, 0, 1))
    key(disc, "flatwork_disc.fill", {1: 0.5, 9: 1})
    bpy.context.collection.objects.link(twin := disc.copy())
    twin.modifiers[-1].name = "Mine"
    set_all(twin, first_frame=5)
    top_camera()
    for hidden, red in ((twin, 0.6), (disc, 0.4)):
        disc.hide_render, twin.hide_render = (own == hidden for own in (disc, twin))
        bpy.context.scene.frame_set(10)
        assert render()[[32, 2], 34, 0] == approx((red, 0), abs=0.01)
    set_all(twin, animation="")
    assert [own.type for own in twin.modifiers] == ["NODES"]
    set_all(twin, use_background=False)
    set_all(disc, animation="", use_background=False)
    assert ([image.name for image in bpy.data.images if image.users and image.filepath], len(bpy.data.materials)) == (
        ["ramp.png"],
        1,
    )


def test_an_unknown_tag_is_answered_with_those_that_there_are(ramp):
    with pytest.raises(api.FlatworkError, match=r"no tag or numbered run 'wlak'. It has: walk, step"):
        api.add_disc(atlas=ramp([{"name": "walk", "from": 0, "to": 1}]), animation="wlak")
    assert not any(census())


@pytest.mark.parametrize("outline", ["RECTANGLE", "ALPHA"])
@pytest.mark.parametrize("animation", [None, "step"])
def test_the_origin_is_at_the_pivot(ramp, outline, animation):
    disc = api.add_disc(atlas=ramp(pivot={"x": 0.25, "y": 1}), outline=outline, animation=animation)
    assert covered(disc).bounds == approx((-0.5, 0, 1.5, 2))
    key(disc, "flatwork_disc.fill", {1: 0.25})
    bpy.context.scene.frame_set(1)
    assert covered(disc).bounds == approx((0.5, 1, 1.5, 2), abs=1e-5)
    assert covered(set_all(disc, use_pivot=False)).bounds == approx((0, 0, 1, 1), abs=1e-5)


def test_a_round_disc_stays_about_its_origin(ramp):
    assert points(api.add_disc(atlas=ramp(pivot={"x": 0, "y": 0}))).mean(axis=0) == approx((0, 0, 0), abs=1e-6)


def test_thumbnails_are_upright_and_choose_the_sprite():
    path = shared("atlas-formats/gdx-new-robot/SingleTrimmedPageAtlasMap.atlas")
    small = thumbnails.thumbnail(atlas.read(path), "robot_jump", {})
    full = pixels_of(path.parent / "expected/robot_jump.png")[1:190, 17:180, 3]
    rows, columns = (np.linspace(0, side - 1, count).astype(int) for side, count in zip(full.shape, (96, 83)))
    assert np.abs(small[:, 6:89, 3] - full[rows][:, columns]).mean() < 0.03
    assert not any(census())

    disc = api.add_disc(atlas=path, animation="robot_walk")
    bpy.context.window_manager.flatwork_sprites.sprite = "3"
    assert (disc.flatwork_disc.sprite, disc.flatwork_disc.animation) == ("robot_jump", "")
