"""`life run` with --window, --track and --loop, checked by decoding the files that it writes."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ImageSequence

import conwaylab as life
from conwaylab.cli.main import life as commands
from tests.render.test_images import GLIDER, frames, live_cells, opened
from tests.support.oracle import cells_of, life_like, normalised, soup, step, step_arrays

SOUP = soup(5, 13, 7)
BLOCK = {(0, 0), (1, 0), (0, 1), (1, 1)}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    """Run the command in this process. Bad input raises a LifeError."""
    flags = " ".join(map(str, arguments)).split()
    result = CliRunner().invoke(commands, ["run", *flags], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def saved(cells, rule=None, **settings):
    """Return the name of a file of these cells. A picture keeps the whole world, with no notice."""
    life.World(life.Pattern(cells), rule, **settings).save("start.png")
    return "start.png"


def read(name):
    with open(name, "rb") as file:
        return file.read()


def named(name):
    return set(life.pattern(name))


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def inside(cells, x, y, width, height):
    """Return the cells in a window, relative to its corner."""
    return {(a, b) for a, b in moved(cells, -x, -y) if 0 <= a < width and 0 <= b < height}


def history(cells, start, count, **settings):
    generations = [step(cells, start, **settings)]
    while len(generations) < count:
        generations.append(step(generations[-1], **settings))
    return generations


def tracked(generations, displacement, period, start=0):
    """Return each generation as seen from a view that moves by whole cells."""
    dx, dy = displacement
    numbered = enumerate(generations, start)
    return [moved(cells, -(dx * n // period), -(dy * n // period)) for n, cells in numbered]


def aligned(generations):
    """Move all the generations alike, so that the first one's bounds start at (0, 0)."""
    left, top = map(min, zip(*generations[0], strict=True))
    return [moved(cells, -left, -top) for cells in generations]


def film(*arguments):
    """Return the cells of each frame of a GIF, and what the command said."""
    result = run(*arguments, "--cell-size 1 -o a.gif")
    return frames(read("a.gif")), result.stderr


def loop(*arguments):
    """Return the cells of each frame of a loop, its period and its first generation."""
    seen, messages = film(*arguments, "--loop")
    period, start = re.search(r"period (\d+), from generation (\d+)", messages).groups()
    return seen, int(period), int(start)


@pytest.mark.parametrize("window", [(-3, -2, 9, 6), (4, 1, 20, 3), (100, -100, 2, 3)])
@pytest.mark.parametrize("far", [0, -(10**30)])
def test_a_window_shows_exactly_its_cells(window, far):
    x, y, width, height = window
    flags = saved(moved(SOUP, far, far)), f"--window {x + far},{y + far},{width},{height} -g 3"
    expected = [inside(cells, *window) for cells in history(SOUP, 0, 4)]
    assert film(*flags)[0] == expected
    run(*flags, "--cell-size 7 -o a.png")
    image = opened(read("a.png"))
    assert (image.size, live_cells(image, 7)) == ((7 * width, 7 * height), expected[-1])
    run(*flags, "-o a.svg")
    svg = read("a.svg").decode()
    runs = (map(int, each) for each in re.findall(r"M(\d+) (\d+)h(\d+)v1", svg))
    assert {(left + n, top) for left, top, length in runs for n in range(length)} == expected[-1]
    assert f'viewBox="0 0 {width} {height}"' in svg
    run(*flags, "-o a.mc")
    for name in "a.png", "a.svg", "a.mc":
        assert set(life.load(name)) == moved(expected[-1], x + far, y + far)
    run(*flags, "-o a.npy")
    assert (np.load("a.npy").shape, cells_of(np.load("a.npy"))) == ((height, width), expected[-1])
    rows = run(*flags, "--style ascii").stdout.splitlines()[:-1]
    drawing = np.array([list(row) for row in rows]) == "O"
    assert (drawing.shape, cells_of(drawing)) == ((height, width), expected[-1])


@pytest.mark.parametrize("edges", ["dead", "torus"])
def test_the_part_of_a_window_beyond_the_board_is_blank(edges):
    seen, _ = film(saved(SOUP, size=(13, 7), edges=edges), "--window 8,-2,9x12 -g 3")
    generations = history(SOUP, 0, 4, size=(13, 7), torus=edges == "torus")
    assert seen == [inside(cells, 8, -2, 9, 12) for cells in generations]


