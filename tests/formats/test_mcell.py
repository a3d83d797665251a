"""MCell's games step as they do in MCell, and every line of a file is used or refused."""

import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, formats
from tests.support import family_oracles as oracles

SQUARE = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]
RING = [offset for offset in SQUARE if any(offset)]
CLOCKWISE = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]
POSITIONS = "NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"


def listed(values, gap=","):
    return gap.join(map(str, values))


def ageing(states, total, births, survivals):
    """Return the oracle of a rule in which `total(near)` decides births and survivals."""

    def oracle(near, generation):
        own, sums = near(0, 0), total(near)
        lives = (own == 0) & np.isin(sums, births) | (own == 1) & np.isin(sums, survivals)
        return np.where(lives, 1, np.where(own, (own + 1) % states, 0))

    return oracle


def live_sum(offsets, weights):
    pairs = list(zip(offsets, weights, strict=True))
    return lambda near: sum(weight * (near(*offset) == 1) for offset, weight in pairs)


# Each of these returns a random rule's text, its number of states and its oracle.


def life_like(rng):
    births, survivals = [0, *rng.sample(range(1, 9), 3)], rng.sample(range(9), 5)
    oracle = ageing(2, live_sum(RING, [1] * 8), births, survivals)
    return f"{listed(survivals, '')}/{listed(births, '')}", 2, oracle


def vote(rng):
    totals = rng.sample(range(10), 5)
    return listed(totals, ""), 2, ageing(2, live_sum(SQUARE, [1] * 9), totals, totals)


def weighted_life(rng):
    weights, history = rng.choices(range(-3, 7), k=9), rng.choice([0, 2, 3, 9])
    births, survivals = rng.sample(range(1, 12), 5), [0, *rng.sample(range(1, 12), 5)]
    parts = [f"{name}{weight}" for name, weight in zip(POSITIONS, weights, strict=True)]
    parts += [f"HI{history}", *(f"RS{n}" for n in survivals), *(f"RB{n}" for n in births)]
    states, total = max(history, 2), live_sum(SQUARE, weights)
    oracle = ageing(states, lambda near: total(near).clip(0), births, survivals)
    return listed(parts), states, oracle


def weighted_generations(rng):
    by_state, by_position = [0, *rng.choices(range(1, 3), k=3)], rng.choices([0, 1, 2, 9], k=8)
    births, survivals = rng.sample(range(1, 30), 12), [999, *rng.sample(range(30), 12)]

    def total(near):
        weights = zip(RING, by_position, strict=True)
        return sum(weight * np.take(by_state, near(*offset)) for offset, weight in weights)

    lists = (listed(each, ";") for each in (by_state, by_position, survivals, births))
    text = "WeightedGen,C4,SW{},PW{},RS{},RB{}".format(*lists)
    return text, 4, ageing(4, total, births, survivals)


