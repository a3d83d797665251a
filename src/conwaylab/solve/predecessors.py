"""Running a world backwards.

The cells near the live ones are tried first, if they are few beside all that are allowed. That
leaves the rest of a board clean, and reaches patterns whose bounds would be too large.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from conwaylab.analysis.fate.budget import Source, private_world
from conwaylab.analysis.reporting import rule_note
from conwaylab.analysis.separation.bitboard import require_separable
from conwaylab.core import limits
from conwaylab.core.b0 import (
    differs_from_golly,
    phases_on,
    with_golly_cells,
    with_true_cells,
)
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import stretched
from conwaylab.core.document import Document
from conwaylab.core.errors import DoesNotFit, LifeWarning, RunError
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.validation.arrays import as_flag
from conwaylab.core.validation.numbers import pluralize
from conwaylab.solve.ancestors import AncestorSearch, Region
from conwaylab.solve.cells import Layer, Places, grown, places_in, places_of
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import Formula
from conwaylab.solve.jobs import DEFAULT_TIMEOUT, Job, run_job, run_with_helper
from conwaylab.solve.portfolio import first_solution, require_solver
from conwaylab.solve.sizes import as_reach, too_large
from conwaylab.system.deadline import Deadline, OutOfTime
from conwaylab.world.settings import as_timeout
from conwaylab.world.world import World, world_of

_MARGIN = 2
_NEAR = 8  # the furthest from a live cell that an early try looks, whatever the margin
_NEAR_SECONDS = 15  # the most for one such try
_ORPHAN_SECONDS = 5  # the least that is allowed for the proof of a Garden of Eden


def predecessor(
    world: Source,
    generations: int = 1,
    margin: int = _MARGIN,
    timeout: float | None = DEFAULT_TIMEOUT,
    *,
    fewest: bool = False,
) -> World | None:
    """A world that becomes this one after `generations`, or None if it is proved that none does.

    On the open plane it lies within `margin` cells of this one's bounds. A LifeError says if
    `timeout` seconds pass with no answer. With `fewest` it has as few cells as can be, or else a
    LifeWarning says that it is only the best so far.
    """
    deadline = Deadline(as_timeout(timeout))
    fewest = as_flag(fewest, "fewest")
    ancestry = PredecessorProblem(private_world(world, None).document(), generations, margin)
    if ancestry.search(deadline) and fewest and (doubt := ancestry.minimize(deadline)):
        warnings.warn(f"this is a predecessor, but {doubt}", LifeWarning, stacklevel=2)
    return world_of(ancestry.parent) if ancestry.parent else None


def _needs_emulation(child: Document) -> bool:
    """Whether this is a large B0 board, best solved on the few cells that Golly would hold."""
    if not (child.rule.fills_space and child.board) or differs_from_golly(child):
        return False
    return child.board.width * child.board.height > limits.COUNTED_UNKNOWN_CELLS


class PredecessorProblem:
    """The question of what came before some cells."""

    def __init__(self, child: Document, generations: int = 1, margin: int = _MARGIN) -> None:
        self._generations = as_reach(generations, "generations", 0)
        self._margin = as_reach(margin, "the margin", 0)
        require_separable(child.rule, "finding a predecessor")
        require_solver()
        self._is_emulated = _needs_emulation(child)
        if self._is_emulated:
            child = with_golly_cells(child)
        # No generation is negative, and under B0 it matters whether one is odd.
        start = child.generation - self._generations
        start = max(start, start % phases_on(child.rule, child.board))
        # The work is done beside (0, 0), where places fit in 64 bits.
        x, y = self._corner = stretched(child.pattern.bounds or Rect(0, 0, 0, 0), child.board)[:2]
        self._child = Document(shift_by(child.pattern, -x, -y), child.rule, child.board, start)
        self._bounds = self._child.pattern.bounds or Rect(0, 0, 0, 0)
        if child.rule.fills_space:  # so the dead cells need explaining as much as the live ones
            self._bounds = stretched(self._bounds, child.board)
        self._lineage, self._is_orphan = AncestorSearch(self._child, self._generations), False
        self._is_trivial = not (child.pattern or child.rule.fills_space) or not self._generations
        area = stretched(self._bounds.grow(self._margin), child.board)
        self._size = area.width * area.height
        is_in_reach = self._size <= limits.UNKNOWN_CELLS
        self._everywhere = self._region_from(places_in(area)) if is_in_reach else None
        self._regions = [*self._near_regions(), *filter(None, [self._everywhere])]
        if not self._regions and not self._is_trivial:
            raise too_large(f"a search {self.scope}")

    @property
    def parent(self) -> Document | None:
        """The best so far."""
        if not (frames := self._lineage.frames):
            return None
        parent = replace(self._child, pattern=shift_by(frames[0], *self._corner))
        return with_true_cells(parent) if self._is_emulated else parent

    def search(self, deadline: Deadline) -> bool:
        """Whether there is one."""
        lineage = self._lineage
        if self._is_trivial:
            lineage.accept(self._child.pattern)
            return True
        early = min(deadline.seconds / 4, _NEAR_SECONDS)
        try:
            for region in self._regions:
                seconds = math.inf if region is self._regions[-1] else early
                if run_job(lineage.find(region), deadline, seconds) and lineage.frames:
                    return True
        except OutOfTime as error:
            raise RunError(f"no predecessor was found, but there may be one: {error}") from None
        if not self._everywhere:
            raise too_large(f"no predecessor lies near the live cells, and a search {self.scope}")
        return False

    def minimize(self, deadline: Deadline) -> str:
        """Lower the parent's population. Unless it ends up as the least, say why not."""
        if self._is_trivial:
            return ""
        region = self._regions[-1]
        patches = self._lineage.lower_in_patches(region[0], deadline)
        try:
            if self._everywhere and len(region[0]) <= limits.COUNTED_UNKNOWN_CELLS:
                run_with_helper(self._lineage.lower(region), patches, deadline)
                return ""
            run_job(patches, deadline)
            reason = f"a proof takes at most {limits.COUNTED_UNKNOWN_CELLS:,} unknown cells"
        except (OutOfTime, DoesNotFit) as error:
            reason = str(error)
        return f"there may be one with fewer: {reason}"

    def denial(self, deadline: Deadline) -> str:
        """What a search that found nothing has proved. A little more time goes to proving more."""
        back = f" {self._generations} generations back" * (self._generations > 1)
        rule = rule_note(self._child.rule.name)
        with suppress(OutOfTime, DoesNotFit):
            seconds = max(3 * deadline.elapsed, _ORPHAN_SECONDS)
            run_job(self._try_any_surroundings(), deadline, seconds)
        if self._is_orphan:
            return (
                f"There is no predecessor{back} {self.scope}, or anywhere else: this is a "
                f"Garden of Eden, which no surroundings could give a parent{rule}."
            )
        return f"There is no predecessor{back} {self.scope}{rule}."

    @property
    def scope(self) -> str:
        board, margin = self._child.board, f"within a margin of {pluralize(self._margin, 'cell')}"
        if not board:
            return margin
        return f"on the {board.describe()}" + f" {margin}" * (not board.is_finite)

    def _near_regions(self) -> Iterator[Region]:
        """Beside the live cells and then within the margin of them, if that is worth a try."""
        cells, most = self._child.pattern, limits.UNKNOWN_CELLS
        if self._child.rule.fills_space:
            return
        if not 0 < cells.population <= most or max(self._bounds[2:]) > limits.BOARD_SIDE:
            return
        most, places = self._size // 2 if self._everywhere else most, places_of(cells)
        for distance in range((furthest := min(self._margin, _NEAR)) + 1):
            places = grown(places, self._child.board) if distance else places
            if len(places) > most:
                return
            if distance in (1, furthest) and (region := self._region_from(places)):
                yield region

    def _region_from(self, places: Places) -> Region | None:
        """Only the first generation is confined. The others may spread at the speed of light."""
        region, total = [places], len(places)
        while len(region) < self._generations and total <= limits.UNKNOWN_CELLS:
            region.append(grown(region[-1], self._child.board))
            total += len(region[-1])
        return region if total <= limits.UNKNOWN_CELLS else None

    def _try_any_surroundings(self) -> Job:
        """Look for anything that gives the cells within the bounds, whatever it gives outside."""
        formula, child, window = Formula(), self._child, places_in(self._bounds)
        layers = [Layer.unknown(grown(window, None), formula), Layer.known(child.pattern)]
        generation = child.generation + self._generations - 1
        yield from require_steps(formula, child.rule, None, generation, layers, [window])
        self._is_orphan = (yield from first_solution(formula, layers[0])) is None
