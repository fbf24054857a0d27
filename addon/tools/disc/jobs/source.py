"""Which picture a disc shows: the active image, a sprite of an atlas, a cell of a sheet, or an animation of those."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

import bpy
from bpy.types import Image

from ....core.arrays import Array
from ....core.cache import Cache
from ....core.disc.mapping import Sprite
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats import atlas as atlases
from ....host import images
from ....host.caches import Kept
from ....host.scene import release
from ....host.storage import resolve
from ..data.settings import DiscSettings, disc_scene_settings, disc_settings, is_disc
from . import stand_ins
from .playback import OnPage, Playback, laid_out

_atlases = Kept(lambda: Cache[atlases.Atlas](8))
_alphas = Kept(lambda: Cache[Array](2))
# The depths, in bits, of images without an alpha channel.
NO_ALPHA = (8, 24, 96)


@dataclass(frozen=True)
class Source:
    image: Image | None
    sprite: Sprite
    size: tuple[float, float]  # of the upright image, in the sprite's pixels
    orientation: int = 1  # EXIF's: how the image is stored
    chosen: Image | None = None  # the one that `image` stands in for
    playback: Playback | None = None  # of an animation, whose first cell is the `sprite`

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

    @property
    def has_alpha(self) -> bool:
        return self.image is not None and self.image.alpha_mode != "NONE" and self.image.depth not in NO_ALPHA

    @property
    def moves(self) -> bool:
        return self.image is not None and self.image.source in ("MOVIE", "SEQUENCE")

    def drop_stand_in(self) -> None:
        """Once it is known that no material will show it. The source is then of no more use."""
        if self.image and self.image != self.chosen:
            stand_ins.drop(self.image)

    @cached_property
    def alpha(self) -> Array:
        """Of all of a still image, with row 0 at the top."""
        image = self.image
        assert image is not None
        return _alphas().get(images.state(image), lambda: images.pixels(image)[::-1, :, 3].copy())


def active_image() -> Image | None:
    """The image chosen in the panel, else the one in a visible Image Editor, else the active object's."""
    context = bpy.context
    spaces = [area.spaces.active for window in context.window_manager.windows for area in window.screen.areas]
    shown = [space.image for space in spaces if isinstance(space, bpy.types.SpaceImageEditor)]
    obj = context.view_layer.objects.active
    node = images.image_node(obj and obj.active_material)
    own = node and node.image
    if own and is_disc(obj) and stand_ins.is_untouched(own) and stand_ins.ORIENTATION not in own:
        own = disc_settings(obj).image  # without its background, and not laid out for an animation
    candidates = (disc_scene_settings().image, *shown, own)
    return next((image for image in candidates if image and image.source != "VIEWER"), None)


def forget_pixels() -> None:
    """A file may have changed long before it is reloaded, and been read meanwhile as it was."""
    _alphas().clear()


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
    if settings.animation:
        return _animated_source(settings)
    if settings.atlas:
        return _sprite_source(atlas_of(settings), settings.sprite)
    if not settings.image:
        return Source(None, Sprite(0, 0, 1, 1), (1, 1))
    size = images.size(settings.image)
    image, orientation = stand_ins.for_export(settings.image) if settings.upright else (settings.image, 1)
    size = (size[1], size[0]) if orientation > 4 else size
    return Source(image, _cell(settings, size, settings.cell), size, orientation, settings.image)


def _cell(settings: DiscSettings, size: tuple[float, float], cell: int) -> Sprite:
    columns, rows = settings.columns, settings.rows
    width, height = size
    row, column = divmod(min(cell, columns * rows - 1), columns)
    return Sprite(column * width / columns, row * height / rows, width / columns, height / rows)


def _sprite_source(atlas: atlases.Atlas, name: str) -> Source:
    name = name if name or name in atlas.frames else atlas.default
    image, frame, size = _on_page(atlas, name)
    if not atlas.is_crowded(frame):
        return Source(image, frame.sprite, size, chosen=image)
    own = stand_ins.cut_out(image, frame, name, size)
    return Source(own, replace(frame.sprite, x=0, y=0), frame.sprite.stored_size, chosen=image)


def _on_page(atlas: atlases.Atlas, name: str) -> OnPage:
    frame = atlas.frame(name)
    if isinstance(frame.image, str):
        image = images.load(atlas.image_path(frame.image))
    else:
        image = stand_ins.holding(atlas.path.stem, *frame.image)
    if frame.premultiplied and not image.users and image.alpha_mode != "PREMUL":
        image.alpha_mode = "PREMUL"
    try:
        return image, frame, atlases.fitted(frame, name, images.size(image))[1]
    except FlatworkError:
        release(image)
        raise


def animation_names(settings: DiscSettings) -> list[str]:
    return list(atlas_of(settings).animations if settings.atlas else _runs_of_cells(settings))


def _runs_of_cells(settings: DiscSettings) -> dict[str, range]:
    """Those of a plain sheet. Their names are stored, and so are not translated."""
    columns, rows = settings.columns, settings.rows
    if not settings.image or columns * rows == 1:
        return {}
    by_row = {f"Row {row + 1}": range(row * columns, (row + 1) * columns) for row in range(rows)}
    return {"All": range(columns * rows)} | (by_row if min(columns, rows) > 1 else {})


def _animated_source(settings: DiscSettings) -> Source:
    name = settings.animation
    if settings.atlas:
        atlas = atlas_of(settings)
        sprites = [_on_page(atlas, own) for own in atlas.animation(name)]
    elif settings.image and (cells := _runs_of_cells(settings).get(name)):
        size = images.size(settings.image)
        sprites = [(settings.image, atlases.Frame(_cell(settings, size, cell), "", None), size) for cell in cells]
    else:
        raise FlatworkError(
            Message("There is no animation '{}'. ", name)
            + Message("Choose an atlas that has it, or set Columns and Rows and choose one of the sheet's rows.")
        )
    image, sprite, played = laid_out(name, sprites)
    return Source(image, sprite, images.size(image), chosen=sprites[0][0], playback=played)
