"""Which picture a disc shows: the active image, a sprite of an atlas, or a cell of a sheet."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import bpy
from bpy.types import Image

from ....core.cache import Cache
from ....core.disc.mapping import Sprite
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats import atlas as atlases
from ....host import images
from ....host.caches import Kept
from ....host.scene import release
from ....host.storage import resolve
from ..data.settings import DiscSettings, disc_scene_settings
from . import stand_ins

_atlases = Kept(lambda: Cache[atlases.Atlas](8))


@dataclass(frozen=True)
class Source:
    image: Image | None
    sprite: Sprite
    size: tuple[float, float]  # of the upright image, in the sprite's pixels
    orientation: int = 1  # EXIF's: how the image is stored
    chosen: Image | None = None  # the one that `image` stands in for

    @property
    def layout(self) -> Hashable:
        """All but the images, as a key that is safe to keep."""
        return self.sprite, self.size, self.orientation

    @property
    def scale(self) -> float:
        """The image's pixels to one of the sprite's."""
        return max(images.size(self.image)) / max(self.size) if self.image else 1

    @property
    def whole(self) -> bool:
        return self.sprite == Sprite(0, 0, *self.size)


def active_image() -> Image | None:
    """The image chosen in the panel, else the one in a visible Image Editor, else the active object's."""
    context = bpy.context
    spaces = [area.spaces.active for window in context.window_manager.windows for area in window.screen.areas]
    shown = [space.image for space in spaces if isinstance(space, bpy.types.SpaceImageEditor)]
    obj = context.view_layer.objects.active
    node = images.image_node(obj and obj.active_material)
    candidates = (disc_scene_settings().image, *shown, node and node.image)
    return next((image for image in candidates if image and image.source != "VIEWER"), None)


def read_atlas(path: Path) -> atlases.Atlas:
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise FlatworkError(Message("There is no file '{}'.", path)) from None
    return _atlases().get((path, status.st_mtime_ns, status.st_size), lambda: atlases.read(path))


def atlas_of(settings: DiscSettings) -> atlases.Atlas:
    """Blender keeps an image's path right when a file is appended or saved elsewhere, but not an add-on's.

    So an atlas that is not where it was is looked for near its image.
    """
    places = [stored := resolve(settings.atlas, settings.id_data.library)]
    parts = PureWindowsPath(stored).parts  # a path from Windows has the other slash
    if (image := settings.image) and image.filepath:
        folders = resolve(image.filepath, image.library).parents[:3]
        places += [folder.joinpath(*parts[-depth:]) for folder in folders for depth in (1, 2)]
    return read_atlas(next(filter(os.path.isfile, places), stored))


def source_of(settings: DiscSettings) -> Source:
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
