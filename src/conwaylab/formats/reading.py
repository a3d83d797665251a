"""Reading a pattern in any format: unpack, clean up, recognise, then one strict reader."""

import os
import re
from typing import IO

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import file_name
from conwaylab.core.memory import require_memory
from conwaylab.core.rule import Rule
from conwaylab.formats import apgcode
from conwaylab.formats.cleanup import cleaned
from conwaylab.formats.header import Header
from conwaylab.formats.macrocell import FIRST_LINE
from conwaylab.formats.recognition import recognise
from conwaylab.formats.sizes import too_large
from conwaylab.formats.unpacking import read_bounded, unpacked
from conwaylab.system.files import StrPath

_ONE_WORD = re.compile(rb"\s*+(\w++)\s*+")


def read(data: bytes | str, rule: Rule | None = None) -> Document:
    """The pattern in a text or in a file's bytes. `rule` replaces its rule but not its board."""
    if not isinstance(data, bytes | str):
        raise LifeError(f"a pattern must be given as text or bytes, not {type(data).__name__}")
    if len(data) > limits.FILE_BYTES:
        raise too_large("the text", limits.FILE_BYTES)
    return _read_any_size(data, rule)


def _read_any_size(data: bytes | str, rule: Rule | None) -> Document:
    try:
        data = unpacked(data) if isinstance(data, bytes) else data
        require_memory(2 * len(data), "reading the pattern")
        return _read_text(cleaned(data), Header(rule))
    except MemoryError:
        raise LifeError("there is not enough memory to read the pattern") from None


def _read_text(text: bytes, header: Header) -> Document:
    if not text or text.isspace():
        raise LifeError("no pattern found: the input is empty")
    if word := _ONE_WORD.fullmatch(text):
        code = word[1].decode()
        if apgcode.is_apgcode(code):
            return header.document(apgcode.decode(code))
    reader, text, start = recognise(text)
    return reader(text, start, header)


def read_stream(stream: IO[bytes], rule: Rule | None = None) -> Document:
    """The pattern in a binary stream such as standard input."""
    try:
        data = read_bounded(stream, limits.FILE_BYTES, "the input")
    except OSError as error:
        raise LifeError(f"cannot read the input: {error.strerror or error}") from None
    return read(data, rule)


def read_file(path: StrPath, rule: Rule | None = None) -> Document:
    """The pattern in a file, whatever its suffix. Errors name the file."""
    name = quoted(file_name(path), 200)
    try:
        with open(path, "rb") as file:
            limit = max(os.fstat(file.fileno()).st_size, limits.FILE_BYTES)
            # Our own macrocell files have no limit, since there is no smaller way to save one.
            if limit > limits.FILE_BYTES and not file.peek().startswith(FIRST_LINE.encode()):
                raise too_large("the file", limits.FILE_BYTES)
            return _read_any_size(read_bounded(file, limit, "the file"), rule)
    except FileNotFoundError:
        raise LifeError(f"cannot read {name}: there is no such file") from None
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(path) else error.strerror or error
        raise LifeError(f"cannot read {name}: {cause}") from None
    except LifeError as error:
        raise LifeError(f"{name}: {error}") from None
