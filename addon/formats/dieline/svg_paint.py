"""How an SVG element is painted: what it inherits from its groups, and the pen that comes of it."""

import re
from dataclasses import dataclass, field

from ...core.dieline.drawing import Style
from ..document import MAX_DEPTH
from . import colours
from .css import Declared
from .sketch import Pen
from .svg_names import group_name, own_name
from .svg_values import NUMBER
from .xml_tree import Element, Tree

REFERENCE = re.compile(r"""url\(\s*['"]?#?([^'")]*+)['"]?\s*\)(.*)""", re.DOTALL)


@dataclass(frozen=True)
class Paint:
    values: Declared = field(default_factory=dict[str, str])
    opacity: float = 1.0  # that of the element and all its groups together
    layers: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    def within(self, element: Element, declared: Declared, is_group: bool) -> "Paint":
        """The paint of an element whose parent has this one."""
        values = self.values | declared
        if declared.get("color", "").lower() == "currentcolor":
            values["color"] = self.values.get("color", "black")
        name = group_name(element) if is_group else ""
        return Paint(
            values,
            self.opacity * colours.share(declared.get("opacity", "1")),
            (*self.layers, name) if name else self.layers,
            tuple(dict.fromkeys([*self.classes, *element.get("class").split()])),
        )

    @property
    def visible(self) -> bool:
        return self.values.get("visibility", "").lower() not in ("hidden", "collapse")

    @property
    def dashed(self) -> bool:
        """Whether its dashes have gaps. A list of odd length repeats, so each of its lengths is a gap in turn."""
        lengths = [float(word) for word in re.findall(NUMBER, self.values.get("stroke-dasharray", ""))]
        return any(gap > 0 for gap in (lengths if len(lengths) % 2 else lengths[1::2]))


@dataclass(frozen=True)
class Palette:
    """Finds pens. It needs the whole file, since a colour may be a reference to a swatch."""

    tree: Tree
    declared: dict[Element, Declared]

    def pen(self, shape: Element, paint: Paint) -> Pen | None:
        """None for a shape with neither stroke nor fill."""
        stroke, stroke_alpha = self._colour(paint.values.get("stroke", "none"), paint)
        fill, fill_alpha = self._colour("none" if shape.tag == "line" else paint.values.get("fill", "black"), paint)
        if stroke:
            opacity = stroke_alpha * colours.share(paint.values.get("stroke-opacity", "1"))
        elif fill:
            opacity = fill_alpha * colours.share(paint.values.get("fill-opacity", "1"))
        else:
            return None
        style = Style(paint.layers, paint.classes, stroke, bool(stroke) and paint.dashed)
        return Pen(style, own_name(shape), paint.opacity * opacity, bool(fill))

    def _colour(self, text: str, paint: Paint) -> tuple[str, float]:
        if reference := REFERENCE.match(text):
            text = self._first_stop(reference[1]) or reference[2].strip() or "black"
        if text.lower() == "currentcolor":
            text = paint.values.get("color", "black")
        return colours.css(text)

    def _first_stop(self, identifier: str) -> str:
        """The first colour of a gradient, or of one that it links to. That is how Inkscape stores a swatch."""
        for _ in range(MAX_DEPTH):
            gradient = self.tree.by_id.get(identifier)
            if gradient is None:
                break
            if stop := next((child for child in gradient.children if child.tag == "stop"), None):
                return self.declared[stop].get("stop-color", "black")
            identifier = gradient.link.removeprefix("#")
        return ""
