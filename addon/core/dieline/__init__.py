"""Dielines: from the lines of a drawing to a flat sheet with its creases. Lengths are in millimetres.

In reading order:

- `drawing`: styled paths, as a file has them.
- `graph`, `gaps`, `unstyled`, `blank`: joining cuts and creases into one piece of paper, or saying why they make none.
- `groups`, `words`, `trials`, `roles`: which lines are the cuts, and which the creases.
- `reading`: all of that, with a report.
"""
