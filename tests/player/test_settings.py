"""Changing the editor's rule or board keeps what each cell is, or is refused at once."""

import numpy as np
import pytest

import conwaylab as life
from conwaylab.player.player import Player
from tests.support.golly import RULES

# Each rule has a letter for each of its states: 0 is empty, L is plainly alive, D is dying, M is
# marked and alive, m is marked and dead, I and i are Investigator's on and off, and T is a table's.
STATES = {
    "Life": "0L",
    "W110": "0L",
    "Bosco": "0L",
    "Brian's Brain": "0LD",
    "Star Wars": "0LDD",
    "R2,C9,S2-3,B3": "0L" + "D" * 7,
    "LifeHistory": "0LmMmMm",
    "B36/S23Super": "0L" + "mM" * 12,
    "LifeInvestigator": "0LIiIiIiIiIiIiiIIIiIi",
    "WireWorld": "0LTT",
    "Langtons-Ant": "0L" + "T" * 8,
}


def each_state(rule):
    """Return a world with a row of the rule's states, from 1 up."""
    return life.World(life.Pattern.from_numpy([range(1, len(STATES[rule]))]), rule)


def expected_states(old, new):
    """A state stays if it has the same letter in both rules. Otherwise only life is kept."""
    return [
        state if STATES[new][state : state + 1] == letter else int(letter in "MI")
        for state, letter in enumerate(STATES[old])
    ][1:]


@pytest.mark.parametrize("old", STATES)
def test_no_cell_changes_its_meaning_with_the_rule(old):
    for new in STATES:
        player = Player(world := each_state(old))
        expected = expected_states(old, new)
        notice = player.change_settings(new)
        assert world.to_numpy((0, 0, len(expected), 1)).tolist() == [expected], new
        assert ("dropped" in notice) == (world.pattern != each_state(old).pattern), new
        player.undo()
        assert world.pattern == each_state(old).pattern


@pytest.mark.parametrize("old", STATES)
def test_no_cell_changes_its_meaning_in_a_paste(old):
    for new in STATES:
        player = Player(life.World(rule=new))
        expected = expected_states(old, new)
        notice = player.start_paste(life.dumps(each_state(old)))
        assert player.floating.to_numpy().tolist() == [np.trim_zeros(expected)], new
        assert notice or expected == list(range(1, len(STATES[old]))), new


@pytest.mark.parametrize(
    ("rule", "file"),
    [("Brian's Brain", "BriansBrain"), ("Star Wars", "StarWars"), ("LifeHistory", "LifeHistory")],
)
def test_states_pass_between_a_rule_and_its_own_table(golly_patterns, rule, file):
    player = Player(world := each_state(rule))
    for new in (life.World(rule=RULES / f"{file}.rule").rule.rule, rule):
        assert player.change_settings(new) == ""
        assert world.pattern == each_state(rule).pattern


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Star Wars", "LifeHistory"),
        ("Star Wars", "LifeInvestigator"),
        ("LifeInvestigator", "Star Wars"),
        ("LifeInvestigator", "LifeSuper"),
    ],
)
def test_python_and_files_refuse_a_state_that_would_change_its_meaning(old, new):
    cells = life.World(life.Pattern.from_numpy([[1, 2, 3]]), old).pattern
    for change in (
        lambda: life.World(cells, new),
        lambda: life.World(rule=new).paste(cells),
        lambda: life.loads(life.dumps(cells), rule=new),
    ):
        with pytest.raises(life.LifeError, match=r"cell state 3 .* is not allowed in"):
            change()
    assert not life.World([(1, 0)], new).paste(cells, mode="erase").population
    assert life.World(cells, "WireWorld").to_numpy().tolist() == [[1, 2, 3]]


def test_python_drops_the_markings_of_history_under_investigator():
    cells = each_state("LifeHistory").pattern
    assert life.World(cells, "LifeInvestigator").to_numpy().tolist() == [[1, 0, 1, 0, 1]]
