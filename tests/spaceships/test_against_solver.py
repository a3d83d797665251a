"""On narrow widths under random rules, the search by rows agrees with the SAT solver.

Each rule is built round a random ship, since few rules have a narrow one by chance.
"""

import random
import sys
from contextlib import suppress

import pytest

import conwaylab as life
from conwaylab.solve import portfolio
from conwaylab.solve.discovery import Discovery
from conwaylab.solve.specification import Specification
from conwaylab.system.deadline import Deadline
from tests.spaceships.ships import (
    assert_is_answer,
    by_solver,
    has_symmetry,
    phases_of,
    planted_ship,
)
from tests.support.rule_cases import map_name

pytestmark = pytest.mark.filterwarnings("ignore:It is several objects")

LENGTH = 7
# These are the period and the movement, either along the strip or in both directions.
ALONG = [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (4, 1), (4, 2), (5, 2), (6, 2), (1, 0), (3, 0)]
SLANTED = [(1, 1, 0), (2, 1, 0), (2, 1, 1), (2, 2, 1), (3, 1, 1), (3, 2, 1), (4, 1, 1), (4, 2, 2)]
GLIDES = [(2, 0), (2, 2), (4, 0), (4, 2), (6, 2)]


def random_question(seed):
    """Return the period, movement, symmetry, rule and width of some ship in an upright strip."""
    rng = random.Random(seed)
    while True:
        symmetry = rng.choice(["C1", "C1", "C1", "D2_+1", "D2_+2", "gutter", "glide"])
        period, dy = rng.choice(GLIDES if symmetry == "glide" else ALONG)
        dx = 0
        if symmetry == "C1" and rng.random() < 0.7:
            period, dx, dy = rng.choice(SLANTED)
            dx, dy = (dx, dy) if rng.random() < 0.6 else (dy, dx)
        move = dx * rng.choice([1, -1]), dy * rng.choice([1, -1])
        if planted := planted_ship(rng, period, move, symmetry):
            return period, move, symmetry, *planted


def transposed(fate):
    return map_name(lambda nine: fate(nine[0::3] + nine[1::3] + nine[2::3]))


def solver_finds(width, period, move, symmetry, fate):
    """Return whether the solver finds a pattern. For two symmetries, its answers are filtered."""
    if symmetry.startswith("D2") and not any(move):  # The solver mirrors the top and the bottom.
        return bool(by_solver((LENGTH, width), period, move, transposed(fate), symmetry))
    if symmetry not in ("gutter", "glide"):
        return bool(by_solver((width, LENGTH), period, move, map_name(fate), symmetry))
    wider = "D2_+1" if symmetry == "gutter" and any(move) else "C1"
    found = by_solver((width, LENGTH), period, move, map_name(fate), wider, count=20)
    return any(has_symmetry(phases_of(each, period, fate), symmetry, move) for each in found)


def compare(seed):
    """Find the narrowest strip that has an answer, and check the next narrower with the solver."""
    period, move, symmetry, fate, planted_width = random_question(seed)
    rule, width = map_name(fate), planted_width
    while width and (found := life.discover((width, 0), period, move, rule, symmetry)):
        assert_is_answer(found, (width, 0), period, move, symmetry, fate)
        width -= 1
    assert width < planted_width, seed
    assert not width or not solver_finds(width, period, move, symmetry, fate), seed
    found = life.discover((0, width + 1), period, move[::-1], transposed(fate), symmetry)
    assert_is_answer({(y, x) for x, y in found}, (width + 1, 0), period, move, symmetry, fate)
    return symmetry


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 36), marks=pytest.mark.slow)])
def test_the_narrowest_ship_is_as_narrow_as_the_solver_can_find(seeds):
    symmetries = set(map(compare, seeds))
    assert len(symmetries) >= (5 if len(seeds) > 10 else 2)


def count_both_ways(seed):
    """Check a complete list of ships with the solver, and return its length, or else 0."""
    period, move, symmetry, fate, width = random_question(seed)
    if symmetry in ("gutter", "glide") or not any(move):
        return 0
    question = period, move, map_name(fate), symmetry
    discovery = Discovery(Specification((width, 0), *question), count=8)
    with suppress(life.LifeError):  # The rule may have ships only side by side.
        if discovery.search(Deadline(60)) or len(discovery.found) == 8:
            return 0
        boxed = by_solver((width, LENGTH), *question, count=30)
        parts = (life.objects(cells, map_name(fate)) for cells in boxed)
        assert {each[0].apgcode for each in parts if len(each) == 1} <= set(discovery.found), seed
    return len(discovery.found)


@pytest.mark.slow
def test_a_complete_list_has_every_single_ship_that_the_solver_finds():
    assert max(map(count_both_ways, range(107, 128))) > 1


@pytest.mark.slow
def test_a_box_holds_a_ship_exactly_when_the_solver_says_so(monkeypatch):
    monkeypatch.setattr(portfolio, "has_solver", lambda: False)  # `discover` then uses rows alone.
    outcomes = set()
    for seed in range(200, 216):
        period, move, symmetry, fate, width = random_question(seed)
        if symmetry in ("gutter", "glide") or not any(move):
            continue
        for length in range(1, 7):
            question = (width, length), period, move, map_name(fate), symmetry
            found = life.discover(*question)
            assert bool(found) == bool(by_solver(*question)), (seed, length)
            outcomes.add(bool(found))
    assert outcomes == {False, True}


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        print(seed, compare(seed), count_both_ways(seed))
