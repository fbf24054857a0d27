"""Baking fog, for the current frame or for a range."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Image, Object

from ....core.arrays import Array
from ....core.checks import floats, number, whole
from ....core.errors import FlatworkError
from ....core.fog.film import Film, at_once
from ....core.fog.picture import Areas, Knowledge
from ....core.fog.relief import ReliefFilm
from ....core.fog.texels import MAX_FRAMES, Spans
from ....core.fog.timeline import Eyes, Pace, between
from ....core.jobs import Job, finish, within
from ....core.messages import joined
from ....host import animation, changes
from ....host import mesh as meshes
from ....host.storage import check_writable, put_message, quietly
from ..data import frame_folder
from ..data.digests import Digests
from ..data.settings import fog_settings
from ..data.stored_bake import StoredBake
from . import covering, diagnosis, display
from .display import Pictures
from .inputs import Inputs
from .plane_frame import SAME_SIZE, on_mesh

LAST_FRAME = 1_048_574  # Blender's


@dataclass(frozen=True, eq=False)
class Fog:
    """A bake's last frame. The arrays are H x W, with row 0 at the plane's -Y and column 0 at its -X."""

    _knowledge: Knowledge
    image: Image
    warning: str  # what may not have been meant, such as there being no obstacle; else empty
    _areas: Areas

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

    @property
    def viewers(self) -> Array:
        """How many see each texel."""
        return self._knowledge.viewers

    @property
    def visible_area(self) -> float:
        """In square world units."""
        return self._areas.visible

    @property
    def explored_area(self) -> float:
        return self._areas.explored


class _Result(NamedTuple):
    stored: StoredBake
    digests: Digests
    warning: str
    pictures: Pictures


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


def bake(plane: Object, frames: object = None, directory: object = None, **given: Any) -> Job[Fog]:
    """`bake_fog` as a job. Until it ends, the previous bake is untouched."""
    settings = fog_settings(meshes.require_mesh(plane, "fog plane"))
    check_writable(plane, settings)
    inputs = Inputs(plane, **given)
    obstacles = () if given.get("obstacles") is None else tuple(obj.name for obj in inputs.obstacles)
    ground = inputs.ground.name if inputs.ground and given.get("ground") else ""
    if settings.surface == "OBJECTS":
        covering.covered_objects(plane)  # it refuses if there are none
    if frames is None:
        with animation.enabled_in_viewports(inputs.concealed()):
            stored, digests, warning, pictures = yield from _still(inputs)
    else:
        first, last = frame_range(frames)
        folder = frame_folder.choose_folder(plane, directory)
        with (
            keeping_frame(),
            animation.enabled_in_viewports([*inputs.viewers, *inputs.lamps, *inputs.concealed()]),
            frame_folder.replacing(folder, first, last) as draft,
        ):
            stored, digests, warning, pictures = yield from _animated(inputs, first, last, draft)
        pictures = replace(pictures, folder=folder)
    stored = replace(stored, obstacles=obstacles, ground=ground)
    with quietly():
        settings.live = False
    warning = joined(warning, display.show(plane, stored, pictures))
    areas = stored.knowledge.areas(on_mesh(plane, inputs.plane, inputs.rules.texels))
    stored.store(settings, digests, areas)
    changes.touch()
    put_message(settings, "warning", warning)
    settings.problem = ""
    assert settings.image is not None
    return Fog(stored.knowledge, settings.image, warning, areas)


@contextmanager
def keeping_frame() -> Iterator[None]:
    scene = bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def look(inputs: Inputs, eyes: Eyes) -> Job[list[Spans]]:
    """What each viewer sees among the obstacles as they now are."""
    inputs.read()
    seen = []
    for spans in inputs.seen(eyes):
        seen.append(spans)
        yield len(seen) / len(eyes)
    return seen


def frame_range(frames: object) -> tuple[int, int]:
    if (given := floats("frames", frames)).shape != (2,):
        raise FlatworkError(f"frames must be the first and the last frame, not {frames!r}.")
    first, last = (whole("A frame", frame, -LAST_FRAME, LAST_FRAME) for frame in given)
    if not 0 <= last - first < MAX_FRAMES:
        raise FlatworkError(f"frames must run forward, within the limit of {MAX_FRAMES:,}, not from {first} to {last}.")
    return first, last


def _still(inputs: Inputs) -> Job[_Result]:
    eyes = inputs.eyes()
    texels = inputs.rules.texels
    settings = fog_settings(inputs.obj)
    if not any(eyes) and not any(inputs.party()):
        raise inputs.no_viewer()
    earlier = StoredBake.load(settings) if settings.accumulate else None
    if earlier and earlier.knowledge.first_seen.shape != (texels.rows, texels.columns):
        raise FlatworkError("What is explored was baked at another resolution. Reset the fog, or go back to that one.")
    if earlier and not np.allclose(earlier.knowledge.texels.size, texels.size, rtol=SAME_SIZE):
        raise FlatworkError(
            "What is explored was baked at another size of the plane. Reset the fog, or undo the scaling."
        )
    seen = yield from look(inputs, eyes)
    known_before = earlier.knowledge.first_seen if earlier else None
    knowledge = at_once(texels, inputs.blur, bpy.context.scene.frame_current, seen, inputs.marks, known_before)
    pictures = Pictures.of_still(inputs.relief()) if settings.surface == "OBJECTS" else Pictures()
    warning = diagnosis.warning(inputs, eyes, seen)
    return _Result(StoredBake(knowledge, inputs.top()), Digests([inputs.digest(eyes)]), warning, pictures)


def _animated(inputs: Inputs, first: int, last: int, folder: Path) -> Job[_Result]:
    if not inputs.viewers:
        raise inputs.no_viewer()
    settings = fog_settings(inputs.obj)
    pace = Pace(number("travel_step", settings.travel_step), number("turn_step", settings.turn_step))
    film = Film(inputs.rules.texels, inputs.blur, settings.fade)
    on_level = ReliefFilm(settings.fade)
    top = 0.0
    has_viewer = False
    warning = None  # until a viewer is on the storey. It is kept only if every frame with one there has one
    before: Eyes | None = None
    moments: list[int] = []
    for done, frame in enumerate(range(first, last + 1)):
        progress = done / (last - first + 1)
        bpy.context.scene.frame_set(frame)
        eyes = inputs.eyes()
        has_viewer = has_viewer or any(inputs.party())
        seen = yield from within(look(inputs, eyes), progress, progress)
        marks = inputs.marks
        relief = inputs.relief() if settings.surface == "OBJECTS" else None
        top = max(top, inputs.top())
        moments.append(inputs.digest(eyes))
        if any(eyes) and warning != "":
            warning = diagnosis.warning(inputs, eyes, seen)
        poses = between(partial(_eyes_before, inputs, frame), before, eyes, pace) if before else ()
        passed = yield from within(_seen_in_passing(inputs, poses, seen), progress, progress)
        film.advance(frame, seen, passed, marks)
        before = eyes
        _write(folder, done + 1, film, on_level.advance(relief, film.knowledge) if relief else None)
    if not has_viewer:
        raise inputs.no_viewer()
    stored = StoredBake(film.knowledge, top, (first, last), settings.fade)
    pictures = Pictures(ever_seen=film.ever_seen, guide=on_level.guide)
    return _Result(stored, Digests(moments, first, inputs.timing_digest()), warning or "", pictures)


def _write(folder: Path, number: int, film: Film, level_maps: Array | None) -> None:
    for file_number in (number,) if number > 1 else (0, 1):
        frame_folder.write_frame(folder, file_number, film.shown, film.explored)
        if level_maps is not None:
            frame_folder.write_level_frame(folder, file_number, level_maps)


def _eyes_before(inputs: Inputs, frame: int, share: float) -> Eyes:
    """Go to a share of the way from the previous frame to this one."""
    bpy.context.scene.frame_set(frame - 1, subframe=share)
    return inputs.eyes()


def _seen_in_passing(inputs: Inputs, poses: Iterable[Eyes], at_frame: list[Spans]) -> Job[list[Spans]]:
    """What the viewers that moved have seen on their way to a frame."""
    by_viewer: dict[int, Spans] = {}
    for eyes in poses:
        for viewer, spans in enumerate((yield from look(inputs, eyes))):
            if spans is not at_frame[viewer]:
                by_viewer[viewer] = Spans.union([by_viewer.get(viewer, spans), spans])
    return list(by_viewer.values())
