"""libGDX and Spine atlases, in the old syntax and the new.

A file is a series of names, each followed by lines of `key: values`. The first name, and each one after a blank line,
is of a page. The others are of sprites on that page.
"""

from dataclasses import dataclass, field

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ..document import Field
from .frames import Frame, Listing, numbers_in, pair_in, sprite_at

QUARTER_TURN = 90


@dataclass(frozen=True)
class _Block:
    name: str
    line: int
    is_page: bool
    entries: dict[str, str] = field(default_factory=dict[str, str])


def read(data: bytes, file: str) -> Listing:
    """A sprite with an index is named like the picture that it was packed from: "walk_2". Plain "walk" is the first."""
    listing = Listing([])
    indexed: list[tuple[float, str, int]] = []
    image, size, is_premultiplied = "", None, False
    for block in _blocks(data, file):
        entries = Field(block.entries, file, f"line {block.line}, {block.name}")
        if block.is_page:
            image = block.name
            size = pair_in(entries["size"]) if entries["size"].given else None
            is_premultiplied = entries["pma"].flag()
            continue
        name = block.name
        if (index := entries["index"].number(-1)) >= 0:
            indexed.append((index, name, len(listing.frames)))
            name = f"{name}_{index:.0f}"
        listing.frames.append((name, Frame(_sprite(entries), image, size, premultiplied=is_premultiplied)))
    listing.aliases.update((name, place) for _, name, place in sorted(indexed, reverse=True))
    return listing


def _blocks(data: bytes, file: str) -> list[_Block]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FlatworkError(f"'{file}' is not text in UTF-8, as a libGDX atlas is.") from None
    blocks: list[_Block] = []
    after_blank = True
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        key, colon, values = line.partition(":")
        if not line:
            after_blank = True
        elif not colon:
            blocks.append(_Block(Field(line, file).text(), number, after_blank))
            after_blank = False
        elif blocks:  # the file may have entries of its own before its first page
            blocks[-1].entries[key.strip()] = values.strip()
    return blocks


def _sprite(entries: Field) -> Sprite:
    if entries["bounds"].given or not entries["xy"].given:
        x, y, width, height = numbers_in(entries["bounds"], 4)
    else:
        x, y = pair_in(entries["xy"])
        width, height = pair_in(entries["size"])
    if entries["offsets"].given:
        left, bottom, full_width, full_height = numbers_in(entries["offsets"], 4)
    else:
        left, bottom = pair_in(entries["offset"], (0, 0))
        full_width, full_height = pair_in(entries["orig"], (width, height))
    full = (full_width or width, full_height or height)
    offset = (left, full[1] - height - bottom)
    return sprite_at(entries, (x, y), (width, height), full=full, offset=offset, turns=-_turns(entries["rotate"]))


def _turns(rotate: Field) -> int:
    """Counter-clockwise quarter turns, from true, false or a number of degrees."""
    if not rotate.text("").isdigit():
        return int(rotate.flag())
    turns, rest = divmod(int(rotate.number()), QUARTER_TURN)
    if rest:
        raise rotate.error("must be true, false, or a multiple of 90")
    return turns
