"""Every function that takes a World or a Pattern also takes a 2-D array, or a Frame."""

import operator
from importlib.util import find_spec

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from tests.support import oracle
from tests.support.environment import import_required, require
from tests.support.rule_cases import DYING, FLASHING

# A glider in a 6x5 array, with a different margin on each side.
GLIDER = {(3, 1), (4, 2), (2, 3), (3, 3), (4, 3)}
ARRAY = np.array([[(x, y) in GLIDER for x in range(6)] for y in range(5)], np.uint8)
OTHER = {(3, 1), (4, 2), (0, 0), (-2, 7)}


def framework(function, name):
    return pytest.param(function, id=name, marks=[pytest.mark.slow, pytest.mark.posix])


@pytest.fixture(
    params=[
        pytest.param(lambda a: a.astype(bool), id="bool"),
        pytest.param(lambda a: a.astype(">i8"), id="big-endian"),
        pytest.param(lambda a: a.astype(float), id="float"),
        pytest.param(lambda a: a.tolist(), id="lists"),
        pytest.param(np.asfortranarray, id="fortran"),
        pytest.param(lambda a: np.repeat(a[::-1], 2, -1)[::-1, ..., ::2], id="strided"),
        framework(lambda a: import_required("torch").tensor(a), "torch"),
        framework(
            lambda a: import_required("torch").tensor(a).bfloat16().requires_grad_(), "torch-grad"
        ),
        framework(lambda a: import_required("jax.numpy").asarray(a), "jax"),
        framework(lambda a: import_required("jax.numpy").asarray(a, "bfloat16"), "jax-bfloat16"),
    ]
)
def convert(request):
    """Return a function that copies a uint8 array into another kind of array."""
    return request.param


