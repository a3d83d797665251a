"""Runs a world backwards, by finding a predecessor: a pattern that steps to the given *child*.

A predecessor may lie anywhere on a finite board, or else within a margin of the child's bounds.
That is the *full region*. Smaller *near regions*, of just the cells close to the child's live ones,
are tried first. This leaves the rest of a board empty, and copes with sparse patterns whose full
region would be too large.

An *orphan* is a rectangle of cells that no surroundings could produce. A pattern that contains one
has no predecessor anywhere, and is called a Garden of Eden.

`PredecessorProblem` chooses the regions and words the results. `AncestorSearch` has the *jobs* (see
`jobs.py`) that search a region. It calls a predecessor, however many generations back, an ancestor.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from conwaylab.analysis.reporting import rule_suffix
from conwaylab.analysis.separation.bitboard import require_separable
from conwaylab.analysis.source import Source, copy_for_analysis
from conwaylab.core import b0_emulation, limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import board_extent
from conwaylab.core.document import Document
from conwaylab.core.errors import DoesNotFit, LifeWarning, RunError
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.arrays import as_flag
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.registry import RuleLike
from conwaylab.solve import geometry, portfolio
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import FALSE, CellLiterals, Formula, Layers
from conwaylab.solve.geometry import Positions, live_positions, positions_in, with_neighbours
from conwaylab.solve.jobs import DEFAULT_TIMEOUT, Job, run_job, with_helper
from conwaylab.system.deadline import Deadline, OutOfTime
from conwaylab.world.settings import as_timeout
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, world_of

# A region has the positions of the unknown cells in each generation before the child.
SearchRegion = list[Positions]

_DEFAULT_MARGIN = 2
_MAX_NEAR_DISTANCE = 8  # A near region reaches at most this far, whatever the margin.
_MAX_NEAR_SECONDS = 15  # This limits the search of each near region.
_MIN_ORPHAN_SECONDS = 5  # The proof of a Garden of Eden is allowed at least this long.
# This is the time allowed for one patch, by the patch's radius.
_PATCH_SECONDS = {3: 0.02, 4: 0.025, 5: 0.2, 6: 0.5, 7: 2.0}


def predecessor(
    world: Source,
    generations: int = 1,
    margin: int = _DEFAULT_MARGIN,
    timeout: float | None = DEFAULT_TIMEOUT,
    *,
    fewest: bool = False,
    rule: RuleLike | None = None,
) -> World | None:
    """Return a world that becomes `world` after `generations`, or None if provably none does.

    On the open plane, the result lies within `margin` cells of the bounds of `world`. Raise a
    LifeError if `timeout` seconds pass with no answer. With `fewest`, the result has as few cells
    as possible, or else a LifeWarning says that it is only the best found so far.

    `world` and `rule` are as `source` and `rule` are for `identify`.
    """
    deadline = Deadline(as_timeout(timeout))
    fewest = as_flag(fewest, "fewest")
    problem = PredecessorProblem(copy_for_analysis(world, rule).document(), generations, margin)
    if problem.search(deadline) and fewest and (caveat := problem.minimize(deadline)):
        warnings.warn(f"this is a predecessor, but {caveat}", LifeWarning, stacklevel=2)
    return world_of(problem.parent) if problem.parent else None


def _needs_emulation(child: Document) -> bool:
    """Return whether this is a large B0 board, best solved on the few cells that Golly stores."""
    if not (child.rule.fills_space and child.board) or b0_emulation.differs_from_golly(child):
        return False
    return child.board.width * child.board.height > limits.COUNTED_UNKNOWN_CELLS


class PredecessorProblem:
    """A PredecessorProblem searches for a predecessor of `child`, and holds the best one so far."""

    def __init__(
        self, child: Document, generations: int = 1, margin: int = _DEFAULT_MARGIN
    ) -> None:
        self._generations = portfolio.as_solver_count(generations, "generations", 0)
        self._margin = portfolio.as_solver_count(margin, "the margin", 0)
        require_separable(child.rule, "finding a predecessor")
        portfolio.require_solver()
        self._is_emulated = _needs_emulation(child)
        if self._is_emulated:
            child = b0_emulation.with_golly_cells(child)
        # No generation is negative, and under B0 it matters whether one is odd.
        start = child.generation - self._generations
        start = max(start, start % b0_emulation.phase_count(child.rule, child.board))
        # The child is moved next to (0, 0), where packed positions fit in 64 bits.
        x, y, _, _ = board_extent(child.pattern.bounds or Rect(0, 0, 0, 0), child.board)
        self._corner = x, y
        self._child = Document(shift_by(child.pattern, -x, -y), child.rule, child.board, start)
        self._bounds = self._child.pattern.bounds or Rect(0, 0, 0, 0)
        if child.rule.fills_space:  # Under B0, dead cells need a cause as much as live ones do.
            self._bounds = board_extent(self._bounds, child.board)
        self._ancestors = AncestorSearch(self._child, self._generations)
        self._is_orphan = False
        # The child is its own predecessor if it is empty and stays so, or if no steps are wanted.
        self._is_trivial = not (child.pattern or child.rule.fills_space) or not self._generations
        area = board_extent(self._bounds.grow(self._margin), child.board)
        cell_count = area.width * area.height
        self._full_region = None  # It stays None if it would be too large.
        if cell_count <= limits.UNKNOWN_CELLS:
            self._full_region = self._region_from(positions_in(area))
        if self._full_region:  # A near region is worth a try only if it is much smaller.
            self._regions = [*self._near_regions(cell_count // 2), self._full_region]
        else:
            self._regions = list(self._near_regions(limits.UNKNOWN_CELLS))
        if not self._regions and not self._is_trivial:
            raise portfolio.too_large_error(f"a search {self.scope}")

    @property
    def parent(self) -> Document | None:
        """The best predecessor so far, or None if none has been found."""
        if not (frames := self._ancestors.frames):
            return None
        parent = replace(self._child, pattern=shift_by(frames[0], *self._corner))
        return b0_emulation.with_true_cells(parent) if self._is_emulated else parent

    def search(self, deadline: Deadline) -> bool:
        """Look for a predecessor, and return whether there is one. Raise an error if undecided."""
        ancestors = self._ancestors
        if self._is_trivial:
            ancestors.accept(self._child.pattern)
            return True
        near_seconds = min(deadline.seconds / 4, _MAX_NEAR_SECONDS)
        try:
            for region in self._regions:
                seconds = math.inf if region is self._regions[-1] else near_seconds
                if run_job(ancestors.find(region), deadline, seconds) and ancestors.frames:
                    return True
        except OutOfTime as error:
            raise RunError(f"no predecessor was found, but there may be one: {error}") from None
        if not self._full_region:
            subject = f"no predecessor lies near the live cells, and a search {self.scope}"
            raise portfolio.too_large_error(subject)
        return False

    def minimize(self, deadline: Deadline) -> str:
        """Reduce the parent's population. Return "" if it is proved minimal, or else why not."""
        if self._is_trivial:
            return ""
        region = self._regions[-1]
        patches = self._ancestors.minimize_in_patches(region[0], deadline)
        try:
            if self._full_region and len(region[0]) <= limits.COUNTED_UNKNOWN_CELLS:
                run_job(with_helper(self._ancestors.minimize(region), patches, deadline), deadline)
                return ""
            run_job(patches, deadline)
            reason = f"a proof takes at most {limits.COUNTED_UNKNOWN_CELLS:,} unknown cells"
        except (OutOfTime, DoesNotFit) as error:
            reason = str(error)
        return f"there may be one with fewer: {reason}"

    def describe_impossibility(self, deadline: Deadline) -> str:
        """Return a sentence that says what a search that found nothing has ruled out.

        This first spends a little more time on trying to prove that the child is a Garden of Eden.
        """
        back = f" {self._generations} generations back" if self._generations > 1 else ""
        rule = rule_suffix(self._child.rule.name)
        with suppress(OutOfTime, DoesNotFit):
            seconds = max(3 * deadline.elapsed, _MIN_ORPHAN_SECONDS)
            run_job(self._test_for_orphan(), deadline, seconds)
        finding = f"There is no predecessor{back} {self.scope}"
        if self._is_orphan:
            meaning = "this is a Garden of Eden, which no surroundings could give a parent"
            return f"{finding}, or anywhere else: {meaning}{rule}."
        return f"{finding}{rule}."

    @property
    def scope(self) -> str:
        """A phrase that says where a predecessor may lie, such as "within a margin of 2 cells"."""
        board = self._child.board
        margin = f"within a margin of {pluralize(self._margin, 'cell')}"
        if not board:
            return margin
        on_board = f"on the {board.describe()}"
        return on_board if board.is_finite else f"{on_board} {margin}"

    def _near_regions(self, max_cells: int) -> Iterator[SearchRegion]:
        """Yield the region next to the live cells, and then the one within the margin of them.

        A region is left out if its first generation would have more than `max_cells` cells.
        """
        cells = self._child.pattern
        is_too_wide = max(self._bounds[2:]) > limits.BOARD_SIDE
        if self._child.rule.fills_space or is_too_wide or not 0 < cells.population <= max_cells:
            return
        positions = live_positions(cells)
        furthest = min(self._margin, _MAX_NEAR_DISTANCE)
        for distance in range(furthest + 1):
            if distance:
                positions = with_neighbours(positions, self._child.board)
            if len(positions) > max_cells:
                return
            if distance in (1, furthest) and (region := self._region_from(positions)):
                yield region

    def _region_from(self, positions: Positions) -> SearchRegion | None:
        """Return the region that starts from these positions, or None if it is too large.

        Only the first generation is confined. Each later one may spread by a cell on every side.
        """
        region = [positions]
        total = len(positions)
        while len(region) < self._generations and total <= limits.UNKNOWN_CELLS:
            region.append(with_neighbours(region[-1], self._child.board))
            total += len(region[-1])
        return region if total <= limits.UNKNOWN_CELLS else None

    def _test_for_orphan(self) -> Job:
        """Set `_is_orphan` if nothing steps to the cells in the bounds, whatever lies outside."""
        formula = Formula()
        child = self._child
        window = positions_in(self._bounds)
        parent = CellLiterals.unknown(with_neighbours(window, None), formula)
        layers = [parent, CellLiterals.known(child.pattern)]
        generation = child.generation + self._generations - 1
        yield from require_steps(formula, child.rule, None, generation, layers, [window])
        self._is_orphan = (yield from portfolio.first_solution(formula, parent)) is None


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

    def find(self, region: SearchRegion) -> Job:
        """Look for any ancestor in the region, and accept it if there is one."""
        formula = Formula()
        layers = [CellLiterals.unknown(positions, formula) for positions in region]
        yield from self._require_steps(formula, layers)
        if (cells := (yield from portfolio.first_solution(formula, layers[0]))) is not None:
            self.accept(cells)

    def minimize(self, region: SearchRegion) -> Job:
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
        fixed = self.frames[0] - geometry.pattern_at(patch)
        yield from self._lower_population(formula, free[0], fixed)

    def _lower_population(self, formula: Formula, free: CellLiterals, fixed: Pattern) -> Job:
        """Find ever smaller ancestors that consist of `fixed` and some of the cells of `free`.

        A cardinality constraint keeps the count of free cells below that of the best ancestor. It
        is tightened whenever this job, or another that takes turns with it, finds a better one.
        """
        # Literal n of this array says that fewer than n of the free cells are alive.
        fewer_than = np.append(FALSE, -formula.count_exceeds(free.literals))
        bound = len(self.frames[0]) - len(fixed)
        formula.require_all(fewer_than[bound])
        with closing(portfolio.iter_solutions(formula, free)) as solutions:
            for cells in solutions:
                if cells is not None and len(fixed) + len(cells) < len(self.frames[0]):
                    self.accept(fixed | cells)
                best = len(self.frames[0]) - len(fixed)
                if best != bound:
                    bound = best
                    formula.require_all(fewer_than[bound])
                yield

    def _require_steps(
        self, formula: Formula, layers: Layers, only: SearchRegion | None = None
    ) -> Job:
        """Add the clauses by which the layers step to each other, and the last to the child."""
        child = self._child
        layers = [*layers, CellLiterals.known(child.pattern)]
        return require_steps(formula, child.rule, child.board, child.generation, layers, only)


def _patch_centres(cells: Pattern, spacing: int) -> Positions:
    """Return one live cell from each square of `spacing` by `spacing` that has any."""
    live = live_positions(cells)
    x, y = geometry.unpack_positions(live)
    _, firsts = np.unique(geometry.pack_positions(x // spacing, y // spacing), return_index=True)
    return live[firsts]
