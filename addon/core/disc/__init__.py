"""The geometry of discs, and of the picture on them.

A round, polygonal or rectangular disc is laid out once, as if it were full, in polar coordinates. Each corner of each
face has an angle, a radius, and the limits of the arc that it belongs to. A *fill*, the share of a whole turn that
shows, then only clamps the angles, so that faces beyond it collapse. A traced disc is any heap of triangles, and a fill
cuts them along a ray. Both are simple enough for a node group to repeat them for a keyed fill.

The picture is placed by two affine maps: from the disc to the sprite's unit square, and from there to the image's UVs.

In reading order:

- `outline`: polygons and rectangles, as a distance from the centre in each direction.
- `shape`: the settings of a disc's form, the corners of the full disc, and where a fill puts them.
- `mapping`: the two maps.
- `faces`: loose faces, and cutting them along rays and where the picture ends.
- `mesh`: those welded, with UVs, and made thick.
- `plan`: all that decides a mesh, and the meshes for a still and a keyed fill.
- `morph`: a disc whose vertices alone move with the fill, for glTF.
- `sheet`: sprites' pixels, and those of an animation laid out in a grid.
"""
