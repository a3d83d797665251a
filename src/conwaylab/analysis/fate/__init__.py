"""Following a pattern through time, to find out what becomes of it.

Start with `dispatch.py`, which chooses the method. `repeats.py` finds when a whole world repeats,
`settling.py` when a pattern has fallen into separate objects, and `growth.py` proves that one grows
for ever. `series.py` reads the population for hints, and `budget.py` limits the work.
"""
