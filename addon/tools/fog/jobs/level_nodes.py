"""The node groups that show fog on a level's own materials. They are plain nodes, and play without the add-on.

Each plane has a *lookup*, which gives the fog's colour at a world position, and a rank: how much that place is the
plane's own. A material holds one *stack*. That takes the colour of the lookup that ranks highest, among the planes that
cover the material, and lays it over the material's shader. So a new bake changes images, and no material.
"""

import json
import zlib
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, NodeSocket, NodeTree, Object

from ....core.fog.picture import Palette
from ....core.fog.relief import WALL_BLUR
from ....core.fog.tolerances import FLUSH, SLAB
from ....core.messages import Message
from ....host.nodes import Graph
from .material import TAG, in_palette, play
from .plane_frame import PlaneFrame

# On a group: which of the two kinds it is, what it was made from, and the checksum of its nodes then.
KIND = f"{TAG}_group"
MADE_FROM = f"{TAG}_made_from"
CHECKSUM = f"{TAG}_checksum"
# On the guide: the heights that its 0 and 1 stand for.
HEIGHTS = f"{TAG}_heights"
# In texels. An upright face is looked up this far out, to clear the filtering, and further by the blur there.
OUTWARD = 3
# A face whose unit normal rises by more than this faces up.
FACES_UP = 0.25
# Ranks: 0 off the storey, 1 beyond the plane's bounds, 2 within them, and 3 on an open top. Within them, a plane of the
# chosen one's team gets this much more.
SAME_TEAM = 2
# Cycles samples an emission as a lamp if its strength is over 0.5. The fog's has this, and a colour as much brighter.
FAINT = 1 / 16
# The stack's opacity is a mix of two, so that the usual cut-outs need no further node.
STACK_INPUTS = {"Shader": "Shader", "Opacity Mix": "Float", "Opacity": "Float", "Other Opacity": "Float"}
LOOKUP_OUTPUTS = {"Color": "Color", "Alpha": "Float", "Rank": "Float"}


@dataclass(frozen=True)
class OnLevel:
    """What a lookup shows."""

    image: Image  # masks for the palette, or without one the colours themselves
    texel: float  # its size in the world
    blur: float
    storey_height: float
    palette: Palette | None = None
    guide: Image | None = None  # with it, the image has a high map too
    frames: tuple[int, int] | None = None


def is_lookup(tree: NodeTree | None) -> bool:
    return bool(tree) and tree.get(KIND) == "lookup"


def is_stack(tree: NodeTree | None) -> bool:
    return bool(tree) and tree.get(KIND) == "stack"


def plane_of_lookup(lookup: NodeTree) -> Object | None:
    return next((getattr(node, "object", None) for node in lookup.nodes if node.type == "TEX_COORD"), None)


def lookups_in(stack: NodeTree) -> list[NodeTree]:
    return [tree for node in stack.nodes if is_lookup(tree := getattr(node, "node_tree", None)) and tree]


def new_lookup(name: str) -> NodeTree:
    return _new_group(name, "lookup", {}, LOOKUP_OUTPUTS)


def new_stack() -> NodeTree:
    return _new_group("Flatwork Fog", "stack", STACK_INPUTS, {"Shader": "Shader"})


def _new_group(name: str, kind: str, inputs: dict[str, str], outputs: dict[str, str]) -> NodeTree:
    tree: Any = bpy.data.node_groups.new(name, "ShaderNodeTree")
    tree[KIND] = kind
    for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
        for label, carries in sockets.items():
            tree.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{carries}")
    return tree


def fill_lookup(tree: NodeTree, obj: Object, shown: OnLevel) -> str:
    """Returns what to tell of a hand edit."""
    plane = PlaneFrame.of(obj)
    numbers = [shown.texel, shown.blur, shown.storey_height, shown.frames, shown.palette and astuple(shown.palette)]
    numbers += [plane.from_object.tolist(), plane.from_world.tolist(), shown.guide and list(shown.guide[HEIGHTS])]
    blocks = {obj, shown.image, *filter(None, [shown.guide])}
    return _refill(tree, numbers, blocks, lambda graph: _Lookup(graph, obj, plane, shown).finish())


def fill_stack(tree: NodeTree, lookups: list[tuple[NodeTree, bool]]) -> str:
    """From each lookup, and whether it is of the chosen team. Of two that rank the same, the later shows."""
    numbers = [(own.name, is_of_team) for own, is_of_team in lookups]
    return _refill(
        tree, numbers, {own for own, _ in lookups}, lambda graph: _lay_over(graph, *_highest(graph, lookups))
    )


