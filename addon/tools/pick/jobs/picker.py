"""The scene as a view shows it, kept between queries.

At first only the boxes of objects and instances are projected. A query then reads those whose boxes it touches and puts
them on the screen, and of a large mesh only the clusters of triangles that it touches.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object

from ....core.arrays import Bools, Floats, Ints, gather, marked, run_starts
from ....core.pick.boxes import Boxes, Clusters, ScreenBoxes
from ....core.pick.crossings import Crossings
from ....core.pick.patches import FEW_TRIANGLES
from ....core.pick.projection import FAR, NEAR, View
from ....core.pick.screen import MANY_PIXELS, Part, Screen
from ....host.alphas import Alphas
from ....host.caches import Kept
from ....host.evaluated import Piece, Reader, Shape
from . import empties, textures
from .stock import Rules, Stock

# Blending opaque texels must pass a threshold of 1.
ALPHA_ROUNDING = 1e-6
# What lies within this many pixels of a query is put on the screen with it, so that a moving pointer seldom waits.
REACH = 12
# A scene of no more items than this, and of few triangles, is put there whole.
FEW_ITEMS = 128
# A pointer that has wandered over this many parts leaves them behind.
MOST_PARTS = 1_024


@dataclass(frozen=True, eq=False)
class Hits:
    """One row for each pixel, with -1 and NaN for a miss."""

    objects: list[Object]
    object_index: Ints
    instance: Ints  # counted within the object; -1 for its own geometry
    face: Ints
    location: Floats
    uv: Floats


class Picker:
    """Call `read` for each change to the scene, and then `look`. A crossing's part is its item in the `stock`."""

    stock: Stock
    screen: Screen
    boxes: ScreenBoxes  # of the items

    def __init__(self) -> None:
        self._reader = Reader(for_picking=True)
        self._clusters: WeakKeyDictionary[Shape, Clusters] = WeakKeyDictionary()
        self.alphas = Alphas()

    def read(self, rules: Rules, alphas: Alphas | None = None) -> None:
        self.stock = Stock(self._reader, rules)
        self.alphas = alphas or Alphas()

    def look(self, view: View, shape: tuple[int, int] | None = None) -> None:
        """Only the pieces that changed are projected and indexed again, if the view has not."""
        if not (hasattr(self, "screen") and self.screen.view.same_as(view) and self.screen.shape == shape):
            self.screen = Screen(view, shape)
        with np.errstate(invalid="ignore"):
            self.boxes = self.stock.boxes.seen(view)
        self.boxes.pixels[:, self.stock.is_edited] = np.array([[-np.inf], [-np.inf], [np.inf], [np.inf]])
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._parts: dict[Hashable, Part] = {}
        self._waiting: Bools = self.stock.faces > 0  # items of which something may yet have to go on the screen
        self._waiting_clusters: dict[int, tuple[ScreenBoxes, Bools]] = {}
        self._covered: list[float] | None = None
        self._is_shown = False

    def piece(self, item: int) -> Piece:
        return self.stock.pieces[item]

    def is_lifted(self) -> Bools:
        """Which items a viewport draws in front of all others, as far as they have been read."""
        return marked(
            len(self._waiting), np.array([own.place for own in self._parts.values() if own.nearer > 0], np.int64)
        )

    def cover(self, pixels: Floats, among: Bools | None = None) -> None:
        """Put on the screen all that (N, 2) pixels may hit, or only that `among` some items."""
        axes = np.ascontiguousarray(pixels.T)
        box = np.concatenate([np.fmin.reduce(axes, 1, initial=np.inf), np.fmax.reduce(axes, 1, initial=-np.inf)])
        if (own := self._covered) and own[0] <= box[0] and own[1] <= box[1] and own[2] >= box[2] and own[3] >= box[3]:
            return
        if len(self._parts) > MOST_PARTS and len(pixels) == 1:
            self._start_afresh()
        faces = self.stock.faces
        if self.screen.shape or (np.count_nonzero(faces) <= FEW_ITEMS and 2 * faces.sum() <= FEW_TRIANGLES):
            box, among = np.array([-np.inf, -np.inf, np.inf, np.inf]), None
        box += np.array([-REACH, -REACH, REACH, REACH])

        count = len(self._parts)
        items = np.flatnonzero(self._waiting & self.boxes.touching(box) & (True if among is None else among))
        self._waiting[items] = False
        try:
            self.stock.read(items := self.stock.allowed(items))
        except Exception:
            self._start_afresh()  # so that the next query is refused too
            raise
        for item in items.tolist():
            self._add(item, box, is_bulk=len(pixels) >= MANY_PIXELS and among is None)
        if len(self._parts) > count or not self._is_shown:
            self.screen.show(self._parts)
        self._is_shown = True
        self._covered = box.tolist() if among is None else self._covered

    def _add(self, item: int, box: Floats, is_bulk: bool) -> None:
        piece = self.piece(item)
        shape, view = piece.shape, self.screen.view
        if not len(shape.triangles) or (
            piece.source.type == "EMPTY" and not empties.shows_in(view, piece.source, piece.matrix)
        ):
            return
        key = (piece.owner.session_uid, piece.instance, id(shape))
        nearer = empties.tier_of(piece.owner, piece.source) * _depth_range(view) if self.stock.rules.in_viewport else 0
        if item not in self._waiting_clusters and (
            is_bulk or len(shape.triangles) <= FEW_TRIANGLES or self.screen.shape
        ):
            self._parts[key] = Part(shape.vertices, shape.triangles, piece.matrix, None, item, nearer)
        elif len(numbers := self._take_clusters(item, box)):
            self._parts[*key, len(self._parts)] = Part(*_alone(shape, numbers), piece.matrix, numbers, item, nearer)

    def _take_clusters(self, item: int, box: Floats) -> Ints:
        """Those triangles of a large mesh that may touch a box of pixels, and are not on the screen yet."""
        piece = self.piece(item)
        if (clusters := self._clusters.get(piece.shape)) is None:
            clusters = self._clusters[piece.shape] = Clusters.of(piece.shape.vertices, piece.shape.triangles)
        if item not in self._waiting_clusters:
            seen = Boxes.of(clusters.low, clusters.high, piece.matrix).seen(self.screen.view)
            self._waiting_clusters[item] = seen, np.ones(len(clusters.low), np.bool_)
        seen, waiting = self._waiting_clusters[item]
        taken = np.flatnonzero(waiting & seen.touching(box))
        waiting[taken] = False
        self._waiting[item] = waiting.any()
        return clusters.triangles(taken)

    def crossings(self, pixels: Floats, alpha: float | None, backfaces: bool) -> Crossings:
        """All that count, under a few pixels."""
        self.cover(pixels)
        return self._counting(self.screen.crossings(pixels), alpha, backfaces)

    def nearest(
        self, pixels: Floats, alpha: float | None, backfaces: bool, among: Bools | None = None
    ) -> Iterator[tuple[Ints, Crossings]]:
        """Strip by strip: the pixels that hit something, and their first crossings."""

        def counting(found: Crossings) -> Crossings:
            found = found if among is None else found.take(np.flatnonzero(among[found.part]))
            return self._counting(found, alpha, backfaces)

        self.cover(pixels, among)
        for strip in self.screen.strips(pixels):
            found = self.screen.nearest(pixels.take(strip, axis=0), counting)
            yield gather(strip, found.pixel), found

    def _counting(self, found: Crossings, alpha: float | None, backfaces: bool) -> Crossings:
        if not backfaces:
            found = found.take(np.flatnonzero(found.front))
        if not alpha:
            return found
        shows = np.ones(len(found.pixel), bool)
        for piece, rows in self.by_piece(found):
            opacity, _ = textures.alpha_at(
                piece, found.triangle[rows], gather(found.weights, rows), found.front[rows], self.alphas
            )
            shows[rows] = opacity >= alpha - ALPHA_ROUNDING
        return found if shows.all() else found.take(np.flatnonzero(shows))

    def hits(self, pixels: Floats, alpha: float | None, backfaces: bool) -> Hits:
        owners = self.stock.owners()
        index_of = {owner: index for index, owner in enumerate(owners)}
        hits = _misses(owners, len(pixels))
        for pixel, found in self.nearest(pixels, alpha, backfaces):
            for piece, rows in self.by_piece(found):
                own = gather(pixel, rows)
                hits.object_index[own] = index_of[piece.owner]
                _describe(hits, own, piece, found, rows)
        return hits

    def by_piece(self, found: Crossings) -> Iterator[tuple[Piece, Ints]]:
        if len(self.stock.pieces) == 1 and len(found.part):
            return iter([(self.piece(int(found.part[0])), np.arange(len(found.part)))])
        rows = found.part.argsort(kind="stable")
        starts = run_starts(found.part[rows])
        return zip(map(self.piece, found.part[rows[starts]].tolist()), np.split(rows, starts[1:]))


