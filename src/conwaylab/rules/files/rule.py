"""RuleTable, the rule that a `.rule` file describes.

The file's *program* is its `@TABLE` section (a list of transitions) or its `@TREE` section (a
decision tree). Either gives a cell's next state from its own state and its neighbours'.
"""

from dataclasses import dataclass, field
from functools import lru_cache

from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import NeighbourStates, Rule, StateStyle
from conwaylab.core.rule_forms import DecisionTree, Logic, Lookup
from conwaylab.files.lines import parse_error
from conwaylab.rules.files import built_in, styles
from conwaylab.rules.files.sections import Line, Sections, split_sections
from conwaylab.rules.files.symmetries import INPUTS, declared_transforms
from conwaylab.rules.files.tables import TransitionTable, read_table
from conwaylab.rules.files.trees import read_tree
from conwaylab.rules.table import tabulate

_BACKGROUND = 48, 48, 48  # This is Golly's background, which a file's colours were chosen against.
_DEFAULT_GRADIENT = (220, 40, 30), (240, 190, 0)  # It runs from red to yellow.


@dataclass(frozen=True)
class RuleTable(Rule):
    """A RuleTable is a rule from a `.rule` file, whether that has a table or a tree.

    `text` is the file's program, state names and colours, in a standard form without comments.
    Everything else is parsed from it on demand, so the rule can be pickled and sent without its
    file.
    """

    text: str = field(repr=False)

    # Users' checkpoints hold a hash of this text, so it must never change.
    fingerprint_family = "<class 'conwaylab.rules.files.rule.FileRule'>"

    @cached_property
    def _sections(self) -> Sections:
        return split_sections(self.text.encode())

    @cached_property
    def _program(self) -> TransitionTable | DecisionTree:
        return _read_program(tuple(program_section(self._sections)))

    @property
    def lookup(self) -> Lookup:
        program = self._program
        return program.transitions if isinstance(program, TransitionTable) else program

    @cached_property
    def logic(self) -> Logic | None:
        if self.states > 2:
            return None
        return Logic(((tabulate(lambda nearby: self.fate(nearby, 0)),),))

    @cached_property
    def definition(self) -> str:
        is_built_in = self.name in built_in.TEXT_WRITERS and self == built_in_rule(self.name)
        return "" if is_built_in else f"@RULE {self.name}\n{self.text}"

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [offset for offset in self.lookup.inputs if any(offset)]

    @property
    def is_hexagonal(self) -> bool:
        return self.lookup.inputs == INPUTS["hexagonal"]

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        """Return the transforms that a table declares. A tree declares none but the identity."""
        if not isinstance(self._program, TransitionTable):
            return super().symmetries
        return declared_transforms(self._program.symmetry, self.lookup.inputs)

    @cached_property
    def colours(self) -> tuple[StateStyle, ...]:
        listed = styles.read_colours(self._sections.get("@COLORS", []), self.states)
        if not listed and self.states == 2:
            return super().colours
        colours = styles.gradient(*_DEFAULT_GRADIENT, self.states)
        if listed:
            colours |= {0: _BACKGROUND} | listed
        live = (StateStyle("live", colour=colours[state]) for state in range(1, self.states))
        return StateStyle("dead", colour=colours.get(0)), *live

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        names = styles.read_names(self._sections.get("@NAMES", []), self.states)
        return tuple(names.get(state, "") for state in range(self.states))

    def fate(self, nearby: NeighbourStates, generation: int) -> int:
        return self.lookup.fate([nearby(*offset) for offset in self.lookup.inputs])

    def explain(self, nearby: NeighbourStates, generation: int) -> str:
        name = self.describe_state(nearby(0, 0))
        next_name = self.describe_state(self.fate(nearby, generation))
        outcome = "stays as it is" if next_name == name else f"goes to {next_name}"
        clockwise = (offset for offset in INPUTS["Moore"] if offset in self.offsets)
        neighbours = ", ".join(str(nearby(*offset)) for offset in clockwise)
        reason = "by the rule's tree"
        if isinstance(self._program, TransitionTable):
            line = self._program.matching_line([nearby(*offset) for offset in self.lookup.inputs])
            reason = f"by the transition {line[:80]}" if line else "since no transition matches"
        return f"In {name} with neighbours {neighbours}: it {outcome}, {reason}."


def program_section(sections: Sections) -> list[Line]:
    """Return the lines of `@TABLE` or `@TREE`, whichever comes first, or [] if there is neither."""
    return next((lines for name, lines in sections.items() if name in ("@TABLE", "@TREE")), [])


@lru_cache(maxsize=8)
def _read_program(lines: tuple[Line, ...]) -> TransitionTable | DecisionTree:
    """Parse a program. It is cached because each batch sent to a worker has a copy of its rule."""
    _, heading = lines[0]
    return read_tree(lines) if heading.upper().startswith("@TREE") else read_table(lines)


def parse_rule_table(name: str, sections: Sections) -> RuleTable:
    """Check a file's sections and return its rule. Errors use the line numbers in `sections`."""
    if not (lines := program_section(sections)):
        raise LifeError("it has no @TABLE or @TREE")
    # The cache is bypassed, because the limits on a table's size must be checked afresh.
    program = _read_program.__wrapped__(tuple(lines))
    if isinstance(program, TransitionTable):
        heading, states = "@TABLE", program.transitions.masks.shape[1]
    else:
        heading, states = "@TREE", program.nodes.shape[1]
    parts = [heading, *(line for _, line in lines[1:])]
    if names := styles.read_names(sections.get("@NAMES", []), states):
        parts += ["@NAMES", *(f"{state} {label}" for state, label in names.items())]
    if colours := styles.read_colours(sections.get("@COLORS", []), states):
        parts += ["@COLORS", *(f"{state} {r} {g} {b}" for state, (r, g, b) in colours.items())]
    rule = RuleTable(name, states, "".join(line + "\n" for line in parts))
    vars(rule)["_program"] = program  # Filling the cached property saves a second parse.
    if born := rule.fate(lambda dx, dy: 0, 0):
        raise parse_error(lines[0][0], f"empty space must stay empty, but goes to state {born}")
    return rule


@lru_cache
def built_in_rule(name: str) -> RuleTable:
    """Return the rule that `built_in` has under exactly this name."""
    return parse_rule_table(name, split_sections(built_in.TEXT_WRITERS[name]().encode()))


FileRule = RuleTable  # Pickles from release 0.1 name the class this way.
