"""Every kind of file that an earlier release saved still opens."""

import csv
import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import conwaylab as life
from conwaylab.player import recent_works
from conwaylab.player.player import Player
from conwaylab.system.folders import data_folder
from tests.promises.test_pickles import SAMPLES
from tests.support import golly, oracle
from tests.support.commands import life as command
from tests.support.environment import SAVED
from tests.support.rule_cases import FLASHING, INVERTED

ACORN = {(1, 0), (3, 1), (0, 2), (1, 2), (4, 2), (5, 2), (6, 2)}
PLACED = {(x + 5, y + 2) for x, y in ACORN}


@pytest.mark.parametrize("name", ["board.rle", "board.mc", "board.mc.gz", "autosave.mc"])
def test_whole_worlds_open(name):
    world = life.load(SAVED / name)
    assert (set(world.pattern), world.rule, world.board) == (PLACED, "B36/S23", "T14,9")
    assert (world.generation, world.comments) == (2**70, ["An acorn"])


@pytest.mark.parametrize(
    "name", ["board.105.lif", "board.lif", "board.txt", "board.csv", "board.npy"]
)
def test_plainer_formats_open(name):
    assert set(life.load(SAVED / name).pattern) == PLACED


def test_plaintext_opens():
    assert oracle.normalised(set(life.load(SAVED / "board.cells").pattern)) == ACORN


@pytest.mark.parametrize("name", ["states.rle", "states.mc"])
def test_dying_cells_open(name):
    world = life.load(SAVED / name)
    assert (world.rule, world.to_numpy((-3, 7, 3, 2)).tolist()) == (
        "345/2/40",
        [[1, 0, 39], [2, 25, 0]],
    )


def test_a_picture_opens():
    with pytest.warns(life.LifeWarning, match="dead"):
        assert set(life.load(SAVED / "board.png", cell_size=3).pattern) == PLACED


def test_markings_and_long_ranges_open():
    marked, wide = life.load(SAVED / "marks.rle"), life.load(SAVED / "range.mc")
    assert (marked.rule, marked.to_numpy().tolist()) == ("B36/S23Super", [[1, 0, 25], [2, 3, 0]])
    assert (wide.rule, wide.board, set(wide.pattern)) == ("R2,C3,S2-5,B3,NC", "T14,9", PLACED)


def test_a_picture_that_is_mostly_alive_opens():
    with pytest.warns(life.LifeWarning, match="dead"):
        assert life.load(SAVED / "block.png", cell_size=6).to_numpy().tolist() == [[1, 1], [1, 1]]


def assert_goes_on_as_in_golly(world, case, edges, start=None):
    """The samples are an acorn at generation 3, which Golly's convention stepped and saved."""
    start = life.Pattern(PLACED).to_numpy((0, 0, 14, 9)) if start is None else start
    for _ in range(3):
        held = case.after(start, world.generation, edges)
        assert np.array_equal(golly.held(world), held)
        is_inverted = case is INVERTED or world.generation % 2
        assert np.array_equal(world.to_numpy(), held ^ is_inverted)
        world = life.loads(life.dumps(world.step(5)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "case", "edges"),
    [
        ("b0.rle", FLASHING, "dead"),
        ("b0-s8.mc", INVERTED, "dead"),
        ("b0-torus.rle", FLASHING, "torus"),
    ],
    ids=["b0.rle", "b0-s8.mc", "b0-torus.rle"],
)
def test_b0_files_go_on_to_the_same_cells(name, case, edges):
    world = life.load(SAVED / name)
    assert (world.generation, world.comments, world.edges) == (3, ["An acorn"], edges)
    assert_goes_on_as_in_golly(world, case, edges)
    if name.endswith(".rle"):
        assert life.dumps(life.load(SAVED / name)) == (SAVED / name).read_text()


def test_a_b0_file_without_a_generation_goes_on_to_the_same_cells():
    start = INVERTED.after(life.Pattern(PLACED).to_numpy((0, 0, 14, 9)), 3, "torus")
    assert_goes_on_as_in_golly(life.load(SAVED / "b0.105.lif"), INVERTED, "torus", start)


def test_b0_pickles_go_on_to_the_same_cells():
    *worlds, wide, marked = pickle.loads((SAVED / "b0.pickle").read_bytes())
    kinds = [(case, edges) for case in (FLASHING, INVERTED) for edges in ("dead", "torus")]
    for world, (case, edges) in zip(worlds, kinds, strict=True):
        assert_goes_on_as_in_golly(world, case, edges)
    start = life.Pattern(PLACED).to_numpy((0, 0, 14, 9))
    held = life.evolve(start, 8, wide.rule, complement=True)
    assert np.array_equal(golly.held(wide.step(5)), held)
    held = life.evolve(start, 8, marked.rule, "torus", complement=True)
    assert np.array_equal(life.loads(life.dumps(marked.step(2))).step(3).to_numpy(), held)


