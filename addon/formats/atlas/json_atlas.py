"""Sprite atlas JSON, as TexturePacker, Aseprite, PixiJS and Phaser write it."""

from contextlib import suppress
from dataclasses import replace

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from .. import embedded
from ..document import Field
from .frames import Frame, Listing, Pair, Triangle, sprite_at


def read(root: Field) -> Listing:
    # In Phaser's multi-atlas each page describes its own image. Any other atlas is one page, described in `meta`.
    pages = [(page, page) for page in root["textures"].items()] or [(root, root["meta"])]
    listed = [named for page, meta in pages for named in _page(page["frames"], meta)]
    if not listed:
        raise root["frames"].error("has no sprites")
    meta = root["meta"] if isinstance(root["meta"].value, dict) else Field(None, root.file)
    with suppress(FlatworkError):  # sprites can be used without these
        listed = _with_slice_pivots(listed, meta["slices"])
    return Listing(listed, [*_tags(meta["frameTags"], len(listed)), *_animations(root["animations"], listed)])


def _page(frames: Field, meta: Field) -> list[tuple[str, Frame]]:
    """The frames of one image with their names, which may repeat."""
    size = (meta["size"]["w"].number(), meta["size"]["h"].number()) if meta["size"].given else None
    image = _image(meta["image"])
    if isinstance(frames.value, list):
        named = [(item["filename"].text(str(place)), item) for place, item in enumerate(frames.items())]
    else:
        named = [(Field(key, frames.file).text(), item) for key, item in frames.members()]
    return [(name, Frame(_sprite(item), image, size, _triangles(item), _duration(item))) for name, item in named]


def _image(field: Field) -> str | tuple[bytes, str]:
    name = field.text("")
    if name.lstrip().lower().startswith("data:"):
        return embedded.picture(field) or ""
    return name


def _sprite(item: Field) -> Sprite:
    x, y, width, height = (item["frame"][key].number() for key in "xywh")
    full = (width, height)
    offset = (0.0, 0.0)
    if item["trimmed"].flag(True) and item["sourceSize"].given:
        offset = (item["spriteSourceSize"]["x"].number(0), item["spriteSourceSize"]["y"].number(0))
        full = (item["sourceSize"]["w"].number(), item["sourceSize"]["h"].number())
        if min(full) < 1:
            raise item["sourceSize"].error("must be at least 1 pixel wide and high")
    turns = int(item["rotated"].flag())
    pivot = _pivot(item, full)
    return sprite_at(item["frame"], (x, y), (width, height), full=full, offset=offset, turns=turns, pivot=pivot)


def _pivot(item: Field, full: Pair) -> Pair | None:
    """It is given as shares of the untrimmed picture. PixiJS calls it an anchor."""
    for key in ("pivot", "anchor"):
        with suppress(FlatworkError):
            return item[key]["x"].number() * full[0], item[key]["y"].number() * full[1]
    return None


def _duration(item: Field) -> float | None:
    with suppress(FlatworkError):
        return max(item["duration"].number(), 0) or None
    return None


def _triangles(item: Field) -> tuple[Triangle, ...]:
    def row(field: Field, count: int) -> list[Field]:
        if len(field.items()) != count:
            raise field.error(f"must have {count} numbers")
        return field.items()

    points = [(x.number(), y.number()) for x, y in (row(point, 2) for point in item["verticesUV"].items())]
    triangles = item["triangles"].items() if points else []
    return tuple(tuple(points[corner.index(len(points))] for corner in row(own, 3)) for own in triangles)


def _with_slice_pivots(listed: list[tuple[str, Frame]], slices: Field) -> list[tuple[str, Frame]]:
    """Aseprite keeps a pivot in a slice, from that slice's corner. Each key of it holds until the next."""
    all_keys = [own["keys"].items() for own in slices.items()]
    keys = next((own for own in all_keys if any(key["pivot"].given for key in own)), list[Field]())
    pivots = {
        key["frame"].number(0): tuple(key["bounds"][axis].number() + key["pivot"][axis].number(0) for axis in "xy")
        for key in keys
    }
    result: list[tuple[str, Frame]] = []
    pivot = None
    for place, (name, frame) in enumerate(listed):
        pivot = pivots.get(place, pivot)
        result.append((name, replace(frame, sprite=replace(frame.sprite, pivot=pivot)) if pivot else frame))
    return result


def _tags(tags: Field, count: int) -> list[tuple[str, list[int]]]:
    """Aseprite's. One that names frames which were not exported is left out."""
    found: list[tuple[str, list[int]]] = []
    for tag in tags.items() if isinstance(tags.value, list) else ():
        with suppress(FlatworkError):
            first, last = sorted(tag[key].index(count) for key in ("from", "to"))
            direction = tag["direction"].text("forward").lower()
            order = list(range(first, last + 1))[:: -1 if "reverse" in direction else 1]
            found.append((tag["name"].text(), order + order[-2:0:-1] if "pingpong" in direction else order))
    return found


def _animations(animations: Field, listed: list[tuple[str, Frame]]) -> list[tuple[str, list[int]]]:
    """PixiJS's, each a list of names. Those that are on another page's file are left out."""
    place = {name: number for number, (name, _) in enumerate(listed)}
    found: list[tuple[str, list[int]]] = []
    for name, sprites in animations.members() if isinstance(animations.value, dict) else ():
        with suppress(FlatworkError, KeyError):
            found.append((Field(name, animations.file).text(), [place[own.text()] for own in sprites.items()]))
    return found
