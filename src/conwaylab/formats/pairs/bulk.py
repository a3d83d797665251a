"""Parses the middle of a long list of coordinates with NumPy, which is many times quicker.

A *record* is the text of one cell, such as `3,-4` with its line end or `{"x": 3, "y": -4}, `. One
record from the middle of the list serves as a template. Every long series of records that differ
from it only in their numbers and spaces is parsed at once, and replaced by blank lines.

The two ends of the list stay as they are, and so does the first record of each series. The ordinary
reader therefore still checks the titles, the layout and every irregular line, and they all keep
their line numbers.
"""

import re
from typing import NamedTuple

import numpy as np

from conwaylab.formats.pairs.fields import BRACKETED_PAIR, order_named_in
from conwaylab.formats.pattern_builder import Integers

_KEPT_CHARACTERS = 1 << 12  # This much is left at each end of the list.
_MAX_RECORD_LENGTH = 400
_MIN_RECORDS_IN_SERIES = 8
_INTEGER = r"-?[0-9]{1,15}+"
# These whole numbers are written as floats, as in `3.0` and in np.savetxt's `3.000e+00`.
_POINT_ZERO = r"(?:\.0*+)?+"
_SCIENTIFIC = r"-?[0-9]\.[0-9]{1,20}+e\+(?:0[0-9]|1[0-4])"
_NUMBER = re.compile(rf"({_SCIENTIFIC}|{_INTEGER}{_POINT_ZERO})")
_STATE_WORDS = {"True": "1", "False": "0", "true": "1", "false": "0"}
_ONLY_INTEGERS = bytes(byte if chr(byte) in "-0123456789" else ord(" ") for byte in range(256))
_WITHOUT_SEPARATORS = bytes.maketrans(b",;|\"'", b"     ")


class Bulk(NamedTuple):
    """A Bulk has the numbers that were taken out of a text, with a row for each record."""

    remaining_text: str
    numbers: Integers


def extract(text: str) -> Bulk:
    """Take the regular records out of the middle of a text. A short text is left whole."""
    nothing = Bulk(text, np.zeros((0, 2), np.int64))
    if len(text) < 16 * _KEPT_CHARACTERS or not (record := _middle_record(text)):
        return nothing
    is_bare = not BRACKETED_PAIR.search(record)
    # A series starts at a line's start or an opening bracket, and never in the middle of a number.
    start_regex = r"(?<=\n)" if is_bare else ""
    template = _template(record, is_bare)
    series = re.compile(rf"{start_regex}{template}((?:{template}){{{_MIN_RECORDS_IN_SERIES},}}+)")
    end = len(text) - _KEPT_CHARACTERS
    pieces: list[str] = []
    arrays = []
    done = 0  # This is the offset up to which the text is in `pieces`.
    for match in series.finditer(text, _KEPT_CHARACTERS, end):
        line_start = text.rfind("\n", max(done - 1, 0), match.start()) + 1
        if re.compile("#|//").search(text, line_start or done, match.start()):
            continue  # The series starts inside a comment.
        if (array := _parse_numbers(match[1], is_bare)) is not None:
            arrays.append(array)
            pieces += text[done : match.start(1)], "\n" * match[1].count("\n")
            done = match.end()
    if not arrays:
        return nothing
    numbers = np.concatenate(arrays).reshape(-1, len(_NUMBER.findall(_as_digits(record))))
    if not is_bare and order_named_in(" ".join(_names_in(record))) == "row-col":
        numbers = numbers[:, ::-1]  # As in `parse_bracketed_pairs`, a named x is put first.
    return Bulk("".join([*pieces, text[done:]]), numbers)


def _middle_record(text: str) -> str:
    """Return one record from the middle of the text, or "" if what is there is not regular."""
    middle = text[len(text) // 2 :][: 3 * _MAX_RECORD_LENGTH]
    pairs = [*BRACKETED_PAIR.finditer(middle)]
    if len(pairs) > 1:
        record = middle[pairs[0].start() : pairs[1].start()]
        gap = middle[pairs[0].end() : pairs[1].start()]
        # The gap must be one that the ordinary reader would pass over without a word.
        return record if re.fullmatch(r"[\s,;]*+|\)?;?\n\s*+[A-Za-z_.( ]*+", gap) else ""
    lines = middle.split("\n")
    if len(lines) < 3 or not _NUMBER.search(lines[1]):
        return ""
    # The same separator must stand between all the numbers, so that they are the line's columns.
    gaps = _NUMBER.split(_as_digits(lines[1]))[::2]
    first, *between, last = (gap.strip(" \"'") for gap in gaps)
    is_regular = first in ("", "|") and set(between) in ({""}, {","}, {";"}, {"\t"}, {"|"})
    return f"{lines[1]}\n" if is_regular and last in ("", *between) else ""


def _template(record: str, is_bare: bool) -> str:
    """Return a regular expression for the records that have the same form as this one."""
    parts = []
    for token in re.split(
        rf"({_NUMBER.pattern[1:-1]}|(?i:true|false)|[ \t\n]++)", record.lstrip(" ")
    ):
        if _NUMBER.fullmatch(token):
            fraction = re.escape(token.lstrip("-0123456789"))
            parts.append(_SCIENTIFIC if "e" in token else _INTEGER + fraction)
        elif token in _STATE_WORDS:
            parts.append(f"(?:{'|'.join(_STATE_WORDS)})")
        elif token.isspace() and not is_bare:
            parts.append(r"\s++")
        elif token.isspace():
            parts.append(re.sub(" +", " ++", token))
        else:
            parts.append(re.escape(token))
    # Numbers that are lined up in columns have any amount of padding before them.
    is_padded = is_bare and (record.startswith(" ") or "  " in record)
    return (" *+" if is_padded else "") + "".join(parts)


def _as_digits(text: str) -> str:
    for word, digit in _STATE_WORDS.items():
        text = text.replace(word, digit)
    return text


def _names_in(record: str) -> list[str]:
    pair = BRACKETED_PAIR.match(record)
    return [name or "" for name in pair.group(1, 3)] if pair else []


def _parse_numbers(series: str, is_bare: bool) -> Integers | None:
    """Return all the numbers in a series of records, or None if any is not a whole number."""
    if is_bare and "e+" in series:
        data = _as_digits(series).encode().translate(_WITHOUT_SEPARATORS)
        floats = np.fromstring(data, np.float64, sep=" ")
        return floats.astype(np.int64) if (floats == np.rint(floats)).all() else None
    data = (_as_digits(series) if is_bare and "e" in series else series).encode()
    for fraction in sorted(
        set(re.findall(rb"\.0*+", data[: 2 * _MAX_RECORD_LENGTH])), reverse=True
    ):
        data = data.replace(fraction, b"")
    return np.fromstring(data.translate(_ONLY_INTEGERS), np.int64, sep=" ")
