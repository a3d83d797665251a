"""Known ships are found again, and known negative results are proved again."""

import json

import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning
from conwaylab.solve import box_search, portfolio
from conwaylab.spaceships import probing, queue
from tests.compiler.checked_loops import check_loops
from tests.spaceships.ships import assert_is_answer, finished
from tests.support import oracle
from tests.support.environment import CASES

JOBS = json.loads((CASES / "ships.json").read_text())
COPPERHEAD = "xq10_o5995ozes88sezw33"
LWSS, MWSS, HWSS = "xq4_6frc", "xq4_27dee6", "xq4_27deee6"


def fate_of(rule):
    births, survivals = ({int(n) for n in part[1:]} for part in rule.split("/"))
    return oracle.life_like(births, survivals)


def job_id(job):
    return "{rule} {move}c/{period} {width} {symmetry}".format(**job)


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS, ids=job_id)
def test_each_job_ends_as_it_does_in_qfind(job):
    question = (job["width"], 0), job["period"], (0, job["move"])
    found = life.discover(*question, job["rule"], job["symmetry"], timeout=None)
    assert (found is not None) == job["exists"]
    if found:
        assert_is_answer(found, *question, job["symmetry"], fate_of(job["rule"]))
        assert job["period"] < 10 or life.identify(found).apgcode == COPPERHEAD


