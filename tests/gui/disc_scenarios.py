"""The disc tool, used through the window by simulated input. Each test starts in the factory scene."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
import window as user
from pytest import approx
from window import active, without_cube

from flatwork import api
from support.data import shared
from support.scenes import points

THUMBNAIL = 150  # pixels above the foot of the sidebar


def add_from_the_menu(number):
    """The arrow beside Add Disc opens it, and a number takes an entry."""
    x, y = yield from user.find("add_disc(")
    arrow = (x + int(0.63 * user.region("UI").width), y)
    yield from user.click(arrow)
    yield from user.screenshot("disc_menu")
    yield from user.type_in(str(number), arrow)
    yield from user.wait()


def test_a_token_is_added_panned_zoomed_and_rendered():
    without_cube()
    bpy.context.scene.flatwork_disc.image = bpy.data.images.load(str(shared("photos/Portrait_6.jpg")))
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    yield from add_from_the_menu(4)
    token = active().flatwork_disc
    assert (token.border > 0, token.thickness > 0, token.use_background) == (True, True, True)
    yield from user.drag(user.place((0, 0)), user.place((0, 0.3)))
    yield from user.drag(user.place((0.354, 0.354)), user.place((0.471, 0.471)))
    assert (*token.pan, token.zoom) == approx((0, 0.3, 2), abs=0.04)
    yield from user.screenshot("disc_token")

    with tempfile.TemporaryDirectory() as folder:
        with user.viewport():
            bpy.ops.flatwork.render_discs("INVOKE_DEFAULT", size=32)
        yield from user.confirm_browser(folder)
        yield from user.until(Path(folder, "Portrait_6.png").exists)
    yield from user.tap("Z", ctrl=True)
    assert (len(bpy.data.scenes), active().flatwork_disc.zoom) == (1, 1)


def test_a_sprite_is_chosen_from_thumbnails_and_an_animation_plays_in_solid_shading():
    without_cube()
    user.open_subpanels()
    disc = api.add_disc(atlas=shared("atlas-formats/kenney-space/sheet.xml"), sprite="enemyRed1.png", outline="ALPHA")
    user.area().spaces.active.shading.color_type = "TEXTURE"
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    side = user.region("UI")
    yield from user.click(thumbnail := (side.x + side.width // 2, side.y + THUMBNAIL))
    yield from user.screenshot("disc_thumbnails")
    yield from user.click((thumbnail[0] - 200, thumbnail[1] + 150))
    assert disc.flatwork_disc.sprite != "enemyRed1.png"
    assert not disc.flatwork_disc.problem

    disc.flatwork_disc.animation = "enemyBlue"
    first = yield from user.screenshot("disc_sprite")
    bpy.context.scene.frame_set(5)
    later = yield from user.screenshot("disc_sprite_later")
    spots = np.random.default_rng(0).uniform(-0.8, 0.8, (100, 2))
    assert sum(np.abs(user.colour(later, s) - user.colour(first, s)).max() > 20 for s in spots) > 10


def test_a_ring_is_made_from_a_png_and_its_handles_drag():
    without_cube()
    image = bpy.context.scene.flatwork_disc.image = bpy.data.images.load(str(shared("atlas/multi-pack-1.png")))
    yield from user.show_panel("disc")
    yield from user.look_down((0.3, 0), 4)
    yield from add_from_the_menu(2)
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