@pytest.mark.slow
def test_a_huge_window_is_scaled_down():
    cells = BLOCK | moved(BLOCK, 2**99, 2**98)
    for name in "a.png", "a.gif":
        run(saved(cells), "--window -2^99,0,2^101,2^100 -o", name)
        image = opened(read(name))
        width, height = image.size
        assert live_cells(image) == {(width // 4, 0), (width // 2, height // 4)}


def test_a_window_under_a_hexagonal_rule_looks_like_a_board_of_its_size():
    run(saved(SOUP, "B2/S34H"), "--window 2,1,8,5 -g 0 --cell-size 12 -o a.png")
    board = life.World(life.Pattern(inside(SOUP, 2, 1, 8, 5)), "B2/S34H", size=(8, 5))
    board.save("board.png", cell_size=12)
    assert np.array_equal(opened(read("a.png")), opened(read("board.png")))


def test_a_video_has_the_window_and_the_frames_of_a_loop():
    imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg")
    run("lwss --loop --window -2,-2,10,8 --cell-size 2 -o a.mp4")
    header, *video = imageio_ffmpeg.read_frames("a.mp4")
    assert (header["size"], len(video)) == ((20, 16), 4)


@pytest.mark.parametrize(
    ("name", "displacement", "period"), [("glider", (1, 1), 4), ("lwss", (-2, 0), 4)]
)
def test_a_tracked_ship_slides_by_pixels_and_the_picture_stays_small(name, displacement, period):
    run(name, "--track -g 41 --cell-size 4 -o a.gif")
    gif = opened(read("a.gif"))
    assert max(gif.size) <= 7 * 4
    expected = []
    for n, cells in enumerate(history(named(name), 0, 42)):
        dx, dy = (int(Fraction(4 * n * distance, period)) for distance in displacement)
        squares = ((4 * x - dx, 4 * y - dy) for x, y in cells)
        expected.append({(x + i, y + j) for x, y in squares for i in range(4) for j in range(4)})
    assert aligned(frames(read("a.gif"))) == aligned(expected)


def test_a_window_moves_with_the_ship():
    cells = GLIDER | moved(BLOCK, 9, 2)
    flags = saved(cells, generation=7), "--track --window -2,-1,14,6"
    views = tracked(history(cells, 0, 22), (1, 1), 4)
    assert film(*flags, "-g 21")[0] == [inside(each, -2, -1, 14, 6) for each in views]
    drawing = run(*flags, "-g 1e20 --style ascii").stdout.splitlines()[:-1]
    assert cells_of(np.array([list(row) for row in drawing]) == "O") == moved(GLIDER, 2, 1)
    run(*flags, "-g 400 -o a.png")
    assert set(life.load("a.png")) == moved(GLIDER, 100, 100)


@pytest.mark.parametrize("window", ["", "--window 8,3,7,6"])
@pytest.mark.parametrize("size", [(12, 7), (0, 7)])
def test_a_ship_stays_whole_as_it_crosses_the_edges_of_a_torus(size, window):
    cells = {(x % 12 if size[0] else x, y % 7) for x, y in moved(GLIDER, 10, 5)}
    seen, _ = film(saved(cells, f"B3/S23:T{size[0]},{size[1]}"), "--track -g 60", window)
    assert aligned(seen) == aligned(tracked(history(GLIDER, 0, 61), (1, 1), 4))


def test_a_ship_is_tracked_between_dead_edges():
    seen, _ = film(saved(GLIDER, size=(40, 30)), "--track -g 60")
    assert aligned(seen) == aligned(tracked(history(GLIDER, 0, 61), (1, 1), 4))
    assert max(opened(read("a.gif")).size) <= 8


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (BLOCK, "has no one velocity"),
        ({(0, 0), (1, 0)}, "dies out at generation 1"),
        (GLIDER | {(-9 - x, y) for x, y in GLIDER}, "has no one velocity"),
    ],
)
def test_the_view_stays_still_if_there_is_nothing_to_follow(cells, reason):
    seen, messages = film(saved(cells), "--track -g 9 --window -15,-1,22,8")
    assert seen == [inside(each, -15, -1, 22, 8) for each in history(cells, 0, 10)]
    assert f"The view stays still, because the pattern {reason}" in messages


