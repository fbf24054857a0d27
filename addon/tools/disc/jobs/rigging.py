"""A copy of a disc that plays its keyed fill by shape keys, which glTF carries as morph targets.

There is a key for each step of the sweep that the fill comes near, and at any frame at most two of them have a weight.
"""

from math import ceil, floor
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.arrays import Floats, Ints
from ....core.disc.morph import Morph
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....host import animation, scene
from ....host import mesh as meshes
from ....host.imprint import fingerprint
from ....host.mesh import mesh_of
from ....host.storage import check_writable, quietly
from ..data.settings import disc_settings, is_disc
from . import build, keyed_fill, looks, material
from .planning import layout_of
from .source import source_of

MAX_FRAMES = 100_000
# Vertices times shape keys.
MAX_POSITIONS = 20_000_000


def rig_fill(obj: Object) -> Object:
    """A plain copy of a disc, whose keyed fill plays in any glTF viewer. It is left selected and active.

    Blender's glTF export leaves the disc itself out when it takes the copy.
    """
    if not isinstance(scene.existing("disc", obj), Object) or not is_disc(obj):
        raise FlatworkError(Message("{} is not a disc.", repr(getattr(obj, "name", obj))))
    settings = disc_settings(obj)
    check_writable(obj, settings)
    if not keyed_fill.is_animated(obj):
        raise FlatworkError(Message("The fill of '{}' has no keys. Key it first.", obj.name))
    with meshes.object_mode(obj), quietly():
        if build.edited(obj):
            raise FlatworkError(build.EDITED)
        source = source_of(settings)
        plan = layout_of(settings, source, False).plan
        morph = Morph(plan)
        frames, fills = _fills(obj)
        places = fills.clip(0, 1) * morph.steps
        steps = np.unique(np.concatenate([np.floor(places), np.ceil(places)])).astype(np.int64)
        if len(steps) * len(morph.mesh.polygons.vertices) > MAX_POSITIONS:
            raise FlatworkError(
                Message("The copy would pass the limit of {:,} positions. Use fewer segments.", MAX_POSITIONS)
            )

        copy = _plain_copy(obj)
        build.write(copy, morph.mesh)
        material.assign(copy, *looks.of_picture(disc_settings(copy), source, plan, is_masked=False))
        build.paint(copy, plan, morph.mesh, set(morph.mesh.paint.tolist()))
        _add_keys(copy, morph, steps[steps < morph.steps], frames, places)
        disc_settings(copy).fingerprint = fingerprint(copy)
    scene.select_only([copy])
    return copy


def disc_of(obj: Object | None) -> Object | None:
    """The disc that an object is the copy of."""
    return disc_settings(obj).rig_of if obj and obj.is_property_set("flatwork_disc") else None


def _fills(obj: Object) -> tuple[Ints, Floats]:
    """The frames over which the fill changes, and its values there."""
    now = bpy.context.scene
    first, *others = curves = animation.curves_on(obj, keyed_fill.FILL)
    data: Any = obj.animation_data
    is_alone = not (others or first.driver or data.nla_tracks)
    spans = [curve.range()[:] for curve in curves if not curve.driver]
    if not is_alone or first.modifiers or first.extrapolation != "CONSTANT":
        spans.append((now.frame_start, now.frame_end))
    frames = range(floor(min(start for start, _ in spans)), ceil(max(end for _, end in spans)) + 1)
    if len(frames) > MAX_FRAMES:
        raise FlatworkError(Message("The fill is keyed over more than the limit of {:,} frames.", MAX_FRAMES))
    if is_alone:
        return np.array(frames), np.array([first.evaluate(frame) for frame in frames])

    current = now.frame_current
    fills = []
    for frame in frames:
        now.frame_set(frame)
        fills.append(disc_settings(obj).fill)
    now.frame_set(current)
    return np.array(frames), np.array(fills)


def _plain_copy(obj: Object) -> Object:
    """With the disc's place, materials and other animation, and nothing that plays the fill."""
    copy = obj.copy()
    copy.name = f"{obj.name} Rig"
    copy.data = mesh_of(obj).copy()
    copy.hide_render = copy.hide_viewport = False
    for collection in obj.users_collection:
        collection.objects.link(copy)
    settings = disc_settings(copy)
    settings.version = 0
    settings.rig_of = obj

    data: Any = copy.animation_data
    paths = (keyed_fill.FILL, keyed_fill.TWIN_PATH)
    played = animation.curves_of(data)
    if played is not None and all(curve.data_path in paths for curve in played):
        data.action = None
    for curves in (data.drivers, *([animation.own_curves(copy)] if data.action else ())):
        for curve in filter(None, map(curves.find, paths)):
            curves.remove(curve)
    keyed_fill.detach(copy)
    return copy


def _add_keys(copy: Object, morph: Morph, steps: Ints, frames: Ints, places: Floats) -> None:
    """The basis is the full disc. A key's weight falls from 1 at its step to 0 at the next."""
    if not (len(steps) and morph.mesh.polygons.face_count):
        return
    copy.shape_key_add(name="Basis")
    keys: Any = mesh_of(copy).shape_keys
    curves = animation.own_curves(keys)
    keys.animation_data.action.name = f"{copy.name} Fill"
    for step in steps.tolist():
        key: Any = copy.shape_key_add(name=f"Fill {step}/{morph.steps}", from_mix=False)
        key.data.foreach_set("co", morph.vertices(step).astype(np.float32).ravel())
        weights = np.maximum(1 - np.abs(places - step), 0)
        changes = np.diff(weights) != 0
        is_needed = np.append(changes, True) | np.insert(changes, 0, True)
        curve = animation.add_curve(
            curves, key.path_from_id("value"), 0, frames[is_needed], weights[is_needed], animation.LINEAR
        )
        key.value = curve.evaluate(bpy.context.scene.frame_current)
