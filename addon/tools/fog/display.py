"""Showing a bake: its images, its material, and the object that carries them."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Color

from ...core.fog.picture import Knowledge, Palette, compose
from ...core.geometry import Polygons, transform
from ...formats import exr, png
from ...host import changes, images, scene
from ...host import mesh as meshes
from ...host.mesh import Attribute
from ...host.storage import check_writable, portable
from . import material as materials
from .material import TAG, UV_MAP
from .plane import Plane
from .record import Record

# In the first-seen image, since a shader cannot work with infinity.
NEVER = 1e9
# The child plane clears the tallest obstacle by this share of the plane's size. Coplanar faces render black.
CLEARANCE = 2e-3
BLOCKS = ("material", "image", "first_seen", "sequence", "preview")


def is_fog_surface(obj: Any) -> bool:
    return TAG + "_surface" in obj


def palette_of(settings: Any, srgb: bool = False) -> Palette:
    """In the file's working colour space, as nodes take colours; or with the primaries of an `srgb` picture."""
    colours = [tuple(getattr(settings, f"{name}_color")) for name in ("unexplored", "explored", "visible")]
    if srgb:
        colours = [(*Color(colour[:3]).from_scene_linear_to_rec709_linear(), colour[3]) for colour in colours]
    return Palette(*colours)


def refresh(obj: Any) -> None:
    """Show the stored bake again, with the plane's present colours."""
    check_writable(obj, obj.flatwork_fog)
    changes.touch()
    if obj.flatwork_fog.live:
        _drop(obj.flatwork_fog, "preview")  # the next redraw makes a new one
    elif record := Record.load(obj.flatwork_fog):
        show(obj, record)
    else:
        clear(obj)


def preview(obj: Any, knowledge: Knowledge, top: float) -> None:
    """Show a passing picture in the bake's place. The bake itself stays as it is."""
    settings, plane, old = obj.flatwork_fog, Plane.of(obj), _own(obj, "preview")
    data = png.encode(compose(knowledge.visible, knowledge.explored, palette_of(settings, srgb=True)))
    settings.preview = images.packed(f"{obj.name} Fog Preview", data, ".png", old)
    if not old:
        settings.material = _own(obj, "material") or bpy.data.materials.new(f"{obj.name} Fog")
        materials.show_still(settings.material, settings.preview)
    _carry(obj, plane, top)


def show(obj: Any, record: Record, first_file: Path | None = None) -> None:
    """Put a bake on its plane. `first_file` is that of a newly written sequence."""
    settings, plane, knowledge = obj.flatwork_fog, Plane.of(obj), record.knowledge
    palette = palette_of(settings)
    data = png.encode(compose(knowledge.visible, knowledge.explored, palette_of(settings, srgb=True)))
    settings.image = images.packed(f"{obj.name} Fog", data, ".png", _own(obj, "image"))
    settings.material = _own(obj, "material") or bpy.data.materials.new(f"{obj.name} Fog")
    if first_file:
        data = exr.encode(np.minimum(knowledge.first_seen, NEVER))
        settings.first_seen = images.packed(
            f"{obj.name} First Seen", data, ".exr", _own(obj, "first_seen"), colour=False
        )
        sequence = settings.sequence = _own(obj, "sequence") or bpy.data.images.new(f"{obj.name} Fog Frames", 1, 1)
        sequence.source, sequence.filepath = "SEQUENCE", portable(first_file)
        sequence.colorspace_settings.is_data = True
        sequence.reload()
    if record.frames:
        materials.show_animation(settings.material, settings, record.frames, record.fade, palette)
    else:
        materials.show_still(settings.material, settings.image)
        _drop(settings, "first_seen", "sequence")
    _drop(settings, "preview")
    with meshes.object_mode(obj):
        _carry(obj, plane, record.top)


def clear(obj: Any) -> None:
    """Take the fog off a plane."""
    with meshes.object_mode(obj):
        _give_back(obj)
        for child in filter(is_fog_surface, obj.children):
            scene.remove_object(child)
    _drop(obj.flatwork_fog, *BLOCKS)


def _own(obj: Any, name: str) -> Any:
    """The plane's data-block, unless it came with a duplicate and so is another plane's too."""
    block = getattr(obj.flatwork_fog, name)
    others: list[Any] = [other for other in bpy.data.objects if other != obj and other.is_property_set("flatwork_fog")]
    shared = block and (block.library or any(getattr(other.flatwork_fog, name) == block for other in others))
    return None if shared else block


def _drop(settings: Any, *names: str) -> None:
    for name in names:
        block = getattr(settings, name)
        setattr(settings, name, None)
        scene.release(block)


def _is_fog(slot: Any) -> bool:
    return bool(slot.material) and TAG in slot.material


def _carry(obj: Any, plane: Plane, top: float) -> None:
    settings = obj.flatwork_fog
    # The fog goes in a slot of the object, over the mesh's own material, which thus is never lost.
    has_map = any(m and TAG not in m for m in (*obj.data.materials, *(slot.material for slot in obj.material_slots)))
    child = next(filter(is_fog_surface, obj.children), None)
    if settings.surface == "PLANE" or (settings.surface == "AUTO" and not has_map):
        if child:
            scene.remove_object(child)
        mesh = meshes.own_data(obj)
        if not mesh.materials:
            mesh.materials.append(None)
        for index, slot in enumerate(obj.material_slots):
            slot.link = "OBJECT" if mesh.materials[index] and TAG not in mesh.materials[index] else "DATA"
            slot.material = settings.material
        _unwrap(mesh, plane)
        return
    _give_back(obj)
    if child is None:
        child = scene.add_object(f"{obj.name} Fog", bpy.data.meshes.new(f"{obj.name} Fog"), parent=obj)
        child[TAG + "_surface"], child.hide_select, child.visible_shadow = True, True, False
    (width, height), z = plane.size, top + CLEARANCE * max(plane.size)
    corners = np.array([[0, 0, z], [width, 0, z], [width, height, z], [0, height, z]])
    mesh = meshes.own_data(child)
    meshes.write(mesh, Polygons(transform(np.linalg.pinv(plane.from_object), corners), np.arange(4), np.array([0, 4])))
    mesh.materials.clear()
    mesh.materials.append(settings.material)
    _unwrap(mesh, plane)


def _give_back(obj: Any) -> None:
    """Undo what made the plane itself show the fog."""
    if not any(map(_is_fog, obj.material_slots)):
        return
    mesh = meshes.own_data(obj)
    for slot in filter(_is_fog, obj.material_slots):
        slot.material, slot.link = None, "DATA"
    if layer := mesh.uv_layers.get(UV_MAP):
        mesh.uv_layers.remove(layer)


def _unwrap(mesh: Any, plane: Plane) -> None:
    places = transform(plane.from_object, meshes.positions(mesh))[:, :2] / plane.size
    meshes.put(mesh, UV_MAP, Attribute("CORNER", "FLOAT2", places[meshes.per_corner(mesh, ".corner_vert")]))
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]  # the one that Solid shading draws with
    mesh.update()
