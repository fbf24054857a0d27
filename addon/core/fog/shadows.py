"""Eyes, and the canvas on which polygons and shadows around them become spans of texels.

This is a scanline rasteriser that samples at texel centres. A polygon is filled from the crossings of its edges with
each row: an edge that runs down opens a span, and one that runs up closes it. A wall's shadow is convex, and is cut
from its three half-planes (`scanlines.py`). Points are complex numbers, counted from the eye.

NumPy takes several eyes in little more time than one, so a canvas has a sheet of texels for each, and every shape
comes with an `eye_id` that tells its sheet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import pi

import numpy as np

from ..arrays import Complexes, Floats, Ints, batches, items
from ..geometry import TINY, as_complex
from .scanlines import Rows, inside, left_of
from .texels import Spans, Texels
from .tolerances import ANGLE_SLACK, TEXEL_SLACK

# Texels in one pass: few enough to stay in the processor's cache.
TEXELS_AT_ONCE = 1 << 15
# As a share of the range. A centre at the very range is in it, whatever the last bits of its distance.
RANGE_SLACK = 1e-12
# All that is outside a cone is the shadow of this many walls around the eye, so that each spans well under half a turn.
BLINKERS = 3
# In texels: how far from the eye those walls end, which is too close for a centre to lie before them.
BLINKER_DISTANCE = 1e-6


@dataclass(frozen=True)
class Eye:
    """A viewer in the plane's frame."""

    x: float
    y: float
    z: float
    sight_range: float
    heading: float = 0.0
    cone: float = 2 * pi
    height: float = 0.0  # above its feet
    dark_range: float = 0.0  # how far it sees without light
    lens: tuple[float, ...] = ()  # a camera's 16 numbers (`lens.py`)

    @property
    def place(self) -> Floats:
        return np.array([self.x, self.y, self.z])

    @property
    def is_open(self) -> bool:
        """Whether it can see anything at all."""
        return self.sight_range > 0 and self.cone > 0


