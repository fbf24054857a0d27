"""Picking in a viewport. The scene is read again only after a change, and never while drawing."""

from math import dist

import bpy
import numpy as np
from bpy.types import Space

from ....core.arrays import Floats
from ....core.pick.projection import View
from ....host import alphas, changes, overlay, views
from ....host.alphas import Alphas
from ....host.caches import Kept
from ....host.storage import quietly
from ....host.views import Pointer
from ..data.settings import PickEntry, pick_settings
from . import areas, markers, selection
from .picker import Picker
from .selection import How
from .stack import Layer, stack_at
from .stock import Rules
from .visibility import has_faces_drawn, pickable

# In pixels at UI scale 1: how near two clicks are on the same spot.
SAME_SPOT = 6

_pictures = Kept(alphas.keeping)


def rules_for(viewport: Space | None) -> Rules:
    """What a click may hit: in Edit Mode only what is being edited."""
    allowed = pickable(viewport)
    editing = bpy.context.mode == "EDIT_MESH"
    overlays = getattr(viewport, "overlay", None)
    return Rules(
        lambda obj: (obj.mode == "EDIT" or not editing) and allowed(obj),
        has_faces_drawn,
        in_viewport=viewport is not None,
        with_pictures=bool(overlays and overlays.show_overlays and overlays.show_extras),
    )


def fixed_shape() -> tuple[int, int] | None:
    """Showing the grid changes nothing about it, unless its size is fixed."""
    settings = pick_settings()
    return (settings.grid_size, settings.grid_size) if settings.show_grid and settings.fixed_grid else None


def forget_pictures(update: changes.Update) -> None:
    """A picture may be reloaded from a file that changed before it was last read."""
    if update.images or (update.materials and not update.objects):
        _pictures().clear()


