"""A keyed fill: a node modifier plays it, also where the add-on is not installed.

An F-curve on an add-on's property is dead without the add-on, so a plain custom property, the twin, carries a copy of
it. The modifier's driver reads the real property while there is one, and the twin otherwise.
"""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Mesh, NodesModifier, NodeTree, Object

from ....core.disc.plan import Plan
from ....core.disc.shape import bands
from ....host import animation, upgrades
from ....host import mesh as meshes
from ....host.mesh import Attribute, mesh_of
from ....host.nodes import SWEEP_TAG
from ..data.settings import disc_settings
from . import fill_nodes
from .clamp_nodes import Clamping
from .cut_nodes import Cutting

FILL = "flatwork_disc.fill"
TWIN = "flatwork_fill"
TWIN_PATH = f'["{TWIN}"]'


def is_animated(obj: Object) -> bool:
    return bool(animation.curves_on(obj, FILL))


def modifier_of(obj: Object) -> NodesModifier | None:
    with_nodes = (own for own in obj.modifiers if isinstance(own, NodesModifier))
    return next((own for own in with_nodes if own.node_group and SWEEP_TAG in own.node_group), None)


def attach(obj: Object, plan: Plan, is_cut: bool) -> None:
    """Put on a full disc what a node group needs to cut it to any fill, or else to clamp it."""
    kind = Cutting if is_cut else Clamping
    if not is_cut:
        _store_corners(mesh_of(obj), plan)
    modifier = modifier_of(obj) or _add_modifier(obj)
    group: Any = modifier.node_group
    if not group or not _can_play(group, kind, plan):
        modifier.node_group = group = kind.group()
        _drive_fill(obj, modifier)
    for name, value in kind.inputs(plan, disc_settings(obj).border_slot).items():
        if name in group.interface.items_tree:
            _set_input(modifier, name, value)
    obj.update_tag()
    mirror(obj)


def _can_play(group: NodeTree, kind: type[fill_nodes.FillGraph], plan: Plan) -> bool:
    """A group of an earlier format stays, with any edits, for as long as it does what the disc needs."""
    return not (
        group.get(fill_nodes.KIND, Clamping.NAME) != kind.NAME
        or (plan.shape.round_caps and upgrades.lets_caps_stand_out(group))
        or ((plan.shape.outline or plan.thickness) and upgrades.knows_only_plain_discs(group))
    )


def _store_corners(mesh: Mesh, plan: Plan) -> None:
    """The front's corners come first, and the group needs no others."""
    values = np.zeros((len(mesh.loops), 6))
    rows = [np.stack([own.angle, own.radius, own.bulge, own.first, own.last], axis=-1) for own in bands(plan.shape)]
    front = np.concatenate([own.reshape(-1, 5) for own in rows])
    values[: len(front), :5] = front
    meshes.put(mesh, fill_nodes.CORNER, Attribute("CORNER", "FLOAT_VECTOR", values[:, :3]))
    meshes.put(mesh, fill_nodes.ARC, Attribute("CORNER", "FLOAT_VECTOR", values[:, 3:]))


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
            if not twin:
                twin = curves.new(TWIN_PATH)
                twin.hide = twin.lock = True
            animation.copy_curve(real, twin)
        elif twin and not real:
            curves.remove(twin)
    if (data := obj.animation_data) and (drivers or not data.drivers.find(FILL)):
        if twin := data.drivers.find(TWIN_PATH):
            data.drivers.remove(twin)
        if real := data.drivers.find(FILL):
            data.drivers.from_existing(src_driver=real).data_path = TWIN_PATH


def hand_over() -> None:
    """Have Blender evaluate the twins as they now are, since they are about to be what plays."""
    for obj in (own for own in bpy.data.objects if TWIN in own):
        copy_value(obj)
        for action in filter(None, animation.actions_of(obj)):
            action.update_tag()


def copy_value(obj: Object) -> None:
    """For where the keys do not play, as when they are muted."""
    if TWIN in obj and not obj.library:
        obj[TWIN] = disc_settings(obj).fill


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
