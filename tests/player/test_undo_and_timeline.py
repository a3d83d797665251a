"""Undo and the timeline, against a naive list of every frame."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import conwaylab as life
from conwaylab.catalog.sources import resolve_source
from conwaylab.core.bitmap import Rect
from conwaylab.player import recent_works
from conwaylab.player.input.gestures import MoveDrag, Stroke
from conwaylab.player.player import Player
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.players import (
    GLIDER,
    HOOK,
    drawn_glider,
    go,
    player_of,
    settled,
    stepping_one_at_a_time,
)

SIZE = 9, 7
CELLS = st.tuples(st.integers(0, SIZE[0] - 1), st.integers(0, SIZE[1] - 1))
RULES = {"B3/S23": oracle.LIFE, "B36/S23": oracle.life_like({3, 6}, {2, 3})}


class Model(NamedTuple):
    """A Model has the cells by the generation at which they were set, and the generation shown."""

    rule: str
    edits: dict
    generation: int

    def frames(self, last):
        frames, cells = {}, None
        for generation in range(min(self.edits), last + 1):
            if generation in self.edits:
                cells = self.edits[generation]
            else:
                cells = oracle.step(cells, 1, RULES[self.rule], SIZE, torus=True)
            frames[generation] = cells
        return frames

    @property
    def cells(self):
        return self.frames(self.generation)[self.generation]

    def edited(self, cells):
        earlier = {at: each for at, each in self.edits.items() if at < self.generation}
        return self._replace(edits=earlier | {self.generation: cells})


def on_screen(player):
    timeline, view = player.timeline, replace(player.viewport)
    return player.simulation.document(), player.selection, view, timeline.edits, timeline.graph


class PlayerMachine(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 9), clock_step=st.sampled_from([0, 1]))
    def open(self, seed, clock_step):
        cells = oracle.soup(seed, *SIZE) if seed else set()
        # A clock that jumps a second makes a keyframe at every step. A stopped one makes none.
        world = life.World(life.Pattern(cells), size=SIZE, edges="torus")
        self.player = Player(world, clock=itertools.count(0, clock_step).__next__)
        self.model, self.past, self.future = Model("B3/S23", {0: cells}, 0), [], []

    def record(self, model, keeps_future=False):
        if model != self.model:
            self.past.append((self.model, self.selection_before))
            self.model, self.future = model, self.future * keeps_future

    def edit(self, cells):
        if cells != self.model.cells:
            self.record(self.model.edited(cells))

    def start(self, model):
        is_same = model[:2] == self.model[:2]
        self.record(model, keeps_future=is_same)

    @rule(generation=st.integers(0, 12))
    def go_to(self, generation):
        generation = max(generation, min(self.model.edits))
        self.player.go_to(generation)
        self.model = self.model._replace(generation=generation)

    @rule()
    def step_back(self):
        self.player.step_back()
        generation = max(self.model.generation - 1, min(self.model.edits))
        self.model = self.model._replace(generation=generation)

    @rule(generation=st.integers(0, 12))
    def give_up_going_back(self, generation):
        player = self.player
        if min(self.model.edits) <= generation < self.model.generation:
            with stepping_one_at_a_time():
                player.go_to(generation)
            if player.is_rewinding:
                player.toggle()
            else:
                self.model = self.model._replace(generation=generation)

    @precondition(lambda self: self.model.generation == min(self.model.edits))
    @rule()
    def go_back_to_a_parent(self):
        if parent := life.predecessor(self.player.world):
            self.player.go_back_to(simulation_of(parent).document())
            name, edits, start = self.model
            first = max(start - 1, 0)
            later = {at + first + 1 - start: cells for at, cells in edits.items() if at > start}
            self.past.append((self.model, self.selection_before))
            self.model, self.future = Model(name, {first: set(parent)} | later, first), []

    @rule(cell=CELLS, length=st.integers(0, 3), is_cancelled=st.booleans())
    def draw(self, cell, length, is_cancelled):
        (x, y), cells = cell, self.model.cells
        stroke = Stroke(self.player, cell)
        stroke.extend_to((x + length, y))
        line = {(x + n, y) for n in range(length + 1) if x + n < SIZE[0]}
        if is_cancelled:
            stroke.cancel()
        else:
            self.edit(cells - line if cell in cells else cells | line)

    @rule()
    def click_the_margin(self):
        Stroke(self.player, (-2, 3)).extend_to((-1, 5))

    @rule(cell=CELLS, steps=st.integers(-2, 2))
    def look_around(self, cell, steps):
        self.player.pan(*cell)
        self.player.zoom(steps)
        self.player.viewport.zoom = 0

    @rule(first=CELLS, second=CELLS, then=st.sampled_from(["delete", "flip", "drag", "wait"]))
    def select(self, first, second, then):
        self.player.select(area := Rect(*first, 1, 1).union(Rect(*second, 1, 1)))
        self.note_selection()
        left, top, width, height = area
        cells = self.model.cells
        selected = {(x, y) for x, y in cells if 0 <= x - left < width and 0 <= y - top < height}
        if then == "delete":
            self.player.delete()
            self.edit(cells - selected)
        elif then == "flip":
            self.player.transform("flip-x")
            self.edit(cells - selected | {(2 * left + width - 1 - x, y) for x, y in selected})
        elif then == "drag" and left:
            drag = MoveDrag(self.player, first)
            for right in (2, -1):
                drag.extend_to((first[0] + right, first[1]))
            self.edit(cells - selected | {(x - 1, y) for x, y in selected})

    @rule(cell=CELLS)
    def paste(self, cell):
        self.player.start_paste("3o$o!")
        self.player.paste(*cell)
        hook = ((-1, -1), (0, -1), (1, -1), (-1, 0))
        placed = {((cell[0] + x) % SIZE[0], (cell[1] + y) % SIZE[1]) for x, y in hook}
        self.edit(self.model.cells | placed)

    @rule()
    def clear(self):
        self.player.clear()
        self.start(Model(self.model.rule, {0: set()}, 0))

    @rule(name=st.sampled_from(list(RULES)))
    def change_rule(self, name):
        self.player.change_settings(name)
        model = self.model
        if name != model.rule:
            self.start(Model(name, {model.generation: model.cells}, model.generation))

    @rule(seed=st.integers(1, 2))
    def load(self, seed):
        cells = oracle.soup(seed, *SIZE)
        self.player.load(replace(self.player.timeline.template, pattern=life.Pattern(cells)))
        self.start(Model(self.model.rule, {0: cells}, 0))

    @rule()
    def reset(self):
        self.player.reset()
        name, edits, _ = self.model
        first = min(edits)
        self.start(Model(name, {first: edits[first]}, first))

    @precondition(lambda self: any(self.model.edits.values()))
    @rule()
    def save_and_restore(self):
        recent_works.write("machine", self.player.work())
        self.player.resume(recent_works.read("machine"))

    @rule(cell=st.none() | CELLS, before=st.integers(0, 2), after=st.integers(0, 2))
    def run_python(self, cell, before, after):
        world, model = self.player.world, self.model
        self.player.add_keyframe()
        world.step(before)
        if cell:
            world[cell] = 1 - world[cell]
        world.step(after)
        self.player.absorb_external_changes()
        goal = model.generation + before + after
        if cell or any(model.generation < at <= goal for at in model.edits):
            edits = {at: each for at, each in model.edits.items() if at <= model.generation}
            model = Model(model.rule, edits, model.generation + before)
            model = model.edited(model.cells ^ {cell}) if cell else model
        self.start(model._replace(generation=goal))

    @rule(cell=CELLS, steps=st.integers(0, 2), is_new=st.booleans(), updates=st.integers(0, 2))
    def run_golly_script(self, cell, steps, is_new, updates):
        """The script flips a cell and steps, after showing other worlds on its way."""
        player, model = self.player, self.model
        before, world = player.begin_replacing(), player.simulation.document()
        for number in range(updates):
            passing = replace(world, pattern=life.Pattern([(number, 3)]), generation=7 * number)
            player.replace_since(before, passing, passing)
        first = min(model.edits)
        if is_new or model.generation == first:
            first = 0 if is_new else first
            model = Model(model.rule, {first: (set() if is_new else model.cells) ^ {cell}}, first)
            model = model._replace(generation=first + steps)
            cells = model.cells
        else:
            cells = oracle.step(model.cells ^ {cell}, steps, RULES[model.rule], SIZE, torus=True)
            earlier = {at: each for at, each in model.edits.items() if at <= model.generation}
            model = Model(model.rule, earlier, model.generation + steps)
        start = replace(world, pattern=life.Pattern(model.edits[first]), generation=first)
        end = replace(world, pattern=life.Pattern(cells), generation=model.generation)
        player.replace_since(before, start, end)
        if (cells, model.generation) != (self.model.cells, self.model.generation):
            self.record(model.edited(cells))

    def swap(self, action, source, target):
        action()
        if source:
            target.append((self.model, self.selection_before))
            self.model, selection = source.pop()
            assert self.player.selection == selection

    @rule()
    def undo(self):
        self.swap(self.player.undo, self.past, self.future)

    @rule()
    def redo(self):
        self.swap(self.player.redo, self.future, self.past)

    @precondition(lambda self: self.past)
    @rule()
    def undo_then_redo_changes_nothing(self):
        before = on_screen(self.player)
        self.player.undo()
        settled(self.player)
        self.player.redo()
        assert on_screen(self.player) == before

    @rule()
    def every_generation_matches_the_model(self):
        frames = self.model.frames(max(self.model.generation, *self.model.edits) + 1)
        for generation in [*reversed(frames), self.model.generation]:
            self.player.go_to(generation)
            assert settled(self.player) == frames[generation]

    @rule()
    def fill_the_graph(self):
        while self.player.can_fill_graph:
            self.player.fill_graph()
        timeline = self.player.timeline
        assert len(timeline.graph.samples) == timeline.end - timeline.start + 1

    def note_selection(self):
        self.selection_before = self.player.selection

    @invariant()
    def the_player_matches_the_model(self):
        player, model = self.player, self.model
        assert settled(player) == model.cells
        assert (player.world.generation, player.world.rule) == (model.generation, model.rule)
        assert (len(player.history.past), len(player.history.future)) == (
            len(self.past),
            len(self.future),
        )
        frames = model.frames(player.timeline.end)
        assert all(len(frames[at]) == count for at, count in player.timeline.graph.samples)
        self.note_selection()


TestEditor = PlayerMachine.TestCase
TestEditor.settings = settings(max_examples=30, stateful_step_count=40)


def test_undo_and_redo_after_playing_keep_the_past():
    go(player := drawn_glider(), 60)
    player.undo()
    assert (player.world.generation, settled(player)) == (0, {(6, 5), (7, 6)})
    player.redo()
    player.step_back()
    assert settled(player) == oracle.step(GLIDER, 59, size=(20, 20))
    player.reset()
    assert settled(player) == GLIDER


def test_reset_reaches_the_drawing_after_undoing_clear():
    go(player := drawn_glider(), 100)
    player.clear()
    player.undo()
    assert player.world.generation == 100
    player.reset()
    assert settled(player) == GLIDER


@pytest.mark.parametrize(
    "action",
    [
        lambda player: Stroke(player, (-1, 4)),
        lambda player: player.draw((19, 0), (19, 3), 0),
        lambda player: (
            player.select(Rect(15, 0, 4, 2)),
            player.delete(),
            player.transform("flip-x"),
        ),
        lambda player: (player.select(Rect(15, 0, 4, 2)), player.random_fill(0)),
        lambda player: (player.start_paste("o!"), player.paste(*min(player.world.pattern))),
        lambda player: player.change_settings("Life", (20, 20), "dead"),
    ],
    ids=["margin", "erase", "selection", "fill", "paste", "settings"],
)
def test_an_action_that_changes_no_cell_keeps_later_edits_and_redo(action):
    go(player := drawn_glider(), 20)
    Stroke(player, (0, 0))
    Stroke(player, (0, 2))
    player.undo()
    go(player, 10)
    action(player)
    later = oracle.step(GLIDER, 20) | {(0, 0)}
    assert (go(player, 20), len(player.history.past)) == (later, 4)
    player.redo()
    assert settled(player) == later | {(0, 2)}


def test_undo_brings_back_the_view_and_the_selection():
    player = player_of(HOOK)
    player.fit()
    player.select(area := Rect(1, 1, 7, 2))
    view = replace(player.viewport)
    player.transform("rotate-90")
    player.load("x = 0, y = 0\no9999bo!")
    player.undo()
    assert (player.viewport, player.selection[2:]) == (view, (2, 7))
    player.undo()
    assert (player.selection, settled(player)) == (area, HOOK)


def test_the_graph_has_only_measured_points_and_fills_its_gaps():
    diehard = set(resolve_source("diehard").pattern)
    player = player_of(diehard)
    go(player, 1000)
    assert player.timeline.graph.runs[0] == [(0, 7)]
    for generation in range(1, 41):
        go(player, generation)
    assert player.timeline.graph.runs[0][-1][0] == 40
    while player.can_fill_graph:
        player.fill_graph()
    (run,) = player.timeline.graph.runs
    populations, cells = [], diehard
    for _ in range(1001):
        populations.append(len(cells))
        cells = oracle.step(cells)
    assert run == [(at, populations[at]) for at in range(0, 1001, 4)]
    assert settled(player) == oracle.step(diehard, 40)


def test_cached_keyframes_are_dropped_before_any_undo_step():
    player = player_of(memory=120_000, clock=itertools.count().__next__)
    for cell in sorted(HOOK):
        Stroke(player, cell)
    drawn = settled(player)
    for generation in range(1, 31):
        go(player, generation)
    player.clear()
    assert player.history.nbytes <= 60_000
    player.undo()
    assert go(player, 17) == oracle.step(drawn, 17)
    assert len(player.history.past) == len(HOOK)


def test_the_keyframe_limit_drops_the_oldest_edits_but_keeps_the_origin(monkeypatch):
    monkeypatch.setattr("conwaylab.player.history.timeline.MAX_KEYFRAMES", 4)
    player, frames = player_of(), []
    for generation in range(9):
        go(player, generation)
        player.draw((3 * generation, 0), (3 * generation + 2, generation % 2))
        frames.append(settled(player))
    assert player.timeline.start == 5
    assert [go(player, generation) for generation in range(5, 9)] == frames[5:]
    player.reset()
    assert settled(player) == frames[0]


def test_the_timeline_starts_later_if_a_program_overflows_the_journal():
    player, frames = player_of(), []
    for n in range(50):
        player.world.step()[30 + 2 * n, 0] = 1
        frames.append(set(player.world.pattern))
    player.absorb_external_changes()
    assert 1 < player.timeline.start < 50
    for generation in range(player.timeline.start, 51):
        assert go(player, generation) == frames[generation - 1]
    player.undo()
    assert (player.world.generation, player.history.past) == (0, [])
