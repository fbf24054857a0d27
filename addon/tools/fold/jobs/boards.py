"""What a sheet is made of and printed with: a board's thickness and materials, and artwork on its front."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeGuard, cast

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ....core.arrays import Array
from ....core.colour import to_linear
from ....core.errors import FlatworkError
from ....core.geometry import extent
from ....core.messages import Message
from ....formats import png
from ....host import images
from ....host.mesh import mesh_of, own_data
from ....host.nodes import ROLE, Graph, MaterialGraph
from ....host.scene import existing, release
from ....host.sheets.build import build
from ....host.sheets.settings import fold_settings
from ....host.storage import resolve
from .curves import millimetre
from .folding import adding

Colour = Sequence[int]  # sRGB bytes
Artwork = str | PathLike[str] | Image


@dataclass(frozen=True)
class Board:
    name: str
    thickness: float  # in millimetres
    outside: Colour
    inside: Colour
    edge: Colour
    is_fluted: bool = False


BOARDS = {
    "WHITE": Board("White", 0.4, (243, 242, 238), (232, 229, 220), (214, 209, 196)),
    "KRAFT": Board("Kraft", 0.5, (190, 152, 106), (180, 142, 98), (146, 111, 74)),
    "CORRUGATED": Board("Corrugated", 1.5, (194, 157, 112), (184, 146, 102), (176, 138, 96), is_fluted=True),
    "PAPER": Board("Paper", 0.06, (246, 244, 238), (204, 46, 44), (246, 244, 238)),
}
# The side of a sheet of origami paper, in millimetres. A sheet of another size is as thin in proportion.
USUAL_SQUARE = 300
# The roles of a material's nodes: its shader, the picture, and what mixes the bare board into that.
SURFACE, ARTWORK, BARE = "surface", "artwork", "bare board"
# The bits in a pixel of an image that has alpha.
WITH_ALPHA = (16, 32, 64, 128)
# On a material that was made here: the colour of its bare board.
MADE_HERE = "flatwork_board"
# The picture of one flute, in texels. The liners and the flute are this share of its height thick.
FLUTE_SIZE = 64
PLY = 0.13


def choose_board(obj: Object, name: str) -> None:
    """Make a sheet solid, with a board's thickness, inside and edge. A front of the user's own stays as it is."""
    board = BOARDS[name]
    with adding(obj) as state:
        settings = fold_settings(obj)
        replaced = [settings.back_material, settings.edge_material]
        settings.thickness = board.thickness * millimetre()
        if name == "PAPER":  # a pattern has no true size
            settings.thickness = float(extent(state.flat.pattern.mesh.vertices).max()) * board.thickness / USUAL_SQUARE
        settings.solid = True
        settings.back_material = _material(f"{board.name} Inside", board.inside, None)
        flutes = _flutes(board) if board.is_fluted else None
        settings.edge_material = _material(f"{board.name} Edge", board.edge, flutes)
        slots = own_data(obj).materials
        for place in reversed(range(1, len(slots))):
            if slots[place] in replaced and _is_ours(slots[place]):
                slots.pop(index=place)
        if not slots or slots[0] is None or _is_ours(slots[0]):
            front = _front(obj)
            _paint(front, board.outside, _artwork_of(front))
        if settings.source:
            build(obj)
    for material in filter(_is_ours, replaced):
        release(material)


def artwork_image(artwork: Artwork) -> Image:
    if isinstance(artwork, Image):
        images.size(existing("artwork", artwork))
        return artwork
    file = resolve(artwork)
    if file.suffix.lower() in (".pdf", ".ai", ".eps", ".svg"):
        raise FlatworkError(Message("'{}' is not a picture of pixels. Export its whole page as PNG.", file.name))
    return images.load(file)


def print_on(obj: Object, artwork: Artwork) -> None:
    """Give a sheet's front a picture. Where that is transparent, the board shows."""
    with adding(obj):
        if not mesh_of(obj).uv_layers:
            raise FlatworkError(Message("'{}' has no UV map to place artwork by. Unwrap it first.", obj.name))
        image = artwork_image(artwork)
        front = _front(obj)
        _paint(front, front[MADE_HERE][:], image)


