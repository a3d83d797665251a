"""The player that the browser, the notebook and the terminal share.

A front end calls methods for what the user does, calls `tick` when `seconds_until_tick` says to,
and draws `raster()`. Nothing here sleeps or draws, and only one thread at a time may use a player.
A method that cannot do its job raises LifeError and leaves the world as it was. Positions are in
cells, and `revision` increases whenever the world changes.

Each of these classes extends the one above it. Their main members are:

    Viewing    viewport raster resize pan zoom fit toggle_following script show_opening_view
               show_view
    Playback   play pause toggle step step_back go_to tick seconds_until_tick fill_graph timeline
               faster slower set_speed speed current_speed delay is_playing is_running is_rewinding
               is_compiling speed_level autostart may_autostart
    Editing    load resume clear reset change_settings undo redo revert_gesture go_back_to
               absorb_external_changes begin_replacing replace_since
    Selecting  selection selected_areas select select_all copy cut clipboard delete transform
               grab_selection move_selection clipboard_text
    Player     draw random_fill start_paste floating paste_preview paste cancel_paste find found
               replace_copies explain neighbours identify census question parent_search

A `gesture` argument identifies a drag, whose edits make one undo step. See `input/gestures.py`.
"""

from __future__ import annotations

import time
from concurrent.futures import Future
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conwaylab.catalog.sources import resolve_source
from conwaylab.core.bitmap import Rect, crop_or_pad
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import UserMessage, join_messages
from conwaylab.core.operations.conversions import from_cells, rectangle
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.operations.soup import Soup
from conwaylab.core.operations.wrapping import wrap_area, wrap_pattern_checked
from conwaylab.core.pattern import Pattern, living_cells
from conwaylab.core.validation.arrays import require_state
from conwaylab.core.validation.numbers import format_number
from conwaylab.formats import Hints
from conwaylab.formats.apgcode import is_apgcode
from conwaylab.player.background_query import BackgroundQuery
from conwaylab.player.parent_search import ParentSearch
from conwaylab.player.playback import Clock
from conwaylab.player.questions import Question, census_of_part, identify_object, identify_part
from conwaylab.player.selecting import Selecting
from conwaylab.player.settings import drop_unknown_states
from conwaylab.world.settings import Pair, make_soup, random_seed
from conwaylab.world.simulation import PASTE_MODES
from conwaylab.world.world import World

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity
    from conwaylab.analysis.matching import Matches

PasteSource = str | Pattern | Document | None

HISTORY_BYTES = 256 << 20
_PARENT_POLL_SECONDS = 0.1
_MAX_LINE_CELLS = 100_000
_MAX_FILL_CELLS = 1 << 26  # This limit on cells does not apply if an engine generates them itself.
_TOO_MUCH_TO_FILL = f"select an area of up to {_MAX_FILL_CELLS:,} cells to fill"


