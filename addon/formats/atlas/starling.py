"""Starling and Sparrow XML: a TextureAtlas of SubTextures."""

from dataclasses import replace
from string import digits
from xml.parsers import expat

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ..document import MAX_DEPTH, Field
from .frames import Frame, Listing, Pair, sprite_at


def read(data: bytes, file: str) -> Listing:
    frames: list[tuple[str, Frame]] = []
    pivots: dict[str, Pair | None] = {}
    image = ""
    elements = _elements(data, file)
    if not any(tag == "TextureAtlas" for tag, _ in elements):
        raise FlatworkError(f"'{file}' is XML, but not a Starling atlas: it has no TextureAtlas.")
    for tag, element in elements:
        if tag == "TextureAtlas":
            image = element["imagePath"].text("")
        elif tag == "SubTexture" and element["width"].number() and element["height"].number():  # or it is blank
            name = element["name"].text()
            sprite = _sprite(element)
            # Adobe Animate gives a pivot only where it changes within a run.
            run = name.rstrip(digits)
            pivots[run] = sprite.pivot or pivots.get(run)
            frames.append((name, Frame(replace(sprite, pivot=pivots[run]), image, None)))
    return Listing(frames)


def _sprite(element: Field) -> Sprite:
    x, y, width, height = (element[key].number() for key in ("x", "y", "width", "height"))
    is_rotated = element["rotated"].flag()
    size = (height, width) if is_rotated else (width, height)
    full = (element["frameWidth"].number(0), element["frameHeight"].number(0))
    offset = (-element["frameX"].number(0), -element["frameY"].number(0))
    if not all(full):
        full, offset = size, (0.0, 0.0)
    has_pivot = element["pivotX"].given or element["pivotY"].given
    pivot = (element["pivotX"].number(0), element["pivotY"].number(0)) if has_pivot else None
    return sprite_at(element, (x, y), size, full=full, offset=offset, turns=int(is_rotated), pivot=pivot)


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
