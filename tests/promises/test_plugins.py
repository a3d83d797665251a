"""New families of rules and a new engine, each in one place, with nothing else changed."""

import copy
import json
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import board_extent
from conwaylab.core.rule import Rule, StateStyle
from conwaylab.core.rule_forms import Logic
from conwaylab.engines import registry as engines
from conwaylab.engines.protocol import EngineKind
from conwaylab.player.player import Player
from conwaylab.render.text import draw_world
from conwaylab.rules import registry as rules
from conwaylab.rules.table import NeighbourhoodRule
from conwaylab.terminal import glyphs
from conwaylab.terminal.view import TerminalView
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.environment import ROOT

RED, BLUE = (255, 0, 0), (0, 102, 255)


@dataclass(frozen=True)
class Rivals(Rule):
    """A family that no built-in engine can run: two kinds of life, and a knight's move away.

    `table` has the next state for each state and each sum of the neighbours' states.
    """

    table: tuple[tuple[int, ...], ...]

    offsets = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2))  # all but one
    colours = StateStyle("dead"), StateStyle("live", colour=RED), StateStyle("live", colour=BLUE)

    def fate(self, nearby, generation):
        return self.table[nearby(0, 0)][sum(nearby(*offset) for offset in self.offsets)]

    @staticmethod
    def parse(text):
        if match := re.fullmatch(r"Rivals(\d+)", text):
            return Rivals.random(int(match[1]), text)
        return None

    @staticmethod
    def random(seed, name):
        table = np.random.default_rng(seed).integers(0, 3, (3, 15))
        table[0, 0] = 0
        return Rivals(name, 3, tuple(map(tuple, table.tolist())))


class PatientEngine:
    """An engine for any rule at all, which asks it for one cell's fate at a time."""

    def __init__(self, setup):
        self.rule, self.board = setup.rule, setup.board

    def load(self, pattern, generation):
        self.pattern, self.generation = pattern, generation

    def advance(self, generations, seconds):
        area = board_extent((self.bounds() or Rect(0, 0, 1, 1)).grow(self.rule.radius), self.board)
        rows = enumerate(self.pattern.to_numpy(area).tolist(), area.y)
        cells = {(x, y): state for y, row in rows for x, state in enumerate(row, area.x)}
        wrap = self.board.wrap if self.board else lambda x, y: (x, y)

        def fate(x, y):
            return self.rule.fate(
                lambda dx, dy: cells.get(wrap(x + dx, y + dy), 0), self.generation
            )

        states = np.reshape([fate(*cell) for cell in cells], (area.height, area.width))
        self.load(Pattern.from_numpy(states).shift(area.x, area.y), self.generation + 1)
        return 1

    def snapshot(self):
        return self.pattern

    def raster(self, view, zoom):
        return self.pattern.raster(view, zoom)

    def population(self):
        return self.pattern.population

    def bounds(self):
        return self.pattern.bounds


PATIENT = EngineKind(
    "patient",
    PatientEngine,
    refusal=lambda setup: None,
    start_cost=lambda outline: 1e9 * (outline.leaves + 1),
    speed=lambda cells: 1e4 / (cells.population() + 1),
)


@dataclass(frozen=True)
class Immigration(Rule):
    """A family that the built-in engines can run, though its neighbours see two planes.

    Cells live by `table` whatever their state, and are born blue if two neighbours are blue.
    """

    table: bytes

    offsets = tuple(offset for offset in oracle.AROUND if any(offset))

    @property
    def fingerprint(self):
        """The cache of kernels watches the package's source, which this file is not part of."""
        return super().fingerprint + Path(__file__).read_text("utf-8")

    def fate(self, nearby, generation):
        nine = [nearby(*offset) for offset in oracle.AROUND]
        lives = self.table[int("".join("01"[state > 0] for state in nine), 2)]
        return lives * (nine[4] or 1 + (nine.count(2) >= 2))

    @property
    def logic(self):
        def next_planes(planes, answers):
            (red, blue), (lives, has_blue_parents) = planes, answers
            is_blue = lives & (blue | (has_blue_parents - red))
            return lives - is_blue, is_blue

        two_or_more = bytes(n.bit_count() >= 2 for n in range(512))
        return Logic(
            tables=((self.table, two_or_more),),
            visible_planes=2,
            signals=lambda seen: (seen[0] | seen[1], seen[1]),
            next_planes=next_planes,
        )


