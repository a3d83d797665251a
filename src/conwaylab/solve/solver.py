"""A wrapper for one CaDiCaL SAT solver. As a script, it serves one over standard input and output.

CaDiCaL holds the GIL and cannot be interrupted, so long work needs a process that can be killed.
To start quickly, this file imports nothing from the package, and it uses python-sat's extension
module directly. Importing python-sat's own wrappers would treble the start-up time.
"""

from __future__ import annotations

import marshal
import sys
from operator import itemgetter

TYPE_CHECKING = False  # `typing` is slow to import too.

# A batch has a template, the length of a row, and rows of literals as C ints. Each clause of the
# template is a tuple of indexes into a row, and applies to every row. Item 0 of a row is false.
ClauseBatch = tuple[tuple[tuple[int, ...], ...], int, bytes]
if TYPE_CHECKING:
    from typing import Literal

    # An answer is a model, with a byte for the value of each variable from 1 on. It is False if the
    # formula is unsatisfiable, and None if that is not yet decided.
    Answer = bytes | Literal[False] | None


class Solver:
    """A Solver is incremental: it keeps its clauses, and what it has learnt, between attempts."""

    def __init__(self, options: dict[str, int]) -> None:
        import pysolvers

        self._api = pysolvers
        self._handle = pysolvers.cadical195_new()
        for name, value in options.items():
            pysolvers.cadical195_set(self._handle, name, value)

    def attempt(self, new_clauses: list[ClauseBatch], conflicts: int, model_size: int) -> Answer:
        """Add the clauses, and search for at most this many conflicts.

        A model in the answer has only the variables from 1 to `model_size`.
        """
        api, handle = self._api, self._handle
        add_clause = api.cadical195_add_cl
        for template, row_length, data in new_clauses:
            # An itemgetter of one index returns no tuple, so each clause repeats its first literal.
            # An empty clause becomes the false literal, twice.
            getters = [itemgetter(*clause, *(clause[:1] or (0, 0))) for clause in template]
            literals = memoryview(data).cast("i")
            for start in range(0, len(literals), row_length):
                row = literals[start : start + row_length].tolist()
                for getter in getters:
                    add_clause(handle, getter(row))
        api.cadical195_cbudget(handle, conflicts)
        # There are no assumptions, and False leaves Ctrl-C to Python.
        status = api.cadical195_solve_lim(handle, [], False)
        if status == 0:
            return None
        if status < 0:
            return False
        model = api.cadical195_model(handle)[:model_size]
        return bytes([literal > 0 for literal in model]).ljust(model_size, b"\0")

    def close(self) -> None:
        self._api.cadical195_del(self._handle, None)


def _serve() -> None:
    """Read the options, and then answer each request with one `Solver.attempt`.

    The solver works only when asked, so this process ends soon after its parent is killed.
    """
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    solver = Solver(marshal.load(requests))
    while True:
        marshal.dump(solver.attempt(*marshal.load(requests)), answers)
        answers.flush()


if __name__ == "__main__":
    sys.path.append(sys.argv[1])  # This is the folder that has python-sat.
    _serve()