def _front(obj: Object) -> Material:
    """The sheet's first material, made here and for it alone. What the user has set in one of those stays."""
    slots = own_data(obj).materials
    if not slots:
        slots.append(None)
    front = slots[0]
    source = fold_settings(obj).source
    if front is None or not _is_ours(front) or _node(front, SURFACE) is None:
        slots[0] = _material(f"{obj.name} Print", BOARDS["WHITE"].outside, None)
    elif front.users - bool(source and front.name in source.materials) > 1:
        slots[0] = front.copy()
    return cast(Material, slots[0])


def _is_ours(material: Material | None) -> TypeGuard[Material]:
    return material is not None and MADE_HERE in material


def _node(material: Material, role: str) -> Any:
    return next((node for node in material.node_tree.nodes if node.get(ROLE) == role), None)


def _artwork_of(material: Material | None) -> Image | None:
    node = material and _node(material, ARTWORK)
    return node.image if node else None


def _material(name: str, bare: Colour, image: Image | None) -> Material:
    material = bpy.data.materials.new(name)
    graph = MaterialGraph(material)
    graph.finish(graph.out("ShaderNodeBsdfPrincipled", {"Roughness": 0.65}, role=SURFACE))
    _paint(material, bare, image)
    return material


def _paint(material: Any, bare: Colour, image: Image | None) -> None:
    """Give a material's surface its colour, and leave its other nodes alone."""
    tree = material.node_tree
    for node in filter(None, [_node(material, BARE), _node(material, ARTWORK)]):
        tree.nodes.remove(node)
    surface = _node(material, SURFACE)
    material[MADE_HERE] = bare
    material.diffuse_color = colour = (*to_linear(np.array(bare) / 255).tolist(), 1)
    surface.inputs["Base Color"].default_value = colour
    if image is None:
        return
    graph = Graph(tree, keep=True)
    x, y = surface.location
    tree.nodes.active = picture = graph.node("ShaderNodeTexImage", image=image, location=(x - 550, y))
    picture[ROLE] = ARTWORK
    printed, alpha = picture.outputs
    if image.depth in WITH_ALPHA:
        printed = graph.mix(alpha, colour, printed, location=(x - 230, y))
        printed.node[ROLE] = BARE
    tree.links.new(printed, surface.inputs["Base Color"])


def _flutes(board: Board) -> Image:
    """The cut edge of corrugated board: a wave between two liners, with shadow in its hollows."""
    across, along = (np.mgrid[:FLUTE_SIZE, :FLUTE_SIZE] + 0.5) / FLUTE_SIZE
    wave = 0.5 + (0.5 - 1.5 * PLY) * np.sin(2 * np.pi * along)
    is_paper = (np.abs(across - 0.5) > 0.5 - PLY) | (np.abs(across - wave) < PLY * 0.75)
    texels = np.where(is_paper, 1, 0.3)[..., None] * board.edge
    return bpy.data.images.get("Flutes") or images.packed("Flutes", png.encode(texels.astype(np.uint8)), ".png")


@contextmanager
def printed_flat(obj: Object) -> Iterator[None]:
    """Within the block, a copy of a sheet has its artwork and board in one picture. glTF has no way to mix them."""
    slots = mesh_of(obj).materials
    with ExitStack() as restore:
        for place, material in enumerate(slots):
            if not _is_ours(material) or not _node(material, BARE):
                continue
            if (artwork := _artwork_of(material)) and all(images.stored_size(artwork)):
                flat = images.packed(f"{artwork.name} Print", png.encode(_over(artwork, material[MADE_HERE])), ".png")
                restore.callback(release, flat)
                slots[place] = copy = material.copy()
                restore.callback(release, copy)
                restore.callback(slots.__setitem__, place, material)
                picture = _node(copy, ARTWORK)
                picture.image = flat
                for link in [link for socket in _node(copy, BARE).outputs for link in socket.links]:
                    copy.node_tree.links.new(picture.outputs["Color"], link.to_socket)
        yield


def _over(artwork: Image, bare: Colour) -> Array:
    """(H, W, 3) bytes."""
    pixels = images.srgb_pixels(artwork)
    alpha = pixels[..., 3:]
    return (pixels[..., :3] * alpha * 255 + np.array(bare[:], np.float32) * (1 - alpha)).round().astype(np.uint8)
