"""Saving the files of `life run`. If one cannot be written, the others still are."""

from contextlib import suppress

from conwaylab.cli.outputs import OutputFile, PopulationPlot, rescue_note
from conwaylab.cli.run.checkpoint import RunCheckpoint
from conwaylab.cli.run.flags import RunFlags
from conwaylab.core.errors import LifeError, OutputClosed, RunError, quoted
from conwaylab.core.messages import text_for
from conwaylab.files.access import atomic_write, require_distinct_files, require_writable
from conwaylab.system.files import StrPath, is_same_file
from conwaylab.world.emergency_save import rescue_file
from conwaylab.world.statistics import Statistics
from conwaylab.world.world import World, simulation_of


class RunFiles:
    """A RunFiles holds the files that a run will write. Creating one checks their flags.

    The runner sets `checkpoint` and `stats` later, because they need the starting world.
    """

    def __init__(self, flags: RunFlags, cell_size: int | None) -> None:
        self._flags = flags
        self.has_any = any((flags.output, flags.checkpoint, flags.plot, flags.stats))
        self.output = OutputFile(flags.output, flags.format, cell_size, flags.fps)
        self.plot = None if flags.plot is None else PopulationPlot(flags.plot)
        if flags.stats is not None:
            require_writable(flags.stats)
        self.stats: Statistics | None = None
        self.checkpoint: RunCheckpoint | None = None
        if flags.checkpoint is not None and (self.plot or flags.stats or self.output.is_animation):
            raise LifeError(
                "--checkpoint keeps only the cells, so it cannot resume a plot, statistics or a GIF"
            )
        output = None if self.output.is_standard_output else flags.output
        require_distinct_files({"-o": output, "--plot": flags.plot, "--stats": flags.stats})
        self._shares_file = output and flags.checkpoint and is_same_file(output, flags.checkpoint)
        if self._shares_file and flags.window:
            raise LifeError(
                f"-o and --checkpoint name the same file, {quoted(output, 200)}: "
                "a run cannot resume from only the cells in its --window"
            )
        if self._shares_file and not self.output.is_resumable:
            raise LifeError(
                f"-o and --checkpoint name the same file, {quoted(output, 200)}: "
                "a run can resume only from .mc or .rle"
            )

    def save(self, world: World, has_stepped: bool) -> tuple[list[str], LifeError | None]:
        """Write every file. Return the names of those saved, and one error for the rest, if any.

        If the run has stepped, whatever a failure would lose is put in an emergency file.
        """
        flags = self._flags
        saved, errors = [], []
        for name, write in (
            (flags.checkpoint, self.checkpoint.save if self.checkpoint else None),
            (flags.output, self._save_output),
            (flags.plot, self.plot.save if self.plot else None),
            (flags.stats, lambda _: self._save_stats(flags.stats)),
        ):
            try:
                if name and write:
                    write(world)
                    saved.append(name)
            except LifeError as error:
                errors.append(error)
            except MemoryError:
                errors.append(RunError(f"there is not enough memory to write {quoted(name, 200)}"))
        # A reader that closes the pipe has all that it wants, so that needs no message or rescue.
        failures = [error for error in errors if not isinstance(error, OutputClosed)]
        if not failures:
            return saved, errors[0] if errors else None
        message = "; ".join(dict.fromkeys(text_for("command", error.message) for error in failures))
        if has_stepped:
            message += self._rescue(world, saved)
        return saved, type(failures[0])(message)

    def _rescue(self, world: World, saved: list[str]) -> str:
        """Put what the `saved` files lack in emergency files, and return text that says where."""
        flags = self._flags
        note = ""
        is_in_output = flags.output in saved and self.output.is_resumable and not flags.window
        if not (flags.checkpoint in saved or is_in_output):
            with suppress(LifeError, MemoryError):
                note += rescue_note(simulation_of(world).document())
        are_stats_lost = self.stats and flags.stats not in saved
        if are_stats_lost and (path := rescue_file(".csv", self._save_stats)):
            note += f". The statistics are kept in {path}"
        return note

    def _save_output(self, world: World) -> None:
        if self.output.is_animation:
            self.output.save_animation()
        elif self.checkpoint and self._shares_file:
            self.output.save(self.checkpoint.with_run_id(world))
        else:
            self.output.save(simulation_of(world).document())

    def _save_stats(self, path: StrPath | None) -> None:
        """Write the rows of population, births and deaths so far, as a CSV table."""
        assert path and self.stats
        with atomic_write(path) as file:
            file.write(f"{','.join(self.stats.rows[0])}\n".encode())
            file.writelines(b"%d,%d,%d,%d\n" % tuple(row.values()) for row in self.stats.rows)
