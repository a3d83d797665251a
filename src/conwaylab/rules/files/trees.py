"""Parsing the `@TREE` section of a `.rule` file, which gives the rule as a decision tree.

Three settings, such as `num_states=2`, are followed by one line for each node. A node is its depth
and then one choice for each state of the cell that it reads. At depth 1 a choice is the next state,
and higher up it is the index of an earlier node, one level down. The last node is the root.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.errors import quoted
from conwaylab.core.rule_forms import DecisionTree
from conwaylab.files.lines import parse_error
from conwaylab.rules.files.sections import Line

# The tree reads cells in Golly's order: any corners, then N, W, E and S, and last the cell itself.
_SIDES = (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)
_INPUTS = {4: _SIDES, 8: ((-1, -1), (1, -1), (-1, 1), (1, 1), *_SIDES)}
_SETTINGS = "num_states", "num_neighbors", "num_nodes"
_NUMBERS = re.compile(r"[0-9]{1,9}+(?: ++[0-9]{1,9}+)*+")


def read_tree(section: Sequence[Line]) -> DecisionTree:
    """Parse and check a `@TREE` section, whose first line is its heading."""
    (heading_line, _), *lines = section
    settings: dict[str, int] = {}
    while lines and (setting := re.fullmatch(r"(\w+) *= *([0-9]{1,9})", lines[0][1])):
        number, _ = lines.pop(0)
        _add_setting(number, setting[1].lower(), int(setting[2]), settings)
    if missing := [name for name in _SETTINGS if name not in settings]:
        number = lines[0][0] if lines else heading_line
        raise parse_error(number, f"the tree must first give {missing[0]}")
    states, neighbours, count = (settings[name] for name in _SETTINGS)
    for number, line in lines:
        if not _NUMBERS.fullmatch(line) or len(line.split()) != states + 1:
            raise parse_error(number, f"a node is a depth and {states} numbers, not {quoted(line)}")
    end, _ = section[-1] if lines else section[0]  # Errors about the whole tree name this line.
    if len(lines) != count or not count:
        raise parse_error(end, f"the tree has {len(lines):,} nodes, but num_nodes is {count:,}")
    rows = np.fromstring(" ".join(line for _, line in lines), np.uint32, sep=" ").reshape(count, -1)
    depths = rows[:, :1].astype(np.int64)
    nodes = rows[:, 1:]

    def reject(is_wrong: NDArray[np.bool_], cause: str) -> None:
        """Raise an error for the first node whose row of `is_wrong` has a true value, if any."""
        if is_wrong.any():
            raise parse_error(lines[is_wrong.any(axis=1).argmax()][0], cause)

    reject((depths < 1) | (depths > neighbours + 1), f"a depth is from 1 to {neighbours + 1}")
    reject((depths == 1) & (nodes >= states), f"a state is from 0 to {states - 1}")
    is_inner = depths > 1
    reject(is_inner & (nodes >= np.arange(count)[:, None]), "a node is used before it is defined")
    skips_a_level = depths[:, 0].take(nodes, mode="clip") != depths - 1
    reject(is_inner & skips_a_level, "a node must choose among those of the depth below")
    if depths[-1, 0] != neighbours + 1:
        raise parse_error(end, f"the last node is the root, and must have depth {neighbours + 1}")
    return DecisionTree(_INPUTS[neighbours], nodes)


def _add_setting(line: int, name: str, value: int, settings: dict[str, int]) -> None:
    """Check a setting, and add it to `settings`."""
    if name not in _SETTINGS or name in settings:
        names = ", ".join(_SETTINGS)
        raise parse_error(line, f"a tree gives each of {names} once, not {quoted(name)}")
    if name == "num_states" and not 2 <= value <= 256:
        raise parse_error(line, "num_states must be from 2 to 256")
    if name == "num_neighbors" and value not in _INPUTS:
        raise parse_error(line, "num_neighbors must be 4 or 8")
    settings[name] = value
