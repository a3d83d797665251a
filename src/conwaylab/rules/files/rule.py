"""A rule from a `.rule` file."""

from dataclasses import dataclass, field
from functools import lru_cache

from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError
from conwaylab.core.lattice import SQUARE
from conwaylab.core.lines import fault
from conwaylab.core.rule import Nearby, Rule, Shade
from conwaylab.core.rule_forms import Logic, Lookup, Tree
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
from conwaylab.rules.files.tables import Table, read_table
from conwaylab.rules.files.trees import read_tree
from conwaylab.rules.table import table_of

_BACKGROUND = 48, 48, 48  # Golly's, which a file's own colours were chosen against
_RED, _YELLOW = (220, 40, 30), (240, 190, 0)


@dataclass(frozen=True)
class FileRule(Rule):
    """`text` is the file's table or tree, its names and its colours, without any remarks."""

    text: str = field(repr=False)

    @cached_property
    def _sections(self) -> Sections:
        return split_sections(self.text.encode())

    @cached_property
    def _program(self) -> Table | Tree:
        return _read_program(tuple(program_of(self._sections)))

    @property
    def lookup(self) -> Lookup:
        return self._program.transitions if isinstance(self._program, Table) else self._program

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
        if not isinstance(self._program, Table):
            return super().symmetries
        inputs, declared = self.lookup.inputs, self._program.symmetry
        return tuple(
            name
            for name, turn in SQUARE.items()
            if allows(declared, inputs, [turn.cell(*offset) for offset in inputs])
        )

    @cached_property
    def colours(self) -> tuple[Shade, ...]:
        own = read_colours(self._sections.get("@COLORS", []), self.states)
        if not own and self.states == 2:
            return super().colours
        colours = gradient(_RED, _YELLOW, self.states) | ({0: _BACKGROUND} if own else {}) | own
        live = (Shade("live", colour=colours[state]) for state in range(1, self.states))
        return Shade("dead", colour=colours.get(0)), *live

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
        if isinstance(program, Table):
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


def _read_lines(lines: list[Line]) -> Table | Tree:
    return (read_tree if lines[0][1].upper().startswith("@TREE") else read_table)(lines)


@lru_cache(maxsize=8)
def _read_program(lines: tuple[Line, ...]) -> Table | Tree:
    """Each batch that a worker is sent has a new copy of its rule."""
    return _read_lines(list(lines))


def file_rule(name: str, sections: Sections) -> FileRule:
    """Errors give the line as `sections` number it."""
    if not (lines := program_of(sections)):
        raise LifeError("it has no @TABLE or @TREE")
    program = _read_lines(lines)
    states = (program.transitions.masks if isinstance(program, Table) else program.nodes).shape[1]
    names = read_names(sections.get("@NAMES", []), states).items()
    colours = read_colours(sections.get("@COLORS", []), states).items()
    parts = [
        "@TABLE" if isinstance(program, Table) else "@TREE",
        *(line for _, line in lines[1:]),
        *["@NAMES"] * bool(names),
        *(f"{state} {called}" for state, called in names),
        *["@COLORS"] * bool(colours),
        *("{} {} {} {}".format(state, *colour) for state, colour in colours),
    ]
    rule = FileRule(name, states, "".join(line + "\n" for line in parts))
    vars(rule)["_program"] = program
    if born := rule.fate(lambda dx, dy: 0, 0):
        raise fault(lines[0][0], f"empty space must stay empty, but goes to state {born}")
    return rule


@lru_cache
def built_in_rule(name: str) -> FileRule:
    return file_rule(name, split_sections(built_in.NAMES[name]().encode()))
