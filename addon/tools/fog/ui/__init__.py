"""The Fog panel, its operators, and what follows the scene while the panel is open."""
