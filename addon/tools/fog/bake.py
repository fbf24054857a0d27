"""Baking fog, for the current frame or for a range."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Image, Object

from ...core.arrays import Array
from ...core.checks import floats, number, whole
from ...core.errors import FlatworkError
from ...core.fog.film import Film
from ...core.fog.picture import Knowledge
from ...core.fog.texels import MAX_FRAMES, Spans, coverage
from ...core.fog.timeline import Eyes, Pace, between
from ...core.jobs import Job, finish, within
from ...host import animation, changes
from ...host import mesh as meshes
from ...host.storage import check_writable, quietly
from . import display, sequence
from .record import Digests, Record
from .setup import Setup

LAST_FRAME = 1_048_574  # Blender's


@dataclass(frozen=True, eq=False)
class Fog:
    """A bake's last frame. The arrays are H x W, with row 0 at the plane's -Y and column 0 at its -X."""

    _knowledge: Knowledge
    image: Image
    warning: str  # what may not have been meant, such as there being no obstacle; else empty

    @cached_property
    def visible(self) -> Array:
        """From 0 to 1."""
        return self._knowledge.visible / np.float32(255)

    @cached_property
    def explored(self) -> Array:
        """From 0 to 1."""
        return self._knowledge.explored / np.float32(255)

    @property
    def first_seen(self) -> Array:
        """A frame number, or infinity."""
        return self._knowledge.first_seen


def bake_fog(
    plane: Object,
    *,
    obstacles: Collection | Sequence[Object] | None = None,
    viewers: Collection | Sequence[Object] | None = None,
    resolution: int | None = None,
    blur: float | None = None,
    reveal: float | None = None,
    weld: float | None = None,
    sight: str | None = None,
    ground: Object | None = None,
    target_height: float | None = None,
    team: int | None = None,
    frames: tuple[int, int] | None = None,
    directory: str | PathLike[str] | None = None,
) -> Fog:
    """Bake what viewers see onto a plane: at the current frame, or over `frames` into `directory`.

    An argument holds for this call only. One that is left out comes from `plane.flatwork_fog`.
    """
    lengths = {"blur": blur, "reveal": reveal, "weld": weld, "target_height": target_height}
    objects = {"obstacles": obstacles, "viewers": viewers, "ground": ground}
    return finish(bake(plane, frames, directory, resolution=resolution, sight=sight, team=team, **lengths, **objects))


def bake(plane: Any, frames: Any = None, directory: Any = None, **given: Any) -> Job[Fog]:
    """`bake_fog` as a job. Until it ends, the previous bake is untouched."""
    settings = meshes.require_mesh(plane, "fog plane").flatwork_fog  # pyright: ignore[reportAttributeAccessIssue]
    check_writable(plane, settings)
    setup = Setup(plane, **given)
    first_file = None
    if frames is None:
        with animation.enabled_in_viewports(setup.concealed()):
            record, digests, warning = yield from _still(setup)
    else:
        first, last = frame_range(frames)
        folder = sequence.choose_folder(plane, directory)
        with (
            keeping_frame(),
            animation.enabled_in_viewports([*setup.viewers, *setup.concealed()]),
            sequence.replacing(folder, first, last) as draft,
        ):
            record, digests, warning = yield from _animated(setup, first, last, draft)
        first_file = sequence.frame_file(folder, 1)
    with quietly():
        settings.live = False
    warning = f"{warning} {display.show(plane, record, first_file)}".strip()
    record.store(settings, digests)
    changes.touch()
    settings.warning = warning
    settings.problem = ""
    return Fog(record.knowledge, settings.image, warning)


@contextmanager
def keeping_frame() -> Iterator[None]:
    scene: Any = bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def look(setup: Setup, eyes: Eyes) -> Job[list[Spans]]:
    """What each viewer sees among the obstacles as they now are."""
    setup.read()
    seen = []
    for spans in setup.seen(eyes):
        seen.append(spans)
        yield len(seen) / len(eyes)
    return seen


def frame_range(frames: Any) -> tuple[int, int]:
    if floats("frames", frames).shape != (2,):
        raise FlatworkError(f"frames must be the first and the last frame, not {frames!r}.")
    first, last = (whole("A frame", frame, -LAST_FRAME, LAST_FRAME) for frame in frames)
    if not 0 <= last - first < MAX_FRAMES:
        raise FlatworkError(f"frames must run forward, within the limit of {MAX_FRAMES:,}, not from {first} to {last}.")
    return first, last


def _still(setup: Setup) -> Job[tuple[Record, Digests, str]]:
    eyes = setup.eyes()
    texels = setup.rules.texels
    settings = setup.obj.flatwork_fog
    if not any(eyes):
        raise setup.no_viewer()
    earlier = Record.load(settings) if settings.accumulate else None
    if earlier and earlier.knowledge.first_seen.shape != (texels.rows, texels.columns):
        raise FlatworkError("What is explored was baked at another resolution. Reset the fog, or go back to that one.")
    if earlier and not np.allclose(earlier.knowledge.texels.size, texels.size, rtol=1e-4):
        raise FlatworkError(
            "What is explored was baked at another size of the plane. Reset the fog, or undo the scaling."
        )
    seen = yield from look(setup, eyes)
    viewers = coverage(seen, texels)
    first_seen = np.where(viewers > 0, np.float32(bpy.context.scene.frame_current), np.float32(np.inf))
    if earlier:
        first_seen = np.minimum(first_seen, earlier.knowledge.first_seen)
    return (
        Record(Knowledge(texels, viewers, first_seen, setup.blur), setup.top()),
        Digests([setup.digest(eyes)]),
        setup.warning(eyes, seen),
    )


def _animated(setup: Setup, first: int, last: int, folder: Path) -> Job[tuple[Record, Digests, str]]:
    if not setup.viewers:
        raise setup.no_viewer()
    scene: Any = bpy.context.scene
    texels = setup.rules.texels
    settings = setup.obj.flatwork_fog
    pace = Pace(number("travel_step", settings.travel_step), number("turn_step", settings.turn_step))
    film = Film(texels, setup.blur, settings.fade)
    top = 0.0
    warning = None
    before: Eyes | None = None
    moments: list[int] = []
    for done, frame in enumerate(range(first, last + 1)):
        progress = done / (last - first + 1)

        def eyes_at(share: float, frame: int = frame) -> Eyes:
            scene.frame_set(frame - 1, subframe=share)
            return setup.eyes()

        scene.frame_set(frame)
        eyes = setup.eyes()
        seen = yield from within(look(setup, eyes), progress, progress)
        top = max(top, setup.top())
        moments.append(setup.digest(eyes))
        if any(eyes) and warning != "":
            warning = setup.warning(eyes, seen)
        passed: dict[int, Spans] = {}  # by viewer
        for passing in between(eyes_at, before, eyes, pace) if before else ():
            for viewer, spans in enumerate((yield from within(look(setup, passing), progress, progress))):
                if spans is not seen[viewer]:
                    passed[viewer] = Spans.union([passed.get(viewer, spans), spans])
        film.advance(frame, seen, list(passed.values()))
        before = eyes
        for file_number in (done + 1,) if done else (0, 1):
            sequence.write_frame(folder, file_number, film.shown, film.explored)
    if warning is None:
        raise setup.no_viewer()
    digests = Digests(moments, first, setup.timing_digest())
    return Record(film.knowledge, top, (first, last), settings.fade), digests, warning
