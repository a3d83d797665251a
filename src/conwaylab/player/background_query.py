"""Runs the player's slow queries on another thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from conwaylab.system.interrupts import set_cancel_event
from conwaylab.system.workers import run_in_background

Answer = TypeVar("Answer")


class BackgroundQuery:
    """A BackgroundQuery runs one function at a time in the background.

    Starting another cancels the previous one, whose future then raises CancelledError.
    """

    def __init__(self) -> None:
        self._cancel_event = threading.Event()

    def start(self, function: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        self.cancel()
        cancel_event = self._cancel_event = threading.Event()

        def run() -> Answer:
            set_cancel_event(cancel_event)
            return function(*arguments)

        return run_in_background(run)

    def cancel(self) -> None:
        self._cancel_event.set()