def test_a_b0_work_goes_on_to_the_same_cells():
    (folder := data_folder() / "autosave").mkdir(parents=True)
    shutil.copy(SAVED / "b0-work.zip", folder)
    (summary,) = recent_works.summaries()
    (player := Player(life.World())).resume(recent_works.read(summary.name))
    edited = FLASHING.after(life.Pattern(PLACED).to_numpy((0, 0, 14, 9)), 1, "dead")
    edited[0, :3] = 1
    assert np.array_equal(golly.held(player.world), FLASHING.after(edited, 2, "dead", start=1))
    player.go_to(1)
    assert np.array_equal(player.world.to_numpy(), 1 - edited)
    player.reset()
    assert set(player.world) == PLACED


def test_a_b0_checkpoint_resumes(tmp_path):
    checkpoint = shutil.copy(SAVED / "b0-checkpoint.mc", tmp_path)
    done = command("run", SAVED / "b0.rle", "-g", 6, "--checkpoint", checkpoint, "-o", "-")
    assert "Resuming from generation 5" in done.stderr
    assert_goes_on_as_in_golly(life.loads(done.stdout), FLASHING, "dead")


def test_a_marked_world_opens():
    states = [[0, 4, 2, 0, 0], [2, 2, 1, 0, 4], [4, 4, 4, 1, 0], [0, 1, 1, 1, 0]]
    for world in (
        life.load(SAVED / "history.rle"),
        pickle.loads((SAVED / "history.pickle").read_bytes()),
    ):
        assert (world.rule, world.generation, world.population) == ("LifeHistory", 4, 5)
        assert world.to_numpy().tolist() == states


def test_a_checkpoint_that_dropped_its_markings_resumes(tmp_path):
    checkpoint = shutil.copy(SAVED / "history-checkpoint.mc", tmp_path)
    done = command("run", SAVED / "history.rle", "-g", 8, "--checkpoint", checkpoint, "-o", "-")
    assert "Resuming from generation 8" in done.stderr
    assert set(life.loads(done.stdout)) == oracle.step(set(life.load(SAVED / "history.rle")), 8)


@pytest.mark.parametrize("suffix", ["png", "gif", "svg"])
def test_pictures_that_carry_their_world_open(suffix):
    world = life.load(SAVED / f"world.{suffix}")
    assert (set(world.pattern), world.rule, world.board) == (PLACED, "B36/S23", "T14,9")
    assert (world.generation, world.comments) == (2**70, ["An acorn"])


def test_a_b0_board_with_really_dead_edges_opens():
    start = life.Pattern(PLACED).to_numpy((0, 0, 14, 9))
    world = life.load(SAVED / "b0-true.rle").step(4)
    assert np.array_equal(world.to_numpy(), FLASHING.truly_after(start, 7, "dead"))


def test_patterns_with_their_rule_open():
    plain, odd = pickle.loads((SAVED / "patterns-2.pickle").read_bytes())
    assert (set(plain), plain.rule) == (PLACED, "B36/S23")
    assert (len(odd), len(life.evolve(odd))) == (9, 5)


@pytest.mark.parametrize("version", [2, 3])
def test_a_checkpoint_with_markings_resumes(version, tmp_path):
    checkpoint = shutil.copy(SAVED / f"checkpoint-{version}.mc", tmp_path)
    run = "run", SAVED / "history.rle", "-g", 8, "--checkpoint", checkpoint, "-o", "-"
    assert "not a checkpoint of this run" in command(*run, "--no-marks", status=2).stderr
    done = command(*run)
    assert "Resuming from generation 8" in done.stderr
    assert life.loads(done.stdout).pattern == life.load(SAVED / "history.rle").step(8).pattern


def test_statistics_have_the_same_columns():
    with (SAVED / "stats.csv").open() as file:
        rows = [{key: int(text) for key, text in row.items()} for row in csv.DictReader(file)]
    assert rows == life.load("acorn").stats(4, every=2)


def test_a_row_of_discoveries_opens():
    row = life.load(SAVED / "discovered.rle")
    assert sorted(each.apgcode for each in life.objects(row)) == sorted(row.comments)


def test_a_search_for_ships_resumes(tmp_path):
    path = shutil.copy(SAVED / "discover.json", tmp_path)
    question = (16, 0), 4, (0, 1), "B36/S23", "D2_+2"
    with pytest.raises(life.LifeError, match="at a width of 16") as caught:
        life.discover(*question, timeout=0, checkpoint=path)
    assert caught.value.partial.bounds.height > 30
    ship = set(life.discover(*question, checkpoint=path))
    assert oracle.step(ship, 4, oracle.life_like({3, 6}, {2, 3})) == {(x, y + 1) for x, y in ship}


def test_pickled_objects_and_frames_open():
    (glider,), frame = pickle.loads((SAVED / "objects-and-frames.pickle").read_bytes())
    assert (glider.name, glider.pattern) == ("glider", life.pattern("glider"))
    assert (frame.generation, frame.to_numpy().shape) == (3, (9, 14))
    assert set(frame.pattern) == oracle.step(PLACED, 3, size=(14, 9), torus=True)


def test_pickles_open():
    world = pickle.loads((SAVED / "world.pickle").read_bytes())
    assert (set(world.pattern), world.board, world.generation) == (PLACED, "T14,9", 2**70)


