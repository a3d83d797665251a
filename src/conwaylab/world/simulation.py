"""Simulation, the mutable state behind a World. The package's other layers use it directly.

A Simulation has Rule and Board objects where a World shows their names, and it trusts the types of
its arguments. It adds two things to its Stepper:

- A lock, so that threads can share it. The methods that touch the engine also defer any fork of the
  process, so that a child never inherits a half-changed engine.
- A buffer of edits to single cells. Changing an engine's cells is slow, so edits are collected, and
  are applied together when the cells are next needed.
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress, product, starmap
from typing import Any

import numpy as np

from conwaylab.core import limits
from conwaylab.core.b0_emulation import is_outside_alive, phase_count
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import board_extent, describe_board
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import rectangle, sorted_cells_of
from conwaylab.core.operations.patterns import with_states
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import NeighbourArray, NeighbourStates
from conwaylab.core.validation.numbers import as_integer, parse_bytes, pluralize
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.registry import AUTO, engine_named, make_soup_in_engine
from conwaylab.system.forks import defer_forks, reset_lock_after_fork
from conwaylab.world import settings
from conwaylab.world.settings import Pair
from conwaylab.world.stepper import OnCounts, Stepper

PASTE_MODES = {
    "or": operator.or_,
    "xor": operator.xor,
    "copy": lambda old, new: old - rectangle(new.bounds) | new if new else old,
    "erase": operator.sub,
}
_MAX_SINGLE_EDITS = 4096  # Beyond this many, it is quicker to merge edits as a pattern.
_MAX_BUFFERED_EDITS = 1 << 19  # So many take about 80 MB.
_MAX_JOURNAL_ENTRIES = 32


@dataclass
class Journal:
    """A Journal maps each edited generation to the whole pattern after its last edit.

    An editor may share its World with a user's program, as in a notebook. The editor reads the
    journal to find out what the program has changed, and adds those changes to its own history.

    Only the most recent entries are kept. `is_complete` becomes False once any has been dropped.
    """

    entries: dict[int, Pattern] = field(default_factory=dict)
    is_complete: bool = True

    def add(self, generation: int, pattern: Pattern) -> None:
        self.entries[generation] = pattern
        if len(self.entries) > _MAX_JOURNAL_ENTRIES:
            del self.entries[next(iter(self.entries))]
            self.is_complete = False


class Simulation:
    """A Simulation holds cells with their rule, board, generation and comments, and steps them.

    Each method is safe to call from any thread. Hold `lock` to make several calls atomic.
    """

    def __init__(
        self,
        document: Document,
        engine: str = AUTO,
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        if threads is not None:
            threads = min(as_integer(threads, "threads", 1), limits.THREADS)
        memory_bytes = None if memory is None else max(parse_bytes(memory), 1)
        setup = EngineSetup(document.rule, document.board, threads, memory_bytes)
        self._use(self._new_stepper(document, engine, setup))
        self._accepted: set[EngineSetup] = set()  # `require_room` has passed these.
        self.comments = list(document.comments)
        self.journal: Journal | None = None
        self.lock = threading.RLock()
        reset_lock_after_fork(self)

    @staticmethod
    def _new_stepper(document: Document, engine: str, setup: EngineSetup) -> Stepper:
        stepper = Stepper(document.pattern, document.generation, setup, engine)
        settings.require_fit(document.pattern, document.rule, document.board)
        return stepper

    def _use(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._edits: dict[Pair, int] = {}  # This has the new state of each cell that is waiting.
        self.rule, self.board = stepper.setup.rule, stepper.setup.board

    @property
    def phases(self) -> int:
        """The number of phases: 2 if odd and even generations step differently, or else 1."""
        return phase_count(self.rule, self.board)

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments with which to make another Simulation like this one."""
        engine, setup = self._stepper.requested_engine, self._stepper.setup
        return {"engine": engine, "threads": setup.threads, "memory": setup.memory}

    @property
    def engine_name(self) -> str:
        return self._stepper.engine_name

    @property
    def seconds(self) -> float:
        """The time spent stepping so far, not counting compiling or loading the engine."""
        return self._stepper.seconds

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def population(self) -> int:
        with self.lock, defer_forks():
            return self._apply_edits().population()

    @property
    def cell_count(self) -> int:
        """The number of cells in any state but 0, even the marked dead ones."""
        with self.lock, defer_forks():
            return self._apply_edits().cell_count()

    @property
    def bounds(self) -> Rect | None:
        with self.lock, defer_forks():
            return self._apply_edits().bounds()

    @property
    def extent(self) -> Rect:
        """The board's rectangle. Along an infinite axis, the cells' bounds give the extent."""
        bounds = None if self.board and self.board.is_finite else self.bounds
        return board_extent(bounds or Rect(0, 0, 0, 0), self.board)

    @property
    def pattern(self) -> Pattern:
        with self.lock, defer_forks():
            return self._apply_edits().pattern()

    def _apply_edits(self) -> Stepper:
        """Apply any buffered edits, and return the stepper. The caller must hold the lock."""
        edits = self._edits
        if not edits:
            return self._stepper
        # A journal needs the whole pattern, so with one there is no gain in editing in place.
        if not self.journal and len(edits) <= _MAX_SINGLE_EDITS and self._stepper.set_states(edits):
            edits.clear()
        else:
            self.set_cells(with_states(self._stepper.pattern(), edits))
        return self._stepper

    def raster(self, view: Rect, zoom: int = 0) -> States:
        with self.lock, defer_forks():
            return self._apply_edits().raster(view, zoom)

    def state_raster(self, view: Rect, zoom: int) -> States:
        """Return a picture in which a pixel has a live state only if it covers a live cell."""
        with self.lock, defer_forks():
            return self._apply_edits().state_raster(view, zoom)

    def states_at(self, cells: Sequence[Pair]) -> list[int]:
        """Return the states of cells that are on the board, allowing for any buffered edits."""
        with self.lock, defer_forks():
            states = self._stepper.states_at(cells)
            return list(map(self._edits.get, cells, states)) if self._edits else states

    def live_neighbours(self, x: int, y: int) -> int:
        """Count a cell's live neighbours, including those across joined edges."""
        rule, board = self.rule, self.board
        if rule.weighted_sum or (board and board.emulates_b0):
            return rule.at(x, y).live_neighbours(self.neighbour_states(x, y))
        # In the usual case it is quicker to read all of the neighbours in one call.
        cells = [(x + dx, y + dy) for dx, dy in rule.offsets]
        reach = rule.radius
        if board and not (reach <= x < board.width - reach and reach <= y < board.height - reach):
            cells = [cell for cell in starmap(board.wrap, cells) if cell]
        return sum(map(rule.is_live, self.states_at(cells)))

    def neighbour_states(self, x: int, y: int) -> NeighbourStates:
        """Return a function that gives the states round a cell, looking across joined edges."""
        outside_state = int(is_outside_alive(self.rule, self.board, self.generation))
        if self.rule.weighted_sum and self.rule.radius > 1:
            # A long-range rule runs only on the open plane, between dead edges or on a plain torus.
            area = Rect(x, y, 1, 1).grow(self.rule.radius)
            square = self._wrapped_raster(area)
            if outside_state:
                is_outside = np.ones(square.shape, bool)
                is_outside[(area.overlap(self.extent) or area).slices_in(area)] = False
                square = square | is_outside
            return NeighbourArray(square)

        @cache
        def state_at(dx: int, dy: int) -> int:
            cell = self.board.wrap(x + dx, y + dy) if self.board else (x + dx, y + dy)
            return self.states_at([cell])[0] if cell else outside_state

        return state_at

    def _wrapped_raster(self, area: Rect) -> States:
        """Return the states in an area, in which a torus repeats as often as it takes to fill."""
        if not self.board or self.board.edges != "torus":
            return self.raster(area)
        x_ranges, columns = _wrap_range(area.x, area.width, self.board.width)
        y_ranges, rows = _wrap_range(area.y, area.height, self.board.height)
        parts = [[self.raster(Rect(x, y, w, h)) for x, w in x_ranges] for y, h in y_ranges]
        return np.block(parts)[np.ix_(rows, columns)]

    def document(self) -> Document:
        """Return an immutable snapshot of the whole simulation."""
        with self.lock, defer_forks():
            comments = tuple(settings.as_comments(self.comments))
            return Document(self.pattern, self.rule, self.board, self.generation, comments)

    def describe(self) -> str:
        """Return a summary, such as `5 cells alive, rule B3/S23, 12x7 torus`."""
        cells = pluralize(self.population, "cell")
        return f"{cells} alive, rule {self.rule}, {describe_board(self.board)}"

    def copy(self) -> Simulation:
        """Return an independent Simulation with the same document and options."""
        return Simulation(self.document(), **self.options)

    def swap_cells(self, other: Simulation) -> None:
        """Exchange cells, generation and engine with a simulation of the same rule and board."""
        with self.lock, other.lock, defer_forks():
            self._stepper, other._stepper = other._apply_edits(), self._apply_edits()

    def step(
        self, generations: int = 1, timeout: float | None = None, on_counts: OnCounts | None = None
    ) -> Simulation:
        """Advance by some generations, or until `timeout` seconds have passed, and return `self`.

        If `on_counts` is given, it receives the population and births of every new generation, in
        batches.
        """
        with self.lock:
            as_integer(self.generation + generations, "the generation")  # This checks its size.
            if generations:
                with defer_forks():
                    stepper = self._apply_edits()
                stepper.step(generations, timeout, on_counts)
        return self

    def start_engine(self) -> None:
        """Load the cells into the engine now, so that any error comes before the first step."""
        with self.lock:
            self._stepper.step(0, None)

    def require_room(self) -> None:
        """Raise DoesNotFit if the board is too large to step. No engine is started."""
        with self.lock, defer_forks():
            self._require_room(self._stepper)

    def _require_room(self, stepper: Stepper) -> None:
        """Check each setup only once, so that an undo is never refused as memory runs low."""
        if stepper.setup not in self._accepted:
            stepper.require_room()
            self._accepted.add(stepper.setup)

    def random_cells(
        self, soup: Soup, fallback: Callable[[Soup], Pattern] = Soup.pattern
    ) -> Pattern:
        """Return a soup's cells, made by an engine if one offers to, or else by `fallback`."""
        if self.rule.live_colours > 1:  # An engine makes soups of only one colour.
            return fallback(soup.for_rule(self.rule))
        cells = make_soup_in_engine(soup, self._stepper.requested_engine, self._stepper.setup)
        return fallback(soup) if cells is None else cells

    def set_state(self, cell: Pair, state: int) -> None:
        """Set one cell. The cell must be on the board, and the rule must have the state."""
        with self.lock:
            self._edits[cell] = state
            if len(self._edits) > _MAX_BUFFERED_EDITS:
                self._empty_buffer()

    def set_states(self, states: Iterable[tuple[Pair, int]]) -> None:
        """Set many cells, each of which is given as `set_state` takes it."""
        with self.lock:
            self._edits.update(states)
            if len(self._edits) > _MAX_BUFFERED_EDITS:
                self._empty_buffer()

    def _empty_buffer(self) -> None:
        with defer_forks():
            self._apply_edits()

    def paste(self, pattern: Pattern, mode: str) -> None:
        """Paste in one of the `PASTE_MODES`. Unless it erases, the pattern must fit the world."""
        with self.lock:
            if (edits := self._as_edits(pattern, mode)) is None:
                self.set_cells(PASTE_MODES[mode](self.pattern, pattern))
            else:
                self._edits.update(edits)

    def _as_edits(self, pattern: Pattern, mode: str) -> dict[Pair, int] | None:
        """Return the new state of each cell that a paste sets, or None if there are too many."""
        if mode == "erase" and self.board and pattern.bounds:
            pattern = pattern.crop(board_extent(pattern.bounds, self.board))
        if not pattern.bounds:
            return {}
        x, y, width, height = pattern.bounds
        small = sorted_cells_of(pattern)
        if not small or (mode == "copy" and width * height > _MAX_SINGLE_EDITS):
            return None
        cells = small.positions(x, y)
        if mode == "erase":
            return dict.fromkeys(cells, 0)
        edits = dict(zip(cells, small.states.tolist(), strict=True))
        if mode == "xor":
            return edits | dict.fromkeys(compress(cells, self.states_at(cells)), 0)
        if mode == "copy":
            return dict.fromkeys(product(range(x, x + width), range(y, y + height)), 0) | edits
        return edits

    def set_cells(self, pattern: Pattern, generation: int | None = None) -> None:
        """Replace the cells, and the generation if one is given. The engine keeps its caches."""
        settings.require_fit(pattern, self.rule, self.board)
        with self.lock, defer_forks():
            self._stepper.replace(pattern, self.generation if generation is None else generation)
            self._edits.clear()  # This comes second, so that Ctrl-C in between loses no edit.
            if self.journal:
                self.journal.add(self.generation, pattern)

    def take_journal(self) -> Journal:
        """Return the journal of edits since the last call. The first call starts the recording."""
        with self.lock, defer_forks():
            self._apply_edits()
            journal = self.journal or Journal()
            self.journal = Journal()
            return journal

    def set_document(self, document: Document) -> None:
        """Take on everything in a document. If that raises an error, nothing has changed.

        If the chosen engine does not support the new rule or board, the choice becomes automatic.
        A new board that is too large to step is an error.
        """
        with self.lock, defer_forks():
            if (self.rule, self.board) == (document.rule, document.board):
                self.set_cells(document.pattern, document.generation)
            else:
                setup = replace(self._stepper.setup, rule=document.rule, board=document.board)
                kind = engine_named(self._stepper.requested_engine)
                engine = kind.name if kind and not kind.refusal(setup) else AUTO
                stepper = self._new_stepper(document, engine, setup)
                self._require_room(stepper)
                self._use(stepper)
            self.comments = list(document.comments)


def _wrap_range(start: int, length: int, side: int) -> tuple[list[Pair], list[int]]:
    """Plan how to read `length` cells along one axis of a torus. A `side` of 0 is infinite.

    Return the (start, length) of the one or two ranges to read from the board. Also return each
    wanted cell's index in those ranges, once they are joined end to end.
    """
    if not side:
        return [(start, length)], list(range(length))
    start %= side
    end = start + min(length, side)
    ranges = [(start, end - start)] if end <= side else [(start, side - start), (0, end - side)]
    return ranges, [n % side for n in range(length)]
