"""Sprite atlas JSON, as TexturePacker, Aseprite, PixiJS and Phaser write it."""

import difflib
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ..core.disc.mapping import Sprite
from ..core.errors import FlatworkError
from . import document, embedded
from .document import Field

Triangle = tuple[tuple[float, float], ...]
# An image is a scaled copy of its page if it has the page's proportions to within this many pixels.
ROUNDED_PIXELS = 0.5


@dataclass(frozen=True)
class Frame:
    """A sprite, and the page of the atlas that it is on."""

    sprite: Sprite
    image: str | tuple[bytes, str]  # as the file names it; or the image file that it holds, and its suffix
    page_size: tuple[float, float] | None  # the size of the image that the sprite was packed for
    triangles: tuple[Triangle, ...] = ()  # of a sprite that was packed as a polygon, in the image


@dataclass(frozen=True)
class Atlas:
    path: Path
    frames: dict[str, Frame]
    default: str  # the sprite of a disc that names none

    def is_crowded(self, frame: Frame) -> bool:
        """Whether a sprite was packed as a polygon, and another polygon's rectangle reaches into its own."""
        others = (other for other in self.frames.values() if other.triangles != frame.triangles)
        return bool(frame.triangles) and any(other.image == frame.image and _overlap(frame, other) for other in others)

    def frame(self, name: str) -> Frame:
        if name in self.frames:
            return self.frames[name]
        nearest = difflib.get_close_matches(name, self.frames, n=3, cutoff=0.0)
        raise FlatworkError(f"'{self.path.name}' has no sprite '{name}'. The nearest are: {', '.join(nearest)}.")

    def image_path(self, image: str) -> Path:
        """Where an image is: as named, else by the name's last part, else named like the atlas."""
        named = PureWindowsPath(image)  # it may have either kind of slash, and a drive
        names = [named.as_posix(), named.name] if named.name and not named.anchor else [named.name]
        names += [self.path.stem + suffix for suffix in (".png", ".webp", ".jpg")]
        for name in names:
            if os.path.isfile(self.path.parent / name):
                return self.path.parent / name
        raise FlatworkError(f"The image '{named.name or names[1]}' of '{self.path.name}' is not in its folder.")


def read(path: Path) -> Atlas:
    root = document.load(path)
    # In Phaser's multi-atlas each page describes its own image. Any other atlas is one page, described in `meta`.
    pages = [(page, page) for page in root["textures"].items()] or [(root, root["meta"])]
    listed = [named for page, meta in pages for named in _page(page["frames"], meta)]
    if not listed:
        raise root["frames"].error("has no sprites")
    first_name, _ = listed[0]
    return Atlas(path, _named_apart(listed), default=first_name)


def _page(frames: Field, meta: Field) -> list[tuple[str, Frame]]:
    """The frames of one image with their names, which may repeat."""
    size = (meta["size"]["w"].number(), meta["size"]["h"].number()) if meta["size"].given else None
    image = _image(meta["image"])
    if isinstance(frames.value, list):
        named = [(item["filename"].text(str(place)), item) for place, item in enumerate(frames.items())]
    else:
        named = [(Field(key, frames.file).text(), item) for key, item in frames.members()]
    return [(name, Frame(_sprite(item), image, size, _triangles(item))) for name, item in named]


def _image(field: Field) -> str | tuple[bytes, str]:
    name = field.text("")
    if name.lstrip().lower().startswith("data:"):
        return embedded.picture(field) or ""
    return name


def _named_apart(listed: list[tuple[str, Frame]]) -> dict[str, Frame]:
    """Frames of one name are "walk #1", "walk #2", and last "walk": saved discs and scripts mean the last by it."""
    total = Counter(name for name, _ in listed)
    met = Counter[str]()
    frames = dict[str, Frame]()
    for name, frame in listed:
        met[name] += 1
        own = name
        while met[name] < total[name] and (own in total or own in frames):
            own = f"{own} #{met[name]}"
        frames[own] = frame
    return frames


def fitted(frame: Frame, name: str, image_size: tuple[int, int]) -> tuple[Sprite, tuple[float, float]]:
    """The sprite, and the image's size in the sprite's pixels.

    An image in the proportions that the atlas states is taken as a scaled copy. Otherwise pixels are pixels.
    """
    size = frame.page_size
    if size is None or not _is_scaled_copy(image_size, size):
        size = image_size
    sprite = frame.sprite
    if sprite.x + sprite.stored_size[0] > size[0] or sprite.y + sprite.stored_size[1] > size[1]:
        raise FlatworkError(f"Sprite '{name}' reaches outside its image of {image_size[0]} x {image_size[1]} pixels.")
    return sprite, size


def _is_scaled_copy(image_size: tuple[int, int], page_size: tuple[float, float]) -> bool:
    mismatch = abs(page_size[0] * image_size[1] - page_size[1] * image_size[0])
    return min(page_size) > 0 and mismatch <= max(page_size) * ROUNDED_PIXELS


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


def _triangles(item: Field) -> tuple[Triangle, ...]:
    def row(field: Field, count: int) -> list[Field]:
        if len(field.items()) != count:
            raise field.error(f"must have {count} numbers")
        return field.items()

    points = [(x.number(), y.number()) for x, y in (row(point, 2) for point in item["verticesUV"].items())]
    triangles = item["triangles"].items() if points else []
    return tuple(tuple(points[corner.index(len(points))] for corner in row(own, 3)) for own in triangles)


def _overlap(a: Frame, b: Frame) -> bool:
    """Whether two sprites' rectangles share more than a border."""
    shifts = (a.sprite.x - b.sprite.x, a.sprite.y - b.sprite.y)
    return all(-own < shift < other for shift, own, other in zip(shifts, a.sprite.stored_size, b.sprite.stored_size))
