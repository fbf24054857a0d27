"""Writing a level as a Universal VTT map."""

from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Color

from ....core.arrays import Floats
from ....core.checks import LONGEST, number, whole
from ....core.errors import FlatworkError
from ....core.fog import tabletop
from ....core.fog.texels import MAX_TEXELS, Texels
from ....core.messages import Message
from ....formats import files, png, uvtt
from ....host import animation
from ....host import mesh as meshes
from ....host.storage import resolve
from . import top_view
from .import_uvtt import WATTS_PER_SQUARE
from .inputs import Inputs
from .plane_frame import SAME_SIZE, PlaneFrame
from .viewers import scene_lamps


def export_uvtt(plane: Object, path: str | PathLike[str], *, square: float = 1.0, pixels_per_square: int = 100) -> Path:
    """Write the level on a plane as a picture from above, with its walls, doors and lamps. Returns the file's path.

    `square` is the side of a grid square in the world. The grid starts at the plane's top left corner.
    """
    return write_uvtt(Inputs(meshes.require_mesh(plane, "fog plane")), path, square, pixels_per_square)


def squares_of(plane: PlaneFrame, square: float, pixels_per_square: int) -> tuple[int, int]:
    """How many whole squares cover a plane each way. It refuses a picture that would be too large."""
    number("square", square, 1 / LONGEST, LONGEST)
    whole("pixels_per_square", pixels_per_square, top_view.FEWEST_PIXELS, MAX_TEXELS)
    columns, rows = (ceil(side / square * (1 - SAME_SIZE)) for side in plane.size)
    if max(columns, rows) * pixels_per_square > MAX_TEXELS:
        raise FlatworkError(
            Message(
                "The picture would be {:,} x {:,} pixels, past the limit of {:,} a side. "
                "Use larger squares, or fewer pixels for each.",
                columns * pixels_per_square,
                rows * pixels_per_square,
                MAX_TEXELS,
            )
        )
    return columns, rows


def write_uvtt(inputs: Inputs, path: str | PathLike[str], square: float, pixels_per_square: int) -> Path:
    columns, rows = squares_of(inputs.plane, square, pixels_per_square)
    pixels_per_square = int(pixels_per_square)
    target = resolve(path)
    target = target if target.suffix.lower() in uvtt.SUFFIXES else Path(f"{target}{uvtt.SUFFIXES[0]}")
    with animation.enabled_in_viewports(inputs.concealed()):
        inputs.read()
    layout = inputs.layout()
    size = np.array([columns, rows], float)
    corner = np.array([0, inputs.plane.size[1] - rows * square])

    def in_squares(segments: Floats) -> Floats:
        return tabletop.cropped((segments - corner) / square, size)

    walls = tabletop.outlines(layout, "WALL")
    doors = tabletop.portals(layout, walls)
    picture = Texels((columns * square, rows * square), columns * pixels_per_square, rows * pixels_per_square)
    level = uvtt.Map(
        size=(columns, rows),
        walls=in_squares(walls),
        objects=in_squares(tabletop.outlines(layout, "PROP", "COVER")),
        portals=[uvtt.Portal(own, closed) for ends, closed in doors for own in in_squares(ends[None])],
        lights=[
            _light(lamp, (eye.place[:2] - corner) / square, eye.sight_range, square)
            for lamp, eye in inputs.shining(scene_lamps()).items()
        ],
        picture=(png.encode(top_view.render(inputs, corner, picture).pixels), ".png"),
    )
    files.write({target: uvtt.dump(level, pixels_per_square, inputs.rules.dark)})
    return target


def _light(lamp: Object, place: Floats, reach: float, square: float) -> uvtt.Light:
    """A lamp that is one of Blender's lights has that one's colour, and a strength that an import would give back."""
    if lamp.type != "LIGHT" or not reach:
        return uvtt.Light(place, reach / square, 1.0, (1, 1, 1))
    data: Any = lamp.data
    colour = Color(data.color).from_scene_linear_to_srgb()
    return uvtt.Light(
        place, reach / square, data.energy / (WATTS_PER_SQUARE * reach**2), (colour.r, colour.g, colour.b)
    )
