"""The operators that take discs out of Blender: as pictures, and with a fill that plays in an engine."""

from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object

from ....core.jobs import Job
from ....core.messages import Message
from ....host import scene
from ....host.imprint import fingerprint
from ....host.operators import FRESH, BrowsingJob, Operator
from ..data.settings import disc_settings, is_disc
from ..jobs import keyed_fill
from ..jobs.rendering import MAX_SIZE, rendering
from ..jobs.rigging import disc_of, rig_fill


class FLATWORK_OT_render_discs(BrowsingJob):
    """Write a transparent PNG of each selected disc, in its true colors. The render settings stay as they are"""

    bl_idname = "flatwork.render_discs"
    bl_label = "Render Tokens"
    bl_options: Any = set()

    directory: StringProperty(name="Folder", description="Where to write", subtype="DIR_PATH", options=FRESH)
    size: IntProperty(
        name="Size", description="Of each square picture", default=512, min=4, max=MAX_SIZE, subtype="PIXEL"
    )

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if any(map(is_disc, scene.selected_objects(context))) else "Select the discs to render"

    def job(self, context: Context) -> Job[str]:
        paths = yield from rendering(list(filter(is_disc, scene.selected_objects(context))), self.directory, self.size)
        return Message("Pictures written to '{}': {}.", paths[0].parent, len(paths))


class FLATWORK_OT_rig_fill(Operator):
    """Put a copy in the disc's place whose keyed fill plays in any glTF viewer, with no shader"""

    bl_idname = "flatwork.rig_fill"
    bl_label = "Rig Fill"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        if not is_disc(context.object):
            return "The active object is not a disc"
        return None if keyed_fill.is_animated(context.object) else "Key the fill first"

    def run(self, context: Context) -> str:
        disc = scene.active_object(context)
        earlier = [obj for obj in context.scene.objects if disc_of(obj) == disc and _is_set_aside(obj)]
        copy = rig_fill(disc)
        for obj in earlier:
            scene.remove_object(obj)
        copy.name = f"{disc.name} Rig"
        _swap(shown=copy, hidden=disc)
        return Message("'{}' now stands in for the disc. Export it as glTF, without Apply Modifiers.", copy.name)


class FLATWORK_OT_edit_rigged_disc(Operator):
    """Show the disc that this copy was made from, and hide the copy until Rig Fill makes it anew"""

    bl_idname = "flatwork.edit_rigged_disc"
    bl_label = "Back to the Disc"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        disc = disc_of(context.object)
        return None if disc and context.view_layer.objects.get(disc.name) == disc else "Its disc is not in this scene"

    def run(self, context: Context) -> None:
        copy = scene.active_object(context)
        if disc := disc_of(copy):
            _swap(shown=disc, hidden=copy)


def _is_set_aside(copy: Object) -> bool:
    """Whether an earlier copy is hidden, and has nothing of the user's that would go with it."""
    return copy.hide_render and not copy.children and disc_settings(copy).fingerprint == fingerprint(copy)


def _swap(shown: Object, hidden: Object) -> None:
    """The one takes the other's place and its children."""
    shown.matrix_basis = hidden.matrix_basis
    for child in hidden.children:
        inverse = child.matrix_parent_inverse.copy()
        child.parent = shown
        child.matrix_parent_inverse = inverse
    for obj in (shown, hidden):
        obj.hide_render = obj == hidden
        obj.hide_set(obj == hidden)
    scene.select_only([shown])


CLASSES = (FLATWORK_OT_render_discs, FLATWORK_OT_rig_fill, FLATWORK_OT_edit_rigged_disc)
