"""An ASCII DXF file as its header, tables, blocks and entities.

The file is pairs of lines: a group code and a value. Code 0 starts a record. Values stay text until they are asked for,
so that nothing is refused for a part that is not read.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .limits import Unreadable, check_parts, number, quoted

# Group codes that mean the same in all records.
START = 0
NAME = 2
VARIABLE = 9
FLAGS = 70
COMMENT = 999
# The code of a y is that of its x and this much, and a z as much again.
NEXT_AXIS = 10
# Before R2007, a character outside the file's code page is written as \U+4E2D. Surrogates are no characters.
ESCAPE = re.compile(r"\\U\+([\dA-CEF][\dA-F]{3})", re.IGNORECASE)


@dataclass(eq=False)
class Record:
    kind: str
    line: int
    pairs: list[tuple[int, str]] = field(default_factory=list[tuple[int, str]])
    members: list["Record"] = field(default_factory=list["Record"])  # a block's entities, or a polyline's vertices

    @cached_property
    def _first_values(self) -> dict[int, str]:
        return dict(reversed(self.pairs))

    def text(self, code: int, default: str = "") -> str:
        return self._first_values.get(code) or default

    def name(self, code: int = NAME, default: str = "") -> str:
        return ESCAPE.sub(lambda found: chr(int(found[1], 16)), self.text(code, default)).replace("\0", "")

    def number(self, code: int, default: float = 0.0) -> float:
        text = self.text(code)
        return number(text) if text else default

    def whole(self, code: int, default: int = 0) -> int:
        return int(self.number(code, default))

    def point(self, code: int) -> complex:
        return complex(self.number(code), self.number(code + NEXT_AXIS))

    def numbers(self, code: int) -> list[float]:
        return [number(value) for own, value in self.pairs if own == code]

    def points(self, code: int) -> list[complex]:
        xs = self.numbers(code)
        ys = self.numbers(code + NEXT_AXIS)
        if len(xs) != len(ys):
            raise Unreadable("a point lacks its x or its y")
        return list(map(complex, xs, ys))


@dataclass(frozen=True)
class Document:
    """Layers, linetypes and blocks are by their names in capitals, since case does not tell them apart."""

    variables: dict[str, str]
    layers: dict[str, Record]
    linetypes: dict[str, Record]
    blocks: dict[str, Record]
    model: Record  # whose members are the entities


def parse(data: bytes) -> Document:
    # Bytes of an old code page are kept as escapes, so that two layers' names stay two.
    sections = _sections(_records(data.decode("utf-8-sig", "backslashreplace")))
    header, tables, blocks, model = (
        sections.get(name, Record("SECTION", 0)) for name in ("HEADER", "TABLES", "BLOCKS", "ENTITIES")
    )
    model.members = _with_vertices(model.members)
    return Document(
        variables={name: value for (code, name), (_, value) in zip(header.pairs, header.pairs[1:]) if code == VARIABLE},
        layers={own.name().upper(): own for own in tables.members if own.kind == "LAYER"},
        linetypes={own.name().upper(): own for own in tables.members if own.kind == "LTYPE"},
        blocks=_blocks(_with_vertices(blocks.members)),
        model=model,
    )


def _records(text: str) -> list[Record]:
    records = [Record("", 0)]
    for line, code, value in _pairs(text):
        if code == START and value.upper().startswith("EOF"):
            break
        if code == START:
            check_parts(len(records))
            records.append(Record(value.upper(), line + 1))
        elif code != COMMENT:
            records[-1].pairs.append((code, value))
    return records


def _pairs(text: str) -> Iterator[tuple[int, int, str]]:
    """Each group's line, code and value."""
    lines = io.StringIO(text.rstrip(), newline=None)
    for index, (code, value) in enumerate(zip(lines, lines)):
        line = 2 * index + 1
        try:
            yield line, int(code), value.strip()
        except ValueError:
            raise Unreadable(f"its DXF is damaged: line {line} has {quoted(code)} where a group code belongs") from None


def _sections(records: list[Record]) -> dict[str, Record]:
    sections: dict[str, Record] = {}
    section = None
    for record in records:
        if record.kind == "SECTION":
            section = sections.setdefault(record.name().upper(), record)
        elif record.kind == "ENDSEC":
            section = None
        elif section:
            section.members.append(record)
    if section:
        raise Unreadable(f"its DXF is damaged: it ends in the middle of the section {quoted(section.name())}")
    if not sections:
        raise Unreadable("it is not a DXF drawing, since it has no sections")
    return sections


def _with_vertices(records: list[Record]) -> list[Record]:
    """The records, with each VERTEX moved into the POLYLINE before it."""
    found: list[Record] = []
    for record in records:
        if record.kind == "VERTEX" and found:
            found[-1].members.append(record)
        elif record.kind != "SEQEND":
            found.append(record)
    return found


def _blocks(records: list[Record]) -> dict[str, Record]:
    blocks: dict[str, Record] = {}
    block = None
    for record in records:
        if record.kind == "BLOCK":
            block = blocks[record.name().upper()] = record
        elif record.kind == "ENDBLK":
            block = None
        elif block:
            block.members.append(record)
    return blocks
