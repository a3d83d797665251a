"""Finds a pattern in a zip archive: a member that the user names, or else the only pattern."""

import io
import zipfile
from collections.abc import Callable
from typing import IO

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, SeveralPatterns, quoted
from conwaylab.files.decompression import read_bounded
from conwaylab.files.names import GRID_SUFFIXES, PATTERN_SUFFIXES, PICTURE_SUFFIXES, split_suffix
from conwaylab.files.size_errors import input_too_large
from conwaylab.files.zips import open_zip, visible_members

_MAX_NAMES_LISTED = 8
# Only reading a file such as notes.txt can tell whether it is a pattern. If there are more such
# files than this, or a larger one, they are assumed to be patterns.
_MAX_FILES_TRIED = 20
_MAX_BYTES_TRIED = 1 << 24


def read_named_member(file: str | IO[bytes], name: str) -> bytes:
    """Return the bytes of an archive's member. Slashes and backslashes in names count as equal."""
    wanted = name.replace("\\", "/")
    with open_zip(file) as archive:
        for member in archive.infolist():
            if member.filename.replace("\\", "/") == wanted and not member.is_dir():
                return _unpack(archive, member)
        base_name = wanted.rpartition("/")[2].lower()
        similar = [each for each in visible_members(archive) if base_name in each.filename.lower()]
        advice = f": did you mean {_list_names(similar)}?" if similar else ""
        raise LifeError(f"the zip has no such file{advice}")


def find_single_pattern(data: bytes, is_readable: Callable[[bytes], bool]) -> tuple[str, bytes]:
    """Return the name and bytes of an archive's only pattern. Raise an error unless it has one.

    Files with a pattern's suffix are preferred, then files that may be grids, and then pictures.
    """
    with open_zip(io.BytesIO(data)) as archive:
        # Microsoft Office and OpenDocument files are zips with one of these members.
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise LifeError("this is a workbook or a document: save the sheet as CSV")
        files = visible_members(archive)

        def files_ending_in(*suffixes: str) -> list[zipfile.ZipInfo]:
            return [file for file in files if split_suffix(file.filename)[1] in suffixes]

        def may_be_pattern(file: zipfile.ZipInfo) -> bool:
            return file.file_size > _MAX_BYTES_TRIED or is_readable(_unpack(archive, file))

        patterns = files if len(files) == 1 else files_ending_in(*PATTERN_SUFFIXES)
        if not patterns:
            grids = files_ending_in(*GRID_SUFFIXES, "")
            patterns = grids if len(grids) > _MAX_FILES_TRIED else [*filter(may_be_pattern, grids)]
        patterns = patterns or files_ending_in(*PICTURE_SUFFIXES)
        if not patterns:
            contents = f", which has {_list_names(files)}" if files else ""
            raise LifeError(f"no pattern found in the zip{contents}")
        if len(patterns) > 1:
            advice = f"so add / and one's name: {_list_names(patterns)}"
            error = SeveralPatterns(f"the zip holds {len(patterns):,} patterns, {advice}")
            error.names = tuple(file.filename for file in patterns)
            raise error
        return patterns[0].filename, _unpack(archive, patterns[0])


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Return a member's bytes, or raise an error if there are too many of them."""
    if member.file_size > limits.UNPACKED_BYTES:
        raise input_too_large(f"{quoted(member.filename)}, unpacked,", limits.UNPACKED_BYTES)
    with archive.open(member) as stream:
        return read_bounded(stream, limits.UNPACKED_BYTES, "the unpacked data")


def _list_names(files: list[zipfile.ZipInfo]) -> str:
    names = ", ".join(quoted(file.filename) for file in files[:_MAX_NAMES_LISTED])
    return f"{names}, ..." if len(files) > _MAX_NAMES_LISTED else names
