"""Hit maps: a picture through the camera in which each pixel holds the id of what is there."""

import os
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from bpy.types import Collection, Object

from ....core.arrays import Floats, Ints, group
from ....core.checks import choice, whole
from ....core.colour import distinct
from ....core.errors import FlatworkError
from ....formats import document, files, png
from ....host import images
from ....host.storage import png_path
from ....host.upgrades import FORMAT
from .picker import Hits
from .query import NOTHING_IN_VIEW, prepared, view_of

MAX_SIDE = 16_384
PIXELS_AT_ONCE = 1 << 20
# An id has a byte in each of red, green and blue.
MAX_IDS = (1 << 24) - 1
LEGEND_KEYS = ("version", "image", "width", "height", "ids")
ID_KEYS = ("id", "color", "object", "instance", "face")

Thing = tuple[str, int, int]  # an object's name, an instance and a face


def bake_hit_map(
    path: str | PathLike[str],
    *,
    by: str = "OBJECT",
    camera: Object | None = None,
    size: tuple[int, int] | None = None,
    objects: Collection | Sequence[Object] | None = None,
    alpha: float | None = 0.5,
    backfaces: bool = True,
) -> list[Path]:
    """Write a PNG whose pixels hold ids, as 65536 red + 256 green + blue, and a JSON legend. Returns their paths.

    Id 0 is nothing. There is an id for each object and instance that shows, or with `by="FACE"` for each face.
    As ids look black, NAME_preview.png shows them in colours.
    """
    target = png_path(path)
    per_face = choice("by", by, ("OBJECT", "FACE")) == "FACE"
    if not document.check_replaceable(target.with_suffix(".json"), LEGEND_KEYS, ID_KEYS):
        images.check_not_shown(target)
    view = view_of(camera, None, size)
    width, height = (whole("size", side, 1, MAX_SIDE) for side in view.size)
    picker = prepared(view, objects, alpha, as_rendered=True)
    ids: dict[Thing, int] = {}
    image = np.zeros((height, width, 3), np.uint8)
    preview = np.zeros((height, width, 4), np.uint8)
    for rows, pixels in bands(width, height, PIXELS_AT_ONCE):
        found = _ids(picker.hits(pixels, alpha, backfaces), per_face, ids)
        image[rows] = (found[:, None] >> (16, 8, 0) & 255).reshape(-1, width, 3)
        colours = np.column_stack([distinct(len(ids) + 1), np.full(len(ids) + 1, 255, np.uint8)])
        colours[0] = 0
        preview[rows] = colours[found].reshape(-1, width, 4)
    if not ids:
        raise FlatworkError(NOTHING_IN_VIEW)
    about = {"version": FORMAT, "image": target.name, "width": width, "height": height, "ids": _legend(ids, per_face)}
    written = {target: png.encode(image), target.with_suffix(".json"): document.dump(about)}
    files.write(written | {preview_of(target): png.encode(preview, is_signed=True)})
    return list(written)


def preview_of(path: Path) -> Path:
    """NAME_preview.png, with a number if a picture of the user's has that name."""
    preview = path.with_stem(f"{path.stem}_preview")
    number = 1
    while os.path.lexists(preview) and not png.is_ours(preview):
        number += 1
        preview = path.with_stem(f"{path.stem}_preview_{number}")
    return preview


def bands(width: int, height: int, at_once: int) -> Iterator[tuple[slice, Floats]]:
    """Some rows at a time, and the (N, 2) centres of their pixels."""
    step = max(1, at_once // width)
    for start in range(0, height, step):
        rows = slice(start, min(start + step, height))
        y, x = np.mgrid[rows, :width] + 0.5
        yield rows, np.column_stack([x.ravel(), y.ravel()])


def _ids(hits: Hits, per_face: bool, known: dict[Thing, int]) -> Ints:
    """Each hit's id. A thing that is not `known` yet gets the next."""
    things = np.column_stack([hits.object_index, hits.instance, hits.face * per_face])
    kind, first = group(things)
    ids = [
        known.setdefault((hits.objects[index].name, instance, face), len(known) + 1) if index >= 0 else 0
        for index, instance, face in things[first].tolist()
    ]
    if len(known) > MAX_IDS:
        raise FlatworkError("More than the limit of 16,777,215 things show. Bake by object instead.")
    return np.array(ids)[kind]


def _legend(ids: dict[Thing, int], per_face: bool) -> list[dict[str, object]]:
    legend: list[dict[str, object]] = []
    for (name, instance, face), number in ids.items():
        entry: dict[str, object] = {"id": number, "color": f"#{number:06x}", "object": name, "instance": instance}
        legend.append(entry | {"face": face} if per_face else entry)
    return legend
