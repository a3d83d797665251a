"""Questions about unknown cells, which a SAT solver answers: predecessors, and objects to order."""
