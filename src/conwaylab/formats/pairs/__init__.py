"""Reading lists of live cells' coordinates, as courses, interviews and programs write them.

There is no standard for these, so the reader accepts many layouts. Start at `reader.py`, which
tells a list from a grid and interprets any lines above the pairs. `fields.py` finds the numbers,
bare or in brackets, and `table.py` reads named columns. `bulk.py` speeds up long lists.
"""
