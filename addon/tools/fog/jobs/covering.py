"""Showing a plane's fog on the level's own materials, and taking it off them.

Which planes cover a material is stored nowhere but in its stack (`level_nodes.py`). Materials with the same planes
share one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import bpy
from bpy.types import Material, NodeTree, Object

from ....core.errors import FlatworkError
from ....core.messages import Message, joined
from ....host import scene
from ..data.settings import fog_scene_settings, fog_settings
from . import cover_node, level_materials, level_nodes
from .level_materials import PLAIN
from .level_nodes import OnLevel
from .material import TAG
from .surface import is_fog_surface

# Of many things that cannot take the fog, a message names this many.
NAMED = 8
# Planes whose heights round to the same number of digits are on one storey.
HEIGHT_DIGITS = 3


def covered_objects(plane: Object, given: tuple[str, ...] = ()) -> list[Object]:
    """`given` has the names of obstacles that a script baked with."""
    settings = fog_settings(plane)
    if settings.covers:
        objects = [obj for obj in settings.covers.all_objects if not is_fog_surface(obj)]
        if not level_materials.worn_by(objects):
            raise FlatworkError(
                Message(
                    "There is nothing to cover in '{}'. Put the level in it, or clear Covers.", settings.covers.name
                )
            )
        return objects
    obstacles = settings.obstacles.all_objects if settings.obstacles else ()
    objects = (plane, settings.ground, *obstacles, *scene.named(given))
    return [obj for obj in dict.fromkeys(objects) if obj and not is_fog_surface(obj)]


def cover(plane: Object, objects: list[Object], shown: OnLevel) -> str:
    """Returns what to tell of the materials that cannot take it, and of hand edits."""
    settings = fog_settings(plane)
    lookup = _lookup_of(plane) or level_nodes.new_lookup(f"{plane.name} Fog")
    settings.level_nodes = lookup
    edits = level_nodes.fill_lookup(lookup, plane, shown)

    worn = level_materials.worn_by(objects)
    plain, linked_objects = level_materials.dress(worn.bare)
    wanted = {own for own in (*worn.materials, plain) if own and TAG not in own}
    linked = {own for own in wanted if own.library or own.override_library}
    edits = joined(edits, _spread(lookup, wanted - linked, plane))
    notes = (
        ("These are linked, and cannot take the fog: {}. Make them local.", [*linked, *linked_objects]),
        (
            "These make faces without a material, which cannot take the fog: {}. Set one in their nodes.",
            worn.unreachable,
        ),
    )
    return joined(edits, *(Message(text, _names(blocks)) for text, blocks in notes if blocks))


def uncover(plane: Object) -> str:
    lookup = _lookup_of(plane)
    fog_settings(plane).level_nodes = None
    return _spread(lookup, set(), None) if lookup else ""


def has_leftovers() -> bool:
    """Whether materials show the fog of a plane that has been deleted."""
    return any(not _is_live(lookup) for stack in _stacks() if stack.users for lookup in level_nodes.lookups_in(stack))


def remove_leftovers() -> str:
    return _spread(None, set(), None)


def show_chosen() -> None:
    """Of planes that cover the same place, bring the chosen one to the front."""
    for stack in _stacks():
        lookups = level_nodes.lookups_in(stack)
        if all(map(_is_live, lookups)) and fog_scene_settings().plane in map(level_nodes.plane_of_lookup, lookups):
            level_nodes.fill_stack(stack, _ranked(lookups, None))


@contextmanager
def lifted() -> Iterator[None]:
    """The level without its fog, for a while."""
    nodes = [node for stack in _stacks() for node in stack.nodes if node.type == "GROUP" and not node.mute]
    for node in nodes:
        node.mute = True
    try:
        yield
    finally:
        for node in nodes:
            node.mute = False


def _spread(lookup: NodeTree | None, wanted: set[Material], latest: Object | None) -> str:
    """Let just the `wanted` materials have a lookup. Those of deleted planes go too."""
    old = {stack: frozenset(level_nodes.lookups_in(stack)) for stack in _stacks()}
    live = {own for lookups in old.values() for own in lookups if own != lookup and _is_live(own)}
    stack_for = {lookups: stack for stack, lookups in old.items()}
    used: dict[NodeTree, frozenset[NodeTree]] = {}
    for material in [own for own in bpy.data.materials if not own.library and not own.override_library]:
        had = cover_node.stack_of(material)
        lookups = old.get(cast(NodeTree, had), frozenset()) & live
        if lookup and material in wanted:
            lookups |= {lookup}
        if lookups:
            stack = stack_for[lookups] = stack_for.get(lookups) or level_nodes.new_stack()
            used[stack] = lookups
            if material in wanted or stack != had:
                cover_node.insert(material, stack)
        elif had or material.get(cover_node.HAD_NO_NODES):
            cover_node.remove(material)
            if PLAIN in material:
                level_materials.undress(material)
    notes = [level_nodes.fill_stack(stack, _ranked(list(lookups), latest)) for stack, lookups in used.items()]
    unused_lookups = {own for lookups in (*old.values(), [lookup]) for own in lookups if own and not _is_live(own)}
    return joined(*notes, *map(_release, old.keys() - used.keys()), *map(_release, unused_lookups))


def _release(group: NodeTree) -> str:
    """Delete one that no nodes use. An object may still count as its user, as a duplicate of its plane does."""
    if group.users and not all(isinstance(user, Object) for user in bpy.data.user_map(subset=[group])[group]):
        return ""
    note = level_nodes.keep_edits(group)
    bpy.data.node_groups.remove(group)
    return note


def _ranked(lookups: list[NodeTree], latest: Object | None) -> list[tuple[NodeTree, bool]]:
    """From the lowest storey up, and the chosen plane last of its storey. With none chosen, the `latest` is."""
    planes = {cast(Object, level_nodes.plane_of_lookup(lookup)): lookup for lookup in lookups}
    chosen = next((own for own in (fog_scene_settings().plane, latest) if own in planes), None)

    def order(plane: Object) -> tuple[Any, ...]:
        height = round(plane.matrix_world.translation.z, HEIGHT_DIGITS)
        is_chosen = plane == chosen
        return (
            (0, height, is_chosen, plane.name) if fog_settings(plane).storey_height else (is_chosen - 0.5, plane.name)
        )

    team = chosen and fog_settings(chosen).team
    return [(planes[plane], fog_settings(plane).team == team) for plane in sorted(planes, key=order)]


def _stacks() -> list[NodeTree]:
    return [tree for tree in bpy.data.node_groups if level_nodes.is_stack(tree) and not tree.library]


def _lookup_of(plane: Object) -> NodeTree | None:
    """Not one that came with a duplicate, and is still the original's."""
    lookup = fog_settings(plane).level_nodes
    return lookup if lookup and not lookup.library and level_nodes.plane_of_lookup(lookup) == plane else None


def _is_live(lookup: NodeTree) -> bool:
    plane = level_nodes.plane_of_lookup(lookup)
    return bool(plane and plane.users_collection and fog_settings(plane).level_nodes == lookup)


def _names(blocks: Any) -> str:
    names = sorted(f"'{block.name}'" for block in blocks)
    return ", ".join(names[:NAMED]) + ", ..." * (len(names) > NAMED)
