"""Showing a bake: its images and its material."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Color

from ...core.fog.picture import Knowledge, Palette, compose
from ...formats import exr, png
from ...host import changes, images, scene
from ...host import mesh as meshes
from ...host.storage import check_writable, portable
from . import material as materials
from . import surface
from .material import TAG, Showing
from .plane import Plane
from .record import Record

# In the first-seen image, since a shader cannot work with infinity.
NEVER = 1e9
IMAGES = ("image", "first_seen", "sequence", "preview")
# On a packed image: the checksum of the file that Flatwork put in it.
CHECKSUM = f"{TAG}_checksum"
# On the preview: it has the colours from before a change.
STALE = f"{TAG}_stale"


def palette_of(settings: Any, srgb: bool = False) -> Palette:
    """In the file's working colour space, as nodes take colours; or with the primaries of an `srgb` picture."""
    colours = [tuple(getattr(settings, f"{name}_color")) for name in ("unexplored", "explored", "visible")]
    if srgb:
        colours = [(*Color(colour[:3]).from_scene_linear_to_rec709_linear(), colour[3]) for colour in colours]
    return Palette(*colours)


def refresh(obj: Any) -> None:
    """Show the stored bake again, with the plane's present colours."""
    settings = obj.flatwork_fog
    check_writable(obj, settings)
    changes.touch()
    if settings.live:
        if settings.preview:
            settings.preview[STALE] = True  # the next redraw draws it again
    elif record := Record.load(settings):
        settings.warning = show(obj, record) or settings.warning
    else:
        clear(obj)


def lacks_preview(settings: Any) -> bool:
    return not settings.preview or STALE in settings.preview


def preview(obj: Any, knowledge: Knowledge, top: float) -> None:
    """Show a passing picture in the bake's place. The bake itself stays as it is."""
    settings = obj.flatwork_fog
    plane = Plane.of(obj)
    old = _own(obj, "preview")
    data = png.encode(compose(knowledge.visible, knowledge.explored, palette_of(settings, srgb=True)))
    was = None if old else _showing(settings)
    settings.preview = images.packed(f"{obj.name} Fog Preview", data, ".png", old)
    settings.preview.pop(STALE, None)
    if was:
        _dress(obj, was, Showing(settings.preview))
    surface.carry(obj, plane, top)


def show(obj: Any, record: Record, first_file: Path | None = None) -> str:
    """Put a bake on its plane. `first_file` is that of a newly written sequence. Returns what to tell of hand edits."""
    settings = obj.flatwork_fog
    plane = Plane.of(obj)
    knowledge = record.knowledge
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
    if record.frames:
        animated = settings.first_seen, settings.sequence, record.frames, record.fade, palette_of(settings)
        notes.append(_dress(obj, was, Showing(settings.image, *animated)))
    else:
        notes.append(_dress(obj, was, Showing(settings.image)))
        _drop(settings, "first_seen", "sequence")
    _drop(settings, "preview")
    with meshes.object_mode(obj):
        surface.carry(obj, plane, record.top)
    return " ".join(filter(None, notes))


def clear(obj: Any) -> None:
    """Take the fog off a plane. A material that the user has edited is kept for the next bake."""
    settings = obj.flatwork_fog
    with meshes.object_mode(obj):
        surface.remove(obj)
    was = _showing(settings)
    if (material := _own(obj, "material")) and (material.users > 1 or not materials.is_untouched(material, was)):
        materials.change(material, was, Showing(None))
    else:
        _drop(settings, "material")
    _drop(settings, *IMAGES)


def _showing(settings: Any) -> Showing:
    """What the plane's material was last made from."""
    material = settings.material
    found = Showing(settings.preview or settings.image, settings.first_seen, settings.sequence)
    if not material:
        return found
    if not isinstance(material.get(TAG), str) and not settings.preview and (record := Record.load(settings)):
        return replace(found, frames=record.frames, fade=record.fade)
    return found.as_in(material)


def _dress(obj: Any, was: Showing, showing: Showing) -> str:
    settings = obj.flatwork_fog
    if not settings.material:
        settings.material = materials.make(f"{obj.name} Fog", showing)
        return ""
    if not _own(obj, "material"):
        settings.material = settings.material.copy()
        settings.material.name = f"{obj.name} Fog"
    return materials.change(settings.material, was, showing)


def _pack(obj: Any, setting: str, name: str, data: bytes, suffix: str) -> str:
    """Put a file in one of the plane's images. One that has been painted on is set aside, which it tells."""
    image = _own(obj, setting)
    note = ""
    if image and _is_painted(image):
        _set_aside(image)
        image, note = None, f"What was painted on the fog is kept in the image '{image.name}'."
    image = images.packed(name, data, suffix, image, colour=suffix == ".png")
    image[CHECKSUM] = f"{zlib.crc32(data):x}"
    setattr(obj.flatwork_fog, setting, image)
    return note


def _is_painted(image: Any) -> bool:
    if not image.packed_file or CHECKSUM not in image:
        return image.is_dirty
    return image.is_dirty or image[CHECKSUM] != f"{zlib.crc32(image.packed_file.data):x}"


def _set_aside(image: Any) -> None:
    if image.is_dirty:
        image.pack()
    image.name = f"{image.name} Painted"
    image.use_fake_user = True


def _own(obj: Any, name: str) -> Any:
    """The plane's data-block, unless it came with a duplicate and so is another plane's too."""
    block = getattr(obj.flatwork_fog, name)
    others: list[Any] = [other for other in bpy.data.objects if other != obj and other.is_property_set("flatwork_fog")]
    shared = block and (block.library or any(getattr(other.flatwork_fog, name) == block for other in others))
    return None if shared else block


def _drop(settings: Any, *names: str) -> None:
    for name in names:
        block = getattr(settings, name)
        if block and name == "image" and _own(settings.id_data, name) and _is_painted(block):
            _set_aside(block)
        setattr(settings, name, None)
        scene.release(block)
