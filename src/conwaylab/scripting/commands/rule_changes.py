"""Changing a layer's rule, board or algorithm, with the effects on its cells that Golly has."""

from conwaylab.core.board import Board, board_extent, golly_corner
from conwaylab.core.document import Document
from conwaylab.core.errors import RuleTableNotFound
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.registry import parse_board_suffix, parse_rule
from conwaylab.scripting.algorithms import Algorithm, algorithm_for
from conwaylab.scripting.pasting import limit_states
from conwaylab.scripting.workspace import Workspace


def change_rule(workspace: Workspace, text: str) -> None:
    """Change to the rule and the board that a text names."""
    name, _, suffix = text.partition(":")
    try:
        rule = parse_rule(name or "B3/S23")
    except RuleTableNotFound:
        # A table that came inside a pattern's file is in no folder.
        if not (known := workspace.hints.known_rule(name)):
            raise
        rule = known
    use_rule(workspace, rule, parse_board_suffix(suffix))


def change_algorithm(workspace: Workspace, algorithm: Algorithm) -> None:
    """Change to an algorithm, and to its default rule if it does not run the current one."""
    universe = workspace.universe
    if algorithm is not workspace.contents.algorithm:
        if not algorithm.runs(universe.rule):
            use_rule(workspace, parse_rule(algorithm.default_rule), universe.board)
        workspace.contents.use_algorithm(algorithm)


def use_rule(workspace: Workspace, rule: Rule, board: Board | None) -> None:
    """Change the rule and the board. Cells keep their states and positions where they can."""
    contents, universe = workspace.contents, workspace.universe
    if (rule, board) != (universe.rule, universe.board):
        workspace.remember_rule(universe.rule)
        left, top = golly_corner(board)
        before = shift_by(universe.pattern, -left, -top)
        on_board = before.crop(board_extent(before.bounds, board)) if before.bounds else before
        cells = limit_states(on_board, rule.states)
        universe.load(Document(cells, rule, board, universe.generation))
        contents.selection = universe.clip(contents.selection) if contents.selection else None
        if lost := before.population - on_board.population:
            workspace.host.show_error(f"Dropped {pluralize(lost, 'cell')} outside the new board.")
        if cells is not on_board:
            workspace.host.show_status(f"Lowered the states that {rule} lacks.")
    contents.colours = {}
    if (algorithm := algorithm_for(rule, contents.algorithm)) is not contents.algorithm:
        contents.use_algorithm(algorithm)
