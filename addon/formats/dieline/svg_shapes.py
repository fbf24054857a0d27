"""The outlines of SVG's shapes, in their own user units."""

from collections.abc import Callable

from . import path_data
from .curves import Outline, ellipse, polyline
from .limits import Unreadable
from .svg_values import Ruler, numbers
from .xml_tree import Element


def _path(element: Element, ruler: Ruler) -> list[Outline]:
    return path_data.outlines(element.get("d"))


def _line(element: Element, ruler: Ruler) -> list[Outline]:
    return [polyline([ruler.point(element, "x1", "y1"), ruler.point(element, "x2", "y2")])]


def _polyline(element: Element, ruler: Ruler) -> list[Outline]:
    values = numbers(element.get("points"))
    if len(values) % 2:
        raise Unreadable("the last point has no y")
    return [polyline(list(map(complex, values[::2], values[1::2])), closed=element.tag == "polygon")]


def _ellipse(element: Element, ruler: Ruler) -> list[Outline]:
    x_radius, y_radius = [ruler.length(element, "r")] * 2 if element.tag == "circle" else _radii(element, ruler)
    if min(x_radius, y_radius) <= 0:
        return []
    return [ellipse(ruler.point(element, "cx", "cy"), x_radius, y_radius * 1j)]


def _rectangle(element: Element, ruler: Ruler) -> list[Outline]:
    corner = ruler.point(element, "x", "y")
    size = ruler.point(element, "width", "height")
    if min(size.real, size.imag) <= 0:
        return []
    x_radius, y_radius = _radii(element, ruler)
    if min(x_radius, y_radius) <= 0:
        return [polyline([corner, corner + size.real, corner + size, corner + size.imag * 1j], closed=True)]
    return [_rounded(corner, size, min(x_radius, size.real / 2), min(y_radius, size.imag / 2))]


def _rounded(corner: complex, size: complex, x_radius: float, y_radius: float) -> Outline:
    xs = [corner.real + offset for offset in (0, x_radius, size.real - x_radius, size.real)]
    ys = [corner.imag + offset for offset in (0, y_radius, size.imag - y_radius, size.imag)]
    # Clockwise from the top: the end of each side, and then that of the arc after it.
    ends = [complex(xs[x], ys[y]) for x, y in ((2, 0), (3, 1), (3, 2), (2, 3), (1, 3), (0, 2), (0, 1), (1, 0))]
    outline = Outline([ends[-1]])
    for side_end, arc_end in zip(ends[::2], ends[1::2]):
        outline.add(side_end)
        outline.add(arc_end, path_data.arc_between(side_end, arc_end, complex(x_radius, y_radius)))
    return outline


def _radii(element: Element, ruler: Ruler) -> list[float]:
    """rx and ry, of which either stands for both."""
    given = [ruler.length(element, name) for name in ("rx", "ry") if element.get(name) not in ("", "auto")]
    return [given[0], given[-1]] if given else [0.0, 0.0]


SHAPES: dict[str, Callable[[Element, Ruler], list[Outline]]] = {
    "path": _path,
    "line": _line,
    "polyline": _polyline,
    "polygon": _polyline,
    "circle": _ellipse,
    "ellipse": _ellipse,
    "rect": _rectangle,
}