class Player(Selecting):
    """A Player plays and edits `world` in place.

    `memory` is the limit in bytes for the undo stack and the timeline together. Once a front end
    knows the size of its screen, it calls `show_opening_view` and `autostart`.
    """

    def __init__(
        self, world: World, *, clock: Clock = time.perf_counter, memory: int = HISTORY_BYTES
    ) -> None:
        super().__init__(world, clock, memory)
        self.parent_search = ParentSearch(self)
        self._query = BackgroundQuery()
        self.question: Question | None = None  # This describes the latest `identify` or `census`.
        self._last_fill: tuple[int, list[Rect]] | None = None  # This has its edit's id and areas.

    def step_back(self, generations: int = 1) -> None:
        """Go back. At the first generation, offer to search for a parent instead."""
        if not self.is_running:
            self.parent_search.offer()
        super().step_back(generations)

    def seconds_until_tick(self) -> float | None:
        """Also wake the front end regularly during a parent search, so that it can poll that."""
        seconds = super().seconds_until_tick()
        if seconds is None and self.parent_search.is_running:
            return _PARENT_POLL_SECONDS
        return seconds

    # Drawing

    def draw(
        self, start: Pair, end: Pair, state: int = 1, gesture: object = None, clips: bool = False
    ) -> None:
        """Set a straight line of cells to `state`, leaving out any that are off the board.

        With `clips`, cells that are off the screen are left out too.
        """
        require_state(state, self.simulation.rule)
        positions = [cell for cell in _cells_on_line(start, end) if self.is_on_board(cell)]
        if clips:
            positions = list(filter(self.viewport.shows_any_of, positions))
        if positions:
            self._hold_view_still()  # Otherwise the cells would move from under the pointer.
            x, y = np.array(positions, object).T
            line = from_cells(x, y, np.full(len(positions), state or 1, np.uint8))
            old = self.simulation.pattern
            self._edit(old | line if state else old - line, gesture)

    def is_on_board(self, cell: Pair) -> bool:
        board = self.simulation.board
        return not board or board.contains_area(Rect(*cell, 1, 1))

    def random_fill(self, density: float | str = 0.35, seed: int | None = None) -> None:
        """Put random cells in the selection, or else a finite board, or else the visible area."""
        simulation = self.simulation
        is_finite = simulation.board and simulation.board.is_finite
        whole = simulation.extent if is_finite else self.visible
        areas = self.selected_areas or ([whole] if whole else [])
        if not areas:
            raise LifeError(_TOO_MUCH_TO_FILL)
        seed = random_seed() if seed is None else seed
        covered = filling = Pattern()
        for number, area in enumerate(areas):
            soup = make_soup(area, density, seed + number)
            filling |= simulation.random_cells(soup, _generate_soup)
            covered |= simulation.pattern.crop(area)
        # Trying one fill after another must not crowd real drawings out of the recent works.
        replaced = 0 if self._last_fill == (self.edit_id, areas) else covered.population
        self._edit(simulation.pattern - covered | filling, replaced=replaced)
        self._last_fill = self.edit_id, areas

    # Pasting

    def start_paste(self, source: PasteSource = None) -> UserMessage:
        """Set `floating`, the pending paste, and return any notices about it.

        A text is a name, an apgcode or a pattern's own text. None means the clipboard.
        """
        self.floating, notices = self._read_paste(source)
        return notices

    @property
    def paste_hints(self) -> Hints:
        """Return the hints for reading a pattern that is to be pasted."""
        # A rule table would mistake LifeHistory's markings for its own states.
        return replace(self.hints, marks=not self.simulation.rule.lookup)

    def _read_paste(self, source: PasteSource) -> tuple[Pattern, UserMessage]:
        """Return the cells of `source` in states that the current rule has, and any notices."""
        rule = self.simulation.rule
        base_rule = rule.unmarked.complemented
        if isinstance(source, str):
            # An apgcode does not name its rule, so it is taken to be in the current one.
            forced_rule = base_rule if is_apgcode(source) else None
            document = resolve_source(source, forced_rule, hints=self.paste_hints)
        elif isinstance(source, Pattern):
            document = Document(source, rule)
        else:
            document = source or self.clipboard
        cells, dropped_notice = drop_unknown_states(document.pattern, document.rule, rule)
        if not cells:
            raise LifeError("there are no live cells to paste")
        notices = [*document.notices, dropped_notice]
        if document.has_own_rule and document.rule.unmarked.complemented != base_rule:
            notices.append(f"this pattern is for {document.rule}: open it to take its rule too")
        return cells, join_messages("; ", notices)

    def paste_preview(self, x: int, y: int) -> tuple[Pattern, list[Rect]]:
        """Return the pending paste centred on a cell, and the parts of its bounding box.

        Both are wrapped round the board's edges, unless the cells could not be pasted there.
        """
        cells, board = _centre_on(self.floating or Pattern(), x, y), self.simulation.board
        if not cells.bounds:
            return cells, []
        try:
            return wrap_pattern_checked(cells, board), wrap_area(cells.bounds, board)
        except LifeError:
            return cells, [cells.bounds]

    def paste(self, x: int, y: int, mode: str = "or") -> None:
        """Put down any pending paste, centred on a cell. The modes are those of `World.paste`."""
        if mode not in PASTE_MODES:
            raise LifeError(f"a paste mode is one of {', '.join(PASTE_MODES)}")
        new = _centre_on(self.floating or Pattern(), x, y)
        if bounds := new.bounds:
            old, board = self.simulation.pattern, self.simulation.board
            if mode == "copy":
                # Clear the rectangle here, since once wrapped its bounds may span the whole board.
                old -= wrap_pattern_checked(rectangle(bounds), board)
                mode = "or"
            self._edit(PASTE_MODES[mode](old, wrap_pattern_checked(new, board)))
            self.floating = None

    def cancel_paste(self) -> None:
        self.floating = None

    # Find and replace

    def find(self) -> str:
        """Pause, mark each isolated copy of the selection, and return a sentence with the count."""
        self.pause()
        matches = self._match_selection(Pattern())
        self.found = matches.cells()
        return f"Found {_describe_copies(matches.count)}."

    def replace_copies(self, source: str | None = None) -> UserMessage:
        """Replace each isolated copy of the selected cells, as one edit, and return a report.

        `source` is read as `start_paste` reads it, and is centred on each copy. A copy is left
        alone if its replacement would not fit on the board.
        """
        replacement, notices = self._read_paste(source)
        matches = self._match_selection(replacement)
        misfits = matches.drop_misfits()
        self.pause()
        self._edit(matches.replaced(), replaced=matches.count * matches.cells_per_copy)
        report = f"Replaced {_describe_copies(matches.count)}."
        if misfits:
            left = f"{_describe_copies(misfits)} whose replacement would not fit on the board"
            report = f"{report} Left {left}." if matches.count else f"Replaced none. Left {left}."
        return join_messages(" ", [report, notices])

    def _match_selection(self, replacement: Pattern) -> Matches:
        """Search the world for copies of the selection's live cells."""
        from conwaylab.analysis.matching import Matches

        self.require_selection()
        wanted = living_cells(self._selected_or_all_cells(), self.simulation.rule)
        if not (bounds := wanted.bounds):
            raise LifeError("there are no live cells in the selection")
        middle = bounds.x + bounds.width // 2, bounds.y + bounds.height // 2
        return Matches(self.simulation.document(), wanted, _centre_on(replacement, *middle))

    # Analysis

    def explain(self, x: int, y: int) -> str:
        """Return a sentence about a cell's neighbours and next state, or "" off the board."""
        if not self.is_on_board((x, y)):
            return ""
        states = self.simulation.neighbour_states(x, y)
        return self.simulation.rule.at(x, y).explain(states, self.simulation.generation)

    def neighbours(self, cell: Pair, window: Rect) -> NDArray[np.bool_] | None:
        """Return a [row, column] mask of the cells in `window` that are neighbours of `cell`.

        Return None if there is nothing to highlight: the rule looks only at adjacent cells, the
        view is zoomed out, or the cell is off the board.
        """
        rule, board = self.simulation.rule.at(*cell), self.simulation.board
        if rule.radius == 1 or self.viewport.zoom or not self.is_on_board(cell):
            return None
        area = Rect(*cell, 1, 1).grow(rule.radius)
        mask = np.zeros((window.height, window.width), bool)
        # On a board that wraps, the neighbourhood also appears one board's length away.
        width, height = (board.width, board.height) if board and any(board.wraps) else (0, 0)
        for dx, dy in product({-width, 0, width}, {-height, 0, height}):
            mask |= crop_or_pad(rule.neighbour_mask, area.shift(dx, dy), window)
        return mask

    def identify(self, at: Pair | None = None) -> Future[Identity]:
        """Start identifying the object at a cell, or else the selection, or else everything."""
        document = self.simulation.document()
        if not at:
            self._note_question()
            return self._query.start(identify_part, document, self._selected_part())
        tracker = self._note_question(f"The object at ({at[0]}, {at[1]})").tracker
        return self._query.start(identify_object, document, self.viewport.square_at(at), tracker)

    def census(self) -> Future[Census]:
        """Start counting the objects that the selection, or else everything, settles into."""
        self._note_question()
        return self._query.start(census_of_part, self.simulation.document(), self._selected_part())

    def _note_question(self, part: str = "") -> Question:
        """Set `question`. By default it is about the selection, or else everything."""
        is_about_everything = not part and not self._selection
        part = part or ("Only the selection" if self._selection else "The whole pattern")
        subject = f"{part}, as it was at generation {format_number(self.world.generation)}"
        self.question = Question(subject, self.edit_id, is_about_everything)
        return self.question

    def _selected_part(self) -> Pattern | None:
        """Return the selected cells as they lie on the board, or None if nothing is selected."""
        if not self._selection:
            return None
        return wrap_pattern_checked(self._selected_or_all_cells(), self.simulation.board)


