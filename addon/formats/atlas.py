"""Sprite atlas JSON, as TexturePacker, Aseprite, PixiJS and Phaser write it."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ..core.disc.mapping import Sprite
from ..core.errors import FlatworkError
from . import document
from .document import Field


@dataclass(frozen=True)
class Frame:
    sprite: Sprite
    image: str  # as the file names it
    page_size: tuple[float, float] | None  # the size of the image that the sprite was packed for


@dataclass(frozen=True)
class Atlas:
    path: Path
    frames: dict[str, Frame]

    def frame(self, name: str) -> Frame:
        if name in self.frames:
            return self.frames[name]
        nearest = difflib.get_close_matches(name, self.frames, 3, 0.0)
        raise FlatworkError(f"'{self.path.name}' has no sprite '{name}'. The nearest are: {', '.join(nearest)}.")

    def image_path(self, frame: Frame) -> Path:
        """Where the frame's image is: as named, else by the name's last part, else named like the atlas."""
        named = PureWindowsPath(frame.image)
        names = [named.as_posix(), named.name] if named.name and not named.anchor else [named.name]
        names += [self.path.stem + suffix for suffix in (".png", ".webp", ".jpg")]
        for name in names:
            if os.path.isfile(self.path.parent / name):
                return self.path.parent / name
        raise FlatworkError(f"The image '{named.name or names[1]}' of '{self.path.name}' is not in its folder.")


def read(path: Path) -> Atlas:
    root = document.load(path)
    pages = [(page, page) for page in root["textures"].items()] or [(root, root["meta"])]
    frames: dict[str, Frame] = {}
    for page, meta in pages:
        size = (meta["size"]["w"].number(), meta["size"]["h"].number()) if meta["size"].given else None
        listed = page["frames"]
        if isinstance(listed.value, list):
            named = {item["filename"].text(str(place)): item for place, item in enumerate(listed.items())}
        else:
            named = {Field(name, root.file).text(): item for name, item in listed.members().items()}
        frames |= {name: Frame(_sprite(item), meta["image"].text(""), size) for name, item in named.items()}
    if not frames:
        raise root["frames"].error("has no sprites")
    return Atlas(path, frames)


def fitted(frame: Frame, name: str, image_size: tuple[int, int]) -> tuple[Sprite, tuple[float, float]]:
    """The sprite, and the image's size in the sprite's pixels.

    An image in the proportions that the atlas states is taken as a scaled copy. Otherwise pixels are pixels.
    """
    size = frame.page_size
    if size is None or min(size) <= 0 or abs(size[0] * image_size[1] - size[1] * image_size[0]) > max(size) / 2:
        size = image_size
    sprite = frame.sprite
    if sprite.x + sprite.stored_size[0] > size[0] or sprite.y + sprite.stored_size[1] > size[1]:
        raise FlatworkError(f"Sprite '{name}' reaches outside its image of {image_size[0]} x {image_size[1]} pixels.")
    return sprite, size


def _sprite(item: Field) -> Sprite:
    x, y, width, height = (item["frame"][key].number() for key in "xywh")
    if min(x, y) < 0 or min(width, height) < 1:
        raise item["frame"].error("must lie in the image and be at least 1 pixel wide and high")
    margins = (0.0, 0.0, 0.0, 0.0)
    if item["trimmed"].flag(True) and item["sourceSize"].given:
        left, top = (item["spriteSourceSize"][key].number(0) for key in "xy")
        full_width, full_height = (item["sourceSize"][key].number() for key in "wh")
        if min(full_width, full_height) < 1:
            raise item["sourceSize"].error("must be at least 1 pixel wide and high")
        margins = (left, top, full_width - width - left, full_height - height - top)
    return Sprite(x, y, width, height, item["rotated"].flag(), margins)
