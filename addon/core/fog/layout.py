"""A level's floor plan: its walls cut at one height over the ground, and laid on the texels.

Sight cuts the obstacles anew for each eye. What does not belong to any one eye goes by this plan: which side of a wall
a prop is on, how the fog climbs the walls, what a room is, and what a tabletop map gets.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, marked
from .bodies import Body, joined
from .floors import THIN
from .ground import Ground
from .plan import Storey
from .raster import Fences, filled, grown
from .sight import Rules
from .texels import Spans

# Where no eye says how large people are, and nothing has a height, they are this share of the map's size.
USUAL_STATURE = 1 / 40
# In statures. Nothing in a pocket is further than this from its walls.
POCKET = 0.1


@dataclass(frozen=True)
class Stature:
    """How large the level's people are, by which a step is told from a wall at any scale."""

    height: float  # of an eye over its feet
    cut: float  # of an eye over the ground, which is more where the floor is an obstacle


class Layout:
    def __init__(
        self,
        rules: Rules,
        bodies: list[Body],
        ground: Ground | None,
        rounding: float,
        stature: Stature | None,
        before: "Layout | None" = None,
    ) -> None:
        """One from `before`, on the same ground, saves levelling the bodies that have not changed."""
        self.rules = rules
        self.texels = rules.texels
        self.rounding = rounding
        self._ground = ground
        # With their heights counted from the ground, so that one cut meets all that stands on a hill.
        known = dict(zip(before._given_bodies, before.bodies)) if before else {}
        self.bodies: list[Body] = [known.get(body) or self._levelled(body) for body in bodies] if ground else bodies
        self._given_bodies: list[Body] = bodies
        self._given_stature = stature
        self.stature = self._fitted(stature)

    def is_of(self, bodies: list[Body], stature: Stature | None) -> bool:
        return self._given_stature == stature and self._given_bodies == bodies

    def ground_under(self, points: Floats) -> Floats:
        """The ground's height at (N, 2) points. Beyond the map it goes on level."""
        if self._ground is None:
            return np.zeros(len(points))
        return self._ground.heights[self.texels.at(np.clip(points, 0, self.texels.size))]

    @property
    def ground_heights(self) -> Floats | float:
        """(H, W), or 0 for flat ground."""
        return 0.0 if self._ground is None else self._ground.heights.reshape(self.texels.shape)

    def _levelled(self, body: Body) -> Body:
        """One that is small moves as a whole, and stays watertight and upright."""
        vertices = body.vertices.copy()
        is_small = (np.ptp(body.bounds, axis=0)[:2] <= np.ptp(body.bounds, axis=0)[2]).all()
        vertices[:, 2] -= self.ground_under(body.bounds.mean(axis=0)[None, :2] if is_small else vertices[:, :2])
        return replace(body, vertices=vertices)

    def _fitted(self, stature: Stature | None) -> Stature:
        """The viewers' own, unless they look down on all that there is."""
        bounds = np.array([body.bounds for body in self.bodies]).reshape(-1, 2, 3)
        size = bounds[:, 1] - bounds[:, 0]
        stands = size[:, 2] > THIN * np.minimum(size[:, :2].min(axis=1), 4 * (stature.height if stature else np.inf))
        top = float(bounds[stands, 1, 2].max(initial=0))
        if self.rules.storey_height:
            top = min(top, self.rules.storey_height)
        if stature and (stature.cut < top or top <= 0):
            return stature
        height = top / 2 or USUAL_STATURE * max(self.texels.size)
        return Stature(height, height)

    def cut(self, bodies: list[Body], height: float | None = None) -> Storey:
        """Some of `self.bodies`, at the height of the plan or at another."""
        return Storey(joined(bodies, self.rounding), self.rules.weld, self.stature.cut if height is None else height)

    @cached_property
    def storey(self) -> Storey:
        """The walls and the closed doors."""
        return self.cut([body for body in self.bodies if body.blocks and body.kind in ("WALL", "DOOR")])

    @cached_property
    def fences(self) -> Fences:
        return Fences.of(self.storey.from_outside.walls.ends, self.texels)

    @cached_property
    def solid(self) -> Bools:
        """(H, W): the texels within a wall, or in a pocket too narrow to be a room, as in a brick without a back."""
        outlines = self.storey.solid_outlines
        within = Spans.union([filled(outlines.ends, outlines.piece, self.texels)[1]]).mask(self.texels)
        room = self.fences.rooms()
        is_clear = ~grown(self.fences.beside, int(self.texels.across(POCKET * self.stature.height)))
        # On a coarse map, a real room may have no texel that is clear of its walls.
        is_roomy = marked(room.max() + 1, room[is_clear]) | (POCKET * self.stature.height < self.texels.step.max())
        return within | ~is_roomy[room]
