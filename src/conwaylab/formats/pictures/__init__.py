"""Reading patterns from pictures. The `render` package is what writes pictures.

A PNG, GIF or SVG that we wrote has the exact world embedded in it, and `metadata.py` puts that in
and takes it out. Start at `images.py`, which turns the pixels of any other picture into cells.
For that, `pixels.py` decodes them, `diagrams.py` finds the size of a cell, and `cell_colours.py`
decides which cells are alive.
"""
