"""A shader's opacity as a socket of its material, for a node that must leave its cut-outs cut out.

A shader does not give its opacity away. So it is traced first, as an expression of the sockets that decide it, and then
built from those. Mostly that is one socket or a number, and needs no new node. A socket within one of the user's node
groups is reached through a copy of the group that has it as one more output, so the group itself stays as it is.
"""

from dataclasses import dataclass
from typing import Any

from bpy.types import NodeSocket

from .nodes import FOG_NODE, Graph


@dataclass(frozen=True)
class Tap:
    """An output, within the group nodes that lead to it."""

    groups: tuple[Any, ...]
    socket: NodeSocket


@dataclass(frozen=True)
class Mix:
    factor: "Opacity"
    first: "Opacity"
    second: "Opacity"


@dataclass(frozen=True)
class Sum:
    """Of two added shaders: what each lets through adds up."""

    first: "Opacity"
    second: "Opacity"


Opacity = float | Tap | Mix | Sum


class Tracer:
    def __init__(self) -> None:
        self._sources: dict[Any, dict[NodeSocket, NodeSocket]] = {}

    def source(self, socket: Any) -> Any:
        """The output that feeds an input. Asking the socket would go through all of its tree's links each time."""
        if (tree := socket.id_data) not in self._sources:
            links = (link for link in tree.links if link.is_valid and not link.is_muted)
            self._sources[tree] = {link.to_socket: link.from_socket for link in links}
        return self._sources[tree].get(socket)

    def into(self, socket: Any, groups: tuple[Any, ...] = ()) -> Opacity:
        """The opacity of the shader at an input, or the value at any other."""
        if source := self.source(socket):
            return self._out_of(source, groups)
        value = 1.0 if socket.type == "SHADER" else getattr(socket, "default_value", 1.0)
        return float(value) if isinstance(value, int | float) else sum(value[:3]) / 3

    def _out_of(self, socket: Any, groups: tuple[Any, ...]) -> Opacity:
        node = socket.node
        if node.type == "GROUP_INPUT" and groups:
            return self._across(groups[-1], socket, groups[:-1])
        if socket.type != "SHADER":
            return Tap(groups, socket)
        if node.mute or node.type == "REROUTE":
            passed = [link.from_socket for link in node.internal_links if link.to_socket == socket] or node.inputs
            return self.into(passed[0], groups) if len(passed) else 1.0
        if node.type == "GROUP":
            return self._across(_output_of(node.node_tree), socket, (*groups, node))
        if node.type == "BSDF_PRINCIPLED":
            return self.into(node.inputs["Alpha"], groups)
        if node.type == "MIX_SHADER":
            return _mixed(*(self.into(own, groups) for own in node.inputs))
        if node.type == "ADD_SHADER":
            first, second = (self.into(own, groups) for own in node.inputs)
            return first if second == 1 else second if first == 1 else Sum(first, second)
        return float(node.type != "BSDF_TRANSPARENT")

    def _across(self, other_side: Any, socket: Any, groups: tuple[Any, ...]) -> Opacity:
        matching = (own for own in getattr(other_side, "inputs", ()) if own.identifier == socket.identifier)
        return self.into(found, groups) if (found := next(matching, None)) else 1.0


def _mixed(factor: Opacity, first: Opacity, second: Opacity) -> Opacity:
    if first == second:
        return first
    return factor if (first, second) == (0, 1) else Mix(factor, first, second)


def _output_of(tree: Any) -> Any:
    outputs = (own for own in getattr(tree, "nodes", ()) if own.type == "GROUP_OUTPUT")
    return next((own for own in outputs if own.is_active_output), None)


def is_at_hand(opacity: Opacity) -> bool:
    """Whether `build` needs no new node for it."""
    return isinstance(opacity, float) or (isinstance(opacity, Tap) and not opacity.groups)


def build(graph: Graph, opacity: Opacity) -> Any:
    """A number or a socket in the graph, whose tree it was traced in."""
    if isinstance(opacity, Tap):
        return _tapped(graph, opacity)
    if isinstance(opacity, Mix):
        factor, first, second = (build(graph, own) for own in (opacity.factor, opacity.first, opacity.second))
        return graph.mix(factor, first, second, "FLOAT")
    if isinstance(opacity, Sum):
        both = graph.math("ADD", build(graph, opacity.first), build(graph, opacity.second))
        return graph.math("SUBTRACT", both, 1, clamp=True)
    return opacity


def _tapped(graph: Graph, tap: Tap) -> Any:
    """The graph's tree may be a copy of the one that was traced, so nodes are found by their names."""
    if not tap.groups:
        outputs = graph.tree.nodes[tap.socket.node.name].outputs
        return next(own for own in outputs if own.identifier == tap.socket.identifier)
    original = graph.tree.nodes[tap.groups[0].name]
    copy = original.node_tree.copy()
    copy.name = f".{original.node_tree.name} Opacity"
    copy[FOG_NODE] = "helper"
    inner = _tapped(Graph(copy, keep=True), Tap(tap.groups[1:], tap.socket))
    added = copy.interface.new_socket("Opacity", in_out="OUTPUT", socket_type="NodeSocketFloat").identifier
    copy.links.new(inner, next(own for own in _output_of(copy).inputs if own.identifier == added))
    twin = graph.node("ShaderNodeGroup", node_tree=copy)
    for own, theirs in zip(twin.inputs, original.inputs):
        if theirs.is_linked and theirs.type != "SHADER":
            graph.tree.links.new(theirs.links[0].from_socket, own)
        elif hasattr(theirs, "default_value"):
            own.default_value = theirs.default_value
    return next(own for own in twin.outputs if own.identifier == added)
