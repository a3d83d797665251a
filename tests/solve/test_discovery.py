"""Discovering patterns to a specification, checked against brute force and the oracle."""

from functools import cache

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern
from conwaylab.catalog.soups import soup_pattern
from conwaylab.solve import portfolio
from conwaylab.solve.box_search import BoxSearch
from conwaylab.solve.discovery import Discovery
from conwaylab.solve.specification import Specification
from conwaylab.solve.symmetry import SYMMETRY_FAMILIES
from conwaylab.system.deadline import Deadline
from tests.support import oracle
from tests.support.rule_cases import FLASHING, map_name


def asymmetric_life(nine):
    """Apply Life, in which a cell is also born from just its north-west and west neighbours."""
    return oracle.LIFE(nine) or list(nine) == [1, 0, 0, 1, 0, 0, 0, 0, 0]


NEXT_STATE_BY_RULE = {
    "B3/S23": oracle.LIFE,
    "B2/S": oracle.life_like({2}, ()),
    "B34/S34": oracle.life_like({3, 4}, {3, 4}),
    FLASHING.name: FLASHING.fate,
    map_name(asymmetric_life): asymmetric_life,
}


def assert_repeats(cells, size, period, move=(0, 0), next_state=oracle.LIFE):
    """Assert that the pattern stays in the box, and first repeats after the period."""
    phases = [set(cells)]
    for _ in range(period):
        assert phases[-1] and all(0 <= x < size[0] and 0 <= y < size[1] for x, y in phases[-1])
        phases.append(oracle.step(phases[-1], 1, next_state))
    assert phases.pop() == {(x + move[0], y + move[1]) for x, y in phases[0]}
    assert oracle.normalised(phases[0]) not in map(oracle.normalised, phases[1:])


def discover_all(size, period, move=(0, 0), rule="B3/S23", limit=None, alive=(), dead=()):
    wanted = Specification(size, period, move, rule, "C1", limit, alive, dead)
    discovery = Discovery(wanted, 10**6)
    assert discovery.search(Deadline(60)) == ""
    return discovery.found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "period", "move", "codes"),
    [
        ((4, 4), 4, (1, 1), {"xq4_153"}),
        ((4, 5), 4, (-1, 1), {"xq4_153"}),
        ((7, 5), 4, (2, 0), {"xq4_6frc"}),
        ((5, 7), 4, (0, -2), {"xq4_6frc"}),
        ((16, 6), 3, (0, 1), None),
        ((10, 10), 3, (0, 0), None),
    ],
    ids=["glider", "glider turned", "LWSS", "LWSS turned", "c/3", "period 3"],
)
def test_known_patterns_are_found_again(size, period, move, codes):
    found = life.discover(size, period, move)
    assert_repeats(found, size, period, move)
    assert not codes or life.identify(found).apgcode in codes


@pytest.mark.slow
def test_no_small_box_holds_a_ship_of_a_third_the_speed_of_light():
    assert life.discover((8, 8), 3, (0, 1)) is None


@cache
def all_evolutions(rule):
    """Return a [generation, start, row, column] array for each start in a 4x3 box at (4, 4)."""
    starts = np.arange(1, 4096)[:, None] >> np.arange(12) & 1
    frames = [np.pad(starts.reshape(-1, 3, 4), ((0, 0), (4, 4), (4, 4)))]
    for generation in range(4):
        frames.append(oracle.step_arrays(frames[-1], 1, NEXT_STATE_BY_RULE[rule], start=generation))
    return np.array(frames, bool)


