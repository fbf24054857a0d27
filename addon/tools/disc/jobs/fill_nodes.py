"""The Geometry Nodes group that cuts a whole disc to a fill. It does the sums of `core.disc.shape.sweep`."""

from math import tau
from typing import Any

import bpy
from bpy.types import NodeSocket, NodeTree

from ....core.disc.mesh import Picture
from ....core.disc.shape import Shape
from ....host.nodes import SWEEP_TAG, Graph

VERSION = 2
UV_MAP = "UVMap"
SWEEP_MAP = "Sweep"
# Corner attributes that the group reads: angle, radius and bulge; and the first and last angle of the corner's arc.
CORNER = "flatwork_corner"
ARC = "flatwork_arc"
NUMBERS = ("Fill", "Radius", "Inner Radius", "Start", "Direction", "Cap Angle", "Closes", "Polar")
VECTORS = ("To U", "To V")
# Vertices nearer than this share of the radius are one. Nodes work in 32 bits.
WELD = 2e-6


def inputs(shape: Shape, picture: Picture) -> dict[str, float | list[float]]:
    """The values of the group's inputs, all but the fill."""
    to_u, to_v, _ = (picture.to_image @ picture.to_sprite).tolist()
    return {
        "Radius": float(shape.radius),
        "Inner Radius": float(shape.inner),
        "Start": float(shape.start_angle),
        "Direction": -1.0 if shape.clockwise else 1.0,
        "Cap Angle": float(shape.cap_angle),
        "Closes": float(shape.parts == 1),
        "Polar": float(picture.polar),
        "To U": to_u,
        "To V": to_v,
    }


def group() -> NodeTree:
    """The file's group of the present version, which is made if there is none."""
    if found := next((tree for tree in bpy.data.node_groups if tree.get(SWEEP_TAG) == VERSION), None):
        return found
    tree = bpy.data.node_groups.new("Flatwork Fill", "GeometryNodeTree")
    tree[SWEEP_TAG] = VERSION
    interface: Any = tree.interface
    for direction in ("INPUT", "OUTPUT"):
        interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    for name in (*NUMBERS, *VECTORS):
        interface.new_socket(name, socket_type="NodeSocketFloat" if name in NUMBERS else "NodeSocketVector")
    _FillGraph(tree).build()
    return tree


class _FillGraph(Graph):
    def __init__(self, tree: NodeTree) -> None:
        super().__init__(tree)
        self.given = self.node("NodeGroupInput").outputs

    def build(self) -> None:
        math, given = self.math, self.given
        angle, radius, bulge = self._read(CORNER)
        first, last, _ = self._read(ARC)
        angle, radius = self._swept(angle, radius, bulge, first, last)
        heading = math("MULTIPLY_ADD", angle, given["Direction"], given["Start"])
        x, y = (math("MULTIPLY", math(function, heading), radius) for function in ("COSINE", "SINE"))

        # The centre has no angle of its own, and takes that of the middle of its face.
        halfway = math("MULTIPLY", math("ADD", angle, first), 0.5)
        along = math("DIVIDE", self.mix(math("GREATER_THAN", radius, 0), halfway, angle, "FLOAT"), tau)
        width = math("SUBTRACT", given["Radius"], given["Inner Radius"])
        across = math("DIVIDE", math("SUBTRACT", radius, given["Inner Radius"]), width)
        self.node("NodeGroupOutput", {0: self._welded(self._placed(x, y, along, across), width)})
        self.arrange()

    def _swept(
        self, angle: NodeSocket, radius: NodeSocket, bulge: NodeSocket, first: NodeSocket, last: NodeSocket
    ) -> tuple[NodeSocket, NodeSocket]:
        """A corner's angle and radius, held within what is filled of its arc."""
        math, given = self.math, self.given
        filled = math("MULTIPLY", given["Fill"], tau)
        end = math("MAXIMUM", math("MINIMUM", last, filled), first)
        # A cap has at most half of its arc, and half of the opening that is left of a ring that closes.
        within_a_turn = math("MAXIMUM", math("MINIMUM", filled, tau), 0)
        opening = math("MULTIPLY_ADD", within_a_turn, math("MULTIPLY", given["Closes"], -1), tau)
        room = math("MULTIPLY", math("MINIMUM", math("SUBTRACT", end, first), opening), 0.5)
        cap = math("MINIMUM", room, given["Cap Angle"])
        angle = math("MINIMUM", math("MAXIMUM", angle, math("ADD", first, cap)), math("SUBTRACT", end, cap))
        bulge = math("MULTIPLY", bulge, math("DIVIDE", math("TANGENT", cap), math("TANGENT", given["Cap Angle"])))
        return math("ADD", angle, math("ARCTAN2", bulge, radius)), self.vector_math("LENGTH", self._xyz(bulge, radius))

    def _placed(self, x: NodeSocket, y: NodeSocket, along: NodeSocket, across: NodeSocket) -> NodeSocket:
        """The mesh with its new positions and UVs."""
        place = self.mix(self.given["Polar"], self._xyz(x, y, 1), self._xyz(along, across, 1), "VECTOR")
        uv = self._xyz(*(self.vector_math("DOT_PRODUCT", place, self.given[name]) for name in VECTORS))
        # With every face on its own, a vertex has one corner and so reads that corner's values.
        mesh = self.out("GeometryNodeSplitEdges", {"Mesh": self.given["Geometry"]})
        mesh = self.out("GeometryNodeSetPosition", {"Geometry": mesh, "Position": self._xyz(x, y)})
        for name, value in ((UV_MAP, uv), (SWEEP_MAP, self._xyz(along, across))):
            stored = {"Geometry": mesh, "Name": name, "Value": value}
            mesh = self.out("GeometryNodeStoreNamedAttribute", stored, data_type="FLOAT2", domain="CORNER")
        return mesh

    def _welded(self, mesh: NodeSocket, width: NodeSocket) -> NodeSocket:
        """The mesh in one piece again, without the faces that have collapsed beyond the fill."""
        distance = self.math("MULTIPLY", self.given["Radius"], WELD)
        area = self.out("GeometryNodeInputMeshFaceArea")
        collapsed = self.math("LESS_THAN", area, self.math("MULTIPLY", distance, width))
        mesh = self.out("GeometryNodeDeleteGeometry", {"Geometry": mesh, "Selection": collapsed}, domain="FACE")
        return self.out("GeometryNodeMergeByDistance", {"Geometry": mesh, "Distance": distance})

    def _read(self, name: str) -> list[NodeSocket]:
        stored = self.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")
        return list(self.node("ShaderNodeSeparateXYZ", {0: stored}).outputs)

    def _xyz(self, x: NodeSocket, y: NodeSocket, z: NodeSocket | float = 0) -> NodeSocket:
        return self.out("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})
