"""The files that -o, --plot and --gallery ask for.

Each class checks its path when it is created, so that a mistake is reported before a long run.
"""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from conwaylab.cli.console import print_message, writing_output
from conwaylab.cli.filming.camera import Camera
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Rule
from conwaylab.files.access import atomic_write, require_writable
from conwaylab.world import saving
from conwaylab.world.emergency_save import rescue_document
from conwaylab.world.world import World, simulation_of

if TYPE_CHECKING:
    from conwaylab.analysis.search import SearchResult

_PLOT_POINTS = 1000  # A plot has from this many points to twice as many, unless the run is shorter.


class OutputFile:
    """An OutputFile is the pattern file, picture, animation or page that -o names.

    The path "-" means standard output, and None means that there was no -o, and nothing to save.
    """

    def __init__(
        self, path: str | None, format: str | None, cell_size: int | None, fps: float = 1
    ) -> None:
        self._path = path or ""
        self._cell_size = cell_size
        self._named_format = format
        self._fps = fps
        self._camera = Camera()
        self.is_standard_output = path == "-"
        self._format = ""
        if self.is_standard_output:
            self._format = saving.choose_format(".rle", format)
        elif path is not None:
            require_writable(path)
            self._format = saving.choose_format(path, format)
        elif format is not None:
            raise LifeError("--format can be used only with -o")
        # Only these formats keep all that is needed to go on with a run.
        self.is_resumable = self._format in ("rle", "mc")
        self.is_animation = self._format in saving.ANIMATION_FORMATS
        self.is_page = self._format == saving.PAGE_FORMAT
        if self.is_animation:
            from conwaylab.render.recorder import AnimationRecorder

            self._recorder = AnimationRecorder(cell_size, fps, format=self._format)
        elif self._format in saving.PICTURE_FORMATS:
            from conwaylab.render.painter import validate_cell_size

            validate_cell_size(cell_size)

    def use_camera(self, camera: Camera, rule: Rule) -> None:
        """Save only what the camera shows. Call this before adding any frame."""
        self._camera = camera
        if not camera.window:
            return
        saving.require_window_fits(camera.window, rule, self._format, self._cell_size)
        if self.is_animation:
            from conwaylab.render.painter import Crop
            from conwaylab.render.recorder import AnimationRecorder

            crop = Crop(camera.window)
            self._recorder = AnimationRecorder(self._cell_size, self._fps, crop, self._format)

    def add_frame(self, world: World) -> None:
        if self._camera.is_moving:
            shot = self._camera.aim(simulation_of(world).document())
            self._recorder.add_document(shot.document, shot.offset)
        else:  # The engine can draw its cells without taking a snapshot of them all.
            self._recorder.add(simulation_of(world))

    def save_animation(self) -> None:
        if self.is_standard_output:
            with writing_output():
                self._recorder.write(sys.stdout.buffer)
        else:
            self._recorder.save(self._path)

    def save(self, document: Document) -> None:
        """Write a pattern, a picture or a page, and say what its format left out, if anything."""
        if self.is_page and self._camera.is_moving:
            document = replace(document, comments=(*document.comments, self._camera.as_script()))
        document, window, _ = self._camera.aim(document)
        if self.is_standard_output:
            data, notices = saving.encode_document(document, self._format, self._cell_size, window)
            with writing_output():
                sys.stdout.buffer.write(data)
        else:
            notices = saving.save_document(
                document, self._path, self._named_format, self._cell_size, window
            )
        for notice in notices:
            print_message(notice)


def pattern_output(path: str | None, cell_size: int | None = None) -> OutputFile:
    """Return the OutputFile of a command that has only one generation to write."""
    file = OutputFile(path, None, cell_size)
    if file.is_animation:
        raise LifeError("this command writes a pattern or a picture, not an animation")
    return file


def rescue_note(document: Document) -> str:
    """Put unsaved cells in an emergency file, and return text that says where, or else ""."""
    path = rescue_document(document)
    return f". Generation {document.generation} is kept in {path}" if path else ""


def describe_stop(verb: str, generation: int, saved: list[str], error: LifeError | None) -> str:
    """Return a message, led by `verb`, that says how far a run got and where that is saved."""
    message = f"{verb} at generation {generation}"
    if names := " and ".join(dict.fromkeys(saved)):
        message += f", which is saved in {names}"
    if not error:
        return f"{message}."
    return f"{message}, but {error}" if names else f"{message}, which could not be saved: {error}"


class PopulationPlot:
    """A PopulationPlot collects populations during a run, and saves the chart for --plot."""

    def __init__(self, path: str) -> None:
        from conwaylab.render.charts import require_plot_path

        require_plot_path(path)
        self._path = path
        self._populations: dict[int, int] = {}  # The keys are generations.

    @staticmethod
    def interval(generations: int) -> int:
        """Return the gap between points. It is a power of two, which HashLife steps in one jump."""
        return 1 << max((generations // _PLOT_POINTS).bit_length() - 1, 0)

    def add(self, world: World) -> None:
        self._populations[world.generation] = world.population

    def save(self, world: World) -> None:
        """Save the chart, with the world's present generation as its last point."""
        from conwaylab.render.charts import plot_population

        self.add(world)
        plot_population(list(self._populations), list(self._populations.values()), self._path)


class GalleryFile:
    """A GalleryFile is the page or the stamp collection that --gallery names."""

    def __init__(self, path: str) -> None:
        self._is_page = path.lower().endswith((".html", ".htm"))
        if not self._is_page and not path.lower().endswith((".rle", ".rle.gz")):
            raise LifeError(
                f"--gallery must name a file that ends in .html or .rle, not {quoted(path, 200)}"
            )
        require_writable(path)
        self._path = path

    def save(self, result: "SearchResult", rule: Rule) -> None:
        """Write the objects that a search under this rule has found."""
        from conwaylab.analysis.gallery.page import gallery_page
        from conwaylab.analysis.gallery.stamps import stamp_collection
        from conwaylab.analysis.search import describe_search

        heading = describe_search(result)
        if self._is_page:
            page = gallery_page(result, heading)
            with atomic_write(self._path) as file:
                file.write(page)
        else:
            pattern_output(self._path).save(stamp_collection(result, rule, heading))
