"""The alpha of the picture that an image node shows at the current frame."""

import os
import re
from typing import Any

import bpy
from bpy.types import Image

from ..core.arrays import Array
from . import images

LUMINANCE = (0.2126, 0.7152, 0.0722)


class Alphas:
    """Keeps what it has read, so it lasts only while the scene is the same."""

    def __init__(self) -> None:
        self._read: dict[tuple[Any, ...], Array | None] = {}

    def of(self, node: Any, brightness: bool = False) -> Array | None:
        """(H, W) alphas, or the colours' brightness. None without one picture, or if its settings make it opaque."""
        image = node.image
        if image is None or image.source == "TILED" or (image.alpha_mode == "NONE" and not brightness):
            return None
        frame = _frame(node.image_user) if image.source in ("SEQUENCE", "MOVIE") else None
        if (key := (image, frame, brightness)) not in self._read:
            pixels = images.pixels(image) if frame is None else _pixels_at(image, frame)
            if not pixels.size:
                self._read[key] = None
            elif brightness:
                self._read[key] = images.linear(image, pixels[..., :3]) @ LUMINANCE
            else:
                self._read[key] = pixels[..., 3].copy()
        return self._read[key]


def _frame(player: Any) -> int:
    """The number that a node's player has reached, as Blender counts: it holds the last frame, or starts again."""
    count = player.frame_duration
    place = bpy.context.scene.frame_current - player.frame_start + 1
    if not count:
        return 0
    return ((place - 1) % count + 1 if player.use_cyclic else min(max(place, 0), count)) + player.frame_offset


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
        if image.source == "MOVIE" and all(own.size):
            own.scale(*own.size, frame=frame)  # the one call that takes a frame; it then stays the current one
        return images.pixels(own)
