"""Reads and writes the user's recent works, in `autosave/` under the data folder.

A work is an edited world together with its timeline. Each is stored as two files. NAME.mc has the
cells that were last shown, in Golly's macrocell format, for other programs to open. NAME.zip is the
file that this program reads back, and has these members:

    work.json       the format's version, the number of edits, and the first reachable generation
    thumbnail.mc    a small picture for lists of works
    shown.mc        the same text as NAME.mc
    edit-N.mc.gz    the cells of each edit on the timeline, counting from 0 for the origin

If the zip is missing, damaged or from a later release, the work is opened from NAME.mc alone.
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
from conwaylab.core.b0_emulation import with_true_cells
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import describe_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.patterns import shift_to, state_raster
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import format_number
from conwaylab.files.access import atomic_write
from conwaylab.formats.inline_rules import split_rule_tables
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.system.files import remove_if_possible
from conwaylab.system.folders import data_folder

MAX_WORKS = 50
_FORMAT_VERSION = 1
_SUFFIXES = ".mc", ".zip"
_THUMBNAIL_SIDE = 64
_UNLIMITED_BYTES = 1 << 62
# Damage may show either when a zip is unpacked or when its members are parsed.
_ZIP_ERRORS = OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error
_PARSE_ERRORS = ValueError, LookupError, TypeError
_DAMAGED_ZIP_ERRORS = _ZIP_ERRORS + _PARSE_ERRORS

# Every save writes every edit, so the compressed form of each is cached.
_compressed_edits: WeakKeyDictionary[Keyframe, bytes] = WeakKeyDictionary()


class Work(NamedTuple):
    """A Work is a timeline, with a keyframe of the generation that was on the screen."""

    timeline: Timeline
    shown: Keyframe

    @property
    def drawing(self) -> Keyframe:
        """Return the last edit that left any cells, or else the origin."""
        edits = self.timeline.edits
        return next((edit for edit in reversed(edits) if edit.pattern), edits[0])


class Summary(NamedTuple):
    """A Summary is what a list shows of a work."""

    name: str
    saved_at: float
    thumbnail: Document  # This also has the work's rule, board and generation.

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%d at %H:%M", time.localtime(self.saved_at))

    @property
    def description(self) -> str:
        rule, board = self.thumbnail.rule, self.thumbnail.board
        generation = format_number(self.thumbnail.generation)
        return f"{rule}, {describe_board(board)}, generation {generation}"


def write(name: str, work: Work) -> Path:
    """Save a work, delete the oldest beyond `MAX_WORKS`, and return the macrocell file's path."""
    try:
        folder = _folder()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        place = f" in {quoted(error.filename, 200)}" if error.filename else ""
        raise RunError(f"cannot autosave{place}: {error.strerror}") from None
    timeline = work.timeline
    document = timeline.document(work.shown)
    text = _encode(document)
    thumbnail = _thumbnail(replace(document, pattern=work.drawing.pattern))
    index = {"version": _FORMAT_VERSION, "edits": len(timeline.edits), "start": timeline.start}
    with atomic_write(folder / f"{name}.zip") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("work.json", json.dumps(index))
        archive.writestr("thumbnail.mc", _encode(thumbnail))
        archive.writestr("shown.mc", text, zipfile.ZIP_DEFLATED, compresslevel=1)
        for number, edit in enumerate(timeline.edits):
            if edit not in _compressed_edits:
                # The comments and any rule table are stored only once, in shown.mc.
                cells, _ = split_rule_tables(_encode(replace(timeline.document(edit), comments=())))
                _compressed_edits[edit] = gzip.compress(cells, compresslevel=1)
            archive.writestr(f"edit-{number}.mc.gz", _compressed_edits[edit])
    path = folder / f"{name}.mc"
    with atomic_write(path) as file:
        file.write(text)
    for old_name in list(save_times())[MAX_WORKS:]:
        delete(old_name)
    return path


def delete(name: str) -> None:
    """Delete a work's files, ignoring any failure."""
    with suppress(OSError):
        for suffix in _SUFFIXES:
            remove_if_possible(_folder() / f"{name}{suffix}")


