"""Handles in the viewport for the active step: its angle, and the ends of a drawn line."""

from dataclasses import replace
from math import degrees
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event

from ....core.arrays import Floats
from ....host import changes, overlay, views
from ....host.handles import Handle, add_handle
from ....host.language import translate
from ....host.scene import active_object
from ....host.sheets.settings import FoldStep, fold_settings
from ....host.sheets.stored_steps import has_angle
from ....host.storage import message_in, quietly
from .active_sheet import active_mesh, active_step, as_built
from .draw_operator import FoldTool
from .guides import Guides, pixels

ARC_SEGMENTS = 24


def _step(context: Context) -> FoldStep:
    settings = fold_settings(active_object(context))
    return settings.steps[settings.active_step]


def _guides(context: Context) -> Guides | None:
    obj = active_mesh(context)
    if not obj or obj.library or obj.override_library or not obj.select_get() or not (shown := as_built(obj)):
        return None
    number = active_step(obj)
    return None if number is None or _step(context).mute else Guides.of(obj, shown, number)


class StepHandle(Handle):
    """Its `guides` stay as they are during a drag, even if the step cannot be made on the way."""

    guides: Guides

    def place(self, step: FoldStep) -> Floats | None:
        """Where it is in the world, if the step has it."""
        raise NotImplementedError

    def drag(self, context: Context, pointer: views.Pointer, in_steps: bool) -> str:
        """Change the step, and tell its new value."""
        raise NotImplementedError

    def values(self, context: Context) -> list[Any]:
        steps = fold_settings(active_object(context)).steps
        return [np.array(getattr(step, self.setting)).tolist() for step in steps]

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.before = self.values(context)
        self.pressed_at = np.array((event.mouse_region_x, event.mouse_region_y), float)
        self.grip = pixels(views.region_view(context.region), np.array([self.matrix_basis.translation]))[0]
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: set[str]) -> set[str]:
        moved = np.array((event.mouse_region_x, event.mouse_region_y)) - self.pressed_at
        pointer = views.pointer(context, event, context.region)
        if pointer and (moved.any() or self.values(context) != self.before):
            value = self.drag(context, replace(pointer, pixel=tuple(self.grip + moved)), "SNAP" in tweak)
            problem = message_in(_step(context), "problem") or message_in(_step(context), "warning")
            context.area.header_text_set(f"{value}   {translate(problem)}")
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool | None) -> None:
        context.area.header_text_set(None)
        if self.values(context) == self.before:
            return
        if not cancel:
            bpy.ops.ed.undo_push(message="Fold Step")
            return
        settings = fold_settings(active_object(context))
        with quietly():
            for step, value in zip(settings.steps, self.before):
                setattr(step, self.setting, value)
        setattr(_step(context), self.setting, self.before[settings.active_step])  # which folds it again


class FLATWORK_GT_fold_angle(StepHandle):
    bl_idname = "FLATWORK_GT_fold_angle"

    def place(self, step: FoldStep) -> Floats | None:
        return self.guides.on_arc(np.array([step.angle]))[0] if self.guides.arc and has_angle(step) else None

    def draw(self, context: Context) -> None:
        points = self.guides.on_arc(np.linspace(0, _step(context).angle, ARC_SEGMENTS + 1))
        overlay.lines(np.stack([points[:-1], points[1:]], axis=1), (*self.color, 0.8))
        super().draw(context)

    def drag(self, context: Context, pointer: views.Pointer, in_steps: bool) -> str:
        step = _step(context)
        angle = self.guides.angle_at(pointer.view, np.array(pointer.pixel), step.angle, in_steps)
        if np.float32(angle) != np.float32(step.angle):
            step.ticked_angle = angle
        return f"{translate('Angle')}: {degrees(angle):.0f}°"


class FLATWORK_GT_fold_end(StepHandle):
    bl_idname = "FLATWORK_GT_fold_end"

    def place(self, step: FoldStep) -> Floats | None:
        return None if self.guides.line is None else self.guides.on_line(np.array(getattr(step, self.setting)))

    def draw(self, context: Context) -> None:
        if self.is_modal:
            step = _step(context)
            overlay.lines(self.guides.on_line(np.array([[step.a, step.b]])), (1, 1, 1, 1))
        super().draw(context)

    def drag(self, context: Context, pointer: views.Pointer, in_steps: bool) -> str:
        step = _step(context)
        if (point := self.guides.end_at(pointer, step, self.setting, in_steps)) is not None:
            setattr(step, self.setting, point.tolist())
        return ", ".join(f"{value:.4g}" for value in getattr(step, self.setting))


class FLATWORK_GGT_fold(bpy.types.GizmoGroup):
    bl_label = "Fold"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        """The Fold tool and operator start their lines at the very corners where the handles lie."""
        if not context.space_data.show_gizmo_context or not active_mesh(context) or changes.busy():
            return False
        return views.tool_in_hand(context) != FoldTool.bl_idname and _guides(context) is not None

    def setup(self, context: Context) -> None:
        add_handle(self, FLATWORK_GT_fold_angle.bl_idname, "angle", "object_active")
        for end in ("a", "b"):
            add_handle(self, FLATWORK_GT_fold_end.bl_idname, end, "axis_y")

    def draw_prepare(self, context: Context) -> None:
        handles: Any = self.gizmos
        if not (guides := _guides(context)):
            return
        for handle in handles:
            if not handle.is_modal:
                handle.guides = guides
            place = handle.place(_step(context))
            handle.hide = place is None
            if place is not None:
                handle.put_at(context, place.tolist())


CLASSES = (FLATWORK_GT_fold_angle, FLATWORK_GT_fold_end, FLATWORK_GGT_fold)
