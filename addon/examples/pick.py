"""A map of concave regions under a ring. A trail of clicks is picked, and what it hits is lit."""

from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Object

from .. import api
from ..core.arrays import Floats, Ints
from . import art
from .stage import paint, shape

COLUMNS = 7
ROWS = 5
STEPS = 12
HALF_WIDTH = 5.6
HALF_HEIGHT = 3.9


def _regions() -> list[Floats]:
    """A lattice whose borders wind, so that every region is concave."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    ring = np.concatenate([np.linspace(a, b, STEPS, endpoint=False) for a, b in pairwise(square)])
    rings = []
    for column, row in np.ndindex(COLUMNS, ROWS):
        x, y = ((ring + np.array([column - COLUMNS / 2, row - ROWS / 2])) * (1.45, 1.35)).T
        x = x + 0.22 * np.sin(1.9 * y + x) + 0.06 * np.sin(7 * y)
        rings.append(np.stack([x, y + 0.2 * np.sin(1.6 * x) + 0.06 * np.sin(6 * x + y)], axis=1))
    return rings


def build() -> Object:
    rings = _regions()
    regions: Any = shape("Regions", rings, paint("2d3563", lit=False))
    for colour in ("39447c", "465496", art.TEAL, "5fd3b4"):
        regions.data.materials.append(paint(colour, lit=False))
    ring: Any = api.add_disc(
        art.gradient(art.CORAL, art.GOLD),
        shape="RING",
        radius=1.25,
        width=0.45,
        name="Ring",
        location=(1.1, 0.75, 0.05),
    )
    ring.flatwork_disc.segments = 96

    # Seen from straight above, with one pixel to the unit.
    x = np.linspace(-5.35, 5.35, 36)
    clicks = np.stack([x, 1.7 * np.sin(0.62 * x - 0.25)], axis=1)
    above = (np.eye(4), np.diag([1 / HALF_WIDTH, 1 / HALF_HEIGHT, -0.1, 1]))
    half = np.array([HALF_WIDTH, HALF_HEIGHT])
    hits = api.pick(clicks + half, view=above, size=2 * half, objects=[regions, ring])  # pyright: ignore[reportArgumentType]
    on_map = hits.object_index == hits.objects.index(regions)
    _light(regions, hits.face[on_map])
    _mark("Map Hits", clicks[on_map], art.CREAM)
    _mark("Ring Hits", clicks[~on_map & (hits.face >= 0)], art.INK)
    _mark("Misses", clicks[hits.face < 0], art.CORAL)
    return regions


def _light(regions: Any, faces: Ints) -> None:
    """Give some faces the two bright materials, and the others the three dim ones."""
    lit = np.isin(np.arange(COLUMNS * ROWS), faces)
    column, row = np.divmod(np.arange(COLUMNS * ROWS), ROWS)
    regions.data.polygons.foreach_set(
        "material_index", np.where(lit, 3 + (column + row) % 2, (column + 2 * row) % 3).tolist()
    )


def _mark(name: str, clicks: Floats, colour: str) -> None:
    if len(clicks):
        angles = np.arange(16) * np.pi / 8
        dot = 0.075 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        marks = shape(name, list(clicks[:, None] + dot), paint(colour, lit=False))
        marks.location.z = 0.1
        marks.hide_select = True
