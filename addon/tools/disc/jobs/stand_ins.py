"""Packed images that a disc shows in place of the one that was chosen, where that would show something wrong."""

import zlib
from collections.abc import Callable, Hashable

import bpy
import numpy as np
from bpy.types import Image

from ....core import colour
from ....core.arrays import Array
from ....core.cache import Cache
from ....core.disc.sheet import stored_pixels
from ....core.errors import FlatworkError
from ....core.grid import Grid, Outlines
from ....core.messages import Message
from ....formats import files, jpeg, png
from ....formats.atlas import Frame
from ....host import images
from ....host.caches import Kept
from ....host.scene import release
from ....host.storage import resolve

# On a stand-in: the checksum of its file, by which it is found again; and the EXIF orientation of its pixels.
CHECKSUM = "flatwork_checksum"
ORIENTATION = "flatwork_orientation"
# On a photo's copy: the colour space that it last took from the photo.
SPACE = "flatwork_colour_space"

_photos = Kept(lambda: Cache[tuple[int, bytes]](2))
_pages = Kept(lambda: Cache[Array](2))
_files = Kept(lambda: Cache[bytes](8))


def holding(name: str, data: bytes, suffix: str) -> Image:
    """The one packed image of a file's bytes."""
    checksum = _checksum(data)
    if found := next((image for image in bpy.data.images if image.get(CHECKSUM) == checksum), None):
        return found
    image = images.packed(name, data, suffix)
    image[CHECKSUM] = checksum
    if not all(images.stored_size(image)):
        release(image)
        raise FlatworkError(
            Message("The image '{}' cannot be read: its file is missing, damaged or not an image.", name)
        )
    return image


def drop(image: Image) -> None:
    """Delete a stand-in that nothing shows any more. One that has been painted on stays in the file."""
    if is_untouched(image):
        release(image)
    elif CHECKSUM in image and not image.users and not image.library:
        image.use_fake_user = True


def is_untouched(image: Image) -> bool:
    """Whether an image is a stand-in that holds what it was made with."""
    if CHECKSUM not in image or image.is_dirty or not image.packed_file:
        return False
    return _checksum(image.packed_file.data) == image[CHECKSUM]


def _checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):x}"


def state(image: Image) -> Hashable:
    """A key that differs whenever the image's colours may. A stand-in that is made again has the same."""
    content = image[CHECKSUM] if is_untouched(image) else images.state(image)
    return content, image.colorspace_settings.name, image.alpha_mode


def page_of(image: Image) -> Array:
    """(H, W, 4) sRGB bytes, with row 0 at the top."""
    return _pages().get(state(image), lambda: np.rint(255 * images.srgb_pixels(image)[::-1]).astype(np.uint8))


def for_export(image: Image) -> tuple[Image, int]:
    """A photo's image, and the orientation that its UVs must make up for.

    Blender ignores the EXIF tag and browsers obey it, so an export needs a copy without. Its pixels stay the same. A
    photo in CMYK, which glTF does not allow, is copied as a PNG.
    """
    if ORIENTATION in image or image.source != "FILE" or image.file_format != "JPEG":
        return image, image.get(ORIENTATION, 1)
    orientation, data = _photos().get(images.file_state(image), lambda: jpeg.orientation(_file_of(image)))
    is_cmyk = jpeg.is_cmyk(data)
    if (orientation == 1 and not is_cmyk) or image.is_dirty:  # exporters write unsaved pixels anew, with no tag
        return image, orientation
    if is_cmyk:
        copy = _worked_out(f"{image.name} RGB", state(image), lambda: page_of(image)[..., :3])
        copy[ORIENTATION] = orientation
        return copy, orientation
    copy = holding(f"{image.name} Untagged", data, ".jpg")
    if ORIENTATION not in copy:
        copy[ORIENTATION] = orientation
        copy.filepath_raw = image.filepath_raw  # for exports that name the file
    if copy.get(SPACE) != (space := image.colorspace_settings.name) and not copy.is_dirty:
        copy[SPACE] = copy.colorspace_settings.name = space
    return copy, orientation


def cut_out(image: Image, frame: Frame, name: str, page: tuple[float, float]) -> Image:
    """A sprite's own rectangle of its atlas, clear wherever it is outside the sprite's polygon."""
    return _worked_out(name, (state(image), frame, page), lambda: own_pixels(page_of(image), frame, page))


def backed(image: Image, tint: tuple[float, ...], behind: tuple[float, ...]) -> Image:
    """A tinted picture on its background. Solid shading and exports show that, as they would not a mix of nodes."""

    def pixels() -> Array:
        return colour.backed(page_of(image), np.array(tint), np.array(behind))[..., : 3 if behind[3] == 1 else 4]

    return _worked_out(
        f"{bpy.path.display_name_from_filepath(image.name)} Backed", (state(image), tint, behind), pixels
    )


def _worked_out(name: str, key: Hashable, pixels: Callable[[], Array]) -> Image:
    return holding(name, _files().get(key, lambda: png.encode(pixels()[::-1])), ".png")


def _file_of(image: Image) -> bytes:
    return bytes(image.packed_file.data) if image.packed_file else files.read(resolve(image.filepath, image.library))


def own_pixels(pixels: Array, frame: Frame, page: tuple[float, float]) -> Array:
    """A sprite as it is stored, without what is outside its polygon if it has one."""
    scale = pixels.shape[1] / page[0]
    own = stored_pixels(pixels, frame.sprite, scale) * np.uint8(not frame.is_blank)
    if frame.triangles:
        corner = np.rint(scale * np.array([frame.sprite.x, frame.sprite.y]))
        centres = (np.indices(own.shape[:2])[::-1].reshape(2, -1).T + corner + 0.5) / scale
        outside = Grid(Outlines.from_corners(np.array(frame.triangles, float))).highest(centres) < 0
        own[outside.reshape(own.shape[:2])] = 0
    return own
