"""Sprite atlases. A module a format gives a `Listing`, and `read` gives its sprites and animations their names."""

from collections import Counter
from pathlib import Path

from ...core.errors import FlatworkError
from ...core.messages import Message
from .. import document, files
from . import cocos, json_atlas, libgdx, starling
from .frames import Atlas, Frame, Listing, fitted, run_of

__all__ = ["SUFFIXES", "Atlas", "Frame", "fitted", "is_atlas", "read"]

READERS = {".xml": starling.read, ".plist": cocos.read, ".atlas": libgdx.read, ".atlas.txt": libgdx.read}
SUFFIXES = (".json", *READERS)
# What may stand before a JSON file's first bracket, in any encoding.
BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def is_atlas(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def read(path: Path) -> Atlas:
    listing = _listing(path)
    if not listing.frames:
        raise FlatworkError(Message("'{}' has no sprites.", path.name))
    frames = _named_apart(listing.frames)
    names = list(frames)
    animations = {name: tuple(names[place] for place in places) for name, places in _animations(listing, path).items()}
    aliases = {alias: names[place] for alias, place in listing.aliases.items()}
    return Atlas(path, frames, listing.frames[0][0], animations, aliases)


def _listing(path: Path) -> Listing:
    """JSON comes under many endings, .atlas among them."""
    data = files.read(path)
    is_json = data.lstrip(BEFORE_JSON).startswith(b"{")
    for suffix, reader in READERS.items():
        if path.name.lower().endswith(suffix) and not is_json:
            return reader(data, path.name)
    if not is_json and path.suffix.lower() != ".json":
        raise FlatworkError(
            Message("'{}' is not valid JSON, and no other kind of atlas that can be read. ", path.name)
            + Message("Export it as JSON, Starling .xml, Cocos .plist or libGDX .atlas.")
        )
    root = document.load(path)
    is_dragon_bones = root["SubTexture"].given and not root["frames"].given
    return starling.listing_of(root["SubTexture"].items(), root) if is_dragon_bones else json_atlas.read(root)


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


def _animations(listing: Listing, path: Path) -> dict[str, list[int]]:
    """The tags, of which a second of one name is "walk #2", and then the runs whose names are still free."""
    found: dict[str, list[int]] = {}
    met = Counter[str]()
    for name, places in listing.tags:
        met[name] += 1
        if places:
            found.setdefault(name if met[name] == 1 else f"{name} #{met[name]}", places)

    runs: dict[str, list[tuple[int, int]]] = {}
    for place, (name, _) in enumerate(listing.frames):
        if run := run_of(name):
            runs.setdefault(run[0] or path.stem, []).append((run[1], place))
    for name, numbered in runs.items():
        if len(numbered) > 1:
            found.setdefault(name, [place for _, place in sorted(numbered)])
    return found
