"""A level as a virtual tabletop takes it: walls and the outlines of objects as segments, and each door as one."""

import numpy as np

from ..arrays import Floats, offsets
from ..clipping import clip
from ..geometry import cross2, length, lerp, unit
from .bodies import Body, Things
from .layout import Layout
from .loops import PROBE, polygon_index

# A door's end is drawn on to a wall that is within this share of its length, as a leaf hangs clear of its frame.
DOOR_GAP = 0.1
# A door's direction is the one that most of this many longest edges have, to within this sine.
LONGEST_EDGES = 256
PARALLEL = 1e-3


def outlines(layout: Layout, *kinds: str) -> Floats:
    """(N, 2, 2): the cross-section of the bodies of some kinds, less what is buried where they overlap."""
    storey = layout.cut([body for body in layout.bodies if body.blocks and body.kind in kinds])
    walls = storey.from_outside.walls.ends
    solids = storey.solid_outlines
    if not len(solids.ends) or not len(walls):
        return walls
    grid, _ = polygon_index(solids, solids.piece)
    along = walls[:, 1] - walls[:, 0]
    aside = unit(along)[:, ::-1] * (1, -1) * (PROBE * layout.rounding)
    probes = [walls[:, 0] + share * along + side * aside for share in np.linspace(0, 1, 9) for side in (-1, 1)]
    is_buried = (grid.highest(np.concatenate(probes)).reshape(-1, len(walls)) >= 0).all(axis=0)
    return walls[~is_buried]


def portals(layout: Layout, walls: Floats) -> list[tuple[Floats, bool]]:
    """The (2, 2) ends of each door and window, and whether it blocks sight."""
    found: list[tuple[Floats, bool]] = []
    for blocks in (True, False):
        bodies = [body for body in layout.bodies if body.kind in ("DOOR", "WINDOW") and body.blocks == blocks]
        found += [(ends, blocks) for ends in _centre_lines(bodies, layout.rounding, walls)]
    return found


def _centre_lines(bodies: list[Body], rounding: float, walls: Floats) -> list[Floats]:
    things = Things(bodies, rounding)
    mesh = things.mesh
    edges = np.concatenate([mesh.sides, mesh.loose_edges])
    lines: list[Floats] = []
    for thing in range(things.count):
        segments = mesh.vertices[edges[things.of_vertex[edges[:, 0]] == thing], :2]
        if length(segments[:, 1] - segments[:, 0]).max(initial=0) > rounding:
            ends = _through_middle(segments)
            has_faces = (things.of_vertex[mesh.triangles[:, 0]] == thing).any()
            lines.append(_drawn_to(walls, ends) if has_faces else ends)
    return lines


def _through_middle(segments: Floats) -> Floats:
    """The line through some (N, 2, 2) edges, along which the long ones run. A handle's short ones do not turn it."""
    along = segments[:, 1] - segments[:, 0]
    longest = along[np.argsort(-length(along))[:LONGEST_EDGES]]
    longest = longest[length(longest) > 0]
    is_parallel = np.abs(cross2(unit(longest)[:, None], unit(longest))) < PARALLEL
    direction = unit(longest[(is_parallel @ length(longest) ** 2).argmax()])
    points = segments.reshape(-1, 2)
    across = cross2(direction, points)
    ahead = points @ direction
    middle = (across.min() + across.max()) / 2 * direction[::-1] * (-1, 1)
    return middle + np.outer([ahead.min(), ahead.max()], direction)


def _drawn_to(walls: Floats, ends: Floats) -> Floats:
    """The line, gone straight on at each end to a wall that is close."""
    along = ends[1] - ends[0]
    aside = cross2(along, walls - ends[0])
    crosses = (aside[:, 0] * aside[:, 1] <= 0) & (aside[:, 0] != aside[:, 1])
    met = lerp(walls[crosses, 0], walls[crosses, 1], aside[crosses, 0] / (aside[crosses, 0] - aside[crosses, 1]))
    shares = (met - ends[0]) @ along / (along @ along)
    start = max(shares[(shares <= 0) & (shares >= -DOOR_GAP)], default=0)
    end = min(shares[(shares >= 1) & (shares <= 1 + DOOR_GAP)], default=1)
    return ends[0] + np.outer([start, end], along)


def cropped(segments: Floats, size: Floats) -> Floats:
    """The parts of (N, 2, 2) segments from the origin to `size`. Foundry drops a wall whose ends are both outside."""
    for axis, sign, limit in ((0, 1, 0), (1, 1, 0), (0, -1, size[0]), (1, -1, size[1])):
        points = segments.reshape(-1, 2)
        # As a polygon of two corners, a segment is cut twice at the same point, so its first two corners may be one.
        points, sizes = clip(points, np.full(len(segments), 2), sign * (points[:, axis] - limit), keep_touching=True)
        first = offsets(sizes)[:-1][sizes >= 2]
        sizes = sizes[sizes >= 2]
        is_repeated = (points[first] == points[first + 1]).all(axis=1)
        segments = np.stack([points[first], points[np.where(is_repeated, first + sizes - 1, first + 1)]], axis=1)
    return segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]