def by_brute_force(rule, period, move):
    frames, stride = all_evolutions(rule), 2 if rule == FLASHING.name else 1

    def repeats(time, dx, dy):
        return (frames[time] == np.roll(frames[0], (dy, dx), (1, 2))).all(axis=(1, 2))

    is_wanted = repeats(period, *move)
    for time in range(1, period):
        is_wanted &= frames[time].sum(axis=(1, 2)) == frames[time, :, 4:7, 4:8].sum(axis=(1, 2))
        if not (time % stride or time * move[0] % period or time * move[1] % period):
            is_wanted &= ~repeats(time, time * move[0] // period, time * move[1] // period)
    return [oracle.cells_of(start[4:, 4:]) for start in frames[0, is_wanted]]


@pytest.mark.slow
@pytest.mark.parametrize("rule", NEXT_STATE_BY_RULE, ids=lambda name: name[:10])
def test_a_small_box_agrees_with_brute_force(rule):
    total = 0
    for period in (2, 4) if rule == FLASHING.name else (1, 2, 3, 4):
        for move in ((0, 0), (1, 0), (0, -2), (-1, 1)):
            expected, found = (
                by_brute_force(rule, period, move),
                discover_all((4, 3), period, move, rule),
            )
            assert all(set(cells) in expected for cells in found.values())
            if any(move):  # Ships side by side are not counted.
                expected = [
                    each for each in expected if len(life.objects(Pattern(each), rule)) == 1
                ]
            codes = {life.identify(Pattern(cells), rule).apgcode for cells in expected}
            assert set(found) == codes
            total += len(codes)
    assert total


def test_limits_and_fixed_cells_agree_with_brute_force():
    expected = by_brute_force("B3/S23", 1, (0, 0))
    for limit in (None, 0, 3, 4, 5, 6, 12, 10**30):
        for alive, dead in [((), ()), ([(3, 2)], ()), ([(1, 0), (3, 1)], [(0, 1)]), ((), [(1, 1)])]:
            fit = [each for each in expected if each >= set(alive) and not each & set(dead)]
            fit = [each for each in fit if limit is None or len(each) <= limit]
            found = life.discover((4, 3), max_population=limit, alive=alive, dead=Pattern(dead))
            assert set(found) in fit if fit else found is None


def symmetries_of(cells):
    shape = oracle.normalised(cells)
    moves = oracle.MOVES.items()
    return {name for name, move in moves if oracle.normalised({move(*c) for c in cells}) == shape}


@pytest.mark.parametrize("name", SYMMETRY_FAMILIES)
def test_each_symmetry_means_the_same_as_in_the_soup_search(name):
    soup = soup_pattern("any", name)
    size = tuple(10 + side % 2 for side in soup.bounds[2:])
    found = life.discover(size, 2, symmetry=name.lower())
    assert_repeats(found, size, 2)
    assert symmetries_of(set(found)) >= symmetries_of(set(soup))
    if name[-1] in "124" and name != "C1":  # The name says where the centre lies.
        assert found.bounds.height % 2 == soup.bounds.height % 2
        assert name.startswith("D2") or found.bounds.width % 2 == soup.bounds.width % 2


def test_a_symmetry_is_rotated_to_suit_the_displacement():
    ship = life.discover((4, 6), 1, (0, 1), "B2/S", "D2_+2")
    assert_repeats(ship, (4, 6), 1, (0, 1), NEXT_STATE_BY_RULE["B2/S"])
    assert "flip-x" in symmetries_of(set(ship))
    assert life.discover((1, 1), symmetry="D8_4") is None


def test_a_large_box_is_no_harder_than_a_small_one():
    assert_repeats(life.discover((100, 90), 2), (100, 90), 2)


def test_parallel_solvers_find_every_solution(monkeypatch):
    alone = discover_all((5, 4), 1)
    monkeypatch.setattr(portfolio, "_MAX_IN_PROCESS_CLAUSES", 0)
    monkeypatch.setattr(portfolio, "core_count", lambda: 3)
    monkeypatch.setattr("conwaylab.solve.discovery.usable_threads", lambda wanted: 3)
    assert set(discover_all((5, 4), 1)) == set(alone) >= {"xs4_33", "xs7_2596", "xs7_178c"}


def test_nothing_outruns_light():
    assert life.discover((9, 9), 2, (10**30, 0), "B1/S") is None


def test_a_wrong_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(BoxSearch, "_require_true_period", lambda *_: None)
    with pytest.raises(LifeError, match="internal error"):
        life.discover((2, 2), 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": (400, 400)}, "limit is 100,000 unknown cells"),
        ({"size": (200, 200), "max_population": 9}, "box can have 10,000 cells"),
        ({"period": 0}, "period must be 1 or more"),
        ({"period": 3, "rule": "B03/S23"}, "every period is even"),
        ({"rule": "/2/3"}, "two-state"),
        ({"rule": "B3/S23:T9,9"}, "open plane"),
        ({"symmetry": "8x32"}, "shape of soup"),
        ({"symmetry": "D8_1", "rule": "B2/S34H"}, "lacks the symmetry D8_1"),
        ({"symmetry": "C2_1", "displacement": (0, 1)}, r"can move by \(0, 1\)"),
        ({"alive": [(6, 0)]}, r"outside the box, which is from \(0, 0\) to \(5, 4\)"),
        ({"alive": [(1, 2)], "dead": [(1, 2)]}, r"\(1, 2\) is fixed both"),
        ({"size": (30, 30), "period": 19, "timeout": 0.1}, "there may be one: time ran out"),
    ],
)
def test_errors_name_the_cause(options, cause):
    with pytest.raises(LifeError, match=cause):
        life.discover(**{"size": (6, 5)} | options)
