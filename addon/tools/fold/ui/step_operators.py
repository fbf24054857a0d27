"""The operators that choose, reorder and delete steps."""

import numpy as np
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event, Object
from mathutils.bvhtree import BVHTree

from ....core.errors import FlatworkError
from ....core.messages import Message
from ....host import views
from ....host.language import OWN_SENSE
from ....host.mesh import mesh_of
from ....host.operators import FRESH
from ....host.scene import active_object
from ....host.sheets.settings import fold_settings
from ....host.sheets.shown import Shown
from ..jobs.history import move_steps, remove_steps, steps_in_hand
from . import marks
from .active_sheet import active_mesh, as_built
from .operators import HistoryOperator, failing_steps, newly_failing

DIRECTIONS = (("UP", "Earlier", ""), ("DOWN", "Later", ""))


class FLATWORK_OT_remove_fold_step(HistoryOperator):
    """Delete the ticked steps, or else the active one, and fold the later ones again"""

    bl_idname = "flatwork.remove_fold_step"
    bl_label = "Delete Step"

    index: IntProperty(
        name="Step", description="Counted from 0. By default the active step", min=0, options=FRESH, **OWN_SENSE
    )

    def change(self, obj: Object) -> None:
        numbers = [self.index] if self.given("index") else steps_in_hand(fold_settings(obj))
        if len(numbers) == 1:
            self.index = numbers[0]
        remove_steps(obj, numbers)


class FLATWORK_OT_move_fold_step(HistoryOperator):
    """Make the ticked steps, or else the active one, earlier or later"""

    bl_idname = "flatwork.move_fold_step"
    bl_label = "Move Step"

    direction: EnumProperty(name="Order", description="Which way the step moves", items=DIRECTIONS, **OWN_SENSE)

    def change(self, obj: Object) -> None:
        failing = failing_steps(obj)
        move_steps(obj, steps_in_hand(fold_settings(obj)), earlier=self.direction == "UP")
        self.warn(newly_failing(obj, failing))


class FLATWORK_OT_choose_fold_step(HistoryOperator):
    """Choose the step that the clicked flap hangs on"""

    bl_idname = "flatwork.choose_fold_step"
    bl_label = "Choose Step"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(description="Counted from 0", min=0, options={"HIDDEN", "SKIP_SAVE"})

    def change(self, obj: Object) -> None:
        if self.index >= len(fold_settings(obj).steps):
            raise FlatworkError(Message("There is no step {}.", self.index + 1))
        fold_settings(obj).active_step = self.index

    def invoke(self, context: Context, event: Event) -> set[str]:
        """The click goes on to select as it always does, and the undo step of that holds this choice too."""
        pointer = views.pointer(context, event, context.region)
        shown = as_built(active_mesh(context))
        if pointer and shown and (panel := _panel_under(context, pointer, shown)) is not None:
            _choose_next(active_object(context), shown.flaps.steps_of(panel))
        return {"PASS_THROUGH"}


def _choose_next(obj: Object, steps: list[int]) -> None:
    """A flap that hangs on several hinges gives the next of them with each click."""
    settings = fold_settings(obj)
    if steps and not obj.library:
        place = steps.index(settings.active_step) + 1 if settings.active_step in steps else 0
        settings.active_step = steps[place % len(steps)]
        views.redraw()


def _panel_under(context: Context, pointer: views.Pointer, shown: Shown) -> int | None:
    """None, too, where the click is meant for another object in front of the sheet."""
    obj = active_object(context)
    origin, direction = (vector.tolist() for vector in pointer.ray())
    corners, panel = marks.triangles(mesh_of(obj), shown)
    world = np.array(obj.matrix_world)
    points = corners.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3]
    tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())
    _, _, triangle, distance = tree.ray_cast(origin, direction)
    if triangle is None or distance is None:
        return None
    clear = distance - shown.state.thickness  # of the table that the sheet lies on
    first = context.scene.ray_cast(context.evaluated_depsgraph_get(), origin, direction, distance=max(clear, 0))[4]
    is_covered = (
        first and first.original != obj and not first.hide_select and first.display_type in ("SOLID", "TEXTURED")
    )
    return None if is_covered else int(panel[triangle])


CLASSES = (FLATWORK_OT_remove_fold_step, FLATWORK_OT_move_fold_step, FLATWORK_OT_choose_fold_step)
