"""What all operators share: a refusal becomes a report, and a long job keeps the window alive."""

import os
import time
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event

from ..core.errors import FlatworkError
from ..core.jobs import Job, finish
from . import changes, views
from .language import translate
from .registry import Registry

# Events that a modal tool leaves to Blender, so that the view can still be moved.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF", "NUMPAD_", "HOME", "TIMER")
# Seconds of work between two redraws.
SLICE = 0.08
# For an operator's property that is not remembered from one call to the next.
FRESH: Any = {"SKIP_SAVE"}


class Operator(bpy.types.Operator):
    """A subclass has `run`, which returns what to report, and may have `unavailable`."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        """Why the button is greyed, if it is."""
        return None

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.unavailable(context):
            cls.poll_message_set(translate(reason))
        return not reason

    def run(self, context: Context) -> str | None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        return self.attempt(lambda: self.run(context))

    def attempt(self, action: Callable[[], str | None]) -> set[str]:
        try:
            message = action()
        except FlatworkError as error:
            self.report({"ERROR"}, translate(error.message))
            return {"CANCELLED"}
        if message:
            self.report({"INFO"}, translate(message))
        return {"FINISHED"}

    def warn(self, message: str) -> None:
        if message:
            self.report({"WARNING"}, translate(message))

    def given(self, *names: str) -> dict[str, Any]:
        """Those of the named properties that the caller set."""
        return {name: getattr(self, name) for name in names if self.properties.is_property_set(name)}


class ModalOperator(Operator):
    """Whatever it adds to the window goes into the registry that `begin` returns, and `cancel` takes it away."""

    def begin(self, context: Context) -> Registry:
        self._session = changes.session(type(self).__name__)
        self._session.on_close(views.redraw)
        self._session.on_close(context.workspace.status_text_set, None)
        return self._session

    def cancel(self, context: Context) -> None:
        if session := getattr(self, "_session", None):  # a file browser is cancelled before any has begun
            session.close()

    @staticmethod
    def escapes(event: Event) -> bool:
        return event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"


class Reading:
    """With `FileOperator`. Blender takes inherited properties only from a base that is not one of its own types."""

    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH", options=FRESH)


class Writing(Reading):
    bl_options: Any = set()

    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def suffixes(self) -> tuple[str, ...]:
        """Those that the file may end in. The first is added to a name with none of them."""
        return (".png",)

    def check(self: Any, context: Context) -> bool:
        """The browser warns of replacing a file only if it knows the whole name."""
        if not os.path.basename(self.filepath) or self.filepath.lower().endswith(self.suffixes()):
            return False
        self.filepath += self.suffixes()[0]
        return True


class FileOperator(Operator):
    """Asks for its `filepath` or `directory` unless the caller gave it."""

    def invoke(self, context: Context, event: Event) -> set[str]:
        if any(self.properties.is_property_set(name, ghost=False) for name in self.paths()):
            return self.execute(context)
        self.suggest(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def paths(self) -> list[str]:
        return [name for name in ("filepath", "directory") if hasattr(self, name)]

    def suggest(self, context: Context) -> None:
        """Fill in a file name before the browser opens."""


class ViewportDrop(bpy.types.FileHandler):
    """Takes files that are dropped on a 3D viewport."""

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return views.in_viewport(context)


class JobOperator(ModalOperator):
    """A subclass has `job`. From the interface it shows its progress and cancels on Esc; a script waits for it."""

    def job(self, context: Context) -> Job[str]:
        raise NotImplementedError

    def run(self, context: Context) -> str:
        return finish(self.job(context))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        manager = context.window_manager
        session = self.begin(context)
        self._job = self.job(context)
        session.on_close(self._job.close)
        session.on_close(manager.event_timer_remove, manager.event_timer_add(0.01, window=context.window))
        if (state := self._work(context)) == {"RUNNING_MODAL"}:
            manager.modal_handler_add(self)
        return state

    def modal(self, context: Context, event: Event) -> set[str]:
        if self.escapes(event):
            self.cancel(context)
            self.warn("Cancelled. Nothing was changed.")
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._work(context)
        # Other input is held back: an edit or an undo would pull the data from under the job.
        return {"PASS_THROUGH"} if event.type.startswith(NAVIGATION[:2]) else {"RUNNING_MODAL"}

    def _work(self, context: Context) -> set[str]:
        running = False

        def work() -> str | None:
            nonlocal running
            deadline = time.monotonic() + SLICE
            try:
                while (progress := next(self._job)) >= 0 and time.monotonic() < deadline:
                    pass
            except StopIteration as stop:
                return stop.value
            running = True
            context.workspace.status_text_set(lambda header, _: _draw_progress(header, self.bl_label, progress))
            return None

        try:
            state = self.attempt(work)
        finally:
            if not running:
                self._session.close()
        return {"RUNNING_MODAL"} if running else state


class BrowsingJob(JobOperator, FileOperator):
    """A job that first asks for its `filepath` or `directory`, unless the caller gave it."""

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._is_browsing = not any(self.properties.is_property_set(name, ghost=False) for name in self.paths())
        return (FileOperator if self._is_browsing else JobOperator).invoke(self, context, event)

    def execute(self, context: Context) -> set[str]:
        """The browser ends in this. The job is then begun anew, so that it can show its progress."""
        if not getattr(self, "_is_browsing", False):
            return super().execute(context)
        names = [name for name in self.properties.bl_rna.properties.keys() if name != "rna_type"]  # noqa: SIM118
        again = getattr(bpy.ops.flatwork, self.bl_idname.partition("_OT_")[2])  # pyright: ignore
        try:
            again("INVOKE_DEFAULT", **self.given(*names))
        except RuntimeError as error:  # its first slice has refused
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        return {"FINISHED"}


def _draw_progress(header: Any, label: str, progress: float) -> None:
    row = header.layout.row()
    row.ui_units_x = 12
    row.progress(text=f"{translate(label)} {progress:.0%}", factor=progress)
    views.draw_key(header.layout, "EVENT_ESC", "Cancel")


def keep_in_undo() -> None:
    """Undo in Edit Mode keeps only the mesh, and not the object's settings, unless a data-block was made meanwhile."""
    if bpy.context.mode == "EDIT_MESH":
        bpy.data.meshes.remove(bpy.data.meshes.new("Undo"))
