"""Keeping a fork from copying another thread's work half done.

A forked child has only the thread that forked, so whatever the others were changing stays as it
was, and their locks stay taken. Each thread has a lock here that it holds over such work, and a
fork first collects them all. They are plain locks, since Ctrl-C can cut an `__exit__` in Python.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Protocol
from weakref import WeakSet


class _HasLock(Protocol):
    lock: threading.RLock


_door = threading.RLock()  # held by a fork while it waits, so that no new work gets ahead of it
_all_locks: WeakSet[threading.RLock] = WeakSet()
_collected = ExitStack()
_owners: WeakSet[_HasLock] = WeakSet()
_preparations: list[Callable[[], None]] = []


class _Own(threading.local):
    def __init__(self) -> None:
        self.lock: Any = threading.RLock()
        with _door:
            _all_locks.add(self.lock)


_own = _Own()


def unforked() -> AbstractContextManager[bool]:
    """A fork waits for the end of this block, so take any lock that is held for long first."""
    lock: AbstractContextManager[bool] = _own.lock
    if not _own.lock._is_owned():
        with _door:
            pass
    return lock


@contextmanager
def forkable() -> Iterator[None]:
    """A stretch inside `unforked` where nothing is half done."""
    depth = 0
    try:
        while _own.lock._is_owned():
            _own.lock.release()
            depth += 1
        yield
    finally:
        for _ in range(depth):
            _own.lock.acquire()


def unlock_in_children(owner: _HasLock) -> None:
    """In a forked child, the owner gets a new lock in place of one that a lost thread held."""
    _owners.add(owner)


def before_forks(prepare: Callable[[], None]) -> None:
    """Call this at each fork, once no other thread is inside `unforked`."""
    _preparations.append(prepare)


def _before_fork() -> None:
    _collected.enter_context(_door)
    for lock in list(_all_locks):
        _collected.enter_context(lock)
    for prepare in _preparations:
        prepare()


def _after_fork() -> None:
    _collected.pop_all().close()


def _in_child() -> None:
    _after_fork()
    for owner in _owners:
        owner.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    # Hooks run newest first, and logging's takes a lock that the work we wait for may need.
    import logging  # noqa: F401

    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
