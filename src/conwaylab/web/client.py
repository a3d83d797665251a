"""What is kept for each open page, and how it is answered."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import UserMessage, text_for
from conwaylab.player.input.cursor import Cursor
from conwaylab.player.input.gestures import Gesture
from conwaylab.system.workers import run_in_background
from conwaylab.web.messages import Header
from conwaylab.world.settings import Pair

Reply = tuple[Header, bytes]

_MOST_JOBS = 4


@dataclass(eq=False)
class Client:
    """Pages share the world and the view's middle, and each has its own size, pointer and cursor.

    `send` may be called from any thread. `handled` counts the page's messages, which tells it
    when a frame includes the cells that it has drawn, and which of them a reply is to.
    """

    send: Callable[[Header, bytes], None]
    cursor: Cursor
    size: Pair | None = None
    pointer: Pair | None = None
    explains: bool = False
    gesture: Gesture | None = None
    doubted: Document | None = None  # what the page is asking the user about
    handled: int = 0
    about: str = ""  # the type of the message in hand
    unacknowledged: int = 0
    silent_since: float | None = None  # when the first frame after its last message was sent
    is_stale: bool = True
    comments: list[str] | None = None
    jobs: list[Future[None]] = field(default_factory=list)

    def is_away(self, patience: float) -> bool:
        return self.silent_since is not None and time.perf_counter() - self.silent_since > patience

    @property
    def _request(self) -> Header:
        return {"about": self.about, "request": self.handled}

    def reply(self, kind: str, message: UserMessage) -> None:
        self.send({"type": kind, "text": text_for("page", message)} | self._request, b"")

    def notify(self, notice: UserMessage) -> None:
        if notice:
            self.reply("notice", notice)

    def reply_later(self, report: Callable[[], Reply]) -> None:
        self.jobs = [job for job in self.jobs if not job.done()]
        if len(self.jobs) >= _MOST_JOBS:
            raise LifeError("still working on earlier requests: try again in a moment")
        request = self._request

        def reply() -> None:
            try:
                header, payload = report()
            except Exception as error:
                header, payload = complaint(error), b""
            self.send(header | request, payload)

        self.jobs.append(run_in_background(reply))


def complaint(error: BaseException) -> Header:
    """Return the reply that shows an error on the page. Any but a LifeError is an internal one."""
    if isinstance(error, CancelledError):
        error = LifeError("a newer question has taken this one's place")
    message = error.message if isinstance(error, LifeError) else f"internal error: {error!r}"
    return {"type": "error", "text": text_for("page", message)}
