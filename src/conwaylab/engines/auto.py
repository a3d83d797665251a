"""The engine that moves the cells between the others, as `race` tells it to."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from conwaylab.compiler.clock import pause_stepping_clock, stepping_clock
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS
from conwaylab.core.operations.conversions import tree_of
from conwaylab.core.pattern import Pattern, storage_of
from conwaylab.core.tree.queries import leaf_count
from conwaylab.engines import optional_methods
from conwaylab.engines.cycles import CycleSkipper, seconds_per_stride
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts
from conwaylab.engines.protocol import Engine, EngineKind, EngineSetup, PatternSummary
from conwaylab.engines.race import Race


class AutoEngine:
    """`kinds` all support the setup, and `kind` is the one that has the cells."""

    def __init__(
        self,
        setup: EngineSetup,
        kinds: Sequence[EngineKind],
        clock: Callable[[], float] = stepping_clock,
    ) -> None:
        self._setup, self._kinds, self._clock = setup, kinds, clock
        self.kind = kinds[0]
        self._engines: dict[EngineKind, Engine] = {}  # that one, and any that learn
        self._race = Race(kinds, setup)
        self._skipper: CycleSkipper | None = None
        self._generation = self._goal = 0

    @property
    def _engine(self) -> Engine:
        return self._engines[self.kind]

    def load(self, pattern: Pattern, generation: int) -> None:
        self._race, self._generation, self._goal = Race(self._kinds, self._setup), generation, 0
        self._restart_with(self._starters(pattern), pattern)

    def _starters(self, pattern: Pattern) -> list[EngineKind]:
        """The cheapest to start with, and then those that might hold what it cannot."""
        if len(self._kinds) == 1:
            return [self.kind]
        holder = storage_of(pattern).engine_name
        if holders := [kind for kind in self._kinds if kind.name == holder]:
            return [*holders, *(kind for kind in self._kinds if kind not in holders)]
        tree, (_, _, width, height) = tree_of(pattern)[0], pattern.bounds or (0, 0, 0, 0)
        outline = PatternSummary(width, height, leaf_count(tree), len(tree.leaves))
        costs = {kind: kind.start_cost(outline) for kind in self._kinds}
        best = min(self._kinds, key=costs.__getitem__)
        return [best, *(k for k in self._race.rescuers() if k is not best and costs[k] < math.inf)]

    def _restart_with(self, kinds: Sequence[EngineKind], pattern: Pattern) -> None:
        """Go on with the first of these that can take the cells."""
        for kind in kinds:
            try:
                self._hand_over(kind, lambda: pattern)
            except ENGINE_FALLBACK_ERRORS:
                self._race.retire(kind)
                if kind is kinds[-1]:
                    raise
            else:
                self._race.restart_with(kind)
                return

    def _hand_over(self, kind: EngineKind, cells: Callable[[], Pattern]) -> None:
        """The cells are asked for only once the engine has started."""
        with pause_stepping_clock():
            engine = self._engines.get(kind) or kind.make(self._share_for(kind))
        engine.load(cells(), self._generation)
        self._engines = {each: kept for each, kept in self._engines.items() if each.learns}
        self.kind, self._engines[kind], self._skipper = kind, engine, None

    def _share_for(self, kind: EngineKind) -> EngineSetup:
        """What one engine has learnt stays while another runs, so the two divide the memory."""
        setup = self._setup
        is_first = kind is self._kinds[0] and not self._engines
        if is_first or not any(each.learns for each in self._kinds):
            return setup
        share = 0.75 if kind.learns else 0.25 if setup.memory else 0.5
        return replace(setup, memory=max(int(share * setup.memory_budget()), 1))

    def advance(self, generations: int, seconds: float) -> int:
        return self._take_turn(
            lambda limit: (self._skipper or self._engine).advance(generations, limit),
            generations,
            seconds,
        )

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        counts = NO_COUNTS

        def count(limit: float) -> int:
            nonlocal counts
            self._forget_cycles()  # they would lose track of the generation
            counts = optional_methods.advance_counting(
                self._engine, self._setup.rule, generations, limit
            )
            return len(counts)

        self._take_turn(count, generations, seconds)
        return counts

    def _take_turn(self, work: Callable[[float], int], generations: int, seconds: float) -> int:
        race = self._race
        if self._goal != self._generation + generations:
            self._goal = self._generation + generations
            race.begin_job()
        if race.seconds_left <= 0:
            self._begin_next_turn(generations)
        start = self._clock()
        try:
            done = work(min(seconds, race.seconds_left))
        except ENGINE_FALLBACK_ERRORS:
            race.retire(self.kind)
            if not race.rescuers():
                raise
            self._restart_with(race.rescuers(), self.snapshot())
            return 0
        race.note(done, self._clock() - start)
        self._generation += done
        return done

    def _begin_next_turn(self, remaining: int) -> None:
        race = self._race
        turn = race.review(remaining, self._engine)
        if turn.kind is self.kind:
            self._watch_for_cycles(remaining, race.rate)
            race.begin(turn)
            return
        start = self._clock()
        try:
            self._hand_over(turn.kind, self.snapshot)
        except ENGINE_FALLBACK_ERRORS:
            race.retire(turn.kind)
            race.restart_with(self.kind)
        else:
            race.begin(turn, self._clock() - start)

    def _watch_for_cycles(self, remaining: int, rate: float) -> None:
        board = self._setup.board
        rule = self._setup.rule  # on the open plane HashLife does better, if it can run this
        is_hopeful = board.is_finite if board else not (rule.logic or rule.lookup)
        if not is_hopeful or self._skipper:
            return
        if remaining > rate * (5 + 4 * seconds_per_stride(board)):
            self._skipper = CycleSkipper(self._engine, self._setup, self._generation, rate)

    def _forget_cycles(self) -> None:
        if self._skipper:
            self._skipper = None
            self._race.restart_with(self.kind)  # skipped laps are no measure of its speed

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return optional_methods.states_at(self._engine, cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        self._forget_cycles()
        return optional_methods.set_states(self._engine, states)

    def snapshot(self) -> Pattern:
        return self._engine.snapshot()

    def raster(self, view: Rect, zoom: int) -> States:
        return self._engine.raster(view, zoom)

    def population(self) -> int:
        return self._engine.population()

    def bounds(self) -> Rect | None:
        return self._engine.bounds()
