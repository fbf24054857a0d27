"""A folded sheet on an object: its stored steps, and building its mesh from them.

It is below the tools because two of them build such a mesh. Fold adds steps to it, and Disc can be its flat sheet.

- `settings`: what the object stores. `stored_steps` turns each step into one of `core.fold`, and back.
- `order`, `titles`: rearranging those steps, and what each is called.
- `frame`, `state`: the object read as a sheet.
- `build`, `transfer`, `scrub`: writing the mesh. `shown` tells what it now holds.
- `flat`, `applied`: changing the flat sheet under its steps.
"""
