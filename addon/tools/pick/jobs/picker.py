"""The scene as a view shows it, kept between queries and brought up to date part by part."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats, Ints, gather, run_starts
from ....core.pick.crossings import Crossings
from ....core.pick.projection import View
from ....core.pick.screen import Part, Screen
from ....host.alphas import Alphas
from ....host.caches import Kept
from ....host.evaluated import Piece, Reader
from . import textures

# Blending opaque texels must pass a threshold of 1.
ALPHA_ROUNDING = 1e-6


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
    def __init__(self) -> None:
        self._reader = Reader(for_picking=True)
        self.alphas = Alphas()
        self.pieces: list[Piece] = []
        self.screen: Screen | None = None

    def read(self, wanted: Callable[[Object], bool], shows: Callable[[Piece], bool]) -> None:
        self.pieces = [piece for piece in self._reader.read(wanted) if len(piece.shape.triangles) and shows(piece)]
        self.alphas = Alphas()

    def look(self, view: View, shape: tuple[int, int] | None = None) -> Screen:
        """Project what was last read. Only the pieces that changed are indexed again, if the view has not."""
        if self.screen is None or not self.screen.view.same_as(view) or self.screen.shape != shape:
            self.screen = Screen(view, shape)
        self.screen.show(
            {
                (p.owner.session_uid, p.instance, id(p.shape)): Part(p.shape.vertices, p.shape.triangles, p.matrix)
                for p in self.pieces
            }
        )
        return self.screen

    def crossings(self, pixels: Floats, alpha: float | None, backfaces: bool) -> Crossings:
        assert self.screen is not None
        found = self.screen.crossings(pixels)
        if not backfaces:
            found = found.take(np.flatnonzero(found.front))
        if alpha:
            shows = np.ones(len(found.pixel), bool)
            for piece, rows in self._by_piece(found, np.arange(len(shows))):
                weights = gather(found.weights, rows)
                shows[rows] = (
                    textures.alpha_at(piece, found.triangle[rows], weights, self.alphas) >= alpha - ALPHA_ROUNDING
                )
            found = found.take(np.flatnonzero(shows))
        return found

    def hits(self, pixels: Floats, alpha: float | None, backfaces: bool) -> Hits:
        assert self.screen is not None
        owners = list(dict.fromkeys(piece.owner for piece in self.pieces))
        index_of = {owner: index for index, owner in enumerate(owners)}
        hits = _misses(owners, len(pixels))
        for strip in self.screen.strips(pixels):
            found = self.crossings(pixels.take(strip, axis=0), alpha, backfaces)
            for piece, rows in self._by_piece(found, found.nearest()):
                pixel = gather(strip, gather(found.pixel, rows))
                hits.object_index[pixel] = index_of[piece.owner]
                _describe(hits, pixel, piece, found, rows)
        return hits

    def _by_piece(self, found: Crossings, rows: Ints) -> Iterator[tuple[Piece, Ints]]:
        if len(self.pieces) == 1:
            return iter([(self.pieces[0], rows)])
        rows = rows[found.part[rows].argsort(kind="stable")]
        starts = run_starts(found.part[rows])
        return ((self.pieces[part], own) for part, own in zip(found.part[rows[starts]], np.split(rows, starts[1:])))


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
