"""Keying objects to show only while a team sees them."""

import zlib
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object

from ....core.arrays import Bools
from ....core.errors import FlatworkError
from ....core.jobs import Job, finish
from ....host import animation, scene
from ....host import mesh as meshes
from ..data.roles import unit_settings
from ..data.settings import fog_settings, has_fog_settings
from .bake import frame_range, keeping_frame
from .inputs import UNIT_TAG, Inputs

PATHS = ("hide_viewport", "hide_render")


def hide_until_seen(
    plane: Object,
    objects: Collection | Sequence[Object] | None = None,
    *,
    frames: tuple[int, int] | None = None,
    stay: bool | None = None,
) -> list[Object]:
    """Key `objects` (by default the plane's collection of them) to show only while the plane's team sees their origin.

    `frames` defaults to the scene's. With `stay` they remain once seen; by default each one's own Stays Shown says.
    Returns the objects that were left alone because their visibility is the user's.
    """
    return finish(key_units(plane, objects, frames, stay))


def key_units(
    plane: Object, objects: Collection | Sequence[Object] | None, frames: tuple[int, int] | None, stay: bool | None
) -> Job[list[Object]]:
    inputs = Inputs(meshes.require_mesh(plane, "fog plane"))
    timeline = bpy.context.scene
    objects = fog_settings(plane).units if objects is None else objects
    if objects is None or not (listed := scene.objects_in("objects", objects)):
        raise FlatworkError("There is nothing to hide. Choose a collection under Hidden Until Seen.")
    if not inputs.viewers:
        raise inputs.no_viewer()
    first, last = frame_range((timeline.frame_start, timeline.frame_end) if frames is None else frames)
    listed = list(dict.fromkeys(member for obj in listed for member in (obj, *obj.children_recursive)))
    units = [obj for obj in listed if _is_free(obj)]
    leaders, point_of = _leaders(listed)

    storeys = [inputs, *map(Inputs, _other_storeys(plane))]
    actors = {obj for own in storeys for obj in (*own.viewers, *own.lamps, *own.concealed())}

    with keeping_frame():
        with animation.enabled_in_viewports(list({*units, *actors})):
            seen, known = yield from _watch(storeys, leaders, point_of, range(first, last + 1))
        shows = np.where([_stays(obj) if stay is None else bool(stay) for obj in leaders], known, seen)
        for obj in units:
            _write(obj, first, shows[:, point_of[obj]])
    return [obj for obj in listed if obj not in units]


def _watch(
    storeys: list[Inputs], leaders: list[Object], point_of: dict[Object, int], frames: range
) -> Job[tuple[Bools, Bools]]:
    """By frame and leader: whether it is seen, and whether it has been seen or lain in an explored region by then."""
    seen, explored = np.zeros((2, len(frames), len(leaders)), bool)
    for done, frame in enumerate(frames):
        bpy.context.scene.frame_set(frame)
        origins = np.array([scene.world_matrix(obj)[:3, 3] for obj in leaders])
        for storey in storeys:
            eyes = storey.eyes()
            storey.read()
            in_sight, in_region = storey.sees(eyes, origins, point_of)
            seen[done] |= in_sight
            explored[done] |= in_region
        yield (done + 1) / len(frames)
    return seen, np.logical_or.accumulate(seen | explored)


def _other_storeys(plane: Object) -> list[Object]:
    """The team's other baked floors, as a unit has just one set of keys for all."""
    own = fog_settings(plane)
    planes = (obj for obj in bpy.context.scene.objects if obj != plane and has_fog_settings(obj) and own.storey_height)
    return [
        obj for obj in planes if (other := fog_settings(obj)).bake and other.storey_height and other.team == own.team
    ]


def _stays(obj: Object) -> bool:
    return obj.is_property_set("flatwork_unit") and unit_settings(obj).stays_shown


def _leaders(listed: list[Object]) -> tuple[list[Object], dict[Object, int]]:
    """A unit's parts show with the whole: the objects at the top, and for each object the place of its own."""
    leader_of = {obj: [own for own in scene.ancestry(obj) if own in listed][-1] for obj in listed}
    place = {leader: number for number, leader in enumerate(dict.fromkeys(leader_of.values()))}
    return list(place), {obj: place[leader] for obj, leader in leader_of.items()}


def _digest(obj: Object) -> str:
    return f"{zlib.crc32(b''.join(animation.key_values(curve) for curve in animation.curves_on(obj, *PATHS))):x}"


def _is_free(obj: Object) -> bool:
    return not obj.library and (not animation.curves_on(obj, *PATHS) or obj.get(UNIT_TAG) == _digest(obj))


def _write(obj: Object, first: int, shows: Bools) -> None:
    curves = animation.own_curves(obj)
    changes = np.flatnonzero(np.diff(shows, prepend=~shows[:1]))
    for path in PATHS:
        if old := curves.find(path):
            curves.remove(old)
        animation.add_curve(curves, path, 0, first + changes, ~shows[changes], animation.CONSTANT)
    obj[UNIT_TAG] = _digest(obj)
