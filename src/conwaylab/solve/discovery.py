"""`discover`, which finds still lifes, oscillators and spaceships that meet a specification.

There are two methods. `box_search.py` asks a SAT solver, and needs a box. `row_search.py` builds a
pattern row by row, at any length. For a spaceship in a box they take turns, since either may be far
quicker than the other.
"""

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from conwaylab.analysis.separation.bitboard import find_cycle
from conwaylab.analysis.separation.pseudo_objects import separate_objects
from conwaylab.core.errors import LifeError, LifeWarning, SearchUndecided
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.pattern import Pattern, with_tag
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.validation.numbers import as_integer, parse_bytes
from conwaylab.rules.registry import RuleLike
from conwaylab.solve import portfolio
from conwaylab.solve.box_search import BoxSearch
from conwaylab.solve.jobs import DEFAULT_TIMEOUT, Job, run_job, with_helper
from conwaylab.solve.row_search import RowSearch, may_gain_from_rows, needs_rows
from conwaylab.solve.specification import Specification
from conwaylab.spaceships.search import StripSearch
from conwaylab.spaceships.widening import Resources
from conwaylab.system.deadline import Deadline, OutOfTime
from conwaylab.system.files import StrPath
from conwaylab.system.memory import free_memory
from conwaylab.system.threads import usable_threads
from conwaylab.world.settings import Pair, as_timeout, shared_rule
from conwaylab.world.sources import Cells

_SIDE_BY_SIDE = "It is several objects side by side, since no single one was found."
_CANNOT_TELL = "ships in convoy can hide others from the search, which has ended"


def discover(
    size: Pair,
    period: int = 1,
    displacement: Pair = (0, 0),
    rule: RuleLike | None = None,
    symmetry: str = "C1",
    timeout: float | None = DEFAULT_TIMEOUT,
    *,
    max_population: int | None = None,
    alive: Cells = (),
    dead: Cells = (),
    threads: int | None = None,
    memory: int | str | None = None,
    checkpoint: StrPath | None = None,
    scheduler: Any = None,
) -> Pattern | None:
    """Find a pattern that first repeats after `period` generations, moved by `displacement`.

    Return None if it is proved that there is none. Raise a LifeError if `timeout` seconds pass with
    no answer.

    Until it repeats, the pattern stays in a box of `size`, whose top left cell is (0, 0). The
    generation that is returned has at most `max_population` cells, includes those in `alive`, and
    has none of those in `dead`. The default `rule` is that of `alive` and `dead`, or else B3/S23.

    `alive` and `dead` are Patterns, (x, y) pairs or arrays of the box's cells. Numbers in two
    columns are always read as pairs, so an array for a box two cells wide must hold bools.

    A side of 0 means any length. Such a search can resume from the file `checkpoint`, and can run
    on the Dask `scheduler`, which is an address or a Client. If its time runs out, the error's
    `partial` is the longest partial result. `threads` and `memory` are as for a World.
    """
    deadline = Deadline(as_timeout(timeout))
    if rule is None:
        rule = shared_rule([alive, dead])
    wanted = Specification(size, period, displacement, rule, symmetry, max_population, alive, dead)
    discovery = Discovery(wanted, 1, threads, memory, checkpoint, scheduler)
    if caveat := discovery.search(deadline):
        warnings.warn(caveat, LifeWarning, stacklevel=2)
    cells = next(iter(discovery.found.values()), None)
    return None if cells is None else with_tag(cells, RuleTag.of(wanted.rule))


class _SearchIsOver(Exception):
    """A job raises this when the question is answered, so that all the jobs end at once."""


