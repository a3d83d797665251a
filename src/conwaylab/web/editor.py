"""The editor behind the page: one thread that owns the player, whatever carries the messages."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.player.autosave import Autosave
from conwaylab.player.player import Player
from conwaylab.system.workers import in_background
from conwaylab.web import commands
from conwaylab.web.client import Client
from conwaylab.web.frames import frame
from conwaylab.web.messages import Header, Message
from conwaylab.world.world import World

FRAMES_IN_FLIGHT = 2
_LONGEST_INBOX = 64
_MESSAGE_SECONDS = 0.02  # a flood of messages gives way to frames this often
_PAUSED_SAVE_SECONDS, _RUNNING_SAVE_SECONDS = 2.0, 20.0
_COMMENT_CHARACTERS = 20_000


class Editor:
    """Any thread may call the public methods. A page gets a new frame only as it acknowledges
    old ones, so a slow page gets fewer frames and never a queue of them.
    """

    def __init__(self, world: World, autosave: Autosave | None = None) -> None:
        self.player = Player(world)
        self._autosave = autosave
        self._clients: list[Client] = []
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._is_open, self._is_fitted = True, False
        self._last_edit: tuple[Document, int] = self.player.simulation.document(), 0
        self._saving: Future[None] | None = None
        self._is_save_failing = False
        self._saved_revision, self._saved_at = 0, time.perf_counter()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def is_backed_up(self) -> bool:
        return self._inbox.qsize() > _LONGEST_INBOX

    def connect(self, send: Callable[[Header, bytes], None]) -> Client:
        client = Client(send)
        self._inbox.put(lambda: self._clients.append(client))
        if self._autosave and self._autosave.offer:
            send({"type": "offer", "text": self._autosave.offer}, b"")
        return client

    def disconnect(self, client: Client) -> None:
        self._inbox.put(lambda: self._clients.remove(client))

    def receive(self, client: Client, text: object) -> None:
        self._inbox.put(lambda: self._handle(client, text))

    def refresh(self) -> None:
        """Show what Python code has done to the world."""
        self._inbox.put(self._refresh)

    def close(self) -> None:
        """Stop, and save. If a step takes too long, save the last edit instead of waiting."""
        self._is_open = False
        self._inbox.put(self.player.pause)
        self._thread.join(0.3)
        if self._autosave and self._thread.is_alive():
            self._autosave.save_last(*self._last_edit)
        elif self._autosave:
            self._autosave.save_last(self.player.simulation.document(), self.player.revision)

    def _run(self) -> None:
        while self._is_open:
            try:
                self._read_inbox()
                # With no page open the world waits, so that a closed tab does not keep a core busy.
                if self._clients and self.player.tick():
                    self._mark_stale()
                self._send_frames()
                self._save_if_due()
            except Exception as error:
                self.player.pause()
                self._mark_stale()
                self._complain(error)

    def _read_inbox(self) -> None:
        wait = self.player.wait() if self._clients else None
        with suppress(queue.Empty):
            self._inbox.get(timeout=_PAUSED_SAVE_SECONDS / 2 if wait is None else wait)()
            deadline = time.perf_counter() + _MESSAGE_SECONDS
            while time.perf_counter() < deadline:
                self._inbox.get_nowait()()

    def _refresh(self) -> None:
        self.player.refresh()
        self._mark_stale()

    def _mark_stale(self) -> None:
        for client in self._clients:
            client.is_stale = True

    def _complain(self, error: BaseException) -> None:
        for client in self._clients:
            commands.complain(client, error)

    def _look_through(self, client: Client) -> None:
        view = self.player.viewport
        view.is_sheared = self.player.simulation.rule.is_hexagonal
        if client.size:
            view.resize(*client.size)
            if not self._is_fitted:
                self._is_fitted = True
                self.player.fit()

    def _handle(self, client: Client, text: object) -> None:
        client.handled += 1
        try:
            message = Message(text)
            kind = message.text("type")
            if kind == "ack":
                client.unacknowledged = max(client.unacknowledged - 1, 0)
                return
            self._mark_stale()
            self._look_through(client)
            if kind in ("restore", "dismiss") and self._autosave:
                if kind == "restore":
                    commands.open_document(self.player, client, self._autosave.earlier())
                self._autosave.offer = ""
                return
            player = self.player
            before = player.revision
            commands.perform(player, client, message)
            world = player.simulation
            if player.revision != before and player.timeline.is_edited_at(world.generation):
                self._last_edit = world.document(), player.revision
        except LifeError as error:
            commands.complain(client, error)

    def _send_frames(self) -> None:
        for client in self._clients:
            if client.is_stale and client.size and client.unacknowledged < FRAMES_IN_FLIGHT:
                self._look_through(client)
                if client.comments != (comments := self.player.world.comments):
                    client.comments = list(comments)
                    text = "\n".join(map(str, comments))[:_COMMENT_CHARACTERS]
                    client.send({"type": "comments", "text": text}, b"")
                client.is_stale = False
                try:
                    client.send(*frame(self.player, client))
                    client.unacknowledged += 1
                except Exception as error:
                    commands.complain(client, error)

    def _save_if_due(self) -> None:
        autosave, player = self._autosave, self.player
        if self._saving and self._saving.done():
            saving, self._saving = self._saving, None
            error = saving.exception()
            if error and not self._is_save_failing:  # once is enough
                self._complain(error)
            self._is_save_failing = bool(error)
        if not autosave or self._saving or player.revision == self._saved_revision:
            return
        is_paused = player.wait() is None or not self._clients
        interval = _PAUSED_SAVE_SECONDS if is_paused else _RUNNING_SAVE_SECONDS
        if time.perf_counter() - self._saved_at > interval:
            self._saved_revision, self._saved_at = player.revision, time.perf_counter()
            document, revision = player.simulation.document(), player.revision
            self._saving = in_background(lambda: autosave.save(document, revision))
