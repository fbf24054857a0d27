"""Hit-testing: polygons in the plane, and triangles seen through a camera.

Both rest on `core.grid`, which tells exactly which polygons hold a point. Picking in 3D casts no rays. It projects the
triangles to pixels once, asks which of them hold a pixel, and then works out where in each the pixel lies, and how
deep. A pixel under the pointer is looked up in a grid of the triangles around it. Thousands of pixels at once are
themselves sorted into cells instead.

In reading order, for the plane:

- `dynamic`: a set of polygons that can change, kept as a few fixed grids.
- `index`: `PolygonIndex`, the public face of that set, which checks its input.

And for a camera:

- `projection`: from the world to pixels, the cut at the near plane, and a pixel's place within a triangle.
- `boxes`: where objects and parts of large meshes may show, so that only those under a pixel are projected.
- `projected`: the arrays that are kept of projected triangles.
- `patches`: the grid index of those triangles, built only around the pixels that are asked for.
- `bins`: the way for many pixels at once.
- `crossings`: the answer, and which of a pixel's triangles is in front.
- `piles`: the way through very many layers.
- `screen`: `Screen`, which follows a changing scene and joins these steps.
- `sampling`: reading a picture at the UVs of a hit, as is needed to see through its transparent texels.
"""