@pytest.fixture
def plugged_in(monkeypatch):
    monkeypatch.setattr(rules, "FAMILIES", [*rules.FAMILIES, Rivals.parse])
    monkeypatch.setattr(engines, "ENGINES", [*engines.ENGINES, PATIENT])
    rules.parse_notation.cache_clear()
    yield
    rules.parse_notation.cache_clear()


NAMELESS = Rivals.random(3, "my own")  # no parser could make it again from its name
START = np.random.default_rng(1).integers(0, 3, (7, 11))


def rivals_after(states, generations, rule=NAMELESS):
    """The oracle, on a torus."""
    for _ in range(generations):
        total = sum(np.roll(states, (-dy, -dx), (-2, -1)) for dx, dy in rule.offsets)
        states = np.array(rule.table)[states, total]
    return states


@pytest.mark.parametrize("engine", ["auto", "patient"])
def test_a_new_family_on_a_new_engine_survives_a_copy_and_a_pickle(engine, plugged_in):
    world = World(START, NAMELESS, edges="torus", engine=engine).step(2)
    others = world.copy(), copy.deepcopy(world), pickle.loads(pickle.dumps(world))
    for each in (*others, world):
        assert np.array_equal(each.step(3).to_numpy(), rivals_after(START, 5))
        assert (each.rule, each.board, each.engine, each.generation) == (
            "my own",
            "T11,7",
            "patient",
            5,
        )


def test_its_pickle_opens_in_another_process(plugged_in):
    script = """if True:
        import pickle, sys
        from tests.promises import test_plugins
        test_plugins.engines.ENGINES.append(test_plugins.PATIENT)
        print(pickle.load(sys.stdin.buffer).step(4).to_numpy().tolist())"""
    saved = pickle.dumps(World(START, NAMELESS, edges="torus"))
    output = subprocess.check_output([sys.executable, "-c", script], input=saved, cwd=ROOT)
    assert json.loads(output) == rivals_after(START, 4).tolist()


def test_it_spreads_by_its_radius_on_the_open_plane(plugged_in):
    world = World(Pattern.from_numpy(START).shift(-30, 10**20), NAMELESS).step(3)
    assert world.pattern == Pattern.from_numpy(rivals_after(np.pad(START, 7), 3)).shift(
        -37, 10**20 - 7
    )


def test_its_parser_serves_names_and_files(plugged_in, tmp_path):
    World(START, "Rivals8:T11,7").step().save(tmp_path / "a.rle")
    expected = rivals_after(START, 3, Rivals.random(8, ""))
    assert np.array_equal(life.load(tmp_path / "a.rle").step(2).to_numpy(), expected)


def test_evolve_finds_the_new_engine(plugged_in):
    boards = np.stack([START, START[::-1]])
    assert np.array_equal(life.evolve(boards, 3, NAMELESS, "torus"), rivals_after(boards, 3))


def test_analysis_takes_the_rule_whole(plugged_in):
    (record,) = life.sweep(NAMELESS, 0.5, 1, size=(3, 2), workers=1)
    world = World.random((3, 2), 0.5, 0, rule=NAMELESS, edges="torus")
    states, seen = world.to_numpy().astype(int), {}
    while states.tobytes() not in seen:
        seen[states.tobytes()] = len(seen)
        states = rivals_after(states, 1)
    settled_at, identity = seen[states.tobytes()], life.identify(world)
    assert (record["settled_at"], record["period"]) == (settled_at, len(seen) - settled_at)
    assert (identity.rule, identity.generation) == ("my own", settled_at)
    with pytest.raises(LifeError, match="a census needs a rule over 3x3 cells"):
        life.census(life.pattern("block"), Rivals("two", 2, ((0,) * 8, (1,) * 8)))


def test_front_ends_ask_the_rule_for_colours_and_explanations(plugged_in, tmp_path):
    world = World(START, NAMELESS, edges="torus")
    world.save(tmp_path / "a.png", cell_size=1)
    pixels = np.array(Image.open(tmp_path / "a.png").convert("RGB"))
    assert np.array_equal(pixels, np.array([(255, 255, 255), RED, BLUE])[START])
    assert draw_world(simulation_of(world), "ascii", None)[0] == "\n".join(
        map("".join, np.where(START, "O", "-"))
    )
    view = TerminalView(player := Player(world), "ascii")
    view.resize(11, 7)
    inks = np.array(glyphs.PALETTE)[view.draw(None).foreground]
    assert np.array_equal(inks[START > 0], pixels[START > 0])
    live = sum(np.roll(START > 0, (-dy, -dx), (0, 1)).astype(int) for dx, dy in NAMELESS.offsets)
    for (y, x), fate in np.ndenumerate(rivals_after(START, 1)):
        outcome = "stays as it is" if fate == START[y, x] else f"goes to state {fate}"
        assert player.explain(x, y).endswith(f"it {outcome}.")
        assert world.neighbors(x, y) == live[y, x]


