"""The tolerances that several modules share. One that a single module needs is named at the top of that module.

Most lengths are counted in *roundings*. A rounding is the error that the obstacles' coordinates may have, since Blender
keeps them in 32 bits, and comes with the mesh (`Mesh.rounding`). The sums here are in 64 bits and add far less.
"""

# In roundings. A target this little behind a wall or a triangle is on it, and so is seen. It is more than one rounding
# because the target and the surface each have their own error, and a floor must not hide itself.
ON_SURFACE = 4
# In roundings. Heights that differ by no more than this are the same, as those of a level face are once it is moved.
SAME_HEIGHT = 4
# In roundings. A wall or a ridge whose line passes this close to the eye is seen edge-on, and hides nothing. It is far
# below one rounding, since it only has to keep out a division by zero.
EDGE_ON = 1e-6

# In texels. A shape is widened by this, so that a centre exactly on its edge is not lost to 64-bit arithmetic.
TEXEL_SLACK = 1e-6

# As shares of a storey's height: how far under its plane its own floor reaches, and how far over the next plane the top
# of one of its walls may end.
SLAB = 0.05
FLUSH = 1e-3

# In radians: a little more than the error of an angle of up to 2 pi that was kept in 32 bits.
ANGLE_SLACK = 1e-6
