"""Finding an order in which chosen creases can be folded one straight run at a time.

A *run* is the creases along one line that together hold a flap. The runs of the flat sheet are tried in a carton's
order, and then those that have only come into line by earlier folds, as creases through several layers do. A crease may
insist on its angle: a line that is a mountain at one end and a valley at the other can be folded only once the paper is
doubled over. A fold can bar the way for later ones, so the search is depth-first, and gives up after some dead ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import pi

import numpy as np

from ..arrays import Bools, Floats, Ints, group, marked
from ..geometry import cross, dot, length, unit
from ..jobs import Job
from . import tolerances
from .refusals import PASSES_THROUGH, FoldRefused, FoldTears
from .sheet import Sheet
from .steps import EdgesStep, fold
from .steps.collapse import NO_FLAP
from .steps.edges import BENT_CREASE, leading_edge

# Angles, in radians, that differ by less are the same. Files give them to a few decimals of a degree.
SAME_ANGLE = 1e-3
# The dead ends that are tried, times the sheet's faces, which a few seconds allow. A small sheet counts as this many.
PATIENCE = 2_000
SMALL = 25
NO_ORDER = PASSES_THROUGH + " Fold the other way, or take those layers too."


class Together(FoldTears):
    """Creases that would have to move at once."""


@dataclass(frozen=True, eq=False)
class Run:
    joints: Ints
    forward: Bools  # per joint: whether its first face is the one that moves
    area: float  # of the flap


@dataclass(eq=False)
class Attempt:
    """How far one order got."""

    sheet: Sheet
    steps: list[EdgesStep]
    waiting: Bools  # the joints that are left
    collision: FoldRefused | None = None  # of a run that was left


def steps_along(
    sheet: Sheet, chosen: Bools, angles: Floats, insists: Bools, staying_face: int | None, thickness: float
) -> Job[list[EdgesStep]]:
    """Steps that fold `chosen` joints by their `angles`. The side with `staying_face` stays, else the larger one."""
    search = _Search(sheet, chosen, angles, insists, staying_face, thickness)
    steps = yield from search.run()
    if steps is None:
        raise _why_not(search.dead_ends[0], chosen)
    return steps


class _Search:
    def __init__(
        self, sheet: Sheet, chosen: Bools, angles: Floats, insists: Bools, staying_face: int | None, thickness: float
    ) -> None:
        self.sheet = sheet
        self.chosen = chosen
        self.angles = angles
        self.insists = insists
        self.staying_face = staying_face
        self.thickness = thickness
        flat_edges = sheet.pattern.segments(sheet.pattern.joints[0])
        self.planned = _in_carton_order(list(_runs(sheet, flat_edges, chosen, staying_face)), flat_edges)
        self.dead_ends: list[Attempt] = []

    def run(self) -> Job[list[EdgesStep] | None]:
        """The steps, if an order is found in which no flat fold passes through the paper."""
        start = Attempt(self.sheet, [], self.chosen)
        tried: set[bytes] = set()
        path = [(start, self._onward(start, tried))]
        self.dead_ends = []
        most = PATIENCE // max(self.sheet.pattern.mesh.face_count, SMALL)
        while path and len(self.dead_ends) <= most:
            yield len(self.dead_ends) / (most + 1)
            if (found := next(path[-1][1], None)) is None:
                self.dead_ends.append(path.pop()[0])
            elif found.waiting.any():
                tried.add(found.waiting.tobytes())
                path.append((found, self._onward(found, tried)))
            else:
                return found.steps
        return None

    def _onward(self, now: Attempt, tried: set[bytes]) -> Iterator[Attempt]:
        """The attempts that have one more run folded."""
        for run in chain(self.planned, _runs_as_folded(now.sheet, now.waiting, self.staying_face)):
            left = now.waiting & ~marked(len(self.chosen), run.joints)
            if not now.waiting[run.joints].all() or left.tobytes() in tried:
                continue
            if (step := _step(now.sheet, run, self.angles, self.insists)) is None:
                continue
            try:
                folded = fold(now.sheet, step, self.thickness)
            except FoldRefused as error:
                now.collision = now.collision or (None if isinstance(error, FoldTears) else error)
                continue
            is_flat = self.insists[run.joints].any() and abs(step.angle) > pi - SAME_ANGLE
            if is_flat and folded.last_move.warning:
                now.collision = now.collision or FoldRefused(
                    NO_ORDER, folded.edges(folded.pattern.joints[0][run.joints])
                )
                continue
            yield Attempt(folded, [*now.steps, step], left)


def _runs(sheet: Sheet, edges: Floats, among: Bools, staying_face: int | None, layered: bool = False) -> Iterator[Run]:
    """The runs among some joints, which lie at (J, 2, 3) `edges`."""
    pattern = sheet.pattern
    a, b = sheet.pattern.neighbours
    waiting = np.flatnonzero(among)
    while len(waiting):
        start, end = edges[waiting[length(edges[waiting, 1] - edges[waiting, 0]).argmax()]]
        on_line = (length(cross(edges[waiting] - start, unit(end - start))) <= tolerances.ON * sheet.tolerance).all(
            axis=1
        )
        line = waiting[on_line]
        waiting = waiting[~on_line]
        part = pattern.parts(~marked(len(among), line))
        sides = np.column_stack([part[a[line]], part[b[line]]])
        # Along one line there is a run for each pair of parts that it divides. Layers may hang on several.
        pair, first = group(np.sort(sides, axis=1))
        groups = [pair == number for number in range(len(first))]
        if layered and len(first) > 1:
            groups += [(sides == own).any(axis=1) for own in np.unique(sides)] + [np.ones(len(line), bool)]
        yield from filter(None, (_run(sheet, line[own], staying_face) for own in groups))


def _runs_as_folded(sheet: Sheet, waiting: Bools, staying_face: int | None) -> Iterator[Run]:
    yield from _runs(sheet, sheet.edges(sheet.pattern.joints[0]), waiting, staying_face, layered=True)


def _run(sheet: Sheet, joints: Ints, staying_face: int | None) -> Run | None:
    """The joints as a run, if they set a flap apart."""
    pattern = sheet.pattern
    part = pattern.parts(~marked(len(pattern.joints[0]), joints))
    a, b = (part[side[joints]] for side in pattern.neighbours)
    # Each joint has its first face on its left, so their directions tell which faces are on one side of the line.
    placed = sheet.edges(pattern.joints[0][joints])
    inward = cross(sheet.normal[sheet.panel[pattern.neighbours[0][joints]]], placed[:, 1] - placed[:, 0])
    like_first = (a == a[0]) | (b == b[0]) if len(set(a) | set(b)) == 2 else dot(inward, inward[0]) > 0
    one, other = np.unique(np.where(like_first, a, b)), np.unique(np.where(like_first, b, a))
    if len(np.intersect1d(one, other)):
        return None
    areas = np.bincount(part, length(pattern.mesh.areas))
    held = staying_face is not None and part[staying_face] in (*one, *other)
    one_stays = part[staying_face] in one if held else areas[one].sum() >= areas[other].sum()
    return Run(joints, like_first != one_stays, float(areas[other if one_stays else one].sum()))


def _in_carton_order(runs: list[Run], edges: Floats) -> list[Run]:
    """First the creases parallel to that of the largest flap, and smaller flaps before larger."""
    ways = {run: unit(edges[run.joints[0], 1] - edges[run.joints[0], 0]) for run in runs}
    body = max(runs, key=lambda run: run.area, default=None)
    return sorted(runs, key=lambda run: (length(cross(ways[run], ways[body])) > SAME_ANGLE, run.area)) if body else []


def _step(sheet: Sheet, run: Run, angles: Floats, insists: Bools) -> EdgesStep | None:
    """The step that turns a run's flap, or None if no one turn gives each joint that insists its angle."""
    pattern = sheet.pattern
    joints = run.joints
    edges = pattern.segments(pattern.joints[0][joints])
    placed = sheet.edges(np.where(run.forward, *(side[joints] for side in pattern.joints)))
    spans = np.where(run.forward[:, None, None], edges, edges[:, ::-1])
    # A step's angle is that of its leading edge. A layer that lies the other way up turns the other way.
    along = placed[:, 1] - placed[:, 0]
    leading = leading_edge(along)
    own, insisting = angles[joints], insists[joints]
    wanted = ((own - sheet.dihedrals(joints)) * np.sign(along @ along[leading]))[insisting]
    if len(wanted) and np.ptp(wanted) > SAME_ANGLE:
        return None
    normal = sheet.rest_normal[sheet.panel[pattern.neighbours[0][joints[0]]]]
    return EdgesStep(spans, float(wanted[0] if len(wanted) else own[0]), spans[0, 1], spans[0, 0], normal)


