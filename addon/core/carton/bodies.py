"""The bodies that a net's panels could make.

A *tube* is a row of panels that closes into a ring. Its corners are all alike if that closes it. Else, if it has a glue
flap, they lie on a circle, which is the roomiest way to close any row. A *tray* is one panel with its neighbours as
walls. They stand upright, or lean so that their sides meet, which the law of cosines on a sphere gives for each corner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from math import acos, cos, pi, radians, sin

import numpy as np

from ..arrays import Floats
from ..geometry import cross2, length, unit
from .net import Hinge, Net

# So many of the largest panels are tried as a tray's base, and of the largest rows as a tube.
MOST_BASES = 3
MOST_ROWS = 3
# A row may have this many panels at either end that are not walls.
MOST_TRIMMED = 2
# A row goes on across a panel if the next hinge turns by less than this, as it does in a tapered cup.
TAPER = radians(40)
# A ring closes if it misses by less than this share of its mean wall.
CLOSES = 0.06
# The panel at an end of a row is a glue flap if it is narrower than this share of the one that it would lie on.
GLUE_FLAP = 0.6
# Two walls' sides can meet if their lengths differ by less than this share.
SAME_SIDE = 0.05
# Walls that lean by less than this are upright.
UPRIGHT = radians(1.5)
# Allowances for the board put a flap at most this share of the body's diagonal from its face.
SLACK = 0.025
# Faces whose normals have a greater cosine are one face. A side is open if no wall's cosine with it is above OPEN.
SAME_FACE = 1 - 1e-5
OPEN = 0.6
# A body's score counts for this much if the same drawing could as well be of a plainer one.
LEANING, IRREGULAR, OPEN_SIDED = 0.97, 0.65, 0.6


@dataclass(frozen=True, eq=False)
class Body:
    """In the frame of the net, in which the `root` panel stays. The carton is behind it."""

    root: int
    turns: dict[int, float]  # by flap, for each of its other panels
    places: dict[int, Floats]  # the 4 x 4 transform of each of its panels
    normals: Floats  # (F, 3): out of each face
    distances: Floats
    is_opening: list[bool]  # per face: whether it is left for flaps to close
    slack: float
    is_tube: bool
    weight: float


def bodies_of(net: Net) -> Iterator[Body]:
    for row in _rows(net):
        yield from _tubes(net, row)
    by_area: list[int] = np.argsort(-net.areas, kind="stable").tolist()
    # The base of a deep tray is no large panel, but has the most walls.
    by_walls = sorted(by_area, key=lambda panel: -len(net.hinges[panel]))
    for base in dict.fromkeys([*by_walls[:MOST_BASES], *by_area[:MOST_BASES]]):
        yield from _trays(net, base)


def _placed(net: Net, root: int, turns: dict[int, float]) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """Each panel's transform, and where its outline's points are."""
    places: dict[int, Floats] = {root: np.eye(4)}
    found = [hinge for hinge in net.hinges[root] if hinge.flap in turns]
    for hinge in found:
        places[hinge.flap] = places[hinge.base] @ hinge.turned(turns[hinge.flap])
        found += [own for own in net.beyond(hinge) if own.flap in turns]
    return places, {panel: placed(place, net.points(panel)) for panel, place in places.items()}


def placed(place: Floats, points: Floats) -> Floats:
    """Where (..., 2) points of the net are in space."""
    return points @ place[:3, :2].T + place[:3, 3]


def _body(
    root: int,
    turns: dict[int, float],
    places: dict[int, Floats],
    points: dict[int, Floats],
    openings: list[tuple[Floats, float]],
    is_tube: bool,
    weight: float,
) -> Body:
    planes = [(place[:3, 2], float(place[:3, 2] @ place[:3, 3])) for place in places.values()] + openings
    normals, distances = np.array([normal for normal, _ in planes]), np.array([distance for _, distance in planes])
    # Of two walls on one side, the outer gives the face.
    order = np.argsort(-distances[: len(places)], kind="stable")
    is_twin = np.tril(normals[order] @ normals[order].T > SAME_FACE, -1).any(axis=1)
    kept = np.concatenate([np.sort(order[~is_twin]), np.arange(len(places), len(planes))])
    slack = SLACK * float(length(np.ptp(np.concatenate(list(points.values())), axis=0)))
    is_opening = (kept >= len(places)).tolist()
    return Body(root, turns, places, normals[kept], distances[kept], is_opening, slack, is_tube, weight)


def _rows(net: Net) -> list[list[Hinge]]:
    """The largest rows of panels, as the hinges from one end to the other."""
    rows: list[list[Hinge]] = []
    seen: set[frozenset[int]] = set()
    for hinge in (hinge for own in net.hinges for hinge in own):
        if frozenset((hinge.base, hinge.flap)) not in seen:
            row = _onward(net, _reverse(net, _onward(net, hinge)[-1]))
            seen.update(frozenset((own.base, own.flap)) for own in [hinge, *row])
            rows += [row] * (len(row) > 1)
    rows.sort(key=lambda row: -len(row) * net.areas[[row[0].base, *(hinge.flap for hinge in row)]].sum())
    return rows[:MOST_ROWS]


def _reverse(net: Net, hinge: Hinge) -> Hinge:
    return next(own for own in net.hinges[hinge.flap] if own.flap == hinge.base)


def _onward(net: Net, first: Hinge) -> list[Hinge]:
    """A hinge, the one across its flap from it, and so on."""
    row = [first]
    while True:
        last = row[-1]
        ways, lengths = net.hinge_ways[last.flap]
        straightness = ways @ last.along
        merit = lengths * straightness**8 * ((straightness > cos(TAPER)) & (lengths > last.length / 2))
        if not merit.any():
            return row
        row.append(net.hinges[last.flap][int(merit.argmax())])


def _tubes(net: Net, row: list[Hinge]) -> Iterator[Body]:
    tapers = [abs(float(np.arcsin(cross2(a.along, b.along)))) for a, b in pairwise(row)]
    widths = np.array(
        [
            _end_width(net, _reverse(net, row[0]), max(tapers)),
            *(float((b.middle - a.middle) @ unit(a.left + b.left)) for a, b in pairwise(row)),
            _end_width(net, row[-1], max(tapers)),
        ]
    )
    ends = product(range(MOST_TRIMMED + 1), range(len(widths), len(widths) - MOST_TRIMMED - 1, -1))
    rings = [(first, stop) for first, stop in ends if stop - first > 2 and _closes(widths[first:stop])]
    for first, stop in sorted(rings, key=lambda ring: -widths[ring[0] : ring[1]].sum())[: MOST_TRIMMED + 1]:
        taper = float(np.mean(tapers[max(first - 1, 0) : stop - 1]))
        turn = 2 * acos(min(cos(pi / (stop - first)) / cos(taper / 2), 1))
        yield _tube(net, row, first, [turn] * (stop - first - 1), 1.0)
    if not any(stop - first >= len(widths) - 1 for first, stop in rings) and max(tapers) < UPRIGHT:
        first = int(widths[0] < GLUE_FLAP * widths[-1])
        walls = widths[first : len(widths) - int(widths[-1] < GLUE_FLAP * widths[0])]
        if 2 < len(walls) < len(widths) and 2 * walls.max() < (1 - CLOSES) * walls.sum() and walls.min() > 0:
            yield _tube(net, row, first, _turns_on_a_circle(walls), IRREGULAR)


def _end_width(net: Net, hinge: Hinge, taper: float) -> float:
    """Of the last panel of a row, half-way up. In a tapered tube it is wider than that at one end."""
    return net.depth(hinge) - hinge.length * sin(taper) / 2


def _closes(widths: Floats) -> bool:
    """Whether walls of these widths close a ring whose corners are all alike."""
    miss = abs(widths @ np.exp(2j * pi * np.arange(len(widths)) / len(widths)))
    return bool(miss < CLOSES * widths.mean() and widths.min() > 0)


def _turns_on_a_circle(widths: Floats) -> list[float]:
    """The turns between chords of these lengths that go once round a circle. Its size is found by bisection."""
    longest = int(widths.argmax())

    def arcs(half_longest: float) -> Floats:
        """Half of each chord's angle at the centre, given that of the longest, which may pass a right angle."""
        result = np.arcsin(widths / widths[longest] * sin(half_longest))
        result[longest] = half_longest
        return result

    low, high = 0.0, pi
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if arcs(middle).sum() < pi else (low, middle)
    return (arcs(low)[:-1] + arcs(low)[1:]).tolist()


