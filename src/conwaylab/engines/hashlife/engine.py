"""The HashLife engine, which steps regular patterns by enormous numbers of generations.

The pattern is a quadtree whose root is centred on (0, 0). A node of level n is a square of 2**n
cells a side, with four children of level n - 1. The leaves are bitmaps of 16×16 cells, as in a
Pattern. The tree is hash-consed: each distinct node or leaf is stored once, as a row of a flat
table, and is known by its 32-bit row number. Number 0 is empty space at every level.

Influence travels at most one cell per generation, so a node of level n determines the square in its
centre, half as wide, for the next 2**(n - 2) generations. That future centre is the node's
*result*. It is computed recursively from the results of smaller nodes, and memoised in the node, so
a square that recurs anywhere in space or time is stepped only once. The base case is four leaves
stepped by up to eight generations, which the rule's kernel does in vector registers.

A *jump* advances the root by a power of two generations, and any run is a sum of jumps. The short
jumps come first, while the pattern is smallest. Each is at most twice as long as the longest so
far, so that a long run has whole generations to show on the way. A jump that runs out of time or
memory stops, and is tried again after the tables have grown or their garbage has been collected.
Its memoised results soon bring it back to where it was. `jump_loops.py` has the recursion, and
`batch_loops.py` says how threads share it.
"""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from types import ModuleType

import numpy as np

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import GrewTooLarge, RunError
from conwaylab.core.operations.conversions import centred_tree, from_tree
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.storage.state_raster import of_centred_tree
from conwaylab.core.tree import algebra, queries
from conwaylab.core.tree.quadtree import EMPTY, prune
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.hashlife import loops
from conwaylab.engines.hashlife.jumps import JumpRunner
from conwaylab.engines.hashlife.store import NodeStore
from conwaylab.engines.hashlife.tables import TablesFull
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, step_until_deadline
from conwaylab.system.threads import usable_threads

_MAX_FIRST_JUMP = 32  # generations, after a load or an edit
_MAX_CALL_SECONDS = 0.025
# These bound the number of nodes that each thread may step in one call to compiled code.
_MIN_CALL_NODES = 1000
_MAX_CALL_NODES = 100_000


class HashLifeEngine:
    """This class implements the Engine protocol by dividing each run into jumps of a NodeStore.

    A layer over HashLife is a subclass that overrides the four constants.
    """

    _NAME = "HashLife"
    _RECURSION: ModuleType = loops
    _ROOT_COUNT = 1
    _DATA_WORDS = 0

    def __init__(self, setup: EngineSetup) -> None:
        budget, threads = setup.memory_budget(), usable_threads(setup.threads)
        self.store = NodeStore(setup.rule, budget, threads, self._ROOT_COUNT, self._DATA_WORDS)
        self._jumps = JumpRunner(self.store, self._RECURSION)
        # A rule with B0 alternates between phases 0 and 1. Any other rule has only phase 0.
        self._phases = setup.rule.phases
        self._phase = 0
        self._max_jump = 1

    def load(self, pattern: Pattern, generation: int) -> None:
        self._jumps.abandon_jump()
        if not self.store.set_root(centred_tree(pattern)):
            raise self._out_of_memory_error()
        self._phase = generation % self._phases
        self._max_jump = _MAX_FIRST_JUMP

    def take_over_from(self, other: "HashLifeEngine") -> None:
        """Go on with jumps as long as those of another engine, which will not be used again."""
        self._max_jump = other._max_jump
        other.store.tables.abandon_maintenance()

    def advance(self, generations: int, seconds: float) -> int:
        try_jump = partial(self._try_jump, min(seconds, _MAX_CALL_SECONDS))
        return step_until_deadline(try_jump, generations, seconds)

    def _try_jump(self, seconds: float, generations: int) -> int:
        """Work on the next jump for about this long. Return its length, or 0 if unfinished."""
        jumps = self._jumps
        work = int(min(_MIN_CALL_NODES + seconds * jumps.nodes_per_second, _MAX_CALL_NODES))
        if self.store.level >= limits.TREE_DEPTH - 1:
            raise RunError(f"the pattern has grown past 2^{limits.TREE_DEPTH - 2} cells a side")
        power = self._next_power(generations)
        try:
            if not jumps.jump(power, self._phase, work):
                return 0
        except TablesFull:
            # A shorter jump needs fewer nodes at once.
            jumps.abandon_jump()
            if not power:
                raise self._out_of_memory_error() from None
            self._max_jump = 1 << (power // 2)
            return 0
        length = 1 << power
        self._max_jump = max(self._max_jump, 2 * length)
        self._phase = (self._phase + length) % self._phases
        return length

    def _next_power(self, generations: int) -> int:
        """Return the base-2 logarithm of the next jump, with this many generations still to go."""
        # Long jumps always start in a B0 rule's even phase, so that they can share their results.
        whole_cycles = generations - generations % self._phases
        if self._phase or not whole_cycles:
            return 0
        lowest_bit = whole_cycles & -whole_cycles
        return min(lowest_bit, self._max_jump).bit_length() - 1

    def _out_of_memory_error(self) -> GrewTooLarge:
        budget = format_bytes(self.store.tables.budget)
        message = f"the pattern does not fit in the {budget} of memory that {self._NAME} may use"
        return GrewTooLarge(message)

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return self.store.states_at(cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        self._max_jump = _MAX_FIRST_JUMP
        return all(self.store.set_state(x, y, state) for (x, y), state in states.items())

    def snapshot(self) -> Pattern:
        trees = [prune(tree) for tree in self.store.views() if tree.root] or [EMPTY]
        union = reduce(partial(algebra.combine, merge=np.bitwise_or), trees)
        return from_tree(union, self._corner, self._corner)

    def raster(self, view: Rect, zoom: int) -> States:
        pictures = (queries.centred_raster(tree, view, zoom) for tree in self.store.views())
        return reduce(np.maximum, pictures)

    def state_raster(self, view: Rect, zoom: int, rule: Rule) -> States:
        trees = self.store.views()
        return reduce(np.maximum, (of_centred_tree(tree, view, zoom, rule) for tree in trees))

    def population(self) -> int:
        return self.store.population()

    def bounds(self) -> Rect | None:
        areas = [area for tree in self.store.views() if (area := queries.bounds(tree))]
        return reduce(Rect.union, areas).shift(self._corner, self._corner) if areas else None

    @property
    def _corner(self) -> int:
        """Return the x of the root's top left corner, which is also its y."""
        return -(1 << (self.store.level - 1))
