"""Universe, which holds a layer's cells in Golly's coordinates, and is quick for small calls.

A search makes millions of runs of small patterns, and the `auto` engine would spend longer on
choosing an engine than such a run takes. So a new, small pattern on the open plane goes straight to
the tile engine. If a run takes that too long, the cells move on to HashLife, whose cache lasts from
one pattern to the next, and if it takes that too long as well, to `auto`. Each has a Simulation.

Scripts also read whole areas a cell at a time. So once a *block* of 32×32 cells has been read a few
times, all of its states are fetched together and kept until the cells next change.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from conwaylab.compiler.cpu.kernels import repays_compiling
from conwaylab.core.b0_emulation import with_golly_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, clip_to_board, golly_corner
from conwaylab.core.document import Document
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError
from conwaylab.core.operations.conversions import cell_columns, sorted_cells_of
from conwaylab.core.operations.patterns import shift_by, with_states
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.storage.cell_list import MAX_CELLS
from conwaylab.core.validation.arrays import require_state
from conwaylab.engines import tiles
from conwaylab.engines.registry import AUTO
from conwaylab.world.simulation import Simulation

NO_CELLS = Pattern()

# This has the engines that come before `auto`, in order, with the time that each gets for one run.
_SECONDS_BY_ENGINE = {"tiles": 0.01, "hashlife": 0.25}
_NEXT_ENGINE = {"tiles": "hashlife", "hashlife": AUTO}
_MAX_TILES_GENERATIONS = 1 << 16  # The tile engine would rarely finish a longer run in its time.
_ENGINE_BYTES = 256 << 20  # This limits the memory of those two, which `auto` must share.
_SECONDS_LOST_BY_AUTO = 0.0005  # in a short run of a new pattern
_BLOCK_BITS = 5
_BLOCK_SIDE = 1 << _BLOCK_BITS
_IN_BLOCK = _BLOCK_SIDE - 1
_READS_BEFORE_FETCHING = 24
_MAX_BLOCKS = 1 << 15
# An area of a large pattern is read a cell at a time up to the first size, and as a raster up to
# the second. Either is quicker than a snapshot of all the cells.
_MAX_SINGLE_READS = 100
_MAX_RASTER_CELLS = 1 << 16


class Universe:
    """A Universe is a pattern with its rule, board and generation, as a Golly script sees it.

    Under a B0 rule, the cells are those that Golly stores: see `core.b0_emulation`. `revision`
    increases with every change.
    """

    def __init__(self, document: Document) -> None:
        self.revision = 0
        self._population: int | None = None
        self._was_large = False  # This was so when the cells were last counted, which takes time.
        self._blocks: dict[tuple[int, int], bytearray] = {}
        self._block_reads: Counter[tuple[int, int]] = Counter()
        self._use_new_simulation(_as_golly_stores(document))

    def _use_new_simulation(self, document: Document) -> None:
        self._simulation = Simulation(document)
        self._engine = AUTO  # This is the engine of the Simulation that has the cells.
        self._simulations = {AUTO: self._simulation}
        self.rule: Rule = document.rule
        self.board: Board | None = document.board
        self._left, self._top = golly_corner(self.board)
        self._is_new_pattern = True  # The cells have been replaced since the last run.

    def _note_change(self) -> None:
        self.revision += 1
        self._population = None
        if self._block_reads:
            self._blocks.clear()
            self._block_reads.clear()

    # The whole pattern

    def document(self) -> Document:
        """Return the cells as Golly stores them, but in our coordinates."""
        return Document(self._simulation.pattern, self.rule, self.board, self.generation)

    def load(self, document: Document) -> None:
        """Take on a document's cells, rule, board and generation."""
        document = _as_golly_stores(document)
        self._note_change()
        if (document.rule, document.board) == (self.rule, self.board):
            self._simulation.set_cells(document.pattern, document.generation)
            self._is_new_pattern = True
        else:
            self._use_new_simulation(document)

    @property
    def generation(self) -> int:
        return self._simulation.generation

    @property
    def pattern(self) -> Pattern:
        return shift_by(self._simulation.pattern, self._left, self._top)

    def replace_cells(self, pattern: Pattern, generation: int | None = None) -> None:
        """Replace the cells, and the generation if one is given. The cells must fit the board."""
        self._note_change()
        self._simulation.set_cells(shift_by(pattern, -self._left, -self._top), generation)
        self._is_new_pattern = True

    @property
    def population(self) -> int:
        """The number of cells in any state but 0. Unlike a World's, it includes marked cells."""
        if self._population is None:
            self._population = self._simulation.cell_count
            self._was_large = self._population > MAX_CELLS
        return self._population

    @property
    def bounds(self) -> Rect | None:
        if self.population <= MAX_CELLS:
            return self.pattern.bounds  # The script is likely to ask for these cells next.
        bounds = self._simulation.bounds
        return bounds.shift(self._left, self._top) if bounds else None

    def cells_in(self, area: Rect) -> Pattern:
        """Return the cells in an area, which must be on the board."""
        if self._was_large and area.width * area.height <= _MAX_SINGLE_READS:
            cells = product(range(area.x, area.x + area.width), range(area.y, area.y + area.height))
            live = {cell: state for cell in cells if (state := self.state_at(*cell))}
            return with_states(NO_CELLS, live) if live else NO_CELLS
        if area.width * area.height > _MAX_RASTER_CELLS or self.population <= MAX_CELLS:
            pattern = self.pattern
            return pattern if area == pattern.bounds else pattern.crop(area)
        states = self._simulation.raster(area.shift(-self._left, -self._top))
        return shift_by(Pattern.from_numpy(states), area.x, area.y)

    def replace_area(self, area: Rect, cells: Pattern) -> None:
        """Put some cells in place of those in an area. Both must be on the board."""
        old = self.cells_in(area)
        if old.population + cells.population > MAX_CELLS or self.population <= MAX_CELLS:
            self.replace_cells(self.pattern - old | cells)
            return
        # A small edit to a large pattern is made in place, which spares the engine a reload.
        old_xs, old_ys, _ = (column.tolist() for column in cell_columns(old))
        self.set_states(old_xs, old_ys, [0] * len(old_xs))
        self.set_states(*(column.tolist() for column in cell_columns(cells)))

    # The board's edges

    def clip(self, area: Rect) -> Rect | None:
        """Return the part of an area that lies on the board, or None if no part does."""
        part = clip_to_board(area.shift(-self._left, -self._top), self.board)
        return part.shift(self._left, self._top) if part else None

    def require_on_board(self, area: Rect) -> None:
        """Raise a LifeError unless the whole area lies on the board."""
        if self.board and self.clip(area) != area:
            is_cell = area.width == area.height == 1
            place = f"cell ({area.x}, {area.y})" if is_cell else f"the rectangle {list(area)}"
            raise LifeError(
                f"{place} is not on the {self.board.describe()}, "
                f"whose top left cell is ({self._left}, {self._top}) in Golly's coordinates"
            )

    # Single cells

    def _cell_on_board(self, board: Board, x: int, y: int) -> tuple[int, int]:
        """Return a cell in our coordinates, or raise a LifeError if it is not on the board."""
        column, row = x - self._left, y - self._top
        if not board.contains_cell(column, row):
            self.require_on_board(Rect(x, y, 1, 1))
        return column, row

    def state_at(self, x: int, y: int) -> int:
        if self.board:
            x, y = self._cell_on_board(self.board, x, y)
        key = x >> _BLOCK_BITS, y >> _BLOCK_BITS
        if (block := self._blocks.get(key)) is None:
            self._block_reads[key] += 1
            if self._block_reads[key] <= _READS_BEFORE_FETCHING:
                return self._simulation.states_at([(x, y)])[0]
            block = self._fetch_block(*key)
        return block[(y & _IN_BLOCK) << _BLOCK_BITS | x & _IN_BLOCK]

    def _fetch_block(self, column: int, row: int) -> bytearray:
        if len(self._blocks) >= _MAX_BLOCKS:
            self._blocks.clear()
        area = Rect(column, row, 1, 1).zoom_in(_BLOCK_BITS)
        block = self._blocks[column, row] = bytearray(self._simulation.raster(area).tobytes())
        return block

    def set_state(self, x: int, y: int, state: int) -> None:
        if not 0 <= state < self.rule.states:
            self.require_states(state, state)
        if self.board:
            x, y = self._cell_on_board(self.board, x, y)
        self.revision += 1
        self._population = None
        self._simulation.set_state((x, y), state)
        if self._blocks and (block := self._blocks.get((x >> _BLOCK_BITS, y >> _BLOCK_BITS))):
            block[(y & _IN_BLOCK) << _BLOCK_BITS | x & _IN_BLOCK] = state

    def set_states(self, xs: list[int], ys: list[int], states: list[int]) -> None:
        """Set many cells in turn. If any is off the board or in a bad state, none is set."""
        if not xs:
            return
        self.require_states(min(states), max(states))
        cells: Iterable[tuple[int, int]] = zip(xs, ys, strict=True)
        if self.board:
            left, top = min(xs), min(ys)
            self.require_on_board(Rect(left, top, max(xs) - left + 1, max(ys) - top + 1))
            cells = ((x - self._left, y - self._top) for x, y in cells)
        self._note_change()
        self._simulation.set_states(zip(cells, states, strict=True))

    def require_states(self, lowest: int, highest: int) -> None:
        """Raise a LifeError unless the rule has every state in this range."""
        if lowest < 0:
            raise LifeError(f"a cell's state cannot be {lowest}")
        require_state(highest, self.rule)

    # Stepping

    def run(self, generations: int) -> None:
        """Advance the cells. After Ctrl-C or an error, they are at some whole generation."""
        goal = self.generation + generations
        self._note_change()
        if self._is_new_pattern:
            self._move_cells_to(self._first_engine())
            self._is_new_pattern = False
        if self._engine == "tiles" and generations > _MAX_TILES_GENERATIONS:
            self._move_cells_to(_NEXT_ENGINE["tiles"])
        while self._engine != AUTO:
            try:
                self._simulation.step(goal - self.generation, _SECONDS_BY_ENGINE[self._engine])
            except ENGINE_FALLBACK_ERRORS:
                self._move_cells_to(AUTO)
                break
            if self.generation == goal:
                return
            self._move_cells_to(_NEXT_ENGINE[self._engine])
        self._simulation.step(goal - self.generation)

    def _first_engine(self) -> str:
        """Return the engine on which a new pattern starts."""
        if self.board or not self.rule.logic or not sorted_cells_of(self._simulation.pattern):
            return AUTO
        has_kernel = "tiles" in self._simulations
        if has_kernel or repays_compiling(_SECONDS_LOST_BY_AUTO, tiles.KERNEL, self.rule):
            return "tiles"
        return AUTO

    def _move_cells_to(self, engine: str) -> None:
        if engine == self._engine:
            return
        if simulation := self._simulations.get(engine):
            simulation.set_cells(self._simulation.pattern, self.generation)
        else:
            simulation = Simulation(self.document(), engine, memory=_ENGINE_BYTES)
        self._engine, self._simulation, self._simulations[engine] = engine, simulation, simulation


def _as_golly_stores(document: Document) -> Document:
    """Return the document with Golly's form of a B0 rule, in which no edge needs special care."""
    if document.board and document.board.emulates_b0:
        document = replace(document, board=replace(document.board, emulates_b0=False))
    return with_golly_cells(document)
