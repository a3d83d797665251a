"""Rules of every kind that the GPU runs, each with its own oracle."""

import base64
import random
from typing import NamedTuple

import numpy as np

from tests.support import oracle

BOARDS = [
    *("P{},{}", "T{},{}", "T{}+3,{}", "T{},{}-5"),
    *("K{}*,{}", "K{},{}*", "K{}*+1,{}", "C{},{}", "S{}"),
]


class Case(NamedTuple):
    name: str
    fate: object
    states: int = 2

    def boards(self, *shape, seed=1):
        rng = np.random.default_rng(seed)
        states = np.where(rng.random(shape) < 0.8, 1, rng.integers(1, self.states, shape))
        return (states * (rng.random(shape) < 0.45)).astype(np.uint8)

    def after(self, boards, generations, edges, start=0):
        torus = edges == "torus"
        return oracle.step_arrays(boards, generations, self.fate, torus, self.states, start)

    def truly_after(self, boards, generations, edges):
        """The same with the true cells under B0, as a finite board has them."""
        torus = edges == "torus"
        return oracle.step_arrays(
            boards, generations, self.fate, torus, self.states, as_golly=False
        )


def table_of(fate):
    nines = ([n >> bit & 1 for bit in range(8, -1, -1)] for n in range(512))
    return np.array(list(map(fate, nines)), np.uint8)


def map_name(fate):
    return "MAP" + base64.b64encode(np.packbits(table_of(fate))).decode().rstrip("=")


def _lopsided():
    """No turn or flip leaves this rule the same."""
    rng = random.Random(5)
    table = [0, *(rng.random() < 0.35 for _ in range(511))]

    def fate(nine):
        return table[int("".join(map(str, nine)), 2)]

    return Case(map_name(fate), fate)


LIFE = Case("B3/S23", oracle.LIFE)
DYING = Case("345/2/6", oracle.life_like({2}, {3, 4, 5}), 6)
FLASHING = Case("B013/S23", oracle.life_like({0, 1, 3}, {2, 3}))
LOPSIDED = _lopsided()
MANY_STATES = Case("23/3/256", oracle.LIFE, 256)
INVERTED = Case(
    "B0123478/S01234678", oracle.life_like({0, 1, 2, 3, 4, 7, 8}, {0, 1, 2, 3, 4, 6, 7, 8})
)
STILL = Case("B/S012345678", lambda nine: nine[4])
EMPTY = Case("B/S", lambda nine: 0)


def by_name(case):
    return case.name[:12] if isinstance(case, Case) else None
