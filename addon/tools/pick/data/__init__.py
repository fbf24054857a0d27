"""The viewport tool's settings."""
