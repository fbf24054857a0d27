"""A disc's settings."""
