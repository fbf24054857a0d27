"""Telling roles by geometry.

Groups that are drawn alike have one *look*. A *way* gives one look the role of the outline and one that of the creases.
The drawing is mended for each likely way, and the one in which most creases end on the outline is kept. Each further
look is then tried on top of that, as more creases and as more cuts.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from ..arrays import Floats
from ..errors import FlatworkError
from ..fold import diagram
from ..geometry import cross2
from .blank import Blank, blank_of
from .groups import FOLDS, KINDS, Group, Roles, holds, lines_of
from .words import role_named

# Geometry tries this many of the looks that have the longest straight lines.
MOST_LOOKS = 5
# A dieline's lines are mostly this many gaps long, and even the separate dashes of a crease are that many.
RULED, DASHES = 2, 0.7
# A further group is of creases if it MOSTLY parts panels. It is of cuts if NEARLY_ALL of it is on the paper, which
# dimension lines seldom are, and if it takes less of that than WINDOWS.
MOSTLY = 0.7
NEARLY_ALL = 0.95
WINDOWS = 0.15
# Creases add no paper, but for this share of waste that they shut in.
SAME_AREA = 0.01
# A loop in a style of its own that crosses creases, and takes more than this share of the paper, is another piece.
INSERT = 0.08
# The merit of a crease's end where that is all that can be said for a way, as it is for a crease pattern.
LEAST_MERIT = 0.01


class Trials:
    def __init__(self, groups: list[Group], gap: float) -> None:
        self.groups = groups
        self.gap = gap
        self._tried: dict[frozenset[tuple[int, str]], Blank | None] = {}

    def _blank(self, roles: Roles) -> Blank | None:
        key = frozenset((place, role) for place, role in roles.items() if role != "IGNORE")
        if key not in self._tried:
            try:
                self._tried[key] = blank_of(lines_of(self.groups, roles), self.gap)
            except FlatworkError:
                self._tried[key] = None
        return self._tried[key]

    def _looks(self, places: list[int]) -> list[list[int]]:
        """The groups that are drawn alike, as those of each panel's own layer are. The straightest come first."""
        looks: dict[object, list[int]] = {}
        for place in places:
            looks.setdefault(self.groups[place].look, []).append(place)
        return sorted(looks.values(), key=lambda look: -sum(self.groups[place].straightness for place in look))

    def completed(self, named: Roles, given: Roles) -> Roles:
        """Find an outline and creases where names give none, and then see what each further group would add."""
        unknown = [place for place in range(len(self.groups)) if place not in named]
        roles = named
        if "CUT" not in named.values() or not _has_creases(named):
            # A layer that is named for cutting often holds the creases too, in another style.
            cuts = [place for place, role in named.items() if role == "CUT" and place not in given]
            open_to_doubt = unknown + (cuts if len(self._looks(cuts)) > 1 else [])
            sure = {place: role for place, role in named.items() if place not in open_to_doubt}
            roles = self._best(sure, open_to_doubt) or named
        left = self._looks([place for place in unknown if place not in roles and self.groups[place].style.colour])
        for look in left[: 2 * MOST_LOOKS]:
            roles = roles | dict.fromkeys(look, self._further_role(roles, look))
        return roles

    def _best(self, sure: Roles, places: list[int]) -> Roles | None:
        """The best of the plainest ways that give a sheet. Failing that, the likeliest, to show the user why not."""
        stroked = [place for place in places if self.groups[place].style.colour]
        looks = self._looks(stroked)[:MOST_LOOKS]
        one_by_one = [[place] for place in stroked] if len(looks) < len(stroked) <= MOST_LOOKS else []
        shapes = self._looks([place for place in places if place not in stroked])[:1]
        tiers = (
            [way for own in (one_by_one, looks) for way in self._pairs(sure, [*filter(self._is_ruled, own)])],
            list(self._pairs(sure, looks)),
            list(self._with_several_cuts(sure, looks)),
            [way for shape in shapes for way in self._with_outline(sure | dict.fromkeys(shape, "CUT"), looks)],
        )
        for ways in tiers:
            merits = [_merit(self._blank(way)) for way in ways]
            if max(merits, default=0) > 0:
                return ways[int(np.argmax(merits))]
        if len(looks) > 1 or sure:
            return next(iter(tiers[0] + tiers[1]), None)
        return dict.fromkeys(stroked or places, "BOTH")

    def _pairs(self, sure: Roles, looks: list[list[int]]) -> Iterator[Roles]:
        """One look for each role that is missing."""
        if _has_creases(sure):
            yield from (sure | dict.fromkeys(look, "CUT") for look in looks)
            return
        if "CUT" in sure.values():
            yield from self._with_outline(sure, looks)
        for cuts, creases in permutations(looks, 2):
            if holds(self._bounds(cuts), self._bounds(creases), slack=0.1):
                yield sure | dict.fromkeys(cuts, "CUT") | dict.fromkeys(creases, "CREASE")

    def _with_several_cuts(self, sure: Roles, looks: list[list[int]]) -> Iterator[Roles]:
        """For an outline in several styles: all but the creases are cuts."""
        if len(looks) > 2 - _has_creases(sure):
            yield from self._with_outline(sure | {place: "CUT" for look in looks for place in look}, looks)

    def _with_outline(self, roles: Roles, looks: list[list[int]]) -> list[Roles]:
        return [roles] if _has_creases(roles) else [roles | dict.fromkeys(look, "CREASE") for look in looks]

    def _is_ruled(self, look: list[int], gaps: float = RULED) -> bool:
        """Whether it is mostly in straight lines that are so many gaps long."""
        groups = [self.groups[place] for place in look]
        return sum(own.straightness for own in groups) > gaps * self.gap * sum(own.length for own in groups)

    def _bounds(self, look: list[int]) -> Floats:
        return np.concatenate([self.groups[place].bounds for place in look])

    def _further_role(self, roles: Roles, look: list[int]) -> str:
        """Whether lines are more creases, windows and slits, or something else, such as a bleed or a safe area."""
        drawn = sum(self.groups[place].length for place in look)
        may_fold = self._is_ruled(look, DASHES)
        before = self._blank(roles) if set(roles.values()) & set(KINDS) else None
        if before is None:
            is_mended = may_fold and _merit(self._blank(roles | dict.fromkeys(look, "CUT"))) > 0
            return "CUT" if is_mended else "IGNORE"

        creased = self._blank(roles | dict.fromkeys(look, "CREASE")) if may_fold else None
        if creased and _merit(creased) > _merit(before) and creased.area < (1 + SAME_AREA) * before.area:
            parting = _crease_length(creased) - _crease_length(before)
            if parting > MOSTLY * drawn and creased.mends.gaps <= before.mends.gaps:
                return "CREASE"
        if cut := self._blank(roles | dict.fromkeys(look, "CUT")) if self._may_cut(roles, look) else None:
            on_paper = cut.graph.lines.lengths.sum() - before.graph.lines.lengths.sum()
            if on_paper > NEARLY_ALL * drawn and cut.area > (1 - WINDOWS) * before.area:
                return "CUT"
        return "IGNORE"

    def _may_cut(self, roles: Roles, look: list[int]) -> bool:
        """Solid lines may, in the colour of the cuts or as bare loops. But a layer named for the cuts has them all."""
        cuts = [self.groups[place] for place in roles if roles[place] == "CUT"]
        style = self.groups[look[0]].style
        if style.dashed or (cuts and role_named(max(cuts, key=lambda group: group.length).names) == "CUT"):
            return False
        are_loops = all(
            _area(path.points) > 0 and not path.filled for place in look for path in self.groups[place].paths
        )
        return are_loops or any(group.style.colour == style.colour for group in cuts)

    def without_inserts(self, roles: Roles, given: Roles) -> Roles:
        """Ignore another piece that is drawn over the blank in a style of its own. It would pass for a window."""
        looks = self._looks([place for place, role in roles.items() if role == "CUT"])
        for look in looks[1:MOST_LOOKS]:
            paths = [path for place in look for path in self.groups[place].paths]
            if given.keys() & look or not all(_area(path.points) > 0 for path in paths):
                continue
            without = roles | dict.fromkeys(look, "IGNORE")
            whole, holed = self._blank(without), self._blank(roles)
            if whole and whole.crease_count and (holed is None or _is_spoilt(whole, holed)):
                roles = without
        return roles


