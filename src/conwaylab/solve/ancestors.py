"""Jobs that look for an ancestor of a pattern, and that reduce an ancestor's population.

An ancestor steps to the given pattern, the *child*, in a given number of generations. A job is a
generator that does its work in small steps: see `jobs.py`. A *layer* is one generation's literals.
"""

from contextlib import closing

import numpy as np

from conwaylab.core.document import Document
from conwaylab.core.errors import RunError
from conwaylab.core.pattern import Pattern
from conwaylab.solve import geometry
from conwaylab.solve.cells import CellLiterals, Layers
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import FALSE, Formula
from conwaylab.solve.geometry import Positions, pattern_at, with_neighbours
from conwaylab.solve.jobs import Job, run_job
from conwaylab.solve.portfolio import first_solution, iter_solutions
from conwaylab.system.deadline import Deadline
from conwaylab.world.simulation import Simulation

# A region has the positions of the unknown cells in each generation before the child.
Region = list[Positions]

# This is the time allowed for one patch, by the patch's radius.
_PATCH_SECONDS = {3: 0.02, 4: 0.025, 5: 0.2, 6: 0.5, 7: 2.0}


def _patch_centres(cells: Pattern, spacing: int) -> Positions:
    """Return one live cell from each square of `spacing` by `spacing` that has any."""
    live = geometry.live_positions(cells)
    x, y = geometry.unpack_positions(live)
    _, firsts = np.unique(geometry.pack_positions(x // spacing, y // spacing), return_index=True)
    return live[firsts]


class AncestorSearch:
    """An AncestorSearch holds the best ancestor so far, which its jobs find and improve.

    `frames` has every generation from that ancestor to the child, and is empty until one is found.
    The `generation` of the `child` document must be the ancestor's generation, not the child's.
    """

    def __init__(self, child: Document, generations: int) -> None:
        self.frames: list[Pattern] = []
        self._child = child
        self._generations = generations

    def accept(self, cells: Pattern) -> None:
        """Make `cells` the best ancestor, after checking that they really step to the child."""
        child, board = self._child, self._child.board
        # A vast board is slow to step, and makes no difference to cells that cannot reach its edge.
        reach = cells.bounds and cells.bounds.grow(self._generations + 1)
        if board and not child.rule.fills_space and (not reach or board.contains_area(reach)):
            board = None
        world = Simulation(Document(cells, child.rule, board, child.generation))
        frames = [cells, *(world.step(1).pattern for _ in range(self._generations))]
        if frames[-1] != child.pattern:
            raise RunError("internal error: the solver's predecessor does not step to the pattern")
        self.frames = frames

    def find(self, region: Region) -> Job:
        """Look for any ancestor in the region, and accept it if there is one."""
        formula = Formula()
        layers = [CellLiterals.unknown(positions, formula) for positions in region]
        yield from self._require_steps(formula, layers)
        if (cells := (yield from first_solution(formula, layers[0]))) is not None:
            self.accept(cells)

    def minimize(self, region: Region) -> Job:
        """Improve the ancestor until it is proved that none in the region has fewer cells."""
        formula = Formula()
        layers = [CellLiterals.unknown(positions, formula) for positions in region]
        yield from self._require_steps(formula, layers)
        yield from self._lower_population(formula, layers[0], Pattern())

    def minimize_in_patches(self, allowed: Positions, deadline: Deadline) -> Job:
        """Improve the ancestor by local search, within the `allowed` positions.

        Each step minimizes one *patch*, a small square round a live cell, with all other cells held
        fixed. Larger patches are tried once that stops helping. This soon removes needless cells,
        but it does not prove that the result is the smallest.
        """
        for radius, seconds in _PATCH_SECONDS.items():
            previous = None
            while self.frames[0] is not previous:
                previous = self.frames[0]
                for patch in _patch_centres(previous, radius)[:, None]:
                    for _ in range(radius):
                        patch = with_neighbours(patch, self._child.board)
                    run_job(self._minimize_patch(np.intersect1d(patch, allowed)), deadline, seconds)
                    yield

    def _minimize_patch(self, patch: Positions) -> Job:
        """Minimize the ancestor's cells within a patch, leaving its other cells as they are."""
        formula = Formula()
        cone = [patch]  # This light cone has the cells that the patch affects in each generation.
        for _ in range(self._generations):
            cone.append(with_neighbours(cone[-1], self._child.board))
        free = [CellLiterals.unknown(positions, formula) for positions in cone[:-1]]
        layers = list(map(CellLiterals.with_background, free, self.frames))
        yield from self._require_steps(formula, layers, cone[1:])
        yield from self._lower_population(formula, free[0], self.frames[0] - pattern_at(patch))

    def _lower_population(self, formula: Formula, free: CellLiterals, fixed: Pattern) -> Job:
        """Find ever smaller ancestors that consist of `fixed` and some of the cells of `free`.

        A cardinality constraint keeps the count of free cells below that of the best ancestor. It
        is tightened whenever this job, or another that takes turns with it, finds a better one.
        """
        # Literal n of this array says that fewer than n of the free cells are alive.
        fewer_than = np.append(FALSE, -formula.count_exceeds(free.literals))
        bound = len(self.frames[0]) - len(fixed)
        formula.require_all(fewer_than[bound])
        with closing(iter_solutions(formula, free)) as solutions:
            for cells in solutions:
                if cells is not None and len(fixed) + len(cells) < len(self.frames[0]):
                    self.accept(fixed | cells)
                best = len(self.frames[0]) - len(fixed)
                if best != bound:
                    bound = best
                    formula.require_all(fewer_than[bound])
                yield

    def _require_steps(self, formula: Formula, layers: Layers, only: Region | None = None) -> Job:
        """Add the clauses by which the layers step to each other, and the last to the child."""
        child = self._child
        layers = [*layers, CellLiterals.known(child.pattern)]
        return require_steps(formula, child.rule, child.board, child.generation, layers, only)
