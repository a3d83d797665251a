"""The editor behind the page, which is the same for the web server and for a notebook.

One thread owns the player. Other threads reach it only by putting functions in its inbox. Each
time round its loop, the thread runs those, steps the world, and sends a frame to each page that is
out of date. A page acknowledges each frame, and only a few may be unacknowledged at once, so a slow
page gets fewer frames and never a queue of them.

In a notebook, the user's own code shares the world with the editor. Each of them takes the
simulation's lock to use it.
"""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from conwaylab.core.errors import LifeError
from conwaylab.player.autosave import POLL_SECONDS
from conwaylab.player.input.cursor import Cursor
from conwaylab.player.player import Player
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import WAIT_SECONDS
from conwaylab.web import commands, frames, preferences, reports, saved_works
from conwaylab.web.client import Client, error_header
from conwaylab.web.messages import Message, ReplyHeader
from conwaylab.world.world import World

if TYPE_CHECKING:
    from conwaylab.web.scripts.panel import ScriptPanel

FRAMES_IN_FLIGHT = 2
_MAX_INBOX_LENGTH = 64
_MESSAGE_SECONDS = 0.02  # During a flood of messages, frames are still sent this often.


class Editor:
    """An Editor serves one world to any number of pages. Any thread may call its public methods.

    The world does not step while no page is open. For pages that can close without saying so, set
    `timeout`: a page then counts as closed once it has left a frame unanswered for that long.
    `saved_works.py` describes what `autosaves` turns on. `scripts` is a folder of Golly scripts
    that the pages may run.
    """

    def __init__(
        self,
        world: World,
        autosaves: bool = False,
        timeout: float = math.inf,
        scripts: StrPath | None = None,
    ) -> None:
        self.player = Player(world)
        self._works = saved_works.SavedWorks(self.player, autosaves)
        self._scripts: ScriptPanel | None = None
        if scripts is not None:
            from conwaylab.web.scripts import panel

            self._scripts = panel.ScriptPanel(self.player, Path(scripts).absolute(), self._wake)
        self._preferences = preferences.read()
        self._timeout = timeout
        self._clients: list[Client] = []
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._is_open = True
        self._has_shown_world = False
        self._is_waiting_for_lock = False
        self._resume_event = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def is_backed_up(self) -> bool:
        """Return whether so many messages are waiting that callers should send no more for now."""
        return self._inbox.qsize() > _MAX_INBOX_LENGTH

    def connect(self, send: Callable[[ReplyHeader, bytes], None]) -> Client:
        """Add a page, whose frames and replies will be passed to `send`."""
        client = Client(send, Cursor(self.player))

        def add_client() -> None:
            self._clients.append(client)
            self._works.prepare_offer(client, self._wake)

        self._inbox.put(add_client)
        return client

    def disconnect(self, client: Client) -> None:
        self._inbox.put(lambda: self._clients.remove(client))

    def receive(self, client: Client, text: object) -> None:
        """Queue a message from a page. It is checked when it is handled."""
        self._inbox.put(lambda: self._handle(client, text))

    def suspend(self) -> None:
        """Leave the world to the user's code until `resume`. Messages wait in the meantime."""
        self.resume()
        resume_event = self._resume_event = threading.Event()
        suspended = threading.Event()

        def wait_for_resume() -> None:
            try:
                with self._lock_world():
                    self.player.add_keyframe()  # Undo can then return to these cells at once.
            finally:
                suspended.set()
            resume_event.wait()

        self._inbox.put(wait_for_resume)
        # One of the user's threads may hold the lock for a long step. That must not block this one.
        while self._is_open and not suspended.wait(WAIT_SECONDS) and not self._is_waiting_for_lock:
            pass

    def resume(self) -> None:
        """Carry on after `suspend`, and show what the user's code has done."""
        self._resume_event.set()
        self._wake()

    def _wake(self) -> None:
        """Make the editor's thread go round its loop now."""
        self._inbox.put(lambda: None)

    def close(self) -> None:
        """Stop, and autosave. If a step takes too long, save the last edit instead of waiting."""
        self._is_open = False
        self.resume()
        self._thread.join(0.3)
        self.player.simulation.journal = None  # The world need no longer record its edits.
        self.player.parent_search.cancel()
        is_player_free = not self._thread.is_alive()
        if self._scripts:
            self._scripts.close(is_player_free)
        if autosave := self._works.autosave:
            autosave.save_last(is_player_free)

    def _run(self) -> None:
        """Run the editor's loop until it is closed. Errors are shown on the pages."""
        while self._is_open:
            try:
                self._process_inbox()
                with self._lock_world():
                    if self._is_watched and (self.player.tick() or self._fill_graph()):
                        self._mark_stale()
                    self._poll_parent_search()
                    if self._scripts and self._scripts.poll(self._clients):
                        self._mark_stale()
                    for client in self._clients:
                        self._update_page(client)
            except Exception as error:
                self.player.pause()
                self._mark_stale()
                self._broadcast(error_header(error))
            try:
                if self._works.autosave and self._is_open:
                    self._works.autosave.save_if_due()
                self._works.update_pages(self._clients)
            except Exception as error:
                self._broadcast(error_header(error))

    @property
    def _is_watched(self) -> bool:
        """Return whether any page is open and is answering."""
        return self._is_open and any(each.is_responsive(self._timeout) for each in self._clients)

    @property
    def _can_fill_graph(self) -> bool:
        """Return whether to work on the graph, which a script's next update would only discard."""
        return self.player.can_fill_graph and not (self._scripts and self._scripts.is_running)

    def _fill_graph(self) -> bool:
        return self._can_fill_graph and self.player.fill_graph()

    @contextmanager
    def _lock_world(self) -> Iterator[None]:
        """Hold the world's lock, after telling the player of anything the user's code has done."""
        self._is_waiting_for_lock = True
        with self.player.simulation.lock:
            self._is_waiting_for_lock = False
            if self._is_open and self.player.absorb_external_changes():
                self._mark_stale()
            yield

    def _process_inbox(self) -> None:
        """Run the queued functions. If there are none, wait for one until other work is due."""
        wait = None
        if self._is_watched:
            wait = 0.0 if self._can_fill_graph else self.player.seconds_until_tick()
        with suppress(queue.Empty):
            self._inbox.get(timeout=POLL_SECONDS if wait is None else min(wait, POLL_SECONDS))()
            slice_end = time.perf_counter() + _MESSAGE_SECONDS
            while time.perf_counter() < slice_end:
                self._inbox.get_nowait()()

    def _poll_parent_search(self) -> None:
        """If a search for a parent is running, show its progress or its outcome."""
        if self.player.parent_search.is_running:
            self._mark_stale()
            try:
                if notice := self.player.parent_search.poll():
                    self._broadcast({"type": "notice", "text": notice})
            except LifeError as error:
                self._broadcast(error_header(error))

    def _mark_stale(self) -> None:
        """Note that every page needs a new frame."""
        for client in self._clients:
            client.is_stale = True

    def _broadcast(self, header: ReplyHeader) -> None:
        for client in self._clients:
            client.send(header, b"")

    def _use_canvas_of(self, client: Client) -> None:
        """Give the shared viewport this page's size. The first time, also open the world in it."""
        if client.canvas_size:
            self.player.resize(*client.canvas_size)
            if not self._has_shown_world:
                self._has_shown_world = True
                self.player.show_opening_view()
                self.player.autostart()

    def _handle(self, client: Client, text: object) -> None:
        """Carry out a page's message, or reply with the reason for refusing it."""
        client.message_count += 1
        client.message_type = ""
        client.silent_since = None
        try:
            message = Message(text)
            client.message_type = message.text("type")[:40]
            if client.message_type == "ack":
                client.unacknowledged_frames = max(client.unacknowledged_frames - 1, 0)
                return
            self._mark_stale()
            with self._lock_world():
                self._use_canvas_of(client)
                self._carry_out(client, message)
        except LifeError as error:
            client.reply("error", error.message)

    def _carry_out(self, client: Client, message: Message) -> None:
        """Pass a message to the part of the editor that deals with its type."""
        if self._scripts and self._scripts.handle(client, message):
            return
        if client.message_type in saved_works.MESSAGE_TYPES:
            self._works.handle(client, message)
        elif client.message_type == "preferences":
            changes = preferences.valid_settings(message.value("settings"))
            self._preferences = self._preferences | changes
            preferences.update(changes)
        else:
            commands.MessageHandler(self.player, client).handle(message)

    def _update_page(self, client: Client) -> None:
        """Send any comments or settings that have changed, and a frame if the page needs one."""
        if not client.canvas_size:
            return
        settings, comments = self._preferences, list(self.player.world.comments)
        client.send_if_changed("preferences", settings, lambda: {"settings": settings})
        client.send_if_changed("comments", comments, lambda: reports.comments(comments))
        if self._scripts:
            self._scripts.update_page(client)
        if not client.is_stale:
            return
        client.silent_since = client.silent_since or time.perf_counter()
        if client.unacknowledged_frames < FRAMES_IN_FLIGHT:
            self._use_canvas_of(client)
            client.is_stale = False
            try:
                client.send(*frames.build_frame(self.player, client))
                client.unacknowledged_frames += 1
            except Exception as error:
                client.send(error_header(error), b"")
