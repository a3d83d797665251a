"""Listing a generation's objects on every kind of board, with their apgcodes and names."""

import base64
import random
import zipfile
from collections import Counter

import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.catalog.lookup import built_in_entries
from conwaylab.catalog.names import _names
from conwaylab.core.board import parse_board
from conwaylab.core.operations.wrapping import wrap_pattern
from conwaylab.player.player import Player
from tests.support import oracle
from tests.support.analysis import moved
from tests.support.commands import life as command
from tests.support.commands import records

BLOCK, GLIDER, GUN = map(life.pattern, ("block", "glider", "gosper-glider-gun"))
HEXAGONAL = "B2/S34H"


def summary(source):
    return [(each.kind, each.apgcode, set(each.pattern)) for each in life.objects(source)]


def wrapped_world(cells, suffix, rule="B3/S23"):
    """Return a world on the board that `suffix` names, with the cells wrapped over its edges."""
    return World(wrap_pattern(cells, parse_board(suffix)), f"{rule}:{suffix}")


def test_each_object_keeps_its_position():
    parts = (
        BLOCK.shift(-(10**22), -3),
        GLIDER.shift(9, 0),
        life.pattern("r-pentomino").shift(-40, 5),
    )
    block, glider, active = life.objects(parts[0] | parts[1] | parts[2])
    assert (block.pattern, glider.pattern, active.pattern) == parts
    assert (block.kind, block.apgcode, block.name) == ("still life", "xs4_33", "block")
    assert (glider.kind, glider.period, glider.displacement) == ("spaceship", 4, (1, 1))
    assert (active.kind, active.apgcode, active.name) == ("active", None, "R-pentomino")
    assert life.objects(Pattern()) == []


@pytest.mark.parametrize(
    "name", ["pentadecathlon", "queen-bee-shuttle", "hwss", "schick-engine", "pulsar"]
)
def test_one_object_in_every_phase(name):
    world, code = life.load(name), life.identify(name)
    for _ in range(code.period):
        assert summary(world.step()) == [(code.kind, code.apgcode, set(world.pattern))]


@pytest.mark.parametrize("generation", [0, 7, 16, 200, 1009])
def test_a_gun_is_one_object_and_its_gliders_are_others(generation):
    world = World(GUN).step(generation)
    gun, *gliders = life.objects(world)
    assert (gun.kind, gun.period) == ("gun", 30)
    assert set(gun.pattern) < oracle.step(set(gun.pattern), 30)
    assert {each.name for each in gliders} <= {"glider"}
    assert len(gliders) in (generation // 30, generation // 30 + 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule",
    [
        "B3/S23",
        "B3/S23:T70,41",
        "B3/S23:P70,41",
        "B36/S23:K70*,41",
        "B3/S23:C70,41",
        "B3/S23:S45",
        "B3/S23:T70+9,41",
        "B01245/S0125",
        HEXAGONAL,
        "B2/S/C3:T40,31",
    ],
)
def test_objects_partition_an_active_world_and_have_their_stated_periods(rule):
    world = World(Pattern(oracle.soup(5, 38, 27)), rule).step(151)
    found = life.objects(world)
    assert Counter(cell for each in found for cell in each.pattern) == Counter(world.pattern)
    periodic = [each for each in found if each.period]
    assert periodic or "C3" in rule
    for each in periodic:
        alone = world.copy()
        alone.pattern = each.pattern
        after = alone.step(each.period).pattern
        assert (
            after == each.pattern if not any(each.displacement) else len(after) == len(each.pattern)
        )


def test_the_objects_of_a_settled_pattern_match_its_census():
    world = life.load("acorn").step(10**30)
    assert Counter(each.apgcode for each in life.objects(world)) == life.census("acorn").objects
    with pytest.raises(LifeError, match="can be split into objects"):
        life.objects(World(GUN).step(10**30))


