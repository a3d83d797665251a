"""Call random functions under each kind of rule, and print what each does to the layer."""

import os
import random
import zlib

import golly as g

RULES = (
    "B3/S23", "B36/S23:T19,14", "B3/S23:P17,22", "B3/S23:K16*,13", "B3/S23:T0,15", "345/2/4",
    "/2/3:T21,16", "LifeHistory", "WireWorld", "B013/S23", "B0123478/S01234678:P18,15",
    "R2,C0,M1,S5..9,B6..7,NM", "B2/S34H", "B2-a/S12:S15", "LifeSuper:T20,17",
)  # fmt: skip
FIRST_SEED, SEEDS = map(int, os.environ.get("SEEDS", "0 15").split())
generator = random.Random()


def number(least, most):
    """Only `random` gives the same numbers in every version of Python."""
    return least + int(generator.random() * (most - least + 1))


def pick(*choices):
    return choices[number(0, len(choices) - 1)]


def cells():
    listed = [[number(-4, 4), number(-3, 4)] for _ in range(number(0, 30))]
    if g.numstates() == 2 and number(0, 2):
        return [value for cell in listed for value in cell]
    flat = [value for cell in listed for value in (*cell, number(0, g.numstates() - 1))]
    return flat if len(flat) % 2 else [*flat, 0]


def rectangle():
    return [number(-7, 1), number(-6, 1), number(1, 9), number(1, 8)]


def matrix():
    return pick((1, 0, 0, 1), (0, -1, 1, 0), (-1, 0, 0, 1), (0, 1, 1, 0))


def paste_mode():
    return pick("or", "xor", "and", "copy")


ARGUMENTS = {
    "putcells": lambda: (cells(), number(-1, 1), number(-1, 1), *matrix(), paste_mode()),
    "setcell": lambda: (number(-9, 9), number(-9, 9), number(0, g.numstates())),
    "getcell": lambda: (number(-9, 9), number(-9, 9)),
    "getcells": lambda: (rectangle(),),
    "hash": lambda: (rectangle(),),
    "select": lambda: (rectangle(),),
    "run": lambda: (pick(0, 1, 2, 3, 8, 13),),
    "evolve": lambda: (cells(), number(1, 6)),
    "advance": lambda: (number(0, 1), number(1, 3)),
    "clear": lambda: (pick(0, 0, 1),),
    "flip": lambda: (number(0, 1),),
    "rotate": lambda: (number(0, 1),),
    "shrink": lambda: (number(0, 1),),
    "paste": lambda: (number(-8, 4), number(-8, 4), paste_mode()),
    "setgen": lambda: (pick("+2", "-4", "0", "1,000"),),
    "setrule": lambda: (pick(*RULES),),
    "setlayer": lambda: (number(0, g.numlayers() - 1),),
    "movelayer": lambda: (number(0, g.numlayers() - 1), number(0, g.numlayers() - 1)),
}
WITHOUT_ARGUMENTS = "step reset copy cut getclip getclipstr addlayer clone duplicate dellayer"
NAMES = (*ARGUMENTS, *WITHOUT_ARGUMENTS.split(), *["putcells", "select", "run"] * 3, "dellayer")


def digest(value):
    return f"{zlib.crc32(repr(value).encode()):08x}"


def call(name):
    arguments = ARGUMENTS.get(name, tuple)()
    try:
        result = digest(getattr(g, name)(*arguments))
    except RuntimeError:
        result = "refused"
    settings = g.getrule(), g.getalgo(), g.getselrect(), g.getlayer(), g.numlayers()
    print(name, result, g.getgen(), g.getpop(), digest(g.getcells(g.getrect())), digest(settings))


for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
    generator.seed(seed)
    while g.numlayers() > 1:
        g.dellayer()
    g.new("random")
    g.setalgo("QuickLife")
    g.setrule(RULES[seed % len(RULES)])
    print("seed", seed, g.getrule(), g.getalgo())
    g.putcells(cells())
    g.select([-3, -2, 6, 5])
    g.copy()
    for _ in range(40):
        call(pick(*NAMES))
