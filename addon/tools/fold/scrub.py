"""Following the progress slider. Within a step it moves vertices and changes no face, which is far quicker to write."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.fold.paper import Paper
from ...host import mesh as meshes
from ...host.imprint import Imprint, holds
from . import history
from .state import State


@dataclass(eq=False)
class _Built:
    """The last mesh that was built, and what decided it."""

    state: State
    paper: Paper
    imprint: Imprint
    settings: Hashable
    progress: float
    positions: list[Array]  # of the mesh, and of its source
    source_attributes: dict[str, meshes.Attribute]

    def fits(self, obj: Any) -> bool:
        """Whether the progress is all that has changed since."""
        settings = obj.flatwork_fold
        return (
            self.settings == _deciding(obj)
            and self.progress != settings.progress
            and not meshes.is_shared(obj.data)
            and self.imprint.matches(obj)
            and all(map(np.array_equal, positions_of(obj), self.positions))
            and holds(settings.source, self.source_attributes)
        )


_last: list[_Built] = []


def remember(obj: Any, state: State, paper: Paper, imprint: Imprint, positions: list[Array]) -> None:
    progress = obj.flatwork_fold.progress
    source = meshes.attributes(obj.flatwork_fold.source)
    _last[:] = [_Built(state, paper, imprint, _deciding(obj), progress, positions, source)]


def forget() -> None:
    _last.clear()


def attempt(obj: Any) -> bool:
    """Move the vertices, if that is all that a rebuild would do."""
    if not _last or not (last := _last[0]).fits(obj):
        return False
    settings = obj.flatwork_fold
    if (vertices := last.paper.vertices_in(last.state.pose(settings))) is None:
        return False
    last.positions[0] = last.state.frame.to_object(vertices).astype(np.float32)
    meshes.move(obj.data, last.positions[0])
    settings.fingerprint = last.imprint.again(last.positions[0])
    last.settings = _deciding(obj)
    last.progress = settings.progress
    return True


def positions_of(obj: Any) -> list[Any]:
    """Those of the mesh, and of its source."""
    return [meshes.values(mesh, "position") for mesh in (obj.data, obj.flatwork_fold.source)]


def _deciding(obj: Any) -> Hashable:
    settings = obj.flatwork_fold
    blocks = tuple(b and b.session_uid for b in (obj, settings.source, settings.back_material, *obj.data.materials))
    steps = tuple(history.key_after(None, step, 0) for step in settings.steps)
    return blocks, steps, settings.thickness, settings.solid, settings.editing_flat, settings.fingerprint
