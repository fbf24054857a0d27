"""A crease pattern as SVG, at true size."""

import re
from dataclasses import dataclass
from xml.sax.saxutils import escape

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.fold.diagram import BORDER, CUT, FLAT, MOUNTAIN, UNASSIGNED, VALLEY

MILLIMETRES = 1000  # in a metre
# The pattern's longer side is this many line widths.
WIDTHS_ACROSS = 1000
# Characters that XML does not allow, and line ends and tabs, which a title has no use for.
UNPRINTABLE = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Style:
    name: str  # of the group
    colour: str  # which origami software reads
    dashes: tuple[int, ...] = ()  # for print, in line widths


# By assignment.
STYLES = {
    BORDER: Style("cut", "#000000"),
    MOUNTAIN: Style("mountain", "#ff0000", (16, 6, 2, 6)),
    VALLEY: Style("valley", "#0000ff", (10, 8)),
    CUT: Style("slit", "#00ff00"),
    FLAT: Style("flat", "#808080", (2, 4)),
    UNASSIGNED: Style("unassigned", "#ff00ff", (10, 8)),
}


def write(lines: Floats, assignments: Ints, angles: Floats, title: str) -> bytes:
    """(N, 2, 2) segments in metres, seen from the front. A crease's opacity is its angle as a share of a half turn."""
    ends, width, height = _on_page(lines)
    stroke = max(width, height) / WIDTHS_ACROSS
    rows = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.4f}mm" height="{height:.4f}mm"',
        f'     viewBox="0 0 {width:.4f} {height:.4f}" fill="none" stroke-width="{stroke:.4f}">',
        f"<title>{escape(UNPRINTABLE.sub(' ', title))}</title>",
    ]
    # A mountain or a valley without an angle would be invisible.
    has_angle = np.isin(assignments, (MOUNTAIN, VALLEY)) & (angles != 0)
    opacities = np.where(has_angle, np.abs(angles) / np.pi, 1)
    for assignment, style in STYLES.items():
        own = assignments == assignment
        rows += _group(style, stroke, ends[own], opacities[own])
    return "\n".join([*rows, "</svg>\n"]).encode()


def _on_page(lines: Floats) -> tuple[Floats, float, float]:
    """The (N, 4) ends of the lines in millimetres from their top left, with y down, and their width and height."""
    points = lines.reshape(-1, 2) * MILLIMETRES
    left, _ = points.min(axis=0)
    _, top = points.max(axis=0)
    width, height = np.ptp(points, axis=0)
    ends = (points - (left, top)) * (1, -1) + 0.0  # adding zero turns -0 into 0
    return ends.reshape(-1, 4), width, height


def _group(style: Style, stroke: float, ends: Floats, opacities: Floats) -> list[str]:
    dashes = " ".join(f"{stroke * length:.4f}" for length in style.dashes) or "none"
    rows = [f'<g id="{style.name}" stroke-dasharray="{dashes}">']
    for (x1, y1, x2, y2), opacity in zip(ends.tolist(), opacities.tolist()):
        # Some programs read the attribute, and some the style.
        look = f'stroke="{style.colour}" style="stroke:{style.colour}" opacity="{opacity:.6g}"'
        rows.append(f'<line x1="{x1:.4f}" y1="{y1:.4f}" x2="{x2:.4f}" y2="{y2:.4f}" {look}/>')
    return [*rows, "</g>"]
