"""Following Apply Scale, Apply Rotation and Set Origin, which move a sheet's vertices without editing it.

If the mesh is as it was built but for one transform, the flat sheet is given that transform too. The steps then
replay to where the mesh now is.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import FlatworkError
from ...core.fitting import affine, explains, similarity
from ...core.geometry import transform
from ...host import mesh as meshes
from ...host import sheets, storage
from ...host.imprint import Imprint
from ...host.scene import sparing_unused, world_matrix
from .build import build
from .state import has_additions, state_of

# A scale within this of 1 is rounding.
UNSCALED = 1e-6
# Each sheet's world matrix when it was last seen. Its points alone, while they lie flat, do not tell a mirror from a
# half turn, nor how the third axis was scaled.
_last_world: dict[int, Floats] = {}


@sparing_unused()
def after_update(_: Any, depsgraph: Any) -> None:
    for obj in sheets.transformed(depsgraph):
        follow(obj)
    for update in depsgraph.updates if depsgraph.id_type_updated("OBJECT") else ():
        if isinstance(update.id, bpy.types.Object) and sheets.is_folded(obj := update.id.original):
            _last_world[obj.session_uid] = np.array(update.id.matrix_world)


def after_load(*_: Any) -> None:
    """For a transform that was applied where the add-on was not."""
    _last_world.clear()
    for obj in bpy.context.scene.objects:
        follow(obj)


def follow(obj: Any) -> None:
    if not sheets.is_folded(obj) or obj.flatwork_fold.editing_flat or obj.data.is_editmode:
        return
    try:
        storage.check_writable(obj, obj.flatwork_fold)
        with storage.quietly():
            if found := _fit(obj):
                _carry(obj, *found)
    except FlatworkError:
        return  # the panel then offers Apply and Discard Edits


def _fit(obj: Any) -> tuple[Floats, float] | None:
    """The 4 x 4 map from the sheet's frame to the object's new one, and by how much the sheet has grown."""
    settings = obj.flatwork_fold
    imprint = Imprint(obj)
    now = meshes.positions(obj.data)
    seen = _last_world.get(obj.session_uid)
    has_moved = imprint.fingerprint(now) != settings.fingerprint
    if not (has_moved or _lost_its_scale(obj, seen)) or has_additions(obj):
        return None
    state = state_of(obj)
    built = state.paper(settings).mesh.vertices
    if imprint.fingerprint(state.frame.to_object(built).astype(np.float32)) != settings.fingerprint:
        return None
    world = world_matrix(obj)
    if seen is not None:
        to_world = seen @ np.linalg.inv(state.frame.stretch)
        if explains(to_object := np.linalg.solve(world, to_world), built, now):
            scales = np.linalg.svd(to_world[:3, :3], compute_uv=False)
            return to_object, float(scales.mean()) if np.ptp(scales) < UNSCALED * scales[0] else 1.0
    if not has_moved:
        return None
    mirrored = np.linalg.det(world) * np.linalg.det(state.frame.stretch) < 0
    if (to_world := similarity(built, transform(world, now) - world[:3, 3], mirrored)) is not None:
        to_world[:3, 3] += world[:3, 3]
        return np.linalg.solve(world, to_world), float(np.linalg.norm(to_world[:3, 0]))
    to_object = affine(built, now)
    return None if to_object is None else (to_object, 1.0)


def _lost_its_scale(obj: Any, seen: Floats | None) -> bool:
    """Applying a scale across a sheet that lies flat moves none of its vertices, but changes where its folds go."""
    if seen is None or tuple(obj.scale) != (1, 1, 1):
        return False
    return not np.isclose(np.linalg.det(seen), np.linalg.det(world_matrix(obj)), rtol=UNSCALED, atol=0)


def _carry(obj: Any, to_object: Floats, growth: float) -> None:
    """The sheet's frame grows with it, so that its thickness and its steps stay true lengths."""
    settings = obj.flatwork_fold
    growth = 1.0 if abs(growth - 1) < UNSCALED else growth
    before = np.eye(4)
    stretch = growth * np.linalg.inv(to_object[:3, :3])
    before[:3, :3] = np.reshape(settings.stretch, (3, 3))
    shift = stretch @ to_object[:3, 3]

    if meshes.is_shared(settings.source):  # with a duplicate
        settings.source = settings.source.copy()
    settings.source.transform(Matrix((to_object @ before).tolist()))
    settings.stretch = (np.eye(3) if np.abs(stretch - np.eye(3)).max() < UNSCALED else stretch).ravel()
    settings.thickness *= growth
    for step in settings.steps:
        step.a, step.b, step.at = growth * np.array([step.a, step.b, step.at]) + shift
        if arrays := storage.unpack(step.arrays):
            step.arrays = storage.pack({name: growth * points + shift for name, points in arrays.items()})
    build(obj)
    for tell in sheets.flat_mesh_moved:
        tell(obj)
