"""Functions on Patterns that the rest of the package needs, and that users do not see.

Start with `patterns.py`, which shifts, counts and compares. `conversions.py` converts to and from
trees, bitmaps and arrays. `transforms.py` rotates and reflects, `wrapping.py` moves cells across a
board's joined edges, and `soup.py` makes random patterns.
"""
