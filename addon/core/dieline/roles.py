"""Which of a drawing's lines are cuts, and which are creases.

No colour or dash means the same in two programs. So lines of one style make a group, and a group's role comes from the
first of these that tells: the user, its names, the colours of origami, and geometry. Geometry tries the likely ways to
share out the roles, mends the drawing for each, and keeps the one in which most creases end on the outline.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import pi

import numpy as np

from ..arrays import Floats
from ..checks import choice
from ..errors import FlatworkError
from ..fold import diagram
from ..geometry import cross2, length
from ..messages import Message
from .blank import Blank, Unmendable, blank_of
from .drawing import Path, Style
from .graph import EITHER, Lines
from .words import role_named

ROLES = ("CUT", "CREASE", "MOUNTAIN", "VALLEY", "BOTH", "IGNORE")
# Lines with the role BOTH are told apart one by one. It is the guess for a drawing that has one style for all.
KINDS = {
    "CUT": diagram.CUT,
    "CREASE": diagram.UNASSIGNED,
    "MOUNTAIN": diagram.MOUNTAIN,
    "VALLEY": diagram.VALLEY,
    "BOTH": EITHER,
}
FOLDS = ("CREASE", "MOUNTAIN", "VALLEY")
RED, BLUE = "#ff0000", "#0000ff"
ORIGAMI = {"#000000": "CUT", RED: "MOUNTAIN", BLUE: "VALLEY", "#00ff00": "CUT", "#ff00ff": "CREASE"}
# Geometry tries this many of the looks that have the most line.
MOST_LOOKS = 5
# A further group is of creases if it MOSTLY parts panels. It is of cuts if NEARLY_ALL of it is on the paper, which
# dimension lines seldom are, and if it takes less of that than WINDOWS.
MOSTLY = 0.7
NEARLY_ALL = 0.95
WINDOWS = 0.15
# A loop in a style of its own that crosses creases, and takes more than this share of the paper, is another piece.
INSERT = 0.08
# The merit of a crease's end where that is all that can be said for a way, as it is for a crease pattern.
LEAST_MERIT = 0.01

Roles = dict[int, str]  # by the group's place


@dataclass(frozen=True, eq=False)
class Group:
    """The paths of one style."""

    name: str
    style: Style
    names: tuple[str, ...]  # all that it is called, from the most particular
    paths: list[Path]

    @cached_property
    def length(self) -> float:
        return float(sum(length(np.diff(path.points, axis=0)).sum() for path in self.paths))

    @cached_property
    def bounds(self) -> Floats:
        points = np.concatenate([path.points for path in self.paths])
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def look(self) -> tuple[str, bool, str | None]:
        return self.style.colour, self.style.dashed, role_named(self.names)


def groups_of(paths: list[Path]) -> list[Group]:
    """A path's own name sets it apart only if that tells a role. Each group gets a name that no other has."""
    members: dict[tuple[Style, str], list[Path]] = {}
    for path in paths:
        members.setdefault((path.style, role_named((path.name,)) or ""), []).append(path)
    groups: list[Group] = []
    for (style, role), own in members.items():
        names = (*[own[0].name] * bool(role), *style.classes, *reversed(style.layers))
        groups.append(Group(next(iter(style.layers[-1:] or names), ""), style, names, own))
    short = [group.name for group in groups]
    taken: dict[str, int] = {}
    for place, group in enumerate(groups):
        name = group.name if group.name and short.count(group.name) == 1 else _full_name(group)
        taken[name] = taken.get(name, 0) + 1
        groups[place] = replace(group, name=name if taken[name] == 1 else f"{name} {taken[name]}")
    return groups


def _full_name(group: Group) -> str:
    words = [*reversed(group.names[:3]), group.style.colour or "filled", "dashed" * group.style.dashed]
    return " ".join(dict.fromkeys(filter(None, words)))


def chosen_roles(groups: list[Group], given: Mapping[str, str]) -> Roles:
    """The roles that the user gave: by a colour, by any of a group's names, or by its very own name, which wins."""
    for key, role in given.items():
        choice("A role", role, ROLES)
        if not any(key in (group.name, *group.names) or str(key).lower() == group.style.colour for group in groups):
            known = ", ".join(f"'{group.name}'" for group in groups[:20])
            raise FlatworkError(Message("The dieline has no lines called '{}'. Its groups are {}.", key, known))
    by_colour = {key.lower(): role for key, role in given.items() if re.fullmatch("#[0-9a-fA-F]{6}", key)}
    roles: Roles = {}
    for place, group in enumerate(groups):
        by_name = next((given[name] for name in (group.name, *group.names) if name in given), None)
        if role := by_name or by_colour.get(group.style.colour):
            roles[place] = role
    return roles


def lines_of(groups: list[Group], roles: Roles) -> Lines:
    used = [(path, role) for place, role in sorted(roles.items()) if role in KINDS for path in groups[place].paths]
    if not used:
        raise FlatworkError("All of the dieline's lines are ignored. Give some the role Cut, and some Crease.")
    angles = [_angle(path, role) for path, role in used]
    return Lines.of([path.points for path, _ in used], [KINDS[role] for _, role in used], angles)


def _angle(path: Path, role: str) -> float:
    """In the colours of origami, a crease's opacity is its angle as a share of a half turn."""
    sense = {("MOUNTAIN", RED): -1, ("VALLEY", BLUE): 1}.get((role, path.style.colour), 0)
    return sense * pi * path.opacity


