import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conwaylab import LifeError, Pattern
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.conversions import rectangle
from conwaylab.core.operations.patterns import highest_state
from tests.support.oracle import MOVES, cells_of, normalised, soup

near = st.integers(-70, 70)
anywhere = near | st.integers(-(10**30), 10**30)
cell_sets = st.sets(st.tuples(near, near), max_size=60)
scattered = st.sets(st.tuples(anywhere, anywhere), max_size=8)


@given(cell_sets | scattered)
def test_a_pattern_lists_its_cells_in_reading_order(cells):
    pattern = Pattern(cells)
    assert list(pattern) == sorted(cells, key=lambda cell: cell[::-1])
    assert pattern.population == len(cells)
    if cells:
        xs, ys = zip(*cells, strict=True)
        assert pattern.bounds == (min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
    else:
        assert pattern.bounds is None


@given(cell_sets | scattered, cell_sets, cell_sets)
def test_operators_match_sets(left, right, both):
    left, right = left | both, right | both
    a, b = Pattern(left), Pattern(right)
    assert set(a | b) == left | right
    assert set(a & b) == left & right
    assert set(a ^ b) == left ^ right
    assert set(a - b) == left - right
    assert (a == b) == (left == right)


@given(cell_sets, anywhere, anywhere)
def test_equal_cells_are_equal_however_they_were_made(cells, dx, dy):
    direct = Pattern((x + dx, y + dy) for x, y in cells)
    stray = Pattern([(-1003, 777)])
    indirect = ((Pattern(cells) | stray) - stray).shift(dx, dy)
    assert direct == indirect == pickle.loads(pickle.dumps(indirect))
    assert hash(direct) == hash(indirect)


@pytest.mark.parametrize("name", MOVES)
def test_transforms_keep_the_corner(name):
    cells = soup(1, 41, 23, at=(-7, 5))
    expected = {(x - 7, y + 5) for x, y in normalised({MOVES[name](*cell) for cell in cells})}
    assert set(Pattern(cells).transform(name)) == expected


@given(cell_sets | scattered, st.integers(0, 8) | st.just(120), near, near)
def test_a_pixel_is_lit_exactly_when_it_holds_life(cells, zoom, x, y):
    x, y = (x >> zoom) - 9, (y >> zoom) - 5
    lit = {((cx >> zoom) - x, (cy >> zoom) - y) for cx, cy in cells}
    expected = {(px, py) for px, py in lit if 0 <= px < 37 and 0 <= py < 21}
    assert cells_of(Pattern(cells).raster((x, y, 37, 21), zoom)) == expected


@given(cell_sets, near, near, st.integers(0, 90), st.integers(0, 90))
def test_crop(cells, x, y, width, height):
    inside = {(cx, cy) for cx, cy in cells if x <= cx < x + width and y <= cy < y + height}
    assert set(Pattern(cells).crop((x, y, width, height))) == inside


@pytest.mark.parametrize("states", [2, 3, 7, 256])
def test_states_survive_a_transform(states):
    array = np.random.default_rng(states).integers(0, states, (37, 50))
    pattern = Pattern.from_numpy(array)
    assert np.array_equal(pattern.transform("rotate-90").to_numpy(), np.rot90(array, -1))
    assert highest_state(pattern) == array.max()
    assert pattern.population == np.count_nonzero(array)


def test_a_trillion_cells_stay_compressed():
    solid = rectangle(Rect(-3, 5, 10**6, 10**6))
    both = solid | solid.transform("rotate-90").shift(10**30, 7)
    assert both.population == 2 * 10**12
    assert (both ^ solid.shift(1, 0)).population == 10**12 + 2 * 10**6
    assert cells_of(both.to_numpy((10**30 - 4, 11, 2, 2))) == {(1, 1)}
    for expand in (both.to_numpy, lambda: list(both)):
        with pytest.raises(LifeError, match=r"window.*\.mc"):
            expand()
