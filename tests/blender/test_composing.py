"""One tool's result is another's input."""

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.tools.pick.jobs import picker, stack
from support.fog import at, plane
from support.scenes import area, census, image_of, points, render, top_camera


def test_a_disc_is_folded_and_picked_through_its_layers():
    pixels = np.tile([1.0, 0, 0, 1], (16, 16, 1))
    pixels[:, 8:] = (0, 0, 1, 1)
    pixels[8:, 8:, 3] = 0  # the right half is blue below and clear above
    disc = api.add_disc(image_of(pixels))
    whole, disc.flatwork_fold.thickness = area(disc), 0.01
    api.fold(disc, (0, 0, 0), (0, 1, 0))
    assert area(disc) == approx(whole, rel=0.02)
    top_camera()
    picture = render()
    assert [picture[row, 16].tolist() for row in (16, 48)] == [
        approx(c, abs=0.01) for c in ((0, 0, 1, 1), (1, 0, 0, 1))
    ]
    hits = api.pick([(16, 17), (16, 47), (48, 17)], alpha=0.5)
    assert (hits.uv[:2, 0], hits.location[:2, 2], hits.face[2]) == (approx([0.75, 0.25]), approx([0.01, 0]), -1)
    layers = stack.stack_at(picker.shared(), (16, 17), 0.5, True)
    assert [layer.triangles[0, 0, 2] for layer in layers] == approx([0.01, 0])


def test_a_folded_disc_still_takes_its_settings():
    disc = api.add_disc(name="Coin")
    api.fold(disc, (0.5, 0, 0), (0.5, 1, 0))
    settings, blocks = disc.flatwork_disc, census()
    settings.radius, settings.tint = 2, (1, 0, 0, 1)
    assert (settings.problem, points(disc)[:, 0].min(), points(disc)[:, 0].max()) == ("", -2, approx(0.5, abs=0.01))
    assert (census(), disc.data.name, disc.active_material.diffuse_color[:]) == (blocks, "Coin", (1, 0, 0, 1))
    before, settings.fill = points(disc), 0
    assert ("no faces" in settings.problem, np.array_equal(points(disc), before), census()) == (True, True, blocks)
    settings.fill, disc.flatwork_fold.progress = 0.5, 0
    assert (settings.problem, area(disc)) == ("", approx(2 * np.pi, rel=0.01))
    disc.keyframe_insert("flatwork_disc.fill")
    bpy.context.scene.frame_set(2)
    assert ("keyed fill" in settings.problem, len(disc.modifiers)) == (True, 0)


def test_a_token_is_a_viewer_and_a_ring_with_a_gap_its_obstacle():
    floor, token = plane(), api.add_disc(radius=0.5)
    token.flatwork_viewer.enabled = True
    ring = api.add_disc(shape="RING", radius=4, width=1, fill=0.75)
    seen = api.bake_fog(floor, obstacles=[ring, token], resolution=100, blur=0).visible
    assert [at(seen, *spot) for spot in ((-2, 1), (-5, 5), (5, 5), (5, -5))] == [1, 0, 0, 1]
    ring.flatwork_disc.fill = 1
    assert api.bake_fog(floor, obstacles=[ring], resolution=100, blur=0).visible.sum() / 25 == approx(
        9 * np.pi, rel=0.02
    )
