"""Showing a dieline or a pattern that was refused, with its faults in red, until anything in the scene changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Quaternion

from ....core.arrays import Floats
from ....core.dieline.blank import Unmendable
from ....core.fold.refusals import FoldRefused
from ....core.geometry import basis, extent, transform
from ....host import changes, overlay, views
from ....host.caches import Kept
from ....host.sheets.state import state_of
from ..jobs.curves import millimetre

# A loose end has a ring round it, of this share of the drawing's size and with this many sides.
RING = 0.02
RING_SIDES = 24
# The view is set this many times the drawing's size away.
VIEW_DISTANCE = 1.8


@dataclass(eq=False)
class _Marks:
    lines: Floats | None = None  # (N, 2, 2) or (N, 2, 3), in the world
    faults: Floats | None = None
    revision: int | None = None  # at which they were first drawn


_marks = Kept(_Marks)


@contextmanager
def marking_faults(is_in_scene: bool) -> Iterator[None]:
    """Mark what a refusal within the block shows. A file's drawing is put at the origin, and the view turned to it."""
    marks = _marks()
    marks.lines = None
    try:
        yield
    except Unmendable as error:
        if len(error.lines):
            points = error.lines.reshape(-1, 2)
            middle = 0 if is_in_scene else (points.min(axis=0) + points.max(axis=0)) / 2
            size = float(extent(points).max())
            marks.lines = (error.lines - middle) * millimetre()
            marks.faults = (_with_rings(error.where, RING * size * np.eye(2)) - middle) * millimetre()
            marks.revision = None
            if not is_in_scene:
                _look_down(size * millimetre())
            views.redraw()
        raise


@contextmanager
def marking_sheet(obj: Object) -> Iterator[None]:
    """Mark where on a sheet the block's fold was refused."""
    marks = _marks()
    marks.lines = None
    try:
        yield
    except FoldRefused as error:
        if len(error.where):
            state = state_of(obj)
            axes = basis(state.sheet.normal[0])[:2] * RING * extent(state.flat.pattern.mesh.vertices).max()
            marks.lines = np.empty((0, 2, 3))
            marks.faults = transform(state.frame.to_world, _with_rings(error.where, axes))
            marks.revision = None
            views.redraw()
        raise


def _with_rings(where: Floats, axes: Floats) -> Floats:
    """Segments of no length become rings, of which the two `axes` are radii."""
    is_point = (where[:, 0] == where[:, 1]).all(axis=1)
    angles = np.linspace(0, 2 * np.pi, RING_SIDES, endpoint=False)
    rings = where[is_point, :1] + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes
    return np.concatenate([where[~is_point], overlay.outlines(rings)])


def _look_down(size: float) -> None:
    for area in views.viewports(bpy.context)[:1]:
        view = area.spaces.active.region_3d  # pyright: ignore[reportAttributeAccessIssue]
        view.view_perspective = "ORTHO"
        view.view_rotation = Quaternion()
        view.view_location = (0, 0, 0)
        view.view_distance = VIEW_DISTANCE * size


def draw() -> None:
    marks = _marks()
    if marks.lines is None or marks.faults is None:
        return
    if marks.revision is None:
        marks.revision = changes.revision()
    if marks.revision != changes.revision():
        marks.lines = None
        return
    overlay.lines(marks.lines, (1, 1, 1, 0.9))
    overlay.lines(marks.faults, (1, 0.1, 0.1, 1), width=3.5)
