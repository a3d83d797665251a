"""The undo and redo stacks.

An entry is a snapshot of the whole player, so no action needs an inverse. Snapshots are cheap,
because timelines are immutable and share most of their keyframes. A gesture is a drag, all of whose
changes make a single entry.
"""

from collections import Counter
from typing import NamedTuple

from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.lifeviewer.active_script import ActiveScript
from conwaylab.player.selection import Selection
from conwaylab.player.viewport import Viewport

_POINTER_BYTES = 8
_SAMPLE_BYTES = 64


class UndoEntry(NamedTuple):
    """An UndoEntry is a state of the player that undo or redo can return to."""

    timeline: Timeline
    generation: int
    keyframe: Keyframe  # This has the cells at `generation`, or else the latest known before it.
    view: Viewport
    selection: Selection | None
    script: ActiveScript

    @property
    def keyframes(self) -> set[Keyframe]:
        return {*self.timeline.keyframes, self.keyframe}

    @property
    def unshared_bytes(self) -> int:
        """Return a rough size for the entry's tuples and floating cells, without its keyframes."""
        keyframe_bytes = _POINTER_BYTES * len(self.timeline.keyframes)
        sample_bytes = _SAMPLE_BYTES * len(self.timeline.graph.samples)
        return keyframe_bytes + sample_bytes + (self.selection.nbytes if self.selection else 0)


_Stack = list[UndoEntry]


class UndoStack:
    """An UndoStack holds the entries for undo in `past`, and those for redo in `future`.

    `nbytes` is the memory that they use beyond that of the current timeline. To keep it within
    `max_bytes`, the oldest entries are dropped, but never the top entry of either stack.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self.past: _Stack = []
        self.future: _Stack = []
        self.gesture: object = None  # This drag made the latest entry, and may still be going on.
        self._future_before_gesture: _Stack = []
        # Each keyframe's size is counted once, however many entries refer to it.
        self._reference_counts: Counter[Keyframe] = Counter()
        self._total_bytes = 0
        self.nbytes = 0

    def record(
        self, before: UndoEntry, now: Timeline, gesture: object = None, keeps_future: bool = False
    ) -> None:
        """Record the state `before` an action that has led to the timeline `now`.

        This clears the redo stack, unless `keeps_future` is set.
        """
        self.gesture = gesture
        self._future_before_gesture = list(self.future) if gesture else []
        while self.future and not keeps_future:
            self._pop(self.future)
        self._push(self.past, before)
        self._shrink(now)

    def revert_gesture(self) -> UndoEntry:
        """Remove and return the latest gesture's entry, and restore the redo stack it cleared."""
        for entry in self._future_before_gesture:
            self._push(self.future, entry)
        self._end_gesture()
        return self._pop(self.past)

    def exchange(self, current: UndoEntry, source: _Stack, target: _Stack) -> UndoEntry:
        """Push the current state onto one stack, and pop the state to return to from the other."""
        self._end_gesture()
        entry = self._pop(source)
        self._push(target, current)
        self._shrink(entry.timeline)
        return entry

    def _end_gesture(self) -> None:
        self.gesture = None
        self._future_before_gesture = []

    def _push(self, stack: _Stack, entry: UndoEntry, index: int | None = None) -> None:
        """Put an entry on top of a stack, or else at `index`, and count its memory."""
        stack.insert(len(stack) if index is None else index, entry)
        keyframes = entry.keyframes
        new_bytes = sum(each.nbytes for each in keyframes if each not in self._reference_counts)
        self._total_bytes += new_bytes + entry.unshared_bytes
        self._reference_counts.update(keyframes)

    def _pop(self, stack: _Stack, index: int = -1) -> UndoEntry:
        """Remove and return an entry, and stop counting the memory that only it was using."""
        entry = stack.pop(index)
        self._total_bytes -= entry.unshared_bytes
        for keyframe in entry.keyframes:
            self._reference_counts[keyframe] -= 1
            if not self._reference_counts[keyframe]:
                del self._reference_counts[keyframe]
                self._total_bytes -= keyframe.nbytes
        return entry

    def _is_too_large(self, current: Timeline) -> bool:
        """Bring `nbytes` up to date, and return whether it is over the limit."""
        shared = sum(each.nbytes for each in current.keyframes if each in self._reference_counts)
        self.nbytes = self._total_bytes - shared
        return self.nbytes > self._max_bytes

    def _shrink(self, current: Timeline) -> None:
        """Get within the memory limit, by dropping cached keyframes and then the oldest entries."""
        if not self._is_too_large(current):
            return
        for stack in (self.past, self.future):
            for index, entry in enumerate(stack):
                if entry.timeline.has_cached_keyframes:
                    timeline = entry.timeline.without_cached_keyframes()
                    self._push(stack, self._pop(stack, index)._replace(timeline=timeline), index)
        for stack in (self.past, self.future):
            while self._is_too_large(current) and len(stack) > 1:
                self._pop(stack, 0)