def test_pickles_of_version_2_open():
    plain, dying = pickle.loads((SAVED / "worlds-2.pickle").read_bytes())
    assert (set(plain.pattern), plain.rule, plain.board) == (PLACED, "B36/S23", "T14,9")
    assert (plain.generation, plain.comments) == (2**70, ["An acorn"])
    highlife = oracle.life_like({3, 6}, {2, 3})
    assert set(plain.step(9).pattern) == oracle.step(PLACED, 9, highlife, (14, 9), torus=True)
    assert dying.step().to_numpy((-3, 7, 3, 2)).tolist() == [[2, 0, 0], [3, 26, 0]]


@pytest.mark.parametrize("name", ["table.rle", "table.mc"])
def test_files_with_their_own_table_open(name):
    world = life.load(SAVED / name)
    assert (world.rule, world.step(2).to_numpy((2, 0, 3, 1)).tolist()) == ("Drift", [[1, 0, 2]])


def test_pickles_of_each_family_open():
    table, *others = pickle.loads((SAVED / "families.pickle").read_bytes())
    assert table.step(2).to_numpy((2, 0, 3, 1)).tolist() == [[1, 0, 2]]
    assert [world.rule for world in others] == ["R2,C3,S2-5,B3,NC", "B36/S23Super", "W30"]
    for world in others:
        assert world.step(3).pattern == life.World(life.Pattern(ACORN), world.rule).step(3).pattern


def test_pickled_results_open():
    saved, cells = (
        pickle.loads((SAVED / "results.pickle").read_bytes()),
        life.pattern("r-pentomino"),
    )
    assert (saved["pattern"], saved["bounds"]) == (cells, (0, 0, 3, 3))
    assert (saved["identify"], saved["census"]) == (life.identify(cells), life.census(cells))
    assert "beehive" in str(saved["identify"])
    assert saved["search"].objects == life.search(20, "saved").objects


def test_pickled_identities_keep_their_figures():
    saved = pickle.loads((SAVED / "identities-3.pickle").read_bytes())
    blinker, glider = saved["blinker"], saved["glider on a torus"]
    assert (blinker.mod, blinker.symmetry, blinker.min_rule) == (1, "D4_+1", "B3i/S2i")
    assert (set(blinker.stator), len(blinker.rotor)) == ({(6, -2)}, 4)
    cells = {(8, 5), (0, 6), (7, 0), (8, 0), (0, 0)}
    phases = [oracle.step(cells, n, size=(9, 7), torus=True) for n in range(4)]
    assert (glider.mod, set(glider.envelope)) == (2, set().union(*phases))


def test_an_identity_from_before_it_had_figures_has_none():
    old = pickle.loads((SAVED / "tags.pickle").read_bytes())["identity"]
    for each in old, replace(old, name="mine"), pickle.loads(pickle.dumps(old)):
        assert (each.period, each.mod, each.envelope, each.max_rule) == (4, None, None, None)
        assert str(each).endswith("apgcode xq4_153")


def test_pickles_with_tags_open():
    saved = pickle.loads((SAVED / "tags.pickle").read_bytes())
    cells = {(1, 0), (3, 1), (0, 2), (1, 2), (4, 2)}
    world = saved.pop("world")
    assert (set(world.pattern), world.rule, world.board) == (cells, "B36/S23", "T9,7")
    assert (world.generation, world.comments) == (2**70, ["A comment"])
    search = saved.pop("search-result")
    assert replace(search, seconds=0) == replace(SAMPLES["search-result"](), seconds=0)
    assert saved == {tag: SAMPLES[tag]() for tag in saved}
    assert len(saved) == 15


def test_a_runs_checkpoint_resumes(tmp_path):
    checkpoint = shutil.copy(SAVED / "checkpoint.mc", tmp_path)
    done = command("run", "acorn", "-g", 30, "--checkpoint", checkpoint, "-o", "-")
    assert "Resuming from generation 20" in done.stderr
    assert set(life.loads(done.stdout).pattern) == oracle.step(ACORN, 30)


def test_a_checkpoint_resumes_with_its_own_table(tmp_path):
    checkpoint = shutil.copy(SAVED / "table-checkpoint.mc", tmp_path)
    done = command("run", SAVED / "table.rle", "-g", 5, "--checkpoint", checkpoint, "-o", "-")
    assert "Resuming from generation 2" in done.stderr
    assert life.loads(done.stdout).to_numpy((5, 0, 3, 1)).tolist() == [[1, 0, 2]]


@pytest.mark.slow
def test_a_searchs_checkpoint_resumes(tmp_path):
    checkpoint = shutil.copy(SAVED / "search.json", tmp_path)
    assert json.loads(Path(checkpoint).read_text())["soups"] == 20
    assert life.search(30, checkpoint=checkpoint).objects == life.search(30, "saved").objects


def test_a_standalone_page_opens():
    world = life.load(SAVED / "board.html")
    assert (set(world.pattern), world.rule, world.board) == (PLACED, "B36/S23", "T14,9")
    assert (world.generation, world.comments) == (2**70, ["An acorn"])
