"""Cocos property lists, in the formats 0 to 3. A frame's keys tell which."""

import plistlib
from typing import Any
from xml.parsers.expat import ExpatError

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ..document import Field
from .frames import Frame, Listing, Pair, Triangle, numbers_in, pair_in, sprite_at


def read(data: bytes, file: str) -> Listing:
    try:
        content: Any = plistlib.loads(data)
    except (ExpatError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FlatworkError(f"'{file}' is not a valid property list: {error}.") from None
    root = Field(content, file)
    if not isinstance(content, dict) or not root["frames"].given:
        raise FlatworkError(f"'{file}' is a property list, but not a Cocos atlas: it has no frames.")
    meta = root["metadata"]
    names = (meta["realTextureFileName"], meta["textureFileName"], meta["target"]["textureFileName"])
    image = next(filter(None, (own.text("") for own in names)), "")
    size = pair_in(meta["size"]) if meta["size"].text("") else None
    is_premultiplied = meta["premultiplyAlpha"].flag()

    listing = Listing([])
    for place, (name, item) in enumerate(root["frames"].members()):
        frame = Frame(_sprite(item), image, size, _triangles(item), premultiplied=is_premultiplied)
        listing.frames.append((Field(name, file).text(), frame))
        listing.aliases.update((alias.text(), place) for alias in item["aliases"].items())
    return listing


def _sprite(item: Field) -> Sprite:
    if item["textureRect"].given:
        x, y, width, height = numbers_in(item["textureRect"], 4)
        size = pair_in(item["spriteSize"], (width, height))
        full = pair_in(item["spriteSourceSize"], size)
        shift = pair_in(item["spriteOffset"], (0, 0))
    elif item["frame"].given:
        x, y, width, height = numbers_in(item["frame"], 4)
        size = (width, height)
        full = pair_in(item["sourceSize"], size)
        shift = pair_in(item["offset"], (0, 0))
    else:
        x, y, width, height = (item[key].number() for key in ("x", "y", "width", "height"))
        size = (width, height)
        # Old versions of Zwoptex wrote these as negative.
        full = (abs(item["originalWidth"].number(0)) or width, abs(item["originalHeight"].number(0)) or height)
        shift = (item["offsetX"].number(0), item["offsetY"].number(0))
    # The shift is from centre to centre, and like the anchor it has y up.
    offset = ((full[0] - size[0]) / 2 + shift[0], (full[1] - size[1]) / 2 - shift[1])
    turns = int(item["rotated"].flag() or item["textureRotated"].flag())
    return sprite_at(item, (x, y), size, full=full, offset=offset, turns=turns, pivot=_pivot(item["anchor"], full))


def _pivot(anchor: Field, full: Pair) -> Pair | None:
    if not anchor.given:
        return None
    x, y = pair_in(anchor)
    return x * full[0], (1 - y) * full[1]


def _triangles(item: Field) -> tuple[Triangle, ...]:
    if not (item["verticesUV"].given and item["triangles"].given):
        return ()
    numbers = numbers_in(item["verticesUV"])
    points = list(zip(numbers[::2], numbers[1::2]))
    listed = item["triangles"]
    corners = [points[Field(own, listed.file, listed.key).index(len(points))] for own in numbers_in(listed)]
    return tuple(zip(corners[::3], corners[1::3], corners[2::3]))
