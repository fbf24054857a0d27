"""Solving the layer order of panels that have been put in their places, and showing it with thickness.

- `pieces`, `overlaps`: panels as convex polygons in their planes, and which of them share a spot.
- `rules`: what an order must satisfy, so that paper does not pass through paper.
- `search`, `clauses`: finding the orders that do, or the panels that allow none.
- `layout`, `layering`: all that, for a sheet.
- `graphs`, `heights`: how far each panel is lifted to show an order.
- `weave`, `triangles`, `relief`, `refining`: the same where the order has a cycle, so that panels must bend.
"""
