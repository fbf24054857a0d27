"""A small keep. A scout crosses the yard and opens a door to the hall, where a guard walks his round."""

from math import radians
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from .. import api
from ..host import animation, scene
from . import art
from .stage import lathe, paint, prism, rectangle, shape

WALLS = (
    (-8, -6, 8, -5.6), (-8, 5.6, 8, 6), (-8, -5.6, -7.6, 5.6), (7.6, -5.6, 8, 5.6),
    (-2.2, -5.6, -1.8, -3), (-2.2, -1.4, -1.8, 5.6),
    (-7.6, 0.8, -5.6, 1.2), (-4.2, 0.8, -2.2, 1.2), (3.2, 2.3, 7.6, 2.7), (2.8, 2.3, 3.2, 4.2),
)  # fmt: skip
WALL_HEIGHT = 1.3
PILLARS = ((1.6, -3.6), (1.6, 0), (4.6, -3.6), (4.6, 0))
BARRELS = ((-7, -0.1), (-6.1, 0.1), (-6.9, -1), (-1, 1.2), (-1.1, 2.1), (6.8, -4.8), (-3, 4.8))
BUSHES = ((-3.3, -4.6), (-6.4, 4.4))
# Outlines to turn about Z, as radii and heights.
PILLAR = ((0.44, 0), (0.44, 0.16), (0.3, 0.26), (0.28, 1.2), (0.42, 1.34), (0.42, 1.5))
BARREL = ((0.3, 0), (0.39, 0.25), (0.41, 0.5), (0.39, 0.75), (0.3, 1))
BUSH = ((0.45, 0), (0.75, 0.35), (0.7, 0.8), (0.35, 1.15))
PAWN = ((0.36, 0), (0.36, 0.1), (0.24, 0.2), (0.12, 0.62), (0.22, 0.72), (0.25, 0.86), (0.2, 1), (0.08, 1.08))
GOLD = ((0.7, 0), (0.45, 0.22), (0.1, 0.5))
FRAMES = (1, 72)
# The frame that shows it best.
PICTURED = 56
SCOUT = {1: (-6.2, -4.4), 16: (-5, -0.6), 30: (-3.4, -2.2), 36: (-3.1, -2.2), 56: (0.2, -1.9), 72: (0.6, 3.4)}
GUARD = {1: (6.4, 1.2), 40: (6.4, -1.8), 72: (2.6, -1.8)}


def build() -> Object:
    floor: Any = shape("Keep", [rectangle(-8, -6, 8, 6)], paint(art.flagstones(16, 12)))
    settings = floor.flatwork_fog
    settings.obstacles = scene.add_collection("Walls and Props", bpy.context.collection)
    for thing in _obstacles():
        bpy.context.collection.objects.unlink(thing)
        settings.obstacles.objects.link(thing)
        thing.parent = floor
    settings.surface = "OBJECTS"
    settings.team = 7
    settings.resolution = 384
    settings.blur = 0.2
    settings.travel_step = 0.15

    scout = api.add_viewer((0, 0, 0), sight_range=7, eye_height=0.8, team=settings.team)
    scout.name = "Scout"
    lathe("Scout's Pawn", PAWN, paint(art.TEAL)).parent = scout
    guard = lathe("Guard", PAWN, paint(art.CORAL))
    for walker, path in ((scout, SCOUT), (guard, GUARD)):
        walker.parent = floor
        _key(walker, "location", path)
    settings.units = scene.add_collection("Guards", bpy.context.collection)
    settings.units.objects.link(guard)

    api.bake_fog(floor, frames=FRAMES, directory=None if bpy.data.is_saved else bpy.app.tempdir)
    api.hide_until_seen(floor, frames=FRAMES)
    bpy.context.scene.flatwork_fog.plane = floor  # pyright: ignore[reportAttributeAccessIssue]
    return scout


def _obstacles() -> list[Object]:
    bricks = paint(art.bricks(), repeat=True)
    coping = paint("b9b4c4")
    wood = paint("a8623a")
    things = [prism("Wall", rectangle(*wall), WALL_HEIGHT, bricks, coping) for wall in WALLS]
    door: Any = prism("Door", rectangle(-0.07, 0, 0.07, 1.6), 1.15, wood, wood)
    door.location.xy = -2, -3
    door.flatwork_obstacle.kind = "DOOR"
    _key(door, "rotation_euler", {32: (0, 0, 0), 40: (0, 0, radians(-105))})
    return [
        *things,
        door,
        *_placed("Pillar", "PROP", PILLAR, coping, PILLARS),
        *_placed("Barrel", "PROP", BARREL, paint(art.staves()), BARRELS),
        *_placed("Bush", "COVER", BUSH, paint("4f9d4a"), BUSHES),
        *_placed("Gold", "PROP", GOLD, paint(art.GOLD), ((6.2, 4.2),)),
    ]


def _placed(name: str, kind: str, outline: Any, material: Material, places: Any) -> list[Object]:
    made: list[Any] = [lathe(name, outline, material) for _ in places]
    for obj, place in zip(made, places):
        obj.location.xy = place
        obj.flatwork_obstacle.kind = kind
    return made


def _key(obj: Object, path: str, keys: dict[int, Any]) -> None:
    for axis, values in enumerate(np.array(list(keys.values()), float).T):
        animation.add_curve(animation.own_curves(obj), path, axis, np.array(list(keys)), values, animation.LINEAR)
