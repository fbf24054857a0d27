"""Reads DXF: walks the entities of model space, placing a block's own wherever it is inserted.

An entity takes its colour and linetype from itself, its layer (BYLAYER) or the INSERT that places it (BYBLOCK). One on
layer 0 is on that INSERT's layer. A frozen layer hides all that is inserted on it; one that is off hides only its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from ...core.dieline.drawing import Drawing, Style
from ...core.messages import Message
from . import colours, dxf_records
from .curves import Transform, rotation, scaling, shift
from .dxf_records import FLAGS, Document, Record
from .dxf_shapes import POINT, SHAPES, Shape, is_shape, plane
from .limits import Unreadable, check_expansion, located, quoted
from .sketch import HIDDEN_NOTE, MILLIMETRE, NO_UNIT_NOTE, Pen, Sketch

LINETYPE = 6
LAYER = 8
X_SCALE, Y_SCALE = 41, 42
COLUMN_SPACING, ROW_SPACING = 44, 45
DASH = 49
ANGLE = 50
INVISIBLE = 60
COLOUR = 62
PAPER_SPACE = 67
COLUMNS, ROWS = 70, 71
TRUE_COLOUR = 420
# Colour numbers.
BY_BLOCK, BY_LAYER = 0, 256
# Bits of the flags of a layer, and of a block.
FROZEN = 1
EXTERNAL = 4 | 8
SOLID = ("CONTINUOUS", "SOLID", "BYLAYER", "BYBLOCK")
# Metres, by $INSUNITS. The rest, from ångströms to parsecs, are taken for mistakes.
UNITS = {
    "1": 0.0254,  # inch
    "2": 0.3048,  # foot
    "4": 0.001,
    "5": 0.01,
    "6": 1.0,
    "8": 2.54e-8,  # microinch
    "9": 2.54e-5,  # mil
    "10": 0.9144,  # yard
    "13": 1e-6,
    "14": 0.1,
}


@dataclass(frozen=True)
class _Look:
    """An entity's properties once all is inherited. The defaults are what model space hands down."""

    layer: str = "0"
    colour: str = colours.BLACK
    linetype: str = "CONTINUOUS"


@dataclass(frozen=True)
class _Layer:
    look: _Look
    off: bool = False
    frozen: bool = False


def read(data: bytes) -> Drawing:
    document = dxf_records.parse(data)
    walker = _Walker(document)
    check_expansion(document.model, walker.contents, lambda record: f"the {record.kind} on line {record.line}")
    walker.draw_members(document.model, Transform(), _Look())
    if walker.other_kinds:
        walker.sketch.note(Message("These were passed over: {}.", ", ".join(sorted(walker.other_kinds))))
    if unit := UNITS.get(document.variables.get("$INSUNITS", "")):
        return walker.sketch.drawing(unit)
    return walker.sketch.drawing(MILLIMETRE, unit_note=NO_UNIT_NOTE)


