import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

import conwaylab as life
from conwaylab.render import colours
from conwaylab.render.image import png_bytes, thumbnail_png
from conwaylab.render.recorder import AnimationRecorder
from conwaylab.world.world import simulation_of
from tests.support.oracle import cells_of, soup, step

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def opened(data):
    return Image.open(io.BytesIO(data))


def live_cells(image, size=1):
    centres = np.asarray(image.convert("RGB"))[size // 2 :: size, size // 2 :: size]
    return cells_of((centres == colours.LIVE).all(-1))


def frames(gif, size=1):
    return [live_cells(frame, size) for frame in ImageSequence.Iterator(opened(gif))]


@pytest.mark.parametrize("size", [1, 3, 10])
def test_a_png_has_each_cell_in_its_place(size, tmp_path):
    cells = soup(1, 13, 7)
    life.World(life.Pattern(cells), size=(15, 8)).save(tmp_path / "a.png", cell_size=size)
    image = opened((tmp_path / "a.png").read_bytes())
    assert (image.size, live_cells(image, size)) == ((15 * size, 8 * size), cells)


def test_each_generations_state_has_a_colour():
    world = life.World(np.array([[0, 1, 2, 3, 4]]), "B2/S/C5")
    row = np.asarray(opened(png_bytes(simulation_of(world).document(), 1)).convert("RGB"))[0]
    assert len({tuple(pixel) for pixel in row}) == 5
    bare = opened(life.Pattern.from_numpy([[1, 2, 255]])._repr_png_()).convert("RGB")
    assert len(bare.getcolors()) == 5


def test_hexagonal_neighbours_are_equally_far():
    def centre(x, y):
        world = life.World(life.Pattern([(x, y)]), "B2/S34H", size=(4, 3))
        return np.mean(
            list(live_cells(opened(png_bytes(simulation_of(world).document(), 20)))), axis=0
        )

    def distance(dx, dy):
        return np.hypot(*(centre(1 + dx, 1 + dy) - centre(1, 1)))

    for offset in [(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1)]:
        assert distance(*offset) == pytest.approx(20, abs=1)
    assert distance(1, -1) > 30


@pytest.mark.parametrize("far", [0, 317, 5000, 10**30])
def test_thumbnails_of_any_span_are_small_and_keep_lone_cells(far):
    image = opened(thumbnail_png(life.Pattern([(-far, 0), (far, far // 2)])))
    assert max(image.size) <= 320
    (left, top), (right, bottom) = min(live_cells(image)), max(live_cells(image))
    assert not far or right - left == pytest.approx(2 * 2 * (bottom - top), rel=0.1)


def test_an_empty_world_has_a_blank_picture():
    assert live_cells(opened(life.World()._repr_png_())) == set()


@pytest.mark.parametrize(("size", "message"), [(0, "1 or more"), (10**6, "limit")])
def test_a_bad_cell_size_leaves_the_old_file(size, message, tmp_path):
    (path := tmp_path / "a.png").write_text("old")
    with pytest.raises(life.LifeError, match=message):
        life.World(size=(9, 4)).save(path, cell_size=size)
    assert path.read_text() == "old"


def test_the_viewport_is_steady_and_the_world_is_left_alone(tmp_path):
    world = life.World(life.Pattern(GLIDER).shift(-(10**20), -5))
    before = world.pattern
    life.animate(world, tmp_path / "a.gif", 10, every=4, cell_size=6)
    gif = (tmp_path / "a.gif").read_bytes()
    assert frames(gif, 6) == [step(GLIDER, count) for count in (0, 4, 8, 10)]
    assert (world.generation, world.pattern) == (0, before)


def test_equal_frames_are_kept_at_the_rate_asked_for(tmp_path):
    life.animate(life.pattern("block"), tmp_path / "a.gif", 5, fps=30)
    image = opened((tmp_path / "a.gif").read_bytes())
    delays = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert (len(delays), sum(delays), image.info["loop"]) == (6, 200, 0)


def test_early_frames_are_scaled_down_to_match_later_ones():
    recorder, gif = AnimationRecorder(), io.BytesIO()
    for cells in [], [(3, 1)], [(3, 1), (2**90, 2**88)]:
        recorder.add(simulation_of(life.World(life.Pattern(cells))))
    recorder.write(gif)
    assert frames(gif.getvalue()) == [set(), {(1, 1)}, {(1, 1), (1025, 257)}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"generations": 10**30}, "limit is 10,000"),
        ({"generations": 1, "every": 0}, "every"),
        ({"generations": 1, "fps": 0}, "frames a second"),
        ({"generations": 1, "fps": "fast"}, "frames a second"),
        ({"generations": 1, "cell_size": 9000}, "limit is 8192"),
    ],
)
def test_bad_animations_are_refused(options, message, tmp_path):
    with pytest.raises(life.LifeError, match=message):
        life.animate(life.Pattern(GLIDER), tmp_path / "a.gif", **options)
    assert not list(tmp_path.iterdir())


def test_recording_stops_at_its_memory_limit(monkeypatch):
    monkeypatch.setattr("conwaylab.render.recorder.MAX_BYTES", 2000)
    recorder, world = AnimationRecorder(), life.World.random((100, 90), seed=1)
    recorder.add(simulation_of(world))
    with pytest.raises(life.LifeError, match="at frame 2"):
        recorder.add(simulation_of(world))
    assert len(recorder) == 1
