"""Writing a bake out for engines and for players."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.colour import sample
from ...core.errors import FlatworkError
from ...core.fog.picture import compose
from ...core.fog.secrets import Secrets
from ...core.geometry import transform
from ...formats import document, exr, files, png
from ...host import images
from ...host import mesh as meshes
from ...host.alphas import Alphas
from ...host.shading import Points, Shading
from ...host.storage import FORMAT, check_version, png_path, resolve
from .display import palette_of
from .material import TAG, UV_MAP
from .plane import Plane
from .record import Record
from .surface import displaced

ROWS_AT_ONCE = 128


def export_fog(plane: Object, path: str | PathLike[str]) -> list[Path]:
    """Write the last bake for an engine, as four files named after `path`, and return their paths.

    NAME.png has visible in red and explored in green. NAME_first_seen.exr has frame numbers. NAME_viewers.png counts
    the viewers that see each texel. NAME.json has the transform from the world to their UVs.
    """
    record = _record(plane)
    frame = Plane.of(plane)
    knowledge = record.knowledge
    base, first_seen, viewers, sidecar = engine_files(png_path(path))
    about = {
        "version": FORMAT,
        "width": knowledge.texels.columns,
        "height": knowledge.texels.rows,
        "size": frame.size,
        "world_to_uv": (frame.from_world[:2] / np.array(frame.size)[:, None]).tolist(),
        "uv_origin": "bottom left",
        "frames": record.frames,
        "fog": base.name,
        "channels": {"red": "visible", "green": "explored"},
        "first_seen": first_seen.name,
        "viewers": viewers.name,
    }
    if not document.check_replaceable(sidecar, about):
        images.check_not_shown(base)
        # Without the JSON file, only a whole set is known to be an earlier export.
        beside = [file for file in (first_seen, viewers) if file.exists()]
        if beside and not (base.exists() and len(beside) == 2):
            raise document.in_the_way(beside[0])
    counts = knowledge.viewers.astype(np.uint8 if knowledge.viewers.max() < 256 else np.uint16)
    written = {
        base: png.encode(np.stack([knowledge.visible, knowledge.explored, 0 * knowledge.visible], axis=2)),
        first_seen: exr.encode(knowledge.first_seen),
        viewers: png.encode(counts[..., None]),
        sidecar: document.dump(about),
    }
    files.write(written)
    return list(written)


def engine_files(base: Path) -> list[Path]:
    return [base, *(base.with_name(base.stem + end) for end in ("_first_seen.exr", "_viewers.png", ".json"))]


def picture_of(obj: Any) -> Any:
    """The node of the image that a plane shows under its fog."""
    materials = (*(slot.material for slot in obj.material_slots), *getattr(obj.data, "materials", ()), *displaced(obj))
    if node := next((node for m in materials if m and TAG not in m and (node := images.image_node(m))), None):
        return node
    raise FlatworkError(f"'{obj.name}' has no picture. Give it a material with an image texture.")


def export_player_map(plane: Object, path: str | PathLike[str]) -> Path:
    """Write the plane's picture with the fog applied, at the picture's own size, as a PNG. Returns its path."""
    obj: Any = plane
    knowledge = _record(obj).knowledge
    target = png_path(path)
    image = (node := picture_of(obj)).image
    if image.filepath and resolve(image.filepath, image.library) == target:
        raise FlatworkError(f"'{target.name}' is the map's own picture. Choose another name.")
    width, height = images.size(image)
    to_fog = _picture_to_fog(obj, node)
    picture = images.srgb_pixels(image)
    palette = palette_of(obj.flatwork_fog, srgb=True)
    fog = compose(knowledge.visible, knowledge.explored, palette)
    nothing = np.zeros((1, 1), np.uint8)
    unexplored = compose(nothing, nothing, palette)[0, 0]
    secrets = Secrets(knowledge.first_seen < np.inf)
    result = np.empty((height, width, 4), np.uint8)
    u = (np.arange(width) + 0.5) / width
    for start in range(0, height, ROWS_AT_ONCE):
        band = picture[start : start + ROWS_AT_ONCE]
        v = (np.arange(start, start + len(band))[:, None] + 0.5) / height
        x, y = (row[0] * u + row[1] * v + row[2] for row in to_fog)
        over = np.where(secrets.may_hold(x, y)[..., None], unexplored, sample(fog, x, y)) / 255
        under = band[..., 3:] * (1 - over[..., 3:])
        alpha = over[..., 3:] + under
        colour = (over[..., :3] * over[..., 3:] + band[..., :3] * under) / np.maximum(alpha, 1e-9)
        result[start : start + ROWS_AT_ONCE] = np.rint(255 * np.concatenate([colour, alpha], axis=2))
    files.write({target: png.encode(result)})
    return target


def _record(plane: Any) -> Record:
    meshes.require_mesh(plane, "fog plane")
    check_version(plane.name, plane.flatwork_fog.version)
    if record := Record.load(plane.flatwork_fog):
        return record
    raise FlatworkError(f"'{plane.name}' has no fog yet. Bake it first.")


def _picture_to_fog(obj: Any, node: Any) -> list[list[float]]:
    """The 2 x 3 map to the fog's UVs from where an image node reads its picture."""
    with meshes.readable(obj) as mesh:
        layers = sorted((own for own in mesh.uv_layers if own.name != UV_MAP), key=lambda own: not own.active_render)
        maps: dict[str, Any] = {layer.name: meshes.values(mesh, layer.name) for layer in layers}
        vertices = meshes.positions(mesh)
        corners = vertices[meshes.per_corner(mesh, ".corner_vert")]
    plane = Plane.of(obj)
    rendered = next(iter(maps.values()), np.full((len(corners), 2), np.nan))
    places = transform(plane.from_object, corners)[:, :2] / plane.size
    points = Points(len(corners), lambda name: maps.get(name, rendered), lambda: corners, vertices)
    uv = np.column_stack([Shading(points, Alphas()).coordinates(node), np.ones(len(corners))])
    if np.isfinite(uv).all():
        fit = np.linalg.lstsq(uv, places, rcond=None)[0]
        if np.abs(uv @ fit - places).max() < 1e-3:
            return fit.T.tolist()
    raise FlatworkError(f"The picture does not lie evenly on '{obj.name}'. Unwrap it from the top, as one flat piece.")
