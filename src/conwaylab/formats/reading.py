"""Reading a pattern in any format: unpack, clean up, recognise, then one strict reader."""

import os
import re
from contextlib import suppress
from functools import partial
from typing import IO

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, error_context, quoted
from conwaylab.core.messages import Wording
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.access import cannot_read, file_name
from conwaylab.files.decompression import decompress, read_bounded
from conwaylab.files.size_errors import input_too_large
from conwaylab.files.text import clean_text
from conwaylab.formats import apgcode, inline_rules, npy
from conwaylab.formats.detection import read_grid_or_pairs, recognise
from conwaylab.formats.header import NO_HINTS, Header, Hints
from conwaylab.formats.macrocell import FIRST_LINE
from conwaylab.formats.pictures import images, metadata
from conwaylab.formats.text_grids import grid
from conwaylab.rules.files import search_path
from conwaylab.rules.registry import rule_in
from conwaylab.system.files import StrPath

_ONE_WORD = re.compile(rb"\s*+(\w++)\s*+")


def read(data: bytes | str, rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """The pattern in a text or in a file's bytes. `rule` replaces its rule but not its board."""
    if not isinstance(data, bytes | str):
        raise LifeError(f"a pattern must be given as text or bytes, not {type(data).__name__}")
    if len(data) > limits.FILE_BYTES:
        raise input_too_large("the text", limits.FILE_BYTES)
    return _read_any_size(data, Header(rule, hints))


def _read_any_size(data: bytes | str, header: Header, may_be_zip: bool = True) -> Document:
    try:
        if isinstance(data, bytes):
            data = decompress(data)
            if data.startswith(b"PK") and (document := _read_zip(data, header, may_be_zip)):
                return document
            if data.startswith(npy.MAGIC):
                return npy.read(data, header)
            if (carried := metadata.in_image(data)) is not None:
                return _read_carried(carried, header)
            if images.MAGIC.match(data):
                return images.read(data, header)
        require_memory(2 * len(data), "reading the pattern")
        return _read_text(data, header)
    except MemoryError:
        raise LifeError("there is not enough memory to read the pattern") from None


def _read_carried(carried: bytes, header: Header) -> Document:
    if not carried:
        raise LifeError("the pattern was too large for this picture to hold: save it as .mc")
    text = b""
    with suppress(LifeError):
        text = decompress(carried)
    if not text.startswith(FIRST_LINE.encode()):
        raise LifeError("the picture is damaged or cut short")
    return _read_text(text, header)


def _read_zip(data: bytes, header: Header, is_allowed: bool) -> Document | None:
    from conwaylab.formats import archives

    if not data.startswith(archives.MAGIC):
        return None
    if not is_allowed:
        raise LifeError("this is a zip inside a zip: unpack the outer one")
    name, member = archives.only_pattern(
        data, partial(is_readable, rule=header.override, hints=header.hints)
    )
    header.shelves = search_path.archive(data, "in the pattern's zip"), *header.shelves
    with error_context(f"{quoted(name)} in the zip", file=name):
        return _read_any_size(member, header, may_be_zip=False)


def is_readable(data: bytes, rule: Rule | None = None, hints: Hints = NO_HINTS) -> bool:
    """Whether a file that could be anything holds some cells."""
    try:
        return bool(_read_any_size(data, Header(rule, hints), may_be_zip=False).pattern)
    except LifeError:
        return False


def _read_text(data: bytes | str, header: Header) -> Document:
    with error_context("no pattern found"):
        text = clean_text(data)
    if (carried := metadata.in_svg(text)) is not None:
        return _read_carried(carried, header)
    text, tables = inline_rules.split_off(text)
    header.shelves = search_path.posted(tables), *header.shelves
    if tables and re.fullmatch(rb"(?:\s++|#.*+)*+", text):  # a rule by itself, to draw under
        name, table = next(iter(tables.items()))
        header.own_rule, header.names_rule = (
            rule_in(search_path.RuleFileText(name, "", table)),
            True,
        )
        return header.document(Pattern())
    if not text or text.isspace():
        raise LifeError("no pattern found: the input is empty")
    if word := _ONE_WORD.fullmatch(text):
        code = word[1].decode()
        if apgcode.is_apgcode(code):
            return header.document(apgcode.decode(code))
    if images.TEXT_MAGIC.match(text):
        with suppress(LifeError):  # one with only 0 and 1 is a grid under a title
            if not header.hints.cell_size:
                return grid.read(text, 0, Header(header.override))
        return images.read(text, header)
    reader, text, start = recognise(text)
    if header.hints.pairs and reader is not read_grid_or_pairs:
        cause = "is for a bare list of coordinates, and this has a format of its own"
        raise LifeError(
            Wording(f"pairs= {cause}", f"--pairs {cause}", page=f"an order of pairs {cause}")
        )
    return reader(text, start, header)


def read_stream(stream: IO[bytes], rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """The pattern in a binary stream such as standard input."""
    try:
        data = read_bounded(stream, limits.FILE_BYTES, "the input")
    except OSError as error:
        raise LifeError(f"cannot read the input: {error.strerror or error}") from None
    return read(data, rule, hints)


def read_file(path: StrPath, rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """The pattern in a file or in `archive.zip/member`, whatever its suffix. Errors name it."""
    name = file_name(path)
    header = Header(rule, hints)
    try:
        if not os.path.exists(path):
            from conwaylab.files.zips import split_member
            from conwaylab.formats import archives

            if inside := split_member(name):
                header.shelves = search_path.archive(inside[0], "in its zip"), _beside(inside[0])
                return _read_any_size(archives.named_member(*inside), header, may_be_zip=False)
        with open(path, "rb") as file:
            limit = max(os.fstat(file.fileno()).st_size, limits.FILE_BYTES)
            # Our own macrocell files have no limit, since there is no smaller way to save one.
            if limit > limits.FILE_BYTES and not file.peek().startswith(FIRST_LINE.encode()):
                raise input_too_large("the file", limits.FILE_BYTES)
            header.shelves = (_beside(name),)
            return _read_any_size(read_bounded(file, limit, "the file"), header)
    except OSError as error:
        raise cannot_read(path, error) from None
    except LifeError as error:
        error.add_context(quoted(name, 200), file=name)
        raise


def _beside(path: str) -> search_path.SearchPathEntry:
    return search_path.folder(os.path.dirname(path) or ".", "beside the file")
