"""Pictures with many pixels to a cell, and pictures whose colours are hard to tell apart."""

import io
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import conwaylab as life
from conwaylab import formats
from conwaylab.formats import Hints

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])


def soup(width=23, height=14, density=0.3, seed=1):
    return (np.random.default_rng(seed).random((height, width)) < density).astype(int)


def cells_of(board):
    return {(x, y) for y, x in np.argwhere(board).tolist()}


def encoded(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def read(image, cell_size=None, **options):
    return formats.read(encoded(image, **options), None, Hints(cell_size=cell_size))


def painted(board, *colours, dtype=np.uint8):
    """Return a picture with one pixel a cell, and one colour for each state."""
    return Image.fromarray(np.array(colours, dtype)[board])


def assert_reads_as(document, board):
    assert set(document.pattern) == cells_of(board), document.notices
    assert str(document.board) == f"P{board.shape[1]},{board.shape[0]}", document.notices


@dataclass
class Style:
    """A Style says how to draw a diagram. `dot` is a round cell's diameter, in cells."""

    pitch: int = 16
    line_width: int = 1
    dead: str = "white"
    live: str = "black"
    line: str = "silver"
    bold_every: int = 0
    has_border: bool = True
    covers_lines: bool = False
    dot: float = 0
    margin: int = 0
    margin_colour: str = "white"
    scale: tuple = (1, 1)
    jpeg_quality: int = 0

    def draw(self, board):
        pitch, width = self.pitch, self.line_width
        size = board.shape[1] * pitch + width, board.shape[0] * pitch + width
        pen = ImageDraw.Draw(image := Image.new("RGB", size, self.dead))
        for n in range(max(board.shape) + 1 if width else 0):
            colour = "grey" if self.bold_every and n % self.bold_every == 0 else self.line
            pen.rectangle((n * pitch, 0, n * pitch + width - 1, size[1]), colour)
            pen.rectangle((0, n * pitch, size[0], n * pitch + width - 1), colour)
        inset = round((pitch - width) * (1 - self.dot) / 2) if self.dot else 0
        inset -= width if self.covers_lines else 0
        for x, y in cells_of(board):
            near = x * pitch + width + inset, y * pitch + width + inset
            far = (x + 1) * pitch - 1 - inset, (y + 1) * pitch - 1 - inset
            (pen.ellipse if self.dot else pen.rectangle)((near, far), self.live)
        if not self.has_border:
            image = ImageOps.crop(image, width)
        image = ImageOps.expand(image, self.margin, self.margin_colour)
        size = round(image.width * self.scale[0]), round(image.height * self.scale[1])
        image = image.resize(size, Image.Resampling.BICUBIC)
        if self.jpeg_quality:
            return Image.open(io.BytesIO(encoded(image, "JPEG", quality=self.jpeg_quality)))
        return image


STYLES = {
    "plain": Style(),
    "smallest": Style(pitch=4),
    "thick lines": Style(pitch=20, line_width=5),
    "black lines": Style(line="black"),
    "bold lines": Style(pitch=9, bold_every=5),
    "no border": Style(has_border=False),
    "white margin": Style(margin=37),
    "black margin": Style(margin=37, margin_colour="black"),
    "margin of the lines' colour": Style(margin=37, margin_colour="silver"),
    "dark": Style(dead="#303030", live="white", line="#505050", margin=25),
    "gaps and no lines": Style(line="white", line_width=3),
    "covered lines": Style(covers_lines=True),
    "round": Style(dot=0.9),
    "small dots": Style(pitch=24, dot=0.5),
    "shrunk": Style(scale=(0.46, 0.46)),
    "stretched": Style(scale=(1.37, 1.21)),
    "jpeg": Style(live="green", jpeg_quality=50),
    "enlarged": Style(pitch=3, line_width=0),
    "enlarged and blurred": Style(line_width=0, scale=(0.73, 0.73)),
}


@pytest.mark.parametrize("name", STYLES)
def test_a_diagram_reads_exactly(name):
    assert_reads_as(document := read(STYLES[name].draw(soup())), soup())
    assert not document.doubts


def test_the_notice_says_what_was_found():
    assert str(read(Style(scale=(1.25, 1.5)).draw(soup())).notices[0]) == (
        "read the picture as 23x14 cells of 20x24 pixels (see cell_size= in load() or loads()), "
        "with the commoner, lighter tone dead"
    )


def test_part_cells_count_if_enough_of_them_shows():
    image = Style(pitch=20).draw(soup())
    assert_reads_as(read(image.crop((9, 17, image.width - 16, image.height - 8))), soup()[1:, :-1])


@pytest.mark.parametrize("line_width", [0, 1])
def test_axis_labels_and_ticks_are_left_out(line_width):
    panel = Style(line_width=line_width, dead="indigo", live="yellow").draw(soup())
    pen = ImageDraw.Draw(image := ImageOps.expand(ImageOps.expand(panel, 1), 50, "white"))
    for y in range(58, 270, 32):
        pen.line((44, y, 50, y), "black")
        pen.text((20, y - 5), str(y), "black")
    assert_reads_as(document := read(image), soup())
    assert "ignored the marks outside the picture's grid" in document.notices


def test_a_toolbar_is_left_out():
    image = Image.new("RGB", (369, 290), "steelblue")
    image.paste(Style().draw(soup()), (0, 65))
    for y in range(0, 50, 9):
        ImageDraw.Draw(image).text((0, y), "File Edit View Help " * 5, "white")
    assert_reads_as(read(image), soup())


def test_a_second_grid_raises_a_doubt():
    image = Image.new("RGB", (720, 260), "white")
    image.paste(Style().draw(soup()), (10, 10))
    image.paste(Style().draw(soup(18, 12)), (402, 17))
    assert_reads_as(document := read(image), soup())
    assert "outside its largest grid" in document.doubts[0]


def test_a_cell_that_is_drawn_over_raises_a_doubt():
    ImageDraw.Draw(image := Style().draw(soup())).line((0, 8, 60, 8), "red", 3)
    assert "more than one colour in" in read(image).doubts[0]


@pytest.mark.parametrize("style", [Style(), Style(line="white")])
def test_a_small_diagram_may_be_mostly_alive(style):
    assert_reads_as(document := read(style.draw(GLIDER)), GLIDER)
    assert "other way round" in document.doubts[0]


def test_a_small_diagram_that_is_mostly_dark_raises_a_doubt():
    document = read(Style(covers_lines=True).draw(GLIDER))
    assert str(document.board) == "P3,3"
    assert "other way round" in document.doubts[0]


def test_a_dead_surround_shows_which_colour_is_dead():
    board = np.pad(soup(density=0.9), 1)
    assert_reads_as(read(Style().draw(board)), board)


def test_an_empty_grid_is_empty_with_a_doubt():
    assert_reads_as(document := read(Style().draw(board := soup(density=0))), board)
    assert "no live cells" in document.doubts[0]


@pytest.mark.parametrize("cell_size", [5, 12, None])
def test_our_own_picture_without_its_world(cell_size):
    board = soup(density=0.7)
    world = life.World(life.Pattern(cells_of(board)), size=(23, 14))
    world.save(file := io.BytesIO(), "png", cell_size=cell_size)
    assert_reads_as(read(Image.open(file).convert("RGB")), board)


def test_a_given_cell_size_wins():
    image = Style(pitch=8, line_width=0).draw(soup())
    for size in 1, 4, 8:
        assert_reads_as(read(image, size), soup().repeat(8 // size, 0).repeat(8 // size, 1))
    assert_reads_as(read(Style(margin=23).draw(soup()), 16), soup())


def lattice(period, side):
    tile = np.pad(np.ones((side, side), int), (0, period - side))
    return np.tile(tile, (9, 13))


ONE_PIXEL_BOARDS = {
    "soup": soup(150, 90, 0.45),
    "sparse soup": soup(150, 90, 0.002),
    "stripes": np.tile([[1], [0], [0], [0]], (9, 50)),
    "chequerboard": np.indices((31, 45)).sum(axis=0) % 2,
    "crossing lines": 1 - lattice(5, 4),
    "one block": np.pad(np.ones((2, 2), int), ((4, 10), (8, 12))),
    "one rectangle": np.pad(np.ones((4, 12), int), ((4, 8), (8, 12))),
    "made of blocks": soup().repeat(2, 0).repeat(2, 1),
    "row of gliders": np.tile(np.pad(GLIDER, 5), (3, 8)),
    **{f"blocks {period} apart": lattice(period, 2) for period in (3, 4, 5, 8, 16)},
    "some blocks": lattice(4, 2) * soup(13, 9, 0.6).repeat(4, 0).repeat(4, 1),
}


@pytest.mark.parametrize("name", ONE_PIXEL_BOARDS)
def test_one_pixel_a_cell_is_not_taken_for_a_diagram(name):
    assert_reads_as(read(painted(board := ONE_PIXEL_BOARDS[name], 255, 0)), board)


def test_a_picture_that_is_not_cells_raises_a_doubt():
    ImageDraw.Draw(disc := Image.new("L", (90, 70), 255)).ellipse((10, 12, 57, 61), 0)
    assert "cells may be larger" in read(disc).doubts[0]
    noise = np.random.default_rng(1).integers(0, 256, (300, 400, 3), np.uint8)
    assert "halfway between dead and alive" in read(Image.fromarray(noise)).doubts[-1]


COLOUR_PAIRS = {
    "faint on clear": ((0, 0, 0, 0), (0, 0, 0, 1)),
    "faint white on clear": ((255, 255, 255, 0), (255, 255, 255, 40)),
    "two opacities": ((0, 0, 0, 200), (0, 0, 0, 255)),
    "clear on white": ((255, 255, 255, 255), (255, 255, 255, 0)),
    "equally bright": ((0, 130, 0), (255, 0, 0)),
    "nearly equal": ((10, 20, 30), (10, 20, 31)),
    "grey with opacity": ((90, 0), (90, 60)),
}


@pytest.mark.parametrize("name", COLOUR_PAIRS)
@pytest.mark.parametrize("side", [1, 9])
def test_colours_of_similar_brightness(name, side):
    image = painted(soup().repeat(side, 0).repeat(side, 1), *COLOUR_PAIRS[name])
    assert_reads_as(document := read(image), soup())
    assert not document.doubts


def test_colours_under_transparent_pixels_are_ignored():
    pixels = np.random.default_rng(1).integers(0, 256, (14, 23, 4), np.uint8)
    pixels[..., 3] = 0
    pixels[soup() == 1] = 200, 30, 30, 90
    assert_reads_as(document := read(Image.fromarray(pixels)), soup())
    assert "transparent, dead" in str(document.notices[0])


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_transparent_palette_entry(format):
    (image := painted(soup(), 0, 1)).putpalette([9, 9, 9, 9, 9, 9])
    assert_reads_as(read(image, format=format, transparency=0, optimize=False), soup())


def test_deep_greys_that_are_close():
    assert_reads_as(read(painted(soup(), 40000, 40001, dtype=np.uint16)), soup())


def test_several_live_colours_and_a_highlight():
    states = np.random.default_rng(1).choice(4, (14, 23), p=[0.3, 0.35, 0.2, 0.15])
    document = read(painted(states, (255, 255, 255), (192, 220, 255), (0, 0, 0), (255, 0, 0)))
    assert_reads_as(document, states > 1)
    assert "#000000, #ff0000 alive and #c0dcff, #ffffff dead" in str(document.notices[0])


def test_two_colours_on_a_transparent_background():
    states = np.random.default_rng(1).choice(3, (14, 23), p=[0.6, 0.3, 0.1])
    clear, red = (0, 0, 0, 0), (255, 0, 0, 255)
    assert_reads_as(read(painted(states, clear, (255, 255, 255, 255), red)), states)
    assert_reads_as(document := read(painted(states, clear, (0, 0, 0, 40), red)), states == 2)
    assert "#ff0000 alive and transparent, #00000028 dead" in str(document.notices[0])


def test_a_transparent_margin_is_dead():
    states = np.pad(soup() + 1, 9)
    image = painted(states, (0, 0, 0, 0), (255, 255, 255, 255), (0, 0, 0, 255))
    assert_reads_as(read(image), states == 2)


def test_a_uniform_picture_raises_a_doubt():
    assert "no live cells" in read(Image.new("RGB", (12, 9), "red")).doubts[0]
