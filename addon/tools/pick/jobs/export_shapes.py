"""Click shapes: the outline of what shows of each object or face through the camera.

Every pixel is picked, and the borders between the answers are traced, with more picks to place them exactly.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from os import PathLike
from pathlib import Path

import numpy as np
from bpy.types import Collection, Object

from ....core.arrays import Complexes, Floats, Ints
from ....core.checks import choice, number, whole
from ....core.errors import FlatworkError
from ....core.jobs import Job, finish
from ....core.messages import Message
from ....core.tracing import winding
from ....core.tracing.borders import borders_of
from ....core.tracing.convex import convex_parts
from ....core.tracing.polygons import Polygon, polygons_of
from ....core.tracing.thinning import thinned
from ....formats import click_shapes, files
from ....formats.click_shapes import ClickShape
from ....host import triangles
from ....host.storage import resolve
from .hit_map import MAX_SIDE, bands
from .picker import Picker
from .query import NOTHING_IN_VIEW, prepared, view_of

WRITERS = {".svg": click_shapes.as_svg, ".json": click_shapes.as_json}
LEAST_TOLERANCE = 0.1
MAX_SAMPLES = 1 << 27
MAX_SHAPES = 100_000
# Of the tolerance, this share is for leaving vertices out. The rest is for what lies between samples.
FOR_THINNING = 0.6
# Vertices are rounded to this many to a sample, which 32 bits hold exactly.
FINENESS = 64
SAMPLES_AT_ONCE = 1 << 17

Thing = tuple[str, tuple[int, int] | None]  # as in a `ClickShape`


def export_shapes(
    path: str | PathLike[str],
    *,
    objects: Collection | Sequence[Object] | None = None,
    camera: Object | None = None,
    size: tuple[int, int] | None = None,
    alpha: float | None = 0.5,
    tolerance: float = 1.0,
    by: str = "OBJECT",
    backfaces: bool = True,
) -> Path:
    """Write the visible outline of each object, or with `by="FACE"` of each face, as .svg or .json.

    The outlines are within `tolerance` pixels of what `pick` answers, and neighbours share theirs exactly.
    """
    return finish(exporting(path, objects, camera, size, alpha, tolerance, by, backfaces))


def exporting(
    path: str | PathLike[str],
    objects: Collection | Sequence[Object] | None,
    camera: Object | None,
    size: tuple[int, int] | None,
    alpha: float | None,
    tolerance: float,
    by: str,
    backfaces: bool,
) -> Job[Path]:
    target = resolve(path)
    if (suffix := target.suffix.lower()) not in WRITERS:
        raise FlatworkError(Message("Click shapes are written as .svg or .json, and '{}' is neither.", target.name))
    per_face = choice("by", by, ("OBJECT", "FACE")) == "FACE"
    tolerance = number("tolerance", tolerance, LEAST_TOLERANCE, MAX_SIDE)
    view = view_of(camera, None, size)
    width, height = (whole("size", side, 1, MAX_SIDE) for side in view.size)
    density = _density(width * height, tolerance)
    files.check_free([target], overwrite=True)
    labeller = _Labeller(prepared(view, objects, alpha, as_rendered=True), alpha, backfaces, per_face)

    found = yield from _polygons(labeller, (width, height), density, tolerance)
    shapes = yield from _shapes(labeller.things, found, with_convex=suffix == ".json")
    files.write({target: WRITERS[suffix](shapes, (width, height))})
    return target


def _density(pixel_count: int, tolerance: float) -> int:
    """How many samples a tolerance takes along each side of a pixel."""
    density = 2 ** max(ceil(np.log2(1 / tolerance)), 0)
    if pixel_count * density**2 > MAX_SAMPLES:
        raise FlatworkError(
            Message(
                "That takes more than the limit of {:,} samples. Use a smaller size or a wider tolerance.", MAX_SAMPLES
            )
        )
    return density


def _shapes(things: dict[Thing, int], found: dict[int, list[Polygon]], with_convex: bool) -> Job[list[ClickShape]]:
    """One for each thing whose label has polygons."""
    shapes: list[ClickShape] = []
    for thing, label in sorted(things.items()):
        yield 0.9 + 0.1 * len(shapes) / max(len(found), 1)
        if polygons := found.get(label):
            convex = [part for polygon in polygons for part in _convex(polygon)] if with_convex else []
            shapes.append(ClickShape(*thing, [[ring.tolist() for ring in own] for own in polygons], convex))
    return shapes


def _polygons(
    labeller: "_Labeller", size: tuple[int, int], density: int, tolerance: float
) -> Job[dict[int, list[Polygon]]]:
    """Those of each label, in pixels, from `density` samples along each side of a pixel."""
    width, height = size
    labels = np.empty((height * density, width * density), np.int32)
    for rows, samples in bands(width * density, height * density, SAMPLES_AT_ONCE):
        yield 0.7 * rows.start / len(labels)
        labels[rows] = labeller.at(samples / density).reshape(-1, width * density)
    if not labeller.things:
        raise FlatworkError(NOTHING_IN_VIEW)
    borders = borders_of(labels, lambda points: labeller.at(np.column_stack([points.real, points.imag]) / density))
    yield 0.8
    borders = replace(borders, places=np.round(borders.places * FINENESS) / FINENESS)
    kept = thinned(borders, FOR_THINNING * tolerance * density)
    return polygons_of(replace(borders, places=borders.places / density), kept)


class _Labeller:
    """Numbers things as they are met."""

    def __init__(self, picker: Picker, alpha: float | None, backfaces: bool, per_face: bool) -> None:
        self.picker = picker
        self._options = (alpha, backfaces)
        self._per_face = per_face
        self.things: dict[Thing, int] = {}

    def at(self, pixels: Floats) -> Ints:
        labels = np.full(len(pixels), -1)
        for pixel, found in self.picker.nearest(pixels, *self._options):
            for piece, rows in self.picker.by_piece(found):
                name = piece.owner.name
                if self._per_face:
                    faces, which = np.unique(piece.shape.faces[found.triangle[rows]], return_inverse=True)
                    own = np.array([self._label((name, (piece.instance, face))) for face in faces.tolist()])[which]
                else:
                    own = self._label((name, None))
                labels[pixel[rows]] = own
        if len(self.things) > MAX_SHAPES:
            raise FlatworkError(
                Message("More than the limit of {:,} shapes show. Export by object instead.", MAX_SHAPES)
            )
        return labels

    def _label(self, thing: Thing) -> int:
        return self.things.setdefault(thing, len(self.things))


def _convex(polygon: Polygon) -> list[list[complex]]:
    edges: Complexes = np.concatenate([np.column_stack([ring, np.roll(ring, -1)]) for ring in polygon])
    found = triangles.triangles_between(edges)
    return convex_parts(found[winding.encloses(edges, found.mean(axis=1))])
