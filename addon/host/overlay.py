"""Drawing over a viewport. Points are (N, 3) in the world or (N, 2) in pixels, as the drawing stage has it."""

from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.arrays import Array, Floats
from .language import translate

Colour = Sequence[float]


def theme(name: str, alpha: float = 1.0) -> Colour:
    """A colour of the 3D viewport's theme, or "axis_x", "axis_y" or "axis_z"."""
    colours = bpy.context.preferences.themes[0]
    return (*getattr(colours.user_interface if name.startswith("axis") else colours.view_3d, name)[:3], alpha)


def ui_scale() -> float:
    return bpy.context.preferences.system.ui_scale or 1.0


def lines(segments: Floats, colour: Colour, width: float = 1.5) -> None:
    """Draw (N, 2, 2 or 3) segments."""
    uniforms = {"color": colour, "lineWidth": width * ui_scale(), "viewportSize": gpu.state.viewport_get()[2:]}
    _draw("POLYLINE_UNIFORM_COLOR", "LINES", segments, uniforms)


def triangles(corners: Floats, colour: Colour | Array) -> None:
    """Fill (N, 3, 2 or 3) triangles with one colour, or with (N, 4): one each."""
    if np.ndim(colour) == 1:
        _draw("UNIFORM_COLOR", "TRIS", corners, {"color": colour})
    else:
        _draw("FLAT_COLOR", "TRIS", corners, {}, color=np.repeat(colour, 3, axis=0).astype(np.float32))


def box_corners(boxes: Floats) -> Floats:
    """(N, 4, 2) corners of (N, 4) boxes given as left, bottom, right, top."""
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def outlines(rings: Floats) -> Floats:
    """The segments around (N, K, 2 or 3) rings."""
    return np.stack([rings, np.roll(rings, -1, axis=1)], axis=2).reshape(-1, 2, rings.shape[2])


def quad_triangles(quads: Floats) -> Floats:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, quads.shape[2])


def label(pixel: Sequence[float], rows: list[str]) -> None:
    """Lines of text on a dark card beside a pixel, kept inside the region."""
    scale = ui_scale()
    region = bpy.context.region
    rows = list(map(translate, rows))
    blf.size(0, 11 * scale)
    step, pad = 15 * scale, 6 * scale
    width = max(blf.dimensions(0, row)[0] for row in rows) + 2 * pad
    height = step * len(rows) + 1.5 * pad
    sidebars = [other.x - region.x for other in bpy.context.area.regions if other.type == "UI" and other.width > 1]
    left = min(pixel[0] + 18 * scale, min([region.width, *(x for x in sidebars if x > 0)]) - width)
    top = max(pixel[1] - 18 * scale, height)
    triangles(quad_triangles(box_corners(np.array([[left, top - height, left + width, top]]))), (0.05, 0.05, 0.05, 0.8))
    blf.color(0, 1, 1, 1, 1)
    for number, row in enumerate(rows, 1):
        blf.position(0, left + pad, top - number * step, 0)
        blf.draw(0, row)


def _draw(name: Any, kind: Any, points: Floats, uniforms: dict[str, Any], **content: Any) -> None:
    if not points.size:
        return
    flat = np.zeros((points.size // points.shape[-1], 3), np.float32)
    flat[:, : points.shape[-1]] = points.reshape(len(flat), -1)
    shader = gpu.shader.from_builtin(name)
    content["pos"] = flat
    batch = batch_for_shader(shader, kind, content)
    shader.bind()
    for key, value in uniforms.items():
        shader.uniform_float(key, value)
    gpu.state.blend_set("ALPHA")
    batch.draw(shader)
    gpu.state.blend_set("NONE")
