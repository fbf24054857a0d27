"""Click shapes: as JSON for an engine's colliders, and as an SVG that is a clickable map without any script."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

from ..core.colour import distinct
from .svg import UNPRINTABLE

Ring = list[complex]  # pixels from the bottom left, not closed
STYLE = (
    "path{fill-rule:evenodd;stroke:#fff;stroke-width:.5;stroke-linejoin:round;pointer-events:fill}"
    "a:hover path,a:focus path{fill:#ffd54a}path:target{fill:#ff8a3d!important}a{outline:none}"
)


@dataclass(frozen=True)
class ClickShape:
    name: str  # of the object
    face: tuple[int, int] | None  # its instance, or -1, and its face
    polygons: list[list[Ring]]  # each an outer ring, counter-clockwise, and its holes
    convex: list[Ring]

    @property
    def title(self) -> str:
        if self.face is None:
            return self.name
        instance, face = self.face
        return f"{self.name} [{instance}], face {face}" if instance >= 0 else f"{self.name}, face {face}"


def as_json(shapes: list[ClickShape], size: tuple[int, int]) -> bytes:
    def pairs(ring: Ring) -> list[list[float]]:
        return [[point.real, point.imag] for point in ring]

    listed = [
        {"object": shape.name}
        | dict(zip(("instance", "face"), shape.face or ()))
        | {"polygons": [list(map(pairs, own)) for own in shape.polygons], "convex": list(map(pairs, shape.convex))}
        for shape in shapes
    ]
    return (json.dumps({"size": size, "shapes": listed}, ensure_ascii=False, separators=(",", ":")) + "\n").encode()


def as_svg(shapes: list[ClickShape], size: tuple[int, int]) -> bytes:
    """Each path is a link to itself, so a click shows in the page's address and in its colour."""
    width, height = size
    rows = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f"<style>{STYLE}</style>",
    ]
    for shape, own_id, colour in zip(shapes, _ids(shapes), distinct(len(shapes))):
        rings = (ring for polygon in shape.polygons for ring in polygon)
        path = "".join("M" + " ".join(f"{p.real:.7g},{height - p.imag:.7g}" for p in ring) + "Z" for ring in rings)
        numbers = "".join(f' data-{key}="{value}"' for key, value in zip(("instance", "face"), shape.face or ()))
        name = quoteattr(UNPRINTABLE.sub(" ", shape.name))
        rows.append(
            f'<a href="#{own_id}"><path id="{own_id}" data-object={name}{numbers}'
            f' fill="#{bytes(colour).hex()}" fill-rule="evenodd" d="{path}">'
            f"<title>{escape(UNPRINTABLE.sub(' ', shape.title))}</title></path></a>"
        )
    return "\n".join([*rows, "</svg>\n"]).encode()


def _ids(shapes: list[ClickShape]) -> list[str]:
    """The titles' letters and digits. A second of one spelling ends in --2, which no title gives."""
    met = Counter[str]()
    found: list[str] = []
    for shape in shapes:
        own = re.sub(r"\W+", "-", shape.title).strip("-")
        own = own if own[:1].isalpha() else f"shape-{own}".strip("-")
        met[own] += 1
        found.append(own if met[own] == 1 else f"{own}--{met[own]}")
    return found
