"""The node group that clamps a whole disc's corners to a fill. It does the sums of `core.disc.shape.sweep`."""

from math import tau

import numpy as np
from bpy.types import NodeSocket

from ....core.disc.plan import Plan
from .fill_nodes import ARC, CORNER, SWEEP_MAP, UV_MAP, FillGraph, Inputs

OUTLINE = ("Period", "Facing", "Slope", "Stretch", "Rounding")


class Clamping(FillGraph):
    NAME = "Flatwork Fill"
    NUMBERS = (
        *("Radius", "Inner Radius", "Cap Angle", "Closes", "Polar", "Least Width"),
        *OUTLINE,
    )
    VECTORS = ("To U", "To V")

    @classmethod
    def inputs(cls, plan: Plan, rim_slot: int) -> Inputs:
        shape, picture, outline = plan.shape, plan.picture, plan.shape.outline
        to_u, to_v, _ = (picture.to_image @ picture.to_sprite).tolist()
        return super().inputs(plan, rim_slot) | {
            "Radius": float(shape.radius),
            "Inner Radius": float(shape.inner),
            "Cap Angle": float(shape.cap_angle),
            "Closes": float(shape.parts == 1),
            "Polar": float(picture.polar),
            "Least Width": float(np.diff(shape.contours).min()),
            "To U": to_u,
            "To V": to_v,
            # A period of 0 is a circle's.
            **{name: float(getattr(outline, name.lower(), 0)) for name in OUTLINE},
        }

    def filled(self, front: NodeSocket) -> NodeSocket:
        math, given = self.math, self.given
        angle, radius, bulge = self.apart(self.attribute(CORNER))
        first, last, _ = self.apart(self.attribute(ARC))
        angle, radius = self._swept(angle, radius, bulge, first, last)
        heading = math("MULTIPLY_ADD", angle, given["Direction"], given["Start"])
        has_outline = math("GREATER_THAN", math("MULTIPLY", given["Period"], radius), 0)
        reach = self.mix(has_outline, radius, self._reach(heading, radius), "FLOAT")
        x, y = (math("MULTIPLY", math(function, heading), reach) for function in ("COSINE", "SINE"))

        # The centre has no angle of its own, and takes that of the middle of its face.
        halfway = math("MULTIPLY", math("ADD", angle, first), 0.5)
        along = math("DIVIDE", self.mix(math("GREATER_THAN", radius, 0), halfway, angle, "FLOAT"), tau)
        width = math("SUBTRACT", given["Radius"], given["Inner Radius"])
        across = math("DIVIDE", math("SUBTRACT", radius, given["Inner Radius"]), width)

        place = self.mix(given["Polar"], self.xyz(x, y, 1), self.xyz(along, across, 1), "VECTOR")
        uv = self.xyz(*(self.vector_math("DOT_PRODUCT", place, given[name]) for name in self.VECTORS))
        position = self.vector_math("ADD", self.xyz(x, y), given["Center"])
        mesh = self.placed(self.loose(front), position, {UV_MAP: uv, SWEEP_MAP: self.xyz(along, across)})
        # Faces beyond the fill have collapsed onto its end.
        area = self.out("GeometryNodeInputMeshFaceArea")
        return self.without(mesh, math("LESS_THAN", area, math("MULTIPLY", given["Weld"], given["Least Width"])))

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
        return math("ADD", angle, math("ARCTAN2", bulge, radius)), self.vector_math("LENGTH", self.xyz(bulge, radius))

    def _reach(self, heading: NodeSocket, radius: NodeSocket) -> NodeSocket:
        """As `Outline.reach`."""
        math, given = self.math, self.given

        def times(a: NodeSocket, b: NodeSocket | float) -> NodeSocket:
            return math("MULTIPLY", a, b)

        def minus(a: NodeSocket, b: NodeSocket) -> NodeSocket:
            return math("SUBTRACT", a, b)

        angle = math("PINGPONG", minus(heading, given["Facing"]), times(given["Period"], 0.5))
        c, s = math("COSINE", angle), math("SINE", angle)
        rounding = math("MAXIMUM", minus(given["Rounding"], minus(given["Radius"], radius)), 0)
        x = minus(radius, rounding)
        y = math("MULTIPLY_ADD", x, given["Slope"], given["Stretch"])
        aside = minus(times(x, s), times(y, c))
        half_chord = math("SQRT", minus(times(rounding, rounding), times(aside, aside)))
        to_arc = math("MULTIPLY_ADD", x, c, math("MULTIPLY_ADD", y, s, half_chord))
        further = math("ADD", y, rounding)
        past_arc = math("LESS_THAN", times(further, c), times(x, s))
        past_side = math("GREATER_THAN", times(radius, s), times(y, c))
        beyond = self.choose(past_arc, to_arc, math("DIVIDE", further, s))
        return self.choose(past_side, math("DIVIDE", radius, c), beyond)