class Viewport:
    """What is under the pointer, and what was last chosen. Both hold only while `is_current`."""

    def __init__(self) -> None:
        self.picker = Picker()
        self.pointer: Pointer | None = None
        self.front: Layer | None = None
        self.listed: list[Layer] = []  # as in the panel
        self.chosen: Layer | None = None
        self.looks = 0  # rises whenever the view or the scene has changed
        self._revision = -1
        self._scene_state: object = None
        self._view_state: object = None
        self._clicked_at = (np.inf, np.inf)
        self._from_behind: set[str] = set()  # the names of what was chosen from behind others

    @property
    def is_current(self) -> bool:
        return self._revision == changes.revision()

    def look(self, view: View, viewport: Space | None) -> None:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        overlays = getattr(viewport, "overlay", None)
        shown = overlays and (overlays.show_overlays, overlays.show_extras)
        scene_state = (depsgraph.as_pointer(), viewport and viewport.as_pointer(), bpy.context.mode, shown)
        if not self.is_current or scene_state != self._scene_state:
            self.listed, self.chosen, self._view_state = [], None, None
            self.picker.read(rules_for(viewport), Alphas(_pictures()))
            self._revision, self._scene_state = changes.revision(), scene_state
        if (view_state := (view.matrix.tobytes(), view.size, fixed_shape())) != self._view_state:
            self.picker.look(view, fixed_shape())
            self._view_state = view_state
            self.looks += 1

    def move(self, pointer: Pointer | None) -> None:
        self.pointer = pointer
        self.front = None
        if pointer is not None and not markers.in_bone_mode():
            self.front = next(iter(self._faces_at(pointer, 1)), None)

    def rest(self) -> None:
        """The pointer has stopped, so there is time to ask Blender whether something without faces is in front."""
        bpy.context.evaluated_depsgraph_get()
        if (pointer := self.pointer) and self.front and self.is_current and markers.may_be_at(self.picker, pointer):
            self.front = markers.with_markers(self.picker, pointer, [self.front])[0]
            self.only_selection_changed()

    def _faces_at(self, pointer: Pointer, most: int | None = None) -> list[Layer]:
        self.look(pointer.view, pointer.area.spaces.active)
        settings = pick_settings()
        return stack_at(self.picker, pointer.pixel, settings.alpha, settings.backfaces, most)

    def stack(self, pointer: Pointer) -> list[Layer]:
        faces = self._faces_at(pointer)
        self.pointer, self.front = pointer, next(iter(faces), None)
        layers = markers.with_markers(self.picker, pointer, faces)
        self.only_selection_changed()
        return layers

    def only_selection_changed(self) -> None:
        """Blender counts that as a change to the scene, but nothing need be read again."""
        bpy.context.evaluated_depsgraph_get()
        self._revision = changes.revision()

    def click(self, pointer: Pointer, how: How = "SET") -> Layer | None:
        """Select what is there, or what is behind the last choice."""
        layers = self.stack(pointer)
        same_spot = dist(pointer.pixel, self._clicked_at) <= SAME_SPOT * overlay.ui_scale()
        self.chosen = selection.choose(layers, how, self.chosen is not None and how == "SET", same_spot)
        self.listed = layers
        self._clicked_at = pointer.pixel
        self._note_choice(how)
        self.only_selection_changed()
        return self.chosen

    def _note_choice(self, how: How) -> None:
        settings = pick_settings()
        if how == "SET":
            self._from_behind.clear()
        if 0 < settings.chosen < len(settings.stack):
            self._from_behind.add(settings.stack[settings.chosen].name)

    def list_at(self, pointer: Pointer) -> list[Layer]:
        """Put what is there in the panel's list, and select nothing yet."""
        self.listed = self.stack(pointer)
        self._clicked_at = pointer.pixel
        selection.list_stack(self.listed, -1)
        self.only_selection_changed()
        return self.listed

    def choose_listed(self, place: int, how: How) -> None:
        bpy.context.evaluated_depsgraph_get()
        was_current = self.is_current
        settings = pick_settings()
        with quietly():
            settings.chosen = place
        entry = settings.stack[place]
        selection.select([(entry.name, entry.face)], how, activate=True)
        self._note_choice(how)
        if was_current and place < len(self.listed):
            self.chosen = self.listed[place]
            self.only_selection_changed()

    def grab(self, pointer: Pointer) -> bool:
        """Whether there is something to drag. It is then selected: alone, unless it was already.

        What was chosen from behind others is dragged by any part of it, for as long as it is selected.
        """
        layers = self.stack(pointer)
        held = [*layers[:1], *(own for own in layers if own.name in self._from_behind)]
        if layers and not any(selection.is_selected(own.name, own.face) for own in held):
            self.chosen = selection.choose(layers, "SET", step=False)
            self.listed = layers
            self._note_choice("SET")
            self.only_selection_changed()
        self._clicked_at = (np.inf, np.inf)
        return bool(layers)

    def select_within(self, pointer: Pointer, outline: Floats, is_box: bool, how: How) -> None:
        self.look(pointer.view, pointer.area.spaces.active)
        settings = pick_settings()
        by_face = bpy.context.mode == "EDIT_MESH"
        things = areas.shown_within(self.picker, outline, settings.alpha, settings.backfaces, by_face)
        selection.select([*things, *markers.within(self.picker, pointer, outline, is_box)], how)
        self.chosen = None
        self.only_selection_changed()


shared = Kept(Viewport)


def is_there(entry: PickEntry) -> bool:
    """Whether a row of the list can be selected. In Edit Mode, only while the mesh is as it was listed."""
    obj = bpy.context.view_layer.objects.get(entry.name)
    if not obj or obj.hide_select or not obj.visible_get():
        return False
    if bpy.context.mode == "EDIT_MESH":
        return bool(obj.mode == "EDIT" and shared().is_current and shared().listed)
    return bpy.context.mode == "OBJECT"


def follow_chosen() -> None:
    """The list's own active row has changed, as it does by the keyboard."""
    settings = pick_settings()
    if 0 <= settings.chosen < len(settings.stack) and is_there(settings.stack[settings.chosen]):
        shared().choose_listed(settings.chosen, "SET")
        views.redraw()
