"""Turning a disc's settings into its mesh and material."""

from contextlib import suppress
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...core.checks import number
from ...core.disc import mapping, mesh, shape
from ...core.errors import FlatworkError
from ...core.fitting import ROUNDING
from ...host import mesh as meshes
from ...host.imprint import Imprint, fingerprint, has_more_than
from ...host.mesh import Attribute
from ...host.sheets import is_folded, laid_flat
from ...host.storage import FORMAT, check_writable, quietly
from . import keyed, material
from .source import Source, source_of

EDITED = "The mesh was edited by hand, so the settings no longer rebuild it."
# The tint of a disc that is made without an image. It goes when the disc gets one.
PLAIN = (0.0625, 0.375, 0.875, 1.0)
ATTRIBUTES = (keyed.UV_MAP, keyed.SWEEP_MAP, keyed.CORNER, keyed.ARC)
# The same mesh, written again, has the same one.
_fingerprints: WeakKeyDictionary[mesh.DiscMesh, str] = WeakKeyDictionary()


def is_disc(obj: Any) -> bool:
    return bool(obj and obj.type == "MESH" and obj.is_property_set("flatwork_disc") and obj.flatwork_disc.version)


def edited(obj: Any) -> bool:
    built = obj.flatwork_disc.fingerprint
    return bool(built) and (built != fingerprint(obj) or has_more_than(obj.data, ATTRIBUTES))


def take_image(obj: Any) -> None:
    """Follow a new image. A disc of format 1 keeps its photo as it showed it until then."""
    if is_disc(obj):
        check_writable(obj, obj.flatwork_disc)
        obj.flatwork_disc.upright = True
        rebuild(obj)


def follow_scale(obj: Any) -> None:
    """After Apply Scale, take the new size into the settings, if that is all that has happened to the mesh."""
    if not is_disc(obj) or obj.data.is_editmode or (is_folded(obj) and obj.flatwork_fold.editing_flat):
        return
    settings = obj.flatwork_disc
    flat = obj.flatwork_fold.source if is_folded(obj) else obj.data
    imprint = Imprint(obj, flat)
    now = meshes.positions(flat)
    if imprint.fingerprint(now) == settings.fingerprint or has_more_than(flat, ATTRIBUTES) or not len(now):
        return
    with suppress(FlatworkError), quietly():  # the panel then offers Apply and Discard Edits
        check_writable(obj, settings)
        fill = None if keyed.modifier_of(obj) else settings.fill
        built = _geometry(_shape(settings), fill, _picture(settings, source_of(settings)))[1].polygons.vertices
        if imprint.fingerprint(built.astype(np.float32)) != settings.fingerprint:
            return
        growth = float(np.abs(now).max() / np.abs(built).max())
        if np.abs(now - growth * built).max() <= ROUNDING * np.abs(now).max():
            for name in ("radius", "width", "gap"):
                setattr(settings, name, growth * getattr(settings, name))
            rebuild(obj, discard_edits=True)


def refill(obj: Any) -> None:
    """Follow a new fill. A keyed one is played by the modifier and leaves the mesh alone."""
    if not (is_disc(obj) and keyed.modifier_of(obj) and keyed.is_animated(obj)):
        rebuild(obj)


def rebuild(obj: Any, discard_edits: bool = False) -> None:
    if not is_disc(obj):
        return
    settings = obj.flatwork_disc
    check_writable(obj, settings)
    if is_folded(obj) and keyed.is_animated(obj):
        raise FlatworkError("A keyed fill would lay the folded disc flat again. Clear those keys.")
    before = settings.fingerprint
    try:
        with meshes.object_mode(obj), laid_flat(obj):
            if not discard_edits and edited(obj):
                raise FlatworkError(EDITED)
            build(obj)
    except FlatworkError:
        settings.fingerprint = before
        raise


