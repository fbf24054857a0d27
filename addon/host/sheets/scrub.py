"""Following the progress slider. Within a step it moves vertices and changes no face, which is far quicker to write."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.cache import Cache
from ...core.fold.paper import Paper
from .. import mesh as meshes
from ..caches import Kept
from ..imprint import Imprint, holds
from ..mesh import mesh_of
from . import shown, stored_steps
from .settings import fold_settings, source_mesh
from .state import State


@dataclass(eq=False)
class _Built:
    """A mesh that was built, and what decided it."""

    state: State
    paper: Paper
    imprint: Imprint
    settings: Hashable
    progress: float
    positions: Array
    source_positions: Array
    source_attributes: dict[str, meshes.Attribute]

    def fits(self, obj: Object) -> bool:
        """Whether the progress is all that has changed since."""
        return (
            self.settings == _deciding(obj)
            and self.progress != fold_settings(obj).progress
            and not meshes.is_shared(mesh_of(obj))
            and self.imprint.matches(obj)
            and np.array_equal(meshes.stored_positions(mesh_of(obj)), self.positions)
            and np.array_equal(meshes.stored_positions(source_mesh(obj)), self.source_positions)
            and holds(source_mesh(obj), self.source_attributes)
        )


# The last one only, by its object's session_uid.
_built = Kept(lambda: Cache[_Built](1))


def remember(obj: Object, state: State, paper: Paper, imprint: Imprint, positions: Array) -> None:
    source = source_mesh(obj)
    of_source = meshes.stored_positions(source), meshes.attributes(source)
    built = _Built(state, paper, imprint, _deciding(obj), fold_settings(obj).progress, positions, *of_source)
    _built().put(obj.session_uid, built)


def attempt(obj: Object) -> bool:
    """Move the vertices, if that is all that a rebuild would do."""
    last = _built().find(obj.session_uid)
    if last is None or not last.fits(obj):
        return False
    settings = fold_settings(obj)
    if (vertices := last.paper.vertices_in(last.state.pose(settings))) is None:
        return False
    last.positions = last.state.frame.to_object(vertices).astype(np.float32)
    meshes.move(mesh_of(obj), last.positions)
    settings.fingerprint = last.imprint.fingerprint(last.positions)
    last.settings = _deciding(obj)
    last.progress = settings.progress
    shown.note(obj, last.state, last.paper)
    return True


def _deciding(obj: Object) -> Hashable:
    settings = fold_settings(obj)
    used = (settings.source, settings.back_material, settings.edge_material, *mesh_of(obj).materials)
    blocks = tuple(own and own.session_uid for own in used)
    steps = stored_steps.texts(settings.steps)
    return blocks, steps, settings.thickness, settings.solid, settings.editing_flat, settings.fingerprint
