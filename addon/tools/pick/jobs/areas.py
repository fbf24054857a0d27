"""Picking over an area of the frame: what shows within a box or a lasso, and the silhouette of one object."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ....core.arrays import Bools, Floats, Ints
from ....core.grid import Grid, Outlines
from ....core.tracing import trace, winding
from ....host import triangles
from .picker import Picker

# A first look at an area takes this many samples, and a closer one at what that missed takes these.
FIRST_SAMPLES = 40_000
CLOSER_SAMPLES = 600_000
# In pixels: the closer look takes every pixel of what is narrower than this.
SMALL = 16
# In samples: how far a silhouette's outline may stand off.
SMOOTHING = 1.2
# With more faces than this in the way, a silhouette would keep the pointer waiting.
MOST_FACES = 50_000
# The silhouette of an instancer with more instances than this is that of the one under the pointer.
MOST_INSTANCES = 64


@dataclass(frozen=True, eq=False)
class Silhouette:
    """In pixels."""

    triangles: Floats  # (N, 3, 2)
    border: Floats  # (N, 2, 2)


def _samples(picker: Picker, box: Floats, most: int) -> tuple[Floats, float]:
    """(H, W, 2) points over the part of a box that is in the frame, and their spacing. At best, the pixels' centres."""
    low, high = np.floor(box[:2].clip(0, picker.screen.view.size)), np.ceil(box[2:].clip(0, picker.screen.view.size))
    step = max(1.0, sqrt(np.maximum(high - low, 0).prod() / most))
    columns, rows = (np.arange(start + step / 2, stop, step) for start, stop in zip(low, high))
    return np.stack(np.meshgrid(columns, rows), axis=-1), step


def shown_within(
    picker: Picker, outline: Floats, alpha: float, backfaces: bool, by_face: bool
) -> list[tuple[str, int]]:
    """The names, with a face or -1, of what is in front somewhere within (N, 2) points."""
    box = np.concatenate([outline.min(axis=0), outline.max(axis=0)])
    grid = Grid(Outlines.from_corners(outline[None]))
    found: dict[tuple[str, int], None] = {}
    is_seen = np.zeros(len(picker.stock.faces), np.bool_)

    def look(points: Floats) -> None:
        for _, hits in picker.nearest(points[grid.highest(points) >= 0], alpha, backfaces):
            is_seen[hits.part] = True
            for piece, rows in picker.by_piece(hits):
                faces = np.unique(piece.shape.faces[hits.triangle[rows]]).tolist() if by_face else [-1]
                found.update(dict.fromkeys((piece.owner.name, face) for face in faces))

    points, step = _samples(picker, box, CLOSER_SAMPLES if by_face else FIRST_SAMPLES)
    look(points.reshape(-1, 2))
    if step > 1 and not by_face:
        missed = picker.stock.allowed(np.flatnonzero(~is_seen & (picker.stock.faces > 0) & picker.boxes.touching(box)))
        missed = [item for item in missed.tolist() if (picker.stock.catalogue.owner_of(item).name, -1) not in found]
        if missed:
            look(_within_boxes(picker, box, np.array(missed)))
    return list(found)


def _within_boxes(picker: Picker, box: Floats, items: Ints) -> Floats:
    """The pixels of a box that lie in some items' boxes. If those are too many, large boxes have only every few."""
    points, _ = _samples(picker, box, np.iinfo(np.int32).max)
    corner = points[0, 0] - 0.5
    in_small = np.zeros(points.shape[:2], np.bool_)
    in_large = in_small.copy()
    spans = (picker.boxes.pixels[:, items].T - np.tile(corner, 2)).clip(0, max(points.shape)).astype(np.int64)
    for left, bottom, right, top in spans.tolist():
        (in_small if min(right - left, top - bottom) < SMALL else in_large)[bottom : top + 1, left : right + 1] = True
    every = int(sqrt(in_large.sum() / CLOSER_SAMPLES)) + 1
    in_small[::every, ::every] |= in_large[::every, ::every]
    return points[in_small]


def silhouette(picker: Picker, item: int, alpha: float, backfaces: bool, is_covered: bool) -> Silhouette | None:
    """Of an item's object, less what is in front if it `is_covered`. None if it has too many faces."""
    faces = picker.stock.faces
    own: Bools = picker.stock.catalogue.items_of(picker.stock.catalogue.owner_of(item)) & (faces > 0)
    if own.sum() > MOST_INSTANCES:
        own = np.arange(len(own)) == item
    if faces[own].sum() > MOST_FACES:
        return None
    boxes = picker.boxes.pixels[:, own]
    box = np.concatenate([boxes[:2].min(axis=1), boxes[2:].max(axis=1)])
    rivals = picker.boxes.touching(box) & (
        (picker.boxes.depths[0] <= picker.boxes.depths[1, own].max()) | picker.is_lifted()
    )
    among = own | rivals if is_covered and faces[rivals].sum() <= MOST_FACES else own

    points, step = _samples(picker, box, FIRST_SAMPLES)
    mask = np.zeros(points.shape[:2], np.bool_)
    for pixel, hits in picker.nearest(points.reshape(-1, 2), alpha, backfaces, among):
        mask.flat[pixel] = own[hits.part]
    edges = trace(mask, SMOOTHING).edges if mask.any() else np.empty((0, 2), np.complex128)
    filled = triangles.triangles_between(edges)
    filled = filled[winding.encloses(edges, filled.mean(axis=1))]
    corner = points[0, 0] - step / 2 if mask.size else np.zeros(2)
    return Silhouette(*(corner + step * np.stack([own.real, own.imag], axis=-1) for own in (filled, edges)))
