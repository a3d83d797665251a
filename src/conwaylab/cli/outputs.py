"""The files that `life run` leaves."""

import sys

from conwaylab.cli.console import say, writing_output
from conwaylab.cli.run_flags import RunFlags
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import require_writable
from conwaylab.world.saving import save_document
from conwaylab.world.world import World

_PLOT_POINTS = 1000


class Output:
    """What `-o` asks for, if anything: a pattern file, a picture or an animation."""

    def __init__(self, flags: RunFlags) -> None:
        self._path, self._format, self._cell_size = flags.output, flags.format, flags.cell_size
        self.is_standard_output = self._path == "-"
        suffix = (self._path or "").lower()[-4:] if self._format is None else ""
        self.is_animation = suffix == ".gif"
        if self._path is None:
            if self._format is not None:
                raise LifeError("--format goes with -o")
            return
        if not self.is_standard_output:
            require_writable(self._path)
        if self.is_animation:
            from conwaylab.render.animation import Recorder

            self._recorder = Recorder(flags.cell_size, flags.fps)
        elif suffix == ".png":
            from conwaylab.render.painter import checked_cell_size

            checked_cell_size(flags.cell_size)
        else:
            from conwaylab.formats import FORMATS, format_for

            if self._format is None:
                self._format = "rle" if self.is_standard_output else format_for(self._path)
            if self._format not in FORMATS:
                raise LifeError(f"unknown format {quoted(self._format)}: use {', '.join(FORMATS)}")

    def plan(self, frames: int) -> None:
        if self.is_animation:
            from conwaylab.render.animation import require_frames

            require_frames(frames)

    def add_frame(self, world: World) -> None:
        self._recorder.add(world)

    @property
    def holds_a_whole_world(self) -> bool:
        return self._format in ("rle", "mc")

    def save_animation(self) -> None:
        self._recorder.save(self._path or "")

    def save(self, document: Document) -> None:
        if self.is_standard_output:
            from conwaylab.formats import write

            data, notices = write(document, self._format or "rle")
            with writing_output():
                sys.stdout.buffer.write(data)
        else:
            notices = save_document(document, self._path or "", self._format, self._cell_size)
        for notice in notices:
            say(notice)


class Plot:
    def __init__(self, path: str) -> None:
        from conwaylab.render.plot import require_plot

        require_plot(path)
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
