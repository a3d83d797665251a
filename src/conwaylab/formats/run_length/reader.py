"""Decodes run-length text, such as `bo$2bo$3o`, into cells.

A *token* is an optional count followed by either a state's letter or `$`, which ends a row. A state
above 24 has a prefix before its letter, as in `pA`.

The text is decoded with array operations, in chunks that fit in the CPU's cache. An *alphabet*
translates each character of a chunk into a one-byte *code*. The codes then become two arrays, which
have each token's state and count. If the chunk's rows fill much of a rectangle, it is expanded into
a block of cells. Otherwise only its live runs are added to the pattern.
"""

import re
from collections.abc import Iterator

import numpy as np

from conwaylab.core import limits
from conwaylab.core.bitmap import States
from conwaylab.core.errors import quoted
from conwaylab.core.pattern import Pattern
from conwaylab.files.lines import line_number_at, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pattern_builder import Array, PatternBuilder

LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWX"

# These are the codes. Any code below _ROW_END is a state.
_ROW_END = 32
_PREFIX = 64  # A prefix adds its rank, from 1, to this.
_DIGIT = 128  # A digit adds its value to this.
_INVALID = 255

_SPACES = b" \t\n"
_CHUNK_BYTES = 1 << 17
_MAX_BLOCK_CELLS_PER_TOKEN = 24  # A sparser chunk is added as runs.
_MAX_COUNT_DIGITS = len(str(limits.RUN_LENGTH))
_MAX_COORDINATE = 1 << 61


def make_alphabet(dead: bytes, live: bytes, letters: bytes = b"", prefixes: bytes = b"") -> bytes:
    """Return a table for `bytes.translate` that turns characters into codes.

    The characters in `dead` and `live` are states 0 and 1, and `letters` are states 1 to 24. The
    first of `prefixes` adds 24 to the letter after it, the second adds 48, and so on.
    """
    codes = {letter: state for state, letter in enumerate(letters, 1)}
    codes |= {prefix: _PREFIX + rank for rank, prefix in enumerate(prefixes, 1)}
    codes |= {digit: _DIGIT + value for value, digit in enumerate(b"0123456789")}
    codes |= dict.fromkeys(dead, 0) | dict.fromkeys(live, 1) | {ord("$"): _ROW_END}
    return bytes(codes.get(byte, _INVALID) for byte in range(256))


class _TokenError(Exception):
    """This error's arguments are the offset of a bad code in its chunk, and a message.

    Any `{}` in the message stands for the character that the code came from.
    """


def read_runs(text: bytes, start: int, end: int, alphabet: bytes, header: Header) -> Pattern:
    """Return the cells of `text[start:end]`, whose first token starts at (0, 0)."""
    builder = PatternBuilder()
    x = y = 0
    for low, high in _chunk_ranges(text, start, end, alphabet):
        codes = text[low:high].translate(alphabet, _SPACES)
        if not codes:
            continue
        try:
            states, counts, row_ends = _parse_tokens(codes, header, max(x, y))
        except _TokenError as error:
            index, cause = error.args
            is_code = ~np.isin(np.frombuffer(text[low:high], np.uint8), list(_SPACES))
            offset = low + int(np.flatnonzero(is_code)[index])
            character = quoted(text[offset : offset + 4].decode(errors="replace")[0])
            line = line_number_at(text, offset)
            raise parse_error(line, cause.replace("{}", character)) from None
        x, y = _add_tokens(builder, x, y, states, counts, row_ends)
    return builder.pattern()


def _chunk_ranges(text: bytes, start: int, end: int, alphabet: bytes) -> Iterator[tuple[int, int]]:
    """Yield each chunk's start and end. Chunks end with a row, or with a token in a long row."""
    last_letters = re.escape(bytes(byte for byte in range(256) if alphabet[byte] <= _ROW_END))
    token_end = re.compile(b"[" + last_letters + b"]")
    while end - start > _CHUNK_BYTES:
        cut = text.rfind(b"$", start, start + _CHUNK_BYTES) + 1
        if not cut:
            found = token_end.search(text, start + _CHUNK_BYTES, end)
            cut = found.end() if found else end
        yield start, cut
        start = cut
    yield start, end