class Canvas:
    """A sheet of texels for each of some eyes, numbered one sheet after another."""

    def __init__(self, texels: Texels, eyes: Sequence[Eye]) -> None:
        self.texels = texels
        self.eyes = eyes
        self.x, self.y, sight_range = np.array([(eye.x, eye.y, eye.sight_range) for eye in eyes], float).T
        beyond_map = np.hypot(np.abs(self.x) + texels.size[0], np.abs(self.y) + texels.size[1])
        # Each eye's range, cut down to what can matter on the map, and so finite.
        self.reach: Floats = np.minimum(sight_range, beyond_map) * (1 + RANGE_SLACK)
        self._sheet_size = texels.count + 1  # with a spare texel, so that no span runs from one sheet into the next

    def rows(self, low: Floats, high: Floats, eye_id: Ints | int = 0) -> Rows:
        """For each shape, the rows in range whose centres lie from low to high, both included."""
        reach = self.reach[eye_id]
        eye_y = self.y[eye_id]
        first = self.texels.first_from(np.maximum(low, -reach) + eye_y, axis=1)
        stop = self.texels.first_after(np.minimum(high, reach) + eye_y, axis=1)
        return self._rows(first, np.maximum(stop - first, 0), eye_id + np.zeros_like(first))

    def _rows(self, first: Ints, counts: Ints, eye_id: Ints) -> Rows:
        row = items(first, counts)
        eye_x, eye_y, reach = np.array([self.x, self.y, self.reach])[:, eye_id].repeat(counts, axis=1)
        sheet_start = eye_id.astype(np.int64) * self._sheet_size  # large maps number their texels past 32 bits
        first_texel = row * self.texels.columns + sheet_start.repeat(counts)
        y = (row + 0.5) * self.texels.step[1] - eye_y
        return Rows(counts, first_texel, y, eye_x, reach)

    def spans(self, rows: Rows, left: Floats, right: Floats) -> Spans:
        """One span a row, perhaps empty: the texels whose centres lie from left to right, both included."""
        start = self.texels.first_from(left + rows.eye_x, axis=0)
        stop = self.texels.first_after(right + rows.eye_x, axis=0)
        return Spans(rows.first_texel + start, rows.first_texel + stop)

    def in_range(self) -> Spans:
        """All that is within range of the first eye."""
        rows = self.rows(-self.reach[:1], self.reach[:1])
        return Spans.union([self.spans(rows, -rows.half_chord, rows.half_chord)])

    def by_eye(self, spans: Spans) -> list[Spans]:
        """Sorted spans, as each eye's own."""
        sheet_starts = self._sheet_size * np.arange(len(self.eyes) + 1, dtype=np.int64)
        bounds = spans.start.searchsorted(sheet_starts).tolist()
        result: list[Spans] = []
        for eye_id, (first, stop) in enumerate(pairwise(bounds)):
            sheet_start = eye_id * self._sheet_size
            result.append(Spans(spans.start[first:stop] - sheet_start, spans.stop[first:stop] - sheet_start))
        return result

    def raster(self, rows: Rows, spans: Spans, planes: Floats) -> Iterator[tuple[Ints, Floats]]:
        """In batches, the texels within range of shapes' spans, and A x + B y + C there. `planes` is (3, N)."""
        half_chord = rows.half_chord
        in_range = self.spans(rows, -half_chord, half_chord)
        start = np.maximum(spans.start, in_range.start)
        counts = np.maximum(np.minimum(spans.stop, in_range.stop) - start, 0)
        step = self.texels.step[0]
        a, b, c = rows.spread(planes)
        at_start = a * ((start - rows.first_texel + 0.5) * step - rows.eye_x) + b * rows.y + c
        for part in batches(counts, TEXELS_AT_ONCE):
            sizes = counts[part]
            along = items(np.zeros_like(sizes), sizes)
            texel = start[part].repeat(sizes) + along
            yield texel, at_start[part].repeat(sizes) + (a[part] * step).repeat(sizes) * along

    def fill(self, start: Complexes, end: Complexes, eye_id: Ints) -> Spans:
        """What is in range, in the cone, and in each eye's polygon, whose edges run counter-clockwise."""
        result = self._in_polygons(start, end, eye_id)
        narrow = [number for number, eye in enumerate(self.eyes) if eye.cone < 2 * pi - ANGLE_SLACK]
        return result.without(self._outside_cones(narrow)) if narrow else result

    def _in_polygons(self, start: Complexes, end: Complexes, eye_id: Ints) -> Spans:
        # An edge has its lower row but not its upper one, so a row through a corner is still opened and closed alike.
        start_row = self._row_from(start.imag, eye_id)
        end_row = self._row_from(end.imag, eye_id)
        rows = self._rows(np.minimum(start_row, end_row), np.abs(end_row - start_row), eye_id)
        along = end - start
        slope = along.real / np.where(end_row == start_row, 1, along.imag)
        x, y, slope = rows.spread(np.array([start.real, start.imag, slope]))
        crossing = x + (rows.y - y) * slope
        half_chord = rows.half_chord
        crossing = np.minimum(np.maximum(crossing, -half_chord), half_chord)
        texel = rows.first_texel + self.texels.first_from(crossing + rows.eye_x, axis=0)
        closes = rows.spread(end_row > start_row)
        return Spans.between(texel[~closes], texel[closes])

    def _row_from(self, y: Floats, eye_id: Ints) -> Ints:
        """The first row at or above each y, once that is brought into range."""
        reach = self.reach[eye_id]
        return self.texels.first_from(np.clip(y, -reach, reach) + self.y[eye_id], axis=1)

    def _outside_cones(self, narrow: list[int]) -> Spans:
        """What the eyes with these numbers have their backs to."""
        heading, cone = np.array([(self.eyes[number].heading, self.eyes[number].cone) for number in narrow], float).T
        angles: Floats = heading + cone / 2 + (2 * pi - cone) * np.arange(BLINKERS + 1)[:, None] / BLINKERS
        directions = np.stack([np.cos(angles), np.sin(angles)], axis=2)
        posts = as_complex(directions * self.texels.step.min() * BLINKER_DISTANCE)
        eye_id = np.tile(narrow, BLINKERS)
        return self.behind(posts[:-1].ravel(), posts[1:].ravel(), self.reach[eye_id], eye_id)[1]

    def behind(self, start: Complexes, end: Complexes, distance: Floats, eye_id: Ints | int = 0) -> tuple[Rows, Spans]:
        """The shadows, at least to `distance` from the eye, of walls that run counter-clockwise about it."""
        rows = self.rows(*self.shadow_extent(start, end, distance), eye_id)
        eye = 0 * start
        # Left of the ray through the start, right of the ray through the end, and beyond the wall.
        half_planes = left_of(np.array([eye, end, end]), np.array([start, eye, start]))
        return rows, self.spans(rows, *inside(half_planes, rows))

    def shadow_extent(self, start: Complexes, end: Complexes, distance: Floats) -> tuple[Floats, Floats]:
        """The least and greatest y that those shadows have."""
        ends = np.array([start, end])
        thrown_y = ends.imag * distance / np.maximum(np.abs(ends), TINY)
        corner_y = np.concatenate([ends.imag, thrown_y])
        # The far side of a shadow is an arc. Where that crosses the y axis, it goes further than its corners.
        crosses_below = (start.real <= 0) & (end.real >= 0)
        crosses_above = (start.real >= 0) & (end.real <= 0)
        low = np.where(crosses_below, -distance, corner_y.min(axis=0))
        high = np.where(crosses_above, distance, corner_y.max(axis=0))
        slack = self.texels.step[1] * TEXEL_SLACK
        return low - slack, high + slack
