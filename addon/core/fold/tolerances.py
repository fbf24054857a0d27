"""When two things on a sheet count as the same."""

# A sheet's own `tolerance` is a length: this share of its size, which covers 32-bit coordinates through several folds,
OF_SIZE = 1e-5
# and this share of its furthest coordinate, which covers their rounding where the mesh is far from its origin.
OF_COORDINATES = 3e-7

# These count a sheet's tolerances. Each is wider than the error that the ones before it can leave.
# A panel's outline is straightened only where that moves it less than any test below can tell.
STRAIGHT = 0.25
# Both of two panels may have been snapped to a crease, so they overlap only if they share a wider band than this.
OVERLAP = 3
# A point is on a line or a plane if it is this near: each of the two may be off at both ends.
ON = 4
# A crease is in a plane whose points were themselves only `ON` it.
HINGE_IN_PLANE = 2 * ON
# The edges of a hinge are in one line, which is drawn on from the longest of them, and so is less sure.
HINGE_IN_LINE = 4 * ON
# A stored selection still finds its faces after the flat mesh has been through a transform in 32 bits.
SELECTION_IN_PLANE = 20
# An edge or a band this narrow is left over from rounding, and has no direction of its own.
SLIVER = 1e-3

# Directions whose cosine is within this of 1 are parallel. It is about a hundredth of a degree.
PARALLEL = 1e-8
# The same for the normals of a mesh's own faces, which come from 32-bit vertices.
PARALLEL_FACES = 1e-6
# Transforms whose entries differ by less are the same: far above 64-bit rounding, and far below any visible turn.
SAME_TRANSFORM = 1e-7
# Offsets, which count thicknesses, are equal within this.
SAME_OFFSET = 1e-4
# Panels whose offsets differ by more than this have a strip between them, and an order.
APART = 1e-3
# An edge that reaches less than this many thicknesses past a panel's middle is still within its paper.
GRAZES = 0.25
# Layers are a whole thickness apart, so a panel that is this much higher is in another layer.
HALF_A_LAYER = 0.5
