"""Catagolue's spellings of rules."""

import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, World
from conwaylab.rules.registry import parse_rule
from tests.rules.test_rule_files import CELLS, DRIFT, STILL, assert_drifts
from tests.support import family_oracles as oracles


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("b3s23", "B3/S23"),
        ("b2-as12", "B2-a/S12"),
        ("b2s34h", "B2/S34H"),
        ("b2s013v", "B2/S013V"),
        ("b03s23", "B03/S23"),
        ("g4b2s345", "345/2/4"),
        ("g3b2os2m34h", "2m34/2o/3H"),
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("g10r5b34t45s33t58", "R5,C10,M1,S33..58,B34..45,NM"),
        ("r2b0000e0s0009f8", "R2,C0,S4-9,12,B6-8"),
        ("g3r2b800001s000000z", "R2,C3,S0,B1,24"),
        ("xlifehistory", "LifeHistory"),
        ("x4xlifehistory", "LifeHistory"),
        ("xb36s23super", "B36/S23Super"),
        ("xwireworld", "WireWorld"),
        ("x9xlangtons-ant", "Langtons-Ant"),
    ],
)
def test_standard_form(text, name):
    assert parse_rule(text) == parse_rule(name)
    assert life.loads(f"x = 1, y = 1, rule = {text}:T30,20\no!").rule == name


@pytest.mark.parametrize(
    ("text", "births", "survivals"),
    [("r2b7t9s6t10", {7, 8, 9}, {5, 6, 7, 8, 9}), ("r2b000148s000a80z", {4, 7, 9}, {0, 8, 10, 12})],
)
def test_whether_a_cell_counts_itself(text, births, survivals):
    def oracle(near, generation):
        count = sum(near(x, y) for x in range(-2, 3) for y in range(-2, 3) if x or y)
        return np.where(near(0, 0), np.isin(count, [*survivals]), np.isin(count, [*births])) * 1

    start = oracles.random_states(random.Random(0), 2, 23, 14, empty=0.7)
    assert np.array_equal(World(start, text).step(3).to_numpy(), oracles.step(oracle, start, 3))


def test_a_table_whose_own_name_starts_with_x_comes_first():
    pattern = CELLS.replace("Drift", "xdrift")
    assert_drifts(life.loads(pattern + DRIFT))
    assert life.loads(pattern + DRIFT + STILL.replace("Drift", "XDrift")).rule == "XDrift"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b3s23f0k4l12", "BSFKL"),
        ("b2-as12dp", "deficient"),
        ("b3s23d0-1-2", "extended Generations"),
        ("g3b2s23fc", "far corners"),
        ("b2x-1xas3xv2", "von Neumann neighbourhood of range 2"),
        ("r2b1e7s3e7", "6 hexadecimal digits"),
        ("r2b9t7s1t2", "must start with the lower"),
        ("xnosuchtable", "unknown rule 'xnosuchtable'"),
        ("XMaze", "unknown rule 'XMaze'"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(LifeError, match=message):
        parse_rule(text)
