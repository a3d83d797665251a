"""The `@TREE` section: a header, and then one node a line with its depth and its choices."""

import re
from collections.abc import Sequence

import numpy as np

from conwaylab.core.errors import quoted
from conwaylab.core.rule_forms import DecisionTree
from conwaylab.files.lines import parse_error
from conwaylab.rules.files.sections import Line

_SIDES = (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)
_INPUTS = {4: _SIDES, 8: ((-1, -1), (1, -1), (-1, 1), (1, 1), *_SIDES)}
_SETTINGS = "num_states", "num_neighbors", "num_nodes"
_NUMBERS = re.compile(r"[0-9]{1,9}+(?: ++[0-9]{1,9}+)*+")


def read_tree(section: Sequence[Line]) -> DecisionTree:
    (heading, _), *lines = section
    settings: dict[str, int] = {}
    while lines and (setting := re.fullmatch(r"(\w+) *= *([0-9]{1,9})", lines[0][1])):
        _check_setting(lines.pop(0)[0], setting[1].lower(), int(setting[2]), settings)
    if missing := [name for name in _SETTINGS if name not in settings]:
        raise parse_error(
            lines[0][0] if lines else heading, f"the tree must first give {missing[0]}"
        )
    states, neighbours, count = (settings[name] for name in _SETTINGS)
    for number, line in lines:
        if not _NUMBERS.fullmatch(line) or len(line.split()) != states + 1:
            raise parse_error(number, f"a node is a depth and {states} numbers, not {quoted(line)}")
    last = lines[-1][0] if lines else heading
    if len(lines) != count or not count:
        raise parse_error(last, f"the tree has {len(lines):,} nodes, but num_nodes is {count:,}")
    rows = np.fromstring(" ".join(line for _, line in lines), np.uint32, sep=" ").reshape(count, -1)
    depths, nodes = rows[:, :1].astype(np.int64), rows[:, 1:]
    for is_wrong, cause in (
        ((depths < 1) | (depths > neighbours + 1), f"a depth is from 1 to {neighbours + 1}"),
        ((depths == 1) & (nodes >= states), f"a state is from 0 to {states - 1}"),
        (
            (depths > 1) & (nodes >= np.arange(count)[:, None]),
            "a node is used before it is defined",
        ),
        (
            (depths > 1) & (depths[:, 0].take(nodes, mode="clip") != depths - 1),
            "a node must choose among those of the depth below",
        ),
    ):
        if is_wrong.any():
            raise parse_error(lines[is_wrong.any(axis=1).argmax()][0], cause)
    if depths[-1, 0] != neighbours + 1:
        raise parse_error(last, f"the last node is the root, and must have depth {neighbours + 1}")
    return DecisionTree(_INPUTS[neighbours], nodes)


def _check_setting(line: int, name: str, value: int, settings: dict[str, int]) -> None:
    if name not in _SETTINGS or name in settings:
        raise parse_error(
            line, f"a tree gives each of {', '.join(_SETTINGS)} once, not {quoted(name)}"
        )
    if name == "num_states" and not 2 <= value <= 256:
        raise parse_error(line, "num_states must be from 2 to 256")
    if name == "num_neighbors" and value not in _INPUTS:
        raise parse_error(line, "num_neighbors must be 4 or 8")
    settings[name] = value
