"""The interface in other languages, through Blender's translation system."""

import re
import unicodedata
from functools import cache
from typing import Any

import bpy

from . import zh_hans

CATALOGUES = {"zh_HANS": zh_hans.TEXTS}
# Blender's own translations come first. A word that means something else there, such as Ring, needs this context.
CONTEXT = "Flatwork"
OWN_SENSE: dict[str, Any] = {"translation_context": CONTEXT}


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[^.]\.) +", text)


def translate(text: str) -> str:
    """A message that was put together in English, sentence by sentence in the user's language.

    A sentence with names or numbers in it is found by its entry with {} in their places.
    """
    if bpy.app.translations.locale not in CATALOGUES:
        return text
    parts = [_sentence(sentence) for sentence in sentences(text)]
    return "".join(part if part.endswith("。") else f"{part} " for part in parts).strip()


def _sentence(text: str) -> str:
    if (found := _look_up(text)) != text:
        return found
    for template, pattern in _templates():
        if match := pattern.fullmatch(text):
            # What stands in quotes is the user's own text.
            quoted = (before.endswith("'") for before in template.split("{}"))
            values = [value if own else _sentence(value) for value, own in zip(match.groups(), quoted)]
            return _look_up(template).format(*values)
    return text


def _look_up(text: str) -> str:
    return bpy.app.translations.pgettext_iface(text, CONTEXT) or text


@cache
def _templates() -> list[tuple[str, re.Pattern[str]]]:
    """Longest first, as a short one can match a longer sentence too."""
    entries = sorted({key for texts in CATALOGUES.values() for key in texts if "{}" in key}, key=lambda k: (-len(k), k))
    return [(key, re.compile("(.*?)".join(map(re.escape, key.split("{}"))), re.DOTALL)) for key in entries]


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` letters. A Chinese character is as wide as two, and a line may end after any."""
    lines = [""]
    for word in re.findall(rf"[\u2e80-\u9fff][\u3000-\u303f\uff00-\uffef]*|[^\s\u2e80-\u9fff]{{1,{width}}} *| +", text):
        line = lines[-1] + word
        if sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line.rstrip()) > width:
            lines.append(word.lstrip())
        else:
            lines[-1] = line
    return [line.rstrip() for line in lines if line]


def register() -> None:
    entries = {
        locale: {(context, key): text for key, text in texts.items() for context in ("*", "Operator", CONTEXT)}
        for locale, texts in CATALOGUES.items()
    }
    bpy.app.translations.register(__name__, entries)


def unregister() -> None:
    bpy.app.translations.unregister(__name__)
