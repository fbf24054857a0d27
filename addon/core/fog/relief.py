"""How the fog climbs from the ground onto the level's surfaces.

Sight answers for the ground. A shader that looked that up by position would leave the walls black, as nobody sees the
ground within them, and would show the shadow of every brick that stands out. So surfaces get two maps of their own:

- The *low* map is for the ground and the sides of things. A texel within a wall, or close beside one, takes what holds
  for the nearest open ground on its own side. The shader looks a little way out along the normal, so a wall's near face
  finds the ground before it, and its far face the ground behind.
- The *high* map is for the tops of things (`tops.py`), and for all faces of props. Which surfaces those are is told by
  a third picture, the *guide*, which changes only when an obstacle moves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, marked
from .bodies import Body, Things
from .layout import Layout
from .picture import Knowledge, fade, soften
from .props import Props
from .raster import Fences, grown
from .texels import Spans
from .tops import Tops

# In statures: how far from a wall its bricks and mouldings throw shadows, and how far into it a face may be set back.
SKIRT = 0.15
SET_BACK = 0.6
# In statures. The skirt is as wide as the blur, up to this.
WIDEST_SKIRT = 0.35
# In texels: the most that the dark behind a wall softens its near side. A face is looked up beyond that.
WALL_BLUR = 3.001
# In statures. What faces up is part of a prop, and not the floor that it stands on, from this height.
OVER_FLOOR = 0.1
# In texels. A face is up to this far from the centres under its prop. The values go one further, for filtering.
AROUND_PROP = 2


@dataclass(frozen=True, eq=False)
class Guide:
    """(H, W) each."""

    high_from: Floats  # the height from which a surface takes the high map. Infinite where none does
    is_prop: Bools  # where every other surface takes it too
    is_open_top: Bools  # where a wall's top is level with the next storey's floor, and no part of that floor

    def merged(self, other: "Guide") -> "Guide":
        """One that serves for two moments. Where nothing stands, the high map is empty and so does no harm."""
        lower = np.minimum(self.high_from, other.high_from)
        return Guide(lower, self.is_prop | other.is_prop, self.is_open_top | other.is_open_top)

    @cached_property
    def heights(self) -> tuple[float, float]:
        """Those that 0 and 1 stand for in `pixels`. The second is above any top."""
        finite = self.high_from[self.high_from < np.inf]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        return low, high + max(high - low, abs(high), 1e-3)

    def pixels(self) -> Array:
        """(H, W, 3) of 16 bits."""
        low, high = self.heights
        share = np.minimum((self.high_from - low) / (high - low), 1)
        result = np.empty((*share.shape, 3), np.uint16)
        for channel, values in enumerate((share, self.is_prop, self.is_open_top)):
            result[..., channel] = values * np.float32(65535)
        return result


class Relief:
    def __init__(self, layout: Layout, props: Props, overhead: list[Body], blur: float) -> None:
        """`overhead` is what lies on top of a storey, such as the next one's floor."""
        self._layout = layout
        self._props = props
        self._covers = Props(Things([own for own in layout.bodies if own.kind == "COVER"], layout.rounding), layout)
        self._tops = Tops(layout, overhead)
        self._radius = layout.texels.across(blur)
        self._lifted, self._source = _ground_sources(layout, blur)
        parted = layout.fences.parted
        self._at_walls = parted[:, ~layout.solid.ravel()[parted[1]]]

    @cached_property
    def guide(self) -> Guide:
        layout = self._layout
        under = marked(layout.texels.count, np.append(self._props.texel, self._covers.texel))
        # A wall's face and a prop's that touch cannot be told apart, and the wall's must stay dark.
        is_prop = grown(under.reshape(layout.texels.shape), AROUND_PROP) & ~grown(layout.fences.beside, 1)
        floor = layout.stature.cut - layout.stature.height
        high_from = np.where(is_prop, floor + OVER_FLOOR * layout.stature.height, self._tops.from_height)
        return Guide(high_from + layout.ground_heights, is_prop, self._tops.is_open)

    def pixels(self, knowledge: Knowledge, each: Callable[..., Iterable[Array]] = map) -> Array:
        """(H, W, 4) bytes: visible and explored in the low map, and then in the high one.

        `each` is `map`, or one that works side by side.
        """
        is_same = knowledge.is_explored is knowledge.is_visible
        masks = [knowledge.is_visible] if is_same else [knowledge.is_visible, knowledge.is_explored]
        lows = list(map(self._lifted_mask, masks))
        waiting = each(self._high, masks, lows)
        low = list(map(self._softened, lows))
        high = list(waiting)
        return np.stack([low[0], low[-1], high[0], high[-1]], axis=2)

    def from_above(self, knowledge: Knowledge, with_tops: bool) -> Array:
        """(H, W, 2) bytes: visible and explored, of the highest surface at each texel or else of the ground."""
        maps = self.pixels(knowledge)
        is_high = self._tops.is_raised & with_tops
        is_high.ravel()[np.append(self._props.texel, self._covers.texel)] = True
        return np.maximum(maps[..., :2], maps[..., 2:] * is_high[..., None])

    def _lifted_mask(self, seen: Bools) -> Bools:
        low = seen.copy()
        low.ravel()[self._lifted[seen.ravel()[self._source]]] = True
        return low

    def _high(self, seen: Bools, low: Bools) -> Array:
        # The shader's filtering softens a top about as much as a slight blur would.
        high = self._tops.lit(low, self._radius if self._radius > WALL_BLUR else 0)
        if self._props.count or self._covers.count:
            # A prop that shows has had all its texels seen. Cover shows from outside, and keeps its inside dark.
            props = self._props.under(self._props.wholly_in(seen))
            covers = self._covers.under(self._covers.touched_by(Spans.of_mask(seen)))
            whole = Spans.union([props, covers]).mask(self._layout.texels)
            high[grown(whole, AROUND_PROP + 1) & grown(self.guide.is_prop, 1)] = 255
        return high

    def _softened(self, low: Bools) -> Array:
        """A wide blur would reach a wall's near face from the dark behind it. There it is as soft as on open ground."""
        # Filtering spreads a texel onto its neighbours, so the last one before dark ground behind a wall is left out.
        before, behind = self._at_walls
        low = low.copy()
        low.ravel()[before[~low.ravel()[behind]]] = False
        soft = soften(low, self._radius)
        if self._radius > WALL_BLUR:
            flat = soft.ravel()
            from_ground = np.minimum(flat[self._source], soften(low, WALL_BLUR).ravel()[self._lifted])
            flat[self._lifted] = np.maximum(flat[self._lifted], from_ground)
        return soft


