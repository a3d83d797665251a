"""Stops `os.fork` from copying data that another thread is in the middle of changing.

A forked child has only the thread that forked. Whatever the other threads were changing stays half
changed, and their locks are never released. To prevent this, each thread has a lock here, which it
holds during such work by means of `defer_forks`, and a fork first acquires every thread's lock.

`defer_forks` returns the lock itself and not a context manager written in Python, because Ctrl-C
could interrupt a Python `__exit__` before it had released the lock.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Protocol
from weakref import WeakSet


class _HasLock(Protocol):
    """A _HasLock is any object whose `lock` attribute can be replaced after a fork."""

    lock: threading.RLock


# A fork holds this lock while it waits for the others, so that no new work can start ahead of it.
_fork_gate = threading.RLock()
_thread_locks: WeakSet[threading.RLock] = WeakSet()
_locks_held_by_fork = ExitStack()
_lock_owners: WeakSet[_HasLock] = WeakSet()
_fork_callbacks: list[Callable[[], None]] = []


class _ThreadLock(threading.local):
    """This class gives each thread its own lock, and registers it in `_thread_locks`."""

    def __init__(self) -> None:
        self.lock: Any = threading.RLock()
        with _fork_gate:
            _thread_locks.add(self.lock)


_this_thread = _ThreadLock()


def defer_forks() -> AbstractContextManager[bool]:
    """Return a context manager that makes any fork wait until its block has ended.

    Acquire any lock that may be held for a long time before entering the block, or a fork will wait
    for that too.
    """
    lock: AbstractContextManager[bool] = _this_thread.lock
    if not _this_thread.lock._is_owned():
        with _fork_gate:  # Wait here while a fork is under way.
            pass
    return lock


@contextmanager
def allow_forks() -> Iterator[None]:
    """Allow forks during part of a `defer_forks` block in which no data is half changed."""
    depth = 0
    try:
        while _this_thread.lock._is_owned():
            _this_thread.lock.release()
            depth += 1
        yield
    finally:
        for _ in range(depth):
            _this_thread.lock.acquire()


def reset_lock_after_fork(owner: _HasLock) -> None:
    """Give `owner` a new `lock` in each forked child, where the old one's holder may not exist."""
    _lock_owners.add(owner)


def call_before_fork(callback: Callable[[], None]) -> None:
    """Register `callback` to run before each fork, once no other thread is inside `defer_forks`."""
    _fork_callbacks.append(callback)


def _before_fork() -> None:
    """Wait until no other thread is inside `defer_forks`, and then run the registered callbacks."""
    _locks_held_by_fork.enter_context(_fork_gate)
    for lock in list(_thread_locks):
        _locks_held_by_fork.enter_context(lock)
    for callback in _fork_callbacks:
        callback()


def _after_fork() -> None:
    """Release the locks that `_before_fork` acquired."""
    _locks_held_by_fork.pop_all().close()


def _after_fork_in_child() -> None:
    _after_fork()
    for owner in _lock_owners:
        owner.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    # Before a fork, the newest hook runs first. The hook of `logging` takes a lock that the work we
    # wait for may need, so `logging` is imported here to make its hook run after ours.
    import logging  # noqa: F401

    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
    )
