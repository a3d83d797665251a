"""Solves a formula: briefly in this process if it is small, and then with a portfolio of solvers.

A *portfolio* runs differently configured solvers on the same formula, one on each core, and takes
whichever answer comes first. Each solver is a child process, because CaDiCaL holds the GIL and
cannot be interrupted. A request sends a child any new clauses, and lets it search for a limited
number of *conflicts*, which are the dead ends that a SAT solver counts its work in.

The checks that python-sat is installed, and that a problem is small enough, are here too.
"""

from __future__ import annotations

import marshal
import os
import subprocess
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.util import find_spec

import numpy as np

from conwaylab.core import limits
from conwaylab.core.errors import DoesNotFit, LifeError, RunError
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.solve import solver
from conwaylab.solve.formula import CellLiterals, Formula
from conwaylab.system.children import start_isolated_python
from conwaylab.system.interrupts import WAIT_SECONDS, defer_interrupts
from conwaylab.system.memory import free_memory
from conwaylab.system.threads import core_count
from conwaylab.system.workers import WorkerPool

_MAX_IN_PROCESS_CLAUSES = 20_000
_IN_PROCESS_SECONDS = 0.1  # This is about how long the children take to start.
_IN_PROCESS_CONFLICTS = 300
_CONFLICTS_PER_REQUEST = 5000
_MAX_CHILDREN = 16
_BYTES_PER_CLAUSE = 200
_BYTES_PER_VARIABLE = 400

# These are CaDiCaL's options. `phase` makes cells dead at first. `lucky` turns off its trivial
# assignments, which it would try again on every request. A lower `scorefactor` makes the scores of
# variables decay faster.
_BASE_OPTIONS = {"phase": 0, "lucky": 0, "scorefactor": 950}
# A pattern gets repaired one small area at a time, which suits CaDiCaL's stable mode, with fast
# decay and no rephasing (resetting the values that it tries first).
_STABLE_OPTIONS = _BASE_OPTIONS | {"stabilizeonly": 1, "rephase": 0}
_CONFIGURATIONS = (
    _STABLE_OPTIONS | {"scorefactor": 850, "reluctant": 256},
    _STABLE_OPTIONS | {"scorefactor": 900, "reverse": 1},
    _BASE_OPTIONS,
)


def has_solver() -> bool:
    """Return whether python-sat is installed."""
    return find_spec("pysolvers") is not None


def require_solver() -> str:
    """Return the folder of python-sat's extension module, or raise an error if it is missing."""
    if not (found := find_spec("pysolvers")) or not found.origin:
        raise LifeError("the solver needs the solve extra: pip install 'conwaylab[solve]'")
    return os.path.dirname(found.origin)


def as_solver_count(value: object, label: str, minimum: int) -> int:
    """Return a period, a margin or a count of generations, checked against the solver's limit."""
    if (number := as_integer(value, label, minimum)) > limits.SOLVER_REACH:
        raise LifeError(f"{label} can be at most {limits.SOLVER_REACH:,} for the solver")
    return number


def too_large_error(label: str) -> DoesNotFit:
    """Return the error for a problem that has too many unknown cells."""
    limit = f"{limits.UNKNOWN_CELLS:,} unknown cells, in all generations together"
    return DoesNotFit(f"{label} is too large: the limit is {limit}")


def iter_solutions(
    formula: Formula, layer: CellLiterals, threads: int = _MAX_CHILDREN, memory: int | None = None
) -> Generator[Pattern | None]:
    """Yield the layer's live cells in each solution, until the formula is proved unsatisfiable.

    Several times a second this yields None instead. Close the generator to stop the solvers. There
    are at most `threads` of them, and only as many beyond the first as fit in `memory`.

    The caller should add clauses that rule out each solution. A later solution may still violate
    them, if it comes from a solver that has not yet received them.
    """
    for stage in (_solve_in_process, partial(_solve_in_children, threads, memory)):
        with closing(stage(formula, int(layer.literals.max()))) as answers:
            for answer in answers:
                if answer is False:
                    return
                yield layer.pattern(np.frombuffer(answer, bool)) if answer else None


