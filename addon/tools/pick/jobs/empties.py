"""What a viewport draws in place of faces: an image empty's picture, and about how far any other marker reaches."""

from typing import Any

import numpy as np
from bpy.types import Object

from ....core.geometry import unit
from ....core.pick.projection import View
from ....host import images
from ....host.catalogue import Box
from ....host.evaluated import Geometry, Shape, Texturing

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])
# An image that shows only from along its axis does so within this cosine.
ALIGNED = 1 - 1e-5
# A marker's arrows and labels reach this many times its size.
MARKER_REACH = 2
# About how long the cone of a spot light is drawn.
BEAM = 10


def is_picture(obj: Any) -> bool:
    return obj.type == "EMPTY" and obj.empty_display_type == "IMAGE" and obj.data is not None


def box_of(obj: Any) -> Box:
    if is_picture(obj):
        corners = _corners(obj)
        return tuple(corners[0]), tuple(corners[2])
    if obj.type == "EMPTY":
        reach = MARKER_REACH * obj.empty_display_size
    elif obj.type == "CAMERA":
        reach = MARKER_REACH * obj.data.display_size * max(1, obj.data.lens / obj.data.sensor_width)
        reach = max(reach, obj.data.ortho_scale) if obj.data.type == "ORTHO" else reach
    elif obj.type == "LIGHT":
        if obj.data.type == "SUN":
            return (0, 0, -2 * BEAM), (0, 0, 0)
        sizes = [getattr(obj.data, name, 0) for name in ("size", "size_y", "shadow_soft_size")]
        reach = BEAM if obj.data.type == "SPOT" else max(sizes)
    else:
        corners = obj.bound_box
        return corners[0][:], corners[6][:]
    return (-reach,) * 3, (reach,) * 3


def _corners(obj: Any) -> Any:
    """(4, 3): the picture's longer side is the empty's size."""
    size = np.maximum(images.stored_size(obj.data), 1) * np.array(obj.data.display_aspect)
    flat = (SQUARE + np.array(obj.empty_image_offset)) * size / size.max() * obj.empty_display_size
    return np.column_stack([flat, np.zeros(4)])


def geometry_of(obj: Object) -> Geometry:
    shape = Shape(_corners(obj), TRIANGLES, TRIANGLES, np.zeros(2, np.int64), TRIANGLES[:0, :2])
    return shape, Texturing({"": SQUARE}, None)


def shows_in(view: View, obj: Any, matrix: Any) -> bool:
    """By the empty's settings for the kind of view, and for the side that it is seen from."""
    is_perspective = bool(view.projection[3, 2])
    in_view = view.view @ matrix
    to_eye = -in_view[:3, 3] if is_perspective else np.array([0, 0, 1.0])
    normal = unit(in_view[:3, 2])
    is_wrong_side = obj.empty_image_side == ("BACK" if normal @ to_eye > 0 else "FRONT")
    is_askew = obj.show_empty_image_only_axis_aligned and abs(normal[2]) < ALIGNED
    is_shown = obj.show_empty_image_perspective if is_perspective else obj.show_empty_image_orthographic
    return is_shown and not (is_wrong_side or is_askew)


def tier_of(owner: Object, source: Any) -> int:
    """1 for what a viewport draws in front of all else, -1 for what it draws behind, and 0 for the rest."""
    depth = source.empty_image_depth if is_picture(source) else "DEFAULT"
    return {"FRONT": 1, "BACK": -1}.get(depth, int(owner.show_in_front))
