"""The overlay: viewers' ranges and cones, the walls as the baker sees them, and their open ends."""

from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats
from ....core.fog.shadows import Eye
from ....core.fog.timeline import Eyes
from ....core.geometry import transform
from ....host import overlay
from ..jobs.inputs import Inputs
from ..jobs.viewers import ALL_ROUND

# The ring around an open end, as a share of the plane's size.
MARK = 0.008


@dataclass(frozen=True, eq=False)
class Guides:
    """(N, 2, 3) segments in the world."""

    fields: Floats
    walls: Floats
    gaps: Floats

    def draw(self) -> None:
        for segments, colour, width in (
            (self.fields, "axis_y", 1.5),
            (self.walls, "axis_z", 2.5),
            (self.gaps, "axis_x", 2.5),
        ):
            overlay.lines(segments, overlay.theme(colour), width)


def of(inputs: Inputs, eyes: Eyes) -> Guides:
    none = np.empty((0, 2, 3))
    fields: list[Floats] = [none]
    walls: list[Floats] = [none]
    gaps: list[Floats] = [none]
    ring = _outline(Eye(0, 0, 0, MARK * max(inputs.plane.size)))
    drawn: set[object] = set()
    for viewer, eye in zip(inputs.viewers, eyes):
        if eye is None:
            continue
        fields.append(_raised(_outline(eye), eye.z))
        # In 3D sight nothing is cut at eye height, but the cut still shows what stands in the way.
        # The first eye shows the whole level, and any other what it meets otherwise within its range.
        sight = inputs.sight_in_range(viewer, eye) if drawn else inputs.sight(viewer, eye)
        if (plan := sight.plan(eye)) not in drawn:
            drawn.add(plan)
            walls.append(_raised(plan.walls.ends, eye.z))
            gaps.append(_raised((plan.open_ends[:, None, None] + ring).reshape(-1, 2, 2), eye.z))
    to_world = np.linalg.inv(inputs.plane.from_world)
    return Guides(*(transform(to_world, np.concatenate(part)) for part in (fields, walls, gaps)))


def _outline(eye: Eye) -> Floats:
    turns = eye.heading + np.linspace(-0.5, 0.5, 49) * eye.cone
    rim = eye.sight_range * np.stack([np.cos(turns), np.sin(turns)], axis=1)
    ring = rim[:-1] if eye.cone > ALL_ROUND else np.concatenate([rim, [(0, 0)]])
    return overlay.outlines(ring[None] + (eye.x, eye.y))


def _raised(segments: Floats, z: float) -> Floats:
    return np.pad(segments, ((0, 0), (0, 0), (0, 1)), constant_values=z)
