"""Picking from a script."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.checks import floats, number, query_points
from ...core.errors import FlatworkError
from ...core.geometry import unit
from ...core.pick.projection import View
from ...host.scene import existing, objects_in, world_matrix
from .picker import Hits, Picker, shared
from .shown import has_faces_drawn, pickable, rendered


def pick(
    pixels: Any,
    *,
    camera: Object | None = None,
    view: tuple[Any, Any] | None = None,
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


def prepared(view: View, objects: Any, alpha: float | None, as_rendered: bool = False) -> Picker:
    """The scripts' picker, brought up to date for a view of some objects, or of all."""
    number("alpha", alpha or 0, 0, 1)
    listed = None if objects is None else set(objects_in("objects", objects))
    allowed = pickable()
    picker = shared()
    named = listed is not None and not isinstance(objects, Collection)  # such as stand-ins that are never drawn
    shows = (lambda _: True) if named else rendered() if as_rendered else has_faces_drawn
    picker.read(lambda obj: allowed(obj) and (listed is None or obj in listed), shows)
    picker.look(view)
    return picker


def view_of(camera: Any = None, view: Any = None, size: Any = None) -> View:
    scene: Any = bpy.context.scene
    render = scene.render
    if size is None:
        size = [
            max(1, side * render.resolution_percentage // 100) for side in (render.resolution_x, render.resolution_y)
        ]
    if floats("size", size).shape != (2,):
        raise FlatworkError(f"size must be a width and a height, not {size!r}.")
    width, height = (number("size", side, 1, 1e9) for side in size)
    if view is not None:
        matrices = floats("view", view)
        if camera is not None:
            raise FlatworkError("Give either camera or view, not both.")
        if matrices.shape != (2, 4, 4) or not np.isfinite(matrices).all() or not np.linalg.det(matrices).all():
            raise FlatworkError(
                "view must be a view matrix and a projection matrix, both 4 x 4, finite and invertible."
            )
        return View(matrices[0], matrices[1], (width, height))

    camera = existing("camera", camera) or scene.camera
    if not isinstance(camera, Object) or camera.type != "CAMERA":
        raise FlatworkError("There is no camera to pick through. Give the scene one, or pass camera or view.")
    matrix = world_matrix(camera)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    now: Any = camera.evaluated_get(depsgraph)
    if now.data.type not in ("PERSP", "ORTHO") or not np.linalg.det(matrix):
        raise FlatworkError(f"'{camera.name}' must be a perspective or orthographic camera, with a scale above 0.")
    matrix[:3, :3] = unit(matrix[:3, :3].T).T  # Blender ignores a camera's scale
    projection = now.calc_matrix_camera(
        depsgraph, x=round(width), y=round(height), scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    return View(np.linalg.inv(matrix), np.array(projection, float), (width, height))
