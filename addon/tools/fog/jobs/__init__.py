"""Baking fog, showing it, and its files."""
