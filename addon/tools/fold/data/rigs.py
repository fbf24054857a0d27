"""What an armature keeps of the sheet that it plays, so that it can be brought up to date."""

from typing import Annotated, Any, TypeGuard, cast

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ....host.sheets.settings import STRIP, is_folded
from ....host.storage import HIDDEN, templates_property

# After the name of its sheet, in a new rig's.
ENDING = " Rig"


class FoldRig(PropertyGroup):
    version: Annotated[int, IntProperty(description="The format of this data; 0 in a rig of format 1", options=HIDDEN)]
    sheet: Annotated[
        Object | None, PointerProperty(description="Whose steps it plays", type=bpy.types.Object, options=HIDDEN)
    ]
    frames_per_step: Annotated[int, IntProperty(description="As it was last made", default=24, options=HIDDEN)]
    skin_checksum: Annotated[str, StringProperty(description="Of the mesh, to notice hand edits", options=HIDDEN)]
    keys_checksum: Annotated[str, StringProperty(description="Of the bones' keys, likewise", options=HIDDEN)]
    materials: Annotated[
        str, StringProperty(description="The names of those that the skin was given, in JSON", options=HIDDEN)
    ]
    warning: Annotated[str, StringProperty(description="What the last update has set aside", options=HIDDEN)]
    templates: Annotated[str, templates_property()]


def rig_record(rig: Object) -> FoldRig:
    return cast(Any, rig).flatwork_rig


def is_rig(obj: Object | None) -> TypeGuard[Object]:
    return bool(obj and obj.type == "ARMATURE" and (rig_record(obj).version or skin_of(obj)))


def skin_of(rig: Object) -> Object | None:
    return next((child for child in rig.children if _is_skin(child)), None)


def rig_at(obj: Object | None) -> Object | None:
    """The rig that an object is, or is the skin of."""
    if obj and _is_skin(obj):
        return obj.parent
    return obj if is_rig(obj) else None


def sheet_of(rig: Object) -> Object | None:
    """Its sheet, unless that was deleted or applied. A rig of format 1 knows it only by its name."""
    record = rig_record(rig)
    sheet = record.sheet if record.version else bpy.data.objects.get(rig.name.removesuffix(ENDING))
    return sheet if is_folded(sheet) and sheet.users_collection else None


def sheet_at(obj: Object | None) -> Object | None:
    """The folded sheet that an object is, or whose rig or skin it is."""
    if rig := rig_at(obj):
        return sheet_of(rig)
    return obj if is_folded(obj) else None


def rig_of(sheet: Object) -> Object | None:
    """The sheet's rig in this scene. Of several, the last by name, which is the newest."""
    rigs = [obj for obj in bpy.context.scene.objects if is_rig(obj) and sheet_of(obj) == sheet]
    return max(rigs, key=lambda rig: rig.name, default=None)


def _is_skin(obj: Object) -> bool:
    if not obj.parent or obj.parent.type != "ARMATURE" or is_folded(obj):
        return False
    is_deformed = any(getattr(modifier, "object", None) == obj.parent for modifier in obj.modifiers)
    return is_deformed and STRIP in getattr(obj.data, "attributes", ())
