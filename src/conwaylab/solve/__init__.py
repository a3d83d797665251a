"""Finds a pattern's predecessors, and objects to a specification, mostly with a SAT solver.

Each unknown cell is a Boolean variable, and the rule becomes clauses over those variables. Start at
`predecessors.py` or `discovery.py`. The second checks its arguments in `specification.py`, and then
uses `box_search.py`, whose boxes `symmetry.py` chooses, or else `row_search.py`, which needs no
solver.

`geometry.py` handles sets of cells. `formula.py` holds the clauses and maps cells to literals, and
`clauses.py` and `cover.py` encode the rule. `portfolio.py` checks a problem's size and runs several
solvers (`solver.py`) on one formula. `jobs.py` divides all this work into small steps that can be
timed and stopped.
"""