@pytest.mark.parametrize(
    ("name", "displacement", "period"),
    [
        ("block", (0, 0), 1),
        ("pulsar", (0, 0), 3),
        ("glider", (1, 1), 4),
        ("loafer", (-1, 0), 7),
    ],
)
def test_a_loop_has_each_phase_once(name, displacement, period):
    seen, *found = loop(name)
    assert found == [period, 0]
    assert aligned(seen) == aligned(tracked(history(named(name), 0, period), displacement, period))


@pytest.mark.parametrize("name", ["loafer", "brians-brain-ship", "xq4_153 --rule LifeHistory"])
def test_a_loop_is_the_film_that_tracking_repeats(name):
    def images(*flags):
        result = run(name, "--window -3,-3,14,13 -o a.gif -g 40", *flags)
        gif = ImageSequence.Iterator(opened(read("a.gif")))
        return [frame.convert("RGB").tobytes() for frame in gif], result.stderr

    one_period, messages = images("--loop")
    assert "from generation 40" in messages
    assert len(set(one_period)) == len(one_period)
    assert images("--track -g", 39 + 3 * len(one_period))[0][40:] == 3 * one_period


def test_a_loop_waits_for_a_trail_of_markings_to_fill_the_view():
    seen, period, start = loop(saved(GLIDER, "LifeHistory"))
    pixels = np.asarray(opened(read("a.gif")).convert("RGB"))
    assert (period, len(seen), start % 4, pixels.shape) == (4, 4, 0, (8, 8, 3))
    ever_alive = set().union(*history(GLIDER, 0, 81))
    assert cells_of((pixels != pixels[0, -1]).any(-1)) == inside(ever_alive, 18, 18, 8, 8)


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_an_oscillator_loops_once_its_markings_are_complete(rule):
    seen, period, start = loop(saved(named("pulsar"), rule))
    assert (period, len(seen)) == (3, 3) and start >= 2
    ever_alive = set().union(*history(named("pulsar"), 0, 3))
    assert set(life.load("a.gif")) == step(named("pulsar"), start)
    assert cells_of(life.load("a.gif").to_numpy()) == normalised(ever_alive)


def test_a_loop_starts_when_the_pattern_has_settled():
    cells = {(0, 0), (1, 0), (2, 0), (1, 1)}  # This becomes four blinkers.
    seen, period, start = loop(saved(cells))
    assert (period, step(cells, start)) == (2, step(cells, start + 2))
    assert step(cells, start - 1) != step(cells, start + 1)
    assert aligned(seen) == aligned(history(cells, start, 2))


def test_generations_come_before_a_loop_unless_they_limit_the_search():
    seen, *found = loop("glider -g 1e30")
    assert found == [4, 10**30] and normalised(seen[0]) == GLIDER
    assert loop("glider -g 1001 --until-stable")[1:] == (4, 0)


def test_every_spaces_the_frames_of_a_loop():
    seen, *found = loop("pentadecathlon --every 5 -g 2 --stats a.csv")
    assert found == [15, 2]
    assert aligned(seen) == aligned(history(named("pentadecathlon"), 2, 15)[::5])


def test_a_board_loops_through_its_whole_cycle_unless_the_ship_is_tracked():
    start = saved(GLIDER, size=(9, 6), edges="torus")
    assert loop(start) == (history(GLIDER, 0, 72, size=(9, 6), torus=True), 72, 0)
    assert aligned(loop(start, "--track")[0]) == aligned(tracked(history(GLIDER, 0, 4), (1, 1), 4))