def _cells_on_line(start: Pair, end: Pair) -> list[Pair]:
    """Return the cells of an unbroken straight line, including both ends."""
    x, y = start
    dx, dy = end[0] - x, end[1] - y
    steps = max(abs(dx), abs(dy), 1)
    if steps > _MAX_LINE_CELLS:
        raise LifeError(f"a line can be at most {_MAX_LINE_CELLS:,} cells long")
    half = steps // 2  # Adding this makes the divisions round to the nearest cell.
    return [(x + (dx * n + half) // steps, y + (dy * n + half) // steps) for n in range(steps + 1)]


def _describe_copies(count: int) -> str:
    if not count:
        return "no copy that stands apart from other cells"
    return "1 copy" if count == 1 else f"{format_number(count)} copies"


def _centre_on(cells: Pattern, x: int, y: int) -> Pattern:
    """Return the cells, shifted so that the middle of their bounding box is at (x, y)."""
    bounds = cells.bounds
    return shift_to(cells, x - bounds.width // 2, y - bounds.height // 2) if bounds else cells


def _generate_soup(soup: Soup) -> Pattern:
    """Return the random cells that `soup` describes. Raise LifeError if there are too many."""
    if soup.area.width * soup.area.height > _MAX_FILL_CELLS:
        raise LifeError(_TOO_MUCH_TO_FILL)
    return soup.pattern()