def _alone(shape: Shape, numbers: Ints) -> tuple[Floats, Ints]:
    """Some triangles with their vertices. If they are many, leaving the other vertices out is not worth the sort."""
    triangles = shape.triangles[numbers]
    if triangles.size > len(shape.vertices):
        return shape.vertices, triangles
    used, corners = np.unique(triangles, return_inverse=True)
    return shape.vertices[used], corners.reshape(-1, 3)


def _depth_range(view: View) -> float:
    """From the near plane to the far one."""
    near, far = (view.matrix[row] @ np.linalg.inv(view.view) for row in (NEAR, FAR))
    return float(abs(far[3] / far[2] - near[3] / near[2]))


def _misses(objects: list[Object], count: int) -> Hits:
    object_index, instance, face = np.full((3, count), -1)
    return Hits(objects, object_index, instance, face, np.full((count, 3), np.nan), np.full((count, 2), np.nan))


def _describe(hits: Hits, pixel: Ints, piece: Piece, found: Crossings, rows: Ints) -> None:
    """Write some crossings of one piece into the hits of their pixels."""
    triangle = gather(found.triangle, rows)
    hits.instance[pixel] = piece.instance
    hits.face[pixel] = gather(piece.shape.faces, triangle)
    uv = textures.uv_at(piece, triangle, gather(found.weights, rows))
    # Column by column is several times as quick as row by row.
    for column, values in zip((*hits.location.T, *hits.uv.T), (*gather(found.location, rows), *uv.T)):
        column[pixel] = values


# The picker for scripts.
shared = Kept(Picker)
