"""File formats: bytes to values and back. Nothing here imports Blender.

A reader takes a path and returns plain values, or raises a `FlatworkError` that names the file, the key and the cause.
It accepts what real programs write, not only what a specification allows. A writer returns bytes and touches no file,
so that a job can make all its files first and then write all or none.

In reading order, what the formats share:

- `files`: reading whole files, and replacing several at once.
- `document`: JSON, as `Field`s that know where they stand.
- `embedded`: a picture that a JSON file holds as base64.

And then a module a format:

- `atlas`: a package that reads sprite atlases, for discs.
- `jpeg`: reads how a photo is to be turned, and whether it is in CMYK.
- `fold`: reads and writes FOLD, the origami format.
- `dieline`: a package that reads dielines and crease patterns from SVG, DXF and .cp.
- `svg`: writes crease patterns.
- `click_shapes`: writes outlines for engines and browsers.
- `uvtt`: reads Universal VTT maps, for fog.
- `png` and `exr`: write pictures with exactly the given values.
"""
