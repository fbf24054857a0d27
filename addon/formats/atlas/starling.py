"""Starling and Sparrow XML: a TextureAtlas of SubTextures."""

from itertools import pairwise
from xml.parsers import expat

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ..document import MAX_DEPTH, Field
from .frames import Frame, Listing, Pair, run_of, sprite_at


def read(data: bytes, file: str) -> Listing:
    elements = _elements(data, file)
    pages = [place for place, (tag, _) in enumerate(elements) if tag == "TextureAtlas"]
    if not pages or any(tag == "sprite" for tag, _ in elements):
        raise FlatworkError(
            f"'{file}' is XML, but not a Starling atlas of SubTextures. Export it as Sparrow / Starling."
        )
    frames: list[tuple[str, Frame]] = []
    for start, stop in pairwise([*pages, len(elements)]):
        frames += listing_of(
            [own for tag, own in elements[start:stop] if tag == "SubTexture"], elements[start][1]
        ).frames
    return Listing(frames)


def listing_of(sub_textures: list[Field], page: Field) -> Listing:
    """DragonBones writes the same values as JSON."""
    frames: list[tuple[str, Frame]] = []
    pivots: dict[str, Pair | None] = {}
    for element in sub_textures:
        name = element["name"].text()
        # Adobe Animate gives a pivot only where it changes within a run.
        run, _ = run_of(name) or (name, 0)
        if element["pivotX"].given or element["pivotY"].given:
            pivots[run] = (element["pivotX"].number(0), element["pivotY"].number(0))
        is_blank = not (element["width"].number() and element["height"].number())
        sprite = _sprite(element, pivots.get(run), is_blank)
        frames.append((name, Frame(sprite, page["imagePath"].text(""), None, is_blank=is_blank)))
    return Listing(frames)


def _sprite(element: Field, pivot: Pair | None, is_blank: bool) -> Sprite:
    x, y, width, height = (0, 0, 1, 1) if is_blank else (element[key].number() for key in ("x", "y", "width", "height"))
    is_rotated = element["rotated"].flag()
    size = (height, width) if is_rotated else (width, height)
    full = (element["frameWidth"].number(0), element["frameHeight"].number(0))
    left, top = -element["frameX"].number(0), -element["frameY"].number(0)
    if not all(full):
        full, left, top = size, 0, 0
    # Games draw a picture whole even where it reaches out of its frame. So the frame grows, about the same pivot.
    more_left, more_top = max(-left, 0), max(-top, 0)
    grown = (more_left + max(full[0], left + size[0]), more_top + max(full[1], top + size[1]))
    if grown != full:
        pivot_x, pivot_y = pivot or (full[0] / 2, full[1] / 2)
        pivot = (pivot_x + more_left, pivot_y + more_top)
    offset = (left + more_left, top + more_top)
    return sprite_at(element, (x, y), size, full=grown, offset=offset, turns=int(is_rotated), pivot=pivot)


def _elements(data: bytes, file: str) -> list[tuple[str, Field]]:
    """Each element's tag and attributes. Expat is used directly, to know the line and to stop at the limits."""
    parser = expat.ParserCreate()
    found: list[tuple[str, Field]] = []
    unclosed: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        unclosed.append(tag)
        if len(unclosed) > MAX_DEPTH:
            raise FlatworkError(f"'{file}' is nested deeper than the limit of {MAX_DEPTH} levels.")
        found.append((tag, Field(attributes, file, f"line {parser.CurrentLineNumber}, {tag}")))

    def entity(*_: object) -> None:
        raise FlatworkError(f"'{file}' declares XML entities, which an atlas does not need and which are not read.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: unclosed.pop()
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise FlatworkError(f"'{file}' is not valid XML: {error}.") from None
    return found
