"""What all kinds of atlas are read as."""

import difflib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ...core.messages import Message, listed
from ..document import Field

Pair = tuple[float, float]
Triangle = tuple[Pair, ...]
# An image is a scaled copy of its page if it has the page's proportions to within this many pixels.
ROUNDED_PIXELS = 0.5
# What parts a run's name from its numbers.
SEPARATORS = " _-:./#("
# The end of "walk_01.png", "run/0001", "hero 3.aseprite" or "jump (2).png".
NUMBER = re.compile(r"(?<!\d)(\d{1,18})\)?(\.[A-Za-z]\w{0,9})?$")
# Adobe Animate puts four digits straight after a name, which may itself end in a number: "attack20013".
ANIMATE_NUMBER = re.compile(r"(?<!\d)[1-9]\d{0,2}(\d{4})$")


@dataclass(frozen=True)
class Frame:
    """A sprite, and the page of the atlas that it is on."""

    sprite: Sprite
    image: str | tuple[bytes, str]  # as the file names it; or the image file that it holds, and its suffix
    page_size: Pair | None  # the size of the image that the sprite was packed for
    triangles: tuple[Triangle, ...] = ()  # of a sprite that was packed as a polygon, in the image
    duration: float | None = None  # in milliseconds
    premultiplied: bool = False  # the page's colours are multiplied by its alpha
    is_blank: bool = False  # it has no pixels, and is a pause in its run


@dataclass(frozen=True)
class Listing:
    """What a reader finds, in the file's order. Names may repeat."""

    frames: list[tuple[str, Frame]]
    tags: list[tuple[str, list[int]]] = field(default_factory=list[tuple[str, list[int]]])  # frames in playing order
    aliases: dict[str, int] = field(default_factory=dict[str, int])


@dataclass(frozen=True)
class Atlas:
    path: Path
    frames: dict[str, Frame]
    default: str  # the sprite of a disc that names none
    animations: dict[str, tuple[str, ...]]  # the sprites of each tag and numbered run, in playing order
    aliases: dict[str, str]

    def is_crowded(self, frame: Frame) -> bool:
        """Whether a sprite's rectangle has pixels of another, as that of a polygon may."""
        others = (other for other in self.frames.values() if other.triangles != frame.triangles)
        overlaps = (other.image == frame.image and _overlap(frame, other) for other in others)
        return frame.is_blank or (bool(frame.triangles) and any(overlaps))

    def frame(self, name: str) -> Frame:
        if found := self.frames.get(name) or (name in self.aliases and self.frames[self.aliases[name]]):
            return found
        nearest = difflib.get_close_matches(name, self.frames, n=3, cutoff=0.0)
        raise FlatworkError(f"'{self.path.name}' has no sprite '{name}'. The nearest are: {', '.join(nearest)}.")

    def animation(self, name: str) -> tuple[str, ...]:
        if found := self.animations.get(name) or self.animations.get(name.rstrip(SEPARATORS)):
            return found
        missing = Message("'{}' has no tag or numbered run '{}'. ", self.path.name, name)
        nearest = difflib.get_close_matches(name, self.animations, n=len(self.animations) or 1, cutoff=0.0)
        raise FlatworkError(
            missing + (Message("It has: {}.", listed(nearest)) if nearest else Message("It has none at all."))
        )

    def image_path(self, image: str) -> Path:
        """Where an image is: as named, else by the name's last part, else named like the atlas."""
        named = PureWindowsPath(image)  # it may have either kind of slash, and a drive
        names = [named.as_posix(), named.name] if named.name and not named.anchor else [named.name]
        names += [self.path.stem + suffix for suffix in (".png", ".webp", ".jpg")]
        for name in names:
            if os.path.isfile(self.path.parent / name):
                return self.path.parent / name
        raise FlatworkError(f"The image '{named.name or names[1]}' of '{self.path.name}' is not in its folder.")


def run_of(name: str) -> tuple[str, int] | None:
    """The name of the run that a sprite would belong to, and its number there."""
    match = ANIMATE_NUMBER.search(name) or NUMBER.search(name)
    return match and (name[: match.start(1)].rstrip(SEPARATORS), int(match[1]))


def sprite_at(
    where: Field,
    corner: Pair,
    size: Pair,
    *,
    full: Pair | None = None,
    offset: Pair = (0, 0),
    turns: int = 0,
    pivot: Pair | None = None,
) -> Sprite:
    """A sprite of an upright `size`, stored at a `corner` after some clockwise quarter turns.

    It lies at an `offset` from the top left of its `full` picture, and its `pivot` is in pixels from there too.
    """
    if min(corner) < 0 or min(size) < 1:
        raise where.error("must lie in the image and be at least 1 pixel wide and high")
    full = full or size
    if min(full) < 1:
        raise where.error("must be at least 1 pixel wide and high before it is trimmed")
    left, top = offset
    margins = (left, top, full[0] - size[0] - left, full[1] - size[1] - top)
    return Sprite(*corner, *size, turns % 2 == 1, margins, upside_down=turns % 4 >= 2, pivot=pivot)


def numbers_in(where: Field, count: int | None = None) -> list[float]:
    """Those of a text such as "{{1,2},{3,4}}" or "1, 2"."""
    words = where.text().translate(str.maketrans("{},", "   ")).split()
    if count is not None and len(words) != count:
        raise where.error(f"must have {count} numbers")
    return [Field(word, where.file, where.key).number() for word in words]


def pair_in(where: Field, default: Pair | None = None) -> Pair:
    x, y = numbers_in(where, 2) if where.given or default is None else default
    return x, y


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


def _overlap(a: Frame, b: Frame) -> bool:
    """Whether two sprites' rectangles share more than a border."""
    shifts = (a.sprite.x - b.sprite.x, a.sprite.y - b.sprite.y)
    return all(-own < shift < other for shift, own, other in zip(shifts, a.sprite.stored_size, b.sprite.stored_size))
