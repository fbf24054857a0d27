"""A drawing's paths, in groups of one style each, and their lines once each group has a role."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import pi

import numpy as np

from ..arrays import Floats
from ..errors import FlatworkError
from ..fold import diagram
from ..geometry import length, unit
from .drawing import Path, Style
from .graph import EITHER, Lines
from .words import role_named

# Lines with the role BOTH are told apart one by one. It is the guess for a drawing that has one style for all.
KINDS = {
    "CUT": diagram.CUT,
    "CREASE": diagram.UNASSIGNED,
    "MOUNTAIN": diagram.MOUNTAIN,
    "VALLEY": diagram.VALLEY,
    "FLAT": diagram.FLAT,
    "BOTH": EITHER,
}
FOLDS = ("CREASE", "MOUNTAIN", "VALLEY")
# In millimetres.
WIDEST_STROKE = 1.5
RED, BLUE = "#ff0000", "#0000ff"
Roles = dict[int, str]  # by the group's place


@dataclass(frozen=True, eq=False)
class Group:
    """The paths of one style."""

    name: str
    style: Style
    names: tuple[str, ...]  # all that it is called, from the most particular
    paths: list[Path]

    @cached_property
    def _lengths(self) -> Floats:
        return length(np.concatenate([np.diff(path.points, axis=0) for path in self.paths]))

    @property
    def length(self) -> float:
        return float(self._lengths.sum())

    @property
    def straightness(self) -> float:
        """The sum of its segments' squares: great for a dieline's lines, and small for a drawing's."""
        return float(self._lengths @ self._lengths)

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


def lines_of(groups: list[Group], roles: Roles) -> Lines:
    used = [(path, role) for place, role in sorted(roles.items()) if role in KINDS for path in groups[place].paths]
    if not used:
        raise FlatworkError("All of the dieline's lines are ignored. Give some the role Cut, and some Crease.")
    angles = [_angle(path, role) for path, role in used]
    return Lines.of(
        [_centre_line(path) if role in FOLDS else path.points for path, role in used],
        [KINDS[role] for _, role in used],
        angles,
    )


def _centre_line(path: Path) -> Floats:
    """A straight stroke that was turned into a thin filled shape is that stroke again."""
    if path.style.colour:
        return path.points
    sides = np.diff(path.points, axis=0)
    along = unit(sides[length(sides).argmax()])
    axes = np.array([along, (-along[1], along[0])])
    low, high = (path.points @ axes.T).min(axis=0), (path.points @ axes.T).max(axis=0)
    if high[1] - low[1] > WIDEST_STROKE:
        raise FlatworkError("The creases are filled shapes. Save the dieline with its strokes as lines, not outlined.")
    return np.column_stack([(low[0], high[0]), np.full(2, (low[1] + high[1]) / 2)]) @ axes


def _angle(path: Path, role: str) -> float:
    """In the colours of origami, a crease's opacity is its angle as a share of a half turn."""
    sense = {("MOUNTAIN", RED): -1, ("VALLEY", BLUE): 1}.get((role, path.style.colour), 0)
    return sense * pi * path.opacity


def holds(outer: Floats, inner: Floats, slack: float = 0.01) -> bool:
    """Whether the box round some points holds that round others, but for a share of its size."""
    margin = slack * np.ptp(outer, axis=0).max()
    return bool((inner >= outer.min(axis=0) - margin).all() and (inner <= outer.max(axis=0) + margin).all())
