"""Changes that can be undone. Each puts a new timeline in place of the old, which undo keeps."""

from collections.abc import Callable
from dataclasses import replace

from conwaylab.catalog.sources import resolve
from conwaylab.core.b0 import with_true_cells
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.formats import Hints
from conwaylab.player import settings
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.history.undo import UndoEntry, UndoStack
from conwaylab.player.playback import Playback
from conwaylab.player.recent_works import Work
from conwaylab.player.selection import Selection
from conwaylab.world.settings import Pair, as_comments
from conwaylab.world.world import World


class Editing(Playback):
    """The part of `Player` that deals with undo, and with the world as a whole.

    `on_change` is called after each edit, and both before and after a timeline is replaced.
    `era` grows whenever what was shown a moment ago stops being the past of what is shown now.
    """

    def __init__(
        self, world: World, clock: Callable[[], float], delay: float | None, memory: int
    ) -> None:
        super().__init__(world, clock, delay, memory // 2)
        self.history = UndoStack(memory // 2)
        self.on_change: Callable[[], None] = lambda: None
        self.floating: Pattern | None = None
        self.era = 0
        self._selection: Selection | None = None

    def _moved(self) -> None:
        super()._moved()
        self._selection = self._selection and self._selection.put_down()

    # Whole worlds

    @property
    def hints(self) -> Hints:
        """For reading anything that is to be edited."""
        return Hints(table=self.simulation.rule)

    def load(self, source: str | Document) -> None:
        """Replace the world by a document, a built-in name, an apgcode or a pattern's text."""
        document = resolve(source, hints=self.hints) if isinstance(source, str) else source
        self._start(Timeline.starting_at(with_true_cells(document), self.timeline.memory))
        self.fit()

    def work(self) -> Work:
        return Work(self.timeline, self._shown())

    def resume(self, work: Work) -> None:
        """Replace the world by earlier work, which stays saved as it is."""
        self._start(replace(work.timeline, memory=self.timeline.memory), work.shown)
        self.fit()

    def clear(self) -> None:
        """Remove every cell and start again at generation 0."""
        empty = replace(self.timeline.setting, comments=())
        self._start(Timeline.starting_at(empty, self.timeline.memory))

    def change_settings(
        self, rule: str | Rule | None = None, size: Pair | None = None, edges: str | None = None
    ) -> str:
        """Change whichever of the rule, the board's size and its edges are given.

        Edges that need another size get one. The result is a notice of any cells dropped.
        """
        before, old = self.simulation.document(), self.timeline
        after, notice = settings.with_new_settings(before, rule, size, edges)
        if (after.rule, after.board) != (before.rule, before.board):
            new = replace(Timeline.starting_at(after, old.memory), is_work=old.is_work)
            # It is the same work unless that would lose an earlier drawing or a later one.
            is_same = old.edits[-1].generation == old.origin.generation == after.generation
            self._start(replace(new, number=old.number) if is_same and not notice else new)
        if after.board and after.board != before.board:
            self.fit()
        return notice

    def reset(self) -> None:
        """Go back to the first generation, and forget what came after it."""
        self.pause()
        before = self._moment()
        new, drops_edits = before.timeline.reset(), len(before.timeline.edits) > 1
        if drops_edits or before.generation > new.start:
            self._enter(new, new.origin)
            self.history.record(before, new, keeps_future=not drops_edits)
        else:
            self.timeline = new
        self._follow(closely=True)

    def _start(self, timeline: Timeline, shown: Keyframe | None = None) -> None:
        before, shown = self._moment(), shown or timeline.origin
        is_same = _story(timeline) == _story(before.timeline)
        if not is_same or timeline.document(shown) != before.timeline.document(before.shown):
            self._enter(timeline, shown)
            self.history.record(before, self.timeline, keeps_future=is_same)
        self.pause()
        self._selection = self.floating = None

    # Cells

    def _edit(self, cells: Pattern, gesture: object = None) -> None:
        """Make these the cells, unless they are already. A gesture is one step."""
        if cells == self.simulation.pattern:
            return
        is_continued = gesture is not None and gesture is self.history.gesture
        before = self.history.past[-1] if is_continued else self._moment()
        if is_continued and (before.generation, before.shown.pattern) == (self._generation, cells):
            self.retract(gesture)  # it has come back to where it began
            return
        self.simulation.set_cells(cells)
        self.timeline = self.timeline.edited(self._generation, cells)
        if not is_continued:
            self.history.record(before, self.timeline, gesture)
        self._moved()
        self.on_change()

    def go_back_to(self, parent: Document) -> None:
        """Put a parent of the first generation, which must be showing, before the timeline."""
        before, origin = self._moment(), Keyframe(parent.generation, parent.pattern)
        # Under markings the parent is of the plain rule, and would not leave the same marks.
        self._enter(before.timeline.after(origin, parent.rule != self.simulation.rule), origin)
        self.history.record(before, self.timeline)
        self.pause()

    def refresh(self) -> bool:
        """Take what a program has done to the world as one edit, and say if there was any."""
        journal, timeline = self.simulation.take_journal(), self.timeline
        changes, known, now = journal.entries, self._generation, self.world.generation
        point = timeline.latest(known)
        if point.generation == known and changes.get(known) == point.pattern:
            del changes[known]
        if not changes and now == known:
            return False
        before = self._moment_at(known)
        # A program's steps do not pass through the edits that lie ahead.
        is_edit = bool(changes) or timeline.latest_edit(now).generation > known
        timeline = timeline.until(known) if is_edit else timeline
        for generation, cells in changes.items():
            timeline = timeline.edited(generation, cells)
        if not journal.is_whole:
            timeline = timeline.since(max(min(changes), timeline.start))
        self.timeline, self.goal = timeline, None
        self.history.record(before, timeline, keeps_future=not is_edit)
        self._moved()
        return True

    # Undo

    def undo(self) -> None:
        if self.history.past:
            self.pause()
            self._restore(self.history.undo(self._moment()))

    def redo(self) -> None:
        if self.history.future:
            self.pause()
            self._restore(self.history.redo(self._moment()))

    def retract(self, gesture: object) -> None:
        """Take back what a gesture has done, unless something else has been done since."""
        if gesture is self.history.gesture:
            self._restore(self.history.retract()._replace(view=replace(self.viewport)))

    def _moment(self) -> UndoEntry:
        shown = self._shown()
        return self._moment_at(shown.generation)._replace(shown=shown)

    def _moment_at(self, generation: int) -> UndoEntry:
        timeline, view = self.timeline, replace(self.viewport)
        if (comments := self._comments()) != timeline.setting.comments:
            timeline = replace(timeline, setting=replace(timeline.setting, comments=comments))
        return UndoEntry(timeline, generation, timeline.latest(generation), view, self._selection)

    def _comments(self) -> tuple[str, ...]:
        """A program may change them at any time, which is no edit and is not undone."""
        return tuple(as_comments(self.world.comments))

    def _restore(self, moment: UndoEntry) -> None:
        self._enter(moment.timeline, moment.shown)
        self.viewport.look_as(moment.view)
        self._selection = moment.selection
        self._follow()
        self.goal = moment.generation if moment.generation > self._generation else None

    def _enter(self, timeline: Timeline, shown: Keyframe) -> None:
        """Go to a place on any timeline, or refuse and change nothing."""
        leaving, document = self.timeline, timeline.document(shown)
        self.on_change()
        if timeline.number == leaving.number:
            document = replace(document, comments=self._comments())
        self.simulation.adopt(document)
        if (document.rule, document.board) != (leaving.setting.rule, leaving.setting.board):
            self.floating = None
        self.timeline = timeline.keeping(shown)
        self.era += 1
        self._moved()
        self.on_change()


def _story(timeline: Timeline) -> list[object]:
    """What decides the cells of every generation."""
    edits = [(edit.generation, edit.pattern) for edit in timeline.edits]
    return [timeline.setting.rule, timeline.setting.board, edits]
