"""Objects that see, and objects that shine."""

from collections.abc import Sequence
from math import atan2, isfinite, tau

import bpy
import numpy as np
from bpy.types import Object

from ....core.checks import LONGEST, number, point, whole
from ....core.errors import FlatworkError
from ....core.fog.shadows import Eye
from ....core.fog.tolerances import ANGLE_SLACK
from ....core.messages import Message
from ....host import animation, scene, views
from ..data.roles import lamp_settings, viewer_settings
from .plane_frame import PlaneFrame

ENABLED = "flatwork_viewer.enabled"
# A cone this wide is a whole turn, which its 32-bit property cannot hold exactly.
ALL_ROUND = tau - ANGLE_SLACK


def add_viewer(
    location: Sequence[float], *, sight_range: float = 10.0, cone: float = tau, eye_height: float = 0.5, team: int = 0
) -> Object:
    """Add an Empty that clears the fog of its `team`. Its cone is centred on its +Y axis."""
    values = {
        "sight_range": number("sight_range", sight_range, 0, LONGEST),
        "cone": number("cone", cone, 0, tau),
        "eye_height": number("eye_height", eye_height, -LONGEST, LONGEST),
        "team": whole("team", team, 0, 2**31 - 1),
        "enabled": True,
    }
    place = point("location", location)
    obj = scene.add_object("Viewer", None)
    obj.location = place.tolist()
    obj.empty_display_type = "SPHERE"
    obj.empty_display_size = values["sight_range"] / 20
    obj.show_in_front = True
    for name, value in values.items():
        setattr(viewer_settings(obj), name, value)
    return obj


def is_viewer(obj: Object) -> bool:
    """Whether the object is a viewer now, or its switch is animated."""
    return (obj.is_property_set("flatwork_viewer") and viewer_settings(obj).enabled) or bool(
        animation.curves_on(obj, ENABLED)
    )


def scene_viewers() -> list[Object]:
    return [obj for obj in bpy.context.scene.objects if is_viewer(obj)]


def eye_of(obj: Object, plane: PlaneFrame) -> Eye:
    """A viewer as it now is, whether it is on or off."""
    # Settings are read from the original, which animation writes back to. Changing one does not refresh the copy.
    settings = viewer_settings(obj)
    matrix = plane.from_world @ scene.world_matrix(obj)
    x, y, z = matrix[:3, 3].tolist()
    if settings.use_lens and obj.type == "CAMERA":
        eye = Eye(x, y, z, settings.sight_range, dark_range=settings.dark_range, lens=_lens(obj, plane))
        return _finite(eye, obj)
    heading = 0.0
    # Without a cone the heading is left out, so that turning on the spot costs nothing.
    if settings.cone < ALL_ROUND:
        sign, axis = settings.forward
        forward = matrix[:2, "XYZ".index(axis)] * (1 if sign == "+" else -1)
        heading = atan2(forward[1], forward[0])
    eye = Eye(
        x,
        y,
        z + settings.eye_height,
        sight_range=settings.sight_range,
        heading=heading,
        cone=settings.cone,
        height=settings.eye_height,
        dark_range=settings.dark_range,
    )
    return _finite(eye, obj)


def _lens(camera: Object, plane: PlaneFrame) -> tuple[float, ...]:
    """With the frame of the scene's renders. A panorama has no frame."""
    if getattr(camera.data, "type", None) not in ("PERSP", "ORTHO"):
        return ()
    render = bpy.context.scene.render
    view = views.camera_view(camera, (render.resolution_x, render.resolution_y))
    return tuple((view.projection @ view.view @ np.linalg.inv(plane.from_world)).ravel().tolist())


def _finite(eye: Eye, obj: Object) -> Eye:
    *numbers, lens = vars(eye).values()
    if not all(map(isfinite, (*numbers, *lens))):
        raise FlatworkError(Message("'{}' has a place or setting that is NaN or infinite.", obj.name))
    return eye


def is_lamp(obj: Object) -> bool:
    """Whether the object is a lamp now, or its switch is animated."""
    is_set = obj.is_property_set("flatwork_lamp")
    return is_set and (lamp_settings(obj).enabled or bool(animation.curves_on(obj, "flatwork_lamp.enabled")))


def scene_lamps() -> list[Object]:
    return list(filter(is_lamp, bpy.context.scene.objects))


def light_of(obj: Object, plane: PlaneFrame) -> Eye:
    """A lamp lights what an eye at its origin would see."""
    x, y, z = (plane.from_world @ scene.world_matrix(obj))[:3, 3].tolist()
    return _finite(Eye(x, y, z, lamp_settings(obj).light_range), obj)
