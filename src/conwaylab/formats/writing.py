"""Writing a Document in a named format, and saying what that format leaves out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from conwaylab.core import limits
from conwaylab.core.b0 import as_saved, differs_from_golly, with_true_cells
from conwaylab.core.board import Board
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.patterns import highest_state
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats import life105, life106, macrocell, npy
from conwaylab.formats.run_length import rle
from conwaylab.formats.text_grids import matrix, plaintext
from conwaylab.rules.life_like import LIFE


class _Format(NamedTuple):
    title: str
    write: Callable[[Document], bytes]
    holds: tuple[str, ...]


_EVERYTHING = ("rule", "table", "board", "position", "generation", "states", "comments")
_FORMATS = {
    "rle": _Format("RLE", rle.write, _EVERYTHING),
    "cells": _Format("plaintext", plaintext.write, ("comments",)),
    "life105": _Format("Life 1.05", life105.write, ("rule", "board", "position", "comments")),
    "life106": _Format("Life 1.06", life106.write, ("position",)),
    "mc": _Format("macrocell", macrocell.write, _EVERYTHING),
    "matrix": _Format("a 0/1 matrix", partial(matrix.write, separator=b" "), ("grid",)),
    "csv": _Format("CSV", partial(matrix.write, separator=b","), ("grid",)),
    "npy": _Format("a NumPy array", npy.write, ("grid", "states")),
}
FORMATS = tuple(_FORMATS)
# What the suffixes .lif and .life stand for: Life 1.06, or 1.05 where that holds more.
LIF = "lif"
SUFFIXES = {
    ".rle": "rle",
    ".cells": "cells",
    ".lif": LIF,
    ".life": LIF,
    ".mc": "mc",
    ".txt": "matrix",
    ".csv": "csv",
    ".npy": "npy",
}
_GOLLY_REACH = 10**9
_FARTHEST = (
    10**limits.COORDINATE_DIGITS - 100
)  # Life 1.05 gives a block's corner, which may lie further


def write(document: Document, format: str) -> tuple[bytes, list[str]]:
    """The file's bytes, and a notice for each thing that they leave out."""
    if format == LIF:
        has_more = document.rule.unmarked != LIFE or document.board or document.comments
        format = "life105" if has_more else "life106"
    if not isinstance(format, str) or format not in _FORMATS:
        raise LifeError(f"unknown format {quoted(format)}: choose from {', '.join(FORMATS)}")
    title, writer, holds = _FORMATS[format]
    notices = []
    if "states" not in holds and document.rule.has_markings:
        if highest_state(document.pattern) > 1:
            notices.append(f"{title} cannot hold markings: only the living cells are written")
        document = with_true_cells(without_markings(document))
    x, y, width, height = document.pattern.bounds or (0, 0, 0, 0)
    reach = max(-x, -y, x + width, y + height) if "position" in holds else 0
    if reach > _FARTHEST:
        raise LifeError(
            f"a coordinate is too large: the limit is {limits.COORDINATE_DIGITS} digits"
        )
    saved = document if "generation" in holds else replace(document, generation=0)
    data = writer(as_saved(saved) if "rule" in holds else saved)
    if len(data) > limits.FILE_BYTES and format != "mc":
        raise too_large_for_format(title)
    notices += [f"{title} cannot hold {loss}" for loss in _losses(document, holds)]
    is_finite = document.board and document.board.is_finite
    if reach > _GOLLY_REACH and format != "mc" and not is_finite:
        notices.append("Golly reads cells more than 10^9 from the origin only from .mc")
    if format == "mc" and document.rule.tally:
        notices.append(f"Golly cannot read .mc under {document.rule}, a range rule: give it .rle")
    elif format == "mc" and document.rule.complemented.phases > 1:
        notices.append(f"Golly cannot read .mc under {document.rule}, which flashes: give it .rle")
    elif "rule" in holds and differs_from_golly(document) and not document.rule.has_markings:
        notices.append(
            f"Golly will step this board to other cells, because under {document.rule} it lets "
            "those past a dead edge come alive"
        )
    return data, notices


def _losses(document: Document, holds: tuple[str, ...]) -> list[str]:
    board, bounds = document.board, document.pattern.bounds
    x, y, _, _ = bounds or (0, 0, 0, 0)
    are_dying = set(document.rule.state_names[2:]) <= {"dying"}
    higher = "dying cells" if are_dying else "states above 1"
    facts = {
        "rule": document.rule != LIFE and f"the rule {document.rule}",
        "table": "rule" in holds and document.rule.definition and f"the table of {document.rule}",
        "board": board and f"the {board.describe()}",
        "position": (x or y) and f"the position ({x}, {y})",
        "generation": document.generation and f"the generation {document.generation}",
        "states": highest_state(document.pattern) > 1 and f"{higher}: they are written as dead",
        "comments": bool(document.comments) and "comments",
    }
    if "grid" in holds:
        x, y, width, height = matrix.area(document)
        own_board = Board("dead", width, height)
        facts["position"] = (x or y) and facts["position"]
        facts["board"] = board != own_board and (
            f"{facts['board'] or 'the open plane'}: it reads back as a {own_board.describe()}"
        )
    return [str(fact) for name, fact in facts.items() if fact and name not in holds]


def compressed(data: bytes) -> bytes:
    import gzip

    if len(data) > limits.UNPACKED_BYTES:
        raise too_large_for_format("a compressed file")
    return gzip.compress(data, compresslevel=6, mtime=0)
