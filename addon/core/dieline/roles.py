"""Which of a drawing's lines are cuts, and which are creases.

No colour or dash means the same in two programs. So lines of one style make a group, and a group's role comes from the
first of these that tells: the user, its names, the colours of origami, and geometry.
"""

import re
from collections.abc import Mapping

import numpy as np

from ..checks import choice
from ..errors import FlatworkError
from ..messages import Message
from .groups import BLUE, RED, Group, Roles, holds
from .trials import Trials
from .words import role_named

ROLES = ("CUT", "CREASE", "MOUNTAIN", "VALLEY", "FLAT", "BOTH", "IGNORE")
ORIGAMI = {"#000000": "CUT", RED: "MOUNTAIN", BLUE: "VALLEY", "#00ff00": "CUT", "#ff00ff": "CREASE"}
YELLOW = "#ffff00"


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


def guess_roles(groups: list[Group], given: Roles, gap: float) -> tuple[Roles, list[int]]:
    """A role for every group, and the groups whose role rests on geometry."""
    named = {place: role for place, group in enumerate(groups) if (role := role_named(group.names))} | given
    if not named and _is_origami(groups):
        # Facet lines are of use only where creases stop short of shut.
        colours = ORIGAMI | ({YELLOW: "FLAT"} if _has_opacities(groups) else {})
        return {place: colours.get(group.style.colour, "IGNORE") for place, group in enumerate(groups)}, []
    trials = Trials(groups, gap)
    roles = trials.without_inserts(trials.completed(named, given), given)
    roles = dict.fromkeys(range(len(groups)), "IGNORE") | roles
    return roles, [place for place in roles if roles[place] != named.get(place)]


def _is_origami(groups: list[Group]) -> bool:
    """Black and red alone may be a carton, and so may red or blue round the outside."""
    creases = [group for group in groups if group.style.colour in (RED, BLUE)]
    black = [group.bounds for group in groups if group.style.colour == "#000000"]
    if not creases or not black or not all(holds(np.concatenate(black), group.bounds) for group in creases):
        return False
    return _has_opacities(groups) or len({group.style.colour for group in creases}) == 2


def _has_opacities(groups: list[Group]) -> bool:
    return any(path.opacity < 1 for group in groups if group.style.colour in (RED, BLUE) for path in group.paths)
