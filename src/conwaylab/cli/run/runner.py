"""`life run` itself: step to each generation at which something is due, and save the end."""

import math
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial
from json import dumps

from conwaylab.cli.console import progress_bar, saving, say, show
from conwaylab.cli.run.checkpoint import open_start
from conwaylab.cli.run.files import RunFiles
from conwaylab.cli.run.flags import RunFlags
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.errors import EngineUnavailable, LifeError, RunError
from conwaylab.core.validation.numbers import as_integer, parse_count
from conwaylab.files.checkpoints import PeriodicSave, holding_checkpoint
from conwaylab.render import text
from conwaylab.world.simulation import Simulation
from conwaylab.world.statistics import Statistics
from conwaylab.world.world import World, simulation_of

_PROGRESS_SECONDS = 0.2

# How many generations apart something is due, and what to do then.
Task = tuple[int, Callable[[World], None]]


class Run:
    """Making one checks every flag, so that no slip comes to light only after a long run."""

    def __init__(self, source: SourceFlags, flags: RunFlags, locks: ExitStack) -> None:
        """`locks` is to hold the checkpoint's lock until the run has ended."""
        self._flags = flags
        given = None if flags.generations is None else parse_count(flags.generations, "-g")
        self._every = None
        if flags.every is not None:
            self._every = as_integer(parse_count(flags.every, "--every"), "--every", 1)
        self._style = "ascii" if flags.style is None and flags.symbols is not None else flags.style
        if self._style is not None:
            text.require_style(self._style)
        self._files = files = RunFiles(flags)
        self._output, self._plot = files.output, files.plot
        locks.enter_context(holding_checkpoint(flags.checkpoint))
        options = {"engine": flags.engine, "threads": flags.threads, "memory": flags.memory}
        self._world = open_start(source, flags.checkpoint, options)
        if self._style and flags.symbols is not None:
            text.symbols_for(simulation_of(self._world).rule, flags.symbols, self._style)
        self._start = self._world.generation
        self._count = (
            self._until_stable(given) if flags.until_stable else 1 if given is None else given
        )
        as_integer(self._start + self._count, "the generation")
        self._output.plan(self._count // (self._every or 1) + 1)
        self._saved: list[str] | None = None
        self._save_error: LifeError | None = None
        self._periodic_save = None
        if checkpoint := files.keep_checkpoint(source, self._world):
            self._world = checkpoint.resumed(self._start + self._count, options)
            self._periodic_save = PeriodicSave(partial(checkpoint.save, self._world))
        self._resumed_at = self._world.generation
        self._stepper: Simulation | Statistics = simulation_of(self._world)
        if files.stats:
            self._stepper = files.stats.begin(self._world, self._count, self._every or 1)

    def _until_stable(self, given: int | None) -> int:
        from conwaylab.analysis.fate.budget import GENERATIONS
        from conwaylab.analysis.identify import identify

        limit = GENERATIONS if given is None else given
        try:
            # Any timeout keeps this one question from waiting for the search's loops to compile.
            identity = identify(self._world, generations=limit, timeout=math.inf)
        except RunError as error:
            say(f"Could not tell where it settles: {error}")
            return limit  # the run should meet the same failure, and save how far it got
        say(str(identity).splitlines()[0])
        never_settles = identity.kind in ("gun", "puffer", "rake")
        return limit if never_settles else identity.generation - self._start

    @property
    def _has_stepped(self) -> bool:
        return self._world.generation > self._resumed_at

    def carry_out(self) -> None:
        try:
            self._step_to_the_end()
            self._save()
        except KeyboardInterrupt:
            self._save_what_there_is("Interrupted")
            raise
        except Exception as failure:
            is_bad_input = isinstance(failure, LifeError) and not isinstance(failure, RunError)
            if (is_bad_input or isinstance(failure, EngineUnavailable)) and not self._has_stepped:
                raise
            self._save_what_there_is("Stopped")
            if isinstance(failure, LifeError) and is_bad_input:
                # Once the run has begun, any failure gets the exit status of a failed run.
                raise RunError(failure.message) from None
            raise
        if self._save_error:
            raise self._save_error
        if not self._output.is_standard_output:
            self._report_end()

    def _tasks(self) -> list[Task]:
        tasks: list[Task] = []
        if self._output.is_animation:
            tasks.append((self._every or 1, self._output.add_frame))
        if self._every and self._prints_frames:
            tasks.append((self._every, self._report))
        if self._plot:
            tasks.append((self._every or self._plot.interval(self._count), self._plot.add))
        return tasks

    @property
    def _prints_frames(self) -> bool:
        is_asked_for = self._flags.json or self._style is not None
        has_other_use = self._output.is_animation or bool(self._files.stats)
        is_taken = self._output.is_standard_output or (has_other_use and not is_asked_for)
        return bool(self._every) and not is_taken

    def _step_to_the_end(self) -> None:
        world, tasks = self._world, self._tasks()
        is_bar_wanted = not (self._prints_frames and sys.stdout.isatty())
        with progress_bar("generations", self._count, is_bar_wanted) as show_progress:
            while True:
                done = world.generation - self._start
                for interval, task in tasks:
                    if done % interval == 0:
                        task(world)
                if done == self._count:
                    return
                ahead = min([self._count - done, *(step - done % step for step, _ in tasks)])
                goal = world.generation + ahead
                while world.generation < goal:
                    self._stepper.step(goal - world.generation, timeout=_PROGRESS_SECONDS)
                    show_progress(world.generation - self._start)
                    if self._periodic_save:
                        self._periodic_save.if_due()

    def _save(self) -> None:
        """Write the files, unless that has been done. Ctrl-C takes effect only afterwards."""
        if self._saved is None:
            with saving() if self._files.has_any else nullcontext():
                self._saved, self._save_error = self._files.save(self._world, self._has_stepped)

    def _save_what_there_is(self, why: str) -> None:
        self._save()
        saved, error = self._saved, self._save_error
        message = f"{why} at generation {self._world.generation}"
        if saved:
            message += f", which is saved in {' and '.join(dict.fromkeys(saved))}"
        if error:
            message += f", but {error}" if saved else f", which could not be saved: {error}"
        say(message if error else f"{message}.")

    def _report(self, world: World) -> None:
        if self._flags.json:
            report = dumps(
                {
                    "generation": world.generation,
                    "population": world.population,
                    "bounds": world.bounds,
                    "rule": world.rule,
                    "board": world.board,
                    "engine": world.engine,
                    "seconds": round(simulation_of(world).seconds, 6),
                }
            )
        else:
            heading = text.generation_heading(simulation_of(world))
            report = "\n".join(filter(None, (heading, self._drawing()))) + "\n"
        show(report, carry_on=self._files.has_any)

    def _report_end(self) -> None:
        world = self._world
        if not self._flags.json:
            drawing = "" if self._prints_frames else self._drawing()
            summary = f"Generation {world.generation}: {simulation_of(world).describe()}"
            show("\n".join(filter(None, (drawing, summary))))
        elif not self._prints_frames:
            self._report(world)

    def _drawing(self) -> str:
        """A named style in a pipe or a file gets every cell, so that it can be read back."""
        world, style, (columns, rows) = self._world, self._style, shutil.get_terminal_size()
        # A named style may scroll, but never wraps.
        room = columns, 1000 if style else max(rows - 3, 1)
        fit = None if style and not sys.stdout.isatty() else room
        drawing, zoom = text.draw_world(simulation_of(world), style, fit, self._flags.symbols)
        if zoom and not self._prints_frames:
            say(text.scale_note(zoom))
        return drawing
