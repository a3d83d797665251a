"""Working out the rule and the board for an array of some shape."""

from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import RuleLike, parse_board_suffix, parse_rule_and_board, split_board

# Each of these types holds every whole number from 0 to its key. Any other holds every state.
_TYPES_BY_MAX_STATE = {
    0: ("int1", "float8_e8m0fnu"),
    1: ("bool", "uint1", "int2"),
    3: ("uint2",),
    4: ("float4_e2m1fn",),
    7: ("int4", "float6_e2m3fn"),
    8: ("float6_e3m2fn", "float8_e5m2", "float8_e5m2fnuz"),
    15: ("uint4", "float8_e3m4"),
    16: ("float8_e4m3", "float8_e4m3b11fnuz", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m3fnu"),
    127: ("int8",),
}
_MAX_STATE_OF_TYPE = {name: state for state, names in _TYPES_BY_MAX_STATE.items() for name in names}


def board_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the part of an array's shape that is one board: the last two axes, or the only one."""
    if not shape:
        raise LifeError("expected an array of cells, not a single value")
    return shape[-2:]


def rule_for_array(given: RuleLike | None, shape: tuple[int, ...]) -> tuple[Rule, Board | None]:
    """Return a user's rule, and the board in its suffix, for an array with these last axes.

    On a single row, Wolfram's notation means the elementary rule, which changes the row itself.
    """
    if len(shape) == 1 or shape[-2] == 1:
        from conwaylab.rules.wolfram import parse_elementary

        name, suffix = split_board(str(given)) if isinstance(given, str | Rule) else ("", "")
        if elementary := parse_elementary(name.strip()):
            return elementary, parse_board_suffix(suffix)
    rule, board = parse_rule_and_board(LIFE if given is None else given)
    if len(shape) == 1:
        raise LifeError(
            f"an array with 1 axis needs an elementary rule such as rule='W30': "
            f"{rule} needs an array with 2 or more axes"
        )
    return rule, board


def board_for_array(shape: tuple[int, ...], rule_board: Board | None, edges: str | None) -> Board:
    """Return the board for an array. `edges` overrides any board in the rule's suffix."""
    height, width = (1, *shape)[-2:]
    if as_edges(edges) == "open":
        raise LifeError("an array has edges: for the open plane, use a Pattern or a World")
    if edges is not None or not rule_board:
        return make_board((max(width, 1), max(height, 1)), edges or "dead")
    if (rule_board.width, rule_board.height) != (width, height):
        expected = rule_board.describe()
        raise LifeError(f"the array is {width}x{height}, but the rule is for a {expected}")
    return rule_board


def require_wide_enough(type_name: str, rule: Rule) -> None:
    """Raise a LifeError unless an array of the named type can hold all of a rule's states."""
    if rule.states - 1 > _MAX_STATE_OF_TYPE.get(type_name, 255):
        raise LifeError(f"an array of {type_name} cannot hold the {rule.states} states of {rule}")
