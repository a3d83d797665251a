"""Parses the middle of a long list of coordinates with NumPy, which is many times quicker.

A *record* is the text of one cell. That is a line such as `3,-4` with its line end, or else a pair
in brackets with what leads up to it, such as `, {"x": 3, "y": -4}`. One record from the middle of
the list serves as a template. Every long series of records that differ from it only in their
numbers and spaces is parsed at once, and replaced by blank lines.

The two ends of the list stay as they are, and so does the first cell of each series. The ordinary
reader therefore still checks the titles, the layout and every irregular line, and they all keep
their line numbers.
"""

import re
from typing import NamedTuple

import numpy as np

from conwaylab.formats.pairs.fields import BRACKETED_PAIR, order_named_in
from conwaylab.formats.pattern_builder import Integers

_KEPT_CHARACTERS = 1 << 12  # This much is left at each end of the list.
_MIN_CHARACTERS = 1 << 16
_SAMPLE_CHARACTERS = 1000  # This much holds several records.
_MIN_RECORDS_IN_SERIES = 8
_INTEGER = r"-?[0-9]{1,15}+"
# np.savetxt writes `3.000e+00`. A float holds 15 digits exactly, so any further ones must be zeros.
_SCIENTIFIC = r"-?[0-9]\.[0-9]{1,14}+0{0,6}+e\+(?:0[0-9]|1[0-4])"
_STATE_WORDS = {"True": "1", "False": "0", "true": "1", "false": "0"}
_STATE_WORD = f"(?:{'|'.join(_STATE_WORDS)})"
_VALUE = re.compile(rf"{_SCIENTIFIC}|{_INTEGER}(?:\.0*+)?+|{_STATE_WORD}")
# This matches punctuation or a call between two pairs. The bulk keeps no comments, so this must
# match nothing that `prose/code.py` would keep as one.
_PLAIN_GAP = re.compile(r"[\s,;]*+|\)?;?\n\s*+[A-Za-z_.( ]*+")
_ONLY_INTEGERS = bytes(byte if chr(byte) in "-0123456789" else ord(" ") for byte in range(256))
_WITHOUT_SEPARATORS = bytes.maketrans(b",;|\"'", b"     ")


class Bulk(NamedTuple):
    """A Bulk has the numbers that were taken out of a text, with a row for each record."""

    remaining_text: str
    numbers: Integers


class _Layout(NamedTuple):
    """A _Layout has regular expressions for the first cell of a series and for each record after.

    `columns` is the number of values in a record. `is_reversed` says that it names y before x.
    """

    first: str
    record: str
    columns: int = 2
    is_bare: bool = False
    is_reversed: bool = False


def extract(text: str) -> Bulk:
    """Take the regular records out of the middle of a text. A short text is left whole."""
    nothing = Bulk(text, np.zeros((0, 2), np.int64))
    sample = text[len(text) // 2 : len(text) // 2 + _SAMPLE_CHARACTERS]
    layout = len(text) >= _MIN_CHARACTERS and (_bracketed_layout(sample) or _bare_layout(sample))
    if not layout:
        return nothing
    series = re.compile(rf"{layout.first}((?:{layout.record}){{{_MIN_RECORDS_IN_SERIES},}}+)")
    pieces: list[str] = []
    arrays = []
    done = 0  # This is the offset up to which the text is in `pieces`.
    for match in series.finditer(text, _KEPT_CHARACTERS, len(text) - _KEPT_CHARACTERS):
        line_start = max(text.rfind("\n", done, match.start()), done)
        is_in_comment = any(mark in text[line_start : match.start()] for mark in ("#", "//"))
        if not is_in_comment and (array := _parse_values(match[1], layout.is_bare)) is not None:
            arrays.append(array)
            pieces += text[done : match.start(1)], "\n" * match[1].count("\n")
            done = match.end()
    if not arrays:
        return nothing
    numbers = np.concatenate(arrays).reshape(-1, layout.columns)
    # As in `parse_bracketed_pairs`, a named x is put first.
    return Bulk(
        "".join([*pieces, text[done:]]), numbers[:, ::-1] if layout.is_reversed else numbers
    )


def _bracketed_layout(sample: str) -> _Layout | None:
    """Return the layout of a sample that has pairs in brackets with little between them."""
    pairs = list(BRACKETED_PAIR.finditer(sample))
    if len(pairs) < 2 or not _PLAIN_GAP.fullmatch(sample, pairs[0].end(), pairs[1].start()):
        return None
    pair, record = pairs[1], sample[pairs[0].end() : pairs[1].end()]
    if len(_VALUE.findall(record)) != 2:
        return None
    is_reversed = bool(pair[1]) and order_named_in(f"{pair[1]} {pair[3]}") == "row-col"
    return _Layout(_template(pair[0], r"\s++"), _template(record, r"\s++"), is_reversed=is_reversed)


def _bare_layout(sample: str) -> _Layout | None:
    """Return the layout of a sample whose lines have values with one separator between them all."""
    lines = sample.split("\n")
    if len(lines) < 3 or not _VALUE.search(line := lines[1]):
        return None
    first, *between, last = (gap.strip(" \"'") for gap in _VALUE.split(line))
    has_one_separator = set(between) in ({""}, {","}, {";"}, {"\t"}, {"|"})
    if not has_one_separator or first not in ("", "|") or last not in ("", *between):
        return None
    # Numbers that are lined up in columns have any amount of padding before them.
    padding = " *+" if line.startswith(" ") or "  " in line else ""
    record = padding + _template(line.lstrip(" "), " ++") + "\n"
    return _Layout(rf"(?<=\n){record}", record, len(between) + 1, is_bare=True)


def _template(example: str, spaces: str) -> str:
    """Return a regular expression for texts like the example. `spaces` is one for its spaces."""
    parts = []
    for token in re.split(f"({_VALUE.pattern}|{spaces})", example):
        if token in _STATE_WORDS:
            parts.append(_STATE_WORD)
        elif _VALUE.fullmatch(token):
            fraction = re.escape(token.lstrip("-0123456789"))
            parts.append(_SCIENTIFIC if "e" in token else _INTEGER + fraction)
        else:
            parts.append(spaces if re.fullmatch(spaces, token) else re.escape(token))
    return "".join(parts)


def _parse_values(series: str, is_bare: bool) -> Integers | None:
    """Return all the values in a series of records, or None if any is not a whole number."""
    if is_bare and "e" in series:
        for word, digit in _STATE_WORDS.items():
            series = series.replace(word, digit)
    data = series.encode()
    if is_bare and b"e" in data:
        floats = np.fromstring(data.translate(_WITHOUT_SEPARATORS), np.float64, sep=" ")
        return floats.astype(np.int64) if (floats == np.rint(floats)).all() else None
    for fraction in sorted(set(re.findall(rb"\.0*+", data[:_SAMPLE_CHARACTERS])), reverse=True):
        data = data.replace(fraction, b"")
    return np.fromstring(data.translate(_ONLY_INTEGERS), np.int64, sep=" ")
