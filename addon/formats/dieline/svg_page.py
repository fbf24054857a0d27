"""An SVG's page and unit, and how a view box is fitted into its viewport.

The drawing stays in the root's user units. So the root's view box does not move it, but tells how long a unit is and
where the page's edges fall.
"""

import re
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.checks import LONGEST
from ...core.messages import Message
from .curves import Transform, scaling
from .limits import Unreadable, quoted
from .svg_values import INCHES, Ruler, measure, numbers
from .xml_tree import Element, Tree

INCH = 0.0254
# The first Inkscape to count 96 pixels to the inch.
INKSCAPE_96 = (0, 92)
ALIGNMENT = re.compile(r"x(Min|Mid|Max)Y(Min|Mid|Max)")
SHARES = {"Min": 0.0, "Mid": 0.5, "Max": 1.0}
# What a browser gives a drawing that has no size.
DEFAULT_VIEWPORT = 300 + 150j


@dataclass(frozen=True)
class ViewBox:
    corner: complex
    size: complex
    aspect: str

    def fitted(self, viewport: complex) -> Transform:
        """From the box's units to those of a viewport of this size."""
        across = viewport.real / self.size.real
        down = viewport.imag / self.size.imag
        if "none" not in self.aspect:
            across = down = max(across, down) if "slice" in self.aspect else min(across, down)
        scale = scaling(across, down)
        spare = viewport - scale.apply(self.size)
        found = ALIGNMENT.search(self.aspect)
        x, y = found.groups() if found else ("Mid", "Mid")
        margin = scaling(SHARES[x], SHARES[y]).apply(spare)
        return scale._replace(origin=margin - scale.apply(self.corner))


def view_box(element: Element) -> ViewBox | None:
    """Its view box, unless it has none or an empty one."""
    values = numbers(element.get("viewBox").replace("px", ""))
    if len(values) not in (0, 4):
        raise Unreadable(f"the viewBox {quoted(element.get('viewBox'))} is not four numbers")
    if not values or min(values[2:]) < 1 / LONGEST:
        return None
    return ViewBox(complex(*values[:2]), complex(*values[2:]), element.get("preserveAspectRatio"))


@dataclass(frozen=True)
class Page:
    transform: Transform  # from the root's user units to the drawing's
    ruler: Ruler
    unit: float
    corners: Floats | None
    unit_note: str


def page_of(tree: Tree) -> Page:
    root = tree.root
    pixels_per_inch, note = _resolution(tree)
    pixel = INCH / pixels_per_inch
    box = view_box(root)
    sides = {name: _side(root, name, pixels_per_inch) for name in ("width", "height")}
    width, height = sides.values()
    if box is None:
        size = complex(width or DEFAULT_VIEWPORT.real, height or DEFAULT_VIEWPORT.imag)
        corners = np.array([[0.0, -height], [width, 0.0]]) if width and height else None
        return Page(scaling(1, -1), Ruler(pixels_per_inch, size), pixel, corners, note)

    # A side that is missing follows from the other by the view box's shape.
    scale = width / box.size.real or height / box.size.imag or 1.0
    size = complex(width or scale * box.size.real, height or scale * box.size.imag)
    fit = box.fitted(size)
    pixels_per_unit = fit.x_axis.real
    top_left = -fit.origin / pixels_per_unit
    bottom_right = top_left + size / pixels_per_unit
    units = [measure(root.get(name))[1] for name, length in sides.items() if length]
    return Page(
        transform=scaling(1, -fit.y_axis.imag / pixels_per_unit),  # a page may stretch its view box
        ruler=Ruler(pixels_per_inch, box.size),
        unit=pixel * pixels_per_unit,
        corners=np.array([[top_left.real, -bottom_right.imag], [bottom_right.real, -top_left.imag]]),
        unit_note="" if units and all(unit in INCHES for unit in units) else note,
    )


def _side(root: Element, name: str, pixels_per_inch: float) -> float:
    """The page's width or height in pixels, or 0 if it is missing or a share of some window."""
    length = Ruler(pixels_per_inch, 0).length(root, name)
    return length if length >= 1 / LONGEST else 0.0


def _resolution(tree: Tree) -> tuple[float, str]:
    """The pixels in an inch for the program that saved the file, and a sentence that says so."""
    inkscape = re.match(r"(\d{1,4})\.(\d{1,4})", tree.root.get("inkscape:version"))
    if inkscape and (int(inkscape[1]), int(inkscape[2])) < INKSCAPE_96:
        return 90, Message("The file is in pixels, so 90 an inch were assumed, as in Inkscape before 0.92.")
    if not inkscape and _is_from_illustrator(tree):
        return 72, Message("The file is in pixels, so 72 an inch were assumed, as in Illustrator.")
    return 96, Message("The file is in pixels, so 96 an inch were assumed.")


def _is_from_illustrator(tree: Tree) -> bool:
    """Save As signs in a comment or a namespace. Export As may leave only its way of naming the top layer."""
    signs = [*tree.comments, tree.root.get("xmlns:i")]
    return any("Illustrator" in sign for sign in signs) or "data-name" in tree.root.attributes
