"""Taking one generation apart into separate objects, and naming them.

Start with `pieces.py`, which has the types, and then `splitting.py`, which has the method.
`canvas.py` steps small patterns, `groups.py` finds connected cells, `paths.py` predicts collisions,
and `boards.py` deals with edges. `apgcodes.py` and `names.py` give the names.
"""
