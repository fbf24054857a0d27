"""Turning a disc's settings into its mesh and material."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ....core.cache import Cache
from ....core.checks import number
from ....core.disc import mapping, mesh, shape
from ....core.errors import FlatworkError
from ....core.fitting import ROUNDING
from ....host import mesh as meshes
from ....host.caches import Kept
from ....host.imprint import Imprint, fingerprint, has_more_than
from ....host.mesh import Attribute, mesh_of
from ....host.sheets import applied
from ....host.sheets.flat import laid_flat
from ....host.sheets.settings import fold_settings, is_folded, source_mesh
from ....host.storage import check_writable, quietly
from ....host.upgrades import FORMAT
from ..data.look import Look
from ..data.settings import DiscSettings, disc_settings, is_disc
from . import fill_nodes, keyed_fill, material
from .source import Source, source_of

EDITED = "The mesh was edited by hand, so the settings no longer rebuild it."
# The tint of a disc that is made without an image. It goes when the disc gets one.
PLAIN = (0.0625, 0.375, 0.875, 1.0)
ATTRIBUTES = (fill_nodes.UV_MAP, fill_nodes.SWEEP_MAP, fill_nodes.CORNER, fill_nodes.ARC)
# Linear filtering reaches this many pixels, which at a sprite's border is into its neighbour.
FILTER_REACH = 0.5


@dataclass(eq=False)
class _Geometry:
    faces: shape.Corners
    disc: mesh.DiscMesh
    fingerprint: str = ""  # the same mesh, written again, has the same one


# Discs come in runs of the same, so the last few of each are kept.
_geometries = Kept(lambda: Cache[_Geometry](4))
_pictures = Kept(lambda: Cache[mesh.Picture](4))


def edited(obj: Object) -> bool:
    built = disc_settings(obj).fingerprint
    return bool(built) and (built != fingerprint(obj) or has_more_than(mesh_of(obj), ATTRIBUTES))


def take_image(obj: Object) -> None:
    """Follow a new image. A disc of format 1 keeps its photo as it showed it until then."""
    if is_disc(obj):
        check_writable(obj, disc_settings(obj))
        disc_settings(obj).upright = True
        rebuild(obj)


def follow_scale(obj: Object) -> None:
    """After Apply Scale, take the new size into the settings, if that is all that has happened to the mesh."""
    if not is_disc(obj) or mesh_of(obj).is_editmode or (is_folded(obj) and fold_settings(obj).editing_flat):
        return
    applied.follow(obj)  # a folded disc's flat mesh takes the scale first
    settings = disc_settings(obj)
    with suppress(FlatworkError), quietly():  # the panel then offers Apply and Discard Edits
        check_writable(obj, settings)
        if growth := _growth(obj, settings):
            settings.radius *= growth
            settings.width *= growth
            settings.gap *= growth
            rebuild(obj, discard_edits=True)


def _growth(obj: Object, settings: DiscSettings) -> float | None:
    """By how much the mesh has been scaled since it was built, if nothing else has changed."""
    flat = source_mesh(obj) if is_folded(obj) else mesh_of(obj)
    imprint = Imprint(obj, flat)
    now = meshes.positions(flat)
    if imprint.fingerprint(now) == settings.fingerprint or has_more_than(flat, ATTRIBUTES) or not len(now):
        return None
    fill = None if keyed_fill.modifier_of(obj) else settings.fill
    built = _geometry(_shape(settings), fill, _picture(settings, source_of(settings))).disc.polygons.vertices
    if imprint.fingerprint(built.astype(np.float32)) != settings.fingerprint:
        return None
    growth = float(np.abs(now).max() / np.abs(built).max())
    return growth if np.abs(now - growth * built).max() <= ROUNDING * np.abs(now).max() else None


def refill(obj: Object) -> None:
    """Follow a new fill. A keyed one is played by the modifier and leaves the mesh alone."""
    if not (is_disc(obj) and keyed_fill.modifier_of(obj) and keyed_fill.is_animated(obj)):
        rebuild(obj)


def rebuild(obj: Object, discard_edits: bool = False) -> None:
    if not is_disc(obj):
        return
    settings = disc_settings(obj)
    check_writable(obj, settings)
    if is_folded(obj) and keyed_fill.is_animated(obj):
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


def build(obj: Object) -> None:
    """Write the disc, whatever its mesh now holds. A refusal comes before any change."""
    settings = disc_settings(obj)
    for name in ("radius", "width", "fill", "start_angle", "gap", "zoom", "rotation"):
        number(name, getattr(settings, name))
    for value in (*settings.pan, *settings.tint):
        number("pan and tint", value)
    form = _shape(settings)
    source = source_of(settings)
    picture = _picture(settings, source)
    animated = keyed_fill.is_animated(obj)
    geometry = _geometry(form, None if animated else settings.fill, picture)
    look = _look(settings, source, picture, _window(picture, geometry.disc) if animated else None)

    _write(obj, geometry.disc)
    material.assign(obj, source.image, look)
    if animated:
        keyed_fill.attach(obj, form, geometry.faces, picture)
    else:
        keyed_fill.detach(obj)
    settings.image = source.chosen
    settings.version = FORMAT
    settings.problem = ""
    if animated or obj.vertex_groups:
        settings.fingerprint = fingerprint(obj)
    else:
        settings.fingerprint = geometry.fingerprint = geometry.fingerprint or fingerprint(obj)


def _window(picture: mesh.Picture, whole: mesh.DiscMesh) -> tuple[float, ...] | None:
    """The picture's limits, if a whole disc reaches past them. A keyed fill's mesh cannot be cut off there."""
    if not picture.bounded or not mesh.overhang(mapping.apply(np.linalg.inv(picture.to_image), whole.uv)):
        return None
    limits = mapping.apply(picture.to_image, np.array([[0.0, 0], [1, 1]]))
    return (*limits.min(axis=0).tolist(), *limits.max(axis=0).tolist())


def _look(settings: DiscSettings, source: Source, picture: mesh.Picture, window: tuple[float, ...] | None) -> Look:
    alpha_mode = settings.alpha_mode
    if alpha_mode == "AUTO":
        alpha_mode = material.needed_alpha(source, settings.tint[3])
    if source.image and tuple(settings.tint) == PLAIN:
        settings.tint = (1, 1, 1, 1)
    repeats = picture.polar and source.whole and settings.repeat > 1
    return Look(tuple(settings.tint), settings.shading, alpha_mode, settings.filtering, repeats, window)


def _geometry(form: shape.Shape, fill: float | None, picture: mesh.Picture) -> _Geometry:
    """Without a fill, the whole disc for a keyed one."""

    def work_out() -> _Geometry:
        faces = shape.corners(form, 1 if fill is None else fill)
        disc = mesh.whole(form, faces, picture) if fill is None else mesh.still(form, faces, fill, picture)
        return _Geometry(faces, disc)

    return _geometries().get((form, fill, picture), work_out)


def _shape(settings: DiscSettings) -> shape.Shape:
    inner = max(settings.radius - settings.width, 0.0) if settings.shape == "RING" else 0.0
    plain = shape.Shape(settings.radius, inner, settings.segments, settings.start_angle, settings.clockwise)
    return replace(plain, parts=settings.parts, gap=settings.gap, round_caps=settings.round_caps) if inner else plain


def _picture(settings: DiscSettings, source: Source) -> mesh.Picture:
    polar = settings.mapping == "POLAR"
    if polar and settings.repeat > 1 and not source.whole:
        raise FlatworkError("Only a whole image can repeat, not a sprite. Set Repeat to 1.")
    pan = (settings.pan[0], settings.pan[1])
    placement = mapping.Placement(
        settings.mapping, settings.fit, pan, settings.zoom, settings.rotation, settings.repeat
    )
    inset = 0.0 if source.whole or settings.filtering == "NEAREST" else FILTER_REACH / source.scale
    bounded = source.image is not None and not (polar and source.whole)

    def work_out() -> mesh.Picture:
        to_sprite = mapping.to_sprite(placement, source.sprite, settings.radius)
        to_image = mapping.to_image(source.sprite, source.size, inset, source.orientation)
        return mesh.Picture(to_sprite, to_image, polar, bounded)

    return _pictures().get((placement, source.layout, settings.radius, inset, bounded), work_out)


def _write(obj: Object, disc: mesh.DiscMesh) -> None:
    chosen = meshes.chosen_uv_maps(mesh_of(obj))
    data = meshes.rewrite(obj, disc.polygons)
    meshes.put(data, fill_nodes.UV_MAP, Attribute("CORNER", "FLOAT2", disc.uv))
    meshes.put(data, fill_nodes.SWEEP_MAP, Attribute("CORNER", "FLOAT2", disc.sweep))
    data.uv_layers.active_index = 0
    data.uv_layers[0].active_render = True
    meshes.choose_uv_maps(data, chosen)
