"""Which walls of a cross-section have something solid behind them, so that sight may enter and show the obstacle.

A watertight piece tells by its volume. Most models are not watertight: they lack the faces that nobody sees, or have
some twice, or face either way. Those are judged in the plane, by the even-odd rule, which needs no normals:

1. Where a piece's walls close into loops, the loops are its outline.
2. Where none do, as for a brick without a back, the piece's open rim above the cut closes the outline. Seen from above,
   that rim is a *lid*: it hides nothing, but sight that has entered the piece must not leave through it.
3. A wall with the inside on just one side, all along it, is solid. Any other only blocks, which is always safe.
4. A thin wall encloses nothing, and a room's walls enclose air. So an outline counts only if it is slender, or if it
   has no lid and the piece has a top over it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools
from .loops import area_and_width, inside_beside, is_crossed, loops_and_chains, polygon_index, repeats
from .obstacles import Obstacles
from .walls import Walls, simplified

# A piece has a top if its faces above the cut, seen from above, cover this share of its outline.
ROOFED = 0.5
# The most that a piece without a top may be wide, as a share of its height: a post is, a room is not.
SLENDER_LOOP = 0.5
SLENDER_LIDDED = 1.0


@dataclass(frozen=True, eq=False)
class Section:
    """All that blocks level sight at one height."""

    sealed: Walls  # all but the lidded ones. What is behind a solid one has walls all round
    lidded: Walls  # the solid walls of the pieces that lids close
    lids: Walls
    loops: Walls  # around the sealed solids, for the even-odd rule


def section_at(obstacles: Obstacles, height: float) -> Section:
    cut = simplified(obstacles.cut_at(height), obstacles.rounding)
    watertight = cut.take(cut.solid)
    standing = simplified(obstacles.standing(), obstacles.rounding)
    loops, chains = loops_and_chains(cut.take(~cut.solid), obstacles.rounding)
    judged_loops, is_filled = _judge_loops(obstacles, height, loops)

    # A piece that has a loop is outlined by that, and its chains only block.
    beside_loop = np.isin(chains.piece, loops.piece)
    lone_chains = chains.take(~beside_loop)
    lids = obstacles.rim_above(height, np.unique(lone_chains.piece))
    judged_chains = _judge_chains(obstacles, lone_chains, lids)
    lidded = judged_chains.take(judged_chains.solid)
    only_blocking = [standing, chains.take(beside_loop), judged_chains.take(~judged_chains.solid)]
    return Section(
        sealed=obstacles.shut_at_cover(Walls.join([watertight, judged_loops, *only_blocking])),
        lidded=obstacles.shut_at_cover(lidded),
        lids=lids.take(np.isin(lids.piece, lidded.piece)),
        loops=Walls.join([watertight, loops.take(is_filled)]),
    )


def exposed_lids(obstacles: Obstacles, section: Section) -> Walls:
    """The lids that are not buried in a sealed solid, as the back of a brick is in its wall."""
    loops = section.loops
    lids = section.lids
    if not len(loops.ends) or not len(lids.ends):
        return lids
    grid, _ = polygon_index(loops, obstacles.object_of_piece[loops.piece])
    ends_and_middle = np.concatenate([lids.ends, lids.ends.mean(axis=1, keepdims=True)], axis=1)
    in_the_open = grid.highest(ends_and_middle.reshape(-1, 2)).reshape(-1, 3) < 0
    return lids.take(in_the_open.any(axis=1))


def _judge_loops(obstacles: Obstacles, height: float, loops: Walls) -> tuple[Walls, Bools]:
    """The walls, each solid one with the inside on its left; and which of the given ones are around more than air."""
    if not len(loops.ends):
        return loops, loops.solid
    inside_left, inside_right = inside_beside(loops, obstacles.rounding)
    walls = loops.flipped(inside_right & ~inside_left)
    is_border = inside_left != inside_right
    is_filled = _filled_pieces(obstacles, height, walls.take(is_border))[loops.piece]
    is_sure = is_filled & ~is_crossed(loops, obstacles.rounding)
    repeated = repeats(loops)
    # A doubled wall between two solid parts is the border of both, as where two objects touch. Keep it once each way.
    is_seam = is_sure & inside_left & inside_right & (repeated.count > 1)
    seams = replace(walls, solid=is_seam).take(is_seam & repeated.is_first)
    others = replace(walls, solid=is_sure & is_border & (repeated.count == 1)).take(~is_seam)
    return Walls.join([others, seams, seams.flipped(seams.solid)]), is_filled


def _filled_pieces(obstacles: Obstacles, height: float, borders: Walls) -> Bools:
    """Which pieces are slender, or have a top over their outline."""
    area, width = area_and_width(borders, obstacles.piece_count)
    is_slender = width <= SLENDER_LOOP * obstacles.piece_heights
    return is_slender | (obstacles.cover_above(height) >= ROOFED * area)


def _judge_chains(obstacles: Obstacles, chains: Walls, lids: Walls) -> Walls:
    """The chains, each solid wall with the inside on its left."""
    if not len(lids.ends):
        return chains
    outlines = Walls.join([chains, lids])
    inside_left, inside_right = inside_beside(outlines, obstacles.rounding)
    outlines = outlines.flipped(inside_right & ~inside_left)
    is_border = inside_left != inside_right
    _, width = area_and_width(outlines.take(is_border), obstacles.piece_count)
    is_slender = width <= SLENDER_LIDDED * obstacles.piece_heights
    outlines = replace(outlines, solid=is_border & is_slender[outlines.piece])

    walls = outlines.take(np.arange(len(chains.ends)))  # without the lids again
    is_sure = ~is_crossed(walls, obstacles.rounding) & (repeats(walls).count == 1)
    return replace(walls, solid=walls.solid & is_sure)
