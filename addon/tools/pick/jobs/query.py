"""Picking from a script."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object
from numpy.typing import ArrayLike

from ....core.checks import floats, number, query_points
from ....core.errors import FlatworkError
from ....core.messages import Message, listed
from ....core.pick.boxes import Boxes
from ....core.pick.projection import View
from ....host.evaluated import CONVERTIBLE
from ....host.scene import existing, objects_in
from ....host.views import camera_view
from .empties import box_of
from .picker import Hits, Picker, shared
from .stock import Rules
from .visibility import has_faces_drawn, pickable, rendered

# Of a frame, in pixels. Blender takes it as a 32-bit integer.
MAX_SIDE = 1e9
NOTHING_IN_VIEW = (
    "Nothing that can be picked is in the camera's view. Aim it at objects that render and are selectable."
)


def pick(
    pixels: ArrayLike,
    *,
    camera: Object | None = None,
    view: tuple[ArrayLike, ArrayLike] | None = None,
    size: tuple[int, int] | None = None,
    objects: Collection | Sequence[Object] | None = None,
    alpha: float | None = None,
    backfaces: bool = True,
) -> Hits:
    """The nearest visible, selectable face under each of N x 2 pixels, counted from the frame's bottom left corner.

    It looks through `camera` (the scene's by default) or `view=(view_matrix, projection_matrix)`, at `size` (the render
    size by default). With `alpha`, a spot where the material is less opaque than that is a miss.
    """
    points = query_points("pixels", pixels)
    return prepared(view_of(camera, view, size), objects, alpha).hits(points, alpha, backfaces)


def prepared(
    view: View, objects: Collection | Sequence[Object] | None, alpha: float | None, as_rendered: bool = False
) -> Picker:
    """The scripts' picker, brought up to date for a view of some objects, or of all."""
    number("alpha", alpha or 0, 0, 1)
    given = None if objects is None else set(objects_in("objects", objects))
    bpy.context.evaluated_depsgraph_get()
    allowed = pickable()
    picker = shared()
    named = given is not None and not isinstance(objects, Collection)  # such as stand-ins that are never drawn
    shows = (lambda *_: True) if named else rendered() if as_rendered else has_faces_drawn
    picker.read(Rules(lambda obj: (given is None or obj in given) and allowed(obj), shows))
    picker.look(view)
    return picker


def passed_over() -> str:
    """A warning of what renders and may be in the camera's view, but is locked or hidden, and so is in no export."""
    allowed, is_rendered = pickable(), rendered()
    left_out = [
        obj
        for obj in bpy.context.view_layer.objects
        if obj.type in CONVERTIBLE and is_rendered(obj, obj) and not allowed(obj)
    ]
    if not left_out:
        return ""
    corners = np.array([box_of(obj) for obj in left_out])
    boxes = Boxes.of(corners[:, 0], corners[:, 1], np.array([obj.matrix_world for obj in left_out]))
    view = view_of()
    with np.errstate(invalid="ignore"):
        in_view = boxes.seen(view).touching(np.array([0, 0, *view.size]))
    names = [obj.name for obj, shows in zip(left_out, in_view) if shows]
    return Message("These render, but are locked or hidden, and were left out: {}.", listed(names)) if names else ""


def view_of(camera: Object | None = None, view: object = None, size: object = None) -> View:
    """From the arguments of `pick`."""
    pixels = _frame_size(size)
    if view is None:
        return _through_camera(existing("camera", camera) or bpy.context.scene.camera, pixels)
    matrices = floats("view", view)
    if camera is not None:
        raise FlatworkError("Give either camera or view, not both.")
    if matrices.shape != (2, 4, 4) or not np.isfinite(matrices).all() or not np.linalg.det(matrices).all():
        raise FlatworkError("view must be a view matrix and a projection matrix, both 4 x 4, finite and invertible.")
    return View(matrices[0], matrices[1], pixels)


def _frame_size(size: object) -> tuple[float, float]:
    if size is None:
        render = bpy.context.scene.render
        sides = render.resolution_x, render.resolution_y
        size = [max(1, side * render.resolution_percentage // 100) for side in sides]
    if (given := floats("size", size)).shape != (2,):
        raise FlatworkError(f"size must be a width and a height, not {size!r}.")
    width, height = (number("size", side, 1, MAX_SIDE) for side in given)
    return width, height


def _through_camera(camera: object, size: tuple[float, float]) -> View:
    if not isinstance(camera, Object) or camera.type != "CAMERA":
        raise FlatworkError("There is no camera to pick through. Give the scene one, or pass camera or view.")
    return camera_view(camera, size)