class _Walker:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sketch = Sketch()
        self.other_kinds: set[str] = set()
        self.shapes: dict[Record, Shape] = {}  # a block may be inserted many times
        self.layers = {key: _layer(record) for key, record in document.layers.items()}
        self.has_gaps = {key: _has_gaps(record) for key, record in document.linetypes.items()}

    def contents(self, record: Record) -> list[tuple[Record, int]]:
        """What is drawn directly within model space or an INSERT, and how many times."""
        if record is self.document.model:
            return [(entity, 1) for entity in record.members]
        block = self.document.blocks.get(record.name().upper()) if record.kind == "INSERT" else None
        if block is None:
            return []
        with located(record.kind, record.line):
            columns, rows = _grid(record)
        # An empty block counts as itself, since its copies are still walked.
        return [(entity, columns * rows) for entity in block.members or [block]]

    def draw_members(self, owner: Record, transform: Transform, inherited: _Look) -> None:
        for entity in owner.members:
            with located(entity.kind, entity.line):
                look = self._look(entity, inherited) if self._is_wanted(entity) else None
            if look and entity.kind == "INSERT":
                self._draw_insert(entity, transform, look)
            elif look:
                self._draw_shape(entity, transform, look)

    def _draw_insert(self, insert: Record, transform: Transform, look: _Look) -> None:
        with located(insert.kind, insert.line):
            block = self._block(insert)
            places = list(_places(insert, block))
        for place in places:
            self.draw_members(block, transform.after(place), look)

    def _draw_shape(self, entity: Record, transform: Transform, look: _Look) -> None:
        if entity not in self.shapes:
            with located(entity.kind, entity.line):
                self.shapes[entity] = SHAPES[entity.kind](entity)
        outline, place = self.shapes[entity]
        self.sketch.add([outline], transform.after(place), self._pen(look))

    def _is_wanted(self, entity: Record) -> bool:
        if entity.whole(PAPER_SPACE):
            if entity.kind != "VIEWPORT":  # every layout has one, used or not
                self.sketch.note(Message("Paper space was passed over."))
            return False
        if entity.kind != "INSERT" and not is_shape(entity):
            self.other_kinds.add(entity.kind)
            return False
        return True

    def _look(self, entity: Record, inherited: _Look) -> _Look | None:
        """None for an entity that is hidden."""
        name = entity.name(LAYER, "0")
        name = inherited.layer if name == "0" else name
        layer = self.layers.setdefault(name.upper(), _Layer(_Look(name)))
        if entity.whole(INVISIBLE) or layer.frozen or (layer.off and entity.kind != "INSERT"):
            self.sketch.note(HIDDEN_NOTE)
            return None
        by_block = entity.whole(COLOUR, BY_LAYER) == BY_BLOCK
        colour = _own_colour(entity) or (inherited if by_block else layer.look).colour
        linetype = entity.name(LINETYPE, "BYLAYER")
        linetype = {"BYLAYER": layer.look.linetype, "BYBLOCK": inherited.linetype}.get(linetype.upper(), linetype)
        return _Look(layer.look.layer, colour, linetype)

    def _pen(self, look: _Look) -> Pen:
        linetype = look.linetype.upper()
        if linetype in SOLID:
            return Pen(Style((look.layer,), (), look.colour))
        return Pen(Style((look.layer,), (linetype,), look.colour, self.has_gaps.get(linetype, True)))

    def _block(self, insert: Record) -> Record:
        block = self.document.blocks.get(insert.name().upper())
        if block is None:
            raise Unreadable(f"the block {quoted(insert.name())} is not in the file")
        if block.whole(FLAGS) & EXTERNAL:
            raise Unreadable(
                f"the lines of {quoted(block.name())} lie in another file. Bind that reference, and save again"
            )
        return block


def _layer(record: Record) -> _Layer:
    with located(record.kind, record.line):
        look = _Look(record.name(), _own_colour(record) or colours.BLACK, record.name(LINETYPE, "CONTINUOUS"))
        return _Layer(look, off=record.whole(COLOUR) < 0, frozen=bool(record.whole(FLAGS) & FROZEN))


def _has_gaps(linetype: Record) -> bool:
    with located(linetype.kind, linetype.line):
        return any(length < 0 for length in linetype.numbers(DASH))


def _own_colour(record: Record) -> str:
    """Empty if it is inherited."""
    if record.text(TRUE_COLOUR):
        return f"#{record.whole(TRUE_COLOUR) & 0xFFFFFF:06x}"
    index = abs(record.whole(COLOUR, BY_LAYER))
    return colours.autocad(index) if BY_BLOCK < index < BY_LAYER else ""


def _grid(insert: Record) -> tuple[int, int]:
    return max(insert.whole(COLUMNS), 1), max(insert.whole(ROWS), 1)


def _places(insert: Record, block: Record) -> Iterator[Transform]:
    """Where each copy of a block goes. The grid of copies turns with them, but is not scaled."""
    turned = plane(insert).after(shift(insert.point(POINT))).after(rotation(insert.number(ANGLE)))
    scaled = scaling(insert.number(X_SCALE, 1), insert.number(Y_SCALE, 1)).after(shift(-block.point(POINT)))
    spacing = scaling(insert.number(COLUMN_SPACING), insert.number(ROW_SPACING))
    columns, rows = _grid(insert)
    for row, column in product(range(rows), range(columns)):
        yield turned.after(shift(spacing.apply(complex(column, row)))).after(scaled)
