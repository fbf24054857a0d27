"""A project with a token, a sticker, keyed fills, a rigged one and two animations, and what must hold of it."""

import json

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.formats import png

from .discs import badge, covered, set_all
from .fog import key
from .scenes import render, render_without_addon, top_camera

NAMES = ("Token", "Sticker", "Gauge", "Walker", "Card")
FRAMES = (2, 7)


def build(folder):
    folder.mkdir(parents=True)
    pixels = badge(24)
    pixels[..., :3] = np.linspace((1, 0.5, 0), (0, 0.5, 1), 32)
    (file := folder / "badge.png").write_bytes(png.encode(np.uint8(255 * pixels)))
    frames = {
        f"walk{n}": {"frame": {"x": 16 * n, "y": 0, "w": 16, "h": 24}, "pivot": {"x": 0.5, "y": 1}} for n in (0, 1)
    }
    (folder / "badge.json").write_text(json.dumps({"frames": frames}))
    colours = {"border_color": (1, 0, 0), "background_color": (0, 0, 1)}
    api.add_disc(file, name="Token", border=0.1, thickness=0.2, fit="CONTAIN", location=(-4, 0, 0), **colours)
    sticker = api.add_disc(file, name="Sticker", outline="ALPHA", border=0.05, thickness=0.1, location=(-2, 0, 0))
    gauge = api.add_disc(file, name="Gauge", outline="POLYGON", corner_radius=0.2, shape="RING", segments=16)
    gauge.flatwork_disc.corner_angle = 0.3
    api.add_disc(atlas=folder / "badge.json", animation="walk", outline="ALPHA", name="Walker", location=(2, -1, 0))
    card = api.add_disc(file, name="Card", outline="RECTANGLE", corner_radius=0.2, location=(6, 0, 0))
    set_all(card, columns=2, animation="All", sprite_rate=8, first_frame=3, loop=False, use_pivot=False)
    for disc in (sticker, gauge):
        key(disc, "flatwork_disc.fill", {1: 0.2, 9: 1})
    api.rig_fill(gauge).location.x = 4
    top_camera(centre=(1, 0), width=12, size=(120, 24))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "tokens.blend"), compress=True)
    bpy.data.objects["Walker"].flatwork_disc.atlas = "//badge.json"
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile(compress=True)
    np.savez_compressed(folder / "snapshots.npz", *(bpy.context.scene.frame_set(own) or render() for own in FRAMES))


def check(blend):
    with np.load(blend.with_name("snapshots.npz")) as saved:
        expected = list(saved.values())

    def assert_as_saved(pictures):
        for now, then in zip(pictures, expected, strict=True):
            assert (np.abs(now - then).max(axis=2) > 0.05).sum() <= 3

    assert np.abs(expected[0] - expected[1]).max(axis=(0, 2)).reshape(6, 20).max(axis=1)[1:].min() > 0.5
    assert_as_saved(render_without_addon(blend, FRAMES).values())
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for disc in (bpy.data.objects[name] for name in NAMES):
        area, radius = covered(disc).area, disc.flatwork_disc.radius
        assert covered(set_all(disc, radius=2 * radius)).area > 1.5 * area
        assert covered(set_all(disc, radius=radius)).area == approx(area)
    assert_as_saved([bpy.context.scene.frame_set(own) or render() for own in FRAMES])
