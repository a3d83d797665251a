"""World, the mutable object that users step, edit and save.

A World checks its arguments and leaves the work to its Simulation.
"""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from conwaylab import pickling
from conwaylab.core.b0_emulation import from_saved_form, to_saved_form, with_true_cells
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Edges, as_edges, parse_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.core.operations.conversions import rectangle
from conwaylab.core.operations.patterns import live_population
from conwaylab.core.pattern import Pattern, as_pattern, cells_for_rule, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.validation import arrays
from conwaylab.core.validation.arrays import as_cell
from conwaylab.core.validation.numbers import as_integer, as_length
from conwaylab.rules.registry import RuleLike, parse_rule_and_board
from conwaylab.system.files import StrPath
from conwaylab.world import settings
from conwaylab.world.frames import Frame, small_board_area
from conwaylab.world.saving import bare_document, save_document, write_to_open_file
from conwaylab.world.settings import Pair
from conwaylab.world.simulation import PASTE_MODES, Simulation
from conwaylab.world.sources import (
    Cells,
    are_cells,
    cells_to_paste,
    document_of_cells,
    warn_if_rule_has_no_room,
)
from conwaylab.world.statistics import Statistics


class World:
    """A World is a pattern that you can step, edit and save, with its rule, board and generation.

        world = World([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)], size=(12, 7), edges="torus")
        world.step(10)
        world[3, 4] = 1
        print(world)

    x runs to the right and y runs down, and a board's top left cell is (0, 0). A World with no
    board is on the *open plane*, which has no edges. To make a World from a file or from a
    pattern's name, use `load`.

    - `cells` is a Pattern or (x, y) tuples, which keep their positions. It may instead be a [row,
      column] array of states, which also gives the world a board of that size, or a Frame, which
      gives it the rule, board and generation of that moment.
    - `rule` is a rule such as "B36/S23", or a function from a 3×3 array to its middle cell's next
      state. The default is the Pattern's own rule, or else Conway's Life, "B3/S23".
    - `size` is the board's (width, height).
    - `edges` is "dead", "torus", "klein", "cross" or "sphere", or "open" for the open plane. A
      board has dead edges by default, which means that the cells outside it stay dead.
    - `generation` is the number of the starting generation, and `comments` are lines of text to
      save with the world.
    - `engine` is the stepping algorithm: "auto", "grid", "tiles", "hashlife", "streamlife", "range"
      or "gpu". That never changes the cells, but not every engine takes every rule and board.
    - `threads` and `memory` are upper limits for the engine. `memory` is a number of bytes, or text
      such as "2G".

    `world[x, y]` gets or sets a cell's state, in which 0 is dead. `len`, `in` and iteration work on
    the positions of the live cells. A World may be pickled, and shared between threads.
    """

    def __init__(
        self,
        cells: Cells | None = None,
        rule: RuleLike | None = None,
        *,
        size: Pair | None = None,
        edges: Edges | None = None,
        generation: int | None = None,
        comments: Iterable[str] = (),
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        if isinstance(cells, str | bytes | World):
            raise LifeError("World takes a Pattern or an array: for a name or text, use load()")
        document = document_of_cells(Pattern() if cells is None else cells, rule, size, edges)
        if generation is not None:
            document = replace(document, generation=as_integer(generation, "generation", 0))
        document = replace(document, comments=tuple(settings.as_comments(comments)))
        self._simulation = Simulation(document, engine, threads, memory)
        warn_if_rule_has_no_room(document)

    @staticmethod
    def random(
        size: Pair,
        density: float | str = 0.5,
        seed: int | None = None,
        *,
        region: Pair | None = None,
        rule: RuleLike = "B3/S23",
        edges: Edges | None = None,
        **options: Any,
    ) -> World:
        """Return a World of size (width, height), in which each cell is alive at random.

        `density` is the chance that a cell is alive, as a number or as text such as "1/3" or "37%".
        The same `seed` gives the same cells on every machine. If there is none, one is chosen, and
        either way it is recorded in `comments`. `region` is a (width, height) that limits the
        random cells to the centre of the board. The other arguments are those of `World`.
        """
        is_open = as_edges(edges) == "open"
        world = World(None, rule, size=None if is_open else size, edges=edges, **options)
        seed = settings.random_seed() if seed is None else seed
        region = size if region is None else region
        soup = settings.centred_soup(region, density, seed, world._simulation.board)
        world.pattern = world._simulation.random_cells(soup)
        world.comments.append(settings.random_comment(density, seed))
        return world

    @property
    def rule(self) -> str:
        """The rule in its standard notation, such as "B3/S23"."""
        return self._simulation.rule.public_name

    @property
    def board(self) -> str | None:
        """The board in Golly's notation, such as "T12,7" for a torus, or None on the open plane."""
        return str(board) if (board := self._simulation.board) else None

    @property
    def size(self) -> Pair | None:
        """The board's (width, height), or None on the open plane. A side of 0 is infinite."""
        return (board.width, board.height) if (board := self._simulation.board) else None

    @property
    def edges(self) -> Edges:
        """The kind of edges: "dead", "torus", "klein", "cross", "sphere" or "open"."""
        return board.edges if (board := self._simulation.board) else "open"

    @property
    def engine(self) -> str:
        """The name of the engine that made the last step, such as "hashlife"."""
        return self._simulation.engine_name

    @property
    def generation(self) -> int:
        """The number of the current generation."""
        return self._simulation.generation

    @property
    def population(self) -> int:
        """The number of cells in any state but 0.

        Under a rule with markings, such as LifeHistory, the marked dead cells are not counted.
        """
        return self._simulation.population

    @property
    def bounds(self) -> Rect | None:
        """The (x, y, width, height) of the cells in any state but 0, or None if there are none."""
        return self._simulation.bounds

    @property
    def pattern(self) -> Pattern:
        """The current cells as an immutable Pattern, which remembers the world's rule.

        Assigning a Pattern or an array replaces the cells, and keeps the rule, the board and the
        generation.
        """
        simulation = self._simulation
        with simulation.lock:
            return with_tag(simulation.pattern, RuleTag.of(simulation.rule, simulation.generation))

    @pattern.setter
    def pattern(self, pattern: Cells) -> None:
        rule = self._simulation.rule
        self._simulation.set_cells(cells_for_rule(as_pattern(pattern, rule), rule))

    @property
    def comments(self) -> list[str]:
        """The lines of text that are saved with the world. You may change or replace the list."""
        return self._simulation.comments

    @comments.setter
    def comments(self, comments: list[str]) -> None:
        # A list is not copied, so the caller's later changes to it still take effect.
        lines = settings.as_comments(comments)
        self._simulation.comments = comments if isinstance(comments, list) else lines

    def step(self, generations: int = 1, *, timeout: float | None = None) -> World:
        """Advance the world by some generations, and return the same world.

        If `timeout` seconds pass or you press Ctrl-C, the world stops early at a whole generation.
        Read `generation` to see how far it got.
        """
        count = as_integer(generations, "generations", 0)
        self._simulation.step(count, settings.as_timeout(timeout))
        return self

    def run(self, generations: int, every: int = 1) -> Iterator[Frame]:
        """Return an iterator of Frames, which advances the world as you iterate over it.

        There is a Frame for the current generation, for every `every`th generation after it, and
        for the last of the `generations`:

            populations = [frame.population for frame in world.run(100, every=10)]
        """
        count = as_integer(generations, "generations", 0)
        every = as_integer(every, "every", 1)
        # This method is not a generator itself, so that bad arguments are reported at once.
        steps = (min(every, count - done) for done in range(0, count, every))
        return (self._step_to_frame(step) for step in chain([0], steps))

    def _step_to_frame(self, generations: int) -> Frame:
        simulation = self._simulation
        with simulation.lock:
            cells = simulation.step(generations).pattern
            generation, rule, board = simulation.generation, simulation.rule, simulation.board
        tagged = with_tag(cells, RuleTag.of(rule, generation))
        return Frame(generation, live_population(cells, rule), tagged, board)

    def stats(self, generations: int, every: int = 1) -> list[dict[str, int]]:
        """Advance the world, and return a dict of counts for each generation that `run` yields.

        The keys are "generation", "population", "births" and "deaths". The births and deaths are
        those of that one generation, and are 0 in the first dict.
        """
        count = as_integer(generations, "generations", 0)
        every = as_integer(every, "every", 1)
        with self._simulation.lock:
            statistics = Statistics(self._simulation, count, every)
            statistics.step(count)
        return statistics.rows

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """Return the cells' states as a new uint8 array, which is indexed by [row, column].

        The array covers `window`, which is (x, y, width, height). The default is the whole board,
        or `bounds` on the open plane.
        """
        with self._simulation.lock:
            if window is None and (area := small_board_area(self._simulation.board)):
                return self._simulation.raster(area)
            return self.raster(self._simulation.extent if window is None else window)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return arrays.array_protocol_result(self.to_numpy(), dtype, copy)

    def text(self, symbols: str | None = None, style: str = "ascii") -> str:
        """Return a drawing of the whole board as text, or of `bounds` on the open plane.

        `symbols` has a character for dead cells and one for live cells, as in ".#". It may have a
        third for dying cells, or one for each of the rule's states. `style` is "ascii", "circles",
        "boxed", "blocks" or "braille". Unlike `print(world)`, this never scales the drawing down.
        """
        from conwaylab.render.text import draw_world, require_style

        require_style(style)
        with self._simulation.lock:
            return draw_world(self._simulation, style, None, symbols)[0]

    def __str__(self) -> str:
        from conwaylab.render.text import draw_for_print

        with self._simulation.lock:
            return draw_for_print(self._simulation) or repr(self)

    def raster(self, window: tuple[int, int, int, int], zoom: int = 0) -> States:
        """Return a zoomed-out picture as a uint8 array, with a pixel for each square of cells.

        The squares are 2**zoom cells on a side, and `window` is (x, y, width, height) counted in
        squares. At zoom 0, a pixel is a cell's state. At any higher zoom, a pixel is 1 if its
        square has a cell in any state but 0.
        """
        return self._simulation.raster(*arrays.as_raster_arguments(window, zoom))

    def __getitem__(self, cell: Pair) -> int:
        """Return the state of the cell at (x, y), which is 0 if the cell is dead."""
        return self._simulation.states_at([self._cell_on_board(cell)])[0]

    def __contains__(self, cell: Pair) -> bool:
        """Return whether there is a live cell at (x, y)."""
        x, y = as_cell(cell)
        board = self._simulation.board
        if board and not board.contains_cell(x, y):
            return False
        (state,) = self._simulation.states_at([(x, y)])
        rule = self._simulation.rule
        return rule.is_live(state) if rule.has_markings else state != 0

    def __iter__(self) -> Iterator[Pair]:
        """Iterate over the (x, y) of each cell that is alive now, in reading order."""
        return iter(self.pattern)

    def __len__(self) -> int:
        return as_length(self.population)

    def __bool__(self) -> bool:
        """Return True, even for a world with no cells, so that `world or default` keeps it."""
        return True

    def __setitem__(self, cell: Pair, state: int) -> None:
        """Set the state of the cell at (x, y). In Life, 0 is dead and 1 is alive."""
        if isinstance(state, np.bool_):  # Unlike Python's bool, this is not an integer.
            state = int(state)
        state = as_integer(state, "a cell's state", 0)
        arrays.require_state(state, self._simulation.rule)
        with self._simulation.lock:
            self._simulation.set_state(self._cell_on_board(cell), state)

    def _cell_on_board(self, cell: Pair) -> Pair:
        """Return a user's (x, y) as ints, or raise a LifeError if it is not on the board."""
        x, y = as_cell(cell)
        board = self._simulation.board
        if board and not board.contains_cell(x, y):
            raise LifeError(f"cell ({x}, {y}) is not on the {board.describe()}")
        return x, y

    def neighbors(self, x: int, y: int) -> int:
        """Return how many live neighbours the cell at (x, y) has.

        Neighbours across joined edges are counted. Dying cells, as in a Generations rule, are not.
        """
        with self._simulation.lock:
            return self._simulation.live_neighbours(*self._cell_on_board((x, y)))

    def paste(self, pattern: Cells, at: Pair | None = None, mode: str = "or") -> World:
        """Add the cells of a Pattern or an array to the world, and return the same world.

        The top left corner of the pattern's bounds, or of the whole array, goes to `at`, which is
        an (x, y). By default the cells keep their own positions. `mode` says what happens to the
        cells that are there:

        - "or" sets the pattern's cells, and leaves all others alone.
        - "xor" toggles the pattern's cells.
        - "erase" clears the pattern's cells.
        - "copy" clears all within the pattern's bounds or the array, and then sets its cells.
        """
        if not isinstance(mode, str) or mode not in PASTE_MODES:
            raise LifeError(f"unknown paste mode {quoted(mode)}: use {', '.join(PASTE_MODES)}")
        rule = self._simulation.rule
        cells, array_area = cells_to_paste(pattern, at, rule, checks_states=mode != "erase")
        with self._simulation.lock:
            if mode != "erase":
                settings.require_fit(cells, rule, self._simulation.board)
            if mode == "copy" and array_area:
                self._simulation.paste(rectangle(array_area), "erase")
            self._simulation.paste(cells, mode)
        return self

    def copy(self) -> World:
        """Return an independent World with the same cells, generation, comments and settings."""
        return world_of(self._simulation.document(), **self._simulation.options)

    def save(
        self, path: StrPath | IO[Any], format: str | None = None, *, cell_size: int | None = None
    ) -> None:
        """Write the world to a file, in the format that its suffix names, such as .rle or .png.

        `format` is a name such as "rle", and overrides the suffix. `cell_size` is a cell's side in
        pixels, for pictures. A name that ends in .gz is compressed, and .html gives a web page that
        plays the world. If the format cannot hold something, a LifeWarning says so.

        An existing file is replaced only once the new one is complete. `path` may instead be an
        open file, which gets RLE unless `format` or the file's name says otherwise.
        """
        save: Any = write_to_open_file if hasattr(path, "write") else save_document
        for notice in save(self._simulation.document(), path, format, cell_size):
            warnings.warn(notice, LifeWarning, stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        document = to_saved_form(self._simulation.document())
        options = self._simulation.options
        options["board"] = str(document.board) if document.board else None
        options |= {"generation": document.generation, "comments": document.comments}
        return pickling.load, ("world", document.pattern, document.rule, options)

    def __repr__(self) -> str:
        return f"<World at generation {self.generation}: {self._simulation.describe()}>"

    def _repr_png_(self) -> bytes:
        from conwaylab.render.image import thumbnail_png

        simulation = self._simulation
        return thumbnail_png(simulation.pattern, simulation.rule, simulation.board)


def dumps(source: World | Cells, format: str = "rle") -> str:
    """Return a World, a Pattern or an array as the text that `World.save` would write to a file.

    `format` is any format that is text, such as "rle" or "mc". Cells that have no rule are written
    as Life, and an array as a board of its size. If the format cannot hold something, a LifeWarning
    says so.
    """
    if not are_cells(source):
        raise LifeError(f"dumps takes a World, a Pattern or an array, not {type(source).__name__}")
    document = source._simulation.document() if isinstance(source, World) else bare_document(source)
    text = io.StringIO()
    for notice in write_to_open_file(document, text, format):
        warnings.warn(notice, LifeWarning, stacklevel=2)
    return text.getvalue()


def simulation_of(world: World) -> Simulation:
    """Return a World's Simulation. This is how the package's other layers reach it."""
    return world._simulation


def world_of(document: Document, **options: Any) -> World:
    """Return a World made from a document. `options` may give `engine`, `threads` and `memory`."""
    world = World.__new__(World)
    world._simulation = Simulation(with_true_cells(document), **options)
    return world


def unpickle(pattern: Pattern, rule: str | Rule, options: dict[str, Any]) -> World:
    """Rebuild a pickled World. Old pickles name this function, so it cannot move.

    In version 1, `rule` is a name with the board as its suffix. In version 2, it is a Rule, and the
    board is in `options`. Under a B0 rule, the cells are stored as in an RLE file.
    """
    parsed, board = parse_rule_and_board(rule)
    options = dict(options)
    if suffix := options.pop("board", None):
        board = parse_board(suffix)
    document = Document(pattern, parsed, board, options.pop("generation"), options.pop("comments"))
    return world_of(from_saved_form(document), **options)
