"""The active sheet as the viewport's overlay, clicks and handles see it."""

from bpy.types import Context, Object

from ....host.mesh import mesh_of
from ....host.panels import between_changes
from ....host.sheets.settings import fold_settings, is_folded
from ....host.sheets.shown import Shown, shown_by
from ....host.sheets.state import edited
from ....host.upgrades import FORMAT

# A mesh with more faces than this is not drawn on. Reading it after each change to the scene would be felt.
MAX_FACES = 100_000


def active_mesh(context: Context) -> Object | None:
    """The active mesh, if it shows in this viewport in Object Mode."""
    obj = context.object
    if not obj or obj.type != "MESH" or context.mode != "OBJECT" or len(mesh_of(obj).polygons) > MAX_FACES:
        return None
    return obj if obj.visible_get(viewport=context.space_data) else None  # pyright: ignore[reportArgumentType]


def as_built(obj: Object | None) -> Shown | None:
    """What a folded sheet shows, unless its mesh and its steps no longer agree."""
    if not is_folded(obj) or fold_settings(obj).version > FORMAT or between_changes(edited, obj):
        return None
    shown = shown_by(obj)
    agrees = shown and shown.paper.mesh.face_count == len(mesh_of(obj).polygons)
    return shown if agrees and shown and len(shown.state.sheet.moves) == len(fold_settings(obj).steps) else None


def active_step(obj: Object) -> int | None:
    settings = fold_settings(obj)
    return settings.active_step if 0 <= settings.active_step < len(settings.steps) else None
