"""A transparent PNG of each disc, seen straight on. They are rendered in a temporary scene."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ....core.arrays import Floats
from ....core.checks import whole
from ....core.errors import FlatworkError
from ....core.geometry import length, unit
from ....core.jobs import Job, finish
from ....core.messages import Message
from ....formats import files
from ....host import images, materials, scene
from ....host import mesh as meshes
from ....host.nodes import Graph
from ....host.storage import resolve
from ..data.look import Look, made_for
from ..data.settings import disc_settings, is_disc
from . import build, handlers, keyed_fill, material
from .material_nodes import fill_material

MAX_SIZE = 16_384
# Flat areas stop at the fewest. Edges, and pictures that are much finer than the result, take the most.
FEWEST_SAMPLES = 8
MOST_SAMPLES = 64
# As a share of its size: how nearly a mesh must be the built one under some transform.
MOVED_AS_ONE = 1e-3


def render_discs(
    objects: Collection | Iterable[Object], directory: str | PathLike[str], *, size: int = 512
) -> list[Path]:
    """Write a square PNG of each disc, in its true colours and named like it. The scene's settings stay as they are."""
    return finish(rendering(objects, directory, size))


def rendering(objects: Any, directory: str | PathLike[str], size: int, overwrite: bool = True) -> Job[list[Path]]:
    side = whole("size", size, 4, MAX_SIZE)
    discs = _discs(objects)
    folder = resolve(directory)
    if folder.exists() and not folder.is_dir():
        raise FlatworkError(Message("'{}' is a file, not a folder.", folder))
    paths = _paths(discs, folder)
    files.check_free(paths, overwrite)
    handlers.follow_files({image for disc in discs if (image := disc_settings(disc).image)})
    with meshes.object_mode(), files.drafting(folder) as draft, _studio(side) as studio:
        for done, (disc, path) in enumerate(zip(discs, paths)):
            yield done / len(discs)
            with _on_show(disc, studio):
                bpy.ops.render.render(scene=studio.name)
                result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
                result.save_render(str(draft / path.name), scene=studio)
    return paths


def _discs(objects: Any) -> list[Object]:
    found = scene.objects_in("objects", objects)
    if isinstance(objects, Collection):
        found = list(filter(is_disc, found))
    for obj in found:
        if not is_disc(obj):
            raise FlatworkError(Message("{} is not a disc.", repr(obj.name)))
        if image := disc_settings(obj).image:
            images.size(image)  # a picture that has gone missing would come out pink
    if not found:
        raise FlatworkError("There is no disc to render.")
    return found


def _paths(discs: list[Object], folder: Path) -> list[Path]:
    """A name that another disc has, or a picture that this file uses, gets a number."""
    taken = {files.loosely(path) for path in images.files_shown()}
    paths = []
    for disc in discs:
        endings = chain([""], (f"-{number}" for number in count(2)))
        choices = (folder / f"{files.safe_name(disc.name, ending)}.png" for ending in endings)
        paths.append(next(path for path in choices if files.loosely(path) not in taken))
        taken.add(files.loosely(paths[-1]))
    return paths


@contextmanager
def _studio(size: int) -> Iterator[Any]:
    """At the user's frame. An even white light shows the colours of any material of their own."""
    now = bpy.context.scene
    studio: Any = bpy.data.scenes.new("Tokens")
    studio.world = bpy.data.worlds.new("Tokens")
    lens = bpy.data.cameras.new("Tokens")
    studio.camera = scene.add_object("Tokens", lens, studio.collection)
    try:
        studio.frame_current = now.frame_current
        studio.render.fps, studio.render.fps_base = now.render.fps, now.render.fps_base
        _set_up(studio, size)
        yield studio
    finally:
        bpy.data.batch_remove([lens, studio.camera, studio.world])
        bpy.data.scenes.remove(studio)


