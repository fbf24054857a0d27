"""A dot in the viewport that is dragged to change a setting."""

from collections.abc import Sequence
from math import cos, sin, tau
from typing import Any

import bpy
from bpy.types import Context
from mathutils import Matrix, Vector

from . import overlay, views

REACH = 11  # of a handle, in pixels at UI scale 1
DOT = [
    point for n in range(16) for point in ((0, 0, 0), *((cos(tau * m / 16), sin(tau * m / 16), 0) for m in (n, n + 1)))
]


class Handle(bpy.types.Gizmo):
    """A subclass has `invoke`, `modal` and `exit`, for the `setting` that it is given."""

    def setup(self) -> None:
        self.dot = self.new_custom_shape("TRIS", DOT)
        self.setting = ""
        self.before: Any = None  # the setting's value when the drag began

    def draw(self, context: Context) -> None:
        self.draw_custom_shape(self.dot)

    def test_select(self, context: Context, location: Sequence[int]) -> int:
        x, y, w = views.region_view(context.region).matrix[:3] @ (*self.matrix_basis.translation, 1)
        return 0 if w > 0 and (Vector((x / w, y / w)) - Vector(location)).length < REACH * overlay.ui_scale() else -1

    def put_at(self, context: Context, place: Sequence[float]) -> None:
        self.matrix_basis = Matrix.Translation(place) @ context.region_data.view_rotation.to_matrix().to_4x4()


def add_handle(group: bpy.types.GizmoGroup, kind: str, setting: str, colour: str) -> Any:
    handle: Any = group.gizmos.new(kind)
    handle.setting = setting
    handle.scale_basis = 0.09
    handle.use_draw_modal = True
    handle.color = overlay.theme(colour)[:3]
    handle.color_highlight = (1, 1, 1)
    handle.alpha = handle.alpha_highlight = 1
    return handle
