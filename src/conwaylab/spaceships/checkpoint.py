"""Saving a search by rows to a file, and resuming from it.

A checkpoint is one JSON object. It has the format, the question, the ships found so far, the
longest partial result, and the state of the current strip, which is null if the search has ended.
That state has each probe's depth, length and status, and then all of their rows, as little-endian
numbers in zlib and base64. The table of visited states is left out, since it only saves time.
"""

import base64
import json
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from conwaylab.core.errors import DoesNotFit, LifeError, quoted
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.access import atomic_write
from conwaylab.spaceships.layout import DEAD, Probe
from conwaylab.spaceships.plan import make_plan
from conwaylab.spaceships.search import StripProgress
from conwaylab.spaceships.strip import Strip
from conwaylab.spaceships.widening import Partial, WideningSearch
from conwaylab.system.files import StrPath

_VERSION_1 = "conwaylab discover 1"
_PROBE_DTYPE = Probe.DTYPE.newbyteorder("<")
_COUNTS = "visit_limit", "earlier_answers", "length_limit", "queue_target", "end_count"


def save_checkpoint(
    path: StrPath, question: str, search: WideningSearch, ships: list[Pattern]
) -> None:
    """Write a search to a file, which is replaced only once the new one is complete."""
    length, cells = search.longest_partial()
    record = {
        "format": _VERSION_1,
        "question": question,
        "ships": [list(ship) for ship in ships],
        "partial": {"length": length, "cells": list(cells)},
        "has_seen_all": search.has_seen_all,
        "strip": search.current and _encode(search.current.progress()),
    }
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def _identity(strip: Strip) -> dict[str, object]:
    """Return what tells a strip from the others of its search."""
    is_upright = strip.orientation.east[0] != 0
    return {"symmetry": strip.symmetry, "width": strip.width, "is_upright": is_upright}


def _encode(progress: StripProgress) -> dict[str, Any]:
    assert progress.probes is not None and progress.rows is not None
    is_live = progress.probes["status"] != DEAD
    compressor = zlib.compressobj(level=1)
    data = compressor.compress(progress.probes[is_live].astype(_PROBE_DTYPE).tobytes())
    data += compressor.compress(progress.rows[is_live].astype("<u2", copy=False).ravel().data)
    return {
        **_identity(progress.strip),
        **{name: getattr(progress, name) for name in _COUNTS},
        "has_refused": progress.has_refused,
        "probe_count": int(is_live.sum()),
        "probes": base64.b64encode(data + compressor.flush()).decode(),
    }


def load_checkpoint(
    path: StrPath, question: str, search: WideningSearch, check_ship: Callable[[Pattern], object]
) -> list[Pattern]:
    """Make a search go on from a checkpoint, and return the ships that it had found.

    Raise a LifeError unless the file is a checkpoint for the same question. `check_ship` raises one
    if a ship does not answer that question.
    """
    try:
        with open(path, "rb") as file:
            record = json.load(file)
        if record["format"] != _VERSION_1:
            raise ValueError
        saved_question = record["question"]
        if saved_question == question:
            ships = [Pattern(cells) for cells in record["ships"]]
            for ship in ships:
                check_ship(ship)
            partial = record["partial"]
            search.partial = Partial(int(partial["length"]), Pattern(partial["cells"]))
            search.has_seen_all = bool(record["has_seen_all"])
            state = record["strip"]
            search.go_to(None if state is None else _decode(state, search.strips))
            return ships
    except OSError as error:
        raise LifeError(f"cannot read {quoted(path, 200)}: {error.strerror}") from None
    except DoesNotFit:
        raise
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, zlib.error):
        raise LifeError(f"{quoted(path, 200)} is not a whole checkpoint of discover") from None
    other = quoted(saved_question, 200)
    raise LifeError(f"{quoted(path, 200)} is the checkpoint of another search: {other}")


def _decode(state: dict[str, Any], strips: list[Strip]) -> StripProgress:
    """Return a strip's state. Raise a ValueError if the compiled loops could not safely take it."""
    (strip,) = (each for each in strips if _identity(each).items() <= dict(state).items())
    counts = {name: as_integer(state[name], name, 0) for name in _COUNTS}
    count, limit = as_integer(state["probe_count"], "count", 0), counts["length_limit"]
    size = count * (Probe.SIZE + 2 * limit)
    require_memory(4 * size + 64 * limit, "the checkpoint")
    decompressor = zlib.decompressobj()
    data = decompressor.decompress(base64.b64decode(state["probes"]), size + 1)
    if len(data) != size or not decompressor.eof:
        raise ValueError
    probes = np.frombuffer(data, _PROBE_DTYPE, count)
    rows = np.frombuffer(data, "<u2", offset=probes.nbytes).reshape(count, limit)
    depths, lengths = probes["depth"], probes["length"]
    is_sound = (make_plan(strip).history <= depths) & (depths <= lengths) & (lengths <= limit)
    is_sound &= np.isin(probes["status"], range(DEAD))
    is_sound &= rows.max(axis=1, initial=0) < 1 << strip.columns
    if not is_sound.all() or not 0 < counts["visit_limit"] < 1 << 16:
        raise ValueError
    has_refused = bool(state["has_refused"])
    return StripProgress(strip, probes=probes, rows=rows, has_refused=has_refused, **counts)
