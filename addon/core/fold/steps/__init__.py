"""The kinds of step. Each is a file here with a subclass of `Step`, and a line in `KINDS`.

- `edges`, `score`, `unfold`, `line`: these turn a flap about one axis, and share the move in `swing`.
- `collapse`: creases that move together. Its move is in `collapsing`.
- `drawn`: a `line` with a method. `reverse`, `squash` and `spines` make a collapse of it, and `bend` a curve.

`tests/blender/test_step_kinds.py` adds a kind, from end to end.
"""

from typing import Any

from .base import Cut, Step, fold, skip
from .collapse import CollapseStep
from .drawn import DrawnStep
from .edges import EdgesStep
from .line import LineStep
from .score import ScoreStep
from .unfold import UnfoldStep

# By the name that a stored step has.
KINDS: dict[str, type[Step[Any]]] = {
    kind.kind: kind for kind in (DrawnStep, EdgesStep, UnfoldStep, ScoreStep, CollapseStep)
}

__all__ = [
    "KINDS",
    "CollapseStep",
    "Cut",
    "DrawnStep",
    "EdgesStep",
    "LineStep",
    "ScoreStep",
    "Step",
    "UnfoldStep",
    "fold",
    "skip",
]
