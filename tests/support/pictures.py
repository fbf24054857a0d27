"""Small picture files, made here so that their right answers are known."""

import struct

import bpy
import numpy as np

from flatwork.formats import png

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
# What the EXIF standard says a camera stored, for an upright picture whose first row is its top.
STORED = {
    1: lambda upright: upright,
    2: lambda upright: upright[:, ::-1],
    3: lambda upright: upright[::-1, ::-1],
    4: lambda upright: upright[::-1],
    5: lambda upright: upright.swapaxes(0, 1),
    6: lambda upright: np.rot90(upright),
    7: lambda upright: upright[::-1, ::-1].swapaxes(0, 1),
    8: lambda upright: np.rot90(upright, -1),
}


def quarters(width=32, height=64):
    """(H, W, 3) bytes with the first row at the top: red and green above blue and yellow."""
    return np.uint8([[RED, GREEN], [BLUE, YELLOW]]).repeat(height // 2, axis=0).repeat(width // 2, axis=1)


def write_png(path, pixels):
    """The first row of `pixels` is the top."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png.encode(pixels[::-1]))
    return path


def write_photo(path, upright, orientation, order=">"):
    """A JPEG as a camera writes it: the pixels as the sensor lay, and a tag that says how to turn them."""
    stored = STORED[orientation](upright)
    image = bpy.data.images.new("Photo", stored.shape[1], stored.shape[0])
    image.pixels.foreach_set(np.dstack([stored[::-1] / 255, np.ones(stored.shape[:2])]).astype(np.float32).ravel())
    image.file_format = "JPEG"
    image.save(filepath=str(path), quality=100)
    bpy.data.images.remove(image)
    tiff = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 274, 3, 1, orientation, 0, 0)
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xe1" + struct.pack(">H", len(tiff) + 8) + b"Exif\0\0" + tiff + data[2:])
    return path
