"""The names that people gave to an SVG's layers and shapes, from under the ids that programs make of them."""

import re

from .xml_tree import Element

# A person may have chosen "Layer 2" to hold the creases, so layers are not among these.
MACHINE_MADE = re.compile(
    r"""(?: g | a | svg | use | symbol | switch | id           # Inkscape and others
          | xmlid | svgid                                      # Illustrator
          | surface | page | clip | svg_?js[a-z]*              # Cairo, svg.js
          | group | frame | artboard                           # Figma, Sketch, Affinity
          | figure | axes | patch | line2d | [a-z]+collection  # matplotlib
          | _                                                  # CorelDRAW
        ) [-_ ]? \d [-_\d]*
      | (?: clip[ _]path[ _] | mask[ _] )? group (?: _\d+ )?
      | [\da-f]{32} | (?: uuid- )? [\da-f]{8} (?: -[\da-f]{4} ){3} -[\da-f]{12}
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Illustrator and CorelDRAW write a character that an id cannot have as its code, such as _x31_ for a leading 1.
ESCAPE = re.compile(r"_x([\dA-Fa-f]{2}|[\dA-Ca-cEeFf][\dA-Fa-f]{3})_")
# Illustrator's ending for a name that is taken, as in cut_1_.
COPY_NUMBER = re.compile(r"_\d+_$")


def own_name(element: Element) -> str:
    return _label(element) or _unescaped(element.get("id"))


def group_name(element: Element) -> str:
    """Empty if no person named the group."""
    return _label(element) or ("" if MACHINE_MADE.fullmatch(element.get("id")) else _unescaped(element.get("id")))


def _label(element: Element) -> str:
    """The name as it was typed, in Inkscape, Illustrator or Affinity."""
    return element.get(":label") or element.get("data-name") or element.get(":id")


def _unescaped(identifier: str) -> str:
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)), COPY_NUMBER.sub("", identifier)).replace("\0", "")