def _why_not(attempt: Attempt, chosen: Bools) -> FoldRefused:
    """The true cause of a dead end, from how the creases meet at their vertices."""
    sheet, waiting = attempt.sheet, attempt.waiting
    mesh = sheet.pattern.mesh
    corners = sheet.pattern.joints[0]
    ends = np.column_stack([mesh.corners[corners], mesh.ends[corners]])
    bent = sheet.dihedrals(np.arange(len(corners))) != 0
    is_junction = np.bincount(ends[chosen | bent].ravel(), minlength=len(mesh.vertices)) > 2
    is_inner = ~marked(len(mesh.vertices), mesh.corners[sheet.pattern.rim])

    stops_short = (is_inner & ~is_junction & ~_runs_through(sheet, ends, chosen))[ends].any(axis=1)
    part = sheet.pattern.parts(~(chosen | bent))
    parts_nothing = part[sheet.pattern.neighbours[0]] == part[sheet.pattern.neighbours[1]]
    if (loose := waiting & (stops_short | parts_nothing)).any():
        return FoldTears(NO_FLAP, sheet.edges(corners[loose]))
    if attempt.collision and not (is_inner & is_junction)[ends[chosen]].any():
        return attempt.collision
    if not (chosen & ~waiting).any() and is_junction[ends[bent & ~chosen]].any():
        return FoldTears(BENT_CREASE, sheet.edges(corners[waiting]))
    return Together("These creases cannot be folded one at a time.", sheet.edges(corners[waiting]))


def _runs_through(sheet: Sheet, ends: Ints, chosen: Bools) -> Bools:
    """The vertices at which chosen joints go straight on."""
    vertices = sheet.pattern.mesh.vertices
    own = ends[chosen]
    along = unit(vertices[own[:, 1]] - vertices[own[:, 0]])
    pull = np.zeros_like(vertices)
    np.add.at(pull, own.T.ravel(), np.concatenate([along, -along]))
    return length(pull) < SAME_ANGLE
