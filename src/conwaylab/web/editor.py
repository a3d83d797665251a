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
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from conwaylab.core.errors import LifeError
from conwaylab.player import recent_works
from conwaylab.player.autosave import POLL_SECONDS, Autosave
from conwaylab.player.input.cursor import Cursor
from conwaylab.player.player import Player
from conwaylab.system.interrupts import WAIT_SECONDS
from conwaylab.system.workers import run_in_background
from conwaylab.web import commands, frames, reports
from conwaylab.web.client import Client, error_header
from conwaylab.web.messages import Message, ReplyHeader
from conwaylab.world.world import World

FRAMES_IN_FLIGHT = 2
_MAX_INBOX_LENGTH = 64
_MESSAGE_SECONDS = 0.02  # During a flood of messages, frames are still sent this often.
_MAX_COMMENT_CHARACTERS = 20_000


class Editor:
    """An Editor serves one world to any number of pages. Any thread may call its public methods.

    The world does not step while no page is open. For pages that can close without saying so, set
    `timeout`: a page then counts as closed once it has left a frame unanswered for that long.

    A "work" is an autosaved editing session. With `autosaves`, each new page is offered the newest
    work of an earlier run, until any page restores a work or dismisses the offer.
    """

    def __init__(self, world: World, autosaves: bool = False, timeout: float = math.inf) -> None:
        self.player = Player(world)
        self._autosave = Autosave(self.player) if autosaves else None
        self._offer = run_in_background(recent_works.newest) if autosaves else None
        self._timeout = timeout
        self._clients: list[Client] = []
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._is_open = True
        self._has_fitted_view = False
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
        self._inbox.put(lambda: self._clients.append(client))

        def send_offer(offer: Future[recent_works.Summary | None]) -> None:
            if work := offer.result():
                send({"type": "offer", "text": work.time, "work": reports.work_card(work)}, b"")

        if self._offer:
            self._offer.add_done_callback(send_offer)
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
        self._inbox.put(lambda: None)  # This wakes the editor's thread.

    def close(self) -> None:
        """Stop, and autosave. If a step takes too long, save the last edit instead of waiting."""
        self._is_open = False
        self.resume()
        self._thread.join(0.3)
        self.player.simulation.journal = None  # The world need no longer record its edits.
        self.player.parent_search.cancel()
        if self._autosave:
            self._autosave.save_last(is_player_free=not self._thread.is_alive())

    def _run(self) -> None:
        """Run the editor's loop until it is closed. Errors are shown on the pages."""
        while self._is_open:
            try:
                self._process_inbox()
                with self._lock_world():
                    if self._is_watched and (self.player.tick() or self.player.fill_graph()):
                        self._mark_stale()
                    self._poll_parent_search()
                    for client in self._clients:
                        self._update_page(client)
            except Exception as error:
                self.player.pause()
                self._mark_stale()
                self._broadcast(error_header(error))
            try:
                if self._autosave and self._is_open:
                    self._autosave.save_if_due()
            except Exception as error:
                self._broadcast(error_header(error))

    @property
    def _is_watched(self) -> bool:
        """Return whether any page is open and is answering."""
        return self._is_open and any(each.is_responsive(self._timeout) for each in self._clients)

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
            wait = 0.0 if self.player.can_fill_graph else self.player.seconds_until_tick()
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
        """Give the shared viewport this page's size. The first time, also fit the world in it."""
        if client.canvas_size:
            self.player.resize(*client.canvas_size)
            if not self._has_fitted_view:
                self._has_fitted_view = True
                self.player.fit()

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
        """Handle a message about the autosaved works, and pass any other to `commands.py`."""
        if client.message_type == "recent":
            list_works = self._autosave.list_works if self._autosave else recent_works.summaries
            client.reply_later(lambda: reports.recent(list_works()))
        elif client.message_type == "restore":
            name = message.text("text") if message.has("text") else self._offered_name()
            self.player.resume(recent_works.read(name))
            self._offer = None
        elif client.message_type == "dismiss":
            self._offer = None
        else:
            commands.MessageHandler(self.player, client).handle(message)

    def _offered_name(self) -> str:
        if not (work := self._offer and self._offer.result()):
            raise LifeError("there is no earlier work to restore")
        return work.name

    def _update_page(self, client: Client) -> None:
        """Send the world's comments if they have changed, and a frame if the page needs one."""
        if not client.canvas_size:
            return
        if client.sent_comments != (comments := self.player.world.comments):
            client.sent_comments = list(comments)
            text = "\n".join(map(str, comments))[:_MAX_COMMENT_CHARACTERS]
            client.send({"type": "comments", "text": text}, b"")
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
