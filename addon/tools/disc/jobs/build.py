"""Turning a disc's settings into its mesh and materials."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.cache import Cache
from ....core.disc.faces import BACKGROUND, BORDER, PICTURE
from ....core.disc.mesh import DiscMesh
from ....core.disc.plan import Plan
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
from ..data.settings import DiscSettings, disc_settings, is_disc
from . import fill_nodes, keyed_fill, looks, material, playback
from .planning import Layout, layout_of
from .source import source_of

EDITED = "The mesh was edited by hand, so the settings no longer rebuild it."
ATTRIBUTES = (fill_nodes.UV_MAP, fill_nodes.SWEEP_MAP, fill_nodes.CORNER, fill_nodes.ARC)
LENGTHS = ("radius", "width", "gap", "corner_radius", "border", "thickness")


@dataclass(eq=False)
class _Geometry:
    disc: DiscMesh
    is_cut: bool = False  # by the node group of a keyed fill, which else clamps it
    is_masked: bool = False  # it reaches past the picture, and the material must hide that
    fingerprint: str = ""  # the same mesh, written again, has the same one

    def __post_init__(self) -> None:
        self.paints = set(self.disc.paint.tolist())


# Discs come in runs of the same, so the last few are kept.
_geometries = Kept(lambda: Cache[_Geometry](4))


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
            for name in LENGTHS:
                setattr(settings, name, getattr(settings, name) * growth)
            rebuild(obj, discard_edits=True)


def _growth(obj: Object, settings: DiscSettings) -> float | None:
    """By how much the mesh has been scaled since it was built, if nothing else has changed."""
    flat = source_mesh(obj) if is_folded(obj) else mesh_of(obj)
    imprint = Imprint(obj, flat)
    now = meshes.positions(flat)
    if imprint.fingerprint(now) == settings.fingerprint or has_more_than(flat, ATTRIBUTES) or not len(now):
        return None
    built = vertices_as_built(obj)
    if imprint.fingerprint(built.astype(np.float32)) != settings.fingerprint:
        return None
    growth = float(np.abs(now).max() / np.abs(built).max())
    return growth if np.abs(now - growth * built).max() <= ROUNDING * np.abs(now).max() else None


def vertices_as_built(obj: Object) -> Floats:
    settings = disc_settings(obj)
    fill = None if keyed_fill.modifier_of(obj) else settings.fill
    source = source_of(settings)
    layout = layout_of(settings, source, fill is None)
    source.drop_stand_in()
    return _geometry(layout, fill).disc.polygons.vertices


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
    is_keyed = keyed_fill.is_animated(obj)
    source = source_of(settings)
    try:
        layout = layout_of(settings, source, is_keyed)
        geometry = _geometry(layout, None if is_keyed else settings.fill)
        image, look = looks.of_picture(settings, source, layout.plan, geometry.is_masked)
    except FlatworkError:
        source.drop_stand_in()
        raise

    write(obj, geometry.disc)
    material.assign(obj, image, look)
    paint(obj, layout.plan, geometry.disc, geometry.paints)
    if is_keyed:
        keyed_fill.attach(obj, layout.plan, geometry.is_cut)
    else:
        keyed_fill.detach(obj)
    playback.follow(obj, source.playback)

    _record(settings, image=source.chosen, version=FORMAT, problem="", traced_from=layout.traced_from)
    if settings.frame[:] != layout.frame:
        settings.frame = layout.frame
    if is_keyed or obj.vertex_groups or geometry.paints != {PICTURE}:
        settings.fingerprint = fingerprint(obj)
    else:
        settings.fingerprint = geometry.fingerprint = geometry.fingerprint or fingerprint(obj)


def _record(settings: DiscSettings, **values: object) -> None:
    for name, value in values.items():
        if getattr(settings, name) != value:
            setattr(settings, name, value)


def _geometry(layout: Layout, fill: float | None) -> _Geometry:
    """Without a fill, the full disc for a keyed one."""
    plan = layout.plan

    def work_out() -> _Geometry:
        if fill is not None:
            return _Geometry(plan.still(fill))
        # Only clamping keeps a round end on its circle, and moves caps. But it cannot leave out what is past the
        # picture.
        overhangs = plan.reaches_past_picture
        if plan.traced or (overhangs and not (layout.is_plain or plan.shape.round_caps)):
            return _Geometry(plan.quartered(), is_cut=True)
        return _Geometry(plan.whole(), is_masked=overhangs)

    return _geometries().get((plan, layout.is_plain, fill), work_out)


def write(obj: Object, disc: DiscMesh) -> None:
    chosen = meshes.chosen_uv_maps(mesh_of(obj))
    data = meshes.rewrite(obj, disc.polygons)
    meshes.put(data, fill_nodes.UV_MAP, Attribute("CORNER", "FLOAT2", disc.uv))
    meshes.put(data, fill_nodes.SWEEP_MAP, Attribute("CORNER", "FLOAT2", disc.sweep))
    data.uv_layers.active_index = 0
    data.uv_layers[0].active_render = True
    meshes.choose_uv_maps(data, chosen)


def paint(obj: Object, plan: Plan, disc: DiscMesh, paints: set[int]) -> None:
    """Give the border, the rim and the background their materials."""
    settings = disc_settings(obj)
    for part, own, colour in (("border", BORDER, "border_color"), ("background", BACKGROUND, "background_color")):
        # A border keeps its slot while the fill is empty.
        is_used = own in paints or (own == BORDER and bool(settings.border or plan.thickness))
        material.assign_plain(obj, part, looks.of_colour(settings, getattr(settings, colour)) if is_used else None)
    if paints & {BORDER, BACKGROUND}:
        slots = np.array([0, settings.border_slot, settings.background_slot])
        meshes.put(mesh_of(obj), "material_index", Attribute("FACE", "INT", slots[disc.paint]))
    if plan.thickness:
        mesh_of(obj).set_sharp_from_angle(angle=fill_nodes.SHARP)
