"""The geometry of circles, rings and fans, and of the picture on them.

A disc is laid out once, as if it were full, in polar coordinates. Each corner of each face has an angle, a radius, and
the limits of the arc that it belongs to. A *fill*, the share of a whole turn that shows, then only clamps the angles,
so that faces beyond it collapse. That is simple enough for a node group to repeat it for a keyed fill.

The picture is placed by two affine maps: from the disc to the sprite's unit square, and from there to the image's UVs.

In reading order:

- `shape`: the settings of the outline, the corners of the full disc, and where a fill puts them.
- `mapping`: the two maps.
- `mesh`: corners and maps together as a welded mesh with UVs, cut off where the picture ends.
"""
