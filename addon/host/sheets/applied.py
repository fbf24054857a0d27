"""Following Apply Scale, Apply Rotation and Set Origin, which move a sheet's vertices without editing it.

If the mesh is as it was built but for one transform, the flat sheet is given that transform too. The steps then
replay to where the mesh now is.
"""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import FlatworkError
from ...core.fitting import affine, explains, similarity
from ...core.geometry import transform
from .. import mesh as meshes
from .. import storage
from ..caches import Kept
from ..changes import Update
from ..imprint import Imprint
from ..mesh import mesh_of
from ..scene import world_matrix
from . import stored_steps
from .build import build
from .settings import fold_settings, is_folded
from .state import has_additions, state_of

# A scale within this of 1 is rounding.
UNSCALED = 1e-6
# Each sheet's world matrix when it was last seen. Its points alone, while they lie flat, do not tell a mirror from a
# half turn, nor how the third axis was scaled.
_last_world = Kept(dict[int, Floats])


def after_update(update: Update) -> None:
    for obj in update.transformed:
        follow(obj)
    for obj in filter(is_folded, update.objects):
        _last_world()[obj.session_uid] = np.array(obj.matrix_world)


def after_load(*_: object) -> None:
    """For a transform that was applied where the add-on was not."""
    for obj in bpy.context.scene.objects:
        follow(obj)
    note_worlds()


def note_worlds() -> None:
    """Take each sheet's transform as it is before any is applied."""
    for obj in filter(is_folded, bpy.context.scene.objects):
        with suppress(FlatworkError):
            _last_world()[obj.session_uid] = world_matrix(obj)


def follow(obj: Object) -> None:
    if not is_folded(obj) or fold_settings(obj).editing_flat or mesh_of(obj).is_editmode:
        return
    try:
        storage.check_writable(obj, fold_settings(obj))
        with storage.quietly():
            if found := _fit(obj):
                _carry(obj, *found)
    except FlatworkError:
        return  # the panel then offers Apply and Discard Edits


def _fit(obj: Object) -> tuple[Floats, float] | None:
    """The 4 x 4 map from the sheet's frame to the object's new one, and by how much the sheet has grown."""
    settings = fold_settings(obj)
    imprint = Imprint(obj)
    now = meshes.positions(mesh_of(obj))
    seen = _last_world().get(obj.session_uid)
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


def _lost_its_scale(obj: Object, seen: Floats | None) -> bool:
    """Applying a scale across a sheet that lies flat moves none of its vertices, but changes where its folds go."""
    if seen is None or obj.scale[:] != (1, 1, 1):
        return False
    return not np.isclose(np.linalg.det(seen), np.linalg.det(world_matrix(obj)), rtol=UNSCALED, atol=0)


def _carry(obj: Object, to_object: Floats, growth: float) -> None:
    """The sheet's frame grows with it, so that its thickness and its steps stay true lengths."""
    settings = fold_settings(obj)
    growth = 1.0 if abs(growth - 1) < UNSCALED else growth
    before = np.eye(4)
    stretch = growth * np.linalg.inv(to_object[:3, :3])
    before[:3, :3] = np.reshape(settings.stretch, (3, 3))
    shift = stretch @ to_object[:3, 3]

    if meshes.is_shared(settings.source):  # with a duplicate
        settings.source = settings.source.copy()
    settings.source.transform(Matrix((to_object @ before).tolist()))
    settings.stretch = (np.eye(3) if np.abs(stretch - np.eye(3)).max() < UNSCALED else stretch).ravel().tolist()
    settings.thickness *= growth
    for step in settings.steps:
        stored_steps.scale_and_shift(step, growth, shift)
    build(obj)
