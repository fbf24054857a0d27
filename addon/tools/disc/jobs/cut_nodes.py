"""The node group that cuts any quartered mesh to a fill, as `core.disc.faces.cut_to` does.

Nodes cannot add a corner to a face, so the mesh is made of triangles, and each corner beyond the cut slides back along
an edge. That is all for a triangle with two such corners. One with a single such corner should become a quad, and a
second copy of it is made into the missing half.
"""

from math import pi, tau

from bpy.types import NodeSocket

from .fill_nodes import SWEEP_MAP, UV_MAP, FillGraph


class Cutting(FillGraph):
    NAME = "Flatwork Cut"

    def filled(self, front: NodeSocket) -> NodeSocket:
        math = self.math
        room = self._room()
        is_beyond = math("LESS_THAN", room, 0)
        triangles = self.loose(self.out("GeometryNodeTriangulate", {"Mesh": front}))
        shown = self.without(triangles, math("LESS_THAN", self._in_face(math("GREATER_THAN", room, 0)), 1 / 6))

        next_is_beyond = self._at_neighbour(is_beyond, 1, "FLOAT")
        toward = math("MULTIPLY", is_beyond, math("MULTIPLY_ADD", next_is_beyond, -2, 1))
        first_halves = self._slid(shown, room, toward)

        has_one_beyond = math("COMPARE", self._in_face(is_beyond), 1 / 3, 1 / 6)
        back = math("MULTIPLY", math("MAXIMUM", is_beyond, self._at_neighbour(is_beyond, -1, "FLOAT")), -1)
        second_halves = self._slid(self.without(shown, math("SUBTRACT", 1, has_one_beyond)), room, back)
        return self.joined(first_halves, second_halves)

    def _room(self) -> NodeSocket:
        """How far each corner is behind the end of what is filled of its half turn. Within a weld, it is on it."""
        math = self.math
        half = math("MULTIPLY", math("GREATER_THAN", self._in_face(self._behind(0.0)), 0), pi)
        end = math("MINIMUM", math("MAXIMUM", math("MULTIPLY", self.given["Fill"], tau), half), math("ADD", half, pi))
        room = self._behind(end)
        return math("MULTIPLY", room, math("GREATER_THAN", math("ABSOLUTE", room), self.given["Weld"]))

    def _behind(self, angle: NodeSocket | float) -> NodeSocket:
        """How far a point is behind the line through the centre at an angle of the sweep."""
        math, given = self.math, self.given
        heading = math("MULTIPLY_ADD", angle, given["Direction"], given["Start"])
        x, y, _ = self.apart(self.vector_math("SUBTRACT", self.out("GeometryNodeInputPosition"), given["Center"]))
        right = math(
            "SUBTRACT", math("MULTIPLY", x, math("SINE", heading)), math("MULTIPLY", y, math("COSINE", heading))
        )
        return math("MULTIPLY", right, given["Direction"])

    def _slid(self, mesh: NodeSocket, room: NodeSocket, toward: NodeSocket) -> NodeSocket:
        """Each corner where the cut crosses its edge to the next corner (1) or the one before (-1), or in place (0)."""
        share = self.math("DIVIDE", room, self.math("SUBTRACT", room, self._at_neighbour(room, toward, "FLOAT")))

        def blended(own: NodeSocket) -> NodeSocket:
            value = self.mix(share, own, self._at_neighbour(own, toward, "FLOAT_VECTOR"), "VECTOR")
            return self.out("GeometryNodeFieldOnDomain", {"Value": value}, data_type="FLOAT_VECTOR", domain="CORNER")

        maps = {name: blended(self.attribute(name)) for name in (UV_MAP, SWEEP_MAP)}
        return self.placed(mesh, blended(self.out("GeometryNodeInputPosition")), maps)

    def _at_neighbour(self, value: NodeSocket, offset: NodeSocket | int, kind: str) -> NodeSocket:
        corner = self.out("GeometryNodeOffsetCornerInFace", {"Offset": offset})
        return self.out("GeometryNodeFieldAtIndex", {"Index": corner, "Value": value}, data_type=kind, domain="CORNER")

    def _in_face(self, value: NodeSocket) -> NodeSocket:
        """The mean over the corners of each face."""
        at_corners = self.out("GeometryNodeFieldOnDomain", {"Value": value}, data_type="FLOAT", domain="CORNER")
        return self.out("GeometryNodeFieldOnDomain", {"Value": at_corners}, data_type="FLOAT", domain="FACE")
