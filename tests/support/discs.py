"""What discs should be, as GEOS makes it."""

import struct
from math import tau

import numpy as np
import shapely


def regular(sides, radius, start=0):
    angles = start + np.arange(sides) * tau / sides
    return shapely.Polygon(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def inset(area, distance):
    return area.buffer(-distance, join_style="mitre")


def rounded(area, radius):
    return inset(area, radius).buffer(radius, 256)


def wedge(fill, start=0, clockwise=False):
    if fill in (0, 1):
        return regular(8, 99) if fill else shapely.Polygon()
    angles = start + np.linspace(0, fill * tau, 9) * (-1 if clockwise else 1)
    return shapely.Polygon([(0, 0), *(99 * np.column_stack([np.cos(angles), np.sin(angles)]))])


def flat_faces(obj, slot=None):
    """The evaluated faces that look toward +Z, in the object's own frame."""
    from .scenes import evaluated

    mesh = evaluated(obj).data
    front = (
        face for face in mesh.polygons if face.normal.z > 0.5 and face.area and slot in (None, face.material_index)
    )
    return [shapely.Polygon([mesh.vertices[vertex].co[:2] for vertex in face.vertices]) for face in front]


def covered(obj, slot=None):
    return shapely.union_all(shapely.make_valid(np.array(flat_faces(obj, slot), object)), grid_size=1e-7)


def badge(side=48):
    """An island in a ring with a notch, in random colours, with row 0 at the bottom."""
    y, x = (np.mgrid[:side, : side + side // 3] + 0.5) / side - 0.5
    distance = np.hypot(x - 0.1, y)
    pixels = np.random.default_rng(1).integers(0, 256, (*x.shape, 4)) / 255
    pixels[..., 3] = ((distance < 0.45) & (distance > 0.25) & ((x < 0.4) | (np.abs(y) > 0.1))) | (distance < 0.1)
    return pixels


def set_all(disc, **settings):
    for name, value in settings.items():
        setattr(disc.flatwork_disc, name, value)
    assert not disc.flatwork_disc.problem
    return disc


def cmyk_jpeg():
    """One block of four components, each with no more than a mean of 0."""

    def segment(kind, body):
        return bytes([0xFF, kind]) + struct.pack(">H", len(body) + 2) + body

    one_code = bytes([1, *[0] * 15, 0])
    frame = struct.pack(">BHHB", 8, 8, 8, 4) + b"".join(bytes([n, 0x11, 0]) for n in range(1, 5))
    scan = bytes([4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0])
    tables = segment(0xDB, bytes([0, *[1] * 64])) + segment(0xC4, b"\0" + one_code) + segment(0xC4, b"\x10" + one_code)
    return b"\xff\xd8" + tables + segment(0xC0, frame) + segment(0xDA, scan) + b"\0\xff\xd9"
