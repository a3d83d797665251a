"""World: the mutable object that users step, edit and save."""

from __future__ import annotations

import operator
import threading
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.core.numbers import pair, whole
from conwaylab.core.pattern import Pattern, as_states, as_view, from_cells, moved_to, rectangle
from conwaylab.engines.protocol import Setup
from conwaylab.system.files import StrPath
from conwaylab.world import settings
from conwaylab.world.settings import Pair
from conwaylab.world.stepper import Stepper

PASTE_MODES = {
    "or": operator.or_,
    "xor": operator.xor,
    "copy": lambda old, new: old - rectangle(new.bounds) | new if new else old,
    "erase": operator.sub,
}


class World:
    """A pattern with its rule, board, generation and comments.

    `cells` is a Pattern, whose cells keep their positions, or a [row, column] array, which is a
    board of its own size. `size` is (width, height), and alone means dead edges. `edges` is dead,
    torus, klein, cross, sphere or open. `engine` is auto, grid, tiles or hashlife, and `memory` is
    in bytes or like "2G".
    """

    def __init__(
        self,
        cells: Pattern | ArrayLike | None = None,
        rule: str = "B3/S23",
        *,
        size: Pair | None = None,
        edges: str | None = None,
        generation: int = 0,
        comments: Iterable[str] = (),
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        document = settings.with_settings(_document_of_cells(cells), rule, size, edges)
        self._stepper = Stepper(
            document.pattern,
            whole(generation, "generation", 0),
            settings.engine_setup(document, engine, threads, memory),
            engine,
        )
        settings.require_fit(document.pattern, document.rule, document.board)
        self.comments: list[str] = (
            comments.splitlines() if isinstance(comments, str) else [*comments]
        )
        self._edits: dict[Pair, int] = {}  # single cells wait here, to be merged in bulk
        self._lock = threading.RLock()

    @staticmethod
    def random(
        size: Pair,
        density: float | str = 0.5,
        seed: int | None = None,
        *,
        region: Pair | None = None,
        rule: str = "B3/S23",
        edges: str | None = None,
        **options: Any,
    ) -> World:
        """A board, or a centred `region` of it, in which each cell is alive with chance `density`.

        A seed gives the same cells on every machine. `options` are passed on to World.
        """
        world = World(None, rule, size=None if edges == "open" else size, edges=edges, **options)
        seed = settings.random_seed() if seed is None else seed
        area = size if region is None else region
        world.pattern = settings.random_cells(area, density, seed, world._board)
        world.comments.append(settings.random_comment(density, seed))
        return world

    @property
    def _board(self) -> Board | None:
        return self._stepper.setup.board

    @property
    def rule(self) -> str:
        """The rule in its canonical spelling, such as "B3/S23"."""
        return self._stepper.setup.rule.name

    @property
    def board(self) -> str | None:
        """The board as Golly's suffix, such as "T12,7", or None on the open plane."""
        return str(self._board) if self._board else None

    @property
    def size(self) -> Pair | None:
        """The board's (width, height), in which 0 is infinite, or None on the open plane."""
        return (self._board.width, self._board.height) if self._board else None

    @property
    def edges(self) -> str:
        return self._board.edges if self._board else "open"

    @property
    def engine(self) -> str:
        """The engine that made the last step."""
        return self._stepper.engine_name

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def population(self) -> int:
        """The number of cells in any state but 0."""
        with self._lock:
            return self._cells().population()

    @property
    def bounds(self) -> Rect | None:
        """(x, y, width, height) of the live cells, or None if there are none."""
        with self._lock:
            return self._cells().bounds()

    @property
    def pattern(self) -> Pattern:
        """The cells as they are now. Assigning to it replaces them all."""
        with self._lock:
            return self._cells().pattern()

    @pattern.setter
    def pattern(self, pattern: Pattern) -> None:
        settings.require_fit(_as_pattern(pattern), self._stepper.setup.rule, self._board)
        with self._lock:
            self._edits.clear()
            self._stepper.replace(pattern, self.generation)

    def _cells(self) -> Stepper:
        """The stepper, with any waiting edits merged in. The lock must be held."""
        if self._edits:
            x, y = np.array(list(self._edits), object).T
            states = np.array(list(self._edits.values()), np.uint8)
            kept = self._stepper.pattern() - from_cells(x, y)
            live = states != 0
            self.pattern = kept | from_cells(x[live], y[live], states[live])
        return self._stepper

    def step(self, generations: int = 1, *, timeout: float | None = None) -> World:
        """Advance in place, and return the world.

        After `timeout` seconds or Ctrl-C it stops at a whole generation, which `generation` tells.
        """
        count = whole(generations, "generations", 0)
        settings.require_timeout(timeout)
        with self._lock:
            whole(self.generation + count, "the generation")
            if count:
                self._cells().step(count, timeout)
        return self

    def to_numpy(self, window: tuple[int, int, int, int] | None = None) -> States:
        """A uint8 [row, column] array of (x, y, width, height), or of the board, or the bounds."""
        with self._lock:
            return self.raster(extent(self) if window is None else window)

    def raster(self, window: tuple[int, int, int, int], zoom: int = 0) -> States:
        """As `Pattern.raster`."""
        with self._lock:
            return self._cells().raster(*as_view(window, zoom))

    def __getitem__(self, cell: Pair) -> int:
        place = self._place(cell)
        with self._lock:
            if place in self._edits:
                return self._edits[place]
            return int(self._stepper.raster(Rect(*place, 1, 1), 0)[0, 0])

    def __setitem__(self, cell: Pair, state: int) -> None:
        value = whole(int(state) if isinstance(state, np.bool_) else state, "a cell's state", 0)
        settings.require_state(value, self._stepper.setup.rule)
        with self._lock:
            self._edits[self._place(cell)] = value

    def _place(self, cell: Pair) -> Pair:
        x, y = pair(cell, "a cell's position")
        if self._board and not self._board.holds(Rect(x, y, 1, 1)):
            raise LifeError(f"cell ({x}, {y}) is not on the {self._board.describe()}")
        return x, y

    def neighbors(self, x: int, y: int) -> int:
        """How many of a cell's neighbours are in state 1, across joined edges too."""
        x, y = self._place((x, y))
        around = [(x + dx, y + dy) for dx, dy in self._stepper.setup.rule.offsets]
        places = [self._board.wrap(*cell) for cell in around] if self._board else [*around]
        with self._lock:
            return sum(self[place] == 1 for place in places if place)

    def paste(self, pattern: Pattern, at: Pair | None = None, mode: str = "or") -> World:
        """Put a pattern in, with the corner of its bounds `at` a place or else where it is.

        `mode` is or, xor, erase, or copy (which first clears the pattern's bounds).
        """
        if not isinstance(mode, str) or mode not in PASTE_MODES:
            raise LifeError(f"unknown paste mode {quoted(mode)}: use {', '.join(PASTE_MODES)}")
        pattern = _as_pattern(pattern)
        placed = pattern if at is None else moved_to(pattern, *pair(at, "at"))
        if mode != "erase":
            settings.require_fit(placed, self._stepper.setup.rule, self._board)
        with self._lock:
            self.pattern = PASTE_MODES[mode](self.pattern, placed)
        return self

    def copy(self) -> World:
        """A separate world in the same state."""
        return unpickle(*self.__reduce__()[1])

    def save(
        self, path: StrPath, format: str | None = None, *, cell_size: int | None = None
    ) -> None:
        """Write a file, in the format that its suffix names unless `format` does.

        A LifeWarning says what the format cannot hold. `cell_size` is in pixels, for PNG.
        """
        for notice in save_document(document_of(self), path, format, cell_size):
            warnings.warn(notice, LifeWarning, stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        setup, document = self._stepper.setup, document_of(self)
        options = {
            "generation": document.generation,
            "comments": document.comments,
            "engine": self._stepper.choice,
            "threads": setup.threads,
            "memory": setup.memory,
        }
        return unpickle, (document.pattern, f"{self.rule}:{self.board or ''}", options)

    def __repr__(self) -> str:
        return f"<World at generation {self.generation}: {describe(self)}>"

    def _repr_png_(self) -> bytes:
        from conwaylab.render.image import thumbnail_png

        return thumbnail_png(self.pattern, self._stepper.setup.rule, self._board)


def unpickle(pattern: Pattern, rule: str, options: dict[str, Any]) -> World:
    """Saved pickles name this function, so its place and arguments are fixed."""
    return World(pattern, rule, **options)


def _as_pattern(pattern: object) -> Pattern:
    if not isinstance(pattern, Pattern):
        raise LifeError(f"expected a Pattern, not {type(pattern).__name__}")
    return pattern


def _document_of_cells(cells: Pattern | ArrayLike | None) -> Document:
    if cells is None or isinstance(cells, Pattern):
        return Document(cells or Pattern())
    if isinstance(cells, str | bytes | World):
        raise LifeError("World takes a Pattern or an array: for a name or text, use pattern()")
    states = as_states(cells)
    pattern = Pattern.from_numpy(states)
    return Document(pattern, board=Board("dead", *pair(states.shape[::-1], "an array's size", 1)))


def document_of(world: World) -> Document:
    with world._lock:
        setup, comments = world._stepper.setup, tuple(map(str, world.comments))
        return Document(world.pattern, setup.rule, setup.board, world.generation, comments)


def world_of(document: Document, **options: Any) -> World:
    rule = f"{document.rule}:{document.board or ''}"
    return World(
        document.pattern,
        rule,
        generation=document.generation,
        comments=document.comments,
        **options,
    )


def rewind(world: World, pattern: Pattern, generation: int) -> None:
    """Give a world other cells and another generation, keeping what its engine has learnt."""
    with world._lock:
        world.pattern = pattern
        world._stepper.replace(pattern, generation)


def adopt(world: World, document: Document) -> None:
    """Make the world what the document says, or refuse and leave it as it was."""
    setup = setup_of(world)
    with world._lock:
        if (setup.rule, setup.board) == (document.rule, document.board):
            rewind(world, document.pattern, document.generation)
        else:
            choice = world._stepper.choice
            engine = "auto" if document.board and choice != "grid" else choice
            other = world_of(document, engine=engine, threads=setup.threads, memory=setup.memory)
            world._edits.clear()
            world._stepper = other._stepper
        world.comments = list(document.comments)


def setup_of(world: World) -> Setup:
    """The world's rule and board as objects."""
    return world._stepper.setup


def stepping_seconds(world: World) -> float:
    """Time spent stepping, less compiling and loading the engine."""
    return world._stepper.seconds


def extent(world: World) -> Rect:
    """The board, or along an infinite axis the bounds of the live cells."""
    width, height = world.size or (0, 0)
    if width and height:
        return Rect(0, 0, width, height)
    x, y, live_width, live_height = world.bounds or (0, 0, 0, 0)
    return Rect(0 if width else x, 0 if height else y, width or live_width, height or live_height)


def describe(world: World) -> str:
    """Such as `5 cells alive, rule B3/S23, 12x7 torus`."""
    population, board = world.population, world._board
    cells = "1 cell" if population == 1 else f"{population} cells"
    return f"{cells} alive, rule {world.rule}, {board.describe() if board else 'open plane'}"


def save_document(
    document: Document, path: StrPath, format: str | None = None, cell_size: int | None = None
) -> list[str]:
    """Write a pattern file or a PNG, and return what it could not hold."""
    if format == "png" or (format is None and str(path).lower().endswith(".png")):
        from conwaylab.render.image import save_png

        save_png(document, path, cell_size)
        return []
    from conwaylab.formats import write_file

    return write_file(document, path, format)
