"""What a disc's material was made from, as that material keeps it."""

import json
from dataclasses import dataclass, fields
from typing import Any

from bpy.types import Image, Material

from ....host import upgrades

# On a material: its look as JSON, the name that it was given, and the image that it was made for.
TAG = "flatwork_disc"
NAME = "flatwork_disc_name"
IMAGE = "flatwork_disc_image"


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

    @property
    def text(self) -> str:
        return json.dumps({"version": 1, **vars(self)})  # the nodes are those of format 1

    @staticmethod
    def of(material: Material) -> "Look":
        stored = json.loads(material[TAG])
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
