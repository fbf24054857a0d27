"""The Blender glue that tools share."""
