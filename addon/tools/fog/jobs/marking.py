"""Making a region by hand: from a lasso, or from the room around a point."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Floats, group
from ....core.errors import FlatworkError
from ....core.fog.bodies import Body
from ....core.fog.marks import Marks, outline_of, room_at
from ....core.fog.texels import Spans
from ....core.geometry import transform
from ....host import animation, scene
from ..data.roles import Effect, region_settings
from .inputs import Inputs
from .regions import EFFECT

NAMES = {"EXPLORE": "Explored", "SHOW": "Shown", "HIDE": "Hidden"}
# An earlier region that sticks out of a new one by no more than this share of itself is within it.
STICKING_OUT = 0.02


def lasso(inputs: Inputs, points: Floats) -> Floats:
    """(N, 2, 2): the outline through (N, 3) world points, on the plane."""
    ring = transform(inputs.plane.from_world, points)[:, :2]
    return np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)


def room(inputs: Inputs, point: Floats) -> Floats:
    """The same for the room around a (3,) world point."""
    layout = inputs.layout()
    inside = room_at(layout, transform(inputs.plane.from_world, point)[:2])
    if inside is None:
        raise FlatworkError("There is no room here. Click on a floor, within the plane.")
    return outline_of(inside, layout.texels)


def add_region(inputs: Inputs, outline: Floats, effect: Effect, keyed: bool) -> tuple[Object, list[Object]]:
    """A child of the plane. With `keyed` it starts at this frame.

    Also returns the earlier regions within it, which it has switched off so that they do not overrule it.
    """
    points = outline.reshape(-1, 2)
    vertex, first = group(points)
    edges = vertex.reshape(-1, 2)
    body = Body(np.pad(points[first], ((0, 0), (0, 1))), np.empty((0, 3), np.int64), edges[edges[:, 0] != edges[:, 1]])
    under = _under(inputs, body)
    if not len(under.start):
        raise FlatworkError("The lasso encloses none of the plane. Draw it around the part to reveal or hide.")
    earlier = [obj for obj in _within(inputs, under) if keyed or not animation.curves_on(obj, EFFECT)]

    mesh = bpy.data.meshes.new(NAMES[effect])
    mesh.from_pydata(body.vertices.tolist(), body.edges.tolist(), [])
    region = scene.add_object(NAMES[effect], mesh, parent=inputs.obj)
    region.matrix_parent_inverse = Matrix(_to_parent(inputs).tolist())
    region.hide_render = True
    region.show_in_front = True
    _switch(region, effect, keyed)
    for obj in earlier:
        _switch(obj, "NONE", keyed)
    return region, earlier


def _to_parent(inputs: Inputs) -> Floats:
    """From the plane's frame to its object's space. A flat plane may be scaled to no height, which does no harm."""
    return np.linalg.pinv(inputs.plane.from_object)


def _under(inputs: Inputs, body: Body) -> Spans:
    return Marks.of([], [], [body], inputs.rules.texels, inputs.plane.rounding).hidden


def _within(inputs: Inputs, spans: Spans) -> list[Object]:
    """The plane's own regions that lie within some texels."""

    def is_within(own: Spans) -> bool:
        return own.size > 0 and own.without(spans).size <= STICKING_OUT * own.size

    found = inputs.region_reader.bodies(inputs.plane)
    return [
        obj for obj, body in found if obj.parent == inputs.obj and not obj.library and is_within(_under(inputs, body))
    ]


def _switch(region: Object, effect: Effect, keyed: bool) -> None:
    frame = bpy.context.scene.frame_current
    if keyed and not animation.curves_on(region, EFFECT):
        region.keyframe_insert(EFFECT, frame=frame - 1)
    region_settings(region).effect = effect
    if keyed:
        region.keyframe_insert(EFFECT, frame=frame)
