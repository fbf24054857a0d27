"""Reads the drawing of a dieline or a crease pattern from SVG, DXF or .cp: styled polylines, with y up.

Each reader walks its file and places exact outlines in a sketch. Curves are flattened last, once the drawing's size is
known. What the lines mean is not decided here.

In reading order, what the readers share:

- `limits`: what is refused, and the count that is made before anything is expanded.
- `curves`: transforms, arcs, Bézier curves and the outlines made of them. A point is a complex number.
- `sketch`: collects outlines, and flattens them.
- `colours`: the colours of CSS and of AutoCAD.

And then the formats, each with its parts:

- `svg`: `xml_tree`, `css`, `svg_values`, `svg_page`, `svg_names`, `svg_paint`, `svg_shapes` and `path_data`.
- `dxf`: `dxf_records`, `dxf_shapes` and `splines`.
- `cp`.
"""

from pathlib import Path

from ...core.dieline.drawing import Drawing
from ...core.errors import FlatworkError
from ...core.messages import Message
from .. import files
from . import cp, dxf, svg
from .limits import Unreadable

READERS = {".svg": svg.read, ".dxf": dxf.read, ".cp": cp.read}


def read(path: Path) -> Drawing:
    data = files.read(path)
    _check_kind(path, data)
    try:
        return READERS[path.suffix.lower()](data)
    except Unreadable as cause:
        raise FlatworkError(f"Cannot read '{path.name}': {cause}.") from None


def _check_kind(path: Path, data: bytes) -> None:
    """Refuse the other files that dielines come in, saying how to make one that can be read."""
    ending = path.suffix.lower()
    if ending in (".pdf", ".ai", ".eps") or data.startswith((b"%PDF", b"%!PS")):
        raise FlatworkError(
            Message("'{}' is a PDF, EPS or Illustrator file. ", path.name)
            + Message("Open it in Illustrator or Inkscape, and choose SVG in Save As.")
        )
    if ending == ".dwg" or data.startswith(b"AC10"):
        cause = Message("'{}' is a DWG file. ", path.name)
    elif data.startswith(b"AutoCAD Binary DXF"):
        cause = Message("'{}' is a binary DXF file. ", path.name)
    elif ending not in READERS:
        raise FlatworkError(Message("'{}' is not an .svg, .dxf or .cp file.", path.name))
    else:
        return
    raise FlatworkError(cause + Message("Open it in a CAD program, and choose ASCII DXF in Save As."))
