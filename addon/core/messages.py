"""Text for the user that remembers its template, so that the interface can translate it."""

from string import Formatter

MOST_LISTED = 8


class Message(str):
    """English text, such as `Message("'{}' has {:,} faces.", name, count)`.

    It is a string like any other. Adding to it gives a Message again, but an f-string or `join` does not. A value stays
    as it is in every language, unless it is a Message itself.
    """

    template: str  # with a bare {} for each value
    values: tuple[str, ...]

    def __new__(cls, template: str, *values: object) -> "Message":
        texts: list[str] = []
        if values:
            parts = list(Formatter().parse(template))
            forms = [form for _, field, form, _ in parts if field is not None]
            texts = [own if isinstance(own, Message) else format(own, form or "") for own, form in zip(values, forms)]
            template = "".join(text + "{}" * (field is not None) for text, field, _, _ in parts)
        message = super().__new__(cls, template.format(*texts) if texts else template)
        message.template = str(template)
        message.values = tuple(texts)
        return message

    def __add__(self, other: str) -> "Message":
        return Message("{}{}", self, as_message(other))

    def __radd__(self, other: str) -> "Message":
        return Message("{}{}", as_message(other), self)


def as_message(text: str) -> Message:
    return text if isinstance(text, Message) else Message(text)


def joined(*sentences: str) -> Message:
    """Those of the sentences that are not empty, with a space between them."""
    parts = [as_message(own) for own in sentences if own]
    return Message(" ".join(["{}"] * len(parts)), *parts)


def listed(names: list[str]) -> Message:
    """The first few names, with commas between them."""
    shown = [*names[:MOST_LISTED], "…"] if len(names) > MOST_LISTED else names
    return Message(", ".join(["{}"] * len(shown)), *shown)
