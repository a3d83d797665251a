"""`life run` itself: step to each generation at which something is due, and save the end."""

import shutil
import sys
from collections.abc import Callable
from json import dumps

from conwaylab.cli.console import progress_bar, say, show
from conwaylab.cli.opening import open_world
from conwaylab.cli.outputs import Output, Plot
from conwaylab.cli.run_checkpoint import Checkpoint
from conwaylab.cli.run_flags import RunFlags
from conwaylab.cli.source_flags import Source
from conwaylab.core.errors import LifeError, RunError
from conwaylab.core.numbers import parse_count, whole
from conwaylab.render import text
from conwaylab.world.world import World, simulation_of

_PROGRESS_SECONDS = 0.2

# How many generations apart something is due, and what to do then.
Task = tuple[int, Callable[[World], None]]


class Run:
    """Making one checks every flag, so that no slip comes to light only after a long run."""

    def __init__(self, source: Source, flags: RunFlags) -> None:
        self._flags = flags
        given = None if flags.generations is None else parse_count(flags.generations, "-g")
        self._every = None
        if flags.every is not None:
            self._every = whole(parse_count(flags.every, "--every"), "--every", 1)
        if flags.style is not None:
            text.require_style(flags.style)
        self._output = Output(flags)
        self._plot = None if flags.plot is None else Plot(flags.plot)
        options = {"engine": flags.engine, "threads": flags.threads, "memory": flags.memory}
        self._world = open_world(source, **options)
        self._start = self._world.generation
        self._count = (
            self._until_stable(given) if flags.until_stable else 1 if given is None else given
        )
        whole(self._start + self._count, "the generation")
        self._output.plan(self._count // (self._every or 1) + 1)
        self._checkpoint = None
        if flags.checkpoint is not None:
            if self._plot or self._output.is_animation:
                raise LifeError(
                    "--checkpoint keeps only the cells, so it cannot resume a plot or GIF"
                )
            self._checkpoint = Checkpoint(flags.checkpoint, source, self._world)
            self._world = self._checkpoint.resumed(self._start + self._count, options)

    def _until_stable(self, limit: int | None) -> int:
        from conwaylab.analysis.fate.budget import GENERATIONS
        from conwaylab.analysis.fate.identify import identify

        identity = identify(self._world, generations=GENERATIONS if limit is None else limit)
        say(str(identity).splitlines()[0])
        return identity.generation - self._start

    def carry_out(self) -> None:
        try:
            self._step_to_the_end()
        except (KeyboardInterrupt, RunError) as stop:
            self._save_what_there_is(
                "Interrupted" if isinstance(stop, KeyboardInterrupt) else "Stopped"
            )
            raise
        try:
            self._save()
        except KeyboardInterrupt:
            self._save_what_there_is("Interrupted")
            raise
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
        is_asked_for = self._flags.json or self._flags.style is not None
        is_taken = self._output.is_standard_output or (
            self._output.is_animation and not is_asked_for
        )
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
                    world.step(goal - world.generation, timeout=_PROGRESS_SECONDS)
                    show_progress(world.generation - self._start)
                    if self._checkpoint:
                        self._checkpoint.save_if_due(world)

    def _save(self) -> None:
        if self._checkpoint:
            self._checkpoint.save(self._world)
        self._output.save(self._world)
        if self._plot:
            self._plot.save(self._world)

    def _save_what_there_is(self, why: str) -> None:
        message = f"{why} at generation {self._world.generation}"
        files = self._flags.output, self._flags.checkpoint, self._flags.plot
        try:
            self._save()
        except LifeError as error:
            say(f"{message}, which could not be saved: {error}")
        else:
            saved = " and ".join(name for name in files if name)
            say(f"{message}, which is saved in {saved}." if saved else f"{message}.")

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
            report = "\n".join(filter(None, (text.heading(world), self._drawing()))) + "\n"
        show(report, carry_on=bool(self._flags.output or self._plot or self._checkpoint))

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
        style, (columns, rows) = self._flags.style, shutil.get_terminal_size()
        if style and not sys.stdout.isatty():
            return text.picture(self._world, style, None)[0]
        # A named style may scroll, but never wraps.
        drawing, zoom = text.picture(
            self._world, style, (columns, 1000 if style else max(rows - 3, 1))
        )
        if zoom and not self._prints_frames:
            side = 1 << zoom if zoom < 20 else f"2^{zoom}"
            say(f"Scaled to fit: each mark stands for {side} by {side} cells.")
        return drawing
