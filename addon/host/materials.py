"""Changing a material that Flatwork made, without losing what the user has done to it since.

It is a three-way merge. The material is held against one made afresh as it was, and one made as it should now be. Only
what differs between those two is written, and only where the user has not written something else. Nodes are matched by
the role that `MaterialGraph` gave them; any other node is the user's.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, cast

import bpy
from bpy.types import ID, Material, Node, NodeSocket, NodeTree
from mathutils import Color, Euler, Vector

from ..core.cache import Cache
from ..core.messages import Message
from . import animation, upgrades
from .caches import Kept
from .nodes import ROLE

# Where a value is kept within a node or a material, and its name there.
Key = tuple[str, str]
# A node's role and one of its sockets.
Plug = tuple[str, str]
# Settings that say nothing about the look, and old names of others.
PASSED_OVER = {
    *("use_nodes", "paint_active_slot", "preview_render_type", "use_preview_world", "frame_current"),
    *("blend_method", "shadow_method", "show_transparent_back", "use_screen_refraction", "name"),
}

# Values of these types follow their owner, and are copied.
ARRAYS = {bpy.types.bpy_prop_array, Color, Euler, Vector}
# A new node is placed this far from any other, and else this much lower.
NODE_ROOM = 150
ROW_HEIGHT = 280

# By type of node or material.
_readers = Kept(lambda: Cache[tuple[list[Key], Callable[[Any], tuple[Any, ...]]]](256))


@contextmanager
def scratch(fill: Callable[[Material], object]) -> Iterator[Material]:
    """A material that lasts for the block."""
    material = bpy.data.materials.new("Scratch")
    try:
        fill(material)
        yield material
    finally:
        bpy.data.materials.remove(material)


def summary(material: Material) -> object:
    """A value that differs whenever the look may, and that holds no data of Blender's."""
    tree = cast(NodeTree, material.node_tree)
    place: dict[Node | None, int] = {node: number for number, node in enumerate(tree.nodes[:])}
    nodes = [[own.session_uid if isinstance(own, ID) else own for own in _values(node).values()] for node in place]
    links = [
        (
            place[link.from_node],
            link.from_socket.identifier,
            place[link.to_node],
            link.to_socket.identifier,
            link.is_muted,
        )
        for link in tree.links[:]
    ]
    keyed = [len(curves) for block in (material, tree) for curves in animation.all_curves(block)]
    drivers = sum(len(block.animation_data.drivers) for block in (material, tree) if block.animation_data)
    added = [name for name in material.keys() if not name.startswith(("flatwork", "cycles"))]  # noqa: SIM118
    return _values(material), nodes, sorted(links), sum(keyed), drivers, added, bool(material.asset_data)


def merge(material: Material, before: Material, after: Material, unsure: bool = False) -> str:
    """Bring a material from one making to another. Returns what to tell of a change that a hand edit overruled.

    With `unsure`, the values that differ between the two are not known for `before`, and so are never the user's.
    """
    upgrades.give_roles(material, before)
    work = _Merge(material, before, after, unsure)
    work.write_values(material, _values(before), _values(after))
    work.write_nodes()
    work.write_links()
    work.remove_leftovers()
    if not work.overruled:
        return ""
    return Message("In the material, '{}' was changed by hand, and that is kept.", work.overruled[0])


