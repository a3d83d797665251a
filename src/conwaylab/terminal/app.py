"""The Textual application behind `life play`.

It passes keyboard and mouse events to `Controls`, runs the playback loop, and redraws the screen
lines that have changed.
"""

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
from conwaylab.system.interrupts import defer_interrupts, termination_signal
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.screen import footer_height, screen_lines
from conwaylab.terminal.view import TerminalView
from conwaylab.world.settings import Pair
from conwaylab.world.world import World

_FRAME_SECONDS = 1 / 40
_MIN_SLEEP_SECONDS = 0.002  # A pause between ticks lets keys be handled during a long jump.
_STUCK_SECONDS = 2.0  # After a signal, Textual has this long to exit before the process is ended.
_LEFT_BUTTON = 1
_NO_TERMINAL = "life play needs a terminal: for a pipe or a file, use life run --every 1"
_NO_STYLE = Style()  # Under NO_COLOR, Textual fails on a segment whose style is None.


def play(world: World, style: str | None = None, delay: float | None = None) -> None:
    """Play and edit `world` until the user quits.

    If `delay`, the number of seconds for each generation, is given, playback starts at once.
    """
    app = PlayerApp(world, style, delay)
    autosave = app.canvas.controls.autosave

    def stop() -> None:
        app.should_stop = True
        watchdog.start()

    # Textual can wait for ever to write to a terminal that has hung up.
    watchdog = threading.Timer(_STUCK_SECONDS, _save_and_exit, [autosave])
    with defer_interrupts(on_interrupt=stop):
        try:
            with terminal_input():
                app.run()
        finally:
            watchdog.cancel()
            autosave.save_last()
        for path in autosave.paths:
            print(f"Your edits are kept in {printable(str(path))}", file=sys.stderr)
    if app.is_interrupted:
        raise KeyboardInterrupt
    if app.return_code:
        raise RunError("the terminal player stopped on an error")


@contextmanager
def terminal_input() -> Iterator[None]:
    """Make descriptor 0, which Textual reads, refer to the terminal during this block.

    The keyboard then works even if a pattern was piped in. Raise LifeError if there is no terminal.
    """
    # Textual draws on standard error, and measures standard output.
    if not (os.isatty(1) and os.isatty(2)) or os.environ.get("TERM") == "dumb" or not sys.__stdin__:
        raise LifeError(_NO_TERMINAL)
    if os.isatty(0):
        yield
        return
    try:
        terminal = os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR)
    except OSError:
        raise LifeError(_NO_TERMINAL) from None
    original_stdin = os.dup(0)
    try:
        os.dup2(terminal, 0)
        yield
    finally:
        os.dup2(original_stdin, 0)
        os.close(original_stdin)
        os.close(terminal)


def _save_and_exit(autosave: Autosave) -> None:
    """Save the user's edits and end the process at once, with the exit status for the signal."""
    try:
        autosave.save_last(is_player_free=False)
    finally:
        os._exit(128 + (termination_signal() or signal.SIGINT))


