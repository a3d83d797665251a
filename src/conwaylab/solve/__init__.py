"""Searches that a SAT solver answers: a pattern's predecessors, and objects to a specification.

Each unknown cell is a Boolean variable, and the rule becomes clauses over those variables. Start at
`predecessors.py` or `discovery.py`, which each state one problem. `ancestors.py` has the searches
behind the first, and `symmetry.py` and `narrowing.py` serve the second. `sizes.py` limits both.

`geometry.py` handles sets of cells, and `cells.py` maps cells to literals. `clauses.py` and
`cover.py` encode the rule, and `formula.py` holds the clauses. `portfolio.py` runs several solvers
(`solver.py`) on one formula, and `jobs.py` divides all this work into small steps that can be timed
and stopped.
"""
