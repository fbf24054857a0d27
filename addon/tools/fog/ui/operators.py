"""The fog tool's operators."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, IntVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ....core.errors import FlatworkError
from ....core.jobs import Job
from ....core.messages import Message
from ....host import scene, views
from ....host.language import OWN_SENSE
from ....host.operators import FRESH, JobOperator, Operator
from ....host.panels import note
from ....host.scene import active_object, by_name, selected_objects
from ....host.storage import check_writable
from ..data.settings import SIGHTS, fog_scene_settings, fog_settings
from ..jobs import covering, display, first_bake, placement
from ..jobs.bake import bake
from ..jobs.placement import plane_of, required_plane
from ..jobs.visibility_keys import key_units

FROM_PLANE: dict[str, Any] = {"description": "For this bake only. By default the plane's setting", "options": FRESH}


class FLATWORK_OT_bake_fog(JobOperator):
    """Bake what the viewers see onto the plane"""

    bl_idname = "flatwork.bake_fog"
    bl_label = "Bake Fog"
    _browsing = False

    plane: StringProperty(name="Plane", description="An object's name. By default the active object", options=FRESH)
    obstacles: StringProperty(name="Obstacles", **FROM_PLANE)
    viewers: StringProperty(
        name="Viewers", description="A collection's name. By default the team's viewers", options=FRESH
    )
    resolution: IntProperty(name="Resolution", **FROM_PLANE)
    blur: FloatProperty(name="Blur", **FROM_PLANE)
    reveal: FloatProperty(name="Reveal", **FROM_PLANE)
    weld: FloatProperty(name="Weld", **FROM_PLANE)
    sight: EnumProperty(name="Sight", items=SIGHTS, **FROM_PLANE, **OWN_SENSE)
    ground: StringProperty(name="Ground", **FROM_PLANE)
    target_height: FloatProperty(name="Target Height", **FROM_PLANE)
    team: IntProperty(name="Team", **FROM_PLANE)
    frames: IntVectorProperty(
        name="Frames", description="The first and last frame of an animation", size=2, options=FRESH
    )
    directory: StringProperty(name="Folder", subtype="DIR_PATH", **FROM_PLANE)
    set_up: BoolProperty(
        name="Set Up",
        description="First add the plane, the obstacles and the viewer, where there are none",
        options=FRESH,
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        plane = bpy.data.objects.get(self.plane)
        homeless = plane and not (bpy.data.filepath or self.directory or fog_settings(plane).directory)
        if homeless and self.given("frames") and not bpy.app.background:
            self._browsing = True
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return super().invoke(context, event)

    def execute(self, context: Context) -> set[str]:
        if not self._browsing:
            return super().execute(context)
        # The file browser would wait for the whole bake. Started anew, it shows its progress and can be cancelled.
        self._browsing = False
        fog_settings(bpy.data.objects[self.plane]).directory = self.directory
        return super().invoke(context, None)  # pyright: ignore[reportArgumentType]

    def draw(self, context: Context) -> None:
        browsing = "The file is not saved, so its frames need a folder."
        note(self.layout, browsing if self._browsing else "The settings are in the Fog panel.")

    def job(self, context: Context) -> Job[str]:
        plane = by_name(bpy.data.objects, self.plane, "object")
        added = ""
        if self.set_up:
            plane, added = first_bake.set_up(context, plane or plane_of(context))
        if (plane := plane or context.object) is None:
            raise FlatworkError("Choose a plane for the fog first.")
        given = self.given(
            "resolution", "blur", "reveal", "weld", "sight", "target_height", "team", "frames", "directory"
        )
        groups = {
            name: by_name(bpy.data.collections, getattr(self, name), "collection") for name in ("obstacles", "viewers")
        }
        fog = yield from bake(plane, ground=by_name(bpy.data.objects, self.ground, "object"), **groups, **given)
        fog_scene_settings().plane = plane
        self.warn(fog.warning)
        hint = " It plays in Material Preview and in renders." if "frames" in given else ""
        return added + Message("{:.0%} explored.", fog_settings(plane).explored_share) + show_fog(plane) + hint


class FLATWORK_OT_hide_until_seen(JobOperator):
    """Key the visibility of the collection's objects over the scene's frames. Keys of your own are never replaced"""

    bl_idname = "flatwork.hide_until_seen"
    bl_label = "Key Visibility"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return (
            None if (plane := plane_of(context)) and fog_settings(plane).units else "Choose a collection to hide first"
        )

    def job(self, context: Context) -> Job[str]:
        kept = yield from key_units(required_plane(context), None, None, None)
        if kept:
            self.warn(Message("Left alone, with visibility keys of their own: '{}'.", ", ".join(o.name for o in kept)))
        return "Keyed the objects to show while they are seen."


def show_fog(plane: Object) -> str:
    """Switch the viewport to a shading that shows a plane's fog, and say so if that was needed."""
    show = views.show_materials if fog_settings(plane).surface == "OBJECTS" else views.show_textures
    return show(bpy.context)


