"""A drawing as a file has it: styled paths, before anything is known of what they mean."""

from dataclasses import dataclass

from ..arrays import Floats

# The most line segments in a drawing, once its curves are flattened and its blocks placed.
MAX_SEGMENTS = 200_000


@dataclass(frozen=True)
class Style:
    """How a path is drawn. Paths of one style mean the same."""

    layers: tuple[str, ...] = ()  # the names of the layers and groups that it is in, from the outermost
    classes: tuple[str, ...] = ()  # its CSS classes, or its DXF linetype if that is not a solid line
    colour: str = ""  # of its stroke, as "#rrggbb". Empty for a shape that is only filled
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Path:
    """One stroke of the pen."""

    points: Floats  # (N, 2), with y up. A closed path ends on its first point
    style: Style
    name: str = ""  # its own id or label, which may tell its role or be a mere number
    opacity: float = 1.0
    filled: bool = False


@dataclass(frozen=True, eq=False)
class Drawing:
    paths: list[Path]
    unit: float  # the length of one drawing unit, in metres
    page: Floats | None = None  # (2, 2): its bottom left and top right, if the file has a page
    notes: tuple[str, ...] = ()  # a sentence for each thing that was passed over
    unit_note: str = ""  # which unit was assumed, if the file does not say