@pytest.mark.parametrize("move", [(1, 1), (-1, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize("size", [(3, 0), (0, 4), (16, 0)])
def test_the_glider_is_found_in_every_direction(size, move):
    found = life.discover(size, 4, move)
    assert_is_answer(found, size, 4, move)
    assert life.identify(found).name == "glider"


@pytest.mark.parametrize("move", [(1, 2), (-2, 1)])
def test_the_knightship_is_found(move):
    found = life.discover((7, 0), 8, move, "B2n3/S23-q")
    assert life.identify(found).apgcode == "xq8_13p4"
    assert life.evolve(found, 8) == found.shift(*move)


@pytest.mark.parametrize(
    ("size", "period", "move", "symmetry"),
    [
        ((5, 0), 4, (0, 2), "C1"),
        ((0, 6), 4, (-2, 0), "glide"),  # The ship's mirror is on a row, and the strip's is not.
        ((7, 0), 4, (2, 0), "C1"),  # The ship moves across the strip.
        ((33, 0), 3, (0, -1), "gutter"),
        ((0, 32), 3, (1, 0), "D2_+2"),
        ((31, 0), 2, (0, 1), "D2_+1"),
        ((16, 0), 4, (0, 1), "C1"),  # Only a symmetric ship is within easy reach.
        ((3, 0), 2, (0, 0), "C1"),
        ((5, 7), 4, (0, 2), "glide"),
        ((21, 19), 3, (0, 1), "gutter"),
    ],
    ids=str,
)
def test_each_symmetry_and_direction(size, period, move, symmetry):
    found = life.discover(size, period, move, symmetry=symmetry)
    assert_is_answer(found, size, period, move, symmetry)
    assert found.rule == "B3/S23" and len(life.objects(found)) == 1


@pytest.mark.parametrize(("width", "symmetry"), [(16, "C1"), (31, "D2_+1"), (33, "gutter")])
def test_the_widest_strips_can_be_searched_to_their_end(width, symmetry):
    assert life.discover((width, 0), 2, (0, 2), "B3/S23", symmetry) is None
    assert life.discover((width, 0), 3, (0, 2), "B3/S23", symmetry) is None


def test_a_shorter_period_is_no_answer():
    assert life.discover((5, 0), 4, (0, 2))
    assert life.discover((5, 0), 8, (0, 4)) is None
    assert life.discover((4, 0), 12, (3, 3)) is None


def test_counting_gives_distinct_single_ships():
    discovery, caveat = finished((5, 0), 4, (0, 2), symmetry="glide", count=5)
    assert (list(discovery.found), caveat) == ([LWSS], "")
    discovery, _ = finished((7, 0), 4, (0, 2), symmetry="glide", count=3)
    assert set(discovery.found) == {LWSS, MWSS, HWSS}
    discovery, _ = finished((23, 0), 2, (0, 1), symmetry="D2_+1", count=6)
    assert len(discovery.found) == 6
    for code, cells in discovery.found.items():
        assert_is_answer(cells, (23, 0), 2, (0, 1), "D2_+1")
        assert [each.apgcode for each in life.objects(cells)] == [code]


def test_ships_side_by_side_are_an_answer_only_for_want_of_a_single_one():
    question = (14, 0), 4, (0, 2), "B3/S23", "D2_+2"
    with pytest.warns(LifeWarning, match="several objects side by side"):
        pair = life.discover(*question)
    assert len(life.objects(pair)) == 2
    discovery, _ = finished(*question, count=2)
    assert not discovery.found
    assert discovery.describe_impossibility().endswith("apart from several side by side.")


@pytest.mark.parametrize("has_solver", [pytest.param(True, marks=pytest.mark.slow), False])
def test_a_box_is_searched_by_rows_too(has_solver, monkeypatch):
    monkeypatch.setattr(portfolio, "has_solver", lambda: has_solver)
    monkeypatch.setattr(box_search.BoxSearch, "_search_in", lambda *_: (None for _ in iter(int, 1)))
    for size, symmetry in ((15, 13), "D2_+1"), ((16, 14), "C1"):
        assert_is_answer(life.discover(size, 5, (0, -2), symmetry=symmetry), size, 5, (0, -2))
    assert life.discover((7, 30), 4, (0, 1)) is None
    assert life.discover((5, 7), 4, (0, 2), max_population=9).population == 9
    assert life.discover((5, 5), 4, (0, 2)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "question",
    [((4, 0), 4, (1, 1)), ((5, 0), 4, (0, 2), None, "glide"), ((4, 0), 4, (0, 2))],
    ids=str,
)
def test_the_loops_give_the_same_answer_as_plain_python(question, monkeypatch):
    expected = life.discover(*question, threads=1)
    check_loops(monkeypatch)
    for user in (probing, queue):
        monkeypatch.setattr(user, "native_function", lambda module, loop: loop)
    assert life.discover(*question, threads=1) == expected
    assert (life.discover(*question, threads=2) is None) == (expected is None)


def test_nothing_outruns_light_or_drifts_out_of_its_strip():
    assert life.discover((9, 0), 2, (0, 10**30), "B1/S") is None
    assert life.discover((2, 0), 3, (3, 0), "B2/S") is None
    assert life.discover((5, 10**400), 4, (0, 2), symmetry="glide")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": (0, 0)}, "only one side"),
        ({"size": (17, 0)}, "at most 16 wide"),
        ({"size": (0, 10**400), "displacement": (1, 0), "symmetry": "D2_+1"}, "at most 31 wide"),
        ({"size": (35, 9), "symmetry": "gutter"}, "at most 33 wide"),
        ({"period": 101}, "period can be at most 100"),
        ({"rule": "B03/S23"}, "without B0"),
        ({"symmetry": "D4_+1"}, "must be one of C1, D2_"),
        ({"symmetry": "spiral"}, "choose from .*gutter, glide"),
        ({"symmetry": "glide"}, "must both be even"),
        ({"symmetry": "D2_+2", "rule": "B2/S34H"}, "lacks the symmetry D2_"),
        ({"symmetry": "D2_+1", "displacement": (1, 0)}, "runs along the length"),
        ({"alive": [(1, 1)]}, "needs a box"),
        ({"max_population": 9}, "needs a box"),
        ({"size": (7, 9), "symmetry": "gutter", "dead": [(0, 0)]}, "no cells can be fixed"),
        ({"size": (6, 5), "checkpoint": "a.json"}, "needs a size with a side of 0"),
        ({"memory": "1M"}, "at least 4 MB"),
        ({"threads": 0}, "threads must be 1 or more"),
        ({"scheduler": 5}, "an address or a Dask Client"),
    ],
)
def test_errors_name_the_cause(options, cause):
    with pytest.raises(LifeError, match=cause):
        life.discover(**{"size": (6, 0), "period": 4, "displacement": (0, 1)} | options)
