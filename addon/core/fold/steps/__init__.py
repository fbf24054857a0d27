"""The kinds of step. Each is a file here with a subclass of `Step`, and a line in `KINDS`.

All that there are so far turn a flap about one axis, and share the move in `swing`. A kind that moves its panels in
another way brings its own subclass of `Move`.
`tests/blender/test_step_kinds.py` adds such a kind, from end to end.
"""

from typing import Any

from .base import Cut, Step, fold, skip
from .edges import EdgesStep
from .line import LineStep
from .score import ScoreStep
from .unfold import UnfoldStep

# By the name that a stored step has.
KINDS: dict[str, type[Step[Any]]] = {kind.kind: kind for kind in (LineStep, EdgesStep, UnfoldStep, ScoreStep)}

__all__ = ["KINDS", "Cut", "EdgesStep", "LineStep", "ScoreStep", "Step", "UnfoldStep", "fold", "skip"]
