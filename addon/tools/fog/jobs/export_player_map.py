"""Writing the map's picture with the fog applied, for players."""

from contextlib import nullcontext
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Object, ShaderNodeTexImage

from ....core.arrays import Array, Floats
from ....core.colour import sample
from ....core.errors import FlatworkError
from ....core.fog.picture import Knowledge, compose
from ....core.fog.secrets import Secrets
from ....core.fog.texels import Texels
from ....core.geometry import transform
from ....core.messages import Message
from ....formats import files, png
from ....host import images
from ....host import mesh as meshes
from ....host.alphas import Alphas
from ....host.mesh import mesh_of
from ....host.shading import Points, Shading, in_texture_space
from ....host.storage import png_path, resolve
from ..data.settings import fog_settings
from ..data.stored_bake import StoredBake
from . import top_view
from .bake import keeping_frame
from .display import palette_of
from .inputs import Inputs
from .material import TAG, UV_MAP
from .plane_frame import PlaneFrame
from .surface import displaced

ROWS_AT_ONCE = 128
# A level from above has a whole number of pixels for each texel, and at least this many along its longer side.
USUAL_PIXELS = 1024
# The picture lies evenly if one affine map puts each corner within this share of the plane of where it is.
EVEN = 1e-3
# Where nothing shows, a colour is divided by this and not by its alpha of 0.
LEAST_ALPHA = 1e-9


def picture_of(obj: Object) -> ShaderNodeTexImage | None:
    """The node of the image that a plane shows under its fog."""
    materials = (
        *(slot.material for slot in obj.material_slots),
        *getattr(mesh_of(obj), "materials", ()),
        *displaced(obj),
    )
    return next((node for m in materials if m and TAG not in m and (node := images.image_node(m))), None)


def is_rendered(inputs: Inputs) -> bool:
    """Whether a player map is the level from above, and not the plane's picture. It refuses if there is neither."""
    obj = inputs.obj
    has_picture = picture_of(obj) is not None
    if fog_settings(obj).surface == "OBJECTS" or not has_picture:
        inputs.read()
        if inputs.has_height:
            return True
    if not has_picture:
        raise FlatworkError(Message("'{}' has no picture. Give it a material with an image texture.", obj.name))
    return False


def export_player_map(plane: Object, path: str | PathLike[str]) -> Path:
    """Write the map with the fog applied, as a PNG, and return its path.

    That is the plane's picture, at its own size, or else the level from above, at the fog's.
    """
    stored = StoredBake.required(plane)
    target = png_path(path)
    with keeping_frame() if stored.frames else nullcontext():
        if stored.frames:
            bpy.context.scene.frame_set(stored.frames[1])
        has_level = fog_settings(plane).surface == "OBJECTS" or not picture_of(plane)
        if has_level and is_rendered(inputs := Inputs.like(plane, stored)):
            images.check_not_shown(target)
            picture, fog = _from_above(inputs, stored.knowledge)
        else:
            picture, fog = _own_picture(plane, stored.knowledge, target)
    height, width, _ = picture.shape
    result = np.empty((height, width, 4), np.uint8)
    u = (np.arange(width) + 0.5) / width
    v = (np.arange(height)[:, None] + 0.5) / height
    for start in range(0, height, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        result[rows] = np.rint(255 * _over(fog.at(u, v[rows]), picture[rows]))
    files.write({target: png.encode(result)})
    return target


def _from_above(inputs: Inputs, knowledge: Knowledge) -> tuple[Array, "_FogLayer"]:
    texels = knowledge.texels
    scale = ceil(max(USUAL_PIXELS / max(texels.shape), top_view.FEWEST_PIXELS / min(texels.shape)))
    view = top_view.render(inputs, np.zeros(2), Texels(texels.size, scale * texels.columns, scale * texels.rows))
    # Where the level is cut open, its tops are the roofs that are gone.
    visible, explored = np.moveaxis(inputs.relief().from_above(knowledge, with_tops=not view.is_cut_open), 2, 0)
    picture = np.pad(view.pixels / np.float32(255), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    return picture, _FogLayer(visible, explored, inputs.obj, np.eye(2, 3).tolist())


def _own_picture(plane: Object, knowledge: Knowledge, target: Path) -> tuple[Array, "_FogLayer"]:
    node = cast(ShaderNodeTexImage, picture_of(plane))
    image = cast(Image, node.image)
    if image.filepath and resolve(image.filepath, image.library) == target:
        raise FlatworkError(Message("'{}' is the map's own picture. Choose another name.", target.name))
    images.size(image)  # it refuses one that cannot be read
    fog = _FogLayer(knowledge.visible, knowledge.explored, plane, _picture_to_fog(plane, node))
    return images.srgb_pixels(image), fog


class _FogLayer:
    """The fog as it lies on the picture, which may be finer than it."""

    def __init__(self, visible: Array, explored: Array, plane: Object, to_fog: list[list[float]]) -> None:
        palette = palette_of(fog_settings(plane), srgb=True)
        nothing = np.zeros((1, 1), np.uint8)
        self._colours = compose(visible, explored, palette)
        self._unexplored = compose(nothing, nothing, palette)[0, 0]
        self._secrets = Secrets(explored > 0)
        self._to_fog = to_fog

    def at(self, u: Floats, v: Floats) -> Array:
        """Colours from 0 to 1 at the picture's UVs. A spot that may be behind a wall counts as unexplored."""
        x, y = (row[0] * u + row[1] * v + row[2] for row in self._to_fog)
        return np.where(self._secrets.may_hold(x, y)[..., None], self._unexplored, sample(self._colours, x, y)) / 255


def _over(front: Array, back: Array) -> Array:
    """One picture over another, both with straight alpha."""
    shows_through = back[..., 3:] * (1 - front[..., 3:])
    alpha = front[..., 3:] + shows_through
    colour = (front[..., :3] * front[..., 3:] + back[..., :3] * shows_through) / np.maximum(alpha, LEAST_ALPHA)
    return np.concatenate([colour, alpha], axis=2)


def _picture_to_fog(obj: Object, node: ShaderNodeTexImage) -> list[list[float]]:
    """The 2 x 3 map to the fog's UVs from where an image node reads its picture."""
    with meshes.readable(obj) as mesh:
        layers = sorted((own for own in mesh.uv_layers if own.name != UV_MAP), key=lambda own: not own.active_render)
        maps: dict[str, Any] = {layer.name: meshes.values(mesh, layer.name) for layer in layers}
        vertices = meshes.positions(mesh)
        corners = vertices[meshes.per_corner(mesh, ".corner_vert")]
        generated = in_texture_space(corners, meshes.texture_space(mesh))
    plane = PlaneFrame.of(obj)
    rendered = next(iter(maps.values()), np.full((len(corners), 2), np.nan))
    places = transform(plane.from_object, corners)[:, :2] / plane.size
    points = Points(len(corners), lambda name: maps.get(name, rendered), lambda: corners, lambda: generated)
    uv = np.column_stack([Shading(points, Alphas()).coordinates(node), np.ones(len(corners))])
    if np.isfinite(uv).all():
        fit = np.linalg.lstsq(uv, places, rcond=None)[0]
        if np.abs(uv @ fit - places).max() < EVEN:
            return fit.T.tolist()
    raise FlatworkError(
        Message("The picture does not lie evenly on '{}'. Unwrap it from the top, as one flat piece.", obj.name)
    )
