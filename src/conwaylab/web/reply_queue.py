"""Holds the editor's replies to a notebook's page until the page asks for them."""

import threading
import time

from conwaylab.web.messages import Reply, ReplyHeader

MAX_REPLIES = 1000


class ReplyQueue:
    """A ReplyQueue keeps the replies to one page in order. Any thread may call its methods.

    A page can vanish without saying so. A queue that outgrows `MAX_REPLIES` therefore drops all of
    its replies, and accepts no more.
    """

    def __init__(self) -> None:
        self.has_overflowed = False
        self._replies: list[Reply] = []
        self._condition = threading.Condition()
        self._last_take_time = time.perf_counter()

    @property
    def seconds_since_take(self) -> float:
        return time.perf_counter() - self._last_take_time

    def put(self, header: ReplyHeader, payload: bytes) -> None:
        """Add a reply, without waiting."""
        with self._condition:
            if self.has_overflowed or len(self._replies) >= MAX_REPLIES:
                self.has_overflowed = True
                self._replies.clear()
            else:
                self._replies.append((header, payload))
                self._condition.notify()

    def take(self, timeout: float) -> list[Reply]:
        """Remove and return all the replies. If there are none, wait up to `timeout` for one."""
        with self._condition:
            self._condition.wait_for(lambda: self._replies, timeout)
            replies, self._replies = self._replies, []
            self._last_take_time = time.perf_counter()
            return replies
