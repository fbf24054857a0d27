"""The geometry of circles, rings and fans."""
