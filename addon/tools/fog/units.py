"""Keying objects to show only while a team sees them."""

import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FlatworkError
from ...core.jobs import Job, finish
from ...host import animation, scene
from ...host import mesh as meshes
from .bake import frame_range, keeping_frame
from .setup import UNIT_TAG, Setup

PATHS = ("hide_viewport", "hide_render")


def hide_until_seen(plane: Object, objects: Any = None, *, frames: tuple[int, int] | None = None) -> list[Object]:
    """Key `objects` (by default the plane's collection of them) to show only while the plane's team sees their origin.

    `frames` defaults to the scene's. Returns the objects that were left alone because their visibility is the user's.
    """
    return finish(key_units(plane, objects, frames))


def key_units(plane: Any, objects: Any, frames: Any) -> Job[list[Object]]:
    setup = Setup(meshes.require_mesh(plane, "fog plane"))
    now = bpy.context.scene
    objects = plane.flatwork_fog.units if objects is None else objects
    if objects is None or not (listed := scene.objects_in("objects", objects)):
        raise FlatworkError("There is nothing to hide. Choose a collection under Hidden Until Seen.")
    if not setup.viewers:
        raise setup.no_viewer()
    first, last = frame_range((now.frame_start, now.frame_end) if frames is None else frames)
    listed = list(dict.fromkeys(member for obj in listed for member in (obj, *obj.children_recursive)))
    units = [obj for obj in listed if _is_free(obj)]
    # The parts of a unit show and hide with the whole.
    leader_of = {obj: [o for o in scene.ancestry(obj) if o in listed][-1] for obj in listed}
    leaders = {leader: number for number, leader in enumerate(dict.fromkeys(leader_of.values()))}
    point_of = {obj: leaders[leader] for obj, leader in leader_of.items()}

    seen = np.zeros((last - first + 1, len(leaders)), bool)
    with keeping_frame():
        with animation.enabled_in_viewports(list({*units, *setup.viewers, *setup.concealed()})):
            for done in range(len(seen)):
                now.frame_set(first + done)
                eyes = setup.eyes()
                setup.read()
                origins = np.array([scene.world_matrix(obj)[:3, 3] for obj in leaders])
                seen[done] = setup.sees(eyes, origins, point_of)
                yield (done + 1) / len(seen)
        for obj in units:
            _write(obj, first, seen[:, point_of[obj]])
    return [obj for obj in listed if obj not in units]


def _digest(obj: Any) -> str:
    return f"{zlib.crc32(b''.join(animation.key_values(curve) for curve in animation.curves_on(obj, *PATHS))):x}"


def _is_free(obj: Any) -> bool:
    return not obj.library and (not animation.curves_on(obj, *PATHS) or obj.get(UNIT_TAG) == _digest(obj))


def _write(obj: Any, first: int, shows: Any) -> None:
    curves = animation.own_curves(obj)
    changes = np.flatnonzero(np.diff(shows, prepend=~shows[:1]))
    for path in PATHS:
        if old := curves.find(path):
            curves.remove(old)
        animation.add_curve(curves, path, 0, first + changes, ~shows[changes], animation.CONSTANT)
    obj[UNIT_TAG] = _digest(obj)
