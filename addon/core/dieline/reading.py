"""From a drawing to a blank, with a report of what was assumed and mended. Lengths here are in millimetres."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import FlatworkError
from ..geometry import extent
from ..messages import Message, joined, listed
from .blank import Blank, Mends, Unmendable, blank_of
from .drawing import Drawing, Path
from .groups import Group, Roles, groups_of, lines_of
from .roles import chosen_roles, guess_roles

MILLIMETRES = 1000  # in a metre
# The widest gap that is closed, unless the user says: 3 mm, but from this share of the drawing's size to that.
USUAL_GAP = 3.0
GAP_SHARES = (0.006, 0.02)
# A crease is also drawn on by up to this share of its length, as dies set them back from the edge.
SHORTFALL = 0.1
# A shape is the page's background if it is within this share of the page's size of it.
SAME_AS_PAGE = 0.01
GUESSES = {"CUT": "Taken for cuts: {}.", "CREASE": "Taken for creases: {}.", "IGNORE": "Ignored: {}."}


@dataclass(frozen=True, eq=False)
class Reading:
    """A drawing whose lines have roles."""

    groups: list[Group]
    roles: Roles
    guessed: list[int]  # the groups whose role rests on geometry
    gap: float
    shortfall: float
    page: Floats | None
    notes: tuple[str, ...]

    def blank(self, piece: int = 0) -> Blank:
        lines = lines_of(self.groups, self.roles)
        blank = blank_of(lines, self.gap, piece, self.shortfall)
        if not blank.crease_count:
            cause = (
                "No crease of the dieline runs from edge to edge. Draw them on, or choose a wider Gap."
                if lines.is_crease.any()
                else "The dieline has no creases. Draw them in their own style, or give some lines the role Crease."
            )
            raise Unmendable(cause, lines.segments, lines.segments[lines.is_crease])
        return blank

    def report(self, blank: Blank) -> list[str]:
        return [*self.notes, *self._guesses(), *mended(blank.mends)]

    def _guesses(self) -> list[str]:
        if "BOTH" in self.roles.values():
            return ["All lines look alike, so those across the paper were taken for creases."]
        names = {role: [self.groups[own].name for own in self.guessed if self.roles[own] == role] for role in GUESSES}
        return [Message(GUESSES[role], listed(own)) for role, own in names.items() if own]


def reading_of(drawing: Drawing, roles: Mapping[str, str], gap: float | None, unit: float | None) -> Reading:
    """`unit` is in metres, and `gap` in millimetres."""
    scale = (unit or drawing.unit) * MILLIMETRES
    page = None if drawing.page is None else drawing.page * scale
    paths = [replace(path, points=path.points * scale) for path in drawing.paths if len(path.points) > 1]
    paths = _without_background(paths, page)
    if not paths:
        raise FlatworkError("The dieline has no lines.")
    shortfall = SHORTFALL if gap is None else 0
    if gap is None:
        gap = usual_gap(float(extent(np.concatenate([path.points for path in paths])).max()))
    groups = groups_of(paths)
    found, guessed = guess_roles(groups, chosen_roles(groups, roles), gap)
    notes = (*[drawing.unit_note] * (unit is None and bool(drawing.unit_note)), *drawing.notes)
    return Reading(groups, found, guessed, gap, shortfall, page, notes)


def usual_gap(size: float) -> float:
    return float(np.clip(USUAL_GAP, GAP_SHARES[0] * size, GAP_SHARES[1] * size))


def _without_background(paths: list[Path], page: Floats | None) -> list[Path]:
    """Leave out a rectangle with no stroke that fills the page."""
    if page is None:
        return paths
    slack = SAME_AS_PAGE * np.ptp(page, axis=0).max()

    def is_background(path: Path) -> bool:
        at_edge = (path.points <= page[0] + slack) | (path.points >= page[1] - slack)
        return not path.style.colour and bool(at_edge.all())

    return [path for path in paths if not is_background(path)] or paths


def mended(mends: Mends) -> list[str]:
    """A sentence for each kind of fault that was put right."""
    sentences = (
        (mends.gaps, Message("Gaps closed: {}, up to {:.2g} mm.", mends.gaps, mends.widest_gap)),
        (mends.drawn_on, Message("Creases drawn on to the next line: {}.", mends.drawn_on)),
        (mends.trimmed, Message("Creases trimmed to the paper: {}.", mends.trimmed)),
        (mends.doubled, Message("Doubled lines dropped: {}.", mends.doubled)),
        (mends.other_pieces, Message("Other pieces left out: {}.", mends.other_pieces)),
    )
    return [sentence for count, sentence in sentences if count]


def unmended(mends: Mends) -> list[str]:
    """A sentence for each kind of fault that was left, and that makes the sheet differ from what was meant."""
    sentences = (
        (mends.idle, Message("Creases left out for ending inside a panel: {}.", mends.idle)),
        (mends.open_loops, Message("Cuts that nearly close a window stay slits: {}.", mends.open_loops)),
    )
    return [joined(sentence, "A wider Gap would mend them.") for count, sentence in sentences if count]
