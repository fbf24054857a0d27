"""What each part of a carton is for. That tells its layer, its turn in the order, and its name.

A *part* is a panel with all that stays flat against it. What it is for follows from where it hangs and where it lies.
"""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..messages import Message
from .bodies import placed
from .fit import MEETS, NO_FACE, SPANS, Fit, Laid
from .net import Hinge, Net

# A lid's flap is meant for the outside if it lies this share of the body's slack beyond the wall.
PROUD = 0.02
# A notch is at least this share of its flap's width, and of its depth.
NOTCH_WIDTH, NOTCH_DEPTH = 0.2, 0.08


class Use(Enum):
    """Each with what the step that folds it is called."""

    WALL = Message("Side")
    GLUE = Message("Glue Flap")  # from a wall, against another wall
    LID = Message("Lid")  # from a wall, across an opening
    FLAP = Message("Flap")  # from a wall, part of the way across
    RIM = Message("Rim")  # the top of a double wall
    INNER = Message("Inner Wall")
    FOOT = Message("Inner Flap")  # from an inner wall
    TUCK = Message("Tuck")  # from a lid, inside the wall opposite
    WING = Message("Wing")  # from a lid, inside another wall
    SKIRT = Message("Lid Wall")  # from a lid, outside a wall
    EAR = Message("Ear")  # from a skirt, just inside a wall
    # Those of a gable top have the names of their `Role`.
    GABLE = Message("Gable")
    ROOF = Message("Roof")
    FIN = Message("Ridge")
    LOCK = Message("Lock")
    TAB = Message("Tab")  # any other


@dataclass(eq=False)
class Part:
    panels: list[int]
    laid: Laid
    base: "Part | None"
    outward: Floats
    points: Floats  # (N, 3): of its outline, in the carton
    area: float
    flaps: "list[Part]" = field(default_factory=list["Part"])
    use: Use = Use.TAB
    is_notched: bool = False  # as the first flap of a snap-lock bottom is, to take the others' tips

    @property
    def face(self) -> int:
        return self.laid.face

    @property
    def hinge(self) -> Hinge:
        assert self.laid.hinge is not None
        return self.laid.hinge

    @cached_property
    def heights(self) -> tuple[float, float]:
        """How far out its nearest and its furthest point lie."""
        heights = self.points @ self.outward
        return float(heights.min()), float(heights.max())

    @cached_property
    def way(self) -> Floats:
        """In which it reaches from its hinge."""
        return self.laid.place[:3, :2] @ self.hinge.left

    @cached_property
    def depth(self) -> float:
        return float(((self.points - placed(self.laid.place, self.hinge.start)) @ self.way).max())


def parts_of(net: Net, fit: Fit) -> list[Part]:
    """Each part comes after its base."""
    parts: list[Part] = []
    part_of: dict[int, Part] = {}
    for panel, laid in fit.laid.items():
        base = part_of[laid.hinge.base] if laid.hinge else None
        points = placed(laid.place, net.points(panel))
        if base and laid.turn == 0 and not laid.role:
            part_of[panel] = base
            base.panels.append(panel)
            base.points = np.concatenate([base.points, points])
            base.area += net.areas[panel]
            continue
        front = laid.place[:3, 2]
        outward = front if laid.face == NO_FACE or front @ fit.body.normals[laid.face] > 0 else -front
        parts.append(part_of.setdefault(panel, Part([panel], laid, base, outward, points, net.areas[panel])))
        if base:
            base.flaps.append(parts[-1])

    doubled = {part.face for part in parts if _is_inner_wall(part, fit)}
    for part in parts:
        part.use = _use(part, fit, doubled)
        part.is_notched = part.use in (Use.FLAP, Use.LID) and not part.flaps and _is_notched(net, part, fit)
    return parts


def _is_wall(part: Part | None, fit: Fit) -> bool:
    return part is not None and part.panels[0] in fit.body.places


def _is_inner_wall(part: Part, fit: Fit) -> bool:
    """Whether it lies back along a wall that it hangs on, directly or by a rim."""
    walls = [part.base, part.base.base] if part.base and not _is_wall(part, fit) else []
    return part.face != NO_FACE and any(wall and _is_wall(wall, fit) and wall.face == part.face for wall in walls)


def _across(part: Part, fit: Fit) -> float:
    """The width of the opening that a flap reaches into."""
    body = fit.body
    toward = body.normals @ part.way
    room = body.distances - body.normals @ placed(part.laid.place, part.hinge.middle)
    return float((room[toward > MEETS] / toward[toward > MEETS]).min(initial=np.inf))


def _use(part: Part, fit: Fit, doubled: set[int]) -> Use:
    base = part.base
    if base is None or _is_wall(part, fit):
        return Use.WALL
    if part.laid.role:
        return Use[part.laid.role.name]
    if _is_inner_wall(part, fit):
        return Use.INNER
    if base.use == Use.WALL and part.face != NO_FACE:
        if any(_is_inner_wall(flap, fit) for flap in part.flaps):
            return Use.RIM
        if not fit.body.is_opening[part.face]:
            return Use.GLUE
        return Use.LID if part.depth > SPANS * _across(part, fit) else Use.FLAP
    if base.use in (Use.INNER, Use.FOOT):
        return Use.FOOT
    if part.face == NO_FACE or base.use not in (Use.LID, Use.SKIRT):
        return Use.TAB

    is_proud = part.heights[0] > fit.body.distances[part.face] + PROUD * fit.body.slack
    if base.use == Use.SKIRT:
        return Use.SKIRT if is_proud else Use.EAR
    # Ears can enter a double wall only from outside. A lone tuck goes in, even if its lid is drawn too long.
    if any(flap.face in doubled for flap in part.flaps) or (is_proud and (part.flaps or len(base.flaps) > 1)):
        return Use.SKIRT
    return Use.TUCK if part.outward @ base.way > SPANS else Use.WING


def _is_notched(net: Net, part: Part, fit: Fit) -> bool:
    """Whether a flap reaches past the middle of its opening at both sides, and less far between them."""
    hinge = part.hinge
    outline = hinge.measured(np.concatenate([net.outlines[panel] for panel in part.panels]))
    outline[..., 0] -= hinge.length / 2
    tips = outline[outline[..., 1] > (1 - NOTCH_DEPTH) * part.depth][:, 0]
    spans_middle = (outline[:, 0, 0] * outline[:, 1, 0] <= 0) & (outline[..., 1].min(axis=1) > part.depth / 2)
    is_parted = tips.min() < 0 < tips.max() and np.abs(tips).min() > NOTCH_WIDTH / 2 * hinge.length
    is_recessed = spans_middle.any() and outline[spans_middle, :, 1].max() < (1 - NOTCH_DEPTH) * part.depth
    return bool(is_parted and is_recessed and part.depth > _across(part, fit) / 2)
