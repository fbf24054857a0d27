"""A crease pattern as SVG, at true size."""

import re
from xml.sax.saxutils import escape

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.fold.diagram import BORDER, CUT, FLAT, MOUNTAIN, UNASSIGNED, VALLEY

# By assignment: a group's name, the colour that origami software reads, and dashes for print, in line widths.
STYLES = {
    BORDER: ("cut", "#000000", ()),
    MOUNTAIN: ("mountain", "#ff0000", (16, 6, 2, 6)),
    VALLEY: ("valley", "#0000ff", (10, 8)),
    CUT: ("slit", "#00ff00", ()),
    FLAT: ("flat", "#808080", (2, 4)),
    UNASSIGNED: ("unassigned", "#ff00ff", (10, 8)),
}


def write(lines: Floats, assignments: Ints, angles: Floats, title: str) -> bytes:
    """(N, 2, 2) segments in metres, seen from the front. A crease's opacity is its angle as a share of a half turn."""
    points = lines.reshape(-1, 2) * 1000
    left, _ = points.min(axis=0)
    _, top = points.max(axis=0)
    width, height = np.ptp(points, axis=0)
    stroke = max(width, height) / 1000
    legal = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", title)
    rows = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.4f}mm" height="{height:.4f}mm"',
        f'     viewBox="0 0 {width:.4f} {height:.4f}" fill="none" stroke-width="{stroke:.4f}">',
        f"<title>{escape(legal)}</title>",
    ]
    ends = ((lines * 1000 - (left, top)) * (1, -1) + 0.0).reshape(-1, 4)
    # A mountain or a valley without an angle would be invisible.
    shares = np.where(np.isin(assignments, (MOUNTAIN, VALLEY)) & (angles != 0), np.abs(angles) / np.pi, 1)
    for assignment, (name, colour, dashes) in STYLES.items():
        rows.append(f'<g id="{name}" stroke-dasharray="{" ".join(f"{stroke * d:.4f}" for d in dashes) or "none"}">')
        for x1, y1, x2, y2, share in np.column_stack([ends, shares])[assignments == assignment].tolist():
            # Some programs read the attribute, and some the style.
            look = f'stroke="{colour}" style="stroke:{colour}" opacity="{share:.6g}"'
            rows.append(f'<line x1="{x1:.4f}" y1="{y1:.4f}" x2="{x2:.4f}" y2="{y2:.4f}" {look}/>')
        rows.append("</g>")
    return "\n".join([*rows, "</svg>\n"]).encode()
