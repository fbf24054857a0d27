"""3D viewports and the pointer in them."""

from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Area, Camera, Context, Event, Object, Region, UILayout

from ..core.arrays import Floats
from ..core.errors import FlatworkError
from ..core.geometry import unit
from ..core.messages import Message
from ..core.pick.projection import View
from .language import translate
from .scene import world_matrix


@dataclass(frozen=True)
class Pointer:
    """A place in a viewport. In quad view each quarter is a region of its own."""

    area: Area
    region: Region
    pixel: tuple[float, float]

    @property
    def view(self) -> View:
        return region_view(self.region)

    def ray(self) -> tuple[Floats, Floats]:
        """A world point under the pointer, on the near plane, and the unit direction away from the eye."""
        view = self.view
        x, y = 2 * np.array(self.pixel) / view.size - 1
        ends = np.linalg.solve(view.projection @ view.view, np.array([[x, y, -1, 1], [x, y, 0, 1]]).T).T
        near, far = ends[:, :3] / ends[:, 3:]
        return near, unit(far - near)


def region_view(region: Region) -> View:
    data = region.data
    return View(np.array(data.view_matrix, float), np.array(data.window_matrix, float), (region.width, region.height))


def camera_view(camera: Object, size: tuple[float, float]) -> View:
    """Through a camera as it now is, for a frame of some pixels."""
    matrix = world_matrix(camera)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    now = camera.evaluated_get(depsgraph)
    if cast(Camera, now.data).type not in ("PERSP", "ORTHO") or not np.linalg.det(matrix):
        raise FlatworkError(
            Message("'{}' must be a perspective or orthographic camera, with a scale above 0.", camera.name)
        )
    matrix[:3, :3] = unit(matrix[:3, :3].T).T  # Blender ignores a camera's scale
    render = bpy.context.scene.render
    projection = now.calc_matrix_camera(
        depsgraph, x=round(size[0]), y=round(size[1]), scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    return View(np.linalg.inv(matrix), np.array(projection, float), size)


def pointer(context: Context, event: Event, region: Region | None = None) -> Pointer | None:
    """Where the mouse is: in `region` if one is given, else in the viewport under it, unless a panel is in between."""
    x, y = event.mouse_x, event.mouse_y
    for area in context.window.screen.areas:
        if area.type != "VIEW_3D":
            continue
        under = [r for r in area.regions if r.x <= x < r.x + r.width and r.y <= y < r.y + r.height]
        found = region if region in list(area.regions) else under[0] if len(under) == 1 and not region else None
        if found and found.type == "WINDOW":
            return Pointer(area, found, (x - found.x + 0.5, y - found.y + 0.5))
    return None


def in_viewport(context: Context) -> bool:
    return bool(context.area and context.area.type == "VIEW_3D")


def tool_in_hand(context: Context) -> str:
    """The name of the viewport's tool in the present mode."""
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode(context.mode)
    return tool.idname if tool else ""


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def show_textures(context: Context) -> str:
    """Solid shading hides textures: switch the viewport to Texture colour, and say so if that was needed."""
    plain = [shading for shading in _shadings(context) if shading.type == "SOLID" and shading.color_type != "TEXTURE"]
    for shading in plain:
        shading.color_type = "TEXTURE"
    return " The viewport now shows Texture color." if plain else ""


def show_materials(context: Context) -> str:
    """The same for what only nodes show: switch to Material Preview."""
    plain = [shading for shading in _shadings(context) if shading.type in ("SOLID", "WIREFRAME")]
    for shading in plain:
        shading.type = "MATERIAL"
    return " The viewport now shows Material Preview." if plain else ""


def viewports(context: Context) -> list[Area]:
    """The viewport in use, or else all."""
    areas = context.screen.areas if context.screen else []
    return [area for area in ([context.area] if in_viewport(context) else areas) if area and area.type == "VIEW_3D"]


def _shadings(context: Context) -> list[Any]:
    return [area.spaces.active.shading for area in viewports(context)]  # pyright: ignore


def show_keys(context: Context, keys: tuple[tuple[str, str], ...]) -> None:
    """List a modal tool's keys in the status bar, each as an icon and what it does."""

    def draw(header: Any, _: Context) -> None:
        for icon, text in keys:
            draw_key(header.layout, icon, text)

    context.workspace.status_text_set(draw)


def draw_key(layout: UILayout, icon: Any, text: str) -> None:
    row = layout.row(align=True)
    row.label(icon=icon)
    if icon in ("EVENT_ESC", "EVENT_CTRL") and bpy.app.version >= (4, 3):  # these icons are wider than their room
        row.separator(factor=1.5)
    row.label(text=translate(text), translate=False)


def frame_selected(area: Area) -> None:
    region = [region for region in area.regions if region.type == "WINDOW"][-1]
    with bpy.context.temp_override(area=area, region=region):  # pyright: ignore[reportGeneralTypeIssues]
        bpy.ops.view3d.view_selected()
