"""Building node trees."""

from collections import Counter
from typing import Any

import bpy
from bpy.types import Material, NodeSocket

# On a material's node: what it is for, by which `materials.merge` finds it again.
ROLE = "flatwork_role"
# On the node group that plays a disc's keyed fill, which places every vertex anew: that group's version.
SWEEP_TAG = "flatwork_sweep"
# On a material's node that shows fog on it: "cover" for the group before the output, and "helper" for what feeds that.
FOG_NODE = "flatwork_fog_node"


class Graph:
    """Fills a node tree, which it first empties unless told to `keep` it. An input is a socket to link or a value."""

    def __init__(self, tree: Any, keep: bool = False) -> None:
        self.tree = tree
        if not keep:
            tree.nodes.clear()

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        node.select = False
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            # Nodes with a data type keep unused sockets under the same name.
            socket = node.inputs[key] if isinstance(key, int) else _named(node.inputs, key)
            if isinstance(value, NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def out(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """The first output of a new node."""
        return next(socket for socket in self.node(kind, inputs, **settings).outputs if socket.enabled)

    def math(self, operation: str, *operands: Any, clamp: bool = False) -> Any:
        return self.out("ShaderNodeMath", dict(enumerate(operands)), operation=operation, use_clamp=clamp)

    def vector_math(self, operation: str, *operands: Any) -> Any:
        return self.out("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)

    def mix(self, factor: Any, a: Any, b: Any, data_type: str = "RGBA", **settings: Any) -> Any:
        return self.out("ShaderNodeMix", {"Factor": factor, "A": a, "B": b}, data_type=data_type, **settings)

    def arrange(self) -> None:
        """Lay the nodes out in columns, each left of all that it feeds. A node is made after its inputs."""
        column: Counter[str] = Counter()
        for link in reversed(self.tree.links):
            column[link.from_node.name] = max(column[link.from_node.name], column[link.to_node.name] + 1)
        rows: Counter[int] = Counter()
        for node in self.tree.nodes:
            node.location = (-300 * column[node.name], -280 * rows[column[node.name]])
            rows[column[node.name]] += 1


class MaterialGraph(Graph):
    def __init__(self, material: Material) -> None:
        if bpy.app.version < (5, 0):
            material.use_nodes = True
        super().__init__(material.node_tree)
        self._material: Any = material
        self._made: Counter[str] = Counter()

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, role: str = "", **settings: Any) -> Any:
        """Without a `role`, a node has that of the first, second or later one of its kind."""
        node = super().node(kind, inputs, **settings)
        if not role:
            kind = " ".join([kind, *(settings.get(name, "") for name in ("label", "operation", "data_type"))])
            self._made[kind] += 1
            role = f"{kind} {self._made[kind]}"
        node[ROLE] = role
        return node

    def finish(self, shader: Any) -> None:
        self.node("ShaderNodeOutputMaterial", {"Surface": shader}, role="output", is_active_output=True)
        self.arrange()

    def finish_unlit(self, colour: Any, alpha: Any = None) -> None:
        """End in a colour that only the camera sees, so that it neither lights nor shades anything.

        These are the nodes that glTF export knows as an unlit material, with its tint.
        """
        shader = self.out("ShaderNodeEmission", {"Color": colour})
        for factor in (self.node("ShaderNodeLightPath").outputs["Is Camera Ray"], alpha):
            if factor is not None:
                shader = self.out(
                    "ShaderNodeMixShader", {0: factor, 1: self.out("ShaderNodeBsdfTransparent"), 2: shader}
                )
        self._material.use_transparent_shadow = True
        if hasattr(self._material, "cycles"):
            self._material.cycles.emission_sampling = "NONE"  # or Cycles spends light samples on it
        self.finish(shader)


def _named(sockets: Any, name: str) -> Any:
    return next(socket for socket in sockets if socket.name == name and socket.enabled)
