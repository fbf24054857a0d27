"""Which picture a disc shows: the active image, a sprite of an atlas, or a cell of a sheet."""

import os
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
from bpy.types import Image

from ...core.disc.mapping import Sprite
from ...core.errors import FlatworkError
from ...formats import atlas as atlases
from ...host import images
from ...host.scene import release
from ...host.storage import resolve
from . import stand_ins


@dataclass(frozen=True)
class Source:
    image: Image | None = field(compare=False)  # so that a remembered source never touches a deleted image
    sprite: Sprite
    size: tuple[float, float]  # of the upright image, in the sprite's pixels
    orientation: int = 1  # EXIF's: how the image is stored
    chosen: Image | None = field(default=None, compare=False)  # the one that `image` stands in for

    @property
    def scale(self) -> float:
        """The image's pixels to one of the sprite's."""
        return max(images.size(self.image)) / max(self.size) if self.image else 1

    @property
    def whole(self) -> bool:
        return self.sprite == Sprite(0, 0, *self.size)


def active_image() -> Image | None:
    """The image chosen in the panel, else the one in a visible Image Editor, else the active object's."""
    context: Any = bpy.context
    areas = [area for window in context.window_manager.windows for area in window.screen.areas]
    shown = [area.spaces.active.image for area in areas if area.type == "IMAGE_EDITOR"]
    obj = context.view_layer.objects.active
    node = images.image_node(obj and obj.active_material)
    candidates = (context.scene.flatwork_disc.image, *shown, node and node.image)
    return next((image for image in candidates if image and image.source != "VIEWER"), None)


def read_atlas(path: Path) -> atlases.Atlas:
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise FlatworkError(f"There is no file '{path}'.") from None
    return _read_atlas(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _read_atlas(path: Path, _state: object) -> atlases.Atlas:
    return atlases.read(path)


def atlas_of(settings: Any) -> atlases.Atlas:
    """Blender keeps an image's path right when a file is appended or saved elsewhere, but not an add-on's.

    So an atlas that is not where it was is looked for near its image.
    """
    places = [stored := resolve(settings.atlas, settings.id_data.library)]
    parts = PureWindowsPath(stored).parts  # a path from Windows has the other slash
    if (image := settings.image) and image.filepath:
        folders = resolve(image.filepath, image.library).parents[:3]
        places += [folder.joinpath(*parts[-depth:]) for folder in folders for depth in (1, 2)]
    return read_atlas(next(filter(os.path.isfile, places), stored))


def source_of(settings: Any) -> Source:
    if settings.atlas:
        return _sprite_source(atlas_of(settings), settings.sprite)
    if not settings.image:
        return Source(None, Sprite(0, 0, 1, 1), (1, 1))
    size = images.size(settings.image)
    image, orientation = stand_ins.untagged(settings.image) if settings.upright else (settings.image, 1)
    width, height = size = (size[1], size[0]) if orientation > 4 else size
    columns, rows = settings.columns, settings.rows
    row, column = divmod(min(settings.cell, columns * rows - 1), columns)
    sprite = Sprite(column * width / columns, row * height / rows, width / columns, height / rows)
    return Source(image, sprite, size, orientation, settings.image)


def _sprite_source(atlas: atlases.Atlas, name: str) -> Source:
    name = name if name or name in atlas.frames else atlas.default
    frame = atlas.frame(name)
    if isinstance(frame.image, str):
        image = images.load(atlas.image_path(frame.image))
    else:
        image = stand_ins.holding(atlas.path.stem, *frame.image)
    try:
        sprite, size = atlases.fitted(frame, name, images.size(image))
    except FlatworkError:
        release(image)
        raise
    if not atlas.is_crowded(frame):
        return Source(image, sprite, size, chosen=image)
    return Source(
        stand_ins.cut_out(image, frame, name, size), replace(sprite, x=0, y=0), sprite.stored_size, chosen=image
    )
