"""A level as it stands at one moment, and what a viewer knows of it by looking.

    line of sight (`sight.py`) -> less what is dark -> with the props that it touches -> less what a region hides

Each eye looks among the bodies that block it: not its own, and not the cover that it is in. A lamp is an eye too, and
lights what it sees. Answers are kept, and the next moment's scenery takes over those in whose range nothing has moved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..cache import Cache
from . import rays
from .bodies import Body, Things
from .boxes import boxes_within
from .ground import Ground
from .layout import Layout, Stature
from .props import Props
from .shadows import Canvas, Eye
from .sight import REMEMBERED_EYES, REMEMBERED_POSES, Rules, Sight
from .surroundings import Look, Surroundings, boxes_of, reach_of
from .texels import Spans

# Answers that are kept, and sets of obstacles beside the whole: one for each cover that an eye is in.
REMEMBERED_ANSWERS = 1024
REMEMBERED_SURROUNDINGS = 256
# A lamp that lights more than this share of its range is in the open, which is quicker to tell.
SMOTHERED = 0.1
Answer = TypeVar("Answer")


class Scenery:
    def __init__(
        self, rules: Rules, bodies: list[Body], ground: Ground | None, rounding: float, before: "Scenery | None" = None
    ) -> None:
        self.rules = rules
        self.bodies = bodies
        self.ground = ground
        self.rounding = rounding
        self.blocking = [body for body in bodies if body.blocks]
        self._covers = [body for body in self.blocking if body.kind == "COVER"]
        self._others = [body for body in self.blocking if body.kind != "COVER"]
        self._props = [body for body in self.blocking if body.kind == "PROP"]
        self._surroundings = Cache[Surroundings](REMEMBERED_SURROUNDINGS)
        self._in_sight: dict[Look, Spans] = {}  # the least recently used first
        self._reached: dict[Look, Ints] = {}  # the props' outermost vertices that each sees
        # As last worked out, here or in an earlier scenery. Each serves for as long as its bodies are the same.
        self._laid_out: Props | None = None
        self._cover: Things | None = None
        self._known = Cache[Cache[Spans]](2)  # at a frame, and half way to it
        self._shining: dict[Look, Spans] = {}
        self._lit = Spans.none()
        if before is not None and before.ground is ground:
            changed = boxes_of([*set(before.blocking) ^ set(self.blocking)])
            self._in_sight = self._unchanged(before._in_sight, changed)
            self._reached = self._unchanged(before._reached, changed) if self._props == before._props else {}
            self._laid_out, self._cover = before._laid_out, before._cover
            self._shining = self._unchanged(before._shining, changed)
            self._lit = before._lit if self._shining.keys() == before._shining.keys() else self._all_light()

    def _unchanged(self, answers: dict[Look, Answer], changed: Floats) -> dict[Look, Answer]:
        """The answers of those eyes that have none of some (4, N) boxes in range."""
        return {
            look: answer
            for look, answer in answers.items()
            if not len(boxes_within(changed, look.eye.x, look.eye.y, reach_of(look.eye, self.rules, self.rounding)))
        }

    @cached_property
    def cover(self) -> Things:
        self._cover = self._things(self._covers, self._cover)
        return self._cover

    def _things(self, bodies: list[Body], known: Things | None) -> Things:
        return known if known and known.bodies == bodies else Things(bodies, self.rounding)

    @cached_property
    def _level(self) -> list[Body]:
        return [body for body in self.bodies if not body.is_token]

    def laid_out(self, stature: Stature | None) -> tuple[Layout, Props]:
        props = self._laid_out
        layout = props and props.layout
        if not layout or not layout.is_of(self._level, stature):
            layout = Layout(self.rules, self._level, self.ground, self.rounding, stature, before=layout)
        things = self._things(self._props, props and props.things)
        if not props or props.layout is not layout or props.things is not things:
            props = self._laid_out = Props(things, layout)
        return layout, props

    def _around(self, eye: Eye | None) -> Surroundings:
        """What blocks an eye: not the cover that it is in. A lens looks in 3D, whatever the rules say."""
        inside = self.cover.around(eye) if eye and self._covers else ()
        in_3d = bool(eye and eye.lens) or self.rules.sight == "HEIGHT"

        def make() -> Surroundings:
            bodies = [*self._others, *(self.cover.without(inside) if inside else self._covers)]
            rules = replace(self.rules, sight="HEIGHT" if in_3d else "LEVEL")
            return Surroundings(rules, bodies, self.ground, self.rounding)

        return self._surroundings.get((inside, in_3d), make)

    def sight(self, look: Look | None = None) -> Sight:
        """Among all that blocks one eye, however far off, or among all."""
        return self._around(look.eye).whole(look.own) if look else self._around(None).whole(frozenset())

    def sight_in_range(self, look: Look) -> Sight:
        return self._around(look.eye).sights([look])[0]

    def in_sight(self, looks: Sequence[Look]) -> Iterator[Spans]:
        """What each has a line of sight to. An eye around which nothing has changed gets the very same spans again."""
        known = {look: self._in_sight[look] for look in looks if look in self._in_sight}
        fresh = self._look_anew([look for look in dict.fromkeys(looks) if look not in known])
        for look in looks:
            if look not in known:
                known[look] = next(fresh)
            self._in_sight.pop(look, None)
            self._in_sight[look] = known[look]
            while len(self._in_sight) > max(REMEMBERED_EYES, REMEMBERED_POSES * len(looks)):
                oldest = next(iter(self._in_sight))
                del self._in_sight[oldest]
                self._reached.pop(oldest, None)
            yield known[look]

    def _look_anew(self, looks: list[Look]) -> Iterator[Spans]:
        """Eyes among the same obstacles are worked out together."""
        grouped: dict[Surroundings, list[Look]] = {}
        for look in looks:
            grouped.setdefault(self._around(look.eye), []).append(look)
        sight_of = {look: sight for around, own in grouped.items() for look, sight in zip(own, around.sights(own))}
        asked: dict[Sight, list[Eye]] = {}
        for look in looks:
            asked.setdefault(sight_of[look], []).append(look.eye)
        answers = {sight: sight.seen(eyes) for sight, eyes in asked.items()}
        return (next(answers[sight_of[look]]) for look in looks)

    def lit(self, lamps: Sequence[Look], looks: Sequence[Look]) -> Spans:
        """What lamps light, at least where some eyes may see it. It is the same object while no lamp changes."""
        standing = {lamp: self._shining[lamp] for lamp in lamps if lamp in self._shining}
        waiting = [lamp for lamp in dict.fromkeys(lamps) if lamp not in standing]
        needed = [lamp for lamp, is_near in zip(waiting, _ranges_meet(waiting, looks)) if is_near]
        if needed or len(standing) < len(self._shining):
            self._shining = standing | dict(zip(needed, self.in_sight(needed)))
            self._lit = self._all_light()
        return self._lit

    def is_smothered(self, lamp: Look) -> bool:
        """Whether a lamp that was worked out lights next to nothing, as it is within a solid."""
        if (light := self._shining.get(lamp)) is None:
            return False
        area = light.size * float(self.rules.texels.step.prod())
        return area < SMOTHERED * np.pi * lamp.eye.sight_range**2 and self.sight_in_range(lamp).is_in_solid(lamp.eye)

    def _all_light(self) -> Spans:
        return Spans.union(list(self._shining.values()))

    def known(self, look: Look, in_sight: Spans, lit: Spans | None, hidden: Spans, stature: Stature | None) -> Spans:
        """What a viewer sees, from what it has a line of sight to. Without darkness `lit` is None."""
        if lit is None and not self._props and not len(hidden.start):
            return in_sight

        def work_out() -> Spans:
            seen = in_sight
            near = Canvas(self.rules.texels, [replace(look.eye, sight_range=look.eye.dark_range)])
            bright = [] if lit is None else [lit, near.in_range()] if look.eye.dark_range > 0 else [lit]
            if bright:
                seen = Spans.union([in_sight.within(own) for own in bright])
            if self._props:
                seen = self._with_props(look, seen.without(hidden), bright, self.laid_out(stature)[1])
            return seen.without(hidden)

        answers = self._known.get((lit, hidden), lambda: Cache[Spans](REMEMBERED_ANSWERS))
        return answers.get(look, work_out)

    def _with_props(self, look: Look, seen: Spans, bright: list[Spans], props: Props) -> Spans:
        shows = props.touched_by(seen)
        if (look.eye.lens or self.rules.sight == "HEIGHT") and not shows.all():
            vertex, part = props.outermost
            may_show = ~shows & (np.any([props.touched_by(own) for own in bright], axis=0) if bright else True)
            shows[part[may_show[part] & np.isin(vertex, self._outermost_seen(look, props.things))]] = True
        return Spans.union([seen, props.under(shows)])

    def _outermost_seen(self, look: Look, things: Things) -> Ints:
        if look not in self._reached:
            points = things.mesh.vertices[things.outermost]
            self._reached[look] = things.outermost[self.sight_in_range(look).reaches(look.eye, points)]
        return self._reached[look]

    def sees(self, look: Look, points: Floats, point_of_owner: dict[int, int]) -> Bools:
        """Which of (N, 3) points one eye has a line of sight to. An owner's bodies never hide its own point."""
        in_field = rays.in_field(look.eye, points[:, :2])
        if not in_field.any():
            return in_field
        sight, owners = self._around(look.eye).toward(look, points[in_field, :2])
        spared = np.array([point_of_owner.get(owner, -1) for owner in owners.tolist()], np.int64)
        return sight.sees(look.eye, points, spared)


def _ranges_meet(lamps: Sequence[Look], looks: Sequence[Look]) -> Bools:
    """Which lamps may light something within range of an eye."""
    ones, others = (
        np.array([(look.eye.x, look.eye.y, look.eye.sight_range) for look in own]).reshape(-1, 3).T
        for own in (lamps, looks)
    )
    apart = np.hypot(ones[0, :, None] - others[0], ones[1, :, None] - others[1])
    return (apart <= ones[2, :, None] + others[2]).any(axis=1)
