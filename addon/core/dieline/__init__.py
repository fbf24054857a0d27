"""Dielines: from the lines of a drawing to a flat sheet with its creases."""
