"""Dielines of many kinds of box, drawn panel by panel, with the box that each is meant to make."""

from dataclasses import dataclass, field
from math import atan, cos, degrees, hypot, pi, sin, tan

import numpy as np
import shapely


@dataclass
class Dieline:
    size: tuple = ()  # of the box, in millimetres
    panels: dict = field(default_factory=dict)  # counter-clockwise rings, by name
    creases: list = field(default_factory=list)
    turns: list = field(default_factory=list)  # away from the print, in degrees
    windows: list = field(default_factory=list)

    def base(self, name, ring):
        self.panels[name] = np.array(ring, float)

    def flap(self, name, base, side, depth, turn=90, taper=0, inset=0, outline=None):
        """A panel on a side of another. Its own sides count from 0 at the hinge, so 2 is the far one."""
        ring = self.panels[base]
        end, start = ring[side], ring[(side + 1) % len(ring)]
        along = (end - start) / (length := np.linalg.norm(end - start))
        width = length - 2 * inset
        first, second = np.broadcast_to(taper, 2)
        outline = outline or [(0, 0), (width, 0), (width - second, depth), (first, depth)]
        self.panels[name] = start + inset * along + np.array(outline) @ [along, (-along[1], along[0])]
        self.creases.append(self.panels[name][:2])
        self.turns.append(turn)

    @property
    def area(self):
        return sum(shapely.Polygon(own).area for own in self.panels.values()) - sum(
            shapely.Polygon(own).area for own in self.windows
        )

    def cuts(self):
        """(N, 2, 2): the panels' sides that are no creases. A slit comes twice."""
        hinges = shapely.union_all([shapely.LineString(own).buffer(1e-7) for own in self.creases])
        found = []
        for ring in [*self.panels.values(), *map(np.array, self.windows)]:
            for side in np.stack([ring, np.roll(ring, -1, axis=0)], axis=1):
                parts = shapely.get_parts(shapely.LineString(side).difference(hinges))
                found += [np.array(part.coords)[[0, -1]] for part in parts if part.length > 1e-5]
        return np.array(found)


def svg(path, *groups, size=2000, more=""):
    """Each group is its attributes and its paths, in millimetres with y up."""
    rows = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}mm" height="{size}mm" fill="none"']
    rows.append(f'viewBox="{-size / 2} {-size / 2} {size} {size}">{more}')
    for attributes, paths in groups:
        lines = (" ".join(f"{x:.5f},{-y:.5f}" for x, y in own) for own in paths)
        rows += [f"<g {attributes}>", *(f'<polyline points="{own}"/>' for own in lines), "</g>"]
    path.write_text("\n".join([*rows, "</svg>"]), "utf-8")
    return path


CUT, CREASE = 'id="cut" stroke="black"', 'id="crease" stroke="red"'


def saved(path, dieline):
    return svg(path, (CUT, dieline.cuts()), (CREASE, dieline.creases))


def rectangle(width, height, left=0, bottom=0):
    return [(left, bottom), (left + width, bottom), (left + width, bottom + height), (left, bottom + height)]


def closed(ring):
    return [*ring, ring[0]]


def tube(widths, height, turns=None, glue=12, size=()):
    """Wall 0 has its bottom at side 0 and its top at 2. The others have their bottom at 1, and their top at 3."""
    made = Dieline(size)
    turns = turns or [360 / len(widths)] * len(widths)
    made.base("wall 0", rectangle(widths[0], height))
    for number, width in enumerate(widths[1:], 1):
        made.flap(f"wall {number}", f"wall {number - 1}", 1 if number == 1 else 2, width, turns[number])
    if glue:
        made.flap("glue", "wall 0", 3, glue, turns[0], taper=3)
    return made


def ends(wall):
    return (("bottom", 0 if wall == 0 else 1), ("top", 2 if wall == 0 else 3))


def tuck_end(width=60, depth=40, height=90, reverse=False):
    made = tube([width, depth, width, depth], height, size=(width, depth, height))
    for wall in (1, 3):
        for end, side in ends(wall):
            made.flap(f"{end} dust {wall}", f"wall {wall}", side, min(width / 2, depth) * 0.8, taper=4, inset=0.5)
    for place, wall in enumerate((2 if reverse else 0, 0)):
        end, side = ends(wall)[place]
        made.flap(f"{end} lid", f"wall {wall}", side, depth)
        made.flap(f"{end} tuck", f"{end} lid", 2, min(14, height / 3), taper=3, inset=0.5)
    return made


def slotted(length=300, width=200, height=150, reach=0.5):
    made = tube([length, width, length, width], height, glue=30, size=(length, width, height))
    for wall in range(4):
        for end, side in ends(wall):
            made.flap(f"{end} {wall}", f"wall {wall}", side, width * (0.5 if wall % 2 else reach), inset=2)
    return made


