"""Turning many creases at once: where the panels end, in which order they lie, and how they get there.

None of that depends on the paper's thickness, and all of it can be slow. So it is a job, and its result is remembered.
"""

from dataclasses import dataclass, field, replace
from math import pi
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, components, marked
from ..cache import Cache
from ..geometry import length, transform_vectors
from ..jobs import Job, finish, within
from ..messages import Message
from . import tolerances
from .layer_order import order_by_offsets
from .linkage import closing
from .linkage.fitting import Fitter
from .linkage.hinges import Hinges
from .linkage.path import Path, path_of
from .move import Move
from .refusals import FoldRefused
from .sheet import Pose, Sheet
from .stacking.heights import heights_of
from .stacking.layering import Wish, layering_of
from .stacking.relief import Relief

MAX_PANELS = 5_000
# A crease whose angle changes by fewer radians has not turned.
UNTURNED = 1e-3
# The panels of the collapses that are remembered, in all.
REMEMBERED_PANELS = 20_000


class Goal(NamedTuple):
    """What is asked of the creases. Each array has an entry for each of a sheet's `creases`."""

    angles: Floats
    is_free: Bools  # its angle is only a first guess
    has_sense: Bools
    staying: int  # a panel
    levels: Floats | None = None  # (P, 3): about where each panel should end, in thicknesses, where there is a choice


@dataclass(frozen=True, eq=False)
class Outcome:
    fitter: Fitter
    turns: tuple[Floats, Floats]  # at the start and at the end
    end: Pose
    still: Bools  # the panels of a folded model that have no part in it
    relief: Relief | None
    gap: float
    layering: Ints  # (2, N): each upper panel and a lower one
    order: int  # the number of that order
    was_searched: bool  # else it is the one that was given
    warning: str
    _paths: list[Path] = field(default_factory=list[Path])

    @property
    def start(self) -> Pose:
        return self.fitter.hinges.sheet.pose

    def path(self) -> Job[Path]:
        """Worked out when it is first asked for."""
        if not self._paths:
            self._paths.append((yield from path_of(self.fitter, (self.start, self.end), *self.turns, self.still)))
        return self._paths[0]


@dataclass(frozen=True, eq=False)
class Collapse(Move):
    uneven = True

    outcome: Outcome
    carry: Floats | None = None  # 4 x 4: from where its root was planned to be to where it is

    def advance(self, start: Pose, share: float) -> Pose:
        outcome = self.outcome
        if share == 0:
            return start
        now = outcome.end if share == 1 else finish(outcome.path()).at(share)
        woven = [own.scaled(share) for own in outcome.end.flex] if share < 1 else []
        earlier = [own.scaled(1 - share) if own.web.is_layering else own for own in start.flex] if share < 1 else []
        flex = (*earlier, *woven, *now.flex)
        if self.carry is None:
            return Pose(now.ideal, now.offset, flex)
        motion = self.carry @ now.ideal @ np.linalg.inv(self.carry @ outcome.start.ideal)
        behind = start.offset - transform_vectors(self.carry, outcome.start.offset)
        return Pose(
            motion @ start.ideal, transform_vectors(self.carry, now.offset) + transform_vectors(motion, behind), flex
        )

    def carried(self, planned: Pose, actual: Pose) -> "Collapse":
        root = int(self.moving.argmin())
        return replace(self, carry=actual.ideal[root] @ np.linalg.inv(planned.ideal[root]))

    @property
    def tolerance(self) -> float:
        return self.outcome.gap


_remembered = Cache[Outcome](64, lambda outcome: len(outcome.end.ideal), REMEMBERED_PANELS)


