"""What a sheet's mesh shows just now, for drawing on it. It is mostly known from the last build."""

from dataclasses import dataclass
from functools import cached_property

from bpy.types import Object

from ...core.cache import Cache
from ...core.errors import FlatworkError
from ...core.fold.flaps import Flaps
from ...core.fold.paper import Paper
from ..caches import Kept
from .settings import fold_settings
from .state import State, state_of


@dataclass(frozen=True, eq=False)
class Shown:
    """Each build gives a new one, so it can be the key of what is worked out from it."""

    state: State
    paper: Paper  # has the mesh's faces, but perhaps not its pose
    fingerprint: str

    @cached_property
    def flaps(self) -> Flaps:
        return Flaps(self.state.sheet)


# By the object's session_uid.
_shown = Kept(lambda: Cache[Shown](2))


def note(obj: Object, state: State, paper: Paper) -> None:
    """For a mesh that has just been written."""
    _shown().put(obj.session_uid, Shown(state, paper, fold_settings(obj).fingerprint))


def shown_by(obj: Object) -> Shown | None:
    """For a folded sheet that has not been edited by hand. None if it cannot be folded just now."""
    settings = fold_settings(obj)
    last = _shown().find(obj.session_uid)
    if last is None or last.fingerprint != settings.fingerprint:
        try:
            state = state_of(obj)
            note(obj, state, state.paper(settings))
        except FlatworkError:
            return None
    return _shown().find(obj.session_uid)
