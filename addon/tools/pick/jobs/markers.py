"""Selecting what has no faces, which is left to Blender's own operators: bones, lights, empties, wires and strokes.

Those operators can only select, so to ask them what is somewhere, the selection is put back afterwards. Each of them
draws the scene, and so they are called only where some such thing may be.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....host.scene import selected_objects
from ....host.views import Pointer
from .picker import Picker
from .selection import How
from .stack import Layer

BONE_MODES = ("POSE", "EDIT_ARMATURE")
# In pixels: Blender takes what is this near the pointer, and draws a light about this large.
REACH = 30
# Blender is asked for the next thing behind at most this often.
DEEPEST = 40
FAR_AWAY = (-10_000, -10_000)


def in_bone_mode() -> bool:
    return bpy.context.mode in BONE_MODES


def _in(pointer: Pointer) -> Any:
    return bpy.context.temp_override(area=pointer.area, region=pointer.region)


def _click(pointer: Pointer, is_new_spot: bool = False, **options: bool) -> bool:
    """Whether Blender's click changed anything. At the spot of its last click it takes what is behind that one's."""
    with _in(pointer):
        if is_new_spot:
            bpy.ops.view3d.select(location=FAR_AWAY, extend=True)
        return "FINISHED" in bpy.ops.view3d.select(location=[int(own) for own in pointer.pixel], **options)


@contextmanager
def _selection_kept() -> Iterator[None]:
    objects = bpy.context.view_layer.objects
    selected, active = set(selected_objects(bpy.context)), objects.active
    try:
        yield
    finally:
        objects.active = active
        for obj in selected ^ set(selected_objects(bpy.context)):
            obj.select_set(obj in selected)


def _may_be_within(picker: Picker, box: Floats) -> bool:
    """Not the camera that is looked through, which is all around."""
    stock = picker.stock
    near = np.flatnonzero(picker.boxes.touching(box + np.array([-REACH, -REACH, REACH, REACH])))
    runs, first = np.unique(stock.catalogue.owner[near], return_index=True)
    is_unbounded = np.isinf(picker.boxes.pixels[0, near[first]])
    owners = [(stock.catalogue.owners[run], around) for run, around in zip(runs.tolist(), is_unbounded)]
    return any(stock.is_marker(owner) and not (around and owner.type == "CAMERA") for owner, around in owners)


def may_be_at(picker: Picker, pointer: Pointer) -> bool:
    return _may_be_within(picker, np.tile(pointer.pixel, 2))


def with_markers(picker: Picker, pointer: Pointer, layers: list[Layer]) -> list[Layer]:
    """The stack with the faceless objects that Blender finds there: in front, if it takes them before any face."""
    if bpy.context.mode != "OBJECT" or bpy.app.background:
        return layers
    if layers and not may_be_at(picker, pointer):
        return layers
    met: list[Object] = []
    objects = bpy.context.view_layer.objects
    with _selection_kept():
        while len(met) < DEEPEST and _click(pointer, not met, extend=True) and objects.active not in met:
            met.append(objects.active)
    hit = {layer.name for layer in layers}
    first_face = next((place for place, obj in enumerate(met) if obj.name in hit), len(met))
    before, behind = (
        [Layer(obj.name) for obj in part if picker.stock.is_marker(obj)]
        for part in (met[:first_face], met[first_face:])
    )
    return [*before, *layers, *behind]


def within(picker: Picker, pointer: Pointer, outline: Floats, is_box: bool) -> list[tuple[str, int]]:
    """The faceless objects that Blender's box or lasso takes."""
    box = np.concatenate([outline.min(axis=0), outline.max(axis=0)])
    if bpy.context.mode != "OBJECT" or bpy.app.background or not _may_be_within(picker, box):
        return []
    with _selection_kept():
        select_area(pointer, outline, is_box, "SET")
        return [(obj.name, -1) for obj in selected_objects(bpy.context) if picker.stock.is_marker(obj)]


def select_area(pointer: Pointer, outline: Floats, is_box: bool, how: How) -> None:
    mode: Any = {"SET": "SET", "EXTEND": "ADD", "TOGGLE": "XOR"}[how]
    (left, bottom), (right, top) = outline.min(axis=0).astype(int).tolist(), outline.max(axis=0).astype(int).tolist()
    path: Any = [{"name": "", "loc": point, "time": 0} for point in outline.tolist()]
    with _in(pointer):
        if is_box:
            bpy.ops.view3d.select_box(xmin=left, xmax=right, ymin=bottom, ymax=top, mode=mode, wait_for_input=False)
        else:
            bpy.ops.view3d.select_lasso(path=path, mode=mode)


def click_bone(pointer: Pointer, how: How, as_menu: bool = False) -> None:
    _click(pointer, deselect_all=how == "SET", toggle=how == "TOGGLE", enumerate=as_menu)


def grab_bone(pointer: Pointer) -> bool:
    """Whether there is a bone. It is then selected: alone, unless it was already."""
    return _click(pointer, True, select_passthrough=True) or _click(pointer, True, extend=True)