class Discovery:
    """A Discovery checks the remaining arguments of `discover`, and searches for `count` answers.

    `found` has the patterns found so far, by apgcode. `notify` may be set to a function, which is
    called with any sentence that the user should see meanwhile.
    """

    def __init__(
        self,
        wanted: Specification,
        count: int,
        threads: int | None = None,
        memory: int | str | None = None,
        checkpoint: StrPath | None = None,
        scheduler: Any = None,
    ) -> None:
        self.found: dict[str, Pattern] = {}
        self.notify: Callable[[str], object] = lambda sentence: None
        self._wanted = wanted
        self._count = count
        self._checkpoint = checkpoint
        self._group: dict[str, Pattern] = {}  # This has the first that was several objects.
        self._kept: list[Pattern] = []  # A checkpoint holds these.
        if wanted.is_box and (checkpoint is not None or scheduler is not None):
            raise LifeError("a checkpoint or a scheduler needs a size with a side of 0, like 15x0")
        if threads is not None:
            threads = as_integer(threads, "threads", 1)
        budget = free_memory() // 2 if memory is None else parse_bytes(memory)
        resources = Resources(usable_threads(threads), budget, scheduler)
        self._boxes = self._rows = None
        if not needs_rows(wanted):
            self._boxes = BoxSearch(wanted, self._report, resources.threads, resources.memory)
        if not self._boxes or may_gain_from_rows(wanted):
            self._rows = RowSearch(wanted, partial(self._report, is_placed=False), resources)
        if self._boxes and not (self._rows and self._rows.is_decisive):
            portfolio.require_solver()

    def search(self, deadline: Deadline) -> str:
        """Search until `found` has enough patterns, or until it is proved that there are no more.

        Return a sentence that says why there may be more or better ones, or else "". Raise a
        RunError instead if nothing has been found, and nothing is proved.
        """
        doubt = ""
        try:
            with ExitStack() as stack:
                if self._rows and self._checkpoint is not None:
                    saving = self._rows.checkpointed(self._checkpoint, self._kept, self.notify)
                    stack.enter_context(saving)
                    for cells in self._kept.copy():
                        self._report(cells)
                run_job(self._job(deadline), deadline)
                doubt = "" if self._boxes else _CANNOT_TELL
        except _SearchIsOver:
            pass
        except KeyboardInterrupt:
            if self._settle_for_group():
                self.notify(_SIDE_BY_SIDE)
            raise
        except OutOfTime as error:
            doubt = str(error)
        if self._settle_for_group():
            return _SIDE_BY_SIDE
        if doubt and not self.found:
            failure = SearchUndecided(self._describe_failure(doubt))
            failure.partial = self.longest_partial()
            raise failure
        return doubt and f"There may be more: {doubt}."

    def _settle_for_group(self) -> bool:
        """Return whether a group is the answer, for want of a single object, and add it if so."""
        if self.found or self._count > 1:
            return False
        self.found.update(self._group)
        return bool(self._group)

    def _job(self, deadline: Deadline) -> Job:
        """Run each method that applies. The SAT solver's answer is final, if it gets to the end."""
        if not self._boxes:
            yield from self._search_rows()
        elif self._rows and not portfolio.has_solver():
            yield from self._search_rows()
            portfolio.require_solver()
        else:
            boxes = self._boxes
            solver = with_helper(boxes.whole_box(), boxes.easier_boxes(deadline), deadline)
            yield from with_helper(solver, self._search_rows(), deadline)

    def _search_rows(self) -> Job:
        """Run the search by rows, if there is one, and end all jobs if it has seen every answer."""
        if self._rows:
            yield from self._rows.job(lambda: len(self.found))
            if self._rows.is_decisive and self._rows.search.has_seen_all:
                raise _SearchIsOver

    def _report(self, cells: Pattern, is_placed: bool = True) -> None:
        """Check a pattern and add it to `found`, unless it does not fit or is an unwanted group."""
        is_group = self._wants_single_objects and self._is_several_objects(cells)
        if is_group and self._group:
            return
        if not is_placed and not (cells := self._wanted.placed(cells)):
            return
        if (code := self._wanted.verified_apgcode(cells)) in self.found:
            return
        (self._group if is_group else self.found)[code] = cells
        if cells not in self._kept:
            self._kept.append(cells)
        if len(self.found) == self._count:
            raise _SearchIsOver

    @property
    def _wants_single_objects(self) -> bool:
        """Whether several objects side by side are passed over. A box's one answer may be such."""
        wanted = self._wanted
        has_several_ships = any(wanted.displacement) and self._count > 1
        return not wanted.is_box or (has_several_ships and not wanted.has_fixed_cells)

    def _is_several_objects(self, cells: Pattern) -> bool:
        offsets = np.column_stack(cell_coordinates(cells))
        cycle = find_cycle(offsets - offsets.min(axis=0), self._wanted.rule, self._wanted.period)
        return cycle is not None and len(separate_objects(cycle)) > 1

    def longest_partial(self) -> Pattern | None:
        """Return the longest partial result of a search at any length, if it has any."""
        if self._wanted.is_box or not self._rows:
            return None
        cells = self._rows.search.longest_partial().cells
        if not cells.bounds:
            return None
        at_origin = cells.shift(-cells.bounds.x, -cells.bounds.y)
        return with_tag(at_origin, RuleTag.of(self._wanted.rule))

    def describe_progress(self) -> str:
        """Return a few words on what has been found, and on how far a search by rows has got."""
        words = f"{len(self.found) or 'none'} so far"
        if search := self._current_strip_search():
            words += f", width {search.strip.width}, depth {search.depth}"
            words += f", queue {search.queue.size:,}"
        return words

    def describe_impossibility(self) -> str:
        """Return a sentence that says what a search that ran to its end has ruled out."""
        wanted = self._wanted
        subject = f"other {wanted.kind}" if self.found else wanted.kind
        exception = ", apart from several side by side" if self._group else ""
        return f"There is no {subject} {wanted.scope}{exception}."

    def _current_strip_search(self) -> StripSearch | None:
        """Return the search of the strip that has been reached, if no other method is running."""
        return self._rows.search.current if self._rows and not self._boxes else None

    def _describe_failure(self, cause: str) -> str:
        search = self._current_strip_search()
        place = f", at a width of {search.strip.width}" if search else ""
        return f"no {self._wanted.kind} was found, but there may be one: {cause}{place}"
