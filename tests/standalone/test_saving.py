"""Saving a standalone page, reading one back, and refusing what a page cannot play."""

import html
import io
import re

import numpy as np
import pytest

import conwaylab as life
from conwaylab.core.rule_forms import Transitions
from conwaylab.standalone import rule_trees
from tests.support import oracle
from tests.support.commands import life as command
from tests.support.pages import HOOK
from tests.support.rule_cases import LOPSIDED


def shown_text(world):
    """Return the title and the comments on a world's page."""
    page = life.dumps(world, "html")
    parts = re.search(r'(?s)<h1>(.*?)</h1>.*<pre id="about">(.*?)</pre>', page).groups()
    return tuple(map(html.unescape, parts))


@pytest.mark.parametrize(
    "world",
    [
        life.World(HOOK, comments=["A hook", "é </script> [[ ZOOM 4 ]]"], generation=10**30),
        life.World(HOOK, "B013/S23", size=(9, 5), generation=1),
        life.World(HOOK, "LifeHistory:K9*,5"),
        life.World(HOOK, "QuadLife"),
        life.World(None, size=(20, 12)),
    ],
    ids=["comments", "b0", "klein", "embedded-table", "empty"],
)
def test_a_page_reads_back_as_its_world(world, tmp_path):
    world = world.copy().step(2)
    world.save(tmp_path / "page.HTM")
    loaded = life.load(tmp_path / "page.HTM")
    assert (loaded.rule, loaded.board, loaded.comments) == (world.rule, world.board, world.comments)
    assert loaded.generation == world.generation
    assert loaded.step(3).pattern == world.step(3).pattern


def test_a_page_is_the_same_ascii_however_it_is_saved(tmp_path):
    world = life.World(HOOK, comments=["Søren's → hook"])
    world.save(tmp_path / "page.html")
    world.save(file := io.StringIO(), "html")
    assert (tmp_path / "page.html").read_bytes().decode("ascii") == file.getvalue()


def test_a_damaged_page_is_refused():
    page = life.dumps(life.World(oracle.soup(1, 40, 30)), "html")
    for length in range(60, 64):
        with pytest.raises(life.LifeError, match="the page is damaged or cut short"):
            life.loads(page[: page.index("data-conwaylab-rle") + length])


@pytest.mark.parametrize(
    ("text", "title", "comments"),
    [
        ("#C First\n#N Hook\n#O Ann\n", "Hook", "First\nAnn"),
        ("#C [[ ZOOM 4 ]]\n#C Hook\n#C Press Play.\n", "Hook", "Press Play."),
        (f"#C {'Long ' * 11}\n", "Conway's Game of Life", ("Long " * 11).strip()),
        ("", "Conway's Game of Life", ""),
    ],
)
def test_the_title_is_the_name_or_a_short_first_comment(text, title, comments):
    assert shown_text(life.loads(f"{text}x = 4, y = 2\n4o$3bo!")) == (title, comments)


@pytest.mark.parametrize(
    "rule",
    ["B3/S23", "23/3/256", f"{LOPSIDED.name}Super", "B013/S23Investigator", "B02-a3j/S12ce4tSuper"],
)
def test_a_page_is_under_60_kilobytes(rule):
    assert len(life.dumps(life.World(HOOK, rule), "html")) < 60_000


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: life.World(HOOK, "Bosco"), "long range: make a GIF with animate"),
        (lambda: life.World(HOOK, "B013/S23:T5000,4000"), "would fill the 5000x4000 torus"),
        (
            lambda: life.load("gosper-glider-gun").step(10**30),
            "the limit is 16,777,216: save a part",
        ),
        (lambda: life.World([(0, 0), (10**13, 0)]), "over 10\\^12 cells across"),
        (lambda: life.World([(999 * n, 0) for n in range(9000)]), "so spread out"),
    ],
    ids=["range", "b0", "population", "width", "sparse"],
)
def test_what_a_page_cannot_play_is_refused(make, cause, tmp_path):
    with pytest.raises(life.LifeError, match=cause):
        make().save(tmp_path / "page.html")
    assert not [*tmp_path.glob("*.html")]


def test_the_command_makes_an_empty_board_at_generation_0(tmp_path):
    command("run", "--size", "20x12", "-o", path := tmp_path / "board.html")
    world = life.load(path)
    assert (world.size, world.generation, world.population) == ((20, 12), 0, 0)


def test_the_command_names_a_built_in_pattern_and_publishes_a_window(tmp_path):
    path = tmp_path / "gun.html"
    done = command("run", "gosper-glider-gun", "-g", "1e9", "-o", path, status=2)
    assert "too large for a web page" in done.stderr and "--window X,Y,W,H" in done.stderr
    command("run", "gosper-glider-gun", "-g", "3e9", "--window", "-2,-2,30,11", "-o", path)
    gun = set(life.pattern("gosper-glider-gun"))
    assert set(life.load(path).pattern) == {
        (x, y) for x, y in oracle.step(gun, 60) if x < 28 and y < 9
    }
    assert "<title>Gosper glider gun</title>" in path.read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--rule", "Bosco", "-g", "1e30"], "long range: make a GIF instead, with -o FILE.gif"),
        (["--size", "9x7", "--track"], "cannot --track on a finite board"),
        (["--loop"], "--loop makes an animation"),
    ],
)
def test_the_command_refuses_before_it_runs(flags, cause, tmp_path):
    assert cause in command("run", "glider", *flags, "-o", tmp_path / "a.html", status=2).stderr


@pytest.mark.parametrize("seed", range(5))
def test_a_tables_tree_gives_the_first_matching_transition(seed):
    rng = np.random.default_rng(seed)
    states, count, inputs = 3 + seed % 2, 1 + 7 * seed, ((0, 0), (0, -1), (1, 0), (0, 1), (-1, 0))
    allows = rng.random((len(inputs), states, count)) < 0.7
    outputs = rng.integers(0, states, count).astype(np.uint8)
    masks = np.packbits(allows, axis=-1, bitorder="little")
    tree = rule_trees._build_tree(Transitions(inputs, masks, outputs))
    for cells in np.ndindex(*[states] * len(inputs)):
        matches = (n for n in range(count) if allows[range(len(inputs)), cells, n].all())
        assert tree.fate(cells) == next((outputs[n] for n in matches), cells[0])


def test_a_table_whose_tree_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(rule_trees, "_MAX_WORDS", 1000)
    rule_trees.tree_of_rule.cache_clear()
    with pytest.raises(life.LifeError, match="WireWorld, because its table is too large"):
        life.dumps(life.World(HOOK, "WireWorld"), "html")
