"""Small questions about cells that every front end asks."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import NEIGHBOURS
from conwaylab.world.world import World, setup_of

_LONGEST_LINE = 100_000


def line(start: tuple[int, int], end: tuple[int, int]) -> list[tuple[int, int]]:
    """The cells from one to another, with no gaps."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy), 1)
    if steps > _LONGEST_LINE:
        raise LifeError(f"a line can be at most {_LONGEST_LINE:,} cells long")
    return [
        (
            start[0] + (2 * dx * n + steps) // (2 * steps),
            start[1] + (2 * dy * n + steps) // (2 * steps),
        )
        for n in range(steps + 1)
    ]


def span(corner: tuple[int, int], opposite: tuple[int, int]) -> Rect:
    """The rectangle that has these cells at opposite corners."""
    return Rect(*corner, 1, 1).union(Rect(*opposite, 1, 1))


def on_board(area: Rect, board: Board | None) -> Rect | None:
    """The part of an area that lies on the board."""
    if not board:
        return area
    x, width = (0, board.width) if board.width else (area.x, area.width)
    y, height = (0, board.height) if board.height else (area.y, area.height)
    return area.overlap(Rect(x, y, width, height))


def explain(world: World, x: int, y: int) -> str:
    """A cell's neighbour count and why it will live or die, or "" off the board."""
    rule, board = setup_of(world).rule, setup_of(world).board
    if not on_board(Rect(x, y, 1, 1), board):
        return ""
    state = world[x, y]
    if state > 1:
        fate = "is dead next" if state + 1 == rule.states else f"moves on to state {state + 1}"
        return f"Dying (state {state}): it {fate}, whatever its neighbours."
    neighbourhood = state << 4
    for dx, dy in rule.offsets:
        place = board.wrap(x + dx, y + dy) if board else (x + dx, y + dy)
        if place and world[place] == 1:
            neighbourhood |= 256 >> 3 * (dy + 1) + dx + 1
    count = neighbourhood.bit_count() - state
    table = rule.phases[world.generation % len(rule.phases)]
    fate = (("stays dead", "is born"), ("dies", "survives"))[state][table[neighbourhood]]
    opening = f"{'Alive' if state else 'Dead'} with {count} neighbour{'s' * (count != 1)}"
    return f"{opening}: it {fate}, {_reason(table, NEIGHBOURS[rule.neighbourhood], state, count)}."


def _reason(table: bytes, mask: int, state: int, count: int) -> str:
    outcomes = {(n.bit_count(), table[n | state << 4]) for n in range(512) if n & mask == n}
    if {(count, 0), (count, 1)} <= outcomes:
        return "because of how they are arranged"
    event = "survival" if state else "birth"
    counts = [str(number) for number, lives in sorted(outcomes) if lives]
    if not counts:
        return f"since this rule has no {event}"
    return f"since {event} takes {' or '.join(filter(None, (', '.join(counts[:-1]), counts[-1])))}"
