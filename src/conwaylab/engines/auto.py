"""The engine that chooses among the others as it goes.

Boards have only the grid. On the open plane nothing predicts which engine will win, so they race:
the fastest so far runs for a stretch, and then another may take the cells for a shorter trial. A
trial makes real progress, and trials are held to a share of the time. That share grows for HashLife
when the leader could not finish soon, because only HashLife can speed up without limit.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from conwaylab.compiler.cpu.jit import compiling, stepping_clock
from conwaylab.compiler.native.loader import is_built
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern, tree_of
from conwaylab.core.tree.queries import leaf_count
from conwaylab.engines.cycles import CycleSkipper, seconds_per_stride
from conwaylab.engines.grid.engine import GridEngine
from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.protocol import Engine, Setup
from conwaylab.engines.tiles import engine as tiles

ENGINES: dict[str, Callable[[Setup], Engine]] = {
    "grid": GridEngine,
    "tiles": tiles.TileEngine,
    "hashlife": HashLifeEngine,
}

_SHORTEST_STRETCH = 0.01
_TRIAL_SHARE = 0.1
_TOO_LATE_SECONDS = 0.25  # a job with less than this to go cannot repay a trial
_SMALL_AREA = 1 << 17
_FOREVER = 1e18

# Rough figures that only rule out hopeless trials. Measurement decides the rest.
_GRID_CELLS_PER_SECOND = 6e10
_TILE_LIVE_CELLS_PER_SECOND = 1e10
_HANDOVER_SECONDS_PER_CELL = 2e-7


@dataclass
class _Record:
    rate: float = 0.0  # generations a second in its last stretch
    trial_seconds: float = 0.0
    not_before: float = 0.0
    has_failed: bool = False


class AutoEngine:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._engine: Engine = GridEngine(setup)
        self._hashlife: Engine | None = None  # kept between trials, for what it has learnt
        self._generation, self._leader = 0, self.name
        self._restart()

    def _restart(self) -> None:
        self._records = {name: _Record() for name in ENGINES}
        self._skipper: CycleSkipper | None = None
        self._elapsed = self._handover_seconds = 0.0
        self._goal, self._earlier_jobs_seconds = 0, 0.0
        self._begin_stretch(_SHORTEST_STRETCH)

    def _begin_stretch(self, seconds: float) -> None:
        self._stretch_length, self._stretch_seconds, self._stretch_generations = seconds, 0.0, 0

    @property
    def name(self) -> str:
        return self._engine.name

    def load(self, pattern: Pattern, generation: int) -> None:
        self._restart()
        if self._setup.board:
            self._engine.load(pattern, generation)
        else:
            self._hand_over(pattern, generation, _suited_to(pattern))
        self._generation, self._leader = generation, self.name

    def _hand_over(self, pattern: Pattern, generation: int, names: list[str]) -> None:
        """Load the first of these engines that can take the cells."""
        for name in names:
            try:
                with compiling():
                    engine = self._engine if name == self.name else self._make(name)
                engine.load(pattern, generation)
            except LifeError:
                self._records[name].has_failed = True
                if name == names[-1]:
                    raise
            else:
                self._engine = engine
                return

    def _make(self, name: str) -> Engine:
        # HashLife's tables stay while another engine runs, so the two divide the memory.
        share = 0.75 if name == "hashlife" else 0.25 if self._setup.memory else 0.5
        setup = replace(self._setup, memory=max(int(share * self._setup.memory_budget()), 1))
        if name != "hashlife":
            return ENGINES[name](setup)
        self._hashlife = self._hashlife or HashLifeEngine(setup)
        return self._hashlife

    def advance(self, generations: int, seconds: float) -> int:
        if self._goal != self._generation + generations:
            self._goal, self._earlier_jobs_seconds = self._generation + generations, self._elapsed
        if self._stretch_seconds >= self._stretch_length:
            self._review(float(min(generations, _FOREVER)))
        start = stepping_clock()
        seconds = min(seconds, self._stretch_length - self._stretch_seconds)
        try:
            done = (self._skipper or self._engine).advance(generations, seconds)
        except LifeError:
            self._records[self.name].has_failed = True
            others = [name for name in ("tiles", "hashlife") if not self._records[name].has_failed]
            if self._setup.board or not others:
                raise
            self._hand_over(self.snapshot(), self._generation, others)
            self._leader = self.name
            self._begin_stretch(_SHORTEST_STRETCH)
            return 0
        self._stretch_seconds += stepping_clock() - start
        self._stretch_generations += done
        self._generation += done
        return done

    def _review(self, remaining: float) -> None:
        """Note how the last stretch went, and choose the engine and the length of the next."""
        record = self._records[self.name]
        rate = max(min(self._stretch_generations, _FOREVER), 0.5) / self._stretch_seconds
        # HashLife finishes jumps at long intervals, so a stretch without one only dents its rate.
        record.rate = max(rate, 0.85 * record.rate) if self.name == "hashlife" else rate
        self._elapsed += self._stretch_seconds
        if board := self._setup.board:
            is_long = remaining > rate * (5 + 4 * seconds_per_stride(board))
            if is_long and board.is_finite and not self._skipper:
                self._skipper = CycleSkipper(self._engine, board, rate)
            self._begin_stretch(1.0)
            return
        was_trial = self.name != self._leader
        self._leader = max(self.name, self._leader, key=lambda name: self._records[name].rate)
        if self._leader != self.name:
            record.trial_seconds += self._stretch_seconds + 2 * self._handover_seconds
        trial = None if was_trial else self._next_trial(remaining)
        name, seconds = trial or (self._leader, max(self._elapsed / 8, _SHORTEST_STRETCH))
        if name != self.name:
            start = stepping_clock()
            self._hand_over(self.snapshot(), self._generation, [name, self.name])
            self._handover_seconds = stepping_clock() - start
            if self.name != name:
                self._leader = self.name
        self._begin_stretch(seconds)

    def _next_trial(self, remaining: float) -> tuple[str, float] | None:
        """An engine that is due a trial, and for how long."""
        time_left = remaining / self._records[self.name].rate
        if self.name == "grid":
            # Small jobs stay on the grid, which needs no other code compiled or loaded.
            if self._elapsed + time_left < (0.1 if is_built(tiles.CODE) else 3):
                return None
        elif self._seconds_to_come(remaining) < _TOO_LATE_SECONDS:
            return None
        for name in ("tiles", "hashlife", "grid"):
            record = self._records[name]
            allowed = _TRIAL_SHARE * self._elapsed + _SHORTEST_STRETCH
            if name == "hashlife":
                allowed += min(0.02 * time_left, 0.65 * self._elapsed)
            seconds = allowed - record.trial_seconds
            least = max(_SHORTEST_STRETCH, self._handover_seconds, record.trial_seconds / 2)
            if name == self.name or record.has_failed or seconds < least:
                continue
            if self._elapsed < record.not_before:
                continue
            if self._is_worth_trying(name, seconds, remaining):
                return name, seconds
            record.not_before = 1.5 * self._elapsed  # even asking has a cost
        return None

    def _seconds_to_come(self, remaining: float) -> float:
        """A caller who has asked for one job after another will probably ask for more."""
        return remaining / self._records[self.name].rate + self._earlier_jobs_seconds / 2

    def _is_worth_trying(self, name: str, seconds: float, remaining: float) -> bool:
        if self.name == "grid":
            return True
        population = min(self.population(), _FOREVER)
        handover = population * _HANDOVER_SECONDS_PER_CELL
        if handover > min(seconds, self._seconds_to_come(remaining) / 8):
            return False
        if name == "hashlife" or not (bounds := self.bounds()):
            return name != "grid"
        rate, known = self._records[self.name].rate, self._records[name].rate
        if name == "grid":
            hope = _GRID_CELLS_PER_SECOND / min(math.prod(bounds.grow(128)[2:]), _FOREVER)
        else:
            hope = _TILE_LIVE_CELLS_PER_SECOND / population
        if self.name == "hashlife":
            # Leaving it throws away its stride, so the other must be clearly better.
            hope = min(hope, 2 * known or hope) / (2 if remaining < 30 * hope else 8)
        return hope > rate

    def snapshot(self) -> Pattern:
        return self._engine.snapshot()

    def raster(self, view: Rect, zoom: int) -> States:
        return self._engine.raster(view, zoom)

    def population(self) -> int:
        return self._engine.population()

    def bounds(self) -> Rect | None:
        return self._engine.bounds()


def _suited_to(pattern: Pattern) -> list[str]:
    """The engines to start with, best first, from the pattern's shape alone."""
    tree = tree_of(pattern)[0]
    _, _, width, height = pattern.bounds or (0, 0, 0, 0)
    area, leaves = (width + 128) * (height + 128), leaf_count(tree)
    # The grid may go on for longer if that spares compiling the tiles.
    if area <= _SMALL_AREA or (area <= 32 * _SMALL_AREA and not is_built(tiles.CODE)):
        return ["grid", "tiles", "hashlife"]
    if leaves > 20 * len(tree.leaves) + 10_000 or max(width, height) > tiles.WIDEST:
        return ["hashlife"]
    is_dense = area <= 2 * 256 * leaves
    return ["grid"] * (is_dense and not is_built(tiles.CODE)) + ["tiles", "hashlife"]
