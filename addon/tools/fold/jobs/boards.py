"""What a sheet is made of and printed with: a board's thickness and materials, and artwork on its front."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ....core.arrays import Array
from ....core.colour import to_linear
from ....formats import png
from ....host import images
from ....host.mesh import mesh_of, own_data
from ....host.nodes import ROLE, MaterialGraph
from ....host.scene import existing, release
from ....host.sheets.build import rebuild
from ....host.sheets.settings import fold_settings
from ....host.storage import quietly, resolve
from .curves import millimetre
from .folding import adding

Colour = tuple[int, int, int]  # sRGB bytes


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
}
# The roles of two nodes of a front: the colour where nothing is printed, and the picture.
BARE, ARTWORK = "bare board", "artwork"
# On a material that was made here, with the image that it shows if any. On the front's, to find it again.
MADE_HERE = "flatwork_board"
# The picture of one flute, in texels. The liners and the flute are this share of its height thick.
FLUTE_SIZE = 64
PLY = 0.13


def choose_board(obj: Object, name: str) -> None:
    """Make a sheet solid, with a board's thickness, inside and edge. A front of the user's own stays as it is."""
    board = BOARDS[name]
    with adding(obj), quietly():
        settings = fold_settings(obj)
        replaced = [settings.back_material, settings.edge_material]
        settings.thickness = board.thickness * millimetre()
        settings.solid = True
        settings.back_material = _material(f"{board.name} Inside", board.inside, None)
        settings.edge_material = _material(f"{board.name} Edge", board.edge, _flutes(board) if board.is_fluted else None)
        slots = own_data(obj).materials
        for place in reversed(range(1, len(slots))):
            if slots[place] in replaced and _is_ours(slots[place]):
                slots.pop(index=place)
        front = slots[0] if slots else None
        if front is None or _is_ours(front):
            _set_front(obj, board.outside, _artwork_of(front))
        _fold_again(obj)
    for material in filter(_is_ours, replaced):
        release(material)


def artwork_image(artwork: str | PathLike[str] | Image) -> Image:
    if isinstance(artwork, Image):
        images.size(existing("artwork", artwork))
        return artwork
    return images.load(resolve(artwork))


def print_on(obj: Object, image: Image) -> None:
    """Give a sheet's front a picture. Where that is transparent, the board shows."""
    with adding(obj), quietly():
        front = next(iter(own_data(obj).materials), None)
        bare = front[MADE_HERE] if front is not None and _is_ours(front) else BOARDS["WHITE"].outside
        _set_front(obj, (bare[0], bare[1], bare[2]), image)


def _fold_again(obj: Object) -> None:
    from ....host.sheets.build import build

    if fold_settings(obj).source:
        build(obj)


def _set_front(obj: Object, bare: Colour, artwork: Image | None) -> None:
    slots = mesh_of(obj).materials
    material = _material(f"{obj.name} Print", bare, artwork)
    if slots:
        replaced, slots[0] = slots[0], material
        if _is_ours(replaced):
            release(replaced)
    else:
        slots.append(material)


def _is_ours(material: Material | None) -> bool:
    return material is not None and MADE_HERE in material


def _node(material: Material, role: str) -> Any:
    return next((node for node in material.node_tree.nodes if node.get(ROLE) == role), None)


def _artwork_of(material: Material | None) -> Image | None:
    node = material and _node(material, ARTWORK)
    return node.image if node else None


def _material(name: str, bare: Colour, image: Image | None) -> Material:
    material: Any = bpy.data.materials.new(name)
    material[MADE_HERE] = bare
    material.diffuse_color = colour = (*to_linear(np.array(bare) / 255).tolist(), 1)
    graph = MaterialGraph(material)
    if image is not None:
        picture = graph.node("ShaderNodeTexImage", role=ARTWORK, image=image)
        material.node_tree.nodes.active = picture
        has_alpha = image.depth in (32, 64, 128)
        printed, alpha = picture.outputs
        colour = graph.mix(alpha, colour, printed, role=BARE) if has_alpha else printed
    graph.finish(graph.out("ShaderNodeBsdfPrincipled", {"Base Color": colour, "Roughness": 0.65}))
    return material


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
            mix = _node(material, BARE) if _is_ours(material) else None
            if mix and (artwork := _artwork_of(material)) and all(images.stored_size(artwork)):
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
    """(H, W, 3) bytes, from the top row."""
    pixels = images.srgb_pixels(artwork)[::-1]
    alpha = pixels[..., 3:]
    return (pixels[..., :3] * alpha * 255 + np.array(bare[:], np.float32) * (1 - alpha)).round().astype(np.uint8)
