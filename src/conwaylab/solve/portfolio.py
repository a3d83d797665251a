"""Solving a formula: for a moment in this process if it is small, and then on every core."""

from __future__ import annotations

import marshal
import os
import subprocess
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from conwaylab.core.errors import LifeError, RunError
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.solve import solver
from conwaylab.solve.cells import Layer
from conwaylab.solve.formula import Formula
from conwaylab.solve.solver import Clauses
from conwaylab.system.children import start_isolated_python
from conwaylab.system.interrupts import WAIT_SECONDS, defer_interrupts
from conwaylab.system.memory import free_memory
from conwaylab.system.threads import core_count
from conwaylab.system.workers import WorkerPool

if TYPE_CHECKING:
    from conwaylab.solve.solver import Answer

_MOST_CLAUSES_HERE, _SECONDS_HERE, _CONFLICTS_HERE = 20_000, 0.1, 300
_CONFLICTS = 5000  # between two words with a child
_MOST_CHILDREN = 16
_CLAUSE_BYTES, _VARIABLE_BYTES = 200, 400

# A pattern is mended a patch at a time, which suits CaDiCaL's stable mode with a short memory and
# no new guesses. Cells start dead, and lucky guesses would be tried again at each attempt.
_USUAL = {"phase": 0, "lucky": 0, "scorefactor": 950}
_MENDING = _USUAL | {"stabilizeonly": 1, "rephase": 0}
_STYLES = (
    _MENDING | {"scorefactor": 850, "reluctant": 256},
    _MENDING | {"scorefactor": 900, "reverse": 1},
    _USUAL,
)


def require_solver() -> str:
    """The folder that has it."""
    if not (found := find_spec("pysolvers")) or not found.origin:
        raise LifeError("the solver needs the solve extra: pip install 'conwaylab[solve]'")
    return os.path.dirname(found.origin)


def solutions(formula: Formula, layer: Layer) -> Generator[Pattern | None]:
    """The cells that a layer of variables may have, until it is proved that there are no more.
    Several times a second it gives None instead. Close it to stop the solvers.

    The caller adds clauses to rule out each. A later one may come from a solver that has yet to
    hear of those.
    """
    for stage in (_answers_here, _answers_of_children):
        with closing(stage(formula, int(layer.literals.max()))) as answers:
            for answer in answers:
                if answer is False:
                    return
                yield layer.pattern(np.frombuffer(answer, bool)) if answer else None


def first_solution(formula: Formula, layer: Layer) -> Generator[None, None, Pattern | None]:
    """A job whose result is None if there is no solution."""
    with closing(solutions(formula, layer)) as found:
        for cells in found:
            if cells is not None:
                return cells
            yield
    return None


def _options(number: int) -> dict[str, int]:
    """A seed matters only to new guesses, so solvers of one style also forget at other rates."""
    lap, style = number // len(_STYLES), _STYLES[number % len(_STYLES)]
    return style | {"seed": number, "scorefactor": style["scorefactor"] - 5 * lap}


def _answers_here(formula: Formula, wanted: int) -> Generator[Answer]:
    """For as long as they come about as soon as children would start."""
    with closing(solver.Solver(_USUAL)) as own:
        heard, since = 0, time.perf_counter()
        while formula.clauses <= _MOST_CLAUSES_HERE and time.perf_counter() < since + _SECONDS_HERE:
            news, heard = formula.parts[heard:], len(formula.parts)
            yield (answer := own.attempt(news, _CONFLICTS_HERE, wanted))
            since = time.perf_counter() if answer else since


def _answers_of_children(formula: Formula, wanted: int) -> Generator[Answer]:
    each = formula.clauses * _CLAUSE_BYTES + formula.variables * _VARIABLE_BYTES
    require_memory(each, "the solver")
    count = max(min(core_count(), _MOST_CHILDREN, free_memory() // 2 // each), 1)
    with ExitStack() as stack:
        workers = stack.enter_context(closing(WorkerPool(count)))
        idle = _children(workers.count, stack)
        busy: dict[Future[Answer], _Child] = {}
        while True:
            for child in idle:
                news, child.heard = formula.parts[child.heard :], len(formula.parts)
                busy[workers.submit(child.attempt, news, wanted)] = child
            done, idle = wait(busy, WAIT_SECONDS, FIRST_COMPLETED).done, []
            for future in done:
                idle.append(busy.pop(future))
                yield future.result()
            yield None


@defer_interrupts()
def _children(count: int, stack: ExitStack) -> list[_Child]:
    """As many as the system will give. The stack closes them."""
    children, reason = [], ""
    for number in range(count):
        try:
            children.append(stack.enter_context(closing(_Child(number))))
        except OSError as error:
            reason = error.strerror or str(error)
    if not children:
        raise RunError(f"cannot start a process for the solver: {reason}")
    return children


class _Child:
    def __init__(self, number: int) -> None:
        self.heard = 0  # how many of the formula's parts
        self._unsent = marshal.dumps(_options(number))
        self._process = start_isolated_python(
            [solver.__file__, require_solver()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that Ctrl-C is ours alone
        )

    def attempt(self, news: list[Clauses], wanted: int) -> Answer:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            requests.write(self._unsent + marshal.dumps((news, _CONFLICTS, wanted)))
            requests.flush()
            self._unsent = b""
            answer: Answer = marshal.load(answers)
        except (OSError, EOFError):
            status = self._process.wait()
            raise RunError(
                f"the solver ended with status {status}, perhaps for lack of memory"
            ) from None
        return answer

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
