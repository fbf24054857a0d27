"""The borders between the regions of a picture of labels, placed far more finely than its samples.

Wherever two neighbouring samples differ, a border runs between them: a *link*, from the middle of one square of four
samples to the next. Those middles are the *nodes*. Halving the distance between the two samples finds where the border
really crosses. Each node is then moved, within its square, to where the borders through its crossings meet, as in dual
contouring. So straight borders are straight, and corners and junctions are sharp. Borders never cross each other.

Lengths are in samples, and sample (0, 0) is at (0.5, 0.5). Round the picture lies a margin with the label -1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Complexes, Floats, Ints, in_ring_order, sums
from ..errors import FlatworkError
from ..geometry import TINY
from ..messages import Message

HALVINGS = 5
MAX_LINKS = 4_000_000
# How strongly a node is drawn to the mean of its crossings, beside a pull of 1 to each border's line.
PULL = 0.01
# A node keeps this far inside its square, so that no two fall together.
MARGIN = 0.02


@dataclass(frozen=True, eq=False)
class Borders:
    """Rings of nodes, laid end to end. Each has its label on its left, and runs once along each of its links."""

    places: Complexes  # per node
    is_junction: Array
    nodes: Ints
    sizes: Ints
    labels: Ints  # per ring


def borders_of(labels: Ints, label_at: Callable[[Complexes], Ints]) -> Borders:
    """From (H, W) labels with row 0 at the bottom, and the labels at any other points."""
    height, width = labels.shape
    start, heading, left, right = _links(np.pad(labels, 1, constant_values=-1))
    crossing = _crossings_of_links(start, heading, left, label_at, (width, height))

    # Each link is run both ways: first all forward, then all back.
    lattice, node = np.unique(np.concatenate([start, start + heading]), return_inverse=True)
    heading = np.concatenate([heading, -heading])
    label = np.concatenate([left, right])
    twin = np.roll(np.arange(len(node)), len(start))
    successor = _successors(node, heading, twin)
    degree = np.bincount(node)
    places = _placed(lattice, node, np.tile(crossing, 2), successor, degree[node[twin]] == 2)
    places = _on_frame(places, lattice, width, height)

    order, sizes = in_ring_order(successor)
    return Borders(places, degree > 2, node[order], sizes, label[order][np.cumsum(sizes) - 1])


def _crossings_of_links(
    start: Complexes, heading: Complexes, left: Ints, label_at: Callable[[Complexes], Ints], size: tuple[int, int]
) -> Complexes:
    """Where the border really passes each link. Along the picture's frame, that is the link's own middle."""
    width, height = size
    # The samples to each side of a link are half a step from its middle.
    middle = start + heading / 2
    crossing = _crossings(middle + 0.5j * heading, middle - 0.5j * heading, left, label_at)
    on_frame = np.isin(middle.imag, (0, height)) | np.isin(middle.real, (0, width))
    crossing[on_frame] = middle[on_frame]
    return crossing


def _links(padded: Ints) -> tuple[Complexes, Complexes, Ints, Ints]:
    """Each one's start, whether it heads right (1) or up (1j), and the labels to its left and to its right."""
    y, x = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    up_y, up_x = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    if len(x) + len(up_x) > MAX_LINKS:
        raise FlatworkError(
            Message("The outlines are longer than the limit of {:,} pixels. Use a smaller size.", MAX_LINKS)
        )
    return (
        np.concatenate([x + 1j * y, up_x + 1j * up_y]),
        np.array([1, 1j]).repeat([len(x), len(up_x)]),
        np.concatenate([padded[y + 1, x + 1], padded[up_y + 1, up_x]]),
        np.concatenate([padded[y, x + 1], padded[up_y + 1, up_x + 1]]),
    )


def _crossings(inside: Complexes, outside: Complexes, label: Ints, label_at: Callable[[Complexes], Ints]) -> Complexes:
    """Where the label of each `inside` point ends, on the way to its `outside` one."""
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        is_same = label_at(middle) == label
        inside, outside = np.where(is_same, middle, inside), np.where(is_same, outside, middle)
    return (inside + outside) / 2


def _successors(node: Ints, heading: Complexes, twin: Ints) -> Ints:
    """At its end, a link is followed by the one that turns furthest left, which has the same label on its left."""
    quarter = np.rint(np.angle(heading) / (np.pi / 2)).astype(np.int64) % 4
    leaving = np.full((int(node.max()) + 1, 4), -1)
    leaving[node, quarter] = np.arange(len(node))
    left, ahead, right = (leaving[node[twin], (quarter + turn) % 4] for turn in (1, 0, 3))
    return np.where(left >= 0, left, np.where(ahead >= 0, ahead, right))


def _placed(lattice: Complexes, node: Ints, crossing: Complexes, successor: Ints, runs_on: Array) -> Complexes:
    """Each node where it is nearest to the lines of its links, by least squares.

    A link's line goes through its crossing and the next one away from the node, unless a junction comes first.
    """
    along = crossing[successor] - crossing
    normal = 1j * along / np.maximum(np.abs(along), TINY) * runs_on
    mean = (sums(node, crossing.real) + 1j * sums(node, crossing.imag)) / np.bincount(node)
    offset: Floats = ((crossing - mean[node]) * normal.conj()).real
    x, y = normal.real, normal.imag
    xx, xy, yy = sums(node, x * x) + PULL, sums(node, x * y), sums(node, y * y) + PULL
    toward_x, toward_y = sums(node, x * offset), sums(node, y * offset)
    shift = mean - lattice + (yy * toward_x - xy * toward_y + 1j * (xx * toward_y - xy * toward_x)) / (xx * yy - xy**2)
    reach = 0.5 - MARGIN
    return lattice + shift.real.clip(-reach, reach) + 1j * shift.imag.clip(-reach, reach)


def _on_frame(places: Complexes, lattice: Complexes, width: int, height: int) -> Complexes:
    """A region that reaches the frame's last samples reaches the frame."""
    x = np.where(lattice.real % width == 0, lattice.real, places.real)
    return x + 1j * np.where(lattice.imag % height == 0, lattice.imag, places.imag)
