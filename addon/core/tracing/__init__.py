"""The outline of a mask, as few vertices that leave none of it out.

Lengths are in texels, from the mask's bottom left corner. In reading order:

- `rings`: the exact edge of the mask, round every island and hole.
- `simplify`: fewer vertices, by steps that only ever add area.
- `convex`: triangles joined into convex parts.
- `borders`, `thinning` and `polygons`: the same for a picture of many labels, whose neighbours must share their
  borders.
- `winding`: what rings enclose where they overlap, and rings grown by a distance.
"""

from .rings import Rings
from .simplify import MAX_VERTICES, trace

__all__ = ["MAX_VERTICES", "Rings", "trace"]
