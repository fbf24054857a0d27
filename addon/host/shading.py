"""How opaque a material draws at some points, and where it reads an image, by working its nodes out.

A shader's value here is its opacity. Numbers, vectors and colours are all (N, 3) arrays. The nodes that are followed
are those of discs and of one-image materials, as Blender, its importers and artists wire them. Any other node hands
on its first linked input. What cannot be known, such as a noise, is NaN, and counts as opaque in the end.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Material
from mathutils import Euler

from ..core.arrays import Floats
from ..core.geometry import extent, length
from ..core.pick.sampling import filtered
from .alphas import LUMINANCE, Alphas
from .nodes import FOG_NODE


@dataclass(frozen=True)
class Points:
    """Where on an object a material is asked about."""

    count: int
    uv: Callable[[str], Floats]  # (N, 2) in a map, by its name. "" is the one that renders
    position: Callable[[], Floats]  # (N, 3), in the object
    vertices: Floats  # all of the object's, whose box Generated coordinates span


MATH: dict[str, Callable[..., Floats]] = {
    "ADD": lambda a, b, _: a + b,
    "SUBTRACT": lambda a, b, _: a - b,
    "MULTIPLY": lambda a, b, _: a * b,
    "DIVIDE": lambda a, b, _: a / np.where(b == 0, np.inf, b),
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "MINIMUM": lambda a, b, _: np.minimum(a, b),
    "MAXIMUM": lambda a, b, _: np.maximum(a, b),
    "LESS_THAN": lambda a, b, _: 1.0 * (a < b),
    "GREATER_THAN": lambda a, b, _: 1.0 * (a > b),
    "ROUND": lambda a, *_: np.floor(a + 0.5),
    "FLOOR": lambda a, *_: np.floor(a),
    "CEIL": lambda a, *_: np.ceil(a),
    "MODULO": lambda a, b, _: np.fmod(a, np.where(b == 0, np.nan, b)),
    "FLOORED_MODULO": lambda a, b, _: np.mod(a, np.where(b == 0, np.nan, b)),
    "DISTANCE": lambda a, b, _: length(a - b)[:, None].repeat(3, axis=1),
}
# Nothing is drawn by these, though light or a picture passes.
CLEAR_SHADERS = ("BSDF_TRANSPARENT", "HOLDOUT")
# Where a colour ramp is sampled: as finely as Blender does for its own shaders.
RAMP = np.linspace(0, 1, 257)


class Shading:
    def __init__(self, points: Points, alphas: Alphas) -> None:
        self._points = points
        self._count = points.count
        self._alphas = alphas
        self._groups: list[Any] = []  # the group nodes that have been entered
        self._known: dict[tuple[Any, ...], Floats] = {}

    def opacity(self, material: Material | None) -> Floats:
        tree = material and material.node_tree
        output = tree and next(filter(None, map(tree.get_output_node, ("EEVEE", "CYCLES"))), None)
        if not output or not _source(output.inputs["Surface"]):
            return np.ones(self._count)
        return np.nan_to_num(self.into(output.inputs["Surface"])[:, 0], nan=1)

    def coordinates(self, image_node: Any) -> Floats:
        """(N, 2): where an image node is read."""
        vector = image_node.inputs["Vector"]
        given = self.into(vector) if _source(vector) else self._uv("")
        own = image_node.texture_mapping
        return _mapped(given, own.vector_type, np.array(own.translation), own.rotation, np.array(own.scale))[:, :2]

    def into(self, socket: Any) -> Floats:
        """The value at an input."""
        if source := _source(socket):
            key = (source.as_pointer(), *self._groups)
            if key not in self._known:
                self._known[key] = self._out_of(source)
            return self._known[key]
        return self._filled(1 if socket.type == "SHADER" else getattr(socket, "default_value", 0))

    def _out_of(self, socket: Any) -> Floats:
        """The value at an output."""
        node = socket.node
        if node.get(FOG_NODE) == "cover":  # fog changes no opacity
            return self.into(node.inputs[0])
        if node.mute:
            passed = (link.from_socket for link in node.internal_links if link.to_socket == socket)
            return self.into(source) if (source := next(passed, None)) else self._filled(0)
        if node.type in ("GROUP", "GROUP_INPUT"):
            return self._across_group(node, socket)
        if socket.type == "SHADER":
            return self._shader(node)
        if node.type in ("VALUE", "RGB"):
            return self._filled(socket.default_value)
        if node.type == "LIGHT_PATH":
            return self._filled(socket.identifier == "Is Camera Ray")
        if node.type == "TEX_IMAGE":
            return self._image(node, socket)
        if node.type in ("UVMAP", "ATTRIBUTE", "TEX_COORD"):
            return self._coordinates(node, socket)
        return self._converter(node, socket)

    def _converter(self, node: Any, socket: Any) -> Floats:
        """The output of a node that works on its inputs."""
        if node.type == "MAPPING":
            given = {own.identifier: self.into(own) for own in node.inputs}
            move = given.get("Location", self._filled(0))
            return _mapped(given["Vector"], node.vector_type, move, given["Rotation"][0], given["Scale"])
        if node.type in ("MATH", "VECT_MATH") and node.operation in MATH:
            return self._math(node)
        if node.type == "MIX" and node.data_type == "FLOAT":
            return self._mixed(*(own for own in node.inputs if own.enabled))
        if node.type == "COMBXYZ":
            return np.column_stack([self.into(own)[:, 0] for own in node.inputs])
        if node.type == "SEPXYZ":
            return self.into(node.inputs[0])[:, ["XYZ".index(socket.identifier)] * 3]
        if node.type == "VALTORGB":
            return self._ramp(node, socket)
        if node.type == "INVERT":
            factor, colour = map(self.into, node.inputs)
            return colour + factor * (1 - 2 * colour)
        return self._handed_on(node)

    def _math(self, node: Any) -> Floats:
        a, b, c = (self.into(operand) for operand in node.inputs[:3])
        result = np.where(np.isnan(a + b), np.nan, MATH[node.operation](a, b, c))
        return result.clip(0, 1) if getattr(node, "use_clamp", False) else result

    def _ramp(self, node: Any, socket: Any) -> Floats:
        table = np.array([node.color_ramp.evaluate(share) for share in RAMP])
        shades = table[:, 3] if socket.identifier == "Alpha" else table[:, :3] @ LUMINANCE
        return np.interp(self.into(node.inputs[0]), RAMP, shades)

    def _shader(self, node: Any) -> Floats:
        if node.type == "MIX_SHADER":
            return self._mixed(*node.inputs)
        if node.type == "ADD_SHADER":
            return np.maximum(np.add(*map(self.into, node.inputs)) - 1, 0)  # what each lets through adds up
        if node.type == "BSDF_PRINCIPLED":
            return self.into(node.inputs["Alpha"]).clip(0, 1)
        return self._handed_on(node) if node.type == "REROUTE" else self._filled(node.type not in CLEAR_SHADERS)

    def _mixed(self, factor: Any, a: Any, b: Any) -> Floats:
        share = self.into(factor).mean(axis=1, keepdims=True).clip(0, 1)
        return self.into(a) * (1 - share) + self.into(b) * share

    def _uv(self, name: str) -> Floats:
        return np.column_stack([self._points.uv(name), np.zeros(self._count)])

    def _coordinates(self, node: Any, socket: Any) -> Floats:
        if node.type == "ATTRIBUTE":
            return self._uv(node.attribute_name) if socket.identifier == "Vector" else self._filled(np.nan)
        if socket.identifier == "UV":
            return self._uv(getattr(node, "uv_map", ""))
        if socket.identifier == "Generated":
            low = self._points.vertices.min(axis=0)
            size = extent(self._points.vertices)
            return (self._points.position() - low) / np.where(size == 0, 1, size)
        return self._points.position() if socket.identifier == "Object" and not node.object else self._filled(np.nan)

    def _image(self, node: Any, socket: Any) -> Floats:
        """A colour that reaches the opacity is a mask, and counts by its brightness."""
        values = self._alphas.of(node, brightness=socket.identifier == "Color")
        uv = self.coordinates(node)
        if values is None:
            return self._filled(1)
        known = np.isfinite(uv).all(axis=1)
        result = np.ones((self._count, 3))
        result[known] = filtered(values, uv[known], node.interpolation, node.extension)[:, None]
        return result

    def _across_group(self, node: Any, socket: Any) -> Floats:
        outside = self._groups
        if node.type == "GROUP":
            outputs = (own for own in getattr(node.node_tree, "nodes", ()) if own.type == "GROUP_OUTPUT")
            other_side = next((own for own in outputs if own.is_active_output), None)
            inside = [*outside, node]
        else:
            other_side = outside[-1] if outside else None
            inside = outside[:-1]
        matching = (own for own in getattr(other_side, "inputs", ()) if own.identifier == socket.identifier)
        self._groups = inside
        result = self.into(found) if (found := next(matching, None)) else self._filled(1)
        self._groups = outside
        return result

    def _handed_on(self, node: Any) -> Floats:
        linked = next((own for own in node.inputs if own.enabled and _source(own)), None)
        return self.into(linked) if linked and not node.type.startswith("TEX_") else self._filled(np.nan)

    def _filled(self, value: Any) -> Floats:
        return np.broadcast_to(np.atleast_1d(np.array(value, float))[:3], (self._count, 3))


def _mapped(vectors: Floats, kind: str, move: Floats, angles: Any, scale: Floats) -> Floats:
    rotation = np.array(Euler(tuple(angles)).to_matrix()) if any(angles) else np.eye(3)
    if kind == "TEXTURE":
        return (vectors - move) @ rotation / np.where(scale == 0, np.inf, scale)
    return (vectors * scale) @ rotation.T + (move if kind == "POINT" else 0)


def _source(socket: Any) -> Any:
    """The output that feeds an input. A link that closes a circle of nodes is not valid."""
    links = socket.links if socket.is_linked else ()
    return next((link.from_socket for link in links if link.is_valid and not link.is_muted), None)
