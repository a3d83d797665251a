"""MCell's games that list the next state for every state of a cell, which become rule tables.

Each parser takes a rule's text in upper case without spaces.
"""

import re
import zlib
from itertools import product

from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.rules.files.rule import parse_rule_table
from conwaylab.rules.files.sections import split_sections
from conwaylab.rules.files.symmetries import INPUTS
from conwaylab.rules.files.tables import read_table
from conwaylab.rules.mcell.binary import rule_for_table
from conwaylab.rules.table import tabulate

_ROW_LENGTH = 10


def parse_rules_table(text: str) -> Rule:
    """Parse a rule like `1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1`, which is Life.

    The first three numbers are the neighbourhood (1 is Moore's and 2 von Neumann's), whether a cell
    counts itself, and whether every odd state counts or only state 1. Then each state has a row of
    its next states for the counts from 0 to 9. Zeros at the end are left out.
    """
    if not re.fullmatch(r"[12],[01],[01](?:,[0-9]{1,3})+", text):
        raise LifeError("write it as a list of numbers, like 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1")
    shape, counts_itself, counts_odd_states, *entries = map(int, text.split(","))
    states = max((len(entries) - 1) // _ROW_LENGTH, *entries, 1) + 1
    if states > 256:
        raise LifeError("the number of states must be from 2 to 256")
    entries += [0] * (states * _ROW_LENGTH - len(entries))
    neighbourhood = "Moore" if shape == 1 else "vonNeumann"
    neighbours = len(INPUTS[neighbourhood]) - 1
    counted = set(range(1, states, 2)) if counts_odd_states else {1}
    lines: list[str] = []
    for name, members in ("on", counted), ("off", set(range(states)) - counted):
        values = ",".join(map(str, sorted(members)))
        lines += (f"var {name}{index}={{{values}}}" for index in range(neighbours))
    for state, count in product(range(states), range(neighbours + 1)):
        total = count + 1 if counts_itself and state in counted else count
        if (next_state := entries[state * _ROW_LENGTH + total]) != state:
            names = (f"on{i}" if i < count else f"off{i}" for i in range(neighbours))
            lines.append(f"{state},{','.join(names)},{next_state}")
    return _build_rule(states, neighbourhood, "permute", lines)


def parse_neumann_binary(text: str) -> Rule:
    """Parse a rule that is the number of states, and then a digit for each arrangement.

    An arrangement is the cell and its neighbours to the north, east, south and west. The last of
    those changes fastest.
    """
    if not re.fullmatch("[2-4][0-3]+", text) or len(text) - 1 != int(text[0]) ** 5:
        raise LifeError("write it as 2, 3 or 4 states and then 32, 243 or 1,024 next states")
    states = int(text[0])
    if int(max(text[1:])) >= states:
        raise LifeError(f"a state is from 0 to {states - 1}")
    arrangements = map("".join, product("0123"[:states], repeat=5))
    lines = [cells + result for cells, result in zip(arrangements, text[1:], strict=True)]
    return _build_rule(states, "vonNeumann", "none", lines)


def _build_rule(states: int, neighbourhood: str, symmetry: str, lines: list[str]) -> Rule:
    """Return the rule for the lines of a `@TABLE`. With over two states, a checksum names it."""
    settings = f"n_states:{states}", f"neighborhood:{neighbourhood}", f"symmetries:{symmetry}"
    text = "\n".join(["@TABLE", *settings, *lines]).encode()
    section = split_sections(text)["@TABLE"]
    transitions = read_table(section).transitions
    if states == 2:
        inputs = INPUTS[neighbourhood]
        return rule_for_table(
            tabulate(lambda nearby: transitions.fate([nearby(*offset) for offset in inputs]))
        )
    if transitions.fate([0] * len(transitions.inputs)):
        raise LifeError("with more than two states, empty space must stay empty")
    return parse_rule_table(f"MCell-{zlib.crc32(text):08x}", {"@TABLE": section})
