"""Lists of coordinates, as courses, interviews and programs give them.

Pairs are in brackets, or else one to a line. Above them may stand a title, the names of the
columns, a count, or a board's size and then a count.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from conwaylab.core import limits
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.pattern import Pattern, from_places
from conwaylab.formats.header import Header
from conwaylab.formats.lines import at_line, fault

_NUMBER = rf"[-+]?[0-9]{{1,{limits.PLACE_DIGITS}}}+(?:\.0*+)?+(?![0-9])"
_ITEM = rf"\s*+(?:[\"']?([A-Za-z]{{1,9}})[\"']?\s*+[:=]\s*+)?({_NUMBER})\s*+"
_BRACKETED = re.compile(rf"[(\[{{]{_ITEM}(?:[,;]|(?<=\s)){_ITEM}[)\]}}]")
_PAIR = rf"{_NUMBER}, ?{_NUMBER}"
_ROW_OF_PAIRS = re.compile(rf"(?m)^[ \t]*+{_PAIR}(?:(?:; ?|[ \t]++){_PAIR})++[ \t;]*+$")
_REMARK = re.compile(r"(?:#|//).*")
_LOOSE_NUMBER = re.compile(r"(?<![\w.])[0-9]")
_SEPARATORS = " \t,;|\"'"
_AXES = dict.fromkeys(["x", "col", "cols", "column", "columns", "c", "j"], "x")
_AXES |= dict.fromkeys(["y", "row", "rows", "r", "i"], "y")
_STATE_NAMES = {"state", "alive", "live", "value"}
_INDEX_NAMES = {"", "id", "index", "n", "no", "cell", "unnamed"}
_STATE_WORDS = {"true": "1", "false": "0", "alive": "1", "live": "1", "dead": "0"}


class _Line(NamedTuple):
    number: int
    numbers: list[int]


def could_be_pairs(text: bytes) -> bool:
    """Whether a fault in this text is better told as one of a list than as one of a grid."""
    start = text[: 1 << 16].decode(errors="replace")
    body = _REMARK.sub("", _with_brackets(start))
    has_other_digits = bool(re.search(r"[2-9]|-1", body))
    if bracketed := len(_BRACKETED.findall(body)):
        is_most = 4 * bracketed > len(re.findall(r"[0-9]+", body))
        is_alone = bracketed == 1 and bool(re.search(r"[A-Za-z]{2}[^=]*$", body))
        return is_most and not is_alone and (has_other_digits or bool(re.search("[(x]", body)))
    lines = [(line, _numbers(line)) for line in body.split("\n") if line.strip(_SEPARATORS)]
    if any(_order_named_in(line) for line in start.split("\n")[:20]):
        return any(numbers for _, numbers in lines)
    twos = [
        line for line, numbers in lines if len(numbers) == 2 and not re.search(r"\b0[0-9]", line)
    ]
    is_most = 2 * len(twos) >= sum(bool(numbers) for _, numbers in lines)
    is_alone = len(twos) == 1 < len(lines) and lines[0][1] != [1]
    return is_most and not is_alone and any(re.search(r"[2-9]|-1", line) for line in twos)


def read(text: bytes, header: Header) -> Document:
    require_memory(120 * len(text), "reading the coordinates")
    decoded = _with_brackets(text.decode(errors="replace"))
    body = _REMARK.sub("", decoded)
    is_bracketed = bool(_BRACKETED.search(body))
    lines, order = _bracketed(body) if is_bracketed else (_bare(body), None)
    if not lines:
        raise LifeError("no coordinates found: write two whole numbers on each line")
    size, count, lines = _leading_lines(lines)
    titles = decoded.split("\n", lines[0].number)[: lines[0].number] if lines else []
    heading = next((title for title in reversed(titles) if _order_named_in(title)), "")
    if lines and len(lines[-1].numbers) == 1 and len(lines) > 1 and count:
        header.notices.append(f"ignored the number on line {lines.pop().number}, after the cells")
    if heading and lines and len(lines[0].numbers) > 2:
        states, lines = _table(heading, lines)
    else:
        states = [1] * len(lines)
    for number, numbers in lines:
        if len(numbers) != 2:
            raise _not_a_pair(number, decoded)
    if not is_bracketed and not (count and count.numbers[0] == len(lines)):
        lines = _without_end_mark(lines, header)
    if count and count.numbers[0] != len(lines):
        raise fault(
            count.number,
            f"{quoted(count.numbers[0])[1:-1]} cells are promised, but there are {len(lines)}",
        )
    if not (order := header.hints.pairs or order or _order_named_in(heading)):
        header.notices.append(
            "read the pairs as x then y: if rows come first, give --pairs row-col"
        )
    if not is_bracketed and not count and not heading:
        _doubt_first_line(lines, header)
    across = int(order == "row-col")
    pattern = _pattern([(pair[across], pair[1 - across]) for _, pair in lines], states, header)
    if size:
        with at_line(size.number):
            header.board = Board("dead", size.numbers[across], size.numbers[1 - across])
            header.board.require(pattern.bounds)
    return replace(header.document(pattern), is_placed=True)


def _not_a_pair(number: int, text: str) -> LifeError:
    line = text.split("\n")[number - 1].strip()
    return fault(number, f"two whole coordinates are needed, not {quoted(line)}")


def _with_brackets(text: str) -> str:
    """`1,2 3,4` as `(1,2) (3,4)`."""
    return _ROW_OF_PAIRS.sub(lambda row: re.sub(_PAIR, r"(\g<0>)", row[0]), text)


def _numbers(line: str) -> list[int]:
    """None, unless the line has nothing else."""
    fields = re.findall(f"[^{_SEPARATORS}]+", line.lower())
    fields[2:] = [_STATE_WORDS.get(field, field) for field in fields[2:]]
    return [*map(_whole, fields)] if all(re.fullmatch(_NUMBER, each) for each in fields) else []


def _whole(field: str) -> int:
    return int(field.partition(".")[0])


def _bare(body: str) -> list[_Line]:
    """Words may stand above and below. Any other line has no numbers, and is refused later."""
    texts = [
        (n, line) for n, line in enumerate(body.split("\n"), 1) if line.strip(_SEPARATORS + "-+=:")
    ]
    lines = [_Line(number, _numbers(line)) for number, line in texts]
    is_data = [
        bool(
            line.numbers
            or (re.match(rf"[{_SEPARATORS}(]*+-?[0-9][^A-Za-z]*+\S?$", text) and not _is_date(text))
        )
        for line, (_, text) in zip(lines, texts, strict=True)
    ]
    return (
        lines[is_data.index(True) : len(lines) - is_data[::-1].index(True)] if any(is_data) else []
    )


def _is_date(text: str) -> bool:
    return bool(re.search(r"[0-9][-/][0-9]+[-/][0-9]", text))


def _bracketed(body: str) -> tuple[list[_Line], str | None]:
    """The lines, with any of bare numbers above them, and the order if the items have names."""
    matches = list(_BRACKETED.finditer(body))
    above = body[: matches[0].start()]
    lines = [line for line in _bare(above[: above.rfind("\n") + 1]) if line.numbers]
    number, end, order = 1, 0, None
    for found in [*matches, None]:
        gap = body[end : found.start() if found else None]
        # Titles and sentences round the list may have numbers in them.
        checked = gap if end and found else re.sub(r"(?m)^[^\[({\n]*[A-Za-z]{2}.*|^.*=", "", gap)
        if (stray := _LOOSE_NUMBER.search(checked)) and (
            end or re.search(r"[\[({][-\s]*[0-9]", checked)
        ):
            number += checked.count("\n", 0, stray.start())
            raise _not_a_pair(number, body)
        number += gap.count("\n")
        if not found:
            break
        if end and re.search(r"=|\][^\[]*\[", gap):
            raise fault(number, "a second list starts here: keep only one")
        numbers = [_whole(found[2]), _whole(found[4])]
        if named := _order_named_in(f"{found[1] or ''} {found[3] or ''}"):
            numbers, order = numbers[:: 1 if named == "x-y" else -1], "x-y"
        lines.append(_Line(number, numbers))
        number, end = number + found[0].count("\n"), found.end()
    if sum(map(body.count, "[{(")) > sum(map(body.count, "]})")):
        raise fault(lines[-1].number, "a bracket is never closed: the list is cut short")
    return lines, order


def _leading_lines(lines: list[_Line]) -> tuple[_Line | None, _Line | None, list[_Line]]:
    """The board's size and the count, if they are given, and the rest."""
    lengths = [len(line.numbers) for line in lines[:3]]
    if lengths[:2] == [3, 2] and min(lines[0].numbers[:2]) > 0:
        return lines[0], lines[0]._replace(numbers=lines[0].numbers[2:]), lines[1:]
    if lengths == [2, 1, 2] and min(lines[0].numbers) > 0:
        return lines[0], lines[1], lines[2:]
    return (None, lines[0], lines[1:]) if lengths[0] == 1 else (None, None, lines)


