"""A run of sprites that plays without the add-on.

The sprites are laid out in one packed image, and the mesh has the UVs of the first. A UV Warp modifier moves them to
the sprite of the moment. Its drivers turn the frame into milliseconds by a simple expression, and their own curves hold
the moves, so that the user's actions are left alone and a duplicate is independent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from bpy.types import Image, Object

from ....core.arrays import Array, Floats
from ....core.cache import Cache
from ....core.disc import sheet
from ....core.disc.mapping import Sprite
from ....formats import png
from ....formats.atlas import Frame
from ....host import animation
from ....host.caches import Kept
from ..data.settings import disc_settings
from . import stand_ins
from .fill_nodes import UV_MAP

# A sprite's page, its frame, and the page's size in the sprite's pixels.
OnPage = tuple[Image, Frame, tuple[float, float]]
# The drivers' variables, with what they read of the scene. The modifier is known by them, whatever its name.
VARIABLES = {"flatwork_fps": "render.fps", "flatwork_base": "render.fps_base"}
# In milliseconds: a frame that falls on a change shows the new sprite, however its time is rounded.
EARLY = 0.05


@dataclass(frozen=True, eq=False)
class Playback:
    shifts: Floats  # (N, 2): of the UVs, for each sprite in turn
    durations: list[float | None]  # in milliseconds
    most_alpha: Array  # bytes, over all the sprites


_laid_out = Kept(lambda: Cache[tuple[bytes, Sprite, Playback]](4))


def laid_out(name: str, sprites: Sequence[OnPage]) -> tuple[Image, Sprite, Playback]:
    """The image of the sprites, its first cell, and how they play. A sprite that comes twice has one cell."""
    states = {image: stand_ins.state(image) for image in {image for image, _, _ in sprites}}

    def work_out() -> tuple[bytes, Sprite, Playback]:
        cell_of = {own: cell for cell, own in enumerate(dict.fromkeys(sprites))}
        pages = {image: stand_ins.page_of(image) for image in states}
        pictures = [
            sheet.upright(stand_ins.own_pixels(pages[image], frame, size), frame.sprite)
            for image, frame, size in cell_of
        ]
        grid = sheet.grid_of(pictures, [frame.sprite for _, frame, _ in cell_of])
        shifts = grid.shifts[[cell_of[own] for own in sprites]]
        played = Playback(shifts, [frame.duration for _, frame, _ in sprites], grid.most_alpha)
        return png.encode(grid.pixels[::-1]), grid.first, played

    data, first, played = _laid_out().get(tuple((states[image], frame) for image, frame, _ in sprites), work_out)
    return stand_ins.holding(name, data, ".png"), first, played


def follow(obj: Object, played: Playback | None) -> None:
    """Give the disc the modifier that plays an animation, or take it away."""
    modifier: Any = _modifier_of(obj)
    if not played:
        if modifier:
            modifier.driver_remove("offset")
            obj.modifiers.remove(modifier)
        return
    if not modifier:
        modifier = cast(Any, obj.modifiers.new("Flatwork Animation", "UV_WARP"))
        modifier.show_expanded = False
    modifier.uv_layer = UV_MAP

    settings = disc_settings(obj)
    starts = np.cumsum([0, *(duration or 1000 / settings.sprite_rate for duration in played.durations)])
    now = f"(frame - {settings.first_frame}) * 1000 * flatwork_base / flatwork_fps + {EARLY}"
    total = repr(float(starts[-1]))
    expression = f"fmod(fmod({now}, {total}) + {total}, {total})" if settings.loop else now
    modifier.driver_remove("offset")
    for curve, shifts in zip(modifier.driver_add("offset"), played.shifts.T):
        _drive(curve, expression)
        animation.set_keys(curve, starts[:-1], shifts, animation.CONSTANT)


def _drive(curve: Any, expression: str) -> None:
    for generator in list(curve.modifiers):
        curve.modifiers.remove(generator)
    curve.keyframe_points.clear()
    curve.extrapolation = "CONSTANT"
    curve.driver.type = "SCRIPTED"
    for name, path in VARIABLES.items():
        variable = curve.driver.variables.new()
        variable.name = name
        variable.type = "CONTEXT_PROP"
        variable.targets[0].context_property = "ACTIVE_SCENE"
        variable.targets[0].data_path = path
    curve.driver.expression = expression


def _modifier_of(obj: Object) -> Any:
    for modifier in obj.modifiers if obj.animation_data else ():
        curve: Any = modifier.type == "UV_WARP" and obj.animation_data.drivers.find(modifier.path_from_id("offset"))
        if curve and "flatwork_fps" in curve.driver.variables:
            return modifier
    return None
