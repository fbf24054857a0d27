"""Each label's polygons, from its rings: an outer ring and the holes in it, none of which touches itself."""

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, offsets, owners
from ..grid import Grid, Outlines
from .borders import Borders
from .rings import Rings, cross

Polygon = list[Complexes]  # counter-clockwise, and then its holes, clockwise


def polygons_of(borders: Borders, kept: Bools) -> dict[int, list[Polygon]]:
    """For each label from 0 up."""
    is_kept = kept[borders.nodes]
    sizes = np.bincount(owners(borders.sizes)[is_kept], minlength=len(borders.sizes))
    rings = zip(borders.labels.tolist(), np.split(borders.nodes[is_kept], offsets(sizes)[1:-1]))
    loops = [(label, loop) for label, ring in rings if label >= 0 for loop in _loops(ring.tolist())]
    if not loops:
        return {}
    labels = np.array([label for label, _ in loops])
    points = [borders.places[loop] for _, loop in loops]
    every = Rings(np.concatenate(points), np.array([len(own) for own in points]))
    areas: Floats = np.bincount(every.ring, cross(*every.edges.T))

    polygons = {outer: [points[outer]] for outer in np.flatnonzero(areas > 0).tolist()}
    for hole, outer in _holes_with_outers(every, areas, labels):
        polygons[outer].append(points[hole])
    result: dict[int, list[Polygon]] = {}
    for outer, polygon in polygons.items():
        result.setdefault(int(labels[outer]), []).append(polygon)
    return result


def _loops(ring: list[int]) -> list[list[int]]:
    """A ring that passes a node twice is parted there."""
    found: list[list[int]] = []
    path: dict[int, None] = {}
    for node in ring:
        if node in path:
            loop = [path.popitem()[0]]
            while loop[-1] != node:
                loop.append(path.popitem()[0])
            found.append(loop[::-1])
        path[node] = None
    return [loop for loop in (*found, list(path)) if len(loop) >= 3]


def _holes_with_outers(rings: Rings, areas: Floats, labels: Ints) -> list[tuple[int, int]]:
    """A hole is in the smallest outer ring of its label that holds the middle of its first edge."""
    holes = np.flatnonzero(areas < 0)
    if not len(holes):
        return []
    probes = rings.edges[rings.starts[holes]].mean(axis=1)
    outlines = Outlines.from_rings(np.column_stack([rings.points.real, rings.points.imag]), rings.starts, rings.starts)
    probe, ring = Grid(outlines).pairs(np.column_stack([probes.real, probes.imag]))
    fits = np.flatnonzero((areas[ring] > 0) & (labels[ring] == labels[holes[probe]]))
    from_largest = fits[np.argsort(-areas[ring[fits]])]
    return list(dict(zip(holes[probe[from_largest]].tolist(), ring[from_largest].tolist())).items())
