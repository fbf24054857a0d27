"""Showing a bake: its images and its material."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object
from mathutils import Color

from ....core.fog.picture import Knowledge, Palette, compose
from ....core.messages import Message, joined
from ....formats import exr, png
from ....host import changes, images, scene, upgrades
from ....host import mesh as meshes
from ....host.storage import check_writable, message_in, owner_of, portable, put_message
from ..data.settings import FogSettings, fog_settings, has_fog_settings
from ..data.stored_bake import StoredBake
from . import material as materials
from . import surface
from .material import TAG, Showing
from .plane_frame import PlaneFrame

# In the first-seen image, since a shader cannot work with infinity.
NEVER = 1e9
IMAGES = ("image", "first_seen", "sequence", "preview")
# On a packed image: the checksum of the file that Flatwork put in it.
CHECKSUM = f"{TAG}_checksum"
# On the preview: it has the colours from before a change.
STALE = f"{TAG}_stale"


def palette_of(settings: FogSettings, srgb: bool = False) -> Palette:
    """In the file's working colour space, as nodes take colours; or with the primaries of an `srgb` picture."""
    colours = [tuple(getattr(settings, f"{name}_color")) for name in ("unexplored", "explored", "visible")]
    if srgb:
        colours = [(*Color(colour[:3]).from_scene_linear_to_rec709_linear(), colour[3]) for colour in colours]
    return Palette(*colours)


def refresh(obj: Object) -> None:
    """Show the stored bake again, with the plane's present colours."""
    settings = fog_settings(obj)
    check_writable(obj, settings)
    changes.touch()
    if settings.live:
        if settings.preview:
            settings.preview[STALE] = True  # the next redraw draws it again
    elif stored := StoredBake.load(settings):
        put_message(settings, "warning", show(obj, stored) or message_in(settings, "warning"))
    else:
        clear(obj)


def lacks_preview(settings: FogSettings) -> bool:
    return not settings.preview or STALE in settings.preview


def preview(obj: Object, knowledge: Knowledge, top: float) -> None:
    """Show a passing picture in the bake's place. The bake itself stays as it is."""
    settings = fog_settings(obj)
    plane = PlaneFrame.of(obj)
    old = _own(obj, "preview")
    data = png.encode(compose(knowledge.visible, knowledge.explored, palette_of(settings, srgb=True)))
    was = None if old else _showing(settings)
    settings.preview = images.packed(f"{obj.name} Fog Preview", data, ".png", old)
    settings.preview.pop(STALE, None)
    if was:
        _dress(obj, was, Showing(settings.preview))
    surface.carry(obj, plane, top)


def show(obj: Object, stored: StoredBake, first_file: Path | None = None) -> str:
    """Put a bake on its plane. `first_file` is that of a newly written sequence. Returns what to tell of hand edits."""
    settings = fog_settings(obj)
    plane = PlaneFrame.of(obj)
    knowledge = stored.knowledge
    was = _showing(settings)
    data = png.encode(compose(knowledge.visible, knowledge.explored, palette_of(settings, srgb=True)))
    notes = [_pack(obj, "image", f"{obj.name} Fog", data, ".png")]
    if first_file:
        data = exr.encode(np.minimum(knowledge.first_seen, NEVER))
        notes.append(_pack(obj, "first_seen", f"{obj.name} First Seen", data, ".exr"))
        sequence = settings.sequence = _own(obj, "sequence") or bpy.data.images.new(f"{obj.name} Fog Frames", 1, 1)
        sequence.source = "SEQUENCE"
        sequence.filepath = portable(first_file)
        sequence.colorspace_settings.is_data = True
        sequence.reload()
    if stored.frames:
        animated = settings.first_seen, settings.sequence, stored.frames, stored.fade, palette_of(settings)
        notes.append(_dress(obj, was, Showing(settings.image, *animated)))
    else:
        notes.append(_dress(obj, was, Showing(settings.image)))
        _drop(settings, "first_seen", "sequence")
    _drop(settings, "preview")
    with meshes.object_mode(obj):
        surface.carry(obj, plane, stored.top)
    return joined(*notes)


def clear(obj: Object) -> None:
    """Take the fog off a plane. A material that the user has edited is kept for the next bake."""
    settings = fog_settings(obj)
    with meshes.object_mode(obj):
        surface.remove(obj)
    was = _showing(settings)
    if (material := _own(obj, "material")) and (material.users > 1 or not materials.is_untouched(material, was)):
        materials.change(material, was, Showing(None))
    else:
        _drop(settings, "material")
    _drop(settings, *IMAGES)


def _showing(settings: FogSettings) -> Showing:
    """What the plane's material was last made from."""
    material = settings.material
    found = Showing(settings.preview or settings.image, settings.first_seen, settings.sequence)
    if not material:
        return found
    if upgrades.fog_numbers(material, TAG) is None and not settings.preview and (stored := StoredBake.load(settings)):
        return replace(found, frames=stored.frames, fade=stored.fade)
    return found.as_in(material)


def _dress(obj: Object, was: Showing, showing: Showing) -> str:
    settings = fog_settings(obj)
    if not settings.material:
        settings.material = materials.make(f"{obj.name} Fog", showing)
        return ""
    if not _own(obj, "material"):
        settings.material = settings.material.copy()
        settings.material.name = f"{obj.name} Fog"
    return materials.change(settings.material, was, showing)


def _pack(obj: Object, setting: str, name: str, data: bytes, suffix: str) -> str:
    """Put a file in one of the plane's images. One that has been painted on is set aside, which it tells."""
    image = _own(obj, setting)
    note = ""
    if image and _is_painted(image):
        _set_aside(image)
        note = Message("What was painted on the fog is kept in the image '{}'.", image.name)
        image = None
    image = images.packed(name, data, suffix, image, colour=suffix == ".png")
    image[CHECKSUM] = f"{zlib.crc32(data):x}"
    setattr(fog_settings(obj), setting, image)
    return note


def _is_painted(image: Image) -> bool:
    if not image.packed_file or CHECKSUM not in image:
        return image.is_dirty
    return image.is_dirty or image[CHECKSUM] != f"{zlib.crc32(image.packed_file.data):x}"


def _set_aside(image: Image) -> None:
    if image.is_dirty:
        image.pack()
    image.name = f"{image.name} Painted"
    image.use_fake_user = True


def _own(obj: Object, name: str) -> Any:
    """The plane's data-block, unless it came with a duplicate and so is another plane's too."""
    block = getattr(fog_settings(obj), name)
    others = [other for other in bpy.data.objects if other != obj and has_fog_settings(other)]
    shared = block and (block.library or any(getattr(fog_settings(other), name) == block for other in others))
    return None if shared else block


def _drop(settings: FogSettings, *names: str) -> None:
    for name in names:
        block = getattr(settings, name)
        if block and name == "image" and _own(owner_of(settings), name) and _is_painted(block):
            _set_aside(block)
        setattr(settings, name, None)
        scene.release(block)
