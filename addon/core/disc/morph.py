"""A disc whose fill is played by moving vertices alone, which is all that glTF can do.

The full disc is sliced along a ray at each of its *steps*. At the fill of a step, every vertex beyond that ray has slid
back onto it along its contour, so the slices before it are untouched and the others have no area. Between two steps the
vertices move in straight lines, and only the picture on that one slice is squeezed.

A round cap cannot travel, as its part of the picture would go with it. So the ring has none, and is pinched at its
ends.
"""

from dataclasses import replace
from math import ceil, tau

import numpy as np

from ..arrays import Floats, Ints, extremes, owners, ranges
from ..geometry import as_complex
from . import faces as cutting
from .faces import ON_EDGE, Faces
from .plan import Plan
from .shape import Shape, arcs

MOST_STEPS = 1_024
# Slices within a round cap, at least.
CAP_SLICES = 6


class Morph:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        shape = plan.shape
        finer = ceil(CAP_SLICES * tau / shape.segments / shape.cap_angle) if shape.round_caps else 1
        self.steps = min(shape.segments * finer, MOST_STEPS)
        uncapped = replace(plan, shape=replace(shape, round_caps=False), centre=(0.0, 0.0))
        slices = _sliced(cutting.quartered(uncapped.faces(), shape), shape, self.steps)
        if plan.traced:
            slices = cutting.with_sweep_places(slices, shape)
        # The mesh is open where the sweep starts, and the vertices of its far side have come a whole turn.
        is_last = (cutting.angles(slices, shape) > tau - ON_EDGE) & (np.abs(as_complex(slices.positions)) > 0)
        full = uncapped.finished(slices, is_last)
        self._rest = full.polygons.vertices
        self._angle = np.angle(cutting.along_sweep(self._rest, shape) * np.exp(1j * ON_EDGE)) % tau - ON_EDGE
        at_the_end = full.polygons.corners[full.sweep[:, 0] > 0.5]
        self._angle[at_the_end[self._angle[at_the_end] < ON_EDGE]] = tau
        self.mesh = full.moved(*plan.centre)

    def vertices(self, step: int) -> Floats:
        """(V, 3) at the fill of `step / steps`."""
        shape = self._plan.shape
        fill = step / self.steps
        angle = np.minimum(self._angle, fill * tau)
        distance = np.abs(as_complex(self._rest))
        middle = np.full(len(angle), shape.middle)
        distance *= shape.reach(angle, middle) / shape.reach(self._angle, middle)
        if shape.round_caps:
            to_middle = shape.reach(angle, middle)
            distance = to_middle + (distance - to_middle) * _pinch(shape, angle, self._angle, fill)
        points = distance * np.exp(1j * shape.heading(angle)) + complex(*self._plan.centre)
        height = self._rest[:, 2] * (step > 0)
        if self._plan.traced or shape.parts > 1:
            # The rim of what lies beyond would stand out of the cut. So front and back meet there, and close it.
            height = np.where(self._angle > fill * tau + ON_EDGE, height.min(initial=0) / 2, height)
        return np.column_stack([points.real, points.imag, height])


def _sliced(quarters: Faces, shape: Shape, steps: int) -> Faces:
    """Each face is copied for every slice that it reaches into, and cut to that."""
    width = tau / steps
    least, most = extremes(owners(quarters.sizes), cutting.angles(quarters, shape), len(quarters.sizes))
    first = np.floor((least + ON_EDGE) / width).astype(np.int64)
    face, piece = ranges(first, np.maximum(np.ceil((most - ON_EDGE) / width).astype(np.int64) - first, 1))
    copies = quarters.taken(face)
    # While they are cut, the copies carry their own numbers in place of their paint.
    numbered = replace(copies, paint=np.arange(len(face)))
    for side, ray in ((1, piece), (-1, piece + 1)):
        own: Ints = ray[numbered.paint].repeat(numbered.sizes)
        numbered = numbered.clipped(side * cutting.ahead_of(numbered, shape, own * width))
    return replace(numbered, paint=copies.paint[numbered.paint])


def _pinch(shape: Shape, angle: Floats, at_rest: Floats, fill: float) -> Floats:
    """The share of its width that the ring keeps at each vertex: that of an ellipse near the ends of its part."""
    part = np.minimum(at_rest * shape.parts // tau, shape.parts - 1).astype(np.int64)
    first, last = (ends[part, 0] for ends in arcs(shape, np.array([shape.middle])))
    end = np.minimum(last, fill * tau)
    cap = min(shape.cap_angle, (1 - fill) * tau / 2) if shape.parts == 1 else shape.cap_angle
    if not cap:
        return np.ones(len(angle))
    into_cap = 1 - (np.minimum(angle - first, end - angle) / cap).clip(0, 1)
    return np.sqrt(1 - into_cap**2)
