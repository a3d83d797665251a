"""Zip archives, and telling by their names which files are patterns."""

import io
import re
import zipfile
from collections.abc import Callable

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.decompression import read_bounded
from conwaylab.files.names import GRIDS, PATTERNS, PICTURES, split_suffix
from conwaylab.files.size_errors import input_too_large
from conwaylab.files.zips import open_zip, visible_members

MAGIC = b"PK\x03\x04", b"PK\x05\x06"

_MOST_LISTED = 8
_MOST_TRIED, _LARGEST_TRIED = 20, 1 << 24  # of the files that only reading can tell


def contents(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > limits.UNPACKED_BYTES:
        raise input_too_large(f"{quoted(member.filename)}, unpacked,", limits.UNPACKED_BYTES)
    with archive.open(member) as stream:
        return read_bounded(stream, limits.UNPACKED_BYTES, "the unpacked data")


def named_member(path: str, name: str) -> bytes:
    with open_zip(path) as archive:
        for member in archive.infolist():
            if (
                member.filename.replace("\\", "/") == name.replace("\\", "/")
                and not member.is_dir()
            ):
                return contents(archive, member)
        base = re.split(r"[/\\]", name)[-1].lower()
        near = [each for each in visible_members(archive) if base in each.filename.lower()]
        advice = f": did you mean {_listed(near)}?" if near else ""
        raise LifeError(f"the zip has no such file{advice}")


def only_pattern(data: bytes, is_readable: Callable[[bytes], bool]) -> tuple[str, bytes]:
    """The name and the bytes of an archive's one pattern, whatever else is there."""
    with open_zip(io.BytesIO(data)) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise LifeError("this is a workbook or a document: save the sheet as CSV")
        files = visible_members(archive)

        def ending_in(suffixes: tuple[str, ...]) -> list[zipfile.ZipInfo]:
            return [each for each in files if split_suffix(each.filename)[1] in suffixes]

        found, grids = ending_in(PATTERNS), ending_in((*GRIDS, ""))
        if not found and (len(grids) > _MOST_TRIED or len(files) == 1):
            found = grids or files
        found = found or [
            each
            for each in grids
            if each.file_size > _LARGEST_TRIED or is_readable(contents(archive, each))
        ]
        found = found or ending_in(PICTURES)
        if not found:
            raise LifeError(
                "no pattern found in the zip" + f", which has {_listed(files)}" * bool(files)
            )
        if found[1:]:
            raise LifeError(
                f"the zip holds {len(found):,} patterns, so add / and one's name: {_listed(found)}"
            )
        return found[0].filename, contents(archive, found[0])


def _listed(files: list[zipfile.ZipInfo]) -> str:
    names = [quoted(each.filename) for each in files[:_MOST_LISTED]]
    return ", ".join(names + ["..."] * (len(files) > _MOST_LISTED))
