"""Finds still lifes, oscillators and spaceships in a box, with a SAT solver.

The formula has a *layer* of variables for each generation of the period, with one variable for each
cell of the box. Each layer must step to the next, and the last must step to the first, moved by the
displacement. Cells that the symmetry maps onto each other share a variable.

Easier versions of the problem, in smaller boxes and with more symmetry, are tried at the same time.
Any answer to one of those answers the original too. Spare space does not help a SAT solver, which
fills it with cells that lead nowhere. An oscillator that takes seconds to find in 8x8 takes over a
minute in 12x12.
"""

import heapq
import math
from collections.abc import Callable
from contextlib import closing

import numpy as np

from conwaylab.core import limits
from conwaylab.core.cycles import prime_factors
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.solve import portfolio
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import CellLiterals, Formula, Layers
from conwaylab.solve.geometry import live_positions, positions_in, unpack_positions, with_neighbours
from conwaylab.solve.jobs import Job, run_job
from conwaylab.solve.specification import Specification
from conwaylab.solve.symmetry import SymmetricBox, easier_boxes, symmetric_boxes, usable_transforms
from conwaylab.system.deadline import Deadline

_FIRST_SECONDS = 0.1  # This is how long the first attempt at an easier box may take.
_GROWTH = 3  # Each restart gets this many times as long as the last attempt.


class BoxSearch:
    """A BoxSearch checks that the solver can take a specification, and makes its jobs.

    The jobs call `report` with each pattern. The solvers keep to `threads` and `memory`.
    """

    def __init__(
        self, wanted: Specification, report: Callable[[Pattern], None], threads: int, memory: int
    ) -> None:
        self._wanted = wanted
        self._report = report
        self._resources = threads, memory
        cell_count = math.prod(wanted.size)
        period = portfolio.as_solver_count(wanted.period, "the period", 1)
        if cell_count * period > limits.UNKNOWN_CELLS:
            raise portfolio.too_large_error("the box")
        limit = limits.COUNTED_UNKNOWN_CELLS
        if wanted.max_population is not None and cell_count > limit:
            raise LifeError(f"with a limit on the population, the box can have {limit:,} cells")
        self._usable = usable_transforms(wanted.symmetry, wanted.rule, wanted.displacement)
        self._box = symmetric_boxes(wanted.size, wanted.symmetry, self._usable)[0]
        is_faster_than_light = max(map(abs, wanted.displacement)) > period
        self._may_have_answers = bool(self._box.free_cells) and not is_faster_than_light

    def whole_box(self) -> Job:
        """Report every pattern in the box."""
        if self._may_have_answers:
            yield from self._search_in(self._box)

    def easier_boxes(self, deadline: Deadline) -> Job:
        """Report patterns in smaller or more symmetric boxes, unless some cells are fixed."""
        if self._may_have_answers and not self._wanted.has_fixed_cells:
            boxes = easier_boxes(self._box, self._wanted.symmetry, self._usable)
            yield from self._try_with_restarts(boxes, deadline)

    def _try_with_restarts(self, boxes: list[SymmetricBox], deadline: Deadline) -> Job:
        """Search each box for a short time, and restart the unfinished ones with more time.

        A priority queue orders the attempts, so that boxes with few free cells get most of them.
        """

        def queue_entry(index: int, seconds: float) -> tuple[float, int, float]:
            short, long = sorted(boxes[index].area[2:])  # A thin area is easier than a square.
            cost = seconds * boxes[index].free_cells ** 3 * short / long
            return cost, index, seconds

        queue = sorted(queue_entry(index, _FIRST_SECONDS) for index in range(len(boxes)))
        while queue:
            _, index, seconds = heapq.heappop(queue)
            if not run_job(self._search_in(boxes[index]), deadline, seconds):
                heapq.heappush(queue, queue_entry(index, seconds * _GROWTH))
            yield

    def _search_in(self, box: SymmetricBox) -> Job:
        """Report each pattern in one box."""
        period, max_population = self._wanted.period, self._wanted.max_population
        formula = Formula()
        positions = positions_in(box.area)
        distinct, indexes = np.unique(box.representatives(positions), return_inverse=True)
        variables = formula.new_variables(period * len(distinct)).reshape(period, -1)
        layers = [CellLiterals(positions, row[indexes]) for row in variables]
        first = layers[0]
        repeat = first.shifted(*self._wanted.displacement)
        around = with_neighbours(positions, None)
        affected = [around] * (period - 1) + [np.union1d(around, repeat.positions)]
        # Cells that the symmetry maps onto each other would only repeat each other's clauses.
        only = [cells[box.representatives(cells) == cells] for cells in affected]
        yield from require_steps(formula, self._wanted.rule, None, 0, [*layers, repeat], only)
        self._require_true_period(formula, layers)
        self._require_placement(formula, layers, box)
        if max_population is not None:
            formula.require_all(-formula.count_exceeds(first.literals)[max_population:])
        with closing(portfolio.iter_solutions(formula, first, *self._resources)) as solutions:
            for cells in solutions:
                if cells:
                    self._report(cells)
                    # A blocking clause makes every later solution differ from this one.
                    is_alive = np.isin(positions, live_positions(cells))
                    formula.require_any(np.where(is_alive, -first.literals, first.literals))
                yield

    def _require_true_period(self, formula: Formula, layers: Layers) -> None:
        """Rule out every shorter period.

        It is enough to rule out this period divided by each prime that also divides the
        displacement.
        """
        dx, dy = self._wanted.displacement
        common = math.gcd(self._wanted.period // self._wanted.rule.phases, dx, dy)
        for prime in sorted(set(prime_factors(common))):
            early = layers[self._wanted.period // prime]
            repeat = layers[0].shifted(dx // prime, dy // prime)
            positions = np.union1d(early.positions, repeat.positions)
            formula.require_different(early.at(positions), repeat.at(positions))

    def _require_placement(self, formula: Formula, layers: Layers, box: SymmetricBox) -> None:
        """Require a pattern that is not empty and has the fixed cells.

        A pattern that is free to slide must also touch the box's left or top edge in some phase.
        This symmetry breaking stops the solver from finding it again at every offset.
        """
        first = layers[0]
        formula.require_any(first.literals)
        formula.require_all(first.at(live_positions(self._wanted.alive)))
        formula.require_all(-first.at(live_positions(self._wanted.dead)))
        x, y = unpack_positions(first.positions)
        for direction, distances in ((1, 0), x), ((0, 1), y):
            may_slide = all(each.apply_to_cell(*direction) == direction for each in box.transforms)
            if may_slide and not self._wanted.has_fixed_cells:
                formula.require_any(np.stack([layer.literals[distances == 0] for layer in layers]))
