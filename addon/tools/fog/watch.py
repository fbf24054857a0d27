"""Following the scene for the plane that the panel shows: is its bake out of date, the live preview, the overlay.

Drawing only asks. The work is done a moment later from a timer, once for each change, and never during playback.
"""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...core.errors import FlatworkError
from ...core.fog.picture import Knowledge
from ...core.fog.texels import coverage
from ...host import animation, changes, storage, views
from ...host.evaluated import Reader
from . import display, guides
from .arrange import plane_of
from .record import Record
from .setup import Setup

PREVIEW_TEXELS = 384
# Seconds between a change and its check, when only the panel is waiting.
PATIENCE = 0.3


@dataclass
class Status:
    key: object = None
    plane: int = 0  # its session_uid
    out_of_date: bool = False
    problem: str = ""
    previewed: object = None
    drawing: guides.Guides | None = None
    reader: Reader = field(default_factory=Reader)


_status = [Status()]
_wanted: list[str] = []


def status(plane: Any) -> Status:
    """What is known of a plane. If the scene has changed since, that is looked into soon."""
    known = _status[0]
    settings = plane.flatwork_fog
    playing = getattr(bpy.context.screen, "is_animation_playing", False)
    if known.key != _key(plane) and not playing and not changes.busy():
        _wanted[:] = [plane.name]
        changes.later(_catch_up, 0.01 if settings.live or settings.show_overlay else PATIENCE)
    return known if known.plane == plane.session_uid else Status()


def update(plane: Any) -> Status:
    known = _status[0]
    settings = plane.flatwork_fog
    known.plane = plane.session_uid
    known.problem = ""
    known.drawing = None
    try:
        storage.check_writable(plane, settings)
        setup = Setup(plane, known.reader)
        with animation.enabled_in_viewports(setup.concealed()):
            _compare(plane, setup, known)
    except FlatworkError as error:
        known.problem = str(error)
    bpy.context.evaluated_depsgraph_get()
    known.key = _key(plane)
    return known


def _compare(plane: Any, setup: Setup, known: Status) -> None:
    """Hold the scene against the bake, and bring the overlay and the preview up to date."""
    settings = plane.flatwork_fog
    eyes = setup.eyes()
    setup.read()
    digest = setup.digest(eyes)
    frames = Record.digests(settings)
    frame = bpy.context.scene.frame_current
    known.out_of_date = bool(frames) and not frames.match(frame, digest, setup.timing_digest())
    if settings.show_overlay:
        known.drawing = guides.of(setup, eyes)
    if settings.live and (known.previewed != digest or display.lacks_preview(settings)) and plane.mode == "OBJECT":
        _preview(plane, known.reader)
        known.previewed = digest


def draw_world() -> None:
    context: Any = bpy.context
    plane = plane_of(context)
    if plane and plane.is_property_set("flatwork_fog") and (plane.flatwork_fog.live or plane.flatwork_fog.show_overlay):
        drawing = status(plane).drawing
        if drawing and plane.flatwork_fog.show_overlay and context.space_data.overlay.show_overlays:
            drawing.draw()


def forget(*_: object) -> None:
    changes.cancel(_catch_up)
    _status[0] = Status()


def _key(plane: Any) -> object:
    return plane.session_uid, changes.revision()


def _catch_up() -> None:
    plane = bpy.data.objects.get(_wanted[0])
    if plane and plane.type == "MESH" and not changes.busy():
        update(plane)
        views.redraw()


def _preview(plane: Any, reader: Reader) -> None:
    settings = plane.flatwork_fog
    setup = Setup(plane, reader, resolution=min(settings.resolution, PREVIEW_TEXELS))
    eyes = setup.eyes()
    texels = setup.rules.texels
    setup.read()
    viewers = coverage(list(setup.seen(eyes)), texels)
    known = viewers > 0
    if settings.accumulate and (baked := Record.load(settings)):
        rows, columns = (
            (np.arange(new) + 0.5) * old / new for new, old in zip(known.shape, baked.knowledge.viewers.shape)
        )
        known |= baked.knowledge.first_seen[rows.astype(int)][:, columns.astype(int)] < np.inf
    display.preview(plane, Knowledge(texels, viewers, np.where(known, 0, np.inf), setup.blur), setup.top())
