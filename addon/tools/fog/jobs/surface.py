"""The object that shows the fog: the plane itself, or a child plane above its obstacles."""

import bpy
import numpy as np
from bpy.types import Material, MaterialSlot, Mesh, Object

from ....core.geometry import Polygons, transform
from ....host import mesh as meshes
from ....host import scene, upgrades
from ....host.imprint import fingerprint, has_more_than
from ....host.mesh import Attribute, mesh_of
from ..data.settings import fog_settings
from .material import TAG, UV_MAP
from .plane_frame import PlaneFrame

# The child plane clears the tallest obstacle by this share of the plane's size. Coplanar faces render black.
CLEARANCE = 2e-3
# On the child: the fingerprint of its mesh.
SURFACE = f"{TAG}_surface"
# On the child: that it is hidden while it shows no fog.
RETIRED = f"{TAG}_retired"
# On the plane, with a slot's number: the object's own material that the fog has taken the place of.
DISPLACED = f"{TAG}_slot_"


def is_fog_surface(obj: Object) -> bool:
    return SURFACE in obj


def displaced(obj: Object) -> list[Material]:
    return [material for key, material in obj.items() if key.startswith(DISPLACED)]


def carry(obj: Object, plane: PlaneFrame, top: float) -> None:
    """Put the plane's fog material where its settings say."""
    surface = fog_settings(obj).surface
    if surface == "PLANE" or (surface == "AUTO" and not _has_map(obj)):
        _remove_children(obj)
        _carry_on_plane(obj, plane)
    else:
        _give_back(obj)
        _carry_above(obj, plane, top)


def remove(obj: Object) -> None:
    _give_back(obj)
    _remove_children(obj)


def _carry_on_plane(obj: Object, plane: PlaneFrame) -> None:
    """The fog goes in a slot of the object, over the mesh's own material, which thus is never lost."""
    mesh = meshes.own_data(obj)
    if not mesh.materials:
        mesh.materials.append(None)
    for index, slot in enumerate(obj.material_slots):
        if slot.link == "OBJECT" and slot.material and not _is_fog(slot):
            obj[f"{DISPLACED}{index}"] = slot.material
        if (own := mesh.materials[index]) and TAG not in own:
            slot.link = "OBJECT"
        slot.material = fog_settings(obj).material
    _unwrap(mesh, plane)


def _carry_above(obj: Object, plane: PlaneFrame, top: float) -> None:
    """A child whose mesh the user has edited keeps that mesh, and one with a material of the user's keeps that."""
    child = next(filter(is_fog_surface, obj.children), None)
    if child is None:
        child = scene.add_object(f"{obj.name} Fog", bpy.data.meshes.new(f"{obj.name} Fog"), parent=obj)
        child.hide_select = True
        child.visible_shadow = False
    if child.pop(RETIRED, None):
        child.hide_viewport = child.hide_render = False
    by_hand = _is_edited(child)
    mesh = meshes.own_data(child)
    if not by_hand:
        width, height = plane.size
        z = top + CLEARANCE * max(plane.size)
        corners = np.array([[0, 0, z], [width, 0, z], [width, height, z], [0, height, z]])
        meshes.write(
            mesh, Polygons(transform(np.linalg.pinv(plane.from_object), corners), np.arange(4), np.array([0, 4]))
        )
    if not mesh.materials:
        mesh.materials.append(None)
    for index, material in enumerate(mesh.materials):
        if material is None or TAG in material:
            mesh.materials[index] = fog_settings(obj).material
    _unwrap(mesh, plane)
    if not by_hand:
        child[SURFACE] = fingerprint(child)


def _is_edited(child: Object) -> bool:
    if not is_fog_surface(child):
        return False
    return upgrades.fog_surface_differs(child, SURFACE, fingerprint(child)) or has_more_than(mesh_of(child), (UV_MAP,))


def _remove_children(obj: Object) -> None:
    """One that holds work of the user's is hidden until it is needed again."""
    for child in filter(is_fog_surface, obj.children):
        own_material = any(slot.material and not _is_fog(slot) for slot in child.material_slots)
        if _is_edited(child) or own_material or child.modifiers or child.animation_data or child.children:
            child[RETIRED] = child.hide_viewport = child.hide_render = True
        else:
            scene.remove_object(child)


def _is_fog(slot: MaterialSlot) -> bool:
    return bool(slot.material) and TAG in slot.material


def shows_fog(obj: Object) -> bool:
    return any(map(_is_fog, obj.material_slots))


def shows_only_fog(obj: Object) -> bool:
    """Whether a plane has no look of its own under the fog in its slots."""
    return shows_fog(obj) and not _has_map(obj)


def _has_map(obj: Object) -> bool:
    materials = (*mesh_of(obj).materials, *(slot.material for slot in obj.material_slots), *displaced(obj))
    return any(own and TAG not in own for own in materials)


def restore_slots(copy: Object) -> None:
    """Give a passing copy of a plane the materials that it has under the fog. The mesh is shared, and stays."""
    for index, slot in enumerate(copy.material_slots):
        if _is_fog(slot):
            own = copy.get(f"{DISPLACED}{index}") or mesh_of(copy).materials[index]
            slot.link = "OBJECT"
            slot.material = own if own and TAG not in own else None


def _give_back(obj: Object) -> None:
    """Undo what made the plane itself show the fog."""
    if not shows_fog(obj):
        return
    mesh = meshes.own_data(obj)
    for index, slot in enumerate(obj.material_slots):
        if _is_fog(slot):
            slot.material = own = obj.get(f"{DISPLACED}{index}")
            slot.link = "OBJECT" if own else "DATA"
        obj.pop(f"{DISPLACED}{index}", None)
    if layer := mesh.uv_layers.get(UV_MAP):
        mesh.uv_layers.remove(layer)


def _unwrap(mesh: Mesh, plane: PlaneFrame) -> None:
    places = transform(plane.from_object, meshes.positions(mesh))[:, :2] / plane.size
    meshes.put(mesh, UV_MAP, Attribute("CORNER", "FLOAT2", places[meshes.per_corner(mesh, ".corner_vert")]))
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]  # the one that Solid shading draws with
    mesh.update()
