"""Following the scene for the plane that the panel shows: is its bake out of date, the live preview, the overlay.

Drawing only asks. The work is done a moment later from a timer, once for each change, and never during playback.
"""

from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Object

from ....core.errors import FlatworkError
from ....core.fog.film import at_once
from ....host import animation, changes, storage, views
from ....host.caches import Kept
from ....host.evaluated import Reader
from ..data.settings import fog_settings, has_fog_settings
from ..data.stored_bake import StoredBake
from ..jobs import display
from ..jobs.inputs import Inputs
from ..jobs.placement import plane_of
from . import overlay

PREVIEW_TEXELS = 384
# Seconds between a change and its check, when only the panel is waiting.
PATIENCE = 0.3
# The same while something in the viewport follows the scene.
AT_ONCE = 0.01


@dataclass
class Status:
    key: object = None
    plane: int = 0  # its session_uid
    wanted: str = ""  # the name of the plane to look into next
    out_of_date: bool = False
    problem: str = ""
    previewed: object = None
    drawing: overlay.Guides | None = None
    reader: Reader = field(default_factory=Reader)
    # As last read, on the bake's texels and on the preview's.
    inputs: Inputs | None = None
    preview_inputs: Inputs | None = None


_status = Kept(Status)


def status(plane: Object) -> Status:
    """What is known of a plane. If the scene has changed since, that is looked into soon."""
    known = _status()
    settings = fog_settings(plane)
    playing = getattr(bpy.context.screen, "is_animation_playing", False)
    if known.key != _key(plane) and not playing and not changes.busy():
        known.wanted = plane.name
        changes.later(_catch_up, AT_ONCE if settings.live or settings.show_overlay else PATIENCE)
    return known if known.plane == plane.session_uid else Status()


def update(plane: Object) -> Status:
    known = _status()
    settings = fog_settings(plane)
    known.plane = plane.session_uid
    known.problem = ""
    known.drawing = None
    try:
        storage.check_writable(plane, settings)
        inputs = known.inputs = Inputs(plane, known.reader).continuing(known.inputs)
        with animation.enabled_in_viewports(inputs.concealed()):
            _compare(plane, inputs, known)
    except FlatworkError as error:
        known.problem = error.message
    bpy.context.evaluated_depsgraph_get()
    known.key = _key(plane)
    return known


def _compare(plane: Object, inputs: Inputs, known: Status) -> None:
    """Hold the scene against the bake, and bring the overlay and the preview up to date."""
    settings = fog_settings(plane)
    eyes = inputs.eyes()
    inputs.read()
    digest = inputs.digest(eyes)
    frames = StoredBake.digests(settings)
    frame = bpy.context.scene.frame_current
    known.out_of_date = bool(frames) and not frames.match(frame, digest, inputs.timing_digest())
    if settings.show_overlay:
        known.drawing = overlay.of(inputs, eyes)
    shown = digest, inputs.ownership
    if settings.live and (known.previewed != shown or display.lacks_preview(settings)) and plane.mode == "OBJECT":
        _preview(plane, known)
        known.previewed = shown


def draw_world() -> None:
    context = bpy.context
    plane = plane_of(context)
    if plane and has_fog_settings(plane) and (fog_settings(plane).live or fog_settings(plane).show_overlay):
        drawing = status(plane).drawing
        if drawing and fog_settings(plane).show_overlay and context.space_data.overlay.show_overlays:
            drawing.draw()


def stop() -> None:
    changes.cancel(_catch_up)


def _key(plane: Object) -> object:
    return plane.session_uid, changes.revision()


def _catch_up() -> None:
    plane = bpy.data.objects.get(_status().wanted)
    if plane and plane.type == "MESH" and not changes.busy():
        update(plane)
        views.redraw()


def _preview(plane: Object, known: Status) -> None:
    settings = fog_settings(plane)
    inputs = Inputs(plane, known.reader, resolution=min(settings.resolution, PREVIEW_TEXELS))
    known.preview_inputs = inputs.continuing(known.preview_inputs)
    eyes = inputs.eyes()
    texels = inputs.rules.texels
    inputs.read(known.inputs)
    earlier = None
    if settings.accumulate and (baked := StoredBake.load(settings)):
        rows, columns = (
            (np.arange(new) + 0.5) * old / new for new, old in zip(texels.shape, baked.knowledge.viewers.shape)
        )
        earlier = baked.knowledge.first_seen[rows.astype(int)][:, columns.astype(int)]
    knowledge = at_once(texels, inputs.blur, 0, list(inputs.seen(eyes)), inputs.marks, earlier)
    display.preview(plane, knowledge, inputs.top())