def general_binary(rng):
    letter, offsets = rng.choice([("M", CLOCKWISE), ("N", CLOCKWISE[::2])])
    states, size = rng.choice([2, 5]), 2 ** len(offsets)
    survivals, births = (rng.sample(range(3, size), size // 2) for _ in range(2))
    s, b = ("".join("ab"[n in chosen] for n in range(3, size)) for chosen in (survivals, births))
    total = live_sum(offsets, [2**n for n in range(len(offsets))])
    return f"C{states},N{letter},S3a{s},B3a{b}", states, ageing(states, total, births, survivals)


def rules_table(rng):
    shape, middle, odd = rng.choice([1, 2]), rng.randrange(2), rng.randrange(2)
    states = rng.choice([2, 5])
    table = [0, states - 1, *rng.choices(range(states), k=10 * states - 2)]
    offsets = CLOCKWISE[::shape] + [(0, 0)] * middle

    def oracle(near, generation):
        count = sum((near(*offset) % 2 if odd else near(*offset)) == 1 for offset in offsets)
        return np.take(table, 10 * near(0, 0) + count)

    return listed([shape, middle, odd, *table]), states, oracle


def neumann_binary(rng):
    states = rng.choice([2, 3])
    table = np.reshape([0, *rng.choices(range(states), k=states**5 - 1)], [states] * 5)

    def oracle(near, generation):
        return table[near(0, 0), near(0, -1), near(1, 0), near(0, 1), near(-1, 0)]

    return listed([states, *table.flat], ""), states, oracle


GAMES = {
    "Life": life_like,
    "Vote for Life": vote,
    "Weighted Life": weighted_life,
    "Weighted Generations": weighted_generations,
    "General binary": general_binary,
    "Rules table": rules_table,
    "Neumann binary": neumann_binary,
}


def random_file(rng, game, wraps):
    """Return a file of a random rule on a 13×8 board, with its cells and its oracle."""
    rule, states, oracle = GAMES[game](rng)
    cells = oracles.random_states(rng, states, 13, 8)
    cells[0, 0] = cells[-1, -1] = 1
    width = rng.randint(3, 70)
    lines = ["#MCell 4.20", f"#GAME {game}"]
    lines += [f"#RULE {rule[start : start + width]}" for start in range(0, len(rule), width)]
    lines += ["#BOARD 13x8", f"#WRAP {wraps:d}"]
    lines += [f"#L {''.join('.ABCDEFGH'[state] for state in row)}$" for row in cells]
    return "\n".join(lines), cells, oracle


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_cells_step_as_in_mcell(game, seed):
    wraps = seed % 2 == 1
    text, cells, oracle = random_file(random.Random(seed), game, wraps)
    world = life.loads(text)
    assert np.array_equal(world.to_numpy(), cells)
    assert np.array_equal(world.step(3).to_numpy(), oracles.step(oracle, cells, 3, (wraps, wraps)))
    assert formats.read(formats.write(formats.read(text), "rle")[0]).rule.name == world.rule


def weighted(weights, rest):
    return listed([*map("{}{}".format, POSITIONS, weights), rest])


def mcell(game="Life", rule="23/3", rest="#L 2A$A"):
    return f"#MCell 4.20\n#GAME {game}\n#RULE {rule}\n{rest}"


@pytest.mark.parametrize(
    ("game", "rule", "name"),
    [
        ("Vote for Life", "46789", "B4678/S35678"),
        ("Weighted Life", weighted("111101111", "HI0,RS2,RS3,RB3"), "B3/S23"),
        ("Weighted Life", weighted("111101111", "HI4,RS3,RS4,RS5,RB2"), "345/2/4"),
        ("Weighted Life", weighted("110101011", "HI0,RS3,RS4,RB2"), "B2/S34H"),
        ("Weighted Life", weighted("010111010", "HI0,RS1,RB1,RB3"), "B13/S0V"),
        ("Weighted Life", weighted("515101515", "HI0,RS1,RB10"), "B2cn/S1e"),
        ("Rules table", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1", "B3/S23"),
        ("Rules table", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1,1", "B3/S234"),
    ],
)
def test_a_rule_gets_its_usual_name(game, rule, name):
    assert life.loads(mcell(game, rule)).rule == name


def test_doubts_about_b0_are_shown():
    with pytest.warns(LifeWarning, match="no finite #BOARD"):
        life.loads(mcell(rule="34678/0123478"))
    with pytest.warns(LifeWarning, match="birth at a count of 0"):
        life.loads(mcell("Weighted Life", weighted("111101111", "RB0")))


def test_settings_and_comments():
    lines = "#SPEED 20\n#CCOLORS 9\n#COLORING 2\n#PALETTE 8 colors\n#D One\ntwo, wrapped\n\n"
    lines += "#DIV #SYSTEM,act=0\n#DIV #NOISE,act=1\n#L2aB$\n#l C"
    world = life.loads(mcell(rest=lines))
    assert (world.comments, set(world)) == (["One", "two, wrapped"], {(0, 0), (1, 0), (0, 1)})


def test_the_callers_rule_replaces_one_that_we_cannot_run():
    for game in ("Margolus", "Weighted Life"):
        assert life.loads(mcell(game, "?"), rule="B2/S").rule == "B2/S"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (mcell("Margolus"), "line 2: MCell's 'Margolus' rules"),
        (mcell("Vote for Life"), "line 3: MCell's Vote for Life rule '23/3'"),
        (mcell("Weighted Life", weighted("111101111", "XX1")), "line 3: .*'XX1'"),
        (mcell("Weighted Life", "NW1,RB1"), "no weight for NN"),
        (mcell("Weighted Life", weighted("111101111", "HI3,RB0")), "cannot have B0"),
        (mcell("General binary", "C0,NN,S17b,Ba"), "at most 16"),
        (mcell("Neumann binary", "2010"), "32, 243"),
        (mcell("Rules table", "1,0,0,2"), "empty space must stay empty"),
        (mcell("Rules table", "1,0,0,0,1", "#L AB"), "line 4: cell state 'B'"),
        (mcell(rest="#DIV #SYSTEM,act=1\n#DIV #NOISE,act=1\n#L A"), "line 5: .*diversities"),
        (mcell(rest="#SPIN 3\n#L A"), "line 4: '#SPIN'"),
        (mcell(rest="#L A$\n2.3A"), "line 5: .* has no #L"),
        (mcell(rest="#L A$\nL .A$A"), "line 5: .* has no #L"),
        (mcell(rest="6\n#L A"), "line 4: .* has no #RULE"),
        (mcell(rest="#BOARD 9x9\n#BOARD 8x8\n#L A"), "line 5: .* contradicts line 4"),
        (mcell(rest="#BOARD 9x9\n#WRAP yes\n#L A"), "line 5: #WRAP"),
        (f"{mcell()}\n{mcell()}", "line 5: a second"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(LifeError, match=message):
        life.loads(text)
