"""Building discs and their materials."""
