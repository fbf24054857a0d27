"""A plane's images and its material: whose they are, and replacing them without losing what was painted."""

import zlib
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Object

from ....core.messages import Message
from ....host import images, scene
from ....host.caches import Kept
from ....host.storage import owner_of, portable
from ..data.settings import FogSettings, fog_settings, has_fog_settings
from .material import TAG

# On a packed image: the checksum of the file that Flatwork put in it.
CHECKSUM = f"{TAG}_checksum"
# During an undo: those checksums as they were before it.
_loaded = Kept(dict[int, str])


def pack(obj: Object, setting: str, name: str, data: bytes, suffix: str = ".png") -> str:
    """Put a file in one of the plane's images. One that has been painted on is set aside, which it tells."""
    image = own(obj, setting)
    note = ""
    if image and _is_painted(image):
        _set_aside(image)
        note = Message("What was painted on the fog is kept in the image '{}'.", image.name)
        image = None
    checksum = f"{zlib.crc32(data):x}"
    if image and image.packed_file and image.get(CHECKSUM) == checksum:
        return note
    image = images.packed(f"{obj.name} {name}", data, suffix, image, colour=setting == "image")
    image[CHECKSUM] = checksum
    setattr(fog_settings(obj), setting, image)
    return note


def before_undo(*_: object) -> None:
    _loaded().update((image.session_uid, image[CHECKSUM]) for image in bpy.data.images if CHECKSUM in image)


def after_undo(*_: object) -> None:
    """Undo brings back an image's packed file, but Blender goes on showing the pixels that it had loaded."""
    for image in bpy.data.images:
        if CHECKSUM in image and _loaded().get(image.session_uid) != image[CHECKSUM] and not image.is_dirty:
            images.load_again(image)


def open_sequence(obj: Object, setting: str, name: str, first_file: Path) -> Image:
    sequence = own(obj, setting) or bpy.data.images.new(f"{obj.name} {name}", 1, 1)
    setattr(fog_settings(obj), setting, sequence)
    sequence.source = "SEQUENCE"
    sequence.filepath = portable(first_file)
    sequence.colorspace_settings.is_data = True
    sequence.reload()
    return sequence


def _is_painted(image: Image) -> bool:
    if not image.packed_file or CHECKSUM not in image:
        return image.is_dirty
    return image.is_dirty or image[CHECKSUM] != f"{zlib.crc32(image.packed_file.data):x}"


def _set_aside(image: Image) -> None:
    if image.is_dirty:
        image.pack()
    image.name = f"{image.name} Painted"
    image.use_fake_user = True


def own(obj: Object, name: str) -> Any:
    """The plane's data-block, unless it came with a duplicate and so is another plane's too."""
    block = getattr(fog_settings(obj), name)
    others = [other for other in bpy.data.objects if other != obj and has_fog_settings(other)]
    shared = block and (block.library or any(getattr(fog_settings(other), name) == block for other in others))
    return None if shared else block


def drop(settings: FogSettings, *names: str) -> None:
    for name in names:
        block = getattr(settings, name)
        if block and name in ("image", "level_maps") and own(owner_of(settings), name) and _is_painted(block):
            _set_aside(block)
        setattr(settings, name, None)
        scene.release(block)
