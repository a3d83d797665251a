"""Writing a world to a file: a pattern, an array, a picture or a film of one frame."""

import io
import os
from typing import IO, Any

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern, tag_of
from conwaylab.files.access import atomic_write, file_name
from conwaylab.system.files import StrPath
from conwaylab.world.settings import document_of_pattern, require_fit

FILMS = ("gif", "mp4")
PICTURES = ("png", "svg", *FILMS)
_BINARY = ("npy", "png", *FILMS)


def chosen_format(name: str, format: str | None) -> str:
    """The format that is given, or else the one that a file's suffix stands for."""
    from conwaylab.formats import FORMATS, SUFFIXES

    if format is not None and not isinstance(format, str):
        raise LifeError(f"a format is a name like 'rle', not {quoted(format)}")
    if format in (*FORMATS, *PICTURES):
        return format
    if format:
        names = ", ".join((*FORMATS, *PICTURES))
        raise LifeError(f"unknown format {quoted(format)}: choose from {names}")
    base = os.path.basename(name).lower()
    for suffix, found in SUFFIXES.items():
        if base.removesuffix(".gz").endswith(suffix):
            return found
    for picture in PICTURES:
        if base.endswith(f".{picture}"):
            return picture
    raise LifeError(
        f"cannot tell a format from the name {quoted(name, 200)}: end it in "
        f"{', '.join(SUFFIXES)}, with or without .gz, or in .{', .'.join(PICTURES)}"
    )


def encoded(document: Document, format: str, cell_size: int | None) -> tuple[bytes, list[str]]:
    """A file's bytes, and what they could not hold."""
    if format in FILMS:
        from conwaylab.render.recorder import single_frame_animation

        return single_frame_animation(document, format, cell_size), []
    if format in PICTURES:
        from conwaylab.render import image, svg

        return (image.png_bytes if format == "png" else svg.svg_bytes)(document, cell_size), []
    from conwaylab.formats import write

    return write(document, format)


def save_document(
    document: Document, path: StrPath, format: str | None = None, cell_size: int | None = None
) -> list[str]:
    """Write atomically, with gzip if the name ends in `.gz`, and return the notices."""
    from conwaylab.formats import compressed

    name = file_name(path)
    data, notices = encoded(document, chosen_format(name, format), cell_size)
    data = compressed(data) if name.lower().endswith(".gz") else data
    with atomic_write(path) as file:
        file.write(data)
    return notices


def write_to(
    document: Document, file: IO[Any], format: str | None, cell_size: int | None = None
) -> list[str]:
    """The same for a caller's open file, which stays open and does its own compressing."""
    try:
        format = chosen_format(str(getattr(file, "name", "")), format)
    except LifeError:
        format = chosen_format(".rle", format)
    is_text = isinstance(file, io.TextIOBase) or bool(getattr(file, "encoding", None))
    if is_text and format in _BINARY:
        raise LifeError(f"{format} is not text: save it to a path, or to a file opened with 'wb'")
    data, notices = encoded(document, format, cell_size)
    try:
        file.write(data.decode() if is_text else data)
    except ValueError as error:  # closed, read-only, or without some character
        raise LifeError(f"cannot write to the open file: {quoted(error, 200)}") from None
    except OSError as error:
        raise RunError(f"cannot write to the open file: {error.strerror or error}") from None
    return notices


def bare_document(pattern: Pattern) -> Document:
    """Return what to write of a Pattern. One that has no rule is written as Life's."""
    if not tag_of(pattern) and (state := highest_state(pattern)) > 1:
        raise LifeError(f"cells in state {state} need their rule: use World(pattern, rule)")
    document = document_of_pattern(pattern)
    require_fit(document.pattern, document.rule, None)
    return document
