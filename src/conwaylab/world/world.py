"""World: the mutable object that users step, edit and save."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab import pickling
from conwaylab.core.b0 import as_opened, as_saved, with_true_cells
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, as_edges, parse_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern, as_pattern, cells_for_rule, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.validation.arrays import (
    are_positions,
    array_protocol_result,
    as_cell,
    as_raster_arguments,
    as_states,
)
from conwaylab.core.validation.numbers import as_integer, as_integer_pair, as_length
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.system.files import StrPath
from conwaylab.world import settings
from conwaylab.world.frames import Frame
from conwaylab.world.saving import bare_document, save_document, write_to
from conwaylab.world.settings import Pair
from conwaylab.world.simulation import PASTE_MODES, Simulation
from conwaylab.world.statistics import Statistics

Cells = Pattern | Iterable[Pair] | ArrayLike


class World:
    """A pattern with its rule, board, generation and comments.

    `cells` is a Pattern or (x, y) tuples, which keep their positions, or a [row, column] array,
    which is a board of its own size. `rule` is by default the Pattern's own, or else B3/S23.
    `size` is (width, height), and alone means dead edges. `edges` is dead,
    torus, klein, cross, sphere or open. `engine` is auto, grid, tiles, hashlife, range or
    gpu, and `memory` is in bytes or like "2G".
    """

    def __init__(
        self,
        cells: Cells | None = None,
        rule: str | Rule | None = None,
        *,
        size: Pair | None = None,
        edges: str | None = None,
        generation: int | None = None,
        comments: Iterable[str] = (),
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        pattern, own_board = _pattern_and_board(cells)
        document = settings.document_of_pattern(pattern, rule, size, edges, own_board)
        if generation is not None:
            document = replace(document, generation=as_integer(generation, "generation", 0))
        document = replace(document, comments=tuple(settings.as_comments(comments)))
        self._simulation = Simulation(document, engine, threads, memory)

    @staticmethod
    def random(
        size: Pair,
        density: float | str = 0.5,
        seed: int | None = None,
        *,
        region: Pair | None = None,
        rule: str | Rule = "B3/S23",
        edges: str | None = None,
        **options: Any,
    ) -> World:
        """A board, or a centred `region` of it, in which each cell is alive with chance `density`.

        A seed gives the same cells on every machine. `options` are passed on to World.
        """
        is_open = as_edges(edges) == "open"
        world = World(None, rule, size=None if is_open else size, edges=edges, **options)
        seed = settings.random_seed() if seed is None else seed
        area, simulation = size if region is None else region, world._simulation
        soup = settings.centred_soup(area, density, seed, simulation.board)
        world.pattern = simulation.random_cells(soup)
        world.comments.append(settings.random_comment(density, seed))
        return world

    @property
    def rule(self) -> str:
        """The rule in its canonical spelling, such as "B3/S23"."""
        return self._simulation.rule.public_name

    @property
    def board(self) -> str | None:
        """The board as Golly's suffix, such as "T12,7", or None on the open plane."""
        return str(board) if (board := self._simulation.board) else None

    @property
    def size(self) -> Pair | None:
        """The board's (width, height), in which 0 is infinite, or None on the open plane."""
        return (board.width, board.height) if (board := self._simulation.board) else None

    @property
    def edges(self) -> str:
        return board.edges if (board := self._simulation.board) else "open"

    @property
    def engine(self) -> str:
        """The engine that made the last step."""
        return self._simulation.engine_name

    @property
    def generation(self) -> int:
        return self._simulation.generation

    @property
    def population(self) -> int:
        """The number of cells in any state but 0, less the dead ones that are only marked."""
        return self._simulation.population

    @property
    def bounds(self) -> Rect | None:
        """(x, y, width, height) of the cells in any state but 0, or None if there are none."""
        return self._simulation.bounds

    @property
    def pattern(self) -> Pattern:
        """The cells as they are now, with the rule. Assigning to it replaces only the cells."""
        with (simulation := self._simulation).lock:
            return with_tag(simulation.pattern, RuleTag.of(simulation.rule, simulation.generation))

    @pattern.setter
    def pattern(self, pattern: Pattern) -> None:
        self._simulation.set_cells(cells_for_rule(as_pattern(pattern), self._simulation.rule))

    @property
    def comments(self) -> list[str]:
        """The lines that are saved with the world. The list can be changed or replaced."""
        return self._simulation.comments

    @comments.setter
    def comments(self, comments: list[str]) -> None:
        # A list stays the caller's own, so that changing it later still counts.
        lines = settings.as_comments(comments)
        self._simulation.comments = comments if isinstance(comments, list) else lines

    def step(self, generations: int = 1, *, timeout: float | None = None) -> World:
        """Advance in place, and return the world.

        After `timeout` seconds or Ctrl-C it stops at a whole generation, which `generation` tells.
        """
        count = as_integer(generations, "generations", 0)
        self._simulation.step(count, settings.as_timeout(timeout))
        return self

    def run(self, generations: int, every: int = 1) -> Iterator[Frame]:
        """Advance in place as it is iterated, with a frame for the start, for each `every`th
        generation after it, and for the last.
        """
        count, every = as_integer(generations, "generations", 0), as_integer(every, "every", 1)

        def frames() -> Iterator[Frame]:
            yield self._frame(0)
            for done in range(0, count, every):
                yield self._frame(min(every, count - done))

        return frames()

    def _frame(self, generations: int) -> Frame:
        with (simulation := self._simulation).lock:
            simulation.step(generations)
            cells = self.pattern
            return Frame(simulation.generation, simulation.population, cells, simulation.board)

    def stats(self, generations: int, every: int = 1) -> list[dict[str, int]]:
        """Advance in place, with a record for each generation that `run` would give a frame for.

        Its keys are generation, population, and the births and deaths of that one generation.
        """
        count, every = as_integer(generations, "generations", 0), as_integer(every, "every", 1)
        with self._simulation.lock:
            statistics = Statistics(self._simulation, count, every)
            statistics.step(count)
        return statistics.rows

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """A uint8 [row, column] array of (x, y, width, height), or of the board, or the bounds."""
        with self._simulation.lock:
            return self.raster(self._simulation.extent if window is None else window)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return array_protocol_result(self.to_numpy(), dtype, copy)

    def text(self, symbols: str | None = None, style: str = "ascii") -> str:
        """The board, or else the bounds, as lines of text with every cell.

        `symbols` has a character for dead and one for live cells, as in ".#", and perhaps a third
        for dying ones, or else one for each state. The other styles are circles, boxed, blocks and
        braille.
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
        """As `Pattern.raster`."""
        return self._simulation.raster(*as_raster_arguments(window, zoom))

    def __getitem__(self, cell: Pair) -> int:
        return self._simulation.states_at([self._place(cell)])[0]

    def __contains__(self, cell: Pair) -> bool:
        (x, y), board = as_cell(cell), self._simulation.board
        if board and not board.has(x, y):
            return False
        (state,), rule = self._simulation.states_at([(x, y)]), self._simulation.rule
        return rule.is_live(state) if rule.has_markings else bool(state)

    def __iter__(self) -> Iterator[Pair]:
        """The (x, y) of each live cell as they are now, in reading order."""
        return iter(self.pattern)

    def __len__(self) -> int:
        return as_length(self.population)

    def __bool__(self) -> bool:
        """A world is true even with no cells, so that `world or default` keeps it."""
        return True

    def __setitem__(self, cell: Pair, state: int) -> None:
        value = as_integer(
            int(state) if isinstance(state, np.bool_) else state, "a cell's state", 0
        )
        settings.require_state(value, self._simulation.rule)
        with self._simulation.lock:
            self._simulation.set_state(self._place(cell), value)

    def _place(self, cell: Pair) -> Pair:
        (x, y), board = as_cell(cell), self._simulation.board
        if board and not board.has(x, y):
            raise LifeError(f"cell ({x}, {y}) is not on the {board.describe()}")
        return x, y

    def neighbors(self, x: int, y: int) -> int:
        """How many of a cell's neighbours are alive, across joined edges too. The dying are not."""
        with self._simulation.lock:
            return self._simulation.live_neighbours(*self._place((x, y)))

    def paste(self, pattern: Pattern, at: Pair | None = None, mode: str = "or") -> World:
        """Put a pattern in, with the corner of its bounds `at` a place or else where it is.

        `mode` is or, xor, erase, or copy (which first clears the pattern's bounds).
        """
        if not isinstance(mode, str) or mode not in PASTE_MODES:
            raise LifeError(f"unknown paste mode {quoted(mode)}: use {', '.join(PASTE_MODES)}")
        pattern = cells_for_rule(as_pattern(pattern), self._simulation.rule)
        placed = pattern if at is None else shift_to(pattern, *as_integer_pair(at, "at"))
        with self._simulation.lock:
            if mode != "erase":
                settings.require_fit(placed, self._simulation.rule, self._simulation.board)
            self._simulation.paste(placed, mode)
        return self

    def copy(self) -> World:
        """A separate world in the same state."""
        return world_of(self._simulation.document(), **self._simulation.options)

    def save(
        self, path: StrPath | IO[Any], format: str | None = None, *, cell_size: int | None = None
    ) -> None:
        """Write a file, in the format that its suffix names unless `format` does.

        `path` may be an open file, which gets RLE if nothing names a format. A LifeWarning says
        what the format cannot hold. `cell_size` is in pixels, for pictures.
        """
        save: Any = write_to if hasattr(path, "write") else save_document
        for notice in save(self._simulation.document(), path, format, cell_size):
            warnings.warn(notice, LifeWarning, stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        document, options = as_saved(self._simulation.document()), self._simulation.options
        options["board"] = document.board and str(document.board)
        options["generation"], options["comments"] = document.generation, document.comments
        return pickling.load, ("world", document.pattern, document.rule, options)

    def __repr__(self) -> str:
        return f"<World at generation {self.generation}: {self._simulation.describe()}>"

    def _repr_png_(self) -> bytes:
        from conwaylab.render.image import thumbnail_png

        return thumbnail_png(
            self._simulation.pattern, self._simulation.rule, self._simulation.board
        )


def dumps(source: World | Pattern, format: str = "rle") -> str:
    """What `World.save` would write, in any format that is text."""
    if not isinstance(source, World | Pattern):
        raise LifeError(f"dumps takes a World or a Pattern, not {type(source).__name__}")
    document = source._simulation.document() if isinstance(source, World) else bare_document(source)
    notices = write_to(document, text := io.StringIO(), format)
    for notice in notices:
        warnings.warn(notice, LifeWarning, stacklevel=2)
    return text.getvalue()


def simulation_of(world: World) -> Simulation:
    """The one way in, for the package's other layers."""
    return world._simulation


def world_of(document: Document, **options: Any) -> World:
    """`options` are the engine, threads and memory."""
    world = World.__new__(World)
    world._simulation = Simulation(with_true_cells(document), **options)
    return world


def unpickle(pattern: Pattern, rule: str | Rule, options: dict[str, Any]) -> World:
    """Rebuild a pickled World. Old pickles name this function, so it cannot move.

    In version 1 the rule is a name, with the board after it. In version 2 the rule is whole.
    Under B0, the cells are as in an RLE file.
    """
    (parsed, board), options = parse_rule_and_board(rule), dict(options)
    if suffix := options.pop("board", None):
        board = parse_board(suffix)
    document = Document(pattern, parsed, board, options.pop("generation"), options.pop("comments"))
    return world_of(as_opened(document), **options)


def _pattern_and_board(cells: Cells | None) -> tuple[Pattern, Board | None]:
    """Only an array has a board of its own."""
    if cells is None or isinstance(cells, Pattern) or are_positions(cells):
        return as_pattern(() if cells is None else cells), None
    if isinstance(cells, str | bytes | World):
        raise LifeError("World takes a Pattern or an array: for a name or text, use load()")
    states = as_states(cast(ArrayLike, cells))
    pattern = Pattern.from_numpy(states)
    return pattern, Board("dead", *as_integer_pair(states.shape[::-1], "an array's size", 1))