def read(name: str) -> Work:
    """Return the work with this name. The name may come from a page, so it must be a listed one."""
    if name not in save_times():
        raise LifeError(f"there is no recent work called {quoted(name)}")
    with suppress(*_DAMAGED_ZIP_ERRORS), zipfile.ZipFile(_folder() / f"{name}.zip") as archive:
        return _read_archive(archive)
    timeline = Timeline.starting_at(_read_macrocell(name), _UNLIMITED_BYTES)
    return Work(timeline, timeline.origin)


def _read_archive(archive: zipfile.ZipFile) -> Work:
    """Rebuild a work from its zip, by replaying its edits onto a new timeline."""
    index = json.loads(archive.read("work.json"))
    if index["version"] != _FORMAT_VERSION:
        raise LifeError("the work is from a later release")
    shown = _decode(archive.read("shown.mc"))
    edit_names = (f"edit-{number}.mc.gz" for number in range(index["edits"]))
    origin, *later_edits = (_decode(archive.read(name), shown.rule) for name in edit_names)
    timeline = Timeline.starting_at(replace(origin, comments=shown.comments), _UNLIMITED_BYTES)
    for edit in later_edits:
        timeline = timeline.with_edit(edit.generation, edit.pattern)
    timeline = replace(timeline.since(index["start"]), is_edited=False)
    keyframe = timeline.latest_keyframe(shown.generation)
    if keyframe.generation < shown.generation:
        keyframe = Keyframe(shown.generation, shown.pattern, is_edit=False)
    return Work(timeline, keyframe)


def _read_macrocell(name: str) -> Document:
    """Read NAME.mc, for a work whose zip cannot be used."""
    document = formats.read_file(_folder() / f"{name}.mc")
    # Under a B0 rule, a file with no cells may stand for a full board.
    if document.doubts or not (document.pattern or document.rule.uncomplemented):
        raise LifeError(f"the work {quoted(name)} is damaged or empty")
    return with_true_cells(document)


def summaries() -> Iterator[Summary]:
    """Yield a summary of each work that can be read, newest first."""
    for name, saved_at in save_times().items():
        with suppress(LifeError):
            yield _read_summary(_folder(), name, saved_at)


def newest() -> Summary | None:
    return next(summaries(), None)


@lru_cache(2 * MAX_WORKS)
def _read_summary(folder: Path, name: str, saved_at: float) -> Summary:
    with suppress(*_DAMAGED_ZIP_ERRORS), zipfile.ZipFile(folder / f"{name}.zip") as archive:
        if archive.testzip() is None:
            return Summary(name, saved_at, formats.read(archive.read("thumbnail.mc")))
    return Summary(name, saved_at, _thumbnail(_read_macrocell(name)))


def _thumbnail(document: Document) -> Document:
    """Return the document with its cells replaced by a small picture, whose position is unused."""
    cells = Pattern.from_numpy(scale_to_fit(document, _THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    # The complemented form of a B0 rule makes the writer save the picture without inverting it.
    return replace(document, pattern=cells, rule=document.rule.complemented, comments=())


def scale_to_fit(document: Document, width: int, height: int) -> States:
    """Return the cells as a [row, column] array, halved in size until they fit the given size."""
    cells = shift_to(document.pattern, 0, 0)
    _, _, across, down = cells.bounds or (0, 0, 1, 1)
    zoom = max((across - 1) // width, (down - 1) // height).bit_length()
    return state_raster(cells, Rect(0, 0, across, down).zoom_out(zoom), zoom, document.rule)


def _encode(document: Document) -> bytes:
    return formats.write(document, "mc")[0]


def _decode(text: bytes, rule: Rule | None = None) -> Document:
    return with_true_cells(formats.read(text, rule))


def _folder() -> Path:
    return data_folder() / "autosave"


def save_times() -> dict[str, float]:
    """Return the time at which each work was last saved, by its name, newest first."""
    files = []
    with suppress(OSError):
        for path in _folder().iterdir():
            if path.suffix in _SUFFIXES:
                with suppress(OSError):  # Another process may have just removed the file.
                    files.append((path.stat().st_mtime, path.stem))
    # Of a work's two files, the newer comes later and so sets the time.
    times = {name: saved_at for saved_at, name in sorted(files)}
    return dict(sorted(times.items(), key=lambda item: item[1], reverse=True))
