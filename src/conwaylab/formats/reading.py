"""Reads a pattern in any format, from text, bytes, a stream or a file.

The content decides a pattern's format, and a file's suffix does not. The input is decompressed, and
binary formats (zip, `.npy` and images) are recognised by their first bytes. Anything else is
decoded and cleaned up as text, and `detection.py` chooses its reader.
"""

import io
import os
import re
from contextlib import suppress
from dataclasses import replace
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
from conwaylab.files.lines import line_number_at, numbered_lines, parse_error
from conwaylab.files.names import OLD_RULE_SUFFIXES
from conwaylab.files.size_errors import input_too_large
from conwaylab.files.text import clean_text_and_originals
from conwaylab.formats import apgcode, inline_rules, npy
from conwaylab.formats.detection import detect_format, read_grid_or_pairs
from conwaylab.formats.header import NO_HINTS, Header, Hints
from conwaylab.formats.macrocell import FIRST_LINE
from conwaylab.formats.pictures import images, metadata
from conwaylab.formats.text_grids import grid
from conwaylab.rules.files import search_path
from conwaylab.rules.registry import parse_rule_file
from conwaylab.system.files import StrPath

_ZIP_MAGIC = b"PK\x03\x04", b"PK\x05\x06"  # The second starts an empty archive.
_ONLY_COMMENTS = re.compile(rb"(?:\s++|#.*+)*+")
_ONE_WORD = re.compile(rb"\s*+([!-~]++)\s*+")


