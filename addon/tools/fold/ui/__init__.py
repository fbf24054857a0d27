"""The Fold panel, its operators, and the tool that draws a fold."""