@pytest.mark.parametrize("edges", ["dead", "torus"])
def test_a_b0_rule_loops_through_its_true_cells(edges):
    rule, cells = life_like({0, 1, 3}, {2}), soup(2, 5, 3)
    seen, period, start = loop(saved(cells, "B013/S2", size=(5, 3), edges=edges))
    board = life.Pattern(cells).to_numpy((0, 0, 5, 3))
    *expected, again = (
        cells_of(step_arrays(board, start + n, rule, edges == "torus", as_golly=False))
        for n in range(period + 1)
    )
    assert seen == expected and again == seen[0] and seen.count(again) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("window", "period"),
    [((-1, -1, 45, 25), 30), ((70, 55, 20, 15), 30), ((-1, 3, 2, 4), 1)],
    ids=["the gun", "its stream, which arrives late", "the still half of a block"],
)
def test_a_gun_loops_in_a_window(window, period):
    seen, found_period, start = loop("gosper-glider-gun --window", ",".join(map(str, window)))
    # The loop is compared with a period at which the oracle has long been in a steady state.
    generations = history(named("gosper-glider-gun"), 420 + start % 30, period)
    assert (seen, found_period) == ([inside(cells, *window) for cells in generations], period)
    assert any(seen)


@pytest.mark.slow
def test_a_loop_allows_for_an_oscillator_beside_a_gun():
    cells = named("gosper-glider-gun") | moved(named("figure-eight"), 0, 20)
    seen, period, start = loop(saved(cells), "--window -4,-1,45,32")
    assert period == 120
    assert seen == [inside(each, -4, -1, 45, 32) for each in history(cells, 240 + start % 120, 120)]


@pytest.mark.slow
def test_a_rake_is_tracked_and_loops_in_a_window():
    views = tracked(history(named("space-rake"), 0, 240), (10, 0), 20)
    expected = [inside(cells, -20, -10, 45, 32) for cells in views]
    assert film("space-rake --track -g 50 --window -20,-10,45,32")[0] == expected[:51]
    seen, period, start = loop("space-rake --window -20,-10,45,32")
    assert (seen, period) == (expected[200 + start % 20 :][:20], 20)


def test_a_loop_waits_for_a_ship_to_pass_through_the_window():
    cells = GLIDER | {(510, 500), (511, 500), (512, 500)}
    seen, period, _ = loop(saved(cells), "--window 495,495,20,12")
    assert (period, list(map(len, seen))) == (2, [3, 3])
    # The glider is in the window at generation 1990, so the loop cannot start there.
    seen, _, start = loop(saved(cells), "--window 495,495,20,12 -g 1990")
    assert start > 1990 and list(map(len, seen)) == [3, 3]


def test_json_reports_the_generations_of_a_loop():
    lines = run("pulsar -g 10 --loop --every 1 --json -o a.gif").stdout.splitlines()
    assert [json.loads(line)["generation"] for line in lines] == [10, 11, 12]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("glider --window 1,2,3", "--window must be X,Y,W,H"),
        ("glider --window 1,2,0,4", "width and height of 1 or more"),
        ("glider --window 1,2,-3,4", "--window must be X,Y,W,H"),
        ("glider --size 9x7 --window 9,0,3,3", "outside the 9x7 board"),
        ("glider --window 0,0,9,9 --json", "no effect on --json"),
        ("glider --window 0,0,1e6,9 --cell-size 2 -o a.png", "2000000x18 pixels"),
        ("glider --window 0,0,9000,9 --cell-size 1 -o a.gif --loop", "limit is 8192"),
        ("glider --window 0,0,1e6,1e6 -o a.npy", "too large to save as a full grid"),
        ("glider --window 0,0,1e6,1e6 --style ascii -o a.rle", "too many to draw"),
        ("glider --window 0,0,9,9 -o a.mc --checkpoint a.mc", "cannot resume from only"),
        ("glider --track -o a.png", "--track moves a view"),
        ("glider --track --size 9x7 --edges klein -o a.gif", "edges of a 9x7 Klein bottle"),
        ("glider --loop -o a.png", "--loop makes an animation"),
        ("pulsar --loop --every 2 -o a.gif", "divide the period, which is 3"),
        ("diehard --loop -o a.gif", "dies out at generation 130"),
        ("r-pentomino --loop -o a.gif", "give a --window"),
        ("r-pentomino --loop --until-stable -g 50 -o a.gif", "not settled after 50 generations"),
        ("pulsar --loop --window 50,50,5,5 -o a.gif", "no cells stay in the window"),
        ("glider --size 401x299 --edges torus --loop -o a.gif", "479,596 frames, and the limit"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(flags, message, tmp_path):
    with pytest.raises(life.LifeError, match=message):
        run(flags)
    assert not list(tmp_path.iterdir())
