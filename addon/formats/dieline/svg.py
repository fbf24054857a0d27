"""Reads SVG: walks the elements that are drawn, handing down their transform and paint.

Only groups and `use` are entered, so what lies in `defs`, markers, masks, patterns and clip paths is not drawn unless
it is used. Nothing is clipped.
"""

import re
from urllib.parse import unquote

from ...core.dieline.drawing import Drawing
from ...core.messages import Message
from . import css, svg_values, xml_tree
from .curves import Outline, Transform, shift
from .limits import Unreadable, check_expansion, located, quoted
from .sketch import HIDDEN_NOTE, Sketch
from .svg_page import page_of, view_box
from .svg_paint import Paint, Palette
from .svg_shapes import SHAPES
from .svg_values import Ruler
from .xml_tree import Element, Tree

GROUPS = ("g", "a", "switch", "use", "svg", "symbol")
TEXT = ("text", "flowRoot", "foreignObject")
TEXT_NOTE = Message("Text was passed over.")
# Cairo and matplotlib write text as uses of its letters' outlines, with ids such as glyph0-1 and DejaVuSans-4d.
LETTER = re.compile(r"#(glyph-?\d+-\d+|(DejaVu|Arial|Helvetica|Liberation|Times|STIX|Cm[a-z]+10)[\w-]*-[\da-f]+)")


def read(data: bytes) -> Drawing:
    tree = xml_tree.parse(data)
    with located("<svg>", tree.root.line):
        page = page_of(tree)
    walker = _Walker(tree)
    check_expansion(
        tree.root,
        lambda element: [(inner, 1) for inner in walker.contents(element)],
        lambda element: f"the <{element.tag}> on line {element.line}",
    )
    walker.draw(tree.root, page.transform, Paint(), page.ruler)
    return walker.sketch.drawing(page.unit, page.corners, page.unit_note)


class _Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.sketch = Sketch()
        self.declared = css.cascade(tree.root)
        self.palette = Palette(tree, self.declared)
        self.outlines: dict[tuple[Element, Ruler], list[Outline]] = {}  # a shape may be used many times

    def contents(self, element: Element) -> list[Element]:
        """What is drawn directly within an element."""
        if element.tag not in GROUPS or self._is_off(element):
            return []
        if element.tag == "use":
            return self._used(element)
        drawn = [child for child in element.children if child.tag != "symbol"]
        if element.tag == "switch":
            # Illustrator puts its private data first, behind an extension that only it has.
            choices = [child for child in drawn if child.tag in (*GROUPS, *SHAPES, "text", "image")]
            return [child for child in choices if "requiredExtensions" not in child.attributes][:1]
        return drawn

    def draw(
        self, element: Element, transform: Transform, paint: Paint, ruler: Ruler, parent: Element | None = None
    ) -> None:
        """Draw an element, given its parent's transform, paint and ruler."""
        if element.tag not in GROUPS and element.tag not in SHAPES:
            self._pass_over(element)
            return
        declared = self.declared[element]
        paint = paint.within(element, declared, is_group=element.tag in GROUPS and parent is not None)
        if self._is_off(element) or (element.tag in SHAPES and not paint.visible):
            self.sketch.note(HIDDEN_NOTE)
            return
        with located(f"<{element.tag}>", element.line):
            if "transform" in declared:
                transform = transform.after(svg_values.transform(declared["transform"]))
            if element.tag == "use":
                transform = transform.after(shift(ruler.point(element, "x", "y")))
            elif element.tag in ("svg", "symbol") and parent is not None:
                inward, ruler = _viewport(element, parent, ruler)
                transform = transform.after(inward)
            pen = self.palette.pen(element, paint) if element.tag in SHAPES else None
            if pen and (element, ruler) not in self.outlines:
                self.outlines[element, ruler] = SHAPES[element.tag](element, ruler)
        if pen:
            self.sketch.add(self.outlines[element, ruler], transform, pen)
        for inner in self.contents(element):
            self.draw(inner, transform, paint, ruler, element)

    def _is_off(self, element: Element) -> bool:
        return self.declared[element].get("display", "").lower() == "none"

    def _used(self, use: Element) -> list[Element]:
        link = use.link
        if link and not link.startswith("#"):
            raise Unreadable(
                f"the <use> on line {use.line} draws lines that lie in another file, {quoted(link)}. "
                "Embed them, and save again"
            )
        if LETTER.fullmatch(link):
            self.sketch.note(TEXT_NOTE)
            return []
        target = self.tree.by_id.get(unquote(link[1:]))
        if target is None:
            self.sketch.note(Message("Copies of shapes that are not in the file were passed over."))
        return [target] if target else []

    def _pass_over(self, element: Element) -> None:
        if element.tag in TEXT:
            self.sketch.note(TEXT_NOTE)
        elif element.tag == "image":
            self.sketch.note(Message("Pictures were passed over."))


def _viewport(element: Element, parent: Element, ruler: Ruler) -> tuple[Transform, Ruler]:
    """The transform and the ruler within a symbol or a nested svg. A `use` of one may give it another size."""
    width, height = (
        ruler.length(parent if parent.tag == "use" and parent.get(side) else element, side, "100%")
        for side in ("width", "height")
    )
    size = complex(width, height)
    corner = shift(ruler.point(element, "x", "y"))
    box = view_box(element)
    if box is None:
        return corner, Ruler(ruler.pixels_per_inch, size)
    return corner.after(box.fitted(size)), Ruler(ruler.pixels_per_inch, box.size)
