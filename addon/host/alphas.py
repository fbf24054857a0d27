"""The channels of the picture that an image node or an empty shows at the current frame."""

import os
import re
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ..core.arrays import Array
from ..core.cache import Cache
from ..core.pick.sums import over
from . import images

ALPHA = 3
# Pictures that are kept from one change of the scene to the next, in bytes.
BUDGET = 512 << 20


def keeping() -> Cache[Array]:
    return Cache[Array](1_024, lambda values: values.nbytes, BUDGET)


class Alphas:
    """It lasts only while the scene is the same. Pictures that have not changed can be `kept` for longer."""

    def __init__(self, kept: Cache[Array] | None = None) -> None:
        self._kept = kept
        self._read: dict[tuple[Any, ...], Array] = {}
        # Of materials whose opacity is the same everywhere: that, and the node that could not be followed.
        self.even: dict[Any, tuple[float, str]] = {}

    def of(self, image: Image | None, player: Any, channel: int = ALPHA, premultiplied: bool = False) -> Array:
        """(H, W) values of one channel, as a shader gets them. A picture that cannot be read is white and opaque."""
        if image is None or (channel == ALPHA and image.alpha_mode == "NONE"):
            return np.ones((1, 1))
        frame = _frame(player) if image.source in ("SEQUENCE", "MOVIE") else None
        if (key := (image.session_uid, frame, channel, premultiplied)) not in self._read:
            read = partial(_channel, image, frame, channel, premultiplied)
            settings = (image.alpha_mode, image.colorspace_settings.name)
            is_kept = self._kept is not None and not image.is_dirty
            self._read[key] = self._kept.get((key, settings, images.state(image)), read) if is_kept else read()
        return self._read[key]


def _channel(image: Image, frame: int | None, channel: int, premultiplied: bool) -> Array:
    pixels = images.pixels(image) if frame is None else _pixels_at(image, frame)
    if not pixels.size:
        return np.ones((1, 1))
    if channel == ALPHA:
        return pixels[..., ALPHA].copy()
    values = pixels[..., channel].copy()
    is_apart = image.alpha_mode in ("NONE", "CHANNEL_PACKED") or image.colorspace_settings.is_data
    # Float pixels are held premultiplied, and bytes as the file has them. Cycles multiplies bytes before it decodes
    # them.
    if not is_apart and premultiplied != (image.is_float or image.alpha_mode == "PREMUL"):
        values = values * pixels[..., ALPHA] if premultiplied else over(values, pixels[..., ALPHA])
    return images.linear(image, values)


def _frame(player: Any) -> int:
    """The number that a node's player has reached, as Blender counts: it holds the last frame, or starts again."""
    count = player.frame_duration
    place = bpy.context.scene.frame_current - player.frame_start + 1
    if not count:
        return 0
    place = (place - 1) % count + 1 if player.use_cyclic else min(max(place, 0), count)
    return max(place + player.frame_offset, 0)


def _pixels_at(image: Image, frame: int) -> Array:
    """Blender gives a script only the frame that it last drew, so the one that is wanted is opened apart."""
    path = bpy.path.abspath(image.filepath, library=image.library)
    if image.source == "SEQUENCE":
        stem, suffix = os.path.splitext(path)
        path = re.sub(r"\d+(?=[^\d\\/]*$)", lambda digits: f"{frame:0{len(digits[0])}d}", stem, count=1) + suffix
    scratch: Any
    with bpy.data.temp_data() as scratch:
        own = scratch.images.new("Frame", 1, 1)
        own.source = "MOVIE" if image.source == "MOVIE" else "FILE"
        own.filepath_raw = path
        own.colorspace_settings.name = image.colorspace_settings.name
        own.alpha_mode = image.alpha_mode
        if image.source == "MOVIE" and all(own.size):
            own.scale(*own.size, frame=frame)  # the one call that takes a frame; it then stays the current one
        return images.pixels(own)
