"""Damaged files give a pattern or a one-line LifeError, and nothing else.

For a longer run: `python -m tests.formats.test_fuzz SECONDS [SEED]`.
"""

import random
import sys
import time
from dataclasses import replace
from unittest import mock

import pytest

from conwaylab import Pattern, formats
from conwaylab.formats.pairs import bulk
from conwaylab.rules.life_like import LIFE
from tests.support.environment import CASES, TESTS
from tests.support.formats import document_in

SAMPLES = [
    *(path.read_bytes() for path in sorted(TESTS.glob("cases/*inputs/*_*"))),
    (CASES / "more-inputs/array.npy").read_bytes(),
    b"[M2]\n#G 14\n#FRAMES 2 10 2^2\n$*$\n4 0 1 0 0\n#FRAME 0 2\n$**$\n4 0 3 1 0\n#FRAME 1 4\n",
    b"id,x,y,state\n0,2,1,1\n1,3,-2,true\n2,6,2,0\n",
    b"#MCell 4.00\n#GAME Generations\n#RULE 23/3/60\n#BOARD 30x20\n#WRAP 1\n#L 2.A3aB$\n#L 12bC",
    b"x = 4, y = 2, rule = 23/3/256:K20*,9\n2pA.yO$300B!",
    b"[M2]\n#R /2/3\n1 0 1 2 0\n2 1 0 0 1\n3 2 2 0 0\n4 0 3 0 3\n5 4 0 0 4\n",
    b"x = 4, y = 2, rule = LifeSuper:T9,9\n2AF$pA.I!",
    b"x = 3, y = 1, rule = R2,C5,S4-9,12,B6-8,N@891891H\nABD!",
    b"[M2]\n#R T\n#T @RULE T\n#T @TABLE\n#T n_states:3\n#T neighborhood:Moore\n#T symmetries:none\n"
    b"#T 1000000002\n1 0 1 2 0\n2 1 0 0 1\n",
    b"xp3_co9nas0san9oczgoldlo0oldlogz1047210127401",
    b"https://catagolue.hatsya.com/object/xq4_153/b3s23",
    b"#N x\n#R 3 4\n0 0\n1 2\n#P 1 1\n.*\n#A\n5 5\n## end\n",
    b"     [,1] [,2]\n[1,]    0    1\n[2,]    1    1\n     [,3]\n[1,]    0\n[2,]    1\n",
    b'{"name": "a", "rule": "B36/S23",\n "cells": [[0, 1, 0], // top\n [1, 1, 1]], "turn": 2}',
    "#N a\n#O b\n#C ｃ！\nx = 2, y = 1, fps = 1\n2o! [[ X 1 ]]\n\n> `d`\n#C e".encode(),
    b"!Name: a\n!Rule: B36/S23\n! Author: b\n.O\nOO\nIn HighLife",
    b"Rule: 23/36\nc0,c1,c2\n0,1,\n1,1,\n",
    b"  0 1 2\n0 X   X\n1   X X\n",
    b"+---+\n|* *|\n|** |\n+---+\n",
    "Generation 3: 1 of 2 cells alive\n┌───┬───┐\n│ ● │ ○ │\n└───┴───┘\n".encode(),
]
PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t\0 $!#.,;:*-=|[]{}()\"'01oObAXpyz\xff"),
    *(b"9" * length for length in (3, 15, 19, 1002, 5000)),
    *(word.encode() for word in ("●", "\xa0", "²", "ß", "\n#P ", "\n#R ", "\n#CXRLE Pos=", ":T")),
    *(
        word.encode()
        for word in ("！", "\u200b", "\n#N ", "\n#D Name:", "\nRule: ", " B2/S ", "@!")
    ),
]


LIST_LAYOUTS = [
    ("", "{x} {y}\n", ""),
    ("60\n", "{x:4}\t{y:4}\n", ""),
    ("row,col\n", "{y}.0,{x}.0\n", "-1,-1"),
    ("", "{x:.3e} {y:.3e}\n", ""),
    (",x,y,alive\n", "{n},{x},{y},True\n", ""),
    ("y x\n", "{n} {y} {x}\n", ""),
    ("cells = [", "({x}, {y}), ", "]"),
    ("[\n", '{{"y": {y}, "x": {x}}},\n', "]"),
    ("", "add(Point({x}, {y}));\n", ""),
]


def mutated(rng, sample=None):
    data = bytearray(sample or rng.choice(SAMPLES))
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 1, 3, 20, 999])
        other = rng.choice(SAMPLES)
        borrowed = other[rng.randint(0, len(other)) :][:30]
        data[start:end] = rng.choice([b"", rng.choice(PIECES), data[start:end] * 2, borrowed])
    return bytes(data)


def letters_in(document):
    return "".join("".join(document.comments).split())


def is_read(data):
    """Return whether the data is a pattern, and if so check its round trips."""
    if (document := document_in(data)) is None:
        return False
    assert formats.read(formats.write(document, "mc")[0]).pattern == document.pattern, data
    if document.comments:
        cell = replace(document, pattern=Pattern([(0, 0)]), rule=LIFE, board=None)
        for format in ("rle", "mc", "life105", "cells"):
            again = formats.read(formats.write(cell, format)[0])
            assert (again.pattern, again.rule) == (cell.pattern, LIFE), (format, data)
            # Plaintext may gain a line that gives the true rule.
            assert letters_in(again).endswith(letters_in(document)), (format, data)
    return True


def is_read_alike_in_bulk(rng):
    """Return whether a damaged list is a pattern, and check that `bulk` makes no difference."""
    above, item, below = rng.choice(LIST_LAYOUTS)
    items = (item.format(n=n, x=rng.randrange(-50, 200), y=rng.randrange(99)) for n in range(60))
    data = mutated(rng, "".join([above, *items, below]).encode())
    plain = document_in(data)
    with mock.patch.multiple(bulk, _MIN_CHARACTERS=0, _KEPT_CHARACTERS=60):
        assert document_in(data) == plain, data
    return plain is not None


@pytest.mark.slow
def test_damaged_long_lists():
    rng = random.Random(2)
    assert 50 < sum(is_read_alike_in_bulk(rng) for _ in range(500)) < 450


@pytest.mark.slow
def test_damaged_files():
    rng = random.Random(1)
    outcomes = [is_read(mutated(rng)) for _ in range(1200)]
    assert 100 < sum(outcomes) < 1100


if __name__ == "__main__":
    rng, deadline = random.Random(" ".join(sys.argv[2:])), time.perf_counter() + float(sys.argv[1])
    tried = 0
    while time.perf_counter() < deadline:
        is_read(mutated(rng))
        is_read_alike_in_bulk(rng)
        tried += 2
    print(f"{tried} inputs gave a pattern or a LifeError")
