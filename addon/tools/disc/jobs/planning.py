"""From a disc's settings and its picture to the plan of its mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite

from ....core.cache import Cache
from ....core.checks import number
from ....core.disc import mapping
from ....core.disc.faces import Picture
from ....core.disc.outline import Outline
from ....core.disc.plan import Plan
from ....core.disc.shape import Shape
from ....core.errors import FlatworkError
from ....host.caches import Kept
from ..data.settings import DiscSettings
from . import tracing
from .source import Source

NUMBERS = (
    *("radius", "width", "fill", "start_angle", "gap", "zoom", "rotation"),
    *("corner_angle", "corner_radius", "tolerance", "border", "thickness", "sprite_rate"),
)
VECTORS = ("pan", "tint", "border_color", "background_color")
# Linear filtering reaches this many pixels, which at a sprite's border is into its neighbour.
FILTER_REACH = 0.5
CENTRED_SQUARE = (1.0, 1.0, 0.0, 0.0)

_pictures = Kept(lambda: Cache[Picture](4))


@dataclass(frozen=True)
class Layout:
    plan: Plan
    frame: tuple[float, ...]  # as the setting of that name
    is_plain: bool  # round and flat, with nothing but a still picture on it
    traced_from: str = ""


def layout_of(settings: DiscSettings, source: Source, is_keyed: bool) -> Layout:
    _check_finite(settings)
    frame = _frame(settings, source.sprite)
    centre = (settings.radius * frame[2], settings.radius * frame[3])
    if settings.outline == "ALPHA":
        return _traced_layout(settings, source, frame, centre)
    shape = shape_of(settings, frame, is_keyed)
    picture = _picture(settings, source, _placement(settings, shape, frame), _inset(settings, source))
    plan = Plan(shape, picture, None, settings.thickness, centre)
    return Layout(
        plan, frame, not (shape.outline or shape.border or plan.thickness or picture.backed or source.playback)
    )


def _check_finite(settings: DiscSettings) -> None:
    named = [(name, getattr(settings, name)) for name in NUMBERS]
    named += [(name, sum(getattr(settings, name)[:])) for name in VECTORS]
    for name, value in named:
        if not isfinite(value):
            number(name, value)


def _frame(settings: DiscSettings, sprite: mapping.Sprite) -> tuple[float, ...]:
    if settings.outline in ("ROUND", "POLYGON"):
        return CENTRED_SQUARE
    width, height = sprite.full_size
    x, y = sprite.pivot if sprite.pivot and settings.use_pivot else (width / 2, height / 2)
    return tuple(length / max(width, height) for length in (width, height, width - 2 * x, 2 * y - height))


def outline_of(settings: DiscSettings, frame: Sequence[float]) -> Outline | None:
    """None for a circle. A traced disc has its rectangle."""
    radius = settings.radius
    if settings.outline == "ROUND":
        return None
    if settings.outline == "POLYGON":
        corner = settings.start_angle + settings.corner_angle
        return Outline.polygon(settings.sides, radius, corner, settings.corner_radius)
    return Outline.rectangle(radius * frame[0], radius * frame[1], settings.corner_radius)


def shape_of(settings: DiscSettings, frame: Sequence[float], is_keyed: bool) -> Shape:
    outline = outline_of(settings, frame)
    radius = outline.radius if outline else settings.radius
    inner = max(radius - settings.width, 0.0) if settings.shape == "RING" else 0.0
    # Only at rungs are polar UVs and the Sweep map exact.
    dense = outline is not None and (is_keyed or settings.mapping == "POLAR")
    sweep = (settings.segments, settings.start_angle, settings.clockwise)
    plain = Shape(radius, inner, *sweep, outline=outline, border=settings.border, dense=dense)
    return replace(plain, parts=settings.parts, gap=settings.gap, round_caps=settings.round_caps) if inner else plain


def _placement(settings: DiscSettings, shape: Shape, frame: Sequence[float]) -> mapping.Placement:
    """The picture is fitted to what the border leaves."""
    if settings.outline == "RECTANGLE":
        opening = (frame[0] - shape.border / settings.radius, frame[1] - shape.border / settings.radius)
    else:
        opening = (1 - shape.border / shape.radius, 1 - shape.border / shape.radius)
    share = shape.border / (shape.radius - shape.inner)
    across = (share if shape.inner else 0, 1 - share)
    pan = (settings.pan[0], settings.pan[1])
    return mapping.Placement(
        settings.mapping, settings.fit, pan, settings.zoom, settings.rotation, settings.repeat, opening, across
    )


def _inset(settings: DiscSettings, source: Source) -> float:
    return 0.0 if source.whole or settings.filtering == "NEAREST" else FILTER_REACH / source.scale


def _picture(settings: DiscSettings, source: Source, placement: mapping.Placement, inset: float) -> Picture:
    polar = placement.mapping == "POLAR"
    if polar and placement.repeat > 1 and not source.whole:
        raise FlatworkError("Only a whole image can repeat, not a sprite. Set Repeat to 1.")
    bounded = source.image is not None and not (polar and source.whole)
    backed = settings.background_color[3] > 0

    def work_out() -> Picture:
        to_sprite = mapping.to_sprite(placement, source.sprite, settings.radius)
        to_image = mapping.to_image(source.sprite, source.size, inset, source.orientation)
        return Picture(to_sprite, to_image, polar, bounded, backed)

    return _pictures().get((placement, source.layout, settings.radius, inset, bounded, backed), work_out)


def _traced_layout(
    settings: DiscSettings, source: Source, frame: tuple[float, ...], centre: tuple[float, float]
) -> Layout:
    """The picture fills its rectangle exactly. An inset would enlarge it past the outline, so UVs are held instead."""
    if settings.shape == "RING":
        raise FlatworkError("A traced outline cannot be a ring. Give it a border, or choose another outline.")
    if settings.mapping == "POLAR":
        raise FlatworkError("A traced outline needs the Planar mapping.")
    picture = _picture(settings, source, mapping.Placement(fit="CONTAIN"), 0.0)
    traced, checksum = tracing.traced(settings, source, _inset(settings, source))
    shape = Shape(settings.radius, 0, settings.segments, settings.start_angle, settings.clockwise)
    return Layout(Plan(shape, picture, traced, settings.thickness, centre), frame, False, checksum)
