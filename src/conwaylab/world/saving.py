"""Writing a world to a file, as a pattern, an array, a picture, a one-frame animation or a page.

A *notice* is a sentence for the user about something that the format could not hold. The formats
and the renderers are imported only when they are needed, to keep start-up quick.
"""

import io
from dataclasses import replace
from typing import IO, Any

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.patterns import highest_state, shift_by
from conwaylab.core.pattern import Pattern, tag_of
from conwaylab.core.rule import Rule
from conwaylab.files.access import atomic_write, file_name
from conwaylab.system.files import StrPath
from conwaylab.world.settings import require_fit
from conwaylab.world.sources import Cells, document_of_cells

ANIMATION_FORMATS = ("gif", "mp4")
PICTURE_FORMATS = ("png", "svg", *ANIMATION_FORMATS)
PAGE_FORMAT = "html"
_BINARY_FORMATS = ("npy", "png", *ANIMATION_FORMATS)
_GRID_FORMATS = ("matrix", "csv", "npy")  # These list every cell of a rectangle.


def choose_format(name: str, format: str | None) -> str:
    """Check and return `format`. If none is given, return the one that the file's name implies."""
    from conwaylab.formats import FORMATS, SUFFIXES

    if format is not None and not isinstance(format, str):
        raise LifeError(f"a format is a name like 'rle', not {quoted(format)}")
    known = (*FORMATS, *PICTURE_FORMATS, PAGE_FORMAT)
    if format in known:
        return format
    if format:
        raise LifeError(f"unknown format {quoted(format)}: choose from {', '.join(known)}")
    lower_name = name.lower()
    for suffix, pattern_format in SUFFIXES.items():
        if lower_name.removesuffix(".gz").endswith(suffix):
            return pattern_format
    for picture_format in PICTURE_FORMATS:
        if lower_name.endswith(f".{picture_format}"):
            return picture_format
    if lower_name.endswith((".html", ".htm")):
        return PAGE_FORMAT
    raise LifeError(
        f"cannot tell a format from the name {quoted(name, 200)}: end it in "
        f"{', '.join(SUFFIXES)}, with or without .gz, or in .{', .'.join(PICTURE_FORMATS)}, .html"
    )


def require_window_fits(window: Rect, rule: Rule, format: str, cell_size: int | None) -> None:
    """Raise a LifeError if a file in this format cannot show so large a window."""
    if format in PICTURE_FORMATS:
        from conwaylab.render import image, painter, recorder

        sizes = recorder.ANIMATION_SIZES if format in ANIMATION_FORMATS else image.PNG_SIZES
        painter.choose_painter(None, rule, None, cell_size, sizes, painter.Crop(window))
    elif format in _GRID_FORMATS and window.width * window.height > limits.FILE_BYTES:
        raise LifeError(
            f"a window of {window.width}x{window.height} cells is too large to save as a full grid"
        )


def encode_document(
    document: Document, format: str, cell_size: int | None, window: Rect | None = None
) -> tuple[bytes, list[str]]:
    """Return the bytes of a file in this format, and any notices.

    With a `window`, the file holds only the cells inside it. A picture or a full grid is then
    exactly the size of the window.
    """
    if window:
        document = replace(document, pattern=document.pattern.crop(window))
    if format == PAGE_FORMAT:
        from conwaylab.standalone.page import page_bytes

        return page_bytes(document, window), []
    if format in PICTURE_FORMATS:
        from conwaylab.render import image, painter, svg

        crop = painter.Crop(window) if window else None
        if format in ANIMATION_FORMATS:
            from conwaylab.render.recorder import single_frame_animation

            return single_frame_animation(document, format, cell_size, crop), []
        draw = image.png_bytes if format == "png" else svg.svg_bytes
        return draw(document, cell_size, crop), []
    from conwaylab.formats import write

    if window and format in _GRID_FORMATS:
        cells = shift_by(document.pattern, -window.x, -window.y)
        document = replace(document, pattern=cells, board=Board("dead", *window[2:]))
    return write(document, format)


def save_document(
    document: Document,
    path: StrPath,
    format: str | None = None,
    cell_size: int | None = None,
    window: Rect | None = None,
) -> list[str]:
    """Write a file atomically, with gzip if its name ends in `.gz`, and return any notices."""
    from conwaylab.formats.writing import compression_notices, gzip_compress

    name = file_name(path)
    format = choose_format(name, format)
    data, notices = encode_document(document, format, cell_size, window)
    if name.lower().endswith(".gz"):
        data = gzip_compress(data)
        notices += compression_notices(document, format)
    with atomic_write(path) as file:
        file.write(data)
    return notices


def write_to_open_file(
    document: Document, file: IO[Any], format: str | None, cell_size: int | None = None
) -> list[str]:
    """Write to a text or binary file that the caller opened, and return any notices.

    The file is left open, and nothing is compressed. If neither `format` nor the file's name gives
    a format, RLE is written.
    """
    try:
        format = choose_format(str(getattr(file, "name", "")), format)
    except LifeError:
        format = choose_format(".rle", format)
    is_text = isinstance(file, io.TextIOBase) or bool(getattr(file, "encoding", None))
    if is_text and format in _BINARY_FORMATS:
        raise LifeError(f"{format} is not text: save it to a path, or to a file opened with 'wb'")
    data, notices = encode_document(document, format, cell_size)
    try:
        file.write(data.decode() if is_text else data)
    except ValueError as error:  # The file is closed or read-only, or cannot encode a character.
        raise LifeError(f"cannot write to the open file: {quoted(error, 200)}") from None
    except OSError as error:
        raise RunError(f"cannot write to the open file: {error.strerror or error}") from None
    return notices


def bare_document(cells: Cells) -> Document:
    """Return the document in which cells with no World are saved. The default rule is Life."""
    if isinstance(cells, Pattern) and not tag_of(cells) and (state := highest_state(cells)) > 1:
        raise LifeError(f"cells in state {state} need their rule: use World(pattern, rule)")
    document = document_of_cells(cells)
    require_fit(document.pattern, document.rule, None)
    return document
