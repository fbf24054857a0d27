"""A crease pattern as SVG, at true size."""

import re
from xml.sax.saxutils import escape

import numpy as np

from ..core.arrays import Floats

# The colours that origami software reads, with dashes for print. Dashes count line widths.
STYLES = {"cut": ("#000000", ()), "mountain": ("#ff0000", (16, 6, 2, 6)), "valley": ("#0000ff", (10, 8))}


def write(lines: dict[str, Floats], title: str) -> bytes:
    """(N, 2, 2) segments in metres under the names of `STYLES`, seen from the front."""
    points = np.concatenate(list(lines.values())).reshape(-1, 2) * 1000
    (left, _), (_, top), (width, height) = points.min(axis=0), points.max(axis=0), np.ptp(points, axis=0)
    stroke = max(width, height) / 1000
    legal = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", title)
    rows = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.4f}mm" height="{height:.4f}mm"',
        f'     viewBox="0 0 {width:.4f} {height:.4f}" fill="none" stroke-width="{stroke:.4f}">',
        f"<title>{escape(legal)}</title>",
    ]
    for name, segments in lines.items():
        colour, dashes = STYLES[name]
        rows.append(f'<g id="{name}" stroke-dasharray="{" ".join(f"{stroke * d:.4f}" for d in dashes) or "none"}">')
        for x1, y1, x2, y2 in ((segments * 1000 - (left, top)) * (1, -1) + 0.0).reshape(-1, 4).tolist():
            rows.append(f'<line x1="{x1:.4f}" y1="{y1:.4f}" x2="{x2:.4f}" y2="{y2:.4f}" stroke="{colour}"/>')
        rows.append("</g>")
    return "\n".join([*rows, "</svg>\n"]).encode()