def _tube(net: Net, row: list[Hinge], first: int, corners: list[float], weight: float) -> Body:
    """The ring that begins with the row's panel `first`."""
    panels = [row[0].base, *(hinge.flap for hinge in row)]
    walls = panels[first : first + len(corners) + 1]
    # The wall that a glue flap lies on must move, to close over it.
    covers = {walls[-1] if first else -1, walls[0] if walls[-1] != panels[-1] else -1}
    place = max(range(len(walls)), key=lambda own: (walls[own] not in covers, net.areas[walls[own]]))
    turns = dict(zip(walls[:place] + walls[place + 1 :], corners))
    places, points = _placed(net, walls[place], turns)

    hinges = row[first : first + len(corners)]
    axis = unit(np.mean([places[hinge.flap][:3, :2] @ hinge.along for hinge in hinges], axis=0))
    if abs(hinges[0].along @ hinges[-1].along) < SAME_FACE:  # all walls of a tapered tube lean alike to its axis
        normals = np.array([own[:3, 2] for own in places.values()])
        axis = np.linalg.svd(normals - normals.mean(axis=0))[2][-1]
    ends = [(way, float(np.median([(own @ way).max() for own in points.values()]))) for way in (axis, -axis)]
    return _body(walls[place], turns, places, points, ends, True, weight)


