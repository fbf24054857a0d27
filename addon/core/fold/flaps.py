"""Which panels of a finished sheet each step moves, and which of them hang on its hinge."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry import cross, length, transform, transform_vectors, unit
from .motion import Motion
from .sheet import Pose, Sheet
from .steps.swing import Swing


@dataclass(frozen=True, eq=False)
class Hinge:
    """The joints between a step's flap and the rest of the sheet."""

    joints: Ints
    movers: Ints  # per joint: the panel that turns
    stayers: Ints


@dataclass(frozen=True, eq=False)
class Arc:
    """The way of a point on a flap, as its step's angle changes."""

    centre: Floats
    start: Floats  # from the centre to the point at an angle of 0
    axis: Floats

    def at(self, angles: Floats) -> Floats:
        return self.centre + np.outer(np.cos(angles), self.start) + np.outer(np.sin(angles), self.across)

    @property
    def across(self) -> Floats:
        return cross(self.axis, self.start)


class Flaps:
    """Steps are numbered from 0, and panels as they are after the last step."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._motion = Motion(sheet)

    def moving(self, step: int) -> Bools:
        move = self._sheet.moves[step]
        return move.moving[self._motion.ancestors[step + 1]] if move else np.zeros(self._sheet.count, bool)

    def hinge(self, step: int) -> Hinge:
        joints, a, b = self._sheet.creases
        moving = self.moving(step)
        parted = moving[a] != moving[b]
        return Hinge(joints[parted], np.where(moving[a], a, b)[parted], np.where(moving[a], b, a)[parted])

    def steps_of(self, panel: int) -> list[int]:
        """The steps whose hinge a panel hangs on, or else all that move it. That with the smallest flap comes first."""
        moving = [step for step in range(len(self._sheet.moves)) if self.moving(step)[panel]]
        hinged = [step for step in moving if panel in self.hinge(step).movers]
        return sorted(hinged or moving, key=lambda step: float(self._sheet.area[self.moving(step)].sum()))

    def before(self, step: int) -> Pose:
        return self._motion.after(step)

    def carried(self, step: int, panel: int, now: Pose) -> Floats:
        """4 x 4: from where a panel was before a step to where it is in another pose."""
        return now.ideal[panel] @ np.linalg.inv(self.before(step).ideal[panel])

    def arc(self, step: int, now: Pose) -> Arc | None:
        """That of the far edge of the step's largest hinged panel, with the hinge where it is `now`."""
        sheet = self._sheet
        move = sheet.moves[step]
        hinge = self.hinge(step)
        if not isinstance(move, Swing) or not len(hinge.joints):
            return None
        largest = int(sheet.area[hinge.movers].argmax())
        panel = hinge.movers[largest]
        placed = self.before(step).ideal[panel]
        ends = transform(placed, sheet.pattern.segments(sheet.pattern.joints[0][hinge.joints[hinge.movers == panel]]))
        along = (ends.reshape(-1, 3) - ends[0, 0]) @ move.axis
        centre = ends[0, 0] + move.axis * (along.min() + along.max()) / 2
        outward = transform(placed, sheet.tiling.quads[sheet.panel_of_quad == panel]).reshape(-1, 3) - centre
        outward -= np.outer(outward @ move.axis, move.axis)
        if not len(outward):
            return None
        to_now = self.carried(step, int(hinge.stayers[largest]), now)
        start, axis = transform_vectors(to_now, np.array([outward[length(outward).argmax()], move.axis]))
        return Arc(transform(to_now, centre), start, unit(axis))
