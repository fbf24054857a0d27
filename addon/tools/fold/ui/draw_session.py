"""A fold while it is being drawn: the pointer and the keys, and what the viewport shows of it."""

from math import pi
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event

from ....core.geometry import length
from ....core.messages import Message
from ....host import overlay, views
from ....host.language import translate_sentences
from ....host.sheets.settings import LAYERS, METHODS
from ..jobs.folding import GESTURES
from .drawn_line import DrawnLine, Preview
from .typed_numbers import TypedNumbers

# A press and release closer than this, in pixels, is a click: the line then ends at the next click.
CLICK = 6
# The keys that step through the choices of a setting.
CYCLES = {"G": ("gesture", GESTURES), "L": ("layers", LAYERS), "M": ("method", METHODS)}


def turn_of(options: Any) -> dict[str, Any]:
    """The method, radius and angle of `fold`, from the operator's properties. Those that do not count are left out."""
    radius = options.radius if options.method == "SIMPLE" else 0
    return {
        "method": options.method,
        "radius": radius,
        "angle": options.angle if radius else max(-pi, min(options.angle, pi)),
    }


class DrawSession:
    def __init__(self, line: DrawnLine, options: Any) -> None:
        """`options` are the operator's properties, which the keys change."""
        self.line = line
        self.typed = TypedNumbers()
        self._options = options
        self._pointer: views.Pointer | None = None
        self._preview: Preview | None = None
        self._pressed_at = np.zeros(2)

    def follow(self, context: Context, event: Event) -> bool:
        """Take the pointer's move or click, and tell whether that ends the line."""
        line = self.line
        drawing_in = self._pointer.region if self._pointer and line.start is not None else None
        self._pointer = pointer = views.pointer(context, event, drawing_in)
        if not pointer:
            return False
        line.move(pointer, snap=not event.shift, step_angle=event.ctrl)
        if event.type == "LEFTMOUSE" and line.start is not None:
            return bool(length(self._pressed_at - pointer.pixel) > CLICK * overlay.ui_scale())
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            line.start = line.end
            self._pressed_at = np.array(pointer.pixel)
        return False

    def press(self, key: str) -> None:
        options = self._options
        if key == "F":
            options.flip = not options.flip
        elif key == "V":
            options.angle = -options.angle
        elif key in CYCLES:
            name, items = CYCLES[key]
            names = [item[0] for item in items]
            setattr(options, name, names[(names.index(getattr(options, name)) + 1) % len(names)])

    def arguments(self) -> dict[str, Any]:
        """The a, b, normal and at of `fold`."""
        points = self.line.arguments()
        gesture = self._options.gesture
        a, b = (points["b"], points["a"]) if self._options.flip else (points["a"], points["b"])
        if (distance := self.typed.distance) is not None:
            a, b = self.line.measured(a, b, distance, gesture)
        beside = self.line.point_on_flap(a, b) if self._options.method == "SIMPLE" else None
        return points | {"a": a, "b": b, "at": a if gesture == "DRAG" else beside}

    def update(self, context: Context) -> None:
        line, options = self.line, self._options
        choices = {name: getattr(options, name) for name in ("gesture", "layers", "count")} | turn_of(options)
        drawn = line.start is not None and length(line.end - line.start) > 0
        self._preview = line.preview(**self.arguments(), **choices) if drawn else None
        keys = (
            ("MOUSE_LMB_DRAG", "Draw the Crease" if options.gesture == "CREASE" else "Drag a Point"),
            ("EVENT_ESC", "Cancel"),
            ("EVENT_G", Message("Gesture: {}", Message(options.gesture.title()))),
            ("EVENT_M", Message("Method: {}", Message(next(own[1] for own in METHODS if own[0] == options.method)))),
            ("EVENT_F", "Flip Side"),
            ("EVENT_V", "Valley" if options.angle >= 0 else "Mountain"),
            ("EVENT_L", Message("Layers: {}", Message(options.layers.title()))),
            ("EVENT_TAB", "Type an Angle or Distance"),
            ("EVENT_CTRL", "Angle Steps"),
            ("EVENT_SHIFT", "No Snapping"),
        )
        views.show_keys(context, keys)
        views.redraw()

    def draw_world(self) -> None:
        line = self.line
        if self._preview:
            overlay.triangles(overlay.quad_triangles(self._preview.flap), overlay.theme("object_active", 0.35))
            overlay.lines(self._preview.edges, overlay.theme("axis_x" if self._preview.problem else "object_active"), 2)
        if line.start is not None:
            overlay.lines(line.shown(np.array([[line.start, line.end]])), (1, 1, 1, 1), 2)

    def draw_pixels(self) -> None:
        pointer, line = self._pointer, self.line
        if pointer is None or pointer.region != bpy.context.region:
            return
        if line.snapped:
            x, y, w = pointer.view.project(line.shown(line.end[None]))[:3, 0]
            box = np.array([[x / w, y / w] * 2]) + 5 * overlay.ui_scale() * np.array([-1, -1, 1, 1])
            overlay.lines(overlay.outlines(overlay.box_corners(box)), (1, 1, 1, 1))
        problem = list(translate_sentences(self._preview.problem)) if self._preview and self._preview.problem else []
        if rows := self.typed.rows() + problem:
            overlay.label(pointer.pixel, rows)
