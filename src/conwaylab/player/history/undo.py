"""Undo and redo, of everything that the user can see and go back to."""

from collections import Counter
from typing import NamedTuple

from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.selection import Selection
from conwaylab.player.viewport import Viewport


class UndoEntry(NamedTuple):
    """`shown` is the cells at `generation`, or else the nearest known before it."""

    timeline: Timeline
    generation: int
    shown: Keyframe
    view: Viewport
    selection: Selection | None

    @property
    def checkpoints(self) -> set[Keyframe]:
        return {*self.timeline.checkpoints, self.shown}


class UndoStack:
    """What it holds beyond the present timeline stays within `memory` bytes.

    The oldest moments are forgotten first. The latest is kept whatever its size.
    """

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self.past: list[UndoEntry] = []
        self.future: list[UndoEntry] = []
        self.gesture: object = None  # the drag that made the last step, and may yet add to it
        self._future_before_gesture: list[UndoEntry] = []
        # Moments share most of their checkpoints, and each is paid for once.
        self._holders: Counter[Keyframe] = Counter()
        self._held_bytes = 0
        self.nbytes = 0

    def record(
        self,
        before: UndoEntry,
        present: Timeline,
        gesture: object = None,
        keeps_future: bool = False,
    ) -> None:
        self.gesture, self._future_before_gesture = gesture, list(self.future) if gesture else []
        while self.future and not keeps_future:
            self._pop(self.future)
        self._push(self.past, before)
        self._shrink(present)

    def retract(self) -> UndoEntry:
        """Forget the gesture's step as if it had never been made, and give the moment before it."""
        for moment in self._future_before_gesture:
            self._push(self.future, moment)
        self.gesture, self._future_before_gesture = None, []
        return self._pop(self.past)

    def undo(self, now: UndoEntry) -> UndoEntry:
        return self._move(now, self.past, self.future)

    def redo(self, now: UndoEntry) -> UndoEntry:
        return self._move(now, self.future, self.past)

    def _move(self, now: UndoEntry, source: list[UndoEntry], target: list[UndoEntry]) -> UndoEntry:
        self.gesture, self._future_before_gesture = None, []
        moment = self._pop(source)
        self._push(target, now)
        self._shrink(moment.timeline)
        return moment

    def _push(self, stack: list[UndoEntry], moment: UndoEntry) -> None:
        stack.append(moment)
        self._hold(moment)

    def _hold(self, moment: UndoEntry) -> None:
        points = moment.checkpoints
        self._held_bytes += sum(point.nbytes for point in points if point not in self._holders)
        self._held_bytes += _own_bytes(moment)
        self._holders.update(points)

    def _pop(self, stack: list[UndoEntry], index: int = -1) -> UndoEntry:
        moment = stack.pop(index)
        self._held_bytes -= _own_bytes(moment)
        for point in moment.checkpoints:
            self._holders[point] -= 1
            if not self._holders[point]:
                del self._holders[point]
                self._held_bytes -= point.nbytes
        return moment

    def _is_too_large(self, present: Timeline) -> bool:
        shared = sum(point.nbytes for point in present.checkpoints if point in self._holders)
        self.nbytes = self._held_bytes - shared
        return self.nbytes > self._memory

    def _shrink(self, present: Timeline) -> None:
        if not self._is_too_large(present):
            return
        # Checkpoints that only save time go before any step does.
        for stack in (self.past, self.future):
            for index, moment in enumerate(stack):
                if (lean := moment.timeline.lean) is not moment.timeline:
                    stack.insert(index, self._pop(stack, index)._replace(timeline=lean))
                    self._hold(stack[index])
        for stack in (self.past, self.future):
            while self._is_too_large(present) and len(stack) > 1:
                self._pop(stack, 0)


def _own_bytes(moment: UndoEntry) -> int:
    """Roughly, for its lists and its floating cells."""
    timeline, selection = moment.timeline, moment.selection
    lists = 8 * len(timeline.checkpoints) + 64 * len(timeline.graph.samples)
    return lists + (selection.nbytes if selection else 0)
