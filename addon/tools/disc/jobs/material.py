"""A disc's material. Discs whose settings agree share one. One that the user has edited is changed in place."""

import bpy
from bpy.types import Image, Material, Object

from ....core.cache import Cache
from ....host import images, materials
from ....host.caches import Kept
from ....host.mesh import mesh_of
from ....host.scene import release
from ....host.storage import put_message
from ..data.look import NAME, TAG, Look, label, made_for
from ..data.settings import disc_settings
from . import stand_ins
from .material_nodes import fill_material

# Of a material without an image, by the setting that keeps its look.
NAMES = {"look": "Disc", "border_look": "Border", "background_look": "Background"}
# The summaries of materials as they are made, by look and image.
_fresh_summaries = Kept(lambda: Cache[object](64))


def assign(obj: Object, image: Image | None, look: Look) -> None:
    """Give the disc's picture this look."""
    _assign(obj, 0, "look", image, look)


def assign_plain(obj: Object, part: str, look: Look | None) -> None:
    """Give the "border" or the "background" its material in a slot of its own, or take that away."""
    settings = disc_settings(obj)
    slots = mesh_of(obj).materials
    slot = getattr(settings, f"{part}_slot")
    if look:
        if not 0 < slot < len(slots):
            setattr(settings, f"{part}_slot", slot := len(slots))
        _assign(obj, slot, f"{part}_look", None, look)
    elif 0 < slot < len(slots) and (old := slots[slot]) and _is_untouched(old):
        slots.pop(index=slot)
        release(old)
        for name in ("border_slot", "background_slot"):
            own = getattr(settings, name)
            setattr(settings, name, 0 if own == slot else own - (own > slot))


def _assign(obj: Object, slot: int, record: str, image: Image | None, look: Look) -> None:
    """A material that Flatwork did not make is left as it is. The setting named `record` keeps what was asked for."""
    settings = disc_settings(obj)
    slots = mesh_of(obj).materials
    old = slots[slot] if slot < len(slots) else None
    wanted = f"{look.text} {image and image.name}"
    # The user may have given it another disc's material, which stays until a setting asks for a change.
    is_unchanged = old and getattr(settings, record) == wanted and (slot or bool(images.image_node(old)) == bool(image))
    setattr(settings, record, wanted)
    if old and (TAG not in old or is_unchanged or (Look.of(old) == look and made_for(old) == image)):
        return

    shown_before = old and made_for(old)
    overruled = ""
    if old and not _is_untouched(old):
        slots[slot] = edited = old.copy() if old.library or _is_shown_elsewhere(old, obj) else old
        overruled = _change(edited, image, look)
    elif slot < len(slots):
        slots[slot] = _shared(image, look, NAMES[record])
        release(old)
    else:
        slots.append(_shared(image, look, NAMES[record]))
    put_message(settings, "overruled", overruled)
    if shown_before and shown_before != image:
        stand_ins.drop(shown_before)


def _shared(image: Image | None, look: Look, plain_name: str) -> Material:
    """An untouched material with this look, which is made if there is none."""
    text = look.text
    for material in bpy.data.materials:
        is_alike = material.get(TAG) == text and made_for(material) == image
        if is_alike and not material.library and _is_untouched(material):
            return material
    material = bpy.data.materials.new(bpy.path.display_name_from_filepath(image.name) if image else plain_name)
    fill_material(material, image, look)
    label(material, image, look)
    material[NAME] = material.name
    return material


def _is_untouched(material: Material) -> bool:
    """Whether nothing of the user's would be lost with it."""
    return material.name == material.get(NAME) and is_as_made(material)


def is_as_made(material: Material) -> bool:
    """Whether it is a disc's, with the very nodes of its look."""
    if TAG not in material:
        return False
    image = made_for(material)
    look = Look.of(material)

    def fresh_summary() -> object:
        with materials.scratch(lambda fresh: fill_material(fresh, image, look)) as fresh:
            return materials.summary(fresh)

    key = look, image and (image.session_uid, image.source, image.filepath)
    return materials.summary(material) == _fresh_summaries().get(key, fresh_summary)


def _is_shown_elsewhere(material: Material, obj: Object) -> bool:
    return any(slot.material == material for other in bpy.data.objects if other != obj for slot in other.material_slots)


def _change(material: Material, image: Image | None, look: Look) -> str:
    """Returns what to tell of a change that a hand edit overruled."""
    with (
        materials.scratch(lambda fresh: fill_material(fresh, made_for(material), Look.of(material))) as before,
        materials.scratch(lambda fresh: fill_material(fresh, image, look)) as after,
    ):
        overruled = materials.merge(material, before, after)
    label(material, image, look)
    return overruled
