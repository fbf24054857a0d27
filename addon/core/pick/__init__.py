"""Hit-testing: polygons in the plane, and triangles seen through a camera."""
