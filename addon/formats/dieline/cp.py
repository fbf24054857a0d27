"""The .cp crease patterns of ORIPA and Oriedita: a line each of `type x1 y1 x2 y2`, with y down and no unit."""

import io

from ...core.dieline.drawing import Drawing, Style
from .curves import polyline, scaling
from .limits import Unreadable, located, number, quoted
from .sketch import MILLIMETRE, NO_UNIT_NOTE, Pen, Sketch

PENS: dict[float, Pen] = {
    1: Pen(Style(("border",), colour="#000000")),
    2: Pen(Style(("mountain",), colour="#ff0000")),
    3: Pen(Style(("valley",), colour="#0000ff")),
}
# Programs number their guide lines differently, and none of those is folded.
FLAT = Pen(Style(("flat",), colour="#808080"))


def read(data: bytes) -> Drawing:
    sketch = Sketch()
    for line, text in enumerate(io.StringIO(data.decode("utf-8-sig", "replace"), newline=None), 1):
        if text.isspace():
            continue
        words = text.split()
        with located("crease", line):
            if len(words) != 5:
                raise Unreadable(f"{quoted(text)} is not five numbers: type x1 y1 x2 y2")
            kind, x1, y1, x2, y2 = map(number, words)
        sketch.add([polyline([complex(x1, y1), complex(x2, y2)])], scaling(1, -1), PENS.get(kind, FLAT))
    return sketch.drawing(MILLIMETRE, unit_note=NO_UNIT_NOTE)
