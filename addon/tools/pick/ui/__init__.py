"""The Pick panel, its operators, and the viewport tool."""
