"""The `auto` engine, which runs whichever other engine is fastest on the current cells.

Work is done in time slices. After each slice, a Race (`race.py`) says which engine should have the
next. To *hand over* is to take a snapshot from one engine and load it into another. An engine that
runs out of memory, or cannot start, is dropped from the race, and another takes its cells. A
LayerSwitch (`layer_switch.py`) may put StreamLife in HashLife's place.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from conwaylab.compiler.clock import pause_stepping_clock, stepping_clock
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS
from conwaylab.core.operations.conversions import tree_of
from conwaylab.core.pattern import Pattern, storage_of
from conwaylab.core.rule import Rule
from conwaylab.core.tree.queries import leaf_count
from conwaylab.engines import optional_methods
from conwaylab.engines.cycles import CycleSkipper, seconds_per_stride
from conwaylab.engines.layer_switch import LayerSwitch
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts
from conwaylab.engines.protocol import Engine, EngineKind, EngineSetup, PatternSummary
from conwaylab.engines.race import Race

Clock = Callable[[], float]  # It returns a time in seconds.


class AutoEngine:
    """An AutoEngine passes each call on to the engine that has the cells, whose kind is `kind`.

    All of the `kinds` must support the setup.
    """

    def __init__(
        self, setup: EngineSetup, kinds: Sequence[EngineKind], clock: Clock = stepping_clock
    ) -> None:
        self._setup = setup
        self._switch = LayerSwitch(kinds)
        self._kinds = self._switch.racing_kinds
        self._clock = clock
        self.kind = kinds[0]
        # This has the running engine, and any idle ones whose caches are worth keeping.
        self._engines: dict[EngineKind, Engine] = {}
        self._race = Race(self._kinds, setup)
        self._skipper: CycleSkipper | None = None
        self._generation = self._target_generation = 0

    @property
    def _engine(self) -> Engine:
        return self._engines[self.kind]

    def load(self, pattern: Pattern, generation: int) -> None:
        self._race = Race(self._kinds, self._setup)
        self._switch.restart()
        self._generation = generation
        self._target_generation = 0
        self._restart_with(self._starting_order(pattern), pattern)

    def _starting_order(self, pattern: Pattern) -> list[EngineKind]:
        """Return the engine that is cheapest to start with, then those to try if that one fails."""
        holder = storage_of(pattern).engine_name  # The cells may be in an engine's memory already.
        if len(self._kinds) == 1 or any(kind.name == holder for kind in self._kinds):
            return sorted(self._kinds, key=lambda kind: kind.name != holder)
        tree, _, _ = tree_of(pattern)
        _, _, width, height = pattern.bounds or (0, 0, 0, 0)
        summary = PatternSummary(width, height, leaf_count(tree), len(tree.leaves))
        costs = {kind: kind.start_cost(summary) for kind in self._kinds}
        best = min(costs, key=costs.__getitem__)
        return [best, *(k for k in self._race.fallbacks() if k is not best and costs[k] < math.inf)]

    def _restart_with(self, kinds: Sequence[EngineKind], pattern: Pattern) -> None:
        """Load the pattern into the first of these engines that can hold it."""
        attempts = [each for kind in kinds for each in self._switch.kinds_to_try(kind)]
        for kind in attempts:
            try:
                self._hand_over(kind, lambda: pattern)
            except ENGINE_FALLBACK_ERRORS:
                self._mark_failed(kind)
                if kind is attempts[-1]:
                    raise
            else:
                self._race.restart_with(self._switch.racing_kind(kind))
                return

    def _hand_over(self, kind: EngineKind, get_cells: Callable[[], Pattern]) -> None:
        """Switch to an engine. It is started first, so that a failure wastes no snapshot."""
        with pause_stepping_clock():
            engine = self._engines.get(kind) or kind.make(self._setup_for(kind))
        engine.load(get_cells(), self._generation)
        # The memory is shared with only one learner, so a layer and its base replace each other.
        learners = {each: idle for each, idle in self._engines.items() if each.learns}
        self._engines = ({} if kind.learns else learners) | {kind: engine}
        self.kind = kind
        self._skipper = None

    def _setup_for(self, kind: EngineKind) -> EngineSetup:
        """Return the setup for a new engine, with that engine's share of the memory.

        An engine that learns keeps its cache while another runs, so the two divide the budget.
        """
        setup = self._setup
        is_first = kind is self._kinds[0] and not self._engines
        if is_first or not any(each.learns for each in self._kinds):
            return setup
        # The user's limit is strict. The default is half of the free memory, and may be exceeded.
        other_share = 0.25 if setup.memory else 0.5
        share = 0.75 if kind.learns else other_share
        return replace(setup, memory=max(int(share * setup.memory_budget()), 1))

    def advance(self, generations: int, seconds: float) -> int:
        def step(time_limit: float) -> int:
            return (self._skipper or self._engine).advance(generations, time_limit)

        return self._run_in_slice(step, generations, seconds)

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        counts = NO_COUNTS

        def step(time_limit: float) -> int:
            nonlocal counts
            self._stop_skipping()  # The skipper would not know of these generations.
            rule = self._setup.rule
            counts = optional_methods.advance_counting(self._engine, rule, generations, time_limit)
            return len(counts)

        self._run_in_slice(step, generations, seconds)
        return counts

    def _run_in_slice(self, step: Callable[[float], int], generations: int, seconds: float) -> int:
        """Call `step(time_limit)` within the race's time slice, and return the generations done."""
        race = self._race
        if self._target_generation != self._generation + generations:
            self._target_generation = self._generation + generations
            race.begin_job()
        if race.seconds_left <= 0:
            self._begin_next_slice(generations)
        start = self._clock()
        try:
            done = step(min(seconds, race.seconds_left))
        except ENGINE_FALLBACK_ERRORS:
            self._mark_failed(self.kind)
            if not race.fallbacks():
                raise
            self._restart_with(race.fallbacks(), self.snapshot())
            return 0
        seconds = self._clock() - start
        race.record_work(done, seconds)
        self._switch.record_work(self.kind, done, seconds)
        self._generation += done
        return done

    def _begin_next_slice(self, remaining: int) -> None:
        """Ask the race for the next time slice, and hand the cells over if the engine changes."""
        race = self._race
        time_slice = race.next_slice(remaining, self._engine)
        time_slice = self._switch.review(self.kind, self._engine, remaining) or time_slice
        kind = self._switch.kinds_to_try(time_slice.kind)[0]
        if kind is self.kind:
            self._consider_skipping(remaining, race.rate)
            race.begin_slice(time_slice)
            return
        old_engine, old_racing_kind = self._engine, self._switch.racing_kind(self.kind)
        start = self._clock()
        try:
            self._hand_over(kind, self.snapshot)
        except ENGINE_FALLBACK_ERRORS:
            self._mark_failed(kind)
            race.restart_with(old_racing_kind)
        else:
            if time_slice.kind is old_racing_kind:  # A layer and its base have changed places.
                self._switch.take_over(old_engine, self._engine)
            race.begin_slice(time_slice, self._clock() - start)

    def _mark_failed(self, kind: EngineKind) -> None:
        """Drop an engine from the race. If it is a layer, its base takes its place again."""
        if kind in self._kinds:
            self._race.mark_failed(kind)
        else:
            self._switch.give_up_layer()

    def _consider_skipping(self, remaining: int, rate: float) -> None:
        """Start looking for a cycle to skip, if the job is long enough to repay the search."""
        rule, board = self._setup.rule, self._setup.board
        # On the open plane HashLife skips better, and it runs any rule with `logic` or `lookup`.
        is_useful = board.is_finite if board else not (rule.logic or rule.lookup)
        if not is_useful or self._skipper:
            return
        if remaining > rate * (5 + 4 * seconds_per_stride(board)):  # five seconds and four samples
            self._skipper = CycleSkipper(self._engine, self._setup, self._generation, rate)

    def _stop_skipping(self) -> None:
        if self._skipper:
            self._skipper = None
            self._race.restart_with(self.kind)  # Skipped generations are no measure of its speed.

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return optional_methods.states_at(self._engine, cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        self._stop_skipping()
        return optional_methods.set_states(self._engine, states)

    def snapshot(self) -> Pattern:
        return self._engine.snapshot()

    def raster(self, view: Rect, zoom: int) -> States:
        return self._engine.raster(view, zoom)

    def state_raster(self, view: Rect, zoom: int, rule: Rule) -> States:
        return optional_methods.state_raster(self._engine, view, zoom, rule)

    def population(self) -> int:
        return self._engine.population()

    def bounds(self) -> Rect | None:
        return self._engine.bounds()
