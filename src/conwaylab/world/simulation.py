"""What a World holds. Other layers work with this, and users never see it.

Its rule and board are objects where a World gives names, and it trusts the types of its arguments.
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product, starmap
from typing import Any

import numpy as np

from conwaylab.core.b0 import is_outside_alive, phases_on
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, describe_board, stretched
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import from_positions, rectangle, sorted_cells_of
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Nearby, Rule, Surroundings
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.optional_methods import Counts
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.registry import AUTO, engine_named, engines_soup
from conwaylab.system.forks import defer_forks, reset_lock_after_fork
from conwaylab.world import settings
from conwaylab.world.journal import Journal
from conwaylab.world.settings import Pair
from conwaylab.world.stepper import Stepper

PASTE_MODES = {
    "or": operator.or_,
    "xor": operator.xor,
    "copy": lambda old, new: old - rectangle(new.bounds) | new if new else old,
    "erase": operator.sub,
}
_MOST_EDITS = 4096  # more are merged sooner as patterns than one by one


class Simulation:
    """Threads take turns. Hold `lock` to make several calls one turn."""

    def __init__(
        self,
        document: Document,
        engine: str = AUTO,
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        self._stepper = _stepper_for(document, engine, threads, memory)
        self._edits: dict[Pair, int] = {}  # single cells wait here until they are needed
        self.comments = list(document.comments)
        self.journal: Journal | None = None
        self.lock = threading.RLock()
        reset_lock_after_fork(self)

    @property
    def rule(self) -> Rule:
        return self._stepper.setup.rule

    @property
    def board(self) -> Board | None:
        return self._stepper.setup.board

    @property
    def phases(self) -> int:
        return phases_on(self.rule, self.board)

    @property
    def options(self) -> dict[str, Any]:
        """The arguments beside the document that it was made with."""
        setup = self._stepper.setup
        return {"engine": self._stepper.choice, "threads": setup.threads, "memory": setup.memory}

    @property
    def engine_name(self) -> str:
        return self._stepper.engine_name

    @property
    def seconds(self) -> float:
        """Time spent stepping, less compiling and loading the engine."""
        return self._stepper.seconds

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def population(self) -> int:
        with self.lock, defer_forks():
            return self._cells().population()

    @property
    def bounds(self) -> Rect | None:
        with self.lock, defer_forks():
            return self._cells().bounds()

    @property
    def extent(self) -> Rect:
        """The board, or along an infinite axis the bounds of the live cells."""
        bounds = None if self.board and self.board.is_finite else self.bounds
        return stretched(bounds or Rect(0, 0, 0, 0), self.board)

    @property
    def pattern(self) -> Pattern:
        with self.lock, defer_forks():
            return self._cells().pattern()

    def _cells(self) -> Stepper:
        """The stepper, with any waiting edits merged in. The lock must be held."""
        if not (edits := self._edits):
            return self._stepper
        # A journal needs the whole pattern anyway.
        if not self.journal and len(edits) <= _MOST_EDITS and self._stepper.set_states(edits):
            edits.clear()
        else:
            cells = self._stepper.pattern() - from_positions(list(edits))
            for state in set(edits.values()) - {0}:
                cells |= from_positions([cell for cell in edits if edits[cell] == state], state)
            self.set_cells(cells)
        return self._stepper

    def raster(self, view: Rect, zoom: int = 0) -> States:
        with self.lock, defer_forks():
            return self._cells().raster(view, zoom)

    def states_at(self, cells: Sequence[Pair]) -> list[int]:
        """The cells must be on the board."""
        with self.lock, defer_forks():
            states, edits = self._stepper.states_at(cells), self._edits
            return list(map(edits.get, cells, states)) if edits else states

    def live_neighbours(self, x: int, y: int) -> int:
        rule, board = self._stepper.setup.rule, self._stepper.setup.board
        if rule.tally or (board and board.emulates_b0):
            return rule.at(x, y).live_neighbours(self.nearby(x, y))
        cells, reach = [(x + dx, y + dy) for dx, dy in rule.offsets], rule.radius
        if board and not (reach <= x < board.width - reach and reach <= y < board.height - reach):
            cells = [cell for cell in starmap(board.wrap, cells) if cell]
        return sum(map(rule.is_live, self.states_at(cells)))

    def nearby(self, x: int, y: int) -> Nearby:
        """The states round a cell, across joined edges too."""
        outside = int(is_outside_alive(self.rule, self.board, self.generation))
        if self.rule.tally and self.rule.radius > 1:  # and so on a plain board, if any
            square = self._unrolled(area := Rect(x, y, 1, 1).grow(self.rule.radius))
            if outside:
                is_outside = np.ones(square.shape, bool)
                is_outside[(area.overlap(self.extent) or area).within(area)] = False
                square = square | is_outside
            return Surroundings(square)

        @cache
        def state(dx: int, dy: int) -> int:
            cell = self.board.wrap(x + dx, y + dy) if self.board else (x + dx, y + dy)
            return self.states_at([cell])[0] if cell else outside

        return state

    def _unrolled(self, area: Rect) -> States:
        """The cells of an area, in which a torus comes round as often as need be."""
        if not self.board or self.board.edges != "torus":
            return self.raster(area)
        (columns, across), (rows, down) = (
            _loop(area.x, area.width, self.board.width),
            _loop(area.y, area.height, self.board.height),
        )
        parts = [[self.raster(Rect(x, y, w, h)) for x, w in columns] for y, h in rows]
        return np.block(parts)[np.ix_(down, across)]

    def document(self) -> Document:
        with self.lock, defer_forks():
            comments = tuple(settings.as_comments(self.comments))
            return Document(self.pattern, self.rule, self.board, self.generation, comments)

    def describe(self) -> str:
        """Such as `5 cells alive, rule B3/S23, 12x7 torus`."""
        population, board = self.population, self.board
        cells = "1 cell" if population == 1 else f"{population} cells"
        return f"{cells} alive, rule {self.rule}, {describe_board(board)}"

    def copy(self) -> Simulation:
        return Simulation(self.document(), **self.options)

    def step(
        self,
        generations: int = 1,
        timeout: float | None = None,
        take_counts: Callable[[Counts], None] | None = None,
    ) -> Simulation:
        """`take_counts` is given the counts of every generation that is made, some at a time."""
        with self.lock:
            as_integer(self.generation + generations, "the generation")
            if generations:
                with defer_forks():
                    stepper = self._cells()
                stepper.step(generations, timeout, take_counts)
        return self

    def start_engine(self) -> None:
        """Find out now, and not at the first step, if the engine cannot take the cells."""
        with self.lock:
            self._stepper.step(0, None)

    def random_cells(self, soup: Soup, make: Callable[[Soup], Pattern] = Soup.pattern) -> Pattern:
        """A soup on the board, which is left to `make` if no engine has a better way."""
        made = engines_soup(soup, self._stepper.choice, self._stepper.setup)
        return make(soup) if made is None else made

    def set_state(self, cell: Pair, state: int) -> None:
        """The cell must be on the board, and the state one of the rule's."""
        with self.lock:
            self._edits[cell] = state

    def paste(self, pattern: Pattern, mode: str) -> None:
        """The pattern must suit the rule and the board, unless it is to be erased."""
        with self.lock:
            if (edits := self._as_edits(pattern, mode)) is None:
                self.set_cells(PASTE_MODES[mode](self.pattern, pattern))
            else:
                self._edits.update(edits)

    def _as_edits(self, pattern: Pattern, mode: str) -> dict[Pair, int] | None:
        """What a small paste does to single cells."""
        if mode == "erase" and self.board and pattern.bounds:
            pattern = pattern.crop(stretched(pattern.bounds, self.board))
        if not pattern.bounds:
            return {}
        x, y, width, height = pattern.bounds
        if not (small := sorted_cells_of(pattern)) or (
            mode == "copy" and width * height > _MOST_EDITS
        ):
            return None
        cells, states = small.positions(x, y), small.states.tolist()
        if mode == "erase":
            return dict.fromkeys(cells, 0)
        if mode == "xor":
            states = [
                new * (not old) for new, old in zip(states, self.states_at(cells), strict=True)
            ]
        cleared = product(range(x, x + width), range(y, y + height)) if mode == "copy" else ()
        return dict.fromkeys(cleared, 0) | dict(zip(cells, states, strict=True))

    def set_cells(self, pattern: Pattern, generation: int | None = None) -> None:
        """Replace the cells, and perhaps the generation, keeping what the engine has learnt."""
        settings.require_fit(pattern, self.rule, self.board)
        with self.lock, defer_forks():
            self._edits.clear()
            self._stepper.replace(pattern, self.generation if generation is None else generation)
            if self.journal:
                self.journal.add(self.generation, pattern)

    def take_journal(self) -> Journal:
        """What has been set since the last call, which starts the record if it is the first."""
        with self.lock, defer_forks():
            self._cells()
            journal, self.journal = self.journal or Journal(), Journal()
            return journal

    def adopt(self, document: Document) -> None:
        """Become what the document says, or refuse and stay as it was."""
        with self.lock, defer_forks():
            if (self.rule, self.board) == (document.rule, document.board):
                self.set_cells(document.pattern, document.generation)
            else:
                options, kind = self.options, engine_named(self._stepper.choice)
                if kind and kind.refusal(EngineSetup(document.rule, document.board)):
                    options["engine"] = AUTO
                self._stepper = _stepper_for(document, **options)
                self._edits.clear()
            self.comments = list(document.comments)


def _loop(start: int, length: int, side: int) -> tuple[list[Pair], list[int]]:
    """Along one axis of a torus: the start and length of each stretch to read, and where each
    place of a line then lies in them.
    """
    if not side:
        return [(start, length)], list(range(length))
    start, read = start % side, min(length, side)
    stretches = [(start, min(read, side - start)), (0, start + read - side)]
    return [each for each in stretches if each[1] > 0], [n % side for n in range(length)]


def _stepper_for(
    document: Document, engine: str, threads: int | None, memory: int | str | None
) -> Stepper:
    setup = settings.engine_setup(document, threads, memory)
    stepper = Stepper(document.pattern, document.generation, setup, engine)
    settings.require_fit(document.pattern, document.rule, document.board)
    return stepper
