"""Images: loading, reading, and packing exact pixels."""

import os
import tempfile
import zlib
from collections.abc import Hashable
from itertools import chain
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Material, ShaderNodeTexImage

from ..core.arrays import Array
from ..core.colour import to_linear
from ..core.errors import FlatworkError
from ..core.messages import Message
from .scene import release
from .storage import portable, resolve

# Kinds of picture that people have, and that some or all versions of Blender do not open.
NOT_READ = (".gif", ".avif", ".heic", ".heif", ".jxl", ".svg", ".pdf", ".ase", ".aseprite", ".kra", ".xcf", ".ico")


def load(path: Path) -> Image:
    """The image in a file. One that is open already is used again."""
    try:
        image = bpy.data.images.load(str(path), check_existing=True)
    except RuntimeError:
        raise FlatworkError(Message("Cannot open the image '{}': it is missing or may not be read.", path)) from None
    try:
        size(image)
    except FlatworkError:
        release(image)
        if path.suffix.lower() in NOT_READ:
            raise FlatworkError(
                Message("Blender cannot read the format of '{}'. Save it as a PNG.", path.name)
            ) from None
        raise
    if not image.users and not image.library and bpy.context.preferences.filepaths.use_relative_paths:
        image.filepath_raw = portable(path)
    return image


def files_shown() -> list[Path]:
    used = (image for image in bpy.data.images if image.users and image.filepath and not image.packed_file)
    return [resolve(image.filepath, image.library) for image in used]


def check_not_shown(path: Path) -> None:
    """Refuse to write over a picture that this file uses."""
    if path.is_file() and path in files_shown():
        raise FlatworkError(Message("'{}' is a picture that this file uses. Choose another name.", path.name))


def stored_size(image: Image) -> tuple[int, int]:
    """Zeros for an image that cannot be read."""
    width, height = cast(Any, image.size)
    return width, height


def size(image: Image) -> tuple[int, int]:
    width, height = stored_size(image)
    if not (width and height) and image.source == "SEQUENCE":
        # A sequence has no size until it is shown, but the file that it was opened by has.
        still: Any = bpy.data.images.new("Still", 1, 1)
        still.source = "FILE"
        still.filepath = bpy.path.abspath(image.filepath, library=image.library)
        width, height = still.size
        bpy.data.images.remove(still)
    if not (width and height):
        raise FlatworkError(
            Message("The image '{}' cannot be read: its file is missing, damaged or not an image.", image.name)
        )
    return width, height


def state(image: Image) -> Hashable:
    """A key that differs whenever the image's pixels may. While it has unsaved changes, that is every time."""
    return object() if image.is_dirty else file_state(image)


def file_state(image: Image) -> Hashable:
    """A value that differs whenever the image's file may."""
    if image.packed_file:
        return image.session_uid, zlib.crc32(image.packed_file.data)
    path = bpy.path.abspath(image.filepath, library=image.library)
    changed = os.path.getmtime(path) if os.path.isfile(path) else None
    return image.session_uid, path, changed, image.generated_type, tuple(cast(Any, image.generated_color))


def pixels(image: Image) -> Array:
    """(H, W, 4) floats as stored, row 0 at the bottom. A sequence that has not been shown yet has none."""
    width, height = stored_size(image)
    values = np.empty((height, width, image.channels or 4), np.float32)
    if values.size:
        image.pixels.foreach_get(values.ravel())
    if values.shape[2] == 4:
        return values
    return np.concatenate([np.broadcast_to(values, (height, width, 3)), np.ones_like(values[..., :1])], axis=2)


def _is_srgb(image: Image) -> bool:
    return str(image.colorspace_settings.name) == "sRGB"


def linear(image: Image, colours: Array) -> Array:
    """Some of an image's stored colours as a shader gets them."""
    return to_linear(colours) if not image.is_float and _is_srgb(image) else colours


def srgb_pixels(image: Image) -> Array:
    """(H, W, 4) floats as an sRGB file with straight alpha would hold them, whatever the image's depth and space."""
    if image.is_float or not _is_srgb(image) or image.alpha_mode == "PREMUL":
        values = _through_standard_view(image)
    else:
        values = pixels(image)
    if image.alpha_mode == "NONE":
        values[..., 3] = 1
    return values


def _through_standard_view(image: Image) -> Array:
    """Blender converts an image's colours only when it saves it as a render."""
    scene: Any = bpy.data.scenes.new("Conversion")
    scene.display_settings.display_device = "sRGB"
    scene.view_settings.view_transform = "Standard"
    scene.render.dither_intensity = 0
    scene.render.image_settings.compression = 0
    try:
        with tempfile.TemporaryDirectory() as folder:
            image.save_render(path := os.path.join(folder, "converted.png"), scene=scene)
            with bpy.data.temp_data() as scratch:
                return pixels(scratch.images.load(path))
    finally:
        bpy.data.scenes.remove(scene)


def packed(name: str, data: bytes, suffix: str, image: Image | None = None, *, colour: bool = True) -> Image:
    """An image that holds the bytes of an image file inside the .blend: `image`, or a new one."""
    if image is None:
        image = bpy.data.images.new(name, 1, 1, alpha=True, is_data=not colour)
    image.pack(data=data, data_len=len(data))  # pyright: ignore[reportArgumentType]
    image.filepath_raw = f"//{bpy.path.clean_name(image.name)}{suffix}"
    image.source = "FILE"
    image.colorspace_settings.is_data = not colour
    image.use_half_precision = False
    load_again(image)
    return image


def load_again(image: Image) -> None:
    """Have an image read its packed file anew, wherever it shows."""
    image.buffers_free()
    image.gl_free()
    image.update_tag()


def image_nodes(material: Material | None) -> list[ShaderNodeTexImage]:
    """Those that have an image."""
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if isinstance(node, ShaderNodeTexImage) and node.image]


def image_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The material's active image texture, else the first that is in use, else the first."""
    nodes = image_nodes(material)
    active = (node for node in nodes if node == material.node_tree.nodes.active)
    in_use = (node for node in nodes if any(output.is_linked for output in node.outputs or ()))
    return next(chain(active, in_use, nodes), None)
