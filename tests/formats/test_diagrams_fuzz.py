"""Random diagrams read back exactly, and damaged pictures give a pattern or a one-line LifeError.

For a longer run: `python -m tests.formats.test_diagrams_fuzz SECONDS [SEED]`.
"""

import random
import sys
import time
import warnings

import numpy as np
import pytest
from PIL import Image

from tests.formats.test_diagrams import (
    Style,
    assert_reads_as,
    cells_of,
    encoded,
    painted,
    read,
    soup,
)
from tests.support import oracle
from tests.support.formats import document_in

THEMES = [
    ("white", "black", "silver"),
    ("white", "navy", "black"),
    ("#303030", "white", "#505050"),
    ("black", "lime", "#404040"),
    ("#008200", "red", "black"),
]


def random_board(rng, longest):
    """Return a board that has live cells, but fewer of them than dead ones."""
    while True:
        size = rng.randint(5, longest), rng.randint(5, longest)
        board = soup(*size, rng.choice([0.03, 0.1, 0.2, 0.4]), rng.getrandbits(32))
        if 0 < board.mean() < 0.45:
            return board


def random_style(rng):
    pitch = rng.randint(4, 30)
    style = Style(pitch, rng.randint(1, max(pitch // 6, 1)), *rng.choice(THEMES))
    style.bold_every = rng.choice([0, 0, 5, 10])
    style.has_border = rng.random() < 0.7
    if style.has_border:
        style.margin = rng.choice([0, rng.randint(1, 60)])
    if pitch >= 12:
        style.dot = rng.choice([0, 0, rng.uniform(0.8, 1)])
        style.covers_lines = not style.dot and rng.random() < 0.3
        scale = rng.choice([1, rng.uniform(0.8, 1.6)])
        style.scale = scale, scale * rng.choice([1, 1, rng.uniform(0.9, 1.1)])
        style.jpeg_quality = rng.choice([0, 0, rng.randint(75, 95)])
    return style


def check_diagram(rng):
    """A clean diagram reads exactly. Noise or hidden lines may instead raise a doubt."""
    board, style = random_board(rng, 30), random_style(rng)
    document = read(style.draw(board), compress_level=1)
    if not style.jpeg_quality and not style.covers_lines:
        assert_reads_as(document, board)
    elif not document.doubts:
        assert oracle.normalised(set(document.pattern)) == oracle.normalised(cells_of(board))


def check_one_pixel_a_cell(rng):
    board = random_board(rng, rng.choice([8, 20, 90]))
    if rng.random() < 0.5:
        board = np.tile(
            np.pad(board, (0, rng.randint(0, 9))), (rng.randint(1, 6), rng.randint(1, 6))
        )
    dead, live = ([rng.randrange(256) for _ in range(3)] for _ in range(2))
    if dead != live:
        assert_reads_as(read(painted(board, dead, live)), board)


def check_damaged_picture(rng):
    image = random_style(rng).draw(random_board(rng, 8)).convert("RGBA")
    for _ in range(rng.randint(0, 3)):
        size = rng.randint(1, 99), rng.randint(1, 99)
        patch = Image.frombytes("RGBA", (2, 3), rng.randbytes(24)).resize(size, rng.choice([0, 3]))
        image.paste(patch, (rng.randrange(image.width), rng.randrange(image.height)))
    if rng.random() < 0.5:
        image = image.crop((0, 0, rng.randint(1, 2 * image.width), rng.randint(1, image.height)))
    format, modes = rng.choice(
        [
            ("PNG", "1 L LA P RGB RGBA"),
            ("TIFF", "CMYK F I RGBA"),
            *((format, "L RGB") for format in ("GIF", "JPEG", "BMP", "PPM", "WEBP")),
        ]
    )
    data = bytearray(encoded(image.convert(rng.choice(modes.split())), format))
    for _ in range(rng.choice([0, 0, 1, 5])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        document_in(bytes(data))


CHECKS = check_diagram, check_one_pixel_a_cell, check_damaged_picture


@pytest.mark.parametrize("check", CHECKS)
def test_random_pictures(check):
    for seed in range(25):
        check(random.Random(seed))


if __name__ == "__main__":
    deadline, tried, failures = time.perf_counter() + float(sys.argv[1]), 0, 0
    while time.perf_counter() < deadline:
        seed, check = " ".join([*sys.argv[2:], str(tried)]), CHECKS[tried % len(CHECKS)]
        try:
            check(random.Random(seed))
        except Exception as error:
            failures += 1
            print(f"{check.__name__}(Random({seed!r})): {error!r}"[:300])
        tried += 1
    print(f"{tried} pictures, {failures} failures")
    sys.exit(failures > 0)