class PlayerApp(App[None]):
    """A PlayerApp is the Textual application. Its only widget is a `PlayerWidget`."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = "Screen { overflow: hidden; } PlayerWidget { width: 100%; height: 100%; }"

    def __init__(self, world: World, style: str | None = None, delay: float | None = None) -> None:
        if delay is not None and not 0 <= delay < math.inf:
            raise LifeError(f"the delay must be 0 or more seconds, not {quoted(delay)}")
        super().__init__()
        self.player = Player(world)
        self.player.delay = delay
        view = TerminalView(self.player, style)
        self.canvas = PlayerWidget(Controls(self.player, view, self.copy_to_clipboard))
        self.is_interrupted = False  # After Ctrl-C, `play` raises KeyboardInterrupt.
        self.should_stop = False  # This is set when a signal asks the player to stop.

    def compose(self) -> ComposeResult:
        yield self.canvas


class PlayerWidget(Widget, can_focus=True):
    """A PlayerWidget fills the screen and receives all input.

    Because a single widget handles every key in order, fast typing never reaches the wrong handler.
    """

    app: PlayerApp

    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.controls = controls
        self.lines: list[Strip] = []
        self._drag_position: Pair | None = None
        self._is_panning = False
        self._wake_event = asyncio.Event()

    def on_mount(self) -> None:
        self.focus()
        self.controls.announce_latest_autosave()

    def on_resize(self, event: events.Resize) -> None:
        is_first_resize = not self.lines
        width, height = event.size
        self.controls.view.resize(width, height - footer_height(height))
        self._redraw()
        if is_first_resize:
            self.call_after_refresh(self._start_if_asked)
            self.run_worker(self._run_playback_loop(), exclusive=True)

    def _start_if_asked(self) -> None:
        """Start playing if the user gave a delay, or if the world's script says so."""
        player = self.controls.player
        with self._user_action():
            if player.delay is None:
                player.autostart()
            else:
                player.play()

    def render_line(self, y: int) -> Strip:
        return self.lines[y] if y < len(self.lines) else Strip.blank(self.size.width, _NO_STYLE)

    def _redraw(self) -> None:
        """Rebuild the screen's lines, and have Textual repaint the ones that changed."""
        width, height = self.size
        old = self.lines
        self.lines = screen_lines(self.controls, width, height)
        changed = [y for y, line in enumerate(self.lines) if y >= len(old) or line != old[y]]
        if changed:  # With no regions, Textual would repaint everything.
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    @contextmanager
    def _user_action(self) -> Iterator[None]:
        """Wrap a user's action: show a LifeError as a notice, then redraw and wake playback."""
        try:
            yield
        except LifeError as error:
            self.controls.notify(error.message)
        self._redraw()
        self._wake_event.set()

    async def _run_playback_loop(self) -> None:
        """Step the player, poll background work and redraw, until the app is asked to stop."""
        controls, player = self.controls, self.controls.player
        next_frame_time = 0.0
        needs_redraw = False
        while not self.app.should_stop:
            try:
                needs_redraw |= player.tick()
                needs_redraw |= controls.poll_background_task()
                if player.parent_search.is_running:
                    controls.notice = player.parent_search.poll() or controls.notice
                    needs_redraw = True
                problem = controls.autosave.problem
                controls.autosave.save_if_due()
                needs_redraw |= controls.autosave.problem != problem
            except LifeError as error:
                controls.notify(error.message)
                needs_redraw = True
            now = time.perf_counter()
            if needs_redraw and now >= next_frame_time:
                self._redraw()
                next_frame_time = now + _FRAME_SECONDS
                needs_redraw = False
            timeout = _FRAME_SECONDS if needs_redraw or controls.background_task else POLL_SECONDS
            if (until_next_tick := player.seconds_until_tick()) is not None:
                timeout = min(until_next_tick, timeout)
            self._wake_event.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(max(timeout, _MIN_SLEEP_SECONDS)):
                    await self._wake_event.wait()
        self.app.exit()

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        controls = self.controls
        # Textual gives Alt+R the character "r".
        is_typed = event.is_printable and not event.key.startswith("alt+")
        key = event.character if is_typed and event.character else event.key
        if key == "ctrl+c" and (controls.prompt or not controls.player.selection):
            self.app.is_interrupted = True
            self.app.exit()
        elif key in ("q", "Q") and not controls.prompt:
            self.app.exit()
        else:
            with self._user_action():
                controls.press(key)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        with self._user_action():
            self.controls.paste_text(event.text)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Start a drag: draw with the left button, select with a modifier key, or else pan."""
        controls = self.controls
        height = self.size.height
        if controls.list_screen or controls.prompt or event.y >= height - footer_height(height):
            return
        self.capture_mouse()
        self._drag_position = (event.x, event.y)
        self._is_panning = event.button != _LEFT_BUTTON
        with self._user_action():
            controls.notice = ""
            controls.cursor.end_gesture()
            if self._is_panning:
                return
            controls.cursor.move_to(controls.view.cell_at((event.x, event.y)))
            if event.ctrl or event.shift or event.meta:
                controls.cursor.move_or_select()
            else:
                controls.cursor.press()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        controls = self.controls
        position = (event.x, event.y)
        if self._drag_position and self._is_panning:
            with self._user_action():
                controls.view.drag(self._drag_position, position)
                self._drag_position = position
        elif self._drag_position or controls.player.floating:
            with self._user_action():
                controls.cursor.move_to(controls.view.cell_at(position))

    def on_mouse_up(self) -> None:
        self.release_mouse()
        self._drag_position = None
        with self._user_action():
            self.controls.cursor.end_gesture()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        with self._user_action():
            self.controls.view.zoom(1, (event.x, event.y))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        with self._user_action():
            self.controls.view.zoom(-1, (event.x, event.y))
