"""Numbers typed while a fold is drawn."""

from math import radians
from typing import Any

import bpy
from bpy.types import Event

from ....host.language import translate

UNITS = {
    "MILLIMETERS": "mm",
    "CENTIMETERS": "cm",
    "KILOMETERS": "km",
    "MICROMETERS": "um",
    "INCHES": "in",
    "FEET": "ft",
}


class TypedNumbers:
    """An angle in degrees and a distance in the scene's units. Tab goes from one to the other."""

    def __init__(self) -> None:
        self.texts = {"Angle": "", "Distance": ""}
        self.field = "Angle"

    def take(self, event: Event, drawing: bool) -> bool:
        """Use a key if it is part of a number. Until the line is begun, the number pad moves the view."""
        text = self.texts[self.field]
        letter = event.unicode
        if event.value != "PRESS" or (event.type.startswith("NUMPAD") and not drawing):
            return False
        if event.type == "TAB":
            self.field = "Distance" if self.field == "Angle" else "Angle"
        elif event.type == "BACK_SPACE":
            self.texts[self.field] = text[:-1]
        elif letter and (letter in "0123456789.,-" or (text and self.field == "Distance" and letter in "cmuftink'\"")):
            self.texts[self.field] = text + letter.replace(",", ".")
        else:
            return False
        return True

    @property
    def angle(self) -> float | None:
        try:
            return radians(float(self.texts["Angle"]))
        except ValueError:
            return None

    @property
    def distance(self) -> float | None:
        text = self.texts["Distance"]
        units = bpy.context.scene.unit_settings
        system: Any = units.system
        try:
            if system == "NONE":
                return abs(float(text))
            text += UNITS.get(units.length_unit, "") if text[-1:].isdigit() else ""
            return abs(bpy.utils.units.to_value(system, "LENGTH", text)) / units.scale_length if text else None
        except ValueError:
            return None

    def rows(self) -> list[str]:
        shown = any(self.texts.values()) or self.field != "Angle"
        return [f"{translate(name)}: {text}{'|' * (name == self.field)}" for name, text in self.texts.items() if shown]