def test_what_no_engine_supports_is_refused_at_once():
    with pytest.raises(LifeError, match="no engine runs my own on a 11x7 torus"):
        World(START, NAMELESS, edges="torus")
    with pytest.raises(LifeError, match="the tiles engine runs rules over 3x3 cells, not my own"):
        World(None, NAMELESS, engine="tiles")


@pytest.mark.parametrize("rule", ["B3/S23", "B2-a/S12", "B2/S34H", "B013/S23", "345/2/4", "/2/3V"])
def test_the_new_engine_runs_the_built_in_families(rule, plugged_in):
    start = Pattern(oracle.soup(1, 12, 7))
    patient, auto = (World(start, rule, engine=name).step(7) for name in ("patient", "auto"))
    assert (patient.pattern, patient.engine, auto.engine) == (auto.pattern, "patient", "grid")


def test_a_world_falls_back_on_auto_for_a_rule_that_its_engine_cannot_run(plugged_in):
    player = Player(World(Pattern.from_numpy(START % 2), engine="hashlife"))
    player.change_settings("Rivals3", (11, 7), "torus")
    assert np.array_equal(player.world.step(2).to_numpy(), rivals_after(START % 2, 2))


def immigrants_after(states, generations, table, mode):
    """The oracle, with edges as NumPy's `pad` makes them."""
    height, width = states.shape
    for _ in range(generations):
        wide = np.pad(states, 1, mode)
        nine = np.array([wide[y : y + height, x : x + width] for y in range(3) for x in range(3)])
        lives = np.array(list(table))[np.tensordot(256 >> np.arange(9), nine > 0, 1)]
        states = lives * np.where(states, states, 1 + ((nine == 2).sum(axis=0) >= 2))
    return states


def immigration(base):
    return Immigration(f"Immigration over {base}", 3, rules.parse_rule(base).table)


@pytest.mark.slow
@pytest.mark.parametrize("cpu", host_targets())
@pytest.mark.parametrize("engine", ["grid", "tiles", "hashlife"])
@pytest.mark.parametrize("base", ["B3/S23", "B2-a3/S12"])
def test_a_family_with_logic_runs_on_the_built_in_engines(base, engine, cpu, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    rule, start = immigration(base), np.random.default_rng(2).choice([0, 0, 1, 2], (29, 53))
    world = World(Pattern.from_numpy(start), rule, engine=engine).step(13).copy().step(8)
    expected = immigrants_after(np.pad(start, 21), 21, rule.table, "constant")
    assert world.pattern == Pattern.from_numpy(expected).shift(-21, -21)


@pytest.mark.slow
@pytest.mark.parametrize(("edges", "mode"), [("dead", "constant"), ("torus", "wrap")])
@pytest.mark.parametrize("shape", [(9, 14), (1030, 1500)])
def test_it_runs_on_plain_boards(edges, mode, shape):
    rule, start = immigration("B3/S23"), np.random.default_rng(3).choice([0, 0, 1, 2], shape)
    world, expected = (
        World(start, rule, edges=edges).step(5),
        immigrants_after(start, 5, rule.table, mode),
    )
    assert np.array_equal(world.to_numpy(), expected)
    assert world.population == np.count_nonzero(expected)


@pytest.mark.parametrize("edges", ["klein", "cross"])
def test_both_of_its_planes_cross_a_twisted_edge(edges, plugged_in):
    rule = immigration("B34/S234")
    expected = World(START, rule, edges=edges, engine="patient").step(6).to_numpy()
    assert np.array_equal(
        World(START, rule, edges=edges, engine="grid").step(6).to_numpy(), expected
    )
    assert np.array_equal(life.evolve([START] * 99, 6, rule, edges)[-1], expected)


def test_a_search_never_goes_by_the_rules_name():
    for name in ("B36/S125", "B2-a/S12"):
        rule = NeighbourhoodRule("mine", 2, rules.parse_rule(name).table)
        ours, named = (life.search(40, "whole", rule=each) for each in (rule, name))
        assert (ours.rule, ours.objects, ours.longest_lived) == (
            "mine",
            named.objects,
            named.longest_lived,
        )
        soup = life.pattern("soup:whole1")
        assert str(life.identify(soup, rule)) == str(life.identify(soup, name)).replace(
            name, "mine"
        )
