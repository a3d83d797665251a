"""Reading lists of live cells' coordinates, as courses, interviews and programs write them.

There is no standard for these, so the reader accepts many layouts. Start at `reader.py`, which
tells a list from a grid and interprets any lines above the pairs. `brackets.py` finds pairs such as
`(1, 2)`, `table.py` reads named columns, and `fields.py` splits single lines into numbers.
"""
