"""Sweeps over rules, densities and seeds."""

import pandas
import pytest

import conwaylab as life
from conwaylab import World, sweep
from tests.support import oracle
from tests.support.commands import life as command
from tests.support.rule_cases import INVERTED


def test_sweep():
    records = life.sweep(["Life", "B34/S34"], ["1/4", 0.5], 2, size=(17, 11), generations=300)
    table = pandas.DataFrame(records)
    assert list(table.rule) == ["B3/S23"] * 4 + ["B34/S34"] * 4
    assert list(table.seed) == [0, 1] * 4
    for record in records[:4]:
        start = set(World.random((17, 11), record["density"], record["seed"]).pattern)
        end = oracle.step(start, record["generations"], size=(17, 11), torus=True)
        assert record["final_density"] == len(end) / 187
        if record["period"]:
            assert oracle.step(end, record["period"], size=(17, 11), torus=True) == end


@pytest.mark.parametrize("edges", ["dead", "torus"])
def test_a_sweep_of_the_true_cells(edges):
    options = {"size": (9, 6), "edges": edges, "workers": 1}
    (record,) = sweep("AntiLife", 0.6, [4], **options)
    board, seen = World.random((9, 6), 0.6, 4).to_numpy()[None], {}
    while board.tobytes() not in seen:
        seen[board.tobytes()] = len(seen)
        board = INVERTED.truly_after(board, 1, edges)
    start = seen[board.tobytes()]
    assert (record["settled_at"], record["period"]) == (start, len(seen) - start)
    assert (record["width"], record["height"], record["edges"]) == (9, 6, edges)
    assert (record["rule"], record["final_density"]) == (INVERTED.name, board.mean())


def test_a_sweep_gives_gollys_cells_when_asked():
    anti, life = sweep(["AntiLife", "Life"], size=(12, 9), complement=True)
    assert anti["final_density"] == life["final_density"]
    flags = "sweep", "--rules", "AntiLife", "--densities", 0.5, "--seeds", 1, "--size", "12x9"
    complemented, true = command(*flags, "--complement"), command(*flags)
    assert not complemented.stderr and str(life["final_density"]) in complemented.stdout
    assert not true.stderr and float(true.stdout.split()[-1].split(",")[4]) > 0.5


def test_a_sweep_on_the_open_plane_is_refused_with_the_edges_that_a_board_can_have():
    with pytest.raises(
        life.LifeError, match="one of dead, torus, klein, cross, sphere, not 'open'"
    ):
        sweep(edges="open")
