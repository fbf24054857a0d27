"""A mesh object read as a sheet."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Mesh, Object

from ...core.checks import finite_vertices, number
from ...core.fold.motion import Motion, shares
from ...core.fold.panels import unfolded
from ...core.fold.paper import Paper, Stock, paper
from ...core.fold.replay import Replayer, Stage
from ...core.fold.sheet import Pose, Sheet
from ...core.geometry import transform
from .. import mesh as meshes
from ..caches import Kept
from ..imprint import fingerprint, has_more_than
from . import stored_steps
from .frame import Frame
from .settings import LAYER, SCORED, STRIP, FoldSettings, fold_settings, is_folded, source_mesh

EDITED = "The mesh was edited by hand since its last fold. In the Fold panel, Apply it or Discard Edits."
replayer = Kept(Replayer)


@dataclass(frozen=True, eq=False)
class State:
    """A mesh object as a sheet, whether or not it has been folded yet."""

    frame: Frame
    start: Stage  # before any step
    end: Stage  # after all of them
    thickness: float

    @property
    def flat(self) -> Sheet:
        return self.start.sheet

    @property
    def sheet(self) -> Sheet:
        return self.end.sheet

    @cached_property
    def motion(self) -> Motion:
        return Motion(self.sheet)

    def stock(self, settings: FoldSettings) -> Stock:
        return Stock.of(self.sheet, self.thickness, settings.solid, bool(settings.back_material))

    def pose(self, settings: FoldSettings) -> Pose:
        together = [step.together for step in settings.steps]
        return self.motion.pose(shares(number("progress", settings.progress), together))

    def paper(self, settings: FoldSettings) -> Paper:
        return paper(self.sheet, self.pose(settings), self.stock(settings))


def edited(obj: Object) -> bool:
    if not is_folded(obj):
        return False
    settings = fold_settings(obj)
    return settings.editing_flat or settings.fingerprint != fingerprint(obj) or has_additions(obj)


def has_additions(obj: Object) -> bool:
    return has_more_than(meshes.mesh_of(obj), {STRIP, *source_mesh(obj).attributes.keys()})


def state_of(obj: Object, earlier: State | None = None, count: int | None = None) -> State:
    """`earlier` saves reading a flat sheet that has not changed since. A `count` takes only the first steps."""
    settings = fold_settings(obj)
    frame = Frame.of(obj)
    if earlier:
        start = earlier.start
    elif settings.source:
        start = flat_stage(obj.name, settings.source, frame)
    else:
        with meshes.readable(obj) as mesh:
            start = flat_stage(obj.name, mesh, frame)
    thickness = float(np.float32(number("thickness", settings.thickness)))
    steps = stored_steps.listed(settings.steps)[:count] if settings.source else []
    return State(frame, start, replayer().replay(start, steps, thickness), thickness)


def flat_stage(name: str, mesh: Mesh, frame: Frame) -> Stage:
    """A mesh as a sheet before any step. One that cannot be a sheet is refused."""
    faces = meshes.polygons(mesh)
    faces = replace(faces, vertices=transform(frame.stretch, finite_vertices(name, faces.vertices)))
    edges = meshes.per_corner(mesh, ".corner_edge")
    layers = meshes.values(mesh, LAYER)
    layers = layers if layers is not None and layers.shape == (faces.face_count, 3) else None
    scored = meshes.per_edge(mesh, SCORED) != 0 if SCORED in mesh.attributes else None
    parts = (faces.vertices, faces.corners, faces.starts, edges, layers, scored)
    key = hash(tuple(values.tobytes() for values in parts if values is not None))
    return replayer().start(key, lambda: unfolded(faces, edges, layers, scored))