def _trays(net: Net, base: int) -> Iterator[Body]:
    slack = SLACK * float(length(np.ptp(net.points(base), axis=0)))
    walls = [hinge for hinge in net.hinges[base] if net.is_at_edge(hinge, slack)]
    yield _tray(net, base, walls, {hinge.flap: pi / 2 for hinge in walls}, 1.0 if len(walls) > 2 else OPEN_SIDED)
    leaning = _leaning(net, walls, slack)
    if any(turn != pi / 2 for turn in leaning.values()):
        yield _tray(net, base, walls, leaning, LEANING)


def _tray(net: Net, base: int, walls: list[Hinge], turns: dict[int, float], weight: float) -> Body:
    places, points = _placed(net, base, turns)
    down = np.array([0, 0, -1.0])
    rims = [
        float(placed(places[wall.flap], own.middle) @ down)
        for wall in walls
        for own in net.beyond(wall)
        if own.along @ wall.along > cos(UPRIGHT)
    ]
    height = float(np.median(rims)) if rims else max(float((own @ down).max()) for own in points.values())
    openings = [(down, height)]
    sides = [np.append(wall.left, 0) for wall in walls]
    for quarter in range(1, 4 * bool(walls)):
        side = _spun(sides[0], quarter * pi / 2)
        if max(float(side @ own) for own in sides) < OPEN and len(walls) < 4 and _is_square(sides):
            openings.append((side, float((points[base] @ side).max())))
    return _body(base, turns, places, points, openings, False, weight)


def _spun(way: Floats, angle: float) -> Floats:
    return np.array([way[0] * cos(angle) - way[1] * sin(angle), way[0] * sin(angle) + way[1] * cos(angle), 0])


def _is_square(sides: list[Floats]) -> bool:
    """Whether all directions are a whole number of right angles apart."""
    return all(min(abs(own @ sides[0]), 1 - abs(own @ sides[0])) < UPRIGHT for own in sides)


def _leaning(net: Net, walls: list[Hinge], slack: float) -> dict[int, float]:
    """The turn of each wall at which its sides meet its neighbours'."""
    found: dict[int, list[float]] = {wall.flap: [] for wall in walls}
    starts = np.array([wall.start for wall in walls]).reshape(-1, 2)
    for wall in walls:
        apart = length(starts - wall.end)
        after = walls[int(apart.argmin())]
        corner = acos(float(np.clip(-wall.along @ after.along, -1, 1)))
        if after is wall or apart.min() > 2 * slack or corner > pi - UPRIGHT:
            continue
        one, one_side = _side(net, wall, wall.end, -wall.along)
        other, other_side = _side(net, after, after.start, after.along)
        if abs(one_side - other_side) < SAME_SIDE * one_side:
            for own, near, far in ((wall, one, other), (after, other, one)):
                cosine = (cos(far) - cos(corner) * cos(near)) / (sin(corner) * sin(near))
                found[own.flap] += [pi - acos(cosine)] if abs(cosine) < 1 - UPRIGHT else []
    turns = {flap: float(np.mean(own or [pi / 2])) for flap, own in found.items()}
    return {flap: turn if abs(turn - pi / 2) > UPRIGHT else pi / 2 for flap, turn in turns.items()}


def _side(net: Net, wall: Hinge, corner: Floats, inward: Floats) -> tuple[float, float]:
    """A wall's angle at one end of its hinge, and the length of its side from there."""
    points = net.points(wall.flap) - corner
    points = points[points @ wall.left > net.depth(wall) / 3]
    angles = np.arctan2(points @ wall.left, points @ inward)
    return float(angles.max()), float(length(points[angles > angles.max() - UPRIGHT]).max())
