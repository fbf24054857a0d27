"""F-curves, across Blender's versions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Material, NodeTree, Object

from ..core.arrays import Array
from .mesh import fetch

# From 4.4 an action holds the curves of several data-blocks, each in the channel bag of its slot.
SLOTTED = bpy.app.version >= (4, 4)
KEY_FIELDS = {"co": 2, "handle_left": 2, "handle_right": 2, "back": 1, "amplitude": 1, "period": 1}
KEY_CHOICES = ("interpolation", "easing", "handle_left_type", "handle_right_type")
CONSTANT = 0
LINEAR = 1


def curves_of(user: Any) -> Any:
    """The F-curve collection that animation data or an NLA strip plays, or None."""
    action = user and user.action
    if not action or not SLOTTED:
        return action.fcurves if action else None
    strips = [strip for layer in action.layers for strip in layer.strips] if user.action_slot else []
    bag = strips[0].channelbag(user.action_slot) if strips else None
    return bag.fcurves if bag else None


def all_curves(block: Object | Material | NodeTree) -> list[Any]:
    """The F-curve collections of a data-block's action and NLA strips."""
    return [curves for user in _players(block) if (curves := curves_of(user)) is not None]


def actions_of(block: Object) -> list[Action | None]:
    return [user.action for user in _players(block)]


def _players(block: Object | Material | NodeTree) -> list[Any]:
    data = block.animation_data
    return [data, *(strip for track in data.nla_tracks for strip in track.strips)] if data else []


def curves_on(block: Object | Material | NodeTree, *paths: str) -> list[FCurve]:
    """The F-curves and drivers of some properties."""
    groups = (*all_curves(block), block.animation_data.drivers) if block.animation_data else ()
    return [curve for curves in groups for path in paths if (curve := curves.find(path))]


@contextmanager
def enabled_in_viewports(objects: list[Object]) -> Iterator[None]:
    """Blender does not move an object that is disabled in viewports, so lift that, and its keys, for a while."""
    hidden = [obj for obj in objects if obj.hide_viewport and not obj.library]
    curves = [curve for obj in objects for curve in curves_on(obj, "hide_viewport") if not curve.mute]

    def lift(on: bool) -> None:
        for curve in curves:
            curve.mute = on
        for obj in hidden:
            obj.hide_viewport = not on

    lift(True)
    try:
        yield
    finally:
        lift(False)


def own_curves(block: Object | Material | NodeTree) -> Any:
    """The F-curve collection of an action that only this data-block uses, made or copied if need be."""
    data: Any = block.animation_data_create()
    if data.action is None:
        action: Any = bpy.data.actions.new(f"{block.name}Action")
        data.action = action
    elif data.action.library or data.action.users - data.action.use_fake_user > 1:
        slot = data.action_slot.identifier if SLOTTED and data.action_slot else None
        data.action = data.action.copy()
        if slot:
            data.action_slot = data.action.slots[slot]
    if not SLOTTED:
        return data.action.fcurves
    action = data.action
    data.action_slot = data.action_slot or action.slots.new(block.id_type, block.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(data.action_slot, ensure=True).fcurves


def add_curve(curves: Any, path: str, index: int, frames: Array, values: Array, interpolation: int) -> Any:
    return set_keys(curves.new(path, index=index), frames, values, interpolation)


def set_keys(curve: Any, frames: Array, values: Array, interpolation: int) -> Any:
    """Of a curve that has none yet."""
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), interpolation, np.int32))
    curve.update()
    return curve


def key_values(curve: FCurve) -> bytes:
    """A curve's frames and values, to compare."""
    return fetch(curve.keyframe_points, "co", np.float32, 2).tobytes()


def describe(curve: FCurve) -> bytes:
    """All that decides a curve's values, to compare. A rig stores its checksum, so it must stay as it is."""
    return b"".join(values.tobytes() for values in _keys(curve).values()) + repr(_all_but_keys(curve)).encode()


def _all_but_keys(curve: FCurve) -> list[Any]:
    return [curve.extrapolation, curve.mute, *map(_settings, curve.modifiers)]


def copy_curve(source: FCurve, target: FCurve) -> None:
    """Where keys have only moved, Blender is not told, and so does not evaluate the scene again."""
    if len(target.keyframe_points) != len(source.keyframe_points):
        target.keyframe_points.clear()
        target.keyframe_points.add(len(source.keyframe_points))
    for name, values in _keys(source).items():
        target.keyframe_points.foreach_set(name, values.ravel())
    if _all_but_keys(target) == _all_but_keys(source) and target.auto_smoothing == source.auto_smoothing:
        return
    target.extrapolation, target.mute, target.auto_smoothing = source.extrapolation, source.mute, source.auto_smoothing
    for modifier in list(target.modifiers):
        target.modifiers.remove(modifier)
    for modifier in source.modifiers:
        copy = target.modifiers.new(modifier.type)
        for name, value in _settings(modifier).items():
            setattr(copy, name, value)


def drive(owner: Any, path: str, expression: str) -> Any:
    """Drive a property by a simple expression, which Blender works out without running Python."""
    owner.driver_remove(path)
    driver = owner.driver_add(path).driver
    driver.type = "SCRIPTED"
    driver.expression = expression
    return driver


def _keys(curve: FCurve) -> dict[str, Array]:
    points = curve.keyframe_points
    choices = {name: fetch(points, name, np.int32) for name in KEY_CHOICES}
    return choices | {name: fetch(points, name, np.float32, width) for name, width in KEY_FIELDS.items()}


def _settings(modifier: Any) -> dict[str, Any]:
    shown_only = ("active", "show_expanded", "name")
    fields = [p for p in modifier.bl_rna.properties if not p.is_readonly and p.identifier not in shown_only]
    values = {p.identifier: getattr(modifier, p.identifier) for p in fields}
    return {name: tuple(value) if hasattr(value, "foreach_get") else value for name, value in values.items()}