def collapse(sheet: Sheet, parent: Ints, goal: Goal, order: int, known: Ints | None) -> Job[Collapse]:
    """The move to the layer order with a number. A `known` layering is taken without a search, if it still fits."""
    if sheet.count > MAX_PANELS:
        raise FoldRefused(
            Message("A collapse has at most {:,} panels, and this one has {:,}.", MAX_PANELS, sheet.count)
        )
    arrays = (
        sheet.pattern.mesh.vertices,
        sheet.pattern.mesh.corners,
        sheet.panel,
        sheet.ideal,
        sheet.offset,
        *goal[:3],
    )
    key = (hash(tuple(own.tobytes() for own in arrays)), goal.staying, sheet.pose.reach.tobytes())
    asked = (key, order, None if known is None else known.tobytes())
    outcome = _remembered.find(asked)
    if outcome is None:
        outcome = yield from _outcome(sheet, goal, order, known)
        _remembered.put(asked, outcome)
        _remembered.put((key, outcome.order, outcome.layering.tobytes()), replace(outcome, was_searched=False))
    moving = np.abs(outcome.end.ideal - sheet.ideal).max(axis=(1, 2)) > max(
        tolerances.SAME_TRANSFORM, 100 * outcome.gap
    )
    return Collapse(parent, moving, outcome, warning=outcome.warning)


def _outcome(sheet: Sheet, goal: Goal, order: int, known: Ints | None) -> Job[Outcome]:
    hinges = Hinges.of(sheet, goal.staying)
    fitter = Fitter(hinges)
    first = np.unique(hinges.of_joint, return_index=True)[1]
    _check_straight(hinges, goal.angles[first][hinges.of_joint] != goal.angles)
    has_sense = goal.has_sense[first]
    before = sheet.dihedrals(hinges.joint)
    closed = closing.closed(fitter, goal.angles[first], goal.is_free[first], has_sense, before)
    has_turned = np.abs(closed.angles - before) > UNTURNED
    placed = sheet.moved(Pose(hinges.ideal(closed.placing), sheet.offset))
    yield 0.05

    is_shut = np.abs(closed.angles) == pi
    block = components(sheet.count, *hinges.sides[:, ~has_turned])
    still = _still(placed, hinges, block, closed.angles - before)
    kept = _kept_order(sheet, block, still)
    wish = Wish(closed.angles, has_sense, kept, goal.levels, order, known)
    found = yield from within(layering_of(placed, hinges, closed.gap, wish), 0.05, 0.8)
    heights = yield from within(heights_of(found.layout, found.upper, found.lower, sheet, has_turned), 0.8, 1)
    end = Pose(placed.ideal, heights.offset, (heights.relief.flex(),) if heights.relief else ())
    angles = np.where(is_shut, sheet.moved(end).dihedrals(hinges.joint), closed.angles)
    turns = before - hinges.rest_angles, np.where(has_turned | is_shut, angles, before) - hinges.rest_angles
    layering = np.array([found.upper, found.lower], np.int64)
    return Outcome(
        fitter,
        turns,
        end,
        still,
        heights.relief,
        closed.gap,
        layering,
        found.number,
        found.was_searched,
        closed.warning or found.warning,
    )


def _check_straight(hinges: Hinges, differs: Bools) -> None:
    if differs.any():
        sheet = hinges.sheet
        raise FoldRefused(
            "A crease changes its sense or its angle where no other crease meets it. Give all of it the same.",
            sheet.edges(
                sheet.pattern.joints[0][
                    sheet.creases[0][marked(hinges.count, hinges.of_joint[differs])[hinges.of_joint]]
                ]
            ),
        )


def _still(placed: Sheet, hinges: Hinges, block: Ints, changes: Floats) -> Bools:
    """The panels of a model with layers that end where they start, other than by a crease turning right over."""
    before = hinges.sheet
    is_same = length((placed.ideal - before.ideal).reshape(-1, 16)) < tolerances.ON * before.tolerance
    is_turned_over = marked(before.count, block[hinges.sides[:, np.abs(changes) > 1.5 * pi]].ravel())[block]
    return is_same & ~is_turned_over & before.offset.any()


def _kept_order(before: Sheet, block: Ints, still: Bools) -> tuple[Ints, Ints, Ints]:
    """The pairs that keep their order: those that move as one, and those that stay. As in a `LayerOrder`."""
    if not before.offset.any() and not before.pose.flex:
        return block[:0], block[:0], block[:0]
    order = order_by_offsets(before)
    is_kept = (block[order.one] == block[order.other]) | (still[order.one] & still[order.other])
    return order.one[is_kept], order.other[is_kept], order.side[is_kept]
