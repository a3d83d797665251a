"""The player that the browser, the notebook and the terminal share.

A front end calls methods for what the user does, calls `tick()` whenever `wait()` seconds have
passed, and draws `raster()`. Nothing here sleeps or draws, and one thread at a time may call it.
A method that refuses raises LifeError and leaves the world as it was.

    time       play pause toggle step step_back go_to reset tick wait          (see Playback)
               faster slower set_speed speed speed_label delay is_playing goal timeline
               is_running is_compiling
    view       viewport (resize pan zoom_by cell_at pixel_of window) raster fit is_following
    edits      draw toggle_cell clear random_fill load change_settings undo redo
    selection  selection select select_all copy cut delete transform
    pasting    start_paste floating floating_at transform paste cancel_paste clipboard
    dragging   see `gestures`
    questions  explain identify census

Positions are cells, not pixels. `revision` grows whenever the world changes.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from conwaylab import formats
from conwaylab.catalog.sources import resolve
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import clipped
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern, moved_to
from conwaylab.player.history import Memento, Timeline, UndoStack
from conwaylab.player.lines import line
from conwaylab.player.playback import Playback
from conwaylab.player.viewport import Viewport
from conwaylab.system.workers import in_background
from conwaylab.world import settings
from conwaylab.world.settings import Pair
from conwaylab.world.world import PASTE_MODES, World, world_of

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity

HISTORY_BYTES = 256 << 20
ANALYSIS_SECONDS = 5.0
_LARGEST_FILL = 1 << 26
_LARGEST_OPEN_CELL = 24  # pixels: a small pattern on the open plane needs room to grow


class Player(Playback):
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
        super().__init__(world, clock, delay, memory // 2)
        self.viewport = Viewport()
        self.is_following = False
        self.selection: Rect | None = None
        self.clipboard = Pattern()
        self.floating: Pattern | None = None
        self.history = UndoStack(memory // 2)
        self._timeline_bytes = memory // 2
        self._era = self._eras = 0

    # The view

    def raster(self) -> States:
        """The viewport's window as a [row, column] array."""
        return self.world.raster(self.viewport.window, self.viewport.zoom)

    def fit(self) -> None:
        """Show the whole board, or on the open plane every live cell."""
        area, board = self.simulation.extent, self.simulation.board
        area = area._replace(width=area.width or 1, height=area.height or 1)
        if board and board.is_finite:
            self.viewport.fit(area)
        else:
            self.viewport.fit(area.grow(max(area[2:]) // 16), _LARGEST_OPEN_CELL)

    def _moved(self) -> None:
        super()._moved()
        if self.is_following and (bounds := self.world.bounds):
            self.viewport.follow(bounds)

    # Edits

    def draw(self, start: Pair, end: Pair, state: int = 1, *, continues: bool = False) -> bool:
        """Set a line of cells, and say whether any of it was on the board.

        With `continues` it is undone together with the line before.
        """
        settings.require_state(state, self.simulation.rule)
        places = [cell for cell in line(start, end) if self.is_on_board(cell)]
        if not places:
            return False
        if not continues:
            self.history.record(self._memento())
        for place in places:
            self.world[place] = state
        self._edited()
        return True

    def toggle_cell(self, x: int, y: int) -> int:
        """Flip a cell and return its new state, with which a stroke can go on drawing."""
        state = int(not self.is_on_board((x, y)) or self.world[x, y] != 1)
        self.draw((x, y), (x, y), state)
        return state

    def is_on_board(self, cell: Pair) -> bool:
        board = self.simulation.board
        return not board or board.holds(Rect(*cell, 1, 1))

    def clear(self) -> None:
        """Remove every cell and start again at generation 0."""
        self._start(
            replace(self.simulation.document(), pattern=Pattern(), generation=0, comments=())
        )

    def reset(self) -> None:
        """Go back to the first generation, and forget what came after it."""
        self.pause()
        origin = self.timeline.origin
        if self.timeline.end > origin.generation:
            document = self.simulation.document()
            self._apply(replace(document, pattern=origin.pattern, generation=origin.generation))

    def random_fill(self, density: float | str = 0.35, seed: int | None = None) -> None:
        """Fill the selection, or else the board, or else what is in view."""
        board, view = self.simulation.board, self.viewport
        whole = self.simulation.extent if board and board.is_finite else view.window.fine(view.zoom)
        area = clipped(self.selection or whole, board)
        if not area or area.width * area.height > _LARGEST_FILL:
            raise LifeError(f"select an area of up to {_LARGEST_FILL:,} cells to fill")
        seed = settings.random_seed() if seed is None else seed
        soup = settings.random_cells(area[2:], density, seed, None).shift(area.x, area.y)
        self._set_cells(self._outside(area) | soup)

    def load(self, source: str | Document) -> None:
        """Replace the world by a document, a built-in name, an apgcode or a pattern's text."""
        self._start(resolve(source) if isinstance(source, str) else source)
        self.fit()

    def change_settings(
        self, rule: str | None = None, size: Pair | None = None, edges: str | None = None
    ) -> None:
        """Change whichever of the rule, the board's size and its edges are given."""
        before = self.simulation.document()
        after = settings.refitted(before, settings.with_settings(before, rule, size, edges))
        if (after.rule, after.board) != (before.rule, before.board):
            self._start(after)
        if after.board and after.board != before.board:
            self.fit()

    def undo(self) -> None:
        if self.history.past:
            self._restore(self.history.undo(self._memento()))

    def redo(self) -> None:
        if self.history.future:
            self._restore(self.history.redo(self._memento()))

    def refresh(self) -> None:
        """Take in whatever was done to the world behind the player's back."""
        point = self.timeline.latest(max(self.world.generation, self.timeline.start))
        if (point.generation, point.pattern) != (self.world.generation, self.world.pattern):
            self._edited()
        self.revision += 1

    def _memento(self) -> Memento:
        return Memento(self.simulation.document(), self._era)

    def _outside(self, area: Rect) -> Pattern:
        return self.world.pattern - self.world.pattern.crop(area)

    def _set_cells(self, pattern: Pattern) -> None:
        self._apply(replace(self.simulation.document(), pattern=pattern))

    def _apply(self, document: Document) -> None:
        before = self._memento()
        self.simulation.adopt(document)
        self.history.record(before)
        self._edited()

    def _edited(self) -> None:
        self.timeline.keep(self.world.pattern, self.world.generation, is_edit=True)
        self.revision += 1

    def _start(self, document: Document) -> None:
        self._apply(document)
        self._eras += 1
        self._begin_era(self._eras)

    def _begin_era(self, era: int) -> None:
        self.pause()
        self._era, self.selection, self.floating = era, None, None
        self.timeline = Timeline(self.world.pattern, self.world.generation, self._timeline_bytes)

    def _restore(self, memento: Memento) -> None:
        self.pause()
        self.simulation.adopt(memento.document)
        if memento.era != self._era:
            self._begin_era(memento.era)
        self._edited()

    # Selecting and pasting

    def select(self, area: Rect | None) -> None:
        """Select as much of an area as is on the board."""
        self.selection = area and clipped(area, self.simulation.board)

    def select_all(self) -> None:
        self.selection = self.world.bounds

    def copy(self) -> str:
        """Put the selection, or else everything, on `clipboard`, and return it as RLE."""
        pattern = self.world.pattern
        pattern = pattern.crop(self.selection) if self.selection else pattern
        document = Document(moved_to(pattern, 0, 0), self.simulation.rule)
        text = formats.write(document, "rle")[0].decode()
        self.clipboard = document.pattern
        return text

    def cut(self) -> str:
        self._selected()
        text = self.copy()
        self.delete()
        return text

    def delete(self) -> None:
        self._set_cells(self._outside(self._selected()))

    def _selected(self) -> Rect:
        if not self.selection:
            raise LifeError("nothing is selected")
        return self.selection

    def transform(self, name: str) -> None:
        """Turn or flip the floating paste, or else the selection. Names are Pattern.transform's."""
        if self.floating:
            self.floating = self.floating.transform(name)
            return
        area = self._selected()
        # Two marks outside opposite corners make the empty margin turn with the cells.
        x, y, width, height = area.grow(1)
        marks = Pattern([(x, y), (x + width - 1, y + height - 1)])
        turned = (self.world.pattern.crop(area) | marks).transform(name)
        _, _, across, down = turned.bounds or area
        dx, dy = _towards_zero(width - across), _towards_zero(height - down)
        target = Rect(x + dx, y + dy, across, down).grow(-1)
        self._set_cells(self._outside(area) | turned.shift(dx, dy).crop(target))
        self.select(target)

    def start_paste(self, source: str | Pattern | None = None) -> None:
        """Make `floating` a pattern, or a name, apgcode or text, or else the clipboard."""
        pattern = resolve(source).pattern if isinstance(source, str) else source
        pattern = self.clipboard if pattern is None else pattern
        if not pattern:
            raise LifeError("there are no live cells to paste")
        settings.require_fit(pattern, self.simulation.rule, None)
        self.floating = pattern

    def floating_at(self, x: int, y: int) -> Pattern:
        """The floating paste, centred on a cell."""
        if not self.floating or not (bounds := self.floating.bounds):
            return Pattern()
        return moved_to(self.floating, x - bounds.width // 2, y - bounds.height // 2)

    def paste(self, x: int, y: int, mode: str = "or") -> None:
        """Put the floating paste down, centred on a cell. Modes are World.paste's."""
        if mode not in PASTE_MODES:
            raise LifeError(f"a paste mode is one of {', '.join(PASTE_MODES)}")
        if placed := self.floating_at(x, y):
            self._set_cells(PASTE_MODES[mode](self.world.pattern, placed))
            self.floating = None

    def cancel_paste(self) -> None:
        self.floating = None

    # Questions

    def explain(self, x: int, y: int) -> str:
        """A sentence on a cell's neighbours and its fate, or "" off the board."""
        world = self.simulation
        if not self.is_on_board((x, y)):
            return ""
        return world.rule.explain(cache(world.nearby(x, y)), world.generation)

    def identify(self, at: Pair | None = None) -> Future[Identity]:
        """Identify the object at a cell, or else the selection, or else all, in the background."""
        subject = self._subject(at)

        def work() -> Identity:
            from conwaylab.analysis.fate.identify import identify

            return identify(subject(), timeout=ANALYSIS_SECONDS)

        return in_background(work)

    def census(self) -> Future[Census]:
        """Count what the selection, or else everything, settles into, in the background."""
        subject = self._subject(None)

        def work() -> Census:
            from conwaylab.analysis.fate.census import census

            return census(subject(), timeout=ANALYSIS_SECONDS)

        return in_background(work)

    def _subject(self, at: Pair | None) -> Callable[[], World]:
        """How to make a separate world of the cells in question, as they are now."""
        document, selection = self.simulation.document(), self.selection

        def make() -> World:
            from conwaylab.analysis.objects.groups import object_at

            if at:
                part = object_at(world_of(document), *at)
                if not part:
                    raise LifeError("there is no object at that cell")
            elif selection:
                part = document.pattern.crop(selection)
            else:
                return world_of(document)
            # A part is judged alone on the open plane, unless it may reach round joined edges.
            board, bounds = document.board, part.bounds
            wraps = board and bounds and board.edges != "dead" and not board.holds(bounds.grow(1))
            return world_of(replace(document, pattern=part, board=board if wraps else None))

        return make


def _towards_zero(difference: int) -> int:
    """Half, rounded so that turning a selection and turning it back leaves it in place."""
    return -(-difference // 2) if difference < 0 else difference // 2
