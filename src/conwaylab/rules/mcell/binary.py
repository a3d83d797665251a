"""MCell's games in which a cell is born or survives, and may otherwise age as in Generations.

Each parser takes a rule's text in upper case without spaces.
"""

import re
from collections.abc import Sequence

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import NeighbourStates, Rule
from conwaylab.rules.files.symmetries import INPUTS
from conwaylab.rules.hensel import BIT_AT
from conwaylab.rules.life_like import spell_table
from conwaylab.rules.registry import parse_rule
from conwaylab.rules.table import tabulate

_POSITIONS = "NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"  # These are in reading order.
_LIST = "([0-9]{1,4}(?:;[0-9]{1,4})*|)"
_RUNS = "((?:[0-9]{0,3}[AB])*)"


def rule_for_table(table: bytes, states: int = 2) -> Rule:
    """Return the rule with this table of 512 entries. With more than two states, its cells age."""
    spelling = spell_table(table)
    return parse_rule(f"{spelling}/{states}" if states > 2 else spelling)


def parse_vote(text: str) -> Rule:
    """Parse a rule like `46789`, which lists the totals of all nine cells that give a live cell."""
    if not re.fullmatch("[0-9]+", text):
        raise LifeError("write it as a list of totals, like 46789")
    return rule_for_table(bytes(str(cells.bit_count()) in text for cells in range(512)))


def parse_weighted_life(text: str) -> Rule:
    """Parse a rule like `NW5,NN1,NE5,WW1,ME0,EE1,SW5,SS1,SE5,HI0,RS2,RS7,RB7`.

    It has a weight for each of the nine cells, the number of states (HI), and the sums that give
    survival (RS) and birth (RB). As in MCell, a negative sum counts as 0.
    """
    settings: dict[str, int] = {}
    sums: dict[str, set[int]] = {"RS": set(), "RB": set()}
    for part in text.split(","):
        match = re.fullmatch(rf"({'|'.join(_POSITIONS)}|(?:HI|RS|RB)(?!-))(-?[0-9]{{1,4}})", part)
        if not match:
            raise LifeError(f"{quoted(part)} is not a part like NW5, HI0, RS2 or RB7")
        key, value = match[1], int(match[2])
        if key in sums:
            sums[key].add(value)
        elif settings.setdefault(key, value) != value:
            raise LifeError(f"it gives two values for {key}")
    # MCell's versions disagree about the weight of a cell that is left out.
    if missing := [position for position in _POSITIONS if position not in settings]:
        raise LifeError(f"it gives no weight for {missing[0]}")
    weights = dict(zip(BIT_AT, (settings[position] for position in _POSITIONS), strict=True))

    def lives(nearby: NeighbourStates) -> bool:
        total = sum(weight * nearby(*offset) for offset, weight in weights.items())
        return max(total, 0) in sums["RS" if nearby(0, 0) else "RB"]

    return rule_for_table(tabulate(lives), settings.get("HI", 0))


def parse_general_binary(text: str) -> Rule:
    """Parse a rule like `C0,NN,S3babbabbabba3b,B7ab3aba3b`, with its states and neighbourhood.

    S and B have a letter for each arrangement of the neighbours, which is `b` if the cell lives. An
    arrangement's number has a bit for each neighbour, clockwise from the lowest bit in the north.
    """
    if not (match := re.fullmatch(rf"C([0-9]{{1,3}}),N([MN]),S{_RUNS},B{_RUNS}", text)):
        raise LifeError("write it like C0,NN,S3babbabbabba3b,B7ab3aba3b")
    neighbours = INPUTS["Moore" if match[2] == "M" else "vonNeumann"][1:]
    survivals, births = (_expand_runs(runs, 1 << len(neighbours)) for runs in match.group(3, 4))

    def lives(nearby: NeighbourStates) -> bool:
        arrangement = sum(nearby(*offset) << bit for bit, offset in enumerate(neighbours))
        return (survivals if nearby(0, 0) else births)[arrangement] == "B"

    return rule_for_table(tabulate(lives), int(match[1]))


def _expand_runs(runs: str, length: int) -> str:
    """Return the letters of a text such as `3BA`, padded with A to `length`."""
    counted = [(int(count or 1), letter) for count, letter in re.findall("([0-9]*)(.)", runs)]
    if sum(count for count, _ in counted) > length:
        raise LifeError(f"S and B each have at most {length} letters in this neighbourhood")
    return "".join(letter * max(count, 1) for count, letter in counted).ljust(length, "A")


def parse_weighted_generations(text: str) -> Rule:
    """Parse a rule like `C4,SW0;2;0;1,PW1;1;1;1;1;1;1;1,RS6;7,RB4` as a weighted range rule.

    SW has a weight for each state, and PW for each neighbour in reading order. RS and RB are the
    sums that give survival and birth.
    """
    spelling = rf"(?:WEIGHTEDGEN,)?C([0-9]{{1,3}}),SW{_LIST},PW{_LIST},RS{_LIST},RB{_LIST}"
    if not (match := re.fullmatch(spelling, text)):
        raise LifeError("write it like C4,SW0;2;0;1,PW1;1;1;1;1;1;1;1,RS6;7,RB4")
    states = int(match[1])
    state_weights, weights, survivals, births = map(_numbers, match.groups()[1:])
    if len(state_weights) != states or states < 2 or max(state_weights) > 15:
        raise LifeError("SW needs a weight from 0 to 15 for each of two or more states")
    if len(weights) != 8 or max(weights) > 127:
        raise LifeError("PW needs eight weights from 0 to 127")
    width = 1 if max(weights) < 8 else 2  # The top bit of a range rule's weight is its sign.
    shape = f"W{_hexadecimal([*weights[:4], 0, *weights[4:]], width)},{_hexadecimal(state_weights)}"
    highest = sum(weights) * max(state_weights)
    survival, birth = (
        ",".join(str(total) for total in totals if total <= highest)
        for totals in (survivals, births)
    )
    return parse_rule(f"R1,C{states},S{survival},B{birth},N{shape}")


def _numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(";") if number]


def _hexadecimal(numbers: Sequence[int], width: int = 1) -> str:
    return "".join(f"{number:0{width}X}" for number in numbers)
