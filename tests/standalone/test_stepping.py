"""A page's cells equal the package's, for every family of rules and every kind of edge."""

import zlib

import numpy as np
import pytest

import conwaylab as life
from conwaylab.rules.registry import parse_rule_and_board
from tests.standalone.reading import COPY_WITH, copied_cells, copied_world
from tests.support import oracle
from tests.support.pages import shows
from tests.support.rule_cases import LOPSIDED

pytestmark = pytest.mark.slow

GENERATIONS = 100
# No turn or flip leaves these two rule files the same.
TABLE = """@RULE Lopsided
@TABLE
n_states:4
neighborhood:Moore
symmetries:none
var a={0,1,2,3}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
var g={a}
var h={a}
0,a,1,b,0,c,d,0,e,1
0,a,b,c,2,d,0,e,1,3
0,0,a,3,b,c,2,d,e,2
1,a,b,c,d,1,e,f,g,2
2,a,b,c,d,e,f,3,g,0
2,1,a,b,c,d,e,f,g,3
3,a,b,c,d,e,f,g,h,0
"""
TREE = """@RULE Sums
@TREE
num_states=3
num_neighbors=4
num_nodes=13
1 0 1 2
1 1 2 0
1 2 0 1
2 0 1 2
2 1 2 0
2 2 0 1
3 3 5 4
3 4 3 5
3 5 4 3
4 6 7 7
4 7 8 6
4 8 6 7
5 9 10 11
"""
RULES = {
    "life": "B3/S23",
    "life-like": "B36/S125",
    "hexagonal": "B2o/S2m34H",
    "von-neumann": "B13/S012V",
    "isotropic": "B2-a3j/S12ce4t",
    "map": LOPSIDED.name,
    "wolfram": "W110",
    "generations": "345/2/6",
    "256-states": "23/3/256",
    "flashing-b0": "B013/S23",
    "inverted-b0": "B0123478/S34678",
    "history": "LifeHistory",
    "super": "B36/S23Super",
    "investigator": "LifeInvestigator",
    "b0-history": "B013/S23History",
    "immigration": "Immigration",
    "quadlife": "QuadLife",
    "range-1": "R1,C3,S2-4,B3,NN",
    "wireworld": "WireWorld",
    "ant": "Langtons-Ant",
    "table": TABLE,
    "tree": TREE,
}
# A tile is 128x64, so these boards end within one, at its edge, and one cell beyond its edge.
BOARDS = [
    *("", "P131,70", "T150,67", "T128,64", "T129+37,65", "T140,66-5"),
    *("K134*,69", "K133,70*", "K132*+1,65", "K130,66*+1", "C135,68", "S131"),
    *("T0,67", "T133,0", "P0,65", "P129,0", "T3,1", "K2*,5", "C1,1"),
]
# Waits for a generation to show, and then gives its RLE and the population on the screen.
COPY_AT = f"""async (generation) => {{
    const text = (id) => document.getElementById(id).title;
    for (let frame = 0; text("generation") !== String(generation); frame++) {{
        if (frame > 3000) throw new Error("the page never showed the generation");
        await new Promise(requestAnimationFrame);
    }}
    return [await ({COPY_WITH})("copy"), Number(text("population"))];
}}"""


def soup_world(rule, board, generation=0):
    """Return a world with random cells in every state, right up to the edges of its board."""
    name, table = (rule.split()[1], rule) if rule.startswith("@") else (rule, "")
    suffix = f":{board}" if board else ""
    if table:
        world = life.loads(
            f"#CXRLE Gen={generation}\nx = 0, y = 0, rule = {name}{suffix}\n!\n{table}"
        )
    else:
        world = life.World(None, name + suffix, generation=generation)
    states = parse_rule_and_board(world.rule)[0].states
    width, height = world.size or (0, 0)
    rng = np.random.default_rng(zlib.crc32(f"{name}{board}".encode()))
    shape = height or 41, width or 53
    others = np.where(rng.random(shape) < 0.8, 1, rng.integers(1, states, shape))
    corner = 0 if width else -20, 0 if height else -30
    return world.paste((others * (rng.random(shape) < 0.4)).astype(np.uint8), corner)


def in_chromium(new_tab):
    page = new_tab(width=360, height=500)

    def copy_at(address, generation):
        page.goto(address)
        return page.evaluate(COPY_AT, generation)

    return copy_at