def build(obj: Any) -> None:
    """Write the disc, whatever its mesh now holds. A refusal comes before any change."""
    settings = obj.flatwork_disc
    for name in ("radius", "width", "fill", "start_angle", "gap", "zoom", "rotation"):
        number(name, getattr(settings, name))
    for value in (*settings.pan, *settings.tint):
        number("pan and tint", value)
    form, source = _shape(settings), source_of(settings)
    picture = _picture(settings, source)
    animated = keyed.is_animated(obj)
    faces, disc = _geometry(form, None if animated else settings.fill, picture)

    window = None
    if animated and picture.bounded and mesh.overhang(mapping.apply(np.linalg.inv(picture.to_image), disc.uv)):
        limits = mapping.apply(picture.to_image, np.array([[0.0, 0], [1, 1]]))
        window = (*limits.min(axis=0).tolist(), *limits.max(axis=0).tolist())
    alpha_mode = (
        material.needed_alpha(source, settings.tint[3]) if settings.alpha_mode == "AUTO" else settings.alpha_mode
    )
    repeats = picture.polar and source.whole and settings.repeat > 1
    if source.image and tuple(settings.tint) == PLAIN:
        settings.tint = (1, 1, 1, 1)
    look = material.Look(tuple(settings.tint), settings.shading, alpha_mode, settings.filtering, repeats, window)

    _write(obj, disc)
    material.assign(obj, source.image, look)
    if animated:
        keyed.attach(obj, form, faces, picture)
    else:
        keyed.detach(obj)
    settings.image = source.chosen
    settings.version = FORMAT
    settings.problem = ""
    if animated or obj.vertex_groups:
        settings.fingerprint = fingerprint(obj)
    else:
        settings.fingerprint = _fingerprints[disc] = _fingerprints.get(disc) or fingerprint(obj)


@lru_cache(maxsize=4)
def _geometry(form: shape.Shape, fill: float | None, picture: mesh.Picture) -> tuple[shape.Corners, mesh.DiscMesh]:
    """Without a fill, the whole disc for a keyed one. Discs come in runs of the same, so the last few are kept."""
    faces = shape.corners(form, 1 if fill is None else fill)
    return faces, mesh.whole(form, faces, picture) if fill is None else mesh.still(form, faces, fill, picture)


def _shape(settings: Any) -> shape.Shape:
    inner = max(settings.radius - settings.width, 0.0) if settings.shape == "RING" else 0.0
    ring = (settings.parts, settings.gap, settings.round_caps) if inner else ()
    return shape.Shape(settings.radius, inner, settings.segments, settings.start_angle, settings.clockwise, *ring)


def _picture(settings: Any, source: Source) -> mesh.Picture:
    polar = settings.mapping == "POLAR"
    if polar and settings.repeat > 1 and not source.whole:
        raise FlatworkError("Only a whole image can repeat, not a sprite. Set Repeat to 1.")
    pan = (settings.pan[0], settings.pan[1])
    placement = mapping.Placement(
        settings.mapping, settings.fit, pan, settings.zoom, settings.rotation, settings.repeat
    )
    # Linear filtering reaches half a pixel, which at a sprite's border is into its neighbour.
    inset = 0.0 if source.whole or settings.filtering == "NEAREST" else 0.5
    inset = inset and inset / source.scale
    bounded = source.image is not None and not (polar and source.whole)
    return _maps(placement, source.sprite, source.size, source.orientation, settings.radius, inset, bounded)


@lru_cache(maxsize=4)
def _maps(
    placement: mapping.Placement,
    sprite: mapping.Sprite,
    size: tuple[float, float],
    orientation: int,
    radius: float,
    inset: float,
    bounded: bool,
) -> mesh.Picture:
    to_sprite = mapping.to_sprite(placement, sprite, radius)
    to_image = mapping.to_image(sprite, size, inset, orientation)
    return mesh.Picture(to_sprite, to_image, placement.mapping == "POLAR", bounded)


def _write(obj: Any, disc: mesh.DiscMesh) -> None:
    chosen = meshes.chosen_uv_maps(obj.data)
    data = meshes.rewrite(obj, disc.polygons)
    meshes.put(data, keyed.UV_MAP, Attribute("CORNER", "FLOAT2", disc.uv))
    meshes.put(data, keyed.SWEEP_MAP, Attribute("CORNER", "FLOAT2", disc.sweep))
    data.uv_layers.active_index = 0
    data.uv_layers[0].active_render = True
    meshes.choose_uv_maps(data, chosen)