class PlaneOperator(Operator):
    """A subclass has `change`, which gets the panel's plane."""

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if plane_of(context) else "Choose a plane for the fog first"

    def change(self, context: Context, plane: Object) -> str | None:
        raise NotImplementedError

    def run(self, context: Context) -> str | None:
        plane = required_plane(context)
        check_writable(plane, fog_settings(plane))
        message = self.change(context, plane)
        fog_scene_settings().plane = plane
        return message


class FLATWORK_OT_add_obstacles(PlaneOperator):
    """Make the selected objects block sight on this plane"""

    bl_idname = "flatwork.add_obstacles"
    bl_label = "Add Obstacles"

    def change(self, context: Context, plane: Object) -> str:
        objects = [obj for obj in selected_objects(context) if placement.can_block(obj, plane)]
        if not objects:
            raise FlatworkError("Select the meshes, curves or instances that should block sight.")
        placement.add_obstacles(plane, objects)
        return Message("The plane has {} obstacles.", len(fog_settings(plane).obstacles.all_objects))


class FLATWORK_OT_remove_obstacles(PlaneOperator):
    """Let sight pass the selected objects. They stay in the scene"""

    bl_idname = "flatwork.remove_obstacles"
    bl_label = "Remove Obstacles"

    def change(self, context: Context, plane: Object) -> None:
        group = fog_settings(plane).obstacles
        groups = [group, *group.children_recursive] if group else []
        for obj in selected_objects(context):
            if not set(obj.users_collection) - set(groups):
                context.scene.collection.objects.link(obj)
            for holder in set(obj.users_collection) & set(groups):
                holder.objects.unlink(obj)


class FLATWORK_OT_add_viewer(PlaneOperator):
    """Add a viewer at the 3D cursor, with a range and eye height that fit the scene"""

    bl_idname = "flatwork.add_viewer"
    bl_label = "Add Viewer"

    def change(self, context: Context, plane: Object) -> None:
        scene.select_only([placement.add_viewer_at_cursor(plane)])


class FLATWORK_OT_make_camera_viewer(Operator):
    """Make the active camera a viewer that sees what is in its frame"""

    bl_idname = "flatwork.make_camera_viewer"
    bl_label = "Make Viewer"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.object and context.object.type == "CAMERA" else "Select a camera"

    def run(self, context: Context) -> None:
        check_writable(active_object(context))
        placement.make_camera_viewer(active_object(context), placement.plane_of(context))


class FLATWORK_OT_remove_leftover_fog(Operator):
    """Take the fog of deleted planes off the materials"""

    bl_idname = "flatwork.remove_leftover_fog"
    bl_label = "Remove Leftover Fog"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if covering.has_leftovers() else "No material has the fog of a deleted plane"

    def run(self, context: Context) -> None:
        self.warn(covering.remove_leftovers())


class FLATWORK_OT_reset_fog(PlaneOperator):
    """Forget what is explored, and take the fog off the plane until the next bake"""

    bl_idname = "flatwork.reset_fog"
    bl_label = "Reset Fog"

    def change(self, context: Context, plane: Object) -> None:
        self.warn(display.clear(plane))
        settings = fog_settings(plane)
        settings.bake = ""
        settings.warning = ""
        settings.explored_share = 0


CLASSES = (
    FLATWORK_OT_bake_fog,
    FLATWORK_OT_add_obstacles,
    FLATWORK_OT_remove_obstacles,
    FLATWORK_OT_add_viewer,
    FLATWORK_OT_make_camera_viewer,
    FLATWORK_OT_remove_leftover_fog,
    FLATWORK_OT_reset_fog,
    FLATWORK_OT_hide_until_seen,
)
