"""A picture that we write reads back as the world that it shows."""

import io

import pytest
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from conwaylab.core.bitmap import Rect
from conwaylab.formats.pictures import metadata
from conwaylab.player.history.animation import timeline_gif
from conwaylab.player.history.timeline import Timeline
from conwaylab.render.image import png_bytes
from conwaylab.render.painter import Crop
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.commands import life as command

SOUP = Pattern(oracle.soup(2, 11, 6, density=0.7))
WORLDS = {
    "block": lambda: life.load("block"),
    "r-pentomino": lambda: life.load("r-pentomino"),
    "empty": World,
    "far": lambda: World(SOUP.shift(-(10**20), 7), generation=9, comments=['<b> & "c"']),
    "hexagons": lambda: World(SOUP, "B2/S34H", size=(14, 9), edges="torus"),
    "states": lambda: World([[255, 254, 0], [1, 0, 2]], "23/3/256"),
    "markings": lambda: World(SOUP, "LifeHistory").step(3),
}


def facts(world):
    return world.pattern, world.rule, world.board, world.generation, world.comments


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["png", "gif", "svg"])
@pytest.mark.parametrize("cell_size", [None, 1, 7])
@pytest.mark.parametrize("name", WORLDS)
def test_every_world_comes_back(name, cell_size, suffix, tmp_path):
    (world := WORLDS[name]()).save(path := tmp_path / f"a.{suffix}", cell_size=cell_size)
    assert facts(life.load(path)) == facts(life.load(path, cell_size=cell_size)) == facts(world)


def test_an_svg_comes_back_as_text():
    assert facts(life.loads(life.dumps(world := WORLDS["far"](), "svg"))) == facts(world)


def test_an_animation_comes_back_as_its_first_frame(tmp_path):
    command("run", "acorn", "-g", 30, "--every", 10, "-o", tmp_path / "a.gif")
    assert facts(life.load(tmp_path / "a.gif")) == facts(life.load("acorn"))


def test_a_picture_that_is_scaled_down_comes_back_or_is_refused(tmp_path, monkeypatch):
    (world := life.load("acorn").step(10**30)).save(path := tmp_path / "a.png")
    assert facts(life.load(path)) == facts(world)
    monkeypatch.setattr(metadata, "_MAX_SCALED_PATTERN_BYTES", 100)
    world.save(path)
    with pytest.raises(LifeError, match="too large for this picture to hold"):
        life.load(path)


def test_a_cropped_picture_carries_only_what_it_shows():
    world, area = World(SOUP, comments=["private"]), Rect(2, 1, 5, 4)
    document = simulation_of(world).document()
    gif = timeline_gif(Timeline.starting_at(document, 1 << 20), document, 2, Crop(area), float)
    for data in png_bytes(document, crop=Crop(area)), gif:
        assert (life.loads(data).pattern, life.loads(data).comments) == (SOUP.crop(area), [])


def test_a_picture_that_has_been_painted_on_is_read_by_its_pixels(tmp_path):
    life.load("r-pentomino").save(path := tmp_path / "a.png", cell_size=1)
    with Image.open(path) as image:
        image.putpixel((2, 2), 1)
        image.save(painted := io.BytesIO(), "PNG")
    with pytest.warns(LifeWarning, match="lighter tone dead"):
        assert life.loads(painted.getvalue()).pattern == life.pattern("r-pentomino") | {(2, 2)}


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_a_damaged_one_is_refused(suffix, tmp_path):
    World(SOUP).save(path := tmp_path / f"a.{suffix}")
    data = path.read_bytes()
    with pytest.raises(LifeError, match="damaged or cut short"):
        life.loads(data[: data.index(b"\x1f\x8b") + 30])
