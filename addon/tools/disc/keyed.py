"""A keyed fill: a node modifier plays it, also where the add-on is not installed.

An F-curve on an add-on's property is dead without the add-on, so a plain custom property, the twin, carries a copy of
it. The modifier's driver reads the real property while there is one, and the twin otherwise.
"""

from math import tau
from typing import Any

import bpy
import numpy as np

from ...core.disc.mesh import Picture
from ...core.disc.shape import Corners, Shape
from ...host import animation
from ...host import mesh as meshes
from ...host.mesh import Attribute
from ...host.nodes import Graph
from ...host.sheets import SWEEP_TAG

GROUP_VERSION = 2
UV_MAP = "UVMap"
SWEEP_MAP = "Sweep"
CORNER = "flatwork_corner"
ARC = "flatwork_arc"
FILL, TWIN = "flatwork_disc.fill", "flatwork_fill"
TWIN_PATH = f'["{TWIN}"]'
NUMBERS = ("Fill", "Radius", "Inner Radius", "Start", "Direction", "Cap Angle", "Closes", "Polar")
VECTORS = ("To U", "To V")


def is_animated(obj: Any) -> bool:
    return bool(animation.curves_on(obj, FILL))


def modifier_of(obj: Any) -> Any:
    return next((m for m in obj.modifiers if m.type == "NODES" and m.node_group and SWEEP_TAG in m.node_group), None)


def attach(obj: Any, shape: Shape, faces: Corners, picture: Picture) -> None:
    """Put on a whole disc what the node group needs to cut it to any fill."""
    corner = np.stack([faces.angle, faces.radius, faces.bulge], axis=-1)
    meshes.put(obj.data, CORNER, Attribute("CORNER", "FLOAT_VECTOR", corner))
    meshes.put(
        obj.data, ARC, Attribute("CORNER", "FLOAT_VECTOR", np.stack([faces.first, faces.last, 0 * faces.last], -1))
    )
    modifier = modifier_of(obj)
    if modifier is None:
        modifier = obj.modifiers.new("Flatwork Fill", "NODES")
        modifier.show_expanded = False
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
        obj[TWIN] = obj.flatwork_disc.fill
    # The first version of the group let a flattened round cap stand out of the sweep.
    if not modifier.node_group or (shape.round_caps and modifier.node_group[SWEEP_TAG] < GROUP_VERSION):
        current = (group for group in bpy.data.node_groups if group.get(SWEEP_TAG) == GROUP_VERSION)
        modifier.node_group = next(current, None) or _group()
        driver = animation.drive(*_input(modifier, "Fill"), "live if live >= 0 else twin")
        for name, path in (("live", FILL), ("twin", TWIN_PATH)):
            variable = driver.variables.new()
            variable.name = name
            target = variable.targets[0]
            target.id = obj
            target.data_path = path
            target.use_fallback_value = True
            target.fallback_value = -1
    to_uv = (picture.to_image @ picture.to_sprite).tolist()
    numbers = (shape.radius, shape.inner, shape.start_angle, -1 if shape.clockwise else 1, shape.cap_angle)
    values = (*map(float, (*numbers, shape.parts == 1, picture.polar)), *to_uv[:2])
    for name, value in zip((*NUMBERS[1:], *VECTORS), values):
        owner, path = _input(modifier, name)
        if path == "value":
            owner.value = value
        elif isinstance(value, list):
            owner[path[2:-2]][:] = value
        else:
            owner[path[2:-2]] = value
    obj.update_tag()
    mirror(obj)


def detach(obj: Any) -> None:
    if modifier := modifier_of(obj):
        owner, path = _input(modifier, "Fill")
        owner.driver_remove(path)
        obj.modifiers.remove(modifier)
        mirror(obj)
        obj.pop(TWIN, None)


def mirror(obj: Any, drivers: bool = False) -> None:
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


def _group() -> Any:
    """The sums of `core.disc.shape.sweep`, as nodes."""
    tree: Any = bpy.data.node_groups.new("Flatwork Fill", "GeometryNodeTree")
    tree[SWEEP_TAG] = GROUP_VERSION
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    for name in (*NUMBERS, *VECTORS):
        tree.interface.new_socket(name, socket_type="NodeSocketFloat" if name in NUMBERS else "NodeSocketVector")
    graph = Graph(tree)
    math = graph.math
    given = graph.node("NodeGroupInput").outputs

    def read(name: str) -> Any:
        stored = graph.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")
        return graph.node("ShaderNodeSeparateXYZ", {0: stored}).outputs

    def vector(x: Any, y: Any, z: float = 0) -> Any:
        return graph.out("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})

    (angle, radius, bulge), (first, last, _) = read(CORNER), read(ARC)
    swept = math("MULTIPLY", given["Fill"], tau)
    end = math("MAXIMUM", math("MINIMUM", last, swept), first)
    left = math(
        "MULTIPLY_ADD", math("MAXIMUM", math("MINIMUM", swept, tau), 0), math("MULTIPLY", given["Closes"], -1), tau
    )
    cap = math(
        "MINIMUM", math("MULTIPLY", math("MINIMUM", math("SUBTRACT", end, first), left), 0.5), given["Cap Angle"]
    )
    angle = math("MINIMUM", math("MAXIMUM", angle, math("ADD", first, cap)), math("SUBTRACT", end, cap))
    bulge = math("MULTIPLY", bulge, math("DIVIDE", math("TANGENT", cap), math("TANGENT", given["Cap Angle"])))
    angle = math("ADD", angle, math("ARCTAN2", bulge, radius))
    radius = graph.vector_math("LENGTH", vector(bulge, radius))
    heading = math("MULTIPLY_ADD", angle, given["Direction"], given["Start"])
    x, y = (math("MULTIPLY", math(function, heading), radius) for function in ("COSINE", "SINE"))
    halfway = math("MULTIPLY", math("ADD", angle, first), 0.5)
    along = math("DIVIDE", graph.mix(math("GREATER_THAN", radius, 0), halfway, angle, "FLOAT"), tau)
    width = math("SUBTRACT", given["Radius"], given["Inner Radius"])
    across = math("DIVIDE", math("SUBTRACT", radius, given["Inner Radius"]), width)
    place = graph.mix(given["Polar"], vector(x, y, 1), vector(along, across, 1), "VECTOR")
    uv = vector(*(graph.vector_math("DOT_PRODUCT", place, given[name]) for name in VECTORS))

    # With every face on its own, a vertex has one corner and so reads that corner's values.
    mesh = graph.out("GeometryNodeSplitEdges", {"Mesh": given["Geometry"]})
    mesh = graph.out("GeometryNodeSetPosition", {"Geometry": mesh, "Position": vector(x, y)})
    for name, value in ((UV_MAP, uv), (SWEEP_MAP, vector(along, across))):
        inputs = {"Geometry": mesh, "Name": name, "Value": value}
        mesh = graph.out("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT2", domain="CORNER")
    weld = math("MULTIPLY", given["Radius"], 2e-6)
    collapsed = math("LESS_THAN", graph.out("GeometryNodeInputMeshFaceArea"), math("MULTIPLY", weld, width))
    mesh = graph.out("GeometryNodeDeleteGeometry", {"Geometry": mesh, "Selection": collapsed}, domain="FACE")
    graph.node("NodeGroupOutput", {0: graph.out("GeometryNodeMergeByDistance", {"Geometry": mesh, "Distance": weld})})
    graph.arrange()
    return tree
