"""A rule from a `.rule` file."""

from dataclasses import dataclass, field
from functools import lru_cache

from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.transforms import SQUARE
from conwaylab.core.rule import Nearby, Rule, StateStyle
from conwaylab.core.rule_forms import DecisionTree, Logic, Lookup
from conwaylab.files.lines import parse_error
from conwaylab.rules.files import built_in
from conwaylab.rules.files.sections import (
    Line,
    Sections,
    gradient,
    read_colours,
    read_names,
    split_sections,
)
from conwaylab.rules.files.symmetries import INPUTS, allows
from conwaylab.rules.files.tables import TransitionTable, read_table
from conwaylab.rules.files.trees import read_tree
from conwaylab.rules.table import table_of

_BACKGROUND = 48, 48, 48  # Golly's, which a file's own colours were chosen against
_RED, _YELLOW = (220, 40, 30), (240, 190, 0)


@dataclass(frozen=True)
class RuleTable(Rule):
    """`text` is the file's table or tree, its names and its colours, without any remarks."""

    text: str = field(repr=False)

    # Users' checkpoints hold a hash of this text, so it must never change.
    fingerprint_family = "<class 'conwaylab.rules.files.rule.FileRule'>"

    @cached_property
    def _sections(self) -> Sections:
        return split_sections(self.text.encode())

    @cached_property
    def _program(self) -> TransitionTable | DecisionTree:
        return _read_program(tuple(program_of(self._sections)))

    @property
    def lookup(self) -> Lookup:
        return (
            self._program.transitions
            if isinstance(self._program, TransitionTable)
            else self._program
        )

    @cached_property
    def logic(self) -> Logic | None:
        if self.states > 2:
            return None
        return Logic(((table_of(lambda nearby: self.fate(nearby, 0)),),))

    @cached_property
    def definition(self) -> str:
        is_built_in = self.name in built_in.NAMES and self == built_in_rule(self.name)
        return "" if is_built_in else f"@RULE {self.name}\n{self.text}"

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [offset for offset in self.lookup.inputs if any(offset)]

    @property
    def is_hexagonal(self) -> bool:
        return self.lookup.inputs == INPUTS["hexagonal"]

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        """Those that a table declares. A tree declares none."""
        if not isinstance(self._program, TransitionTable):
            return super().symmetries
        inputs, declared = self.lookup.inputs, self._program.symmetry
        return tuple(
            name
            for name, turn in SQUARE.items()
            if allows(declared, inputs, [turn.cell(*offset) for offset in inputs])
        )

    @cached_property
    def colours(self) -> tuple[StateStyle, ...]:
        own = read_colours(self._sections.get("@COLORS", []), self.states)
        if not own and self.states == 2:
            return super().colours
        colours = gradient(_RED, _YELLOW, self.states) | ({0: _BACKGROUND} if own else {}) | own
        live = (StateStyle("live", colour=colours[state]) for state in range(1, self.states))
        return StateStyle("dead", colour=colours.get(0)), *live

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        names = read_names(self._sections.get("@NAMES", []), self.states)
        return tuple(names.get(state, "") for state in range(self.states))

    def fate(self, nearby: Nearby, generation: int) -> int:
        return self.lookup.fate([nearby(*offset) for offset in self.lookup.inputs])

    def explain(self, nearby: Nearby, generation: int) -> str:
        state, fate, program = nearby(0, 0), self.fate(nearby, generation), self._program
        around = ", ".join(str(nearby(*offset)) for offset in _clockwise(self.offsets))
        outcome = "stays as it is" if fate == state else f"goes to {self.called(fate)}"
        reason = "by the rule's tree"
        if isinstance(program, TransitionTable):
            match = program.transitions.first_match([nearby(*at) for at in self.lookup.inputs])
            reason = "since no transition matches"
            if match is not None:
                line = program.lines[program.ends.searchsorted(match, "right")]
                reason = f"by the transition {line[:80]}"
        return f"In {self.called(state)} with neighbours {around}: it {outcome}, {reason}."


def _clockwise(offsets: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [offset for offset in INPUTS["Moore"] if offset in offsets]


def program_of(sections: Sections) -> list[Line]:
    """The table or the tree, whichever comes first, or else nothing."""
    return next((lines for name, lines in sections.items() if name in ("@TABLE", "@TREE")), [])


def _read_lines(lines: list[Line]) -> TransitionTable | DecisionTree:
    return (read_tree if lines[0][1].upper().startswith("@TREE") else read_table)(lines)


@lru_cache(maxsize=8)
def _read_program(lines: tuple[Line, ...]) -> TransitionTable | DecisionTree:
    """Each batch that a worker is sent has a new copy of its rule."""
    return _read_lines(list(lines))


def parse_rule_table(name: str, sections: Sections) -> RuleTable:
    """Errors give the line as `sections` number it."""
    if not (lines := program_of(sections)):
        raise LifeError("it has no @TABLE or @TREE")
    program = _read_lines(lines)
    states = (
        program.transitions.masks if isinstance(program, TransitionTable) else program.nodes
    ).shape[1]
    names = read_names(sections.get("@NAMES", []), states).items()
    colours = read_colours(sections.get("@COLORS", []), states).items()
    parts = [
        "@TABLE" if isinstance(program, TransitionTable) else "@TREE",
        *(line for _, line in lines[1:]),
        *["@NAMES"] * bool(names),
        *(f"{state} {called}" for state, called in names),
        *["@COLORS"] * bool(colours),
        *("{} {} {} {}".format(state, *colour) for state, colour in colours),
    ]
    rule = RuleTable(name, states, "".join(line + "\n" for line in parts))
    vars(rule)["_program"] = program
    if born := rule.fate(lambda dx, dy: 0, 0):
        raise parse_error(lines[0][0], f"empty space must stay empty, but goes to state {born}")
    return rule


@lru_cache
def built_in_rule(name: str) -> RuleTable:
    return parse_rule_table(name, split_sections(built_in.NAMES[name]().encode()))


FileRule = RuleTable  # Pickles from release 0.1 name the class this way.
