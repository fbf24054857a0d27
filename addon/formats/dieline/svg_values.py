"""The numbers, lengths and transforms in SVG's attributes."""

import math
import re
from dataclasses import dataclass

from .curves import Transform, rotation, scaling, shift
from .limits import Unreadable, number, quoted
from .xml_tree import Element

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
# Numbers need nothing between them where a sign or a second point parts them. Any other word is kept, to be refused.
WORD = re.compile(rf"{NUMBER}|[^\s,]+")
LENGTH = re.compile(rf"((?>{NUMBER}))\s*([a-z]*|%)")
FUNCTION = re.compile(r"[\s,]*(\w+)\s*\(([^()]*)\)")
INCHES = {"in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4, "q": 1 / 101.6, "pt": 1 / 72, "pc": 1 / 6, "m": 1 / 0.0254}
PIXELS = {"": 1.0, "px": 1.0, "em": 16.0, "ex": 8.0}  # at the default size of text
ACROSS = ("x", "x1", "x2", "cx", "rx", "width")
DOWN = ("y", "y1", "y2", "cy", "ry", "height")


def numbers(text: str) -> list[float]:
    return [number(word) for word in WORD.findall(text)]


def measure(text: str) -> tuple[float, str]:
    """A length as its number and its unit."""
    found = LENGTH.fullmatch(text.lower())
    if not found or not (found[2] in INCHES or found[2] in PIXELS or found[2] == "%"):
        raise Unreadable(f"{quoted(text)} is not a finite length")
    return number(found[1]), found[2]


@dataclass(frozen=True)
class Ruler:
    """Turns lengths into user units."""

    pixels_per_inch: float
    viewport: complex  # the width and height that percentages are of

    def length(self, element: Element, name: str, default: str = "0") -> float:
        text = element.get(name)
        value, unit = measure(default if text in ("", "auto") else text)
        if unit == "%":
            return value / 100 * self._whole(name)
        return value * (PIXELS[unit] if unit in PIXELS else INCHES[unit] * self.pixels_per_inch)

    def point(self, element: Element, x: str, y: str, default: str = "0") -> complex:
        return complex(self.length(element, x, default), self.length(element, y, default))

    def _whole(self, name: str) -> float:
        if name in ACROSS:
            return self.viewport.real
        return self.viewport.imag if name in DOWN else abs(self.viewport) / math.sqrt(2)


def transform(text: str) -> Transform:
    result = Transform()
    text = "" if text == "none" else text.rstrip(", \t\r\n")
    done = 0
    while done < len(text):
        found = FUNCTION.match(text, done)
        if not found:
            raise Unreadable(f"{quoted(text[done:])} is not a transform")
        arguments = found[2].replace("px", "").replace("deg", "")  # as CSS writes them
        result = result.after(_function(found[1], numbers(arguments)))
        done = found.end()
    return result


def _function(name: str, arguments: list[float]) -> Transform:
    match name.lower(), arguments:
        case "matrix", [a, b, c, d, e, f]:
            return Transform(complex(a, b), complex(c, d), complex(e, f))
        case "translate" | "translatex", [x]:
            return shift(x)
        case "translatey", [y]:
            return shift(y * 1j)
        case "translate", [x, y]:
            return shift(complex(x, y))
        case "scale", [factor]:
            return scaling(factor, factor)
        case "scale", [x, y]:
            return scaling(x, y)
        case "rotate", [angle]:
            return rotation(angle)
        case "rotate", [angle, x, y]:
            return shift(complex(x, y)).after(rotation(angle)).after(shift(-complex(x, y)))
        case "skewx", [angle]:
            return Transform(y_axis=complex(math.tan(math.radians(angle)), 1))
        case "skewy", [angle]:
            return Transform(x_axis=complex(1, math.tan(math.radians(angle))))
        case _:
            raise Unreadable(f"{quoted(name)} with {len(arguments)} numbers is not a transform")
