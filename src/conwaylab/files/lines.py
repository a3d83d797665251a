"""Finds the lines of clean text, and makes errors that name a line. Lines are numbered from 1."""

from collections.abc import Iterator
from contextlib import AbstractContextManager

from conwaylab.core.errors import ParseError, error_context
from conwaylab.core.messages import UserMessage


def parse_error(line: int, cause: UserMessage) -> ParseError:
    """Return the error to raise for a malformed line."""
    error = ParseError(cause)
    error.add_context(f"line {line}", line=int(line))  # Some readers count lines in NumPy arrays.
    return error


def at_line(line: int) -> AbstractContextManager[None]:
    """Return a context manager that adds the line's number to any LifeError from its block."""
    return error_context(f"line {line}", line=line)


def line_number_at(text: bytes, offset: int) -> int:
    """Return the number of the line that holds the byte at `offset`."""
    return text.count(b"\n", 0, offset) + 1


def line_end(text: bytes, offset: int) -> int:
    """Return the offset of the next line feed, or the text's length if there is none."""
    end = text.find(b"\n", offset)
    return end if end >= 0 else len(text)


def numbered_lines(
    text: bytes, start: int = 0, end: int | None = None
) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line between two offsets."""
    lines = text[start:end].decode(errors="replace").split("\n")
    return enumerate(map(str.strip, lines), line_number_at(text, start))
