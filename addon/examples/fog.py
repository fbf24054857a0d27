"""A small dungeon. A scout has crossed the first room, and a guard with a lantern watches the hall."""

from math import radians
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from .. import api
from ..host import scene
from . import art
from .stage import paint, prism, rectangle, shape

WALLS = (
    (-8, -6, 8, -5.7), (-8, 5.7, 8, 6), (-8, -5.7, -7.7, 5.7), (7.7, -5.7, 8, 5.7),
    (-2.2, -5.7, -1.8, -3), (-2.2, -1.4, -1.8, 3), (-2.2, 4.4, -1.8, 5.7),
    (-7.7, 0.8, -5.6, 1.2), (-4.2, 0.8, -2.2, 1.2), (3.2, 2.3, 7.7, 2.7), (2.8, 2.3, 3.2, 4.2),
)  # fmt: skip
PILLARS = ((1, -3.4), (1, -0.4), (3.4, -3.4), (3.4, -0.4), (5.8, -3.4), (5.8, -0.4), (-5, -2.2))
SCOUT = ((-6.5, -4.4), (-4.6, -0.4), (-3.2, -2.4), (-0.2, -2))


def build() -> Object:
    floor: Any = shape("Dungeon", [rectangle(-8, -6, 8, 6)], paint(art.flagstones(16, 12), lit=False))
    stone = paint("8c5a3c", lit=False)
    round_ = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    things = [prism("Wall", rectangle(*wall), 0.6, stone) for wall in WALLS]
    things += [
        prism("Pillar", 0.36 * np.stack([np.cos(round_), np.sin(round_)], 1) + place, 0.6, stone) for place in PILLARS
    ]
    settings = floor.flatwork_fog
    settings.obstacles = scene.add_collection("Walls", bpy.context.collection)
    for thing in things:
        bpy.context.collection.objects.unlink(thing)
        settings.obstacles.objects.link(thing)
    settings.blur, settings.reveal, settings.accumulate, settings.team = 0.12, 0.4, True, 7

    scout = api.add_viewer((*SCOUT[0], 0), sight_range=5, eye_height=0.3, team=settings.team)
    guard = api.add_viewer((0.2, 4.6, 0), sight_range=7, cone=radians(70), eye_height=0.3, team=settings.team)
    guard.rotation_euler.z = radians(-128)
    for viewer, name, colour in ((scout, "Scout", art.fox()), (guard, "Guard", art.bolt())):
        viewer.name = name
        api.add_disc(colour, radius=0.42, name=f"{name} Token", location=(0, 0, 0.7)).parent = viewer
    for place in SCOUT:  # turn by turn
        scout.location = (*place, 0)
        api.bake_fog(floor)
    bpy.context.scene.flatwork_fog.plane = floor  # pyright: ignore[reportAttributeAccessIssue]
    return scout
