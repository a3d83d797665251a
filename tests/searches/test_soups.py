"""Symmetric soups, and any small patterns on the search's compiled path."""

import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern
from conwaylab.analysis.soups import layout
from conwaylab.analysis.soups.seeds import soup_digests
from conwaylab.catalog.soups import SOUP_SIZES
from conwaylab.rules.life_like import LIFE
from conwaylab.searches.soups import SoupSeries, census_soups
from tests.support import oracle
from tests.support.analysis import general_census
from tests.support.commands import life as command
from tests.support.commands import records
from tests.support.environment import SAVED

GLIDER = life.pattern("glider")


@pytest.mark.slow
@pytest.mark.parametrize("symmetry", SOUP_SIZES)
def test_soups_match_apgsearchs_and_are_counted_as_their_patterns_are(symmetry, cases):
    expected = json.loads((cases / "symmetric-soups.json").read_text())
    assert expected.keys() == SOUP_SIZES.keys()
    result, totals = life.search(2, "k_check", symmetry=symmetry.lower()), Counter()
    for text, rows in expected[symmetry].items():
        theirs = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "O"}
        ours = life.pattern(f"soup/{symmetry}:{text}")
        orientations = (
            oracle.normalised({move(*cell) for cell in ours}) for move in oracle.MOVES.values()
        )
        assert oracle.normalised(theirs) in orientations
        totals.update(general_census(ours).objects)
    assert (result.objects, result.symmetry) == (totals, symmetry)


@pytest.mark.slow
def test_ids_samples_and_checkpoints(tmp_path):
    arguments = "search", "--seed", "k", "--symmetry", "D8_1", "--checkpoint", tmp_path / "a.json"
    assert "20 D8_1 soups" in command(*arguments, "--soups", 20).stdout
    (result,) = records(*arguments, "--soups", 50)
    assert result["objects"] == life.search(50, "k", symmetry="D8_1").objects
    rarest = list(result["objects"])[-1]
    assert (soup := result["samples"][rarest][0]).startswith("soup/D8_1:k")
    assert rarest in life.census(soup).objects
    with pytest.raises(LifeError, match=r"another search.*symmetry 'D8_1'"):
        life.search(60, "k", checkpoint=tmp_path / "a.json")
    for call in (lambda: life.search(1, symmetry="D8"), lambda: life.load("soup/D8:k1")):
        with pytest.raises(LifeError, match="unknown symmetry 'D8'"):
            call()


@pytest.mark.parametrize("length", [0, 1, 44, 45, 53, 54, 55, 56, 62, 63, 64, 119, 300])
def test_the_loops_hash_as_hashlib_does(length):
    seed = ("é".encode() * length)[:length]
    for start in (0, 95, 10**9 - 2, 2**63 - 14):
        texts = (seed + str(number).encode() for number in range(start, start + 12))
        expected = b"".join(hashlib.sha256(text).digest() for text in texts)
        assert soup_digests(seed, start, start + 12).tobytes() == expected


def test_an_escaping_ship_that_would_be_hit_is_restored():
    """The glider is erased with nothing ahead, and the R-pentomino may spread into its way."""
    census, erased = life.census_many, GLIDER.shift(-70, -70)
    starts = [erased | life.pattern("r-pentomino").shift(x, 40 - x) for x in range(-25, 90, 6)]
    assert census(starts) == [general_census(start) for start in starts]
    apart = Counter(general_census(life.pattern("r-pentomino")).objects) + Counter(xq4_153=1)
    assert 3 < sum(found.objects != apart for found in census(starts)) < len(starts)


def test_switch_engines_are_named():
    batches = [census_soups(SoupSeries(LIFE, "names", "C1"), n, n + 1) for n in (6819, 335998)]
    assert [totals.unsettled for totals in batches] == [[(6819, True)], [(335998, True)]]
    assert {description for totals in batches for _, description in totals.growing} == {
        "block-laying switch engine",
        "glider-producing switch engine",
    }


def test_a_first_version_checkpoint_gains_its_puffers_names(tmp_path):
    path = tmp_path / "a.json"
    result = life.search(6820, "names", checkpoint=path)
    assert "soup:names6819  block-laying switch engine" in str(result)
    record = json.loads(path.read_text()) | {"format": "conwaylab search 1"}
    del record["growing"], record["symmetry"]
    path.write_text(json.dumps(record))
    assert life.search(6820, checkpoint=path).growing == result.growing


def test_a_first_version_checkpoint_of_a_hexagonal_rule_is_counted_again(tmp_path):
    path = Path(shutil.copy(SAVED / "search-hexagonal.json", tmp_path))
    with pytest.warns(LifeWarning, match="20 soups are counted again"):
        result = life.search(30, rule="B2/S34H", checkpoint=path)
    assert result.objects == life.search(30, "saved", rule="B2/S34H").objects
    assert Path(f"{path}.old").read_bytes() == (SAVED / path.name).read_bytes()


def test_a_second_version_checkpoint_resumes(tmp_path):
    path = shutil.copy(SAVED / "search-2.json", tmp_path)
    result = life.search(30, symmetry="D4_x1", checkpoint=path)
    assert result.objects == life.search(30, "saved", symmetry="D4_x1").objects


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H", "B01245/S0125"])
def test_census_many_gives_what_the_general_census_does(rule):
    patterns = [
        Pattern(oracle.soup(seed, 5 + 3 * seed, 9, 0.35, (-seed, 10**20))) for seed in range(14)
    ]
    assert life.census_many(patterns, rule) == [general_census(cells, rule) for cells in patterns]


def test_glider_collisions_settle_when_the_oracle_says():
    other = GLIDER.transform("rotate-180")
    collisions = [GLIDER | other.shift(9 + dx, 9) for dx in range(-3, 4)]
    for cells, found in zip(collisions, life.census_many(iter(collisions)), strict=True):
        before = oracle.step(set(cells), found.generation - 1)
        now = oracle.step(before)
        if "xq4_153" not in found.objects:
            assert oracle.step(now, 2) == now and oracle.step(before, 2) != before
        assert len(now) == sum(n * len(life.pattern(code)) for code, n in found.objects.items())


def test_census_many_of_what_the_compiled_path_cannot_take():
    far = GLIDER | life.pattern("block").shift(10**20, 0)
    names = "gosper-glider-gun", "twin-bees-shuttle", "diehard"
    patterns = [Pattern(), far, *map(life.pattern, names)]
    expected = [None if cells == patterns[2] else life.census(cells) for cells in patterns]
    assert life.census_many(patterns) == expected
    assert life.census_many([GLIDER], "Seeds") == [None] and life.census_many([]) == []
    for bad, message in (
        (GLIDER, "a list of Patterns"),
        ([GLIDER, "block"], "item 1"),
        ([Pattern.from_numpy([[2]])], "state 2"),
    ):
        with pytest.raises(LifeError, match=message):
            life.census_many(bad)


def test_results_are_the_same_when_the_table_of_shapes_fills_up(monkeypatch):
    patterns = [life.pattern(f"soup/D8_1:full{n}") for n in range(30)]
    expected = life.census_many(patterns), life.search(30, "full", symmetry="D8_1").objects
    monkeypatch.setattr(layout, "MAX_PHASE_CELLS", 3000)
    assert (
        life.census_many(patterns),
        life.search(30, "full", symmetry="D8_1").objects,
    ) == expected