def guess_roles(groups: list[Group], given: Roles, gap: float) -> tuple[Roles, list[int]]:
    """A role for every group, and the groups whose role rests on geometry."""
    named = {place: role for place, group in enumerate(groups) if (role := role_named(group.names))} | given
    if not named and _is_origami(groups):
        return {place: ORIGAMI.get(group.style.colour, "IGNORE") for place, group in enumerate(groups)}, []
    guesser = _Guesser(groups, gap)
    roles = guesser.without_inserts(guesser.completed(named, given), given)
    roles = dict.fromkeys(range(len(groups)), "IGNORE") | roles
    return roles, [place for place in roles if roles[place] != named.get(place)]


def _is_origami(groups: list[Group]) -> bool:
    """Black and red alone may be a carton, and so may red or blue round the outside."""
    creases = [group for group in groups if group.style.colour in (RED, BLUE)]
    black = [group.bounds for group in groups if group.style.colour == "#000000"]
    if not creases or not black or not all(_holds(np.concatenate(black), group.bounds) for group in creases):
        return False
    has_opacities = any(path.opacity < 1 for group in creases for path in group.paths)
    return has_opacities or len({group.style.colour for group in creases}) == 2


def _holds(outer: Floats, inner: Floats, slack: float = 0.01) -> bool:
    """Whether the box round some points holds that round others, but for a share of its size."""
    margin = slack * np.ptp(outer, axis=0).max()
    return bool((inner >= outer.min(axis=0) - margin).all() and (inner <= outer.max(axis=0) + margin).all())


class _Guesser:
    def __init__(self, groups: list[Group], gap: float) -> None:
        self.groups = groups
        self.gap = gap

    def _blank(self, roles: Roles) -> Blank | None:
        try:
            return blank_of(lines_of(self.groups, roles), self.gap)
        except Unmendable:
            return None

    def _looks(self, places: list[int]) -> list[list[int]]:
        """The groups that are drawn alike, as those of each panel's own layer are. The most line comes first."""
        looks: dict[object, list[int]] = {}
        for place in places:
            looks.setdefault(self.groups[place].look, []).append(place)
        return sorted(looks.values(), key=lambda look: -sum(self.groups[place].length for place in look))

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
            [*self._pairs(sure, one_by_one), *self._pairs(sure, looks)],
            list(self._with_several_cuts(sure, looks)),
            [way for shape in shapes for way in self._with_outline(sure | dict.fromkeys(shape, "CUT"), looks)],
        )
        for ways in tiers:
            merits = [_merit(self._blank(way)) for way in ways]
            if max(merits, default=0) > 0:
                return ways[int(np.argmax(merits))]
        if len(looks) > 1 or sure:
            return next(iter(tiers[0]), None)
        return dict.fromkeys(stroked or places, "BOTH")

    def _pairs(self, sure: Roles, looks: list[list[int]]) -> Iterator[Roles]:
        """One look for each role that is missing."""
        if _has_creases(sure):
            yield from (sure | dict.fromkeys(look, "CUT") for look in looks)
            return
        if "CUT" in sure.values():
            yield from self._with_outline(sure, looks)
        for cuts, creases in permutations(looks, 2):
            if _holds(self._bounds(cuts), self._bounds(creases), slack=0.1):
                yield sure | dict.fromkeys(cuts, "CUT") | dict.fromkeys(creases, "CREASE")

    def _with_several_cuts(self, sure: Roles, looks: list[list[int]]) -> Iterator[Roles]:
        """For an outline in several styles: all but the creases are cuts."""
        if len(looks) > 2 - _has_creases(sure):
            yield from self._with_outline(sure | {place: "CUT" for look in looks for place in look}, looks)

    def _with_outline(self, roles: Roles, looks: list[list[int]]) -> list[Roles]:
        return [roles] if _has_creases(roles) else [roles | dict.fromkeys(look, "CREASE") for look in looks]

    def _bounds(self, look: list[int]) -> Floats:
        return np.concatenate([self.groups[place].bounds for place in look])

    def _further_role(self, roles: Roles, look: list[int]) -> str:
        """Whether lines are more creases, windows and slits, or something else, such as a bleed or a safe area."""
        before = self._blank(roles) if set(roles.values()) & set(KINDS) else None
        if before is None:
            is_mended = "CUT" in roles.values() and _merit(self._blank(roles | dict.fromkeys(look, "CUT"))) > 0
            return "CUT" if is_mended else "IGNORE"
        groups = [self.groups[place] for place in look]
        style = groups[0].style
        drawn = sum(group.length for group in groups)
        creased = self._blank(roles | dict.fromkeys(look, "CREASE"))
        if creased and _merit(creased) > _merit(before) and creased.area < (1 + WINDOWS / 10) * before.area:
            added = _crease_length(creased) - _crease_length(before)
            if added > MOSTLY * drawn:
                return "CREASE"
        paths = [path for group in groups for path in group.paths]
        like_cuts = any(self.groups[place].style.colour == style.colour for place in roles if roles[place] == "CUT")
        are_loops = all(_area(path.points) > 0 and not path.filled for path in paths)
        if not style.dashed and (like_cuts or are_loops):
            cut = self._blank(roles | dict.fromkeys(look, "CUT"))
            added = cut.graph.lines.lengths.sum() - before.graph.lines.lengths.sum() if cut else 0
            if cut and added > NEARLY_ALL * drawn and cut.area > (1 - WINDOWS) * before.area:
                return "CUT"
        return "IGNORE"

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
    if blank is None or not blank.crease_count:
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
