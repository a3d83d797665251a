"""Following a pattern through time to find its *fate*: what becomes of it in the end.

Start with `dispatch.py`, which chooses the method. `repeats.py` finds when a whole world repeats,
`settling.py` finds when a pattern has fallen into separate objects, `board_ships.py` does that for
ships that fly round a board, and `growth.py` proves that a pattern grows for ever. `series.py`
looks for hints in the population, and `budget.py` limits the work.
"""