class ReliefFilm:
    """The maps of an animation, which fade as the fog does, and one guide for all its frames."""

    def __init__(self, fade_frames: int) -> None:
        self._fade_frames = fade_frames
        self._relief: Relief | None = None
        self._masks: list[Bools] = []
        # Each row's four channels lie end to end: as they should be by now, and as far as they have faded.
        self._target: Array | None = None
        self._shown: Array | None = None
        self.guide: Guide | None = None

    def advance(self, relief: Relief, knowledge: Knowledge) -> Array:
        masks = [knowledge.is_visible, knowledge.is_explored]
        if self._target is None or relief is not self._relief or not all(map(np.array_equal, masks, self._masks)):
            self._target = relief.pixels(knowledge).reshape(knowledge.texels.rows, -1)
        if relief is not self._relief:
            self.guide = relief.guide if self.guide is None else self.guide.merged(relief.guide)
        self._relief = relief
        self._masks = masks
        self._shown = self._target if self._shown is None else fade(self._shown, self._target, self._fade_frames)
        return self._shown.reshape(*knowledge.texels.shape, 4)


def _ground_sources(layout: Layout, blur: float) -> tuple[Ints, Ints]:
    """The texels in and beside walls, and for each the nearest on open ground."""
    texels = layout.texels
    stature = layout.stature.height
    skirt = max(1, round(texels.across(min(max(SKIRT * stature, blur), WIDEST_SKIRT * stature))))
    is_near = grown(layout.fences.beside, skirt - 1) & ~layout.solid
    own = np.arange(texels.count, dtype=np.int32)
    source = own.copy()
    # In a corner the way to open ground is twice as long. It must pass no wall until it is within one.
    is_open = ~is_near & ~layout.solid
    beside_walls = layout.fences.spread(is_open, is_near, 2 * skirt)
    set_back = round(texels.across(SET_BACK * stature))
    within_walls = Fences.of(np.empty((0, 2, 2)), texels).spread(~layout.solid, layout.solid, set_back)
    for reached, origin in chain(beside_walls, within_walls):
        source[reached] = source[origin]
    lifted = np.flatnonzero(source != own)
    return lifted, source[lifted]
