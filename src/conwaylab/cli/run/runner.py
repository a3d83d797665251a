"""The main loop of `life run`, and what it prints.

The world is stepped from one generation at which something is due, such as a report or a frame of
an animation, to the next. However the run ends, its files are saved at the generation it reached.
"""

import math
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from json import dumps

from conwaylab.cli.console import print_message, print_result, progress_bar, uninterrupted_save
from conwaylab.cli.filming.camera import Camera
from conwaylab.cli.outputs import describe_stop
from conwaylab.cli.run.checkpoint import RunCheckpoint, open_start
from conwaylab.cli.run.files import RunFiles
from conwaylab.cli.run.flags import RunFlags
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import clip_to_board
from conwaylab.core.errors import EngineUnavailable, LifeError, RunError
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.checkpoints import PeriodicSave, lock_checkpoint
from conwaylab.render import text
from conwaylab.world.simulation import Simulation
from conwaylab.world.statistics import Statistics
from conwaylab.world.world import World, simulation_of

_PROGRESS_SECONDS = 0.2  # Stepping pauses this often, to move the bar and save any checkpoint.

# These attributes of a World are the keys of a JSON report, which ends with "seconds".
_JSON_KEYS = "generation", "population", "bounds", "rule", "board", "engine"


class Runner:
    """A Runner carries out one `life run`.

    Creating one checks every flag, so that a mistake is reported before a long run and not after.
    """

    def __init__(self, source: SourceFlags, flags: RunFlags, locks: ExitStack) -> None:
        """Prepare the run. The caller keeps `locks` open, to hold the checkpoint until the end."""
        self._flags = flags
        self._style = "ascii" if flags.style is None and flags.symbols is not None else flags.style
        if self._style is not None:
            text.require_style(self._style)
        self._files = files = RunFiles(flags, source.cell_size)
        self._require_use_for_view_flags()
        locks.enter_context(lock_checkpoint(flags.checkpoint))
        engine_options = {"engine": flags.engine, "threads": flags.threads, "memory": flags.memory}
        self._world = open_start(source, flags.checkpoint, engine_options)
        if files.output.is_page:
            from conwaylab.cli.run.pages import prepare_for_page

            prepare_for_page(self._world, source, flags.track)
        if self._style and flags.symbols is not None:  # This call only checks the symbols.
            text.symbols_for(simulation_of(self._world).rule, flags.symbols, self._style)

        # The run goes on for `_steps` generations from `_start`, even if it is resumed part-way.
        # `_frames` has the generations that an animation or --every shows.
        self._start = self._world.generation
        window = self._checked_window()
        if flags.loop:
            self._camera, self._frames = self._plan_loop(window)
            self._steps = self._frames[-1] - self._start
        else:
            self._steps = self._count_steps()
            self._frames = range(self._start, self._start + self._steps + 1, flags.every or 1)
            self._camera = self._plan_track(window) if flags.track else Camera(window)
        goal = as_integer(self._start + self._steps, "the generation")
        files.output.use_camera(self._camera, simulation_of(self._world).rule)

        if flags.checkpoint is not None:
            files.checkpoint = RunCheckpoint(flags.checkpoint, source, self._world)
            self._world = files.checkpoint.resume(goal, engine_options)
        self._resumed_at = self._world.generation
        if flags.stats:
            files.stats = Statistics(simulation_of(self._world), self._steps, flags.every or 1)
        # This lists the files that were written. It is None until saving has been tried.
        self._saved: list[str] | None = None
        self._save_error: LifeError | None = None

    def _require_use_for_view_flags(self) -> None:
        """Raise a LifeError if --window, --track or --loop would have no effect."""
        flags, is_animation = self._flags, self._files.output.is_animation
        if flags.loop and not is_animation:
            raise LifeError("--loop makes an animation: add -o FILE.gif or -o FILE.mp4")
        if flags.track and not (is_animation or flags.window or self._files.output.is_page):
            raise LifeError("--track moves a view: add -o FILE.gif, -o FILE.mp4 or --window")
        if flags.window and flags.json and flags.output is None:
            raise LifeError("--window has no effect on --json: add -o FILE, or leave out --json")

    def _checked_window(self) -> Rect | None:
        """Return --window, or raise a LifeError if it misses the board or is too large to print."""
        flags, board = self._flags, simulation_of(self._world).board
        if not flags.window:
            return None
        window = Rect(*flags.window)
        if board and not clip_to_board(window, board):
            raise LifeError(
                f"--window lies outside the {board.describe()}, whose top left cell is (0, 0)"
            )
        is_drawn = not flags.json and not self._files.output.is_standard_output
        if is_drawn and self._style and not sys.stdout.isatty():
            text.require_printable(window, self._style)
        return window

    def _plan_loop(self, window: Rect | None) -> tuple[Camera, range]:
        """Plan --loop. With --until-stable, -g limits the search, and otherwise it comes first."""
        from conwaylab.cli.filming.plan import plan_loop

        flags = self._flags
        skip, limit = (0, flags.generations) if flags.until_stable else (flags.generations, None)
        return plan_loop(self._world, window, flags.track, skip or 0, flags.every or 1, limit)

    def _plan_track(self, window: Rect | None) -> Camera:
        from conwaylab.cli.filming.plan import plan_track

        camera = plan_track(self._world, window, self._frames)
        # A window that was only fitted to the ship must not take the other cells out of a page.
        return replace(camera, window=window) if self._files.output.is_page else camera

    def _count_steps(self) -> int:
        """Return how many generations to run, or raise a LifeError if they make too many frames."""
        flags = self._flags
        default_steps = 0 if self._files.output.is_page else 1  # A page's reader does the stepping.
        steps = default_steps if flags.generations is None else flags.generations
        if flags.until_stable:
            steps = self._steps_until_stable()
        if self._files.output.is_animation:
            from conwaylab.render.recorder import require_frame_count

            require_frame_count(steps // (flags.every or 1) + 1)
        return steps

    def _steps_until_stable(self) -> int:
        """Return how many generations the pattern takes to settle, or the limit if it does not."""
        from conwaylab.analysis.fate.budget import DEFAULT_GENERATIONS
        from conwaylab.analysis.identify import describe_verdict, identify

        limit = DEFAULT_GENERATIONS if self._flags.generations is None else self._flags.generations
        try:
            # With any timeout, `identify` does not wait for the soup search's loops to compile.
            identity = identify(self._world, generations=limit, timeout=math.inf)
        except RunError as error:
            print_message(f"Could not tell when the pattern settles: {error}")
            return limit  # The run should meet the same failure, and then save how far it got.
        print_message(describe_verdict(identity))
        never_settles = identity.kind in ("gun", "puffer", "rake", "wickstretcher")
        return limit if never_settles else identity.generation - self._start

    @property
    def _has_stepped(self) -> bool:
        return self._world.generation > self._resumed_at

    @property
    def _prints_frames(self) -> bool:
        """Return whether every Kth generation is printed, for --every K.

        If --every spaces an animation or statistics, it prints only with --json or a style.
        """
        output = self._files.output
        if not self._flags.every or output.is_standard_output:
            return False
        has_other_use = output.is_animation or self._files.stats
        return self._flags.json or bool(self._style) or not has_other_use

    def run(self) -> None:
        """Step to the end, save the files and print the result."""
        try:
            self._step_to_the_end()
            self._save()
        except KeyboardInterrupt:
            self._save_after_stop("Interrupted")
            raise
        except Exception as error:
            is_bad_input = isinstance(error, LifeError) and not isinstance(error, RunError)
            if (is_bad_input or isinstance(error, EngineUnavailable)) and not self._has_stepped:
                raise
            self._save_after_stop("Stopped")
            if isinstance(error, LifeError) and is_bad_input:
                # Once the run has begun, any failure gets the exit status of a failed run.
                raise RunError(error.message) from None
            raise
        if self._save_error:
            raise self._save_error
        if not self._files.output.is_standard_output:
            self._print_end()

    def _periodic_actions(self) -> list[tuple[range, Callable[[World], None]]]:
        """Return each action that recurs during the run, after the generations when it is due."""
        every, output, plot = self._flags.every, self._files.output, self._files.plot
        actions: list[tuple[range, Callable[[World], None]]] = []
        if output.is_animation:
            actions.append((self._frames, output.add_frame))
        if self._prints_frames:
            actions.append((self._frames, self._print_frame))
        if plot:
            interval = every or plot.interval(self._steps)
            actions.append((range(self._start, self._start + self._steps + 1, interval), plot.add))
        return actions

    def _step_to_the_end(self) -> None:
        """Step the world, stopping for each periodic action, progress report and checkpoint."""
        world, goal = self._world, self._start + self._steps
        stepper = self._files.stats or simulation_of(world)  # Statistics count as they step.
        checkpoint = self._files.checkpoint
        periodic_save = PeriodicSave(lambda: checkpoint.save(world)) if checkpoint else None
        actions = self._periodic_actions()
        is_bar_wanted = not (self._prints_frames and sys.stdout.isatty())
        with progress_bar("generations", self._steps, is_bar_wanted) as show_progress:
            while True:
                now = world.generation
                for due, action in actions:
                    if now in due:
                        action(world)
                if now == goal:
                    return
                next_stop = min([goal, *(_next_after(now, due) for due, _ in actions)])
                while world.generation < next_stop:
                    stepper.step(next_stop - world.generation, timeout=_PROGRESS_SECONDS)
                    show_progress(world.generation - self._start)
                    if periodic_save:
                        periodic_save.save_if_due()

    def _save(self) -> None:
        """Write the files, unless that has been done. Ctrl-C takes effect only afterwards."""
        if self._saved is None:
            with uninterrupted_save() if self._files.has_any else nullcontext():
                self._saved, self._save_error = self._files.save(self._world, self._has_stepped)

    def _save_after_stop(self, verb: str) -> None:
        """Save a run that ended early, and say how far it got, in a message led by `verb`."""
        self._save()
        generation = self._world.generation
        print_message(describe_stop(verb, generation, self._saved or [], self._save_error))

    def _print_frame(self, world: World) -> None:
        """Print one generation, as a line of JSON or as a heading and a drawing."""
        if self._flags.json:
            fields = {key: getattr(world, key) for key in _JSON_KEYS}
            report = dumps(fields | {"seconds": round(simulation_of(world).seconds, 6)})
        else:
            heading = text.generation_heading(simulation_of(world))
            report = "\n".join(filter(None, (heading, self._drawing()))) + "\n"
        print_result(report, keep_running=self._files.has_any)

    def _print_end(self) -> None:
        """Print a summary of the last generation, and its cells unless frames were printed."""
        world = self._world
        if not self._flags.json:
            drawing = "" if self._prints_frames else self._drawing()
            summary = f"Generation {world.generation}: {simulation_of(world).describe()}"
            print_result("\n".join(filter(None, (drawing, summary))))
        elif not self._prints_frames:
            self._print_frame(world)

    def _drawing(self) -> str:
        """Return the world drawn as text, scaled down to fit the terminal if need be."""
        style = self._style
        columns, rows = shutil.get_terminal_size()
        # A style that the user chose may scroll, but never wraps. In a pipe or a file it is not
        # scaled at all, so that it can be read back.
        room = columns, 1000 if style else max(rows - 3, 1)
        fit = None if style and not sys.stdout.isatty() else room
        world, window = simulation_of(self._world), self._camera.window
        if window and self._camera.is_moving:
            document, window, _ = self._camera.aim(world.document())
            world = Simulation(document)
        drawing, zoom = text.draw_world(world, style, fit, self._flags.symbols, window)
        if zoom and not self._prints_frames:
            print_message(text.scale_note(zoom))
        return drawing


def _next_after(generation: int, due: range) -> int:
    """Return the first later generation that is in `due`, or would be if that had no end."""
    return max(due.start, generation + due.step - (generation - due.start) % due.step)
