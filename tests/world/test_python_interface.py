"""What a Python programmer reaches for: text, arrays, frames, open files and names."""

import csv
import dataclasses
import gzip
import io
import re
import sys
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from tests.support import oracle
from tests.support.commands import life as command

HOOK = {(2, 1), (3, 1), (4, 1), (4, 2)}
DRAWN = "......\n..###.\n....#.\n......"


def hook(**options):
    return World(Pattern(HOOK), size=(6, 4), **options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["rle", "cells", "life105", "life106", "mc", "matrix", "csv"])
def test_dumps_is_what_save_writes(format, tmp_path):
    hook().save(tmp_path / "a", format)
    assert life.dumps(hook(), format) == (tmp_path / "a").read_bytes().decode()
    cells = set(life.loads(life.dumps(Pattern(HOOK), format=format)).pattern)
    assert oracle.normalised(cells) == oracle.normalised(HOOK)


def test_dumps_says_what_it_cannot_do():
    with pytest.warns(LifeWarning, match="cannot hold the 6x4 board"):
        life.dumps(hook(), "life106")
    with pytest.raises(LifeError, match="png is not text"):
        life.dumps(hook(), "png")
    with pytest.raises(LifeError, match="state 2 need their rule"):
        life.dumps(Pattern.from_numpy([[1, 2]]))


def test_open_files(tmp_path):
    hook().save(text := io.StringIO())
    hook().save(data := io.BytesIO(), "png", cell_size=1)
    assert text.getvalue() == life.dumps(hook())
    assert oracle.cells_of(np.asarray(Image.open(data))) == HOOK
    with open(tmp_path / "a.csv", "w") as file, gzip.open(tmp_path / "b.mc.gz", "wb") as packed:
        hook().save(file), hook().save(packed)
    assert (tmp_path / "a.csv").read_text().startswith("0,0,0,0,0,0\n0,0,1")
    assert gzip.decompress((tmp_path / "b.mc.gz").read_bytes()).startswith(b"[M2]")
    with open(tmp_path / "a.csv") as file, open(tmp_path / "b.mc.gz", "rb") as packed:
        assert set(life.load(file)) == set(life.load(packed)) == HOOK
        with pytest.raises(LifeError, match="cannot write to the open file"):
            hook().save(file)
    with pytest.raises(LifeError, match="closed file"):
        life.load(file)


def test_drawings():
    assert hook().text(symbols=".#") == DRAWN
    assert str(hook()) == hook().text() == DRAWN.replace(".", "-").replace("#", "O")
    assert hook().text("⬜️🟩").split("\n")[2] == "⬜⬜⬜⬜🟩⬜"
    assert hook().text(" x", "boxed").split("\n")[3] == "│   │   │ x │ x │ x │   │"
    assert set(life.loads(hook().text(style="boxed"))) == set(life.loads(str(hook()))) == HOOK
    dying = World([[0, 1, 2, 3]], "345/2/4")
    assert [dying.text(each) for each in (".#", ".#+", "abcd")] == [".#%%", ".#++", "abcd"]
    assert str(World()) == repr(World())


def test_printing_a_huge_world_is_brief():
    lines = str(World(life.pattern("gosper-glider-gun")).step(10**30)).split("\n")
    assert len(lines) <= 201 and lines[-1].startswith("Scaled to fit")


@pytest.mark.parametrize("options", [("#",), (".\x1b",), ("abcd",), (".#", "braille")])
def test_bad_symbols(options):
    with pytest.raises(LifeError, match="symbols"):
        hook().text(*options)


def test_a_world_is_a_collection_of_cells():
    world = hook()
    assert (list(world), len(world)) == (sorted(HOOK, key=lambda cell: cell[::-1]), 4)
    assert [cell in world for cell in ((2, 1), (1, 2), (-1, 99))] == [True, False, False]
    assert World() and not len(World())


def test_numpy_and_matplotlib_take_them():
    from matplotlib.figure import Figure

    assert oracle.cells_of(np.asarray(hook())) == HOOK
    assert np.array(Pattern(HOOK), float).tolist() == [[1.0, 1.0, 1.0], [0.0, 0.0, 1.0]]
    assert oracle.cells_of(Figure().subplots().imshow(hook()).get_array()) == HOOK


def test_frames_stay_as_they_were():
    world = hook(edges="torus", generation=5)
    frames = list(world.run(5, every=2))
    assert [frame.generation for frame in frames] == [5, 7, 9, 10] and world.generation == 10
    for frame in frames:
        cells = oracle.step(HOOK, frame.generation - 5, size=(6, 4), torus=True)
        frame.to_numpy()[...] = 1
        assert (set(frame.pattern), frame.population) == (cells, len(cells))
        assert (oracle.cells_of(frame.to_numpy()), np.shape(frame)) == (cells, (4, 6))
    with pytest.raises(dataclasses.FrozenInstanceError):
        frames[0].generation = 0
    with pytest.raises(LifeError, match="every must be 1 or more"):
        world.run(5, every=0)


def test_a_run_goes_only_as_far_as_it_is_followed():
    world = World(life.pattern("r-pentomino"))
    found = next(frame for frame in world.run(10**30) if frame.population > 15)
    assert world.generation == found.generation
    assert set(found.pattern) == oracle.step(life.pattern("r-pentomino"), found.generation)


