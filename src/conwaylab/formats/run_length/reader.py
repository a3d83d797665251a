"""Run-length text such as `bo$2bo$3o` to cells, a cache-sized chunk at a time.

A chunk becomes two arrays with an entry for each token, its state and its count. Where the chunk's
rows fill much of a rectangle they are painted whole. Otherwise only its live runs are placed.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import States
from conwaylab.core.errors import quoted
from conwaylab.core.pattern import Pattern
from conwaylab.files.lines import line_number_at, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pattern_builder import PatternBuilder

LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWX"

# Characters are first translated to codes. Those below _ROW_END are states.
_ROW_END, _PREFIX, _DIGIT, _WRONG = 32, 64, 128, 255
_SPACES = b" \t\n"
_CHUNK = 1 << 17
_CELLS_PER_TOKEN = 24
_LONGEST_COUNT = len(str(limits.RUN_LENGTH))
_FARTHEST = 1 << 61


def alphabet(dead: bytes, live: bytes, letters: bytes = b"", prefixes: bytes = b"") -> bytes:
    """A translation table. `letters` are states 1 to 24, and each prefix adds 24 more."""
    codes = {letter: state for state, letter in enumerate(letters, 1)}
    codes |= {prefix: _PREFIX + rank for rank, prefix in enumerate(prefixes, 1)}
    codes |= {digit: _DIGIT + value for value, digit in enumerate(b"0123456789")}
    codes |= dict.fromkeys(dead, 0) | dict.fromkeys(live, 1) | {ord("$"): _ROW_END}
    return bytes(codes.get(byte, _WRONG) for byte in range(256))


class _TokenError(Exception):
    """The index of a character among a chunk's codes, and what is wrong with it."""


def read_runs(text: bytes, start: int, end: int, table: bytes, header: Header) -> Pattern:
    """The cells of `text[start:end]`, with its first row and column at 0."""
    canvas, x, y = PatternBuilder(), 0, 0
    for low, high in _chunks(text, start, end, table):
        codes = text[low:high].translate(table, _SPACES)
        if not codes:
            continue
        try:
            states, counts, row_ends = _tokens(codes, header, max(x, y))
        except _TokenError as error:
            index, cause = error.args
            is_code = ~np.isin(np.frombuffer(text[low:high], np.uint8), list(_SPACES))
            offset = low + int(np.flatnonzero(is_code)[index])
            character = quoted(text[offset : offset + 4].decode(errors="replace")[0])
            raise parse_error(
                line_number_at(text, offset), cause.replace("{}", character)
            ) from None
        x, y = _paint(canvas, x, y, states, counts, row_ends)
    return canvas.pattern()


def _chunks(text: bytes, start: int, end: int, table: bytes) -> Iterator[tuple[int, int]]:
    """Stretches of whole rows, or of whole tokens where a row is very long."""
    last_letters = re.escape(bytes(byte for byte in range(256) if table[byte] <= _ROW_END))
    token_end = re.compile(b"[" + last_letters + b"]")
    while end - start > _CHUNK:
        cut = text.rfind(b"$", start, start + _CHUNK) + 1
        if not cut:
            found = token_end.search(text, start + _CHUNK, end)
            cut = found.end() if found else end
        yield start, cut
        start = cut
    yield start, end


def _tokens(text: bytes, header: Header, reach: int) -> tuple[States, NDArray[Any], NDArray[Any]]:
    """Each token's state and count, and which of the tokens end rows."""
    if (wrong := text.find(_WRONG)) >= 0:
        raise _TokenError(wrong, "{} cannot stand among run-length cells")
    if text[-1] > _ROW_END:
        raise _TokenError(len(text) - 1, "the cells end in the middle of a run")
    # Two codes in front let every token look two places back.
    padded = np.frombuffer(b"\0\0" + text, np.uint8)
    codes = padded[2:]
    places = np.flatnonzero(codes <= _ROW_END)
    states = codes.take(places)
    row_ends = np.flatnonzero(states == _ROW_END)
    states[row_ends] = 0
    highest = header.states - 1
    is_prefix = codes & (_PREFIX | _DIGIT) == _PREFIX
    if is_prefix.any():
        prefixes = np.flatnonzero(is_prefix)
        ranks, letters = codes[prefixes].astype(np.int64) - _PREFIX, codes[prefixes + 1]
        if (is_stray := (letters == 0) | (letters >= _ROW_END)).any():
            raise _TokenError(prefixes[is_stray][0], "{} cannot stand among run-length cells")
        full = len(LETTERS) * ranks + letters
        if (is_high := full > highest).any():
            raise _TokenError(prefixes[is_high][0], header.bad_state(full[is_high][0]))
        which = np.searchsorted(places, prefixes)
        states[which], places[which] = full, prefixes
    if states.max() > highest:
        raise _TokenError(places[np.argmax(states > highest)], header.bad_state("{}"))
    return states, _counts(padded, places, reach), row_ends


