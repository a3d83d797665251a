"""Puts a specification to the row-by-row search of the `spaceships` package."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from warnings import warn

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, LifeWarning
from conwaylab.core.pattern import Pattern
from conwaylab.files.checkpoints import PeriodicSave, has_checkpoint, lock_checkpoint
from conwaylab.solve.jobs import Job
from conwaylab.solve.specification import Specification
from conwaylab.spaceships import choosing
from conwaylab.spaceships.checkpoint import load_checkpoint, save_checkpoint
from conwaylab.spaceships.strip import EVEN, GLIDE, GUTTER, ODD, STRIP_SYMMETRIES, Strip
from conwaylab.spaceships.widening import Resources, WideningSearch
from conwaylab.system.deadline import OutOfTime
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import defer_interrupts


def needs_rows(wanted: Specification) -> bool:
    """Return whether only the search by rows can find what is wanted."""
    return not wanted.is_box or wanted.symmetry in (GUTTER, GLIDE)


def may_gain_from_rows(wanted: Specification) -> bool:
    """Return whether the search by rows may be quicker than the SAT solver in a box."""
    return (
        any(wanted.displacement)
        and wanted.symmetry in ("C1", ODD, EVEN)
        and wanted.rule.phases == 1
        and wanted.period <= limits.STRIP_PERIOD
        and not wanted.has_fixed_cells
    )


class RowSearch:
    """A RowSearch checks that a specification can be searched for by rows, and makes the job.

    The job calls `report` with each pattern, which has yet to be placed and may not fit a box.
    `is_decisive` says whether the strips cover the whole size, which they may not in a wide box.
    """

    def __init__(
        self, wanted: Specification, report: Callable[[Pattern], None], resources: Resources
    ) -> None:
        self._wanted = wanted
        self._report = report
        self._save_if_due: Callable[[], None] = lambda: None
        widest, others = _choose_directions(wanted)
        if needs_rows(wanted):
            choosing.require_searchable(widest)
        self.is_decisive = widest.columns <= limits.STRIP_COLUMNS
        easier = choosing.easier_strips(widest, others)
        deciding = choosing.deciding_strips(widest) if self.is_decisive else []
        self.search = WideningSearch(easier, deciding, resources)

    def job(self, count_answers: Callable[[], int]) -> Job:
        """Report every pattern that is met. `count_answers` says how many have been accepted."""
        with closing(self.search.run(count_answers)) as results:
            for cells in results:
                if cells:
                    self._report(cells)
                self._save_if_due()
                yield

    @contextmanager
    def checkpointed(
        self, path: StrPath, ships: list[Pattern], notify: Callable[[str], object]
    ) -> Iterator[None]:
        """Resume from a checkpoint if it exists, and save to it during the block and at its end.

        The patterns that it had found are added to `ships`, and whatever is in that list is saved.
        `notify` is called with any sentence for the user.
        """
        question = _checkpoint_question(self._wanted)

        @defer_interrupts()
        def save() -> None:
            save_checkpoint(path, question, self.search, ships)

        with lock_checkpoint(path):
            if has_checkpoint(path):
                ships += load_checkpoint(path, question, self.search, self._wanted.verified_apgcode)
                notify("Resuming from the checkpoint.")
            self._save_if_due = PeriodicSave(save).save_if_due
            was_stopped = False
            try:
                yield
            except (OutOfTime, KeyboardInterrupt):
                was_stopped = True
                raise
            finally:
                try:
                    save()
                    if was_stopped:
                        notify("The search is saved. Run the same command to resume it.")
                except LifeError as error:
                    warn(f"The checkpoint is not saved: {error}", LifeWarning, stacklevel=2)


def _checkpoint_question(wanted: Specification) -> str:
    """Return the text by which a checkpoint knows its search.

    Saved files hold this text, so unlike a message it must never be reworded.
    """
    width, height = wanted.size
    side = f"width of {width}" if width else f"height of {height}"
    return (
        f"spaceship of period {wanted.period} moving {wanted.displacement} "
        f"in {wanted.rule.full_name} within a {side}, at any length, "
        f"with the symmetry {wanted.symmetry}"
    )


def _choose_directions(wanted: Specification) -> tuple[Strip, list[Strip]]:
    """Return the strip that covers the whole size, and any other that may be quicker to search.

    A search is quickest along the ship's movement, so that direction is always tried.
    """
    dx, dy = map(abs, wanted.displacement)
    width, height = wanted.size
    is_upright = dy > dx if wanted.is_box else not height
    if wanted.is_box and wanted.symmetry == "C1" and width != height:
        is_upright = width < height
    widest = _widest_strip(wanted, is_upright)
    moves_across = dx > dy if is_upright else dy > dx
    return widest, [_widest_strip(wanted, not is_upright)] if moves_across else []


def _widest_strip(wanted: Specification, is_upright: bool) -> Strip:
    """Return the widest strip in one direction, or raise an error if rows cannot be searched."""
    if wanted.symmetry not in STRIP_SYMMETRIES:
        choices = ", ".join(STRIP_SYMMETRIES)
        raise LifeError(f"with a side of 0, the symmetry must be one of {choices}")
    if wanted.rule.phases > 1:
        raise LifeError(f"a search by rows needs a rule without B0, and {wanted.rule} has it")
    if wanted.has_fixed_cells:
        raise LifeError(f"no cells can be fixed with the symmetry {wanted.symmetry}")
    return choosing.widest_strip(
        wanted.rule, wanted.size, wanted.period, wanted.displacement, wanted.symmetry, is_upright
    )
