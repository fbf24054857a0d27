"""The four tools. Each has the same three rooms, and imports run down this list:

- `ui`: the panel, operators, modal tools and overlays. An operator gathers arguments and calls one job.
- `jobs`: the work in Blender, which `api` calls too. A job reads the scene, computes in `core`, and writes.
- `data`: what is stored, with a typed accessor for each group of settings.

The one way back up is a setting's `update` callback, which starts a job.
"""
