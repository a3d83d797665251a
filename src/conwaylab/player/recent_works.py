"""The user's recent works, in the data folder.

NAME.mc is the world as it was last shown, which any Life program opens. NAME.zip has that again
with its whole timeline, and is what we read. A macrocell file without a good zip is a work too.
"""

import gzip
import json
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from conwaylab import formats
from conwaylab.core.b0 import with_true_cells
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import describe_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import format_number
from conwaylab.files.access import atomic_write
from conwaylab.formats.inline_rules import split_off
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.system.files import remove_if_possible
from conwaylab.system.folders import data_folder

KEPT_WORKS = 50
_VERSION = 1
_SUFFIXES = ".mc", ".zip"
_THUMBNAIL_CELLS = 64
_UNCAPPED = 1 << 62
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)

# Every save writes every edit, so each is encoded only once.
_packed_edits: WeakKeyDictionary[Keyframe, bytes] = WeakKeyDictionary()


class Work(NamedTuple):
    timeline: Timeline
    shown: Keyframe

    @property
    def drawing(self) -> Keyframe:
        """The last edit that left any cells, or else the origin."""
        edits = self.timeline.edits
        return next((edit for edit in reversed(edits) if edit.pattern), edits[0])


class Summary(NamedTuple):
    """What a list shows of a work. `thumbnail` has its rule, board and generation too."""

    name: str
    saved_at: float
    thumbnail: Document

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%d at %H:%M", time.localtime(self.saved_at))

    @property
    def description(self) -> str:
        rule, board = self.thumbnail.rule, self.thumbnail.board
        generation = format_number(self.thumbnail.generation)
        return f"{rule}, {describe_board(board)}, generation {generation}"


def write(name: str, work: Work) -> Path:
    """Save under a name, drop the oldest works, and give the macrocell file's path."""
    timeline, shown = work
    try:
        (folder := _folder()).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot autosave: {error.strerror}") from None
    text = _text(timeline.document(shown))
    thumbnail = _thumbnail(replace(timeline.document(shown), pattern=work.drawing.pattern))
    index = {"version": _VERSION, "edits": len(timeline.edits), "start": timeline.start}
    with atomic_write(folder / f"{name}.zip") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("work.json", json.dumps(index))
        archive.writestr("thumbnail.mc", _text(thumbnail))
        archive.writestr("shown.mc", text, zipfile.ZIP_DEFLATED, 1)
        for number, edit in enumerate(timeline.edits):
            if edit not in _packed_edits:
                cells = replace(timeline.document(edit), comments=())
                without_table, _ = split_off(_text(cells))  # shown.mc has that
                _packed_edits[edit] = gzip.compress(without_table, 1)
            archive.writestr(f"edit-{number}.mc.gz", _packed_edits[edit])
    with atomic_write(path := folder / f"{name}.mc") as file:
        file.write(text)
    for old in list(_saved())[KEPT_WORKS:]:
        discard(old)
    return path


def discard(name: str) -> None:
    with suppress(OSError):
        for suffix in _SUFFIXES:
            remove_if_possible(_folder() / f"{name}{suffix}")


def read(name: str) -> Work:
    """The work that `recent` lists under a name. Nothing else names a file."""
    if name not in _saved():
        raise LifeError(f"there is no recent work called {quoted(name)}")
    with suppress(*_DAMAGE), zipfile.ZipFile(_folder() / f"{name}.zip") as archive:
        return _from_archive(archive)
    timeline = Timeline.starting_at(_plain(name), _UNCAPPED)
    return Work(timeline, timeline.origin)


def _from_archive(archive: zipfile.ZipFile) -> Work:
    index, shown = json.loads(archive.read("work.json")), _document(archive.read("shown.mc"))
    if index["version"] != _VERSION:
        raise LifeError("the work is from a later release")
    first, *later = (
        _document(archive.read(f"edit-{n}.mc.gz"), shown.rule) for n in range(index["edits"])
    )
    timeline = Timeline.starting_at(replace(first, comments=shown.comments), _UNCAPPED)
    for edit in later:
        timeline = timeline.edited(edit.generation, edit.pattern)
    timeline = replace(timeline.since(index["start"]), is_work=False)
    if (point := timeline.latest(shown.generation)).generation < shown.generation:
        point = Keyframe(shown.generation, shown.pattern, is_edit=False)
    return Work(timeline, point)


def _plain(name: str) -> Document:
    document = formats.read_file(_folder() / f"{name}.mc")
    if document.doubts or not (document.pattern or document.rule.uncomplemented):
        raise LifeError(f"the work {quoted(name)} is damaged or empty")
    return with_true_cells(document)


def recent() -> Iterator[Summary]:
    """The works that can be read, newest first."""
    for name, saved_at in _saved().items():
        with suppress(LifeError):
            yield _summary(_folder(), name, saved_at)


def newest() -> Summary | None:
    return next(recent(), None)


@lru_cache(2 * KEPT_WORKS)
def _summary(folder: Path, name: str, saved_at: float) -> Summary:
    with suppress(*_DAMAGE), zipfile.ZipFile(folder / f"{name}.zip") as archive:
        if not archive.testzip():
            return Summary(name, saved_at, formats.read(archive.read("thumbnail.mc")))
    return Summary(name, saved_at, _thumbnail(_plain(name)))


def _thumbnail(document: Document) -> Document:
    """The same with only a small picture of the cells, whose place on the board means nothing."""
    cells = Pattern.from_numpy(miniature(document.pattern, _THUMBNAIL_CELLS, _THUMBNAIL_CELLS))
    # Under this form of a B0 rule, the picture is saved as it is.
    return replace(document, pattern=cells, rule=document.rule.complemented, comments=())


def _text(document: Document) -> bytes:
    return formats.write(document, "mc")[0]


def _document(text: bytes, rule: Rule | None = None) -> Document:
    return with_true_cells(formats.read(text, rule))


def _folder() -> Path:
    return data_folder() / "autosave"


def _saved() -> dict[str, float]:
    """When each name was last saved, newest first."""
    files = []
    with suppress(OSError):
        for path in _folder().iterdir():
            if path.suffix in _SUFFIXES:
                with suppress(OSError):  # another run may have just removed it
                    files.append((path.stat().st_mtime, path.stem))
    times = {name: saved_at for saved_at, name in sorted(files)}
    return dict(sorted(times.items(), key=lambda item: item[1], reverse=True))


def miniature(cells: Pattern, width: int, height: int) -> States:
    """A [row, column] picture of the cells, scaled down until it is no larger than this."""
    _, _, across, down = cells.bounds or (0, 0, 1, 1)
    zoom = max((across - 1) // width, (down - 1) // height).bit_length()
    return shift_to(cells, 0, 0).raster(Rect(0, 0, across, down).coarse(zoom), zoom)