def _highest(graph: Graph, lookups: list[tuple[NodeTree, bool]]) -> tuple[Any, Any]:
    """The colour and the alpha of the lookup that ranks highest. Off every storey there is no fog."""
    colour, alpha, best = (0, 0, 0, 1), 0.0, 0.5
    for lookup, is_of_team in lookups:
        own_colour, own_alpha, rank = graph.node("ShaderNodeGroup", node_tree=lookup).outputs
        if is_of_team:
            rank = graph.math("MULTIPLY_ADD", graph.math("GREATER_THAN", rank, 1.5), SAME_TEAM, rank)
        loses = graph.math("LESS_THAN", rank, best)
        colour = graph.mix(loses, own_colour, colour)
        alpha = graph.mix(loses, own_alpha, alpha, "FLOAT")
        best = graph.math("MAXIMUM", rank, best)
    return colour, alpha


def _lay_over(graph: Graph, colour: NodeSocket, alpha: NodeSocket) -> None:
    """Mix the material's shader with the fog, which is as opaque as that shader."""
    # Solid shading draws a material that has no image with the first that it finds in a group. So that is none.
    graph.node("ShaderNodeTexImage", label="None, for Solid Shading")
    shader, share, opacity, other_opacity, _ = graph.node("NodeGroupInput").outputs
    bright = graph.vector_math("MULTIPLY", colour, (1 / FAINT,) * 3)
    fog = graph.out("ShaderNodeEmission", {"Color": bright, "Strength": FAINT})
    clear = graph.out("ShaderNodeBsdfTransparent")
    cut_out = graph.out("ShaderNodeMixShader", {0: graph.mix(share, opacity, other_opacity, "FLOAT"), 1: clear, 2: fog})
    graph.node("NodeGroupOutput", {0: graph.out("ShaderNodeMixShader", {0: alpha, 1: shader, 2: cut_out})})


class _Lookup:
    """All is in the plane's frame. `core/fog/relief.py` explains the maps and the guide."""

    def __init__(self, graph: Graph, obj: Object, plane: PlaneFrame, shown: OnLevel) -> None:
        self._graph = graph
        self._shown = shown
        self._to_uv = np.array([1 / plane.size[0], 1 / plane.size[1], 0])
        geometry = graph.node("ShaderNodeNewGeometry").outputs
        # In the plane's own coordinates the fog moves with it. One that is scaled flat has none.
        own = graph.node("ShaderNodeTexCoord", object=obj).outputs["Object"]
        is_flattened = np.linalg.cond(plane.world[:3, :3]) > 1e5
        place, matrix = (geometry["Position"], plane.from_world) if is_flattened else (own, plane.from_object)
        place = graph.vector_math("ADD", self._turned(place, matrix), matrix[:3, 3].tolist())
        self._uv = graph.vector_math("MULTIPLY", place, self._to_uv.tolist())
        self._z = graph.node("ShaderNodeSeparateXYZ", {0: place}).outputs[2]
        self._normal = self._turned(geometry["True Normal"], plane.from_world)
        self._viewer_rise = graph.vector_math("DOT_PRODUCT", geometry["Incoming"], plane.from_world[2, :3].tolist())
        self._rise = graph.node("ShaderNodeSeparateXYZ", {0: self._normal}).outputs[2]

    def _turned(self, vector: NodeSocket, matrix: Any) -> NodeSocket:
        rows = (self._graph.vector_math("DOT_PRODUCT", vector, row.tolist()) for row in matrix[:3, :3])
        return self._graph.out("ShaderNodeCombineXYZ", dict(enumerate(rows)))

    def finish(self) -> None:
        graph = self._graph
        _, is_prop, is_open_top = self._guide_at(self._uv)
        uv = self._looked_up_at(is_prop)
        takes_high = self._takes_high(self._guide_at(uv)[0], is_prop)
        # EEVEE's linear filter takes a coarser picture on a face seen edge-on, and so would read across a wall.
        texture = self._texture(self._shown.image, uv, "Cubic")
        colour, alpha = texture.outputs["Color"], texture.outputs["Alpha"]
        is_within = self._is_within(uv)
        if self._shown.frames:
            play(texture, self._shown.frames)
        if palette := self._shown.palette:
            *low, high_visible = graph.node("ShaderNodeSeparateColor", {0: colour}).outputs
            highs = (graph.math("MULTIPLY", own, takes_high) for own in (high_visible, alpha))
            masks = [graph.math("MULTIPLY", graph.math("MAXIMUM", *pair), is_within) for pair in zip(low, highs)]
            colour, alpha = in_palette(graph, masks[0], masks[1], palette)
        rank = graph.math("ADD", graph.math("MULTIPLY_ADD", is_within, is_open_top, is_within), 1)
        graph.node("NodeGroupOutput", {0: colour, 1: alpha, 2: self._on_storey(rank)})

    def _guide_at(self, uv: NodeSocket) -> tuple[Any, Any, Any]:
        """Whether the surface is as high as the top there, whether a prop is there, and whether an open top."""
        if not (guide := self._shown.guide):
            return 0.0, 0.0, 0.0
        graph = self._graph
        read = self._texture(guide, uv, "Closest").outputs["Color"]
        share, is_prop, is_open = graph.node("ShaderNodeSeparateColor", {0: read}).outputs
        low, high = guide[HEIGHTS]
        return graph.math("GREATER_THAN", self._z, graph.math("MULTIPLY_ADD", share, high - low, low)), is_prop, is_open

    def _takes_high(self, is_above: Any, is_prop: Any) -> NodeSocket:
        """A top does, and a face that looks out over one, as a stair's riser does. So do all of a prop's sides."""
        math = self._graph.math
        is_no_ceiling = math("MULTIPLY", is_above, math("GREATER_THAN", self._rise, -FACES_UP))
        return math("MAXIMUM", is_no_ceiling, math("MULTIPLY", is_prop, math("LESS_THAN", self._rise, FACES_UP)))

    def _looked_up_at(self, is_prop: Any) -> NodeSocket:
        """Out along the normal: in full for an upright face, and hardly at all on a slope."""
        graph = self._graph
        shown = self._shown
        steepness = graph.math("SUBTRACT", 1, graph.math("MULTIPLY", self._rise, self._rise))
        share = graph.mix(is_prop, steepness, 0, "FLOAT")
        distance = OUTWARD * shown.texel + min(shown.blur, WALL_BLUR * shown.texel)
        outward = graph.vector_math("MULTIPLY", self._normal, (distance * self._to_uv).tolist())
        return graph.vector_math("MULTIPLY_ADD", outward, share, self._uv)

    def _is_within(self, uv: NodeSocket) -> NodeSocket:
        """Whether a place is on the plane, to half a texel."""
        graph = self._graph
        aside = graph.vector_math("ABSOLUTE", graph.vector_math("SUBTRACT", uv, (0.5, 0.5, 0)))
        limits = 0.5 + self._shown.texel / 2 * self._to_uv[:2]
        u, v, _ = graph.node("ShaderNodeSeparateXYZ", {0: aside}).outputs
        return graph.math("MULTIPLY", *(graph.math("LESS_THAN", *pair) for pair in zip((u, v), limits.tolist())))

    def _on_storey(self, rank: NodeSocket) -> NodeSocket:
        if not (storey := self._shown.storey_height):
            return rank
        math = self._graph.math
        # Seen from below, a floor is the ceiling of the storey under it.
        z = math("MULTIPLY_ADD", math("LESS_THAN", self._viewer_rise, 0), -(SLAB + FLUSH) * storey, self._z)
        is_between = math(
            "MULTIPLY", math("GREATER_THAN", z, -SLAB * storey), math("LESS_THAN", z, (1 + FLUSH) * storey)
        )
        return math("MULTIPLY", rank, is_between)

    def _texture(self, image: Image, uv: NodeSocket, interpolation: str) -> Any:
        settings = {"image": image, "interpolation": interpolation, "extension": "EXTEND"}
        return self._graph.node("ShaderNodeTexImage", {"Vector": uv}, **settings)


