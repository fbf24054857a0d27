"""The `d` of an SVG path, as an outline for each subpath."""

import cmath
import math
import re

from ...core.checks import LONGEST
from .curves import Arc, Bezier, Outline, Transform, direction
from .limits import Unreadable, check_parts, check_segments, number, quoted
from .svg_values import NUMBER

COMMAND = re.compile(r"[\s,]*([MmLlHhVvCcSsQqTtAaZz])")
VALUE = re.compile(rf"[\s,]*({NUMBER})")
# An arc's flag is one digit, so minifiers write "011.5" for 0, 1 and 1.5.
FLAG = re.compile(r"[\s,]*([01])(?:\.0+(?=[\s,]))?")
# A gap that Z closes, of less than this share of the coordinates, is only the rounding of relative moves.
ROUNDING = 1e-12
# An arc whose chord is within this share of its diameter is half an ellipse. Its centre is ill-conditioned there.
HALF_TURN_SLACK = 1e-12


def outlines(text: str) -> list[Outline]:
    scanner = _Scanner(text)
    tracer = _Tracer(scanner)
    command = ""
    count = 0
    while not scanner.finished:
        # Further numbers repeat the command, and after a move they are lines.
        command = scanner.command() or {"M": "L", "m": "l", "Z": "", "z": ""}.get(command, command)
        if not command or (count == 0 and command not in "Mm"):
            raise scanner.damaged()
        tracer.follow(command)
        count += 1
        check_parts(count)
        check_segments(len(tracer.outlines[-1].corners) - 1)
    return [outline for outline in tracer.outlines if len(outline.corners) > 1]


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = "" if text == "none" else text.rstrip(", \t\r\n")
        self.done = 0

    @property
    def finished(self) -> bool:
        return self.done == len(self.text)

    def command(self) -> str:
        return self._take(COMMAND)

    def number(self, pattern: re.Pattern[str] = VALUE) -> float:
        word = self._take(pattern)
        if not word:
            raise self.damaged()
        return number(word)

    def point(self) -> complex:
        return complex(self.number(), self.number())

    def damaged(self) -> Unreadable:
        if self.finished:
            return Unreadable("the path data ends in the middle of a command")
        return Unreadable(f"the path data is damaged at {quoted(self.text[self.done :])}")

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.done)
        if not found:
            return ""
        self.done = found.end()
        return found[1]


class _Tracer:
    """Follows commands, taking their numbers from the scanner."""

    def __init__(self, scanner: _Scanner) -> None:
        self.scanner = scanner
        self.outlines = [Outline([0j])]
        self.last_controls: list[complex] = []  # of the command before, if that was a Bézier curve

    def follow(self, command: str) -> None:
        scanner = self.scanner
        outline = self.outlines[-1]
        here = outline.corners[-1]
        origin = here if command.islower() else 0j
        controls: list[complex] = []
        match command.upper():
            case "M":
                self.outlines.append(Outline([origin + scanner.point()]))
            case "L":
                outline.add(origin + scanner.point())
            case "H":
                outline.add(complex(origin.real + scanner.number(), here.imag))
            case "V":
                outline.add(complex(here.real, origin.imag + scanner.number()))
            case "C":
                controls = [here, *self._points(origin, 3)]
            case "S":
                controls = [here, self._smooth_handle(here, degree=3), *self._points(origin, 2)]
            case "Q":
                controls = [here, *self._points(origin, 2)]
            case "T":
                controls = [here, self._smooth_handle(here, degree=2), *self._points(origin, 1)]
            case "A":
                self._add_arc(outline, origin)
            case _:
                self._close(outline)
        if any(control != here for control in controls):
            outline.add(controls[-1], Bezier(controls))
        self.last_controls = controls

    def _points(self, origin: complex, count: int) -> list[complex]:
        return [origin + self.scanner.point() for _ in range(count)]

    def _smooth_handle(self, here: complex, degree: int) -> complex:
        return 2 * here - self.last_controls[-2] if len(self.last_controls) == degree + 1 else here

    def _add_arc(self, outline: Outline, origin: complex) -> None:
        radii = self.scanner.point()
        tilt = self.scanner.number()
        large = bool(self.scanner.number(FLAG))
        forward = bool(self.scanner.number(FLAG))
        end = origin + self.scanner.point()
        outline.add(end, arc_between(outline.corners[-1], end, radii, tilt, large, forward))

    def _close(self, outline: Outline) -> None:
        first, last = outline.corners[0], outline.corners[-1]
        if abs(last - first) <= ROUNDING * max(map(abs, outline.corners)):
            outline.corners[-1] = first
        outline.close()
        self.outlines.append(Outline([first]))


def arc_between(
    start: complex, end: complex, radii: complex, tilt: float = 0.0, large: bool = False, forward: bool = True
) -> Arc | None:
    """The arc as SVG gives it, or None for a straight line. It is found where the ellipse is a circle of radius 1."""
    x_radius, y_radius = abs(radii.real), abs(radii.imag)
    if min(x_radius, y_radius, abs(end - start)) < 1 / LONGEST:
        return None
    untilted = (end - start) / 2 / direction(tilt)
    half_chord = complex(untilted.real / x_radius, untilted.imag / y_radius)
    growth = max(abs(half_chord), 1.0)  # an ellipse that is too small grows until it spans the chord
    half_chord /= growth
    sine = abs(half_chord) if abs(half_chord) < 1 - HALF_TURN_SLACK else 1.0
    short_sweep = 2 * math.asin(sine)
    side = 1j if large != forward else -1j
    chord_to_centre = side * cmath.rect(math.sqrt(1 - sine**2), cmath.phase(half_chord))
    radius = -half_chord - chord_to_centre
    axes = Transform(direction(tilt) * x_radius * growth, direction(tilt + 90) * y_radius * growth)
    sweep = 2 * math.pi - short_sweep if large else short_sweep
    return Arc(start, axes.apply(radius), axes.apply(radius * 1j), sweep if forward else -sweep)