class _Merge:
    def __init__(self, material: Material, before: Material, after: Material, unsure: bool) -> None:
        self.tree, self.before_tree, self.after_tree = (each.node_tree for each in (material, before, after))
        self.unsure = unsure
        self.own, self.was, self.will = (_by_role(each) for each in (material, before, after))
        self.overruled: list[str] = []

    def write_values(self, holder: Any, was: dict[Key, Any], will: dict[Key, Any]) -> None:
        now = _values(holder)
        for key, value in will.items():
            if value in (was.get(key), now.get(key)):
                continue
            if self.unsure or now.get(key) == was.get(key) or (isinstance(value, ID) and now.get(key) is None):
                _write(holder, key, value)
            else:
                self.overruled.append(f"{holder.name}: {key[1]}")

    def write_nodes(self) -> None:
        for role, wanted in self.will.items():
            if role in self.was and role in self.own:
                self.write_values(self.own[role], _values(self.was[role]), _values(wanted))
            elif role not in self.was:
                if role not in self.own:
                    self.own[role] = self.tree.nodes.new(wanted.bl_idname)
                    self.own[role][ROLE] = role
                    self.own[role].select = False
                    self._place(self.own[role], wanted)
                self.write_values(
                    self.own[role], _values(self.before_tree.nodes.new(wanted.bl_idname)), _values(wanted)
                )
            elif _values(self.was[role]) != _values(wanted):
                self.overruled.append(wanted.name)
        # Solid shading shows the active image.
        shown = self.after_tree.nodes.active and self.after_tree.nodes.active.get(ROLE)
        if shown in self.own and self.tree.nodes.active in (None, *self.own.values()):
            self.tree.nodes.active = self.own[shown]

    def write_links(self) -> None:
        was = _links(self.was)
        will = _links(self.will)
        detours = self._detours()
        for target in {*was, *will}:
            socket = self._socket(target, "inputs")
            had = was.get(target)
            wanted = will.get(target)
            if had == wanted or socket is None or target[0] not in self.will:
                continue
            source = detours.get(wanted) or self._socket(wanted, "outputs")
            old = self._socket(had, "outputs")
            if _source(socket) in (old, None) or (
                target[0] not in self.was and _source(socket).node in self.own.values()
            ):
                self._connect(source, socket)
            elif _source(socket) != source and not self._feed_detour(socket, old, source):
                self.overruled.append(f"{socket.node.name}: {socket.name}")

    def remove_leftovers(self) -> None:
        """A node that is no longer needed stays if the user has changed it, or linked one of theirs to it."""
        keyed = Counter(path.split('"')[1] for path in _animated_paths(self.tree) if '"' in path)
        needed = {node for users in self.tree.nodes if users not in self.own.values() for node in _upstream(users)}
        for role in self.was.keys() - self.will.keys():
            node = self.own.get(role)
            was = _values(self.was[role])
            if node is None or node in needed or self._has_new_links(role):
                continue
            ours = bool(was.get(("driver", "Value")))
            if keyed[node.name] <= ours and (self.unsure or _values(node) == was):
                for socket in node.outputs if ours else ():
                    socket.driver_remove("default_value")
                self.tree.nodes.remove(node)

    def _has_new_links(self, role: str) -> bool:
        """Whether the user has linked an input that was made without a link."""
        free = {socket.identifier for socket in self.was[role].inputs if not socket.is_linked}
        return any(socket.is_linked and socket.identifier in free for socket in self.own[role].inputs)

    def _detours(self) -> dict[Plug | None, Any]:
        """The outputs of the user's nodes in front of a node that now goes, by the socket that they stood in for."""
        found = {}
        for target, had in _links(self.was).items():
            socket = self._socket(target, "inputs")
            source = socket and _source(socket)
            if target[0] not in self.will and source and source.node not in self.own.values():
                found[had] = source
        return found

    def _feed_detour(self, socket: Any, old: Any, new: Any) -> bool:
        """The user's nodes in front of an input take from the new socket what they took from the old."""
        users = {
            node for node in (_source(socket).node, *_upstream(_source(socket).node)) if node not in self.own.values()
        }
        inputs = [own for node in users for own in node.inputs if old and _source(own) == old]
        for own in inputs if new else ():
            self._connect(new, own)
        return bool(inputs and new)

    def _connect(self, source: NodeSocket | None, socket: NodeSocket) -> None:
        for link in socket.links or ():
            self.tree.links.remove(link)
        if source:
            self.tree.links.new(source, socket)

    def _socket(self, plug: Plug | None, side: str) -> Any:
        node = plug and self.own.get(plug[0])
        return _find(getattr(node, side), plug[1]) if node and plug else None

    def _place(self, node: Any, wanted: Any) -> None:
        """Where it would be in a new material, or under that if the spot is taken."""
        node.location = wanted.location
        while any(other != node and (other.location - node.location).length < NODE_ROOM for other in self.tree.nodes):
            node.location.y -= ROW_HEIGHT


