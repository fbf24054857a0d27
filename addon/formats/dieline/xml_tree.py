"""An SVG file as a tree of elements that know their line.

Expat is used directly, to stop at the limits while parsing. It opens no other file, and it refuses entities that
expand without bound. Namespaces are not resolved, since files often leave them out or use a prefix undeclared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from .limits import Unreadable, check_depth, check_parts, quoted

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
# Expat's codes for an entity that contains itself, and for entities that multiply the file's size.
ENDLESS_ENTITY_ERRORS = (12, 43)


@dataclass(eq=False)
class Element:
    tag: str  # with a prefix only if it is not SVG's own
    attributes: dict[str, str]  # also without their prefixes, which vary: inkscape:label is ":label" too
    line: int
    children: list["Element"] = field(default_factory=list["Element"])
    text: list[str] = field(default_factory=list[str])  # in pieces, and kept only for a style sheet

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    @property
    def link(self) -> str:
        return self.get("href") or self.get(":href")

    def all(self) -> Iterator["Element"]:
        """Itself and all within it, in the file's order."""
        waiting: list[Element] = [self]
        while waiting:
            element = waiting.pop()
            yield element
            waiting += reversed(element.children)


@dataclass(frozen=True)
class Tree:
    root: Element
    comments: list[str]  # those before the root's first child, where programs sign their work
    by_id: dict[str, Element]


def parse(data: bytes) -> Tree:
    builder = _Builder()
    try:
        builder.parser.Parse(data, True)
    except expat.ExpatError as error:
        if error.code in ENDLESS_ENTITY_ERRORS:
            raise Unreadable("its XML entities expand without bound") from None
        raise Unreadable(f"its XML is damaged: {error}") from None
    except (ValueError, LookupError):
        raise Unreadable("its text encoding is not supported. Save it as UTF-8") from None
    root = builder.open[0].children[0]
    if root.tag != "svg":
        raise Unreadable(f"it is not an SVG drawing, but starts with the element {quoted(root.tag)}")
    return Tree(root, builder.comments, builder.by_id)


class _Builder:
    def __init__(self) -> None:
        self.open = [Element("", {}, 0)]
        self.comments: list[str] = []
        self.by_id: dict[str, Element] = {}
        self.svg_prefixes = {"svg"}
        self.elements = 0
        self.nested_entities = 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.characters
        self.parser.CommentHandler = self.comment
        self.parser.EntityDeclHandler = self.entity
        self.parser.ExternalEntityRefHandler = self.external_entity

    def start(self, name: str, written: dict[str, str]) -> None:
        self.elements += 1
        check_parts(self.elements)
        check_depth(len(self.open))
        attributes = written | {key[key.index(":") :]: value for key, value in written.items() if ":" in key}
        prefix, _, local_name = name.rpartition(":")
        if written.get(f"xmlns:{prefix}") == SVG_NAMESPACE:
            self.svg_prefixes.add(prefix)
        element = Element(
            local_name if prefix in self.svg_prefixes else name, attributes, self.parser.CurrentLineNumber
        )
        if "id" in attributes:
            self.by_id.setdefault(attributes["id"], element)
        self.open[-1].children.append(element)
        self.open.append(element)

    def end(self, name: str) -> None:
        self.open.pop()

    def characters(self, text: str) -> None:
        if self.open[-1].tag == "style":
            self.open[-1].text.append(text)

    def comment(self, text: str) -> None:
        if self.elements <= 1:
            self.comments.append(text)

    def entity(self, name: str, is_parameter: bool, value: str | None, *origin: str | None) -> None:
        """Expat recurses into entities that hold others, and a long chain of them would exhaust its stack."""
        self.nested_entities += "&" in (value or "")
        check_depth(self.nested_entities)

    def external_entity(self, context: str, base: str | None, file: str | None, public_id: str | None) -> int:
        raise Unreadable(f"a part of it lies in another file, {quoted(file or '')}. Embed that, and save again")
