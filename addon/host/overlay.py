"""Drawing over a viewport. Points are (N, 3) in the world or (N, 2) in pixels, as the drawing stage has it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Object
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..core.arrays import Array, Floats
from .language import translate

Colour = Sequence[float]
# Four steps of a depth buffer of 24 bits, whose values run from -1 to 1.
LEAST_DEPTH = 4 * 2 / 2**24
# In pixels at UI scale 1: of letters, from one row of them to the next, round them, and from the pointer to a card.
LETTERS = 11
ROW = 15
PADDING = 6
OFF_POINTER = 18


def theme(name: str, alpha: float = 1.0) -> Colour:
    """A colour of the 3D viewport's theme, or one of the interface's for an axis or a gizmo."""
    colours = bpy.context.preferences.themes[0]
    return (
        *getattr(colours.user_interface if name.startswith(("axis", "gizmo")) else colours.view_3d, name)[:3],
        alpha,
    )


def ui_scale() -> float:
    return bpy.context.preferences.system.ui_scale or 1.0


class Shape:
    """Lines or triangles on the graphics card, which can be kept and drawn again at little cost."""

    def __init__(
        self, shader: Any, kind: Any, points: Floats, width: float = 0, indices: Array | None = None, **content: Any
    ) -> None:
        self._shader = gpu.shader.from_builtin(shader)
        self._width = width
        self._batch = None
        if points.size:
            flat = np.zeros((points.size // points.shape[-1], 3), np.float32)
            flat[:, : points.shape[-1]] = points.reshape(len(flat), -1)
            content["pos"] = flat
            self._batch = batch_for_shader(
                self._shader, kind, content, indices=None if indices is None else cast(Any, indices.astype(np.int32))
            )

    @staticmethod
    def of_lines(segments: Floats, width: float = 1.5) -> "Shape":
        return Shape("POLYLINE_UNIFORM_COLOR", "LINES", segments, width)

    @staticmethod
    def of_triangles(corners: Floats) -> "Shape":
        return Shape("UNIFORM_COLOR", "TRIS", corners)

    def draw(self, colour: Any = None) -> None:
        """A shape that has colours of its own needs none."""
        if self._batch is None:
            return
        self._shader.bind()
        if colour is not None:
            self._shader.uniform_float("color", colour)
        if self._width:
            self._shader.uniform_float("lineWidth", self._width * ui_scale())
            self._shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        gpu.state.blend_set("ALPHA")
        self._batch.draw(self._shader)
        gpu.state.blend_set("NONE")


def lines(segments: Floats, colour: Colour, width: float = 1.5) -> None:
    """Draw (N, 2, 2 or 3) segments."""
    Shape.of_lines(segments, width).draw(colour)


def triangles(corners: Floats, colour: Colour | Array) -> None:
    """Fill (N, 3, 2 or 3) triangles with one colour, or with (N, 4): one each."""
    if np.ndim(colour) == 1:
        Shape.of_triangles(corners).draw(colour)
    else:
        Shape("FLAT_COLOR", "TRIS", corners, color=np.repeat(colour, 3, axis=0).astype(np.float32)).draw()


def on_surface(obj: Object, lift: float) -> AbstractContextManager[None]:
    """Draw in an object's own space, hidden by whatever is more than a length of `lift` in front."""
    return in_frame(obj.matrix_world, np.array(obj.bound_box), lift)


@contextmanager
def in_frame(matrix: Matrix, points: Floats, lift: float) -> Iterator[None]:
    """The same for any space. The furthest of some (N, 3) points tells what that length is in depth."""
    projection = np.array(gpu.matrix.get_projection_matrix())
    model_view = gpu.matrix.get_model_view_matrix() @ matrix
    corners = np.column_stack([points, np.ones(len(points))])
    # In perspective, depth changes ever more slowly with the distance.
    distance = (corners @ (projection @ np.array(model_view))[3]).max()
    depth_per_length = abs(projection[2, 3] / distance**2 if projection[3, 2] and distance else projection[2, 2])
    projection[2] -= max(lift * depth_per_length, LEAST_DEPTH) * projection[3]
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():  # pyright: ignore[reportGeneralTypeIssues]
        gpu.matrix.load_matrix(model_view)
        gpu.matrix.load_projection_matrix(Matrix(projection.tolist()))
        gpu.state.depth_test_set("LESS_EQUAL")
        try:
            yield
        finally:
            gpu.state.depth_test_set("NONE")


def box_corners(boxes: Floats) -> Floats:
    """(N, 4, 2) corners of (N, 4) boxes given as left, bottom, right, top."""
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def outlines(rings: Floats) -> Floats:
    """The segments around (N, K, 2 or 3) rings."""
    return np.stack([rings, np.roll(rings, -1, axis=1)], axis=2).reshape(-1, 2, rings.shape[2])


def quad_triangles(quads: Floats) -> Floats:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, quads.shape[2])


def card(pixel: Sequence[float] | Floats, width: float, height: float) -> tuple[float, float]:
    """Draw a dark card beside a pixel, kept inside the region, and give its top left corner."""
    region = bpy.context.region
    sidebars = [other.x - region.x for other in bpy.context.area.regions if other.type == "UI" and other.width > 1]
    left = min(pixel[0] + OFF_POINTER * ui_scale(), min([region.width, *(x for x in sidebars if x > 0)]) - width)
    top = max(pixel[1] - OFF_POINTER * ui_scale(), height)
    triangles(
        quad_triangles(box_corners(np.array([[left, top - height, left + width, top]]))), (0.05, 0.05, 0.05, 0.85)
    )
    return left, top


def text(pixel: Sequence[float], sentence: str, colour: Colour = (1, 1, 1, 1)) -> None:
    blf.size(0, LETTERS * ui_scale())
    blf.color(0, *colour)
    blf.position(0, pixel[0], pixel[1], 0)
    blf.draw(0, translate(sentence))


def label_height(rows: list[str]) -> float:
    return (ROW * len(rows) + 1.5 * PADDING) * ui_scale()


def label(pixel: Sequence[float], rows: list[str]) -> None:
    """Lines of text on a card."""
    scale = ui_scale()
    blf.size(0, LETTERS * scale)
    width = max(blf.dimensions(0, translate(row))[0] for row in rows) + 2 * PADDING * scale
    left, top = card(pixel, width, label_height(rows))
    for number, row in enumerate(rows, 1):
        text((left + PADDING * scale, top - number * ROW * scale), row)
