"""Assembling a carton: each crease's angle, which flap lies inside which, and an order in which to fold them.

No box is known by name. A carton is a convex *body* of a few panels, and every other flap folds until it lies on a
*face* of that body. So the likely bodies are tried, and the one whose edges best explain the drawing's is kept.

In reading order:

- `net`: the flat sheet as a tree of panels and hinges.
- `bodies`: the tubes and trays that its panels could make.
- `fit`: folding the other flaps onto a body's faces, and how well that goes.
- `gables`: flaps that make a roof over a body, and so lie on none of its faces.
- `parts`: what each flap is for, such as a lid or a glue flap.
- `layers`: setting the flaps of each face apart, for any thickness.
- `sequence`: the order of the folds, and their names.
- `plan`: all of that, as steps.
- `together`, `sealed`: cartons with creases that must move at once.

Here a hinge's *turn* is positive away from the print, which is how nearly all of a carton folds.
"""
