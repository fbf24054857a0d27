"""From a disc's settings to the looks of its materials, and the image that the picture's shows."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from bpy.types import Image, Object

from ....core import colour
from ....core.cache import Cache
from ....core.disc import mapping
from ....core.disc.plan import Plan
from ....core.errors import FlatworkError
from ....host import images
from ....host.caches import Kept
from ....host.mesh import mesh_of
from ..data.look import IMAGE, Look
from ..data.settings import DiscSettings, disc_settings
from . import stand_ins
from .source import Source, source_of

# The tint of a disc that is made without an image. It goes when the disc gets one.
PLAIN = (0.0625, 0.375, 0.875, 1.0)
WHITE = (1.0, 1.0, 1.0, 1.0)
# An alpha within this of 0 or 1 is that: a byte's rounding, and a little more.
ALPHA_NOISE = 1.5 / 255

# Reading a large image takes too long to repeat while a slider is dragged.
_alpha_modes = Kept(lambda: Cache[str](8))


def of_picture(settings: DiscSettings, source: Source, plan: Plan, is_masked: bool) -> tuple[Image | None, Look]:
    if is_masked and source.playback:
        raise FlatworkError(
            "An animation must cover a ring that has round caps and a keyed fill. Zoom in, or untick those."
        )
    alpha_mode = _alpha_mode(settings, source)
    if source.image and settings.tint[:] == PLAIN:
        settings.tint = WHITE
    image, tint = source.image, tuple(settings.tint[:])
    behind = _behind(settings) if is_masked or alpha_mode != "OPAQUE" else None
    repeats = plan.picture.polar and source.whole and settings.repeat > 1
    if behind and image and not (is_masked or source.moves):
        image = stand_ins.backed(image, tint, behind)
        tint, alpha_mode, behind = WHITE, "OPAQUE" if behind[3] == 1 else "BLEND", None
        source.drop_stand_in()
    window = _window(plan) if is_masked else None
    one_sided = bool(plan.thickness) or None
    return image, Look(tint, settings.shading, alpha_mode, settings.filtering, repeats, window, behind, one_sided)


def of_colour(settings: DiscSettings, rgba: Sequence[float]) -> Look:
    return Look(tuple(rgba), settings.shading, "BLEND" if rgba[3] < 1 else "OPAQUE", "LINEAR", False)


def outdated(obj: Object) -> bool:
    """Whether the disc shows a stand-in for a picture that has changed since."""
    slots = mesh_of(obj).materials
    material = slots[0] if slots else None
    shown = material and material.get(IMAGE)
    if not (material and shown and stand_ins.is_untouched(shown)):
        return False
    settings = disc_settings(obj)
    source = source_of(settings)
    if source.image == shown:
        return False
    behind = _behind(settings)
    is_same = bool(source.image and behind and stand_ins.backed(source.image, tuple(settings.tint), behind) == shown)
    source.drop_stand_in()
    return not is_same


def _behind(settings: DiscSettings) -> tuple[float, ...] | None:
    """What shows through the picture. A traced one's border goes on under it, up to its very edge."""
    behind = tuple(settings.background_color[:])
    if settings.border and settings.outline == "ALPHA":
        behind = tuple(colour.over(np.array(behind), np.array(settings.border_color)).round(7).tolist())
    return behind if behind[3] > 0 else None


def _window(plan: Plan) -> tuple[float, ...]:
    """The picture's least and greatest UV."""
    limits = mapping.apply(plan.picture.to_image, np.array([[0.0, 0], [1, 1]]))
    return (*limits.min(axis=0).tolist(), *limits.max(axis=0).tolist())


def _alpha_mode(settings: DiscSettings, source: Source) -> str:
    """Unless one is chosen, the cheapest that shows the picture as it is."""
    if settings.alpha_mode != "AUTO":
        return settings.alpha_mode
    if settings.tint[3] < 1:
        return "BLEND"
    if not (source.image and source.has_alpha):
        return "OPAQUE"
    if source.moves:  # any frame may be partly transparent
        return "BLEND"
    return _alpha_modes().get((images.state(source.image), source.layout), lambda: _alpha_mode_of(source))


def _alpha_mode_of(source: Source) -> str:
    sprite = source.sprite
    left, top, width, height = (value * source.scale for value in (sprite.x, sprite.y, *sprite.stored_size))
    alpha = source.alpha
    if not source.playback:
        alpha = alpha[int(top) : ceil(top + height), int(left) : ceil(left + width)]
    if alpha.min(initial=1) > 1 - ALPHA_NOISE:
        return "OPAQUE"
    return "BLEND" if ((alpha > ALPHA_NOISE) & (alpha < 1 - ALPHA_NOISE)).any() else "CUTOUT"
