"""The rows that the kernel and its loops list, checked against the definition by brute force."""

import random
from functools import cache
from itertools import product

import pytest

from conwaylab.compiler.records import U16, zeros
from conwaylab.core.operations.transforms import Transform
from conwaylab.spaceships.layout import LISTED_ROWS, Scratch
from conwaylab.spaceships.plan import make_plan
from conwaylab.spaceships.row_loops import list_rows_from
from conwaylab.spaceships.strip import Strip
from tests.compiler.checked_loops import check_loops
from tests.spaceships.ships import RandomRule
from tests.support import oracle
from tests.support.rule_cases import table_of

AXES = {"C1": [0, 0], "D2_+1": [2, 1], "D2_+2": [1, 0], "gutter": [0, None]}


def row_stepper(fate, columns, symmetry):
    """Return a function from three rows to the middle one's next, or None if that spreads."""

    def cells(row):
        inside = [row >> x & 1 for x in range(columns)] + [0, 0]
        left = [0 if x is None or symmetry == "C1" else inside[x] for x in AXES[symmetry]]
        return left + inside

    @cache
    def step(*rows):
        wide = list(map(cells, rows))
        fates = [fate([c for row in wide for c in row[x : x + 3]]) for x in range(columns + 2)]
        if fates[-1] or (fates[0] and symmetry in ("C1", "gutter")):
            return None
        return sum(alive << x for x, alive in enumerate(fates[1:-1]))

    return step


def by_definition(step, columns, rows):
    """Return the next rows of a ship of period 5 that rises one row, with the lookahead."""

    @cache
    def under(upper, middle, result):
        return [row for row in range(1 << columns) if step(upper, middle, row) == result]

    return [
        new
        for new in under(rows[-10], rows[-5], rows[-4])
        if any(
            under(rows[-2], g, p)
            for p, g in product(under(rows[-6], rows[-1], new), under(rows[-7], rows[-2], rows[-1]))
        )
    ]


def listed(plan, scratch, rows):
    sequence, result, found = zeros(U16, len(rows)), scratch.listed[0], []
    sequence.array[:] = rows
    while not found or result.count > LISTED_ROWS:
        list_rows_from(plan, scratch, sequence, len(rows), found[-1] + 1 if found else 0, result)
        found += result.rows.array[: result.count].tolist()
        if not result.count:
            break
    return found


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", AXES)
def test_the_listed_rows_are_those_that_survive_the_lookahead(symmetry, each_cpu, monkeypatch):
    check_loops(monkeypatch)
    rng = random.Random(2)
    longest = 0
    for columns in (1, 2, 3, 5, 6, 7):
        # Life's many first rows make sure that some list comes in several parts.
        fate = oracle.LIFE if columns == 7 else RandomRule(rng, is_mirrored=symmetry != "C1")
        strip = Strip(table_of(fate).tobytes(), 5, 0, 1, columns, symmetry, Transform(), None)
        plan, scratch, step = make_plan(strip), Scratch.new(), row_stepper(fate, columns, symmetry)
        rows = [0] * 10
        for _ in range(10):  # This is a random walk, which backs up from a dead end.
            expected = by_definition(step, columns, rows)
            assert listed(plan, scratch, rows) == expected
            rows = [*rows, rng.choice(expected)] if expected else rows[: max(len(rows) - 4, 10)]
            longest = max(longest, len(expected))
    assert longest > LISTED_ROWS
