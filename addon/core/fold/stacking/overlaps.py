"""Which panels of a stack share a spot, and which lie across a crease.

Both are found by *probes*: segments that run just beside an edge. Where convex pieces overlap, an edge of one of them
bounds what they share, so the probe inside that edge passes through them all. Each piece is first shrunk by some
`slack`, so that pieces which only touch, or are meant to, do not count.

Sets of panels are rows of bits, in words of 64.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, batches, extremes, group, offsets
from ...geometry import dot, length
from .pieces import Pieces, left_of

# Pairs of a probe and an edge, or words of bits, in one pass.
BATCH = 1 << 20
# A probe that changes its distance from an edge by less than this share of the slack runs along that edge.
ALONG = 1e-6


class Passes(NamedTuple):
    """Where probes pass through pieces, in shares of their length."""

    probe: Ints
    panel: Ints
    enters: Floats
    leaves: Floats


def packed(flags: Bools) -> Array:
    """Rows of flags as rows of bits."""
    padded = np.zeros((len(flags), -(-flags.shape[1] // 64) * 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


def unpacked(bits: Array, count: int) -> Bools:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=count, bitorder="little").view(bool)


def piles(pieces: Pieces, count: int, slack: float) -> Array:
    """The largest sets of panels, among `count`, that lie over one spot."""
    probes = pieces.edges + 2 * slack * pieces.inward[:, None]
    passes = _passes(probes[_distinct(probes, slack)[1]], pieces, slack)
    alone = packed(np.eye(count, dtype=bool))
    per_probe = np.bincount(passes.probe)
    starts = offsets(per_probe)
    found = [alone[:0]]
    for part in batches(per_probe * alone.shape[1], BATCH):
        own = slice(starts[part.start], starts[part.stop])
        probe, panel = passes.probe[own], passes.panel[own]
        order = np.argsort(np.append(passes.enters[own], passes.leaves[own]) + 2 * np.tile(probe, 2))
        # Each panel's bit is flipped on entering and on leaving. A set is largest just before one leaves.
        within = np.bitwise_xor.accumulate(alone[np.tile(panel, 2)[order]])
        is_entry = order < len(probe)
        found.append(_distinct_rows(within[np.flatnonzero(is_entry[:-1] & ~is_entry[1:])]))
    return _distinct_rows(np.vstack(found))


def covering(creases: Floats, pieces: Pieces, slack: float) -> tuple[Ints, Ints]:
    """The pairs of one of (N, 2, 2) creases and a panel that lies on both sides of it."""
    kind, first = _distinct(creases, slack)
    aside = 2 * slack * left_of(creases[first])[:, None]
    passes = _passes(np.concatenate([creases[first] + aside, creases[first] - aside]), pieces, slack)
    side, crease = np.divmod(passes.probe, len(first))
    pair, one = group(np.column_stack([crease, passes.panel]))
    enters = extremes(2 * pair + side, passes.enters, 2 * len(one))[0].reshape(-1, 2).max(axis=1)
    leaves = extremes(2 * pair + side, passes.leaves, 2 * len(one))[1].reshape(-1, 2).min(axis=1)
    lengths = length(creases[first, 1] - creases[first, 0])
    one = one[enters + slack / np.maximum(lengths[crease[one]], slack) < leaves]
    is_covered = np.zeros((len(first), int(pieces.panel.max()) + 1), bool)
    is_covered[crease[one], passes.panel[one]] = True
    covered, panel = np.nonzero(is_covered[kind])
    return covered, panel


def _distinct(segments: Floats, slack: float) -> tuple[Ints, Ints]:
    return group(np.rint(segments.reshape(-1, 4) * (4 / slack)))


def _distinct_rows(bits: Array) -> Array:
    return bits[group(bits)[1]]


def _passes(probes: Floats, pieces: Pieces, slack: float) -> Passes:
    """In the order of the probes."""
    probe, piece = pieces.near(probes.min(axis=1), probes.max(axis=1))
    order = np.argsort(probe, kind="stable")
    probe, piece = probe[order], piece[order]
    level = dot(pieces.inward, pieces.corners) + slack
    (start_x, start_y), (end_x, end_y) = probes.transpose(1, 2, 0).copy()
    inward_x, inward_y = pieces.inward.T.copy()
    enters, leaves = np.empty((2, len(probe)))
    for part in batches(pieces.sizes[piece], BATCH):
        sizes = pieces.sizes[piece[part]]
        own, edge = probe[part].repeat(sizes), pieces.corners_of(piece[part])[1]
        x, y = inward_x[edge], inward_y[edge]
        depth = start_x[own] * x + start_y[own] * y - level[edge]
        gain = (end_x - start_x)[own] * x + (end_y - start_y)[own] * y
        gain[np.abs(gain) < ALONG * slack] = ALONG * slack
        crossing = -depth / gain
        enters[part] = np.maximum.reduceat(np.where(gain > 0, crossing, 0), offsets(sizes)[:-1]).clip(0)
        leaves[part] = np.minimum.reduceat(np.where(gain < 0, crossing, 1), offsets(sizes)[:-1]).clip(None, 1)
    through = (leaves - enters) * length(probes[:, 1] - probes[:, 0])[probe] > ALONG * slack
    return Passes(probe[through], pieces.panel[piece[through]], enters[through], leaves[through])
