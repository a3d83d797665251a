"""The editor behind the page: one thread that owns the player, whatever carries the messages."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from conwaylab.core.errors import LifeError
from conwaylab.player.autosave import POLL_SECONDS, Autosave
from conwaylab.player.input.cursor import Cursor
from conwaylab.player.player import Player
from conwaylab.system.interrupts import WAIT_SECONDS
from conwaylab.web import commands, recent
from conwaylab.web.client import Client, complaint
from conwaylab.web.frames import frame
from conwaylab.web.messages import Header, Message
from conwaylab.world.world import World

FRAMES_IN_FLIGHT = 2
_LONGEST_INBOX = 64
_MESSAGE_SECONDS = 0.02  # a flood of messages gives way to frames this often
_COMMENT_CHARACTERS = 20_000


class Editor:
    """Any thread may call the public methods. A page gets a new frame only as it acknowledges
    old ones, so a slow page gets fewer frames and never a queue of them.

    The world waits while no page is open. Where a page can go without a word, it counts as gone
    once it has left a frame unanswered for `patience` seconds.
    """

    def __init__(self, world: World, autosaves: bool = False, patience: float = math.inf) -> None:
        self.player = Player(world)
        self._autosave = Autosave(self.player) if autosaves else None
        self._recent = recent.Recent(self.player, self._autosave)
        self._patience = patience
        self._clients: list[Client] = []
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._is_open, self._is_fitted = True, False
        self._released, self._is_locked_out = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def is_backed_up(self) -> bool:
        return self._inbox.qsize() > _LONGEST_INBOX

    def connect(self, send: Callable[[Header, bytes], None]) -> Client:
        client = Client(send, Cursor(self.player))
        self._inbox.put(lambda: self._clients.append(client))
        self._recent.make_offer(client)
        return client

    def disconnect(self, client: Client) -> None:
        self._inbox.put(lambda: self._clients.remove(client))

    def receive(self, client: Client, text: object) -> None:
        self._inbox.put(lambda: self._handle(client, text))

    def hold(self) -> None:
        """Leave the world to a program until `release`. Pages' messages wait meanwhile."""
        self.release()
        released = self._released = threading.Event()
        is_held = threading.Event()

        def wait() -> None:
            try:
                with self._turn():
                    self.player.keep_shown()
            finally:
                is_held.set()
            released.wait()

        self._inbox.put(wait)
        # A thread of the program's may be in a long step, which is no reason to stop its others.
        while self._is_open and not is_held.wait(WAIT_SECONDS) and not self._is_locked_out:
            pass

    def release(self) -> None:
        """Go on, and show what the program has done."""
        self._released.set()
        self._inbox.put(lambda: None)

    def close(self) -> None:
        """Stop, and save. If a step takes too long, save the last edit instead of waiting."""
        self._is_open = False
        self.release()
        self._thread.join(0.3)
        self.player.simulation.journal = None
        self.player.parent_search.cancel()
        if self._autosave:
            self._autosave.save_last(is_player_free=not self._thread.is_alive())

    def _run(self) -> None:
        while self._is_open:
            try:
                self._read_inbox()
                with self._turn():
                    if self._is_watched and (self.player.tick() or self.player.fill_graph()):
                        self._mark_stale()
                    self._collect_parent()
                    self._send_frames()
            except Exception as error:
                self.player.pause()
                self._mark_stale()
                self._complain(error)
            self._save_if_due()

    @property
    def _is_watched(self) -> bool:
        return self._is_open and not all(each.is_away(self._patience) for each in self._clients)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The world is ours, and the player knows of anything that a program has done to it."""
        self._is_locked_out = True
        with self.player.simulation.lock:
            self._is_locked_out = False
            if self._is_open and self.player.refresh():
                self._mark_stale()
            yield

    def _read_inbox(self) -> None:
        player, wait = self.player, None
        if self._is_watched:
            wait = 0.0 if player.can_fill_graph else player.seconds_until_tick()
        with suppress(queue.Empty):
            self._inbox.get(timeout=POLL_SECONDS if wait is None else min(wait, POLL_SECONDS))()
            deadline = time.perf_counter() + _MESSAGE_SECONDS
            while time.perf_counter() < deadline:
                self._inbox.get_nowait()()

    def _collect_parent(self) -> None:
        if self.player.parent_search.seconds is None:
            return
        self._mark_stale()
        try:
            if notice := self.player.parent_search.poll():
                self._tell_all({"type": "notice", "text": notice})
        except LifeError as error:
            self._complain(error)

    def _mark_stale(self) -> None:
        for client in self._clients:
            client.is_stale = True

    def _complain(self, error: BaseException) -> None:
        self._tell_all(complaint(error))

    def _tell_all(self, header: Header) -> None:
        for client in self._clients:
            client.send(header, b"")

    def _look_through(self, client: Client) -> None:
        if client.size:
            self.player.resize(*client.size)
            if not self._is_fitted:
                self._is_fitted = True
                self.player.fit()

    def _handle(self, client: Client, text: object) -> None:
        client.handled, client.about, client.silent_since = client.handled + 1, "", None
        try:
            message = Message(text)
            client.about = message.text("type")[:40]
            if client.about == "ack":
                client.unacknowledged = max(client.unacknowledged - 1, 0)
                return
            self._mark_stale()
            with self._turn():
                self._look_through(client)
                if client.about in recent.MESSAGES:
                    self._recent.perform(client, message)
                else:
                    commands.perform(self.player, client, message)
        except LifeError as error:
            client.reply("error", error.message)

    def _send_frames(self) -> None:
        for client in self._clients:
            if not client.size:
                continue
            if client.comments != (comments := self.player.world.comments):
                client.comments = list(comments)
                text = "\n".join(map(str, comments))[:_COMMENT_CHARACTERS]
                client.send({"type": "comments", "text": text}, b"")
            if not client.is_stale:
                continue
            client.silent_since = client.silent_since or time.perf_counter()
            if client.unacknowledged < FRAMES_IN_FLIGHT:
                self._look_through(client)
                client.is_stale = False
                try:
                    client.send(*frame(self.player, client))
                    client.unacknowledged += 1
                except Exception as error:
                    client.send(complaint(error), b"")

    def _save_if_due(self) -> None:
        try:
            if self._autosave and self._is_open:
                self._autosave.save_if_due()
        except Exception as error:
            self._complain(error)
