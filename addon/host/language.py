"""The interface in other languages, through Blender's translation system."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

import bpy

from ..core.messages import Message, as_message
from ..translations import CATALOGUES

# Blender's own translations come first. A word that means something else there, such as Ring, needs this context.
CONTEXT = "Flatwork"
OWN_SENSE: dict[str, Any] = {"translation_context": CONTEXT}


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[^.]\.) +", text)


def translate(text: str) -> str:
    """A text in the user's language. One with names or numbers in it must be a `Message`."""
    if bpy.app.translations.locale not in CATALOGUES:
        return str(text)
    return "".join(part if part.endswith("。") else f"{part} " for part in translate_sentences(text)).strip()


def translate_sentences(text: str) -> Iterator[str]:
    """Each sentence of the template is looked up on its own, and then gets its values."""
    message = as_message(text)
    if message.values and not message.template.replace("{}", "").strip():  # it only joins other messages
        for part in message.values:
            yield from translate_sentences(part)
        return
    values = (translate(value) if isinstance(value, Message) else value for value in message.values)
    for sentence in filter(None, sentences(message.template.strip())):
        found = _look_up(sentence)
        yield found.format(*islice(values, sentence.count("{}"))) if message.values else found


def _look_up(text: str) -> str:
    if bpy.app.translations.locale not in CATALOGUES:
        return text
    return bpy.app.translations.pgettext_iface(text, CONTEXT) or text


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
