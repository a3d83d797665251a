"""Taking one generation apart into separate objects, and naming them.

Start with `pieces.py`, which has the types, and then `splitting.py`, which has the method.
`bitboard.py` steps small patterns, `components.py` finds connected cells, `collisions.py` predicts
collisions, and `boards.py` deals with edges. `apgcodes.py` and `names.py` give the names.
"""
