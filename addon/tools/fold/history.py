"""Replaying a sheet's steps from its source mesh. The result is a pure function of the two, so it can be remembered."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats
from ...core.checks import finite_vertices, number, point
from ...core.errors import FlatworkError
from ...core.fold import turn
from ...core.fold.sheet import Sheet, unfolded
from ...core.fold.steps import Step
from ...core.geometry import transform, unit
from ...host import mesh as meshes
from ...host import storage
from ...host.scene import world_matrix

# Attributes of a source mesh: an edge's place in `diagram.ASSIGNMENTS` and its angle, and a face's offset in its stack.
ASSIGNMENT = "flatwork_assignment"
ANGLE = "flatwork_fold_angle"
LAYER = "flatwork_layer"
# Of the folded mesh: the faces that round its creases.
STRIP = "flatwork_crease"
VECTORS = ("a", "b", "normal", "at")
# Remembered sheets, oldest first, and how many corners they may hold in all.
_remembered: dict[Hashable, tuple[Sheet, str]] = {}
MAX_CORNERS = 4_000_000
MAX_REMEMBERED = 2_000


@dataclass(frozen=True, eq=False)
class Frame:
    """The sheet's own space: the object's, stretched as it was at the first fold, so that lengths are true."""

    stretch: Floats  # 4 x 4, from the object
    to_world: Floats

    @staticmethod
    def of(obj: Any) -> "Frame":
        world = world_matrix(obj)
        stretch = np.eye(4)
        _, scales, axes = np.linalg.svd(world[:3, :3])
        if scales[2] < 1e-9 * scales[0] or not scales[0]:
            raise FlatworkError(f"'{obj.name}' has a scale of 0. Give all three of its axes some scale.")
        if obj.flatwork_fold.source:
            stretch[:3, :3] = np.reshape(obj.flatwork_fold.stretch, (3, 3))
        else:
            stretch[:3, :3] = (axes.T * scales @ axes).astype(np.float32)  # as it will be stored
        return Frame(stretch, world @ np.linalg.inv(stretch))

    def points(self, world: Floats) -> Floats:
        return transform(np.linalg.inv(self.to_world), world)

    def to_object(self, points: Floats) -> Floats:
        return points if np.array_equal(self.stretch, np.eye(4)) else points @ np.linalg.inv(self.stretch[:3, :3]).T

    def normal(self, world: Floats) -> Floats:
        return unit(world @ self.to_world[:3, :3])

    def world_normal(self, normal: Floats) -> Floats:
        return unit(normal @ np.linalg.inv(self.to_world[:3, :3]))

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.to_world) < 0)


def forget() -> None:
    _remembered.clear()


def flat_sheet(name: str, mesh: Mesh, stretch: Floats) -> tuple[Sheet, Hashable]:
    """The sheet before any step, and its key for `replay`."""
    faces = meshes.polygons(mesh)
    faces = replace(faces, vertices=transform(stretch, finite_vertices(name, faces.vertices)))
    edges = meshes.per_corner(mesh, ".corner_edge")
    layers = meshes.values(mesh, LAYER)
    layers = layers if layers is not None and layers.shape == (faces.face_count, 3) else None
    parts = (faces.vertices, faces.corners, faces.starts, edges, layers)
    key = hash(tuple(values.tobytes() for values in parts if values is not None))
    return _remember(key, lambda: (unfolded(faces, edges, layers), ""))[0], key


def replay(sheet: Sheet, key: Hashable, steps: Any, thickness: float) -> tuple[Sheet, list[str], Hashable]:
    """The sheet after the stored steps; for each, why it could not be made, or an empty text; and the result's key."""
    problems = []
    for stored in steps:
        key = key_after(key, stored, thickness)
        sheet, problem = _remember(key, lambda sheet=sheet, stored=stored: _attempt(sheet, stored, thickness))
        problems.append(problem)
    return sheet, problems, key


def foresee(key: Hashable, stored: Any, thickness: float, result: Sheet) -> None:
    """Save `replay` a step whose result is known already."""
    _remember(key_after(key, stored, thickness), lambda: (result, ""))


def as_stored(step: Step) -> Step:
    """The step with its numbers rounded as its properties will round them."""
    vectors = {name: value for name in VECTORS if (value := getattr(step, name)) is not None}
    rounded = {name: value.astype(np.float32).astype(np.float64) for name, value in vectors.items()}
    return replace(step, angle=float(np.float32(step.angle)), **rounded)


def key_after(key: Hashable, stored: Any, thickness: float) -> Hashable:
    vectors = (tuple(getattr(stored, name)) for name in VECTORS)
    values = (getattr(stored, name) for name in ("kind", "opens", "angle", "layers", "count", "mute", "arrays"))
    # Python gives some different numbers one hash, so it is their text that is hashed.
    return hash(repr((key, *vectors, *values, thickness)))


def store(step: Step, stored: Any) -> None:
    stored.a, stored.b, stored.normal = step.a, step.b, step.normal
    stored.angle, stored.layers, stored.count = step.angle, step.layers, step.count
    stored.kind = "UNFOLD" if step.opens is not None else "LINE" if step.spans is None else "EDGES"
    stored.opens = step.opens or 0
    stored.at = step.b if step.at is None else step.at
    arrays = {name: value for name in ("regions", "anchor", "spans") if (value := getattr(step, name)) is not None}
    stored.arrays = storage.pack(arrays) if arrays else ""


def _attempt(sheet: Sheet, stored: Any, thickness: float) -> tuple[Sheet, str]:
    if stored.mute:
        return turn.skip(sheet), ""
    try:
        a, b, normal, at = (point(name, tuple(getattr(stored, name))) for name in VECTORS)
        angle = number("angle", stored.angle)
        opens = stored.opens if stored.kind == "UNFOLD" else None
        step = Step(a, b, normal, angle, stored.layers, stored.count, at, opens=opens, **storage.unpack(stored.arrays))
        return turn.fold(sheet, step, thickness), ""
    except FlatworkError as error:
        return turn.skip(sheet), str(error)


def _remember(key: Hashable, work: Callable[[], tuple[Sheet, str]]) -> tuple[Sheet, str]:
    if key in _remembered:
        _remembered[key] = _remembered.pop(key)
        return _remembered[key]
    result = _remembered[key] = work()
    while len(_remembered) > 2 and (
        len(_remembered) > MAX_REMEMBERED or sum(len(s.pattern.sample) for s, _ in _remembered.values()) > MAX_CORNERS
    ):
        del _remembered[next(iter(_remembered))]
    return result
