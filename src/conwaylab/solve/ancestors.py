"""Jobs that look for the generations before some cells, or for ones that start with fewer."""

from contextlib import closing

import numpy as np

from conwaylab.core.document import Document
from conwaylab.core.errors import RunError
from conwaylab.core.pattern import Pattern
from conwaylab.solve.cells import (
    Layer,
    Places,
    coordinates,
    grown,
    pattern_at,
    places_at,
    places_of,
)
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import FALSE, Formula
from conwaylab.solve.jobs import Job, run_job
from conwaylab.solve.portfolio import first_solution, solutions
from conwaylab.system.deadline import Deadline
from conwaylab.world.simulation import Simulation

Region = list[Places]  # where cells are unknown, in each generation before the last

_PATCH_SECONDS = {3: 0.02, 4: 0.025, 5: 0.2, 6: 0.5, 7: 2.0}  # by radius


class AncestorSearch:
    """`frames` has every generation from the best ancestor so far to the child, or else nothing.

    The child's `generation` is the one that its ancestors are to have.
    """

    def __init__(self, child: Document, generations: int) -> None:
        self.frames: list[Pattern] = []
        self._child, self._generations = child, generations

    def accept(self, cells: Pattern) -> None:
        """Take an ancestor, once stepping has shown that it is one."""
        child, board = self._child, self._child.board
        # A vast board is slow to step, and makes no difference to cells that cannot reach its edge.
        reach = cells.bounds and cells.bounds.grow(self._generations + 1)
        if board and not child.rule.fills_space and (not reach or board.holds(reach)):
            board = None
        world = Simulation(Document(cells, child.rule, board, child.generation))
        frames = [cells, *(world.step(1).pattern for _ in range(self._generations))]
        if frames[-1] != child.pattern:
            raise RunError("internal error: the solver's predecessor does not step to the pattern")
        self.frames = frames

    def find(self, region: Region) -> Job:
        formula = Formula()
        layers = [Layer.unknown(places, formula) for places in region]
        yield from self._require(formula, layers)
        if (cells := (yield from first_solution(formula, layers[0]))) is not None:
            self.accept(cells)

    def lower(self, region: Region) -> Job:
        """Once it is done, no ancestor in the region has fewer cells."""
        formula = Formula()
        layers = [Layer.unknown(places, formula) for places in region]
        yield from self._require(formula, layers)
        yield from self._lower(formula, layers[0], Pattern())

    def lower_in_patches(self, allowed: Places, deadline: Deadline) -> Job:
        """Solve a small square at a time with the rest held still, and larger ones once that stops
        helping. It soon clears away cells that do nothing, but it proves nothing.
        """
        for radius, seconds in _PATCH_SECONDS.items():
            before = None
            while before is not (before := self.frames[0]):
                x, y = coordinates(live := places_of(before))
                _, spread = np.unique(places_at(x // radius, y // radius), return_index=True)
                for patch in live[spread, None]:
                    for _ in range(radius):
                        patch = grown(patch, self._child.board)
                    run_job(self._lower_patch(np.intersect1d(patch, allowed)), deadline, seconds)
                    yield

    def _lower_patch(self, patch: Places) -> Job:
        formula, cone = Formula(), [patch]
        for _ in range(self._generations):
            cone.append(grown(cone[-1], self._child.board))
        free = [Layer.unknown(places, formula) for places in cone[:-1]]
        layers = [part.over(cells) for part, cells in zip(free, self.frames, strict=False)]
        yield from self._require(formula, layers, cone[1:])
        yield from self._lower(formula, free[0], self.frames[0] - pattern_at(patch))

    def _lower(self, formula: Formula, free: Layer, rest: Pattern) -> Job:
        """The ancestor is `rest` and some cells of `free`. Another job may better it meanwhile."""
        fewer_than = np.append(FALSE, -formula.more_than(free.literals))
        formula.require_all(fewer_than[count := len(self.frames[0]) - len(rest)])
        with closing(solutions(formula, free)) as found:
            for cells in found:
                if cells is not None and len(rest) + len(cells) < len(self.frames[0]):
                    self.accept(rest | cells)
                if count != (count := len(self.frames[0]) - len(rest)):
                    formula.require_all(fewer_than[count])
                yield

    def _require(self, formula: Formula, layers: list[Layer], places: Region | None = None) -> Job:
        child = self._child
        layers = [*layers, Layer.known(child.pattern)]
        return require_steps(formula, child.rule, child.board, child.generation, layers, places)
