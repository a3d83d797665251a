"""The formats that draw every cell as a symbol, one row of cells to a line.

Start at `plaintext.py`, the small standard `.cells` format. `grid.py` reads the many informal grids
that people type and programs print, with help from `cells.py` (splitting rows), `labels.py` (of
columns and rows), `status.py` (what `life run` prints) and `literals.py` (arrays in source code).
`rows.py` converts between rows of characters and a Pattern for all of these, and writes grids of 0
and 1.
"""
