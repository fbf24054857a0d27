"""How opaque a material draws at some points, and where it reads an image, by working its nodes out.

A shader's value here is its opacity. Other values are as `core.pick.sums` has them. What cannot be worked out, such as
a noise, is NaN. If that reaches the opacity, the point counts as opaque, and `unfollowed` names the node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object
from mathutils import Euler

from ..core.arrays import Bools, Floats
from ..core.geometry import transform
from ..core.pick import sums
from ..core.pick.sampling import filtered
from .alphas import ALPHA, Alphas
from .nodes import FOG_NODE

# Where a colour ramp or a curve is sampled: as finely as Blender does for its own shaders.
RAMP = np.linspace(0, 1, 257)
UNKNOWN = np.full((1, 1), np.nan)


@dataclass(frozen=True)
class Points:
    """Where on an object a material is asked about."""

    count: int
    uv: Callable[[str], Floats]  # (N, 2) in a map, by its name. "" is the one that renders
    position: Callable[[], Floats]  # (N, 3), in the object
    generated: Callable[[], Floats | None]  # (N, 3): Generated coordinates, if they can be told
    colours: Callable[[str], Floats | None] = lambda _: None  # (N, 4) of an attribute, named likewise
    front: Bools | None = None  # whether each is seen from the front
    obj: Object | None = None
    matrix: Floats | None = None


class Shading:
    """Each kind of node is worked out by the method of its type's name, from the node and one of its outputs."""

    def __init__(self, points: Points, alphas: Alphas) -> None:
        self._points = points
        self._alphas = alphas
        self._groups: list[Any] = []  # the group nodes that have been entered
        self._known: dict[tuple[Any, ...], Floats] = {}
        self._has_uvs = True
        self._first_unknown = ""
        self.unfollowed = ""

    def opacity(self, material: Material | None) -> Floats:
        """One for each point; or a single one, if that holds for any point of any object."""
        tree = material.node_tree if material and (bpy.app.version >= (5, 0) or material.use_nodes) else None
        targets: Any = ("CYCLES", "EEVEE") if bpy.context.scene.render.engine == "CYCLES" else ("EEVEE", "CYCLES")
        output = tree and next(filter(None, map(tree.get_output_node, targets)), None)
        if not output or not _source(output.inputs["Surface"]):
            return np.ones(1)
        result = self.into(output.inputs["Surface"])[:, 0]
        self.unfollowed = self._first_unknown if np.isnan(result).any() else ""
        return np.nan_to_num(result, nan=1)

    def coordinates(self, texture: Any) -> Floats:
        """(N, 2): where an image node is read, or NaN if that is by UVs and there are none."""
        places = np.broadcast_to(self._place(texture, self._uv)[:, :2], (self._points.count, 2))
        return places if self._has_uvs else np.full_like(places, np.nan)

    def into(self, socket: Any) -> Floats:
        """The value at an input, as the input's type has it."""
        source = _source(socket)
        if not source:
            return _constant(1 if socket.type == "SHADER" else getattr(socket, "default_value", 0))
        if socket.type == "SHADER" and source.type != "SHADER":  # a colour shines as it is
            return _constant(1)
        key = (source.as_pointer(), *self._groups)
        if key not in self._known:
            self._known[key] = self._out_of(source)
        value = self._known[key]
        if socket.type in ("RGBA", "VECTOR"):
            return np.broadcast_to(value, (len(value), 3))
        if value.shape[1] == 1:
            return value
        return value @ (sums.LUMINANCE if source.type == "RGBA" else np.full(3, 1 / 3))[:, None]

    def _out_of(self, socket: Any) -> Floats:
        node = socket.node
        if node.get(FOG_NODE) == "cover" or node.type == "REROUTE":  # fog changes no opacity
            return self.into(node.inputs[0])
        if node.mute:
            passed = (link.from_socket for link in node.internal_links if link.to_socket == socket)
            return self.into(source) if (source := next(passed, None)) else _constant(socket.type == "SHADER")
        work_out = getattr(self, f"_{node.type.lower()}_node", None)
        if work_out is None and socket.type == "SHADER":
            return _constant(node.type != "HOLDOUT")
        result = work_out(node, socket) if work_out else None
        if result is None:
            self._first_unknown = self._first_unknown or node.label or node.bl_label
        return UNKNOWN if result is None else result

    def _inputs(self, node: Any) -> list[Floats]:
        return [self.into(own) for own in node.inputs if own.enabled]

    def _everywhere(self, value: Any) -> Floats:
        """For a value that is the same at these points, but not at all others."""
        return _constant(value).repeat(self._points.count, axis=0)

    # Shaders and groups

    def _mix_shader_node(self, node: Any, _: Any) -> Floats:
        share, first, second = self._inputs(node)
        return sums.mixed(share.clip(0, 1), first, second)

    def _add_shader_node(self, node: Any, _: Any) -> Floats:
        return np.maximum(np.add(*self._inputs(node)) - 1, 0)  # what each lets through adds up

    def _bsdf_principled_node(self, node: Any, _: Any) -> Floats:
        return self.into(node.inputs["Alpha"]).clip(0, 1)

    def _bsdf_transparent_node(self, node: Any, _: Any) -> Floats:
        return 1 - self.into(node.inputs["Color"]).mean(axis=1, keepdims=True).clip(0, 1)

    def _group_node(self, node: Any, socket: Any) -> Floats:
        outputs = (own for own in getattr(node.node_tree, "nodes", ()) if own.type == "GROUP_OUTPUT")
        return self._across(next((own for own in outputs if own.is_active_output), None), socket, [*self._groups, node])

    def _group_input_node(self, _: Any, socket: Any) -> Floats:
        return self._across(self._groups[-1] if self._groups else None, socket, self._groups[:-1])

    def _across(self, other_side: Any, socket: Any, groups: list[Any]) -> Floats:
        matching = (own for own in getattr(other_side, "inputs", ()) if own.identifier == socket.identifier)
        before, self._groups = self._groups, groups
        result = self.into(found) if (found := next(matching, None)) else _constant(1)
        self._groups = before
        return result

    # Inputs

    def _value_node(self, _: Any, socket: Any) -> Floats:
        return _constant(socket.default_value)

    _rgb_node = _value_node

    def _light_path_node(self, _: Any, socket: Any) -> Floats | None:
        is_known = socket.identifier.startswith("Is ") or socket.identifier == "Ray Depth"
        return _constant(socket.identifier == "Is Camera Ray") if is_known else None

    def _new_geometry_node(self, _: Any, socket: Any) -> Floats | None:
        points = self._points
        if socket.identifier == "Position" and points.matrix is not None:
            return transform(points.matrix, points.position())
        return 1.0 - points.front[:, None] if socket.identifier == "Backfacing" and points.front is not None else None

    def _object_info_node(self, _: Any, socket: Any) -> Floats | None:
        obj: Any = self._points.obj
        known = {"Color": obj.color, "Alpha": obj.color[3], "Object Index": obj.pass_index} if obj else {}
        return self._everywhere(known[socket.identifier]) if socket.identifier in known else None

    def _uv(self, name: str = "") -> Floats:
        """A mesh without the map has zeros."""
        uv = self._points.uv(name)
        self._has_uvs = not np.isnan(uv[:1]).any()
        return np.column_stack([uv if self._has_uvs else np.zeros_like(uv), np.zeros(len(uv))])

    def _generated(self) -> Floats:
        if (generated := self._points.generated()) is None:
            self._first_unknown = self._first_unknown or "Generated"
            return np.full((self._points.count, 3), np.nan)
        return generated

    def _uvmap_node(self, node: Any, _: Any) -> Floats:
        return self._uv(node.uv_map)

    def _tex_coord_node(self, node: Any, socket: Any) -> Floats | None:
        points = self._points
        if socket.identifier != "Object":
            return {"UV": self._uv, "Generated": self._generated}.get(socket.identifier, lambda: None)()
        if not node.object:
            return points.position()
        to_other = np.array(node.object.matrix_world.inverted_safe())
        return None if points.matrix is None else transform(to_other @ points.matrix, points.position())

    def _vertex_color_node(self, node: Any, socket: Any) -> Floats | None:
        return self._colours(node.layer_name, socket)

    def _attribute_node(self, node: Any, socket: Any) -> Floats | None:
        name = node.attribute_name
        if node.attribute_type != "GEOMETRY":
            value = self._points.obj and self._points.obj.get(name)
            return self._everywhere(value) if isinstance(value, int | float) and socket.identifier != "Alpha" else None
        return self._colours(name, socket) if name else None

    def _colours(self, name: str, socket: Any) -> Floats | None:
        if (rgba := self._points.colours(name)) is None:
            return None
        if socket.identifier == "Alpha":
            return rgba[:, 3:]
        return rgba[:, :3].mean(axis=1, keepdims=True) if socket.type == "VALUE" else rgba[:, :3]

    # Textures

    def _place(self, texture: Any, by_default: Callable[[], Floats]) -> Floats:
        vector = texture.inputs["Vector"]
        given = self.into(vector) if _source(vector) else by_default()
        own = texture.texture_mapping
        return _mapped(given, own.vector_type, np.array(own.translation), own.rotation, np.array(own.scale))

    def _tex_image_node(self, node: Any, socket: Any) -> Floats | None:
        if node.projection != "FLAT" or (node.image and node.image.source == "TILED"):
            return None
        uv = self._place(node, self._uv)[:, :2]
        is_known = np.isfinite(uv).all(axis=1)
        # Where the alpha is not used, the colour comes multiplied by it.
        is_premultiplied = not node.outputs["Alpha"].is_linked
        channels = [ALPHA] if socket.identifier == "Alpha" else range(3)
        result = np.full((len(uv), len(channels)), np.nan)
        for column, channel in enumerate(channels):
            values = self._alphas.of(node.image, node.image_user, channel, is_premultiplied and channel != ALPHA)
            result[is_known, column] = filtered(values, uv[is_known], node.interpolation, node.extension)
        return result

    def _tex_gradient_node(self, node: Any, _: Any) -> Floats:
        return sums.GRADIENTS[node.gradient_type](self._place(node, self._generated)).clip(0, 1)

    def _tex_checker_node(self, node: Any, socket: Any) -> Floats:
        _, first, second, scale = self._inputs(node)
        # Blender nudges the point, so that a face that lies on a border between cells is not speckled.
        is_odd = (
            np.floor((self._place(node, self._generated) * scale + 1e-6) * (1 - 1e-6)).sum(axis=1, keepdims=True) % 2
        )
        return sums.mixed(is_odd, second, first) if socket.type == "RGBA" else is_odd

    # Converters

    def _math_node(self, node: Any, _: Any) -> Floats | None:
        if node.operation not in sums.MATH:
            return None
        result = sums.math(node.operation, self._inputs(node))
        return result.clip(0, 1) if getattr(node, "use_clamp", False) else result

    _vect_math_node = _math_node

    def _mix_node(self, node: Any, _: Any) -> Floats | None:
        share, first, second = self._inputs(node)
        is_colour = getattr(node, "data_type", "RGBA") == "RGBA"
        blend = sums.BLENDS.get(node.blend_type if is_colour else "MIX")
        if blend is None:
            return None
        result = sums.mixed(
            share.clip(0, 1) if getattr(node, "clamp_factor", True) else share, first, blend(first, second)
        )
        is_clamped = is_colour and (node.clamp_result if node.type == "MIX" else node.use_clamp)
        return result.clip(0, 1) if is_clamped else result

    _mix_rgb_node = _mix_node

    def _map_range_node(self, node: Any, _: Any) -> Floats:
        return sums.map_range(node.interpolation_type, node.clamp, self._inputs(node))

    def _clamp_node(self, node: Any, _: Any) -> Floats:
        value, low, high = self._inputs(node)
        if node.clamp_type == "RANGE":
            low, high = np.minimum(low, high), np.maximum(low, high)
        return np.minimum(np.maximum(value, low), high)

    def _mapping_node(self, node: Any, _: Any) -> Floats | None:
        given = {own.identifier: self.into(own) for own in node.inputs if own.enabled}
        if np.ptp(given["Rotation"], axis=0).any():
            return None
        move = given.get("Location", _constant(0))
        return _mapped(given["Vector"], node.vector_type, move, given["Rotation"][0] * np.ones(3), given["Scale"])

    def _combxyz_node(self, node: Any, _: Any) -> Floats | None:
        return np.hstack(np.broadcast_arrays(*self._inputs(node))) if getattr(node, "mode", "RGB") == "RGB" else None

    def _sepxyz_node(self, node: Any, socket: Any) -> Floats | None:
        mode = getattr(node, "mode", "RGB")
        values = self.into(node.inputs[0]) * np.ones(3)
        return (
            None
            if mode == "HSL"
            else (sums.hsv(values) if mode == "HSV" else values)[:, [[*node.outputs].index(socket)]]
        )

    _combine_color_node = _combrgb_node = _combxyz_node
    _separate_color_node = _seprgb_node = _sepxyz_node

    def _rgbtobw_node(self, node: Any, _: Any) -> Floats:
        return self.into(node.inputs[0]) @ sums.LUMINANCE[:, None]

    def _invert_node(self, node: Any, _: Any) -> Floats:
        share, colour = self._inputs(node)
        return sums.mixed(share, colour, 1 - colour)

    def _gamma_node(self, node: Any, _: Any) -> Floats:
        return sums.math("POWER", self._inputs(node))

    def _brightcontrast_node(self, node: Any, _: Any) -> Floats:
        colour, brightness, contrast = self._inputs(node)
        return np.maximum(colour * (1 + contrast) + brightness - contrast / 2, 0)

    def _valtorgb_node(self, node: Any, socket: Any) -> Floats:
        table = np.array([node.color_ramp.evaluate(share) for share in RAMP]).T
        share = self.into(node.inputs[0])
        if node.color_ramp.interpolation == "CONSTANT":
            share = np.floor(share * (len(RAMP) - 1)) / (len(RAMP) - 1)
        return np.hstack([np.interp(share, RAMP, row) for row in (table[3:] if socket.type == "VALUE" else table[:3])])

    def _curve_float_node(self, node: Any, _: Any) -> Floats:
        share, value = self._inputs(node)
        return sums.mixed(share, value, _along_curve(node.mapping, 0, value))

    def _curve_rgb_node(self, node: Any, _: Any) -> Floats:
        share, colour = self._inputs(node)
        combined = _along_curve(node.mapping, 3, colour)
        curved = np.column_stack([_along_curve(node.mapping, own, combined[:, own]) for own in range(3)])
        return sums.mixed(share, colour, curved)


def in_texture_space(points: Floats, space: Floats) -> Floats:
    """(N, 3) points of an undeformed mesh as Generated coordinates, from the (2, 3) middle and size of its space."""
    return sums.over(points - space[0], 2 * space[1]) + 0.5


def _constant(value: Any) -> Floats:
    return np.array(value, float, ndmin=2)[:, :3]


def _along_curve(mapping: Any, curve: int, values: Floats) -> Floats:
    mapping.initialize()
    return np.interp(values, RAMP, [mapping.evaluate(mapping.curves[curve], share) for share in RAMP])


def _mapped(vectors: Floats, kind: str, move: Floats, angles: Any, scale: Floats) -> Floats:
    rotation = np.array(Euler(tuple(angles)).to_matrix()) if any(angles) else np.eye(3)
    if kind == "TEXTURE":
        return sums.over((vectors - move) @ rotation, scale)
    return (vectors * scale) @ rotation.T + (move if kind == "POINT" else 0)


def _source(socket: Any) -> Any:
    """The output that feeds an input. A link that closes a circle of nodes is not valid."""
    links = socket.links if socket.is_linked else ()
    return next((link.from_socket for link in links if link.is_valid and not link.is_muted), None)
