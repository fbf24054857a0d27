"""One example scene a tool, built through `api`, and the operator that adds one to the open scene."""

from bpy.props import EnumProperty
from bpy.types import Context
from mathutils import Vector

from ..core.messages import Message
from ..host import scene, views
from ..host.evaluated import CONVERTIBLE
from ..host.operators import Operator
from ..host.registry import Registry
from . import disc, fog, fold, pick
from .stage import building_in

BUILDERS = {"disc": disc.build, "fold": fold.build, "pick": pick.build, "fog": fog.build}
# Every example fits within this distance of its origin.
REACH = 9
_registry = Registry()


class FLATWORK_OT_add_example(Operator):
    """Add this tool's example to the scene, in a collection of its own, beside what is there"""

    bl_idname = "flatwork.add_example"
    bl_label = "Add Example"

    tool: EnumProperty(
        name="Tool", description="Whose example", items=[(name.upper(), name.title(), "") for name in BUILDERS]
    )

    def run(self, context: Context) -> str:
        scene.select_only([])
        things = [obj for obj in context.visible_objects or () if obj.type in CONVERTIBLE]
        edges = [(obj.matrix_world @ Vector(corner)).x for obj in things for corner in obj.bound_box]
        with building_in(f"{self.tool.title()} Example") as collection:
            chief = BUILDERS[self.tool.lower()]()
        for obj in collection.all_objects:
            if edges and not obj.parent:
                obj.location.x += max(edges) + REACH
        scene.select_only([obj for obj in collection.all_objects if not obj.hide_select])
        if views.in_viewport(context):
            views.frame_selected(context.area)
        scene.select_only([chief])
        show = views.show_materials if self.tool == "FOG" else views.show_textures
        return Message("Added '{}'.", collection.name) + show(context)


def register() -> None:
    _registry.classes([FLATWORK_OT_add_example])


def unregister() -> None:
    _registry.close()
