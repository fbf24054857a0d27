"""Creases that move together: a sheet as rigid panels on hinges.

- `hinges`: the straight creases between panels, and the pose that their angles give.
- `fitting`: moving panels so that they meet at every hinge, at angles near to some that are wanted.
- `flatness`, `closing`: the angles and the pose in which a collapse ends, or why there are none.
- `rigid`, `yielding`: the way there, with rigid panels if that is possible, and else with panels that give.
- `path`: that way at any share of it.
"""
