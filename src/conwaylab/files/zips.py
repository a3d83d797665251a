"""Opening zip archives, with errors that name the cause."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from conwaylab.core.errors import LifeError
from conwaylab.files.names import is_hidden

_ENCRYPTED_FLAG = 1


@contextmanager
def open_zip(file: str | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open a zip, and turn any failure to open it or to read a member into a LifeError."""
    is_encrypted = False
    try:
        with zipfile.ZipFile(file) as archive:
            is_encrypted = any(each.flag_bits & _ENCRYPTED_FLAG for each in archive.infolist())
            yield archive
    except (LifeError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except NotImplementedError:
        raise LifeError("the zip is compressed in an unusual way: unpack it first") from None
    except Exception as error:  # Each compression method has errors of its own.
        if is_encrypted and isinstance(error, RuntimeError):
            raise LifeError("the zip needs a password") from None
        raise LifeError("the zip is damaged or cut short") from None


def visible_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the archive's members, leaving out folders and hidden files."""
    return [each for each in archive.infolist() if not (each.is_dir() or is_hidden(each.filename))]


def split_member(path: str) -> tuple[str, str] | None:
    """Split `archive.zip/member.rle` into its two parts, or return None if there is no archive."""
    for match in re.finditer(r"(?i)\.(?:zip|npz)[/\\]", path):
        if os.path.isfile(archive := path[: match.end() - 1]):
            return archive, path[match.end() :]
    return None
