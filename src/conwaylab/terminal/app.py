"""`life play`: Textual's events go to the controls, and the lines that changed are drawn again."""

import asyncio
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from conwaylab.core.errors import LifeError, RunError, printable, quoted
from conwaylab.player.autosave import POLL_SECONDS, Autosave
from conwaylab.player.player import Player
from conwaylab.system.interrupts import ending_signal, uninterrupted
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.keyboard import terminal_input
from conwaylab.terminal.lines import screen_lines, status_rows
from conwaylab.terminal.view import View
from conwaylab.world.settings import Pair
from conwaylab.world.world import World

_FRAME_SECONDS = 1 / 40
_BREATH_SECONDS = 0.002  # between ticks, so that keys are answered during a long jump
_STUCK_SECONDS = 2.0
_LEFT_BUTTON = 1
_NO_STYLE = Style()  # under NO_COLOR, Textual fails on a segment whose style is None


def play(world: World, style: str | None = None, delay: float | None = None) -> None:
    """Play and edit `world` until the user quits. With a `delay` in seconds it starts running."""
    app = PlayerApp(world, style, delay)
    autosave = app.canvas.controls.autosave

    def stop() -> None:
        app.should_stop = True
        timer.start()

    # Textual can wait for ever to write to a terminal that has hung up.
    timer = threading.Timer(_STUCK_SECONDS, _save_and_exit, [autosave])
    with uninterrupted(on_interrupt=stop):
        try:
            with terminal_input():
                app.run()
        finally:
            timer.cancel()
            autosave.save_last()
        for path in autosave.paths:
            print(f"Your edits are kept in {printable(str(path))}", file=sys.stderr)
    if app.is_interrupted:
        raise KeyboardInterrupt
    if app.return_code:
        raise RunError("the terminal player stopped on an error")


def _save_and_exit(autosave: Autosave) -> None:
    try:
        autosave.save_last(is_player_free=False)
    finally:
        os._exit(128 + (ending_signal() or signal.SIGINT))


class PlayerApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = "Screen { overflow: hidden; } Canvas { width: 100%; height: 100%; }"

    def __init__(self, world: World, style: str | None = None, delay: float | None = None) -> None:
        if delay is not None and not 0 <= delay < math.inf:
            raise LifeError(f"the delay must be 0 or more seconds, not {quoted(delay)}")
        super().__init__()
        self.player = Player(world, delay=delay)
        self.canvas = Canvas(
            Controls(self.player, View(self.player, style), self.copy_to_clipboard)
        )
        self.is_interrupted = False
        self.should_stop = False  # set when a signal asks the player to stop

    def compose(self) -> ComposeResult:
        yield self.canvas

    def interrupt(self) -> None:
        self.is_interrupted = True
        self.exit()


class Canvas(Widget, can_focus=True):
    """The whole screen. One widget takes every key in order, so fast typing is never misread."""

    app: PlayerApp

    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.controls = controls
        self.lines: list[Strip] = []
        self._dragged_from: Pair | None = None
        self._is_panning = False
        self._wake = asyncio.Event()

    def on_mount(self) -> None:
        self.focus()
        self.controls.offer_works()

    def on_resize(self, event: events.Resize) -> None:
        is_first = not self.lines
        self.controls.view.resize(
            event.size.width, event.size.height - status_rows(event.size.height)
        )
        self._redraw()
        if is_first:
            if self.controls.player.delay is not None:
                self.call_after_refresh(self._start_playing)
            self.run_worker(self._keep_time(), exclusive=True)

    def _start_playing(self) -> None:
        with self._acting():
            self.controls.player.play()

    def render_line(self, y: int) -> Strip:
        return self.lines[y] if y < len(self.lines) else Strip.blank(self.size.width, _NO_STYLE)

    def _redraw(self) -> None:
        width, height = self.size
        old, self.lines = self.lines, screen_lines(self.controls, width, height)
        changed = [y for y, line in enumerate(self.lines) if y >= len(old) or line != old[y]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Around anything that the user does: a refusal becomes a notice."""
        try:
            yield
        except LifeError as error:
            self.controls.notice = str(error)
        self._redraw()
        self._wake.set()

    async def _keep_time(self) -> None:
        controls, player = self.controls, self.controls.player
        next_frame, is_stale = 0.0, False
        while not self.app.should_stop:
            try:
                is_stale |= player.tick() | controls.collect_answer() | controls.collect_parent()
                controls.autosave.save_if_due()
            except LifeError as error:
                controls.notice, is_stale = str(error), True
            if is_stale and (now := time.perf_counter()) >= next_frame:
                self._redraw()
                next_frame, is_stale = now + _FRAME_SECONDS, False
            longest = _FRAME_SECONDS if is_stale or controls.awaited else POLL_SECONDS
            wait = longest if (due := player.wait()) is None else min(due, longest)
            self._wake.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(max(wait, _BREATH_SECONDS)):
                    await self._wake.wait()
        self.app.exit()

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        controls = self.controls
        key = event.character if event.is_printable and event.character else event.key
        if key == "ctrl+c" and (controls.question or not controls.player.selection):
            self.app.interrupt()
        elif key in ("q", "Q") and not controls.question:
            self.app.exit()
        else:
            with self._acting():
                controls.press(key)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        with self._acting():
            self.controls.receive(event.text)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        controls, height = self.controls, self.size.height
        if controls.sheet or controls.question or event.y >= height - status_rows(height):
            return
        self.capture_mouse()
        self._dragged_from, self._is_panning = (event.x, event.y), event.button != _LEFT_BUTTON
        with self._acting():
            controls.notice = ""
            controls.cursor.lift()
            if self._is_panning:
                return
            controls.cursor.move_to(controls.view.cell_at((event.x, event.y)))
            if event.ctrl or event.shift or event.meta:
                controls.cursor.grab()
            else:
                controls.cursor.press()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        controls, place = self.controls, (event.x, event.y)
        if self._dragged_from and self._is_panning:
            with self._acting():
                controls.view.drag(self._dragged_from, place)
                self._dragged_from = place
        elif self._dragged_from or controls.player.floating:
            with self._acting():
                controls.cursor.move_to(controls.view.cell_at(place))

    def on_mouse_up(self) -> None:
        self.release_mouse()
        self._dragged_from = None
        with self._acting():
            self.controls.cursor.lift()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        with self._acting():
            self.controls.view.zoom(1, (event.x, event.y))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        with self._acting():
            self.controls.view.zoom(-1, (event.x, event.y))