def _has_creases(roles: Roles) -> bool:
    return any(role in FOLDS for role in roles.values())


def _is_spoilt(whole: Blank, holed: Blank) -> bool:
    return holed.area < (1 - INSERT) * whole.area and _crease_length(holed) < (1 - INSERT / 2) * _crease_length(whole)


def _merit(blank: Blank | None) -> float:
    """How many ends of creases lie on the rim, less some for those that were drawn on, and for creases that cross.

    A carton has few of either. Lines that are not its creases, such as dimensions, have many.
    """
    if blank is None or not blank.crease_count or blank.uncut > 0.5:
        return 0
    graph = blank.graph
    creases = graph.degree(graph.lines.is_crease)
    ends = int(creases[graph.degree(graph.lines.kind == diagram.BORDER) > 0].sum())
    junctions = int(((creases > 2) & (creases == graph.degree())).sum())
    return max(ends - blank.mends.drawn_on / 2 - 2 * junctions, LEAST_MERIT * (ends + 1))


def _crease_length(blank: Blank) -> float:
    return float(blank.graph.lines.lengths[blank.graph.lines.is_crease].sum())


def _area(points: Floats) -> float:
    """Of a closed path. An open one has none."""
    is_closed = np.array_equal(points[0], points[-1])
    return abs(float(cross2(points[:-1] - points[0], points[1:] - points[0]).sum())) / 2 if is_closed else 0.0
