"""A disc's material. Discs whose settings agree share one. One that the user has edited is changed in place."""

from math import ceil

import bpy
from bpy.types import Image, Material, Object

from ....core.cache import Cache
from ....host import images, materials
from ....host.caches import Kept
from ....host.mesh import mesh_of
from ....host.scene import release
from ....host.storage import put_message
from ..data.look import IMAGE, NAME, TAG, Look, label, made_for
from ..data.settings import disc_settings
from . import stand_ins
from .material_nodes import fill_material
from .source import Source, source_of

# An alpha within this of 0 or 1 is that: a byte's rounding, and a little more.
ALPHA_NOISE = 1.5 / 255
# The depths, in bits, of images without an alpha channel.
NO_ALPHA = (8, 24, 96)

# Reading a large image takes too long to repeat while a slider is dragged.
_alpha_modes = Kept(lambda: Cache[str](8))
# The summaries of materials as they are made, by look and image.
_fresh_summaries = Kept(lambda: Cache[object](64))


def needed_alpha(source: Source, tint_alpha: float) -> str:
    """The cheapest alpha mode that shows the picture as it is."""
    image = source.image
    if tint_alpha < 1:
        return "BLEND"
    if image is None or image.alpha_mode == "NONE" or image.depth in NO_ALPHA:
        return "OPAQUE"
    if image.source in ("MOVIE", "SEQUENCE"):  # any frame may be partly transparent
        return "BLEND"
    return _alpha_modes().get((images.state(image), source.layout), lambda: _alpha_of(image, source))


def _alpha_of(image: Image, source: Source) -> str:
    sprite = source.sprite
    left, top, width, height = (value * source.scale for value in (sprite.x, sprite.y, *sprite.stored_size))
    alpha = images.pixels(image)[::-1][int(top) : ceil(top + height), int(left) : ceil(left + width), 3]
    if alpha.min(initial=1) > 1 - ALPHA_NOISE:
        return "OPAQUE"
    return "BLEND" if ((alpha > ALPHA_NOISE) & (alpha < 1 - ALPHA_NOISE)).any() else "CUTOUT"


def assign(obj: Object, image: Image | None, look: Look) -> None:
    """Give the disc this look. A material that Flatwork did not make is left as it is."""
    settings = disc_settings(obj)
    slots = mesh_of(obj).materials
    old = slots[0] if slots else None
    wanted = f"{look.text} {image and image.name}"
    # The user may have given it another disc's material, which stays until a setting asks for a change.
    is_unchanged = settings.look == wanted and bool(images.image_node(old)) == bool(image)
    settings.look = wanted
    if old and (TAG not in old or is_unchanged or (Look.of(old) == look and made_for(old) == image)):
        return

    shown_before = old and made_for(old)
    overruled = ""
    if old and not _is_untouched(old):
        slots[0] = edited = old.copy() if old.library or _is_shown_elsewhere(old, obj) else old
        overruled = _change(edited, image, look)
    elif slots:
        slots[0] = _shared(image, look)
        release(old)
    else:
        slots.append(_shared(image, look))
    put_message(settings, "overruled", overruled)
    if shown_before and shown_before != image:
        stand_ins.drop(shown_before)


def outdated(obj: Object) -> bool:
    """Whether the disc shows a stand-in for a picture that has changed since."""
    slots = mesh_of(obj).materials
    shown = slots[0].get(IMAGE) if slots and slots[0] else None
    return bool(shown) and stand_ins.is_untouched(shown) and source_of(disc_settings(obj)).image != shown


def _shared(image: Image | None, look: Look) -> Material:
    """An untouched material with this look, which is made if there is none."""
    text = look.text
    for material in bpy.data.materials:
        is_alike = material.get(TAG) == text and made_for(material) == image
        if is_alike and not material.library and _is_untouched(material):
            return material
    material = bpy.data.materials.new(bpy.path.display_name_from_filepath(image.name) if image else "Disc")
    fill_material(material, image, look)
    label(material, image, look)
    material[NAME] = material.name
    return material


def _is_untouched(material: Material) -> bool:
    """Whether nothing of the user's would be lost with it."""
    if material.name != material.get(NAME):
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
