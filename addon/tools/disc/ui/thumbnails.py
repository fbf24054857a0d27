"""Choosing the active disc's sprite from pictures of all in its atlas."""

from contextlib import suppress
from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, PropertyGroup, UILayout

from ....core.arrays import Array
from ....core.disc import sheet
from ....core.errors import FlatworkError
from ....formats import atlas as atlases
from ....host import images
from ....host.registry import Registry
from ....host.storage import HIDDEN, quietly
from ..data.settings import DiscSettings, disc_settings, is_disc
from ..jobs import stand_ins
from ..jobs.source import atlas_of

SIDE = 96  # pixels
# Blender's popup has no scroll bar, so it shows the page that the disc's sprite is on.
PER_PAGE = 40


class _Thumbnails:
    """Those of one page of one atlas. Blender needs the items of a menu to be kept alive."""

    def __init__(self) -> None:
        self._previews: Any = None
        self._atlas: atlases.Atlas | None = None
        self._page = 0
        self._items: list[tuple[str, str, str, int, int]] = []

    def items(self, atlas: atlases.Atlas, page: int) -> list[tuple[str, str, str, int, int]]:
        if atlas is not self._atlas or page != self._page:
            self.close()
            self._atlas, self._page, self._previews = atlas, page, bpy.utils.previews.new()
            pages: dict[object, Array | None] = {}
            for place, name in list(enumerate(atlas.frames))[page * PER_PAGE : (page + 1) * PER_PAGE]:
                preview = self._previews.new(str(place))
                preview.image_size = (SIDE, SIDE)
                preview.image_pixels_float.foreach_set(thumbnail(atlas, name, pages).ravel())
                self._items.append((str(place), name, "", preview.icon_id, place))
        return self._items

    def close(self) -> None:
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
        self._previews, self._atlas, self._items = None, None, []


_thumbnails = _Thumbnails()


def thumbnail(atlas: atlases.Atlas, name: str, pages: dict[object, Array | None]) -> Array:
    """(SIDE, SIDE, 4) with row 0 at the bottom. It is clear if the sprite cannot be read. `pages` is a cache."""
    result = np.zeros((SIDE, SIDE, 4), np.float32)
    frame = atlas.frames[name]
    if frame.image not in pages:
        pages[frame.image] = _page(atlas, frame)
    if (page := pages[frame.image]) is None:
        return result
    with suppress(FlatworkError):
        _, size = atlases.fitted(frame, name, (page.shape[1], page.shape[0]))
        own = sheet.upright(stand_ins.own_pixels(page, frame, size), frame.sprite)[::-1]
        step = max(own.shape[:2]) / SIDE
        rows, columns = (np.arange(min(step, side) / 2, side, step).astype(np.int64)[:SIDE] for side in own.shape[:2])
        bottom, left = (SIDE - len(rows)) // 2, (SIDE - len(columns)) // 2
        result[bottom : bottom + len(rows), left : left + len(columns)] = own[rows][:, columns]
    result[..., :3] *= result[..., 3:]
    return result


def _page(atlas: atlases.Atlas, frame: atlases.Frame) -> Array | None:
    """With row 0 at the top. A panel may not add an image to the file, so it is opened apart."""
    scratch: Any
    with suppress(FlatworkError, RuntimeError), bpy.data.temp_data() as scratch:
        if isinstance(frame.image, str):
            image = scratch.images.load(str(atlas.image_path(frame.image)))
        else:
            image = images.packed("Page", *frame.image, scratch.images.new("Page", 1, 1))
        pixels = images.pixels(image)[::-1]
        return pixels if pixels.size else None
    return None


def _active() -> tuple[DiscSettings, atlases.Atlas] | None:
    obj = bpy.context.view_layer.objects.active
    with suppress(FlatworkError):
        if is_disc(obj) and disc_settings(obj).atlas:
            return disc_settings(obj), atlas_of(disc_settings(obj))
    return None


def _place(_: object = None) -> int:
    """Of the active disc's sprite in its atlas."""
    if not (active := _active()):
        return 0
    settings, atlas = active
    name = (
        atlas.aliases.get(settings.sprite, settings.sprite) if settings.sprite not in atlas.frames else settings.sprite
    )
    return list(atlas.frames).index(name) if name in atlas.frames else 0


def _choose(_: object, place: int) -> None:
    if active := _active():
        settings, atlas = active
        with quietly():
            settings.animation = ""
        settings.sprite = list(atlas.frames)[place]
        bpy.ops.ed.undo_push(message="Disc Sprite")


def _items(_: object, __: Context | None) -> list[Any]:
    return _thumbnails.items(active[1], _place() // PER_PAGE) if (active := _active()) else []


def _turn_to(chooser: object, page: int) -> None:
    if active := _active():
        _choose(chooser, min(page - 1, (len(active[1].frames) - 1) // PER_PAGE) * PER_PAGE)


class SpriteChooser(PropertyGroup):
    sprite: EnumProperty(
        name="Sprite", description="A frame of the atlas", items=_items, get=_place, set=_choose, options=HIDDEN
    )
    page: bpy.props.IntProperty(
        name="Page",
        description="Of the thumbnails",
        min=1,
        get=lambda _: _place() // PER_PAGE + 1,
        set=_turn_to,
        options=HIDDEN,
    )


def draw(layout: UILayout, context: Context) -> None:
    if active := _active():
        chooser = context.window_manager.flatwork_sprites  # pyright: ignore
        layout.template_icon_view(chooser, "sprite", show_labels=True, scale=4, scale_popup=4)
        if len(active[1].frames) > PER_PAGE:
            layout.prop(chooser, "page")


def register(registry: Registry) -> None:
    registry.classes([SpriteChooser])
    registry.settings(bpy.types.WindowManager, "flatwork_sprites", SpriteChooser)
    registry.on_close(_thumbnails.close)
