"""The error that bad input raises."""


class FlatworkError(Exception):
    """Input that Flatwork refuses. The message names the cause, and nothing has been changed."""
