"""A keyed fill: a node modifier plays it, also where the add-on is not installed.

An F-curve on an add-on's property is dead without the add-on, so a plain custom property, the twin, carries a copy of
it. The modifier's driver reads the real property while there is one, and the twin otherwise.
"""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import NodesModifier, Object

from ....core.disc.mesh import Picture
from ....core.disc.shape import Corners, Shape
from ....host import animation, upgrades
from ....host import mesh as meshes
from ....host.mesh import Attribute, mesh_of
from ....host.nodes import SWEEP_TAG
from ..data.settings import disc_settings
from . import fill_nodes

FILL = "flatwork_disc.fill"
TWIN = "flatwork_fill"
TWIN_PATH = f'["{TWIN}"]'


def is_animated(obj: Object) -> bool:
    return bool(animation.curves_on(obj, FILL))


def modifier_of(obj: Object) -> NodesModifier | None:
    with_nodes = (own for own in obj.modifiers if isinstance(own, NodesModifier))
    return next((own for own in with_nodes if own.node_group and SWEEP_TAG in own.node_group), None)


def attach(obj: Object, shape: Shape, faces: Corners, picture: Picture) -> None:
    """Put on a whole disc what the node group needs to cut it to any fill."""
    corner = np.stack([faces.angle, faces.radius, faces.bulge], axis=-1)
    arc = np.stack([faces.first, faces.last, np.zeros_like(faces.last)], axis=-1)
    meshes.put(mesh_of(obj), fill_nodes.CORNER, Attribute("CORNER", "FLOAT_VECTOR", corner))
    meshes.put(mesh_of(obj), fill_nodes.ARC, Attribute("CORNER", "FLOAT_VECTOR", arc))
    modifier = modifier_of(obj) or _add_modifier(obj)
    if not modifier.node_group or (shape.round_caps and upgrades.lets_caps_stand_out(modifier.node_group)):
        modifier.node_group = fill_nodes.group()
        _drive_fill(obj, modifier)
    for name, value in fill_nodes.inputs(shape, picture).items():
        _set_input(modifier, name, value)
    obj.update_tag()
    mirror(obj)


def _add_modifier(obj: Object) -> NodesModifier:
    modifier = cast(NodesModifier, obj.modifiers.new("Flatwork Fill", "NODES"))
    modifier.show_expanded = False
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    obj[TWIN] = disc_settings(obj).fill
    return modifier


def _drive_fill(obj: Object, modifier: NodesModifier) -> None:
    driver = animation.drive(*_input(modifier, "Fill"), "live if live >= 0 else twin")
    for name, path in (("live", FILL), ("twin", TWIN_PATH)):
        variable = driver.variables.new()
        variable.name = name
        target = variable.targets[0]
        target.id = obj
        target.data_path = path
        target.use_fallback_value = True
        target.fallback_value = -1


def _set_input(modifier: NodesModifier, name: str, value: float | list[float]) -> None:
    owner, path = _input(modifier, name)
    if path == "value":
        owner.value = value
    elif isinstance(value, list):
        owner[path[2:-2]][:] = value
    else:
        owner[path[2:-2]] = value


def detach(obj: Object) -> None:
    if modifier := modifier_of(obj):
        owner, path = _input(modifier, "Fill")
        owner.driver_remove(path)
        obj.modifiers.remove(modifier)
        mirror(obj)
        obj.pop(TWIN, None)


def mirror(obj: Object, drivers: bool = False) -> None:
    """Bring the twin's keys in line with the fill's. Its driver, if it has one, is copied only when asked."""
    for curves in animation.all_curves(obj):
        real, twin = curves.find(FILL), curves.find(TWIN_PATH)
        if real and (not twin or animation.describe(twin) != animation.describe(real)):
            twin = twin or curves.new(TWIN_PATH)
            animation.copy_curve(real, twin)
            twin.hide = twin.lock = True
        elif twin and not real:
            curves.remove(twin)
    if (data := obj.animation_data) and (drivers or not data.drivers.find(FILL)):
        if twin := data.drivers.find(TWIN_PATH):
            data.drivers.remove(twin)
        if real := data.drivers.find(FILL):
            data.drivers.from_existing(src_driver=real).data_path = TWIN_PATH


def _input(modifier: Any, name: str) -> tuple[Any, str]:
    """The struct that holds a modifier's input, and the input's path in it."""
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if bpy.app.version >= (5, 2):
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def freeze(obj: Object, modifier: NodesModifier) -> None:
    """Apply the modifier alone, at the current frame."""
    others = [other for other in obj.modifiers if other != modifier and other.show_viewport]
    for other in others:
        other.show_viewport = False
    obj.data = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    for other in others:
        other.show_viewport = True
    detach(obj)
