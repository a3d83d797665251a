"""One CaDiCaL solver. As a script, it serves one over its standard input and output.

The solver holds the GIL and cannot be interrupted, so long work needs a process that can be killed.
To start quickly, this file imports nothing of the package's, and takes python-sat's extension
module without the wrappers round it, which would treble the time.
"""

from __future__ import annotations

import marshal
import sys
from operator import itemgetter

TYPE_CHECKING = False  # `typing` is slow to import too

# Clauses as indexes into a row, the length of a row, and the rows as C ints. Item 0 is false.
Clauses = tuple[tuple[tuple[int, ...], ...], int, bytes]
if TYPE_CHECKING:
    from typing import Literal

    # A byte for each variable from 1, or False if there is no solution, or None if none is known.
    Answer = bytes | Literal[False] | None


class Solver:
    def __init__(self, options: dict[str, int]) -> None:
        import pysolvers

        self._calls, self._handle = pysolvers, pysolvers.cadical195_new()
        for name, value in options.items():
            pysolvers.cadical195_set(self._handle, name, value)

    def attempt(self, news: list[Clauses], conflicts: int, wanted: int) -> Answer:
        """Add clauses, and search for so many conflicts. `wanted` is the last variable to tell."""
        calls, handle, add = self._calls, self._handle, self._calls.cadical195_add_cl
        for template, length, data in news:
            # A getter of one item gives no tuple, so one comes twice. An empty clause is false.
            getters = [itemgetter(*clause, *(clause[:1] or (0, 0))) for clause in template]
            literals = memoryview(data).cast("i")
            for start in range(0, len(literals), length):
                row = literals[start : start + length].tolist()
                for getter in getters:
                    add(handle, getter(row))
        calls.cadical195_cbudget(handle, conflicts)
        status = calls.cadical195_solve_lim(handle, [], False)  # False leaves Ctrl-C to Python
        if status <= 0:
            return False if status else None
        model = calls.cadical195_model(handle)[:wanted]
        return bytes([literal > 0 for literal in model]).ljust(wanted, b"\0")

    def close(self) -> None:
        self._calls.cadical195_del(self._handle, None)


def _serve() -> None:
    """It works only when asked, so it ends soon after a parent that is killed."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    solver = Solver(marshal.load(requests))
    while True:
        marshal.dump(solver.attempt(*marshal.load(requests)), answers)
        answers.flush()


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    _serve()
