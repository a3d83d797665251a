"""Damaged old rule files, MCell files and Catagolue rules give a result or a one-line LifeError.

For a longer run: `python -m tests.rules.test_fuzz SECONDS [SEED]`.
"""

import random
import sys
import time

import pytest

from conwaylab import formats
from tests.formats.test_fuzz import PIECES
from tests.formats.test_mcell import GAMES, random_file
from tests.rules.test_old_rule_files import section_of
from tests.support import family_oracles as oracles
from tests.support.formats import document_in

CATAGOLUE_RULES = "g10r5b34t45s34t58", "g3r2b1e7108s3e7c80z", "x4xlifehistory", "b2x-1xas3xv2"
WORDS = b"\n#RULE ", b"\n#DIV ", b"\n#L ", b"\n@", b"var ", b"RB0,", b"HI", b"t", b"x", b"255", b"7"


def damaged(rng, text):
    data = bytearray(text.encode())
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 1, 3, 30])
        pieces = rng.choice(PIECES), rng.choice(WORDS)
        data[start:end] = rng.choice([b"", data[start:end] * 2, *pieces])
    return bytes(data)


def old_rule_file(rng):
    if rng.random() < 0.5:
        text, _ = oracles.random_tree(rng, rng.choice([4, 8]), 3)
    else:
        text, _ = oracles.random_table(rng, "vonNeumann", rng.choice(["none", "rotate4"]), 3)
    return damaged(rng, section_of(text))


def mcell_file(rng):
    text, _, _ = random_file(rng, rng.choice(list(GAMES)), wraps=rng.random() < 0.5)
    settings, _, _ = text.partition("#L")
    return damaged(rng, f"{settings}#L 2A$A")


def catagolue_rule(rng):
    return b"x = 1, y = 1, rule = %s\no!" % damaged(rng, rng.choice(CATAGOLUE_RULES))


INPUTS = old_rule_file, mcell_file, catagolue_rule


def is_read(data):
    """Return whether the data is read, and if so check that its rule survives saving."""
    if (document := document_in(data)) is None:
        return False
    if document.rule.definition:
        assert formats.read(formats.write(document, "mc")[0]).rule == document.rule, data
    return True


@pytest.mark.parametrize("make_input", INPUTS)
def test_damaged_input(make_input):
    rng = random.Random(1)
    assert 5 < sum(is_read(make_input(rng)) for _ in range(150)) < 145


if __name__ == "__main__":
    rng, deadline = random.Random(" ".join(sys.argv[2:])), time.perf_counter() + float(sys.argv[1])
    outcomes = []
    while time.perf_counter() < deadline:
        outcomes.append(is_read(rng.choice(INPUTS)(rng)))
    print(f"{sum(outcomes)} of {len(outcomes)} inputs were read, and the rest gave a LifeError")
