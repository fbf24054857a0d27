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
from ...core.fitting import affine, similarity
from ...core.geometry import transform
from ...host import mesh as meshes
from ...host import sheets, storage
from ...host.imprint import Imprint
from ...host.scene import release, world_matrix
from .build import build
from .state import has_additions, state_of

# A scale within this of 1 is rounding.
UNSCALED = 1e-6


def after_update(_: Any, depsgraph: Any) -> None:
    for obj in sheets.transformed(depsgraph):
        follow(obj)


def after_load(*_: Any) -> None:
    """For a transform that was applied where the add-on was not."""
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
    settings, imprint, now = obj.flatwork_fold, Imprint(obj), meshes.positions(obj.data)
    if imprint.fingerprint(now) == settings.fingerprint or has_additions(obj):
        return None
    state = state_of(obj)
    built = state.paper(settings).mesh.vertices
    if imprint.fingerprint(state.frame.to_object(built).astype(np.float32)) != settings.fingerprint:
        return None
    world = world_matrix(obj)
    mirrored = np.linalg.det(world) * np.linalg.det(state.frame.stretch) < 0
    if (to_world := similarity(built, transform(world, now) - world[:3, 3], mirrored)) is not None:
        to_world[:3, 3] += world[:3, 3]
        return np.linalg.solve(world, to_world), float(np.linalg.norm(to_world[:3, 0]))
    to_object = affine(built, now)
    return None if to_object is None else (to_object, 1.0)


def _carry(obj: Any, to_object: Floats, growth: float) -> None:
    """The sheet's frame grows with it, so that its thickness and its steps stay true lengths."""
    settings = obj.flatwork_fold
    growth = 1.0 if abs(growth - 1) < UNSCALED else growth
    before, stretch = np.eye(4), growth * np.linalg.inv(to_object[:3, :3])
    before[:3, :3] = np.reshape(settings.stretch, (3, 3))
    shift = stretch @ to_object[:3, 3]

    old = settings.source
    settings.source, name = old.copy(), old.name  # a duplicate has the same one
    settings.source.transform(Matrix((to_object @ before).tolist()))
    release(old)
    settings.source.name = name
    settings.stretch = (np.eye(3) if np.abs(stretch - np.eye(3)).max() < UNSCALED else stretch).ravel()
    settings.thickness *= growth
    for step in settings.steps:
        step.a, step.b, step.at = growth * np.array([step.a, step.b, step.at]) + shift
        if arrays := storage.unpack(step.arrays):
            step.arrays = storage.pack({name: growth * points + shift for name, points in arrays.items()})
    build(obj)
    for tell in sheets.flat_mesh_moved:
        tell(obj)
