"""What is kept for each open page."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from conwaylab.player.gestures import Selecting, Stroke
from conwaylab.web.messages import Header

Pair = tuple[int, int]


@dataclass(eq=False)
class Client:
    """Pages share the world and the view's middle, and each has its own size and pointer.

    `send` may be called from any thread. `handled` counts the page's messages, which tells it
    when a frame includes the cells that it has drawn.
    """

    send: Callable[[Header, bytes], None]
    size: Pair | None = None
    pointer: Pair | None = None
    explains: bool = False
    stroke: Stroke | None = None
    selecting: Selecting | None = None
    handled: int = 0
    unacknowledged: int = 0
    is_stale: bool = True
    comments: list[str] | None = None
    jobs: list[Future[None]] = field(default_factory=list)
