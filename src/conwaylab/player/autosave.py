"""Saves the player's work in the background as the user goes.

A work is one edited world with its timeline, and `recent_works.py` reads and writes its files. Each
world that is opened gets its own files, and is known here by its timeline's id. The player's thread
only queues works, which are immutable, and another thread writes them.
"""

import math
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from conwaylab.core.errors import LifeError, RunError
from conwaylab.core.pattern import storage_of
from conwaylab.engines.registry import devices
from conwaylab.player import recent_works
from conwaylab.player.editing import Editing
from conwaylab.player.history.timeline import Keyframe
from conwaylab.player.recent_works import Work
from conwaylab.system.workers import run_in_background
from conwaylab.world.emergency_save import dated_name, rescue_document

POLL_SECONDS = 0.5
_EDITING_INTERVAL_SECONDS = 1.0
_RUNNING_INTERVAL_SECONDS = 20.0
# More cells than this would take gigabytes to copy from an engine's device, and longer than the
# time from one save to the next.
_MAX_CELLS_FROM_DEVICE = 1 << 25


class Autosave:
    """An Autosave watches a player, and keeps its works' files up to date.

    A front end must show `problem` for as long as that is not empty.
    """

    def __init__(self, player: Editing) -> None:
        self._player = player
        player.on_change = self._queue_current_work
        player.on_drawing_removed = self._queue_work
        self._names: dict[int, str] = {}
        self._paths: dict[int, Path] = {}
        # None asks for a work's files to be deleted, because all its edits have been undone.
        self._pending: dict[int, Work | None] = {}
        self._pending_lock = threading.Lock()
        self._writing_lock = threading.Lock()
        self._current_write: Future[None] | None = None
        self._write_error = ""
        # For each work that is too large to save, this names the device that has its cells.
        self._too_large: dict[int, str] = {}
        self._queued_revision = player.revision
        self._last_write_time = -math.inf

    @property
    def paths(self) -> list[Path]:
        """Return the macrocell files that this run has written."""
        return list(self._paths.values())

    @property
    def problem(self) -> str:
        """Return a sentence that says why the work is not being saved, or "" if it is."""
        cause = self._write_error
        if device := self._too_large.get(self._player.timeline.id):
            cause = f"it has over {_MAX_CELLS_FROM_DEVICE:,} cells on the {device}"
        return cause and f"Your work is not being autosaved, so save it yourself ({cause})."

    def _queue_current_work(self) -> None:
        """Queue the player's work, or else its deletion if it has no edits."""
        self._queued_revision = self._player.revision
        if self._player.timeline.is_edited:
            self._queue_work(self._player.work())
        else:
            self._too_large.pop(self._player.timeline.id, None)
            self._put_in_queue(self._player.timeline.id, None)

    def _queue_work(self, work: Work) -> None:
        """Queue as much of an edited work as can be saved."""
        timeline = work.timeline
        self._too_large.pop(timeline.id, None)
        if not work.drawing.pattern:
            return  # Erasing every cell must not erase the saved drawing too.
        if large_edit := next(filter(_is_too_large, timeline.edits), None):
            device = devices()[storage_of(large_edit.pattern).engine_name]
            self._too_large[timeline.id] = device.label
            return
        if _is_too_large(work.shown):
            work = Work(timeline, timeline.latest_edit(work.shown.generation))
        self._put_in_queue(timeline.id, work)

    def _put_in_queue(self, timeline_id: int, work: Work | None) -> None:
        with self._pending_lock:
            self._pending.pop(timeline_id, None)  # The newest work must be written last.
            if work:
                self._names.setdefault(timeline_id, dated_name())
            if timeline_id in self._names:
                self._pending[timeline_id] = work

    def save_if_due(self) -> None:
        """Start a write if one is due. The player's thread calls this every `POLL_SECONDS`.

        A write that fails sets `problem`, and is tried again until it succeeds.
        """
        if write := self._current_write:
            if not write.done():
                return
            self._current_write = None
            error = write.exception()
            self._write_error = (str(error) or type(error).__name__) if error else ""
        player = self._player
        elapsed = time.perf_counter() - self._last_write_time
        interval = _RUNNING_INTERVAL_SECONDS if player.is_running else _EDITING_INTERVAL_SECONDS
        if player.revision != self._queued_revision and elapsed > interval:
            self._queue_current_work()
        if (self._pending or self._write_error) and elapsed > _EDITING_INTERVAL_SECONDS:
            self._last_write_time = time.perf_counter()
            self._current_write = run_in_background(self._write_pending)

    def _write_pending(self) -> None:
        """Write or delete the files of every queued work. Any thread may call this."""
        with self._writing_lock:
            with self._pending_lock:
                batch = list(self._pending.items())
            for timeline_id, work in batch:
                name = self._names[timeline_id]
                if work:
                    self._paths[timeline_id] = recent_works.write(name, work)
                elif self._paths.pop(timeline_id, None):
                    recent_works.delete(name)
                with self._pending_lock:
                    # A newer version that was queued meanwhile must stay in the queue.
                    if self._pending.get(timeline_id) is work:
                        self._pending.pop(timeline_id, None)

    def list_works(self) -> list[recent_works.Summary]:
        """Write any queued works, and return all the recent ones. Any thread may call this."""
        with suppress(LifeError):  # `save_if_due` will put the error in `problem`.
            self._write_pending()
        return list(recent_works.summaries())

    def save_last(self, is_player_free: bool = True) -> None:
        """Save now, because the program is ending.

        If the player is stuck in a step, any thread can pass `is_player_free=False` to save the
        edits that are queued. If saving fails, the cells go elsewhere, and the error says where.
        """
        if is_player_free and self._player.revision != self._queued_revision:
            self._queue_current_work()
        try:
            self._write_pending()
        except LifeError as error:
            # Only the drawing is irreplaceable, since later generations can be computed from it.
            unsaved = filter(None, self._pending.copy().values())
            drawings = [work.timeline.document(work.drawing) for work in unsaved]
            if paths := ", ".join(str(path) for path in map(rescue_document, drawings) if path):
                raise RunError(f"{error}. The work is kept in {paths}") from None
            raise


def _is_too_large(keyframe: Keyframe) -> bool:
    """Return whether the keyframe's cells are on a device, and are too many to copy from it."""
    storage = storage_of(keyframe.pattern)
    return bool(storage.engine_name) and storage.cell_count > _MAX_CELLS_FROM_DEVICE
