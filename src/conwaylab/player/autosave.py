"""Saving a player's work as it goes, in the background, with a file for each world."""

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
from conwaylab.world.emergency_save import dated_name, rescue

POLL_SECONDS = 0.5
_EDITING_SECONDS, _RUNNING_SECONDS = 1.0, 20.0
# More cells than this would take gigabytes to copy from an engine's device, and longer than the
# time from one save to the next.
_MAX_CELLS_FROM_DEVICE = 1 << 25


class Autosave:
    """Each world is known by its timeline's number."""

    def __init__(self, player: Editing) -> None:
        self._player, player.on_change = player, self._take
        self._names: dict[int, str] = {}
        self._paths: dict[int, Path] = {}
        self._waiting: dict[int, Work | None] = {}  # None once every edit has been undone
        self._waiting_lock, self._writing_lock = threading.Lock(), threading.Lock()
        self._saving: Future[None] | None = None
        self._is_failing = False
        # For each drawing that is too large, the device that holds it, or "" once the user is told.
        self._too_large: dict[int, str] = {}
        self._revision = player.revision
        self._saved_at = -math.inf

    @property
    def paths(self) -> list[Path]:
        """The macrocell files that this run has written."""
        return list(self._paths.values())

    def _take(self) -> None:
        """Note the player's work for the next save."""
        self._revision, timeline = self._player.revision, self._player.timeline
        work = self._player.work() if timeline.is_work else None
        if work and not work.drawing.pattern:
            return  # erasing everything must not erase the saved drawing too
        if work and (large_edit := next(filter(_is_too_large, timeline.edits), None)):
            device = devices()[storage_of(large_edit.pattern).engine_name]
            self._too_large.setdefault(timeline.number, device.label)
            return
        if work and _is_too_large(work.shown):
            work = Work(timeline, timeline.latest_edit(work.shown.generation))
        with self._waiting_lock:
            self._waiting.pop(timeline.number, None)
            if work:
                self._names.setdefault(timeline.number, dated_name())
            if timeline.number in self._names:
                self._waiting[timeline.number] = work

    def save_if_due(self) -> None:
        """For the player's thread to call every `POLL_SECONDS`. A run of failures raises once."""
        if saving := self._saving:
            if not saving.done():
                return
            was_failing, self._is_failing = self._is_failing, bool(saving.exception())
            self._saving = None
            if not was_failing:
                saving.result()
        player, waited = self._player, time.perf_counter() - self._saved_at
        interval = _RUNNING_SECONDS if player.is_running else _EDITING_SECONDS
        if player.revision != self._revision and waited > interval:
            self._take()
        if self._waiting and waited > _EDITING_SECONDS:
            self._saved_at = time.perf_counter()
            self._saving = run_in_background(self.write_waiting)
        if device := self._too_large.get(player.timeline.number):
            self._too_large[player.timeline.number] = ""
            raise RunError(
                f"a drawing of over {_MAX_CELLS_FROM_DEVICE:,} cells on the {device} is not "
                "autosaved: save it yourself to keep it"
            )

    def write_waiting(self) -> None:
        """Any thread may call this."""
        with self._writing_lock:
            with self._waiting_lock:
                batch = list(self._waiting.items())
            for number, work in batch:
                if work:
                    self._paths[number] = recent_works.write(self._names[number], work)
                elif self._paths.pop(number, None):
                    recent_works.discard(self._names[number])
                with self._waiting_lock:
                    if self._waiting.get(number) is work:
                        self._waiting.pop(number, None)

    def listing(self) -> list[recent_works.Summary]:
        """The recent works, with this run's up to date. Any thread may call this."""
        with suppress(LifeError):  # the periodic save reports it
            self.write_waiting()
        return list(recent_works.recent())

    def save_last(self, is_player_free: bool = True) -> None:
        """Save now, as there will be no other chance. The error says where it went instead.

        While the player is stuck in a step, any thread can still save the edits.
        """
        if is_player_free and self._player.revision != self._revision:
            self._take()
        try:
            self.write_waiting()
        except LifeError as error:
            # The drawing is what cannot be made again, and the cells shown follow from it.
            unsaved = filter(None, self._waiting.copy().values())
            drawings = [work.timeline.document(work.drawing) for work in unsaved]
            if places := ", ".join(str(place) for place in map(rescue, drawings) if place):
                raise RunError(f"{error}. The work is kept in {places}") from None
            raise


def _is_too_large(point: Keyframe) -> bool:
    cells = storage_of(point.pattern)
    return bool(cells.engine_name) and cells.cell_count > _MAX_CELLS_FROM_DEVICE