def _parse_tokens(text: bytes, header: Header, extent: int) -> tuple[States, Array, Array]:
    """Return each token's state and count, and the indexes of the tokens that end rows.

    `text` is a chunk's codes, and `extent` is the larger coordinate of the cell where it starts.
    """
    if (invalid := text.find(_INVALID)) >= 0:
        raise _TokenError(invalid, "{} cannot stand among run-length cells")
    if text[-1] > _ROW_END:
        raise _TokenError(len(text) - 1, "the cells end in the middle of a run")
    # Two codes in front let every token look two codes back.
    padded = np.frombuffer(b"\0\0" + text, np.uint8)
    codes = padded[2:]
    offsets = np.flatnonzero(codes <= _ROW_END)  # Each token's count ends just before its offset.
    states = codes.take(offsets)
    row_ends = np.flatnonzero(states == _ROW_END)
    states[row_ends] = 0
    highest = header.states - 1
    is_prefix = codes & (_PREFIX | _DIGIT) == _PREFIX
    if is_prefix.any():
        prefixes = np.flatnonzero(is_prefix)
        ranks = codes[prefixes].astype(np.int64) - _PREFIX
        letters = codes[prefixes + 1]
        if (is_stray := (letters == 0) | (letters >= _ROW_END)).any():
            raise _TokenError(prefixes[is_stray][0], "{} cannot stand among run-length cells")
        prefixed_states = len(LETTERS) * ranks + letters
        if (is_high := prefixed_states > highest).any():
            cause = header.bad_state_message(prefixed_states[is_high][0])
            raise _TokenError(prefixes[is_high][0], cause)
        tokens = np.searchsorted(offsets, prefixes)
        states[tokens] = prefixed_states
        offsets[tokens] = prefixes
    if states.max() > highest:
        raise _TokenError(offsets[np.argmax(states > highest)], header.bad_state_message("{}"))
    return states, _parse_counts(padded, offsets, extent), row_ends


def _parse_counts(padded: Array, offsets: Array, extent: int) -> Array:
    """Return the number that ends just before each offset. As in Golly, none or 0 counts as 1.

    `padded` is the chunk's codes after two zeros, which the offsets do not count.
    """
    is_digit = padded >= _DIGIT
    # Most counts have at most two digits, so they fit in a byte and can all be found at once.
    digits = (padded & 15) * is_digit
    short_counts = digits[1:-1] + digits[:-2] * is_digit[1:-1] * np.uint8(10)
    short_counts += short_counts == 0  # This turns each 0 into 1.
    has_three_digits = is_digit[2:-1] & is_digit[1:-2] & is_digit[:-3]
    counts: Array = short_counts.take(offsets).astype(np.int64)
    if not has_three_digits.any():
        return counts
    # Longer counts are read backwards, one digit at a time.
    long_tokens = np.flatnonzero(np.concatenate([[False], has_three_digits]).take(offsets))
    ends = offsets[long_tokens] + 1
    values = np.zeros(len(long_tokens), np.int64)
    is_unfinished = np.ones(len(long_tokens), bool)
    for power in range(_MAX_COUNT_DIGITS + 1):
        digit_offsets = np.maximum(ends - power, 0)
        is_unfinished &= is_digit[digit_offsets]
        if not is_unfinished.any():
            break
        values += digits[digit_offsets] * is_unfinished * np.int64(10**power)
    if (is_large := is_unfinished | (values > limits.RUN_LENGTH)).any():
        cause = f"the run count is too large: the limit is {limits.RUN_LENGTH:,}"
        raise _TokenError(ends[is_large][0] - 2, cause)
    if extent + values.sum(dtype=float) > _MAX_COORDINATE:
        raise _TokenError(ends[-1] - 2, "the runs add up to more than 2^61 cells")
    counts[long_tokens] = np.maximum(values, 1)
    return counts


def _add_tokens(
    builder: PatternBuilder, x: int, y: int, states: States, counts: Array, row_ends: Array
) -> tuple[int, int]:
    """Add the cells of tokens that start at (x, y), and return the position after the last."""
    row_steps = counts[row_ends]
    counts[row_ends] = 0
    # A last, empty token closes the last row.
    states, counts = np.append(states, np.uint8(0)), np.append(counts, 0)
    row_starts = np.concatenate([[0], row_ends + 1])
    widths = np.add.reduceat(counts, row_starts)
    tops = np.concatenate([[0], np.cumsum(row_steps)])
    width, height = int(widths.max()), int(tops[-1]) + 1
    is_rectangle = x == 0 or len(row_ends) == 0  # That is, all its rows start in one column.
    if width and is_rectangle and width * height <= _MAX_BLOCK_CELLS_PER_TOKEN * len(counts):
        # Each row's end becomes a run of dead cells that reaches to the start of the next row.
        counts[row_ends] = row_steps * width - widths[:-1]
        counts[-1] = width - widths[-1]
        builder.add_block(x, y, _expand_runs(states, counts).reshape(height, width))
    else:
        live = np.flatnonzero(states)
        row = np.searchsorted(row_ends, live)
        lefts = np.cumsum(counts) - counts
        columns = lefts[live] - lefts[row_starts][row] + x * (row == 0)
        builder.add_runs(columns, y + tops[row], counts[live], states[live])
    return int(widths[-1]) + (0 if len(row_ends) else x), y + height - 1


def _expand_runs(states: States, counts: Array) -> States:
    """Return the same as `np.repeat(states, counts)`, which is slow when runs are short.

    For two states, this sets a bit wherever the state changes. The cells are then the running XOR
    of those bits, which is taken first within each 64-bit word and then from word to word.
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