def read(data: bytes | str, rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """Read a pattern from text or a file's bytes. `rule` replaces its rule but not its board."""
    if not isinstance(data, bytes | str):
        raise LifeError(f"a pattern must be given as text or bytes, not {type(data).__name__}")
    if len(data) > limits.FILE_BYTES:
        raise input_too_large("the text", limits.FILE_BYTES)
    return _read_data(data, Header(rule, hints))


def _read_data(data: bytes | str, header: Header, allow_zip: bool = True) -> Document:
    """Read data in any format. The caller has already checked its size."""
    try:
        if isinstance(data, bytes):
            data = decompress(data)
            if data.startswith(_ZIP_MAGIC):
                return _read_zip(data, header, allow_zip)
            if data.startswith(npy.MAGIC):
                return npy.read(data, header)
            if (embedded := metadata.extract_from_image(data)) is not None:
                return _read_embedded(embedded, header)
            if images.MAGIC.match(data):
                return images.read(data, header)
        require_memory(2 * len(data), "reading the pattern")
        return _read_text(data, header)
    except MemoryError:
        raise LifeError("there is not enough memory to read the pattern") from None


def _read_embedded(embedded: bytes, header: Header) -> Document:
    """Read the compressed macrocell file that was embedded in one of our own pictures."""
    if not embedded:
        raise LifeError("the pattern was too large for this picture to hold: save it as .mc")
    return _read_payload(embedded, "picture", (FIRST_LINE.encode(),), header)


def _read_payload(
    payload: bytes, holder: str, starts: tuple[bytes, ...], header: Header
) -> Document:
    """Read a compressed pattern file that must begin with one of `starts`."""
    text = b""
    with suppress(LifeError):
        text = decompress(payload)
    if not text.startswith(starts):
        raise LifeError(f"the {holder} is damaged or cut short")
    return _read_text(text, header)


def _read_zip(data: bytes, header: Header, allow_zip: bool) -> Document:
    """Read the one pattern in a zip archive."""
    from conwaylab.formats import archives  # Other formats need not wait for `zipfile`.

    if not allow_zip:
        raise LifeError("this is a zip inside a zip: unpack the outer one")
    is_pattern = partial(is_readable, rule=header.override, hints=header.hints)
    name, member = archives.find_single_pattern(data, is_pattern)
    return _read_member(data, name, member, header)


def read_zip_member(data: bytes, name: str, hints: Hints = NO_HINTS) -> Document:
    """Read one of the patterns that `read` has listed in a SeveralPatterns error for `data`."""
    from conwaylab.formats import archives

    data = decompress(data)
    member = archives.read_named_member(io.BytesIO(data), name)
    return _read_member(data, name, member, Header(None, hints))


def _read_member(data: bytes, name: str, member: bytes, header: Header) -> Document:
    """Read a member of the zip `data`, which may also hold its rule table."""
    header.search_path = search_path.zip_entry(data, "in the pattern's zip"), *header.search_path
    with error_context(f"{quoted(name)} in the zip", file=name):
        return _read_data(member, header, allow_zip=False)


def is_readable(data: bytes, rule: Rule | None = None, hints: Hints = NO_HINTS) -> bool:
    """Return whether the data, which may be any kind of file, is a pattern with some cells."""
    try:
        return bool(_read_data(data, Header(rule, hints), allow_zip=False).pattern)
    except LifeError:
        return False


def _read_text(data: bytes | str, header: Header) -> Document:
    """Read any of the formats that are text."""
    with error_context("no pattern found"):
        text, header.original_lines = clean_text_and_originals(data)
    if (embedded := metadata.extract_from_svg(text)) is not None:
        return _read_embedded(embedded, header)
    if (embedded := metadata.extract_from_page(text)) is not None:
        return _read_payload(embedded, "page", (b"#", b"x = "), header)
    text, tables = inline_rules.split_rule_tables(text)
    header.search_path = search_path.inline_entry(tables), *header.search_path
    if tables and _ONLY_COMMENTS.fullmatch(text):
        name, table = next(iter(tables.items()))
        for number, line in numbered_lines(text):
            header.add_prose(number, line)
        return _empty_world(search_path.RuleFileText(name, "", table), header)
    if not text or text.isspace():
        raise LifeError("no pattern found: the input is empty")
    if (word := _ONE_WORD.fullmatch(text)) and apgcode.is_reference(word[1].decode()):
        return apgcode.read(word[1].decode(), header)
    if images.TEXT_MAGIC.match(text):
        if not header.hints.cell_size:
            with suppress(LifeError):  # A Netpbm text of only 0 and 1 is a grid under a title.
                return grid.read(text, 0, header.fresh_copy())
        return images.read(text, header)
    reader, text, start = detect_format(text, header)
    if header.hints.pairs and reader is not read_grid_or_pairs:
        cause = "is for a bare list of coordinates, and this has a format of its own"
        message = Wording(f"pairs= {cause}", f"--pairs {cause}", f"an order of pairs {cause}")
        raise LifeError(message)
    document = reader(text, start, header)
    return document if header.override else _check_tables_are_used(document, tables)


def _check_tables_are_used(document: Document, tables: dict[str, bytes]) -> Document:
    """Add a notice for each table that is not the rule. Refuse one if no rule is named at all."""
    for name, table in tables.items():
        if name.lower() != document.rule.name.lower():
            line = line_number_at(table, table.index(b"@"))
            if not document.has_own_rule:
                cause = f"the table {quoted(name)} is not used: name it as the pattern's rule"
                raise parse_error(line, cause)
            notice = f"ignored the table {quoted(name)} on line {line}: the rule is {document.rule}"
            document = replace(document, notices=(*document.notices, notice))
    return document


def _empty_world(rule_file: search_path.RuleFileText, header: Header) -> Document:
    """Return what a rule file opens as, when no pattern comes with it."""
    header.file_rule = parse_rule_file(rule_file)
    header.has_own_rule = True
    return header.document(Pattern())


def read_stream(stream: IO[bytes], rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """Read a pattern from a binary stream such as standard input."""
    try:
        data = read_bounded(stream, limits.FILE_BYTES, "the input")
    except OSError as error:
        raise LifeError(f"cannot read the input: {error.strerror or error}") from None
    return read(data, rule, hints)


def read_file(path: StrPath, rule: Rule | None = None, hints: Hints = NO_HINTS) -> Document:
    """Read a pattern from a file or from `archive.zip/member`. Any error names the file."""
    name = file_name(path)
    header = Header(rule, hints)
    if name.lower().endswith(OLD_RULE_SUFFIXES):  # Its name and colours are not in its text.
        return _empty_world(search_path.read_rule_file(name), header)
    try:
        with error_context(quoted(name, 200), file=name):
            if not os.path.exists(path):
                from conwaylab.files.zips import split_member
                from conwaylab.formats import archives

                if parts := split_member(name):
                    archive, member = parts
                    in_zip = search_path.zip_entry(archive, "in its zip")
                    header.search_path = in_zip, _folder_of(archive)
                    data = archives.read_named_member(archive, member)
                    return _read_data(data, header, allow_zip=False)
            with open(path, "rb") as file:
                limit = max(os.fstat(file.fileno()).st_size, limits.FILE_BYTES)
                # Our own macrocell files have no limit, since there is no smaller way to save one.
                if limit > limits.FILE_BYTES and not file.peek().startswith(FIRST_LINE.encode()):
                    raise input_too_large("the file", limits.FILE_BYTES)
                header.search_path = (_folder_of(name),)
                return _read_data(read_bounded(file, limit, "the file"), header)
    except OSError as error:
        raise cannot_read(path, error) from None


def _folder_of(path: str) -> search_path.SearchPathEntry:
    """Return the entry that looks for rule tables in the same folder as a file."""
    return search_path.folder_entry(os.path.dirname(path) or ".", "beside the file")
