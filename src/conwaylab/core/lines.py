"""Lines of cleaned text, and errors that name them."""

from collections.abc import Iterator
from contextlib import contextmanager

from conwaylab.core.errors import LifeError


def fault(line: int, cause: object) -> LifeError:
    return LifeError(f"line {line}: {cause}")


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except LifeError as error:
        raise fault(line, error) from None


def line_of(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def line_end(text: bytes, offset: int) -> int:
    end = text.find(b"\n", offset)
    return end if end >= 0 else len(text)


def numbered(text: bytes, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """The number and the text, without surrounding spaces, of each line between two offsets."""
    lines = text[start:end].decode(errors="replace").split("\n")
    return enumerate(map(str.strip, lines), line_of(text, start))
