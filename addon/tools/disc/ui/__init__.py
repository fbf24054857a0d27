"""The Disc panel, its operators, and the handles in the viewport."""