@pytest.mark.slow
@pytest.mark.parametrize(
    "suffix", ["T15,9", "T15+4,9", "T15,9-2", "K15*,9", "K15,9*", "K14*+1,9", "C15,9", "S17"]
)
@pytest.mark.parametrize("place", [(-1, 4), (6, -1)])
def test_an_object_across_a_joined_edge(suffix, place):
    for name, code in (("block", "xs4_33"), ("loaf", "xs7_2596"), ("toad", "xp2_7e")):
        world = wrapped_world(life.pattern(name).shift(*place), suffix)
        assert [each[1:] for each in summary(world)] == [(code, set(world.pattern))]
        assert life.census(world).objects == {code: 1}
        assert life.identify(world).apgcode == code
        assert Player(world).identify(min(world.pattern)).result().name == name


@pytest.mark.parametrize("suffix", ["T15,9", "T15+4,9", "K15*,9"])
@pytest.mark.parametrize("place", [(-1, 3), (4, -2), (-1, -1)])
def test_a_glider_crossing_an_edge_is_a_ship(suffix, place):
    found = life.identify(wrapped_world(GLIDER.shift(*place), suffix))
    assert (found.kind, found.period, found.name) == ("spaceship", 4, "glider")


def test_a_ship_crossing_an_edge_at_an_odd_generation_of_a_flashing_rule():
    world = wrapped_world(life.pattern("xq2_16").shift(-1, -1), "T25,19", "B013568/S01").step()
    assert summary(world) == [("spaceship", "xq2_16", set(world.pattern))]
    assert (life.identify(world).kind, life.identify(world).generation) == ("spaceship", 1)


@pytest.mark.parametrize("other", ["r-pentomino", "pond"])
def test_a_gun_whose_output_will_hit_something_is_listed_as_a_gun(other):
    world = World(GUN | life.pattern(other).shift(52, 36), size=(100, 60))
    world.pattern = world.pattern.shift(5, 5)
    assert ("gun", None, moved(GUN, 5, 5)) in summary(world)


def test_a_gun_across_the_corner_of_a_torus():
    world = wrapped_world(GUN.shift(-11, -4), "T160,90")
    assert summary(world) == [("gun", None, set(world.pattern))]


def test_patterns_whose_behaviour_depends_on_the_edges():
    row = {(3, 0), (4, 0), (5, 0)}
    world = World(Pattern(row | moved(BLOCK, 10, 5)), size=(12, 7))
    assert summary(world) == [("active", None, row), ("still life", "xs4_33", moved(BLOCK, 10, 5))]
    player = Player(world)
    assert player.identify((4, 0)).result().kind == "dies"
    player.select(life.Pattern(row).bounds)
    assert player.identify().result().kind == "dies"
    ring = {(x, y) for x in range(12) for y in (2, 4)}  # It is stable only because it wraps round.
    world = World(Pattern(ring), "B/S2", size=(12, 9), edges="torus")
    assert summary(world) == [("still life", None, ring)]
    assert life.census(world).objects == {"zz_BOARD": 1}


def test_objects_under_a_generations_rule():
    ship = life.load("brians-brain-ship")
    world = World(ship.pattern | ship.pattern.transform("flip-y").shift(40, 3), ship.rule)
    assert [(each.kind, each.apgcode) for each in life.objects(world)] == [("spaceship", None)] * 2


def test_inspecting_any_cell_identifies_its_whole_object():
    player = Player(World(GUN | life.pattern("pentadecathlon").shift(0, -30)))
    for _ in range(5):
        cells = set(player.world.step(3).pattern)
        assert player.identify(min(cell for cell in cells if cell[1] < -9)).result().period == 15
        for cell in (min(cells - {c for c in cells if c[1] < -9}), max(cells)):
            assert player.identify(cell).result().kind == "gun"


@pytest.mark.parametrize("zoom", [3, 70])
def test_inspecting_when_zoomed_out_finds_an_object_anywhere_in_the_pixel(zoom):
    rng, side = random.Random(zoom), 1 << zoom
    positions = [
        (4 * n * side + rng.randrange(side - 2), rng.randrange(side - 2)) for n in range(6)
    ]
    player = Player(World(Pattern(cell for at in positions for cell in moved(BLOCK, *at))))
    player.viewport.zoom = zoom
    for n in range(6):
        assert player.identify((4 * n * side, 0)).result().name == "block"
    with pytest.raises(LifeError, match="no object"):
        player.identify((0, 9 * side)).result()


