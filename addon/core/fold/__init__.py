"""Folding paper. The result is a pure function of a flat mesh and a list of steps.

Paper is first folded as if it had no thickness: on this *ideal paper* each *panel*, a region between creases, has one
rigid transform, and the layers of a stack coincide. Beside its transform a panel has an *offset*, counted in
thicknesses, which sets the layers apart. Only the last stage makes a mesh with real thickness and round creases.

In reading order:

- `pattern`, `split`: the unfolded mesh, and splitting its faces along a line.
- `sheet`, `panels`, `convex`: a pattern with its panels and their pose. Overlaps are tested on a few quads a panel.
- `tolerances`, `refusals`, `regions`: what counts as the same, what cannot be folded, and a stored selection.
- `steps`: the kinds of step. Each cuts a sheet and gives a `move`. `replay` makes a list of them.
- `layer_order`: which of two overlapping panels lies in front.
- `collapsing`, `linkage`, `stacking`, `flex`: creases that move together, their layer order, and panels that bend.
- `motion`: the pose part of the way through the steps.
- `flaps`, `places`: the panels that each step moves, and where on the flat sheet they are.
- `finer`, `facets`, `surface`, `patches`, `paper`, `rig`: the finished mesh, and bones that move it.
- `choosing`, `runs`, `gussets`: the steps that fold chosen creases, one run at a time or all at once.
- `diagram`, `mending`, `noding`, `planar`: sheets as origami files describe them.
"""
