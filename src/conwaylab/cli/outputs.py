"""The files that `life run` leaves."""

import sys

from conwaylab.cli.console import say, writing_output
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.files.access import atomic_write, require_writable
from conwaylab.system.files import StrPath
from conwaylab.world.saving import FILMS, PICTURES, chosen_format, encoded, save_document
from conwaylab.world.statistics import Statistics
from conwaylab.world.world import World, simulation_of

_PLOT_POINTS = 1000


class Output:
    """What `-o` asks for, if anything: a pattern file, a picture or an animation."""

    def __init__(
        self,
        path: str | None,
        format: str | None = None,
        cell_size: int | None = None,
        fps: float = 1,
    ) -> None:
        self._path, self._format, self._cell_size = path or "", "", cell_size
        self.is_standard_output, self.is_animation = self._path == "-", False
        if path is None:
            if format is not None:
                raise LifeError("--format goes with -o")
            return
        if not self.is_standard_output:
            require_writable(self._path)
        self._format = chosen_format(".rle" if self.is_standard_output else self._path, format)
        self.is_animation = self._format in FILMS
        if self.is_animation:
            from conwaylab.render.recorder import AnimationRecorder

            self._recorder = AnimationRecorder(cell_size, fps, format=self._format)
        elif self._format in PICTURES:
            from conwaylab.render.painter import validate_cell_size

            validate_cell_size(cell_size)

    def plan(self, frames: int) -> None:
        if self.is_animation:
            from conwaylab.render.recorder import require_frame_count

            require_frame_count(frames)

    def add_frame(self, world: World) -> None:
        self._recorder.add(simulation_of(world))

    @property
    def holds_a_whole_world(self) -> bool:
        return self._format in ("rle", "mc")

    def save_animation(self) -> None:
        if self.is_standard_output:
            with writing_output():
                self._recorder.write(sys.stdout.buffer)
        else:
            self._recorder.save(self._path)

    def save(self, document: Document) -> None:
        if self.is_standard_output:
            data, notices = encoded(document, self._format, self._cell_size)
            with writing_output():
                sys.stdout.buffer.write(data)
        else:
            notices = save_document(document, self._path, self._format, self._cell_size)
        for notice in notices:
            say(notice)


class Plot:
    def __init__(self, path: str) -> None:
        from conwaylab.render.plot import require_plot_path

        require_plot_path(path)
        self._path = path
        self._populations: dict[int, int] = {}

    @staticmethod
    def interval(generations: int) -> int:
        """A power of two, which HashLife makes in one jump."""
        return 1 << max((generations // _PLOT_POINTS).bit_length() - 1, 0)

    def add(self, world: World) -> None:
        self._populations[world.generation] = world.population

    def save(self, world: World) -> None:
        from conwaylab.render.plot import plot_population

        self.add(world)
        plot_population(list(self._populations), list(self._populations.values()), self._path)


class StatsTable:
    """`--stats`. Once it has begun, it must make all of the world's steps."""

    def __init__(self, path: str) -> None:
        require_writable(path)
        self._path = path

    def begin(self, world: World, generations: int, every: int) -> Statistics:
        self._statistics = Statistics(simulation_of(world), generations, every)
        return self._statistics

    def save(self, world: World) -> None:
        self.save_as(self._path)

    def save_as(self, path: StrPath) -> None:
        rows = self._statistics.rows
        with atomic_write(path) as file:
            file.write(f"{','.join(rows[0])}\n".encode())
            file.writelines(b"%d,%d,%d,%d\n" % tuple(row.values()) for row in rows)
