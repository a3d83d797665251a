"""Straight lines of cells."""

from conwaylab.core.errors import LifeError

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
