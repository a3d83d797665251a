"""Checks what a user asks to plot or animate, and turns it into frames.

A *source* is one frame or a sequence of them. A frame leaves this module as a Snapshot, or as a 2-D
array of numbers, which need not be cell states.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.board import Board
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern, tag_of, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.validation import arrays
from conwaylab.engines.foreign import as_foreign
from conwaylab.world.frames import Frame
from conwaylab.world.world import World, simulation_of

Values = NDArray[Any]  # This is an array of bools, integers or floats.

_EXPECTED = "expected a Pattern, a World, an array or a list of frames"


class Snapshot(NamedTuple):
    """A Snapshot holds one frame's cells. Its rule and generation are None if they are unknown."""

    pattern: Pattern
    rule: Rule | None = None
    board: Board | None = None
    generation: int | None = None

    @staticmethod
    def of(frame: "Snapshot | Values") -> "Snapshot":
        """Return a frame as a Snapshot. An array must hold states, and gets a board of its size."""
        if isinstance(frame, Snapshot):
            return frame
        height, width = frame.shape
        return Snapshot(Pattern.from_numpy(frame), board=Board("dead", width, height))


def read_source(source: object) -> Snapshot | Values | Iterator[Snapshot | Values]:
    """Return the source's only frame, or an iterator of frames if it is a sequence of them.

    A 1-D array is a frame of one row, and a 3-D array is a sequence. An iterator is read lazily.
    """
    if isinstance(source, World):
        world = simulation_of(source).document()
        return Snapshot(world.pattern, world.rule, world.board, world.generation)
    if isinstance(source, Frame):
        return _snapshot_of(source.pattern, source._board, source.generation)
    if isinstance(source, Pattern):
        return _snapshot_of(source)
    if isinstance(source, str | bytes):
        raise LifeError(f"{_EXPECTED}: for a name or text, use load()")
    if hasattr(source, "__array__") or isinstance(source, range):
        return _read_array(source)
    if isinstance(source, Set):
        return Snapshot(Pattern(source))
    if isinstance(source, Iterable) and not isinstance(source, Mapping):
        return _read_items(source)
    raise LifeError(f"{_EXPECTED}, not {type(source).__name__}")


def _snapshot_of(
    pattern: Pattern, board: Board | None = None, generation: int | None = None
) -> Snapshot:
    tag = tag_of(pattern)
    # A pattern that was combined with others may have several rules, or states that its rule lacks.
    rule = tag.rule if tag and pattern.rule and highest_state(pattern) < tag.rule.states else None
    return Snapshot(with_tag(pattern, None), rule, board, generation)


def _read_items(source: Iterable[Any]) -> Snapshot | Values | Iterator[Snapshot | Values]:
    """Read a list or an iterator, whose first item shows whether it has frames, cells or rows."""
    items = iter(source)
    try:
        first = next(items)
    except StopIteration:
        raise LifeError("there are no frames to draw") from None
    items = chain([first], items)
    if _is_frame(first):
        return map(_read_frame, items)
    rows = list(items)
    return Snapshot(Pattern(rows)) if arrays.are_positions(rows) else _read_array(rows)


def _is_frame(item: object) -> bool:
    """Return whether an item of a list is a whole frame, and not a cell, a row or a number."""
    if isinstance(item, list | tuple):
        return bool(item) and np.iterable(item[0]) and not isinstance(item[0], str | bytes)
    return isinstance(item, World | Frame | Pattern | Set) or getattr(item, "ndim", 0) >= 2


def _read_frame(item: object) -> Snapshot | Values:
    # A pattern that has died out may be an empty list of positions.
    frame = read_source(Pattern() if isinstance(item, list | tuple) and not item else item)
    if isinstance(frame, Iterator):
        raise LifeError("each frame must be one board, and not a batch or a list of boards")
    # A generator may yield the same array each time, after changing it in place.
    return frame if isinstance(frame, Snapshot) else frame.copy()


def _read_array(source: Any) -> Values | Iterator[Values]:
    if foreign := as_foreign(source):
        source = foreign.array
        if foreign.type_name.startswith(("bfloat", "float8")):  # NumPy has no such types.
            source = foreign.cast(source, "float32")
        source = foreign.to_host(source)
    values = arrays.with_builtin_type(arrays.as_array(source))
    if values.dtype.kind not in "biuf":
        raise LifeError(f"an array must be bool, integer or float, not {values.dtype}")
    if not 1 <= values.ndim <= 3:
        hint = ": choose one board of the batch, as in history[:, 0]" if values.ndim else ""
        raise LifeError(f"an array must have 1, 2 or 3 axes, not {values.ndim}{hint}")
    if not values.size:
        raise LifeError(f"an array of shape {values.shape} has no cells to draw")
    if np.ma.is_masked(source):
        values = np.where(source.mask, np.nan, values)
    return iter(values) if values.ndim == 3 else np.atleast_2d(values)
