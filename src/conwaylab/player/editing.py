"""The layer of `Player` that makes changes that can be undone.

Each change replaces the timeline, which is the immutable record of the world's edits, and pushes
the old timeline onto the undo stack. A gesture is any object that identifies a drag. Consecutive
edits by the same gesture make one undo step.
"""

from collections.abc import Callable
from dataclasses import replace

from conwaylab.catalog.sources import resolve_source
from conwaylab.core.b0_emulation import with_true_cells
from conwaylab.core.document import Document
from conwaylab.core.messages import UserMessage, join_messages
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.formats import Hints
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.history.undo import UndoEntry, UndoStack
from conwaylab.player.lifeviewer.active_script import ActiveScript
from conwaylab.player.playback import Clock, Playback
from conwaylab.player.recent_works import Work
from conwaylab.player.selection import Selection
from conwaylab.player.settings import with_new_settings
from conwaylab.player.viewport import Viewport
from conwaylab.world.settings import Pair, as_comments
from conwaylab.world.world import World

_SPECK_PIXELS = 8
_MIN_DRAWING_CELLS = 3  # The loss of fewer cells than this is not worth another recent work.


class Editing(Playback):
    """This class is the part of `Player` that deals with undo, and with replacing the whole world.

    `on_change` is called after each edit, and both before and after a switch to another timeline.
    `era` counts those switches, such as an undo or a load. It tells a front end when the cells that
    it showed earlier are no longer the past of the current ones. If an edit removes most of a
    drawing, `on_drawing_removed` is given the work as it was before.
    """

    def __init__(self, world: World, clock: Clock, memory: int) -> None:
        super().__init__(world, clock, memory // 2)
        self.history = UndoStack(memory // 2)
        self.on_change: Callable[[], None] = lambda: None
        self.on_drawing_removed: Callable[[Work], None] = lambda work: None
        # The rule tables that have been opened can be named again, though no file here has them.
        self.rule_tables: dict[str, Rule] = {}
        self.floating: Pattern | None = None  # This is the pattern that is waiting to be pasted.
        self.found = Pattern()  # These cells were marked by `find`, until the world changes.
        self.era = 0
        self._selection: Selection | None = None
        self._later_fit: Viewport | None = None  # A fit after the first generation left this view.
        self.remember_rule(self.simulation.rule)

    @property
    def edit_id(self) -> int:
        """Return a number that changes with any edit, rule or board that the cells depend on."""
        return self.timeline.latest_edit(self._known_generation).id

    def _after_change(self) -> None:
        super()._after_change()
        self.found = Pattern()
        if self._selection:
            self._selection = Selection(self._selection.area)  # Its cells stop floating.

    # Replacing the whole world

    @property
    def hints(self) -> Hints:
        """Return the hints for reading a pattern, which may name a rule table that was opened."""
        return Hints(known_rules=(self.simulation.rule, *self.rule_tables.values()))

    def remember_rule(self, rule: Rule) -> None:
        """Add a rule to `rule_tables`, if it is a rule table."""
        if rule.definition:
            self.rule_tables[rule.name] = rule

    def load(self, source: str | Document) -> UserMessage:
        """Replace the world by a document, a built-in name, an apgcode or a pattern's text.

        Any LifeViewer script in its comments is obeyed. Return the reader's notices, except for its
        doubts, which a front end asks about beforehand.
        """
        document = resolve_source(source, hints=self.hints) if isinstance(source, str) else source
        self._open(Timeline.starting_at(with_true_cells(document), self.timeline.max_bytes))
        self._start_script(ActiveScript.of(self.simulation.document()))
        self.show_opening_view()
        self.autostart()
        notices = [notice for notice in document.notices if notice not in document.doubts]
        return join_messages("; ", notices)

    def work(self) -> Work:
        """Return what an autosave stores, which is the timeline and the current cells."""
        return Work(self.timeline, self._current_keyframe())

    def resume(self, work: Work) -> None:
        """Replace the world by a saved work. Later edits do not overwrite that work's files."""
        self._open(replace(work.timeline, max_bytes=self.timeline.max_bytes), work.shown)
        self.fit()

    def clear(self) -> None:
        """Remove every cell and start again at generation 0."""
        empty = replace(self.timeline.template, comments=())
        self._open(Timeline.starting_at(empty, self.timeline.max_bytes))

    def change_settings(
        self, rule: str | Rule | None = None, size: Pair | None = None, edges: str | None = None
    ) -> str:
        """Change whichever of the rule, the board's size and its edges are given.

        If the new edges need another size and none is given, one is chosen. Return a notice of any
        cells that were dropped, or "".
        """
        before = self.simulation.document()
        after, notice = with_new_settings(before, rule, size, edges, self.hints)
        if (after.rule, after.board) != (before.rule, before.board):
            old = self.timeline
            new = replace(Timeline.starting_at(after, old.max_bytes), is_edited=old.is_edited)
            # Keeping the id makes the autosave overwrite the old one, so nothing may be lost by it.
            if not notice and old.edits[-1].generation == old.origin.generation == after.generation:
                new = replace(new, id=old.id)
            self._open(new)
        if after.board and after.board != before.board:
            self.fit()
        return notice

    def reset(self) -> None:
        """Go back to the first generation, and drop everything after it from the timeline."""
        self.pause()
        before = self._snapshot()
        new = before.timeline.reset()
        drops_edits = len(before.timeline.edits) > 1
        if drops_edits or before.generation > new.start:
            self._switch_to(new, new.origin)
            self.history.record(before, new, keeps_future=not drops_edits)
        else:
            self.timeline = new
        if self._has_lost_sight_of_origin():
            self.show_opening_view()
        self._update_view(zoom_in=True)

    def fit(self) -> None:
        super().fit()
        is_later = self.world.generation > self.timeline.origin.generation
        self._later_fit = replace(self.viewport) if is_later else None

    def _has_lost_sight_of_origin(self) -> bool:
        """Return whether the view is a fit of some later generation, or shows only a speck."""
        view, bounds = self.viewport, self.world.bounds
        if not bounds or self.is_following:
            return False
        is_speck = view.zoom and max(bounds.width, bounds.height) * view.scale < _SPECK_PIXELS
        return bool(is_speck or (self._later_fit and self._later_fit.has_same_view(view)))

    def _open(self, timeline: Timeline, keyframe: Keyframe | None = None) -> None:
        """Show a timeline at `keyframe` or its origin, as an undo step if anything changes.

        The previous world's script ends.
        """
        before = self._snapshot()
        keyframe = keyframe or timeline.origin
        is_same = _contents(timeline) == _contents(before.timeline)
        if not is_same or timeline.document(keyframe) != before.timeline.document(before.keyframe):
            self._switch_to(timeline, keyframe)
            self.history.record(before, self.timeline, keeps_future=is_same)
        self.pause()
        self._start_script(ActiveScript())
        self._selection = self.floating = None

    # Changing cells

    def _edit(self, cells: Pattern, gesture: object = None, replaced: int | None = None) -> None:
        """Replace all the world's cells, unless they are the same. Every editing tool ends here.

        If new cells take the place of old ones, `replaced` counts the old ones.
        """
        if cells == self.simulation.pattern:
            return
        if self.is_rewinding:
            self.pause()  # The edit is meant for the generation on the screen.
        generation = self._known_generation
        is_continued = gesture is not None and gesture is self.history.gesture
        before = self.history.past[-1] if is_continued else self._snapshot()
        if is_continued and before.generation == generation and before.keyframe.pattern == cells:
            self.revert_gesture(gesture)  # The drag has come back to where it began.
            return
        self.simulation.set_cells(cells)
        self.timeline = self.timeline.with_edit(generation, cells)
        if self.timeline.id == before.timeline.id and _removes_drawing(before, cells, replaced):
            self.timeline = self.timeline.with_new_id()
            self.on_drawing_removed(Work(before.timeline, before.keyframe))
        if not is_continued:
            self.history.record(before, self.timeline, gesture)
        self._after_change()
        self.on_change()

    def go_back_to(self, parent: Document) -> None:
        """Put `parent`, a predecessor of the first generation, at the start of the timeline.

        The player must be at the first generation, and ends up at the parent.
        """
        before = self._snapshot()
        origin = Keyframe(parent.generation, parent.pattern)
        # Under a rule such as LifeHistory the parent has no markings, so stepping would lose them.
        loses_markings = parent.rule != self.simulation.rule
        self._switch_to(before.timeline.with_parent(origin, loses_markings), origin)
        self.history.record(before, self.timeline)
        self.pause()
        self._start_script(ActiveScript())  # The script's generations may have been renumbered.

    def begin_replacing(self) -> UndoEntry:
        """Pause, and return the state to pass to `replace_since`."""
        self.pause()
        return self._snapshot()

    def replace_since(self, before: UndoEntry, start: Document, document: Document) -> None:
        """Show a Golly script's `document`, whose first generation was `start`.

        All the calls with the same `before` make one undo step, if nothing else comes between them.
        """
        if _is_same_world(document, before.timeline.document(before.keyframe)):
            self.revert_gesture(before)
            return
        is_continued = self.history.gesture is before
        timeline = _timeline_leading_to(document, start, before)
        if timeline.id != before.timeline.id:
            self._start_script(ActiveScript())
        if is_continued and self.timeline.id != before.timeline.id:
            timeline = replace(timeline, id=self.timeline.id)  # The run is autosaved as one work.
        self._switch_to(timeline, timeline.keyframes[-1])
        self.simulation.comments = list(document.comments)
        if not is_continued:
            self.history.record(before, self.timeline, gesture=before)

    def absorb_external_changes(self) -> bool:
        """Record what a program has done to the world as one undo step. Return whether it did any.

        In a notebook, the user's own code may edit or step the world that the player is showing.
        """
        journal = self.simulation.take_journal()
        changes = journal.entries
        timeline = self.timeline
        known, now = self._known_generation, self.world.generation
        keyframe = timeline.latest_keyframe(known)
        if keyframe.generation == known and changes.get(known) == keyframe.pattern:
            del changes[known]
        if not changes and now == known:
            return False
        before = self._snapshot(keyframe)
        # A program that steps past a later edit has ignored that edit, so it must be dropped too.
        is_edit = bool(changes) or timeline.latest_edit(now).generation > known
        if is_edit:
            timeline = timeline.until(known)
        for generation, cells in changes.items():
            timeline = timeline.with_edit(generation, cells)
        if not journal.is_complete:
            # The journal has lost its oldest edits, so earlier generations cannot be reproduced.
            timeline = timeline.since(max(min(changes), timeline.start))
        self.timeline = timeline
        self.goal = None
        self.history.record(before, timeline, keeps_future=not is_edit)
        self._after_change()
        return True

    # Undo

    def undo(self) -> None:
        self._move_in_history(self.history.past, self.history.future)

    def redo(self) -> None:
        self._move_in_history(self.history.future, self.history.past)

    def _move_in_history(self, source: list[UndoEntry], target: list[UndoEntry]) -> None:
        """Go to the state on top of `source`, if any, and save the current state on `target`."""
        if source:
            self.pause()
            self._restore(self.history.exchange(self._snapshot(), source, target))

    def revert_gesture(self, gesture: object) -> None:
        """Take back a gesture's edits, unless anything has been done since. The view stays."""
        if gesture is self.history.gesture:
            self._restore(self.history.revert_gesture()._replace(view=replace(self.viewport)))

    def _snapshot(self, keyframe: Keyframe | None = None) -> UndoEntry:
        """Return the player's state, with its cells from `keyframe` or else from the world."""
        keyframe = keyframe or self._current_keyframe()
        timeline = self.timeline
        if (comments := self._comments()) != timeline.template.comments:
            timeline = replace(timeline, template=replace(timeline.template, comments=comments))
        view = replace(self.viewport)
        generation = self._known_generation
        return UndoEntry(timeline, generation, keyframe, view, self._selection, self.script)

    def _comments(self) -> tuple[str, ...]:
        """Return the world's comments. A program may change them, and undo does not revert that."""
        return tuple(as_comments(self.world.comments))

    def _restore(self, entry: UndoEntry) -> None:
        """Return to a snapshot. If its keyframe is before its generation, ticks step the rest."""
        self._switch_to(entry.timeline, entry.keyframe)
        self._switch_script(entry.script)
        self.viewport.copy_view(entry.view)
        self._selection = entry.selection
        self._update_view()
        self.goal = entry.generation if entry.generation > self._known_generation else None

    def _switch_to(self, timeline: Timeline, keyframe: Keyframe) -> None:
        """Show a keyframe of any timeline. If the world refuses it, nothing changes."""
        old = self.timeline
        document = timeline.document(keyframe)
        self.on_change()
        if timeline.id == old.id:
            document = replace(document, comments=self._comments())
        self.simulation.set_document(document)
        self.remember_rule(document.rule)
        if (document.rule, document.board) != (old.template.rule, old.template.board):
            self.floating = None
        self.timeline = timeline.with_keyframe(keyframe)
        self.era += 1
        self._after_change()
        self.on_change()


def _is_same_world(first: Document, second: Document) -> bool:
    has_same_setting = (first.rule, first.board) == (second.rule, second.board)
    is_same_time = first.generation == second.generation
    return has_same_setting and is_same_time and first.pattern == second.pattern


def _timeline_leading_to(document: Document, start: Document, before: UndoEntry) -> Timeline:
    """Return a timeline that ends with `document`, and that continues the old one if it can."""
    old, generation, cells = before.timeline, document.generation, document.pattern
    if (start.rule, start.board) != (document.rule, document.board):
        start = document
    origin = old.document(old.origin)
    # An edit of the first generation is part of the same work, whatever it does to the cells.
    expected = replace(origin, pattern=cells) if generation == origin.generation else origin
    has_same_start = _is_same_world(start, expected) and document.comments == origin.comments
    if not has_same_start or generation < old.start:
        return Timeline.starting_at(start, old.max_bytes).with_edit(generation, cells)
    timeline = old.until(before.generation).with_edit(generation, cells)
    replaced = (before.keyframe.pattern - cells).population
    return timeline.with_new_id() if _removes_drawing(before, cells, replaced) else timeline


def _removes_drawing(before: UndoEntry, cells: Pattern, replaced: int | None) -> bool:
    """Return whether an edit takes most of the cells from a work, or discards its later edits."""
    if not before.timeline.is_edited:
        return False
    if before.timeline.edits[-1].generation > before.generation:
        return True
    population = before.keyframe.pattern.population
    removed = population - cells.population if replaced is None else replaced
    return removed >= _MIN_DRAWING_CELLS and 2 * removed > population


def _contents(timeline: Timeline) -> list[object]:
    """Return the rule, board and edits, which together decide the cells of every generation."""
    edits = [(edit.generation, edit.pattern) for edit in timeline.edits]
    return [timeline.template.rule, timeline.template.board, edits]