def test_the_objects_command():
    (found,) = records("objects", "xs4_33", "--at", "7,-3")
    assert [(each["apgcode"], each["x"], each["y"]) for each in found] == [("xs4_33", 7, -3)]
    assert life.pattern(found[0]["pattern"]) == BLOCK
    lines = command("objects", "diehard").stdout.splitlines()
    assert lines[0].endswith("at generation 0") and "active" in lines[1]


# Apgcodes and names


def test_hexagonal_codes_are_lifelibs():
    assert {life.identify(text, HEXAGONAL).apgcode for text in ("o$o!", "o$bo!", "2o!")} == {
        "xp2_3"
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule", ["B3/S23", HEXAGONAL, "B245/S3H", "B2-a/S12", "B01245/S0125", "asymmetric"]
)
def test_every_code_reopens_as_its_object(rule):
    if rule == "asymmetric":  # This is Life with one more survival, which breaks every symmetry.
        neighbourhoods = [[n >> bit & 1 for bit in range(8, -1, -1)] for n in range(512)]
        bits = "".join(
            str(int(oracle.LIFE(c) or c == [1, 1, 0, 0, 1, 1, 1, 0, 0])) for c in neighbourhoods
        )
        rule = "MAP" + base64.b64encode(int(bits, 2).to_bytes(64)).decode()
    codes = {
        *life.search(60, "k_hex", rule=rule).objects,
        *life.census("soup:k_hex88", rule).objects,
    }
    assert len(codes) > 2
    for code in codes:
        assert life.identify(code, rule).apgcode == code
    if rule.startswith("MAP"):
        boats = (life.pattern("boat").transform(name) for name in oracle.MOVES)
        assert len({life.identify(boat, rule).apgcode for boat in boats}) == 4


def test_each_name_is_of_a_canonical_code():
    listed = _names().keys() - {entry.apgcode for entry in built_in_entries()}
    assert len(_names()) > 150 and len(set(_names().values())) == len(_names())
    for code in listed:
        assert life.identify(code).apgcode == code


def test_an_object_that_behaves_as_in_life_keeps_its_name():
    assert life.identify(GLIDER, "B38/S238").name == "glider"
    assert life.census(BLOCK | GLIDER.shift(9, 9), "HighLife").names == {
        "xs4_33": "block",
        "xq4_153": "glider",
    }
    assert "boat" in str(life.identify(life.pattern("boat") | GLIDER.shift(9, 9), "HighLife"))
    # The middle cell of this blinker dies, and is born again.
    assert life.identify("3o!", "B23/S").name is None
    assert life.identify("beehive", "B3/S023").name == "beehive"


def test_objects_are_named_from_the_users_collections(tmp_path, monkeypatch):
    rare, toad = life.pattern("xs18_8ehlmzw12452"), Pattern([(0, 0), (1, 1)])
    (tmp_path / "rare.rle").write_text(
        "#N Old \x1b[2Jboot\n" + life.dumps(rare.transform("flip-x"))
    )
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("duoplet.rle", life.dumps(World(toad, "B2/S").step()))
        archive.writestr("mine.rle", "#N Mine\n" + life.dumps(BLOCK))
    assert life.identify(rare).name is None
    monkeypatch.setenv("CONWAYLAB_PATTERNS", str(tmp_path))
    assert life.identify(rare).name == life.identify(rare, "B38/S23").name == "Old boot"
    assert [each.name for each in life.objects(rare | BLOCK.shift(30, 1))] == [
        "Old boot",
        "block",
    ]
    assert life.census(toad, "B2/S").names == {"xp2_12": "duoplet"}
    (tmp_path / "rare.rle").unlink()
    assert life.identify(rare).name is None
