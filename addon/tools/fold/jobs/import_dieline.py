"""A flat sheet from a dieline's file."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
from bpy.types import Image, Object

from ....core.arrays import Floats
from ....core.checks import LONGEST, choice, number, whole
from ....core.dieline.reading import Reading, reading_of, unmended
from ....core.errors import FlatworkError
from ....core.messages import Message, joined
from ....formats import dieline
from ....host import images, scene
from ....host.sheets.settings import fold_settings
from ....host.storage import put_message, resolve
from .boards import BOARDS, Artwork, artwork_image, choose_board, print_on
from .curves import millimetre
from .diagrams import blank_mesh

# Artwork is of the page if their proportions differ by less than this share.
SAME_SHAPE = 0.02
UNITS = {"MM": 0.001, "CM": 0.01, "INCH": 0.0254, "POINT": 0.0254 / 72, "PIXEL": 0.0254 / 96}
# The least length of a drawing unit, in metres.
LEAST_UNIT = 1e-9


def import_dieline(
    path: str | PathLike[str],
    *,
    artwork: Artwork | None = None,
    roles: Mapping[str, str] | None = None,
    gap: float | None = None,
    unit: float | None = None,
    board: str | None = None,
    piece: int = 0,
) -> Object:
    """Add the blank of an .svg, .dxf or .cp file: flat, at true size, and with its creases selected.

    `artwork` is a picture of the drawing's page. `roles` says which lines are CUT, CREASE, MOUNTAIN, VALLEY or IGNORE,
    by a group's name or by a colour. `gap` is the widest gap that is closed, and `unit` a drawing unit in metres.
    `board` is WHITE, KRAFT, CORRUGATED or PAPER. Of several blanks, `piece` counts from the largest.
    `obj.flatwork_fold.import_report` says what was assumed and mended.
    """
    file = resolve(path)
    return add_blank(file, read(file, roles, gap, unit), piece, artwork, board)[0]


def add_blank(
    file: Path, reading: Reading, piece: int, artwork: Artwork | None, board: str | None
) -> tuple[Object, str]:
    """The sheet, and that part of its report which is a warning."""
    if board is not None:
        choice("board", board, BOARDS)
    blank = reading.blank(whole("piece", piece, 0))
    image = None if artwork is None else artwork_image(artwork)

    mesh = blank_mesh(file.stem, blank, reading.page, blank.bounds.mean(axis=0), millimetre())
    obj = scene.add_object(file.stem, mesh)
    scene.select_only([obj])
    if board is not None:
        choose_board(obj, board)
    warnings = unmended(blank.mends)
    if image is not None:
        print_on(obj, image)
        warnings.append(_misshapen(image, blank.bounds if reading.page is None else reading.page))
    put_message(fold_settings(obj), "import_report", joined(*reading.report(blank), *warnings))
    return obj, joined(*warnings)


def read(file: Path, roles: Mapping[str, str] | None, gap: float | None, unit: float | None) -> Reading:
    """The file's lines with their roles."""
    if not isinstance(roles, Mapping | None):
        raise FlatworkError(Message("roles must map names to roles, and not be {}.", repr(roles)))
    gap = None if gap is None else number("gap", gap, 0, LONGEST) / millimetre()
    unit = None if unit is None else number("unit", unit, LEAST_UNIT, 1 / LEAST_UNIT)
    return reading_of(dieline.read(file), roles or {}, gap, unit)


def _misshapen(image: Image, page: Floats) -> str:
    """Says so if the picture cannot be one of the page."""
    width, height = np.ptp(page, axis=0).tolist()
    columns, rows = images.size(image)
    if abs(columns / rows * height / width - 1) < SAME_SHAPE + 1 / min(columns, rows):
        return ""
    return Message("The artwork is stretched to fit: it should show the whole {:.0f} x {:.0f} mm.", width, height)