def _by_role(material: Material) -> dict[str, Any]:
    """A node that the user duplicated has its original's role, and comes after it."""
    found: dict[str, Any] = {}
    for node in material.node_tree.nodes:
        if ROLE in node:
            found.setdefault(node[ROLE], node)
    return found


def _links(nodes: dict[str, Any]) -> dict[Plug, Plug]:
    """For each linked input of a fresh material, the output that feeds it."""
    linked = ((role, socket, _source(socket)) for role, node in nodes.items() for socket in node.inputs)
    return {
        (role, socket.identifier): (source.node[ROLE], source.identifier) for role, socket, source in linked if source
    }


def _source(socket: Any) -> Any:
    return socket.links[0].from_socket if socket.is_linked else None


def _upstream(node: Any) -> set[Any]:
    found = set()
    waiting = [node]
    while waiting:
        fresh = {source.node for socket in waiting.pop().inputs if (source := _source(socket))} - found
        found |= fresh
        waiting += fresh
    return found


def _animated_paths(tree: Any) -> list[str]:
    groups = (*animation.all_curves(tree), tree.animation_data.drivers) if tree.animation_data else ()
    return [curve.data_path for curves in groups for curve in curves]


def _values(holder: Any) -> dict[Key, Any]:
    """The settings of a material or a node, with a node's sockets last, as its settings decide which there are."""
    keys, read = _readers().get(type(holder), lambda: _reader(type(holder)))
    found = {key: value[:] if type(value) in ARRAYS else value for key, value in zip(keys, read(holder))}
    if isinstance(holder, Material):
        return found
    kind = holder.type
    side = "outputs" if kind in ("VALUE", "RGB") else "inputs"
    for socket in getattr(holder, side)[:]:  # a slice is quicker to go through than the collection
        if (value := getattr(socket, "default_value", None)) is not None:
            found[side, socket.identifier] = value[:] if type(value) in ARRAYS else value
    if kind == "VALUE" and (
        curves := animation.curves_on(holder.id_data, holder.outputs[0].path_from_id("default_value"))
    ):
        # Such a node's number is whatever its keys or its driver last gave.
        del found["outputs", "Value"]
        found["driver", "Value"] = curves[0].driver and curves[0].driver.expression
    return found


def _reader(kind: Any) -> tuple[list[Key], Callable[[Any], tuple[Any, ...]]]:
    """The settings of a type of node or material, and a function that reads them all."""
    keys = [("", name) for name in _settings(kind.bl_rna)]
    for part in ("cycles", "image_user", "texture_mapping"):
        if inner := kind.bl_rna.properties.get(part):
            keys += [(part, name) for name in _settings(inner.fixed_type)]
    return keys, attrgetter(*(f"{part}.{name}" if part else name for part, name in keys))


def _settings(rna: Any) -> list[str]:
    """Those of a type's own that a user can change."""
    inherited = {*bpy.types.Node.bl_rna.properties.keys(), *ID.bl_rna.properties.keys()}
    passed_over = PASSED_OVER | inherited - {"label", "mute", "use_fake_user"}
    settings = (own for own in rna.properties if not own.is_readonly and own.type != "COLLECTION")
    return [own.identifier for own in settings if own.identifier not in passed_over]


def _write(holder: Any, key: Key, value: Any) -> None:
    part, name = key
    if part == "driver":
        animation.drive(holder.outputs[0], "default_value", value)
    elif part in ("inputs", "outputs"):
        if socket := _find(getattr(holder, part), name):
            socket.default_value = value
    else:
        setattr(getattr(holder, part) if part else holder, name, value)


def _find(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)
