"""Reading a pattern in any format: unpack, clean up, recognise, then one strict reader."""

import os
import re
from typing import IO

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.rule import Rule
from conwaylab.formats import apgcode
from conwaylab.formats.cleanup import cleaned
from conwaylab.formats.header import Header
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
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LifeError(f"{quoted(path)} is not a file name")
    name = quoted(path, 200)
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
                raise too_large("the file", limits.FILE_BYTES)
            return read(read_bounded(file, limits.FILE_BYTES, "the file"), rule)
    except FileNotFoundError:
        raise LifeError(f"cannot read {name}: there is no such file") from None
    except (OSError, UnicodeEncodeError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise LifeError(f"cannot read {name}: {cause}") from None
    except LifeError as error:
        raise LifeError(f"{name}: {error}") from None
