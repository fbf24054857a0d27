"""Making new discs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil, sqrt
from os import PathLike
from typing import Any

import bpy
from bpy.types import Collection, Image, Object

from ....core.checks import LONGEST, choice, colour, number, point, whole
from ....core.disc.outline import MAX_SIDES
from ....core.disc.shape import MAX_SEGMENTS
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats.atlas import is_atlas
from ....host import images, scene
from ....host.caches import Kept
from ....host.storage import portable, quietly, resolve
from ..data.settings import (
    FITS,
    LEAST_RADIUS,
    LEAST_WIDTH,
    MAPPINGS,
    OUTLINES,
    SHAPES,
    TOLERANCE,
    DiscSettings,
    disc_settings,
)
from . import source
from .build import build
from .looks import PLAIN

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tga", ".tif", ".tiff", ".bmp", ".exr")
# From one disc's centre to the next in a grid, in radii.
SPACING = 2.25
# A width may pass its radius by this share, as an operator rounds both to 32 bits.
WIDTH_SLACK = 1e-6


def add_disc(
    image: Image | str | PathLike[str] | None = None,
    *,
    shape: str = "CIRCLE",
    radius: float = 1.0,
    width: float | None = None,
    fill: float | None = None,
    segments: int = 64,
    start_angle: float = 0.0,
    clockwise: bool = False,
    fit: str = "COVER",
    mapping: str = "PLANAR",
    atlas: str | PathLike[str] | None = None,
    sprite: str | None = None,
    name: str | None = None,
    location: Sequence[float] | None = None,
    collection: Collection | None = None,
    outline: str = "ROUND",
    sides: int = 6,
    corner_radius: float = 0.0,
    tolerance: float = TOLERANCE,
    border: float = 0.0,
    thickness: float = 0.0,
    border_color: Sequence[float] | None = None,
    background_color: Sequence[float] | None = None,
    animation: str | None = None,
) -> Object:
    """Add a disc that shows an image, a sprite or an animation, and leave it selected and active.

    `image` may be a file's path; without one the active image is used. `location` defaults to the 3D cursor.
    """
    radius = number("radius", radius, LEAST_RADIUS, LONGEST)
    values: dict[str, Any] = {
        "shape": choice("shape", shape, [item[0] for item in SHAPES]),
        "radius": radius,
        "width": number("width", radius / 4 if width is None else width, LEAST_WIDTH),
        "fill": number("fill", (0.25 if shape == "FAN" else 1) if fill is None else fill, 0, 1),
        "segments": whole("segments", segments, 3, MAX_SEGMENTS),
        "start_angle": number("start_angle", start_angle),
        "clockwise": bool(clockwise),
        "fit": choice("fit", fit, [item[0] for item in FITS]),
        "mapping": choice("mapping", mapping, [item[0] for item in MAPPINGS]),
        "gap": radius / 20,
        "upright": True,
        "outline": choice("outline", outline, [item[0] for item in OUTLINES]),
        "sides": whole("sides", sides, 3, MAX_SIDES),
        "corner_radius": number("corner_radius", corner_radius, 0, LONGEST),
        "tolerance": number("tolerance", tolerance, 0, LONGEST),
        "border": number("border", border, 0, LONGEST),
        "thickness": number("thickness", thickness, 0, LONGEST),
        "animation": str(animation or ""),
    }
    for key, given in (("border_color", border_color), ("background_color", background_color)):
        if given is not None:
            values[key] = colour(key, given)
    if shape == "RING" and values["width"] > radius * (1 + WIDTH_SLACK):
        raise FlatworkError(
            Message("A ring's width ({:.6g}) cannot be more than its radius ({:.6g}).", values["width"], radius)
        )
    if collection is not None and not isinstance(scene.existing("collection", collection), Collection):
        raise FlatworkError(f"collection must be a collection, not {collection!r}.")
    place = bpy.context.scene.cursor.location if location is None else point("location", location).tolist()
    with _without_new_images_if_refused():
        values |= _picture(scene.existing("image", image), atlas, sprite)
        if not (atlas or values["image"]):
            values["tint"] = PLAIN
        shown = values["animation"] or values.get("sprite") or (values["image"] and values["image"].name)
        name = str(name or (bpy.path.display_name_from_filepath(shown) if shown else "") or _plain_name(shape, outline))
        obj = _built(name, values, collection)
    obj.location = place
    scene.select_only([obj])
    return obj


@contextmanager
def _without_new_images_if_refused() -> Iterator[None]:
    known = bpy.data.images[:]
    try:
        yield
    except FlatworkError:
        bpy.data.batch_remove(list(set(bpy.data.images) - set(known)))
        raise


def _plain_name(shape: str, outline: str) -> str:
    by_outline = {"POLYGON": "Polygon", "RECTANGLE": "Card", "ALPHA": "Cut-out"}
    return by_outline.get(outline, "Circle") if shape == "CIRCLE" else shape.title()


@Kept
def _defaults() -> dict[str, Any]:
    properties: Any = DiscSettings.bl_rna.properties
    return {own.identifier: getattr(own, "default", None) for own in properties}


def _built(name: str, values: dict[str, Any], collection: Collection | None) -> Object:
    obj = scene.add_object(name, bpy.data.meshes.new(name), collection)
    settings = disc_settings(obj)
    defaults = _defaults()
    try:
        with quietly():
            for key, value in values.items():
                if value != defaults[key]:  # each one that is set costs a call of its update
                    setattr(settings, key, value)
            build(obj)
    except FlatworkError:
        scene.remove_object(obj)
        raise
    return obj


def add_discs(pictures: Sequence[Any], **settings: Any) -> list[Object]:
    """Add a grid of discs, row by row around `location`, and leave them selected.

    Each picture is an image, an image file, or an atlas, which gives all its sprites. `settings` are those of
    `add_disc`. If one picture is refused, no disc is made.
    """
    if isinstance(pictures, str) or not isinstance(pictures, Iterable):
        raise FlatworkError(f"pictures must be a list of images or paths, not {pictures!r}.")
    wanted = [own for picture in pictures for own in _each_picture(picture)]
    discs = _add_all_or_none(wanted, settings)
    columns = ceil(sqrt(len(discs)))
    for place, disc in enumerate(discs):
        row, column = divmod(place, columns)
        own = disc_settings(disc)
        step = SPACING * (own.radius + own.border * (own.outline == "ALPHA"))
        centre_x, centre_y = (own.radius * share for share in own.frame[2:])
        disc.location.x += (column - (columns - 1) / 2) * step - centre_x
        disc.location.y -= (row - (ceil(len(discs) / columns) - 1) / 2) * step + centre_y
    scene.select_only(discs)
    return discs


def _each_picture(picture: object) -> list[dict[str, Any]]:
    """The arguments of `add_disc` for an image, or for each sprite of an atlas."""
    if not isinstance(picture, Image) and is_atlas(resolve(picture)):
        return [{"atlas": picture, "sprite": name} for name in source.read_atlas(resolve(picture)).frames]
    return [{"image": picture}]


def _add_all_or_none(pictures: list[dict[str, Any]], arguments: dict[str, Any]) -> list[Object]:
    layer = bpy.context.view_layer
    selected = list(filter(None, layer.objects.selected))
    active = layer.objects.active
    known = {*bpy.data.images, *bpy.data.materials}
    discs: list[Object] = []
    try:
        discs.extend(add_disc(**picture, **arguments) for picture in pictures)
    except FlatworkError as error:
        refused = pictures[len(discs)]
        name = refused["sprite"] if "sprite" in refused else getattr(refused["image"], "name", str(refused["image"]))
        for disc in discs:
            scene.remove_object(disc)
        bpy.data.batch_remove(list({*bpy.data.images, *bpy.data.materials} - known))
        scene.select_only(selected)
        layer.objects.active = active
        if name in error.message or len(pictures) == 1:
            raise
        raise FlatworkError(Message("'{}' is refused. ", name) + error.message) from None
    return discs


def _picture(image: object, atlas: object, sprite: str | None) -> dict[str, Any]:
    if atlas:
        path = resolve(atlas)
        frames = source.read_atlas(path).frames
        name = sprite if sprite or sprite in frames else next(iter(frames))
        return {"atlas": portable(path), "sprite": str(name), "image": None}
    if sprite:
        raise FlatworkError(Message("The sprite '{}' needs an atlas to be taken from.", sprite))
    if image is None or isinstance(image, Image):
        return {"image": image or source.active_image()}
    if not isinstance(image, str | PathLike):
        raise FlatworkError(f"image must be an image or the path of one, not {image!r}.")
    if is_atlas(path := resolve(image)):
        raise FlatworkError(Message("'{}' is an atlas, not an image. Give it as the atlas.", path.name))
    return {"image": images.load(path)}
