"""Finding what is under pixels and points."""