def test_names_and_text_bring_their_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings(action="error"):
        moon = life.load("seeds-moon")
        assert (moon.rule, life.load("seeds-moon", rule="HighLife").rule) == ("B2/S", "B36/S23")
        assert life.identify("seeds-moon") == life.identify(life.dumps(moon)) == life.identify(moon)
        assert life.identify("seeds-moon").kind == "spaceship"
        assert life.census("xp2_7").objects == life.census("3o!").objects == {"xp2_7": 1}
        assert life.load("soup:k1").pattern == life.pattern("soup:k1")
    (tmp_path / "glider").write_text("2o$2o!")
    assert len(life.load("glider")) == life.identify(tmp_path / "glider").population == 4
    for source, cause in (("glidder", "did you mean 'glider'"), ("gone.rle", "no such file")):
        with pytest.raises(LifeError, match=cause):
            life.load(source)
    for source in ("seeds-moon", life.dumps(moon)):
        assert (life.pattern(source), life.pattern(source).rule) == (moon.pattern, "B2/S")


@pytest.mark.parametrize("kind", [list, tuple, set, frozenset, iter])
def test_tuples_of_two_integers_are_positions(kind):
    corner = [(0, 1), (1, 1), (np.int64(1), 0)]
    world = World(kind(corner))
    assert (set(world), world.board) == (set(corner), None)
    assert set(life.evolve(kind(corner))) == oracle.step(corner)
    assert set(World(size=(4, 3)).paste(kind(corner))) == set(corner)
    assert life.identify(kind(corner)).objects == {"xs4_33": 1}
    assert World(kind([])).population == 0


@pytest.mark.parametrize(
    "rows", [[[0, 1], [1, 1], [1, 0]], [(0, 1, 1), (1, 0, 0)], [(True, False), (True, True)]]
)
def test_other_rows_are_a_board(rows):
    assert np.array_equal(World(rows).to_numpy(), rows)


def test_every_suffix_is_listed_and_works(tmp_path):
    with pytest.raises(LifeError) as raised:
        hook().save(tmp_path / "a.doc")
    suffixes = set(re.findall(r" (\.\w+)", str(raised.value))) - {".gz"}
    assert {".rle", ".npy", ".png", ".svg", ".gif", ".mp4"} < suffixes
    for suffix in suffixes - {".mp4"}:
        with warnings.catch_warnings(action="ignore"):
            hook().save(path := tmp_path / f"a{suffix}", cell_size=8)
            cells = set(life.load(path, cell_size=8))
        assert oracle.normalised(cells) == oracle.normalised(HOOK)


def test_an_array_keeps_every_state(tmp_path):
    World(states := [[0, 1, 2], [3, 0, 0]], "345/2/4").save(io.BytesIO(), "rle")
    with pytest.warns(LifeWarning, match="cannot hold the rule"):
        World(states, "345/2/4").save(tmp_path / "a.npy")
    assert np.load(tmp_path / "a.npy").tolist() == states
    assert life.load(tmp_path / "a.npy", rule="345/2/4").to_numpy().tolist() == states


def test_svg_has_each_state_in_place():
    states = np.random.default_rng(1).integers(0, 3, (5, 9))
    svg, drawn = ElementTree.fromstring(life.dumps(World(states, "/2/3"), "svg")), np.zeros((5, 9))
    for state, path in enumerate(svg[1:3], 1):
        for x, y, length in np.array(re.findall(r"M(\d+) (\d+)h(\d+)v1", path.get("d")), int):
            drawn[y, x : x + length] = state
    assert (svg.get("viewBox"), drawn.tolist()) == ("0 0 9 5", states.tolist())


def animation_cells(path, side):
    from imageio_ffmpeg import read_frames

    frames = read_frames(str(path))
    width, height = next(frames)["size"]
    pictures = (np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in frames)
    return [
        oracle.cells_of(each[side // 2 :: side, side // 2 :: side, 0] < 128) for each in pictures
    ]


def test_videos(tmp_path):
    world = World(Pattern(HOOK), size=(7, 5))
    life.animate(world, tmp_path / "a.mp4", 3, cell_size=9)
    world.save(tmp_path / "b.mp4", cell_size=9)
    world.save(tmp_path / "start.rle")
    command("run", tmp_path / "start.rle", "-g", 3, "--cell-size", 9, "-o", tmp_path / "c.mp4")
    frames = [oracle.step(HOOK, n, size=(7, 5)) for n in range(4)]
    assert [animation_cells(tmp_path / f"{name}.mp4", 9) for name in "abc"] == [
        frames,
        frames[:1],
        frames,
    ]


def test_a_video_needs_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(LifeError, match=r"conwaylab\[video\]"):
        life.animate(hook(), tmp_path / "a.mp4", 10**4 - 1)


@pytest.mark.slow
def test_the_commands_symbols_statistics_and_array(tmp_path):
    hook().save(start := tmp_path / "start.rle")
    assert command("run", start, "-g", 0, "--symbols", ".#").stdout.startswith(DRAWN + "\n")
    table, array = tmp_path / "a.csv", tmp_path / "a.npy"
    done = command("run", "acorn", "-g", 50, "--every", 20, "--stats", table, "-o", array)
    with table.open() as file:
        rows = [{key: int(value) for key, value in row.items()} for row in csv.DictReader(file)]
    assert rows == life.load("acorn").stats(50, 20) and done.stdout.count("Generation") == 1
    end = oracle.step(life.pattern("acorn"), 50)
    assert oracle.cells_of(np.load(array)) == oracle.normalised(end)
    assert "limit" in command("run", "acorn", "-g", "1e30", "--stats", table, status=2).stderr