def first_solution(formula: Formula, layer: CellLiterals) -> Generator[None, None, Pattern | None]:
    """Run as a job, and return the layer's live cells in a solution, or None if there is none."""
    with closing(iter_solutions(formula, layer)) as found:
        for cells in found:
            if cells is not None:
                return cells
            yield
    return None


def _options(number: int) -> dict[str, int]:
    """Return the options of the portfolio's solver with this number.

    The seed matters only to rephasing, so solvers of one configuration also get different decays.
    """
    repeat, index = divmod(number, len(_CONFIGURATIONS))
    options = _CONFIGURATIONS[index]
    return options | {"seed": number, "scorefactor": options["scorefactor"] - 5 * repeat}


def _solve_in_process(formula: Formula, model_size: int) -> Generator[solver.Answer]:
    """Yield answers from this process, until that is slower than starting children would be."""
    with closing(solver.Solver(_BASE_OPTIONS)) as local_solver:
        sent_count = 0
        slice_end = time.perf_counter() + _IN_PROCESS_SECONDS
        while formula.clause_count <= _MAX_IN_PROCESS_CLAUSES and time.perf_counter() < slice_end:
            new_clauses = formula.batches[sent_count:]
            sent_count = len(formula.batches)
            answer = local_solver.attempt(new_clauses, _IN_PROCESS_CONFLICTS, model_size)
            yield answer
            if answer:
                slice_end = time.perf_counter() + _IN_PROCESS_SECONDS


def _solve_in_children(
    threads: int, memory: int | None, formula: Formula, model_size: int
) -> Generator[solver.Answer]:
    """Yield the portfolio's answers for ever. A thread waits for each child's reply."""
    needed = formula.clause_count * _BYTES_PER_CLAUSE + formula.variable_count * _BYTES_PER_VARIABLE
    require_memory(needed, "the solver")
    fitting = (memory or free_memory() // 2) // needed
    count = max(min(core_count(), _MAX_CHILDREN, threads, fitting), 1)
    with ExitStack() as stack:
        workers = stack.enter_context(closing(WorkerPool(count)))
        idle = _start_children(workers.count, stack)
        busy: dict[Future[solver.Answer], _SolverProcess] = {}
        while True:
            for child in idle:
                new_clauses = formula.batches[child.sent_count :]
                child.sent_count = len(formula.batches)
                busy[workers.submit(child.attempt, new_clauses, model_size)] = child
            idle = []
            for future in wait(busy, WAIT_SECONDS, FIRST_COMPLETED).done:
                idle.append(busy.pop(future))
                yield future.result()
            yield None


@defer_interrupts()
def _start_children(count: int, stack: ExitStack) -> list[_SolverProcess]:
    """Start `count` solvers, or as many as the system allows. Closing `stack` kills them."""
    children = []
    for number in range(count):
        try:
            children.append(stack.enter_context(closing(_SolverProcess(number))))
        except OSError as error:
            reason = error.strerror or str(error)
    if not children:
        raise RunError(f"cannot start a process for the solver: {reason}")
    return children


class _SolverProcess:
    """This class runs `solver.py` as a child process, and talks to it through pipes."""

    def __init__(self, number: int) -> None:
        self.sent_count = 0  # The child has been sent this many of the formula's batches.
        self._unsent_options = marshal.dumps(_options(number))
        self._process = start_isolated_python(
            [solver.__file__, require_solver()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must reach only the parent.
        )

    def attempt(self, new_clauses: list[solver.ClauseBatch], model_size: int) -> solver.Answer:
        """Call `Solver.attempt` in the child, and wait for its answer."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        request = marshal.dumps((new_clauses, _CONFLICTS_PER_REQUEST, model_size))
        try:
            requests.write(self._unsent_options + request)
            requests.flush()
            self._unsent_options = b""
            answer: solver.Answer = marshal.load(answers)
        except (OSError, EOFError):
            cause = f"the solver ended with status {self._process.wait()}"
            raise RunError(f"{cause}, perhaps for lack of memory") from None
        return answer

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