def shifted(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def assign(cells):
    world = World()
    world.pattern = cells
    return world


def test_an_array_is_a_board_to_world_and_dumps(convert):
    for world in World(convert(ARRAY)), life.loads(life.dumps(convert(ARRAY))):
        assert (world.size, world.edges, set(world)) == ((6, 5), "dead", GLIDER)
        assert set(world.step(9)) == oracle.step(GLIDER, 9, size=(6, 5))


def test_view_edits_a_board_of_the_arrays_size():
    require(find_spec("anywidget"), "anywidget")
    widget = life.view(ARRAY.astype(float))
    widget.close()
    assert (widget.world.size, set(widget.world)) == ((6, 5), GLIDER)


def test_an_array_is_on_the_open_plane_to_the_analyses(convert):
    array = convert(ARRAY)
    identity = life.identify(array)
    assert (identity.name, identity.displacement) == ("glider", (1, 1))
    assert life.identify(convert(np.ones((1, 3), np.uint8))).name == "blinker"
    assert life.census(array).objects == {"xq4_153": 1}
    assert [set(each.pattern) for each in life.objects(array)] == [GLIDER]


def test_a_board_in_the_rule_keeps_the_positions():
    rule = "B3/S23:T20,10"
    assert [set(each.pattern) for each in life.objects(ARRAY, rule)] == [GLIDER]
    assert life.census(ARRAY, "B3/S23:P6,5").objects == {"xs4_33": 1}
    with pytest.raises(LifeError, match="does not fit"):
        life.identify(ARRAY, "B3/S23:T4,10")


def test_census_many_takes_a_list_or_a_batch(convert):
    batch = np.zeros((3, 5, 6), np.uint8)
    batch[0], batch[2, 0, :3] = ARRAY, 1
    for patterns in convert(batch), [convert(each) for each in batch]:
        counts = [each.objects for each in life.census_many(patterns)]
        assert counts == [{"xq4_153": 1}, {}, {"xp2_7": 1}]


def test_census_many_keeps_the_order_of_mixed_items():
    on_board = next(World(ARRAY).run(0))
    results = life.census_many([ARRAY, on_board, [(0, 0), (1, 0), (2, 0)], Pattern()])
    assert [each.objects for each in results] == [{"xq4_153": 1}, {"xs4_33": 1}, {"xp2_7": 1}, {}]
    with pytest.raises(LifeError, match="item 1: cell state 3"):
        life.census_many([ARRAY, 3 * ARRAY])
    with pytest.raises(LifeError, match="or a 3-D array"):
        life.census_many(ARRAY)


def test_a_predecessor_of_an_array():
    parent = life.predecessor(ARRAY)
    assert parent.edges == "open" and oracle.step(parent) == GLIDER
    parent = life.predecessor(ARRAY, rule="B36/S23:T8,7")
    high_life = oracle.life_like({3, 6}, {2, 3})
    assert parent.board == "T8,7" and oracle.step(parent, 1, high_life, (8, 7), True) == GLIDER


@pytest.mark.parametrize(
    "alive",
    [
        [[0, 0, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0]],
        [[3, 1], [0, 2]],
        np.array([[3, 1], [0, 2]]),
        [range(3, 0, -2), {0: 1, 2: 1}.keys()],
    ],
    ids=["mask", "lists of pairs", "array of pairs", "other pairs"],
)
def test_discover_reads_two_columns_as_pairs_and_others_as_a_mask(alive):
    dead = np.array([[True, False], [True, False]])
    cells = set(life.discover((6, 5), alive=alive, dead=dead))
    assert oracle.step(cells) == cells >= {(3, 1), (0, 2)} and not cells & {(0, 0), (0, 1)}


def test_assigning_finding_and_replacing(convert):
    array = convert(ARRAY)
    assert set(assign(array)) == set(Pattern.from_numpy(array)) == GLIDER
    field = Pattern(shifted(GLIDER, 10, -7) | {(40, 3)})
    assert [set(each) for each in field.find(array)] == [shifted(GLIDER, 10, -7)]
    replaced = field.replace(array, convert(np.array([[0, 1, 1]], np.uint8)))
    assert set(replaced) == {(11, -7), (12, -7), (40, 3)}


@pytest.mark.parametrize("at", [None, (3, 1), (-2, -1)], ids=str)
@pytest.mark.parametrize("mode", ["or", "xor", "erase", "copy"])
def test_paste_places_the_whole_array(mode, at):
    old = oracle.soup(1, 11, 8)
    new = shifted(GLIDER, *at or (0, 0))
    covered = shifted({(x, y) for x in range(6) for y in range(5)}, *at or (0, 0))
    expected = {"or": old | new, "xor": old ^ new, "erase": old - new, "copy": old - covered | new}
    assert set(World(old, size=(11, 8)).paste(ARRAY, at, mode)) == expected[mode]


def test_a_paste_that_does_not_fit_changes_nothing():
    world = World(ARRAY)
    with pytest.raises(LifeError, match="does not fit"):
        world.paste(ARRAY, (2, 0), "copy")
    assert set(world) == GLIDER


def test_operators_take_an_array_on_either_side(convert):
    array = convert(ARRAY)
    for function in operator.or_, operator.and_, operator.xor, operator.sub:
        on_right, on_left = function(Pattern(OTHER), array), function(array, Pattern(OTHER))
        assert type(on_right) is type(on_left) is Pattern
        assert (set(on_right), set(on_left)) == (function(OTHER, GLIDER), function(GLIDER, OTHER))
    for name in "eq", "ne", "le", "lt", "ge", "gt":
        function = getattr(operator, name)
        for cells in GLIDER, OTHER, GLIDER | OTHER, GLIDER & OTHER, shifted(GLIDER, 1, 0):
            assert function(Pattern(cells), array) is function(cells, GLIDER)
            assert function(array, Pattern(cells)) is function(GLIDER, cells)


def test_operators_keep_an_arrays_states():
    pattern = World([[1, 1, 0]], DYING.name).pattern
    array = np.array([[0, 4, 5]])
    assert (pattern | array).to_numpy().tolist() == [[1, 4, 5]]
    assert (array | pattern).to_numpy().tolist() == [[1, 1, 5]]
    assert (array | pattern).rule == pattern.rule
    assert Pattern.from_numpy([[1, 4]]) == [[1, 4]] and Pattern.from_numpy([[1, 4]]) != [[1, 1]]


def test_equality_with_an_array_that_holds_no_cells_is_false():
    for array in np.ones(3), np.ones((1, 1, 3)), -np.ones((1, 3)), np.array([["a"]]), [[1], []]:
        assert (Pattern(GLIDER) == array) is (array == Pattern(GLIDER)) is False


def test_other_arithmetic_treats_a_pattern_as_its_array():
    pattern, expected = Pattern(GLIDER), ARRAY[1:4, 2:5]
    board = np.zeros((5, 6), np.uint8)
    board[1:4, 2:5] |= pattern
    assert np.array_equal(board, ARRAY)
    assert np.array_equal(np.ones((3, 3), int) + pattern, 1 + expected)
    assert np.array_equal(np.equal(pattern, 1), expected) and np.sum(pattern) == 5


TAKERS = {
    "World": World,
    "paste": lambda cells: World().paste(cells),
    "assign": assign,
    "dumps": life.dumps,
    "identify": life.identify,
    "census": life.census,
    "objects": life.objects,
    "census_many": lambda cells: life.census_many([cells]),
    "predecessor": life.predecessor,
    "find": lambda cells: life.pattern("glider").find(cells),
    "replace": lambda cells: life.pattern("glider").replace(GLIDER, cells),
    "or": lambda cells: life.pattern("glider") | cells,
    "reflected": lambda cells: cells - life.pattern("glider"),
    "subset": lambda cells: life.pattern("glider") <= cells,
}


@pytest.mark.parametrize("name", TAKERS)
def test_a_bad_array_is_refused_with_its_cause(name):
    for array, cause in [
        ([1, 1, 1], "2 axes, not 1"),
        (np.ones((2, 3, 4)), "2 axes, not 3"),
        ([[1, -1, 1]], "state -1 is out of range"),
        (np.array([[1, np.nan, 1]]), "state nan is out of range"),
        (np.array([[1, 0.5, 1]]), "state 0.5 is out of range"),
        ([[1, 1, 1], [1]], "rows differ in length"),
        (255 * ARRAY, "state 255 is not allowed in the 2-state rule B3/S23"),
        (np.array([[0, 0], [1, 0], [2, 0]]), r"2 columns that holds 2 .* Pattern\(array\)"),
        ([[0, -1], [1, 0]], "2 columns that holds -1"),
    ]:
        with pytest.raises(LifeError, match=cause):
            TAKERS[name](array)


def test_only_tuples_and_the_constructor_read_two_columns_as_positions():
    rows = [[0, 1], [1, 1], [1, 0]]
    as_rows, as_pairs = {(1, 0), (0, 1), (1, 1), (0, 2)}, {(0, 1), (1, 1), (1, 0)}
    assert set(assign(rows)) == set(World(np.array(rows))) == as_rows
    assert set(assign([*map(tuple, rows)])) == set(Pattern(np.array(rows))) == as_pairs
    assert World([[0, 4], [1, 0]], DYING.name).to_numpy().tolist() == [[0, 4], [1, 0]]
    with pytest.raises(LifeError, match="could be positions or states"):
        Pattern(GLIDER).find([[0, 4], [1, 0]])
    with pytest.raises(LifeError, match="from_numpy"):
        Pattern(ARRAY)


@pytest.mark.parametrize(
    "make_world",
    [
        lambda: World(shifted(GLIDER, -9, 4), "B36/S23"),
        lambda: World(ARRAY, DYING.name, edges="klein"),
        lambda: World(ARRAY, FLASHING.name),
        lambda: World(GLIDER, FLASHING.name),
        lambda: life.loads(f"x = 3, y = 2, rule = {FLASHING.name}:P9,7\n3o$bo!"),
        lambda: World(GLIDER, "LifeHistory"),
    ],
    ids=["open", "dying", "B0 board", "B0 plane", "B0 from Golly", "markings"],
)
@pytest.mark.filterwarnings("ignore:Golly will step")
def test_a_frame_stands_for_its_world_at_that_moment(make_world):
    world = make_world()
    *_, frame = world.run(3)
    assert life.dumps(frame) == life.dumps(world)
    assert life.identify(frame, generations=40) == life.identify(world, generations=40)
    assert World(frame).step(5).pattern == world.copy().step(5).pattern
    assert make_world().paste(frame, mode="xor").pattern == make_world().pattern ^ world.pattern
    assert frame | Pattern() == world.pattern == frame


def test_a_frame_keeps_its_positions_and_takes_other_settings():
    *_, frame = World(shifted(GLIDER, 5, 2)).run(2)
    cells = oracle.step(shifted(GLIDER, 5, 2), 2)
    assert set(assign(frame)) == set(life.objects(frame)[0].pattern) == cells
    assert oracle.step(life.predecessor(frame)) == cells
    world = World(frame, "B36/S23", size=(20, 9), edges="torus")
    assert (world.rule, world.board, world.generation, set(world)) == ("B36/S23", "T20,9", 2, cells)
