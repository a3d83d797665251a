"""Opening zip archives, with errors that name the cause."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from conwaylab.core.errors import LifeError
from conwaylab.core.suffixes import is_hidden


@contextmanager
def opened(file: str | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (LifeError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except NotImplementedError:
        raise LifeError("the zip is compressed in an unusual way: unpack it first") from None
    except Exception as error:  # each way of compressing has errors of its own
        cause = "needs a password" if "password" in str(error) else "is damaged or cut short"
        raise LifeError(f"the zip {cause}") from None


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [each for each in archive.infolist() if not (each.is_dir() or is_hidden(each.filename))]


def split_member(path: str) -> tuple[str, str] | None:
    """The two parts of `archive.zip/member.rle`, if there is such an archive."""
    for found in re.finditer(r"(?i)\.(?:zip|npz)[/\\]", path):
        if os.path.isfile(archive := path[: found.end() - 1]):
            return archive, path[found.end() :]
    return None