def _counts(padded: NDArray[np.uint8], places: NDArray[Any], reach: int) -> NDArray[np.int64]:
    """The number before each of these places. As in Golly, none or 0 counts as 1."""
    is_digit = padded >= _DIGIT
    # The value of the last two digits fits in a byte, and the top bit marks a third digit.
    digits = (padded & 15) * is_digit
    short = digits[1:-1] + digits[:-2] * is_digit[1:-1] * np.uint8(10)
    short += short == 0
    has_more = is_digit[2:-1] & is_digit[1:-2] & is_digit[:-3]
    counts: NDArray[np.int64] = short.take(places).astype(np.int64)
    if not has_more.any():
        return counts
    long = np.flatnonzero(np.concatenate([[False], has_more]).take(places))
    ends = places[long] + 1
    values, is_open = np.zeros(len(long), np.int64), np.ones(len(long), bool)
    for power in range(_LONGEST_COUNT + 1):
        back = np.maximum(ends - power, 0)
        is_open &= is_digit[back]
        if not is_open.any():
            break
        values += digits[back] * is_open * np.int64(10**power)
    if (is_large := is_open | (values > limits.RUN_LENGTH)).any():
        cause = f"the run count is too large: the limit is {limits.RUN_LENGTH:,}"
        raise _TokenError(ends[is_large][0] - 2, cause)
    if reach + values.sum(dtype=float) > _FARTHEST:
        raise _TokenError(ends[-1] - 2, "the runs add up to more than 2^61 cells")
    counts[long] = np.maximum(values, 1)
    return counts


def _paint(
    canvas: PatternBuilder,
    x: int,
    y: int,
    states: States,
    counts: NDArray[Any],
    row_ends: NDArray[Any],
) -> tuple[int, int]:
    """Add tokens that start at (x, y), and return where they end."""
    drops = counts[row_ends]
    counts[row_ends] = 0
    # A last, empty token closes the last row.
    states, counts = np.append(states, np.uint8(0)), np.append(counts, 0)
    firsts = np.concatenate([[0], row_ends + 1])
    widths = np.add.reduceat(counts, firsts)
    tops = np.concatenate([[0], np.cumsum(drops)])
    width, height = int(widths.max()), int(tops[-1]) + 1
    is_rectangle = not x or not len(row_ends)
    if width and is_rectangle and width * height <= _CELLS_PER_TOKEN * len(counts):
        counts[row_ends] = drops * width - widths[:-1]
        counts[-1] = width - widths[-1]
        canvas.add_block(x, y, _expanded(states, counts).reshape(height, width))
    else:
        live = np.flatnonzero(states)
        row = np.searchsorted(row_ends, live)
        lefts = np.cumsum(counts) - counts
        columns = lefts[live] - lefts[firsts][row] + x * (row == 0)
        canvas.add_runs(columns, y + tops[row], counts[live], states[live])
    return int(widths[-1]) + (0 if len(row_ends) else x), y + height - 1


def _expanded(states: States, counts: NDArray[Any]) -> States:
    """`np.repeat`, which is slow on short runs, done for two states by marking where they change
    and carrying each change along the bits of a word and then along the words.
    """
    if states.max() > 1:
        return np.repeat(states, counts)
    if not counts[:-1].all():
        states, counts = states[counts > 0], counts[counts > 0]
    ends = np.cumsum(counts)
    size = int(ends[-1])
    changes = np.zeros(size + 64 - size % 64, np.uint8)
    changes[0] = states[0]
    changes[ends[:-1]] = states[1:] ^ states[:-1]
    words = np.packbits(changes, bitorder="little").view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << np.uint64(shift)
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> np.uint64(63))
    return np.unpackbits(words.view(np.uint8), count=size, bitorder="little")
