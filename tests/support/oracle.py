"""Life on sets of cells, written for clarity and sharing no stepping code with the package."""

import random

import numpy as np

AROUND = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]

MOVES = {
    "identity": lambda x, y: (x, y),
    "rotate-90": lambda x, y: (-y, x),
    "rotate-180": lambda x, y: (-x, -y),
    "rotate-270": lambda x, y: (y, -x),
    "flip-x": lambda x, y: (-x, y),
    "flip-y": lambda x, y: (x, -y),
    "transpose": lambda x, y: (y, x),
    "anti-transpose": lambda x, y: (-y, -x),
}


def life_like(birth, survival):
    """A rule as a function from nine 0s and 1s, in reading order, to the centre's fate."""
    return lambda nine: sum(nine) - nine[4] in (survival if nine[4] else birth)


LIFE = life_like({3}, {2, 3})


def random_life_like(rng):
    """A rule without B0, as its name and its function."""
    birth = [n for n in range(1, 9) if rng.random() < 0.35]
    survival = [n for n in range(9) if rng.random() < 0.45]
    name = f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"
    return name, life_like(birth, survival)


def step(cells, generations=1, rule=LIFE, size=None, torus=False):
    """The live cells after some generations, on the open plane or a board of `size`."""

    def wrap(x, y):
        return (x % size[0], y % size[1]) if torus else (x, y)

    def is_inside(x, y):
        return not size or (0 <= x < size[0] and 0 <= y < size[1])

    cells = set(cells)
    for _ in range(generations):
        near = {wrap(x + dx, y + dy) for x, y in cells for dx, dy in AROUND}
        cells = {
            (x, y)
            for x, y in near
            if is_inside(x, y) and rule([wrap(x + dx, y + dy) in cells for dx, dy in AROUND])
        }
    return cells


def step_arrays(boards, generations, rule=LIFE, torus=False, states=2, start=0, as_golly=True):
    """The same for [..., row, column], with dying states. B0 is held as Golly holds it, or else
    with the true cells, and with those past a dead edge really dead.
    """
    table = np.array([rule([n >> bit & 1 for bit in range(8, -1, -1)]) for n in range(512)], bool)
    boards, (height, width) = np.array(boards, int), np.shape(boards)[-2:]
    border = [(0, 0)] * (boards.ndim - 2) + [(1, 1)] * 2

    def is_inverted(generation):
        return bool(as_golly and table[0] and (table[511] or generation % 2))

    for now in range(start, start + generations):
        alive = np.pad(boards == 1, border, "wrap" if torus else "constant") ^ is_inverted(now)
        index = 0
        for dx, dy in AROUND:
            index = 2 * index + alive[..., 1 + dy :, 1 + dx :][..., :height, :width]
        lives = (table[index] ^ is_inverted(now + 1)) & (boards < 2)
        boards = np.where(lives, 1, np.where(boards > 0, (boards + 1) % states, 0))
    return boards.astype(np.uint8)


def soup(seed, width, height, density=0.4, at=(0, 0)):
    rng = random.Random(seed)
    return {
        (at[0] + x, at[1] + y)
        for y in range(height)
        for x in range(width)
        if rng.random() < density
    }


def cells_of(array):
    """The (x, y) of each entry of a [row, column] array that is not zero."""
    return {(x, y) for y, row in enumerate(array.tolist()) for x, cell in enumerate(row) if cell}


def normalised(cells):
    """The cells moved so that their bounds start at (0, 0)."""
    left, top = min((x for x, _ in cells), default=0), min((y for _, y in cells), default=0)
    return {(x - left, y - top) for x, y in cells}
