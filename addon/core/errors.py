"""The error that bad input raises."""


class FlatworkError(Exception):
    """Input that Flatwork refuses. The message names the cause, and nothing has been changed."""

    @property
    def message(self) -> str:
        """As it was raised, so that a `Message` keeps its template."""
        return self.args[0]