def _set_up(studio: Any, size: int) -> None:
    if bpy.app.version < (5, 0):
        studio.world.use_nodes = True
    graph = Graph(studio.world.node_tree)
    graph.node("ShaderNodeOutputWorld", {"Surface": graph.out("ShaderNodeBackground", {"Color": (1, 1, 1, 1)})})
    studio.camera.data.type = "ORTHO"
    render, cycles = studio.render, studio.cycles
    render.engine = "CYCLES"
    render.resolution_x = render.resolution_y = size
    render.film_transparent = True
    render.dither_intensity = 0
    render.image_settings.color_mode = "RGBA"
    cycles.samples = MOST_SAMPLES
    cycles.adaptive_min_samples = FEWEST_SAMPLES
    cycles.use_denoising = False
    cycles.pixel_filter_type = "BOX"
    studio.display_settings.display_device = "sRGB"
    studio.view_settings.view_transform = "Standard"


@contextmanager
def _on_show(disc: Object, studio: Any) -> Iterator[None]:
    """The disc's mesh alone in the studio, unlit and at its scale, with the camera on it."""
    with ExitStack() as afterwards:
        mesh = _evaluated(disc, studio)
        shown = scene.add_object("Token", mesh, studio.collection)
        afterwards.callback(scene.remove_object, shown)
        shown.scale = disc.scale
        for slot, own in enumerate(mesh.materials):
            if own and material.is_as_made(own) and (look := Look.of(own)).shading == "LIT":
                unlit = replace(look, shading="SHADELESS")
                mesh.materials[slot] = fresh = afterwards.enter_context(materials.scratch(lambda _: None))
                fill_material(fresh, made_for(own), unlit)
        # With the full outline's box, a fan or a trimmed sprite keeps its place.
        _aim(studio.camera, np.concatenate([_straighten(disc, mesh), meshes.positions(mesh)]) * disc.scale[:])
        yield


def _evaluated(disc: Object, studio: Any) -> Mesh:
    """Through a copy, as the disc itself may be hidden or in no view layer."""
    copy = disc.copy()
    try:
        copy.hide_viewport = False
        studio.collection.objects.link(copy)
        with bpy.context.temp_override(scene=studio, view_layer=studio.view_layers[0]):  # pyright: ignore
            mesh = bpy.data.meshes.new_from_object(copy.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    finally:
        bpy.data.objects.remove(copy)
    for place, slot in enumerate(disc.material_slots[: len(mesh.materials)]):
        mesh.materials[place] = slot.material
    return mesh


def _straighten(disc: Object, mesh: Mesh) -> Floats:
    """Turn a mesh back to face +Z after Apply Transform or Set Origin, and give two corners of the outline's box.

    A disc that was changed in any other way stays as it is, and has no such box.
    """
    settings = disc_settings(disc)
    half_width, half_height, x, y = (settings.radius * share for share in settings.frame)
    box = np.array([(x - half_width, y - half_height, 0), (x + half_width, y + half_height, 0)])
    if keyed_fill.modifier_of(disc) or not build.edited(disc):
        return box
    with suppress(FlatworkError):
        built, now = build.vertices_as_built(disc), meshes.positions(disc.data)
        if len(built) == len(now) > 0:
            flat = np.column_stack([built[:, :2], np.ones(len(built))])[built[:, 2] == 0]
            fit = np.linalg.lstsq(flat, now[built[:, 2] == 0], rcond=None)[0]
            if np.abs(flat @ fit - now[built[:, 2] == 0]).max() < MOVED_AS_ONE * np.ptp(now, axis=0).max():
                right, up = unit(fit[:2])
                meshes.move(mesh, (meshes.positions(mesh) - fit[2]) @ np.array([right, up, np.cross(right, up)]).T)
                return box * np.append(length(fit[:2]), 0)
    return box[:0]


def _aim(camera: Any, points: Floats) -> None:
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 3))
    size = float((high - low)[:2].max()) or 1
    camera.location = (*(low + high)[:2] / 2, high[2] + size)
    camera.data.ortho_scale = size
    camera.data.clip_start = size / 2
    camera.data.clip_end = 2 * size + high[2] - low[2]
