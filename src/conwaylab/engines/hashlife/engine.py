"""The HashLife engine: a quadtree in which every node remembers its own future.

Leaves are 16×16 cells, as in a Pattern, and nodes are 32-bit numbers into one flat table, with 0
for empty space at every level. The root is centred on (0, 0). The smallest step is four leaves by
eight generations, which the rule's kernel makes in registers.

Any number of generations is a sum of jumps by powers of two. The short ones come first, while the
pattern is smallest, and each is at most twice the last, so that a long run has whole generations to
show on the way. A jump that runs out of time or room stops, and takes up its work again after the
tables have grown or been collected. `jump_loops` says how threads share one.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import GrewTooLarge, RunError
from conwaylab.core.operations.conversions import centred_tree, from_tree
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import prune
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.hashlife.store import NodeStore
from conwaylab.engines.hashlife.tables import NoRoom
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, keep_going
from conwaylab.system.threads import usable_threads

_FIRST_POWER = 5
_LONGEST_CALL = 0.025  # seconds
_FEWEST_NODES, _MOST_NODES = 1000, 100_000  # for each thread in one call


class HashLifeEngine:
    def __init__(self, setup: EngineSetup) -> None:
        self._store = NodeStore(setup.rule, setup.memory_budget(), usable_threads(setup.threads))
        self._phases = setup.rule.phases
        self._phase = 0
        self._longest_jump = 1

    def load(self, pattern: Pattern, generation: int) -> None:
        self._store.forget_jump()
        if not self._store.set_root(centred_tree(pattern)):
            raise self._out_of_memory()
        self._phase = generation % self._phases
        self._longest_jump = 1 << _FIRST_POWER

    def advance(self, generations: int, seconds: float) -> int:
        return keep_going(
            partial(self._try_jump, min(seconds, _LONGEST_CALL)), generations, seconds
        )

    def _try_jump(self, seconds: float, generations: int) -> int:
        store = self._store
        work = int(min(_FEWEST_NODES + seconds * store.nodes_per_second, _MOST_NODES))
        if store.level >= limits.TREE_DEPTH - 1:
            raise RunError(f"the pattern has grown past 2^{limits.TREE_DEPTH - 2} cells a side")
        power = self._next_power(generations)
        try:
            if not store.jump(power, self._phase, work):
                return 0
        except NoRoom:
            store.forget_jump()
            if not power:
                raise self._out_of_memory() from None
            self._longest_jump = 1 << power // 2
            return 0
        self._longest_jump = max(self._longest_jump, 2 << power)
        self._phase = (self._phase + (1 << power)) % self._phases
        return 1 << power

    def _next_power(self, generations: int) -> int:
        # Long jumps always start in a B0 rule's even phase, so their results can be shared.
        in_pairs = generations - generations % self._phases
        if self._phase or not in_pairs:
            return 0
        return min(in_pairs & -in_pairs, self._longest_jump).bit_length() - 1

    def _out_of_memory(self) -> GrewTooLarge:
        budget = format_bytes(self._store.tables.budget)
        return GrewTooLarge(
            f"the pattern does not fit in the {budget} of memory that HashLife may use"
        )

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return self._store.states_at(cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        self._longest_jump = 1 << _FIRST_POWER
        return all(self._store.set_state(x, y, state) for (x, y), state in states.items())

    def snapshot(self) -> Pattern:
        return from_tree(prune(self._store.view()), self._corner, self._corner)

    def raster(self, view: Rect, zoom: int) -> States:
        return queries.centred_raster(self._store.view(), view, zoom)

    def population(self) -> int:
        return self._store.population()

    def bounds(self) -> Rect | None:
        area = queries.bounds(self._store.view())
        return area and area.shift(self._corner, self._corner)

    @property
    def _corner(self) -> int:
        return -(1 << self._store.level - 1)
