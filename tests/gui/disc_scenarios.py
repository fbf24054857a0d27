"""The disc tool, used through the window by simulated input. Each test starts in the factory scene."""

import bpy
import numpy as np
import window as user
from pytest import approx
from window import active, without_cube

from support.data import shared
from support.scenes import points


def test_a_ring_is_made_from_a_png_and_its_handles_drag():
    without_cube()
    image = bpy.context.scene.flatwork_disc.image = bpy.data.images.load(str(shared("atlas/multi-pack-1.png")))
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    yield from user.press("shape='RING'", 0.5)
    ring = active().flatwork_disc
    assert (ring.shape, ring.image, user.area().spaces.active.shading.color_type) == ("RING", image, "TEXTURE")
    yield from user.drag(user.place((-0.75, 0)), user.place((-0.3, 0)))
    yield from user.drag(user.place((0.65, 0)), user.place((0, -0.65)))
    assert (ring.width, ring.fill) == approx((0.7, 0.75), abs=0.01)
    yield from user.screenshot("disc")


def test_factory_scene_disc():
    yield from user.show_panel(None)
    before = yield from user.screenshot("factory")
    yield from user.press("add_disc")
    after = yield from user.screenshot("factory_disc")
    assert active().flatwork_disc.shape == "CIRCLE"
    spots = points(active()) * 0.9
    assert sum(np.abs(user.colour(after, s) - user.colour(before, s)).max() > 20 for s in spots) > len(spots) / 4
