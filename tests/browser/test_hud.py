import bpy
import numpy as np

from flatwork import api
from flatwork.examples import disc as hud
from support.discs import cmyk_jpeg
from support.fog import key
from support.scenes import pixels_of, render, top_camera

FRAMES = (1, 12.5, 24, 47)


def test_the_hud_is_valid_and_its_fills_play_in_three_js(node, tmp_path):
    hud.build()
    (tmp_path / "print.jpg").write_bytes(cmyk_jpeg())
    api.add_disc(tmp_path / "print.jpg", radius=0.3, location=(-5.7, 2.8, 0), thickness=0.1)
    bpy.data.objects["Walker"].flatwork_disc.sprite_rate = 0.01  # glTF has its first sprite alone
    for name in ("Gauge", "Key"):
        key(bpy.data.objects[name], "flatwork_disc.fill", {1: 0, 48: 1})
    scene = bpy.context.scene
    top_camera(width=12.4, size=(744, 400))
    expected = [scene.frame_set(int(frame), subframe=frame % 1) or render() for frame in FRAMES]
    scene.frame_set(1)
    for name in ("Cooldown", "Gauge", "Key"):
        api.rig_fill(bpy.data.objects[name])
    bpy.ops.export_scene.gltf(filepath=str(file := tmp_path / "hud.glb"))

    assert node("play.cjs", file=file, seconds=[frame / 24 for frame in FRAMES], width=12.4, size=(744, 400)) == []
    for number, picture in enumerate(expected):
        shown = pixels_of(f"{file}.{number}.png")
        differs = np.abs(shown * shown[..., 3:] - picture * picture[..., 3:]).max(axis=2) > 0.15
        # Edges are smoothed in other ways, so only a patch of 3 x 3 counts.
        assert not np.lib.stride_tricks.sliding_window_view(differs, (3, 3)).all(axis=(2, 3)).sum() > 20
    assert np.abs(expected[0] - expected[-1])[250:360, 430:560].mean() > 0.02