def in_firefox(firefox):
    def copy_at(address, generation):
        firefox.goto(address)
        return firefox.value(f"await ({COPY_AT})({generation})")

    return copy_at


@pytest.fixture(params=["chromium", "firefox"])
def assert_steps_alike(request, publish, new_tab, firefox):
    """Return a function that steps a world and its page, and compares them."""
    copy_at = in_chromium(new_tab) if request.param == "chromium" else in_firefox(firefox)

    def assert_steps_alike(world, generations=GENERATIONS):
        address = f"{publish(world)}#steps={generations}"
        rle, population = copy_at(address, world.step(generations).generation)
        copied = life.loads(rle)
        assert (copied.rule, copied.board) == (world.rule, world.board)
        assert (copied.generation, copied.pattern) == (world.generation, world.pattern), world.board
        assert population == world.population

    return assert_steps_alike


@pytest.mark.filterwarnings("ignore:in a World, W110")  # One board has a single row.
@pytest.mark.parametrize("family", RULES)
def test_each_family_on_each_board(assert_steps_alike, family):
    for number, board in enumerate(BOARDS):
        assert_steps_alike(soup_world(RULES[family], board, generation=number % 2))


@pytest.mark.parametrize("rule", ["B013/S23", "B0123478/S34678"])
@pytest.mark.parametrize("generation", [0, 1])
def test_gollys_dead_edges_under_b0(assert_steps_alike, rule, generation):
    text = f"#CXRLE Pos=-70,-33 Gen={generation}\nx = 3, y = 3, rule = {rule}:P140,67\nb2o$2o$bo!"
    world = life.loads(text)
    assert "Golly" in repr(world)
    assert_steps_alike(world)


@pytest.mark.parametrize("edges", ["torus", "klein", "cross", "sphere"])
def test_lone_ships_cross_into_empty_parts_of_a_board(assert_steps_alike, edges):
    world = life.World(None, size=(700, 700 if edges == "sphere" else 449), edges=edges)
    world.paste(life.load("glider").pattern, (300, 400)).paste(life.load("lwss").pattern, (9, 90))
    assert_steps_alike(world, 4000)


def test_the_largest_torus(open_page):
    side = 2_000_000_000
    cells = oracle.soup(3, 30, 20, at=(-15, -10))
    world = life.World({(x % side, y % side) for x, y in cells}, size=(side, side), edges="torus")
    page = open_page(world)
    page.evaluate("location.hash = 'steps=100'")
    shows(page, generation=100)
    rle = page.evaluate(COPY_WITH, "copy").replace(f":T{side},{side}", "")
    copied = {(x + side // 2, y + side // 2) for x, y in life.loads(rle).pattern}
    assert copied == {(x % side, y % side) for x, y in oracle.step(cells, 100)}


def test_far_positions_and_late_generations_stay_exact(open_page):
    world = life.load("glider").step(10**30 + 1)
    page = open_page(world)
    for _ in range(3):
        page.keyboard.press("Space")
    copied = copied_world(page)
    assert copied.generation == 10**30 + 4
    assert set(copied.pattern) == oracle.step(set(world.pattern), 3)


def test_memory_follows_the_live_cells(publish, new_tab):
    """A bitmap of the area that the gun's gliders cover would take 19 MB for each generation."""
    page = new_tab()
    page.add_init_script("""WebAssembly.Memory = class extends WebAssembly.Memory {
        constructor(options) { super(options); window.memory = this; }
    };""")
    for name, generations, megabytes in (("glider", 300_000, 1), ("gosper-glider-gun", 50_000, 4)):
        world = life.load(name)
        page.goto(f"{publish(world)}#steps={generations}")
        shows(page, generation=f"{generations:,}")
        assert copied_cells(page) == set(world.step(generations).pattern)
        assert page.evaluate("memory.buffer.byteLength") < megabytes << 20


def test_running_out_of_memory_pauses_and_keeps_the_cells(publish, new_tab, monkeypatch):
    monkeypatch.setattr("conwaylab.standalone.settings.MAX_MEMORY_BYTES", 1 << 18)
    world = life.World([(0, 0), (1, 0), (1, 2)], "B2/S")
    world.paste(life.World.random((9, 7), seed=1, edges="open").pattern)
    page = new_tab()
    page.goto(f"{publish(world)}#steps=100000")
    shows(page, message="The pattern has grown too large for this page.", play="Play")
    copied = copied_world(page)
    assert copied.pattern == world.step(copied.generation).pattern