def _refill(tree: NodeTree, numbers: object, blocks: set[Any], fill: Callable[[Graph], None]) -> str:
    """Make a group's nodes anew, unless they were made from the same. Each time, EEVEE compiles its materials again."""
    held = {getattr(node, name, None) for node in tree.nodes for name in ("object", "image", "node_tree")}
    if tree.get(MADE_FROM) == (made_from := json.dumps(numbers)) and blocks <= held:
        return ""
    note = keep_edits(tree)
    graph = Graph(tree)
    fill(graph)
    graph.arrange()
    tree[MADE_FROM] = made_from
    tree[CHECKSUM] = _checksum(tree)
    return note


def keep_edits(tree: NodeTree) -> str:
    """Before a group's nodes go: if the user has changed them, keep a copy and say so."""
    if CHECKSUM not in tree or tree[CHECKSUM] == _checksum(tree):
        return ""
    copy = tree.copy()
    copy.name = f"{tree.name} Edited"
    copy.use_fake_user = True
    del copy[KIND]
    return Message("What was changed in the fog's nodes is kept in the group '{}'.", copy.name)


def _checksum(tree: NodeTree) -> str:
    """Of the nodes, their links, and the values that were set: what stays the same in another Blender."""
    links = sorted((link.from_node.name, link.to_node.name) for link in tree.links)
    nodes = sorted((node.name, node.mute, getattr(node, "operation", "")) for node in tree.nodes)
    kinds = ("MATH", "VECT_MATH", "MIX", "EMISSION")
    free = (
        own for node in tree.nodes if node.type in kinds for own in node.inputs if own.enabled and not own.is_linked
    )
    values = sorted(f"{np.array(getattr(own, 'default_value', 0), np.float32).tolist()}" for own in free)
    return f"{zlib.crc32(repr((nodes, links, values)).encode()):x}"
