"""Saving where a run has got to. One file that fails costs none of the others."""

from contextlib import suppress

from conwaylab.cli.outputs import Output, Plot, StatsTable
from conwaylab.cli.run.checkpoint import RunCheckpoint
from conwaylab.cli.run.flags import RunFlags
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.errors import LifeError, OutputClosed, RunError, quoted
from conwaylab.core.messages import text_for
from conwaylab.files.access import require_distinct_files
from conwaylab.system.files import is_same_file
from conwaylab.world.emergency_save import rescue, rescue_file
from conwaylab.world.world import World, simulation_of


class RunFiles:
    """Making one checks the flags. `checkpoint` waits for `keep_checkpoint`."""

    def __init__(self, flags: RunFlags) -> None:
        self._flags = flags
        self.output = Output(flags.output, flags.format, flags.cell_size, flags.fps)
        self.plot = None if flags.plot is None else Plot(flags.plot)
        self.stats = None if flags.stats is None else StatsTable(flags.stats)
        self.checkpoint: RunCheckpoint | None = None
        if flags.checkpoint is not None and (self.plot or self.stats or self.output.is_animation):
            raise LifeError(
                "--checkpoint keeps only the cells, so it cannot resume a plot, statistics or a GIF"
            )
        output = None if self.output.is_standard_output else flags.output
        require_distinct_files({"-o": output, "--plot": flags.plot, "--stats": flags.stats})
        self._is_one_file = bool(
            output and flags.checkpoint and is_same_file(output, flags.checkpoint)
        )
        if self._is_one_file and not self.output.holds_a_whole_world:
            raise LifeError(
                f"-o and --checkpoint name the same file, {quoted(output, 200)}: "
                "a run can resume only from .mc or .rle"
            )

    @property
    def has_any(self) -> bool:
        flags = self._flags
        return any((flags.output, flags.checkpoint, flags.plot, flags.stats))

    def keep_checkpoint(self, source: SourceFlags, start: World) -> RunCheckpoint | None:
        if self._flags.checkpoint is not None:
            self.checkpoint = RunCheckpoint(self._flags.checkpoint, source, start)
        return self.checkpoint

    def save(self, world: World, is_new_work: bool) -> tuple[list[str], LifeError | None]:
        """The files that were saved, and an error for the rest. New work is rescued if need be."""
        flags, saved, errors = self._flags, [], []
        writers = [
            (flags.checkpoint, self.checkpoint.save if self.checkpoint else None),
            (flags.output, self._save_output),
            (flags.plot, self.plot.save if self.plot else None),
            (flags.stats, self.stats.save if self.stats else None),
        ]
        for name, write in writers:
            try:
                if name and write:
                    write(world)
                    saved.append(name)
            except LifeError as error:
                errors.append(error)
            except MemoryError:
                errors.append(RunError(f"there is not enough memory to write {quoted(name, 200)}"))
        # A reader that quits has had all that it wants.
        faults = [error for error in errors if not isinstance(error, OutputClosed)]
        if not faults:
            return saved, next(iter(errors), None)
        message = "; ".join(dict.fromkeys(text_for("command", error.message) for error in faults))
        is_kept = flags.checkpoint in saved or (
            flags.output in saved and self.output.holds_a_whole_world
        )
        if is_new_work and not is_kept:
            with suppress(LifeError, MemoryError):
                if place := rescue(simulation_of(world).document()):
                    message += f". Generation {world.generation} is kept in {place}"
        is_table_lost = is_new_work and flags.stats not in saved
        if self.stats and is_table_lost and (place := rescue_file(".csv", self.stats.save_as)):
            message += f". The statistics are kept in {place}"
        return saved, type(faults[0])(message)

    def _save_output(self, world: World) -> None:
        if self.output.is_animation:
            self.output.save_animation()
        elif self.checkpoint and self._is_one_file:
            self.output.save(self.checkpoint.marked(world))
        else:
            self.output.save(simulation_of(world).document())