def polygon(sides, side):
    """Its first side runs along x from the origin."""
    steps = side * np.exp(2j * pi * np.arange(sides) / sides)
    return [(point.real, point.imag) for point in np.cumsum(steps) - steps]


def prism(sides=6, side=30, height=80):
    """With a lid of its own shape at each end, whose tuck goes in where a wall is opposite."""
    ring = polygon(sides, side)
    made = tube([side] * sides, height, glue=8, size=(*np.ptp(ring, axis=0), height))
    for end, own in ends(0):
        made.flap(f"{end} lid", "wall 0", own, 0, outline=ring)
        if sides % 2 == 0:
            made.flap(f"{end} tuck", f"{end} lid", sides // 2, 10, taper=2, inset=0.5)
    for end, own in ends(2):
        made.flap(f"{end} dust", "wall 2", own, side / 5, taper=side / 2.6)
    return made


def wedge():
    """A sleeve round a 3-4-5 triangle."""
    return tube([30, 40, 50], 70, [180 - degrees(atan(4 / 3)), 90, 180 - degrees(atan(3 / 4))], size=(30, 40, 70))


def cup(foot=50, lean=8, slant=100):
    """Four walls in a fan, with a square bottom."""
    flare = slant * sin(lean * pi / 180)
    made = Dieline((foot + 2 * flare, foot + 2 * flare, slant * cos(lean * pi / 180)))
    wall = np.array([(0, 0), (foot, 0), (foot + flare, slant), (-flare, slant)])
    made.base("wall 0", wall)
    turn = degrees(np.arccos((flare / slant) ** 2))
    way = (wall[0] - wall[3]) / hypot(flare, slant)
    outline = ((wall[[3, 0, 1, 2]] - wall[3]) @ np.array([way, (-way[1], way[0])]).T).tolist()
    for number in (1, 2, 3):
        made.flap(f"wall {number}", f"wall {number - 1}", 1 if number == 1 else 2, 0, turn, outline=outline)
    made.flap("glue", "wall 0", 3, 10, turn, taper=6)
    made.flap("bottom", "wall 0", 0, foot, 90 - lean)
    return made


def tray(length=120, width=80, height=30, lean=0):
    """Walls 0 to 3 from the front, with corner flaps on the front and the back."""
    flare = height * tan(lean * pi / 180)
    made = Dieline((length + 2 * flare, width + 2 * flare, height))
    made.base("floor", rectangle(length, width))
    for side in range(4):
        made.flap(f"wall {side}", "floor", side, hypot(height, flare), 90 - lean, taper=-flare)
    corner = degrees(np.arccos(sin(lean * pi / 180) ** 2))
    for wall in (0, 2):
        for side in (1, 3):
            made.flap(
                f"corner {wall} {side}", f"wall {wall}", side, height / (4 if lean else 2), corner, taper=height / 3
            )
    return made


def double_walled(rim=0, **sizes):
    """Its side walls turn back, on one crease or over a rim, and have a foot."""
    made = tray(**sizes)
    height = made.size[2]
    for wall in (1, 3):
        if rim:
            made.flap(f"rim {wall}", f"wall {wall}", 2, rim)
        made.flap(f"inner {wall}", f"rim {wall}" if rim else f"wall {wall}", 2, height, 90 if rim else 180)
        made.flap(f"foot {wall}", f"inner {wall}", 2, 12, -90, taper=3)
    return made


def with_lid(made, wings=True):
    _, width, height = made.size
    made.flap("lid", "wall 2", 2, width, inset=0)
    made.flap("tuck", "lid", 2, height * 0.8, taper=4, inset=3)
    for side in (1, 3) * wings:
        made.flap(f"wing {side}", "lid", side, height * 0.8, taper=8, inset=1)
    return made


def clamshell(length=120, width=80, height=30):
    """Its lid is a tray of its own, drawn to go over the other."""
    made = tray(length, width, height)
    made.flap("lid", "wall 2", 2, 0, outline=[(0, 0), (length, 0), *rectangle(length + 2, width, -1, 1)[1:], (-1, 1)])
    for side in (2, 3, 4):
        made.flap(f"skirt {side}", "lid", side, height * 0.7)
    return made


def folder(length=120, width=80, height=20):
    """A wrap for a book, whose long flaps meet in the middle."""
    made = Dieline((length, width, height))
    made.base("floor", rectangle(length, width))
    for side in range(4):
        made.flap(f"wall {side}", "floor", side, height)
        made.flap(f"top {side}", f"wall {side}", 2, 30 if side % 2 else width / 2, taper=5 * (side % 2))
    return made


def pyramid(side=60, height=50):
    slant = hypot(side / 2, height)
    made = Dieline((side, side, height))
    made.base("floor", rectangle(side, side))
    turn = 180 - degrees(atan(2 * height / side))
    for own in range(4):
        made.flap(f"wall {own}", "floor", own, 0, turn, outline=[(0, 0), (side, 0), (side / 2, slant)])
    made.flap("glue", "wall 0", 1, 6, degrees(np.arccos((side / 2 / slant) ** 2)), taper=15)
    return made


def windowed():
    """With a window round a corner."""
    made = tuck_end()
    made.windows.append(rectangle(40, 40, 40, 25))
    return made


KINDS = {
    "straight tuck": tuck_end,
    "reverse tuck": lambda: tuck_end(reverse=True),
    "cube tuck": lambda: tuck_end(50, 50, 50),
    "card box": lambda: tuck_end(65, 20, 90, reverse=True),
    "flat tuck": lambda: tuck_end(150, 100, 30),
    "window": windowed,
    "slotted": slotted,
    "square slotted": lambda: slotted(200, 200, 200),
    "full overlap": lambda: slotted(reach=0.98),
    "sleeve": lambda: tube([80, 30, 80, 30], 100, size=(80, 30, 100)),
    **{f"prism {sides}": lambda sides=sides: prism(sides) for sides in (3, 5, 6, 8)},
    "octagonal sleeve": lambda: tube([20] * 8, 60, size=(48.3, 48.3, 60)),
    "wedge": wedge,
    "cup": cup,
    "tray": tray,
    "deep tray": lambda: tray(50, 50, 50),
    "flared tray": lambda: tray(lean=20),
    "double wall": double_walled,
    "roll end": lambda: double_walled(rim=2),
    "hollow wall": lambda: double_walled(rim=18),
    "lidded tray": lambda: with_lid(tray()),
    "lid on double walls": lambda: with_lid(double_walled(), wings=False),
    "clamshell": clamshell,
    "folder": folder,
    "pyramid": pyramid,
}


def gusset_tray(length=120, width=80, height=30, lean=0):
    """Each corner is two triangles, which join its walls."""
    made = Dieline((length + 2 * height * tan(lean * pi / 180), width + 2 * height * tan(lean * pi / 180), height))
    made.base("floor", rectangle(length, width))
    for side in range(4):
        made.flap(
            f"wall {side}",
            "floor",
            side,
            height / cos(lean * pi / 180),
            90 - lean,
            taper=-height * tan(lean * pi / 180),
        )
    for side in range(4):
        before, after = made.panels[f"wall {side}"], made.panels[f"wall {(side + 1) % 4}"]
        corner, one, other = before[0], before[3], after[2]
        tip = corner + (one + other - 2 * corner) * 0.8
        made.base(f"gusset {side} a", [corner, one, tip])
        made.base(f"gusset {side} b", [corner, tip, other])
        made.creases += [np.array([corner, end]) for end in (one, tip, other)]
    return made


def milk_carton(side=70, height=150, roof=42, fin=14, glue=12, seam=0):
    """One rectangle: both ends are all of a piece, and the bottom is flat."""
    made = Dieline((side, side, height + (roof**2 - side**2 / 4) ** 0.5 + fin))
    low, ridge, top, right = -side / 2 - seam, height + roof, height + roof + fin, 4 * side + glue
    made.base("all", rectangle(right, top - low, 0, low))
    lines = [((0, y), (right, y)) for y in (0, height, ridge)] + [
        ((x * side, low), (x * side, top)) for x in (1, 2, 3, 4)
    ]
    for left in (side, 3 * side):
        middle = left + side / 2
        lines += [((middle, ridge), (middle, top))]
        lines += [((x, y), (middle, tip)) for x in (left, left + side) for y, tip in ((height, ridge), (0, -side / 2))]
        lines += [((middle, low), (middle, -side / 2))] * bool(seam)
    lines += [((0, -side / 2), (right, -side / 2))] * bool(seam)
    made.creases = [np.array(line, float) for line in lines]
    return made


def gable_box(length=140, width=90, height=80, roof=60, fin=25):
    """Its roofs are pitched, and its ends are upright triangles with a wing to either side."""
    ridge = (roof**2 - width**2 / 4) ** 0.5
    made = tube([length, width, length, width], height, size=(length, width, height + ridge + fin))
    for wall in range(4):
        (_, bottom), (_, top) = ends(wall)
        made.flap(f"bottom {wall}", f"wall {wall}", bottom, width / 2, inset=1)
        if wall % 2:
            made.flap(f"gable {wall}", f"wall {wall}", top, 0, outline=[(0, 0), (width, 0), (width / 2, ridge)])
            for side in (1, 2):
                made.flap(f"wing {wall} {side}", f"gable {wall}", side, 10, taper=14)
        else:
            made.flap(f"roof {wall}", f"wall {wall}", top, roof)
            made.flap(f"fin {wall}", f"roof {wall}", 2, fin)
    return made
