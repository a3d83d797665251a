"""The functions for stepping, the generation, the rule and the algorithm."""

import math
from itertools import count
from operator import index

from conwaylab.core import limits
from conwaylab.formats.output import rule_with_board
from conwaylab.scripting.algorithms import ALGORITHMS, algorithm_named
from conwaylab.scripting.commands.arguments import (
    as_index,
    as_string,
    clamp,
    parse_number,
    with_separators,
)
from conwaylab.scripting.commands.options import option_value
from conwaylab.scripting.commands.rule_changes import change_algorithm, change_rule
from conwaylab.scripting.workspace import Workspace

_MAX_BASE = 2_000_000_000
_MAX_RAISED_BASE = 10_000  # Golly raises no larger base to a power.
_MIN_EXPONENT = -4  # An exponent below 0 stands for a delay, of which Golly has four.


class ControlCommands:
    """ControlCommands has the functions that Golly's help lists under control."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def run(self, numgens: int) -> None:
        """Advance by some generations. An empty universe stays at its generation."""
        self._workspace.layer.run(index(numgens))

    def step(self) -> None:
        """Advance by the base raised to the exponent, or by 1 if the exponent is negative."""
        contents = self._workspace.contents
        self.run(contents.base ** max(contents.exponent, 0))

    def setstep(self, exp: int) -> None:
        """Set the exponent of the step, which is lowered if the step would be too large."""
        contents = self._workspace.contents
        contents.exponent = clamp(exp, _MIN_EXPONENT, _max_exponent(contents.base))

    def getstep(self) -> int:
        """Return the exponent of the step."""
        return self._workspace.contents.exponent

    def setbase(self, base: int) -> None:
        """Set the base of the step."""
        self._workspace.contents.base = clamp(base, 2, _MAX_BASE)
        self.setstep(self.getstep())

    def getbase(self) -> int:
        """Return the base of the step."""
        return self._workspace.contents.base

    def reset(self) -> None:
        """Go back to the starting generation, with the cells and the settings that it had."""
        self._workspace.layer.reset(bool(option_value(self._workspace, "restoreview")))

    def setgen(self, gen: str) -> None:
        """Renumber the current generation. A number with a sign is relative to the present one."""
        contents, universe = self._workspace.contents, self._workspace.universe
        generation = parse_number(gen, "the generation")
        if gen.startswith(("+", "-")):
            generation += universe.generation
        generation = max(generation, 0)
        if generation != universe.generation:
            universe.replace_cells(universe.pattern, generation)
            if contents.start and generation <= contents.start.document.generation:
                contents.start = None

    def getgen(self, sepchar: str | bytes = "\0") -> str:
        """Return the generation as a string, with any separator between its thousands."""
        return with_separators(self._workspace.universe.generation, sepchar)

    def getpop(self, sepchar: str | bytes = "\0") -> str:
        """Return the number of cells in any state but 0, written as `getgen` writes its number."""
        return with_separators(self._workspace.universe.population, sepchar)

    def empty(self) -> bool:
        """Return whether every cell is in state 0."""
        return not self._workspace.universe.population

    def numstates(self) -> int:
        """Return the number of states that the rule has."""
        return self._workspace.universe.rule.states

    def numalgos(self) -> int:
        """Return the number of Golly's algorithms."""
        return len(ALGORITHMS)

    def setalgo(self, string: str) -> None:
        """Change the algorithm, and change to its default rule if it cannot run the current one."""
        change_algorithm(self._workspace, algorithm_named(as_string(string)))

    def getalgo(self, index: int | None = None) -> str:
        """Return the name of the algorithm at an index, or of the current one."""
        if index is None:
            return self._workspace.contents.algorithm.name
        return ALGORITHMS[as_index(index, "an algorithm's index", len(ALGORITHMS))].name

    def setrule(self, string: str) -> None:
        """Change the rule and the board, as in "B3/S23:T30,20". An empty string means Life."""
        change_rule(self._workspace, as_string(string))

    def getrule(self) -> str:
        """Return the rule in its standard notation, with any board after a colon."""
        universe = self._workspace.universe
        return rule_with_board(universe.rule, universe.board)

    def getwidth(self) -> int:
        """Return the board's width, or 0 if that is infinite."""
        return board.width if (board := self._workspace.universe.board) else 0

    def getheight(self) -> int:
        """Return the board's height, or 0 if that is infinite."""
        return board.height if (board := self._workspace.universe.board) else 0


def _max_exponent(base: int) -> int:
    """Return the highest exponent for a base. In Golly, a step's odd factor must fit in 31 bits."""
    if base > _MAX_RAISED_BASE:
        return 1
    odd_factor = base // (base & -base)
    if odd_factor == 1:
        return int(limits.NUMBER_DIGITS / math.log10(base)) + 1
    return next(exponent for exponent in count(1) if odd_factor ** (exponent + 1) >= 1 << 31)