def _order_named_in(line: str) -> str | None:
    """Of a line such as `row,col` or `Cells as (x, y)`."""
    words = re.findall(r"[a-z]+", line[:200].lower())
    axes = "".join(_AXES.get(word, "") for word in words)
    return (
        None
        if re.search(r"[0-9] *+(?:x|rows|col)", line)
        else {"xy": "x-y", "yx": "row-col"}.get(axes)
    )


def _table(heading: str, lines: list[_Line]) -> tuple[list[int], list[_Line]]:
    """The states, and each line with only its two coordinates."""
    fields = re.split(
        r"[,;|\t]" if re.search(r"[,;|\t]", heading) else r"\s+", heading.strip("# |")
    )
    names = [set(re.findall(r"[a-z]+", field.lower())) or {""} for field in fields]
    while names[-1] == {""}:
        names.pop()
    if len(names) + 1 == len(lines[0].numbers):  # pandas leaves its index without a name
        if [line.numbers[:1] for line in lines] != [[n] for n in range(len(lines))]:
            return [], lines
        names.insert(0, {""})
    axes = [n for n, name in enumerate(names) if name & _AXES.keys()]
    states = [n for n, name in enumerate(names) if name & _STATE_NAMES and n not in axes]
    for n, name in enumerate(names):
        if n not in axes + states and not name & _INDEX_NAMES:
            raise LifeError(
                f"the column {quoted(' '.join(sorted(name)))} is neither a coordinate nor a state"
            )
    for number, numbers in lines:
        if len(numbers) != len(names):
            raise fault(number, f"{len(names)} whole numbers are needed, as the header has")
    kept = [line._replace(numbers=[line.numbers[n] for n in axes]) for line in lines]
    return [line.numbers[states[0]] if states else 1 for line in lines], kept


def _without_end_mark(lines: list[_Line], header: Header) -> list[_Line]:
    """Textbook programs read pairs until `-1 -1`."""
    if lines[1:] and lines[-1].numbers == [-1, -1] and min(min(n) for _, n in lines[:-1]) >= 0:
        header.notices.append(f"took the -1 -1 on line {lines[-1].number} for the end of the list")
        return lines[:-1]
    return lines


def _doubt_first_line(lines: list[_Line], header: Header) -> None:
    (number, (first, second)), rest = lines[0], lines[1:]
    if rest and all(0 <= a < first and 0 <= b < second for _, (a, b) in rest):
        header.notices.append(f"read line {number} as a cell: if it is the board's size, delete it")


def _pattern(cells: list[tuple[int, int]], states: list[int], header: Header) -> Pattern:
    pattern = Pattern()
    for state in sorted(set(states) - {0}):
        if not 0 < state < header.states:
            raise LifeError(header.bad_state(quoted(state)[1:-1]))
        pattern |= from_places(
            [cell for cell, own in zip(cells, states, strict=False) if own == state], state
        )
    return pattern
