"""What a disc's material was made from, as that material keeps it."""

import json
from dataclasses import dataclass, fields
from typing import Any

from bpy.types import Image, Material

from ....core.cache import Cache
from ....host import upgrades
from ....host.caches import Kept

# On a material: its look as JSON, the name that it was given, and the image that it was made for.
TAG = "flatwork_disc"
NAME = "flatwork_disc_name"
IMAGE = "flatwork_disc_image"
# Many discs in a row mostly have the same few looks.
_texts = Kept(lambda: Cache[str](16))
_looks = Kept(lambda: Cache["Look"](16))


@dataclass(frozen=True)
class Look:
    """A new field needs a default that gives the nodes of earlier formats, whose materials lack it."""

    tint: tuple[float, ...]
    shading: str
    alpha_mode: str
    filtering: str
    repeats: bool
    # Least and greatest UV, where the mesh reaches past the picture and the material must hide the rest.
    window: tuple[float, ...] | None = None
    background: tuple[float, ...] | None = None  # where it is not in the image already
    one_sided: bool | None = None  # so that the back of a thick disc does not show through its front

    @property
    def text(self) -> str:
        return _texts().get(self, lambda: _text_of(self))

    @staticmethod
    def of(material: Material) -> "Look":
        return _looks().get(material[TAG], lambda: _look_of(material[TAG]))


def _text_of(look: Look) -> str:
    """Materials are shared by this text, so for the nodes of format 1 it stays as it was then."""
    values = {name: own for name, own in vars(look).items() if own is not None or name == "window"}
    return json.dumps({"version": 1, **values})


def _look_of(text: str) -> Look:
    stored = json.loads(text)
    values: dict[str, Any] = {name: tuple(own) if isinstance(own, list) else own for name, own in stored.items()}
    return Look(**{field.name: values[field.name] for field in fields(Look) if field.name in values})


def made_for(material: Material) -> Image | None:
    return upgrades.disc_image(material, IMAGE)


def label(material: Material, image: Image | None, look: Look) -> None:
    material[TAG] = look.text
    upgrades.drop_disc_marks(material)
    material.pop(IMAGE, None)
    if image:
        material[IMAGE] = image
