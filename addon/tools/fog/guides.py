"""The overlay: viewers' ranges and cones, the walls as the baker sees them, and their open ends."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.fog.shadows import Eye
from ...core.fog.timeline import Eyes
from ...core.geometry import transform
from ...host import overlay
from .setup import Setup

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


def of(setup: Setup, eyes: Eyes) -> Guides:
    parts: list[list[Floats]] = [[np.empty((0, 2, 3))] for _ in range(3)]
    drawn: set[int] = set()
    for viewer, eye in zip(setup.viewers, eyes):
        if eye is None:
            continue
        parts[0].append(_raised(_outline(eye), eye.z))
        plan = setup.sight(viewer).plan(eye)
        if id(plan) not in drawn:
            drawn.add(id(plan))
            # In 3D sight nothing is cut at eye height, but the cut still shows what stands in the way.
            parts[1].append(_raised(plan.walls.ends, eye.z))
            ring = _outline(Eye(0, 0, 0, MARK * max(setup.plane.size)))
            parts[2].append(_raised((plan.open_ends[:, None, None] + ring).reshape(-1, 2, 2), eye.z))
    to_world = np.linalg.inv(setup.plane.from_world)
    return Guides(*(transform(to_world, np.concatenate(part)) for part in parts))


def _outline(eye: Eye) -> Floats:
    turns = eye.heading + np.linspace(-0.5, 0.5, 49) * eye.cone
    rim = eye.sight_range * np.stack([np.cos(turns), np.sin(turns)], axis=1)
    ring = rim[:-1] if eye.cone > 2 * np.pi - 1e-6 else np.concatenate([rim, [(0, 0)]])
    return overlay.outlines(ring[None] + (eye.x, eye.y))


def _raised(segments: Floats, z: float) -> Floats:
    return np.pad(segments, ((0, 0), (0, 0), (0, 1)), constant_values=z)
