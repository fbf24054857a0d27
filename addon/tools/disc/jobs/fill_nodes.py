"""What the two node groups that play a keyed fill share.

Each takes the front of the full disc, and gives it back at the fill as loose faces. Those are welded here, and made
thick again.
"""

from math import radians
from typing import Any

import bpy
from bpy.types import NodeSocket, NodeTree

from ....core.disc.plan import Plan
from ....host.nodes import SWEEP_TAG, Graph

VERSION = 3
# On a group: the `NAME` of the graph that filled it.
KIND = "flatwork_sweep_kind"
UV_MAP = "UVMap"
SWEEP_MAP = "Sweep"
# Corner attributes for clamping: angle, radius and bulge; and the first and last angle of the corner's arc.
CORNER = "flatwork_corner"
ARC = "flatwork_arc"
# Vertices nearer than this share of the disc's size are one. Nodes work in 32 bits.
WELD = 2e-6
# A rim is shaded smoothly across edges at which it bends less than this.
SHARP = radians(29)

Inputs = dict[str, float | list[float]]


class FillGraph(Graph):
    """A subclass has `filled`, and lists the inputs that it adds."""

    NAME = ""
    NUMBERS: tuple[str, ...] = ()
    VECTORS: tuple[str, ...] = ()

    def __init__(self, tree: Any) -> None:
        for direction in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
        for name in ("Fill", "Start", "Direction", "Weld", "Thickness", "Rim Slot", *self.NUMBERS):
            tree.interface.new_socket(name, socket_type="NodeSocketFloat")
        for name in ("Center", *self.VECTORS):
            tree.interface.new_socket(name, socket_type="NodeSocketVector")
        super().__init__(tree)
        self.given = self.node("NodeGroupInput").outputs

    @classmethod
    def group(cls) -> NodeTree:
        """The file's group of the present version, which is made if there is none."""
        for tree in bpy.data.node_groups:
            if (tree.get(SWEEP_TAG), tree.get(KIND)) == (VERSION, cls.NAME):
                return tree
        tree = bpy.data.node_groups.new(cls.NAME, "GeometryNodeTree")
        tree[SWEEP_TAG] = VERSION
        tree[KIND] = cls.NAME
        cls(tree).build()
        return tree

    @classmethod
    def inputs(cls, plan: Plan, rim_slot: int) -> Inputs:
        """The values of the group's inputs, all but the fill."""
        shape = plan.shape
        return {
            "Start": float(shape.start_angle),
            "Direction": -1.0 if shape.clockwise else 1.0,
            "Weld": WELD * (shape.outline.furthest if shape.outline else shape.radius),
            "Thickness": float(plan.thickness),
            "Rim Slot": float(rim_slot),
            "Center": [*plan.centre, 0.0],
        }

    def filled(self, front: NodeSocket) -> NodeSocket:
        raise NotImplementedError

    def build(self) -> None:
        height = self.apart(self.out("GeometryNodeInputPosition"))[2]
        front = self.without(self.given["Geometry"], self.math("LESS_THAN", height, 0))
        flat = self._welded(self.filled(front))
        is_thick = self.math("GREATER_THAN", self.given["Thickness"], 0)
        result = self.choose(is_thick, flat, self._thickened(flat), "GEOMETRY")
        self.node("NodeGroupOutput", {0: self._with_sweep_last(result)})
        self.arrange()

    def _with_sweep_last(self, mesh: NodeSocket) -> NodeSocket:
        """Joining meshes shuffles their UV maps, and engines know those by their order."""
        for old, new in ((SWEEP_MAP, CORNER), (CORNER, SWEEP_MAP)):
            mesh = self._with_map(mesh, new, self.attribute(old))
            mesh = self.out("GeometryNodeRemoveAttribute", {"Geometry": mesh, "Name": old})
        return mesh

    def _with_map(self, mesh: NodeSocket, name: str, value: NodeSocket) -> NodeSocket:
        stored = {"Geometry": mesh, "Name": name, "Value": value}
        return self.out("GeometryNodeStoreNamedAttribute", stored, data_type="FLOAT2", domain="CORNER")

    def _welded(self, mesh: NodeSocket) -> NodeSocket:
        return self.out("GeometryNodeMergeByDistance", {"Geometry": mesh, "Distance": self.given["Weld"]})

    def _thickened(self, flat: NodeSocket) -> NodeSocket:
        """Extruding against the normals moves the faces to the back, and leaves them and the rim inside out."""
        down = self.xyz(0, 0, self.math("MULTIPLY", self.given["Thickness"], -1))
        extruded = self.node("GeometryNodeExtrudeMesh", {"Mesh": flat, "Offset": down, "Individual": False}).outputs
        rim = {0: extruded["Mesh"], "Selection": extruded["Side"], "Material Index": self.given["Rim Slot"]}
        rest = self.out("GeometryNodeFlipFaces", {0: self.out("GeometryNodeSetMaterialIndex", rim)})
        is_smooth = self.math("LESS_THAN", self.out("GeometryNodeInputMeshEdgeAngle"), SHARP)
        solid = self._welded(self.joined(flat, rest))
        return self.out("GeometryNodeSetShadeSmooth", {0: solid, "Shade Smooth": is_smooth}, domain="EDGE")

    def loose(self, mesh: NodeSocket) -> NodeSocket:
        """With every face on its own, a vertex has one corner and so reads that corner's values."""
        return self.out("GeometryNodeSplitEdges", {"Mesh": mesh})

    def placed(self, mesh: NodeSocket, position: NodeSocket, maps: dict[str, NodeSocket]) -> NodeSocket:
        """The mesh with new UV maps and then new positions, so that all are worked out from the old positions."""
        for name, value in maps.items():
            mesh = self._with_map(mesh, name, value)
        return self.out("GeometryNodeSetPosition", {"Geometry": mesh, "Position": position})

    def without(self, mesh: NodeSocket, faces: NodeSocket) -> NodeSocket:
        return self.out("GeometryNodeDeleteGeometry", {"Geometry": mesh, "Selection": faces}, domain="FACE")

    def joined(self, first: NodeSocket, second: NodeSocket) -> NodeSocket:
        node = self.node("GeometryNodeJoinGeometry", {0: second})
        self.tree.links.new(first, node.inputs[0])
        return node.outputs[0]

    def choose(self, test: NodeSocket, if_not: Any, if_so: Any, kind: str = "FLOAT") -> NodeSocket:
        return self.out("GeometryNodeSwitch", {"Switch": test, "False": if_not, "True": if_so}, input_type=kind)

    def attribute(self, name: str) -> NodeSocket:
        return self.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")

    def apart(self, vector: NodeSocket) -> list[NodeSocket]:
        return list(self.node("ShaderNodeSeparateXYZ", {0: vector}).outputs)

    def xyz(self, x: NodeSocket | float, y: NodeSocket | float, z: NodeSocket | float = 0) -> NodeSocket:
        return self.out("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})
