"""The player that the browser, the notebook and the terminal share.

A front end calls methods for what the user does, calls `tick()` whenever `wait()` seconds have
passed, and draws `raster()`. Nothing here sleeps or draws, and one thread at a time may call it.
A method that refuses raises LifeError and leaves the world as it was.

    Viewing    viewport raster resize pan zoom reveal fit is_following
    Playback   play pause toggle step step_back go_to tick wait fill_graph timeline
               faster slower set_speed speed speed_label delay is_playing is_running is_compiling
    Editing    load resume clear reset change_settings undo redo retract refresh go_back_to
    Player     draw random_fill selection select select_all copy cut delete transform
               move_selection start_paste floating floating_at paste cancel_paste clipboard
               find found replace_copies explain neighbours identify census parentage

Drags are in `gestures`. Positions are cells. `revision` grows whenever the world changes.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conwaylab import formats
from conwaylab.catalog.sources import resolve
from conwaylab.core.bitmap import Rect, fit_into
from conwaylab.core.board import clipped
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import UserMessage, join_messages
from conwaylab.core.operations.conversions import from_cells, rectangle
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.operations.soup import Soup
from conwaylab.core.operations.transforms import transform_named
from conwaylab.core.operations.wrapping import wrapped
from conwaylab.core.pattern import Pattern, living_cells
from conwaylab.core.validation.numbers import format_number
from conwaylab.formats.apgcode import is_apgcode
from conwaylab.player.background_query import BackgroundQuery
from conwaylab.player.editing import Editing
from conwaylab.player.lines import line
from conwaylab.player.parent_search import ParentSearch
from conwaylab.player.selection import FloatingCells, Selection, floated
from conwaylab.player.settings import within_states
from conwaylab.world import settings
from conwaylab.world.settings import Pair
from conwaylab.world.simulation import PASTE_MODES
from conwaylab.world.world import World

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity
    from conwaylab.analysis.matching import Matches

HISTORY_BYTES = 256 << 20
_PARENT_POLL_SECONDS = 0.1
_LARGEST_FILL = 1 << 26  # cells, unless an engine makes them
_TOO_MUCH_TO_FILL = f"select an area of up to {_LARGEST_FILL:,} cells to fill"


class Player(Editing):
    """Plays and edits `world` in place.

    `delay` is a fixed number of seconds a generation, which holds until the speed is changed.
    `memory` caps undo and the timeline together, in bytes.
    """

    def __init__(
        self,
        world: World,
        *,
        clock: Callable[[], float] = time.perf_counter,
        delay: float | None = None,
        memory: int = HISTORY_BYTES,
    ) -> None:
        super().__init__(world, clock, delay, memory)
        self.clipboard = Pattern()
        self._inquiry = BackgroundQuery()
        self.parentage = ParentSearch(self)
        self._found = -1, Pattern()  # the revision that was searched, and the copies in it
        self._carrier: object = None  # the drag that last moved the selection

    def step_back(self, generations: int = 1) -> None:
        """At the first generation, it offers to find a parent."""
        if not self.is_running:
            self.parentage.offer()
        super().step_back(generations)

    def wait(self) -> float | None:
        """While a parent is sought, the front end is to wake for `parentage.collect` too."""
        due = super().wait()
        return _PARENT_POLL_SECONDS if due is None and self.parentage.seconds is not None else due

    # Drawing

    def draw(self, start: Pair, end: Pair, state: int = 1, gesture: object = None) -> None:
        """Set as much of a line of cells as is on the board."""
        settings.require_state(state, self.simulation.rule)
        if places := [cell for cell in line(start, end) if self.is_on_board(cell)]:
            self.is_following = False  # or the cells would move from under the pen
            (x, y), old = np.array(places, object).T, self.simulation.pattern
            cells = from_cells(x, y, np.full(len(places), state or 1, np.uint8))
            self._edit(old | cells if state else old - cells, gesture)

    def is_on_board(self, cell: Pair) -> bool:
        board = self.simulation.board
        return not board or board.holds(Rect(*cell, 1, 1))

    def random_fill(self, density: float | str = 0.35, seed: int | None = None) -> None:
        """Fill the selection, or else the board, or else what is in view."""
        board = self.simulation.board
        whole = self.simulation.extent if board and board.is_finite else self.visible
        if not (area := self.selection or whole):
            raise LifeError(_TOO_MUCH_TO_FILL)
        seed = settings.random_seed() if seed is None else seed
        soup = self.simulation.random_cells(settings.soup_in(area, density, seed), _modest_soup)
        self._edit(self.simulation.pattern - self.simulation.pattern.crop(area) | soup)

    # Selecting

    @property
    def selection(self) -> Rect | None:
        """As much of the selected area as is on the board."""
        return clipped(self._selection.area, self.simulation.board) if self._selection else None

    def select(self, area: Rect | None) -> None:
        """Select an area, and so put down any selection that floats."""
        area = area and clipped(area, self.simulation.board)
        self._selection = Selection(area) if area else None

    def select_all(self) -> None:
        self.select(self.world.bounds)

    def require_selection(self) -> Selection:
        if not self._selection:
            raise LifeError("nothing is selected")
        return self._selection

    def _chosen(self) -> Pattern:
        """The selected cells, or else all."""
        cells, board = self.simulation.pattern, self.simulation.board
        return self._selection.cells(cells, board) if self._selection else cells

    def copy(self) -> str:
        """Put the selection, or else everything, on `clipboard`, and return it as RLE."""
        if not (cells := shift_to(self._chosen(), 0, 0)):
            raise LifeError("there are no live cells to copy")
        text = formats.write(Document(cells, self.simulation.rule), "rle")[0].decode()
        self.clipboard = cells
        return text

    def cut(self) -> str:
        self.require_selection()
        text = self.copy()
        self.delete()
        return text

    def delete(self) -> None:
        selection = self.require_selection()
        self._edit(selection.lift(self.simulation.pattern).ground)
        self._selection = selection.put_down()

    def transform(self, name: str) -> None:
        """Turn or flip the paste, or else the selection, as `lattice.transform_named` has it."""
        turn = transform_named(name, self.simulation.rule.is_hexagonal)
        if self.floating:
            self.floating = turn.pattern(self.floating)
        else:
            self._float(self.require_selection().lift(self.simulation.pattern).turned(turn))

    def move_selection(self, right: int, down: int, gesture: object = None) -> None:
        lifted = self.require_selection().lift(self.simulation.pattern)
        # A drag that an edge holds back keeps its lead, so the cells come back under the pointer.
        is_continued = gesture is not None and gesture is self._carrier
        x, y = lifted.offset if is_continued else lifted.offset_shown(self.simulation.board)
        self._carrier, self.is_following = gesture, False
        self._float(lifted._replace(offset=(x + right, y + down)), gesture)

    def _float(self, lifted: FloatingCells, gesture: object = None) -> None:
        cells, selection = floated(lifted, self.simulation.board)
        self.pause()  # a step would put it down
        self._edit(cells, gesture)
        self._selection = selection

    # Pasting

    def start_paste(self, source: str | Pattern | None = None) -> UserMessage:
        """Make `floating` a pattern, or a name, apgcode or text, or else the clipboard.

        The result is any notices about it.
        """
        self.floating, notices = self._to_paste(source)
        return notices

    def _to_paste(self, source: str | Pattern | None) -> tuple[Pattern, UserMessage]:
        rule = self.simulation.rule
        plain = rule.unmarked.complemented
        if isinstance(source, str):
            hints = replace(self.hints, marks=not rule.lookup)  # a table would take them for states
            # An apgcode is of whichever rule it was found in.
            document = resolve(source, plain if is_apgcode(source) else None, hints=hints)
        else:
            document = Document(self.clipboard if source is None else source, rule)
        cells, dropped = within_states(document.pattern, document.rule, rule)
        if not cells:
            raise LifeError("there are no live cells to paste")
        advice = f"this pattern is for {document.rule}: open it to take its rule too"
        is_foreign = document.names_rule and document.rule.unmarked.complemented != plain
        notices = *document.notices, dropped, advice if is_foreign else ""
        return cells, join_messages("; ", notices)

    def _centred_on(self, x: int, y: int) -> Pattern:
        return _centred(self.floating, x, y) if self.floating else Pattern()

    def floating_at(self, x: int, y: int) -> tuple[Pattern, Rect | None]:
        """The paste centred on a cell, wrapped if it can be put down there, and its own bounds."""
        placed = self._centred_on(x, y)
        try:
            return wrapped(placed, self.simulation.board), placed.bounds
        except LifeError:
            return placed, placed.bounds

    def paste(self, x: int, y: int, mode: str = "or") -> None:
        """Put the paste down, centred on a cell. Modes are World.paste's."""
        if mode not in PASTE_MODES:
            raise LifeError(f"a paste mode is one of {', '.join(PASTE_MODES)}")
        placed, board, cells = (
            self._centred_on(x, y),
            self.simulation.board,
            self.simulation.pattern,
        )
        if bounds := placed.bounds:
            if mode == "copy":  # a wrapped pattern's bounds would take in the whole board
                cells, mode = cells - wrapped(rectangle(bounds), board), "or"
            self._edit(PASTE_MODES[mode](cells, wrapped(placed, board)))
            self.floating = None

    def cancel_paste(self) -> None:
        self.floating = None

    # Find and replace

    def find(self) -> str:
        """Mark each copy of the selected cells that stands apart, and say how many there are."""
        matches = self._matches(Pattern())
        self._found = self.revision, matches.cells()
        return f"Found {_copies(matches.count)}."

    @property
    def found(self) -> Pattern:
        """The cells of those copies, until the world changes."""
        return self._found[1] if self._found[0] == self.revision else Pattern()

    def replace_copies(self, source: str | None = None) -> UserMessage:
        """Centre what `start_paste` would take on each of those copies instead, as one edit."""
        new, notices = self._to_paste(source)
        matches = self._matches(new)
        self.pause()
        self._edit(matches.replaced())
        return join_messages(" ", [f"Replaced {_copies(matches.count)}.", notices])

    def _matches(self, new: Pattern) -> Matches:
        from conwaylab.analysis.matching import Matches

        self.require_selection()
        if not (bounds := (old := living_cells(self._chosen(), self.simulation.rule)).bounds):
            raise LifeError("there are no live cells in the selection")
        middle = bounds.x + bounds.width // 2, bounds.y + bounds.height // 2
        return Matches(self.simulation.document(), old, _centred(new, *middle))

    # Questions

    def explain(self, x: int, y: int) -> str:
        """A sentence on a cell's neighbours and its fate, or "" off the board."""
        world = self.simulation
        if not self.is_on_board((x, y)):
            return ""
        return world.rule.at(x, y).explain(world.nearby(x, y), world.generation)

    def neighbours(self, cell: Pair, window: Rect) -> NDArray[np.bool_] | None:
        """Which cells of a window count for this one, if they reach past the eight round it."""
        rule, board = self.simulation.rule.at(*cell), self.simulation.board
        if rule.radius == 1 or self.viewport.zoom or not self.is_on_board(cell):
            return None
        area, shown = Rect(*cell, 1, 1).grow(rule.radius), np.zeros(window[:1:-1], bool)
        width, height = (board.width, board.height) if board and any(board.wraps) else (0, 0)
        for dx, dy in product({-width, 0, width}, {-height, 0, height}):
            shown |= fit_into(rule.footprint, area.shift(dx, dy), window)
        return shown

    def identify(self, at: Pair | None = None) -> Future[Identity]:
        """Identify the object at a cell, or else the selection, or else all, in the background."""
        part = self.square_at(*at) if at else self._part()
        return self._inquiry.identify(self.simulation.document(), part)

    def square_at(self, x: int, y: int) -> Rect:
        """The cells that are drawn together with this one."""
        return Rect(x, y, 1, 1).coarse(self.viewport.zoom).fine(self.viewport.zoom)

    def census(self) -> Future[Census]:
        """Count what the selection, or else everything, settles into, in the background."""
        return self._inquiry.census(self.simulation.document(), self._part())

    def _part(self) -> Pattern | None:
        return wrapped(self._chosen(), self.simulation.board) if self._selection else None


def _copies(count: int) -> str:
    if not count:
        return "no copy that stands apart from other cells"
    return "1 copy" if count == 1 else f"{format_number(count)} copies"


def _centred(cells: Pattern, x: int, y: int) -> Pattern:
    _, _, width, height = cells.bounds or (0, 0, 0, 0)
    return shift_to(cells, x - width // 2, y - height // 2)


def _modest_soup(soup: Soup) -> Pattern:
    if soup.area.width * soup.area.height > _LARGEST_FILL:
        raise LifeError(_TOO_MUCH_TO_FILL)
    return soup.pattern()
